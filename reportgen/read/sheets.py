"""A table from the typed cells of a sheet. Its shape is found as in a text file, so cells pass through text."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.frames import from_frame, rows_per_batch
from reportgen.read.header import TOP_ROWS, find_header
from reportgen.read.kinds import decimal_mark, filled
from reportgen.read.objects import EXACT_INTEGERS, text_of
from reportgen.read.source import Declared, Source
from reportgen.read.tidying import Tidier

_BLOCK_ROWS = 4096  # few enough to stay in the processor's cache while they are turned into columns
_MOMENT = "%Y-%m-%d %H:%M:%S%.f"


def from_sheet(name: str, rows: Iterator[list[Any]], options: Options) -> Source:
    top = list(islice(rows, TOP_ROWS))
    text = [[_text(cell) or "" for cell in row] for row in top]
    if not any(map(filled, text)):
        raise InputError("The top of the sheet is empty: there is no data. Choose another with --sheet.")
    header = find_header(text, options.header)
    columns = [_Column(position) for position in range(len(top[0]))]
    data, step = (
        _without_blank_runs(chain(top[header.first_row :], rows)),
        min(rows_per_batch(len(columns), options), _BLOCK_ROWS),
    )
    while block := list(islice(data, step)):
        for column in columns:
            column.extend(list(map(itemgetter(column.position), block)))
    frame = pl.DataFrame([column.text for column in columns]).rechunk()

    kept = header.used_columns(frame.width, lambda doubted: [frame.to_series(at).count() > 0 for at in doubted])
    tidier = Tidier(header.body.only(kept), header.written_at(kept))
    [frame] = tidier.batches(lambda: iter([frame.select(pl.nth(kept))]))
    names, notes = header.final_names(kept)
    comma = (options.decimal or decimal_mark(cell for column in columns for cell in column.words.head(100))) == ","
    typed = [columns[at].restore(cells, comma).alias(name) for at, cells, name in zip(kept, frame, names, strict=True)]
    untyped = {column.name: Declared(untyped=True) for column in typed if column.dtype == pl.String}
    source = from_frame(name, pl.DataFrame(typed), options, untyped)
    source.decimal_comma = comma
    source.notes += header.notes + notes + tidier.notes()
    return source


def _without_blank_runs(rows: Iterator[list[Any]]) -> Iterator[list[Any]]:
    """A stray cell far below the table must not cost a million rows of nothing."""
    blanks = 0
    for row in rows:
        blanks = blanks + 1 if row[0] == "" and row.count("") == len(row) else 0
        if blanks <= TOP_ROWS:
            yield row


class _Column:
    def __init__(self, position: int) -> None:
        self.position = position
        self.text = pl.Series(f"c{position}", dtype=pl.String)
        self.words = self.text.clone()  # the cells that were text to begin with
        self._types: set[type] = set()

    def extend(self, cells: Sequence[Any]) -> None:
        types = set(map(type, cells))
        self._types |= types - {str}
        words = pl.Series(
            [cell for cell in cells if cell and type(cell) is str] if str in types else [], dtype=pl.String
        )
        if types == {str}:
            text = pl.Series(cells, dtype=pl.String).replace("", None)
        elif types <= {float, int, str} and words.is_empty():
            numbers = pl.Series(
                [None if cell == "" else cell for cell in cells] if str in types else cells, dtype=pl.Float64
            )
            text = numbers.cast(pl.String).str.strip_suffix(".0")
        else:
            text = pl.Series(list(map(_text, cells)), dtype=pl.String)
        self.text.append(text)
        self.words.append(words.unique(maintain_order=True))

    def restore(self, text: pl.Series, decimal_comma: bool) -> pl.Series:
        """The cells' own type, if all that remain after notes and totals have the same."""
        was_text = text.is_in(self.words.implode())
        if was_text.any():
            # Real numbers are spelled like those that were typed in as text.
            return text.zip_with(was_text, text.str.replace(r"^(-?\d+)\.", "${1},")) if decimal_comma else text
        return next((restore(text) for types, restore in _RESTORERS if self._types and self._types <= types), text)


def _text(cell: Any) -> str | None:
    if isinstance(cell, dt.timedelta):
        seconds = abs(cell.total_seconds())
        clock = f"{seconds // 3600:.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}".removesuffix(".000")
        return "-" + clock if cell.total_seconds() < 0 else clock
    return text_of(cell) or None


def _numbers(text: pl.Series) -> pl.Series:
    numbers = text.cast(pl.Float64)
    whole = ((numbers == numbers.floor()) & (numbers.abs() <= EXACT_INTEGERS)).all()
    return numbers.cast(pl.Int64) if whole else numbers


def _moments(text: pl.Series) -> pl.Series:
    """A cell at midnight arrives as a date."""
    return text.str.replace(r"^([\d-]+)$", "${1} 00:00:00").str.to_datetime(_MOMENT, time_unit="us")


def _durations(text: pl.Series) -> pl.Series:
    parts = text.str.strip_prefix("-").str.split(":").cast(pl.List(pl.Float64))
    seconds = parts.list.get(0) * 3600 + parts.list.get(1) * 60 + parts.list.get(2)
    sign = 1 - 2 * text.str.starts_with("-").cast(pl.Int64)
    return ((seconds * 1000).round().cast(pl.Int64) * sign).cast(pl.Duration("ms"))


_RESTORERS: list[tuple[set[type], Callable[[pl.Series], pl.Series]]] = [
    ({float, int}, _numbers),
    ({bool}, lambda text: text == "true"),
    ({dt.date}, lambda text: text.str.to_date("%Y-%m-%d")),
    ({dt.date, dt.datetime}, _moments),
    ({dt.time}, lambda text: text.str.to_time("%H:%M:%S%.f")),
    ({dt.time, dt.timedelta}, _durations),
]
