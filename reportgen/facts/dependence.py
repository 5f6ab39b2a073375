"""Find the columns that another column fixes: codings, hierarchies, bands and copies."""

from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.facts.equation_search import formulas
from reportgen.facts.trial_rows import picked
from reportgen.stats.groups import variance_explained
from reportgen.stats.pvalues import binomial_p, convincing, correlation_p
from reportgen.stats.selection import connected, strongest
from reportgen.table.caching import once_per_table
from reportgen.table.cell_forms import is_wordy
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table

EXPLAINED = 0.99
NEAR_COPY = 0.999

_ROWS = 800
_MOST_COLUMNS = 200  # of each sort
_MOST_CONFIRMED = 150
_FEW_VALUES = 100
_MOST_BANDS = 20
_MOST_EXCEPTIONS = 0.02  # of the mistakes that guessing the commonest value would make


Relation = Literal["copy", "near", "order", "matches", "fixes", "bands", "explains"]


class ColumnLink(NamedTuple):
    how: Relation
    source: Column
    follower: Column
    strength: float = 1  # the share of variance for "explains", and r for "near"

    @property
    def pair(self) -> frozenset[Column]:
        return frozenset((self.source, self.follower))


class Dependence(NamedTuple):
    links: list[ColumnLink]
    spelled_out: dict[Column, Column]  # the category behind a set of flags, by the result of their formula
    spare: set[Column]  # these say the same as another column, which stands for them in other findings
    related: list[tuple[Column, Column]]  # pairs that a link or a formula accounts for


@once_per_table
def dependence(table: Table) -> Dependence:
    equations = [found.equation for found in formulas(table)]
    related = [(equation.result, term) for equation in equations for term in equation.terms]
    related += [pair for e in equations if e.form in ("product", "template") for pair in combinations(e.terms, 2)]
    spare = {equation.result for equation in equations if len(equation.terms) == 1}
    copies = [
        ColumnLink("copy", e.terms[0], e.result) for e, agreement in formulas(table) if e.is_copy and agreement.exact
    ]
    known = set(map(frozenset, related))
    for link in _near_copies(table):
        if spare.isdisjoint(link.pair) and link.pair not in known:
            copies.append(link)
            spare.add(link.follower)

    links = [link for link in _fixed(table, spare) if link.pair not in known]
    fixes = {(link.source, link.follower): link for link in links if link.how == "fixes"}
    order = list(table.columns.values())
    for group in connected([(source, follower) for source, follower in fixes if (follower, source) in fixes]):
        keep = min(
            group, key=lambda column: (column.missing, column.is_numeric, not is_wordy(column), order.index(column))
        )
        matching = [column for column in group if (keep, column) in fixes and (column, keep) in fixes]
        copies += [ColumnLink("matches", keep, column) for column in matching]
        spare.update(matching)
    fixed_pairs = {link.pair for link in fixes.values()}
    links += [link for link in _explained(table) if link.pair not in fixed_pairs]
    related += [(link.source, link.follower) for link in links + copies]
    # Flags that add up to 1 are told as a formula, with the category that they spell out.
    spelled_out, flags = {}, set()
    for equation in (equation for equation in equations if equation.is_fixed_total):
        for source in (c for c in order if all((c, flag) in fixes for flag in equation.columns)):
            spelled_out[equation.result] = source
            flags |= {frozenset((source, flag)) for flag in equation.columns}
    fixed = [link for link in links if spare.isdisjoint(link.pair) and link.pair not in flags]
    return Dependence(copies + fixed, spelled_out, spare, related)


def confirmed(table: Table, link: ColumnLink) -> tuple[Scope, Count | None]:
    """The rows that a link is about, and its exceptions where it holds row by row."""
    rows = table.sample if link.how in ("order", "explains") else table.fullest
    scope = rows.scope.having((~rows.missing(link.source) & ~rows.missing(link.follower)).sum())
    if link.how == "bands":
        return scope, scope.count(_astray(rows, link.source, link.follower)[1])
    broken = exceptions(link.how, link.source, link.follower, rows=pl.col("len"))
    if broken is None:
        return scope, None
    pairs = rows.frame.lazy().group_by(link.source.key, link.follower.key).len()
    return scope, scope.count(pairs.filter(broken).select(pl.sum("len")).collect().item())


def exceptions(how: Relation, source: Column, follower: Column, rows: pl.Expr | None = None) -> pl.Expr | None:
    """Of single rows, or of distinct pairs of values that stand for these numbers of `rows`."""

    def unusual(given: Column, column: Column) -> pl.Expr:
        commonest = column.expr.drop_nulls().mode()
        if rows is not None:
            commonest = column.expr.filter(rows == rows.filter(column.expr.is_not_null()).max())
        return given.expr.is_not_null() & (column.expr != commonest.min().over(given.expr))

    if how == "copy":
        return (source.expr - follower.expr).abs() > 1e-12 * source.expr.abs()
    if how == "matches":
        return unusual(source, follower) | unusual(follower, source)
    return unusual(source, follower) if how == "fixes" else None


def _near_copies(table: Table) -> list[ColumnLink]:
    pairs = table.pairs
    r, ranked, rows = pairs.pearson.values, pairs.spearman.values, pairs.spearman.rows
    near = (np.abs(r) >= NEAR_COPY) & (np.abs(ranked) >= 0.98)
    links = []
    for i, j in strongest(np.triu(near | (np.abs(ranked) > 1 - 1e-9), 1) & (rows >= 20), 2_000):
        first, second = pairs.numeric[i], pairs.numeric[j]
        shared = pairs.ranks[i][np.isfinite(pairs.ranks[i] + pairs.ranks[j])]
        steps = np.diff(shared)
        # Any two series that only ever grow are in the same order.
        grows = max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9
        distinct = len(np.unique(shared))
        if distinct >= 10 and not grows and convincing(correlation_p(ranked[i, j], distinct), r.size):
            links.append(ColumnLink("near" if near[i, j] else "order", first, second, r[i, j]))
    return links


def _fixed(table: Table, spare: set[Column]) -> list[ColumnLink]:
    """Sorted by a column that fixes it, a follower seldom differs from its neighbour."""
    sample, rows = table.sample, picked(table)[:_ROWS]
    labels = [c for c in table.categorical if c not in spare and 2 <= c.distinct <= len(sample) / 2]
    numbers = [column for column in table.pairs.numeric if column not in spare]
    counts = [c for c in numbers if c.type == "discrete" and c.distinct <= min(_FEW_VALUES, len(sample) / 2)]
    if max(len(labels), len(counts)) > _MOST_COLUMNS:
        table.journal.limit(
            f"Codings and hierarchies are looked for in the first {_MOST_COLUMNS} categories and counts."
        )
    labels = labels[:_MOST_COLUMNS]
    sources = labels + counts[:_MOST_COLUMNS]
    most = max((column.distinct for column in sources), default=0)
    followers = labels + [column for column in numbers if column.distinct <= 1.2 * most][:_MOST_COLUMNS]
    if not followers:
        return []
    cells_of = {column: _cells(sample, column, rows) for column in (*labels, *numbers)}
    cells = np.array([cells_of[column] for column in followers]).T.copy()
    # Two rows differ at least this often.
    chance = 1 - np.array([column.commonest_share for column in followers])
    borders = np.array([label.distinct for label in labels])

    def steady(column: Column, ties_only: bool, width: int) -> np.ndarray:
        values = cells_of[column]
        order = np.argsort(values, kind="stable")
        adjacent = np.diff(values[order]) == 0 if ties_only else np.isfinite(values[order][1:])
        steps = cells[order[1:][adjacent], :width] - cells[order[:-1][adjacent], :width]
        expected = (steps == steps).sum(axis=0) * chance[:width]
        allowed = 0.1 * expected + (0 if ties_only else borders)
        return np.where((np.abs(steps) > 0).sum(axis=0) <= allowed, expected - 4, 0)

    tried = len(sources) * len(followers) + len(numbers) * len(labels)
    scores = np.array([steady(column, True, len(followers)) for column in sources])
    tied = [(sources[i], followers[j]) for i, j in strongest(scores, _MOST_CONFIRMED + len(sources))]
    fixes = [pair for pair in tied if pair[0] is not pair[1] and _fixes(table, *pair, tried)]
    scores = np.array([steady(column, False, len(labels)) for column in numbers if labels])
    cut = [(numbers[i], labels[j]) for i, j in strongest(scores, _MOST_CONFIRMED)]
    cut = [
        (number, label) for number, label in cut if (label, number) not in fixes and _cuts(table, number, label, tried)
    ]
    return [ColumnLink("fixes", *pair) for pair in fixes if pair not in cut] + [
        ColumnLink("bands", *pair) for pair in cut
    ]


def _cells(rows: Rows, column: Column, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Numbers that are equal where the cells are, with NaN for missing."""
    if column.is_numeric:
        values = rows.numbers(column)[chosen]
        return np.where(np.isnan(values), np.nan, np.searchsorted(column.values, values)).astype(np.float32)
    codes = rows.codes(column)[chosen]
    return np.where(codes < 0, np.nan, codes).astype(np.float32)


def _both(rows: Rows, first: Column, second: Column) -> np.ndarray:
    cells = np.array([_cells(rows, first), _cells(rows, second)])
    return cells[:, np.isfinite(cells).all(axis=0)].astype(np.int64)


def _fixes(table: Table, source: Column, follower: Column, tried: int) -> bool:
    given, values = _both(table.sample, source, follower)
    width = values.max() + 1
    joint, counts = np.unique(given * width + values, return_counts=True)
    starts = np.flatnonzero(np.diff(joint // width, prepend=-1))
    wrong = len(values) - int(np.maximum.reduceat(counts, starts).sum())
    # The first row of each level can hold anything, so only the others count as evidence.
    trials = len(values) - len(starts)
    return trials >= len(values) / 2 and _beats_guessing(table, follower, np.bincount(values), trials, wrong, tried)


def _cuts(table: Table, number: Column, label: Column, tried: int) -> bool:
    if label.distinct > _MOST_BANDS:
        return False
    sizes, astray = _astray(table.sample, number, label)
    return _beats_guessing(table, label, sizes, int(sizes.sum()) - 2 * len(sizes), astray, tried)


def _astray(rows: Rows, number: Column, label: Column) -> tuple[np.ndarray, int]:
    """The rows of each level, and how many lie on the wrong side of the best cuts between the levels."""
    places, codes = _both(rows, number, label)
    sizes, everyone = np.bincount(codes), np.bincount(places)
    levels = np.flatnonzero(sizes)
    levels = levels[np.argsort(np.bincount(codes, places)[levels] / sizes[levels], kind="stable")]
    below, cuts = np.zeros_like(everyone), []
    for level in levels[:-1]:
        below += np.bincount(places[codes == level], minlength=len(below))
        cuts.append(np.cumsum(everyone - 2 * below).argmin())
    return sizes[levels], int((levels[np.searchsorted(np.sort(cuts), places)] != codes).sum())


def _beats_guessing(table: Table, follower: Column, sizes: np.ndarray, trials: int, wrong: int, tried: int) -> bool:
    chance = sizes.max() / sizes.sum()
    is_close = wrong <= _MOST_EXCEPTIONS * trials * (1 - chance) and _mostly_together(table, follower, sizes.sum())
    return is_close and convincing(binomial_p(trials - wrong, trials, chance), tried)


def _mostly_together(table: Table, follower: Column, rows: int) -> bool:
    """Whether that many rows of the sample are most of those that have the follower."""
    return rows >= 0.5 * follower.count * len(table.sample) / table.rows


def _explained(table: Table) -> list[ColumnLink]:
    pairs = table.pairs
    ratio = pairs.correlation_ratio
    links = []
    for i, j in strongest((ratio.adjusted**2 >= EXPLAINED) & (ratio.rows >= 20), _MOST_CONFIRMED):
        anova = variance_explained(table.sample.codes(pairs.categorical[i]), pairs.ranks[j])
        share, p = anova.adjusted, anova.p_value()
        # On ranks as well, so that one far group is not enough.
        broad = share >= 0.7 and pairs.numeric[j].commonest_share < 0.9
        if broad and _mostly_together(table, pairs.numeric[j], ratio.rows[i, j]) and convincing(p, ratio.values.size):
            links.append(ColumnLink("explains", pairs.categorical[i], pairs.numeric[j], ratio.values[i, j] ** 2))
    return links
