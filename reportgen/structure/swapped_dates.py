"""Dates whose day and month changed places, as the order of the rows or the months of the other dates show.

A spreadsheet set to the other convention does this to every date that it can: those up to the 12th of a month.
"""

from typing import NamedTuple

import numpy as np

from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.structure.time_axis import DAY, YEAR
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_IN_ORDER = 0.8  # of the steps between dates that cannot have been swapped
_NEARBY = 62  # days between two of those, for the rows between them to be placed
_SYSTEMATIC = 1 / 3  # of the dates out of order are put right


class Swap(NamedTuple):
    rows: int  # of the sample
    written: str  # the first of them
    meant: str


@once_per_table
def swapped_dates(table: Table) -> dict[Column, Swap]:
    dates = [column for column in table.columns.values() if column.is_date]
    days = {column: _days(table.sample.numbers(column)) for column in dates}
    found = {column: _by_order(days[column], len(dates)) or _by_month(days[column], len(dates)) for column in dates}
    return {column: swap for column, swap in found.items() if swap}


def _days(seconds: np.ndarray) -> np.ndarray:
    return (seconds[np.isfinite(seconds)] // DAY).astype(np.int64)


def _parts(days: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The month, whether the day is past the 12th, and the date with its day and month exchanged."""
    months = days.astype("M8[D]").astype("M8[M]").astype(np.int64)
    day_in_month = days - _first_day(months)
    return months, day_in_month >= 12, _first_day(months - months % 12 + day_in_month) + months % 12


def _by_month(days: np.ndarray, tried: int) -> Swap | None:
    """In rows of any order: the days past the 12th lie in a few months, and the other dates would if swapped."""
    days, sizes = np.unique(days, return_counts=True)
    months, is_sure, swapped = _parts(days)
    is_stray = ~np.isin(months, months[is_sure])
    meant, chance = _parts(swapped[is_stray])[0], len(np.unique(months[is_sure] % 12)) / 12
    # Firsts of months all turn into days of January, which proves nothing.
    if len(np.unique(meant % 12)) < 2 or not np.isin(meant, months[is_sure]).all():
        return None
    return _first_of(days, swapped, sizes, is_stray) if convincing(chance ** len(meant), tried) else None


def _first_of(days: np.ndarray, swapped: np.ndarray, sizes: np.ndarray, chosen: np.ndarray) -> Swap:
    written, meant = (str(some[chosen.argmax()].astype("M8[D]")) for some in (days, swapped))
    return Swap(int(sizes[chosen].sum()), written, meant)


def _by_order(days: np.ndarray, tried: int) -> Swap | None:
    steps = np.diff(days, prepend=days[:1] - 1)
    if (steps[1:] >= 0).all() or (steps[1:] <= 0).all():
        return None
    starts = np.flatnonzero(steps)
    days, sizes = days[starts], np.diff(starts, append=len(days))
    _, is_sure, swapped = _parts(days)
    if not _is_in_order(sure := days[is_sure]):
        return None
    place = np.cumsum(is_sure).clip(1, len(sure) - 1)
    low, high = np.sort([sure[place - 1], sure[place]], axis=0)
    is_stray = ~is_sure & (high - low <= _NEARBY) & ((days < low) | (days > high))
    is_stray[: is_sure.argmax()] = is_stray[len(days) - is_sure[::-1].argmax() :] = False
    is_mended = is_stray & (low <= swapped) & (swapped <= high)
    strays, mended = (len(np.unique(days[chosen])) for chosen in (is_stray, is_mended))
    if not mended:
        return None
    # Swapping sends any date to one of twelve months.
    chance = max(float((high - low)[is_stray].mean()) * DAY / YEAR, 1 / 12)
    if not convincing(binomial_p(mended, strays, chance), tried) or mended < _SYSTEMATIC * strays:
        return None
    return _first_of(days, swapped, sizes, is_mended)


def _first_day(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


def _is_in_order(days: np.ndarray) -> bool:
    steps = np.diff(days)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) >= _IN_ORDER * (rises + falls) > 0)
