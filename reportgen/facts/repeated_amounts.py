"""Amounts that belong to an order or an hour, and are written again on each of its rows."""

from typing import NamedTuple

import numpy as np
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
_MOST_NUMBERS, _GLANCE = 20, 5_000  # columns, and rows
_MOSTLY, _ROUNDING = 0.8, 0.01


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
    labels = [column for column in key.columns if column.role == "label"] if key else []
    for part in [*parts, *labels][:_MOST_TRIED]:
        for amount in _sums_of_lines(table, part):
            if amount not in found and (times := _overcount(table, amount, part)) >= OVERCOUNT:
                found[amount] = Repetition(part, times)
    return found


def _sums_of_lines(table: Table, part: Column) -> list[Column]:
    """Whatever their names: numbers that another one adds up to within each group, as far as the first rows show."""
    numbers = [column for column in table.measures if column.distinct > FEW_VALUES][:_MOST_NUMBERS]
    keys = [column.key for column in numbers]
    if len(numbers) < 2:
        return []
    lines = table.fullest.frame.head(_GLANCE).select(part.key, *keys).filter(part.expr.is_duplicated())
    groups = lines.drop_nulls(part.key).group_by(part.key, maintain_order=True)
    low, high, sums = (each.select(keys).to_numpy().T for each in (groups.min(), groups.max(), groups.sum()))
    found = []
    for at, column in enumerate(numbers):
        is_same = (low[at] == high[at]) & (high[at] > 0)
        add_up = np.isclose(sums[:, is_same], high[at, is_same], rtol=_ROUNDING).sum(axis=1)
        if add_up.max() >= max(_FEWEST_GROUPS, _MOSTLY * is_same.sum()):
            found.append(column)
    return found


def _overcount(table: Table, amount: Column, part: Column) -> float:
    rows = table.fullest.frame
    first = _groups(rows.head(_GLANCE), amount, part)
    if (first["low"] != first["high"]).sum() > (1 - SAME) * part.distinct:
        return 1.0
    groups = _groups(rows, amount, part) if rows.height > _GLANCE else first
    several = groups.filter(pl.col("len") > 1)
    if several.height < _FEWEST_GROUPS or (several["low"] == several["high"]).sum() < SAME * several.height:
        return 1.0
    if (several["high"] == several["len"]).sum() >= _MOSTLY * several.height:
        return 1.0  # it counts the group's rows, and nobody adds that up
    return float(groups["sum"].sum()) / (float(groups["high"].sum()) or 1)


def _groups(rows: pl.DataFrame, amount: Column, part: Column) -> pl.DataFrame:
    filled = rows.select(part.key, amount.key).filter(amount.expr != 0, part.expr.is_not_null())
    return filled.group_by(part.key).agg(pl.len(), low=amount.expr.min(), high=amount.expr.max(), sum=amount.expr.sum())
