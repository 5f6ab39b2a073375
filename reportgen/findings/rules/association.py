"""The strongest relationships that no other finding accounts for. They are few: the report lists every strong pair."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.analyse.pair_charts import SMALLEST_GROUP, boxes, scatter, shares
from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import headline_event, headline_measure
from reportgen.facts.purpose import is_study, lists_traits
from reportgen.facts.trial_rows import independent_rows, picked, usual
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import agree, short_name, stated
from reportgen.findings.registry import rule
from reportgen.findings.steering import untold_pairs
from reportgen.stats.groups import crosstab, group_means, variance_explained, within
from reportgen.stats.linear import correlation, percentile, residuals, standardised
from reportgen.stats.pvalues import chi2_p, convincing, correlation_p
from reportgen.stats.selection import strongest
from reportgen.structure.entities import entity
from reportgen.structure.outcomes import input_first
from reportgen.table.column import Column
from reportgen.table.pairs import Measure
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import fixed, listing, names, percent, quoted

_MOST_LEVELS = 20
_COVERAGE = 0.25  # of the rows, in which both columns must be present
_MOST_CONFIRMED = 12
_NEARLY_CONSTANT = 0.9
_FEWEST_UNUSUAL = 5  # rows that differ from the commonest value
_WEIGHT = 0.45  # the consequence of a perfect association


class Correlation(Evidence, kw_only=True):
    kind = "association"
    raised_when = "Outside working tables, the strongest rank correlation reaches the threshold `correlation`."
    yields_to = ("leakage", "driver", "association", "collinearity", "reversal", "nonlinear", "count_column")

    x: Column
    y: Column
    others: list[Column]  # that are nearly as close to both
    spearman: float
    scope: Scope

    def words(self, items: Sequence[Self]) -> Words:
        verb = "rises" if self.spearman > 0 else "falls"
        message = f"{quoted(self.y.name)} {verb} with {quoted(self.x.name)}: by ranks, {stated(self.spearman)}"
        message += f"{self.scope.aside}."
        if self.others:
            message += f" {names(self.names[2:])} {agree(self.others, 'is', 'are')} closely tied to both."
        return Words(
            headline=f"{short_name(self.y)} {verb} with {short_name(self.x)}",
            message=message,
            why="They may measure one thing in common, so each adds less to a model than it seems to alone.",
            advice="Is the link direct, or does something else move both? Test it with likely third factors fixed.",
        )


@rule(Correlation)
def correlated_numbers(table: Table) -> Iterator[Correlation]:
    """The strongest pair, with every number that is nearly as close to all those already taken."""
    if not is_study(table):
        return
    spearman, numbers, least = table.pairs.spearman, table.pairs.numeric, table.options.thresholds.correlation
    strength = np.nan_to_num(np.abs(spearman.values)).round(9) * _usable(table, Correlation, numbers, numbers, spearman)
    candidates = strongest(np.triu(strength * (strength >= least)), _MOST_CONFIRMED)
    if lead := next((pair for pair in candidates if _is_convincing(table, pair, _tried(table))), None):
        members, floor = list(lead), max(least, strength[lead] - 0.2)
        for (joining,) in strongest(strength[members].min(axis=0), _MOST_CONFIRMED):
            if strength[members, joining].min() >= floor and _is_convincing(table, (lead[0], joining), len(numbers)):
                members.append(joining)
        x, y = input_first(table, numbers[lead[0]], numbers[lead[1]])
        yield Correlation(
            x=x,
            y=y,
            others=[numbers[member] for member in members[2:]],
            spearman=spearman.values[lead],
            scope=table.sample.scope.having(spearman.rows[lead]),
            severity="low",
            consequence=_WEIGHT * strength[lead],
            draw=partial(scatter, table.sample, x, y),
        )


def _is_convincing(table: Table, pair: tuple[int, ...], tried: int) -> bool:
    """Among mostly tied values, a few coincidences make a high correlation, so count only the rows that differ."""
    ranks, rows = table.pairs.ranks[list(pair)], picked(table)
    # Two columns with their missing codes or zeros in the same rows correlate whatever the other rows hold.
    values = np.array([usual(table, table.pairs.numeric[place], rows) for place in pair])
    sound = rows[np.isfinite(values).all(axis=0)]
    if len(sound) < _FEWEST_UNUSUAL or not correlation(*ranks[:, sound]) / table.pairs.spearman.values[pair] >= 0.6:
        return False
    both = np.flatnonzero(np.isfinite(ranks).all(axis=0))
    x, y = scores = standardised(ranks[:, both])
    unusual = int((scores != percentile(scores, 0.5)[:, None]).sum(axis=1).min())
    worth = min(
        independent_rows(table, both, x, residuals(x[None], y)), independent_rows(table, both, y, residuals(y[None], x))
    )
    return convincing(correlation_p(table.pairs.spearman.values[pair], min(worth, 3 * unusual)), tried)


class Separation(Evidence, kw_only=True):
    kind = "association"
    raised_when = "Outside working tables, a correlation ratio reaches the threshold `correlation`."
    yields_to = ("leakage", "driver", "count_column")

    category: Column
    number: Column
    explained: float
    means: dict[str, float]  # of the lowest and the highest of the large groups
    scope: Scope

    def words(self, items: Sequence[Self]) -> Words:
        category = quoted(self.category.name)
        ends = " to ".join(f"{self.number.spell(mean)} for {quoted(level)}" for level, mean in self.means.items())
        message = (
            f"{quoted(self.number.name)} differs by {category}: its mean runs from {ends}, and the groups account for "
            f"{percent(self.explained)} of its variation{self.scope.aside}."
        )
        if also := [f"{quoted(item.number.name)} ({percent(item.explained)})" for item in items[1:]]:
            message += f" They also differ in {listing(also, 3)}."
        return Words(
            headline=f"{short_name(self.number)} differs widely by {short_name(self.category)}",
            message=message,
            why="Overall averages and correlations depend on the mix of groups in the table.",
            advice=f"Do other patterns hold within each group? Summarise by {category} (--by), and allow for it.",
        )


@rule(Separation)
def separated_numbers(table: Table) -> list[Separation]:
    """The one category that accounts for most, with the numbers that differ between its groups."""
    if not is_study(table):
        return []
    pairs, least = table.pairs, table.options.thresholds.correlation
    ratio = pairs.correlation_ratio
    usable = _usable(table, Separation, pairs.categorical, pairs.numeric, ratio) & (ratio.adjusted >= 0.8 * least)
    # Many levels explain much by being many: prefer the grouping that does it with few.
    promise = np.where(usable, ratio.adjusted**2 / np.log2(ratio.levels + 6), 0)
    promise *= [column.distinct > 5 and column is not headline_measure(table) for column in pairs.numeric]
    for (place,) in strongest(np.square(promise).sum(axis=1), 3):
        category, found = pairs.categorical[place], list[Separation]()
        for (position,) in strongest(promise[place], _MOST_CONFIRMED):
            codes, ranks = table.sample.codes(category), pairs.ranks[position]
            anova = variance_explained(codes, ranks)
            large = max(anova.adjusted, ratio.adjusted[place, position] ** 2) >= least**2
            large = large and anova.adjusted >= (0.8 * least) ** 2
            if large and convincing(anova.p_value(_worth(table, codes, ranks)), _tried(table)):
                found += _separation(table, category, pairs.numeric[position], ratio.values[place, position])
        if found:
            return found
    return []


def _worth(table: Table, codes: np.ndarray, values: np.ndarray) -> float:
    """The independent rows behind a difference between groups."""
    rows = np.flatnonzero(np.isfinite(values) & (codes >= 0))
    rest = within(codes[rows], values[rows])
    return independent_rows(table, rows, values[rows] - rest, rest)


def _separation(table: Table, category: Column, number: Column, ratio: float) -> Iterator[Separation]:
    values, codes, labels = table.sample.numbers(number), table.sample.codes(category), category.labels()
    both = np.isfinite(values) & (codes >= 0)
    sizes, means = group_means(codes[both], values[both])
    large = sorted(np.flatnonzero(sizes >= max(SMALLEST_GROUP, sizes.mean() / 10)), key=lambda level: means[level])
    if len(large) > 1:
        yield Separation(
            category=category,
            number=number,
            explained=ratio**2,
            means={labels[level]: means[level] for level in (large[0], large[-1])},
            scope=table.sample.scope.having(int(both.sum())),
            severity="low",
            consequence=_WEIGHT * ratio,
            draw=partial(boxes, table.sample, category, number),
        )


class LinkedCategories(Evidence, kw_only=True):
    kind = "association"
    raised_when = (
        "Outside working tables, Cramér's V reaches the threshold `correlation`, and not through rare levels alone."
    )
    yields_to = ("leakage", "driver")

    first: Column
    second: Column
    cramers_v: float
    levels: tuple[str, str]  # that go together most
    inside: Count  # with the second level, of those with the first
    elsewhere: Count

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.first)} and {short_name(self.second)} go together",
            message=f"{names(self.names)} go together (Cramér's V {fixed(self.cramers_v)}): {quoted(self.second.name)} "
            f"is {quoted(self.levels[1])} in {self.inside}, against {percent(self.elsewhere.share)} elsewhere.",
            why="A comparison between the groups of one is partly a comparison between the groups of the other.",
            advice="Which of the two does a difference belong to? Cross-tabulate them, and test one within the other.",
        )


@rule(LinkedCategories)
def linked_categories(table: Table) -> Iterator[LinkedCategories]:
    if not (is_study(table) or lists_traits(table)):
        return
    columns, measure = table.pairs.categorical, table.pairs.cramers_v
    strength = np.nan_to_num(measure.values) * _usable(table, LinkedCategories, columns, columns, measure)
    for i, j in strongest(np.triu(strength * (strength >= table.options.thresholds.correlation)), _MOST_CONFIRMED // 2):
        first, second = input_first(table, *sorted([columns[i], columns[j]], key=lambda column: -column.distinct))
        down, across = table.sample.codes(first), table.sample.codes(second)
        both = (down >= 0) & (across >= 0)
        counts = crosstab(down[both], across[both], (first.levels.height, second.levels.height))
        cell = _telling_cell(counts)
        if cell and _is_broad(table, counts, _worth(table, down, np.where(both, across == cell[1], np.nan))):
            level, outcome = first.labels()[cell[0]], second.labels()[cell[1]]
            size, hits, scope = counts[cell[0]].sum(), counts[cell], table.sample.scope
            yield LinkedCategories(
                first=first,
                second=second,
                cramers_v=strength[i, j],
                levels=(level, outcome),
                inside=scope.narrowed(size, f"with a value where {quoted(first.name)} is {quoted(level)}").count(hits),
                elsewhere=scope.narrowed(both.sum() - size, "elsewhere").count(counts[:, cell[1]].sum() - hits),
                severity="low",
                consequence=_WEIGHT * strength[i, j],
                draw=partial(shares, table.sample, first, second),
            )
            return


def _is_broad(table: Table, counts: np.ndarray, worth: float) -> bool:
    """Cramér's V is high if two rare levels coincide. So judge the common ones, by mutual information."""
    margins = (counts.sum(axis=1), counts.sum(axis=0))
    counts = counts[np.ix_(*(margin >= margin.sum() / np.count_nonzero(margin) / 5 for margin in margins))]
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return False
    rows, margins = counts.sum(), (counts.sum(axis=1), counts.sum(axis=0))
    statistic = 2 * np.nansum(counts * np.log(counts * rows / np.outer(*margins)))
    entropy = min(-2 * margin @ np.log(margin / rows) for margin in margins)
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    informative = (statistic - freedom) / entropy >= 0.7 * table.options.thresholds.correlation**2
    statistic *= min(worth / rows, 1) / (1 + counts.size / rows / 2)
    return bool(informative) and convincing(chi2_p(statistic, freedom), _tried(table))


def _telling_cell(counts: np.ndarray) -> tuple[int, ...] | None:
    """The one that stands out most from what chance gives it."""
    sizes, rows = counts.sum(axis=1, keepdims=True), counts.sum()
    excess = (counts - sizes * counts.sum(axis=0) / rows) * (np.minimum(sizes, rows - sizes) >= SMALLEST_GROUP)
    return next(iter(strongest(excess * abs(excess) / sizes**1.1 / (rows - sizes), 1)), None)


def _usable(table: Table, finds: type[Evidence], down: list[Column], across: list[Column], of: Measure) -> np.ndarray:
    columns = [*table.pairs.numeric, *table.pairs.categorical]
    varied = np.array([_is_varied(table, column) for column in columns], bool)
    usable = untold_pairs(table, finds, columns, chain=True) & varied & varied[:, None]
    place = {column: position for position, column in enumerate(columns)}
    usable = usable[np.ix_(*(np.array([place[column] for column in side], int) for side in (down, across)))]
    return usable & (of.rows >= max(_COVERAGE * len(table.sample), min(20, table.rows)))


def _is_varied(table: Table, column: Column) -> bool:
    # Levels that are many, or small, name the units of the study: of course they differ.
    names_units = column.is_categorical and column.distinct > min(max(table.rows / 8, 3), _MOST_LEVELS)
    event = headline_event(table)
    is_told = column in dependence(table).spare or column in (event and event.column, entity(table))
    if names_units or is_told or (column.is_numeric and column.meaning.is_position):
        return False
    return column.commonest_share < _NEARLY_CONSTANT and (1 - column.commonest_share) * column.count >= _FEWEST_UNUSUAL


def _tried(table: Table) -> int:
    columns = len(table.pairs.numeric) + len(table.pairs.categorical)
    return columns * (columns - 1) // 2
