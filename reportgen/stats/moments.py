"""Centred sums, which merge without losing a small spread on a large offset."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

FEWEST_SHARED_ROWS = 5
_CACHED = 60_000  # blocks of this many numbers stay in the processor's cache


def safe_scale(largest: float) -> float:
    """A power of two to divide by, exactly, so that fourth powers neither overflow nor vanish."""
    return math.ldexp(1, math.frexp(largest)[1] - 1) if largest and not 1e-40 < largest < 1e40 else 1.0


class PowerSums(Struct, frozen=True):
    """Sums of (value / scale - centre) to the powers 0 to 4. Sums about the same centre add up."""

    centre: float
    scale: float
    sums: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray, about: "PowerSums | None" = None) -> "PowerSums":
        """`values` are finite and sorted."""
        if about is None:
            scale = safe_scale(max(abs(values[0]), abs(values[-1]))) if len(values) else 1.0
            centre = float(np.einsum("i,i", values if scale == 1 else values / scale, counts) / max(counts.sum(), 1))
        else:
            scale, centre = about.scale, about.centre
        sums = np.zeros(5)
        for start in range(0, len(values), _CACHED):
            block = slice(start, start + _CACHED)
            deviations, terms = values[block] / scale - centre, counts[block].astype(float)
            for power in range(5):
                sums[power] += terms.sum()
                terms *= deviations
        return cls(centre, scale, sums)

    def merge(self, other: "PowerSums") -> "PowerSums":
        return PowerSums(self.centre, self.scale, self.sums + other.sums)


class CoMoments(Struct, frozen=True):
    """Entry [i, j] of each matrix covers the rows in which columns i and j are both finite."""

    scale: np.ndarray
    centre: np.ndarray  # kept apart from `mean`, whose last digits a large offset would swallow
    rows: np.ndarray
    mean: np.ndarray  # of column i
    squares: np.ndarray  # of column i about that mean
    products: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], weights: np.ndarray | None = None) -> "CoMoments":
        width, height = len(columns), len(columns[0]) if len(columns) else 0
        scale, centre, gappy = np.ones(width), np.zeros(width), []
        for position, values in enumerate(columns if height else ()):
            if not math.isfinite(largest := max(values.max(), -values.min())):
                gappy.append(position)
                values = values[np.isfinite(values)]
                largest = max(values.max(initial=0), -values.min(initial=0))
            scale[position] = safe_scale(largest)
            some = np.sort(values[:: len(values) // 64 + 1])
            centre[position] = some[len(some) // 2] / scale[position] if len(some) else 0
        # Columns without gaps share one mask.
        mask_of = np.zeros(width, int)
        mask_of[gappy] = np.arange(1, len(gappy) + 1)
        rows, products = np.zeros((len(gappy) + 1,) * 2), np.zeros((width, width))
        sums, squares = np.zeros((2, width, len(gappy) + 1))
        step = max(_CACHED // max(width, 1), 1_024)
        for start in range(0, height, step):
            block = np.array([values[start : start + step] for values in columns])
            if (scale != 1).any():
                block /= scale[:, None]
            block -= centre[:, None]
            mask = np.ones((len(gappy) + 1, block.shape[1]))
            mask[1:] = finite = np.isfinite(block[gappy])
            block[gappy] = np.where(finite, block[gappy], 0)
            weight = None if weights is None else weights[start : start + step]
            weighted_mask = mask if weight is None else mask * weight
            rows += mask @ weighted_mask.T
            sums += block @ weighted_mask.T
            products += block @ (block if weight is None else block * weight).T
            squares += np.square(block, out=block) @ weighted_mask.T
        rows, sums, squares = rows[np.ix_(mask_of, mask_of)], sums[:, mask_of], squares[:, mask_of]
        mean = sums / np.maximum(rows, 1)
        spread = squares - sums * mean
        spread[spread <= 1e-13 * squares] = 0  # only rounding is left: constant on these rows
        return cls(scale, centre, rows, mean, spread, products - sums * mean.T)

    def merge(self, other: "CoMoments") -> "CoMoments":
        """The pairwise update of Chan, Golub and LeVeque."""
        scale = np.maximum(*(np.where(side.rows.diagonal() > 0, side.scale, 5e-324) for side in (self, other)))
        left, right = self._rescaled(scale), other._rescaled(scale)
        centre = np.where(left.rows.diagonal() > 0, left.centre, right.centre)
        left_mean, right_mean = (side.mean + (side.centre - centre)[:, None] for side in (left, right))
        rows = left.rows + right.rows
        share = right.rows / np.maximum(rows, 1)
        step = right_mean - left_mean
        step[np.abs(step) <= 1e-14 * (np.abs(left.mean) + np.abs(right.mean))] = 0
        return CoMoments(
            scale,
            centre,
            rows,
            left_mean + step * share,
            left.squares + right.squares + step * step * left.rows * share,
            left.products + right.products + step * step.T * left.rows * share,
        )

    def correlations(self) -> np.ndarray:
        """NaN for a pair with too few shared rows, or one that is constant on them."""
        spread = np.sqrt(self.squares)
        defined = (self.rows >= FEWEST_SHARED_ROWS) & (spread > 0) & (spread.T > 0)
        undefined = np.full_like(spread, np.nan)
        return np.clip(np.divide(self.products, spread * spread.T, out=undefined, where=defined), -1, 1)

    def _rescaled(self, scale: np.ndarray) -> "CoMoments":
        ratio = np.minimum(self.scale, scale) / scale
        down = ratio[:, None]
        return CoMoments(
            scale,
            self.centre * ratio,
            self.rows,
            self.mean * down,
            self.squares * down**2,
            self.products * down * ratio,
        )
