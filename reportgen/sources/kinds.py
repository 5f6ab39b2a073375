"""Rough kinds of cell: enough to tell a row of names or notes from a row of data. Values are parsed elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

NUMBER, DATE, FLAG, EMAIL, WORD, GAP = "number", "date", "flag", "email", "word", ""

_GAPS = frozenset(["", "na", "n/a", "nan", "null", "none", "nat", "?", "-", "--", ".", "..", "…", "–", "\\n"])
_CURRENCY = r"(?:[$€£¥₹]|R\$|USD|EUR|GBP|CHF)"
_NUMBER = re.compile(
    rf"[-+−(]?{_CURRENCY}?\s?[-+−]?(?:\d[\d.,'’\s]*|[.,]\d+|inf|Inf|Infinity)(?:[eE][-+]?\d+)?\s?(?:%|{_CURRENCY})?[-)]?"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/]\d\d?[-/]\d{{1,4}}|\d\d?\.\d\d?\.\d\d(?:\d\d)?|\d\d?:\d\d|\d\d?[-\s]{_MONTH}[-\s]\d\d"
    rf"|{_MONTH}\s\d\d?,?\s\d{{4}}|\d{{4}}-[01]\d(?!\d))(?:[-+\d\s:.,TZ]|[AP]M|UTC)*",
    re.IGNORECASE,
)
_FRACTIONS = [
    re.compile(rf"(?m)^[^\w\n]{{0,3}}\d[\d{other} \xa0\u202f]*[{mark}](?:\d\d?|\d{{4,}})[^\w\n]{{0,3}}$")
    for mark, other in (",.", ".,")
]
_DOTTED = re.compile(r"\.\d\d?\.\d")  # 1.2.3 is a version or a numbered name, as digits are grouped in threes
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]+")
_DIGITS = re.compile(r"\d+")
_PREFIXED = re.compile(r"[A-Z]{1,5}[-_ /]9")
_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_NOTE = re.compile(
    r"\s*(?:[*†‡©¹²³]|#+\s|//\s|```|[\x00\x1a]|[(\[]\w[)\]]\s|\(?\d[\d,]* (?:rows?|records?)\b"
    r"|[^\W\d][\w .-]{0,30}:(?:\s|$)"
    r"|(?:sources?|notes?|footnotes?|generated|exported|printed|downloaded|copyright|confidential|end of|page \d"
    r"|last updated|quelle)\b)",
    re.IGNORECASE,
)
_END_MARK = re.compile(r"(?i)[\W_]*(?:eo[dft]|end(?:[\W_].{0,50}|data|file)?|ende|fin|trailer|trl|footer)[\W_]*")
PAGE = r"(?i)^(?:\W*(?:page|seite|p[aá]gina|pag|sida|strona)\W*\d+(?:\s*(?:/|[a-z]{1,3})\s*\d+)?\W*|- \d+ -)$"
_RULE = re.compile(r"[-=_\s|+:]+")
_STROKE = re.compile(r"[-=_]{3}|:-|-:")
_PROSE_WORDS = 4
_LONGEST_VALUE = 40
_DOMINANT = 0.7


def kind(cell: str | None) -> str:
    """One of the constants, or for a code such as "SO-1042" its pattern, "SO-9"."""
    cell = (cell or "").strip()
    if len(cell) > _LONGEST_VALUE:
        return WORD
    if cell.removeprefix("-").replace(".", "", 1).isdigit():
        return NUMBER
    if (folded := cell.lower()) in _GAPS or _ERROR.fullmatch(cell):
        return GAP
    if folded in ("true", "false"):
        return FLAG
    if _DATE.fullmatch(cell):
        return DATE
    if _NUMBER.fullmatch(cell) and not _DOTTED.search(cell):
        return NUMBER
    if _EMAIL.fullmatch(cell):
        return EMAIL
    pattern, digits = _DIGITS.subn("9", cell)
    return pattern if digits else WORD


def are_alike(first: str, second: str) -> bool:
    """Of two kinds. Codes such as BIO-301 and CS-190 are, whatever their prefixes."""
    return first == second or bool(_PREFIXED.fullmatch(first) and _PREFIXED.fullmatch(second))


def is_value(cell: str | None) -> bool:
    return kind(cell) in (NUMBER, DATE)


def is_note(cell: str) -> bool:
    return bool(_NOTE.match(cell))


def is_end_mark(cell: str) -> bool:
    return bool(_END_MARK.fullmatch(cell.strip()))


def is_page_number(cell: str) -> bool:
    return bool(re.match(PAGE, cell.strip()))


def is_rule(row: Sequence[str | None]) -> bool:
    cells = filled(row)
    return all(map(_RULE.fullmatch, cells)) and any(map(_STROKE.search, cells))


def is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].lstrip().startswith(("#", "//", "```"))


def is_prose(cell: str) -> bool:
    return len(cell.split(maxsplit=_PROSE_WORDS)) >= _PROSE_WORDS


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove to be decimal. 1,234 proves nothing."""
    text = "\n".join(cells)
    commas, points = (len(pattern.findall(text)) for pattern in _FRACTIONS)
    return "," if commas > points else "." if points else None


def column_kind(cells: Sequence[str]) -> str:
    """The kind that most of a column's cells share, or WORD."""
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        counts[kind(cell)] += count
    del counts[GAP]
    if not counts:
        return GAP
    [(commonest, count)] = counts.most_common(1)
    # One code makes no pattern.
    enough = count >= _DOMINANT * counts.total() and (count > 1 or commonest in (NUMBER, DATE, FLAG, EMAIL))
    return commonest if enough else WORD


def filled(row: Sequence[str | None]) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]


def extent(row: Sequence[str | None]) -> int:
    """The length of a row without the blanks at its end."""
    return next((at for at in range(len(row), 0, -1) if (row[at - 1] or "").strip()), 0)
