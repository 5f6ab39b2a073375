"""A balance or a stock that each row's amount moves."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

OFTEN = 0.4  # of the steps; rows of one moment may stand in any order, and several accounts may follow each other
_ROWS, _FEWEST_STEPS, _FEWEST_SIZES = 1_000, 20, 10
_MOST_NUMBERS = 12
_CARRIED = 0.8  # of the steps have a balance on both sides
_CENT, _CLOSE = 0.005, 0.01  # and of the amount, as any small step is within a cent of a tiny one


class Balance(NamedTuple):
    column: Column
    moved_by: list[Column]


@once_per_table
def balances(table: Table) -> list[Balance]:
    """From the first rows, oldest or newest first. An amount may have its sign in a label, or lie in two columns."""
    numbers = [c for c in table.numeric if not c.meaning.is_position and c.distinct >= _FEWEST_SIZES][:_MOST_NUMBERS]
    if not table.fullest.complete or table.options.weight or len(numbers) < 2 or table.rows <= _FEWEST_STEPS:
        return []
    first = table.fullest.frame.head(_ROWS)
    cells = {column: first[column.key].to_numpy() for column in numbers}
    found: dict[Column, list[Column]] = {}
    for balance, amount in permutations(numbers, 2):
        # Between zeros, any copy of an amount moves by it.
        steps = np.abs(np.diff(np.where(cells[balance] == 0, np.nan, cells[balance])))
        if np.isfinite(steps).mean() >= _CARRIED and _moves(steps, np.abs(cells[amount])):
            found.setdefault(balance, []).append(amount)
    # A price or a temperature moves by its change too, but that is no amount.
    return [Balance(column, amounts) for column, amounts in found.items() if any(map(_is_movement, amounts))]


def _is_movement(column: Column) -> bool:
    return column.meaning.additive or not has_word("roles", words(column.name), "relative")


def _moves(steps: np.ndarray, sizes: np.ndarray) -> bool:
    for own in (sizes[1:], sizes[:-1]):
        tried = (own > 0) & np.isfinite(steps)
        fits = own[tried][(np.abs(steps - own) < np.minimum(_CENT, _CLOSE * own))[tried]]
        if len(fits) >= max(_FEWEST_STEPS, OFTEN * tried.sum()) and len(np.unique(fits)) >= _FEWEST_SIZES:
            return True
    return False
