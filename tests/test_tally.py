"""Every shortcut in counting gives what a Counter does."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import reduce

import numpy as np
import polars as pl
import pytest

from reportgen.scan.tally import Tally

SPELLINGS = {
    "hashes": lambda n: f"{n * 0x9E3779B97F4A7C15 % 2**64:016x}",
    "one prefix": lambda n: f"https://example.org/{n}",
    "short and long": lambda n: "é" * (n % 7) + str(n),
    "numbers": lambda n: n / 8 - 100,
    "times": lambda n: datetime(1969, 12, 31, tzinfo=UTC) + timedelta(minutes=n),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("rows", "batch"), [(300, 300), (9_000, 1_000), (60_000, 30_000)])
@pytest.mark.parametrize("choices", [20, 10**7])
def test_merged_counts_are_those_of_the_whole_column(spelling, rows, batch, choices):
    numbers = np.random.default_rng(0).integers(choices, size=rows).tolist()
    numbers[-1] = numbers[-2] = numbers[1]
    values = [None, *map(SPELLINGS[spelling], numbers[1:])]
    tallies = [Tally.of(pl.Series(values[start : start + batch])) for start in range(0, rows, batch)]
    assert reduce(Tally.merge, tallies).counts().rows() == sorted(Counter(values[1:]).items())
