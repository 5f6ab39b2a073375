"""The spellings that mean "no value", which are more among numbers and dates than among labels."""

import math
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache

import polars as pl
from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.lexicon import sections, word_list
from reportgen.options import Options
from reportgen.parse.names import words
from reportgen.parse.spellings import FEW

# Excel's error cells, as its editions in eight languages save them.
_ERRORS = word_list("notation", "spreadsheet errors")
_MARKS = word_list("notation", "marks")
# Letter case matters among labels: Na is sodium, and Nan and Null are names.
_AMONG_LABELS = _ERRORS | _MARKS | word_list("notation", "missing among labels") | {""}
_AMONG_NUMBERS = word_list("notation", "missing among numbers").union(
    map(str.lower, _AMONG_LABELS), sections("notation")["missing phrases"]
)

_COUNTRIES = word_list("notation", "countries")
_ALSO_US_STATES = word_list("notation", "also US states")
_WORLD_REGIONS = word_list("notation", "world regions")


def for_column(options: Options, name: str) -> Options:
    """The options as one column sees them: --missing COL=TOKEN gives it TOKEN."""
    own = tuple(token.removeprefix(f"{name}=") for token in options.missing)
    return options if own == options.missing else replace(options, missing=own)


def check_missing_columns(options: Options, names: Collection[str]) -> None:
    """A token may hold "=", but one that starts with nearly a column's name is a slip that would change nothing."""
    for token in options.missing:
        written, equals, _ = token.rpartition("=")
        if not equals or any(token.startswith(f"{name}=") for name in names):
            continue
        folded = {name.casefold(): name for name in names}
        if close := get_close_matches(written.strip().casefold(), folded, n=1):
            raise InputError(
                f"--missing: there is no column {written!r}. Did you mean {folded[close[0]]!r}? "
                f"If cells hold the text {token!r}, put their column's name and = before it."
            )


def is_missing_token(text: str, options: Options) -> bool:
    """Whether this text means missing in a column of numbers or dates."""
    text = text.strip()
    if text in options.keep_value:
        return False
    return text.lower() in _AMONG_NUMBERS or text in options.missing or (len(text) > 2 and not text.strip("#"))


def missing_among(cells: pl.Series, options: Options) -> set[str]:
    """Those of the distinct cells that are missing tokens."""
    if len(cells) > FEW:
        cells = cells.filter(cells.str.contains(_starts_as_token(options.missing)))
    return {cell for cell in cells.to_list() if is_missing_token(cell, options)}


@cache
def _starts_as_token(given: tuple[str, ...]) -> str:
    """A pattern, which unlike stripping and lowering makes no copy of the cells."""
    tokens = "|".join(sorted(map(pl.escape_regex, {*_AMONG_NUMBERS, *given})))
    return rf"^\s*(?:###|(?i:{tokens})\s*$)"


def label_tokens(options: Options, untyped: bool) -> frozenset[str]:
    """The texts that mean missing in a column of labels. Typed text has a null of its own, so its "NA" is a value."""
    tokens = _AMONG_LABELS if untyped else frozenset({""})
    if options.missing or options.keep_value:
        return (tokens | {token.strip() for token in options.missing}) - set(options.keep_value)
    return tokens


def are_labels(tokens: Iterable[str], options: Options) -> bool:
    """Whether some of these missing tokens are values in a column without numbers, as "None" is under a tick box."""
    return not label_tokens(options, untyped=True).issuperset(token.strip() for token in tokens)


def real_tokens(name: str, tokens: set[str], labels: list[str]) -> dict[str, str]:
    """Those of the tokens that are values among these labels, each with the company that shows it."""
    real = {}
    if "NA" in tokens and labels:
        geographic = not {"country", "iso", "nation", "nationality", "land", "pays", "pais"}.isdisjoint(words(name))
        countries = sum(label in _COUNTRIES for label in labels) >= 0.9 * len(labels)
        if countries and (geographic or (len(labels) >= 3 and not _ALSO_US_STATES.issuperset(labels))):
            real["NA"] = "country codes, where it is Namibia"
        elif sum(label.upper() in _WORLD_REGIONS for label in labels) >= max(2, 0.6 * len(labels)):
            real["NA"] = "world regions, where it is North America"
    if "+" in labels or "++" in labels:
        real |= dict.fromkeys(tokens & {"-", "--", "---", "–"}, "plus signs")
    return real


@cache
def as_numbers(tokens: tuple[str, ...], decimal_comma: bool = False) -> tuple[float, ...]:
    """The numbers among the values of --missing or --keep-value, so that -999 also matches -999.0."""
    group = "." if decimal_comma else ","
    numbers = []
    for token in tokens:
        is_grouped = re.fullmatch(rf"\D*[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[^{group}\d]\d*)?", token)
        digits = token.replace(group, "") if is_grouped else token
        try:
            numbers.append(float(digits.replace("−", "-").replace(",", ".")))
        except ValueError:
            continue
    return tuple(number for number in numbers if not math.isnan(number))
