"""Dates with their day and month the wrong way round."""

from collections.abc import Iterator, Sequence
from typing import Self

from reportgen.findings.evidence import Words
from reportgen.findings.in_column import InColumn, places
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.structure.swapped_dates import swapped_dates
from reportgen.table.table import Table


class SwappedDates(InColumn, kw_only=True):
    kind = "implausible_values"
    raised_when = (
        "Rows are in order of date, or within a few months, but for some that would be with day and month exchanged. "
        "High."
    )

    written: str
    meant: str

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"Some dates in {short_name(self.column)} have day and month the wrong way round",
            message=f"Day and month seem to be swapped in at least {places(items)}: {self.written} stands where the "
            f"other rows call for {self.meant}.",
            why="A spreadsheet does this to dates up to the 12th. Those rows fall into other months, so no figure "
            "over time can be trusted.",
            advice="Export the dates again as year-month-day, or swap day and month back in those rows.",
        )


@rule(SwappedDates)
def swapped_days_and_months(table: Table) -> Iterator[SwappedDates]:
    for column, (rows, written, meant) in swapped_dates(table).items():
        count = table.sample.scope.count(rows)
        yield SwappedDates(column=column, count=count, written=written, meant=meant, severity="high", consequence=0.95)
