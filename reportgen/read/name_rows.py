"""Reading a table's row of names, with the group names above it and the units or descriptions below."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from reportgen import wording
from reportgen.read.body import Body
from reportgen.read.kinds import GAP, NUMBER, WORD, extent, filled, is_comment, is_rule, is_value, kind
from reportgen.read.names import unique_names

_UNIT = re.compile(
    r"[(\[].{1,20}[)\]]|[%‰$€£°#1]|(?:°|[dD]eg)\s?[CF]|(?:[kcmµμunM]?(?:[gmslLSVAWJN]|Wh|Pa|Hz|mol)|h|min|sec|ft|lbs?"
    r"|ppm|hPa|mph|deg|years?|days?|USD|EUR|GBP|mmHg|bpm)\^?[²³23]?(?:/[\w^]{1,4})?"
)
# What a record has in place of a number, and a row of units or names does not.
_EXCUSE = re.compile(r"(?i)absent|pending|unknown|missing|refused|failed|error|not? .*|tb[acd]|dn[fsq]|dq|n\.?d\.?")


@dataclass
class Header:
    names: list[str]  # as written; empty if the table has no header
    first_row: int  # of the data
    body: Body
    notes: list[str] = field(default_factory=list)
    written: Sequence[str] = ()  # the row of names itself, which files that were joined together repeat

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


def is_units(row: Sequence[str]) -> bool:
    cells = [cell.strip() for cell in filled(row) if kind(cell) != GAP]
    return all(map(_UNIT.fullmatch, cells)) and not all(map(is_value, cells))


def _describes_columns(row: Sequence[str], body: Body) -> bool:
    """Units, types or question texts below the names. A data row that has words for some numbers is not that."""
    if is_rule(row):
        return True
    matches, clashes = body.fit(row)
    if not clashes or body.recurring(row, times=2):
        return False
    if matches or any(map(is_value, row)):
        return is_units(row)  # 1 is the unit of a ratio
    labels = [at for at, found in enumerate(body.kinds) if found != NUMBER and body.always_filled(at)]
    unlabelled = bool(labels) and not any(row[at].strip() for at in labels if at < len(row))
    words = {row[at].strip() for at in body.patterned if at < len(row)}
    excused = any(_EXCUSE.fullmatch(word) or any(body.cells[at][word] for at in body.patterned) for word in words)
    return is_units(row) or unlabelled or (clashes == len(body.patterned) and len(words) >= (3 if excused else 2))


def read_names(rows: Sequence[list[str]], start: int, body: Body) -> Header:
    header = Header(_as_names(rows[start]), start + 1, body, written=rows[start])
    names, last = header.names, min(len(rows) - 1, start + 4)
    if is_comment(names) and re.match(r"#\s+\S", names[0]) and not re.match(r"#\s+of\b", names[0]):
        names[0] = names[0][1:].strip()
    if start and _is_groups(rows[start - 1], names):
        header.names = _with_groups(rows[start - 1], names)
        header.notes.append("Names that repeat or are blank were completed from the row of group names above them.")
    elif header.first_row < last and _names_options(rows[header.first_row], names, body):
        header.names = _with_groups(names, _as_names(rows[header.first_row]), always=True)
        header.notes.append("The names were put together from the first two rows.")
        header.first_row += 1
    stacked, below = bool(header.notes), header.first_row
    while header.first_row < last and _describes_columns(rows[header.first_row], body):
        header.first_row += 1
    if described := sum(not is_rule(row) for row in rows[below : header.first_row]):
        header.notes.append(f"Left out below the names: {wording.plural(described, 'row')} of units or descriptions.")
    # Below names of several levels, pandas gives the name of the index a row of its own.
    index = rows[header.first_row] if header.first_row < last else []
    if extent(index) == 1 and (
        (stacked and not header.names[0]) or (described and body.kinds[0] != kind(index[0]) == WORD)
    ):
        header.names[0] = index[0].strip()
        header.first_row += 1
    return header


def _as_names(row: Sequence[str]) -> list[str]:
    return [" ".join(cell.split()) if "\n" in cell else cell.lstrip("\ufeff").strip() for cell in row]


def _names_options(row: Sequence[str], names: Sequence[str], body: Body) -> bool:
    """Survey tools write a question once, and below it the options that have a column each."""
    if len(row) != len(names) or row[0].strip() or not names[0] or not body.always_filled(0):
        return False
    unnamed = [cell for cell, name in zip(row, names, strict=True) if not name]
    return bool(body.patterned and filled(unnamed)) and not body.fit(row).matches and not any(map(is_value, row))


def _is_groups(above: Sequence[str], names: Sequence[str]) -> bool:
    unclear = len(set(filled(names))) < max(extent(names), extent(above))
    return unclear and not is_comment(above) and bool(filled(above[1:])) and len(above) <= len(names)


def _with_groups(above: Sequence[str], names: Sequence[str], always: bool = False) -> list[str]:
    completed, group = [], ""
    for at, name in enumerate(names):
        own = above[at].strip() if at < len(above) else ""
        group = own or group
        completed.append(own if not name else f"{group} {name}".strip() if always or names.count(name) > 1 else name)
    return completed
