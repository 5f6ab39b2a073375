"""Columns of numbers or dates in which some cells hold something else."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, Self

import polars as pl

from reportgen import wording
from reportgen.findings.evidence import Words, fix
from reportgen.findings.in_column import InCells, InColumn, places
from reportgen.findings.phrases import MOST_TOLD, as_option, itemised, short_name
from reportgen.findings.registry import rule
from reportgen.meaning.telling_labels import BOUND
from reportgen.parse.names import names_code
from reportgen.report.findings import Fix
from reportgen.table.cell_forms import with_units, words_among_dates, words_among_numbers
from reportgen.table.column import Column
from reportgen.table.guard import placeholders
from reportgen.table.table import Table
from reportgen.wording import percent

_BIASING = 0.05  # of the rows
_MANY_NUMBERS, _WITH_UNITS = 0.4, 0.1  # of the filled cells


class Unreadable(InColumn, kw_only=True):
    kind = "mixed_types"
    raised_when = (
        f"Some cells of a column of numbers or dates are neither. High if {percent(_BIASING)} are bounds such as "
        "`<0.5`, else medium."
    )

    yields_to = ("mixed_types",)

    examples: dict[str, int]
    has_bounds: bool

    def words(self, items: Sequence[Self]) -> Words:
        why = "Those cells count as missing here, and most other tools will read the whole column as text."
        advice = (
            "Where the text means something, keep it in a column of its own, or "
            "read this one as labels with --type. Correct only what is a slip."
        )
        if self.has_bounds:
            why = "Those cells count as missing here. As they lie beyond a limit, the rest are a biased sample."
            advice = "Put a value near the limit in their place and flag them, or use a method for censored values."
        odd = f"text such as {short_name(next(iter(self.examples)))}" if self.examples else "other text"
        return Words(
            headline=f"{short_name(self.column)} holds {odd} in {self.count.brief}, among its {self.rest}",
            message=f"{itemised(items, Unreadable.clause)}.",
            why=why,
            advice=advice,
        )

    @property
    def rest(self) -> str:
        reading = self.column.reading
        return "times" if reading.clock else "dates" if reading.kind == "datetime" else "numbers"

    def clause(self) -> str:
        such_as = f", such as {wording.names(list(self.examples), 3, 'or')}" if self.examples else ""
        return f"{self.name} holds {self.rest}, but something else in {self.count}{such_as}"

    def rows(self) -> pl.Expr:
        return self.column.expr.is_null() & ~self.column.written.is_in(list(self.column.cells.blanked))


@rule(Unreadable)
def unreadable_cells(table: Table) -> Iterator[Unreadable]:
    for column in table.columns.values():
        if cells := column.cells.unreadable:
            count = table.source_scope.count(sum(cells.values()))
            bounds = sum(rows for cell, rows in cells.items() if re.fullmatch(BOUND, cell))
            withheld = set(placeholders(cells).values())
            shown = Counter({cell: rows for cell, rows in cells.items() if cell not in withheld})
            yield Unreadable(
                column=column,
                count=count,
                examples=dict(shown.most_common(MOST_TOLD)),
                has_bounds=2 * bounds >= count.rows,
                severity="high" if bounds >= _BIASING * count.of.rows else "medium",
                consequence=min(0.55 + count.share, 1),
            )


class NumbersAmongText(InColumn, kw_only=True):
    kind = "mixed_types"
    raised_when = (
        f"A column of labels is {percent(_MANY_NUMBERS)} or more numbers or dates, beside a few words. Medium."
    )

    yields_to = ("mixed_types",)

    of: Literal["numbers", "dates"]

    @property
    def topic(self) -> Hashable:
        return self.of

    def words(self, items: Sequence[Self]) -> Words:
        option = as_option("type", f"{self.column.name}={'datetime' if self.of == 'dates' else 'continuous'}")
        return Words(
            headline=f"{short_name(self.column)} mixes {self.of} with words",
            message=f"Words stand among {self.of} in {places(items)}.",
            why="With that much text the cells were read as labels, so there is no mean, histogram or correlation.",
            advice=f"To study the {self.of}, pass {option}, which counts the words as missing.",
        )

    def rows(self) -> pl.Expr:
        if self.of == "dates":
            return self.column.expr.is_not_null() & ~self.column.written.str.contains(r"\d")
        number = self.column.written.str.strip_chars().cast(pl.Float64, strict=False)
        return self.column.expr.is_not_null() & number.is_null()


@rule(NumbersAmongText)
def numbers_among_text(table: Table) -> Iterator[NumbersAmongText]:
    for column in _plain_labels(table):
        among_numbers = words_among_numbers(column)
        if 0 < (rows := among_numbers or words_among_dates(column)) <= (1 - _MANY_NUMBERS) * column.count:
            yield NumbersAmongText(
                column=column,
                count=table.scope.count(rows),
                of="numbers" if among_numbers else "dates",
                severity="medium",
                consequence=0.6,
            )


def _plain_labels(table: Table) -> list[Column]:
    labels = [column for column in table.columns.values() if column.type in ("nominal", "identifier")]
    return [column for column in labels if not column.typing.personal and not names_code(column.name)]


class UnitsInCells(InCells, kw_only=True):
    kind = "mixed_types"
    raised_when = (
        f"Labels are mostly numbers, and {percent(_WITH_UNITS)} of them have a unit such as mins or kg. Medium."
    )

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} holds quantities as text, with their units",
            message=f"A number is written with its unit in {places(items)}.",
            why="Such cells were read as labels, so there is no mean, histogram or correlation. The numbers alone "
            "may mix units, such as minutes and hours.",
            advice="Split each cell into a number and a unit, and convert to one unit.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("transform", self.column, how="split into a number and a unit")]


@rule(UnitsInCells)
def quantities_as_text(table: Table) -> Iterator[UnitsInCells]:
    for column in _plain_labels(table):
        if (cells := with_units(column)) and cells.rows >= _WITH_UNITS * column.count:
            count = table.scope.count(cells.rows)
            yield UnitsInCells(column=column, count=count, where=cells.where, severity="medium", consequence=0.7)
