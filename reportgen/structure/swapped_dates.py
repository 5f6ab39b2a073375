"""Dates whose day and month changed places, as the order of the rows shows.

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
    found = {column: _swap(table.sample.numbers(column), len(dates)) for column in dates}
    return {column: swap for column, swap in found.items() if swap}


def _swap(seconds: np.ndarray, tried: int) -> Swap | None:
    days = (seconds[np.isfinite(seconds)] // DAY).astype(np.int64)
    steps = np.diff(days, prepend=days[:1] - 1)
    if (steps[1:] >= 0).all() or (steps[1:] <= 0).all():
        return None
    starts = np.flatnonzero(steps)
    days, sizes = days[starts], np.diff(starts, append=len(days))
    months = days.astype("M8[D]").astype("M8[M]").astype(np.int64)
    day_in_month = days - _first_day(months)
    is_sure = day_in_month >= 12
    if not _is_in_order(sure := days[is_sure]):
        return None
    place = np.cumsum(is_sure).clip(1, len(sure) - 1)
    low, high = np.sort([sure[place - 1], sure[place]], axis=0)
    swapped = _first_day(months - months % 12 + day_in_month) + months % 12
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
    written, meant = (str(some[is_mended.argmax()].astype("M8[D]")) for some in (days, swapped))
    return Swap(int(sizes[is_mended].sum()), written, meant)


def _first_day(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


def _is_in_order(days: np.ndarray) -> bool:
    steps = np.diff(days)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) >= _IN_ORDER * (rises + falls) > 0)
