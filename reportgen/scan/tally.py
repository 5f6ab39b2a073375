"""Distinct values with their counts."""

from dataclasses import dataclass

import numpy as np
import polars as pl

_SORTED_FASTER = (pl.Float64, pl.Int64, pl.UInt64)  # numpy's vectorised sort beats hashing


def count_values(values: pl.Series, weights: pl.Series | None = None) -> pl.DataFrame:
    """The columns `value` and `count`, in no particular order, leaving out nulls."""
    if weights is not None:
        return pl.DataFrame({"value": values, "count": weights}).drop_nulls("value").group_by("value").sum()
    values = values.drop_nulls()
    if values.dtype in _SORTED_FASTER:
        return _frame(*_runs(values))
    counted = values.alias("value").value_counts()
    return _frame(counted["value"], counted["count"].to_numpy())


def add_counts(*parts: pl.DataFrame) -> pl.DataFrame:
    """Add up counts of the same value, and sort by value."""
    if len(parts) == 1 and parts[0]["value"].is_sorted():
        return parts[0]
    # Sorting the values alone is several times faster than sorting them with their counts.
    distinct, counts = _runs(pl.concat([part["value"] for part in parts]))
    repeated = pl.concat(parts).filter(pl.col("count") != 1)
    np.add.at(counts, distinct.search_sorted(repeated["value"], "left").to_numpy(), repeated["count"].to_numpy() - 1)
    return _frame(distinct, counts)


def _runs(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    if values.dtype not in _SORTED_FASTER:
        runs = values.sort().rle().struct.unnest()
        return runs["value"], runs["len"].to_numpy().astype(np.int64)
    # What np.unique does, in half the memory where all values differ.
    # Not to_numpy(writable=True): beside an empty chunk, that hands out the caller's own memory.
    ordered = np.concatenate([chunk.to_numpy() for chunk in values.get_chunks()])
    ordered.sort()
    changes = ordered[1:] != ordered[:-1]
    if changes.all():
        return pl.Series(ordered), np.ones(len(ordered), np.int64)
    bounds = np.concatenate([[0], np.flatnonzero(changes) + 1, [len(ordered)]])
    return pl.Series(ordered[bounds[:-1]]), bounds[1:] - bounds[:-1]


def _frame(values: pl.Series, counts: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame([values.alias("value"), pl.Series("count", counts.astype(np.int64, copy=False))])


@dataclass(frozen=True)
class Tally:
    """Counts that merge. Past the memory budget, only the values that hash into one of `one_in` buckets are kept."""

    parts: tuple[pl.DataFrame, ...]
    one_in: int = 1

    @classmethod
    def of(cls, values: pl.Series, weights: pl.Series | None = None) -> "Tally":
        return cls((count_values(values, weights),))

    def merge(self, other: "Tally") -> "Tally":
        one_in = max(self.one_in, other.one_in)
        parts = self._thinned(one_in).parts + other._thinned(one_in).parts
        # Adding up only when the newcomers outweigh the total so far keeps a long run of merges linear.
        if sum(part.height for part in parts[1:]) > 4 * parts[0].height + 100_000 or len(parts) > 256:
            parts = (add_counts(*parts),)
        return Tally(parts, one_in)

    @property
    def bytes(self) -> int:
        overhead = 16 if self.parts[0]["value"].dtype in (pl.String, pl.Binary) else 0  # Polars leaves out the views
        return sum(int(part.estimated_size()) + overhead * part.height for part in self.parts)

    def smaller(self) -> "Tally":
        whole = self.added_up()
        return whole if whole.bytes < 0.8 * self.bytes else whole._thinned(self.one_in * 4)

    def added_up(self) -> "Tally":
        return Tally((self.counts(),), self.one_in)

    def counts(self) -> pl.DataFrame:
        return add_counts(*self.parts)

    def _thinned(self, one_in: int) -> "Tally":
        if one_in == self.one_in:
            return self
        return Tally(tuple(part.filter(pl.col("value").hash() <= 2**64 // one_in) for part in self.parts), one_in)


def scale_up(kept: np.ndarray, one_in: int, largest: int = 1) -> tuple[int, int]:
    """Estimate a total from the terms that thinning kept, with a 95% bound. No term can exceed `largest`."""
    variance = float(np.square(kept, dtype=float).sum()) * one_in * (one_in - 1)
    return int(kept.sum()) * one_in, round(2 * variance**0.5) + 3 * (one_in - 1) * largest
