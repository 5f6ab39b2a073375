"""Bin a few numeric columns against each other, group by group."""

from collections.abc import Sequence

import numpy as np

from reportgen.report.pair_plot import PairPlot
from reportgen.stats.bins import drawn_range, grid
from reportgen.table.column import Column
from reportgen.table.rows import Rows

MOST_COLUMNS = 4
MOST_GROUPS = 10  # as many as there are colours
_CELLS = 20


def pair_plot(rows: Rows, columns: Sequence[Column], codes: np.ndarray, groups: Sequence[str]) -> PairPlot | None:
    """Of the first few columns. `codes` gives each row's position in `groups`, or -1 to leave the row out.

    Past `MOST_GROUPS`, only the largest are drawn. None where fewer than two columns have values.
    """
    sizes = np.bincount(codes[codes >= 0], minlength=len(groups))
    chosen = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
    drawn = np.isin(codes, chosen)
    columns = [column for column in columns if np.isfinite(rows.numbers(column)[drawn]).any()][:MOST_COLUMNS]
    if len(columns) < 2:
        return None
    values = [rows.numbers(column)[drawn] for column in columns]
    ranges = [drawn_range(some) for some in values]
    members = [codes[drawn] == code for code in chosen]
    cells = [_cells(some, span) for some, span in zip(values, ranges, strict=True)]
    ranges = [span for span, _ in cells]
    return PairPlot(
        columns=[column.name for column in columns],
        groups=[groups[code] for code in chosen.tolist()],
        ranges=ranges,
        histograms=[
            [np.histogram(np.clip(some[group & np.isfinite(some)], *span), bins, span)[0].tolist() for group in members]
            for some, (span, bins) in zip(values, cells, strict=True)
        ],
        panels=[
            [
                [
                    grid(
                        values[x][group],
                        values[y][group],
                        ranges=(ranges[x], ranges[y]),
                        shape=(cells[x][1], cells[y][1]),
                    )
                    for group in members
                ]
                for x in range(y)
            ]
            for y in range(len(columns))
        ],
        rows=int(drawn.sum()),
    )


def _cells(values: np.ndarray, span: tuple[float, float]) -> tuple[tuple[float, float], int]:
    """A short run of whole numbers gets a cell for each, since other cells would be empty by turns."""
    low, high = span
    if high - low < 1.5 * _CELLS and low % 1 == 0 and np.all(values[np.isfinite(values)] % 1 == 0):
        return (low - 0.5, high + 0.5), int(high - low) + 1
    return span, _CELLS
