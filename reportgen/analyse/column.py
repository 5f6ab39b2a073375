"""A column is its sorted distinct values with their counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.analyse.types import Typing, classify
from reportgen.options import CATEGORICAL, NUMERIC
from reportgen.parse.reading import Reading
from reportgen.read.source import Declared
from reportgen.scan.overflow import Recounted, recount
from reportgen.scan.passes import Scan
from reportgen.scan.runner import for_each
from reportgen.scan.summary import CELLS, LEFTOVERS, VALUES
from reportgen.scan.tally import add_counts, scale_up


@dataclass(eq=False)
class Column:
    name: str
    key: str  # its name in frames of rows
    declared: Declared
    reading: Reading
    typing: Typing
    private: bool  # its values must appear nowhere in the report
    counts: pl.DataFrame  # `value` (Float64, Datetime, String or Boolean; sorted) and `count`
    count: int
    missing: int
    distinct: int
    blanked: dict[str, int]  # the source's cells that count as missing: tokens such as NA, and codes such as -999
    unreadable: dict[str, int]  # and those that do because they are not this column's kind of value
    distinct_error: int = 0
    recounted: Recounted | None = None  # set where `counts` is approximate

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
        return all(np.array_equal(some, np.floor(some)) for some in (self.values[:64], self.values))

    @cached_property
    def levels(self) -> pl.DataFrame:
        """`counts` as a reader expects them: in their own order where they have one, else commonest first."""
        if self.typing.order:
            place = {level: position for position, level in enumerate(self.typing.order)}
            places = [place.get(wording.label(value), len(place)) for value in self.counts["value"]]
            return self.counts[np.argsort(places, kind="stable")]
        if self.type in ("ordinal", *NUMERIC):
            return self.counts
        return self.counts[np.argsort(-self.counts["count"].to_numpy(), kind="stable")]

    def labels(self, most: int | None = None) -> list[str]:
        """The names of the first `levels`."""
        return [wording.label(value) for value in self.levels["value"][:most]]


def as_numbers(values: pl.Series) -> np.ndarray:
    """Floats with NaN for missing; dates as seconds since 1970."""
    if values.dtype == pl.Float64:
        return values.to_numpy()
    if values.dtype == pl.Datetime:
        return values.to_physical().cast(pl.Float64).to_numpy() / 1e6
    return values.cast(pl.Float64).to_numpy()


def build_columns(scan: Scan) -> dict[str, Column]:
    """Every column that was read, including those that only a filter or a derived column uses."""
    missing = dict(zip(scan.plan.shown, scan.summary.missing.tolist(), strict=True))
    columns = for_each(
        scan.plan.keys, lambda name, key: _build(scan, name, key, missing.get(key, 0)), scan.summary.read_rows
    )
    thinned = {column.key: column.counts for column in columns.values() if column.distinct_error}
    if thinned := {key: counts for key, counts in thinned.items() if key in missing}:
        recounted = recount(scan, thinned)
        for column in columns.values():
            if column.key in recounted:
                column.recounted, column.counts = recounted[column.key], recounted[column.key].counts
    return columns


def _build(scan: Scan, name: str, key: str, missing: int) -> Column:
    plan, summary = scan.plan, scan.summary
    reading, declared, cells = plan.readings[key], plan.declared[key], scan.cells[key]
    parsed = reading.parse(cells["value"])
    blanked: dict[str, int] = {}
    unreadable: dict[str, int] = {}
    if parsed.equals(cells["value"], check_dtypes=True):
        counts = cells
    else:
        for cell, rows in cells.filter(parsed.is_null()).iter_rows():
            is_blank = not isinstance(cell, str) or cell in reading.missing_tokens or not cell.strip()
            (blanked if is_blank else unreadable)[wording.label(cell)] = rows
        counts = add_counts(pl.DataFrame({"value": parsed, "count": cells["count"]}).drop_nulls())
    if leftovers := summary.tallies.get((LEFTOVERS, key)):
        blanked |= dict(leftovers.counts().iter_rows())
    one_in = summary.tallies[CELLS, key].one_in
    # The type rests on all rows, so that a filter cannot turn an identifier into a constant that may be shown.
    typing = classify(name, counts, declared, reading, summary.read_rows // one_in, plan.options)
    private = bool(typing.personal) or typing.type in ("identifier", "text", "nested")
    if tally := summary.tallies.get((VALUES, key)):
        counts, one_in = tally.counts(), tally.one_in
        if counts.height < 2 and name not in plan.options.type and typing.type not in ("constant", "empty"):
            typing = replace(typing, type="constant" if counts.height else "empty", reason="in the rows that were kept")
    if counts.is_empty() and typing.type != "empty":
        typing = Typing("empty", "no row has a value")
    distinct, distinct_error = (counts.height, 0) if one_in == 1 else scale_up(np.ones(counts.height, int), one_in)
    count = summary.rows - missing
    return Column(
        name=name,
        key=key,
        declared=declared,
        reading=reading,
        typing=typing,
        private=private,
        counts=counts,
        count=count,
        missing=missing,
        distinct=min(distinct, count) if distinct_error else distinct,
        distinct_error=distinct_error,
        blanked=blanked,
        unreadable=unreadable,
    )
