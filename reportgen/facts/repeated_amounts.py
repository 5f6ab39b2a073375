"""Amounts that belong to an order or an hour, and are written again on each of its rows."""

from typing import NamedTuple

import polars as pl

from reportgen.facts.headlines import is_amount, is_named
from reportgen.structure.entities import is_panel
from reportgen.structure.grain import grain
from reportgen.structure.outcomes import FEW_VALUES
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

SAME = 0.99  # of the groups of several rows
_FEWEST_GROUPS = 20
OVERCOUNT = 1.05
_MOST_TRIED = 5  # amounts, and groupings


class Repetition(NamedTuple):
    of: Column
    times: float  # the sum over rows, over that with one row for each


@once_per_table
def repeated_amounts(table: Table) -> dict[Column, Repetition]:
    """Nobody adds up a panel's populations over the years."""
    key = grain(table)
    if not table.fullest.complete or is_panel(table):
        return {}
    parts = [
        column
        for column in table.columns.values()
        if column.role == "key" or (key and column in key.columns and column.is_date)
        if OVERCOUNT * column.distinct <= column.count and not column.typing.personal
    ]
    found = {}
    for amount in [column for column in table.measures if is_amount(table, column) and is_named(column)][:_MOST_TRIED]:
        for part in parts[:_MOST_TRIED]:
            if (
                FEW_VALUES < amount.distinct <= part.distinct
                and (times := _overcount(table, amount, part)) >= OVERCOUNT
            ):
                found[amount] = Repetition(part, times)
                break
    return found


def _overcount(table: Table, amount: Column, part: Column) -> float:
    groups = (
        table.fullest.frame.filter(amount.expr != 0, part.expr.is_not_null())
        .group_by(part.key)
        .agg(pl.len(), low=amount.expr.min(), high=amount.expr.max(), sum=amount.expr.sum())
    )
    several = groups.filter(pl.col("len") > 1)
    if several.height < _FEWEST_GROUPS or (several["low"] == several["high"]).sum() < SAME * several.height:
        return 1.0
    return float(groups["sum"].sum()) / (float(groups["high"].sum()) or 1)
