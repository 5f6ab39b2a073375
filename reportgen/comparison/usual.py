"""What a later period may differ by as a matter of course, since the base's own quarters differ as much."""

from itertools import combinations, pairwise

import numpy as np

from reportgen.comparison.measures import level_drift
from reportgen.comparison.setting import Setting
from reportgen.facts.variation import stretches, usual_share
from reportgen.table.table import Table

_SEASON = 1.5  # a steady trend moves 4/3 as far between two periods as between a first and a last quarter


def _parts(setting: Setting, table: Table, count: int = 4) -> list[np.ndarray]:
    if not setting.succession or not setting.is_next_period:
        return []
    return stretches(table, count, table.columns.get(setting.succession.time[0]))


def _values(setting: Setting, name: str, table: Table | None, count: int = 4, *, is_ordered: bool) -> list[np.ndarray]:
    """The numbers or level codes in each stretch. For a saved base, the other table's stand in."""
    if not (table := table or setting.other.table):
        return []
    cells = table.sample.numbers(table.columns[name]) if is_ordered else table.sample.codes(table.columns[name])
    is_present = ~np.isnan(cells) if is_ordered else cells >= 0
    return [cells[rows][is_present[rows]] for rows in _parts(setting, table, count) if is_present[rows].any()]


def usual_distance(setting: Setting, name: str, *, is_ordered: bool) -> float:
    """The widest between two quarters, and more for numbers that go on from where the base ends."""

    def distance(first: np.ndarray, second: np.ndarray) -> float:
        values, places = np.unique(np.append(first, second), return_inverse=True)
        counts = np.array([np.bincount(some, minlength=len(values)) for some in np.split(places, [len(first)])])
        if is_ordered:
            return float(np.abs(np.cumsum(counts[0] / len(first) - counts[1] / len(second))).max())
        return level_drift(counts, (len(first), len(second)))[0].distance

    quarters = _values(setting, name, setting.base.table, is_ordered=is_ordered)
    widest = max((distance(*pair) for pair in combinations(quarters, 2)), default=0.0)
    later = _values(setting, name, setting.other.table, 4 if setting.base.table else 8, is_ordered=is_ordered)
    if not widest or not later:
        return widest
    if not setting.base.table:  # a fault that sets in midway spoils few of the steps, so it cannot excuse itself
        return min(widest, 2 * float(np.median([distance(*pair) for pair in pairwise(later)])))
    return _SEASON * widest if is_ordered and distance(quarters[-1], later[0]) <= widest else widest


def usual_gaps(setting: Setting, name: str) -> float:
    """The greatest share of missing values to expect."""
    shares = [setting.base.values[name].variable.missing_share]
    if shares[0] and (table := setting.base.table):
        shares += [table.sample.missing(table.columns[name])[rows].mean() for rows in _parts(setting, table)]
    return usual_share(shares, setting.base.rows)


def usual_turnover(setting: Setting, name: str) -> float:
    """The share of rows to expect at labels that only one table has: twice that of the most peculiar quarter."""
    if len(quarters := _values(setting, name, setting.base.table, is_ordered=False)) < 2:
        return 0.0
    seen_in = np.bincount(np.concatenate([np.unique(codes) for codes in quarters]))
    return 2 * max(float((seen_in[codes] == 1).mean()) for codes in quarters)
