"""Every shortcut in counting gives what a Counter does."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import reduce

import numpy as np
import polars as pl
import pytest

from reportgen.scan.plain import NUMBERS, cast_plain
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


@pytest.mark.parametrize("odd", [2.5, -0.0, 1e-300, 2.0**31, 2.0**63, -1e308, float("inf")])
def test_one_odd_number_among_whole_ones_keeps_its_value(odd):
    values = [-3.0, 0.0, 2.0, 7.0] * 10 + [odd]
    assert Tally.of(pl.Series(values)).counts().rows() == sorted(Counter(values).items())


@pytest.mark.parametrize(("dtype", "base"), [(pl.Int64, -(2**63)), (pl.Int64, -2), (pl.UInt64, 2**64 - 5)])
def test_close_integers_of_any_size_stay_apart(dtype, base):
    values = [base, base + 1, base + 4] * 3
    counts = Tally.of(pl.Series(values, dtype=dtype)).counts()
    assert (counts.rows(), counts["value"].dtype) == (sorted(Counter(values).items()), dtype)


@pytest.mark.parametrize("late", ["2.5", "1e3", "-0", "+5", "2147483648", "007", "NA", " 5", "inf", None])
def test_a_long_column_that_starts_with_integers_is_cast_as_a_short_one(late):
    long, short = (cast_plain(pl.Series(["12"] * rows + [late]), NUMBERS).tail(2) for rows in (20_000, 1))
    assert long.equals(short, check_dtypes=True)
    assert long.to_frame().hash_rows().equals(short.to_frame().hash_rows())
