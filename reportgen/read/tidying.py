"""Leaving out, and counting, the rows of a text file or a sheet that are not data."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import polars as pl

from reportgen import wording
from reportgen.read.body import Body, Row
from reportgen.read.kinds import GAP, WORD, extent, filled, is_note, is_prose, is_rule, kind
from reportgen.read.totals import find_totals

_FOOTER_ROWS = 100
_SENTENCES = {
    "blank": "Left out: {rows} with no values at all.",
    "comment": "Left out: {rows} holding only a comment.",
    "header": "Left out: {rows} repeating the column names.",
    "footer": "Left out below the table: {rows} of notes.",
    "table": "Left out: another table of {rows} that follows a blank row. Save it separately to profile it.",
    "total": "Left out: {rows} of totals or other summaries.",
    "doubtful": "Kept: {rows} labelled as totals, but either not the sum of the rest or a level like the others. "
    "--where can leave rows out.",
    "gap": "The table has one column, so blank lines count as missing values ({rows}).",
}


class Tidier:
    """Works on batches of text cells whose column names are plain."""

    def __init__(self, body: Body, header: Row) -> None:
        self._body = body
        self._header = [(cell or "").strip() for cell in header]
        self._totals: tuple[list[int], int] | None = None
        self.counts: Counter[str] = Counter()  # of the last pass that ran to the end

    def notes(self) -> list[str]:
        counted = [(text, self.counts[why]) for why, text in _SENTENCES.items() if self.counts[why]]
        return [text.format(rows=wording.plural(count, "row")) for text, count in counted]

    def batches(self, read: Callable[[], Iterator[pl.DataFrame]]) -> Iterator[pl.DataFrame]:
        """`read` gives at least one batch."""
        counts: Counter[str] = Counter()
        stream = read()
        held, passed = next(stream), 0
        for batch in stream:
            # Footers are judged in one piece, so the last batch must not be tiny.
            if batch.height < _FOOTER_ROWS:
                held, batch = pl.concat([held, batch]), batch.clear()
                if held.height < 3 * _FOOTER_ROWS:
                    continue
                held, batch = held.head(-_FOOTER_ROWS), held.tail(_FOOTER_ROWS)
            passed += held.height
            yield self.without_fillers(held, counts)
            held = batch

        held = self.without_fillers(self._without_footer(held, counts), counts)
        if self._totals is None:
            self._totals = find_totals(held, self._body, (lambda: self._first(read, passed)) if passed else None)
        totals, counts["doubtful"] = self._totals
        counts["total"] = len(totals)
        self.counts = counts
        yield _without(held, totals)

    def without_fillers(self, frame: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
        """Blank rows, comments and repeats of the header, wherever they are."""
        # Comparing is much cheaper than stripping, and leaves only first cells that are blank, padded or marked.
        cell = pl.nth(0)
        odd = (cell < "$") | (cell >= "\ufeff") | cell.str.starts_with(self._header[0] or " ")
        rows = frame.select(pl.arg_where(odd.fill_null(True))).to_series()
        if rows.is_empty():
            return frame
        first = frame.to_series(0).gather(rows).str.strip_chars().str.strip_prefix("\ufeff").fill_null("")
        blank = _blank_beyond_first(frame, rows.filter(first == ""))
        if frame.width == 1:
            counts["gap"] += frame.to_series().null_count()
            return frame.select(cell.replace("", None))
        comments = _blank_beyond_first(frame, rows.filter(first.str.starts_with("# ")))
        repeats = []
        if len(filled(self._header)) > 1 and self._body.patterned:  # among words, names could be a record
            alike = rows.filter(first == self._header[0])
            for position in range(1, frame.width):
                alike = _where(frame, position, alike, self._header[position])
            repeats = alike.to_list()
        counts.update(blank=len(blank), comment=len(comments), header=len(repeats))
        return _without(frame, [*blank, *comments, *repeats])

    def _first(self, read: Callable[[], Iterator[pl.DataFrame]], rows: int) -> Iterator[pl.DataFrame]:
        for batch in read():
            yield self.without_fillers(batch.head(rows), Counter())
            if (rows := rows - batch.height) <= 0:
                return

    def _without_footer(self, frame: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
        blank = _blank_beyond_first(frame, _where(frame, 0, pl.int_range(frame.height, eager=True), ""))
        blanks, end = set(blank), frame.height
        if frame.width == 1:
            blanks -= set((frame.to_series() == "").arg_true())
        for at in islice((at for at in blank if not {at + 1, at + 2} & blanks and at + 2 < end), _FOOTER_ROWS):
            if at and self._starts_a_table(frame.row(at + 1)):
                counts["table"], end = sum(row not in blanks for row in range(at, end)), at
                break
        while end - 1 in blanks:
            end -= 1

        start = end
        while start > max(1, end - _FOOTER_ROWS) and not self._is_data(frame.row(start - 1), frame.row(start - 2)):
            start -= 1
        rows = frame.slice(start, end - start).rows()
        cut = start + self._first_note(rows)
        counts["footer"] = sum(at not in blanks for at in range(cut, end))
        while cut - 1 in blanks:
            cut -= 1
        return frame.head(cut)

    def _starts_a_table(self, row: Row) -> bool:
        body, names = self._body, filled(row)
        if [(cell or "").strip() for cell in row] == self._header or body.recurring(row, times=2):
            return False
        fit = body.fit(row)
        words = all(kind(cell) == WORD for cell in names) and len(set(names)) == len(names)
        return words and fit.clashes >= max(2, sum(at < extent(row) for at in body.patterned)) and not is_note(names[0])

    def _is_data(self, row: Row, above: Row) -> bool:
        cells = filled(row)
        if not cells or is_rule(row):
            return False
        matches, typical = self._body.fit(row).matches, self._body.typical
        marked = is_note(cells[0]) and not self._usual_among_notes(row)
        if marked and (len(cells) < typical or ":" in cells[0] or typical == 1):
            closing = "```" in cells[0] or not filled(above)
            return matches > 1 or (typical == 1 and self._body.kinds[0] == WORD and not closing)
        return matches > 0 or self._body.recurring(row, times=2) > 0 or 2 * len(cells) > typical

    def _usual_among_notes(self, row: Row) -> bool:
        """A column of free text is full of cells that read like notes."""
        position = _first_filled(row)
        alike = sum(is_note(cell) or is_prose(cell) for cell in self._body.cells[position])
        return self._body.kinds[position] == WORD and alike > max(3, len(self._body.cells[position]) / 5)

    def _first_note(self, rows: Sequence[Row]) -> int:
        """The rows are nearly empty. Those above the first that reads like a note are records with gaps."""
        starts = {at: _first_filled(row) for at, row in enumerate(rows) if filled(row)}
        misplaced = {
            at
            for at, position in starts.items()
            if self._body.kinds[position] not in (WORD, GAP) and kind(rows[at][position]) != GAP and len(rows[at]) > 1
        }
        if any(starts[at] for at in misplaced) and len(starts) > 2:
            return 0  # scattered remarks, which no records with gaps resemble
        for at, position in starts.items():
            text, apart = rows[at][position] or "", at > 0 and at - 1 not in starts
            # A long name, such as that of a country, is no sentence.
            sentence = is_prose(text) and (apart or at in misplaced or text.endswith(".") or text.count(" ") > 5)
            reads = is_note(text) or sentence or is_rule(rows[at])
            stray = apart and self._body.kinds[position] == GAP
            if stray or (reads and (apart or not self._usual_among_notes(rows[at]))) or (at in misplaced and apart):
                return at
        return len(rows)


def _first_filled(row: Row) -> int:
    return next(at for at, cell in enumerate(row) if filled([cell]))


def _where(frame: pl.DataFrame, position: int, rows: pl.Series, value: str) -> pl.Series:
    """Those of the rows that hold this value. They are few, which keeps clean tables cheap."""
    if rows.is_empty():
        return rows
    return rows.filter(frame.to_series(position).gather(rows).str.strip_chars().fill_null("") == value)


def _blank_beyond_first(frame: pl.DataFrame, rows: pl.Series) -> list[int]:
    for position in range(1, frame.width):
        rows = _where(frame, position, rows, "")
    return rows.to_list()


def _without(frame: pl.DataFrame, rows: list[int]) -> pl.DataFrame:
    return frame.filter(pl.repeat(True, frame.height, eager=True).scatter(sorted(set(rows)), False)) if rows else frame
