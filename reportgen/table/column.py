"""A column is its sorted distinct values with their counts."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct, field

from reportgen import wording
from reportgen.axes import moment
from reportgen.meaning.looks import EMAIL
from reportgen.meaning.roles import Meaning, Role, meaning_of
from reportgen.meaning.telling_labels import FEW_ROWS
from reportgen.meaning.types import Typing
from reportgen.options import CATEGORICAL, NUMERIC
from reportgen.parse.reading import Reading
from reportgen.report.variables import TextStats
from reportgen.scan.overflow import Recounted
from reportgen.scan.tally import add_counts
from reportgen.sources.source import Declared
from reportgen.stats.value_counts import ValueCounts, are_whole
from reportgen.table.cells import SourceCells
from reportgen.table.guard import EXACT, WRITTEN, blurred, stand_ins
from reportgen.table.text_stats import text_stats

_FEWEST_THINGS = 5  # the mean of fewer rows says little


class ValueRange(NamedTuple):
    low: float
    high: float


class Column(Struct, eq=False, dict=True):
    name: str
    key: str  # its name in frames of rows
    declared: Declared
    reading: Reading
    typing: Typing
    private: bool  # its values must appear nowhere in the report
    _counts: pl.DataFrame
    count: int
    missing: int
    distinct: int
    cells: SourceCells
    distinct_error: int = 0
    recounted: Recounted | None = None  # set where `counts` is approximate
    about_people: bool = False  # its table is
    hidden_because: str | None = None  # where it is private for another cause than what it holds
    cell_width: float | None = None  # of coordinates, which are rounded to such cells
    _placeholders: dict[str, str] = field(default_factory=dict)
    _left_out: frozenset[str] = frozenset()  # private values that --missing took out of the counts

    def hide(self, because: str) -> None:
        self.private, self.hidden_because = True, because

    def withhold(self, placeholders: dict[str, str]) -> None:
        """Before `counts` is first read."""
        before = {placeholder: label for label, placeholder in self._placeholders.items()}
        order = (before.get(level, level) for level in self.typing.order)
        self.typing = replace(self.typing, order=tuple(placeholders.get(level, level) for level in order))
        self._placeholders = placeholders

    @property
    def is_blurred(self) -> bool:
        return self.cell_width is not None

    @property
    def keeps_back(self) -> bool:
        """Some of its values are hidden or rounded, so options that may quote them must not be shown."""
        return self.private or self.is_blurred or self.withheld > 0

    @property
    def withheld(self) -> int:
        """How many of its labels go by a placeholder."""
        return len(self._placeholders)

    @property
    def withholds_emails(self) -> bool:
        return any("@" in label and re.search(EMAIL.pattern, label) for label in self._placeholders)

    def is_withheld(self, labels: pl.Series) -> pl.Series:
        return labels.is_in(list(self._placeholders.values()))

    @property
    def fewest_rows(self) -> int:
        """In a group whose mean or share may be given."""
        return FEW_ROWS if self.about_people else _FEWEST_THINGS

    @property
    def exact_key(self) -> str:
        """In frames of rows: cells that are equal only where the source's are."""
        return self.key + EXACT if self.is_blurred and not self.private else self.key

    @cached_property
    def counts(self) -> pl.DataFrame:
        """`value` (Float64, Datetime, String or Boolean; sorted) and `count`, as `Guard` lets the values through."""
        values = self._counts["value"]
        if self.private:
            return self._counts.with_columns(stand_ins(values))
        if self.withheld:
            return self._counts.with_columns(values.replace(self._placeholders)).sort("value")
        if self.cell_width:
            return add_counts(self._counts.with_columns(blurred(values, self.cell_width)))
        return self._counts

    @cached_property
    def dtype(self) -> pl.DataType:
        """Of its values, private or not."""
        return self._counts["value"].dtype

    @property
    def sizes(self) -> np.ndarray:
        """The rows at each of its values."""
        return self._counts["count"].to_numpy()

    def require_public(self) -> None:
        if self.private:
            raise PermissionError(f"The values of {self.name!r} are private.")

    @cached_property
    def text_stats(self) -> TextStats:
        """Lengths and shapes, which may be shown of any column."""
        return text_stats(self._counts, self.count, self.distinct)

    @cached_property
    def meaning(self) -> Meaning:
        numbers = self.values if self.dtype == pl.Float64 and not self.private else np.empty(0)
        meaning = meaning_of(self.name, self.typing.type, numbers, self.reading.unit)
        return Meaning("coordinate") if self.is_blurred and self.is_numeric and not meaning.is_position else meaning

    @property
    def role(self) -> Role:
        return self.meaning.role

    @property
    def expr(self) -> pl.Expr:
        """For conditions on rows. Dates compare as dates here; `number` gives them as seconds."""
        return pl.col(self.key)

    @property
    def number(self) -> pl.Expr:
        return self.expr.to_physical() / 1e6 if self.dtype == pl.Datetime else self.expr

    @property
    def written(self) -> pl.Expr:
        """The cell as the source has it, as text. Only `Table.select` knows it."""
        return pl.col(self.key + WRITTEN)

    @cached_property
    def commonest_share(self) -> float:
        """Of the rows that have a value."""
        return int(self.sizes.max(initial=0)) / max(self.count, 1)

    @property
    def type(self) -> str:
        return self.typing.type

    @property
    def is_numeric(self) -> bool:
        """A measurement or a count, whose values may be shown."""
        return self.type in NUMERIC and not self.private and len(self.values) > 0

    @property
    def is_categorical(self) -> bool:
        return self.type in CATEGORICAL and not self.private

    @property
    def is_date(self) -> bool:
        return self.type == "datetime" and not self.private and not self.reading.clock

    @cached_property
    def _finite(self) -> tuple[np.ndarray, np.ndarray]:
        self.require_public()
        values, weights = as_numbers(self.counts["value"]), self.counts["count"].to_numpy()
        inside = slice(np.searchsorted(values, -np.inf, "right"), np.searchsorted(values, np.inf))
        return values[inside], weights[inside]

    @property
    def values(self) -> np.ndarray:
        """The sorted finite values of a column of numbers, or of dates as seconds since 1970."""
        return self._finite[0]

    @property
    def weights(self) -> np.ndarray:
        """How often each of `values` occurs."""
        return self._finite[1]

    @cached_property
    def is_whole(self) -> bool:
        return are_whole(self.values)

    @cached_property
    def levels(self) -> pl.DataFrame:
        """`counts` as a reader expects them: in their own order where they have one, else commonest first."""
        if self.typing.order and not self.private:
            place = {level: position for position, level in enumerate(self.typing.order)}
            places = [place.get(wording.label(value), len(place)) for value in self.counts["value"]]
            return self.counts[np.argsort(places, kind="stable")]
        if self.type in ("ordinal", *NUMERIC):
            return self.counts
        return self.counts[np.argsort(-self.counts["count"].to_numpy(), kind="stable")]

    def labels(self, most: int | None = None) -> list[str]:
        """The names of the first `levels`."""
        self.require_public()
        return [wording.label(value) for value in self.levels["value"][:most]]

    def spell(self, value: float, exact: bool = False) -> str:
        """One of its values, for a sentence: a date as a date, and a year without a thousands separator."""
        if self.is_date:
            return moment(value).isoformat(" ", "seconds").removesuffix(" 00:00:00")
        if not len(self.values):
            return wording.number(value)
        if self.is_blurred:
            return wording.number(round(value, 2), 8)
        middle, upper = (float(self.values[len(self.values) * part // 4]) for part in (2, 3))
        grouped = self.role != "year" or abs(value) >= 10_000
        return wording.number(value, 6 if exact else 3, spread=None if exact else upper - middle, grouped=grouped)

    def span(self, values: ValueRange | ValueCounts) -> str:
        return " to ".join(dict.fromkeys((self.spell(values.low), self.spell(values.high))))


def as_numbers(values: pl.Series) -> np.ndarray:
    """Floats with NaN for missing; dates as seconds since 1970."""
    if values.dtype == pl.Float64:
        return values.to_numpy()
    if values.dtype == pl.Datetime:
        return values.to_physical().cast(pl.Float64).to_numpy() / 1e6
    return values.cast(pl.Float64).to_numpy()


def names_of(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]
