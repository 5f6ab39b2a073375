"""Reading a table's row of names, with the group names above it and the units or descriptions below."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from msgspec import Struct, field

from reportgen import wording
from reportgen.sources.body import Body
from reportgen.sources.kinds import NUMBER, WORD, extent, filled, is_comment, is_rule, is_value, kind
from reportgen.sources.name_evidence import is_excused, is_personal, is_units
from reportgen.sources.names import unique_names

_MOST_ROWS_BELOW = 8  # of further names, units and descriptions
_MOST_GROUP_ROWS, _MOST_WRAPPED = 3, 6
_RAGGED = 3  # different numbers of cells in the rows of names
_MANY_COLUMNS = 5  # no record has words in this many columns of numbers, and a number in none


class Header(Struct):
    names: list[str]  # as written; empty if the table has no header
    first_row: int  # of the data
    body: Body
    notes: list[str] = field(default_factory=list)
    written: Sequence[str] = ()  # the row of names itself, which files that were joined together repeat
    top: int = 0  # the table's first row
    end: int | None = None  # where the next table begins, if one was seen
    titles: Sequence[Sequence[str]] = ()  # the rows above it, which a printout repeats on each page

    def used_columns(self, width: int, have_values: Callable[[list[int]], list[bool]]) -> list[int]:
        """Margins, spacers and trailing separators make columns with neither a name nor values."""
        body = self.body.only(range(width))
        doubted = [at for at in range(width) if not filled(self.names[at : at + 1]) and not filled([*body.cells[at]])]
        empty = {at for at, used in zip(doubted, have_values(doubted), strict=True) if not used} if doubted else set()
        kept = [at for at in range(width) if at not in empty] or [0]
        if empty:
            self.notes.append(f"Left out: {wording.plural(len(empty), 'column')} with no name and no values.")
        return kept

    def final_names(self, positions: Sequence[int]) -> tuple[list[str], list[str]]:
        names, notes = unique_names([self.names[at] if at < len(self.names) else "" for at in positions])
        return names, notes if self.names else []

    def written_at(self, positions: Sequence[int]) -> list[str]:
        return [self.written[at] if at < len(self.written) else "" for at in positions]


def _describes_columns(row: Sequence[str], body: Body) -> bool:
    """Units, types or question texts below the names. A data row that has words for some numbers is not that."""
    if (
        is_rule(row)
        or {cell.strip() for cell in filled(row)} == {"-"}
        or (row[0].startswith(("# ", '{"')) and not body.fit(row).matches and body.patterned)
    ):
        return True
    matches, clashes = body.fit(row)
    if matches or any(map(is_value, row)):
        return clashes > 0 and is_units(row) and not body.recurring(row, times=2)  # 1 is the unit of a ratio
    if body.recurring(row, times=2):
        return False
    if _is_stamped(row, body):
        return True
    lacking = [at for at in range(len(body.kinds)) if body.always_filled(at) and not filled(row[at : at + 1])]
    if not clashes:
        # In a narrow table, the respondent's number must be lacking too.
        return 0 in lacking and 0 in body.patterned and body.unseen(row) > 0 and _has_a_repeat(row)
    labels = [at for at, found in enumerate(body.kinds) if found != NUMBER and body.always_filled(at)]
    if is_units(row) or (labels and set(labels) <= set(lacking)):
        return True
    words = {row[at].strip() for at in body.patterned if at < len(row)}
    convincing = len(words) > 1 and clashes >= min(len(body.patterned), _MANY_COLUMNS)
    return convincing and not is_excused(row, body)


def _is_stamped(row: Sequence[str], body: Body) -> bool:
    """One word that no record has fills most of the row, as where a survey writes "Response" below each question."""
    [(_, times)] = Counter(filled(row)).most_common(1) or [("", 0)]
    return min(times, body.unseen(row)) >= max(_MANY_COLUMNS, len(row) / 2)


def _has_a_repeat(row: Sequence[str]) -> bool:
    return len(set(filled(row))) < len(filled(row))


def read_names(rows: Sequence[list[str]], start: int, body: Body) -> Header:
    header = Header(_as_names(rows[start]), start + 1, body, written=rows[start], top=start)
    last = min(len(rows) - 1, start + _MOST_ROWS_BELOW)
    if re.match(r"#\s+(?!of\b)\S", header.names[0]):
        header.names[0] = header.names[0][1:].strip()
    if wrapped := _lines_of_wrapped_names(rows, start, header.names):
        header.top -= wrapped
        lines = zip(*map(_as_names, rows[header.top : start + 1]), strict=True)
        header.names = [" ".join(part for part, _ in groupby(filled(parts))) for parts in lines]
    while (
        not wrapped and header.top > max(0, start - _MOST_GROUP_ROWS) and _is_groups(rows[header.top - 1], header.names)
    ):
        header.top -= 1
        header.names = _with_groups(_as_names(rows[header.top]), header.names)
    if header.top < start:
        header.notes.append("Names that repeat or are blank were completed from the group names above them.")
    while header.first_row < last and _names_options(rows[header.first_row], header.names, body):
        header.names = _with_groups(header.names, _as_names(rows[header.first_row]), always=True)
        header.first_row += 1
    if header.first_row > start + 1:
        header.notes.append(f"The names were put together from {header.first_row - start} rows.")
    stacked, below = bool(header.notes), header.first_row
    while header.first_row < last and _describes_columns(rows[header.first_row], body):
        header.first_row += 1
    if described := sum(not is_rule(row) for row in rows[below : header.first_row]):
        header.notes.append(f"Left out below the names: {wording.plural(described, 'row')} of units or descriptions.")
    if header.first_row < last and _names_the_rest(rows[header.first_row], header.names, body, stacked, described > 0):
        for at, name in enumerate(_as_names(rows[header.first_row])[: len(header.names)]):
            header.names[at] = name or header.names[at]
        header.first_row += 1
    return header


def _names_the_rest(row: Sequence[str], names: Sequence[str], body: Body, stacked: bool, described: bool) -> bool:
    """Below names of several levels, the columns of labels may be named in a row of their own, as pandas does."""
    if not filled(row) or any(map(is_value, row)) or body.recurring(row):
        return False
    if stacked and not filled(names[: extent(row)]):
        return True
    return described and extent(row) == 1 and body.kinds[0] != kind(row[0]) == WORD


def _as_names(row: Sequence[str]) -> list[str]:
    return [" ".join(cell.split()) if "\n" in cell else cell.lstrip("\ufeff").strip() for cell in row]


def _names_options(row: Sequence[str], names: Sequence[str], body: Body) -> bool:
    """Survey tools write a question once, and below it the options that have a column each."""
    if len(row) != len(names) or row[0].strip() not in ("", names[0]) or not names[0] or not body.always_filled(0):
        return False
    unnamed = [cell for cell, name in zip(row, names, strict=True) if not name]
    # A column of ticks holds nothing but its option, which may look like a value: 18-29.
    ticks = [
        seen.keys() <= {"", cell.strip()} for cell, name, seen in zip(row, names, body.cells, strict=False) if not name
    ]
    if not row[0].strip() and 0 in body.patterned and len(filled(unnamed)) >= _MANY_COLUMNS and all(ticks):
        return True
    return bool(body.patterned and filled(unnamed)) and not body.fit(row).matches and not any(map(is_value, row))


def _lines_of_wrapped_names(rows: Sequence[list[str]], start: int, names: Sequence[str]) -> int:
    """How many rows above belong to names that were typed a few words to a row, so that each is as tall as it needs."""
    top, below = start, {at for at, name in enumerate(names) if name}
    heights = {len(below)}
    while top > max(0, start - _MOST_WRAPPED) and len(rows[top - 1]) == len(names):
        above = {at for at, cell in enumerate(rows[top - 1]) if cell.strip()}
        if len(above) < 2 or not above <= below:
            break
        heights.add(len(above))
        top, below = top - 1, above
    return start - top if len(heights) >= _RAGGED and _is_groups(rows[start - 1], names) else 0


def _is_groups(above: Sequence[str], names: Sequence[str]) -> bool:
    unclear = len(set(filled(names))) < max(extent(names), extent(above))
    is_detail = bool(filled(above[:1])) and (above[0].rstrip().endswith(":") or any(map(is_personal, above)))
    return unclear and not is_detail and not is_comment(above) and bool(filled(above[1:])) and len(above) <= len(names)


def _with_groups(above: Sequence[str], names: Sequence[str], always: bool = False) -> list[str]:
    completed, group = [], ""
    for at, name in enumerate(names):
        own = above[at].strip() if at < len(above) else ""
        group = own or group
        if not name or name == own:  # a name that is merged down is in both rows
            completed.append(own)
        else:
            completed.append(f"{group} {name}".strip() if always or names.count(name) > 1 else name)
    return completed
