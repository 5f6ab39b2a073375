"""Distinct values with their counts."""

import heapq
from typing import TypeVar

import numpy as np
import polars as pl
from msgspec import Struct

Name = TypeVar("Name")

_FEWEST_THINNED = 8_000  # below this, a further pass would take as much room as thinning saves
_PART_BYTES, _COUNT_BYTES = 1_000, 8
_GLANCE = 2_000  # values
_MOSTLY = 0.75
_MANY_TEXTS = 50_000
_SORTED_FASTER = (pl.Float64, pl.Int64, pl.UInt64, pl.Datetime)  # numpy's vectorised sort beats hashing


def count_values(values: pl.Series, weights: pl.Series | None = None) -> pl.DataFrame:
    """The columns `value` and `count`, in no particular order, leaving out nulls."""
    if weights is not None:
        return pl.DataFrame({"value": values, "count": weights}).drop_nulls("value").group_by("value").sum()
    values = values.drop_nulls() if values.has_nulls() else values
    if values.dtype in _SORTED_FASTER:
        return _frame(*_runs(values))
    counted = values.alias("value").value_counts()
    return _frame(counted["value"], counted["count"].to_numpy())


def add_counts(*parts: pl.DataFrame) -> pl.DataFrame:
    """Add up counts of the same value, and sort by value. In a part without counts, each row counts once."""
    first = parts[0]
    if len(parts) == 1 and first.width > 1 and first.height <= _GLANCE and first["value"].n_unique() == first.height:
        ordered = first[first["value"].arg_sort()]
        return _frame(ordered["value"].set_sorted(), ordered["count"].to_numpy())
    # Sorting the values alone is several times faster than sorting them with their counts.
    distinct, counts = _runs(pl.concat([part["value"] for part in parts], rechunk=False))
    if counted := [part for part in parts if part.width > 1]:
        values, weights = pl.concat(counted, rechunk=False).get_columns()
        is_repeated = weights != 1
        if is_repeated.any():
            places = positions(values.filter(is_repeated), distinct)
            np.add.at(counts, places, weights.filter(is_repeated).to_numpy() - 1)
    return _frame(distinct, counts)


def positions(values: pl.Series, ordered: pl.Series) -> np.ndarray:
    """Where each value stands, or would stand, among sorted ones."""
    if values.dtype in _SORTED_FASTER:
        return np.searchsorted(ordered.to_physical().to_numpy(), values.to_physical().to_numpy())
    return ordered.search_sorted(values, "left").to_numpy()


def _runs(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    if values.dtype not in _SORTED_FASTER:
        runs = (_sorted_text(values) if values.dtype == pl.String else values.sort()).rle().struct.unnest()
        return runs["value"].set_sorted(), runs["len"].to_numpy().astype(np.int64)
    # Not to_numpy(writable=True): beside an empty chunk, that hands out the caller's own memory.
    chunks = (values.cast(pl.Int64) if values.dtype == pl.Datetime else values).get_chunks()
    numbers = np.concatenate([chunk.to_numpy() for chunk in chunks])
    distinct, counts = _binned(numbers) or _sorted_runs(numbers)
    return pl.Series(distinct).cast(values.dtype), counts


def _binned(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Whole numbers in a narrow range, as most are, need no sorting."""
    if not len(numbers):
        return None
    least, most = numbers.min().item(), numbers.max().item()
    if not (most - least < len(numbers) and abs(least) < 2**31 and least % 1 == most % 1 == 0):
        return None
    whole = numbers.astype(np.int64)
    if (whole != numbers).any():
        return None
    whole -= int(least)
    counts = np.bincount(whole)
    found = np.flatnonzero(counts)
    return found + int(least), counts[found]


def _sorted_runs(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What np.unique does, in place, and so in half the memory where all values differ."""
    numbers.sort()
    changes = numbers[1:] != numbers[:-1]
    if changes.all():
        return numbers, np.ones(len(numbers), np.int64)
    bounds = np.flatnonzero(np.concatenate([[True], changes, [True]]))
    return numbers[bounds[:-1]], bounds[1:] - bounds[:-1]


def _sorted_text(texts: pl.Series) -> pl.Series:
    """Sorted text points all over memory. Adding "" copies it in its new order, which is far faster to search."""
    if len(texts) > _MANY_TEXTS:  # their first eight bytes, read as a number, sort several times faster
        texts = texts.rechunk()
        leading = texts.cast(pl.Binary).bin.head(8).bin.reinterpret(dtype=pl.UInt64, endianness="big")
        texts = texts.gather(np.argsort(leading.fill_null(0).to_numpy())) + ""
        if texts.is_sorted():
            return texts
    return texts.sort() + ""


def _seldom_repeat(values: pl.Series) -> bool:
    """Then counting a batch would save no room. Many numbers are sorted sooner than they are glanced at."""
    if len(values) <= 2 * _GLANCE:
        return values.n_unique() > _MOSTLY * len(values)
    return values.dtype == pl.String and values.gather_every(len(values) // _GLANCE).is_unique().all()


def _frame(values: pl.Series, counts: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame([values.alias("value"), pl.Series("count", counts.astype(np.int64, copy=False))])


class Tally(Struct, frozen=True):
    """Counts that merge. Past the memory budget, only the values that hash into one of `one_in` buckets are kept."""

    parts: tuple[pl.DataFrame, ...]  # added up late, so that a long run of merges does not sort again and again
    one_in: int
    length: int  # of all parts, among which a value may recur
    bytes: int
    is_added_up: bool = False  # one part, sorted, with each value once

    @classmethod
    def of(cls, values: pl.Series, weights: pl.Series | None = None) -> "Tally":
        if weights is None and _seldom_repeat(values := values.drop_nulls() if values.has_nulls() else values):
            return cls.holding(values.to_frame("value"))
        is_added_up = weights is None and values.dtype in _SORTED_FASTER
        return cls.holding(count_values(values, weights), is_added_up=is_added_up)

    @classmethod
    def holding(cls, counts: pl.DataFrame, one_in: int = 1, *, is_added_up: bool = False) -> "Tally":
        views = 16 if counts.dtypes[0] in (pl.String, pl.Binary) else 0  # which Polars leaves out of its estimate
        size = int(counts["value"].estimated_size()) + (views + _COUNT_BYTES) * counts.height + _PART_BYTES
        return cls((counts,), one_in, counts.height, size, is_added_up)

    @property
    def is_counted(self) -> bool:
        """No part is bare values."""
        return all(part.width > 1 for part in self.parts)

    def merge(self, other: "Tally") -> "Tally":
        one_in = max(self.one_in, other.one_in)
        left, right = self.thinned(one_in), other.thinned(one_in)
        merged = Tally(left.parts + right.parts, one_in, left.length + right.length, left.bytes + right.bytes)
        return merged.added_up() if len(merged.parts) >= 32 and merged.length < 2_000 * len(merged.parts) else merged

    def added_up(self) -> "Tally":
        return self if self.is_added_up else Tally.holding(add_counts(*self.parts), self.one_in, is_added_up=True)

    def counts(self) -> pl.DataFrame:
        return self.added_up().parts[0]

    def thinned(self, one_in: int) -> "Tally":
        if one_in == self.one_in:
            return self
        kept = [part.filter(part["value"].hash() <= 2**64 // one_in) for part in self.parts]
        return Tally.holding(add_counts(*kept), one_in, is_added_up=True)


def fitted(tallies: dict[Name, Tally], budget: int) -> dict[Name, Tally]:
    """Thin the largest tallies until all fit, with room to grow."""
    if sum(tally.bytes for tally in tallies.values()) <= budget:
        return tallies
    large = {name: tally.added_up() for name, tally in tallies.items() if tally.length >= _FEWEST_THINNED}
    tallies = tallies | large
    excess = sum(tally.bytes for tally in tallies.values()) - 0.75 * budget
    queue = [(-tally.bytes, place, name) for place, (name, tally) in enumerate(large.items())]
    heapq.heapify(queue)
    while excess > 0 and queue:
        _, place, name = heapq.heappop(queue)
        if (tally := tallies[name]).length >= _FEWEST_THINNED:
            tallies[name] = thinner = tally.thinned(tally.one_in * 4)
            excess -= tally.bytes - thinner.bytes
            heapq.heappush(queue, (-thinner.bytes, place, name))
    return tallies


def scale_up(kept: np.ndarray, one_in: int, largest: int = 1) -> tuple[int, int]:
    """Estimate a total from the terms that thinning kept, with a 95% bound. No term can exceed `largest`."""
    if one_in == 1:
        return int(kept.sum()), 0
    variance = float(np.square(kept, dtype=float).sum()) * one_in * (one_in - 1)
    return int(kept.sum()) * one_in, round(2 * variance**0.5) + 3 * (one_in - 1) * largest
