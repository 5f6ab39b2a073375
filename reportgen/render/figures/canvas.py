"""The one place where matplotlib figures are made: without pyplot, and as SVG that can sit inside a page."""

import io
import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.render import theme
from reportgen.render.document import Figure
from reportgen.render.drawing import WIDTH, fit, number_ticks, series
from reportgen.render.figures.inline import inline_svg
from reportgen.report.charts import Grid

# Without a handler, Python prints matplotlib's remarks on its font cache, the first of them during the import.
logging.getLogger("matplotlib").addHandler(logging.NullHandler())

import matplotlib  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.axis import Axis  # noqa: E402
from matplotlib.backends.backend_svg import FigureCanvasSVG  # noqa: E402
from matplotlib.figure import Figure as Sheet  # noqa: E402
from matplotlib.lines import Line2D  # noqa: E402
from matplotlib.rcsetup import cycler  # noqa: E402

COLOURS = theme.LIGHT  # a page swaps exactly these for its theme; shade them with alpha, never with a colour map
_POINTS_PER_INCH = 72  # so that a point is one unit of the SVG
_DOT_WIDTHS = (3.6, 5, 6.4, 8)
_SETTINGS_LOCK = threading.RLock()  # matplotlib's settings are global

_STYLE: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor"), COLOURS["ink"]),
    **dict.fromkeys(("xtick.labelcolor", "ytick.labelcolor"), COLOURS["muted"]),
    **dict.fromkeys(("axes.edgecolor", "patch.edgecolor", "xtick.color", "ytick.color"), COLOURS["grey"]),
    **dict.fromkeys(("figure.facecolor", "figure.edgecolor", "axes.facecolor"), "none"),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon", "axes.formatter.useoffset"), False),
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=[COLOURS[name] for name in theme.SERIES]),
    "axes.titlesize": 11,
    "font.size": 11,
    "grid.color": COLOURS["rule"],
    "lines.linewidth": 2,
    "path.simplify": False,  # it would drop the strokes of no length that `dots` draws
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "text.parse_math": False,
}


@dataclass
class Canvas:
    sheet: Sheet

    @cached_property
    def axes(self) -> Axes:
        """For a figure of one panel. Pass it to seaborn as `ax`."""
        return self.sheet.add_subplot()

    def legend(self, names: Sequence[str], colours: Sequence[str]) -> None:
        """Above the panels, in as many columns as fit."""
        width = self.sheet.get_figwidth() * _POINTS_PER_INCH
        labels = [fit(name, 150) for name in names]
        columns = max(1, int(width // (7 * max(map(len, labels)) + 30)))
        handles = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in colours]
        place: Any = "outside upper left" if self.sheet.get_layout_engine() else "upper right"
        self.sheet.legend(
            handles,
            [" " + label for label in labels],  # matplotlib hides a label that starts with an underscore
            loc=place,
            ncols=columns if self.sheet.get_layout_engine() else 1,
            handlelength=0.8,
            handletextpad=0.2,
            columnspacing=1,
            borderaxespad=0.1,
        )

    def finish(self, title: str, note: str = "", *, wide: bool = False) -> Figure:
        """Call this inside the `with` block."""
        markup = io.StringIO()
        self.sheet.savefig(markup, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return Figure(inline_svg(markup.getvalue(), title), title, note, wide)


@contextmanager
def canvas(width: float = WIDTH, height: float = 280, *, arranged: bool = True) -> Iterator[Canvas]:
    """Sizes are in pixels. Unless `arranged`, the caller sets the margins, which is much quicker for many panels."""
    defaults = {name: value for name, value in matplotlib.rcParamsDefault.items() if not name.startswith("backend")}
    with _SETTINGS_LOCK, warnings.catch_warnings(), matplotlib.rc_context():
        warnings.simplefilter("ignore")  # glyphs come from the reader's fonts, whatever matplotlib's own font lacks
        matplotlib.rcParams.update(defaults | _STYLE)
        size = (width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
        sheet = Sheet(size, _POINTS_PER_INCH, layout="constrained" if arranged else None)
        FigureCanvasSVG(sheet)
        yield Canvas(sheet)


def colour(position: int) -> str:
    """Of a series, as in the report's other charts."""
    return COLOURS[series(position)]


def set_ticks(axis: Axis, low: float, high: float, most: int = 6, *, whole: bool = False) -> None:
    """Round ticks, written as elsewhere in the report. They are also quicker than matplotlib's own."""
    ticks = number_ticks(low, high, most, whole=whole)
    axis.set_ticks([value for value, _ in ticks], [label for _, label in ticks])


def dots(axes: Axes, grids: Sequence[Grid], colours: Sequence[str], size: float = 1, alpha: float = 0.65) -> None:
    """Binned points on shared ranges: a dot for each cell that holds rows, and the larger, the more."""
    fullest = max((rows for grid in grids for _, _, rows in grid.cells), default=1)
    for position, (grid, shade) in enumerate(zip(grids, colours, strict=True)):
        across, up, rows = np.array(grid.cells, float).reshape(-1, 3).T
        # Each group keeps to its own side of a cell, so that the last drawn does not hide the others.
        turn, shift = 2 * np.pi * position / len(grids), 0.2 * (len(grids) > 1)
        x = np.interp(across + 0.5 + shift * np.cos(turn), (0, grid.shape[0]), grid.x_range)
        y = np.interp(up + 0.5 + shift * np.sin(turn), (0, grid.shape[1]), grid.y_range)
        steps = np.rint(3 * np.log(rows) / np.log(max(fullest, 6))).astype(int) + (fullest < 3)
        for step in np.unique(steps):
            # A round-capped stroke of no length takes a tenth of the markup of a marker.
            strokes = (np.outer(values[steps == step], (1, 1, np.nan)).ravel() for values in (x, y))
            width = size * _DOT_WIDTHS[step]
            axes.add_artist(
                Line2D(*strokes, color=shade, linewidth=width, alpha=alpha, solid_capstyle="round", clip_on=False)
            )
    for (low, high), set_limits in ((grids[0].x_range, axes.set_xlim), (grids[0].y_range, axes.set_ylim)):
        margin = high / 40 - low / 40
        set_limits(low - margin, high + margin)
