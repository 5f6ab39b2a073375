"""Codes that a spreadsheet took for numbers or dates."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.codes import is_code, known_widths
from reportgen.findings.evidence import Words, fix
from reportgen.findings.in_column import InCells, places
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.options import Severity
from reportgen.report.findings import Fix
from reportgen.table.cell_forms import matching, pattern_of, rounded_codes, short_codes
from reportgen.table.table import Table

_MORE_THAN_SLIPS = 0.005  # of the codes
_SHORT = 3  # such codes are commonly kept as numbers
_EXPORT_AGAIN = "Export the column again from its source, as text."


class RoundedCodes(InCells, kw_only=True):
    kind = "damaged_identifier"
    raised_when = "Long codes are written like `9.78e+12`, or nearly all of them end in zeros. High; low for one."

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} seems to have lost its last digits in {self.count.brief}",
            message=f"Long codes seem to have been rounded, as a spreadsheet does when it writes a number with an "
            f"exponent, in {places(items)}.",
            why="Different codes can become equal, and a join on them will miss rows or match the wrong ones.",
            advice=f"The digits cannot be restored from this file. {_EXPORT_AGAIN}",
        )


@rule(RoundedCodes)
def rounded_identifiers(table: Table) -> Iterator[RoundedCodes]:
    for column in filter(is_code, table.columns.values()):
        if (cells := rounded_codes(column)) and cells.rows:
            count = table.scope.count(cells.rows)
            severity: Severity = "high" if count.rows > 1 else "low"
            yield RoundedCodes(
                column=column, count=count, where=cells.where, severity=severity, consequence=0.5 + 0.4 * count.share
            )


class LostZeros(InCells, kw_only=True):
    kind = "damaged_identifier"
    raised_when = (
        "Some codes are shorter than a width that their name (ZIP, FIPS, ISBN and the like) or the leading zeros of "
        f"the others show. Medium for codes of over {_SHORT} characters."
    )

    width: int

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} seems to have lost leading zeros in {self.count.brief}",
            message=f"{itemised(items, LostZeros.clause)}. Those codes seem to have lost leading zeros.",
            why="That happens when codes are saved as numbers. They no longer match the same codes in another table.",
            advice=f"Read {self.name} as text, and pad the short codes with zeros to {self.width} characters.",
        )

    def clause(self) -> str:
        return f"{self.name} falls short of {self.width} characters in {self.count}"

    def fixes(self) -> list[Fix]:
        return [fix("transform", self.column, how=f"pad with zeros to {self.width} characters")]


@rule(LostZeros)
def lost_leading_zeros(table: Table) -> Iterator[LostZeros]:
    for column in filter(is_code, table.columns.values()):
        if (widths := known_widths(table, column)) is not None and (found := short_codes(column, widths)):
            cells, width = found
            if (count := table.scope.count(cells.rows)).rows < _MORE_THAN_SLIPS * column.count:
                continue
            yield LostZeros(
                column=column,
                count=count,
                where=cells.where,
                width=width,
                severity="medium" if width > _SHORT else "low",
                consequence=0.6 + 0.2 * count.share,
            )


class TurnedIntoDates(InCells, kw_only=True):
    kind = "damaged_identifier"
    raised_when = "Some labels or ids read like `2-Sep` or `Oct-14`, and the others are no dates. Medium."

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"A spreadsheet seems to have turned some of {short_name(self.column)} into dates",
            message=f"A number and a month's name stand among other labels in {places(items)}.",
            why="A spreadsheet does this to a range such as 10-14 or a code such as SEPT2.",
            advice=f"{_EXPORT_AGAIN} Or map each date back to the label that it came from.",
        )


@rule(TurnedIntoDates)
def labels_turned_into_dates(table: Table) -> Iterator[TurnedIntoDates]:
    for column in table.columns.values():
        if column.role in ("key", "label") and column.dtype == pl.String:
            cells = matching(column, pattern_of("spreadsheet date"))
            if 0 < cells.distinct <= column.distinct / 2:
                other_dates = matching(column, pattern_of("spreadsheet date", "date")).distinct - cells.distinct
                if other_dates <= column.distinct / 20:
                    count = table.scope.count(cells.rows)
                    yield TurnedIntoDates(
                        column=column, count=count, where=cells.where, severity="medium", consequence=0.7
                    )
