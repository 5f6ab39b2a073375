"""A map of the rows that needs no tiles."""

import math

import numpy as np

from reportgen.axes import round_step
from reportgen.meaning.positions import FINEST_DEGREES
from reportgen.report.charts import Plot
from reportgen.stats.bins import drawn_range, grid
from reportgen.structure.places import coordinates
from reportgen.table.table import Table

_MOST_CELLS = 80


def point_map(table: Table) -> Plot | None:
    if not (columns := coordinates(table)):
        return None
    east, north = map(table.sample.numbers, columns)
    known = np.isfinite(east) & np.isfinite(north) & (np.abs(north) <= 90)
    known &= (east != 0) | (north != 0)  # where geocoders put what they cannot find
    if not known.any():
        return None
    east, north = east[known], north[known]
    ranges = [drawn_range(east), drawn_range(north)]
    wanted = round_step(max(high - low for low, high in ranges) / _MOST_CELLS)
    cell = max(math.ceil(round(wanted / FINEST_DEGREES, 6)), 1) * FINEST_DEGREES  # whole cells of the finest size
    # Edges are multiples of the cell, because the range itself would give away the outermost points.
    (left, right), (bottom, top) = ((math.floor(low / cell), math.floor(high / cell) + 1) for low, high in ranges)
    edges = (round(left * cell, 2), round(right * cell, 2)), (round(bottom * cell, 2), round(top * cell, 2))
    return Plot(
        title=f"Where the rows lie, in cells of {cell:g}°",
        x=columns[0].name,
        y=columns[1].name,
        grids=[grid(east, north, ranges=edges, shape=(right - left, top - bottom))],
        is_map=True,
        sampled=not table.sample.complete,
    )
