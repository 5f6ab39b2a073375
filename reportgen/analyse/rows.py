"""Rows of the table as arrays, for questions about several columns at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reportgen.analyse.column import Column, as_numbers


@dataclass(eq=False)
class Rows:
    """In source order. Under --weight a row is repeated as often as it counts."""

    frame: pl.DataFrame  # columns by `Column.key`, and `sampling.ROW`, the position in the source
    complete: bool  # every row of the table, so that "in every row" is safe to say
    _numbers: dict[str, np.ndarray] = field(default_factory=dict)
    _codes: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.frame.height

    def numbers(self, column: Column) -> np.ndarray:
        """NaN where missing or infinite; dates as seconds since 1970. Read-only."""
        if column.key not in self._numbers:
            values = as_numbers(self.frame[column.key])
            infinite = np.isinf(values)
            self._numbers[column.key] = np.where(infinite, np.nan, values) if infinite.any() else values
        return self._numbers[column.key]

    def matrix(self, columns: Sequence[Column]) -> np.ndarray:
        """`numbers` side by side: one row for each row."""
        return np.array([self.numbers(column) for column in columns]).reshape(len(columns), len(self)).T

    def codes(self, column: Column) -> np.ndarray:
        """Each row's position in `column.levels`, or -1 where missing. Read-only."""
        if column.key not in self._codes:
            cells, levels = self.frame[column.key], column.levels["value"]
            if cells.dtype == pl.String:
                codes = cells.cast(pl.Enum(levels), strict=False).to_physical()
            else:
                codes = cells.replace_strict(levels, np.arange(len(levels)), default=None, return_dtype=pl.Int64)
            self._codes[column.key] = codes.cast(pl.Int64).fill_null(-1).to_numpy()
        return self._codes[column.key]

    def missing(self, column: Column) -> np.ndarray:
        return self.frame[column.key].is_null().to_numpy()
