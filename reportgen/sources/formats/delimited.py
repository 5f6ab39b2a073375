"""CSV and other delimited text, which is also what a file is taken for when no other format recognises it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from statistics import median_low

import polars as pl

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.sources import limits
from reportgen.sources.chunks import ChunkParser, Layout
from reportgen.sources.dialect import BARE_RETURN, Rows, find_dialect, has_decimal_commas
from reportgen.sources.files import File
from reportgen.sources.header import find_header, given_header, skipped_by_option
from reportgen.sources.kinds import extent, filled
from reportgen.sources.name_rows import Header
from reportgen.sources.source import HEAD_ROWS, Declared, Source
from reportgen.sources.text import UNREADABLE_REMEDY, DecodedText
from reportgen.sources.tidying import Tidier

_TOP_BYTES = 1 << 15
_TOP_LINES = 100  # more than the details above a table usually take
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)\b", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00\x02-\x08\x0e-\x19]")
_NOT_TABLES = {
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code if it were opened. Save the table as Parquet or CSV.",
    rb"%PDF-": "a PDF document, not a table. Give the file that the table came from.",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch the data with git lfs pull.",
    rb"(?s).{257}ustar[\0 ]": "a tar archive. Unpack it and give the table in it.",
}


def read(file: File, options: Options) -> Source:
    text = DecodedText(file, options.encoding)
    above = skipped_by_option(options)
    top = _top(text, above)
    dialect, hint_length = find_dialect(BARE_RETURN.sub("\n", top), options.delimiter)
    rows, lines = dialect.top(top[hint_length:])
    if BARE_RETURN.search(top, hint_length):
        [(usual, _)] = Counter(map(len, rows)).most_common(1)
        rows, lines = dialect.top(dialect.with_line_feeds(top[hint_length:], usual))
    above += bool(hint_length)
    limits.check_columns(max(map(len, rows), default=0))
    if options.header_row:
        header = given_header(rows, options.header_row)
    elif any(map(filled, rows)):
        numbers = [above + before + 1 for before in lines]
        header = find_header(rows, options.header, spaced=dialect.written == " ", lines=numbers)
    else:
        raise InputError("It is empty but for blank lines: there is no data. Check that it was saved completely.")
    data = [row for row in rows[header.first_row : header.end] if header.body.is_wide(row)]
    width = _width(header, data)
    skipped = lines[header.first_row] + above
    even = all(len(row) >= width for row in data[:-1]) and len(data) > 2
    layout = Layout(dialect, header.body.only(range(width)), width, skipped, even)

    line_bytes = len(top.encode()) / max(top.count("\n"), 1)
    table = _Table(text, layout, header, options, int(1.1 * HEAD_ROWS * line_bytes) + _TOP_BYTES)
    source = table.source
    source.expected_rows = int(file.size / line_bytes)
    source.decimal_comma = has_decimal_commas(data, dialect)
    return source


def _top(text: DecodedText, skipped_lines: int) -> str:
    """Whole lines from the start of the file, below those that are skipped."""
    for signature, message in _NOT_TABLES.items():
        if re.match(signature, text.file.start):
            raise InputError(f"It is {message}")
    parts, lines, size, complete = [], 0, 0, True
    with closing(text.blocks_below(skipped_lines, _TOP_BYTES)) as blocks:
        for block in blocks:
            wanted = _TOP_LINES if size < 4 * _TOP_BYTES else _TOP_LINES / 5  # details are short lines
            if size >= _TOP_BYTES / 2 and (lines >= wanted or (lines > 1 and size > limits.RECORD_BYTES / 8)):
                complete = False
                break
            if size > limits.RECORD_BYTES:
                raise limits.too_long(lines + 1)
            parts.append(block)
            size += len(block)
            lines += len(re.findall(rb"(?m)^[^#\r\n].*\n", block)) or (b"\n" in block and b"\n#" not in block)
    data = b"".join(parts)
    top = text.decode(data if complete else data[: data.rfind(b"\n") + 1])
    if _MARKUP.match(top):
        raise InputError("It is a web page or an XML document, not a table. Open it and save the table as CSV or xlsx.")
    if len(_NOT_TEXT.findall(top[:_TOP_BYTES])) > 0.1 * len(top[:_TOP_BYTES]):
        raise InputError(f"It is damaged, or is no table that reportgen reads. {UNREADABLE_REMEDY}")
    return top.replace("\r\r\n", "\n")


def _width(header: Header, data: Rows) -> int:
    """Cells beyond the names are columns only if rows usually have them. Otherwise those rows need repair."""
    named = extent(header.names)
    if len(data) > 2 and (usual_length := median_low(map(len, data))) < named:
        header.notes.append(
            f"Most rows have {usual_length} cells, but there are {named} names. They were taken to lack the last "
            "cells; if they lack an earlier one, later values stand under the wrong names."
        )
    longer = sorted(extent(row) for row in data if extent(row) > named)
    if not header.names:
        usual = Counter(map(len, data)).most_common(1)
        steady = usual and usual[0][1] > 0.9 * len(data)
        if steady and longer and usual[0][0] > longer[-1] + 1:  # a spreadsheet pads each line to the longest
            return usual[0][0]
        return max(1, min(longer[-1], usual[0][0]) if steady else max(longer, default=1))
    if 2 * len(longer) <= len(data):
        return max(1, named, min(len(header.names), max(map(len, data), default=0)))
    keys = {row[0] for row in data}
    if longer[0] == longer[-1] == len(header.names) + 1 and len(keys) == len(data):
        header.names.insert(0, "")
        header.written = ["", *header.written]
        header.notes.append("There is one name too few, so the first column was taken to hold row names, as R writes.")
    else:
        header.notes.append("Most rows have more cells than there are names. Check for decimal commas without quotes.")
    return longer[-1]


class _Table:
    def __init__(self, text: DecodedText, layout: Layout, header: Header, options: Options, head_bytes: int) -> None:
        self._text, self._layout, self._header = text, layout, header
        self._batch_bytes, self._head_bytes = options.batch_bytes, min(head_bytes, options.batch_bytes)
        self._parser = ChunkParser(text, layout)
        self._kept = header.used_columns(layout.width, self._first_batch_has_values)
        self._names, self._name_notes = header.final_names(self._kept)
        self._tidier = Tidier(header, self._kept)
        self._strays = self._parsed_rows = 0
        self._is_plain = False  # a whole pass has shown that no row needs repair or leaving out
        self._whole: pl.DataFrame | None = None  # a small table is parsed only once
        columns = dict.fromkeys(self._names, Declared(untyped=True))
        self.source = Source(text.file.name, columns, self._batches, head=self._head)
        self._notes: list[str] = []
        self._update_notes()

    def _first_batch_has_values(self, positions: list[int]) -> list[bool]:
        frame = next(ChunkParser(self._text, self._layout).frames(self._batch_bytes))
        return [bool(_has_value(frame.to_series(position)).any()) for position in positions]

    def _frames(self, size: int) -> Iterator[pl.DataFrame]:
        parser, strays, rows = ChunkParser(self._text, self._layout), 0, 0
        for frame in parser.frames(size):
            rows += frame.height
            if len(self._kept) < frame.width:
                unused = frame.drop(f"c{position}" for position in self._kept)
                strays += sum(int(_has_value(column).sum()) for column in unused)
                frame = frame.select(pl.nth(self._kept))
            yield frame
        self._parser, self._strays, self._parsed_rows = parser, strays, rows

    def _named(self, frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.clone()
        frame.columns = self._names
        return frame

    def _head(self) -> pl.DataFrame:
        if self._text.file.size < 4 * self._head_bytes:
            first, *more = islice(self._batches(), 2)
            self._whole = None if more else first
            return first
        return self._named(self._tidier.without_fillers(next(self._frames(self._head_bytes)), Counter()))

    def _batches(self) -> Iterator[pl.DataFrame]:
        if self._whole is not None:
            yield self._whole
            return
        wanted = self.source.wanted or self._names
        if self._is_plain and len(wanted) < len(self._names):
            names = {f"c{at}": name for at, name in zip(self._kept, self._names, strict=True) if name in wanted}
            parser = ChunkParser(self._text, self._layout, [int(key[1:]) for key in names])
            yield from (frame.rename(names) for frame in parser.frames(self._batch_bytes))
            return
        rows = 0
        for frame in self._tidier.batches(lambda: self._frames(self._batch_bytes)):
            rows += frame.height
            yield self._named(frame)
        self._is_plain = rows == self._parsed_rows and not self._parser.repaired
        self._update_notes()

    def _update_notes(self) -> None:
        """Notes that others added, such as which file of an archive this is, stay."""
        notes = [self._layout.dialect.describe(), *self._text.notes, *self._header.notes, *self._name_notes]
        notes += self._parser.notes() + self._tidier.notes()
        if self._strays:
            notes.append(f"Left out: {wording.plural(self._strays, 'stray value')} in columns without a name.")
        self.source.notes[:] = [note for note in self.source.notes if note not in self._notes] + notes
        self._notes = notes


def _has_value(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().fill_null("") != ""
