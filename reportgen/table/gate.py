"""The last check on a finished report. Rules cannot reach a private value; this removes one that got there anyway.

The report is small and a column may not be, so the report's own phrases are looked up in the sorted values.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec
import polars as pl

from reportgen import wording
from reportgen.meaning.looks import EMAIL, SECRET
from reportgen.meaning.mentions import mentions_person
from reportgen.meaning.people import is_full_name
from reportgen.meaning.personal import is_personal_header
from reportgen.meaning.telling_labels import FEW_ROWS
from reportgen.report.saved import encode
from reportgen.table.column import Column
from reportgen.table.table import Table

Report = TypeVar("Report", bound=msgspec.Struct)

REMOVED = "(withheld)"
_SHORTEST = 4  # characters; a shorter value is too often a word or a number of ours
_SHORTEST_UNQUOTED = 6
_LONG_NUMBER = 7  # digits
_MOST_WORDS = 12  # of a value that stands in a sentence without quotation marks
_QUOTED = re.compile("“([^“”]+)”")
_JSON_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"')
_ASKED_FOR = ("raw_rows", "author")  # fields that the user filled on purpose
_DATA = ("evidence", "labels", "values", "value")  # fields in which a bare word may be a cell


def gate(report: Report, tables: Sequence[Table]) -> Report:
    columns = [column for table in tables for column in table.read_columns.values()]
    asked_for = {name for table in tables for name in (*table.options.show, table.options.label)}
    names = {column.name for column in columns}
    texts = _texts(report) - names
    leaked = {text for text in _leaked(texts, columns, asked_for) if not any(text in name for name in names)}
    leaked |= {cell for column in columns for cell in column._left_out if len(cell) >= _SHORTEST_UNQUOTED}
    shown = [column for column in columns if column.name in asked_for]
    leaked |= {text for text in _unmistakable(texts) | _named_in_notes(tables, names) if not _within(text, shown)}
    replacements = dict.fromkeys(leaked, REMOVED) | _new_names(tables)
    if not replacements:
        return report
    kept = {table.options.title for table in tables} | (names - replacements.keys())
    return _Redactor(replacements, kept).passed(report)


def _texts(report: msgspec.Struct) -> set[str]:
    distinct = set(_JSON_STRING.findall(encode(report)))
    return set(msgspec.json.decode(b"[" + b",".join(distinct) + b"]"))


def _leaked(texts: set[str], columns: Sequence[Column], asked_for: set[str | None]) -> set[str]:
    """Phrases that are a private value or a withheld label, and that no other column shows in its own right."""
    guarded = [column for column in columns if column.name not in asked_for and _has_secrets(column)]
    if not guarded:
        return set()
    phrases = pl.Series(sorted(_phrases(texts)), dtype=pl.String)
    public = [column for column in columns if not column.private or column.name in asked_for]
    found: set[str] = set()
    for column in guarded:
        held = set(_held(column, phrases)) if column.private else column._placeholders.keys() & set(phrases)
        # A film called "Black" is no reason to spoil the label "Black Comedy".
        found |= {text for text in held if _is_personal(text, column) or not _within(text, public)}
    for column in public if found else ():
        named = set(_held(column, pl.Series(sorted(found), dtype=pl.String)))
        found -= named if column.name in asked_for else named - column._placeholders.keys()
    shortened = [quote for text in texts if "…" in text for quote in _QUOTED.findall(text) if "…" in quote]
    return found | {quote for quote in shortened for column in guarded if _is_shortened_value(quote, column)}


def _is_personal(value: str, column: Column) -> bool:
    """Half a name points to nobody, and nor does an address that gives only a town which many of the others lie in."""
    if column.typing.personal == "people's names":
        return " " in value
    if column.typing.personal != "street addresses" or re.search(r"\d", value):
        return bool(column.typing.personal)
    return column._counts["value"].str.contains(rf"\b{pl.escape_regex(value)}\b").sum() <= FEW_ROWS


def _has_secrets(column: Column) -> bool:
    """A row number or a salary may equal any count by chance, which a phone number or a birthday seldom does."""
    return column.withheld > 0 or (column.private and (column.dtype == pl.String or bool(column.typing.personal)))


def _phrases(texts: Iterable[str]) -> set[str]:
    found = set()
    for text in texts:
        found.add(text)
        if " " not in text:
            continue
        found.update(_QUOTED.findall(text))
        tokens = text.split(" ")
        for start, token in enumerate(tokens):
            # A run of plain small words is as likely to be our own wording.
            if not (token.isalpha() and token.islower()):
                stops = range(start + 1, min(start + _MOST_WORDS, len(tokens)) + 1)
                runs = (" ".join(tokens[start:stop]) for stop in stops)
                found.update(form for run in runs for form in (run.rstrip(".,;:"), run.strip(".,;:()[]'\"“”")))
    return {phrase for phrase in found if len(phrase) >= _SHORTEST and not _is_short_number(phrase)}


def _is_short_number(phrase: str) -> bool:
    return phrase.replace(".", "").replace(",", "").isdigit() and (len(phrase) < _LONG_NUMBER or not phrase.isdigit())


def _held(column: Column, phrases: pl.Series) -> pl.Series:
    values = column._counts["value"]
    if values.is_empty() or values.dtype == pl.Boolean:
        return phrases.clear()
    if values.dtype == pl.Datetime:
        wanted = phrases.str.to_datetime("%Y-%m-%d", strict=False).cast(values.dtype)
    else:
        wanted = phrases.cast(values.dtype, strict=False)
    phrases, wanted = phrases.filter(wanted.is_not_null()), wanted.drop_nulls()
    return phrases.filter(values.gather(values.search_sorted(wanted).clip(0, len(values) - 1)) == wanted)


def _is_shortened_value(quote: str, column: Column) -> bool:
    if column.dtype != pl.String:
        return False
    values = column._counts["value"] if column.private else pl.Series(list(column._placeholders))
    following = values.slice(values.search_sorted(quote.partition("…")[0]), 100)
    return any(wording.shorten(value) == quote for value in following)


def _unmistakable(texts: Iterable[str]) -> set[str]:
    """Wherever they came from: a note, a column's description, or a label that no sample met."""
    everything = "\n".join(text for text in texts if re.search(r'[@=$]|": ?"|\w{16}|\w-\w{10}', text))
    return {match[0] for look in (EMAIL, SECRET) if everything for match in re.finditer(look.pattern, everything)}


def _named_in_notes(tables: Sequence[Table], column_names: set[str]) -> set[str]:
    """What the readers quote, such as a database's other tables, may be named after people."""
    notes = [note for table in tables for note in table._scan.runner.source.notes]
    quotes = {quote for note in notes for quote in _QUOTED.findall(note)} - column_names
    return {quote for quote in quotes if mentions_person(quote) or is_full_name(quote)}


def _within(text: str, columns: Sequence[Column]) -> bool:
    """Whether it is part of a label that these columns show."""
    labels = (column._counts if column.private else column.counts for column in columns if column.dtype == pl.String)
    return any(counts["value"].str.contains(text, literal=True).any() for counts in labels)


def _new_names(tables: Sequence[Table]) -> dict[str, str]:
    """For columns whose name is itself personal. Where it is one of the column's own kind, the header is a row."""
    new: dict[str, str] = {}
    for table in tables:
        names = list(table._scan.runner.source.columns)
        personal = {name for name in names if is_personal_header(name)} - set(table.options.show)
        if any(table.read_columns[name].typing.personal for name in personal & table.read_columns.keys()):
            personal = set(names) - set(table.options.show)
        for position, name in enumerate(names, 1):
            if name in personal and name not in new:
                wanted = f"(column {position})"
                new[name] = f"(column {position} of the other table)" if wanted in new.values() else wanted
    return new


class _Redactor:
    def __init__(self, replacements: dict[str, str], kept: set[str | None]) -> None:
        self._whole = replacements | {wording.shorten(old): new for old, new in replacements.items()}
        self._kept = kept
        distinctive = [old for old in self._whole if self._is_distinctive(old)]
        either = "|".join(map(re.escape, sorted(distinctive, key=len, reverse=True)))
        self._anywhere = re.compile(rf"(?<!\w)(?:{either})(?!\w)") if distinctive else None

    @staticmethod
    def _is_distinctive(text: str) -> bool:
        return len(text) >= _SHORTEST_UNQUOTED and not (text.isalpha() and text.isascii())

    def passed(self, node: Any, is_data: bool = False) -> Any:
        if isinstance(node, str):
            return self._text(node, is_data)
        if isinstance(node, msgspec.Struct):
            fields = {name: getattr(node, name) for name in node.__struct_fields__ if name not in _ASKED_FOR}
            changed = {name: self.passed(value, is_data or name in _DATA) for name, value in fields.items()}
            return msgspec.structs.replace(node, **changed)
        if isinstance(node, dict):
            own = {"type": node["type"]} if node.keys() == {"type", "items"} else {}  # the name of a class of evidence
            return {self.passed(key, is_data): self.passed(value, is_data) for key, value in node.items()} | own
        if isinstance(node, list | tuple):
            return type(node)(self.passed(child, is_data) for child in node)
        return node

    def _text(self, text: str, is_data: bool) -> str:
        if text in self._kept:
            return text
        # Outside data, a small word by itself is one of the format's own, such as a type.
        if text in self._whole and (is_data or self._whole[text] != REMOVED or not re.fullmatch("[a-z_]+", text)):
            return self._whole[text]
        text = _QUOTED.sub(lambda quote: f"“{self._whole.get(quote[1], quote[1])}”", text)
        return self._anywhere.sub(lambda match: self._whole[match[0]], text) if self._anywhere else text
