"""One pass over delimited text: Polars parses it in chunks, after any records that need it are repaired."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen import wording
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.blocks import JUDGED_ROWS, body_below
from reportgen.sources.body import Body
from reportgen.sources.dialect import Dialect
from reportgen.sources.kinds import GAP, WORD, extent, filled, is_end_mark, is_note, is_prose, is_value
from reportgen.sources.name_evidence import heads
from reportgen.sources.records import Splitter
from reportgen.sources.text import DecodedText, count_byte, has_bare_returns
from reportgen.sources.totals import is_total

_LF = ord("\n")
_BLOCK_BYTES = 1 << 18
_BYTES_PER_CELL = 3  # fewer, as in a wide table of very short rows, would make a batch much larger than its text
_SENTENCES = {
    "short": "Some rows have fewer cells than the table has columns. The cells they lack count as missing.",
    "joined": "In {rows}, a separator that was not quoted was taken as part of a text cell.",
    "unclosed": "In {rows}, a quotation mark that is never closed was taken as text.",
    "breaks": "Some quoted cells hold line breaks, so there are fewer rows than lines.",
    "returns": "Some cells hold a carriage return, which was not taken for the end of a row.",
}


class Layout(Struct, frozen=True):
    dialect: Dialect
    body: Body
    width: int
    skipped_lines: int
    even: bool  # no row at the top of the file is short


class ChunkParser:
    def __init__(self, text: DecodedText, layout: Layout, only: list[int] | None = None) -> None:
        """`only` picks columns by position. Rows that are too long then go unnoticed."""
        self._text, self._layout, self._only = text, layout, only
        self.repaired = False
        self._splitter = Splitter(layout.dialect.separator, layout.dialect.quote)
        self._schema = {f"c{position}": pl.String for position in range(layout.width)}
        # A header of our own fixes the width, and keeps Polars from taking a chunk's first bytes for compression.
        self._header = (layout.dialect.separator.join(self._schema) + "\n").encode()
        self._line = layout.skipped_lines
        self._counts: Counter[str] = Counter()
        self._next_table = 0  # the line on which a wider table starts, and this one ends

    def notes(self) -> list[str]:
        counted = [(text, self._counts[why]) for why, text in _SENTENCES.items() if self._counts[why]]
        notes = [text.format(rows=wording.plural(count, "row")) for text, count in counted]
        if self._next_table:
            notes.append(f"Left out: another table, from line {self._next_table:,} on. --header-row chooses it.")
        return notes

    def frames(self, size: int) -> Iterator[pl.DataFrame]:
        """At least one."""
        # One buffer serves every chunk: fresh memory for each would cost a quarter as much as parsing it.
        buffer = io.BytesIO()
        buffer.write(self._header)
        cells = unbroken = 0
        for block, lines in self._blocks(size):
            cells += lines * self._layout.width
            unbroken = 0 if lines else unbroken + len(block)
            if lines and max(buffer.tell() + len(block), cells * _BYTES_PER_CELL) >= size:
                end = block.rfind(b"\n") + 1
                buffer.write(block[:end])
                buffer.truncate()
                frame, rest = self._parse(self._with_line_feeds(buffer.getvalue()), final=False)
                if len(rest) > limits.RECORD_BYTES:
                    raise limits.too_long(self._line + 1)
                buffer.seek(len(self._header))
                buffer.write(rest)
                block, cells = block[end:], 0
                yield frame
                if self._next_table:
                    return
            elif unbroken > limits.RECORD_BYTES:
                raise limits.too_long(self._line + buffer.getvalue().count(b"\n", 0, buffer.tell()))
            buffer.write(block)
        buffer.truncate()
        tail = self._with_line_feeds(buffer.getvalue())
        end = tail.rfind(b"\n") + 1
        frame, rest = self._parse(tail[:end], final=False)
        yield frame
        if not self._next_table and (rest := rest + tail[end:]).strip():
            self._check_last_record(rest)
            yield self._parse(self._header + rest.removesuffix(b"\n") + b"\n", final=True)[0]

    def _blocks(self, size: int) -> Iterator[tuple[bytes, int]]:
        """The text below the header in small blocks, and about how many lines end in each."""
        for block in self._text.blocks_below(self._layout.skipped_lines, min(size // 8, _BLOCK_BYTES)):
            lines = block.count(b"\n", 0, len(block) // 32) * 32 + (b"\n" in block)
            if (pieces := 4 * lines * self._layout.width * _BYTES_PER_CELL // size) < 2:
                yield block, lines
                continue
            step = len(block) // pieces + 1
            for piece in (block[at : at + step] for at in range(0, len(block), step)):
                yield piece, piece.count(b"\n")

    def _with_line_feeds(self, chunk: bytes) -> bytes:
        if has_bare_returns(chunk):
            chunk = self._layout.dialect.with_line_feeds(self._text.decode(chunk), self._layout.width).encode()
            self._counts["returns"] += b"\r" in chunk
        return chunk

    def _parse(self, chunk: bytes, final: bool) -> tuple[pl.DataFrame, bytes]:
        """The chunk's complete records, and the start of one that continues in the next chunk."""
        dialect = self._layout.dialect
        if dialect.needs_preparing:
            chunk = self._header + dialect.prepare(self._text.decode(chunk[len(self._header) :])).encode()
        end = _end_of_strict_records(chunk, dialect)
        if end is not None and (end == len(chunk) or not final):
            try:
                return self._read(chunk[:end]), chunk[end:]
            except pl.exceptions.PolarsError:
                pass  # a row is too long or the bytes are not text; the repair says which
        self.repaired = True
        repaired, rest = self._repair(self._text.decode(chunk[len(self._header) :]), final)
        return self._read(self._header + repaired.encode()), rest.encode()

    def _read(self, chunk: bytes) -> pl.DataFrame:
        separator, quote = self._splitter.separator, self._splitter.quote
        quoted = quote.encode() in chunk
        frame = pl.read_csv(
            chunk, schema=self._schema, columns=self._only, separator=separator, quote_char=quote if quoted else None
        )
        lines = count_byte(chunk, _LF) - 1 if quoted else frame.height
        self._line += lines
        self._counts["breaks"] += lines > frame.height
        if not self._only and frame.to_series(-1).has_nulls() and not self._counts["short"]:
            rows = frame.height - frame.to_series(1 % frame.width).null_count() + 1
            self._counts["short"] += count_byte(chunk, ord(separator)) < rows * (frame.width - 1)
        if (lines > frame.height or self._counts["returns"]) and b"\r" in chunk:
            frame = frame.select(pl.all().str.replace_all("\r\n?", "\n"))
        # In a single column, the tidier needs empty quotes to tell a missing last value from a blank line.
        if quoted and self._layout.width > 1 and 2 * quote.encode() in chunk:
            frame = frame.select(pl.when(pl.all() != "").then(pl.all()))
        return frame

    def _repair(self, text: str, final: bool) -> tuple[str, str]:
        strict = self._splitter.strict_run(self._layout.width)
        pieces, position = [], 0
        while (run := strict.match(text, position)) and run.end() < len(text):
            pieces.append(run[0])
            cells, position, unclosed = self._splitter.split(text, run.end())
            if unclosed and not final:
                return "".join(pieces), text[run.end() :]
            self._counts["unclosed"] += unclosed
            is_wider_table = self._heads_a_wider_table(cells, text, run.end(), position)
            fitted = None if is_wider_table else self._fitted(cells)
            if fitted is None:
                line = self._line + text.count("\n", 0, run.end()) + 1
                if is_wider_table:
                    self._next_table = line
                    return "".join(pieces), ""
                raise InputError(
                    f"Line {line:,} has more fields ({extent(cells)}) than the table has columns "
                    f"({self._layout.width}). Put quotes around cells that hold the separator, or set --delimiter."
                )
            pieces.append(self._splitter.join(fitted))
        return "".join(pieces) + text[position:], ""

    def _heads_a_wider_table(self, cells: list[str], text: str, start: int, end: int) -> bool:
        """The cells are the record between `start` and `end`. A blank line or a title must set it apart."""
        if extent(cells) <= self._layout.width or self._layout.width == 1:
            return False
        before = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        if len(filled(before.split(self._splitter.separator))) > 1:
            return False
        below = [row for row, _ in islice(self._splitter.records(text[end : end + _BLOCK_BYTES]), JUDGED_ROWS)]
        return heads(cells, body_below(below)) and not self._layout.body.recurring(cells)

    def _fitted(self, cells: list[str]) -> list[str] | None:
        """A row that is too long is put right only if there is just one way to do it."""
        body, width = self._layout.body, self._layout.width
        if extent(cells) <= width:
            return cells[:width]
        limits.check_columns(len(cells))
        extra, separator = extent(cells) - width, self._layout.dialect.written
        ways = []
        for at, found in enumerate(body.kinds):
            parts = cells[at : at + extra + 1]
            if found in (WORD, GAP) and (not any(map(is_value, parts)) or _reads_as_prose(parts, body)):
                row = [*cells[:at], separator.join(parts), *cells[at + extra + 1 : width + extra]]
                if not body.fit(row).clashes:
                    ways.append((_reads_as_prose(parts, body), row))
        likeliest = [row for prose, row in ways if prose] or [row for _, row in ways]
        if len(likeliest) == 1:
            self._counts["joined"] += 1
            return likeliest[0]
        marked = is_note(cells[0]) or is_prose(cells[0]) or (separator == " " and not any(map(is_value, cells[:2])))
        is_remark = marked and body.fit(cells).matches <= len(body.patterned) / 2
        return [separator.join(cells)] if is_remark and body.patterned else None

    def _check_last_record(self, rest: bytes) -> None:
        """A file that was cut off usually ends without a line break, in the middle of a row or of a quoted cell."""
        if rest.endswith(b"\n"):
            return
        layout = self._layout
        cells, _, unclosed = self._splitter.split(layout.dialect.prepare(self._text.decode(rest)), 0)
        fit = layout.body.fit(cells)
        begun = (fit.matches or layout.body.recurring(cells)) and not is_note(cells[0]) and not is_total(cells[0])
        begun = begun and not is_end_mark(cells[0])
        if unclosed or (layout.even and not self._counts["short"] and len(cells) < layout.width and begun):
            raise InputError(
                f"It ends in the middle of a row, on line {self._line + 1:,}, so it seems to be cut short. "
                "Get the whole file, or complete or remove that row."
            )


def _reads_as_prose(parts: list[str], body: Body) -> bool:
    """A space follows the separator, in a file that does not pad its cells."""
    return not body.padded and all(part.startswith(" ") for part in parts[1:])


def _end_of_strict_records(chunk: bytes, dialect: Dialect) -> int | None:
    """None if a quote is anywhere but around a cell or doubled inside one: Polars would fail or misread."""
    if dialect.quote.encode() not in chunk:
        return len(chunk)
    array = np.frombuffer(chunk, np.uint8)
    quotes = np.flatnonzero(array == ord(dialect.quote))
    allowed = np.zeros(256, bool)
    allowed[list(f"{dialect.separator}{dialect.quote}\r\n".encode())] = True
    if not (allowed[array[quotes[::2] - 1]].all() and allowed[array[quotes[1::2] + 1]].all()):
        return None
    end, before = len(chunk), len(quotes)
    while before % 2:
        end = chunk.rfind(b"\n", 0, quotes[before - 1]) + 1
        before = int(np.searchsorted(quotes, end))
    return end
