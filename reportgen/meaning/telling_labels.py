"""The labels of an otherwise harmless column that could tell of one person."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from reportgen.lexicon import word_list
from reportgen.meaning.looks import LIKE_AN_EMAIL, is_personal
from reportgen.meaning.people import (
    holds_a_name,
    holds_names,
    is_common_name,
    is_full_name,
    may_be_a_person,
    names_parties,
    names_things,
)
from reportgen.parse.names import fold, words

FEW_ROWS = 10  # a summary of fewer comes close to showing them
_MOST_EXAMINED = 3_000  # labels of several words; beyond that, none that a single row holds is named
_MOST_RESPELT = 60  # among more labels, two real ones may well differ by a letter
_SHORTEST_MISSPELT = 5  # letters
_SET_WORDING, _LONGEST_WORDING = 100, 120  # rows of the commonest, and characters
_PHRASE, _QUESTION = 3, 8  # words
_UNSPACED_PHRASE = "[\u0e00-\u0e7f\u3040-\u9fff]{8}"
_WORDY = f"[ @=]|{_UNSPACED_PHRASE}"
BOUND = r"\s*(?:[<>≤≥]=?\s*[\d.,]{1,7}|[\d.,]{1,7}\s*\+)\s*"
_SHORT_REMARK = r"[^\d@]{1,24}"
_QUALIFIED_NUMBER = r"[^\d@]{0,16}\d{1,3}[^\d@]{0,16}"  # such as "10 or more years"
_PART_OF_A_YEAR = r"(?:\w{2,3}(?:-\w{2,3})? )?(?:19|20)\d\d(?:[-/]\d{2,4}| \w{2,3})?\*?"
_REPEATS = 3  # a remark among numbers that occurs less often may be about one person


class _Usual(NamedTuple):
    """What a column's common labels are like."""

    of_things: bool
    are_lower_case: bool
    are_phrases: bool  # as in a catalogue

    @classmethod
    def of(cls, labels: Sequence[str], of_things: bool) -> "_Usual":
        phrases = [text for text in labels if text.count(" ") >= _PHRASE - 1]
        are_phrases = bool(phrases) if of_things else sum(map(str.isupper, phrases)) >= FEW_ROWS
        return cls(of_things, bool(labels) and all(map(str.islower, labels)), are_phrases)


def telling_labels(name: str, counts: pl.DataFrame, about_people: bool, hidden_names: pl.Series) -> pl.Series:
    """In the order of `counts`. `hidden_names` are the values of the table's columns of people."""
    labels, rows = counts["value"], counts["count"]
    is_wordy = labels.str.contains(_WORDY)
    of_things = names_things(name) and word_list("people", "open to anything").isdisjoint(words(name))
    examined = counts.filter(is_wordy & (rows > 1)).top_k(_MOST_EXAMINED, by=["count", "value"])
    # What clerks type about people can name anyone, in any form.
    is_typed = about_people and not of_things and (rows == 1).sum() > max(len(rows) / 2, _MOST_RESPELT)
    is_typed = is_typed or has_set_wordings(name, counts)
    strays = [text for text, count in examined.iter_rows() if _is_stray(text, 1 if is_typed else count, of_things)]
    if of_things and not word_list("people", "firm").isdisjoint(words(name)):
        strays += [text for text in examined["value"] if is_common_name(text) or holds_a_name(text)]
        strays += _joined_names(examined["value"], hidden_names)
    if names_parties(name):
        parties = counts.filter(is_wordy).top_k(_MOST_EXAMINED, by=["count", "value"])
        strays += [text for text, count in parties.iter_rows() if may_be_a_person(text, is_rare=count < FEW_ROWS)]
    if len(hidden_names) and not of_things:
        known = labels.filter(is_wordy & labels.is_in(hidden_names.implode()))
        strays += [text for text in known.head(_MOST_EXAMINED) if may_be_a_person(text, is_rare=True)]
    is_stray = labels.is_in(strays) | labels.str.contains(LIKE_AN_EMAIL)
    is_single = rows < (FEW_ROWS if is_typed else 2)
    common = labels.filter(~is_single & ~is_stray)
    single = labels.filter(is_single)
    if not about_people and word_list("people", "write-in").isdisjoint(words(name)):
        single = labels.filter(is_single & is_wordy)
        if 0 < len(single) <= _MOST_EXAMINED:
            usual = _Usual.of(common.head(_MOST_EXAMINED).to_list(), of_things)
            single = single.filter([_is_one_off(text, usual) for text in single])
    if len(single):
        single = single.filter(~_are_respellings(single, common) & (single != name))
    return labels.filter(labels.is_in(single.implode()) | is_stray)


def has_set_wordings(name: str, counts: pl.DataFrame) -> bool:
    """A question that most answered with a phrase from a list, and others in their own words."""
    if ("?" not in name and len(words(name)) < _QUESTION) or counts.height <= FEW_ROWS:
        return False
    commonest = counts.top_k(FEW_ROWS, by=["count", "value"])
    rows, lengths = commonest["count"].to_numpy(), commonest["value"].str.len_chars().to_numpy()
    are_common = rows.max() >= _SET_WORDING and 2 * rows.sum() >= counts["count"].sum()
    are_phrases = counts["value"].str.count_matches(" ").sum() > _PHRASE * counts.height
    return bool(are_common and are_phrases and lengths.max() <= _LONGEST_WORDING)


def is_telling_cell(cell: str, rows: int) -> bool:
    """Of text among numbers or dates: all but limits such as "<5" and short remarks that recur and name nobody."""
    if re.fullmatch(BOUND, cell):
        return False
    if rows >= FEW_ROWS and re.fullmatch(_QUALIFIED_NUMBER, cell) and not is_personal(cell):
        return not cell.islower()
    if rows >= FEW_ROWS and re.fullmatch(_PART_OF_A_YEAR, cell):
        return False
    is_remark = re.fullmatch(_SHORT_REMARK, cell) and not any(word.istitle() for word in cell.split()[1:])
    return rows < _REPEATS or not is_remark or holds_names("name", [cell])


def _is_stray(text: str, rows: int, of_things: bool) -> bool:
    """A name among other labels, or a rare address or secret that a sample of the column would miss."""
    if is_common_name(text) and (rows < FEW_ROWS or not of_things):
        return True
    if not of_things and (holds_a_name(text) or (rows < FEW_ROWS and is_full_name(text))):
        return True
    return rows < FEW_ROWS and ("@" in text or "=" in text) and is_personal(text)


def _joined_names(labels: pl.Series, hidden_names: pl.Series) -> list[str]:
    """Those that put together what the table hides apart, as given names and surnames."""
    halves = labels.str.extract_groups(r"^(\S+) +(?:\S+ +)?([^\s,]+)(?:,|$)").struct.unnest()
    given, surname = (half.is_in(hidden_names.implode()) for half in halves)
    return [text for text in labels.filter(given & surname) if may_be_a_person(text, is_rare=True)]


def _is_one_off(text: str, usual: _Usual) -> bool:
    """A phrase that is no proper name, or a proper name where there are none."""
    if _is_stray(text, 1, usual.of_things) or re.search(_UNSPACED_PHRASE, text) or is_personal(text):
        return True
    spoken = re.findall(r"[^\W\d_]\S*", text)
    if text.isupper():
        return len(spoken) >= _PHRASE and not usual.of_things and not usual.are_phrases
    if all(word[0].isupper() or word in word_list("people", "small word") for word in spoken):
        return len(spoken) > 1 and usual.are_lower_case
    return len(spoken) >= _PHRASE and not usual.are_phrases


def _are_respellings(rare: pl.Series, common: pl.Series) -> pl.Series:
    """Other capitals, spacing or accents, an initial, or a slip of one letter."""
    keys, known = _squeezed(rare), _squeezed(common)
    same = keys.is_in(known.implode())
    if len(rare) + len(common) > _MOST_RESPELT:
        return same
    usual = known.to_list()
    return same | pl.Series([_is_near(fold(key), usual) for key in keys], dtype=pl.Boolean)


def _squeezed(labels: pl.Series) -> pl.Series:
    """A final sign stays: AB- is not AB+."""
    plain = labels.str.normalize("NFKD").str.to_lowercase()
    return plain.str.replace_all("[ \t\u00a0\u200b_.'’\u0300-\u036f]|-([a-z])", "$1")


def _is_near(rare: str, usual: Sequence[str]) -> bool:
    if not rare.isalpha():
        return False
    if len(rare) == 1:
        return any(len(word) > 1 and word[0] == rare for word in usual)
    return any(is_slip(rare, word) for word in usual)


def is_slip(rare: str, usual: str) -> bool:
    """Two letters swapped, or one dropped or added. At either end, that makes another word or another grade."""
    if abs(len(rare) - len(usual)) > 1 or len(usual) < _SHORTEST_MISSPELT:
        return False
    at = next((at for at, (left, right) in enumerate(zip(rare, usual, strict=False)) if left != right), 0)
    swapped = rare[:at] + rare[at : at + 2][::-1] + rare[at + 2 :]
    return at > 0 and (usual == swapped or rare[at + 1 :] == usual[at:] or rare[at:] == usual[at + 1 :])
