"""The main amount, or the number of rows, rising and falling in long waves: a boom, an epidemic, a single season."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.analyse.time_charts import over_time
from reportgen.facts.attribution import Cause, cause_of
from reportgen.facts.history import Series, history
from reportgen.facts.level_shifts import is_large
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import SEVERAL_CYCLES, OverTime, PeriodLevel, described, spelled
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.stats.groups import variance_explained
from reportgen.stats.linear import standardised
from reportgen.stats.pvalues import convincing
from reportgen.stats.ranks import ranks
from reportgen.stats.series import persistence
from reportgen.structure.periods import DAYS
from reportgen.table.table import Table

_RATIO, _RATIO_OF_ROWS, _SEVERALFOLD = 1.5, 2, 5
_SIGNED = 3  # times the difference that matters in a trend, for a measure that has no ratios
_BUSY = 0.03  # of the rows
_STRETCHES, _FEW_PERIODS = 8, 3
_FEWEST_PERIODS = 26
_SMOOTH = 0.7  # the autocorrelation of the periods' ranks, which noise in that many hardly ever reaches
_EXPLAINS = 0.25  # of the variation in those ranks
_STEADY_PANEL = 0.75  # of its most rows in a period, at the least


class Wave(OverTime, kw_only=True):
    kind = "trend"
    raised_when = (
        f"Without a trend, a jump or a yearly pattern, the main amount is {_RATIO} times as high in one long stretch "
        f"as in another, or the number of rows {_RATIO_OF_ROWS} times."
    )
    yields_to = ("trend", "level_shift", "concentration", "running_total")

    high: PeriodLevel
    low: PeriodLevel
    cause: Cause | None

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        high, low = spelled(self.high.value, self.low.value)
        brief, behind = (f", {self.cause.brief}", self.cause.sentence()) if self.cause else ("", "")
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} is highest in {self.high.when}{brief}",
            message=f"{sentence_case(self.subject())} varies over time: it averages {high} in "
            f"{self.high.when}, but {low} in {self.low.when}{self.aside}.{behind}",
            why="Any comparison between rows of different periods is partly a comparison of the periods.",
            advice="Is it a season, an event or a change in recording? Compare like periods.",
        )


@rule(Wave)
def long_waves(table: Table) -> Iterator[Wave]:
    past = history(table)
    if not past or past.is_of_cohorts or past.unit.seconds < DAYS.seconds:
        return
    for series in past.every_series:
        series, measure = series.with_zeros(), series.measure
        if measure is None and len(series.values) < _FEWEST_PERIODS and past.line.step <= DAYS.seconds:
            series = past.series(None, unit=DAYS).with_zeros()
        if len(series.values) < _FEWEST_PERIODS or (measure and not past.is_main(measure)):
            continue
        is_coverage = past.design == "panel" and np.quantile(series.rows, 0.05) < _STEADY_PANEL * series.rows.max()
        if measure and measure.values[0] < 0 and series.statistic == "mean" and measure is not past.headline:
            continue  # any series wanders, which is news only of the one that the table is about
        if is_coverage or not _is_smooth(series):
            continue
        width = len(series.values) // _STRETCHES
        if len(series.values) >= SEVERAL_CYCLES * (season := series.unit.season):
            width = max(width // season, 1) * season
        high, low = series.extremes(width)
        ratio = _RATIO if measure else _RATIO_OF_ROWS
        is_signed = measure and series.statistic == "mean" and measure.values[0] < 0
        matters = is_large(past, low, high, _SIGNED) if is_signed else high.level >= ratio * low.level > 0
        if width > _FEW_PERIODS and not is_signed:  # one spike makes no wave
            matters = matters and high.part(np.arange(width) != high.values.argmax()).level >= ratio * low.level
        # Stray dates make a long stretch of few rows.
        fewest = max(series.fewest_rows, _BUSY * series.rows.sum() if series.statistic == "mean" else 0)
        if matters and min(high.rows.sum(), low.rows.sum()) >= fewest and past.is_recorded_alike(high, low):
            yield Wave(
                **described(past, series),
                high=PeriodLevel.of(high),
                low=PeriodLevel.of(low),
                cause=cause_of(table, past, low, high) if past.design == "events" and low.rows.any() else None,
                severity="medium" if high.level >= 2 * low.level else "low",
                consequence=0.7 if not is_signed and high.level >= _SEVERALFOLD * low.level else 0.55,
                draw=partial(over_time, past, series, table.sample),
            )


def _is_smooth(series: Series) -> bool:
    """Each period is like the one before; or, where periods are noisy, long stretches differ beyond that noise."""
    scores = standardised(ranks(series.values))
    anova = variance_explained(np.arange(len(scores)) * _STRETCHES // len(scores), scores)
    stretches_differ = anova.adjusted >= _EXPLAINS and convincing(anova.p_value(), _STRETCHES)
    return stretches_differ or persistence(scores, 1) >= _SMOOTH
