"""How a text file separates and quotes its cells, judged on its first lines."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import dropwhile, groupby, islice

from msgspec import Struct

from reportgen import wording
from reportgen.errors import InputError
from reportgen.sources.aligned import Alignment, find_alignment
from reportgen.sources.header import TOP_ROWS
from reportgen.sources.kinds import NUMBER, column_kind, decimal_mark, filled, is_value, kind
from reportgen.sources.records import UNIT_SEPARATOR, Splitter, with_unit_separators

BARE_RETURN = re.compile(r"\r(?!\n)")

_NAMES = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas", " ": "spaces"}  # ties go to the first
_RARE = ("\x01", UNIT_SEPARATOR, "::", "||", "~", "^", ":")
_SPELLED = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_HINT = re.compile(r'"?sep=(.)"?[;,\t]*\r?\n', re.IGNORECASE)
_WRAPPED = re.compile(r'(?m)^"((?:[^"\n]++|"")++)"(?=\r?$)')
_WRAPPED_PART = re.compile(r'(?m)(?:^|(?<=;))"((?:[^"\n]++|"")++)"(?=;|\r?$)')
_PADDING = re.compile(r"(?m)(?<!;);++(?=\r?$)")  # each run is tried once
_LEADING_COMMENTS = re.compile(r"(?m)^#(?:\W|$)")
_NONE = "\x1e"  # for a table of one column
_JUDGED_CELLS = 300
_JUDGED_LINES = 20
_FEWEST_RECORDS = 4

Rows = list[list[str]]


class Dialect(Struct, frozen=True):
    written: str  # the separator in the file
    quote: str = '"'
    wrapped: bool = False  # whole lines are in quotes
    padded: bool = False  # by a spreadsheet that split a few lines at a semicolon, and filled the others up
    alignment: Alignment | None = None  # where blanks line the columns up

    @property
    def separator(self) -> str:
        """The separator after `prepare`."""
        return UNIT_SEPARATOR if self.written == " " or len(self.written.encode()) > 1 else self.written

    @property
    def needs_preparing(self) -> bool:
        return self.wrapped or self.separator != self.written

    def prepare(self, text: str) -> str:
        if self.alignment:
            return self.alignment.separated(text)
        text = _unwrap(text, self.padded) if self.wrapped else text
        return text if self.separator == self.written else with_unit_separators(text, self.written)

    def with_line_feeds(self, text: str, width: int) -> str:
        """A carriage return ends a row, unless it stands inside a line that is exactly one full record."""
        splitter = Splitter(self.separator, self.quote)
        strict = splitter.strict_run(width)

        def ended(found: re.Match[str]) -> str:
            line = found[0]
            may_stay = width > 1 and not self.needs_preparing and line == line.strip("\r")
            is_record = may_stay and strict.fullmatch(f"{line}\n") and len(splitter.split(line, 0)[0]) == width
            return line if is_record else line.replace("\r", "\n")

        return re.sub(r"(?m)^[^\r\n]*+\r.*", ended, re.sub(r"\r{1,2}\n", "\n", text))

    def top(self, text: str, most: int = TOP_ROWS) -> tuple[Rows, list[int]]:
        """The first records, and how many lines come before each of them and before the rest."""
        text = self.prepare(text)
        rows, lines, start = [], [0], 0
        most += len(_LEADING_COMMENTS.findall(text)) if text.startswith("#") else 0
        for cells, end in islice(Splitter(self.separator, self.quote).records(text), most):
            returns = len(BARE_RETURN.findall(text, start, end))
            rows.append([BARE_RETURN.sub("\n", cell) for cell in cells] if returns else cells)
            lines.append(lines[-1] + text.count("\n", start, end - 1) + returns + 1)
            start = end
        return rows, lines

    def describe(self) -> str:
        if self.written == _NONE:
            return "Read as text with one column. If it has several, name their separator with --delimiter."
        if self.alignment:
            return "Read as text whose columns are lined up with spaces."
        name = _NAMES.get(self.written) or wording.visible(repr(self.written))
        unwrapped = ", without the quotes around whole lines" if self.wrapped else ""
        return f"Read as text separated by {name}{unwrapped}{' and the semicolons after them' if self.padded else ''}."


def find_dialect(text: str, asked: str | None) -> tuple[Dialect, int]:
    """The dialect, and the length of the line that announces it, if there is one."""
    hint = _HINT.match(text)
    skipped = hint.end() if hint else 0
    text = text[skipped:]
    quote = "'" if _single_quoted(text) else '"'
    if asked is not None:
        separator = _SPELLED.get(asked.lower(), asked)
        if not separator or set(separator) & set('"\r\n'):
            raise InputError(f"--delimiter: {asked!r} cannot separate cells. Give one such as ';' or tab.")
        return Dialect(separator, quote), skipped
    if not hint and (inner := _wrapped_separator(text)):
        return Dialect(inner, wrapped=True), 0
    if not hint and _is_padded(text):
        return Dialect(",", wrapped=True, padded=True), 0
    return (Dialect(hint[1], quote) if hint else _likeliest(text, quote)), skipped


def has_decimal_commas(rows: Rows, dialect: Dialect) -> bool:
    if dialect.written == ",":
        return False
    mark = decimal_mark(cell for row in rows[:100] for cell in row[:100])
    return mark == "," or (dialect.written == ";" and mark is None)


def _wrapped_separator(text: str) -> str | None:
    """A spreadsheet that opened a file as one column saves each line, or each that needs it, in quotes."""
    lines = [match[0] for match in islice(_WRAPPED.finditer(text), 5)]
    for separator in ",;\t" if lines else ():
        [first, *others] = Dialect(separator).top(_unwrap("\n".join([text[: text.find("\n")], *lines[-3:]])))[0]
        # Two parts may be one value, as in 1,5 or Smith,John.
        apart = (any(map(is_value, row)) and not is_value(separator.join(row)) for row in others)
        is_pair = len(first) == 2 and any(apart)
        names = (len(first) > 2 or is_pair) and _may_be_names(first)
        if names and all(len(row) == len(first) for row in others):
            return separator
    return None


def _may_be_names(row: list[str]) -> bool:
    return not any(cell.startswith(" ") or is_value(cell) for cell in row)


def _is_padded(text: str) -> bool:
    """Names between commas, then only semicolons; and rows that have as many cells without those."""
    header = text.partition("\n")[0]
    if not _PADDING.search(header) or ";" in _PADDING.sub("", header):
        return False
    [names, *rows] = Dialect(",", wrapped=True, padded=True).top(text)[0]
    return len(names) > 2 and _may_be_names(names) and 2 * sum(len(row) == len(names) for row in rows) > len(rows)


def _unwrap(text: str, padded: bool = False) -> str:
    pattern, text = (_WRAPPED_PART, _PADDING.sub("", text)) if padded else (_WRAPPED, text)
    return pattern.sub(lambda match: match[1].replace('""', '"'), text)


def _single_quoted(text: str) -> bool:
    lines = text[:20_000].splitlines()[:20]
    wrapped = sum(bool(re.search(r"(?:^|[,;\t|])'[^']*'(?:[,;\t|]|$)", line)) for line in lines)
    return wrapped > 0.8 * len(lines) and '"' not in "".join(lines)


def _likeliest(text: str, quote: str) -> Dialect:
    separator = _separator(text, quote)
    # Amounts like 1,234 put commas into aligned text, but not into its first line or beside its gaps.
    stray_commas = separator == "," and "," not in text.partition("\n")[0] and not re.search(r'\s,|,\s\s|,"', text)
    if separator not in (" ", _NONE) and not stray_commas:
        return Dialect(separator, quote)
    lines = [row[0] for row in Dialect(_NONE, quote).top(text)[0]]
    alignment = None if re.search(r'(?m)(?:^|\s)"\S*\s[^"\n]*"', text) and separator == " " else find_alignment(lines)
    if alignment and separator == ",":
        commas = lines[len(lines) // 2].count(",")
        alignment = alignment if len(alignment.spans) > max(commas, 2) else None
    if alignment and separator == " " and not alignment.flush:
        # Where the words already make even rows, positions must agree with them or explain more rows.
        words = [line.split() for line in lines if line.strip()]
        width = len(words[_best_run(words, len).start])
        if len(alignment.spans) < width and not _names_agree(lines, len(alignment.spans)):
            alignment = None
    return Dialect(" " if alignment else separator, quote, alignment=alignment)


def _names_agree(lines: list[str], columns: int) -> bool:
    """Some line near the top has a name for each of that many columns."""
    names = [line.strip() for line in lines[:_JUDGED_LINES] if not any(map(is_value, line.split()))]
    return any(columns in (len(line.split()), len(re.split(r"\s{2,}", line))) for line in names)


def _separator(text: str, quote: str) -> str:
    def rows_under(separator: str) -> Rows:
        rows = Dialect(separator, quote).top(text)[0] if separator in text else []
        rows = [row for row in rows if len(row) > 1 or filled(row)]
        below = list(dropwhile(lambda row: row[0].startswith("#"), rows))
        return [row for row in below if not row[0].startswith("# ")] or rows

    tables = {separator: rows_under(separator) for separator in _NAMES if separator != " "}
    runs = {separator: run for separator, rows in tables.items() if (run := _table_run(rows, separator))}
    if all(run.start for run in runs.values()):
        tables[" "] = rows_under(" ")
        if run := _spaced_run(tables[" "]):
            runs[" "] = run
    if runs:
        # A separator that occurs only inside cells is missing from the header, so its run starts later.
        split = {mark: sum(len(row) > 1 for row in tables[mark][run.start : run.stop]) for mark, run in runs.items()}
        most = max(split.values())
        rivals = {mark: run for mark, run in runs.items() if split[mark] >= max(0.9 * most - 2, most / 2)}
        start = min(run.start for run in rivals.values())
        tied = [separator for separator, run in rivals.items() if run.start == start]
        best = tied[0] if len(tied) == 1 else max(tied, key=lambda mark: _tidiness(tables[mark][start:]))
        return "||" if best == "|" and "|" not in text.replace("||", "") and "|||" not in text else best
    for separator in _RARE:
        rows = rows_under(separator)
        steady = len(rows) > 1 and len({len(row) for row in rows}) == 1 < len(rows[0])
        if steady and (separator != ":" or not re.search(r"\d|//", "".join(rows[0]))):
            return separator
    # Rows may leave out all but their first cell.
    named = [mark for mark, rows in tables.items() if mark != " " and rows and len(rows[0]) == max(map(len, rows)) > 1]
    named = [mark for mark in named if _may_be_names(tables[mark][0])]
    return named[0] if named else _NONE


def _table_run(rows: Rows, separator: str) -> range | None:
    """The longest stretch of lines that this separator splits, if that looks like a table."""
    run = _best_run(rows, lambda row: min(len(row), 2))
    if not run:
        return None
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    split = [row for row in rows[first:] if len(row) > 1]
    [(width, count)] = Counter(map(len, split)).most_common(1)
    if len(rows[first]) == width and count > 0.6 * (len(rows) - first) and first < run.start - 3:
        run = range(first, run.stop)  # interrupted by section titles or very short rows
    if separator == "," and _commas_are_inside_cells(rows, run):
        return None
    steady = count == len(split) and len(run) > 1 and (run.start == 0 or (width > 2 and len(run) > 2))
    # However many lines of notes there are, a few even rows with a column of numbers are a table.
    steady |= len(run) > _FEWEST_RECORDS and _columns_of_numbers(rows[run.start + 1 : run.stop]) > 0
    return run if steady or 2 * len(run) > len(rows) or count > max(2, 0.6 * (len(rows) - first)) else None


def _best_run(rows: Rows, width: Callable[[list[str]], int]) -> range:
    """The longest stretch of split lines of one width. Lines that hold a value count most, as notes seldom do."""
    best, most, position = range(0), 0, 0
    for cells, group in groupby(rows, width):
        lines = list(group)
        weight = len(lines) * (1 + _FEWEST_RECORDS * any(map(is_value, lines[len(lines) // 2])))
        if cells > 1 and weight >= most:
            best, most = range(position, position + len(lines)), weight
        position += len(lines)
    return best


def _columns_of_numbers(rows: Rows) -> int:
    columns = zip(*rows[:20], strict=False)
    return sum(column_kind(cells) == NUMBER for cells in columns)


def _commas_are_inside_cells(rows: Rows, run: range) -> bool:
    """One name above amounts like 1,5 or names like Smith, John."""
    if len(rows[0]) > 1 or len(rows) < 2:
        return False
    lines = [",".join(row).strip() for row in rows[1:]]
    number = r"\W{0,2}(?:\d[\d. ]*(?:,\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)(?:[eE][-+]?\d+)?\W{0,2}"
    if all(re.fullmatch(number, line) or not kind(line) for line in lines):
        return True
    prose = all(cell.startswith(" ") for row in rows for cell in row[1:])
    uneven = len({len(row) for row in rows[run.start :]}) > 1 or len(rows[0][0].split()) == 1 == run.start
    return prose and uneven and not any(map(is_value, rows[run[-1]][1:]))


def _spaced_run(rows: Rows) -> range | None:
    """Spaces are in every sentence, so they separate only where many lines agree and some column holds numbers."""
    run = _best_run(rows, len)
    if len(run) < 2:
        return None
    last = rows[run[-1]]
    width, numeric = len(last), _columns_of_numbers(rows[run.start + 1 : run.stop])
    if not numeric or any(cell.endswith((",", ";")) for cell in last):
        return None
    alike = sum(len(row) == width for row in rows)
    if alike < len(rows) / 2 and not (numeric > 1 and len(run) > _FEWEST_RECORDS):
        return None
    if run.start == 1 and len(rows[0]) == width - 1 > 1:  # R leaves the row names without a name
        return range(run.stop)
    named = run.start == 0 or not all(any(map(is_value, row)) for row in rows[run.start : run.start + 3])
    # Two parts are as likely to be "12 kg" or "1 200" in one column.
    if width == 2:
        grouped = all(re.fullmatch(r"\d{3}(?:,\d+)?", row[1]) for row in rows[run.start : run.stop])
        return run if kind(last[1]) == NUMBER and (named or (numeric == 2 and not grouped)) else None
    # Words and numbers by turns are as likely to be an address or a date.
    convincing = numeric == width or (run.start > 1 and 2 * numeric > width) or (named and len(run) > len(rows) / 2)
    return run if convincing else None


def _tidiness(rows: Rows) -> float:
    """The right separator leaves rows of one length, and no other separator in cells, except in numbers."""
    cells = list(islice((cell for row in rows for cell in row), _JUDGED_CELLS))
    clean = sum(not re.search(r"[\t;|]|,(?! )", cell) or is_value(cell) for cell in cells) / len(cells)
    return clean + Counter(map(len, rows)).most_common(1)[0][1] / len(rows)
