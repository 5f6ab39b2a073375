"""How far apart two distributions are, and whether a random split could have done that."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.comparison.ecdf import AnyEcdf, BoundedEcdf, Ecdf
from reportgen.comparison.sides import Marginal
from reportgen.report.comparison import Drift
from reportgen.stats.bands import band_starts
from reportgen.stats.pvalues import chi2_p

_PSI_BINS = 10
_SMALLEST_SHARE = 1e-4  # stands in for none, whose logarithm is infinite
_FEWEST_EXPECTED = 5
_MOST_LEVELS = 100
_NEARLY_ZERO = 1e-13  # what arithmetic leaves of a zero
ROUNDING = 2e-7  # of a 32-bit float


@dataclass
class WidestGap:
    """Where two distributions of numbers are furthest apart."""

    cut: float
    below: tuple[float, float]  # the shares under the cut


def ordered_drift(base: AnyEcdf, other: AnyEcdf, step: float = 0) -> tuple[Drift, WidestGap]:
    """With a saved report, the distance is the least that its records allow. `step` is a rounding to ignore."""
    cuts = _cuts(base, other)
    if step:
        cuts = (np.unique(np.round(cuts / step)) + 0.5) * step
    (base_low, base_high), (other_low, other_high) = base.below(cuts), other.below(cuts)
    gaps = np.maximum(base_low - other_high, other_low - base_high)
    at = int(gaps.argmax())
    distance = max(float(gaps[at]), 0.0)
    # The first term of Kolmogorov's series, which is never below the whole.
    p, psi = min(2 * math.exp(-2 * distance**2 / (1 / base.rows + 1 / other.rows)), 1.0), None
    known = np.isclose(base_low, base_high, 0, 1e-12) & np.isclose(other_low, other_high, 0, 1e-12)
    shares = np.diff([base_low[known], other_low[known]], prepend=0, append=1)
    shares = shares[:, shares.any(axis=0)]
    deciles = np.add.reduceat(shares, [0, *band_starts(shares.mean(axis=0), _PSI_BINS)], axis=1)
    counts = np.rint(deciles * [[base.rows], [other.rows]])
    if counts.shape[1] > 1 or known.all():
        # KS is blind in the tails, where a change of spread shows. Two tests double the chance of a false alarm.
        p, psi = min(2 * min(p, g_test_p(counts)), 1.0), stability_index(counts)
    below = (base_low[at], other_high[at]) if base_low[at] > other_high[at] else (base_high[at], other_low[at])
    cut = float(cuts[at])
    if isinstance(base, Ecdf) and isinstance(other, Ecdf):  # a value that occurs reads better than a midpoint
        cut = min(float(side.values[side.values >= cut].min(initial=math.inf)) for side in (base, other))
    return Drift(psi=psi, measure="ks", distance=distance, p_value=p), WidestGap(cut, below)


def _cuts(base: AnyEcdf, other: AnyEcdf) -> np.ndarray:
    """Between neighbouring values, except where only a format's rounding tells them apart."""
    marks = np.union1d(base.marks, other.marks)
    low, high = marks[:-1] / 2, marks[1:] / 2
    span = marks[-1] / 2 - marks[0] / 2
    apart = high - low > np.minimum(np.maximum(np.abs(high) * ROUNDING, _NEARLY_ZERO * min(span, 1)), span * 1e-4)
    edges = [ecdf.histogram.edges for ecdf in (base, other) if isinstance(ecdf, BoundedEcdf)]
    return np.unique(np.concatenate([marks[:1], (low + high)[apart], *edges]))


def level_counts(base: Marginal, other: Marginal) -> tuple[list[str], np.ndarray]:
    """The levels whose count is known on both sides, commonest first, and those counts."""
    sides = (base, other)
    labels = list(base.levels | other.levels)
    for side in sides:
        labels = labels if side.has_all_levels else [label for label in labels if label in side.levels]
    counts = np.array([[side.effective_levels.get(label, 0) for label in labels] for side in sides], float)
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    return [labels[position] for position in order], counts[:, order]


def level_drift(counts: np.ndarray, rows: tuple[int, int]) -> tuple[Drift, tuple[float, float]]:
    """With the PSI and the distance that a random split gives on average. Levels too rare to judge are pooled."""
    alone = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_LEVELS]]
    alone = alone[:, alone.sum(axis=0) * min(rows) / sum(rows) >= _FEWEST_EXPECTED]
    pooled = np.column_stack([alone, rows - alone.sum(axis=1)])
    pooled = pooled[:, pooled.any(axis=0)]
    distance = float(np.abs(pooled[0] / rows[0] - pooled[1] / rows[1]).sum() / 2)
    shares, variance = pooled.sum(axis=0) / sum(rows), 1 / rows[0] + 1 / rows[1]
    noise = (len(shares) - 1) * variance, float(np.sqrt(shares * (1 - shares) * variance / (2 * math.pi)).sum())
    drift = Drift(psi=stability_index(pooled), measure="total_variation", distance=distance, p_value=g_test_p(pooled))
    return drift, noise


def stability_index(counts: np.ndarray) -> float:
    """The population stability index, PSI."""
    rows = counts.sum(axis=1, keepdims=True)
    base, other = np.maximum(np.maximum(counts, 0.5) / rows, _SMALLEST_SHARE)
    return float((other - base) @ np.log(other / base))


def g_test_p(counts: np.ndarray) -> float:
    """The likelihood-ratio test. Unlike Pearson's, it is not alarmed by a row or two where hardly any were expected."""
    expected = np.outer(counts.sum(axis=1) / counts.sum(), counts.sum(axis=0))
    seen = counts > 0
    return chi2_p(2 * float(counts[seen] @ np.log(counts[seen] / expected[seen])), counts.shape[1] - 1)
