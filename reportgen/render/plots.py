"""Binned scatter plots, maps and lines."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from reportgen import wording
from reportgen.axes import moment
from reportgen.render.drawing import (
    WIDTH,
    Drawing,
    Scale,
    exact,
    fit,
    linear,
    number_ticks,
    series,
    text_width,
    time_ticks,
)
from reportgen.report.charts import Grid, Plot

_FEW_CELLS = 5  # beside a fuller grid, so few would be lost
_FEW_POINTS = 15  # a line through so few shows each
_DAY = 86_400


class Frame(NamedTuple):
    drawing: Drawing
    x: Scale
    y: Scale
    names: list[str]  # of the series, in the order of their colours


def plot(chart: Plot) -> str:
    chart = _with_exceptions_marked(chart)
    return marked(axes(chart), chart).svg()


def marked(frame: Frame, chart: Plot) -> Drawing:
    """The lines, over a dot for each cell that holds rows: the larger, the more."""
    drawing = frame.drawing
    fullest = max((rows for grid in chart.grids for _, _, rows in grid.cells), default=1)
    has_course = chart.x_is_time and bool(chart.lines)  # the line is then what a pointer should find
    for grid in chart.grids:
        (_shade_cells if chart.is_map else _dot_cells)(frame, chart, grid, fullest)
        if not has_course:
            _tip_cells(frame, chart, grid)
    drawing.tips_along = "x" if has_course and len(chart.lines) == 1 else "xy"
    for line in chart.lines:
        colour = series(frame.names.index(line.name) if line.name in frame.names else int(bool(chart.grids)))
        points = [(frame.x(a), frame.y(b)) for a, b in zip(line.x, line.y, strict=True)]
        drawing.line("line dashed ink-line o6" if line.reference else f"line {colour}", *points)
        spell = _x_speller(chart, min((b - a for a, b in pairwise(line.x) if b > a), default=_DAY))
        for point, a, b in () if line.reference else zip(points, line.x, line.y, strict=True):
            place = f"Around {spell(a)}" if chart.x_is_time else f"{chart.x}: {exact(a)}"
            drawing.tip(*point, line.name, f"{chart.y}: {exact(b)}", place)
            if len(points) <= _FEW_POINTS and not chart.grids:
                drawing.dot(f"dot r2 {colour}", *point)
    return drawing


def caveat(chart: Plot) -> str:
    """What the dots stand for, and which of them are not where their rows are."""
    if not chart.grids:
        return ""
    key = "a stronger colour" if chart.is_map else "a larger dot"
    drawn = sum(rows for grid in chart.grids for _, _, rows in grid.cells)
    sentences = [f"{wording.plural(drawn, 'sampled row' if chart.sampled else 'row')}; {key} stands for more."]
    first = chart.grids[0]
    spell_x = _x_speller(chart, first.x_range[1] - first.x_range[0])
    spell_y = _rounded(first.y_range[1] - first.y_range[0])
    sides = [
        f"left of {spell_x(first.x_range[0])}",
        f"right of {spell_x(first.x_range[1])}",
        f"below {spell_y(first.y_range[0])}",
        f"above {spell_y(first.y_range[1])}",
    ]
    beyond = map(sum, zip(*(grid.beyond for grid in chart.grids), strict=True))
    if clipped := [f"{wording.plural(rows, 'row')} {side}" for rows, side in zip(beyond, sides, strict=True) if rows]:
        sentences.append(f"Moved in to the edge: {wording.listing(clipped)}.")
    return " ".join(sentences)


def _with_exceptions_marked(chart: Plot) -> Plot:
    """Where x should equal y, the few cells in which it cannot are the point of the chart."""
    if len(chart.grids) != 1 or not any(line.reference and line.x == line.y for line in chart.lines):
        return chart
    [grid] = chart.grids
    xs, ys = _reaches(grid.x_range, grid.shape[0]), _reaches(grid.y_range, grid.shape[1])
    off = {cell for cell in grid.cells if xs[cell[0]][0] > ys[cell[1]][1] or xs[cell[0]][1] < ys[cell[1]][0]}
    if not off:
        return chart
    kept = replace(grid, name="on the line", cells=[cell for cell in grid.cells if cell not in off])
    return replace(chart, grids=[kept, replace(grid, name="off the line", cells=sorted(off), marked=True)])


def edges(ends: tuple[float, float], cells: int) -> list[float]:
    return list(map(linear(0, cells, *ends), range(cells + 1)))


def _reaches(ends: tuple[float, float], cells: int) -> list[tuple[float, float]]:
    """The values that each cell may hold, with room for rounding. Those at the border hold whatever lies beyond."""
    slack = ends[1] / cells / 10 - ends[0] / cells / 10
    return [(low - slack, high + slack) for low, high in pairwise([-math.inf, *edges(ends, cells)[1:-1], math.inf])]


def axes(chart: Plot, width: float = WIDTH, height: float = 160) -> Frame:
    """A narrower chart is one of several, which share a legend."""
    xs = [end for grid in chart.grids for end in grid.x_range] or [x for line in chart.lines for x in line.x]
    ys = [end for grid in chart.grids for end in grid.y_range] or [y for line in chart.lines for y in line.y]
    ys += [0] if chart.title.startswith(("Rows in", "Total")) else []  # or chance would look like a swing
    x_range, y_range = (min(xs), max(xs)), (min(ys), max(ys))
    named = [grid.name for grid in chart.grids] + [line.name for line in chart.lines if not line.reference]
    names = list(filter(None, dict.fromkeys(named)))
    drawing, y_ticks = Drawing(chart.title, width=width), number_ticks(*y_range, 5)
    top = 24 + (drawing.legend(names) if width == WIDTH else 0)
    left, right = max((text_width(label) for _, label in y_ticks), default=0) + 7, width - 12
    if chart.is_map:  # a degree of longitude shrinks away from the equator
        across = (x_range[1] - x_range[0]) * max(math.cos(math.radians(sum(y_range) / 2)), 0.2)
        height = (right - left) * (y_range[1] - y_range[0]) / (across or 1)
        right, height = left + (right - left) * min(1, 300 / (height or 1)), min(max(height, 60), 300)
    x, y = linear(*x_range, left + 4, right), linear(*y_range, top + height, top)
    drawing.y_axis([(y(value), label) for value, label in y_ticks], left)
    drawing.text(fit(chart.y, width), 0, top - 13, "ink")
    is_whole = not chart.grids and all(value % 1 == 0 for value in xs)
    x_ticks = time_ticks(*x_range) if chart.x_is_time else number_ticks(*x_range, whole=is_whole)
    drawing.line("tick", (left, top + height + 4), (width - 6, top + height + 4))
    drawing.x_axis([(x(value), label) for value, label in x_ticks], top + height + 4, chart.x)
    return Frame(drawing, x, y, names)


def _centres(frame: Frame, chart: Plot, grid: Grid) -> tuple[list[float], list[float]]:
    """Each group keeps to its own side of a cell, so that the last drawn does not hide the others."""
    turn = 2 * math.pi * chart.grids.index(grid) / len(chart.grids)
    aside = 0.2 if len(chart.grids) > 1 and not chart.is_map else 0
    x, y = linear(0, grid.shape[0], *grid.x_range), linear(0, grid.shape[1], *grid.y_range)
    return (
        [frame.x(x(cell + 0.5 + aside * math.cos(turn))) for cell in range(grid.shape[0])],
        [frame.y(y(cell + 0.5 + aside * math.sin(turn))) for cell in range(grid.shape[1])],
    )


def _colour(frame: Frame, grid: Grid) -> str:
    return series(frame.names.index(grid.name) if grid.name in frame.names else 0)


def _shade_cells(frame: Frame, _: Plot, grid: Grid, fullest: int) -> None:
    xs = list(map(frame.x, edges(grid.x_range, grid.shape[0])))
    ys = list(map(frame.y, edges(grid.y_range, grid.shape[1])))
    for across, up, rows in grid.cells:
        style = f"fill {_colour(frame, grid)} o{2 + round(7 * math.log(rows) / math.log(max(fullest, 2)))}"
        frame.drawing.rect(style, xs[across], ys[up + 1], xs[across + 1] - xs[across], ys[up] - ys[up + 1])


def _dot_cells(frame: Frame, chart: Plot, grid: Grid, fullest: int) -> None:
    colour, (xs, ys) = _colour(frame, grid), _centres(frame, chart, grid)
    stands_out = grid.marked or len(grid.cells) <= _FEW_CELLS < len(chart.grids[0].cells)
    is_backdrop = any(not line.reference for line in chart.lines) or any(other.marked for other in chart.grids)
    faintest = 3 if is_backdrop else 5
    for across, up, rows in grid.cells:
        size = round(3 * math.log(rows) / math.log(fullest)) if fullest > 5 else min(rows, 3)
        style = f"r{max(size, 2)}" if stands_out else f"r{size} o{faintest + size}"
        frame.drawing.dot(f"dot {style} {colour}", xs[across], ys[up])


def _tip_cells(frame: Frame, chart: Plot, grid: Grid) -> None:
    xs, ys = _centres(frame, chart, grid)
    x_edges, y_edges = edges(grid.x_range, grid.shape[0]), edges(grid.y_range, grid.shape[1])
    x_spans = _spans(chart.x, list(map(_x_speller(chart, x_edges[1] - x_edges[0]), x_edges)), *grid.beyond[:2])
    y_spans = _spans(chart.y, list(map(_rounded(y_edges[1] - y_edges[0]), y_edges)), *grid.beyond[2:])
    counted = {rows: wording.plural(rows, "row") for rows in {rows for _, _, rows in grid.cells}}
    for across, up, rows in grid.cells:
        frame.drawing.tip(xs[across], ys[up], counted[rows], grid.name, x_spans[across], y_spans[up])


def _spans(name: str, edges: list[str], rows_below: int, rows_above: int) -> list[str]:
    spans = [f"{low} to {high}" for low, high in pairwise(edges)]
    spans[0] = f"below {edges[1]}" if rows_below else spans[0]
    spans[-1] = f"{edges[-2]} or more" if rows_above else spans[-1]
    return [f"{wording.shorten(name, 40)}: {span}" for span in spans]


def _rounded(step: float) -> Callable[[float], str]:
    return lambda value: wording.number(value, 3, spread=step / 10, grouped=abs(value) >= 1e4)


def _x_speller(chart: Plot, step: float) -> Callable[[float], str]:
    """With as much detail as tells apart values that lie `step` apart."""
    if not chart.x_is_time:
        return _rounded(step)
    length = len("2000" if step >= 365 * _DAY else "2000-01" if step >= 28 * _DAY else "2000-01-01")
    return lambda seconds: moment(seconds).isoformat(" ", "seconds")[: length if step >= _DAY else None]
