"""When a column has values: from or until some date, and within each entity's own run of rows."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.facts.history import TIME, history
from reportgen.structure.entities import entity
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

OUTSIDE = 0.02  # of the rows
_IN_USE = 0.3  # of the rows of its time have a value; a rare remark neither starts nor stops
_STRAY = 0.03  # of the rows, at most, have a value while it is not in use
_EXPECTED_VALUES = 15  # that the empty stretch would have held; fewer can fail to come by chance


class Lifespan(NamedTuple):
    start: float | None  # the time of the first value, where rows come before it
    stop: float | None
    rows_outside: int
    has_strays: bool  # a few values lie outside all the same


@once_per_table
def lifespans(table: Table) -> dict[Column, Lifespan]:
    """The columns that start late or stop early, where that accounts for most of their gaps."""
    if not (past := history(table)):
        return {}
    found, rows = {}, past.cells["len"].to_numpy()
    for column in table.columns.values():
        if not column.missing or column in past.line.columns or column.type == "constant":  # a tick may just be rare
            continue
        values = past.cells[f"{column.key} count"].to_numpy()
        if values.sum() < _EXPECTED_VALUES:
            continue
        first, last = _start(values, rows), len(rows) - 1 - _start(values[::-1], rows[::-1])
        rate = values.sum() / rows[first : last + 1].sum()
        before, after = (
            int(side.sum()) if side.sum() >= max(OUTSIDE * rows.sum(), _EXPECTED_VALUES / rate) else 0
            for side in (rows[:first], rows[last + 1 :])
        )
        if rate >= _IN_USE and 2 * (before + after) >= rows.sum() - values.sum() > 0:
            start, stop = past.cells[TIME][first] if before else None, past.cells["last"][last] if after else None
            found[column] = Lifespan(start, stop, before + after, bool(values[first : last + 1].sum() < values.sum()))
    return found


def _start(values: np.ndarray, rows: np.ndarray) -> int:
    """The place of the first value or, where a long and nearly empty stretch follows that, of the first after it."""
    first = int(np.argmax(values > 0))
    steady = int(np.cumsum(values - _STRAY * rows).argmin()) + 1
    is_long = rows[first:steady].sum() >= OUTSIDE * rows.sum()
    return steady if is_long and steady < len(rows) and values[:steady].sum() <= OUTSIDE * values.sum() else first


class Ends(NamedTuple):
    share: float  # of a column's gaps come before an entity's first value or after its last, or it has none
    warm_up: int  # the rows that nearly each entity lacks at its start, as a rolling figure does; or 0


def gaps_at_the_ends(table: Table, column: Column) -> Ends:
    past, who = history(table), entity(table)
    if not past or not who or past.design != "panel" or who is column:
        return Ends(0, 0)
    time, known = pl.col(TIME), pl.col(TIME).filter(column.expr.is_not_null())
    entities = past.frame.group_by(who.key).agg(
        leading=(time < known.min()).sum(),
        inner=(time.is_between(known.min(), known.max()) & column.expr.is_null()).sum(),
        gaps=column.expr.null_count(),
    )
    leading, inner, gaps = entities.select("leading", "inner", "gaps").collect().to_numpy().T
    usual = int(np.median(leading))
    is_warm_up = past.source.complete and usual * (leading == usual).sum() >= 0.8 * gaps.sum()
    return Ends(1 - inner.sum() / max(gaps.sum(), 1), usual if is_warm_up else 0)
