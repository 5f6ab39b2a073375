"""Where a table's records end, and its notes, legend or end mark begin."""

from collections.abc import Sequence

import polars as pl

from reportgen.sources.body import Body, Row
from reportgen.sources.kinds import DATE, GAP, NUMBER, WORD, filled, is_end_mark, is_note, is_prose, is_rule, kind
from reportgen.sources.row_search import rows_at
from reportgen.sources.totals import is_total

FOOTER_ROWS = 500

_FRAMING_RECORDS = 2  # a trailer may count itself and a header record


class Footer:
    def __init__(self, body: Body) -> None:
        self._body = body

    def start(self, frame: pl.DataFrame, rows_before: int) -> int:
        """The frame is the table's last batch, without blank rows at its end."""
        start = frame.height
        if start > 1 and self._is_trailer(frame.row(-1), frame.row(-2), rows_before + frame.height - 1):
            return start - 1
        while start > max(1, frame.height - FOOTER_ROWS) and not self.is_data(
            frame.row(start - 1), frame.row(start - 2)
        ):
            start -= 1
        if frame.height - start >= FOOTER_ROWS - 1:
            return frame.height  # with no end to them in sight, these are the records
        if (afterword := self._afterword(frame)) is not None and afterword <= start:
            return afterword
        rows = rows_at(frame, start, frame.height)
        kept = 0
        while kept < len(rows) and self._has_a_precedent(rows[kept], frame.head(start)):
            kept += 1
        return start + kept + self._first_note(rows[kept:])

    def is_data(self, row: Row, above: Row) -> bool:
        body, cells = self._body, filled(row)
        if not cells or is_rule(row) or self._is_end_mark(row):
            return False
        matches, clashes = body.fit(row)
        marked = is_note(cells[0]) and not self._usual_among_notes(row) and not (is_total(cells[0]) and matches)
        if marked and (len(cells) < body.typical or ":" in cells[0] or body.typical == 1):
            closing = "```" in cells[0] or not filled(above)
            return matches > 1 or (body.typical == 1 and body.kinds[0] == WORD and not closing)
        if body.recurring(row, times=2):
            return True
        if len(cells) == 1 < body.typical and not filled(above):
            return False
        # A numbered footnote or a legend has a sentence where records have numbers.
        explains = len(cells) == 2 and clashes > 0 and any(is_prose(row[at] or "") for at in body.patterned)
        return not explains and (matches > 0 or 2 * len(cells) > body.typical)

    def _afterword(self, frame: pl.DataFrame) -> int | None:
        """The first blank row below which nothing is like a record, as above a legend or a few key figures."""
        start, remarks = None, 0
        for at in reversed(range(max(1, frame.height - FOOTER_ROWS), frame.height)):
            row = frame.row(at)
            if not filled(row):
                start = at if remarks > 1 else start
            elif self._is_foreign(row):
                remarks += 1
            else:
                return start
        return start if frame.height < FOOTER_ROWS else None

    def _is_foreign(self, row: Row) -> bool:
        body = self._body
        matches, clashes = body.fit(row)
        if len(row) == 1 or (matches and is_total(row[0])):
            return False
        if body.kinds[0] in (NUMBER, DATE) and kind(row[0]) not in (NUMBER, DATE, GAP):
            return True
        unlike = clashes > 0 or body.unseen(row) > 0 or len(filled(row)) < max(2, body.typical)
        return unlike and not matches and not body.recurring(row, times=3)

    def _is_end_mark(self, row: Row) -> bool:
        cells = filled(row)
        unusual = len(cells) < self._body.typical or (len(row) == 1 and self._body.kinds[0] != WORD)
        return unusual and is_end_mark(cells[0]) and not self._body.recurring(row, times=2)

    def _is_trailer(self, row: Row, above: Row, records: int) -> bool:
        """A last record of another type, which counts the others. The last of the ids 1, 2, 3 does not."""
        body, cells = self._body, [cell.strip() for cell in filled(row)]
        if len(cells) < 2:
            return False
        counts = any(_is_about(cell, records) for cell in cells[1:])
        goes_on = any(all(_is_about(cell, records) for cell in pair) for pair in zip(row, above, strict=True))
        is_new = body.cells[0][(row[0] or "").strip()] < 2 and (body.kinds[0] != DATE or kind(row[0]) != DATE)
        other_type = body.has_levels(0) and len(body.cells[0]) <= 2 and is_new
        misfit = body.fit(row).clashes > 0 or len(cells) < body.typical
        if is_end_mark(cells[0]):
            return counts or misfit
        is_record = goes_on and body.could_hold(row)
        return counts and misfit and not is_record and (other_type or body.fit(row[:1]).clashes > 0)

    def _has_a_precedent(self, row: Row, records: pl.DataFrame) -> bool:
        """Earlier records fill just the same cells. A first cell alone could be a heading, and proves nothing."""
        if not filled(row[1:]) or (is_note(filled(row)[0]) and not self._usual_among_notes(row)):
            return False
        alike = [column.is_not_null() == bool(cell) for column, cell in zip(records, row, strict=True)]
        return bool(records.select(pl.all_horizontal(alike).sum()).item() > (len(filled(row)) == 1))

    def _usual_among_notes(self, row: Row) -> bool:
        """A column of free text is full of cells that read like notes."""
        position = _first_filled(row)
        alike = sum(is_note(cell) or is_prose(cell) for cell in self._body.cells[position])
        return self._body.kinds[position] == WORD and alike > max(3, len(self._body.cells[position]) / 5)

    def _first_note(self, rows: Sequence[Row]) -> int:
        """The rows are nearly empty. Those above the first that reads like a note are records with gaps."""
        body = self._body
        starts = {at: _first_filled(row) for at, row in enumerate(rows) if filled(row)}
        misplaced = {
            at
            for at, position in starts.items()
            if body.kinds[position] not in (WORD, GAP) and kind(rows[at][position]) != GAP and len(rows[at]) > 1
        }
        if any(starts[at] for at in misplaced) and len(starts) > 2:
            return 0  # scattered remarks, which no records with gaps resemble
        for at, position in starts.items():
            row, text = rows[at], rows[at][position] or ""
            apart, alone = at > 0 and at - 1 not in starts, len(filled(row)) == 1 < body.typical
            # A long name, such as that of a country, is no sentence.
            sentence = is_prose(text) and (apart or at in misplaced or text.endswith(".") or text.count(" ") > 5)
            reads = is_note(text) or sentence or is_rule(row) or any(is_prose(row[n] or "") for n in body.patterned)
            foreign = body.kinds[position] in (NUMBER, DATE) and kind(text) != body.kinds[position] and position == 0
            if self._is_end_mark(row) or (alone and (apart or (foreign and at in misplaced))):
                return at
            if (apart and (at in misplaced or body.kinds[position] == GAP)) or (
                reads and (apart or not self._usual_among_notes(row))
            ):
                return at
        return len(rows)


def _is_about(cell: str | None, count: int) -> bool:
    digits = (cell or "").strip()
    return digits.isdecimal() and abs(int(digits[-18:]) - count) <= _FRAMING_RECORDS


def _first_filled(row: Row) -> int:
    return next(at for at, cell in enumerate(row) if filled([cell]))
