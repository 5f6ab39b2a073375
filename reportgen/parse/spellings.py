"""A column's distinct cells with their counts, and a few of them to look at before touching all."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

FEW = 200  # up to this many values, plain Python is quicker than a call to Polars
PROBE_SIZE = 48
MOST = 0.8  # the share of a column's values that must be numbers, or dates, for the column to be read as such


class Spellings(Struct, frozen=True, dict=True):
    values: pl.Series
    counts: pl.Series

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def rows(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def probe(self) -> list[tuple[str, float]]:
        """Values with the share of rows that each stands for: all of a few, or evenly spaced rows of many."""
        if len(self) <= PROBE_SIZE:
            rows = self.rows or 1.0
            return [(value, count / rows) for value, count in zip(self.values, self.counts.to_list(), strict=True)]
        ends = np.cumsum(self.counts.to_numpy())
        picks = np.searchsorted(
            ends, np.ceil((np.arange(PROBE_SIZE) + 0.5) * (self.rows / PROBE_SIZE)).astype(np.int64)
        )
        return [(self.values[pick], 1 / PROBE_SIZE) for pick in picks.tolist()]

    def where(self, mask: pl.Series) -> "Spellings":
        return Spellings(self.values.filter(mask), self.counts.filter(mask))

    def rows_where(self, mask: pl.Series) -> float:
        return float(self.counts.filter(mask).sum())


def retry(parsed: pl.Series, text: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Give the cells that a quick parser left unread to a slower one."""
    if parsed.null_count() == text.null_count():
        return parsed
    if parsed.null_count() == len(parsed):
        return parse(text)
    unread = (parsed.is_null() & text.is_not_null()).arg_true()
    return parsed.scatter(unread, parse(text.gather(unread)))
