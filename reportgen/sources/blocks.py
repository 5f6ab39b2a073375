"""The tables that lie one below another in a text file or a sheet.

A heading is a row of names above rows of values. Headings cut the rows into blocks, and the largest block is the
table. That one rule sets aside export details, lookup boxes and further tables, whatever their width.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reportgen.sources.body import Body, body_of, learn_body
from reportgen.sources.kinds import filled, is_comment, is_value
from reportgen.sources.name_evidence import heads, is_years

JUDGED_ROWS = 12  # on either side of a heading

_CLEARLY_LARGER = 1.5  # of two tables of about one size, the first is the main one
_CONVINCING_NAMES = 3  # fewer words in place of numbers may be a record's excuses

Rows = Sequence[list[str]]


class Block(NamedTuple):
    start: int  # names, and any titles above them, are at or below this row
    end: int
    headed_by: int | None  # the row that cut it from the block above


def largest_block(rows: Rows) -> Block:
    """Parts that repeat the same names, as the pages of a printout do, count together, and the first is given."""
    headings = list(_headings(rows))
    if not headings:
        return Block(0, len(rows), None)
    edges = [0, *(_top_of_titles(rows, at) for at in headings), len(rows)]
    sizes: dict[Block, int] = {}
    for heading, (start, end) in zip([None, *headings], pairwise(edges), strict=True):
        repeated = (block for block in sizes if heading and rows[heading] in rows[block.start : block.end])
        block = next(repeated, Block(start, end, heading))
        sizes[block] = sizes.get(block, 0) + _size(rows[start:end])
    best, most = next(iter(sizes)), 0
    for block, size in sizes.items():
        if size > _CLEARLY_LARGER * most:
            best, most = block, size
    return best


def first_block_end(rows: Rows) -> int:
    return next((_top_of_titles(rows, at) for at in _headings(rows)), len(rows))


def body_below(rows: Rows) -> Body:
    """Of the rows that directly follow a possible heading."""
    records = []
    for row in rows[:JUDGED_ROWS]:
        if len(filled(row)) > 1 and any(map(is_value, row)):
            records.append(row)
        elif records and not filled(row):
            break
    return body_of(records)


def without_digits(row: Sequence[str]) -> str:
    """What the head or foot of a printed page has in common with those of the other pages."""
    return " ".join(re.sub(r"\d+", "9", " ".join(row)).split())


def _size(rows: Rows) -> int:
    """In records. A list of details has no names, or values of every kind, and however long it is, it is no table."""
    body = learn_body(rows)
    first = next((at for at, row in enumerate(rows) if _has_values(row) and body.could_hold(row)), 0)
    if body.typical <= 2 and not any(_has_only_words(row) or is_years(row) for row in rows[:first]):
        return 0
    return sum(map(_has_values, rows[first:]))


def _headings(rows: Rows) -> Iterator[int]:
    """Where many full rows have only words, as among part numbers like 3068 and 3068b, it takes a blank row too."""
    wordy = {tuple(row) for row in rows if len(filled(row)) == len(row) and _has_only_words(row)}
    usual = {width for width, count in Counter(map(len, wordy)).items() if count > max(JUDGED_ROWS, len(rows) / 10)}
    return (at for at in range(1, len(rows) - 1) if _starts_a_block(rows, at, len(filled(rows[at])) in usual))


def _starts_a_block(rows: Rows, at: int, is_usual: bool) -> bool:
    row = rows[at]
    if is_comment(row) or not (_has_only_words(row) or is_years(row)):
        return False
    following = rows[at + 1 : at + 1 + JUDGED_ROWS]
    if not any(map(is_value, next(filter(filled, following), ()))):
        return False
    body = body_below(following)
    if not heads(row, body):
        return False
    titles = _top_of_titles(rows, at)
    above = [other for other in rows[max(0, titles - JUDGED_ROWS) : titles] if any(map(is_value, other))]
    if not above:
        return False
    gap = rows[titles:at]
    set_apart = not all(map(filled, gap)) and bool(filled(rows[at + 1]) or len(gap) > 1)
    foreign = 2 * sum(map(body.could_hold, above)) <= len(above)
    clashes = body.fit(row).clashes
    return set_apart or (not is_usual and (foreign or clashes >= _CONVINCING_NAMES or (bool(gap) and clashes > 1)))


def _has_only_words(row: Sequence[str]) -> bool:
    return not any(map(is_value, row)) and len(filled(row)) > 1


def _top_of_titles(rows: Rows, heading: int) -> int:
    """Just below the last row above that has values beside other cells."""
    start = heading
    while start and not _has_values(rows[start - 1]):
        start -= 1
    return start


def _has_values(row: Sequence[str]) -> bool:
    return len(filled(row)) > 1 and any(map(is_value, row)) and not is_years(row) and not is_comment(row)
