"""Set each numeric column's suspect values apart, each under one explanation, so that no two rules report the same.

In order: missing codes, negative amounts, false zeros, pile-ups at a limit, errors.
What remains is judged for its shape.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.facts.zeros import Verdict, false_zeros
from reportgen.parse.codes import suspected_codes
from reportgen.stats.pvalues import binomial_p
from reportgen.stats.tails import cut_off, stray_times
from reportgen.stats.value_counts import ValueCounts
from reportgen.structure.default_dates import default_dates
from reportgen.structure.timeline import DAY
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column, ValueRange
from reportgen.table.table import Table

_IMPOSSIBLE = 0.02  # where more rows than this break the bounds of a name, it means something else
MOST_NEGATIVE = 0.1  # of the values; with more, the amount is a change or a balance
_LONGEST_SCALE = 15
_MOST_CODES = 4
_BATTERY = 3  # columns
_PILE = 3  # times the count of any neighbour
_STRAY = 0.01  # of the zeros
_LONE, _REMOTE = 2, 1_000  # times the range of the other values
_NEIGHBOURS = 10
_MOST_OF_A_YEAR = 300 * DAY


class Screened(Struct, kw_only=True):
    column: Column
    every: ValueCounts
    recorded: ValueCounts  # without the codes and false zeros
    rest: ValueCounts  # without everything below
    codes: list[ValueCounts] = []  # at each end that has any, as are the following
    zeros: Verdict | None = None
    negatives: list[ValueCounts] = []  # of a count or of money, where they are few
    piles: list[ValueCounts] = []
    errors: list[ValueCounts] = []
    swapped_with: Column | None = None

    @classmethod
    def of(cls, column: Column) -> "Screened":
        every = ValueCounts(column.values, column.weights)
        return cls(column=column, every=every, recorded=every, rest=every)

    @property
    def is_trimmed(self) -> bool:
        return len(self.rest) < len(self.every)

    @property
    def possible(self) -> ValueRange:
        """The recorded values, short of a sensor's stray zeros and errors so wild that one would make any mean."""
        reach, values = _REMOTE * max(abs(self.rest.low), abs(self.rest.high)), self.recorded.values
        is_wild = self.is_error(values) & ((np.abs(values) > reach) | (values == 0)) if self.errors and reach else None
        kept = values if is_wild is None else values[~is_wild]
        return ValueRange(kept[0], kept[-1])

    @property
    def reach(self) -> ValueRange | None:
        """Where it has codes or errors so far out that they would decide a fitted line: bounds short of those."""
        if not len(self.rest) or not (margin := _LONE * (self.rest.high - self.rest.low)):
            return None
        low, high, suspects = self.rest.low - margin, self.rest.high + margin, [*self.codes, *self.errors]
        is_low, is_high = any(part.low < low for part in suspects), any(part.high > high for part in suspects)
        return ValueRange(low if is_low else -np.inf, high if is_high else np.inf) if is_low or is_high else None

    def set_aside(self, lowest: int, highest: int) -> list[ValueCounts]:
        parts = [self.rest.first(lowest), self.rest.last(highest)] if lowest or highest else []
        self.rest = self.rest.without(lowest, highest)
        return [part for part in parts if len(part)]

    def set_codes_aside(self, lowest: int, highest: int) -> "Screened":
        self.codes = self.set_aside(lowest, highest)
        self.recorded = self.rest
        return self

    def is_error(self, numbers: np.ndarray) -> np.ndarray:
        return np.any([(numbers >= part.low) & (numbers <= part.high) for part in self.errors], axis=0)

    def is_suspect(self, numbers: np.ndarray) -> np.ndarray:
        return (numbers < self.rest.low) | (numbers > self.rest.high)


def spans(parts: Sequence[ValueCounts]) -> list[ValueRange]:
    return [ValueRange(part.low, part.high) for part in parts]


def within(column: Column, ranges: Sequence[ValueRange]) -> pl.Expr:
    slack = 1e-3 if column.is_date else 0  # seconds, for their rounding
    return pl.any_horizontal(column.number.is_between(low - slack, high + slack) for low, high in ranges)


@once_per_table
def screened(table: Table) -> dict[Column, Screened]:
    columns = {column: Screened.of(column).set_codes_aside(*_codes(table, column)) for column in table.measures}
    for one in columns.values():
        one.negatives = one.set_aside(_stray_negatives(one.column, one.rest), 0)
    for column, verdict in false_zeros(table, {column: one.recorded for column, one in columns.items()}).items():
        columns[column].zeros = verdict
        columns[column].set_aside(1, 0)
        columns[column].recorded = columns[column].rest
    for one in columns.values():
        if not one.column.recounted:  # approximate counts gather on some values
            one.piles = one.set_aside(_is_piled(one.rest, high=False), _is_piled(one.rest, high=True))
        if one.column.role != "clock":
            one.errors = one.set_aside(*_errors(one.column, one.rest))
    for one in [one for one in columns.values() if one.errors][:20]:
        if not one.swapped_with and (other := _swapped_with(table, one, columns)):
            one.swapped_with, other.swapped_with = other.column, one.column
    return columns


def screened_scales(table: Table) -> list[Screened]:
    """Ratings and yes/no answers that are written as numbers, without their codes."""
    scales = [column for column in table.categorical if column.type != "nominal" and column.dtype == pl.Float64]
    return [Screened.of(column).set_codes_aside(*_codes(table, column)) for column in scales if len(column.values)]


@once_per_table
def screened_dates(table: Table) -> list[Screened]:
    columns = [Screened.of(column) for column in table.columns.values() if column.is_date]
    for one in columns:
        one.set_codes_aside(*default_dates(one.every))
        lowest, highest = map(max, cut_off(one.rest), stray_times(one.rest))
        inner = one.rest.without(lowest, highest)
        # A log that starts with a few early days is not in error, so the distance must also be long in itself.
        early, late = inner.low - one.rest.low > _MOST_OF_A_YEAR, one.rest.high - inner.high > _MOST_OF_A_YEAR
        one.errors = one.set_aside(lowest * early, highest * late)
    return columns


@once_per_table
def reaches(table: Table) -> dict[Column, ValueRange]:
    every = [*screened(table).values(), *screened_dates(table)]
    return {one.column: reach for one in every if (reach := one.reach)}


def _runs_through_zero(column: Column) -> bool:
    """-1 that is about as common as the smallest counts is a return, and a stray one beside many zeros a day early."""
    if len(column.values) < _NEIGHBOURS or column.values[0] != -1 or column.values[1] > 1:
        return False
    if column.role != "count":
        return bool(column.values[1] == 0 and column.weights[0] <= _STRAY * column.weights[1])
    return bool(column.weights[0] <= 2 * column.weights[1:3].min())


def _codes(table: Table, column: Column) -> tuple[int, int]:
    lowest, highest = _kept_codes(column)
    if _runs_through_zero(column):
        return 0, highest
    if _shared_codes(table).intersection(negatives := _negative_codes(column)):
        lowest = max(lowest, len(negatives))
    return lowest or _is_lone_pile(column, high=False), highest or _is_lone_pile(column, high=True)


def _is_lone_pile(column: Column, high: bool) -> bool:
    """One value on many rows, far beyond all others, is no limit that they run into. A flat fee may be real."""
    if len(column.values) < _NEIGHBOURS / 2 or column.role == "money" or column.recounted:
        return False
    lone, nearest, farthest = column.values[[-1, -2, 0] if high else [0, 1, -1]]
    if abs(lone - nearest) >= _REMOTE * abs(nearest - farthest) and lone:
        return bool(column.weights[-1 if high else 0] >= _NEIGHBOURS)
    is_far = abs(lone - nearest) >= _LONE * abs(nearest - farthest)
    return bool(is_far) and _is_piled(ValueCounts(column.values, column.weights), high)


@once_per_table
def _shared_codes(table: Table) -> set[float]:
    """Negative numbers that stand apart in several columns, as -1 for a refusal does below scales that start at 1."""
    witnesses: Counter[float] = Counter()
    for column in table.columns.values():
        if negatives := _negative_codes(column):
            is_scale = column.distinct <= _LONGEST_SCALE and column.is_whole and column.values[len(negatives)] == 1
            witnesses.update(negatives if is_scale or _kept_codes(column)[0] else [])
    return {code for code, columns in witnesses.items() if columns >= _BATTERY}


def _negative_codes(column: Column) -> list[float]:
    """Its negative values, if they are few and whole, and are not the lower half of a scale such as -2 to 2."""
    if column.dtype != pl.Float64 or column.private or column.meaning.signed:
        return []
    negatives = column.values[: column.values.searchsorted(0)]
    if not 0 < len(negatives) <= min(_MOST_CODES, len(column.values) - 2) or negatives[0] == -column.values[-1]:
        return []
    runs_into_zero = len(negatives) > 1 and negatives[-1] == -1 and column.values[len(negatives)] == 0
    return [] if runs_into_zero or (negatives % 1).any() else negatives.tolist()


def _stray_negatives(column: Column, values: ValueCounts) -> int:
    if column.role not in ("count", "money") or column.meaning.signed or not len(values) or values.low >= 0:
        return 0
    if values.high <= 0:
        return 0  # discounts may be written with their sign
    return int(values.values.searchsorted(0)) if values.rows_below(0) <= MOST_NEGATIVE * values.rows else 0


def _kept_codes(column: Column) -> tuple[int, int]:
    """How many distinct values at the low end and at the high end look like missing codes but are still in the data."""
    values = column.values
    if codes := suspected_codes(column.counts, column.name):
        return sum(code.value < 0 for code in codes), sum(code.value > 0 for code in codes)
    # Questionnaires put 7, 8 and 9 after a scale of a few steps.
    if 3 <= len(values) <= 10 and values[-1] == 9 and values[0] in (0, 1):
        steps = int(np.count_nonzero(values == values[0] + np.arange(len(values))))
        after = values[steps:]
        apart = steps >= 2 and len(after) and after[0] >= max(7, values[steps - 1] + 2) and column.is_whole
        if apart and column.weights[-1] >= 3 and column.weights[steps - 1] >= max(5, column.count / 30):
            return 0, len(after)
    return 0, 0


def _is_piled(values: ValueCounts, high: bool) -> bool:
    if len(values) < 2 * _NEIGHBOURS or (not high and values.low in (0, 1)):  # where counts and amounts begin
        return False
    counts = values.counts[::-1] if high else values.counts
    pile = int(counts[0])
    if pile < max(5, 0.001 * values.rows) or (high and values.high == 0):
        return False
    # Round numbers attract answers, so the pile must also beat the other round numbers near it.
    near = values.high / 4 * 3 + values.low / 4 if high else values.low / 4 * 3 + values.high / 4
    within = int(np.searchsorted(values.values, near))
    reach = min(len(values) - within if high else within, len(values) // 4)
    rival = int(counts[1 : max(reach, min(len(values) // 3, _NEIGHBOURS) + 1)].max())
    return pile >= _PILE * rival and binomial_p(pile, pile + rival, 0.5) < 0.01


def _errors(column: Column, values: ValueCounts) -> tuple[int, int]:
    """How many distinct values are wrong at the low end, and at the high end."""
    lowest, highest = cut_off(values)
    if column.role != "money" and len(values) > _NEIGHBOURS and values.low == 0 and 2 * values.counts[0] > values.rows:
        highest = cut_off(values.without(1))[1]  # the zeros leave the other values no spread to be judged by
    if lowest and column.meaning.signed and -2 * values.high < values.low < 0:
        lowest = 0
    below, above = _impossible(column, values)
    return max(lowest, below), max(highest, above, _past_a_hundred(column, values))


def _past_a_hundred(column: Column, values: ValueCounts) -> int:
    """Percentages under any name: their rows stop short at 100, but for a very few."""
    if values.low < 0 or not 100 < values.high < 200 or column.role == "money":
        return 0
    to_90, to_95, to_100 = values.rows_below(np.nextafter([90.0, 95.0, 100.0], np.inf)).tolist()
    last, beyond = to_100 - to_95, values.rows - to_100
    fading = 0.7 * min(last / max(to_95 - to_90, 1), 1)  # rows that a mere tail has beyond, for each in the last step
    abrupt = beyond <= max(0.005 * values.rows, 1) and last > 10 * beyond
    if abrupt and binomial_p(last, last + beyond, 1 / (1 + fading)) < 1e-3:
        return int(np.count_nonzero(values.values > 100))
    return 0


def _impossible(column: Column, values: ValueCounts) -> tuple[int, int]:
    low, high = column.meaning.low, column.meaning.high
    if low <= values.low and values.high <= high:
        return 0, 0
    start, stop = int(np.searchsorted(values.values, low)), int(np.searchsorted(values.values, high, "right"))
    inside = values.without(start, len(values) - stop)
    if values.rows - inside.rows > max(_IMPOSSIBLE * values.rows, 1) or inside.rows < 10:
        return 0, 0
    # Where the values run smoothly across a bound, it is not theirs: an age in days, or a percent change.
    p5, p95 = inside.at(0.05, 0.95)
    below = start > 0 and (values.counts[:start].sum() * 3 < inside.rows_below(-values.low) or p5 > (p95 - p5) / 20)
    above = stop < len(values) and values.values[stop] - inside.high > (p95 - p5) / 4
    return start * bool(below), (len(values) - stop) * bool(above)


def _swapped_with(table: Table, one: Screened, columns: dict[Column, Screened]) -> Screened | None:
    """The column that holds, in the rows with errors, a value fit for this one, while its own value stands here."""
    numbers = table.sample.numbers(one.column)
    rows = np.flatnonzero(one.is_error(numbers))
    if not len(rows):
        return None
    here, (low, high) = numbers[rows], one.rest.at(0.01, 0.99)
    for other in columns.values():
        if other is one or other.swapped_with or not other.rest.low <= here.min() <= here.max() <= other.rest.high:
            continue
        there = table.sample.numbers(other.column)[rows]
        q1, q3 = other.rest.at(0.25, 0.75)
        odd = (there < q1 - 3 * (q3 - q1)) | (there > q3 + 3 * (q3 - q1))
        usual_there = q1 - 1.5 * (q3 - q1) <= here.min() and here.max() <= q3 + 1.5 * (q3 - q1)
        if usual_there and np.all(odd & (there >= low) & (there <= high)):
            if there.min() > q3:
                other.errors += other.set_aside(0, int(np.count_nonzero(other.rest.values >= there.min())))
            elif there.max() < q1:
                other.errors += other.set_aside(int(np.count_nonzero(other.rest.values <= there.max())), 0)
            return other
    return None
