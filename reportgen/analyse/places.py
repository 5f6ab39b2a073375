"""Latitude and longitude, and a map of them that needs no tiles."""

import math

import numpy as np

from reportgen.analyse.bins import drawn_range, grid
from reportgen.analyse.caching import once_per_table
from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.axes import round_step
from reportgen.parse.names import vocabulary, words
from reportgen.report.charts import Plot

_LATITUDES = vocabulary("lat latitude latitud latitudine breitengrad")
_LONGITUDES = vocabulary("lon long lng longitude longitud longitudine langengrad")
_SMALLEST_CELL = 0.02  # degrees: about 2 km, which shows a district but not a home
_MOST_CELLS = 80


@once_per_table
def coordinates(table: Table) -> tuple[Column, Column] | None:
    """Longitude and latitude: the first two columns whose names differ only in that word."""
    latitudes = _named(table, _LATITUDES, -90, 90)
    longitudes = _named(table, _LONGITUDES, -180, 360)
    return next(((longitudes[rest], latitudes[rest]) for rest in latitudes if rest in longitudes), None)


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
    cell = max(round_step(max(high - low for low, high in ranges) / _MOST_CELLS), _SMALLEST_CELL)
    # Edges are multiples of the cell, because the range itself would give away the outermost points.
    (left, right), (bottom, top) = ((math.floor(low / cell), math.floor(high / cell) + 1) for low, high in ranges)
    edges = (round(left * cell, 2), round(right * cell, 2)), (round(bottom * cell, 2), round(top * cell, 2))
    return Plot(
        title=f"Where the rows lie, in cells of {cell:g}°",
        x=columns[0].name,
        y=columns[1].name,
        grids=[grid(east, north, ranges=edges, shape=(right - left, top - bottom))],
        is_map=True,
    )


def _named(table: Table, spellings: frozenset[str], low: float, high: float) -> dict[tuple[str, ...], Column]:
    """By the other words of the name."""
    found: dict[tuple[str, ...], Column] = {}
    for column in table.numeric:
        parts = words(column.name)
        if not spellings.isdisjoint(parts) and low <= table.stats(column).p5 and table.stats(column).p95 <= high:
            found.setdefault(tuple(word for word in parts if word not in spellings), column)
    return found
