"""A table whose time runs across its columns."""

from collections.abc import Iterator, Sequence
from typing import Self

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.structure.wide_periods import FEWEST_PERIODS, period_columns, period_families
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_UNEVEN = 0.8  # of the fullest column's values


class PeriodsInColumns(Evidence, kw_only=True):
    kind = "multi_value"
    raised_when = (
        f"From {FEWEST_PERIODS} numbers are named as months, dates or hours, or differ by a year. Medium. Their "
        "gaps, tails and likeness to each other then get no finding."
    )

    columns: list[Column]
    measures: int

    def words(self, items: Sequence[Self]) -> Words:
        first, *_, last = self.columns
        emptiest, *_, fullest = sorted(self.columns, key=lambda column: column.count)
        message = (
            f"The {len(self.columns):,} columns from {quoted(first.name)} to {quoted(last.name)} hold "
            f"{'one measure' if self.measures == 1 else f'{self.measures} measures'} at different times."
        )
        if emptiest.count < _UNEVEN * fullest.count:
            message += f" Their coverage runs from {_filled(emptiest)} to {_filled(fullest)}."
        return Words(
            headline=f"Time runs across the columns, from {short_name(first)} to {short_name(last)}",
            message=message,
            why="They are bound to resemble each other, and changes over time are not studied in this layout.",
            advice="Stack them into one column of times and one for each measure, and profile that. Find out "
            "first whether a blank means zero.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("transform", *self.columns, how="stack into rows")]


def _filled(column: Column) -> str:
    return f"{percent(column.count / (column.count + column.missing))} of the rows in {quoted(column.name)}"


@rule(PeriodsInColumns)
def periods_in_columns(table: Table) -> Iterator[PeriodsInColumns]:
    if not table.options.target and (columns := period_columns(table)):
        yield PeriodsInColumns(
            columns=columns, measures=len(period_families(table)), severity="medium", consequence=0.9
        )
