"""The yes or no that a table is about, becoming more or less common over time."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen.facts.headlines import headline_event
from reportgen.facts.history import TIME, history
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import PeriodLevel
from reportgen.findings.phrases import event_in
from reportgen.findings.registry import rule
from reportgen.report.charts import Line, Plot
from reportgen.report.events import sentence_case
from reportgen.stats.groups import within
from reportgen.stats.pvalues import chi2_p, convincing
from reportgen.structure.independence import effective_rows
from reportgen.structure.periods import MONTHS, UNITS, WEEKS
from reportgen.table.column import Column
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_ODDS = 2.5
_MOST_PERIODS = 24
_EXPECTED = 10  # rows of the rarer answer, in a period that is compared


class ChangingRate(Evidence, kw_only=True):
    kind = "trend"
    raised_when = f"The odds of the table's yes or no outcome are {_ODDS} times as high in one period as in another."
    yields_to = ("leakage", "partial_period")

    column: Column
    time: list[Column]
    label: str
    earlier: PeriodLevel
    later: PeriodLevel
    scope: Scope

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        earlier, later = (f"{percent(level.value)} in {level.when}" for level in (self.earlier, self.later))
        rate = sentence_case(event_in(self.column, self.label, brief=True).rate)
        low, high = sorted((self.earlier, self.later))
        verb, extreme = ("dips to", low) if low.value > 1 / 2 else ("peaks at", high)
        return Words(
            headline=f"{rate} {verb} {percent(extreme.value)} in {extreme.when}",
            message=f"The share of rows in which {quoted(self.column.name)} is {quoted(self.label)} changes over "
            f"time: at its extremes, among periods with enough rows, it is {earlier} and {later}{self.scope.aside}.",
            why="The overall rate mixes unlike periods. The latest outcomes may also not be known yet.",
            advice="Compare groups within the same period, and test models on later rows than they learn from.",
        )


@rule(ChangingRate)
def rates_that_change(table: Table) -> Iterator[ChangingRate]:
    past, event = history(table), headline_event(table)
    if not past or not event or table.sampling_weight or past.line.span < 3 * WEEKS.seconds:
        return
    unit = next((u for u in UNITS if u.seconds >= max(past.line.span / _MOST_PERIODS, 0.9 * past.line.step)), MONTHS)
    flag, happened = event.column, event.happens
    known = past.frame.select(TIME, happened=happened).drop_nulls().collect()
    periods, period = np.unique(unit.number(known[TIME].to_numpy()), return_inverse=True)
    rows, hits = np.bincount(period), np.bincount(period, known["happened"].cast(pl.Float64).to_numpy())
    overall = hits.sum() / rows.sum()
    rarer = hits if overall < 1 / 2 else rows - hits
    kept = np.maximum(rows * min(overall, 1 - overall), rarer) >= _EXPECTED
    if kept.sum() < 3:
        return
    periods, rows, hits = periods[kept], rows[kept], hits[kept]
    if not hits[0] or not hits[-1]:
        return  # the label was not in use then
    rates, odds = hits / rows, (hits + 1) / (rows - hits + 1)
    chi2 = rows @ np.square(rates - hits.sum() / rows.sum()) / (overall * (1 - overall))
    dated = np.flatnonzero(np.isfinite(past.line.seconds))
    groups = np.unique(unit.number(past.line.seconds[dated]), return_inverse=True)[1]
    residuals = within(groups, table.sample.matching(happened)[dated].astype(float))
    worth = effective_rows(table, dated, residuals, past.line.seconds[dated]) / len(dated)
    if odds.max() >= _ODDS * odds.min() and convincing(chi2_p(chi2 * worth, len(rows) - 1), 1):
        earlier, later = (
            PeriodLevel(float(rates[at]), unit.stretch(int(periods[at]), int(periods[at])))
            for at in sorted((rates.argmin(), rates.argmax()))
        )
        line = Line(x=unit.start(periods).tolist(), y=(100 * rates).tolist())
        title, x = f"{sentence_case(event_in(flag, event.label).rate)} in each {unit.name}", past.line.columns[0].name
        yield ChangingRate(
            column=flag,
            time=past.line.columns,
            label=event.label,
            earlier=earlier,
            later=later,
            scope=past.source.scope,
            severity="medium",
            consequence=0.65,
            draw=partial(Plot, title=title, x=x, y="% of rows", lines=[line], x_is_time=True),
        )
