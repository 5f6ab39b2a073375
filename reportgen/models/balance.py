"""The target's own distribution: the balance of its classes, or its need of a transformation."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, short_name
from reportgen.findings.transforms import best_transform
from reportgen.models.outcome import FEWEST_PER_CLASS, Outcome, class_labels
from reportgen.options import Thresholds
from reportgen.report.charts import Bars, Chart, Distribution
from reportgen.report.events import Event, sentence_case
from reportgen.report.findings import Fix
from reportgen.stats.value_counts import ValueCounts
from reportgen.table.column import Column
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import fixed, names, number, percent, plural, quoted

_MOST_BARS = 12
_SKEWED = 1
_PILED = 0.2  # of the values, at zero


class Imbalance(Evidence, kw_only=True):
    kind = "imbalance"
    raised_when = (
        f"The rarest class has under {percent(Thresholds().imbalance)} of rows (`thresholds.imbalance`); among K "
        "classes, under twice that share divided by K."
    )

    target: Column
    rarest: str
    count: Count
    commonest: str
    commonest_share: float

    def words(self, items: Sequence[Self]) -> Words:
        event = Event(self.target.name, self.rarest, class_labels(self.target), self.target.declared.label)
        return Words(
            headline=sentence_case(event.stated(f"only {percent(self.count.share)}")),
            message=f"{quoted(self.target.name)} is imbalanced: it is {quoted(self.rarest)} in {self.count}.",
            why=f"Always answering {quoted(self.commonest)} is right in {percent(self.commonest_share)} of rows, and "
            "accuracy hardly notices a rare class being missed.",
            advice="Judge models by PR-AUC or recall, stratify every split, and choose the threshold by its costs.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("split", self.target, how="stratified")]


class TinyClasses(Evidence, kw_only=True):
    kind = "imbalance"
    raised_when = f"A class has under {FEWEST_PER_CLASS} rows."

    target: Column
    classes: list[str]
    count: Count

    def words(self, items: Sequence[Self]) -> Words:
        have, them = agree(self.classes, "has", "have"), agree(self.classes, "it", "them")
        return Words(
            headline=f"{short_name(self.target)} has {plural(len(self.classes), 'value')} too rare to predict",
            message=f"{agree(self.classes, 'Class', 'Classes')} {names(self.classes)} of {quoted(self.target.name)} "
            f"{have} only {self.count.brief}, so the audit leaves {them} out.",
            why=f"A class needs {FEWEST_PER_CLASS} rows for a model to both learn it and be tested on it.",
            advice="Collect more rows of the smallest classes, or merge them into others.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("merge_labels", self.target, values=self.classes)]


def distribution(table: Table, outcome: Outcome) -> Chart | None:
    name = quoted(outcome.name)
    if not outcome.classes:
        bins = table.variables[outcome.name].histogram
        return Distribution(title=f"Distribution of {name}", axis=outcome.name, histograms=[bins]) if bins else None
    shown = np.sort(np.argsort(-outcome.counts, kind="stable")[:_MOST_BARS])
    return Bars(
        title=f"Share of each class of {name}" if len(shown) == len(outcome.classes) else f"Largest classes of {name}",
        labels=[outcome.classes[position] for position in shown],
        values=(outcome.counts[shown] / outcome.column.count).tolist(),
        unit="share",
    )


def shape(table: Table, outcome: Outcome) -> str:
    if outcome.classes:
        balance = "imbalanced" if _is_imbalanced(table, outcome) else "balanced enough"
        return f"The {len(outcome.classes)} classes are {balance}: {_extremes(outcome)}."
    column, stats = outcome.column, table.stats(outcome.column)
    if column.distinct < 5 or stats.skewness is None:
        return f"It takes {plural(column.distinct, 'value')}, from {number(stats.min)} to {number(stats.max)}."
    if stats.zeros >= _PILED * stats.count and column.distinct > 12:
        return (
            f"It is zero in {percent(stats.zeros / stats.count)} of rows. Consider two models: one for whether it is "
            "zero, and one for the amount."
        )
    if abs(stats.skewness) < _SKEWED:
        return f"It is symmetric enough (skewness {fixed(stats.skewness)}) to need no transformation."
    start = f"It has a long tail of {'high' if stats.skewness > 0 else 'low'} values (skewness {fixed(stats.skewness)})"
    if transform := best_transform(ValueCounts(column.values, column.weights)):
        return (
            f"{start}. After {transform.phrase} the skewness is {fixed(transform.values.skewness)}, which should suit "
            "a linear model better. The scores here are on its own scale."
        )
    return f"{start}, which no usual transformation removes. Judge models by MAE as well as by R²."


def imbalance(table: Table, outcome: Outcome) -> Iterator[Evidence]:
    if not outcome.classes:
        return
    column, counts = outcome.column, outcome.counts
    scope, sizes = table.scope.having(column.count, "a value"), column.levels["count"].to_numpy()
    if _is_imbalanced(table, outcome):
        yield Imbalance(
            target=column,
            rarest=outcome.classes[counts.argmin()],
            count=scope.count(counts.min()),
            commonest=outcome.classes[counts.argmax()],
            commonest_share=counts.max() / column.count,
            severity="medium",
            consequence=0.85,
            draw=partial(distribution, table, outcome),
        )
    if tiny := [name for name, size in zip(class_labels(column), sizes, strict=True) if size < FEWEST_PER_CLASS]:
        count = scope.count(sizes[sizes < FEWEST_PER_CLASS].sum())
        yield TinyClasses(target=column, classes=tiny, count=count, severity="medium", consequence=0.7)


def _is_imbalanced(table: Table, outcome: Outcome) -> bool:
    """The threshold is a share for two classes. Among more, the rarest must be as far below an even share."""
    return bool(
        outcome.counts.min() / outcome.counts.sum() < table.options.thresholds.imbalance * 2 / len(outcome.counts)
    )


def _extremes(outcome: Outcome) -> str:
    rarest, *_, commonest = np.argsort(outcome.counts, kind="stable")
    shares = outcome.counts / outcome.column.count
    if outcome.counts[rarest] == outcome.counts[commonest]:
        return f"each has {plural(outcome.counts[rarest], 'row')}"
    return (
        f"{quoted(outcome.classes[rarest])} has {percent(shares[rarest])} of rows ({outcome.counts[rarest]:,}), and "
        f"{quoted(outcome.classes[commonest])} {percent(shares[commonest])}"
    )
