"""A sampling weight that nobody declared."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from reportgen.facts.headlines import headline_measure
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import as_option, short_name
from reportgen.findings.registry import rule
from reportgen.parse.names import words
from reportgen.report.findings import Fix
from reportgen.stats.weights import effective_size
from reportgen.structure.weights import undeclared_weights
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted

_MATTERS = 0.05  # standard deviations, or about 2.5 points of a share near a half
_FEW_ANSWERS = 12
_MOST_TRIED = 200


class Reweighed(NamedTuple):
    """A mean, or the share of one answer."""

    variable: Column
    level: str | None
    unweighted: float
    weighted: float
    standard_deviations: float

    def sentence(self) -> str:
        if self.level is None:
            figure, spell = f"the mean of {quoted(self.variable.name)}", self.variable.spell
            return f"{figure} from {spell(self.unweighted)} to {spell(self.weighted)}"
        figure = f"the share of {quoted(self.level)} in {quoted(self.variable.name)}"
        return f"{figure} from {percent(self.unweighted)} to {percent(self.weighted)}"


class WeightColumn(Evidence, kw_only=True):
    kind = "weight_column"
    raised_when = (
        "A column is named like a weight, and its values average 1 or are the size of a population's, in a survey. "
        f"High if weighting moves a mean or share by {_MATTERS} standard deviations."
    )

    column: Column
    alternatives: list[Column]
    effective_share: float
    changes: list[Reweighed]
    scope: Scope

    @property
    def names(self) -> list[str]:
        return names_of([self.column, *self.alternatives])

    def words(self, items: Sequence[Self]) -> Words:
        message = f"{quoted(self.column.name)} seems to be a sampling weight, which this report does not apply."
        if self.changes:
            moved = ", and ".join(change.sentence() for change in self.changes)
            message += f" Weighting moves {moved}{self.scope.aside}."
        advice = f"Run again with {as_option('weight', self.column.name)}."
        if self.alternatives:
            advice += f" The codebook says when to use {names(names_of(self.alternatives), 3)} instead."
        return Words(
            headline=f"{short_name(self.column)} seems to be a survey weight, and these figures ignore it",
            message=message,
            why="Unweighted figures describe those who answered, and not the population that they stand for. "
            f"Weighted, the sample is worth {percent(self.effective_share)} of its size.",
            advice=advice,
        )

    def fixes(self) -> list[Fix]:
        return [fix("weight", self.column)]


@rule(WeightColumn)
def undeclared_weight(table: Table) -> Iterator[WeightColumn]:
    if table.options.weight or table.sampling_weight or not (found := undeclared_weights(table)):
        return
    # Replicates follow the main one.
    column = max(found, key=lambda each: (int(each.weights[each.values > 0].sum()), "final" in words(each.name)))
    weights = np.nan_to_num(table.fullest.numbers(column))
    changes = _changes(table, weights)
    matters = any(change.standard_deviations >= _MATTERS for change in changes)
    yield WeightColumn(
        column=column,
        alternatives=[other for other in found if other is not column],
        effective_share=effective_size(weights) / len(weights),
        changes=changes,
        scope=table.fullest.scope,
        severity="high" if matters else "medium",
        consequence=0.95,
    )


def _changes(table: Table, weights: np.ndarray) -> list[Reweighed]:
    """The headline measure if it moves, or else the mean that moves most; and the share that moves most."""
    rows, subject = table.fullest, headline_measure(table)
    answered = [column for column in table.columns.values() if column.count >= table.rows / 2][:_MOST_TRIED]
    measures = [c for c in answered if c in table.measures and c.distinct > _FEW_ANSWERS and not c.meaning.is_position]
    means = [_reweighed(column, None, rows.numbers(column), weights) for column in measures]
    means = [mean for mean in means if mean.variable is subject and mean.standard_deviations >= _MATTERS] or means
    shares = [
        _reweighed(column, level, np.where(rows.missing(column), np.nan, rows.codes(column) == code), weights)
        for column in answered
        if column.is_categorical and column.distinct <= _FEW_ANSWERS
        for code, level in enumerate(column.labels())
    ]
    moved = ([change for change in changes if change.standard_deviations > 0] for changes in (means, shares))
    return [max(changes, key=lambda change: round(change.standard_deviations, 9)) for changes in moved if changes]


def _reweighed(column: Column, level: str | None, values: np.ndarray, weights: np.ndarray) -> Reweighed:
    weights, values = weights[~np.isnan(values)], values[~np.isnan(values)]
    plain, weighted = float(values.sum() / np.float64(len(values))), float(values @ weights / weights.sum())
    spread = values.std() if level is None and len(values) else 0.5  # shares are compared in points
    return Reweighed(column, level, plain, weighted, float(abs(weighted - plain) / spread))
