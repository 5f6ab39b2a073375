"""Which items of a survey's tick boxes and ratings come out highest and lowest."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Self

from reportgen.analyse.questions import questions
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.report.charts import Bars
from reportgen.report.events import sentence_case
from reportgen.report.questions import Question, Ticks
from reportgen.structure.weights import is_answered
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted, shorten

_SPREAD = 0.15  # between the highest share and the lowest
_FEWEST_RESPONDENTS = 50
_MOST_BARS = 10
_FLAGGED = "rows are flagged"


class RankedAnswers(Evidence, kw_only=True):
    kind = "answers"
    raised_when = (
        f"The boxes of one question, or the upper half of its worded ratings, differ by {percent(_SPREAD)} of the "
        "respondents. Low."
    )

    question: str
    items: list[str]  # its columns
    choice: str  # what a share is of: a tick, or the upper steps of the scale
    shares: dict[str, float]  # from the highest down

    @property
    def names(self) -> list[str]:
        return self.items

    def words(self, items: Sequence[Self]) -> Words:
        (first, high), *_, (last, low) = self.shares.items()
        whole = "set" if self.choice == _FLAGGED else "question"
        return Words(
            headline=f"{short_name(first)} leads its {whole} with {percent(high)}; {short_name(last)} is last with "
            f"{percent(low)}",
            message=f"{sentence_case(itemised(items, RankedAnswers.clause))}.",
            why="The items of one set are read against each other, among the rows that have it filled in.",
            advice="Report each set as one chart, with the number of rows behind it.",
        )

    def clause(self) -> str:
        first, second, *_, last = (f"{quoted(item)} ({percent(share)})" for item, share in self.shares.items())
        return f"in {quoted(self.question)}, {self.choice} most for {first} and {second}, and least for {last}"

    def chart(self, items: Sequence[Self]) -> Bars:
        shown = [*self.shares.items()][:_MOST_BARS]
        some = f" (the {_MOST_BARS} highest)" if len(shown) < len(self.shares) else ""
        return Bars(
            title=f"{shorten(self.question)}: where {self.choice}{some}",
            labels=[shorten(item) for item, _ in shown],
            values=[share for _, share in shown],
            unit="share",
        )


@rule(RankedAnswers)
def ranked_answers(table: Table) -> Iterator[RankedAnswers]:
    """Only a codebook says which end of a scale of codes is which, and what Q2_1 asks."""
    for question in () if table.options.target else questions(table):
        is_worded = isinstance(question, Ticks) or table.columns[question.columns[0]].typing.order
        choice, shares = _upper_shares(table, question)
        ranked = dict(sorted(zip(question.labels, shares, strict=True), key=lambda pair: -pair[1]))
        is_clear = min(question.respondents) >= _FEWEST_RESPONDENTS and max(shares) - min(shares) >= _SPREAD
        if is_worded and is_clear and not all(re.search(r"\d", item) for item in ranked) and len(ranked) > 2:
            yield RankedAnswers(
                question=question.title,
                items=question.columns,
                choice=choice,
                shares=ranked,
                severity="low",
                consequence=0.6 + 0.05 * max(question.respondents) / table.rows,
            )


def _upper_shares(table: Table, question: Question) -> tuple[str, list[float]]:
    if isinstance(question, Ticks):
        return "people tick" if is_answered(table) else _FLAGGED, question.shares
    start = math.ceil(question.turning_point)
    return f"people answer {names(question.steps[start:], 2, 'or')}", [
        sum(shares[start:]) for shares in question.shares
    ]
