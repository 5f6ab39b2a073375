"""Finding the names and the first data row among the top rows of a text file or a sheet."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from reportgen import wording
from reportgen.read.body import Body, learn_body
from reportgen.read.common_names import GIVEN_NAMES
from reportgen.read.kinds import NUMBER, WORD, extent, filled, is_comment, is_note, is_rule, is_value, kind
from reportgen.read.name_rows import Header, is_units, read_names

TOP_ROWS = 300

_SEARCHED_ROWS = 60
_TITLE_LINES = 4
_YEARS = range(1800, 2101)


def find_header(rows: Sequence[list[str]], expected: bool | None) -> Header:
    start = _below_comments(rows)
    body = learn_body(rows[start:])
    start = _first_table_row(rows, start, body)
    body = learn_body(rows[start:]) if any(body.is_wide(row) for row in rows[:start]) else body
    # Names are sometimes written as the last comment.
    commented = start > 0 and is_comment(rows[start - 1]) and len(filled(rows[start - 1])) == len(rows[start]) > 1
    if commented and not _names_columns(rows[start], body) and _names_columns(rows[start - 1], body):
        start -= 1

    if _names_columns(rows[start], body) if expected is None else expected:
        header = read_names(rows, start, body)
        if expected is None and body.rows and not body.patterned:
            header.notes.append("The first row was taken for names, though it could be data. --no-header overrules.")
    else:
        for at in reversed(range(start)):
            if filled(rows[at]):
                if not _may_be_data(rows[at], body):
                    break
                start = at
        header = Header([], start, body)
        if expected is None:
            header.notes.append("The first row looks like data, so columns are named by position. --header overrules.")
    if above := sum(bool(filled(row)) for row in rows[:start]):
        header.notes.insert(0, f"Left out above the table: {wording.plural(above, 'line')} of titles or notes.")
    return header


def _below_comments(rows: Sequence[list[str]]) -> int:
    """Unless the mark is part of the data, as in a first column of colours or of ticket numbers."""
    start = next((at for at, row in enumerate(rows) if filled(row) and not is_comment(row)), 0)
    if start and any(re.match(r"#\w", row[0]) for row in rows[start + 1 :] if row):
        return 0
    return start - 1 if start and len(rows[start - 1]) == len(rows[start]) and rows[start - 1][0] == "#" else start


def _first_table_row(rows: Sequence[list[str]], start: int, body: Body) -> int:
    first = next((at for at in range(start, len(rows)) if body.is_wide(rows[at]) and not is_rule(rows[at])), start)
    # A header may name only a few of the columns.
    if first > start and not _names_columns(rows[first], body) and len(filled(rows[first - 1])) > 1:
        return first - 1 if _only_names(rows[first - 1], body) else first

    best, widest, data_rows = first, _breadth(rows[first]), 0
    for at in range(first + 1, min(len(rows) - 1, first + _SEARCHED_ROWS)):
        row = rows[at]
        if not filled(row):
            continue
        set_apart = not filled(rows[at - 1]) and bool(filled(rows[at + 1]))
        wider = _breadth(row) > widest or (set_apart and _breadth(row) == widest)
        wider |= at == best + 1 and _unclear_names(rows[best], body) > 1
        # A logger's first line lists its model and serial number, in more cells than the table has.
        wider |= (
            at == first + 1 and extent(rows[first]) > len(row) == len(body.kinds) and any(map(is_value, rows[first]))
        )
        titled = set_apart and not body.patterned and at - first <= _TITLE_LINES and _is_title(rows[first], body)
        if wider and row != rows[best] and (titled or _heads_the_data(row, body)):
            best, data_rows = at, 0
        elif len(filled(row)) >= body.typical and (fit := body.fit(row)).matches and not fit.clashes:
            data_rows += 1
        if data_rows >= (2 if body.typical > 2 else 5):
            break
        widest = max(widest, _breadth(row))
    return best


def _breadth(row: Sequence[str]) -> int:
    """Group names repeat or leave gaps. Only an index column, which comes first, may lack a name."""
    return len(set(filled(row))) + (len(filled(row)) > 1 and not row[0].strip())


def _is_title(row: Sequence[str], body: Body) -> bool:
    """Split at its commas, a title can be as wide as a table of words."""
    return len(" ".join(row).split()) > 2 and not body.padded and all(cell.startswith(" ") for cell in row[1:])


def _unclear_names(row: Sequence[str], body: Body) -> int:
    """How many columns of numbers or dates would lack a name of their own."""
    return len(body.patterned) - len({row[at] for at in body.patterned if at < len(row) and row[at].strip()})


def _only_names(row: Sequence[str], body: Body) -> bool:
    fit = body.fit(row)
    return fit.clashes > 0 and not fit.matches and not any(map(is_value, row))


def _heads_the_data(row: Sequence[str], body: Body) -> bool:
    """Strong enough evidence to prefer this row to one above it."""
    if not body.is_wide(row) or is_rule(row) or is_units(row) or body.recurring(row, times=2):
        return False
    if _numbers_are_labels(row, body) and body.fit(row).matches > 1:
        return True
    return _only_names(row, body) and body.fit(row).clashes >= 0.8 * len([at for at in body.patterned if at])


def _names_columns(row: Sequence[str], body: Body) -> bool:
    if not body.rows:
        return not all(map(is_value, filled(row)))
    matches, clashes = body.fit(row)
    recurring = body.recurring(row)
    if clashes:
        # A code of another pattern, or a stray word among numbers, does not make a row of values a header.
        stray = not any(kind(row[at]) == WORD for at in body.patterned if at < len(row)) or matches > clashes
        return not matches or _numbers_are_labels(row, body) or not (stray or recurring)
    if matches:
        return not recurring and _numbers_are_labels(row, body)
    if body.patterned and all(at < len(row) and row[at].strip() for at in body.patterned):
        return False  # NA in every column of numbers
    if any(map(_is_one_of_the_people, row, body.cells)):
        return False
    return 2 * body.recurring(row, times=2) < len(filled(row)) and (recurring < 2 or 2 * recurring < len(filled(row)))


def _is_one_of_the_people(cell: str, column: Collection[str]) -> bool:
    def is_person(text: str) -> bool:
        return text.strip().lower().partition(" ")[0] in GIVEN_NAMES

    return is_person(cell) and 3 * sum(map(is_person, column)) >= len(column)


def _numbers_are_labels(row: Sequence[str], body: Body) -> bool:
    """Years, wavelengths or 0, 1, 2 as names, above columns that hold quite different numbers."""
    positions = [at for at in body.patterned if at < len(row) and kind(row[at]) == body.kinds[at]]
    if not positions or any(body.kinds[at] != NUMBER for at in positions):
        return False
    try:
        labels = [float(row[at]) for at in positions]
    except ValueError:
        return False
    steps = {round(after - before, 6) for before, after in pairwise(labels)}
    if not (all(step > 0 for step in steps) or all(step < 0 for step in steps)):
        return False
    whole = all(row[at].strip().isdigit() for at in positions)
    below = [cell for at in positions for cell in body.cells[at] if cell]
    if whole and all(label in _YEARS for label in labels):
        return sum(cell.isdigit() and int(cell[:9]) in _YEARS for cell in below) <= len(below) / 2
    fractions = whole and len(labels) > 1 and sum(not cell.lstrip("-").isdigit() for cell in below) > 0.9 * len(below)
    unnamed_index = not row[0].strip() and body.always_filled(0)
    counted = labels == list(range(len(row))) and len(labels) > 2
    even = len(steps) == 1 and len(labels) > 2 and (len(labels) < len(row) or len(labels) > 4)
    seen = all(body.cells[at][row[at].strip()] for at in positions)
    return fractions or unnamed_index or ((counted or even) and not seen and body.rows > 1)


def _may_be_data(row: Sequence[str], body: Body) -> bool:
    return (
        not is_comment(row)
        and not is_note(row[0])
        and ((fit := body.fit(row)).matches > fit.clashes or body.recurring(row) > 0)
    )
