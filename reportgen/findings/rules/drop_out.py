"""Respondents who stop before the end of a survey."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import polars as pl

from reportgen.facts.gaps import gap_sets
from reportgen.facts.lifespans import lifespans
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.registry import rule
from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.report.charts import Line, Plot
from reportgen.report.findings import Fix
from reportgen.structure.weights import is_answered
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_FEWEST_QUESTIONS, _END = 5, 0.25  # that are all left empty, and their share of the questions
_ASKED = 0.5  # of those who answer anything later
_MATTERS, _FEWEST_ROWS, _GRAVE = 0.03, 10, 0.1


class DropOut(Evidence, kw_only=True):
    kind = "missing_pattern"
    raised_when = (
        f"In a survey, {percent(_MATTERS)} of the respondents answer none of the last {percent(_END)} of the "
        f"questions that most others answer. Medium from {percent(_GRAVE)}."
    )
    yields_to = ("leakage",)
    stop: Column  # the commonest first question without an answer
    last: list[Column]
    count: Count
    at_stop: int
    questions: list[str]
    remaining: list[float]  # the share that answers each question or a later one

    def covers(self, other: Evidence) -> bool:
        """Gaps that are mostly theirs need no other explanation."""
        count = getattr(other, "count", None)
        is_theirs = bool(count and 2 * self.count.rows >= count.rows) and not hasattr(other, "gate")
        return is_theirs and set(other.subjects) <= set(self.questions)

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{percent(self.count.share)} of the respondents stop before the end of the survey",
            message=f"{self.count} have no answer from {quoted(self.last[0].name)} on, and {self.at_stop:,} of them "
            f"stop at {quoted(self.stop.name)}.",
            why="They broke off or were screened out. Later questions describe only those who stayed, who may differ.",
            advice="Give each question's own number of answers, and compare those who stop with the others on the "
            "early questions. Do not fill in their answers.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("flag", *self.last)]

    def rows(self) -> pl.Expr:
        return pl.all_horizontal(column.expr.is_null() for column in self.last)

    def chart(self, items: Sequence[Self]) -> Plot:
        line = Line(x=[*range(1, len(self.remaining) + 1)], y=[round(100 * share, 1) for share in self.remaining])
        return Plot(title="Respondents who are still answering", x="Question", y="% of rows", lines=[line])


@rule(DropOut)
def respondents_who_stop(table: Table) -> Iterator[DropOut]:
    if not is_answered(table):
        return
    columns, (lacks, rows) = [*table.columns.values()], table.missing_patterns
    # What the software records has no gaps, and a question that was added later has a finding of its own.
    places = [at for at, column in enumerate(columns) if column.missing and column.distinct > 1]
    places = [at for at in places if columns[at] not in lifespans(table)]
    answers = ~lacks[:, places]
    answered = rows @ answers
    is_asked = answered >= _ASKED * (rows @ _still_answering(answers))
    is_asked &= answered >= _ASKED * answered.max(initial=0)  # else it is for a few only
    questions = [columns[at] for at, asked in zip(places, is_asked, strict=True) if asked]
    end = max(_FEWEST_QUESTIONS, round(_END * len(questions)))
    if len(questions) < 2 * end or _is_a_branch(table, questions[-1]):
        return
    later = answers[:, int(np.flatnonzero(is_asked)[-1]) + 1 :].sum(axis=1) >= _FEWEST_QUESTIONS
    has_stopped = ~answers[:, is_asked][:, -end:].any(axis=1)
    if 2 * (rows @ (later & has_stopped)) > rows @ has_stopped:
        return  # they answered another part instead
    remaining = rows @ _still_answering(answers[:, is_asked])
    count = table.scope.count(rows.sum() - remaining[-end])
    if count.share >= _MATTERS and count.rows >= _FEWEST_ROWS and _stay_away(answers[:, is_asked], rows, end, count):
        stops = -np.diff(remaining[: len(questions) - end + 1], prepend=rows.sum())
        yield DropOut(
            stop=questions[stops.argmax()],
            last=questions[-end:],
            count=count,
            at_stop=int(stops.max()),
            questions=[column.name for column in questions],
            remaining=(remaining / rows.sum()).tolist(),
            severity="medium" if count.share >= _GRAVE else "low",
            consequence=0.75,
        )


def _still_answering(answers: np.ndarray) -> np.ndarray:
    return np.logical_or.accumulate(answers[:, ::-1], axis=1)[:, ::-1]


def _stay_away(answers: np.ndarray, rows: np.ndarray, end: int, count: Count) -> bool:
    """Where questions are skipped independently, a few skip all the last ones by chance."""
    return bool(count.share >= 2 * np.prod(rows @ ~answers[:, -end:] / rows.sum()))


def _is_a_branch(table: Table, question: Column) -> bool:
    """An answer leads past it, and not a note of whether the form was finished."""
    gates = [found.gate.column for found in gap_sets(table) if found.gate and question in found.columns]
    return any(not has_word("surveys", words(gate.name), "progress") for gate in gates)
