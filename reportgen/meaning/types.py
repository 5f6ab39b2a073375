"""The type of a variable, with the reason for it."""

import re
from dataclasses import dataclass, replace

import polars as pl

from reportgen.errors import InputError
from reportgen.lexicon import word_list
from reportgen.meaning.keys import (
    FEW_LEVELS,
    STEPS,
    are_issued_in_runs,
    are_scattered_codes,
    named_keys,
    names_person_key,
    numeric_keys,
    only_ends_like_an_id,
    text_keys,
)
from reportgen.meaning.looks import EMAIL
from reportgen.meaning.personal import beside_stray_emails, find_personal
from reportgen.meaning.scales import MOST_LEVELS, find_scale
from reportgen.meaning.telling_labels import has_set_wordings
from reportgen.options import Options, VariableType
from reportgen.parse.missing import as_numbers
from reportgen.parse.names import COUNTS, NUMBERINGS, last_word, names_dotted_code, names_measure, words
from reportgen.parse.reading import Reading
from reportgen.sources.source import Declared
from reportgen.wording import label, plural

_SAMPLE = 100
_MACHINE_MADE = r"(?i)\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?|(?=.*\d)[\da-f]{16,}|\d{13,}"


@dataclass(frozen=True)
class Typing:
    type: VariableType
    reason: str
    order: tuple[str, ...] = ()  # the levels of an ordinal, and of a binary variable whose two have an order
    personal: str | None = None  # what kind of personal data it holds


def classify(
    name: str, counts: pl.DataFrame, declared: Declared, reading: Reading, rows: int, options: Options
) -> Typing:
    """`counts` holds the parsed values, and `rows` includes the missing ones."""
    if reading.unfit:
        raise InputError(
            f"--type: {name!r} cannot be {options.type[name]}, because its values are not "
            f"{'numbers' if reading.kind == 'number' else 'dates'}. Choose another type, such as nominal."
        )
    if counts.is_empty():
        return Typing("empty", "every value is missing" if rows else "the table has no rows")
    personal = None if reading.unit or reading.clock or name in options.show else find_personal(name, counts)
    if name in options.type or name in options.order:
        typing = _as_told(name, counts["value"], declared, options)
        # Asking for averages says that these numbers are measurements after all.
        return typing if typing.type in ("continuous", "discrete") else replace(typing, personal=personal)
    typing = _by_values(name, counts, declared, reading)
    if personal == EMAIL.noun and typing.type == "nominal":
        personal = beside_stray_emails(name, counts)
    if personal and typing.type not in ("constant", "nested", "text", "datetime"):
        return Typing("identifier", f"it holds {personal}", personal=personal)
    return replace(typing, personal=personal) if personal else typing


def _as_told(name: str, values: pl.Series, declared: Declared, options: Options) -> Typing:
    wanted = options.type.get(name, "ordinal")
    reason = "set with --type" if name in options.type else "ordered with --order"
    most = {"empty": 0, "constant": 1, "binary": 2}.get(wanted, len(values))
    if len(values) > most:
        raise InputError(
            f"--type: {name!r} cannot be {wanted}, because it has {plural(len(values), 'different value')}. "
            "Choose another type, such as nominal."
        )
    if name in options.order:
        if wanted not in ("ordinal", "binary"):
            raise InputError(f"--order: {name!r} is {wanted} by --type, so it has no order. Drop one of the two.")
        return Typing(wanted, reason, _given_order(name, [label(value) for value in values], options.order[name]))
    return Typing(wanted, reason, _natural_order(values, declared) if wanted == "ordinal" else ())


def _given_order(name: str, levels: list[str], given: tuple[str, ...]) -> tuple[str, ...]:
    """Levels that the user left out follow the others. A given level that never occurs is harmless."""

    def key(level: str) -> object:
        return as_numbers((level,)) or level.strip().casefold()

    places = {key(level): place for place, level in reversed(list(enumerate(given)))}
    if not any(key(level) in places for level in levels):
        raise InputError(f"--order: {name!r} has none of these levels. Spell them as its frequency table does.")
    return tuple(sorted(levels, key=lambda level: places.get(key(level), len(given))))


def _natural_order(values: pl.Series, declared: Declared) -> tuple[str, ...]:
    levels = [label(value) for value in values]
    if declared.order:
        present = set(levels)
        return tuple(dict.fromkeys([*(level.strip() for level in declared.order if level.strip() in present), *levels]))
    if values.dtype != pl.String:
        return tuple(levels)
    if scale := find_scale(levels, graded=True):
        return scale[1]
    if values.cast(pl.Float64, strict=False).null_count() == 0:
        return tuple(sorted(levels, key=float))
    return tuple(sorted(levels, key=lambda level: re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold())))


def _by_values(name: str, counts: pl.DataFrame, declared: Declared, reading: Reading) -> Typing:
    values = counts["value"]
    present = int(counts["count"].sum())
    if declared.nested:
        return Typing("nested", "its cells hold lists or records")
    if values.dtype == pl.String and not declared.categorical and (hidden := _private_text(name, counts, present)):
        return hidden
    if len(values) == 1:
        return Typing("constant", "it has only one value", personal="people's ids" if names_person_key(name) else None)
    if values.dtype == pl.Datetime:
        return Typing("datetime", "its values are times of day" if reading.clock else "its values are dates")
    if only_ends_like_an_id(name, counts):
        return Typing("continuous", "its values gather round their middle, as a measure's do")
    if not reading.unit and (keyed := named_keys(name, values, present)):
        return Typing(*keyed)
    if len(values) == 2 and (present > 2 or values.dtype != pl.Float64 or values.to_list() == [0, 1]):
        scale = find_scale(values.to_list()) if values.dtype == pl.String else None
        order = _natural_order(values, declared) if declared.order else scale[1] if scale else ()
        return Typing("binary", "it has two values", order)
    if declared.order:
        return Typing("ordinal", "the source gives its levels an order", _natural_order(values, declared))
    if values.dtype == pl.String:
        return _labels(name, values, present, declared)
    if declared.categorical:
        return Typing("nominal", "the source marks it as categorical")
    return _numbers(name, counts, present, reading)


def _numbers(name: str, counts: pl.DataFrame, present: int, reading: Reading) -> Typing:
    values = counts["value"]
    distinct = len(values)
    whole = all(value.is_integer() for value in values.head(20).to_list()) and (
        distinct <= 20 or (values == values.floor()).all()
    )
    if not whole:
        if (
            distinct < present
            and values[0] >= 1
            and (names_dotted_code(name) or last_word(name) in word_list("keys", "coded"))
        ):
            return Typing("nominal", "its name marks these numbers as codes")
        return Typing("continuous", "its values are numbers with fractions")
    least, most = values[0], values[-1]
    years = least >= 1500 and most <= 2200 and (most - least < 150 or bool({"year", "yr"} & {*words(name)}))
    if not reading.unit and (coded := numeric_keys(name, values, present, years)):
        return Typing(*coded)
    if not reading.unit and are_scattered_codes(name, counts):
        return Typing("nominal", "how often each number occurs has nothing to do with its size, as with codes")
    if not reading.unit and are_issued_in_runs(name, values.to_numpy()):
        reason = "its numbers come in short runs that lie far apart, as codes do"
        return Typing("identifier" if 10 * distinct >= present else "nominal", reason)
    if distinct <= FEW_LEVELS and (present >= 2 * distinct or most - least <= 12):
        return Typing("discrete", f"it takes {plural(distinct, 'whole-number value')}")
    if years and not names_measure(name):
        return Typing("discrete", "its values are whole numbers that look like years")
    parts = words(name)
    if least >= 0 and parts and (parts[-1] in COUNTS or (len(parts) > 1 and parts[0] in NUMBERINGS | COUNTS)):
        return Typing("discrete", "its name and its whole numbers suggest a count")
    return Typing("continuous", "its values are numbers spread over a wide range")


def _private_text(name: str, counts: pl.DataFrame, present: int) -> Typing | None:
    """Free text and machine-made keys, which are hidden however few they are."""
    step = len(counts) // _SAMPLE + 1
    sample = (counts if step == 1 else counts.gather_every(step)).rows()
    once = sum(count == 1 for _, count in sample) / len(sample)
    length = sum(len(value) for value, _ in sample) / len(sample)
    if length >= 13 and len(counts) > 1 and all(re.fullmatch(_MACHINE_MADE, value) for value, _ in sample):
        return Typing("identifier", "its values are long machine-made keys")
    spaces = sum(value.count(" ") for value, _ in sample) / len(sample)
    unspaced = length >= 15 and all(re.search("[\u0e00-\u0e7f\u3040-\u9fff]", value) for value, _ in sample[:5])
    prose = last_word(name) in word_list("keys", "prose")
    if length > 200:
        return Typing("text", "its values are very long")
    if has_set_wordings(name, counts):
        return None  # its rare ones are withheld
    wordy = spaces >= 4 or unspaced or (length > 60 and spaces >= 1)
    if wordy and once >= 0.5 and (prose or not find_scale([value for value, _ in sample])):
        return Typing("text", "its values are long and seldom repeat")
    if prose and spaces >= 0.5 and (once >= 0.3 or (wordy and len(counts) > FEW_LEVELS)):
        return Typing("text", "its name and its varied wording suggest free text")
    return None


def _labels(name: str, values: pl.Series, present: int, declared: Declared) -> Typing:
    distinct = len(values)
    if distinct <= MOST_LEVELS:
        levels = values.to_list()
        if scale := find_scale(levels, graded=last_word(name) in word_list("keys", "graded")):
            return Typing("ordinal", f"its levels form a familiar scale ({scale[0]})", scale[1])
        if last_word(name) in STEPS and all(level.isdecimal() and len(level) < 9 for level in levels):
            return Typing("ordinal", "its levels are numbered steps in time", tuple(sorted(levels, key=int)))
    if keyed := text_keys(name, values, present, declared.categorical):
        return Typing(*keyed)
    return Typing("nominal", f"it has {plural(distinct, 'label')} in no known order")
