"""How much a table differs from itself over time, which is the only guide to how its next period will differ."""

import numpy as np

from reportgen.stats.bands import band_codes, quantile_cuts
from reportgen.structure.timeline import timeline
from reportgen.table.table import Table

PROOF = 2_000  # rows without an exception make a rule; fewer may be luck
_STRAY_ROWS, _MOST_STRAY = 8, 0.02  # what one table lacks by luck, the next has eight times in under 0.5% of cases
_BURST = 0.01  # of the rows: what happens at all tends to come in runs


def stretches(table: Table, count: int = 4) -> list[np.ndarray]:
    """The positions in the sample of about so many equal runs of time. Without dates, the whole sample is one."""
    if not (line := timeline(table)):
        return [np.arange(len(table.sample))]
    codes = band_codes(line.seconds, quantile_cuts(line.seconds, count))
    return [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]


def shares_over_time(table: Table, marked: np.ndarray) -> list[float]:
    """Of the sample's rows in each stretch."""
    return [float(marked[rows].mean()) for rows in stretches(table)]


def usual_range(shares: list[float], rows: int) -> tuple[float, float]:
    """For the share of some kind of row in the next table, given its shares in parts of a table of so many rows."""
    luck = min(_STRAY_ROWS / rows, _MOST_STRAY)
    if not any(shares):
        return 0, luck if rows < PROOF else 0
    margin = max(shares) - min(shares) + max(luck, _BURST)
    return min(shares) - margin, max(shares) + margin
