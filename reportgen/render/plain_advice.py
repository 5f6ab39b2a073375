"""Advice for a reader who will not run the command, and so has no use for its options."""

import re

from reportgen.options import Options, flag
from reportgen.render.digest import verb
from reportgen.report.events import sentence_case
from reportgen.report.findings import Finding

# A name or a value as a sentence or a shell quotes it. Its punctuation is not the sentence's.
_QUOTED = re.compile(r"“[^“”]*”|(?<=[ =])'(?:[^']|'\"'\"')*'")
_OPTION = re.compile(rf"(?<![^ (])(?:{'|'.join(map(flag, Options.__struct_fields__))})\b")
_ASIDE = re.compile(r" \([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z“]|--)")
_CLAUSE_END = re.compile(r"(?:[;:]|, or|, and) ")


def plain_advice(finding: Finding) -> str:
    """Where the first sentence was only about an option, the finding's action stands in for it."""
    first, *rest = _sentences(finding.advice)
    return " ".join([first or f"{verb(finding)}.", *filter(None, rest)])


def without_options(text: str) -> str:
    return " ".join(filter(None, _sentences(text)))


def _sentences(text: str) -> list[str]:
    return [_shortened(sentence) for sentence in _split(text, _SENTENCE_END)]


def _shortened(sentence: str) -> str:
    """Less the asides, and then the clauses, that name an option. Nothing may be left."""
    for aside in reversed(list(_ASIDE.finditer(_masked(sentence)))):
        if _OPTION.search(aside[0]):
            sentence = sentence[: aside.start()] + sentence[aside.end() :]
    if not _OPTION.search(_masked(sentence)):
        return sentence
    kept = [clause for clause in _split(sentence, _CLAUSE_END) if not _OPTION.search(_masked(clause))]
    return sentence_case("; ".join(kept)).removesuffix(".") + "." if kept else ""


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    pieces, start = [], 0
    for match in separator.finditer(_masked(text)):
        pieces.append(text[start : match.start()])
        start = match.end()
    return [*pieces, text[start:]]


def _masked(text: str) -> str:
    """Of the same length, with only the opening mark left of each quotation."""
    return _QUOTED.sub(lambda quote: quote[0][0].ljust(len(quote[0]), "_"), text)
