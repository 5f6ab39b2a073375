"""Describe one column according to its type."""

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.axes import moment
from reportgen.meaning.positions import FINEST_DEGREES
from reportgen.meaning.telling_labels import FEW_ROWS
from reportgen.options import CATEGORICAL, NUMERIC
from reportgen.report.variables import Approximation, Frequency, TimeStats, Variable
from reportgen.stats.bins import histogram, time_histogram
from reportgen.stats.moments import PowerSums
from reportgen.stats.summaries import box_plot, number_stats, quantiles
from reportgen.table.column import Column

MOST_LEVELS = 20
_MOST_ORDERED_LEVELS = 40
_MOST_MORE_LEVELS = 250  # enough for the countries of the world
SECONDS = {"year": 365 * 86_400, "month": 28 * 86_400, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def outline(column: Column) -> Variable:
    """What is known of any column."""
    return Variable(
        name=column.name,
        type=column.typing.type,
        reason=column.typing.reason,
        count=column.count,
        missing=column.missing,
        distinct=column.distinct,
        label=column.declared.label,
        description=column.declared.description,
        unit=column.declared.unit or column.reading.unit,
        private=column.private,
        personal=column.typing.personal,
        withheld=_withheld(column),
        unreadable=sum(column.cells.unreadable.values()),
    )


def _withheld(column: Column) -> str | None:
    if column.hidden_because:
        return f"Its values are not shown, as {column.hidden_because}."
    if column.private:
        return None
    if column.withheld:
        labels = "1 label is" if column.withheld == 1 else f"{column.withheld:,} labels are"
        return f"{labels} counted but not named, as a name or a rare answer can point to one person."
    if width := column.cell_width:
        size = f"{width}°, about 2 km" if width == FINEST_DEGREES else f"{width:,.0f} units"
        return f"Except in the mean and other moments, positions are rounded to cells of {size}."
    return None


def describe(column: Column) -> Variable:
    variable = outline(column)
    if column.recounted:
        variable.approximate = Approximation(distinct=column.distinct_error, rows=column.recounted.error_rows)
    if not column.distinct:
        return variable
    if column.private:
        # The length of a number gives away its size.
        variable.stats = None if column.hidden_because and column.dtype != pl.String else column.text_stats
        return variable
    dtype = column.counts["value"].dtype
    if dtype == pl.Datetime:
        variable.stats = stats = time_stats(column, column.weights)
        if column.type == "datetime":
            variable.histogram = time_histogram(column.values, column.weights, SECONDS.get(stats.granularity, 1))
    elif dtype == pl.Float64 and column.type != "nominal" and len(column.values):
        _add_numbers(variable, column)
    if column.type in (*CATEGORICAL, "constant") or (column.type == "discrete" and column.distinct <= MOST_LEVELS):
        _add_frequencies(variable, column)
    return variable


def _add_numbers(variable: Variable, column: Column) -> None:
    values, weights = column.values, column.weights
    sums = column.recounted.sums if column.recounted else None
    if column.is_blurred and not sums and weights.sum() >= FEW_ROWS:  # the mean of so many is nobody's position
        exact = column._counts.filter(pl.col("value").is_finite())
        sums = PowerSums.of(exact["value"].to_numpy(), exact["count"].to_numpy())
    variable.stats = stats = number_stats(values, weights, column.count - int(weights.sum()), sums)
    if column.type in NUMERIC:
        variable.histogram = histogram(values, weights)
        box, variable.outliers = box_plot(values, weights)
        variable.box = box if stats.count >= FEW_ROWS else None
    if variable.approximate:
        error = variable.approximate.rows
        if weights.max() <= 2 * error:
            stats.mode = None
        # Each quartile may be off by `error` rows, and moves the fences with it.
        shares = np.clip(np.add.outer((0.25, 0.75), np.array([-2, 2]) * error / stats.count), 0, 1)
        reach = 2.5 * float(np.diff(quantiles(values, weights, shares)).sum())
        fences = (stats.q1 - 1.5 * (stats.q3 - stats.q1), stats.q3 + 1.5 * (stats.q3 - stats.q1))
        variable.approximate.outliers = sum(int(weights[abs(values - at) <= reach].sum()) + 2 * error for at in fences)


def _add_frequencies(variable: Variable, column: Column) -> None:
    most = _MOST_ORDERED_LEVELS if column.type == "ordinal" else MOST_LEVELS
    most = most + 1 if column.distinct == most + 1 else most  # "other" would hide a single level
    named = column.levels.filter(~column.is_withheld(column.levels["value"])) if column.withheld else column.levels
    variable.frequencies = [
        Frequency(value=wording.label(level), count=count, share=count / column.count)
        for level, count in named.head(most).iter_rows()
    ]
    if rest := column.count - sum(level.count for level in variable.frequencies):
        kind = "withheld level" if column.withheld and named.height <= most else "other level"
        others = wording.plural(column.distinct - len(variable.frequencies), kind)
        variable.other = Frequency(value=others, count=rest, share=rest / column.count)
        # Among people, a label that few rows hold may point to one of them.
        more = named.slice(most).filter(pl.col("count") >= (FEW_ROWS if column.about_people else 1))
        variable.more_frequencies = [
            Frequency(value=wording.label(level), count=count, share=count / column.count)
            for level, count in more.head(_MOST_MORE_LEVELS).iter_rows()
        ]


def time_stats(column: Column, counts: np.ndarray) -> TimeStats:
    times = column.counts["value"].to_numpy()
    units = {"day": "D", "hour": "h", "minute": "m", "second": "s"}
    if not column.reading.clock:
        units = {"year": "Y", "month": "M"} | units
    granularity = next(
        (
            name
            for name, unit in units.items()
            if all(np.array_equal(some, some.astype(f"M8[{unit}]")) for some in (times[:64], times))
        ),
        "fraction of a second",
    )
    median = np.datetime64(moment(float(quantiles(column.values, counts, [0.5])[0])))
    unit = "us" if granularity not in units else "D" if SECONDS[granularity] >= SECONDS["day"] else "s"
    first, middle, last = (
        str(time.astype("M8[s]")).partition("T")[2] if column.reading.clock else str(time.astype(f"M8[{unit}]"))
        for time in (times[0], median, times[-1])
    )
    span = float(column.values[-1] - column.values[0])
    return TimeStats(min=first, median=middle, max=last, span_seconds=span, granularity=granularity)
