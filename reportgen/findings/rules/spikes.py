"""Single days or hours that stand far above those around them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen.analyse.time_charts import over_time
from reportgen.facts.history import TIME, History, Series, history
from reportgen.facts.subgroups import gathering
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import OverTime, PeriodLevel, described
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.structure.periods import DAYS, UNITS, Unit
from reportgen.table.table import Table
from reportgen.wording import listing, number, percent

_FEWEST_PERIODS, _MOST_PERIODS = 14, 4_000
_NEARBY = 30  # periods on each side
_TIMES = 3  # the upper quartile of the periods nearby
_SPREADS = 6  # times the distance from their median to that quartile, above the median
_OTHER_UNIT = 10  # times the median of events, on one day
_FEWEST_ROWS = 20
_SHARE = 0.05  # of all rows, or of the total, lie in the highest spikes
_DOMINATES = 0.2
_TOWERS = 20  # times the periods nearby
_MOST_NAMED = 3


class Spikes(OverTime, kw_only=True):
    kind = "concentration"
    raised_when = (
        f"In single days or hours, the number of rows or the main measure is {_TIMES} times the upper quartile of "
        f"those nearby. Medium where they hold {percent(_DOMINATES)} of the whole."
    )
    yields_to = ("concentration",)

    peaks: list[PeriodLevel]  # the highest first
    periods: int
    unit: str
    usual: float  # the median period that has rows
    made_of: str | None  # what sets the rows of the highest apart
    share: float | None  # of the total, where sums mean something

    def subject(self, brief: bool = False) -> str:
        name = super().subject(brief)
        period = self.unit if " " in self.unit else f"one {self.unit}"  # or ten minutes
        return f"the average {name} in {period}" if self.statistic == "mean" else name

    def words(self, items: Sequence[Self]) -> Words:
        peaks = listing([f"{number(peak.value)} {peak.when}" for peak in self.peaks], _MOST_NAMED)
        those = f"In all, {self.periods:,} such periods hold" if self.periods > 1 else "That period holds"
        share = f" {those} {percent(self.share)} of the total." if self.share else ""
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} spikes to {number(self.peaks[0].value)} "
            f"{self.peaks[0].when}, against a usual {number(self.usual)}",
            message=f"{sentence_case(self.subject())} is usually {number(self.usual)}, but reaches {peaks}"
            f"{self.aside}.{share}" + (f" The highest is chiefly rows where {self.made_of}." if self.made_of else ""),
            why="A spike is an incident, a campaign or a batch that was loaded at once. Totals and trends over any "
            "period that includes it mostly tell its story.",
            advice="Find out what happened then. Keep these rows, and see whether a comparison holds without them.",
        )

    def covers(self, other: Evidence) -> bool:
        """Between bursts, quiet times are usual."""
        return other.kind == "time_gap" and self.measure is None and (self.share or 0) >= _DOMINATES


@rule(Spikes)
def spikes(table: Table) -> Iterator[Spikes]:
    """One large row is no spike: a total counts only where its rows are on a schedule."""
    if not (past := history(table)) or past.is_of_cohorts or not (unit := _unit(past)):
        return
    candidates = [past.series(None, unit=unit, with_ends=True)] if past.counts_rows else []
    if past.headline and past.headline.values[0] < 0.1 * past.headline.values[-1]:
        statistic = "mean" if past.design == "events" else past.main_statistic(past.headline)
        candidates.append(past.series(past.headline, statistic, unit, with_ends=True))
    for series in candidates:
        if len(at := _standing_out(past, series)) and not _is_one_row(past, series, at[0]):
            share = float(series.values[at].sum() / series.values.sum()) if series.statistic != "mean" else None
            yield Spikes(
                **described(past, series),
                peaks=[
                    PeriodLevel(series.values[place], _when(unit, series.periods[place])) for place in at[:_MOST_NAMED]
                ],
                periods=len(at),
                unit=unit.name,
                usual=float(np.median(series.values)),
                made_of=None if series.measure else _made_of(table, past, unit, series.periods[at[0]]),
                share=share,
                severity="medium" if (share or 0) >= _DOMINATES else "low",
                consequence=0.6 + 0.2 * (share or 0),
                draw=partial(over_time, past, series, table.sample),
            )
            return


def _is_one_row(past: History, series: Series, place: int) -> bool:
    """A few large events lift a day's mean, and leave its median as it is on other days."""
    if not series.measure or past.design != "events":
        return False
    start, stop = series.unit.start(series.periods[place] + np.arange(2))
    cells, is_then = series.measure.expr, pl.col(TIME).is_between(start, stop, "left")
    usual, then = past.frame.select(cells.median(), then=cells.filter(is_then).median()).collect().row(0)
    return then is None or then < _OTHER_UNIT * usual or then == usual


def _made_of(table: Table, past: History, unit: Unit, period: int) -> str | None:
    start, stop = unit.start(np.array([period, period + 1]))
    times = [column for column in table.columns.values() if column.is_date or column.meaning.restates_time]
    return gathering(table, past.line.expr.is_between(start, stop, "left"), times)


def _when(unit: Unit, period: int) -> str:
    return f"on {unit.label(period)}" if unit is DAYS else f"in {unit.stretch(period, period)}"


def _unit(past: History) -> Unit | None:
    """Days where they fit, as people remember events by their day."""
    line = past.line
    fitting = [
        u for u in UNITS if u.seconds >= 0.9 * line.step and _FEWEST_PERIODS <= line.span / u.seconds <= _MOST_PERIODS
    ]
    fitting = [unit for unit in fitting if unit.seconds >= min(past.unit.seconds, DAYS.seconds)]
    return fitting[0] if fitting else None


def _standing_out(past: History, series: Series) -> np.ndarray:
    """Positions, the highest first. Periods without rows are left out, so that a quiet weekend raises no Monday."""
    values = series.values
    if len(values) < _FEWEST_PERIODS // 2:
        return np.empty(0, int)
    reach = min(_NEARBY, len(values) - 1)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "reflect"), 2 * reach + 1)
    middle, upper = np.quantile(nearby, (0.5, 0.75), axis=1)
    is_high = (values >= _TIMES * np.maximum(upper, np.median(values))) & (
        values - middle >= _SPREADS * (upper - middle)
    )
    fewest = series.fewest_rows if series.measure and series.measure.about_people else 1
    is_many = series.rows >= (max(_FEWEST_ROWS, fewest) if past.design == "events" else fewest)
    at = np.flatnonzero(is_high & is_many & (middle > 0))
    at = at[np.argsort(-values[at], kind="stable")]
    is_peak = (
        len(at)
        and 2 * values[at[0]] >= values[is_many].max()
        and len(at) <= max(_MOST_NAMED, len(values) / (20 if series.measure else 5))
    )
    is_alone = len(at) <= _MOST_NAMED and (series.measure or values[at].sum() >= _SHARE / 2 * values.sum())
    towers = len(at) and not series.measure and values[at[0]] >= max(_TOWERS * middle[at[0]], _SHARE / 2 * values.sum())
    matters = is_alone or towers or values[at[:_MOST_NAMED]].sum() >= _SHARE * np.abs(values).sum()
    return at if is_peak and matters else at[:0]
