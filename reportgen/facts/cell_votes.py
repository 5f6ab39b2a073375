"""Approximate functional dependencies, and the cells that the other rows of their group outvote.

`dependence` tells which public columns say the same. This search also takes private columns, and expects errors.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.facts.agreement import FEWEST_GROUPS, TENDS_TO_FOLLOW, Disagreement, disagreement, reported_on
from reportgen.scan.sampling import ROW
from reportgen.stats.ballots import Ballot
from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.stats.selection import strongest
from reportgen.table.cell_text import among, are_slips, marks
from reportgen.table.column import Column
from reportgen.table.table import Table

MOST_EXCEPTIONS = 0.15  # of the mistakes that guessing the commonest value would make
MOST_IN_SMALL_GROUPS = 0.01  # these cannot show whether exceptions fall at random
MAJORITY = 3  # times the rows that it outvotes

_MOST_TRIED, _TRIED_PER_COLUMN, _VOTES_PER_COLUMN = 200, 5, 3
_SMALL_GROUP = 3  # rows, on average
_CLUSTERED = 1.5  # times the dispersion of chance
_BYTES_PER_GROUP = 100
_MIX = 0x9E3779B97F4A7C15  # any large odd number

Pair = tuple[Column, Column]  # the one that is given, and the one that follows it


class Vote(Struct, dict=True):
    """How `given` fixes `column`. The arrays hold marks: see `cell_text`."""

    given: Column
    column: Column
    groups: np.ndarray  # those that have a winner
    winners: np.ndarray
    outvoted: np.ndarray  # pairs of a group and a value
    fillable: np.ndarray  # groups whose blanks the winner can fill
    strength: float
    is_plurality: bool  # among sources that describe one thing, where no rule has to hold

    @cached_property
    def _pair(self) -> pl.Expr:
        return marks(self.given) * pl.lit(_MIX, pl.UInt64) + marks(self.column)

    @cached_property
    def objects(self) -> pl.Expr:
        return among(self._pair, self.outvoted)

    @cached_property
    def vouches(self) -> pl.Expr:
        return among(self._pair, _paired(self.groups, self.winners))

    @cached_property
    def winner(self) -> pl.Expr:
        return marks(self.given).replace_strict(self.groups, self.winners, default=None, return_dtype=pl.UInt64)

    @cached_property
    def fills(self) -> pl.Expr:
        return self.column.expr.is_null() & among(marks(self.given), self.fillable)


def _paired(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return groups * np.uint64(_MIX) + values


class _Counted(NamedTuple):
    ballot: Ballot
    with_blanks: np.ndarray  # groups

    @classmethod
    def of(cls, counts: pl.DataFrame) -> "_Counted":
        group, value, is_blank, rows = (cells.to_numpy() for cells in counts)
        return cls(Ballot(group[~is_blank], value[~is_blank], rows[~is_blank]), group[is_blank])


def each_once(table: Table) -> pl.DataFrame:
    """The sample, in which a row has one vote whatever its weight."""
    frame = table.sample.frame
    return frame.filter(pl.col(ROW).is_first_distinct()) if table.options.weight else frame


def votes(table: Table, thorough: bool) -> list[Vote]:
    """The strongest first. Rows that outgrew memory are read again only if `thorough`; else the sample stands in."""
    sample = each_once(table)
    screen = disagreement(table, sample)
    reported = reported_on(table, sample, screen)
    pairs, tried = _promising(screen, reported), screen.share.size
    counted = map(_Counted.of, _count(_keys(pairs), sample))

    def decide(pair: Pair, counts: _Counted) -> Vote | None:
        return _by_plurality(*pair, counts) if pair[0] in reported else _by_rule(table, *pair, counts, tried)

    found = _strongest_of_each(filter(None, map(decide, pairs, counted)))
    if sample.height == table.stored_rows or not (thorough or table.stored):
        return found
    fit = np.cumsum([vote.given.distinct * _BYTES_PER_GROUP for vote in found]) <= table.budget
    if not fit.all():
        table.journal.limit("Some dependencies have too many groups to count, and are checked in the sample only.")
    if not (pairs := [(vote.given, vote.column) for vote in found[: fit.sum()]]):
        return found
    in_full = table.fold(partial(_count, _keys(pairs)), _added, {column for pair in pairs for column in pair})
    return _strongest_of_each([*filter(None, map(decide, pairs, map(_Counted.of, in_full))), *found[len(pairs) :]])


def _strongest_of_each(found: Iterable[Vote]) -> list[Vote]:
    """Among equals, larger groups have more rows to vote."""
    kept: list[Vote] = []
    for vote in sorted(found, key=lambda vote: (-vote.strength, vote.given.distinct)):
        if sum(other.column is vote.column for other in kept) < _VOTES_PER_COLUMN:
            kept.append(vote)
    return kept


def _promising(screen: Disagreement, reported: set[Column]) -> list[Pair]:
    """An exception disagrees with two neighbours. Text may disagree more, as its slips will be forgiven."""
    pairs: list[Pair] = []
    tries: Counter[Column] = Counter()
    for i, j in strongest(TENDS_TO_FOLLOW - screen.to_chance, screen.share.size):
        given, column = screen.givens[i], screen.followers[j]
        may_hold = screen.to_chance[i, j] <= 3 * _allowed(given.count / given.distinct)
        may_be_slips = column.dtype == pl.String and screen.share[i, j] <= MOST_EXCEPTIONS
        if given in reported or ((may_hold or may_be_slips) and tries[column] < _TRIED_PER_COLUMN):
            pairs.append((given, column))
            tries[column] += 1
    return pairs[:_MOST_TRIED]


def _allowed(rows_per_group: float) -> float:
    return MOST_IN_SMALL_GROUPS if rows_per_group < _SMALL_GROUP else MOST_EXCEPTIONS


def _keys(pairs: list[Pair]) -> list[tuple[str, str]]:
    """All that a cluster's executors need to be sent."""
    return [(given.exact_key, column.exact_key) for given, column in pairs]


def _count(keys: list[tuple[str, str]], rows: pl.DataFrame) -> list[pl.DataFrame]:
    counts = (
        rows.lazy()
        .drop_nulls(given)
        .group_by(given, key)
        .len()
        .select(
            group=pl.col(given).hash(),
            value=pl.col(key).hash(),
            is_blank=pl.col(key).is_null(),
            rows=pl.col("len").cast(pl.Int64),
        )
        for given, key in keys
    )
    return pl.collect_all(counts, engine="in-memory")  # streaming takes twice as long to start


def _added(left: list[pl.DataFrame], right: list[pl.DataFrame]) -> list[pl.DataFrame]:
    return [pl.concat(parts).group_by("group", "value", "is_blank").sum() for parts in zip(left, right, strict=True)]


def _by_rule(table: Table, given: Column, column: Column, counted: _Counted, tried: int) -> Vote | None:
    """Errors are few and fall at random. Exceptions that gather in some groups are real: namesakes, or a change."""
    ballot = counted.ballot
    value, rows, starts, lead = ballot.value, ballot.rows, ballot.starts, ballot.rows[ballot.leader]
    trials = int(rows.sum()) - len(starts)  # the first row of a group can hold anything
    if np.count_nonzero(ballot.sizes > 1) < FEWEST_GROUPS or rows[ballot.trails].sum() > 2 * MOST_EXCEPTIONS * trials:
        return None
    dispersion, error = ballot.dispersion()
    if dispersion > _CLUSTERED + error:
        return None
    is_outvoted = ballot.trails & (lead >= MAJORITY * rows)
    # Slips of the pen say nothing against a rule, which matters most where one value fills nearly every row.
    is_slip = is_outvoted & ~np.isin(value, value[starts][rows[starts] > 1])
    is_slip[is_slip] = are_slips(table, column, value[is_slip], value[ballot.leader][is_slip])
    trials, exceptions = trials - int(rows[is_slip].sum()), int(rows[ballot.trails & ~is_slip].sum())
    commonest = ballot.commonest_share(~is_slip)
    guessed_wrong = trials * (1 - commonest)
    if exceptions >= _allowed(ballot.sizes.mean()) * guessed_wrong:
        return None
    if not convincing(binomial_p(trials - exceptions, trials, commonest), tried):
        return None
    is_decided = _has_majority(ballot)
    is_outvoted &= is_decided[ballot.place]
    return _vote(given, column, counted, is_outvoted, is_decided, round(1 - exceptions / guessed_wrong, 9))


def _by_plurality(given: Column, column: Column, counted: _Counted) -> Vote:
    ballot = counted.ballot
    is_outvoted = ballot.rows < ballot.rows[ballot.leader]
    return _vote(given, column, counted, is_outvoted, _has_majority(ballot), 1, is_plurality=True)


def _has_majority(ballot: Ballot) -> np.ndarray:
    """For each group: whether at least two rows agree, and twice as many as differ."""
    leading = ballot.rows[ballot.starts]
    return (leading > 1) & (leading >= 2 * (ballot.sizes - leading))


def _vote(
    given: Column,
    column: Column,
    counted: _Counted,
    is_outvoted: np.ndarray,
    is_decided: np.ndarray,
    strength: float,
    is_plurality: bool = False,
) -> Vote:
    ballot = counted.ballot
    groups = ballot.group[ballot.starts]
    with_blanks = counted.with_blanks if column.count > column.missing else groups[:0]  # else a blank is an answer
    return Vote(
        given,
        column,
        groups=groups[is_decided],
        winners=ballot.value[ballot.starts][is_decided],
        outvoted=_paired(ballot.group, ballot.value)[is_outvoted],
        fillable=np.intersect1d(with_blanks, groups[ballot.sizes > 1 if is_plurality else is_decided]),
        strength=strength,
        is_plurality=is_plurality,
    )
