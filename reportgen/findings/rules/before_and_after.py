"""What was asked or measured twice, in columns such as score_pre and score_post."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import polars as pl

from reportgen.facts.suspects import screened, screened_scales
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import spelled
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.lexicon import has_word
from reportgen.meaning.scales import is_aside
from reportgen.parse.names import words
from reportgen.report.charts import Bars
from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import percent, quoted, shorten

_FEWEST_ROWS = 20
_ONE_WAY = 2  # times as many rows as the other way
_MOST_BARS = 8


class BeforeAndAfter(Evidence, kw_only=True):
    kind = "trend"
    raised_when = (
        f"Of two columns named as before and after, {_ONE_WAY} times as many rows change one way as the other, beyond "
        "chance. Medium."
    )
    yields_to = ("formula",)

    before: Column
    after: Column
    means: tuple[float, float] | None  # None for a scale of words
    higher: Count
    lower: Count

    @property
    def direction(self) -> str:
        return "higher" if self.higher.rows > self.lower.rows else "lower"

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        share = percent(max(self.higher.share, self.lower.share))
        headline = f"{short_name(self.after)} is {self.direction} than {short_name(self.before)} in {share} of pairs"
        if (alike := sum(item.direction == self.direction for item in items)) > 1:
            headline = f"{short_name(self.after)} and {alike - 1} more are {self.direction} afterwards than before"
        return Words(
            headline=headline,
            message=f"{itemised(items, BeforeAndAfter.clause)}.",
            why="Each row is compared with itself. Without a group that was left alone, the change may also come from "
            "time, practice or who answered twice.",
            advice="Report the change within rows, with the number that have both values.",
        )

    def clause(self) -> str:
        means = f", and the mean goes from {' to '.join(spelled(*self.means))}" if self.means else ""
        return (
            f"{quoted(self.after.name)} is higher than {quoted(self.before.name)} in {self.higher} and lower in "
            f"{percent(self.lower.share)}{means}"
        )

    def chart(self, items: Sequence[Self]) -> Bars:
        shown = items[:_MOST_BARS]
        some = f" (the {_MOST_BARS} clearest)" if len(shown) < len(items) else ""
        return Bars(
            title=f"Rows that change from before to after{some}",
            labels=[shorten(item.after.name) for item in shown],
            values=[item.higher.share for item in shown],
            second=[item.lower.share for item in shown],
            names=["higher", "lower"],
            unit="share",
        )


@rule(BeforeAndAfter)
def changes_within_rows(table: Table) -> Iterator[BeforeAndAfter]:
    """The sign test needs no distances between the steps of a scale."""
    pairs = [] if table.sampling_weight else _pairs(table)
    for before, after in pairs:
        first, last = (_values(table, column) for column in (before, after))
        both = np.isfinite(first + last)
        first, last = first[both], last[both]
        higher, lower = int((last > first).sum()), int((last < first).sum())
        fewer, more = sorted((higher, lower))
        is_arithmetic = not fewer and before.role == "money"  # as a price after a discount is
        if len(first) < _FEWEST_ROWS or more < _ONE_WAY * fewer or is_arithmetic:
            continue
        if convincing(2 * binomial_p(more, more + fewer, 0.5), len(pairs)):
            scope = table.fullest.scope.having(len(first), "both")
            yield BeforeAndAfter(
                before=before,
                after=after,
                means=(float(first.mean()), float(last.mean())) if before.dtype == pl.Float64 else None,
                higher=scope.count(higher),
                lower=scope.count(lower),
                severity="medium",
                consequence=0.75 + 0.1 * (more - fewer) / len(first),
            )


def _pairs(table: Table) -> list[tuple[Column, Column]]:
    ordered = [*table.measures, *(c for c in table.categorical if c.type == "ordinal" and not c.withheld)]
    before, after = (
        {_subject(column, when): column for column in ordered if has_word("time", words(column.name), when)}
        for when in ("before", "after")
    )
    pairs = [(column, after[subject]) for subject, column in before.items() if subject in after]
    return [pair for pair in pairs if _are_comparable(*pair)]


def _subject(column: Column, when: str) -> tuple[str, ...]:
    others = [word for word in words(column.name) if not has_word("time", [word], when)]
    return (*others, *filter(str.isdigit, column.name))


def _are_comparable(before: Column, after: Column) -> bool:
    if before is after or before.dtype != after.dtype or before.meaning.is_position:
        return False
    if has_word("headline", words(before.name), "part"):
        return False  # before and after tax
    return before.dtype == pl.Float64 or before.labels() == after.labels()


def _values(table: Table, column: Column) -> np.ndarray:
    """Without codes for a missing answer. The steps of a scale of words go by their place."""
    if column.dtype != pl.Float64:
        codes, steps = table.fullest.codes(column), sum(not is_aside(label) for label in column.labels())
        return np.where((codes >= 0) & (codes < steps), codes, np.nan)
    values = table.fullest.numbers(column)
    one = screened(table).get(column) or next(one for one in screened_scales(table) if one.column is column)
    return np.where((one.recorded.low <= values) & (values <= one.recorded.high), values, np.nan)
