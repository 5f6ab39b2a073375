"""A measure, or the number of rows, over time."""

from collections.abc import Sequence

import numpy as np

from reportgen.facts.history import History, Series
from reportgen.report.charts import Distribution, Grid, Line, Plot
from reportgen.report.events import sentence_case
from reportgen.stats.bins import grid, time_histogram
from reportgen.structure.periods import UNITS, Unit
from reportgen.structure.timeline import Timeline
from reportgen.table.rows import Rows
from reportgen.wording import quoted

_FEWEST_POINTS = 3


def total_adjective(past: History, unit: Unit) -> str:
    """Events are added up over a period, and a panel at each of its own times."""
    if past.design != "panel":
        return unit.adjective
    return next((own.adjective for own in UNITS[:-3] if abs(past.line.step / own.seconds - 1) < 0.1), "")


def over_time(past: History, series: Series, sample: Rows) -> Plot | None:
    """In periods long enough that no point shows a row or two. Means stand over the binned rows."""
    measure, statistic = series.measure, series.statistic
    for unit in UNITS[UNITS.index(series.unit) + 1 :]:
        if len(series.rows) < _FEWEST_POINTS or np.median(series.rows) >= series.fewest_rows:
            break
        series = past.series(measure, statistic, unit)
    series, unit = series.with_zeros(), series.unit
    shown = series.part((series.rows >= series.fewest_rows) | (series.rows == 0))
    starts = unit.start(shown.periods)
    times = starts if past.line.step > unit.seconds / 2 else starts + unit.seconds / 2
    lines = [Line(x=times.tolist(), y=shown.values.tolist())] if len(times) >= _FEWEST_POINTS else []
    grids = _dots(past, shown, sample) if statistic == "mean" else []
    if measure is None:
        title = f"Rows in each {unit.name}"
    elif statistic == "mean":
        title = f"{quoted(measure.name)} over time" + (f", with the mean of each {unit.name}" if lines else "")
    elif past.design == "panel" and past.line.step < unit.seconds / 2:
        title = f"{total_adjective(past, unit)} total of {quoted(measure.name)}, averaged over each {unit.name}"
    else:
        title = f"Total {quoted(measure.name)} in each {unit.name}"
    title = sentence_case(title.strip())
    if measure and measure in past.left_out:
        title += f", without {past.left_out[measure]}"
    if measure and not past.source.complete:
        title += f", estimated from {past.source.scope}"
    if not lines and not grids:
        return None
    x, y = past.line.columns[0].name, measure.name if measure else "Rows"
    return Plot(title=title, x=x, y=y, grids=grids, lines=lines, x_is_time=True, sampled=not sample.complete)


def _dots(past: History, means: Series, sample: Rows) -> list[Grid]:
    """None where their spread would flatten means that follow one another. Mere noise is better left flat."""
    assert means.measure
    if means.measure in past.left_out:
        return []
    values = sample.numbers(means.measure)
    if not np.isfinite(values + past.line.seconds).any():
        return []
    dots = grid(past.line.seconds, values, shape=(60, 24))
    with np.errstate(all="ignore"):
        levels = (means.values / 2 - means.values[:1] / 2) / (dots.y_range[1] / 2 - dots.y_range[0] / 2)
        flattened = len(levels) > 5 and np.ptp(levels) < 0.25 and np.square(np.diff(levels)).mean() < 1.3 * levels.var()
    return [] if flattened or (past.has_total_rows and len(levels) >= _FEWEST_POINTS) else [dots]


def rows_over_time(line: Timeline, marked: Sequence[float] = ()) -> Distribution:
    """The periods that hold a `marked` time stand out."""
    bins = time_histogram(line.times, np.rint(line.counts * line.scale).astype(np.int64), 0.9 * line.step)
    highlight = np.unique(np.searchsorted(bins.edges, marked, "right") - 1).tolist()
    return Distribution(title="Rows in each period", axis=line.columns[0].name, histograms=[bins], highlight=highlight)
