"""Each measure's series by period, over all rows at hand. Trends, shifts, cycles and time charts all read these."""

import math
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.facts.dependence import dependence
from reportgen.facts.equation_search import formulas
from reportgen.facts.headlines import headline_measure, is_amount, is_named, ranked_measures
from reportgen.facts.purpose import is_study
from reportgen.facts.suspects import Screened, screened
from reportgen.parse.names import NUMBERINGS, last_word, words
from reportgen.stats.groups import group_sums, variance_explained
from reportgen.stats.linear import NEGLIGIBLE, standardised
from reportgen.structure.entities import entity, is_panel
from reportgen.structure.periods import DAYS, HOURS, UNITS, WEEKS, YEARS, Unit
from reportgen.structure.time_axis import MONTH, is_register, is_roster
from reportgen.structure.timeline import Timeline, timeline
from reportgen.structure.totals import total_rows
from reportgen.structure.weights import is_answered
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.table.table import Table

Statistic = Literal["mean", "total", "rows"]
TIME = "time"  # a row's time in seconds, in `History.frame`

_MOST_MEASURES = 20
_MOST_PERIODS = 400
_MOST_HOURS = 200_000
_OWN_SCALES = 100  # times the typical entity's level
_FIELDWORK = 6 * MONTH
_EVENTS_PER_PERIOD = 5
_MINOR_PART = 0.1  # of a total
_STRAY, _LEAD_IN = 0.02, 0.15  # of the rows, in that much of the time
_ABRUPT = 0.1  # of the rows come in as long a time again, which growth from nothing does not bring
_FILLED_ALIKE = 0.6  # of the share of rows with a value, at another time
_WHOLE = 0.9  # of a period, from which it is not cut short


class Series(NamedTuple):
    """Periods without values are left out, and so is a first or last one that is cut short."""

    measure: Column | None  # None for the number of rows
    statistic: Statistic
    unit: Unit
    periods: np.ndarray
    values: np.ndarray
    rows: np.ndarray
    has_zeros: bool  # a period that is left out had no events, and counts as 0

    def with_zeros(self) -> "Series":
        if not self.has_zeros or not len(self.periods):
            return self
        values, rows = (group_sums(self.periods - self.periods[0], part) for part in (self.values, self.rows))
        return self._replace(periods=self.periods[0] + np.arange(len(values)), values=values, rows=rows)

    def part(self, chosen: slice | np.ndarray) -> "Series":
        return self._replace(periods=self.periods[chosen], values=self.values[chosen], rows=self.rows[chosen])

    def extremes(self, width: int) -> tuple["Series", "Series"]:
        """The highest and the lowest stretch of so many periods."""
        sums = np.convolve(standardised(self.values), np.ones(width), "valid").round(9)
        highest, lowest = (self.part(slice(at, at + width)) for at in (sums.argmax(), sums.argmin()))
        return highest, lowest

    @property
    def during(self) -> pl.Expr:
        """True in the rows of `History.frame` from its first period to its last."""
        start, stop = self.unit.start(self.periods[[0, -1]] + [0, 1])
        return pl.col(TIME).is_between(start, stop, "left")

    @property
    def level(self) -> float:
        """The mean of its rows, or the average total."""
        if self.statistic == "mean":
            return float((self.values * (self.rows / self.rows.sum())).sum())
        return float((self.values / (np.ptp(self.periods) + 1 if self.has_zeros else len(self.values))).sum())

    @property
    def fewest_rows(self) -> int:
        """Behind any figure that is shown."""
        return self.measure.fewest_rows if self.measure else 1

    @property
    def stretch(self) -> str:
        return self.unit.stretch(int(self.periods[0]), int(self.periods[-1]))


class History(Struct, eq=False, dict=True):
    line: Timeline
    design: Literal["events", "readings", "panel"]  # rows come as things happen, on a schedule, or for each entity
    counts_rows: bool  # their number tells how much happened
    is_of_cohorts: bool  # the date is a trait of each row, such as a hiring date, and all were measured at once
    unit: Unit
    measures: list[Column]  # the most important first
    spreads: dict[Column, float]  # standard deviations of the rows; in a panel, within its entities
    headline: Column | None
    amounts: set[Column]  # the measures whose sums mean something
    source: Rows
    scale: float  # rows of the table for each of the source
    frame: pl.LazyFrame  # the source's dated rows, without totals and with codes for "missing" as null
    cells: pl.DataFrame  # aggregates for each hour or day, of which every period is made
    has_total_rows: bool
    left_out: dict[Column, str]  # what a measure's series lack

    def series(
        self,
        measure: Column | None,
        statistic: Statistic = "mean",
        unit: Unit | None = None,
        *,
        with_ends: bool = False,
    ) -> Series:
        unit, line = unit or self.unit, self.line
        first, last = unit.number(line.times[[0, -1]])
        if measure is None:
            statistic = "rows"
            sizes = values = self.rows_in(unit) * float(line.scale)
        else:
            place = unit.number(self.cells[TIME].to_numpy()) - first
            sizes, values = (
                group_sums(place, self.cells[f"{measure.key} {part}"].to_numpy(), last - first + 1)
                for part in ("count", "sum")
            )
        if statistic == "mean":
            values = values / np.maximum(sizes, 1)
        elif statistic == "total":
            # A panel's total is taken at each of its times, as stocks such as a population must not be added up.
            moments = np.diff(self.edges(unit)) if self.design == "panel" else 1
            values = values * self.scale / np.maximum(moments, 1)
        kept = (sizes > 0) & np.isfinite(values)
        if line.step < unit.seconds / 2 and not with_ends:
            kept[0] &= unit.start(first + 1) - line.times[0] >= _WHOLE * unit.seconds
            kept[-1] &= line.times[-1] + line.step - unit.start(last) >= _WHOLE * unit.seconds
        has_zeros = self.design == "events" and statistic != "mean" and line.step < 1.5 * unit.seconds
        return Series(measure, statistic, unit, first + np.flatnonzero(kept), values[kept], sizes[kept], has_zeros)

    def edges(self, unit: Unit) -> np.ndarray:
        """Where each period starts among the line's times, from the first period on, and where the last one ends."""
        first, last = unit.number(self.line.times[[0, -1]])
        return np.r_[0, np.searchsorted(self.line.times, unit.start(np.arange(first, last) + 1)), len(self.line.times)]

    def rows_in(self, unit: Unit) -> np.ndarray:
        """As the line counts them, for each period from the first to the last."""
        return np.diff(self._rows_before[self.edges(unit)])

    def periods(self, unit: Unit) -> np.ndarray:
        """The numbers of those that have rows."""
        return unit.number(self.line.times[0]) + np.flatnonzero(np.diff(self.edges(unit)))

    @cached_property
    def _rows_before(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.line.counts))

    @property
    def is_one_day(self) -> bool:
        """Events over a day or two, which follow the time of day."""
        return self.design == "events" and DAYS.seconds / 2 < self.line.span < 2 * DAYS.seconds

    def coverage(self, series: Series) -> float:
        """Rows with a value for each time."""
        return float(series.rows.sum() / np.isin(series.unit.number(self.line.times), series.periods).sum())

    def is_recorded_alike(self, first: Series, last: Series) -> bool:
        """A mean or a total also moves when rows that used to be left blank are filled in."""
        if self.design != "events" or not first.measure:
            return True
        rows, start = self.rows_in(first.unit), first.unit.number(self.line.times[0])
        return are_filled_alike(*(side.rows.sum() / rows[side.periods - start].sum() for side in (first, last)))

    def main_statistic(self, measure: Column) -> Statistic:
        """Where some rows are totals, others may overlap too, and no sum is safe."""
        is_summed = measure in self.amounts and self.design != "readings" and not self.has_total_rows
        return "total" if is_summed else "mean"

    def is_main(self, measure: Column | None) -> bool:
        return measure is None or measure is (self.headline or self.measures[0])

    @cached_property
    def every_series(self) -> list[Series]:
        """The most important first."""
        if self.design != "events":
            return [self.series(measure, self.main_statistic(measure)) for measure in self.measures]
        # Other totals would mostly follow the number of rows.
        amounts = [m for m in self.measures if m in self.amounts and (m is self.headline or m.role == "money")]
        totals = [self.series(amount, "total") for amount in amounts[:1] if not self.has_total_rows]
        rows = [self.series(None)] if self.counts_rows else []
        return [*map(_without_lead_in, [*rows, *totals]), *(self.series(measure) for measure in self.measures)]


@once_per_table
def history(table: Table) -> History | None:
    if not (line := timeline(table)):
        return None
    if is_fieldwork(table, line):
        return None
    source, totals, spreads = table.fullest, total_rows(table), _spreads(table, line)
    measures = list(spreads)
    if not source.complete:
        table.journal.limit(f"Means and totals over time come from a random {len(source):,} rows.")
    design: Literal["events", "readings", "panel"] = "readings" if _is_scheduled(table) else "events"
    if is_panel(table) and entity(table):
        design = "panel"
    unit = _unit(line, _EVENTS_PER_PERIOD if design == "events" else 0)
    frame = source.frame.lazy().with_columns(line.expr.alias(TIME))
    frame = frame.filter(pl.col(TIME).is_between(line.times[0] - 1e-3, line.times[-1] + 1e-3))
    frame = frame.filter(~totals.condition) if totals else frame
    left_out = {measure: what for measure in measures if (what := _left_out(screened(table)[measure]))}
    frame = frame.with_columns(_recorded(table, measure, measure in left_out) for measure in measures)
    finest = min(unit.seconds, HOURS.seconds if line.span < _MOST_HOURS * HOURS.seconds else DAYS.seconds)
    counted = {*measures, *(column for column in table.columns.values() if column.missing)}
    cells = frame.group_by((pl.col(TIME) / finest).floor().alias("cell")).agg(
        pl.col(TIME).min().clip(line.times[0], line.times[-1]),
        pl.col(TIME).max().alias("last"),
        pl.len(),
        *(column.expr.count().alias(f"{column.key} count") for column in counted),
        *(measure.expr.sum().alias(f"{measure.key} sum") for measure in measures),
        *(measure.expr.min().alias(f"{measure.key} min") for measure in measures),
        *(measure.expr.max().alias(f"{measure.key} max") for measure in measures),
    )
    # Streaming adds up in no fixed order.
    if (by_time := cells.sort(TIME).collect(engine="in-memory")).is_empty():
        return None  # each row is a total of some kind
    is_bare_year = not line.columns[0].is_date and len(words(line.columns[0].name)) == 1
    return History(
        line=line,
        design=design,
        counts_rows=design == "events" and not is_roster(table),
        is_of_cohorts=design == "events" and is_roster(table) and not is_bare_year,
        unit=unit,
        measures=measures,
        spreads=spreads,
        headline=headline_measure(table) if headline_measure(table) in measures else None,
        amounts={measure for measure in measures if is_amount(table, measure) and not is_register(table)},
        source=source,
        scale=table.rows / len(source),
        frame=frame,
        cells=by_time,
        has_total_rows=bool(totals),
        left_out=left_out,
    )


def are_filled_alike(*shares: float) -> bool:
    """Of the rows that have a value, at different times."""
    return bool(min(shares) >= _FILLED_ALIKE * max(shares))


def _without_lead_in(series: Series) -> Series:
    """A long run of stray early rows is the time before the records began, and no low level."""
    if not len(series.rows):
        return series
    start = int(np.searchsorted(np.cumsum(series.rows), _STRAY * series.rows.sum()))
    since, length = series.periods - series.periods[start], _LEAD_IN * np.ptp(series.periods)
    is_abrupt = series.rows[(since >= 0) & (since < length)].sum() >= _ABRUPT * series.rows.sum()
    return series.part(slice(start, None)) if is_abrupt and -since[0] > length else series


def is_fieldwork(table: Table, line: Timeline) -> bool:
    """When a survey's answers came in says nothing of what it asks about."""
    return line.span < _FIELDWORK and is_answered(table) and not is_panel(table)


def _spreads(table: Table, line: Timeline) -> dict[Column, float]:
    """The measures worth following, by importance."""

    def importance(column: Column) -> tuple[bool, float]:
        return column is headline_measure(table), ranked_measures(table).get(column, -math.inf)

    spare = (dependence(table).spare | _minor_parts(table)) - {headline_measure(table)}
    others = {*spare, *line.columns}
    varied = [
        c for c in table.pairs.numeric if c not in others and not c.meaning.is_position and c.commonest_share < 0.9
    ]
    if not _is_scheduled(table) and not is_panel(table) and not is_study(table):
        # Among the whole numbers of an event, those that nothing names are as often references as amounts.
        varied = [c for c in varied if is_named(c) or c is headline_measure(table) or not _may_refer(c)]
    if len(varied) > _MOST_MEASURES:
        table.journal.limit(f"Changes over time are looked for in the {_MOST_MEASURES} main measures.")
    who, spreads = entity(table) if is_panel(table) else None, {}
    for column in sorted(varied, key=importance, reverse=True)[:_MOST_MEASURES]:
        between = variance_explained(table.sample.codes(who), table.sample.numbers(column)).share if who else 0
        if who and not column.meaning.additive and _has_own_scales(table, who, column):
            continue
        if between < 1 - NEGLIGIBLE:  # what is fixed for each entity, such as its area, has no history
            spreads[column] = (table.stats(column).std or math.inf) * math.sqrt(1 - between)
    return spreads


def _may_refer(column: Column) -> bool:
    return column.is_whole and (column.role == "measure" or last_word(column.name) in NUMBERINGS)


def _has_own_scales(table: Table, who: Column, column: Column) -> bool:
    """As exchange rates do: their mean over the entities is only the largest of them."""
    levels = table.sample.frame.group_by(who.key).agg(column.expr.median())[column.key].drop_nulls().to_numpy()
    return len(levels) > 1 and levels.min() > 0 and levels.max() > _OWN_SCALES * np.median(levels)


def _minor_parts(table: Table) -> set[Column]:
    """Small counts or amounts that go into the main total, whose own history tells theirs."""
    main = headline_measure(table)
    if not main or not main.meaning.additive:
        return set()
    sums = [found.equation for found in formulas(table) if found.equation.is_total and found.equation.result is main]
    least = _MINOR_PART * (main.values @ main.weights)
    return {term for total in sums for term in total.terms if np.abs(term.values) @ term.weights < least}


def _left_out(one: Screened) -> str | None:
    has_wild = one.errors and one.possible != (one.recorded.low, one.recorded.high)
    if one.codes or one.zeros == "false":
        return "suspected codes" if one.codes else "suspect zeros"
    return "wild values" if has_wild else None


def _recorded(table: Table, measure: Column, is_screened: bool) -> pl.Expr:
    is_value = measure.expr.is_between(*screened(table)[measure].possible) if is_screened else measure.expr.is_finite()
    return pl.when(is_value).then(measure.expr)


@once_per_table
def _is_scheduled(table: Table) -> bool:
    """Most times follow at the usual step, with the usual number of rows."""
    line = timeline(table)
    assert line
    steps = np.diff(line.times)
    is_regular = (np.abs(steps / np.median(steps) - 1) < 0.15).mean() >= 0.7
    return bool(is_regular and (line.counts == np.median(line.counts)).mean() >= 0.8)


def _unit(line: Timeline, fewest_rows: int) -> Unit:
    """The shortest that fits. Once there are enough days or weeks, whole ones cancel their own cycle."""
    shortest = max(0.9 * min(line.step, YEARS.seconds), line.span / _MOST_PERIODS)
    shortest = max(shortest, line.span * fewest_rows / line.counts.sum())
    for unit, enough in ((DAYS, 2), (WEEKS, 16)):
        if line.span >= enough * unit.seconds:
            shortest = max(shortest, unit.seconds)
    return next((unit for unit in UNITS if unit.seconds >= shortest), UNITS[-1])
