"""Counts that pile up over time, and so must not be added."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import agree, short_names
from reportgen.findings.registry import rule
from reportgen.structure.entities import entity, is_panel
from reportgen.structure.grain import grain
from reportgen.structure.timeline import timeline
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted

_CORRECTIONS = 0.02  # falls for each rise
_HABIT = 4  # columns
_UNDONE = 0.5  # of all that it rose by
_STALLS, _MOST_STALLS = 0.02, 0.95  # of the steps; a population that keeps growing never stands still
_FROM_NOTHING = 50  # times as large in the end, as no population grows
_FEWEST_RISES, _FEWEST_SIZES = 30, 5  # an age or a counter of periods rises by one size of step


class RunningTotal(Evidence, kw_only=True):
    kind = "running_total"
    raised_when = (
        f"A whole number in a series rises unevenly, at times stands still (or grows {_FROM_NOTHING}-fold), and falls "
        f"at most {percent(_CORRECTIONS)} as often as it rises. Medium."
    )

    column: Column
    within: str | None  # the entity

    def covers(self, other: Evidence) -> bool:
        return other.names[:1] == self.names

    def words(self, items: Sequence[Self]) -> Words:
        columns, each = [item.column.name for item in items], f" for each {quoted(self.within)}" if self.within else ""
        seems = agree(items, "seems to be a running total", "seem to be running totals")
        return Words(
            headline=f"{short_names(columns)} {seems}: do not add up the rows",
            message=f"{names(columns)} {seems}, rising over time{each} and seldom if ever falling.",
            why="Each row then includes the earlier ones, so a sum counts them many times, and a rise is no growth.",
            advice=f"Take the last value{each} as the total, and the differences between rows as what is new.",
        )


@rule(RunningTotal)
def running_totals(table: Table) -> Iterator[RunningTotal]:
    line, key, who = timeline(table), grain(table), entity(table) if is_panel(table) else None
    if not line or not key or not (who or set(key.columns) <= set(line.columns)):
        return
    rows = table.sample
    series = [rows.codes(column) for column in key.columns if column not in line.columns] or [np.zeros(len(rows))]
    order = np.lexsort((line.seconds, *series))
    follows = ~np.diff(np.array(series)[:, order]).any(axis=0) & np.isfinite(line.seconds[order][1:])
    rising = []
    for column in [column for column in table.measures if column.is_whole and not column.meaning.is_position]:
        values = rows.numbers(column)[order]
        steps = np.diff(values)[follows]
        rises, falls, stalls = steps[steps > 0], np.sum(steps < 0), np.sum(steps == 0)
        if len(rises) < _FEWEST_RISES or falls > _CORRECTIONS * len(rises) or len(np.unique(rises)) < _FEWEST_SIZES:
            continue
        if -steps[steps < 0].sum() > _UNDONE * rises.sum():
            continue  # it wraps round, as an angle or a day of the year does
        stalled = stalls / (stalls + len(rises))
        if stalled <= _MOST_STALLS:
            is_sure = stalled >= _STALLS or _starts_from_nothing(column, values, follows)
            rising += [(column, is_sure)]
    # Among several running totals, one that never pauses is one too.
    is_habit = sum(is_sure for _, is_sure in rising) >= _HABIT
    for column in [column for column, is_sure in rising if is_sure or is_habit]:
        yield RunningTotal(column=column, within=who.name if who else None, severity="medium", consequence=0.8)


def _starts_from_nothing(column: Column, values: np.ndarray, follows: np.ndarray) -> bool:
    starts = np.flatnonzero(np.append(True, ~follows))
    first, last = (np.nansum(extreme.reduceat(values, starts)) for extreme in (np.fmin, np.fmax))
    return column.role != "money" and bool(last >= _FROM_NOTHING * first)  # inflation multiplies money
