"""A further pass for the columns whose distinct values did not fit in memory.

The values that the first pass did keep become marks. This pass counts the rows at each mark, exactly, and those
between two marks, which then stand at the lower one. The fullest such gap bounds the error of every rank and count.
Extremes, zeros and moments stay exact.
"""

from functools import partial

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.scan.passes import Scan
from reportgen.scan.sampling import WEIGHT
from reportgen.scan.tally import Tally, add_counts, count_values, positions
from reportgen.stats.moments import PowerSums

_MOST_MARKS = 100_000
_TAIL = 1_000  # distinct values kept exactly at each end


class Marked(Struct, frozen=True):
    at: np.ndarray
    before: np.ndarray  # rows in the gap before each mark, and in the one after the last
    tails: pl.DataFrame
    sums: PowerSums | None

    @classmethod
    def of(cls, counts: pl.DataFrame, marks: pl.Series, about: PowerSums | None) -> "Marked":
        values, weights = counts["value"], counts["count"].to_numpy()
        below = positions(values, marks)
        exact = (marks.gather(np.minimum(below, len(marks) - 1)) == values).to_numpy()
        at, before = (np.bincount(below, weights * hit, len(marks) + 1).astype(np.int64) for hit in (exact, ~exact))
        finite = counts.filter(values.is_finite()) if about else counts
        sums = about and PowerSums.of(finite["value"].to_numpy(), finite["count"].to_numpy(), about)
        return cls(at[:-1], before, _tails(counts), sums)

    def merge(self, other: "Marked") -> "Marked":
        sums = self.sums and other.sums and self.sums.merge(other.sums)
        tails = _tails(add_counts(self.tails, other.tails))
        return Marked(self.at + other.at, self.before + other.before, tails, sums)


class Recounted(Struct, frozen=True):
    counts: pl.DataFrame
    error_rows: int
    sums: PowerSums | None


def recount(scan: Scan, thinned: dict[str, pl.DataFrame]) -> dict[str, Recounted]:
    plans = {}
    for key, counts in thinned.items():
        kept = counts["value"].gather_every(counts.height // _MOST_MARKS + 1)
        marks = count_values(pl.concat([kept, scan.summary.sample[key]]))["value"].sort()
        about = None
        if marks.dtype == pl.Float64:
            finite = marks.filter(marks.is_finite()).to_numpy()
            about = PowerSums.of(finite, np.ones(len(finite)))
            marks = pl.Series(np.union1d(finite, [-5e-324, 0.0, 5e-324]))
        plans[key] = marks, about
    marked = scan.fold(partial(_mark, plans), _merge, set(plans))
    return {key: _finish(marked[key], marks) for key, (marks, _) in plans.items()}


def _mark(plans: dict[str, tuple[pl.Series, PowerSums | None]], rows: pl.DataFrame) -> dict[str, Marked]:
    weights = rows.get_column(WEIGHT, default=None)
    return {key: Marked.of(Tally.of(rows[key], weights).counts(), *plan) for key, plan in plans.items()}


def _merge(left: dict[str, Marked], right: dict[str, Marked]) -> dict[str, Marked]:
    return {key: left[key].merge(right[key]) for key in left}


def _tails(counts: pl.DataFrame) -> pl.DataFrame:
    return counts if counts.height <= 2 * _TAIL else counts[np.r_[:_TAIL, counts.height - _TAIL : counts.height]]


def _finish(marked: Marked, marks: pl.Series) -> Recounted:
    in_tails = Marked.of(marked.tails, marks, None)
    at, gaps = marked.at - in_tails.at, marked.before - in_tails.before
    if marks.dtype != pl.String:  # one label cannot stand for another
        at += gaps[1:]
        at[0] += gaps[0]
    counts = add_counts(pl.DataFrame({"value": marks, "count": at}).filter(at > 0), marked.tails)
    return Recounted(counts, int(gaps.max()), marked.sums)
