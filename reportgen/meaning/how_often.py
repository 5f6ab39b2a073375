"""Answers to "how often", placed by the rate that they name."""

import re
from functools import cache

from reportgen.lexicon import sections

Place = tuple[float, int]  # a number, and -1 or 1 where the answer lies just below or above it


@cache
def _numbers(name: str) -> dict[str, float]:
    lines = (line.split(" = ") for line in sections("answers")[name])
    return {phrase: float(number) for number, phrases in lines for phrase in phrases.split("|")}


@cache
def _grammar() -> re.Pattern[str]:
    def any_of(name: str) -> str:
        return "|".join(sorted(_numbers(name), key=len, reverse=True))

    number = rf"\d+|{any_of('how many')}"
    span = rf"(?: (?:to|or) (?:{number}|more|less|fewer)| \d+|\+)?"  # a range is placed by its start
    return re.compile(
        rf"(?:(?:{any_of('about')}) )?(?:(?P<times>{number}){span}(?: times?| days?| ?x)? ?)?"
        rf"(?:(?P<adverb>{any_of('rates')})|(?:an?|per|each|every|in a)? ?"
        rf"(?:(?P<periods>{number}){span} )?(?P<period>{any_of('periods')})s?)?(?: or (?:less|more|so)(?: often)?)?"
    )


def place_of_rate(answers: list[str]) -> dict[str, Place] | None:
    """Times a year: "once a month or less" < "a few times a month" < "weekly". Answers are plain lower-case words."""
    places = {answer: _place(answer) for answer in answers}
    rates = {answer: place for answer, place in places.items() if place}
    return rates if len(rates) == len(places) and len(set(rates.values())) > 1 else None


def is_never(answer: str) -> bool:
    """Also spelled out, as in "None, I don't drive" or "I have not been"."""
    return bool(re.match(r"(?:none|never)(?:$|,)|i (?:never|(?:do|did|have)(?: not|n't))(?! know| remember)", answer))


def _place(answer: str) -> Place | None:
    if is_never(answer):
        return 0, 0
    if answer in _numbers("vague rates"):
        return _numbers("vague rates")[answer], 0
    found = _grammar().fullmatch(answer)
    # Without such a word, "a few days" is a length of time and "day" a unit.
    if not found or not (found["adverb"] or re.search(r"\b(?:times?|once|twice|each|every|days? (?:a|per))\b", answer)):
        return None
    times, periods = (_number(found[part]) for part in ("times", "periods"))
    each_year = _numbers("rates").get(found["adverb"]) or _numbers("periods").get(found["period"], 1)
    side = next((side for words, side in _numbers("about").items() if answer.startswith(words)), 0)
    if bound := re.search(r"or (less|fewer|more)", answer):
        side = 1 if bound[1] == "more" else -1
    return times * each_year / periods, int(side)


def _number(text: str | None) -> float:
    return float(text) if text and text.isdigit() else _numbers("how many").get(text or "", 1)
