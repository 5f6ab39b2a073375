"""One level of a column, as sentences and titles name it. A yes goes by the name of its column: “38% survived”."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.wording import quoted

_NO_FOR_YES = {"1": "0", "true": "false", "yes": "no", "y": "n", "t": "f"}
_MOST_WORDS = 3  # a longer name reads as a question, which needs its answer


def is_yes(level: str) -> bool:
    return level.lower() in _NO_FOR_YES


class Event(NamedTuple):
    column: str
    level: str
    levels: Sequence[str]  # all of the column's
    label: str | None = None  # which a page puts in place of the name

    @property
    def is_yes(self) -> bool:
        level, is_question = self.level.lower(), len((self.label or self.column).split()) > _MOST_WORDS
        return {each.lower() for each in self.levels} == {level, _NO_FOR_YES.get(level)} and not is_question

    @property
    def is_verb(self) -> bool:
        name = self.label or self.column
        return self.is_yes and name.isalpha() and name.lower().endswith("ed")

    def __str__(self) -> str:
        """Completes “the odds of …”."""
        return quoted(self.column) if self.is_yes else f"{quoted(self.column)} being {quoted(self.level)}"

    @property
    def rate(self) -> str:
        name = quoted(self.column)
        return f"the {name} rate" if self.is_yes else f"the share with {name} {quoted(self.level)}"

    @property
    def after_share(self) -> str:
        """Completes “38% …”."""
        return quoted(self.column) if self.is_yes else f"have {quoted(self.column)} {quoted(self.level)}"

    def stated(self, share: str) -> str:
        return f"{self.rate} is {share}" if self.is_yes and not self.is_verb else f"{share} {self.after_share}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
