"""One short stretch that towers over the rest of a series, such as a storm or a crisis."""

from typing import NamedTuple

import numpy as np

from reportgen.facts.history import History, Series, history
from reportgen.table.caching import once_per_table
from reportgen.table.table import Table

TOWERS = 8  # times the median period
_RAISED = 2.5  # times the median period
_FEWEST_PERIODS = 24
_SHORTEST = 3  # periods; fewer may be one large or mistyped row
_LONGEST = 0.25  # of the periods
_FOOT = 0.1  # of the peak, down to which the stretch runs
_LEAST_SHARE = 0.2  # of the sum of all periods
_FEWEST_ROWS = 30  # where rows are events


class Surge(NamedTuple):
    series: Series
    during: Series
    peak: Series
    usual: float  # the median period


@once_per_table
def surges(table: Table) -> list[Surge]:
    past = history(table)
    return [surge for series in past.every_series if (surge := _surge(past, series))] if past else []


def without_episodes(table: Table) -> list[Series]:
    """The way into an episode, and out of it, is neither a jump nor a trend."""
    past = history(table)
    every = past.every_series if past else []
    return [series for series in every if not any(_takes_part(series, surge) for surge in surges(table))]


def _takes_part(series: Series, surge: Surge) -> bool:
    """It has a clear peak during the episode, or within as long again."""
    if series is surge.series or not len(series.values):
        return series is surge.series
    since = series.periods[series.values.argmax()] - surge.during.periods[0]
    is_clear = series.values.max() > _RAISED * np.median(series.values) >= 0
    return bool(is_clear and 0 <= since < 2 * len(surge.during.periods))


def _surge(past: History, series: Series) -> Surge | None:
    filled = series.with_zeros()
    values, is_events = filled.values, past.design == "events"
    if len(values) < _FEWEST_PERIODS or values.min() < 0 or (is_events and series.statistic == "mean"):
        return None
    top, usual = int(values.argmax()), float(np.median(values))
    if past.series(series.measure, series.statistic, with_ends=True).values.max() > values[top]:
        return None  # the peak is in a period that is cut short
    calm = np.flatnonzero(values <= max(_FOOT * values[top], _RAISED * usual))
    if values[top] <= TOWERS * usual or (calm > top).sum() < _SHORTEST:
        return None  # what has not come down again is growth
    start, stop = calm[calm < top].max(initial=-1) + 1, calm[calm > top].min()
    fewest = series.fewest_rows if series.measure and series.measure.about_people else 1
    width = 1 + np.searchsorted(np.cumsum(filled.rows[top:]), fewest)  # so that no figure is that of a few people
    during, peak = filled.part(slice(start, stop)), filled.part(slice(top, min(top + width, stop)))
    others = np.delete(values, slice(start, stop))
    # Where busy periods are common, the median is that of weekends or of the time before the records began.
    is_alone = others.max() < values[top] / 2 and (others > TOWERS * usual).mean() < _LONGEST
    is_brief = _SHORTEST <= stop - start <= _LONGEST * len(values)
    if not is_alone or not is_brief or during.values.sum() < _LEAST_SHARE * values.sum():
        return None
    is_coverage = past.design == "panel" and peak.rows[0] > 2 * np.median(filled.rows)
    has_rows = peak.rows.sum() >= fewest and (not is_events or during.rows.sum() >= _FEWEST_ROWS)
    return Surge(series, during, peak, usual) if has_rows and not is_coverage else None
