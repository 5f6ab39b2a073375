"""Columns whose cells list several items."""

from typing import NamedTuple

import polars as pl

from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.table.caching import once_per_table
from reportgen.table.cell_forms import MatchingCells, lists
from reportgen.table.column import Column
from reportgen.table.table import Table

_DISTORTS = 0.1  # of the cells


class Listing(NamedTuple):
    cells: MatchingCells
    separator: str


@once_per_table
def listings(table: Table) -> dict[Column, Listing]:
    found = {}
    for column in table.columns.values():
        is_prose = column.typing.personal == "street addresses" or has_word("keys", words(column.name)[-1:], "prose")
        is_text = column.dtype == pl.String and column.type in ("nominal", "identifier", "text")
        if is_text and not is_prose and (listed := lists(column)):
            found[column] = Listing(*listed)
    return found


def holds_combinations(table: Table, column: Column) -> bool:
    """The share of a label is then far below that of the item that it names."""
    listing = listings(table).get(column)
    return listing is not None and listing.cells.rows >= _DISTORTS * column.count
