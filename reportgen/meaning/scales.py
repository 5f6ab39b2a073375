"""The order of labels that form a familiar scale."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from reportgen.lexicon import sections, word_list
from reportgen.meaning.how_often import is_never, place_of_rate
from reportgen.parse.calendar import MONTHS, WEEKDAYS
from reportgen.parse.captions import step_of
from reportgen.parse.names import fold

_HIGHEST_STEP = 11
MOST_LEVELS = 60

_ANSWERS = sections("answers")
_UP_TO, _FROM = "|".join(_ANSWERS["up to"]), "|".join(_ANSWERS["from"])
_STEM = 7  # letters: "comfortable" and "comfortably" are one subject
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?:e\+?\d+)?"


def _bipolar(against: str, towards: str) -> str:
    def side(pole: str) -> list[str]:
        return [
            "|".join(f"{adverb} {pole}|{pole} {adverb}" for adverb in step.split("|")) for step in _ANSWERS["strength"]
        ]

    neither = [
        f"neither {towards} nor {against}",
        f"neither {against} nor {towards}",
        f"neither {towards} or {against}",
    ]
    return " < ".join([*side(against), "|".join([*word_list("answers", "neutral"), *neither]), *side(towards)[::-1]])


def _calendar(names: str) -> str:
    return " < ".join("|".join({name, name[:2], name[:3], name[:4], name[:5]}) for name in names.split())


@cache
def _all_scales() -> list[tuple[str, str]]:
    written = {subject: re.split(r"\n(?! )", "\n".join(lines)) for subject, lines in sections("scales").items()}
    scales = [(subject, scale) for subject, group in written.items() for scale in group]
    scales += [("opinion", _bipolar(*poles.split())) for poles in _ANSWERS["poles"]]
    scales += [("weekdays", _calendar(days)) for days in WEEKDAYS] + [("months", _calendar(m)) for m in MONTHS]
    return scales


@lru_cache(maxsize=256)
def _ranks(scale: str) -> dict[str, int]:
    return {label.strip(): rank for rank, step in enumerate(scale.split("<")) for label in step.split("|")}


def _key(label: str) -> str:
    text = re.sub(r"[\s_.]+|[-/](?=\w)(?<!^n/)", " ", fold(label).replace("’", "'")).strip()
    return text.removesuffix(" degree").removesuffix("'s")


def is_aside(label: str) -> bool:
    """Such as "Don't know": an answer, but no step of a scale."""
    return re.fullmatch("|".join(_ANSWERS["aside"]), _key(label)) is not None


def find_scale(labels: Sequence[str], graded: bool = False) -> tuple[str, tuple[str, ...]] | None:
    """What the labels measure, and their order. Bare letters are a scale only where they are `graded`."""
    if not 2 <= len(labels) <= MOST_LEVELS or max(map(len, labels)) > 60:
        return None
    keys = {label: _key(label) for label in labels if not is_aside(label)}
    aside = [label for label in labels if label not in keys]
    if len(set(keys.values())) < (3 if aside else 2):
        return None
    if not graded and all(re.fullmatch(r"[a-g][-+]?", key) for key in keys.values()):
        return None
    for unwrapped in _unwrapped(keys):
        if scale := _in_words(unwrapped) or _in_words(_without_subject(unwrapped)):
            return scale[0], (*scale[1], *aside)
        if rates := place_of_rate(list(unwrapped.values())):
            return "frequency", (*sorted(keys, key=lambda label: rates[unwrapped[label]]), *aside)
    if not any(re.search(r"\d|\b[ivx]+\b", key) for key in keys.values()):
        return None
    for subject, place in (
        ("ranges of numbers", _place_of_range),
        ("numbered steps", _place_of_step),
        ("numbered steps", _place_between_captions),
    ):
        if places := place(list(keys)):
            return subject, (*sorted(keys, key=places.__getitem__), *aside)
    return None


def turning_point(steps: Sequence[str]) -> float:
    """How many of a scale's steps lie below its middle. A neutral step counts as half.

    Opposite poles, or no and yes, say where that is, even if nobody chose one of the steps.
    """
    for keys in _unwrapped({step: _key(step) for step in steps}):
        for subject, scale in _candidates(set(keys.values())):
            ranks = _ranks(scale)
            if subject == "opinion" and ranks.keys() >= set(keys.values()):
                middle = ranks["neutral"]
                return sum(0.5 if ranks[key] == middle else ranks[key] < middle for key in keys.values())
    openings = [re.split(r"\W", fold(step))[0] for step in steps]
    return openings.count("no") if set(openings) == {"no", "yes"} else len(steps) / 2


def _unwrapped(keys: dict[str, str]) -> Iterator[dict[str, str]]:
    """The answers, and then ever less of them: "Yes, very (please explain)" ends as "very"."""
    yield keys
    for wrapping in _ANSWERS["wrappings"]:
        shorter = {label: re.sub(wrapping, "", key) for label, key in keys.items()}
        if shorter != keys and all(shorter.values()):
            yield (keys := shorter)


def _candidates(keys: set[str]) -> list[tuple[str, str]]:
    """The known scales, and one between any word and its negation, such as "fair" and "unfair"."""
    used = {word for key in keys for word in key.split()}
    poles = [
        (no + word, word) for word in sorted(used) for no in word_list("answers", "negations") if no + word in used
    ]
    return _all_scales() + [("opinion", _bipolar(*pair)) for pair in poles if len(keys) > 2]


def _in_words(keys: dict[str, str]) -> tuple[str, list[str]] | None:
    distinct = set(keys.values())
    if not distinct:
        return None
    longest = max(distinct, key=len)
    for subject, scale in _candidates(distinct):
        ranks = _ranks(scale) if longest in scale else {}
        # A few two-letter codes fit the calendar of some language by chance.
        by_chance = subject in ("months", "weekdays") and len(distinct) < 4 and len(longest) < 3
        if ranks.keys() >= distinct and len({ranks[key] for key in distinct}) > 1 and not by_chance:
            # "Yes, under 10%" and "Yes, 10-20%" share a step.
            places = _place_of_range([label for label in keys if re.search(r"\d", label)]) or {}
            return subject, sorted(keys, key=lambda label: (ranks[keys[label]], places.get(label, (0, 0))))
    return None


def _without_subject(keys: dict[str, str]) -> dict[str, str]:
    """Drop the word that all but one of the labels share, as in "low risk" or "not at all anxious"."""
    uses = Counter(stem for key in keys.values() for stem in {word[:_STEM] for word in key.split()})
    shared = {stem for stem, count in uses.items() if count >= max(3, len(keys) - 1)}
    if not shared:
        return {}
    return {label: " ".join(word for word in key.split() if word[:_STEM] not in shared) for label, key in keys.items()}


@cache
def _scale_words() -> frozenset[str]:
    return frozenset(word for _, scale in _all_scales() for word in re.findall(r"[a-z]{3,}", scale))


def _place_of_range(labels: list[str]) -> dict[str, tuple[float, int]] | None:
    """18-24, <5, 65+, "$10k to $20k", (0, 10]. Ranges that overlap, like the scores 2-1 and 3-0, are no scale."""
    places, spans, units = {}, [], set()
    for label in labels:
        text = re.sub(r"(?<=than )(?:an?|one) (?=hour|day|week|month|year)", "1 ", fold(label))
        if re.fullmatch(r"[(\[].*[)\]]", text):
            text = text.replace(",", " to ")
        found = re.findall(rf"((?<![\w+%])(?<![\d%] )-)?({_NUMBER})(k\b|m\b)?", text)
        numbers = [float(sign + n.replace(",", "")) * {"k": 1e3, "m": 1e6, "": 1}[size] for sign, n, size in found]
        if is_never(text):
            numbers = [0]
        if not 1 <= len(numbers) <= 2:
            return None
        if len(numbers) == 2 and not found[0][2] and found[1][2] and numbers[0] * 1000 < numbers[1]:
            numbers[0] *= 1e3 if found[1][2] == "k" else 1e6
        if len(numbers) == 2 and re.fullmatch(r"[12]\d{3}[-–]\d\d", text):  # 1960-64
            numbers[1] = numbers[0] + (numbers[1] - numbers[0]) % 100
        if len(numbers) == 2:
            if numbers[0] > numbers[1] or not re.search(r"[-–—_<]|\b(?:to|bis|a|and|und|et?|y|under)\b|\dto\d", text):
                return None
            spans.append(numbers)
        side = 0 if len(numbers) == 2 else -1 if re.search(_UP_TO, text) else 1 if re.search(_FROM, text) else 0
        places[label] = (numbers[0], 1 if len(numbers) == 2 else side)  # an open end precedes the range that it bounds
        units |= set(re.findall(r"(second|minute|hour|day|week|month|year)", text)[:1])  # hours, of "hours a week"
    spans.sort()
    overlap = any(later[0] < earlier[1] and later != earlier for earlier, later in pairwise(spans))
    bounded = any(side for _, side in places.values())
    texts = [text for text in map(fold, labels) if not is_never(text)]
    worded = {
        re.sub(rf"{_UP_TO}|{_FROM}|\d[km]\b|[\W\d_]|\b(?:to|or|than|and|an?|one)\b|s\b", "", text) for text in texts
    }
    return places if bounded and not overlap and len(units) <= 1 and len(worded) <= 3 else None


def _place_of_step(labels: list[str]) -> dict[str, tuple[float, int]] | None:
    """1st, 2nd, 3rd; "Stage II"; Q1; "3 stars"; "1 - Poor", "2 - Fair"."""
    places, stems, captions = {}, set(), []
    for label in labels:
        text = fold(label)
        if step := re.fullmatch(r"([a-z]*?)[ _.-]?(\d+|(?<![a-z])[ivx]+)([abc]?)", text):
            stem, number = step[1], step[2]
            if not (stem in word_list("answers", "steps") or (not stem and number in _ROMAN[1:])) or not (
                number.isdigit() or number in _ROMAN
            ):
                return None
            places[label] = (float(number if number.isdigit() else _ROMAN.index(number)), ord(step[3] or " "))
            stems.add(stem)
        elif step := re.fullmatch(r"(\d+(?:\.\d+)?)(?:(?:st|nd|rd|th)\b( \w+)?| ?([a-z]{2,}?)s?)", text):
            places[label] = (float(step[1]), 0)
            stems.add(step[2] or step[3] or "")
        elif step := re.fullmatch(r"(\d\d?) ?[-.=:)(–_] ?([^\W\d].*)", text):
            places[label] = (float(step[1]), 0)
            captions.append(not _scale_words().isdisjoint(re.findall(r"[a-z]+", step[2])))
        else:
            return None
    if sum(captions) < len(captions) / 2:  # "1. Red" and "2. Blue" are numbered, not ordered
        return None
    return places if len(stems) + bool(captions) == 1 and len(set(places.values())) > 1 else None


def _place_between_captions(labels: list[str]) -> dict[str, tuple[float, int]] | None:
    """Only the ends, and perhaps the middle, are worded: "1 (poor)", 2, 3, 4, "Excellent 5"."""
    numbers = {label: step for label in labels if (step := step_of(label)) is not None}
    if len(set(numbers.values())) < len(labels) or max(numbers.values()) > _HIGHEST_STEP:
        return None
    worded = {number for label, number in numbers.items() if not label.isdigit()}
    ends = {min(numbers.values()), max(numbers.values())}
    is_scale = worded & ends and len(worded - ends) <= 1 and len(labels) - len(worded) >= 2
    return {label: (number, 0) for label, number in numbers.items()} if is_scale else None
