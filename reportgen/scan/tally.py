"""Distinct values with their counts."""

from dataclasses import dataclass

import numpy as np
import polars as pl


def count_values(values: pl.Series, weights: pl.Series | None = None) -> pl.DataFrame:
    """The columns `value` and `count`, in no particular order, leaving out nulls."""
    if weights is not None:
        return pl.DataFrame({"value": values, "count": weights}).drop_nulls("value").group_by("value").sum()
    values = values.drop_nulls()
    if values.dtype in (pl.Float64, pl.UInt64):  # numpy's vectorised sort beats hashing
        distinct, counts = np.unique(values.to_numpy(), return_counts=True)
        return pl.DataFrame([pl.Series("value", distinct), pl.Series("count", counts)])
    counted = values.alias("value").value_counts()
    return pl.DataFrame([counted["value"], counted["count"].cast(pl.Int64)])


def add_counts(*parts: pl.DataFrame) -> pl.DataFrame:
    """Add up counts of the same value, and sort by value."""
    if len(parts) == 1:
        return parts[0] if parts[0]["value"].is_sorted() else parts[0].sort("value")
    return pl.concat(parts).sort("value").group_by("value", maintain_order=True).sum()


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
        whole = Tally((self.counts(),), self.one_in)
        return whole if whole.bytes < 0.8 * self.bytes else whole._thinned(self.one_in * 4)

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
