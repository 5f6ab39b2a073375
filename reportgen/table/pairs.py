"""Measures of association for all pairs of columns at once. An undefined value is NaN."""

from functools import cached_property, reduce

import numpy as np
from msgspec import Struct

from reportgen import wording
from reportgen.scan.passes import Scan
from reportgen.stats.groups import adjusted_share
from reportgen.stats.moments import FEWEST_SHARED_ROWS, CoMoments, safe_scale
from reportgen.stats.ranks import code_ranks, ordered_codes
from reportgen.table.column import Column
from reportgen.table.journal import Journal
from reportgen.table.rows import Rows

_MOST_CATEGORICAL = 200
_MOST_LEVELS = 150  # of one column
_ALL_LEVELS = 1_500  # of all together
_RERANKED_CELLS = 30_000_000


class Measure(Struct, frozen=True):
    values: np.ndarray
    rows: np.ndarray  # behind each value


class Ratio(Measure, frozen=True):
    levels: np.ndarray  # that occur in those rows

    @property
    def adjusted(self) -> np.ndarray:
        """Less what that many levels would explain by chance."""
        adjusted = np.maximum(adjusted_share(self.values**2, self.rows, self.levels), 0)
        return np.where(np.isnan(self.values), np.nan, np.sqrt(adjusted))


class Pairs:
    """Matrices run over `numeric` and `categorical`, which leave out what a very wide table cannot afford."""

    def __init__(
        self, scan: Scan, numeric: list[Column], categorical: list[Column], sample: Rows, journal: Journal
    ) -> None:
        self._scan, self._sample, self._journal = scan, sample, journal
        self._position = {key: position for position, key in enumerate(scan.plan.paired)}
        self.numeric = [column for column in numeric if column.key in self._position]
        if len(self.numeric) < len(numeric):
            journal.limit(
                f"Pairs are studied among {len(self.numeric):,} of the {len(numeric):,} numeric variables: those with "
                "the strongest correlations in the first rows."
            )
        # With a level for every other row, any column would seem to explain all the rest.
        fit = [column for column in categorical if 2 <= column.distinct <= min(_MOST_LEVELS, len(sample) / 2)]
        fit = sorted(fit, key=lambda column: column.distinct)[:_MOST_CATEGORICAL]
        chosen = set(fit[: np.searchsorted(np.cumsum([column.distinct for column in fit]), _ALL_LEVELS, "right")])
        self.categorical = [column for column in categorical if column in chosen]
        if left_out := [column.name for column in categorical if column not in chosen]:
            journal.limit(f"Associations leave out {wording.names(left_out)}: too many levels for the rows.")

    @cached_property
    def pearson(self) -> Measure:
        """On all rows."""
        moments = self._scan.summary.comoments
        chosen = np.ix_(*[np.array([self._position[column.key] for column in self.numeric], int)] * 2)
        return Measure(moments.correlations()[chosen], moments.rows[chosen])

    @cached_property
    def ranks(self) -> np.ndarray:
        """Mean ranks in the sample: one row for each of `numeric`, with NaN where missing."""
        ranks = [code_ranks(codes) * np.count_nonzero(codes >= 0) + 0.5 for codes in self._ties]
        return np.array(ranks).reshape(len(ranks), len(self._sample))

    @cached_property
    def spearman(self) -> Measure:
        """Ranked again within each pair whose columns are missing in different rows, as R does."""
        moments = CoMoments.of(list(self.ranks))
        values, present = moments.correlations(), np.isfinite(self.ranks)
        groups: dict[bytes, list[int]] = {}
        for position, mask in enumerate(present):
            groups.setdefault(np.packbits(mask).tobytes(), []).append(position)
        if len(groups) * (present.size + 5_000 * len(present)) > _RERANKED_CELLS:
            self._journal.limit("Spearman correlations rank each variable once, not again within each pair.")
        elif len(groups) > 1:
            ties, members = self._ties, list(groups.values())
            for position, first in enumerate(members):
                for second in members[:position]:
                    shared = present[first[0]] & present[second[0]]
                    if shared.sum() >= FEWEST_SHARED_ROWS:
                        left, right = (_unit([code_ranks(ties[i][shared]) for i in side]) for side in (first, second))
                        values[np.ix_(first, second)] = block = np.clip(left @ right.T, -1, 1)
                        values[np.ix_(second, first)] = block.T
        return Measure(values, moments.rows)

    @cached_property
    def cramers_v(self) -> Measure:
        """With Bergsma's correction for bias."""
        return self._cramers_v(self._joint)

    @cached_property
    def correlation_ratio(self) -> Ratio:
        """One row for each of `categorical`, one column for each of `numeric`."""
        return self._ratio(self._numeric_sums)

    def explained(self, values: np.ndarray) -> Ratio:
        """The correlation ratio of each of `categorical` with each column of `values`: rows of the sample."""
        return self._ratio(self._level_sums(values))

    def without_rare_levels(self, fewest: int) -> tuple[Measure, Ratio]:
        """Cramér's V and the correlation ratio, where a single odd row cannot carry them."""
        common = (self._joint.diagonal() >= fewest)[:, None]
        return self._cramers_v(self._joint * common * common.T), self._ratio(self._numeric_sums * common)

    @cached_property
    def _joint(self) -> np.ndarray:
        indicators = self._indicators[0]
        return (indicators @ indicators.T).astype(float)

    @cached_property
    def _numeric_sums(self) -> np.ndarray:
        return self._level_sums(self._sample.matrix(self.numeric))

    def _cramers_v(self, joint: np.ndarray) -> Measure:
        _, starts, owner = self._indicators
        margins = np.add.reduceat(joint, starts, axis=1)  # rows of each level in which the other column is present
        expected = margins[:, owner] * margins[:, owner].T
        ratios = np.add.reduceat(
            np.add.reduceat(joint**2 / np.where(expected > 0, expected, 1), starts), starts, axis=1
        )
        rows = np.add.reduceat(margins, starts)
        freedom = np.add.reduceat(margins > 0, starts, dtype=float) - 1
        with np.errstate(all="ignore"):
            phi2 = np.maximum(ratios - 1 - freedom * freedom.T / (rows - 1), 0)
            corrected = freedom - freedom**2 / (rows - 1)
            least = np.minimum(corrected, corrected.T)
            values = np.sqrt(np.minimum(phi2 / least, 1))
        return Measure(np.where((rows >= FEWEST_SHARED_ROWS) & (least > 1e-9), values, np.nan), rows)

    def _level_sums(self, values: np.ndarray) -> np.ndarray:
        """For each level: the count, then the sum, then the sum of squares of each column of `values`."""
        indicators = self._indicators[0]
        if not len(indicators):
            return np.empty((0, 3 * values.shape[1]))
        present = np.isfinite(values)
        centred = np.where(present, values, 0)
        centred /= [safe_scale(largest) for largest in np.abs(centred).max(axis=0)]
        centred = np.where(present, centred - centred.sum(axis=0) / np.maximum(present.sum(axis=0), 1), 0)
        stacked = np.hstack([present, centred, centred**2])
        blocks = (slice(start, start + 500) for start in range(0, len(stacked), 500))
        return reduce(np.add, (indicators[:, block].astype(float) @ stacked[block] for block in blocks))

    def _ratio(self, level_sums: np.ndarray) -> Ratio:
        starts = self._indicators[1]
        counts, sums, squares = np.hsplit(level_sums, 3)
        rows, total, all_squares = (np.add.reduceat(part, starts) for part in (counts, sums, squares))
        levels = np.add.reduceat(counts > 0, starts, dtype=float)
        with np.errstate(all="ignore"):
            spread = all_squares - total**2 / rows
            between = np.add.reduceat(sums**2 / np.where(counts > 0, counts, 1), starts) - total**2 / rows
            ratio = np.sqrt(np.clip(between / spread, 0, 1))
        defined = (rows >= np.maximum(FEWEST_SHARED_ROWS, 2 * levels)) & (levels > 1) & (spread > 1e-12 * all_squares)
        return Ratio(np.where(defined, ratio, np.nan), rows, levels)

    @cached_property
    def _indicators(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A row of 0 and 1 for each level; where each column's levels start; and the column of each level."""
        sizes = [column.levels.height for column in self.categorical]
        starts = np.cumsum([0, *sizes])[:-1]
        indicators = np.zeros((sum(sizes), len(self._sample)), np.float32)  # counts this small are exact in float32
        for column, start in zip(self.categorical, starts, strict=True):
            codes = self._sample.codes(column)
            present = np.flatnonzero(codes >= 0)
            indicators[start + codes[present], present] = 1
        return indicators, starts, np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def _ties(self) -> list[np.ndarray]:
        return [ordered_codes(self._sample.numbers(column)) for column in self.numeric]


def _unit(series: list[np.ndarray]) -> np.ndarray:
    vectors = np.array(series)
    centred = vectors - 0.5  # the mean rank
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(length > 0, length, np.nan)
