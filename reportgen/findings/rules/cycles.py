"""Patterns that repeat every day, week or year."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from reportgen.facts.history import History, Series, history
from reportgen.facts.level_shifts import level_shifts
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import SEVERAL_CYCLES, OverTime, PeriodLevel, described, spelled
from reportgen.findings.registry import rule
from reportgen.report.charts import Bars, Chart, Line, Plot
from reportgen.report.events import sentence_case
from reportgen.stats.linear import standardised
from reportgen.stats.pvalues import convincing
from reportgen.stats.ranks import ranks
from reportgen.stats.series import repetition
from reportgen.structure.periods import DAYS, HOURS, MONTHS, Unit
from reportgen.structure.timeline import DAY
from reportgen.table.table import Table
from reportgen.wording import listing, percent, quoted

_FEWEST_PERIODS, _MOST_PERIODS = 10, 200_000
_TURNS_BESIDE_SHIFT = 4  # in fewer, one step looks like a saw tooth
_SWING = 0.5  # from trough to peak, in standard deviations of the rows within a cycle
_RELATIVE_SWING = 0.3  # of the mean of an amount
_SURGE = 10  # times the mean; such periods would drown the pattern in all others
_TIE = 0.1  # of the swing, between two phases that are about equally high
_SHUT = 0.02  # of the peak
_SHUT_FOR_THE_WEEKEND = 0.5  # of the quietest working day
_UNTIMED = 0.3  # of the rows, which is more than a reading every six hours gives
_TIMES_ANY_HOUR = 3
_REPEATS = 0.1  # of the variation between days, months or hours


class Cycle(NamedTuple):
    name: str
    whole: str
    unit: Unit
    phases: list[str]
    preposition: str
    fewest: float  # turns of the cycle


_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Mondays Tuesdays Wednesdays Thursdays Fridays Saturdays Sundays"
_CYCLES = (
    Cycle("yearly", "years", MONTHS, _MONTHS.split(), "in", 1.9),
    Cycle("weekly", "weeks", DAYS, _DAYS.split(), "on", 3),
    Cycle("daily", "days", HOURS, [f"{hour:02}:00" for hour in range(24)], "at", 3),
)


class Seasonality(OverTime, kw_only=True):
    kind = "trend"
    raised_when = (
        f"A daily, weekly or yearly pattern moves a mean by {_SWING} standard deviations, or an amount or the number "
        f"of rows by {percent(_RELATIVE_SWING)}. Few rows at weekends do not count."
    )

    is_course = False
    cycle: str
    peak: PeriodLevel
    trough: PeriodLevel
    turns: float  # of the cycle

    def covers(self, other: Evidence) -> bool:
        """Within a few years, a long wave may be a season."""
        is_wave = not other.is_directed if isinstance(other, OverTime) else False
        return self.cycle == "yearly" and self.turns < SEVERAL_CYCLES and is_wave and super().covers(other)

    def words(self, items: Sequence[Self]) -> Words:
        [cycle] = (cycle for cycle in _CYCLES if cycle.name == self.cycle)
        part, first_of_cycle = cycle.unit.name, {item.cycle: item for item in reversed(items)}
        told = [item for item in items if first_of_cycle[item.cycle] is item or item.measure is None]
        sentences = [item.sentence() for item in told]
        if others := [item.subject() for item in items if not any(item is other for other in told)]:
            sentences.append(f"There is also a pattern in {listing([*dict.fromkeys(others)], 3)}.")
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} is highest {self.peak.when} "
            f"and lowest {self.trough.when}",
            message=" ".join(sentences),
            why=f"Two periods with a different mix of {part}s will differ even if nothing has changed.",
            advice=f"Compare whole {cycle.whole}, or the same {part} in different {cycle.whole}.",
        )

    def sentence(self) -> str:
        high, low = spelled(self.peak.value, self.trough.value)
        return (
            f"{sentence_case(self.subject())} follows a {self.cycle} pattern, averaging {high} {self.peak.when} "
            f"and {low} {self.trough.when}{self.aside}."
        )


@rule(Seasonality)
def repeating_patterns(table: Table) -> Iterator[Seasonality]:
    if not (past := history(table)) or past.is_of_cohorts:
        return
    line, subjects = past.line, [None, *past.measures] if past.counts_rows else past.measures
    shifted = {shift.series.measure for shift in level_shifts(table)}
    for cycle in _CYCLES:
        length, periods = len(cycle.phases), line.span / cycle.unit.seconds
        if line.step > cycle.unit.seconds * length / 3.4 or not cycle.fewest * length <= periods <= _MOST_PERIODS:
            continue
        if cycle.unit is HOURS and np.unique(past.periods(HOURS) % 24)[[0, -1]].tolist() == [1, 12]:
            continue  # a twelve-hour clock that has lost its AM and PM
        if cycle.unit is HOURS and line.counts[line.times % DAY == 0].sum() > _UNTIMED * line.counts.sum():
            continue  # dates without a time of day, which pass for midnight
        skips_midnight = cycle.unit is HOURS and _has_untimed_rows(past)
        for place, measure in enumerate(subjects):
            if measure in shifted and periods < _TURNS_BESIDE_SHIFT * length:
                continue
            is_summed = measure and measure is past.headline and past.design == "events" and cycle.unit is MONTHS
            series = past.series(measure, past.main_statistic(measure) if measure and is_summed else "mean", cycle.unit)
            studied = series if series.statistic == "mean" else _counted(series)
            if skips_midnight:
                studied = studied.part(studied.periods % length > 0)
            means = _pattern(past, studied, length, len(subjects))
            if means is None or (measure is None and cycle.unit is DAYS and _are_office_hours(means)):
                continue
            zone = line.columns[0].cells.zone if cycle.unit is HOURS else None
            peak, trough = (
                PeriodLevel(means[phase], f"{cycle.preposition} {cycle.phases[phase]}" + (f" {zone}" if zone else ""))
                for phase in (np.nanargmax(means.round(9)), np.nanargmin(means.round(9)))
            )
            yield Seasonality(
                **described(past, series),
                cycle=cycle.name,
                peak=peak,
                trough=trough,
                turns=periods / length,
                severity="low",
                consequence=_consequence(_depth(means), past.is_main(measure)) - place / 200,
                draw=partial(_chart, cycle, series, means),
            )


def _has_untimed_rows(past: History) -> bool:
    """Far more lie on the stroke of midnight than on that of any other hour, so that hour says nothing."""
    times, counts = past.line.times, past.line.counts
    on_the_hour = times % HOURS.seconds == 0
    rows = np.bincount(HOURS.number(times[on_the_hour]) % 24, counts[on_the_hour], 24)
    return bool(rows[0] > _TIMES_ANY_HOUR * max(rows[1:].max(), 2))


def _are_office_hours(rows: np.ndarray) -> bool:
    """Nobody needs telling that little is filed at the weekend."""
    return bool(np.nan_to_num(rows[5:]).max() < _SHUT_FOR_THE_WEEKEND * np.nanmin(rows[:5]))


def _consequence(depth: float, is_main: bool) -> float:
    """Only a very deep pattern in another measure leads before a faint one in the main measure."""
    return 0.5 + 0.15 * depth if is_main else 0.3 + 0.3 * depth**2


def _depth(means: np.ndarray) -> float:
    """From 0 to 1: how far the trough lies below the peak. A shop that is shut at night is no news."""
    lowest, highest = np.nanmin(means), np.nanmax(means)
    return float(1 - lowest / highest) if lowest > _SHUT * highest > 0 else 0.0


def _counted(rows: Series) -> Series:
    """Each period, with or without rows, is one observation of their number or total."""
    filled = rows.with_zeros()
    return filled._replace(rows=np.ones(len(filled.rows)), has_zeros=False)


def _pattern(past: History, series: Series, length: int, tried: int) -> np.ndarray | None:
    """The mean of each phase, or NaN where it has too few rows."""
    measure = series.measure
    if measure is None and past.line.step > 1.1 * series.unit.seconds:
        return None  # a quarterly table has its rows in four of the months
    rows = np.bincount(series.periods % length, series.rows, length)
    fewest = series.fewest_rows if measure and measure.about_people else 2
    series = series.part((rows >= max(fewest, rows.max() / 10))[series.periods % length])
    if len(series.values) < _FEWEST_PERIODS or not np.ptp(series.values):
        return None
    means = _means_by(series, series.periods % length, length)
    if not _is_large(past, series, np.nanmax(means) - np.nanmin(means), length):
        return None
    calmer = series.part(np.arange(len(series.values)) != series.values.argmax())
    without = _means_by(calmer, calmer.periods % length, length)
    if np.nanmax(without) - without[np.nanargmax(means)] > _TIE * (np.nanmax(without) - np.nanmin(without)):
        return None  # one spike makes the peak
    values = np.clip(series.values, *np.quantile(series.values, (0.01, 0.99)))
    has_surge = values.min() >= 0 and values.max() > _SURGE * values.mean()
    scores = standardised(ranks(values) if has_surge else values)
    found = repetition(series.periods, scores, length)
    return means if found.share >= _REPEATS and convincing(found.p, tried * len(_CYCLES)) else None


def _is_large(past: History, series: Series, swing: float, length: int) -> bool:
    measure = series.measure
    is_amount = measure is None or (measure.values[0] >= 0 and (past.is_main(measure) or measure.meaning.additive))
    if is_amount and swing >= _RELATIVE_SWING * series.level:
        return True
    if measure is None or series.statistic == "total":
        return False
    spread, turns = past.spreads[measure], (series.periods - series.periods[0]) // length
    between = np.average(np.square((_means_by(series, turns)[turns] - series.level) / spread), weights=series.rows)
    return bool(swing >= _SWING * spread * np.sqrt(max(1 - between, 0)))


def _means_by(series: Series, groups: np.ndarray, length: int = 0) -> np.ndarray:
    rows = np.bincount(groups, series.rows, length)
    return np.where(rows > 0, np.bincount(groups, series.values * (series.rows / rows[groups]), length), np.nan)


def _chart(cycle: Cycle, series: Series, by_phase: np.ndarray) -> Chart:
    shown, part = np.flatnonzero(np.isfinite(by_phase)).tolist(), cycle.unit.name
    title = (
        f"{series.statistic.title()} {quoted(series.measure.name)}, by {part}"
        if series.measure
        else f"Rows in the average {part}"
    )
    means = by_phase[shown]
    # Bars start at zero, which would hide a small swing on a high level.
    if cycle.unit is HOURS or means.max() / 2 - means.min() / 2 < np.abs(means).max() / 10:
        axis = {"hour": "Hour", "day": "Day of the week (1 is Monday)", "month": "Month"}[part]
        line = Line(x=[phase if cycle.unit is HOURS else phase + 1 for phase in shown], y=means.tolist())
        return Plot(title=title, x=axis, y=series.measure.name if series.measure else "Rows", lines=[line])
    labels = [cycle.phases[phase] for phase in shown]
    return Bars(title=title, labels=labels, values=means.tolist(), highlight=[int(means.round(9).argmax())])
