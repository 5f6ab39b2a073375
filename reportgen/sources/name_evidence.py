"""Whether a row holds the names of the columns below it, judged against what those columns hold."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from reportgen.lexicon import word_list
from reportgen.sources.body import Body
from reportgen.sources.kinds import EMAIL, GAP, NUMBER, WORD, filled, is_rule, is_value, kind

_YEARS = range(1800, 2101)
_UNIT = re.compile(
    r"[(\[].{1,20}[)\]]|[%‰$€£°#1]|(?:°|[dD]eg)\s?[CF]|(?:[kcmµμunM]?(?:[gmslLSVAWJN]|Wh|Pa|Hz|mol)|h|min|sec|ft|lbs?"
    r"|ppm|hPa|mph|deg|years?|days?|USD|EUR|GBP|mmHg|bpm)\^?[²³23]?(?:/[\w^]{1,4})?"
)
# What a record has in place of a number, and a row of units or names does not.
_EXCUSE = re.compile(r"(?i)absent|pending|unknown|missing|refused|failed|error|not? .*|tb[acd]|dn[fsq]|dq|n\.?d\.?")
_LINK = re.compile(r"\w+://\S+")
# Letters and digits that alternate, or a long run of digits, as in keys, hashes and account numbers.
_KEY = re.compile(r"(?=\S{16})(?:\S*?[A-Za-z]\d){4}\S*|[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3}[ A-Z\d]*")
_PASSWORD = re.compile(r"(?=.*[A-Za-z])(?=.*[\d!@#$%^&*+=?])\S{6,}")
_WELL_FORMED_NAME = re.compile(r"[A-Za-z]+(?:[_.-][A-Za-z]+\d*|[_.-]\d+)+|(?i:sha|md|iso|icd|utf|base)\d+")
_HOLDER = re.compile(r"(?i)holder$|inhaber|titula|intestat|houder|prepared|printed|exported|created by")
_PERSON = re.compile(r"(?i)name|nom|owner|customer|client|kunde|patient|user|employee|operator|author|account")
_MOST = 0.8


def names_columns(row: Sequence[str], body: Body) -> bool:
    """Whether the row is better taken for names than for the first record."""
    if not body.rows:
        return not all(map(is_value, filled(row))) and not any(map(is_personal, row))
    matches, clashes = body.fit(row)
    recurring = body.recurring(row)
    if clashes:
        if all(_shares_a_private_look(row[at], body.cells[at]) for at in body.patterned if at < len(row)):
            return False  # keys that merely follow no one pattern
        # A code of another pattern, or a stray word among numbers, does not make a row of values a header.
        stray = not any(kind(row[at]) == WORD for at in body.patterned if at < len(row)) or matches > clashes
        return not matches or numbers_are_labels(row, body) or not (stray or recurring)
    if matches:
        return not recurring and numbers_are_labels(row, body)
    if body.patterned and all(at < len(row) and row[at].strip() for at in body.patterned):
        return False  # NA in every column of numbers
    if any(map(_shares_a_private_look, row, body.cells)) or any(map(_is_address_or_key, row)):
        return False
    return 2 * body.recurring(row, times=2) < len(filled(row)) and (recurring < 2 or 2 * recurring < len(filled(row)))


def heads(row: Sequence[str], body: Body) -> bool:
    """Evidence strong enough to take a row for names although other rows come before it."""
    if not body.is_wide(row) or is_rule(row) or is_units(row) or body.recurring(row, times=2):
        return False
    matches, clashes = body.fit(row)
    if matches:
        return matches > 1 and numbers_are_labels(row, body)
    named = clashes > 0 and clashes >= _MOST * len([at for at in body.patterned if at])
    return named and not any(map(is_value, row)) and not is_excused(row, body)


def is_excused(row: Sequence[str], body: Body) -> bool:
    """It has words for numbers, but such words as a record would have."""
    words = {row[at].strip() for at in body.patterned if at < len(row) and kind(row[at]) != GAP}
    seen = words & set().union(*(body.cells[at] for at in body.patterned))
    excuses = seen | set(filter(_EXCUSE.fullmatch, words))
    return 2 * len(excuses) >= len(words) > 0


def is_units(row: Sequence[str]) -> bool:
    cells = [cell.strip() for cell in filled(row) if kind(cell) != GAP]
    if len(cells) > 1 and cells[0].lower() in ("unit", "units") and _UNIT.fullmatch(cells[1]):
        return True
    return all(map(_UNIT.fullmatch, cells)) and not all(map(is_value, cells))


def is_years(row: Sequence[str]) -> bool:
    """Its only values are two or more years, in order."""
    years = []
    for cell in filter(is_value, row):
        if not re.fullmatch(r"\s*\d{4}\s*", cell) or int(cell) not in _YEARS:
            return False
        years.append(int(cell))
    return len(set(years)) == len(years) > 1 and sorted(years) in (years, years[::-1])


def is_personal(cell: str) -> bool:
    """A full name, an address or a key: the value of a detail, and never what a column is called."""
    words = cell.split()
    full_name = 1 < len(words) < 5 and _starts_with_given_name(cell) and all(word[0].isupper() for word in words)
    return full_name or _is_address_or_key(cell)


def is_private_detail(label: str, value: str) -> bool:
    """A given name alone proves little, as a column may be called Mark Price."""
    words = value.split()
    capitalised = len(words) > 1 and all(word[0].isupper() for word in words)
    person = (capitalised and _HOLDER.search(label)) or (is_personal(value) and _PERSON.search(label))
    return bool(person) or _is_address_or_key(value)


def numbers_are_labels(row: Sequence[str], body: Body) -> bool:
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
        return sum(cell.isdecimal() and int(cell[:9]) in _YEARS for cell in below) <= len(below) / 2
    fractions = whole and len(labels) > 1 and sum(not cell.lstrip("-").isdigit() for cell in below) > 0.9 * len(below)
    unnamed_index = not row[0].strip() and body.always_filled(0)
    counted = labels == list(range(len(row))) and len(labels) > 2
    even = len(steps) == 1 and len(labels) > 2 and (len(labels) < len(row) or len(labels) > 4)
    seen = all(body.cells[at][row[at].strip()] for at in positions)
    return fractions or unnamed_index or ((counted or even) and not seen and body.rows > 1)


def _is_address_or_key(cell: str) -> bool:
    cell = cell.strip()
    is_key = bool(_KEY.fullmatch(cell[:200])) and not _WELL_FORMED_NAME.fullmatch(cell)
    return is_key or kind(cell) == EMAIL or bool(_LINK.fullmatch(cell))


def _starts_with_given_name(cell: str) -> bool:
    return cell.strip().lower().partition(" ")[0] in word_list("names", "given")


def _could_be_password(cell: str) -> bool:
    return bool(_PASSWORD.fullmatch(cell.strip())) and not _WELL_FORMED_NAME.fullmatch(cell.strip())


def _shares_a_private_look(cell: str, column: Collection[str]) -> bool:
    """A person among people, a key among keys, or a password among passwords."""
    looks = (_starts_with_given_name, _is_address_or_key, _could_be_password)
    return any(look(cell) and 3 * sum(map(look, column)) >= len(column) for look in looks)
