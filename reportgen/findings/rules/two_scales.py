"""A measure in two units that no column names."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.subgroups import gathering
from reportgen.facts.two_scales import APART, SMALLER_PART, two_scales
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.in_column import InColumn
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.table.column import ValueRange
from reportgen.table.table import Table
from reportgen.wording import percent


class TwoRanges(InColumn, kw_only=True):
    kind = "mixed_units"
    raised_when = (
        f"The main pay or price falls in two ranges {APART} times apart, each with {percent(SMALLER_PART)} of the "
        "rows. Groups are compared within the larger. High."
    )

    low: ValueRange
    typical: tuple[float, float]  # of each range
    found_where: str | None

    def covers(self, other: Evidence) -> bool:
        return other.names[:1] == self.names

    def words(self, items: Sequence[Self]) -> Words:
        low, high = map(self.column.spell, self.typical)
        where = f", chiefly where {self.found_where}" if self.found_where else ""
        return Words(
            headline=f"{short_name(self.column)} is on two scales, near {low} and near {high}",
            message=f"{self.name} is typically {low} in {self.count}{where}, and {high} in the others, with next to "
            "nothing between.",
            why="That looks like two units, such as pay by the hour and by the year, or token amounts among real "
            "ones. A mean or a comparison over both mixes unlike things.",
            advice="Find out what the small values are. Convert them, or describe them apart.",
        )

    def rows(self) -> pl.Expr:
        return self.column.expr.is_between(*self.low)


@rule(TwoRanges)
def measure_on_two_scales(table: Table) -> Iterator[TwoRanges]:
    if found := two_scales(table):
        column, low, high = found
        yield TwoRanges(
            column=column,
            count=table.scope.count(low.rows),
            low=ValueRange(low.low, low.high),
            typical=(low.at(0.5)[0], high.at(0.5)[0]),
            found_where=gathering(table, column.expr.is_between(low.low, low.high)),
            severity="high",
            consequence=0.95,
        )
