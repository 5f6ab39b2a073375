"""What must not be pooled: indicators, units and currencies in one column, and totals among their parts."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, itemised, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.structure.pooling import mixtures
from reportgen.structure.totals import TotalLabels, total_rows
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import names, number, quoted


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
        "In a table with one row for each combination of labels, a label is named as a total (All, World, EU-28) or "
        "its amounts equal the sum of the others."
    )

    column: Column
    labels: list[str]
    count: Count
    overcount: Overcount | None
    measures: list[Column]

    @property
    def names(self) -> list[str]:
        return [self.column.name, *([self.overcount.measure.name] if self.overcount else [])]

    def covers(self, other: Evidence) -> bool:
        is_of_shape = bool(other.names) and other.kind != "missing_pattern"
        return is_of_shape and set(other.names) <= {self.column.name, *names_of(self.measures)}

    def words(self, items: Sequence[Self]) -> Words:
        why = "Every sum counts the parts again, and averages, rankings and outliers mix wholes with their parts."
        if over := self.overcount:
            times = f"{number(over.times, 2)} times as much{over.scope.aside}"
            why = f"With them, {quoted(over.measure.name)} adds up to {times}. {why}"
        return Words(
            headline=f"{short_name(self.column)} has totals such as {short_name(self.labels[0])} among its parts",
            message=f"{itemised(items, AggregateRows.clause)}.",
            why=why,
            advice="Leave these rows out before you add, average or model, or keep only them for the overall picture.",
        )

    def clause(self) -> str:
        totals = agree(self.labels, "is a total", "are totals")
        take = agree(self.labels, "takes", "take")
        return f"{names(self.labels, 3)} in {quoted(self.column.name)} {totals} of other rows, and {take} {self.count}"

    def fixes(self) -> list[Fix]:
        return [fix("drop_rows", self.column, values=self.labels)]

    def rows(self) -> pl.Expr:
        return TotalLabels(self.column, self.labels).condition


@rule(AggregateRows)
def aggregate_rows(table: Table) -> Iterator[AggregateRows]:
    if not (found := total_rows(table)):
        return
    amount = next((c for c in found.measures if c.meaning.additive and c in table.measures), None)
    for part in found.parts:
        rows = int(part.column.counts.filter(pl.col("value").is_in(part.labels))["count"].sum())
        yield AggregateRows(
            column=part.column,
            labels=part.labels,
            count=table.scope.count(rows),
            overcount=_overcount(table, part, amount) if amount else None,
            measures=found.measures,
            severity="high",
            consequence=0.95,
        )


def _overcount(table: Table, totals: TotalLabels, amount: Column) -> Overcount | None:
    rows = table.fullest
    values = rows.numbers(amount)
    times = np.nansum(values) / np.nansum(values[~rows.matching(totals.condition)])
    return Overcount(amount, float(times), rows.scope) if 1 < times < np.inf else None
