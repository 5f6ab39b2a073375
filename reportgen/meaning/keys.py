"""Values that name things instead of measuring them: row numbers, ids, and codes written in digits."""

import re
from typing import Literal

import numpy as np
import polars as pl

from reportgen.lexicon import has_word, word_list
from reportgen.parse.names import (
    KEYS,
    NUMBERINGS,
    PEOPLE,
    RECORDS,
    last_word,
    mentions_measure,
    names_code,
    names_key,
    names_measure,
    words,
)
from reportgen.stats.summaries import quantiles
from reportgen.wording import label

Verdict = tuple[Literal["identifier", "nominal"], str]  # a type and its reason

FEW_LEVELS = 31
_SMOOTH = 0.35  # of a step: about 0.9 between random numbers
_MANY_CODES, _DENSE = 100, 3  # values, and how far they may run for each
_SELDOM_REPEATED = 0.8  # values for each row
_LONG_CODE = 10_000
_CASE_NUMBER = r"^\S*\d{6}\S*$"
_LENGTHS_USED = 3  # numbers of digits that each have a tenth of the values
_NO_AMOUNT = 1e15  # where a float starts to lose digits
_GATHERED = 0.25  # of the range holds the middle half of the rows; evenly used ids need 0.5
_SPIKE = 10  # times the rows of the neighbouring values
_FEWEST_DIGITS, _STRETCH, _SPARSE = 4, 10, 8  # a stretch of steps between values is sparse from this mean step
_FEWEST_IN_RUNS, _IN_RUNS, _TIMES_CHANCE = 8, 0.15, 4  # steps of one in the sparse stretches, and their share
_YEAR_AND_PART = 180_000, 220_000  # 202401 is a month or a week
STEPS = word_list("keys", "steps")
_ROW_NUMBERS, _KINDS = word_list("keys", "row numbers"), word_list("keys", "kinds")
_GROUPS = _KINDS | word_list("keys", "groups")
_KNOWN_BY_NUMBER = word_list("keys", "known by number")
_NUMBERED = _GROUPS | _KNOWN_BY_NUMBER | word_list("keys", "numbered")
_CODES: Verdict = "nominal", "its name marks these numbers as codes"


def names_person_key(name: str) -> bool:
    stem = "".join(words(name))
    return names_key(name) and any(re.search(f"^(?:id)?{role}[a-z#]{{0,6}}$", stem) for role in PEOPLE if role in stem)


def named_keys(name: str, values: pl.Series, present: int) -> Verdict | None:
    """A few short ids that repeat, such as those of five stores, are worth showing as categories."""
    distinct = len(values)
    if distinct == present and last_word(name) in ("rownames", "rowname"):
        return "identifier", "its name and its values, all different, suggest that it names the rows"
    if not names_key(name) or values.dtype == pl.Boolean:
        return None
    if values.dtype == pl.Float64 and not values[distinct // 2].is_integer() and "id" not in words(name):
        return None
    if distinct == present:
        return "identifier", "its name marks it as an id, and every value is different"
    is_abbreviated = values.dtype == pl.String and values.str.contains(r"^\p{Lu}{2,3}$").sum() >= 0.9 * distinct
    if is_abbreviated and 2 < distinct <= present / 2 and not names_person_key(name):
        return "nominal", "its values are abbreviations that repeat, such as those of countries"
    long = sum(map(str.isdigit, label(values[-1])[:40])) >= 7
    if (
        distinct > min(FEW_LEVELS, 0.5 * present)
        or long
        or names_person_key(name)
        or (words(name) == ("id",) and distinct > 2)
    ):
        return "identifier", "its name marks it as an id, although values repeat"
    return ("nominal", "its name marks it as an id, and a few values repeat many times") if distinct > 2 else None


def only_ends_like_an_id(name: str, counts: pl.DataFrame) -> bool:
    """A name such as SCOREMID may end in "id" by chance. The rows of an id do not gather in the middle of its range."""
    values, last = counts["value"], last_word(name)
    if values.dtype != pl.Float64 or len(values) <= FEW_LEVELS or not last.endswith("id") or last in KEYS:
        return False
    low, q1, q3, high = quantiles(values.to_numpy(), counts["count"].to_numpy(), (0, 0.25, 0.75, 1))
    repeats = counts["count"].sum() >= 2 * len(values)
    return bool(repeats and q3 - q1 < _GATHERED * (high - low) and min(q1 - low, high - q3) > q3 - q1)


def text_keys(name: str, values: pl.Series, present: int, categorical: bool) -> Verdict | None:
    distinct = len(values)
    if distinct == present and present >= 10:
        return "identifier", "every value is different"
    if distinct >= 0.9 * present and present >= 30 and not categorical:
        return "identifier", "nearly every value is different"
    if distinct <= FEW_LEVELS:
        return None
    sample, noun = values.gather_every(distinct // 20), [word for word in words(name) if word not in NUMBERINGS][-1:]
    is_named = last_word(name) in PEOPLE or last_word(name) in RECORDS or has_word("keys", noun, "documents")
    if is_named and sample.str.contains(r"\d").sum() >= 0.9 * len(sample):
        return "identifier", "its name and its many codes suggest an id, although values repeat"
    is_many = distinct >= max(_MANY_CODES, present / 10) and not categorical
    if is_many and sample.str.contains(_CASE_NUMBER).sum() >= 0.9 * len(sample):
        return "identifier", "its values are long codes, each in a few rows"
    return None


def numeric_keys(name: str, values: pl.Series, present: int, years: bool) -> Verdict | None:
    """For whole numbers. `years` says that they could all be years."""
    is_compact = values[0] >= 0 and values[-1] < _DENSE * len(values) and present >= 2 * len(values)
    if is_compact and _names_a_territory(words(name)):
        return _CODES
    if values[0] < -1 or names_measure(name) or not word_list("roles", "rank").isdisjoint(words(name)):
        return None
    parts = words(name)
    numbered = len(parts) > 1 and parts[-1] in NUMBERINGS
    noun = parts[-2] if numbered else re.sub(r"(?<=\w{3})(?:num|no|nr)$", "", last_word(name))
    if names_code(name) or noun.endswith(("fips", "zip")) or (noun in _NUMBERED and noun != last_word(name)):
        unique = len(values) == present >= 10
        return ("identifier", "its name marks these numbers as codes, and every one is different") if unique else _CODES
    is_long = values[len(values) // 4] >= _LONG_CODE  # which a number of rooms or visits is not
    is_reference = has_word("keys", parts[-1:], "references") or last_word(name).endswith("nummer")
    is_reference |= numbered and (is_long or not noun.endswith("s")) and not _spans_magnitudes(values.to_numpy())
    is_reference |= len(parts) == 1 and is_long and (noun in RECORDS or has_word("keys", parts, "documents"))
    if is_reference and len(values) >= max(_MANY_CODES, present / 10) and noun not in STEPS:
        return "identifier", "its name and its many values suggest that it numbers things"
    if noun in STEPS and name != "X":  # R calls its row numbers X
        return None
    if mentions_measure(name):
        return None
    if serial := _serial_numbers(noun, not noun and not re.search(r"\d", name), values, present, years):
        return "identifier", serial
    if years:
        return None
    distinct, alone = len(values), len(parts) == 1
    if alone and noun in PEOPLE - {"child", "staff", "household"} and values[0] >= 1 and distinct > 4:
        return "identifier", "its name suggests that the numbers stand for people"
    if alone and distinct > FEW_LEVELS and re.fullmatch(r"\w{3,}(?:num|nr)|nr", parts[0]):
        return _CODES
    if alone and noun in _KNOWN_BY_NUMBER and (noun not in ("room", "line") or values[-1] > 20):
        return _CODES
    compact = distinct <= 12 or values[-1] - values[0] < 3 * distinct
    is_numbered = distinct <= 12 and values[-1] - values[0] < 3 * distinct  # else a measure of it, as in sales_city
    grouping = noun in _GROUPS if alone else noun in _KINDS or (noun in _GROUPS and is_numbered)
    if noun in word_list("keys", "coded") and present >= 2 * distinct:
        return _CODES
    if grouping and (compact or noun in _KINDS) and present >= 2 * distinct:
        return "nominal", "its name and its few repeated numbers suggest codes for groups"
    return None


def _names_a_territory(parts: tuple[str, ...]) -> bool:
    """Such as a police district or a community area, but not the sales of a district."""
    if len(parts) != 2 or names_measure(parts[0]):
        return False
    return has_word("keys", parts[1:], "territories") or (parts[1] == "area" and has_word("keys", parts, "territories"))


def _spans_magnitudes(values: np.ndarray) -> bool:
    """As counts do. Numbers that are handed out in turn have one or two lengths, and several schemes leave gaps."""
    used = np.flatnonzero(np.bincount(np.log10(np.maximum(values, 1)).astype(int)) >= len(values) / 10)
    return len(used) >= _LENGTHS_USED and bool((np.diff(used) == 1).all())


def _serial_numbers(noun: str, is_unnamed: bool, values: pl.Series, present: int, years: bool) -> str | None:
    distinct, least, most = len(values), values[0], values[-1]
    span = most - least + 1
    if distinct == present:
        suggestive = is_unnamed or any(noun in nouns for nouns in (_ROW_NUMBERS, NUMBERINGS, RECORDS, PEOPLE))
        if (suggestive and (span == distinct or present >= 10)) or (noun == "index" and span < 3 * distinct):
            return "its name and its values, all different, suggest that it numbers the rows"
        if not years and span == distinct and present >= (10 if least <= 1 else 20):
            return "every value is different and they count up in steps of 1"
        # Measurements packed this closely would have produced a dozen ties by chance.
        if not years and present**2 / (2 * span) >= 12 and span < 20 * present:
            return "every value is different although they lie close together, like serial numbers"
    q1, q3 = values[distinct // 4], values[3 * distinct // 4]
    is_run = distinct >= max(_MANY_CODES, _SELDOM_REPEATED * present) and q1 >= 1e7 and 0.002 < q3 / q1 - 1 < 0.2
    if is_run and (values % 10 == 0).sum() < 0.2 * distinct and not _grows_smoothly(values.to_numpy()):
        return "its values are long numbers from one narrow range"
    long = least >= (1e8 if distinct >= 50 else 1e9) and len(f"{least:.0f}") == len(f"{most:.0f}")
    if long and _NO_AMOUNT <= least < 10 * _NO_AMOUNT and span < 1e-6 * least:
        return "its values are long numbers of one length"
    if long and _grows_smoothly(values.to_numpy()):
        return None
    # Large amounts are mostly rounded, and precise readings on a large offset lie close together.
    if long and distinct >= 20 and span > 0.01 * least and (values % 10 == 0).sum() < 0.5 * distinct:
        return "its values are long numbers of one length"
    return None


def _grows_smoothly(ordered: np.ndarray) -> bool:
    """The steps of a growing quantity resemble their neighbours, while those between ids are all alike or random."""
    steps = np.diff(ordered)
    return bool(np.ptp(steps) > 0 and np.median(np.abs(np.diff(steps))) < _SMOOTH * np.median(steps))


def are_scattered_codes(name: str, counts: pl.DataFrame) -> bool:
    """Whole numbers whose frequency has nothing to do with their size: 9 is common, and 8 and 10 are rare.

    A quantity is as common as its neighbours, except at the round numbers that people prefer.
    """
    values, sizes = counts["value"].to_numpy(), counts["count"].to_numpy()
    is_dense = len(values) >= _MANY_CODES and values[0] >= 0 and values[-1] < _DENSE * len(values)
    if not is_dense or sizes.sum() < _SPIKE * len(values) or mentions_measure(name):
        return False
    rows = np.bincount(values.astype(int), sizes)
    nearby = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(rows, 5, "reflect"), 11), axis=1)
    at = np.arange(len(rows))
    spikes = (rows >= _SPIKE * np.maximum(nearby, 1)) & (at > 1) & (at % 5 > 0) & (at % 6 > 0) & (at % 10 < 9)
    return bool(spikes.sum() >= _SPIKE and rows[spikes].sum() >= sizes.sum() / 3)


def are_issued_in_runs(name: str, values: np.ndarray) -> bool:
    """Codes are handed out in blocks, as 4601, 4602, 4603, 5801. Quantities that lie far apart seldom differ by one."""
    if len(values) <= 3 * _STRETCH or values[0] < 0 or values[len(values) // 10] < 10 ** (_FEWEST_DIGITS - 1):
        return False
    if values[0] >= _YEAR_AND_PART[0] and values[-1] <= _YEAR_AND_PART[1]:
        return False
    steps = np.diff(values)
    stretches = steps[: len(steps) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
    sparse = stretches[stretches.mean(axis=1) >= _SPARSE]
    by_chance = (_STRETCH / sparse.mean(axis=1)).sum()
    has_runs = np.count_nonzero(sparse == 1) >= max(_FEWEST_IN_RUNS, _IN_RUNS * sparse.size, _TIMES_CHANCE * by_chance)
    is_rounded = np.mean(values % 10 == 0) > 0.2  # prices of 4,999 and 5,000
    return bool(has_runs and 5 * len(sparse) >= len(stretches) and not is_rounded and not mentions_measure(name))
