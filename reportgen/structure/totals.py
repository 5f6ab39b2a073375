"""Rows that sum up other rows, such as World among the countries."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.lexicon import sections, word_list
from reportgen.parse.names import fold
from reportgen.structure.grain import grain
from reportgen.structure.margins import margins
from reportgen.structure.pooling import mixtures
from reportgen.structure.subtotals import coarser_levels, subtotals
from reportgen.table.caching import once_per_table
from reportgen.table.cell_forms import MatchingCells, legibility, matching
from reportgen.table.column import Column
from reportgen.table.table import Table

_MOST_LABELS = 20_000
_MOST_MEASURES = 20
_CLOSE = 0.01  # of a total, which rounding and small suppressed parts may leave unexplained
_MOSTLY = 0.8  # of the combinations of the other key columns
_LARGE, _OUTWEIGHS = 0.2, 3  # of an amount; and times their share of the rows
_MANY_REGIONS, _WHOLE_WORLD = 4, r"world|global|eu|oecd|all countries"
_ONLY_TOTAL, _SAYS_TOTAL = r"(?i)^(?:grand |sub-? ?)?totals?$", r"(?i)^(?:grand |sub-? ?)?totals?\b|\btotals?$"
_SELDOM = 5  # times fewer rows than the commonest label
_FEWEST_PARTS = 3  # of two, one may equal the other by coincidence or by design


class TotalLabels(NamedTuple):
    column: Column
    labels: list[str]  # none where a blank marks the totals, or the column is private
    hidden: MatchingCells | None = None  # the totals of a private column

    @property
    def condition(self) -> pl.Expr:
        if self.hidden:
            return self.hidden.where().fill_null(False)
        return self.column.expr.is_in(self.labels).fill_null(False) if self.labels else self.column.expr.is_null()


class TotalRows(NamedTuple):
    parts: list[TotalLabels]
    measures: list[Column]  # whose shape these rows distort

    @property
    def column(self) -> Column:
        return self.parts[0].column

    @property
    def condition(self) -> pl.Expr:
        return pl.any_horizontal(part.condition for part in self.parts)


@once_per_table
def total_rows(table: Table) -> TotalRows | None:
    """In a table with one row for each combination of labels. Elsewhere "All" is an answer, and only "Total" counts."""
    key = found.columns if (found := grain(table)) else []
    measures = [column for column in table.numeric if column not in key and not column.meaning.is_position]
    parts = []
    for column in _naming(table, key) if measures else ():
        others = [part for part in key if part.distinct != column.distinct]
        if labels := _named(table, column, others, measures) or _summing(table, column, others, measures):
            parts.append(TotalLabels(column, labels))
    amounts = [column for column in measures[:_MOST_MEASURES] if column.meaning.additive]
    if not parts and amounts:
        parts = [
            TotalLabels(column, labels) for column in _wordy(table) if (labels := _outright(table, column, amounts))
        ]
    if (levels := coarser_levels(table)) and all(part.column is not levels[0] for part in parts):
        parts.append(TotalLabels(*levels))
    parts += _among_names(table, measures[:_MOST_MEASURES])
    if blank := margins(table):
        parts += [TotalLabels(column, []) for column in blank.columns]
    elif not parts and (unnamed := subtotals(table)):
        parts = [TotalLabels(unnamed.blank, [])]
    return TotalRows(parts, measures) if parts else None


def _wordy(table: Table) -> list[Column]:
    return [c for c in table.categorical if c.dtype == pl.String and _FEWEST_PARTS <= c.distinct <= _MOST_LABELS]


def _outright(table: Table, column: Column, amounts: list[Column]) -> list[str]:
    """Labels that say "total", in rows that hold much of an amount. As firms are called Total Gas, that needs half."""
    values = column.counts["value"]
    for pattern, is_enough in ((_SAYS_TOTAL, _hold_half), (_ONLY_TOTAL, _outweigh)):
        labels = values.filter(values.str.contains(pattern)).to_list()
        if labels and is_enough(*_shares(table, column.expr.is_in(labels), amounts)):
            return labels
    return []


def _among_names(table: Table, amounts: list[Column]) -> Iterator[TotalLabels]:
    """Nobody is called Total, but a list of people is private, with its total rows."""
    for column in table.columns.values() if amounts else ():
        is_named = column.typing.personal == "people's names" and column.private and column.dtype == pl.String
        if is_named and (cells := matching(column, _SAYS_TOTAL)).rows:
            shares = _shares(table, cells.where(), amounts)
            if _hold_half(*shares) or _outweigh(*shares):
                yield TotalLabels(column, [], cells)


def _shares(table: Table, chosen: pl.Expr, amounts: list[Column]) -> tuple[np.ndarray, float]:
    """Of each amount, and of the rows."""
    held = (amount.expr.filter(chosen).sum() / amount.expr.sum() for amount in amounts)
    *shares, of_rows = table.fullest.frame.select(*held, rows=chosen.fill_null(False).mean()).row(0)
    return np.array(shares, float), of_rows


def _hold_half(shares: np.ndarray, of_rows: float) -> bool:
    return bool((np.abs(shares - 1 / 2) <= _CLOSE).any()) and of_rows < 1 / _FEWEST_PARTS


def _outweigh(shares: np.ndarray, of_rows: float) -> bool:
    return bool((shares >= max(_LARGE, _OUTWEIGHS * of_rows)).any())


def _naming(table: Table, key: list[Column]) -> list[Column]:
    """The key's labels, and the names beside its codes."""
    sizes = {column.distinct for column in key if column.distinct > 2 * _FEWEST_PARTS}
    by_size: dict[object, Column] = {}
    for column in _wordy(table):
        if column in key or column.distinct in sizes:
            rival = by_size.setdefault(column.distinct if column.distinct in sizes else column, column)
            if legibility(column) > legibility(rival):
                by_size[column.distinct] = column
    return list(by_size.values())


def _named(table: Table, column: Column, others: list[Column], measures: list[Column]) -> list[str]:
    plain = {
        label: " ".join(re.findall(r"[^\W_]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", label))))
        for label in column.labels()
    }
    pattern = re.compile("|".join(sections("structure")["totals"]))
    totals = [label for label, text in plain.items() if pattern.fullmatch(text)]
    totals = [label for label in totals if _can_be_total(table, column, others, label, measures)]
    totals = [label for label in totals if not _is_a_stray(table, column, label, measures)]
    totals.sort(key=len)  # World before World excluding China
    if not totals or len(totals) > len(plain) / 2:
        return []
    regions = [
        label
        for label, text in plain.items()
        if not word_list("structure", "regions").isdisjoint(text.split())
        and text not in sections("structure")["countries"]
    ]
    # Where most labels are regions, they are the parts. And firms are named after regions too.
    are_places = len(regions) >= _MANY_REGIONS or any(re.match(_WHOLE_WORLD, plain[label]) for label in totals)
    return list(dict.fromkeys(totals + regions)) if are_places and len(regions) < len(plain) / 3 else totals


def _is_a_stray(table: Table, column: Column, label: str, measures: list[Column]) -> bool:
    """A total has a row wherever its parts do, or else is the largest of all. A rare brand called Total is neither."""
    if _SELDOM * column.counts.filter(pl.col("value") == label)["count"].item() >= column.sizes.max():
        return False
    is_own = column.expr == label
    largest = [(c.expr.filter(is_own).max() >= c.expr.max()).alias(c.key) for c in measures[:_MOST_MEASURES]]
    return table.fullest.complete and not any(table.fullest.frame.select(largest).row(0))


def _can_be_total(table: Table, column: Column, others: list[Column], label: str, measures: list[Column]) -> bool:
    """A total of amounts is as large as any of its parts, which an airline called "All Island" is not."""
    mixed = {mixture.number for mixture in mixtures(table)}
    amounts = [measure for measure in measures[:_MOST_MEASURES] if measure.meaning.additive and measure not in mixed]
    if "total" in fold(label) or not amounts:  # rates prove nothing
        second = label.split()[1:2]
        return "total" in fold(label) or len(label.split()) <= 2 or label[:2].isupper() or second[0].islower()
    is_own = column.expr == label
    leads = [
        (amount.expr.filter(is_own).max() >= amount.expr.filter(~is_own).quantile(0.9, "higher")).alias(amount.key)
        for amount in amounts
    ]
    rows = table.fullest.frame
    cells = rows.group_by(other.key for other in others).agg(leads) if others else rows.select(leads)
    return any(cells[c.key].sum() > _MOSTLY * cells[c.key].count() for c in amounts)


def _summing(table: Table, column: Column, others: list[Column], measures: list[Column]) -> list[str]:
    """A label of any name whose amount equals that of all the others, such as a country among its states."""
    rows = table.fullest
    if not rows.complete or column.distinct <= _FEWEST_PARTS:
        return []
    codes = table.sample.codes(column) + 1
    for measure in [c for c in measures if c.values[0] >= 0][:_MOST_MEASURES]:
        sums = np.bincount(codes, np.nan_to_num(table.sample.numbers(measure)))[1:]
        if not 0.4 < sums.max() / sums.sum() < 0.6:
            continue
        label = column.labels()[int(sums.argmax())]
        total, rest = (measure.expr.filter(side).sum() for side in (column.expr == label, column.expr != label))
        parts = (measure.expr.filter(column.expr != label) > 0).sum()  # what equals one other row is a copy of it
        agrees = (((total - rest).abs() <= _CLOSE * total) & (parts > 1)).alias("agrees")
        cells = rows.frame.group_by(other.key for other in others).agg(agrees) if others else rows.frame.select(agrees)
        # Of a count and a rate in one column, only the count adds up.
        kinds = [mixture.by.key for mixture in mixtures(table) if mixture.number is measure and mixture.by in others]
        for some in cells.partition_by(kinds) if kinds else [cells]:
            if some.height >= _FEWEST_PARTS and some["agrees"].sum() >= _MOSTLY * some.height:
                return [label]
    return []
