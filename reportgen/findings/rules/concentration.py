"""An amount of which a few rows, or a few entities, hold half."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.amounts import can_be_summed, largest, sums_by
from reportgen.facts.headlines import headline_measure, is_named, main_amount
from reportgen.facts.history import history
from reportgen.facts.purpose import is_study
from reportgen.facts.subjects import entity_names
from reportgen.facts.suspects import screened
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import agree, short_name, with_shares
from reportgen.findings.registry import rule
from reportgen.report.charts import Line, Plot
from reportgen.stats.value_counts import ValueCounts
from reportgen.structure.blocks import is_of_first_line
from reportgen.structure.entities import entity, is_panel
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_FEW_ROWS, _FEW_ENTITIES = 0.1, 0.2  # of them hold half
_FEWEST = 20  # rows or entities that have any of the amount
_MOST_NAMED = 5
_MANY_BLANKS = 0.05
_ABOUT_HALF = 0.53


class Top(NamedTuple):
    """The fewest rows or entities that hold half of a total. Those that tie with the last are among them."""

    number: int
    out_of: int
    least: float
    share: float  # of the total


class Concentrated(Evidence, kw_only=True):
    kind = "concentration"
    raised_when = (
        f"Half of an amount that can be summed lies in {percent(_FEW_ROWS)} of the rows that have any, or with "
        f"{percent(_FEW_ENTITIES)} of the entities. Medium for the measure that the table is about, else low."
    )

    yields_to = ("redundant", "aggregate_rows")

    column: Column
    count: Count | None  # of the top rows
    top_rows: Top | None
    entity: Column | None
    top_entities: Top | None
    leaders: dict[str, float]  # the largest and their shares, where they may be named
    zeros: float  # the share of such rows
    mean: float
    median: float

    def words(self, items: Sequence[Self]) -> Words:
        name, sentences = quoted(self.column.name), []
        if top := self.top_rows:
            verb = agree(top.number, "holds", "hold")
            headline = f"{wording.plural(top.number, 'row')} of {top.out_of:,} {verb} {_half(top)}"
            sentences.append(f"{self.count} {verb} {percent(top.share)} of the total of {name}.")
        if self.entity and (top := self.top_entities):
            leaders = f", led by {with_shares(self.leaders)}" if self.leaders else ""
            verb = agree(top.number, "accounts", "account")
            headline = f"{top.number:,} of {top.out_of:,} in {short_name(self.entity)} {verb} for {_half(top)}"
            sentences.insert(
                0,
                f"{top.number:,} of the {top.out_of:,} values of {quoted(self.entity.name)} "
                f"({percent(top.number / top.out_of)}) {verb} for {percent(top.share)} of their total {name}{leaders}.",
            )
        whole = short_name(self.column)
        if self.entity and self.entity.missing >= _MANY_BLANKS * self.entity.count:
            whole = f"their {whole}"
            blank = percent(self.entity.missing / (self.entity.missing + self.entity.count))
            sentences.insert(1, f"That leaves out the {blank} of rows in which {quoted(self.entity.name)} is blank.")
        if self.zeros >= 1 / 2:
            sentences.append(f"It is 0 in {percent(self.zeros)} of its rows.")
        if others := [item.column.name for item in items[1:]]:
            sentences.append(f"{wording.names(others, 3)} {agree(others, 'is', 'are')} concentrated too.")
        return Words(
            headline=f"{headline} of {whole}",
            message=" ".join(sentences),
            why=f"Totals, averages and trends mostly tell the story of those few. The mean of {name} is "
            f"{self.column.spell(self.mean)} and its median {self.column.spell(self.median)}.",
            advice="Check that the largest are real. If so, keep them and report them apart from the rest, and "
            "see whether a comparison holds without them.",
        )

    def rows(self) -> pl.Expr | None:
        return self.column.expr >= self.top_rows.least if self.top_rows else None


@rule(Concentrated)
def concentrated_amounts(table: Table) -> Iterator[Concentrated]:
    if (past := history(table)) and past.design == "readings":
        return  # the largest rows of one series are its peak or its latest years, which its chart shows
    main, named = main_amount(table), entity_names(table)
    who = next((column for column in named if column.is_categorical), None) or entity(table)
    who = None if who and who.is_numeric else who  # a bare counter may as well number pages as customers
    amounts = [column for column in table.measures if can_be_summed(table, column)]
    if main not in amounts and not is_study(table):
        return
    for column in sorted(amounts, key=lambda column: column is not main):
        rows = screened(table)[column].every
        is_known = who and table.fullest.complete and not is_of_first_line(table, column, who)
        sums = sums_by(table, who, column) if who and is_known else np.empty(0)
        entities = ValueCounts(*np.unique(sums[~np.isnan(sums)], return_counts=True))
        top_rows, top_entities = _top(rows, _FEW_ROWS), _top(entities, _FEW_ENTITIES)
        if not (top := top_entities or top_rows) or (is_panel(table) and not top_entities):
            continue
        if not (is_study(table) or column is main or is_named(column)):
            continue
        leaders = largest(who, sums, min(top.number, _MOST_NAMED)) if who and top_entities and not who.private else {}
        if who and leaders and who.is_withheld(pl.Series([*leaders])).any():
            leaders = {}
        yield Concentrated(
            column=column,
            count=top_rows and table.scope.having(rows.rows, "a value").count(top_rows.number),
            top_rows=top_rows,
            entity=who if top_entities else None,
            top_entities=top_entities,
            leaders=leaders,
            zeros=table.stats(column).zeros / column.count,
            mean=table.stats(column).mean or 0.0,
            median=table.stats(column).median,
            severity="medium" if column is (headline_measure(table) or main) else "low",
            consequence=0.8 - top.number / top.out_of if column is main else 0.3 + 0.2 * (1 - column.commonest_share),
            draw=partial(_curve, column, entities if top_entities else rows, who if top_entities else None),
        )


def _half(top: Top) -> str:
    return "half" if top.share < _ABOUT_HALF else percent(top.share)


def _top(amounts: ValueCounts, few: float) -> Top | None:
    positive = int(amounts.counts[amounts.values > 0].sum())
    if positive < _FEWEST:
        return None
    held = np.cumsum((amounts.values * amounts.counts)[::-1])
    distinct = int(np.argmax(held >= held[-1] / 2)) + 1
    largest = amounts.last(distinct)
    if largest.rows > few * positive or held[-1] <= 0:
        return None
    return Top(largest.rows, amounts.rows, largest.low, float(held[distinct - 1] / held[-1]))


def _curve(column: Column, amounts: ValueCounts, who: Column | None) -> Plot:
    """The Lorenz curve, from the largest down."""
    units = np.append(0, np.cumsum(amounts.counts[::-1])) / amounts.rows
    held = np.append(0, np.cumsum((amounts.values * amounts.counts)[::-1]))
    across = np.linspace(0, 1, 41) ** 2
    up = np.interp(across, units, held / held[-1])
    return Plot(
        title=f"How the total of {quoted(column.name)} builds up: equal shares would follow the dashed line",
        x=f"% of {quoted(who.name) if who else 'rows'}, largest first",
        y="% of the total",
        lines=[
            Line(x=(100 * across).round(2).tolist(), y=(100 * up).round(1).tolist()),
            Line(x=[0, 100], y=[0, 100], reference=True),
        ],
    )
