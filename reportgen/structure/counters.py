"""Numbers that only count rows or orders, although no name says so."""

import numpy as np

from reportgen.meaning.roles import Meaning
from reportgen.parse.names import names_measure
from reportgen.table.column import Column
from reportgen.table.table import Table

_FEWEST_VALUES = 100
_DENSE = 0.8  # of the numbers in its range occur
_IN_ORDER = 0.999  # of the steps from row to row


def set_counters_apart(table: Table) -> None:
    """Only the rows show this, so a column's own meaning cannot. Call it before anything looks at roles."""
    for column in table.numeric:
        if column.role != "measure" or column.name in table.options.type or column.name == table.options.target:
            continue
        if column.is_whole and ((is_index := _is_left_over(table, column)) or _counts_up(table, column)):
            column.meaning = Meaning("nothing" if is_index else "key")
            table.set_apart.add(column)


def _is_left_over(table: Table, column: Column) -> bool:
    """The index of a frame, which is saved as a first column without a name."""
    first, *others = table.columns
    return column.name == first == "column_1" and "column_2" not in others and column.values[0] >= 0 and bool(others)


def _counts_up(table: Table, column: Column) -> bool:
    is_dense = column.distinct >= max(_FEWEST_VALUES, _DENSE * np.ptp(column.values))
    if not is_dense or names_measure(column.name) or not _is_even(column.weights):
        return False
    return bool((np.diff(table.sample.numbers(column)) >= 0).mean() >= _IN_ORDER)


def _is_even(rows: np.ndarray) -> bool:
    """A table that is sorted by a measurement has most of its rows in one part of the range."""
    quarters = [part.sum() for part in np.array_split(rows, 4)]
    return bool(max(quarters) <= 1.5 * min(quarters))
