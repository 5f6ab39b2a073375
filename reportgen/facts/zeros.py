"""Tell zeros that stand for "not measured" from zeros that mean none."""

from typing import Literal, NamedTuple

import numpy as np

from reportgen.facts.conditions import best_condition
from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.stats.linear import percentile
from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.stats.ranks import spearman
from reportgen.stats.value_counts import ValueCounts
from reportgen.table.column import Column
from reportgen.table.table import Table

Verdict = Literal["false", "doubtful"]

_FEWEST_LEVELS = 10
_MOST_EXPLAINED = 30
_APART, _THIN, _CLEAR = 0.15, 0.05, 0.015  # of the other values lie near zero
RARE = 0.05  # of the rows
CLOSE = 0.8  # Spearman, without the zeros
_MOST_CONTRADICTED = 0.2  # of the rows are zero; with more, "none" is an ordinary value
_FEWEST_ROWS = 100
_MOST_STARS = 10
_SELDOM = 0.02


class Contradiction(NamedTuple):
    witness: Column
    above: float  # its median where the other number is not zero


def contradiction(table: Table, column: Column) -> Contradiction | None:
    """A number that rises closely with this one, and is high beside its zeros as it is not beside its least values."""
    numeric, zeros = table.pairs.numeric, table.stats(column).zeros
    if not 0 < zeros <= _MOST_CONTRADICTED * column.count or column.values[0] < 0 or column not in numeric:
        return None
    links = np.nan_to_num(table.pairs.spearman.values[numeric.index(column)])
    links[numeric.index(column)] = 0
    witness = numeric[int(links.round(9).argmax())]
    if (
        links.max() < CLOSE / 2
        or witness.meaning.is_position
        or min(column.distinct, witness.distinct) < _FEWEST_LEVELS
    ):
        return None
    own, other = table.sample.numbers(column), table.sample.numbers(witness)
    zero, positive = (own == 0) & np.isfinite(other), (own > 0) & np.isfinite(other)
    if positive.sum() < _FEWEST_ROWS:
        return None
    above = float(np.quantile(other[positive], 0.5, method="lower"))
    least = positive & (own <= np.quantile(own[positive], 0.1))
    usual, high = (np.count_nonzero(other[least] > above) + 1) / least.sum(), np.count_nonzero(other[zero] > above)
    if high < 5 or high < 10 * min(usual, _SELDOM) * zero.sum() or usual > _SELDOM + 1 / least.sum():
        return None
    is_sure = convincing(binomial_p(int(high), int(zero.sum()), usual), len(numeric))
    if (
        not is_sure
        or not spearman(own[positive], other[positive]) >= CLOSE
        or _means_none(table, column, [column, witness])
    ):
        return None
    return Contradiction(witness, above)


def false_zeros(table: Table, values: dict[Column, ValueCounts]) -> dict[Column, Verdict]:
    """The columns whose least value is a zero that their other values never come near."""
    if any(value.strip("+-0.,") == "" for value in table.options.keep_value):
        return {}
    near = {column: _share_near_zero(column, every) for column, every in values.items()}
    apart = [column for column, share in near.items() if share <= _APART]
    verdicts = {column: verdict for column in apart if (verdict := _verdict(column, values[column], near[column]))}
    real = {column for column in list(verdicts)[:_MOST_EXPLAINED] if _means_none(table, column, apart)}
    verdicts = {column: verdict for column, verdict in verdicts.items() if column not in real}
    # A table that writes 0 for "not measured" in some columns does so in others, and often in the same rows.
    sure = [column for column, verdict in verdicts.items() if verdict == "false"]
    if len(sure) >= 2:
        unmeasured = (table.sample.matrix(sure) == 0).any(axis=1)
        for column in apart:
            zero = table.sample.numbers(column) == 0
            along = unmeasured.sum() >= 10 and zero[unmeasured].mean() >= max(0.6, 1.5 * zero.mean())
            alike = along or column.meaning.zero == "impossible"
            if alike and column not in real and column.meaning.zero != "usual" and zero.mean() <= 0.6:
                verdicts[column] = "false"
    # Gifts and transfers among sales, or prices that were not given. Nominal prices lie near them, so no gap shows.
    free = [c for c, every in values.items() if _is_price(c) and _is_often_zero(every) and c not in apart]
    verdicts |= {
        column: "doubtful" for column in apart if _is_unrated(column, values[column]) and column not in verdicts
    }
    verdicts |= {column: "doubtful" for column in free if not _means_none(table, column, free)}
    return {column: verdicts[column] for column in values if column in verdicts}


def _is_unrated(column: Column, every: ValueCounts) -> bool:
    """Stars start at one, so a listing without reviews has no rating rather than the worst."""
    is_of_stars = every.values[1] >= 1 and every.high <= _MOST_STARS
    return bool(is_of_stars) and has_word("headline", words(column.name)[-1:], "opinion")


def _is_price(column: Column) -> bool:
    return column.role == "money" and has_word("roles", words(column.name), "price")


def _is_often_zero(every: ValueCounts) -> bool:
    return len(every) > _FEWEST_LEVELS and every.low == 0 and RARE < every.counts[0] / every.rows <= 1 / 2


def _verdict(column: Column, every: ValueCounts, near: float) -> Verdict | None:
    share, others = every.counts[0] / every.rows, every.without(1)
    one_sd_below, median = others.at(0.16, 0.5)
    compact = one_sd_below >= 0.64 * median  # zero lies nearly three standard deviations below the middle
    if column.meaning.zero == "impossible" and share <= 0.6:
        return "false" if compact else "doubtful"
    if _is_price(column) and share <= RARE and others.rows >= _FEWEST_ROWS and others.at(0.001)[0] >= median / 10:
        return "doubtful"  # prices are skewed, but where none is cheap, none is likely to be free
    if _is_price(column) and _is_often_zero(every):
        return "doubtful"
    if near > _THIN or others.rows < 30 or others.low < 3 * others.resolution or not compact:
        return None
    if others.counts.max() > others.rows / 2:
        return None  # a setting or a code, whose values are compact only because most are the same
    if share <= RARE and near <= _CLEAR:
        if column.meaning.zero != "usual" and not column.meaning.additive:
            return "false"
        return "doubtful" if others.low >= median / 6 and every.counts[0] > 1 else None
    if share <= 0.35 and others.low >= median / 4 and column.meaning.zero != "usual":
        return "doubtful"  # so many zeros are as often "none", unless other columns bear the suspicion out
    return None


def _share_near_zero(column: Column, every: ValueCounts) -> float:
    """Of the other values, below a third of their median; 1 where zero is simply where they start."""
    if len(every) <= _FEWEST_LEVELS or every.low != 0 or column.role == "count":
        return 1.0
    if every.high in (1, 10) and every.counts[-1] > every.counts[-2]:  # a score that reaches both ends of its scale
        return 1.0
    others = every.without(1)
    [median] = others.at(0.5)
    if others.low < 2 * percentile(np.diff(others.values[:6]), 0.5):
        return 1.0
    zeros, next_to_zero = int(every.counts[0]), int(others.rows_below(median / 8))
    return int(others.rows_below(median / 3)) / others.rows if zeros > next_to_zero else 1.0


def _means_none(table: Table, column: Column, suspects: list[Column]) -> bool:
    """Another column says that there is nothing to measure in those rows, as "no garage" does for a garage's area."""
    zero = table.sample.numbers(column) == 0
    if zero.sum() < 5:
        return False
    for other in table.categorical:
        if other.missing and np.count_nonzero(table.sample.missing(other) != zero) <= 0.1 * zero.sum():
            return True
    condition = best_condition(table, zero, suspects, 0.8)
    return condition is not None and (column.meaning.zero != "impossible" or condition.holds == "is 0")
