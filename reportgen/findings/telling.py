"""Phrases and charts that the findings about single columns share."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.analyse.bins import bin_counts, drawn_range, grid, histogram
from reportgen.analyse.column import Column, as_numbers
from reportgen.analyse.table import Table
from reportgen.axes import moment, round_edges, round_step
from reportgen.findings.values import Values
from reportgen.report.charts import Bars, Distribution, Histogram, Plot

Item = TypeVar("Item")

MOST_TOLD = 3  # columns that one sentence describes; the evidence holds them all
_MOST_BARS = 10
_MOST_NAMED = 5


def rows_of(count: int, total: int) -> str:
    return f"{wording.plural(count, 'row')} ({wording.percent(min(count / total, 1))})"


def rows_in(rows: Mapping[Column, int], total: int, most: int = 3) -> str:
    """'35 rows (4.6%) of “a” and 5 rows (0.7%) of “b”': most rows first."""
    columns = sorted((column for column in rows if rows[column]), key=lambda column: -rows[column])
    places = [f"{rows_of(rows[column], total)} of {wording.quoted(column.name)}" for column in columns[: most + 1]]
    if len(columns) > most + 1:
        places[most] = f"some rows of {len(columns) - most:,} more variables"
    return wording.listing(places, most)


def is_wanted(table: Table, kind: str, column: Column) -> bool:
    """False under --silence KIND:COL. Left in, the column would silence the others in its finding too."""
    return f"{kind}:{column.name}" not in table.options.silence


def agree(items: Sequence[object] | int, one: str, several: str) -> str:
    return one if (items if isinstance(items, int) else len(items)) == 1 else several


def itemised(items: Sequence[Item], clause: Callable[[Item], str], most: int = MOST_TOLD) -> str:
    """Clauses that may hold commas, and a count of those left untold."""
    clauses = [clause(item) for item in items[:most]]
    untold = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "; ".join(clauses + untold)


def as_option(name: str, value: str) -> str:
    """An option as it would be typed."""
    return f"--{name}={shlex.quote(wording.shorten(value))}"


def spelled(column: Column, value: float, exact: bool = False) -> str:
    """One of the column's values: a date as a date, and a year without a thousands separator."""
    if column.is_date:
        return moment(value).isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if not len(column.values):
        return wording.number(value)
    middle, upper = (float(column.values[len(column.values) * part // 4]) for part in (2, 3))
    grouped = not is_year(column) or abs(value) >= 10_000
    return wording.number(value, 6 if exact else 3, spread=None if exact else upper - middle, grouped=grouped)


def is_year(column: Column) -> bool:
    low, high = (column.values[len(column.values) * tenths // 10] for tenths in (1, 8))
    return bool(low >= 1500 and high <= 2200 and column.is_whole)


def span(column: Column, values: Values) -> str:
    low, high = spelled(column, values.low), spelled(column, values.high)
    return low if low == high else f"{low} to {high}"


def shares_chart(title: str, shares: dict[str, float]) -> Bars | None:
    """The largest shares; None where there is only one, which a sentence says better."""
    largest = sorted(shares, key=lambda name: -shares[name])[:_MOST_BARS]
    values = [shares[name] for name in largest]
    return Bars(title=title, labels=largest, values=values, unit="share") if len(largest) > 1 else None


def marked_histogram(column: Column, marked: Sequence[Values], title: str) -> Distribution:
    """Even bins over the whole range, so that a gap shows as a gap, unless the other values would fill a single bin."""
    values, counts = column.values, column.weights
    low, high = float(values[0]), float(values[-1])
    unmarked = values[sum(len(part) for part in marked if part.low == low) :]
    unmarked = unmarked[: len(unmarked) - sum(len(part) for part in marked if part.high == high)]
    step = max(round_step(high / 60 - low / 60), float(column.is_whole))
    if len(unmarked) and float(unmarked[-1]) - float(unmarked[0]) >= 3 * step:
        edges = round_edges(low, high, step)
        bins = Histogram(edges=edges, counts=bin_counts(values, counts, edges), whole=column.is_whole and step == 1)
    else:
        bins = histogram(values, counts)
    places = np.searchsorted(bins.edges[1:-1], np.concatenate([part.values for part in marked]), "right")
    return Distribution(title=title, axis=column.name, histograms=[bins], highlight=np.unique(places).tolist())


def marked_scatter(table: Table, x: Column, y: Column, marked: np.ndarray) -> Plot:
    """The sample, with these of its rows in another colour and within the axes however far out they lie."""
    across, up = table.sample.numbers(x), table.sample.numbers(y)
    x_range, y_range = (
        (float(np.nanmin([low, *values[marked]])), float(np.nanmax([high, *values[marked]])))
        for values in (across, up)
        for low, high in [drawn_range(values)]
    )
    groups = {"other rows": np.delete(np.arange(len(across)), marked), "suspect": marked}
    return Plot(
        title=f"{wording.quoted(y.name)} against {wording.quoted(x.name)}",
        x=x.name,
        y=y.name,
        grids=[grid(across[rows], up[rows], ranges=(x_range, y_range), name=name) for name, rows in groups.items()],
    )


def named_beyond(table: Table, limits: Sequence[tuple[Column, float, float]]) -> list[str]:
    """By --label, the first rows in which a column lies outside its range. Nothing without that option."""
    if not table.options.label:
        return []
    key = table.read_columns[table.options.label].key
    ranges = [(column.key, low, high) for column, low, high in limits]
    keys = {key, *(column.key for column, _, _ in limits)}
    return table.scan.fold(partial(_labels_beyond, key, ranges), _first_labels, keys)


def named_rows(table: Table, positions: np.ndarray) -> list[str]:
    """By --label, the first of these rows of the sample. Nothing without that option."""
    if not table.options.label:
        return []
    return _labels(table.sample.frame[table.read_columns[table.options.label].key].gather(positions))


def naming(labels: Sequence[str]) -> str:
    """A sentence to append to a message."""
    return f" Look at {wording.names(labels, _MOST_NAMED)}." if labels else ""


def _labels_beyond(key: str, ranges: list[tuple[str, float, float]], rows: pl.DataFrame) -> list[str]:
    beyond = np.zeros(rows.height, bool)
    for column, low, high in ranges:
        values = as_numbers(rows[column])
        beyond |= np.isfinite(values) & ((values < low) | (values > high))
    return _labels(rows[key].filter(beyond))


def _labels(cells: pl.Series) -> list[str]:
    return [wording.label(cell) for cell in cells.drop_nulls().unique(maintain_order=True).head(_MOST_NAMED)]


def _first_labels(earlier: list[str], later: list[str]) -> list[str]:
    return list(dict.fromkeys(earlier + later))[:_MOST_NAMED]
