"""Leaving out, and counting, the rows of a text file or a sheet that are not data."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

import polars as pl

from reportgen import wording
from reportgen.sources.blocks import JUDGED_ROWS, body_below, without_digits
from reportgen.sources.footer import FOOTER_ROWS, Footer
from reportgen.sources.kinds import (
    DATE,
    GAP,
    NUMBER,
    PAGE,
    WORD,
    extent,
    filled,
    is_note,
    is_page_number,
    is_rule,
    kind,
)
from reportgen.sources.name_evidence import heads
from reportgen.sources.name_rows import Header
from reportgen.sources.row_search import lone_rows, rows_at, rows_holding, without
from reportgen.sources.totals import Totals, is_total

_MOST_HEADINGS = 200  # that are tried in one batch
_MOST_REMARKS = 500
_HAS_TEXT = pl.any_horizontal(pl.all().str.strip_chars() != "")
_MARGIN = 10  # blank rows at the end, which only set off a footer or end the file
_SENTENCES = {
    "blank": "Left out: {rows} with no values at all.",
    "comment": "Left out: {rows} holding only a comment, a heading or a page number.",
    "header": "Left out: {rows} repeating the column names.",
    "footer": "Left out below the table: {rows} of notes.",
    "table": "Left out: another table of {rows} below this one. --header-row chooses it.",
    "total": "Left out: {rows} of totals or other summaries.",
    "doubtful": "Kept: {rows} labelled as totals, but either not the sum of the rest or a level like the others. "
    "--where can leave rows out.",
    "gap": "The table has one column, so blank lines count as missing values ({rows}).",
}

Reader = Callable[[], Iterator[pl.DataFrame]]


class Tidier:
    """Works on batches of text cells whose column names are plain."""

    def __init__(self, header: Header, positions: Sequence[int]) -> None:
        self._body = header.body.only(positions)
        self._header = [cell.strip() for cell in header.written_at(positions)]
        self._titles = {without_digits(row) for row in header.titles}
        self._footer = Footer(self._body)
        self._totals = Totals(self._body)
        self.counts: Counter[str] = Counter()  # of the last pass that ran to the end

    def notes(self) -> list[str]:
        counted = [(text, self.counts[why]) for why, text in _SENTENCES.items() if self.counts[why]]
        return [text.format(rows=wording.plural(count, "row")) for text, count in counted]

    def batches(self, read: Reader) -> Iterator[pl.DataFrame]:
        """`read` gives at least one batch."""
        counts: Counter[str] = Counter()
        yield from self._totals.without(self._records(read, counts), lambda: self._records(read, Counter()))
        counts.update(total=len(self._totals.rows), doubtful=self._totals.doubtful)
        self.counts = counts

    def _records(self, read: Reader, counts: Counter[str]) -> Iterator[tuple[pl.DataFrame, bool]]:
        """Each batch without fillers, footer and further tables, and whether it is the last."""
        stream = read()
        held, passed = next(stream), 0
        for batch in stream:
            # Footers are judged in one piece, so the last batch must not be tiny.
            if batch.height < FOOTER_ROWS:
                held, batch = pl.concat([held, batch]), batch.clear()
                if held.height < 2 * FOOTER_ROWS:
                    continue
                held, batch = held.head(-FOOTER_ROWS), held.tail(FOOTER_ROWS)
            if self._next_table(pl.concat([held, batch.head(FOOTER_ROWS)])) is not None:
                held = pl.concat([held, batch])
                break
            passed += held.height
            yield self.without_fillers(held, counts), False
            held = batch

        if (end := self._next_table(held)) is not None:
            counts["table"] = _filled_rows(held.slice(end)) + sum(map(_filled_rows, stream))
            held = held.head(end)
        rows, held = held.height, _without_blank_end(held)
        end = self._footer.start(held, passed)
        counts["footer"] = _filled_rows(held.slice(end))
        records = _without_blank_end(held.head(end))
        if (blank := rows - records.height - counts["footer"]) > _MARGIN and held.width > 1:
            counts["blank"] += blank
        yield self.without_fillers(records, counts), True

    def without_fillers(self, frame: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
        """Blank rows, comments, page furniture and repeats of the header, wherever they are."""
        if frame.width == 1:
            counts["gap"] += frame.to_series().null_count()
            return frame.select(pl.nth(0).replace("", None))
        marked, first = self._marked_rows(frame)
        blank = marked.filter(first == "")
        for position in range(1, frame.width):
            blank = rows_holding(frame, position, blank, "")
        repeats = self._repeats(frame, marked, first).to_list()
        remarks = {*self._lone_remarks(frame), *self._comments(frame, marked.filter(first.str.starts_with("# ")))}
        for at in repeats:
            above = rows_at(frame, at - JUDGED_ROWS, at)
            remarks |= {at - len(above) + n for n, row in enumerate(above) if self._is_furniture(row)}
            titles = takewhile(lambda row: len(filled(row)) < 2 < self._body.typical, reversed(above))
            remarks |= {at - n for n, row in enumerate(titles, 1) if filled(row) and not self._body.fit(row).matches}
        counts.update(blank=len(blank), comment=len(remarks), header=len(repeats))
        return without(frame, [*blank, *remarks, *repeats])

    def _marked_rows(self, frame: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Comparing is much cheaper than stripping, and leaves only first cells that are blank, padded or marked."""
        cell = frame.to_series(0)
        odd = (cell < "$") | (cell >= "\ufeff") | cell.str.starts_with(self._header[0] or " ")
        rows = odd.fill_null(True).arg_true()
        if rows.is_empty():
            return rows, cell.clear()
        return rows, cell.gather(rows).str.strip_chars().str.strip_prefix("\ufeff").fill_null("")

    def _repeats(self, frame: pl.DataFrame, marked: pl.Series, first: pl.Series) -> pl.Series:
        if len(filled(self._header)) < 2 or not self._body.patterned:  # among words, names could be a record
            return marked.clear()
        alike = marked.filter(first == self._header[0])
        for position in range(1, frame.width):
            alike = rows_holding(frame, position, alike, self._header[position])
        return alike

    def _comments(self, frame: pl.DataFrame, marked: pl.Series) -> list[int]:
        """A comment may hold separators, and a record may start with the mark."""
        rows = zip(marked, frame[marked].iter_rows(), strict=True)
        body = self._body
        return [at for at, row in rows if extent(row) == 1 or (body.patterned and not body.fit(row).matches)]

    def _lone_remarks(self, frame: pl.DataFrame) -> list[int]:
        rows = lone_rows(frame)
        texts = frame.to_series(0).gather(rows)
        tried = texts.drop_nulls().unique()
        if len(tried) > _MOST_REMARKS:  # these are records with gaps, or the pages of a long printout
            tried = tried.filter(tried.str.contains(PAGE))
        remarks = [text for text in tried if text.strip() and self._is_remark(text)]
        return rows.filter(texts.is_in(remarks).fill_null(False)).to_list() if remarks else []

    def _is_remark(self, text: str) -> bool:
        """Words alone in a row are a heading where records start with a number or a date."""
        expected = self._body.kinds[0]
        if kind(text) == expected != WORD:
            return False
        heading = expected in (NUMBER, DATE) and kind(text) not in ("", NUMBER, DATE) and self._body.typical > 2
        return heading or self._is_furniture([text])

    def _is_furniture(self, row: list[str]) -> bool:
        """What a printout puts around each page."""
        if not filled(row) or self._body.could_hold(row):
            return False
        return is_rule(row) or without_digits(row) in self._titles or any(map(is_page_number, row))

    def _next_table(self, frame: pl.DataFrame) -> int | None:
        """Where the rows of a further table begin, its titles included."""
        if frame.width == 1:
            return None
        for at in self._possible_headings(frame):
            above = rows_at(frame, at - JUDGED_ROWS, at)
            gap: list[list[str]] = []
            while above and not (len(filled(above[-1])) > 1 and self._footer.is_data(above[-1], above[-1])):
                gap.insert(0, above.pop())
            [row, *below] = rows_at(frame, at, at + 1 + JUDGED_ROWS)
            if at > len(gap) and self._starts_a_table(row, gap, below):
                return at - len(gap) + next((n for n, other in enumerate(gap) if not filled(other)), 0)
        return None

    def _possible_headings(self, frame: pl.DataFrame) -> list[int]:
        """Repeats of the header, and rows with words or years for numbers soon after a blank row or a title."""
        found = set(self._repeats(frame, *self._marked_rows(frame)).head(_MOST_HEADINGS))
        lone = lone_rows(frame)
        values = [at for at, expected in enumerate(self._body.kinds) if expected in (NUMBER, DATE)][:3]
        if values and not lone.is_empty():
            after = pl.concat([lone + 1, lone + 2]).unique().sort()
            after = after.filter((after < frame.height) & ~after.is_in(lone.implode()))
            named = pl.any_horizontal(pl.nth(values).str.contains(r"^\W*\p{L}"))
            if len(values) > 1:
                named |= pl.all_horizontal(pl.nth(values[-2:]).str.contains(r"^(?:19|20)\d\d$"))
            cells = frame.select(pl.nth(range(values[-1] + 1)))[after]
            found |= set(after.filter(cells.select(named.fill_null(False)).to_series()).head(_MOST_HEADINGS))
        return sorted(found)

    def _starts_a_table(self, row: list[str], gap: list[list[str]], below: list[list[str]]) -> bool:
        body, own = self._body, body_below(below)
        if [cell.strip() for cell in row] == self._header:
            titled = any(
                filled(title) and not self._is_furniture(title) and not own.fit(title).matches for title in gap
            )
            kinds = {(ours, theirs) for ours, theirs in zip(body.kinds, own.kinds, strict=False)}
            return own.rows > 0 and (
                (titled and self._tells_of_the_same(below))
                or bool(kinds & {(DATE, NUMBER), (NUMBER, DATE), (DATE, WORD)})
            )
        if (
            not gap
            or self._is_furniture(row)
            or body.recurring(row, times=2)
            or is_note(filled(row)[0] if filled(row) else "*")
        ):
            return False
        clashes, set_apart = body.fit(row).clashes, not all(map(filled, gap))
        if heads(row, own):
            return clashes > 1 or (set_apart and bool(filled(below[0])))
        # A legend has no values to tell its names by.
        words = all(kind(cell) == WORD for cell in filled(row)) and len(set(filled(row))) == len(filled(row))
        named = words and clashes >= max(2, sum(at < extent(row) for at in body.patterned))
        return named and set_apart and bool(below) and not any(map(body.could_hold, below))

    def _tells_of_the_same(self, rows: list[list[str]]) -> bool:
        """Under another title, the same rows hold other figures. New rows only continue the list."""
        first = next((at for at, expected in enumerate(self._body.kinds) if expected != GAP), 0)
        labels = (row[first].strip() for row in rows if self._body.could_hold(row))
        return any(self._body.cells[first][label] for label in labels if label and not is_total(label))


def _filled_rows(frame: pl.DataFrame) -> int:
    return int(frame.select(_HAS_TEXT.sum()).item()) if frame.height else 0


def _without_blank_end(frame: pl.DataFrame) -> pl.DataFrame:
    """In a single column, empty quotes are a missing value and not a blank line."""
    if frame.is_empty() or filled(frame.row(-1)):
        return frame
    kept = _HAS_TEXT | (pl.nth(0) == "") if frame.width == 1 else _HAS_TEXT
    last = frame.select(pl.arg_where(kept.fill_null(False)).max()).item()
    return frame.head(0 if last is None else last + 1)
