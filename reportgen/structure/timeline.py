"""When the rows of a table are, along the columns that date them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.axes import moment
from reportgen.stats.bins import bulk
from reportgen.stats.tails import stray_times
from reportgen.stats.value_counts import ValueCounts
from reportgen.structure.default_dates import default_dates
from reportgen.structure.swapped_dates import swapped_dates
from reportgen.structure.time_axis import DAY, FEWEST_TIMES, HOUR, MONTH, YEAR, as_seconds, axis_parts
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.table.table import Table

__all__ = ["DAY", "HOUR", "MONTH", "YEAR", "Timeline", "duration", "time_columns", "timeline"]

_STRAY = 0.01  # of the rows; more that lie far from the rest are part of the period


class Timeline(NamedTuple):
    columns: list[Column]
    expr: pl.Expr  # a row's time, in seconds since 1970
    seconds: np.ndarray  # since 1970, for each row of the sample; NaN where missing or far from the rest
    times: np.ndarray  # distinct and sorted
    counts: np.ndarray  # of each time: in all rows if they are at hand, else in the sample
    step: float  # how close together times commonly come
    scale: float  # rows of the table for each one counted

    @property
    def span(self) -> float:
        return float(self.times[-1] - self.times[0]) + self.step

    def label(self, seconds: float) -> str:
        """No finer than the data."""
        length = next((n for unit, n in ((YEAR, 4), (MONTH, 7), (DAY, 10), (60, 16)) if self.step > 0.9 * unit), 19)
        return moment(seconds).isoformat(" ")[:length]


def time_columns(table: Table) -> list[Column]:
    """A date, or a year and its parts. It needs neither pairs nor measures, and may hold as few as two times."""
    return list(axis_parts(table).values())


@once_per_table
def timeline(table: Table) -> Timeline | None:
    parts, columns = axis_parts(table), time_columns(table)
    if not parts or "period" in parts:
        return None
    first, expr = columns[0], as_seconds(parts)
    if first in swapped_dates(table):
        table.journal.limit(f"{wording.quoted(first.name)} has swapped dates, so changes over time are not studied.")
        return None
    if is_counted := parts.keys() == {"date"} and not first.recounted:
        times, counts = first.values, first.weights
    else:
        seconds = _seconds(table.fullest, expr)
        times, counts = np.unique(seconds[np.isfinite(seconds)], return_counts=True)
    if first.is_date and any(defaults := default_dates(ValueCounts(times, counts))):
        real = slice(defaults[0], len(times) - defaults[1])
        times, counts = times[real], counts[real]
    if len(times) < FEWEST_TIMES:
        return None
    low, high = bulk(times, counts)
    low = low if counts[times < low].sum() <= _STRAY * counts.sum() else times[0]
    high = high if counts[times > high].sum() <= _STRAY * counts.sum() else times[-1]
    early, late = stray_times(ValueCounts(times, counts))
    low, high = max(low, times[early]), min(high, times[-1 - late])
    inside, seconds = (low <= times) & (times <= high), _seconds(table.sample, expr)
    seconds = np.where((low <= seconds) & (seconds <= high), seconds, np.nan)
    if inside.sum() < FEWEST_TIMES or np.isfinite(seconds).sum() < FEWEST_TIMES:
        return None
    steps = np.diff(times[inside])
    step = float(np.partition(steps, len(steps) // 5)[len(steps) // 5])
    scale = 1 if is_counted else table.rows / len(table.fullest)
    return Timeline(columns, expr, seconds, times[inside], counts[inside], step, scale)


def duration(seconds: float) -> str:
    units = (("year", YEAR), ("month", MONTH), ("day", DAY), ("hour", HOUR), ("minute", 60))
    for unit, length in units:
        count = seconds / length
        if count >= 3 or (round(count) >= 1 and abs(count - round(count)) < 0.08):
            return wording.plural(round(count), unit)
    return "1 second" if seconds == 1 else f"{wording.number(seconds)} seconds"


def _seconds(rows: Rows, expr: pl.Expr) -> np.ndarray:
    return rows.frame.select(expr).to_series().to_numpy()
