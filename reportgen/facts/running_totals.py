"""Counts that pile up over time within each series."""

import numpy as np

from reportgen.structure.grain import grain
from reportgen.structure.time_axis import YEAR
from reportgen.structure.timeline import timeline
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

CORRECTIONS = 0.02  # falls for each rise
_HABIT = 4  # columns
_UNDONE = 0.5  # of all that it rose by
_STALLS, _MOST_STALLS = 0.02, 0.95  # of the steps; a population that keeps growing never stands still
FROM_NOTHING = 50  # times as large in the end, as no population grows
_FEWEST_RISES, _FEWEST_SIZES = 30, 5  # an age or a counter of periods rises by one size of step


@once_per_table
def running_totals(table: Table) -> list[Column]:
    line, key = timeline(table), grain(table)
    if not line or not key or not set(line.columns) <= set(key.columns):
        return []
    rows = table.sample
    series = [rows.codes(column) for column in key.columns if column not in line.columns] or [np.zeros(len(rows))]
    order = np.lexsort((line.seconds, *series))
    follows = ~np.diff(np.array(series)[:, order]).any(axis=0) & np.isfinite(line.seconds[order][1:])
    if follows.mean() < 1 / 2:
        return []  # most series have a single row
    rising, times = [], line.seconds[order][1:][follows]
    for column in [column for column in table.measures if column.is_whole and not column.meaning.is_position]:
        values = rows.numbers(column)[order]
        steps = np.diff(values)[follows]
        rises, stalls = steps[steps > 0], np.sum(steps == 0)
        falls_by_time = np.unique(times[steps < 0], return_counts=True)[1]
        falls = falls_by_time.sum() - falls_by_time.max(initial=0)  # after one bad day, every series falls
        if len(rises) < _FEWEST_RISES or falls > CORRECTIONS * len(rises) or len(np.unique(rises)) < _FEWEST_SIZES:
            continue
        if -steps[steps < 0].sum() > _UNDONE * rises.sum():
            continue  # it wraps round, as an angle or a day of the year does
        stalled = stalls / (stalls + len(rises))
        if stalled <= _MOST_STALLS:
            is_sure = stalled >= _STALLS or _grows(column, values, follows, FROM_NOTHING)
            rising += [(column, is_sure, line.span < YEAR and _grows(column, values, follows, 2))]
    # One that never pauses is one too, among several running totals, or beside one if it doubles within a year.
    sure = sum(is_sure for _, is_sure, _ in rising)
    return [column for column, is_sure, is_fast in rising if is_sure or sure >= (1 if is_fast else _HABIT)]


def _grows(column: Column, values: np.ndarray, follows: np.ndarray, times: float) -> bool:
    starts = np.flatnonzero(np.append(True, ~follows))
    first, last = (np.nansum(extreme.reduceat(values, starts)) for extreme in (np.fmin, np.fmax))
    return column.role != "money" and bool(last >= times * first)  # inflation multiplies money
