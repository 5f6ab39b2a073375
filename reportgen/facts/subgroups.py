"""The category in which odd rows gather, which may make them a kind of case and no errors."""

from collections.abc import Collection

import numpy as np
import polars as pl

from reportgen.facts.conditions import best_condition
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import quoted

_NEARLY_ALL = 0.9  # of the odd rows
_LEAST_STRENGTH = 0.1  # about the share of the category's rows that are odd
_MOST_LEVELS = 3
_MOST_IDS = 10
_MOST_ODD = 0.3  # of the rows; so many are spread over whatever is common
_FEWEST_PER_ID = 4  # odd rows


def gathering(table: Table, odd: pl.Expr, besides: Collection[Column] = ()) -> str | None:
    """As in '“status” is “returned”'."""
    chosen, columns = table.sample.matching(odd), table.columns.values()
    if chosen.mean() > _MOST_ODD:
        return None
    others = [*besides, *(column for column in columns if not column.is_categorical and not column.is_date)]
    found = best_condition(table, chosen, others, _LEAST_STRENGTH, of_these_rows=True)
    if found and len(found.levels) <= _MOST_LEVELS and found.hits >= _NEARLY_ALL * (found.hits + found.other_hits):
        return found.text if found.levels else _of_ids(table, chosen, besides) or found.text
    return _of_ids(table, chosen, besides)


def _of_ids(table: Table, chosen: np.ndarray, besides: Collection[Column]) -> str | None:
    ids = [column for column in table.columns.values() if column.role == "key" and column not in besides]
    for column in ids if chosen.sum() >= _FEWEST_PER_ID else ():
        if odd := _odd_ids(table, column, chosen):
            return f"{quoted(column.name)} is {'one particular value' if odd == 1 else 'one of a few values'}"
    return None


def _odd_ids(table: Table, column: Column, chosen: np.ndarray) -> int:
    """How many products, sensors or the like are odd in most of their rows, if those are nearly all the odd rows."""
    codes = table.sample.frame[column.key].rank("dense").fill_null(0).to_numpy()
    rows = np.bincount(codes)
    hits = np.bincount(codes[chosen], minlength=len(rows))
    odd = (hits >= _FEWEST_PER_ID) & (2 * hits >= rows) & (np.arange(len(rows)) > 0)
    return int(odd.sum()) if odd.sum() <= _MOST_IDS and hits[odd].sum() >= _NEARLY_ALL * hits.sum() else 0
