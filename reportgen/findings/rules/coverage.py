"""Changes in who or what the table covers: entities and labels that enter or leave."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.history import TIME, History, history
from reportgen.facts.spellings import labelled, variants
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, itemised, short_name
from reportgen.findings.registry import rule
from reportgen.report.charts import Line, Plot
from reportgen.report.findings import Fix
from reportgen.stats.groups import crosstab
from reportgen.structure.grain import grain
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_MOVING = 0.15  # of the entities
_STRAY = 0.01  # of the rows
_SPORADIC, _FEWEST_TIMES = 0.25, 3  # of the times are skipped; and rows of an entity
_EDGE = 0.1  # of the periods: a label that first comes within them was there from the start
_COMMON = 0.1  # of the rows of its time
_EXPECTED_ROWS = 30
_MOST_LEVELS = 60
_MOST_POINTS = 200


class Presence(NamedTuple):
    entities: int
    when: str


class PanelCoverage(Evidence, kw_only=True):
    kind = "coverage_change"
    raised_when = f"In a panel, {percent(_MOVING)} of the entities enter after the start or leave before the end."

    column: Column
    time: list[Column]
    first: Presence
    most: Presence
    last: Presence
    entities: int
    entering: Presence  # after its time
    leaving: Presence  # before its time

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"Coverage changes: of the {self.entities:,} in {short_name(self.column)}, "
            + self.moves("late", "early"),
            message=" ".join(f"{item.clause()}." for item in items),
            why="Totals and means will move over time merely because different ones are counted.",
            advice="To compare periods, keep to those that are present in both, or compare each with itself.",
        )

    def moves(self, late: str, early: str) -> str:
        moves = (self.entering.entities, "enter", late), (self.leaving.entities, "leave", early)
        return wording.listing(
            [f"{count:,} {agree(count, verb + 's', verb)} {when}" for count, verb, when in moves if count]
        )

    def clause(self) -> str:
        is_peak = self.most.entities > 1.05 * max(self.first.entities, self.last.entities)
        points = [self.first, self.most, self.last] if is_peak else [self.first, self.last]
        counts = wording.listing([f"{point.entities:,} at {point.when}" for point in points])
        moves = self.moves(f"after {self.entering.when}", f"before {self.leaving.when}")
        return f"The table covers {self.entities:,} values of {quoted(self.column.name)} in all: {counts}, as {moves}"

    def fixes(self) -> list[Fix]:
        return [fix("check", self.column)]


@rule(PanelCoverage)
def entities_entering_or_leaving(table: Table) -> Iterator[PanelCoverage]:
    past, key = history(table), grain(table)
    if not past or not key or past.design != "panel":
        return
    if not past.source.complete:
        table.journal.limit("Entities that enter or leave are looked for only in a table that fits in memory.")
        return
    dated = past.source.frame.lazy().with_columns(past.line.expr.alias(TIME))  # with the rows that are totals
    dated = dated.filter(pl.col(TIME).is_between(*past.line.times[[0, -1]]))
    for column in (column for column in key.columns if column not in past.line.columns):
        dated = dated.with_columns(_in_usual_spelling(table, column))
        seen = dated.select(column.key, TIME).drop_nulls().unique().collect()
        seen = seen.with_columns(at=pl.col(TIME).rank("dense") - 1)
        times, present = seen.group_by(TIME).len().sort(TIME).to_numpy().T
        spans = seen.group_by(column.key).agg(pl.len(), first=pl.min("at"), last=pl.max("at"))
        rows, first, last = spans.select("len", "first", "last").to_numpy().astype(int).T
        # Where entities skip times anyway, a short absence at either end means nothing.
        skipping = 1 - np.maximum(rows - 2, 0).sum() / max(np.maximum(last - first - 1, 0).sum(), 1)
        slack = int(max(np.log(0.01) / np.log(np.clip(skipping, 1e-9, 0.999)), 0.02 * len(times)))
        is_regular = (rows >= _FEWEST_TIMES) | (skipping < _SPORADIC)  # else it is rare, and neither comes nor goes
        enters, leaves = first > slack, last < len(times) - 1 - slack
        entering, leaving, movers = int(enters.sum()), int(leaves.sum()), spans[column.key].filter(enters | leaves)
        moving = int(max((enters & is_regular).sum(), (leaves & is_regular).sum())) / len(rows)
        if moving >= _MOVING and _weigh_in(dated, column, movers):
            ends = (Presence(int(present[at]), past.line.label(times[at])) for at in (0, present.argmax(), -1))
            yield PanelCoverage(
                column=column,
                time=past.line.columns,
                first=next(ends),
                most=next(ends),
                last=next(ends),
                entities=len(rows),
                entering=Presence(entering, past.line.label(times[slack])),
                leaving=Presence(leaving, past.line.label(times[-1 - slack])),
                severity="medium",
                consequence=0.6 + 0.2 * moving,
                draw=partial(_presence_chart, past, column, times, present),
            )


def _in_usual_spelling(table: Table, column: Column) -> pl.Expr:
    groups = variants(table, column) if column in labelled(table) else []
    usual = {label: group[0][0] for group in groups for label, _ in group[1:]}
    return column.expr.replace(usual) if usual else column.expr


def _weigh_in(dated: pl.LazyFrame, column: Column, movers: pl.Series) -> bool:
    """Where the key has further parts, a value may have only a stray row at each of its times."""
    sizes = dated.group_by(column.key).agg(pl.len(), rows=pl.len() / pl.n_unique(TIME))
    moves = column.expr.is_in(movers.implode())
    held = pl.col("rows").filter(moves).sum() / pl.sum("rows")
    of_rows = pl.col("len").filter(moves).sum() / pl.col("len").filter(moves.is_not_null()).sum()
    return bool(sizes.select((held >= _MOVING / 3) & (of_rows >= _STRAY)).collect().item())


def _presence_chart(past: History, column: Column, times: np.ndarray, present: np.ndarray) -> Plot:
    shown = np.unique(np.linspace(0, len(times) - 1, _MOST_POINTS).astype(int))
    line = Line(x=times[shown].tolist(), y=present[shown].tolist())
    title = f"How many values of {quoted(column.name)} have rows"
    return Plot(title=title, x=past.line.columns[0].name, y="Values", lines=[line], x_is_time=True)


class LabelCoverage(Evidence, kw_only=True):
    kind = "coverage_change"
    raised_when = (
        f"A label that holds {percent(_COMMON)} of the rows of its time is absent before or after it. Medium where it "
        "holds three times that."
    )
    yields_to = ("partial_period", "inconsistent_labels")

    column: Column
    time: list[Column]
    label: str
    start: str | None
    stop: str | None
    count: Count
    share_then: float

    def covers(self, other: Evidence) -> bool:
        return False

    @property
    def when(self) -> str:
        return " ".join(f"{word} {time}" for word, time in (("from", self.start), ("until", self.stop)) if time)

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.label)} occurs in {short_name(self.column)} only {self.when}",
            message=f"{itemised(items, LabelCoverage.clause)}.",
            why="Either the table came to cover something else, or a label was renamed. Periods on either side are "
            "not alike.",
            advice="Check whether it is new, discontinued or renamed, before comparing periods by this column.",
        )

    def clause(self) -> str:
        return (
            f"{quoted(self.column.name)} is {quoted(self.label)} only {self.when}, and makes up "
            f"{percent(self.share_then)} of the values over that time{self.count.of.aside}"
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", self.column)]


@rule(LabelCoverage)
def labels_entering_or_leaving(table: Table) -> Iterator[LabelCoverage]:
    past = history(table)
    if not past or not past.counts_rows or past.is_one_day:
        return
    dated = np.isfinite(past.line.seconds)
    periods, period = np.unique(past.unit.number(past.line.seconds[dated]), return_inverse=True)
    for column in table.pairs.categorical:
        if column.distinct <= _MOST_LEVELS and column not in past.line.columns and not column.meaning.restates_time:
            codes = table.sample.codes(column)[dated] + 1
            counts = crosstab(period, codes, (len(periods), column.levels.height + 1))[:, 1:]
            counts = counts[counts.any(axis=1)]
            if len(counts) and (counts.max(axis=1) == counts.sum(axis=1)).mean() < 0.5:  # else it names the period
                for code in np.flatnonzero(counts.any(axis=0)):
                    yield from _confirmed(past, column, int(code), *_absences(counts[:, code], counts.sum(axis=1)))


def _absences(own: np.ndarray, rows: np.ndarray) -> tuple[bool, bool]:
    """Whether a label is absent at the start, and at the end, for much longer than it ever is in between."""
    present = np.flatnonzero(own)
    first, last = present[0], present[-1]
    share = own.sum() / rows[first : last + 1].sum()
    if share < _COMMON or len(present) < max(3, _EDGE * len(own)):
        return False, False
    least = max(_EDGE * len(own), 3 * (int(np.diff(present).max()) - 1))
    early, late = (
        len(side) >= least and side.sum() * share >= _EXPECTED_ROWS for side in (rows[:first], rows[last + 1 :])
    )
    return bool(early), bool(late)


def _confirmed(past: History, column: Column, code: int, starts: bool, stops: bool) -> Iterator[LabelCoverage]:
    if not starts and not stops:
        return
    has_label, time = column.expr == column.levels["value"][code], pl.col(TIME)
    first, last = time.filter(has_label).min(), time.filter(has_label).max()
    then = has_label.filter(time.is_between(first, last)).mean()
    start, stop, share = past.frame.select(start=first, stop=last, share=then).collect().row(0)
    if share is not None and share >= _COMMON:
        yield LabelCoverage(
            column=column,
            time=past.line.columns,
            label=column.labels()[code],
            start=past.line.label(start) if starts else None,
            stop=past.line.label(stop) if stops else None,
            count=past.source.scope.count(int(past.source.matching(has_label).sum())),
            share_then=share,
            severity="medium" if share >= 3 * _COMMON else "low",
            consequence=0.4 + 0.2 * share,
        )
