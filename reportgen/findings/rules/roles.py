"""Columns that are not variables to analyse: constants, identifiers and personal data."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Self

from reportgen.facts.purpose import is_study
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, itemised, short_names
from reportgen.findings.registry import rule
from reportgen.options import Severity
from reportgen.report.findings import Fix
from reportgen.structure.question_sets import question_of
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import label, names, percent, quoted

NEARLY_CONSTANT = 0.99
_TICKED = 0.05  # of the rows lack the one value, which may then be a tick


class Constant(Evidence, kw_only=True):
    kind = "constant"
    raised_when = (
        "Outside working tables, where its card says so, a column has one value. With a target, also one that is the "
        f"same in {percent(NEARLY_CONSTANT)} of rows."
    )
    yields_to = ("constant", "imbalance")

    column: Column
    value: str | None  # unless it is private
    count: Count

    def words(self, items: Sequence[Self]) -> Words:
        columns = [item.column.name for item in items]
        advice = "Leave such columns out of models, unless the exceptions are what you study."
        if ticked := [item.column.name for item in items if item.is_tick]:
            advice += f" If a gap in {names(ticked, 2, 'or')} means “no”, fill it in to make a yes/no variable."
        varies = agree(items, "varies", "vary")
        how = "never" if all(item.count.is_all for item in items) else "hardly"
        return Words(
            headline=f"{short_names(columns)} {how} {varies}",
            message=f"{itemised(items, Constant.clause)}.",
            why="What does not vary cannot explain any difference between rows.",
            advice=advice,
        )

    @property
    def is_tick(self) -> bool:
        return self.count.is_all and self.column.missing >= _TICKED * (self.column.missing + self.column.count)

    def clause(self) -> str:
        return f"{quoted(self.column.name)} is {self.value or 'the same'} {self.count.extent}"

    def fixes(self) -> list[Fix]:
        return [fix("flag" if self.is_tick else "drop_column" if self.count.is_all else "check", self.column)]


@rule(Constant)
def constant_columns(table: Table) -> Iterator[Constant]:
    for column in table.columns.values() if table.rows > 1 and is_study(table) else ():
        may_be_nearly = table.options.target not in (None, column.name) and (column.is_categorical or column.is_numeric)
        is_constant = column.type == "constant" or (may_be_nearly and column.commonest_share >= NEARLY_CONSTANT)
        if is_constant and column not in question_of(table):  # a tick box has one value
            yield Constant(
                column=column,
                value=None if column.private else _commonest(column),
                count=table.scope.having(column.count, "a value").count(column.sizes.max()),
                severity="low",
                consequence=0.15 if column.type == "constant" else 0.1,
            )


def _commonest(column: Column) -> str:
    cell = column.counts["value"][int(column.sizes.argmax())]
    return column.spell(cell) if isinstance(cell, float) else quoted(label(cell).removesuffix(" 00:00:00"))


class Identifier(Evidence, kw_only=True):
    kind = "identifier"
    raised_when = "With a target, a column names rows or things. Without one, the opening and the cards say so."
    yields_to = ("leakage",)

    column: Column

    def words(self, items: Sequence[Self]) -> Words:
        columns, are = [item.column.name for item in items], agree(items, "is an identifier", "are identifiers")
        return Words(
            headline=f"{short_names(columns)} {are}, of no use to a model",
            message=f"{names(columns)} {are}.",
            why="An identifier describes nothing, so it is left out of the statistics and its values are not shown.",
            advice=f"Use {agree(items, 'it', 'them')} for joins and splits, not to predict.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("drop_column", self.column)]


@rule(Identifier)
def identifier_columns(table: Table) -> Iterator[Identifier]:
    for column in table.columns.values() if table.options.target else ():
        if column.type == "identifier" and not column.typing.personal:
            yield Identifier(column=column, severity="low", consequence=0.1)


class PersonalData(Evidence, kw_only=True):
    kind = "personal_data"
    raised_when = "A column seems to hold [personal data or secrets](privacy.md)."

    column: Column
    holds: str
    shown: bool  # by --sample-rows or --label

    def words(self, items: Sequence[Self]) -> Words:
        by_kind = groupby(sorted(items, key=lambda item: item.holds), lambda item: item.holds)
        groups = [([item.column.name for item in group], holds) for holds, group in by_kind]
        clauses = [
            f"{names(columns, 3)} {agree(columns, 'seems', 'seem')} to hold {holds}" for columns, holds in groups
        ]
        this_report = "This report shows none of those values."
        if any(item.shown for item in items):
            this_report = "This report can too, because --sample-rows or --label shows their values."
        return Words(
            headline=f"{short_names([item.column for item in items])} {agree(items, 'seems', 'seem')} to hold "
            + (self.holds if len(groups) == 1 else "personal data"),
            message=f"{itemised(clauses, str, 5)}.",
            why=f"The table can identify people. {this_report}",
            advice="Remove or mask such values before you share the table itself. If they are public, add --show COL.",
        )

    def on_card(self) -> str | None:
        return "If its values are public, --show adds them." if self.severity == "low" and not self.shown else None

    def fixes(self) -> list[Fix]:
        return [fix("check", self.column)]


@rule(PersonalData)
def personal_columns(table: Table) -> Iterator[PersonalData]:
    for column in table.columns.values():
        if holds := column.typing.personal or ("a few email addresses" if column.withholds_emails else None):
            shown = bool(table.options.sample_rows) or table.options.label == column.name
            is_public = holds in ("street addresses", "exact places") and not column.about_people  # of shops or works
            severity: Severity = "low" if is_public else "medium"
            yield PersonalData(column=column, holds=holds, shown=shown, severity=severity, consequence=0.45)
