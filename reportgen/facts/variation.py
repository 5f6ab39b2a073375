"""How much a table differs from itself over time, which is the only guide to how its next period will differ."""

import math

import numpy as np

from reportgen.stats.bands import band_codes, quantile_cuts
from reportgen.structure.timeline import timeline
from reportgen.table.column import Column
from reportgen.table.table import Table

FEWER_ROWS, MORE_ROWS = 1.4, 1.8  # times: short of a half and a double load. A loss leaves no other trace.
STRAY = 0.02  # of the rows may break what a search found, such as a key, without anything being wrong
PROOF = 5_000  # rows without an exception make a rule; fewer may be luck
_LUCKY_ROWS = 8  # what one table lacks by luck, the next has eight times in under 0.5% of cases
_UNSEEN_ROWS = 3  # the rule of three: n rows without some kind show only that its share is under 3/n
_ERRORS = 3  # standard errors of the difference between two such tables
_BURST, _SWELL = 0.01, 0.25  # of all rows, and of its own share: what happens at all tends to come in runs


def stretches(table: Table, count: int = 4, by: Column | None = None) -> list[np.ndarray]:
    """The positions in the sample of about so many equal runs of time. Without dates, the whole sample is one."""
    if by and by.is_date:
        seconds = table.sample.numbers(by)
    elif line := timeline(table):
        seconds = line.seconds
    else:
        return [np.arange(len(table.sample))]
    codes = band_codes(seconds, quantile_cuts(seconds, count))
    return [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]


def usual_share(shares: list[float], rows: int) -> float:
    """The most to expect of some kind of row in the next table, given its share of so many rows, then of parts."""
    luck, most = min(_LUCKY_ROWS / rows, max(STRAY, _UNSEEN_ROWS / rows)), max(shares)
    if not most:
        return luck if rows < PROOF else 0
    spread = most - min(shares) if min(shares) < most else _SWELL * most
    chance = _ERRORS * math.sqrt(2 * shares[0] * (1 - shares[0]) / rows)
    return most + max(spread + max(luck, _BURST, _SWELL * most), chance)
