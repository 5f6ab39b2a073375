"""Dates that stand for no date."""

import numpy as np

from reportgen.stats.value_counts import ValueCounts
from reportgen.structure.time_axis import DAY

# What spreadsheets, databases and clocks write when they have no date.
_DEFAULT_DATES = np.array(
    ["0001-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01",
     "1969-12-31", "1970-01-01", "2099-12-31", "2100-01-01", "2999-12-31", "9999-01-01", "9999-09-09", "9999-12-31"],
    "M8[D]",
).astype(float)  # fmt: skip


def default_dates(every: ValueCounts) -> tuple[int, int]:
    """Whether the first and the last date are defaults, years away from the next."""
    if len(every) < 4:
        return 0, 0
    days = every.values[[0, 1, -2, -1]] // DAY
    apart = max(3 * 365, 5 * float(np.median(np.diff(every.values[:100]))) / DAY)
    first, last = (days[at] in _DEFAULT_DATES and abs(days[at] - days[by]) > apart for at, by in ((0, 1), (3, 2)))
    return int(first), int(last)
