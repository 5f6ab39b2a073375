"""Exports that give an order's or a product's own fields only on the first of its lines."""

from typing import NamedTuple

import numpy as np

from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_ROWS = 20_000
_FEWEST_BLOCKS = 10  # of several lines
_FILLED, _STRAY = 0.9, 0.02  # of the first lines, and of the later ones
_FEWEST_FIELDS = 2
_MOST_KEYS = 5


class Blocks(NamedTuple):
    key: Column  # is the same in a block's lines
    fields: list[Column]  # are filled in on first lines only


def is_of_first_line(table: Table, amount: Column, grouping: Column) -> bool:
    """Whether grouping would credit a whole order's amount to what happens to stand on its first line."""
    found = blocks(table)
    if not found or amount not in found.fields or grouping in found.fields:
        return False
    lines = table.fullest.frame.head(_ROWS)
    return lines.n_unique([*{found.key.key, grouping.key}]) > (1 + _STRAY) * lines[found.key.key].n_unique()


@once_per_table
def blocks(table: Table) -> Blocks | None:
    """From the first rows, as only their order shows it."""
    gappy = [column for column in table.columns.values() if 0 < column.missing < table.rows]
    if len(gappy) < _FEWEST_FIELDS or not table.fullest.complete or table.options.weight:
        return None
    rows = table.fullest.frame.head(_ROWS)
    keys = [c for c in table.columns.values() if not c.missing and _FEWEST_BLOCKS <= c.distinct < table.rows]
    for key in keys[:_MOST_KEYS]:
        is_later = (rows[key.key] == rows[key.key].shift()).fill_null(False)
        starts = rows.height - int(is_later.sum())
        if (~is_later & is_later.shift(-1)).sum() < _FEWEST_BLOCKS or rows[key.key].n_unique() < _FILLED * starts:
            continue
        first, later = (
            np.array(rows.filter(side).select(c.expr.count() for c in gappy).row(0)) for side in (~is_later, is_later)
        )
        is_field = later <= _STRAY * first * (rows.height - starts) / starts
        if np.count_nonzero(is_field & (first >= _FILLED * starts)) >= _FEWEST_FIELDS:
            return Blocks(key, [column for column, chosen in zip(gappy, is_field, strict=True) if chosen])
    return None
