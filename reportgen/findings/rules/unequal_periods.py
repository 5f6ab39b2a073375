"""The main figure year by year, or month by month, where it differs without a trend, a jump or a wave."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
import polars as pl

from reportgen.facts.amounts import can_be_summed
from reportgen.facts.headlines import headline_measure, is_named, main_amount
from reportgen.facts.history import TIME, History, Series, are_filled_alike, history
from reportgen.facts.purpose import is_aggregated, is_study
from reportgen.facts.suspects import screened
from reportgen.facts.trial_rows import independent_rows
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import OverTime
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import outranking, rule
from reportgen.report.charts import Bars
from reportgen.stats.groups import variance_explained, within
from reportgen.stats.pvalues import convincing, normal_p
from reportgen.stats.ranks import ranks
from reportgen.structure.periods import MONTHS, YEARS, Unit
from reportgen.structure.time_axis import is_register, is_roster
from reportgen.structure.timeline import MONTH, time_columns
from reportgen.structure.totals import total_rows
from reportgen.table.column import Column, names_of
from reportgen.table.table import Table
from reportgen.wording import label, listing, names, number, quoted

_RATIO, _RATIO_OF_MONTHS = 1.25, 2.5
_MOST_LISTED, _MOST_PERIODS, _FEWEST_MONTHS = 8, 12, 3
_STUB = 0.4  # of the next period
_FEWEST_ROWS = 30  # in each period, for its median
_PERIOD = "period"

Statistic = Literal["total", "median", "rows"]


class UnequalPeriods(Evidence, kw_only=True):
    kind = "trend"
    raised_when = (
        f"In a working table of up to {_MOST_LISTED} periods, or in the last {_MOST_PERIODS} whole years or months of "
        f"events, the main total, median or number of rows is {_RATIO} times as high in one as in another "
        f"({_RATIO_OF_MONTHS} for months), and no trend, jump or wave tells of it. Medium for a named measure."
    )
    yields_to = ("trend", "level_shift")
    time: list[Column]
    measure: Column | None  # in place of rows
    statistic: Statistic
    figures: dict[str, float]
    low: str
    high: str

    def covers(self, other: Evidence) -> bool:
        return False

    def subject(self, name: str) -> str:
        return {"total": f"total of {name}", "median": f"median {name}", "rows": "number of rows"}[self.statistic]

    def words(self, items: Sequence[Self]) -> Words:
        name, periods = self.measure.name if self.measure else "", [*self.figures]
        if len(periods) > _MOST_LISTED:
            periods = [period for period in periods if period in (periods[0], self.low, self.high, periods[-1])]
        figures = listing([f"{number(self.figures[period])} in {period}" for period in periods], _MOST_LISTED)
        times = number(self.figures[self.high] / self.figures[self.low], 2)
        return Words(
            headline=f"The {self.subject(short_name(name))} is {times} times as high in {self.high} as in {self.low}",
            message=f"By {names(names_of(self.time))}, the {self.subject(quoted(name))} is {figures}.",
            why="An overall figure mixes unlike periods, and one that is incomplete passes for a fall.",
            advice="Check that each period is whole and covers the same things, before you read this as a change.",
        )

    def chart(self, items: Sequence[Self]) -> Bars:
        title = f"{self.statistic.title()} {quoted(self.measure.name)}" if self.measure else "Rows"
        return Bars(
            title=f"{title}, by {quoted(self.time[0].name)}", labels=[*self.figures], values=[*self.figures.values()]
        )


@rule(UnequalPeriods)
def unequal_periods(table: Table) -> Iterator[UnequalPeriods]:
    if is_study(table) or total_rows(table) or not table.fullest.complete or not (dated := _by_period(table)):
        return
    followed = [
        item.measure for item in outranking(table, UnequalPeriods) if isinstance(item, OverTime) and item.is_course
    ]
    if dated[1] is MONTHS and followed:
        return  # months would mostly tell that again
    for measure, statistic in _subjects(table):
        if measure not in followed and (found := _unequal(table, *dated, measure, statistic)):
            yield found
            return


def _has_few_periods(table: Table) -> bool:
    times = time_columns(table)
    return len(times) == 1 and not times[0].is_date and times[0].distinct <= _MOST_LISTED


def _by_period(table: Table) -> tuple[pl.LazyFrame, Unit] | None:
    """The rows, each with one of a few periods, or with its calendar year or month if that is not cut short."""
    if _has_few_periods(table):
        return table.fullest.frame.lazy().with_columns(time_columns(table)[0].expr.alias(_PERIOD)), YEARS
    if not (past := history(table)) or past.design != "events":
        return None
    has_gap = np.diff(past.line.times).max() > MONTH / 2  # which has a finding of its own
    for unit, fewest in [(YEARS, 2)] if has_gap else [(YEARS, 2), (MONTHS, _FEWEST_MONTHS)]:
        periods = past.series(None, unit=unit).part(slice(-_MOST_PERIODS, None))
        if len(periods.periods) >= fewest and past.line.step <= 1.1 * unit.seconds:
            start = int(np.argmax(periods.rows >= _STUB * periods.rows.mean()))  # after the strays
            whole = periods.part(slice(start, None))
            if unit is MONTHS and not _swings(past, whole):
                return None
            place = pl.lit(pl.Series(unit.start(whole.periods))).search_sorted(pl.col(TIME), "right") - 1
            labels = [*map(unit.label, whole.periods)]
            period = pl.lit(pl.Series(labels, dtype=pl.Enum(labels))).gather(place)
            return past.frame.filter(whole.during).with_columns(period.alias(_PERIOD)), unit
    return None


def _swings(past: History, months: Series) -> bool:
    """From the sums at hand, which spares most tables a look at their rows."""
    series = [months, *([past.series(past.headline, "total", MONTHS)] if past.headline else [])]
    return any(len(each.values) and each.values.max() >= _RATIO_OF_MONTHS * each.values.min() for each in series)


def _subjects(table: Table) -> Iterator[tuple[Column | None, Statistic]]:
    amount, measure, past = main_amount(table), headline_measure(table), history(table)
    is_level = measure and measure is not amount and is_named(measure) and measure.values[0] >= 0
    is_seniority = is_roster(table) and time_columns(table)[0].is_date
    if measure and is_level and not is_seniority and not is_aggregated(table) and not screened(table)[measure].codes:
        yield measure, "median"
    if amount and can_be_summed(table, amount) and not is_register(table):
        yield amount, "total"
    elif not is_aggregated(table) and (
        _has_few_periods(table) or (past and past.counts_rows and past.line.step < MONTH / 2)
    ):
        yield None, "rows"


def _unequal(
    table: Table, rows: pl.LazyFrame, unit: Unit, measure: Column | None, statistic: Statistic
) -> UnequalPeriods | None:
    cells = measure.expr.filter(measure.expr.is_finite()) if measure else pl.int_range(pl.len()) * 0 + 1
    figure = cells.median() if statistic == "median" else cells.sum()
    # Square roots, so that a few giant rows do not hide what many show.
    roots = {"roots": (cells.sign() * cells.abs().sqrt()).sum(), "noise": cells.abs().sum()}
    periods = (
        rows.drop_nulls(_PERIOD)
        .group_by(_PERIOD)
        .agg(figure=figure, rows=cells.len(), filled=cells.len() / pl.len(), **roots)
    )
    found = periods.filter(pl.col("rows") >= (_FEWEST_ROWS if statistic == "median" else 1)).sort(_PERIOD).collect()
    if found.height < 2 or (measure and found["rows"].to_numpy().min() < measure.fewest_rows):
        return None
    labels, figures = [*map(label, found[_PERIOD])], found["figure"].to_numpy().astype(float)
    low, high = _extremes(figures, may_be_cut=statistic != "median")
    if not figures[high] >= (_RATIO if unit is YEARS else _RATIO_OF_MONTHS) * figures[low] > 0:
        return None
    if not are_filled_alike(found["filled"][low], found["filled"][high]):
        return None
    if measure and statistic == "median":
        p = _median_p(table, measure, unit)
    else:  # a sum of independent events varies by the sum of their squares
        ends = found[[low, high]]
        p = normal_p(max(np.diff(ends["roots"])[0], 0) / math.sqrt(ends["noise"].sum()))
    if not (is_aggregated(table) or convincing(p, len(labels))):
        return None
    return UnequalPeriods(
        time=time_columns(table),
        measure=measure,
        statistic=statistic,
        figures=dict(zip(labels, figures.tolist(), strict=True)),
        low=labels[low],
        high=labels[high],
        severity="medium" if measure and is_named(measure) else "low",
        consequence=0.6,
    )


def _extremes(figures: np.ndarray, may_be_cut: bool) -> tuple[int, int]:
    """A first or last total that is far below its neighbour is probably only partly there."""
    first, last = (may_be_cut and figures[end] < _STUB * figures[inner] for end, inner in ((0, 1), (-1, -2)))
    whole = range(int(first), len(figures) - int(last))
    places = whole if len(whole) > 1 else range(len(figures))
    return min(places, key=figures.__getitem__), max(places, key=figures.__getitem__)


def _median_p(table: Table, measure: Column, unit: Unit) -> float:
    past, [time, *_] = history(table), time_columns(table)
    moments = past.line.seconds if past else table.sample.codes(time) * YEARS.seconds + YEARS.seconds / 2
    rows = np.flatnonzero(np.isfinite(moments + table.sample.numbers(measure)))
    codes = np.unique(unit.number(moments[rows]), return_inverse=True)[1]
    scores = ranks(table.sample.numbers(measure)[rows])
    rest = within(codes, scores)
    return variance_explained(codes, scores).p_value(independent_rows(table, rows, scores - rest, rest))
