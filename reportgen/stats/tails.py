"""Tell values that a gap cuts off from those that end a long tail.

In a tail that fades exponentially, the gap below the k-th largest value, times k, is an exponential variable with the
same mean at every k. So the values inside a gap say how wide a gap to expect. A long-tailed amount is judged on the log
scale, which allows for tails as heavy as a power law.
"""

import math
from typing import NamedTuple

import numpy as np

from reportgen.stats.moments import safe_scale
from reportgen.stats.value_counts import ValueCounts

_FEW = 0.02  # up to this share of rows, a gap of _WIDE will do
_MOST = 0.1  # and up to this, one of _VERY_WIDE; more rows are a group of their own
_WIDE, _VERY_WIDE = 0.65, 2.0  # in widths of the range of the other values
_CHANCE, _CHANCE_IF_NARROW = 1e-4, 1e-7  # narrow is under 0.9 widths
_TIMES, _MANY_TIMES = 3, 10  # the same two gaps as ratios, at the end of a long tail
_NEIGHBOURS = 50
_FEWEST_OTHERS = 8
_LONG_TAILED, _STILL_SKEWED = 1.0, 0.5  # skewness
FAR = 3  # IQRs beyond a quartile
MOST_OUTLYING = 0.05  # more rows beyond the fences are a group or a tail, and not a few odd cases
_CLEAR = 0.4  # of the range of the others lies between them and the farthest
_STRAY, _BREAK = 0.01, 0.2  # of the rows, beyond a gap of that much of the period
_LAST_TIMES = 10  # before the gap, which show whether the records end or only thin out
_NOTICEABLE = 1.1  # times the standard deviation without the outliers


class FarOut(NamedTuple):
    parts: list[ValueCounts]  # at each end that has any
    inner: ValueCounts

    @property
    def is_tail(self) -> bool:
        """Many values that follow on from the others without a break."""
        inner, many = self.inner, max(self.parts, key=lambda part: part.rows)
        return many.rows > 10 and max(many.low - inner.high, inner.low - many.high) <= 0.1 * (inner.high - inner.low)


def far_out(every: ValueCounts, skewed: bool) -> FarOut | None:
    """A few values far beyond the quartiles, where they weigh on the spread."""
    q1, q3 = every.at(0.25, 0.75)
    low, high = q1 - FAR * (q3 - q1), q3 + FAR * (q3 - q1)
    if skewed:  # a long tail is always far out, so only a value that dwarfs the whole tail is news
        low, high = -math.inf, max(high, _TIMES * float(every.values[-2]))
    if q1 == q3 or (low <= every.low and every.high <= high):
        return None
    lowest, highest = int(every.values.searchsorted(low)), len(every) - int(every.values.searchsorted(high, "right"))
    inner = every.without(lowest, highest)
    if every.rows - inner.rows > max(MOST_OUTLYING * every.rows, 2) or not every.std >= _NOTICEABLE * inner.std > 0:
        return None
    if max(inner.low - every.low, every.high - inner.high) < _CLEAR * (inner.high - inner.low):
        return None
    return FarOut([part for part in (every.first(lowest), every.last(highest)) if len(part)], inner)


def has_long_tail(every: ValueCounts, skewness: float) -> bool:
    """Whether the skewness is beyond chance, and is more than the work of a few outliers."""
    error = math.sqrt(6 / (every.rows + 10))  # of the skewness of a normal sample
    if abs(skewness) < 4 * error:
        return False
    few, ends = every.condensed(2_000), max(0.025, 2 / every.rows)
    low, high = few.position((ends, 1 - ends)).tolist()
    still_skewed = math.copysign(1, skewness) * few.without(low, len(few) - 1 - high).skewness >= _STILL_SKEWED + error
    if still_skewed or not (far := far_out(every, skewed=False)):
        return True
    return far.is_tail


def cut_off(every: ValueCounts) -> tuple[int, int]:
    """How many distinct values are cut off at the low end, and at the high end."""
    if every.rows <= _FEWEST_OTHERS or len(every) < 5:
        return 0, 0
    if every.counts[0] > 0.25 * every.rows:  # as with an amount that is often nothing: the others set the scale
        others = every.without(1)
        return 0, _at_one_end(others, high=True) if others.rows >= 30 else 0
    if every.values[usual := int(every.counts.argmax())] == 0 and every.counts[usual] > 0.5 * every.rows:
        below, above = every.first(usual), every.without(usual + 1)  # and likewise beside some refunds
        if below.rows >= 30 and above.rows >= 30:
            return _at_one_end(below, high=False), _at_one_end(above, high=True)
    high = _at_one_end(every, high=True)
    return _at_one_end(every.without(highest=high), high=False), high


def stray_times(every: ValueCounts) -> tuple[int, int]:
    """How many distinct times lie beyond a break at each end. Records stop abruptly, so a modest gap will do."""
    if len(every) < 2 * _NEIGHBOURS:
        return 0, 0
    first, last = every.position((_STRAY, 1 - _STRAY)).tolist()
    span = every.values[last] - every.values[first]

    def beyond_break(inwards: np.ndarray, most: int) -> int:
        gaps = np.abs(np.diff(inwards[: most + 1]))
        for at in np.flatnonzero(gaps >= _BREAK * span)[::-1].tolist():
            if gaps[at] >= _MANY_TIMES * np.ptp(inwards[at + 1 : at + 1 + _LAST_TIMES]):
                return at + 1
        return 0

    return beyond_break(every.values, first), beyond_break(every.values[::-1], len(every) - 1 - last)


def _at_one_end(every: ValueCounts, high: bool) -> int:
    few, most = (max(share * every.rows, 1 if every.rows < 30 else 3) / every.rows for share in (_FEW, _MOST))
    inner, opposite = every.position((1 - most, most) if high else (most, 1 - most)).tolist()
    tail = every.values[inner:] if high else every.values[: inner + 1]
    scale = safe_scale(max(-every.low, every.high))
    tail, opposite = tail / scale, every.values[opposite] / scale
    gaps, edges = np.diff(tail), tail[:-1] if high else tail[1:]
    wide = gaps >= _WIDE * np.abs(edges - opposite)
    if not high:  # a positive amount cannot fall far, so its gap is wide as a ratio
        wide |= (edges > 0) & (tail[:-1] < edges / 4)
    places = np.flatnonzero(wide)
    for distinct in (len(gaps) - places if high else places[::-1] + 1)[:5].tolist():  # innermost first
        apart = every.last(distinct) if high else every.first(distinct)
        others = every.without(highest=distinct) if high else every.without(distinct)
        needed = _WIDE if apart.rows <= few * every.rows + 0.5 else _VERY_WIDE
        if others.rows >= _FEWEST_OTHERS and len(others) >= 4 and _is_cut_off(apart, others, high, needed, scale):
            return distinct
    return 0


def _is_cut_off(apart: ValueCounts, others: ValueCounts, high: bool, needed: float, scale: float) -> bool:
    nearest, edge = (apart.low, others.high) if high else (apart.high, others.low)
    far_side = others.at(_FEW if high else 1 - _FEW)[0]
    gap, width = abs(nearest / scale - edge / scale), abs(edge / scale - far_side / scale)
    step = max(others.resolution / scale, 1e-300)
    wide_as_ratio = (
        not high
        and edge > 0
        and nearest < edge / 4
        and (far_side < 10 * edge or (nearest < 0 and others.skewness > 0.5))
    )
    if gap < 4 * step or (gap < needed * width and not wide_as_ratio):
        return False
    narrow = gap < 0.9 * width and not wide_as_ratio
    if narrow and apart.rows > 10 * len(apart):  # a slip does not repeat so often
        return False
    # Rounded values tie by chance. Other ties are one measurement on many rows, which is no more evidence than one.
    rounded = len(others) * step >= width / 3
    count = int(np.clip((others.rows if rounded else len(others)) // 3, 4, _NEIGHBOURS))
    if rounded:
        ranks = np.arange(count + 1) / (others.rows - 1)
        neighbours = others.values[others.position(1 - ranks if high else ranks)] / scale
    else:
        neighbours = (others.values[::-1] if high else others.values)[: count + 1] / scale
    by_chance = _chance(neighbours, nearest / scale, len(apart), step)
    most_chance = _CHANCE_IF_NARROW if narrow else _CHANCE
    if by_chance >= most_chance:
        return False
    sign = 1 if high else -1
    if sign * others.skewness > _LONG_TAILED:
        if high and 0 < nearest < edge * (_TIMES if needed == _WIDE else _MANY_TIMES):
            return False
        origin = 0.0 if sign * neighbours[-1] > 0 else far_side / scale - sign * step
        logs = np.log(np.maximum(sign * (np.append(neighbours, nearest / scale) - origin), step))
        by_chance = _chance(logs[:-1], logs[-1], len(apart), step / max(abs(neighbours[0] - origin), step))
    return by_chance < _CHANCE


def _chance(neighbours: np.ndarray, nearest: float, apart: int, step: float) -> float:
    """Of a gap this wide beyond `neighbours`, which run inwards from it."""
    count = len(neighbours) - 1
    distances = np.abs(neighbours - neighbours[-1])
    usual = max((float(distances.sum()) + apart * float(distances[0])) / count, step)
    return math.exp(-count * math.log1p(apart * abs(nearest - float(neighbours[0])) / usual / count))
