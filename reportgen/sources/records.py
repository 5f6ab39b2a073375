"""Splitting text into records the way its writer meant, even where the quoting breaks the rules."""

import re
from collections.abc import Iterator

# Stands in for separators that are not one byte.
UNIT_SEPARATOR = "\x1f"
_COMMENT = re.compile(r"(?m)^[ \t]*(#(?![0-9A-Fa-f]{3,8}\s|\d).*)")
_UNEVEN_SPACES = ("  ", "\t", "\n ", " \n", " \r")


class Splitter:
    """Slower than Polars, so it sees only the top of a file and the records that Polars would get wrong."""

    def __init__(self, separator: str, quote: str) -> None:
        self.separator, self.quote = separator, quote
        s, q = re.escape(separator), re.escape(quote)
        pad = f"(?:(?!{s})[ \t])*+"
        ends = rf"{pad}(?={s}|\r?\n|\Z)"
        plain = rf"(?:(?!{s}{pad}{q})[^{q}\n]){{0,2000}}+"  # up to a quote that opens no other cell
        self._field = re.compile(
            rf"{pad}=?{q}(?:(?P<doubled>(?:[^{q}]++|{q}{q})*+){q}{ends}"
            rf"|(?P<escaped>(?:[^{q}\\]++|\\.)*+){q}{ends}"
            rf"|(?P<paired>{plain}(?:{q}{plain}{q}{plain})++){q}{ends}"
            rf"|(?P<inner>(?:(?!{s}{q})[^\n]){{0,2000}}?){q}{ends})"
            rf"|(?P<bare>[^{s}\n]*+)",
            re.DOTALL,
        )
        self._unclosed = re.compile(rf"{pad}{q}(?:[^{q}\\]++|{q}{q}|\\.?)*+\Z", re.DOTALL)

    def split(self, text: str, start: int) -> tuple[list[str], int, bool]:
        """The record at `start`, where the next begins, and whether it opens a quote that the text never closes."""
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end]
        if self.quote not in line:
            return line.rstrip("\r\n").split(self.separator), end, False
        cells, unclosed = [], False
        while True:
            match = self._field.match(text, start)
            assert match and match.lastgroup  # a bare field can be empty, so something always matches
            cell = match[match.lastgroup]
            if match.lastgroup == "doubled":
                cell = cell.replace(2 * self.quote, self.quote)
            elif match.lastgroup == "escaped":
                cell = cell.replace("\\" + self.quote, self.quote)
            elif match.lastgroup == "bare":
                cell = cell.rstrip("\r")
                unclosed = unclosed or (self.quote in cell and bool(self._unclosed.match(text, start)))
            cells.append(cell)
            start = match.end()
            if not text.startswith(self.separator, start):
                return cells, text.find("\n", start) + 1 or len(text), unclosed
            start += 1

    def records(self, text: str) -> Iterator[tuple[list[str], int]]:
        """Each record and where it ends."""
        position = 0
        while position < len(text):
            cells, position, _ = self.split(text, position)
            yield cells, position

    def strict_run(self, width: int) -> re.Pattern[str]:
        """Matches as many records as follow the rules and are not too long."""
        s, q = re.escape(self.separator), re.escape(self.quote)
        field = rf"(?:{q}(?:[^{q}]++|{q}{q})*+{q}|[^{s}{q}\n]*+)"
        return re.compile(rf"(?:{field}(?:{s}{field}){{0,{width - 1}}}+\r?\n)*+")

    def join(self, cells: list[str]) -> str:
        quote = self.quote
        return self.separator.join(cell and quote + cell.replace(quote, 2 * quote) + quote for cell in cells) + "\n"


def with_unit_separators(text: str, separator: str) -> str:
    """For a separator of several bytes. A space stands for any run of spaces and tabs."""
    if separator == " " and "#" in text and _COMMENT.search(text):
        pieces = _COMMENT.split(text)  # text and comments by turns
        return "".join(piece if at % 2 else with_unit_separators(piece, " ") for at, piece in enumerate(pieces))
    if '"' not in text and (separator != " " or not any(run in f"\n{text}\n" for run in _UNEVEN_SPACES)):
        return text.replace(separator, UNIT_SEPARATOR)
    if separator == " ":
        text = re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]+(?=\r?$)", "", text)
    pattern = r"[ \t]+" if separator == " " else re.escape(separator)
    if '"' not in text:
        return re.sub(pattern, UNIT_SEPARATOR, text)
    quoted = rf'((?<![^\s{re.escape(separator)}])"[^"]*")'
    return re.sub(f"{quoted}|{pattern}", lambda match: match[1] or UNIT_SEPARATOR, text)
