"""Empirical CDFs of numbers or dates, known exactly or only as far as a saved report records them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.report.charts import Histogram
from reportgen.report.variables import NumberStats
from reportgen.stats.value_counts import ValueCounts

_MOST_MARKS = 10_000
_POINTS_PER_BIN = 10
_PERCENTILES = {"p1": 0.01, "p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95, "p99": 0.99}


class Ecdf(ValueCounts):
    @cached_property
    def marks(self) -> np.ndarray:
        """The places at which the distribution is worth looking at."""
        return self.values if len(self.values) <= _MOST_MARKS else np.unique(self.at(*np.linspace(0, 1, _MOST_MARKS)))

    def below(self, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that the share of values under each cut can be."""
        shares = self.rows_below(cuts) / self.rows
        return shares, shares


@dataclass(eq=False)
class BoundedEcdf:
    """Exact at the histogram's edges; between them, the percentiles narrow it down."""

    histogram: Histogram
    stats: NumberStats | None

    @property
    def rows(self) -> int:
        return sum(self.histogram.counts)

    @cached_property
    def _percentiles(self) -> list[tuple[float, float]]:
        return [(getattr(self.stats, name), share) for name, share in _PERCENTILES.items()] if self.stats else []

    @cached_property
    def marks(self) -> np.ndarray:
        return np.unique([*self.histogram.edges, *(value for value, _ in self._percentiles)])

    def below(self, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        edges, slack = self.histogram.edges, 1 / self.rows
        inner = list(zip(edges[1:-1], np.cumsum(self.histogram.counts) / self.rows, strict=False))
        low, high = (self.stats.min, self.stats.max) if self.stats else (edges[0], edges[-1])
        past = [*((value, share - slack) for value, share in self._percentiles), (high, 1.0)]
        at_least = np.array([*inner, *((np.nextafter(value, np.inf), share) for value, share in past)])
        at_most = np.array([*inner, *((value, share + slack) for value, share in self._percentiles), (low, 0.0)])
        return (
            np.where(cuts[:, None] >= at_least[:, 0], at_least[:, 1], 0).max(axis=1),
            np.where(cuts[:, None] <= at_most[:, 0], at_most[:, 1], 1).min(axis=1),
        )

    @cached_property
    def evened(self) -> Ecdf:
        """For drawing on other bins: each bin's rows, spread evenly across it."""
        edges, steps = np.array(self.histogram.edges), (np.arange(_POINTS_PER_BIN) + 0.5) / _POINTS_PER_BIN
        values = (edges[:-1, None] + np.diff(edges)[:, None] * steps).ravel()
        running = np.interp(
            np.arange(len(values) + 1) / _POINTS_PER_BIN,
            range(len(edges)),
            np.append(0, np.cumsum(self.histogram.counts)),
        )
        weights = np.diff(np.rint(running)).astype(int)
        return Ecdf((np.floor(values) if self.histogram.whole else values)[weights > 0], weights[weights > 0])


AnyEcdf = Ecdf | BoundedEcdf


def share_between(ecdf: AnyEcdf, low: float, high: float) -> tuple[float, float]:
    """Of the values from `low` and under `high`: the least and the most that a saved report allows."""
    least, most = ecdf.below(np.array([low, high]))
    return max(float(least[1] - most[0]), 0), float(most[1] - least[0])
