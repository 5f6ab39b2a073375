"""Which amounts can be added up over rows, and their sums by group."""

import math

import numpy as np
import polars as pl

from reportgen.facts.headlines import is_amount
from reportgen.facts.repeated_amounts import repeated_amounts
from reportgen.facts.suspects import screened
from reportgen.stats.groups import group_sums
from reportgen.structure.entities import entity
from reportgen.structure.totals import total_rows
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import label

_FEWEST_VALUES = 20
_NEGLIGIBLE = 0.1  # of the total, in negative or suspect values
_SMALL_STEP, _MOST_STEPS = 0.1, 0.85  # of the value, in this share of the steps


def can_be_summed(table: Table, column: Column) -> bool:
    """Not where some rows are totals or repeats of the others, or codes and errors would make up much of the sum."""
    one, totals = screened(table).get(column), total_rows(table)
    if not one or not is_amount(table, column) or (totals and column in totals.measures):
        return False
    if one.codes or column.recounted or column in repeated_amounts(table) or len(one.every) < _FEWEST_VALUES:
        return False
    negative = one.every.first(int(one.every.values.searchsorted(0)))
    doubtful = sum(abs(part.values @ part.counts) for part in [negative, *one.errors])
    return bool(doubtful <= _NEGLIGIBLE * (one.every.values @ one.every.counts) < math.inf) and not _is_a_level(
        table, column
    )


def _is_a_level(table: Table, column: Column) -> bool:
    """A population or a balance hardly moves between an entity's rows, or keeps rising. A sum counts it often."""
    if not (who := entity(table)):
        return False
    codes, values = table.sample.codes(who), table.sample.numbers(column)
    known = np.flatnonzero((codes >= 0) & (values > 0))
    in_turn = known[np.argsort(codes[known], kind="stable")]
    steps = np.diff(np.log(values[in_turn]))[np.diff(codes[in_turn]) == 0]
    is_steady = np.count_nonzero(np.abs(steps) < _SMALL_STEP) > _MOST_STEPS * len(steps)
    return bool(is_steady or np.count_nonzero(steps > 0) > _MOST_STEPS * len(steps))


def sums_by(table: Table, grouping: Column, amount: Column, among: pl.Expr | None = None) -> np.ndarray:
    """For each level, over the rows at hand; NaN where it has no amount."""
    codes, values = table.fullest.codes(grouping), table.fullest.numbers(amount)
    known = (codes >= 0) & np.isfinite(values)
    known &= True if among is None else table.fullest.matching(among)
    sums = group_sums(codes[known], values[known], grouping.levels.height)
    return np.where(np.bincount(codes[known], minlength=len(sums)) > 0, sums, np.nan)


def largest(grouping: Column, sums: np.ndarray, most: int) -> dict[str, float]:
    """From a sum for each level, the largest levels with their shares."""
    codes = np.argsort(-sums, kind="stable")[:most].tolist()
    return {label(grouping.levels["value"][code]): float(sums[code] / np.nansum(sums)) for code in codes}
