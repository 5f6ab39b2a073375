"""The condition on one column that best picks out a set of the sample's rows, such as those that lack a value."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen import wording
from reportgen.stats.pvalues import chi2_p, convincing
from reportgen.structure.independence import effective_rows
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_BINS = 24  # of a number, while the best column is sought
_MOST_CANDIDATES = 200
_REFINED = 5
_FEW_VALUES = 8  # a number with no more may be the code of an answer, and is taken value by value
_LONG_LIST = 0.2  # of `Condition.strength`, which it forfeits
_RULE = 0.8  # of `Condition.strength`


class Condition(Struct, kw_only=True):
    column: Column
    holds: str  # 'is “individual”', "is 0", "is 2019 or less"
    rows: int  # in which it holds
    hits: int  # those of them that are in the set
    other_rows: int
    other_hits: int
    is_plain: bool  # it is neither a long list of levels nor a stretch from the middle of a range
    levels: tuple[int, ...] = ()  # it holds for these positions in `column.levels`,
    bounds: tuple[float | None, float | None] = (None, None)  # or else from one number to another

    @property
    def expr(self) -> pl.Expr:
        """Null where the column is missing."""
        if self.levels:
            return self.column.expr.is_in(self.column.levels["value"].gather(list(self.levels)).implode())
        low, high = self.bounds
        return self.column.number.is_between(-math.inf if low is None else low, math.inf if high is None else high)

    @property
    def text(self) -> str:
        return f"{wording.quoted(self.column.name)} {self.holds}"

    @property
    def is_a_time(self) -> bool:
        return self.column.role == "date"

    @property
    def is_exact(self) -> bool:
        return self.hits == self.rows and not self.other_hits

    @property
    def strength(self) -> float:
        """The squared correlation between meeting the condition and being in the set."""
        rows, hits = self.rows + self.other_rows, self.hits + self.other_hits
        margins = self.rows * self.other_rows * hits * (rows - hits)
        return (self.hits * self.other_rows - self.other_hits * self.rows) ** 2 / margins if margins else 0.0

    @property
    def deviance(self) -> float:
        together = _log_likelihood(self.hits + self.other_hits, self.rows + self.other_rows)
        return 2 * (
            _log_likelihood(self.hits, self.rows) + _log_likelihood(self.other_hits, self.other_rows) - together
        )


class _Levels(Struct):
    """Every candidate's levels or bins, numbered in one run. The first number of each column stands for missing."""

    columns: list[Column]
    codes: np.ndarray  # one row for each row of the sample
    starts: np.ndarray
    sizes: np.ndarray


def best_condition(
    table: Table, chosen: np.ndarray, besides: Collection[Column], least_strength: float, *, of_these_rows: bool = False
) -> Condition | None:
    """None unless one is this strong, and beyond chance for the number of conditions that there are.

    A claim `of_these_rows` is about no others, so it does not matter how alike they are.
    """
    count = int(chosen.sum())
    if min(count, len(chosen) - count) < 3 or not (levels := _levels(table)).columns:
        return None
    fewer = chosen if 2 * count < len(chosen) else ~chosen
    hits = np.bincount(levels.codes[fewer].ravel(), minlength=len(levels.sizes)).astype(float)
    hits[levels.starts] = 0
    rows, found, squares, used = (
        np.add.reduceat(part, levels.starts)
        for part in (levels.sizes, hits, hits**2 / np.maximum(levels.sizes, 1), np.minimum(levels.sizes, 1))
    )
    expected = found**2 / np.maximum(rows, 1)
    explained = (squares - expected) / np.maximum(found - expected, 1e-9) - used / np.maximum(rows, 1)
    # A column that is itself missing in these rows decides nothing.
    explained[(found < 0.9 * fewer.sum()) | np.array([column in besides for column in levels.columns])] = 0
    conditions = []
    for position in np.argsort(-explained.round(9), kind="stable")[:_REFINED]:
        if explained[position] >= least_strength / 2:
            column = levels.columns[position]
            has_levels = column.is_categorical or (column.distinct <= _FEW_VALUES and not column.is_date)
            condition, choices = (_on_levels if has_levels else _on_range)(table, column, chosen)
            if condition.strength < least_strength:
                continue
            p = chi2_p(condition.deviance, 1) if of_these_rows else _p_value(table, condition, chosen)
            if convincing(p, choices * len(levels.columns) * 10):
                # A long list of cities fits a little better than the country that decides.
                fit = condition.strength - _LONG_LIST * (not condition.is_plain)
                conditions.append((round(fit, 2), -min(choices, column.distinct), condition))
    return max(conditions, key=lambda scored: scored[:2])[2] if conditions else None


def _p_value(table: Table, condition: Condition, chosen: np.ndarray) -> float:
    """A mere leaning may rest on a few entities or days. A rule that nearly always holds is a fact about them."""
    worth = 1.0
    if condition.strength < _RULE:
        meets = table.sample.matching(condition.expr).astype(float)
        worth = effective_rows(table, np.arange(len(chosen)), chosen.astype(float), meets) / len(chosen)
    return chi2_p(condition.deviance * worth, 1)


@once_per_table
def _levels(table: Table) -> _Levels:
    sample = table.sample
    dates = [column for column in table.columns.values() if column.is_date]
    columns = [*table.pairs.categorical, *dates, *table.pairs.numeric][:_MOST_CANDIDATES]
    if len(columns) < len(table.pairs.categorical) + len(dates) + len(table.pairs.numeric):
        table.journal.limit(f"Reasons for missing values are sought among {_MOST_CANDIDATES} of the variables.")
    ranks = dict(zip(table.pairs.numeric, table.pairs.ranks, strict=True))
    codes, starts = np.empty((len(columns), len(sample)), np.int16), [0]
    for position, column in enumerate(columns):
        if column.is_categorical:
            own, size = sample.codes(column) + 1, column.levels.height + 1
        else:
            numbers, size = sample.numbers(column), _BINS + 3
            if column.is_date or column.distinct <= _BINS:
                edges = column.values[:: len(column.values) // _BINS + 1] if column.is_date else column.values
                own = np.searchsorted(edges, numbers, "right")
            else:  # the least value, often a zero that means "none", has a bin to itself
                own = np.where(numbers == column.values[0], 1, 2 + ranks[column] * (_BINS / len(sample)))
            own = np.where(np.isnan(numbers), 0, own)
        codes[position] = own + starts[-1]
        starts.append(starts[-1] + size)
    sizes = np.bincount(codes.ravel(), minlength=starts[-1]).astype(float)
    sizes[starts[:-1]] = 0
    return _Levels(columns, codes.T, np.array(starts[:-1], int), sizes)


def _on_levels(table: Table, column: Column, chosen: np.ndarray) -> tuple[Condition, int]:
    codes = table.sample.codes(column)
    rows, hits = (np.bincount(some + 1, minlength=column.levels.height + 1)[1:] for some in (codes, codes[chosen]))
    inside = _split(rows, hits) > 0
    outside = ~inside & (rows > 0)
    negated = inside.sum() > max(int(outside.sum()), 2) and outside.any()
    labels = column.labels()
    named = [labels[code] for code in np.flatnonzero(outside if negated else inside)]
    spelled = named if column.is_numeric else [wording.quoted(label) for label in named]
    is_plain = len(named) <= 4
    if column.withheld and (hidden := column.is_withheld(pl.Series(named))).any():
        is_plain = is_plain and not hidden.all()
        spelled = [*(text for text, is_hidden in zip(spelled, hidden, strict=True) if not is_hidden), "a rare label"]
    holds = f"{'is not' if negated else 'is'} {wording.listing(spelled, 3, 'or')}"
    levels = tuple(np.flatnonzero(inside).tolist())
    condition = Condition(column=column, holds=holds, is_plain=is_plain, levels=levels, **_counts(rows, hits, inside))
    return condition, 2 ** min(len(rows), 500)


def _on_range(table: Table, column: Column, chosen: np.ndarray) -> tuple[Condition, int]:
    numbers = table.sample.numbers(column)
    present = ~np.isnan(numbers)
    values, rows = np.unique(numbers[present], return_counts=True)
    hits = np.bincount(np.searchsorted(values, numbers[present & chosen]), minlength=len(values))
    share = hits.sum() / rows.sum()
    start, stop = 0, len(values)
    for cut in (share, None):  # once against the overall rate, then against the middle of the two rates found
        within, size = float(hits[start:stop].sum()), float(rows[start:stop].sum())
        middle = cut or (within / max(size, 1) + (hits.sum() - within) / max(float(rows.sum()) - size, 1)) / 2
        gains = np.concatenate([[0], np.cumsum(hits - middle * rows)])
        stop = max(int((gains - np.minimum.accumulate(gains)).argmax()), 1)
        start = int(gains[:stop].argmin())
    if start and stop < len(values):  # a row or two beyond a bound are chance, and one open end reads better
        start = start if rows[:start].sum() > 2 else 0
        stop = stop if rows[stop:].sum() > 2 else len(values)
    low, high = (column.spell(float(values[position]), exact=column.distinct < 1000) for position in (start, stop - 1))
    less, more = ("earlier", "later") if column.is_date or column.role == "year" else ("less", "more")
    if stop - start == 1:
        holds = f"is {low}"
    elif start == 0:
        holds = f"is {high} or {less}"
    elif stop == len(values):
        holds = f"is {low} or {more}"
    else:
        holds = f"is between {low} and {high}"
    inside = np.zeros(len(values), bool)
    inside[start:stop] = True
    bounds = float(values[start]) if start else None, float(values[stop - 1]) if stop < len(values) else None
    is_plain = column.is_date or not holds.startswith("is between")
    condition = Condition(column=column, holds=holds, is_plain=is_plain, bounds=bounds, **_counts(rows, hits, inside))
    return condition, len(values) ** 2


def _split(rows: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Positive for the levels whose rate is nearer the high rates than the low ones."""
    high = hits * rows.sum() > rows * hits.sum()
    middle = (hits[high].sum() / max(rows[high].sum(), 1) + hits[~high].sum() / max(rows[~high].sum(), 1)) / 2
    return hits - middle * rows


def _counts(rows: np.ndarray, hits: np.ndarray, inside: np.ndarray) -> dict[str, Any]:
    parts = {"rows": rows[inside], "hits": hits[inside], "other_rows": rows[~inside], "other_hits": hits[~inside]}
    return {name: int(part.sum()) for name, part in parts.items()}


def _log_likelihood(hits: int, rows: int) -> float:
    return sum(count * math.log(count / rows) for count in (hits, rows - hits) if count)
