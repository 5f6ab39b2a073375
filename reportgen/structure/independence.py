"""How many independent rows a pattern rests on."""

import numpy as np

from reportgen.stats.weights import effective_size
from reportgen.structure.entities import entity
from reportgen.structure.timeline import time_columns
from reportgen.table.caching import once_per_table
from reportgen.table.table import Table

_MOST_ALIKE = 0.999  # keeps the inflation finite


def effective_rows(table: Table, positions: np.ndarray, *series: np.ndarray) -> float:
    """What these rows of the sample are worth for a pattern between the series, which have a value for each.

    Rows count for less only as far as all the series are alike within an entity or a moment (Moulton's factor), or
    from one time to the next (Bartlett's). Pass an outcome's residuals where a real effect would make it smooth.
    Under sampling weights they are worth no more than Kish's effective sample size.
    """
    positions = np.arange(len(table.sample))[positions]
    present = np.isfinite(np.array(series)).all(axis=0)
    positions, rows = positions[present], int(present.sum())
    who, when = _entities_and_times(table)
    worth = effective_size(table.sample.weights[positions]) if table.sampling_weight else rows
    if rows < 3 or (who is None and when is None):
        return worth
    centred = [values[present] - values[present].mean() for values in series]
    centred = [values / (np.abs(values).max() or 1) for values in centred]
    inflation = [_clustering(codes[positions], centred) for codes in (who, when) if codes is not None]
    if when is not None:
        inflation.append(_drift(when[positions], np.zeros(rows, int) if who is None else who[positions], centred))
    return worth / max(1, *inflation)


@once_per_table
def _entities_and_times(table: Table) -> tuple[np.ndarray | None, np.ndarray | None]:
    """For each row of the sample, a number for its entity, and one that orders its time. Unknown is 0."""
    who, when = entity(table), None
    for column in time_columns(table):  # from the coarsest part of a date to the finest
        values = table.sample.codes(column) if column.is_categorical else table.sample.numbers(column)
        places = np.unique(values, return_inverse=True)[1]
        when = places if when is None else when * (places.max() + 1) + places
    if who is None:
        return None, when
    codes = table.sample.codes(who)
    return np.where(codes < 0, who.distinct + np.arange(len(codes)), codes), when


def _clustering(codes: np.ndarray, series: list[np.ndarray]) -> float:
    codes = np.unique(codes, return_inverse=True)[1]
    sizes = np.bincount(codes).astype(float)
    others = sizes @ (sizes - 1) / len(codes)  # rows that share a cluster with the average row
    if not others or len(sizes) < 2:
        return 1.0
    alike = 1.0
    for values in series:
        total = values @ values
        within_pairs = np.square(np.bincount(codes, values)).sum() - total
        alike *= float(np.clip(within_pairs / others / total, 0, 1)) if total else 0.0
    return 1 + others * alike


def _drift(when: np.ndarray, who: np.ndarray, series: list[np.ndarray]) -> float:
    order = np.lexsort((when, who))
    follows = (np.diff(who[order]) == 0) & (np.diff(when[order]) > 0)
    alike = 1.0
    for values in series:
        ordered = values[order]
        alike *= max(float(ordered[1:][follows] @ ordered[:-1][follows] / (values @ values or 1)), 0)
    alike = min(alike, _MOST_ALIKE)
    longest = len(who) / len(np.unique(who))  # each entity is worth a row, however smooth its series
    return min((1 + alike) / (1 - alike), longest)
