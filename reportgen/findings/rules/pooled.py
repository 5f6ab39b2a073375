"""What must not be pooled: indicators, units and currencies in one column, and totals among their parts."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, itemised, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.structure.grain import grain
from reportgen.structure.margins import margins
from reportgen.structure.pooling import mixtures
from reportgen.structure.subtotals import subtotals
from reportgen.structure.totals import TotalLabels, total_rows
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import names, number, quoted

_OFTEN = 0.1  # of the totals
_OF_GAPS = ("missing", "missing_pattern")


class MixedUnits(Evidence, kw_only=True):
    kind = "mixed_units"
    raised_when = (
        "Another column names a number's indicator, unit or currency. The number is then described for each, and "
        "left out of associations and of findings about shape."
    )

    column: Column
    by: Column
    of: str
    kinds: int
    commonest: list[str]

    @property
    def topic(self) -> Hashable:
        return self.by

    def words(self, items: Sequence[Self]) -> Words:
        numbers, by = [item.column.name for item in items], quoted(self.by.name)
        mixes = f"{agree(items, 'mixes', 'mix')} {self.kinds:,} {self.of}"
        remedy = (
            "Convert to one of them" if self.of in ("units", "currencies") else f"Give each {by} a column of its own"
        )
        return Words(
            headline=f"{short_names(numbers)} {mixes}: never add or average across them",
            message=f"{names(numbers)} {mixes}, named in {by}, such as {names(self.commonest)}.",
            why="A total, an average or a chart over the whole column adds up unlike things. This report describes "
            "each apart instead.",
            advice=f"{remedy}, or profile one at a time with --where.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("split", self.column, self.by)]


@rule(MixedUnits)
def mixed_units(table: Table) -> Iterator[MixedUnits]:
    for column, by, of in mixtures(table):
        yield MixedUnits(
            column=column, by=by, of=of, kinds=by.distinct, commonest=by.labels(2), severity="high", consequence=1.0
        )


class Overcount(NamedTuple):
    measure: Column
    times: float  # its sum with the totals, over that without them
    scope: Scope


class AggregateRows(Evidence, kw_only=True):
    kind = "aggregate_rows"
    raised_when = (
        "In a table of combinations, a label is named as a total (All, World) or equals the sum of the others; or "
        "levels, such as nation and region, add up alike."
    )

    column: Column
    labels: list[str]  # none of a private column
    where: pl.Expr
    count: Count
    overcount: Overcount | None
    stand_alone: bool  # many have no parts in the table
    measures: list[Column]

    @property
    def names(self) -> list[str]:
        return [self.column.name, *([self.overcount.measure.name] if self.overcount else [])]

    def covers(self, other: Evidence) -> bool:
        """Shares of an amount are taken without the totals, or not at all."""
        is_of_shape = bool(other.names) and other.kind not in (*_OF_GAPS, "concentration")
        return is_of_shape and set(other.names) <= {self.column.name, *names_of(self.measures)}

    def words(self, items: Sequence[Self]) -> Words:
        why = "Every sum counts the parts again, and averages, rankings and outliers mix wholes with their parts."
        if over := self.overcount:
            times = f"{number(over.times, 2)} times as much{over.scope.aside}"
            why = f"With them, {quoted(over.measure.name)} adds up to {times}. {why}"
        such_as = f" such as {short_name(self.labels[0])}" if self.labels else ""
        return Words(
            headline=f"{short_name(self.column)} has totals{such_as} among its parts",
            message=f"{itemised(items, AggregateRows.clause)}.",
            why=why,
            advice="Study these rows and the others apart. Many have no parts in the table, so do not just drop them."
            if self.stand_alone
            else "Leave these rows out before you add, average or model, or keep only them for the overall picture.",
        )

    def clause(self) -> str:
        if not self.labels:
            return f"{quoted(self.column.name)} marks a total in {self.count}, where other rows name a person"
        totals = agree(self.labels, "is a total", "are totals")
        take = agree(self.labels, "takes", "take")
        return f"{names(self.labels, 3)} in {quoted(self.column.name)} {totals} of other rows, and {take} {self.count}"

    def fixes(self) -> list[Fix]:
        if self.stand_alone:
            return [fix("split", self.column, values=self.labels)]
        return [fix("drop_rows", self.column, values=self.labels, how="" if self.labels else "those marked as totals")]

    def rows(self) -> pl.Expr:
        return self.where


@rule(AggregateRows)
def aggregate_rows(table: Table) -> Iterator[AggregateRows]:
    if not (found := total_rows(table)):
        return
    amount = next((c for c in found.measures if c.meaning.additive and c in table.measures), None)
    for part in (part for part in found.parts if part.labels or part.hidden):
        counts = part.column.counts
        rows = (
            part.hidden.rows if part.hidden else int(counts.filter(pl.col("value").is_in(part.labels))["count"].sum())
        )
        yield AggregateRows(
            column=part.column,
            labels=part.labels,
            where=part.condition,
            count=table.scope.count(rows),
            overcount=_overcount(table, part, amount) if amount else None,
            stand_alone=_stand_alone(table, part),
            measures=found.measures,
            severity="high",
            consequence=0.95,
        )


def _stand_alone(table: Table, totals: TotalLabels) -> bool:
    key = found.columns if (found := grain(table)) and table.fullest.complete else []
    others = [column.key for column in key if column.distinct != totals.column.distinct]
    if not others or len(others) == len(key):
        return False
    has_no_parts = totals.condition.all().over(others).filter(totals.condition)
    return bool(table.fullest.frame.select(has_no_parts.mean()).item() >= _OFTEN)


def _overcount(table: Table, totals: TotalLabels, amount: Column) -> Overcount | None:
    rows = table.fullest
    values = rows.numbers(amount)
    times = np.nansum(values) / np.nansum(values[~rows.matching(totals.condition)])
    return Overcount(amount, float(times), rows.scope) if 1 < times < np.inf else None


class BlankMeansAll(Evidence, kw_only=True):
    kind = "aggregate_rows"
    raised_when = (
        "In such a table, rows with a blank label equal the sum of the labelled ones, or lie among them as a mean does."
    )

    columns: list[Column]
    summing: list[Column]
    count: Count
    measures: list[Column]

    @property
    def names(self) -> list[str]:
        return names_of(self.columns)

    def covers(self, other: Evidence) -> bool:
        """Gaps in its other labels, and in their codes, mostly mean the same."""
        if other.kind in _OF_GAPS:
            return set(names_of(self.measures)).isdisjoint(other.names[:1])
        is_about_them = bool(other.names) and set(other.names) <= {*self.names, *names_of(self.measures)}
        return is_about_them and not isinstance(other, AggregateRows)

    def words(self, items: Sequence[Self]) -> Words:
        seen = "lies among those of the labelled rows, as an overall figure does"
        if self.summing:
            which = "" if self.summing == self.columns else f", for {names(names_of(self.summing))},"
            seen = f"equals{which} the sum of the labelled rows"
        return Words(
            headline=f"A blank in {short_names(self.names)} seems to mean “all”",
            message=f"Totals seem to stand among their parts: {self.count} have a blank in "
            f"{'one of ' if self.columns[1:] else ''}{names(self.names, 5)}, and the figure of such a row {seen}.",
            why="Sums and averages over all rows count the same things several times. Nothing is missing there.",
            advice="Keep to one level at a time: the blank rows for the overall picture, and those with a label to "
            "compare its groups. Do not impute these blanks.",
        )

    def rows(self) -> pl.Expr:
        return pl.any_horizontal(column.expr.is_null() for column in self.columns)


@rule(BlankMeansAll)
def blank_means_all(table: Table) -> Iterator[BlankMeansAll]:
    if (found := margins(table)) and (totals := total_rows(table)):
        is_total = pl.any_horizontal(column.expr.is_null() for column in found.columns)
        yield BlankMeansAll(
            columns=found.columns,
            summing=found.summing,
            count=table.fullest.scope.count(int(table.fullest.matching(is_total).sum())),
            measures=totals.measures,
            severity="high",
            consequence=0.95,
        )


class UnlabelledTotals(Evidence, kw_only=True):
    kind = "aggregate_rows"
    raised_when = "Rows that lack a label add up to exactly what the others do, or to a multiple of that."

    blank: Column
    amount: Column
    times: int
    count: Count

    def covers(self, other: Evidence) -> bool:
        if other.kind in _OF_GAPS:
            return self.blank.name in other.names
        return other.names[:1] == [self.amount.name] or other.kind in ("outliers", "skew")

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"Subtotals stand among the rows, so a sum counts {short_name(self.amount)} {self.times} times",
            message=f"{quoted(self.blank.name)} is blank in {self.count}. With them, {quoted(self.amount.name)} adds "
            f"up to exactly {self.times} times as much.",
            why="They are totals of the other rows, so the sum, the mean and the largest value are wrong.",
            advice="Leave these rows out before you add, average or model.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("drop_rows", self.blank, how="those where it is blank")]

    def rows(self) -> pl.Expr:
        return self.blank.expr.is_null()


@rule(UnlabelledTotals)
def unlabelled_totals(table: Table) -> Iterator[UnlabelledTotals]:
    if not margins(table) and (found := subtotals(table)):
        count = table.scope.count(found.blank.missing)
        yield UnlabelledTotals(**found._asdict(), count=count, severity="high", consequence=0.95)
