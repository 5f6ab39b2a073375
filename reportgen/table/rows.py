"""Rows of the table as arrays, for questions about several columns at once."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import Struct, field

from reportgen import wording
from reportgen.scan.sampling import ROW, SAMPLING_WEIGHT
from reportgen.table.column import Column, as_numbers
from reportgen.table.guard import LABEL, ORDER
from reportgen.table.scope import Scope


class Rows(Struct, eq=False):
    """In source order. Under count weights a row is repeated as often as it counts."""

    frame: pl.DataFrame  # columns by `Column.key`, as `Guard` lets them through, and `sampling.ROW`
    scope: Scope
    _numbers: dict[str, np.ndarray] = field(default_factory=dict)
    _codes: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.frame.height

    @property
    def complete(self) -> bool:
        """Not a sample. This steers a search; a sentence takes its words from `scope`."""
        return not self.scope.sampled

    @property
    def positions(self) -> np.ndarray:
        """In the source, from 0."""
        return self.frame[ROW].to_numpy()

    @property
    def weights(self) -> np.ndarray:
        """Sampling weights, or ones."""
        return self.frame[SAMPLING_WEIGHT].to_numpy() if SAMPLING_WEIGHT in self.frame.columns else np.ones(len(self))

    def drawn(self, chosen: np.ndarray) -> "Rows":
        """The rows at these random positions."""
        return Rows(self.frame[chosen], self.scope.sample_of(len(chosen)))

    def having(self, present: np.ndarray, what: str = "these values") -> "Rows":
        return Rows(self.frame.filter(present), self.scope.having(int(present.sum()), what))

    def numbers(self, column: Column) -> np.ndarray:
        """NaN where missing or infinite; dates as seconds since 1970. Read-only."""
        if column.key not in self._numbers:
            column.require_public()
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

    def order(self, column: Column) -> pl.Series:
        """Cells that sort as the column's values do. A private column has them only under --target."""
        return self.frame[column.key + ORDER if column.private else column.key]

    def missing(self, column: Column) -> np.ndarray:
        cells = self.frame[column.key]
        return cells.is_null().to_numpy() if cells.has_nulls() else np.zeros(len(self), bool)

    def can_try(self, condition: pl.Expr) -> bool:
        """Not one on the text as written, or on other rows, which only `Table.select` knows."""
        return set(condition.meta.root_names()) <= set(self.frame.columns)

    def matching(self, condition: pl.Expr) -> np.ndarray:
        """False where the condition is undefined."""
        return self.frame.select(condition.fill_null(False)).to_series().to_numpy()

    def names(self, chosen: np.ndarray) -> list[str]:
        """Of the rows at these positions, by --label. Nothing without that option."""
        if LABEL not in self.frame.columns:
            return []
        return ["(missing)" if cell is None else wording.label(cell) for cell in self.frame[LABEL].gather(chosen)]
