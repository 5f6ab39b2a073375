"""What a later period may differ by as a matter of course, since the base's own stretches of time differ as much."""

from itertools import combinations, pairwise

import numpy as np

from reportgen.comparison.ecdf import Ecdf
from reportgen.comparison.measures import level_drift, ordered_drift
from reportgen.comparison.setting import Setting
from reportgen.facts.variation import shares_over_time, stretches, usual_range
from reportgen.table.column import Column
from reportgen.table.table import Table


def usual_distance(setting: Setting, name: str) -> float:
    """The widest between two quarters of the base. For a saved base, the other table's own stand in."""
    if not (table := setting.base.table or setting.other.table):
        return 0.0
    column = table.columns[name]
    widest = max((_distance(table, column, pair) for pair in combinations(stretches(table), 2)), default=0.0)
    if setting.base.table or not widest:
        return widest
    # A fault that sets in midway must not excuse itself. It spoils few of the steps between eighths.
    steps = [_distance(table, column, pair) for pair in pairwise(stretches(table, 8))]
    return min(widest, 2 * float(np.median(steps)))


def _distance(table: Table, column: Column, parts: tuple[np.ndarray, np.ndarray]) -> float:
    is_ordered = column.is_numeric or column.type == "datetime"
    cells = table.sample.numbers(column) if is_ordered else table.sample.codes(column)
    first, second = (cells[rows][np.isfinite(cells[rows]) if is_ordered else cells[rows] >= 0] for rows in parts)
    if not (len(first) and len(second)):
        return 0.0
    if is_ordered:
        earlier, later = (Ecdf(*np.unique(some, return_counts=True)) for some in (first, second))
        return ordered_drift(earlier, later)[0].distance
    counts = np.array([np.bincount(some, minlength=column.levels.height) for some in (first, second)])
    return level_drift(counts, (len(first), len(second)))[0].distance


def usual_gaps(setting: Setting, name: str) -> tuple[float, float]:
    """The least and the greatest share of missing values to expect."""
    shares = [setting.base.values[name].variable.missing_share]
    if setting.is_next_period and (table := setting.base.table):
        shares += shares_over_time(table, table.sample.missing(table.columns[name]))
    return usual_range(shares, setting.base.rows)


def usual_turnover(setting: Setting, name: str) -> float:
    """The share of rows to expect at labels that only one table has: twice that of the base's most peculiar quarter."""
    table = setting.base.table or setting.other.table
    if not setting.is_next_period or not table or len(parts := stretches(table)) < 2:
        return 0.0
    codes = table.sample.codes(table.columns[name])
    labels = [codes[rows][codes[rows] >= 0] for rows in parts]
    seen_in = np.bincount(np.concatenate([np.unique(some) for some in labels]))
    return 2 * max((float((seen_in[some] == 1).mean()) for some in labels if len(some)), default=0.0)
