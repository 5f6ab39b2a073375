"""Two distributions in one chart."""

import numpy as np
from msgspec.structs import replace

from reportgen import wording
from reportgen.comparison.ecdf import AnyEcdf, BoundedEcdf, Ecdf
from reportgen.comparison.sides import Marginal
from reportgen.report.charts import Bars, Distribution, Histogram
from reportgen.report.variables import TimeStats
from reportgen.stats.bins import bin_counts, histogram, time_histogram
from reportgen.table.variables import SECONDS

_MOST_BARS = 8
_MOST_POINTS = 2_000
_MOST_BEYOND = 0.02  # of the rows may be drawn in the outer bins of a saved histogram that they lie beyond


def overlaid(base: Marginal, other: Marginal, ecdfs: tuple[AnyEcdf, AnyEcdf], names: tuple[str, str]) -> Distribution:
    """On a saved report's own bins where they suit both sides, since its counts are exact only there."""
    points = [ecdf.evened if isinstance(ecdf, BoundedEcdf) else ecdf for ecdf in ecdfs]
    saved = [ecdf.histogram for ecdf in ecdfs if isinstance(ecdf, BoundedEcdf)]
    bins = next((bins for bins in saved if all(_covers(bins, side) for side in points)), None)
    bins = bins or _shared_bins(points, [side.variable.stats for side in (base, other)])
    name, redrawn = base.variable.name, any(own.edges != bins.edges for own in saved)
    return Distribution(
        title=f"{wording.quoted(name)} in both tables" + (", redrawn from saved bins" if redrawn else ""),
        axis=name,
        histograms=[replace(bins, counts=bin_counts(side.values, side.counts, bins.edges)) for side in points],
        names=list(names),
    )


def _covers(bins: Histogram, side: Ecdf) -> bool:
    low, high = side.below(np.array([bins.edges[0], np.nextafter(bins.edges[-1], np.inf)]))[0]
    return bool(low + 1 - high <= _MOST_BEYOND)


def _shared_bins(sides: list[Ecdf], stats: list[object]) -> Histogram:
    # Both sides weigh the same, so that the smaller is not taken for the larger one's tail.
    steps = np.linspace(0, 1, min(*(side.rows for side in sides), _MOST_POINTS) + 1)
    values, counts = np.unique([side.at(*steps) for side in sides], return_counts=True)
    if units := [SECONDS.get(times.granularity, 1) for times in stats if isinstance(times, TimeStats)]:
        return time_histogram(values, counts, min(units))
    return histogram(values, counts)


def side_by_side(
    base: Marginal, other: Marginal, labels: list[str], counts: np.ndarray, names: tuple[str, str]
) -> Bars:
    """The levels that changed most and the commonest, in the base's own order."""
    shares = counts / [[base.effective_count], [other.effective_count]]
    changed = np.argsort(-np.abs(shares[1] - shares[0]), kind="stable")[: _MOST_BARS // 2].tolist()
    chosen = list(dict.fromkeys([*changed, *range(min(len(labels), _MOST_BARS))]))[:_MOST_BARS]
    places = {level: place for place, level in enumerate(base.levels | other.levels)}
    chosen.sort(key=lambda position: places[labels[position]])
    some = f", {len(chosen)} of its levels" if len(chosen) < max(len(labels), base.variable.distinct) else ""
    return Bars(
        title=f"{wording.quoted(base.variable.name)} in both tables{some}",
        labels=[labels[position] for position in chosen],
        values=shares[0, chosen].tolist(),
        second=shares[1, chosen].tolist(),
        unit="share",
        names=list(names),
    )
