"""The time axis of a table: a date column, or else a column of years with its months."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.analyse.bins import bulk, grid, time_histogram
from reportgen.analyse.caching import once_per_table
from reportgen.analyse.column import Column
from reportgen.analyse.pair_charts import SMALLEST_GROUP
from reportgen.analyse.places import coordinates
from reportgen.analyse.rows import Rows
from reportgen.analyse.table import Table
from reportgen.axes import moment, periods
from reportgen.parse.dates import DateFormat
from reportgen.parse.names import last_word, vocabulary, words
from reportgen.report.charts import Distribution, Line, Plot

HOUR = 3_600
DAY = 24 * HOUR
YEAR = 365.2425 * DAY
MONTH = YEAR / 12

_FEWEST_TIMES = 5
_MOST_POINTS = 60
_YEARS = vocabulary("year yr yyyy jahr annee ano anno jaar")
_MONTHS = vocabulary("month mnth mon mo monat mois mes maand")
_CALENDAR = (
    _YEARS
    | _MONTHS
    | vocabulary("date day dow doy wday yday weekday week wk quarter qtr season hour hr minute period timestamp trend")
)
_OF_THE_SUBJECT = vocabulary(  # these years describe a row, and do not date it
    "birth born built blt build constructed construction remod renovated founded founding foundation established "
    "establishment est estab incorporated formed opened opening manufactured manufacture graduated graduation"
)


class Timeline(NamedTuple):
    columns: list[Column]
    seconds: np.ndarray  # since 1970, for each row of the sample; NaN where missing or far from the rest
    times: np.ndarray  # distinct and sorted
    counts: np.ndarray  # of each time: in all rows if they are at hand, else in the sample
    step: float  # how close together times commonly come
    scale: float  # rows of the table for each one counted
    measures: list[Column]
    calendar: list[Column]  # `columns`, and others that only restate the time

    @property
    def name(self) -> str:
        return wording.names([column.name for column in self.columns])

    @property
    def span(self) -> float:
        return float(self.times[-1] - self.times[0]) + self.step

    def label(self, seconds: float) -> str:
        """No finer than the data."""
        length = next((n for unit, n in ((YEAR, 4), (MONTH, 7), (DAY, 10), (60, 16)) if self.step > 0.9 * unit), 19)
        return moment(seconds).isoformat(" ")[:length]


@once_per_table
def timeline(table: Table) -> Timeline | None:
    columns = _axis(table)
    if not columns:
        return None
    first = columns[0]
    if len(columns) == 1 and not first.recounted:
        times, counts = (first.values if first.is_date else _from_years(first.values)), first.weights
    else:
        seconds = _seconds(table.fullest, columns)
        times, counts = np.unique(seconds[np.isfinite(seconds)], return_counts=True)
    if len(times) < _FEWEST_TIMES:
        return None
    low, high = bulk(times, counts)
    inside, seconds = (low <= times) & (times <= high), _seconds(table.sample, columns)
    seconds = np.where((low <= seconds) & (seconds <= high), seconds, np.nan)
    if inside.sum() < _FEWEST_TIMES or np.isfinite(seconds).sum() < _FEWEST_TIMES:
        return None
    if not table.sample.complete:
        table.journal.limit(f"Means over time come from a random {len(table.sample):,} rows.")
    calendar = [column for column in table.numeric + table.categorical if column in columns or restates_time(column)]
    others = {*calendar, *(coordinates(table) or ())}
    measures = [column for column in table.pairs.numeric if column not in others]
    steps = np.diff(times[inside])
    step, scale = float(np.partition(steps, len(steps) // 5)[len(steps) // 5]), first.count / int(counts.sum())
    return Timeline(columns, seconds, times[inside], counts[inside], step, scale, measures, calendar)


def time_zone(table: Table, column: Column) -> str | None:
    """That of a date column's clock times, where the source names it."""
    spelling = column.reading.spelling
    if isinstance(spelling, DateFormat) and spelling.to_utc:
        return "UTC"
    form = table.scan.plan.plain.get(column.key) or (isinstance(spelling, DateFormat) and spelling.iso) or ""
    if written := re.search(r"(?:Z|UTC|([-+][\d:]{4,5}))$", form):
        return f"UTC{written[1] or ''}"
    dtype = table.scan.cells[column.key]["value"].dtype
    return dtype.time_zone if isinstance(dtype, pl.Datetime) else None


def period_edges(line: Timeline, rows: int) -> np.ndarray:
    """Calendar periods long enough to average several of that many rows."""
    most = int(np.clip(rows / SMALLEST_GROUP / 1.2, 2, _MOST_POINTS))
    return np.array(periods(float(line.times[0]), float(line.times[-1]), most, 0.9 * line.step)[0])


def over_time(line: Timeline, measure: Column, sample: Rows) -> Plot:
    """The mean of each period, over the binned rows unless their spread would flatten it."""
    values = sample.numbers(measure)
    both = np.isfinite(values) & np.isfinite(line.seconds)
    seconds, values = line.seconds[both], values[both]
    period = np.searchsorted(period_edges(line, len(values)), seconds, "right")
    sizes = np.bincount(period)
    times, means = (np.bincount(period, part / sizes[period])[sizes >= SMALLEST_GROUP] for part in (seconds, values))
    dots = grid(seconds, values, shape=(60, 24))
    # An axis that fits the means alone would blow up mere noise, so it needs means that follow one another.
    height = dots.y_range[1] / 2 - dots.y_range[0] / 2
    with np.errstate(all="ignore"):
        levels = (means / 2 - means[:1] / 2) / height
        flattened = len(means) > 5 and np.ptp(levels) < 0.25 and np.square(np.diff(levels)).mean() < 1.3 * levels.var()
    return Plot(
        title=f"{wording.quoted(measure.name)} over time, with the mean of each period",
        x=line.columns[0].name,
        y=measure.name,
        grids=[] if flattened else [dots],
        lines=[Line(x=times.tolist(), y=means.tolist())] if len(means) > 2 else [],
        x_is_time=True,
    )


def rows_over_time(line: Timeline, marked: Sequence[float] = ()) -> Distribution:
    """The periods that hold a `marked` time stand out."""
    bins = time_histogram(line.times, np.rint(line.counts * line.scale).astype(np.int64), 0.9 * line.step)
    highlight = np.unique(np.searchsorted(bins.edges, marked, "right") - 1).tolist()
    return Distribution(title="Rows in each period", axis=line.columns[0].name, histograms=[bins], highlight=highlight)


def duration(seconds: float) -> str:
    units = (("year", YEAR), ("month", MONTH), ("day", DAY), ("hour", HOUR), ("minute", 60))
    for unit, length in units:
        count = seconds / length
        if count >= 3 or (round(count) >= 1 and abs(count - round(count)) < 0.08):
            return wording.plural(round(count), unit)
    return f"{wording.number(seconds)} second{'s' * (seconds != 1)}"


def _axis(table: Table) -> list[Column]:
    usable = [column for column in table.columns.values() if column.distinct >= _FEWEST_TIMES]
    if dates := [column for column in usable if column.is_date]:
        return [max(dates, key=lambda column: round(column.count / table.rows, 1))]
    years = [column for column in usable if column.is_numeric and _holds_years(column)]
    years = [column for column in years if _OF_THE_SUBJECT.isdisjoint(words(column.name))]
    if not years:
        return []
    year = min(years, key=lambda column: (column.is_whole, len(words(column.name))))
    for column in table.numeric if year.is_whole else ():
        is_month = column.is_whole and column.values[0] >= 1 and column.values[-1] == 12
        if is_month and not _MONTHS.isdisjoint(words(column.name)):
            return [year, column]
    return [year]


def _holds_years(column: Column) -> bool:
    parts, first, last = words(column.name), column.values[0], column.values[-1]
    named = not _YEARS.isdisjoint(parts)
    if first >= 1500 and last <= 2200:
        return named or "year" in "".join(parts) or "date" in parts or parts in (("time",), ("season",))
    return named and parts[-1] in _YEARS and "per" not in parts and column.is_whole and first >= 50 and last <= 99


def restates_time(column: Column) -> bool:
    """A year, a month, a weekday and the like."""
    parts = words(column.name)
    dated = last_word(column.name) in _CALENDAR and (parts[0] in _CALENDAR or column.type != "continuous")
    dated = dated and "per" not in parts and not column.name[-1].isdigit()  # week1 and week2 hold measurements
    return dated or (column.is_numeric and (parts == ("t",) or _holds_years(column)))


def _seconds(rows: Rows, columns: list[Column]) -> np.ndarray:
    values = rows.numbers(columns[0])
    if columns[0].is_date:
        return values
    return _from_years(values + (rows.numbers(columns[1]) - 1) / 12 if columns[1:] else values)


def _from_years(years: np.ndarray) -> np.ndarray:
    """Twelfths of a year land on the first of a month."""
    months = (np.where(years < 100, years + 1900, years) - 1970) * 12
    whole = np.nan_to_num(months).round()
    if (np.abs(months - whole) > 0.1).any():
        return months * MONTH
    return np.where(np.isnan(months), np.nan, whole.astype(int).astype("M8[M]").astype("M8[s]").astype(float))
