"""The rows and columns on which a target is studied."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.models.folds import FOLDS, Grouping, deal, grouping, kept_together
from reportgen.models.outcome import Outcome, Unmodellable, is_workable
from reportgen.scan.sampling import ROW, ROWS_PER_RARE_CLASS, TICKET, expand, lowest
from reportgen.stats.ranks import ranks
from reportgen.structure.independence import effective_rows
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.table.table import Table
from reportgen.wording import plural, quoted

MOST_DUMMIES = 30  # for one column; beyond that, a level stands for the target's mean in it
MOST_TERMS = 150  # of a baseline
_MOST_ROWS, _FEWEST_ROWS_KEPT, _CELLS = 5_000, 2_000, 250_000  # of the baselines
_RARE_IN_SAMPLE = 500
_UNEVEN = 0.2  # class weights that differ by more show that a class was topped up


@dataclass(frozen=True)
class Study:
    table: Table
    outcome: Outcome
    predictors: list[Column]
    left_out: dict[str, str]
    rows: Rows  # those with a target
    y: np.ndarray  # numbers, or the positions of classes
    grouping: Grouping

    def __len__(self) -> int:
        return len(self.y)

    @property
    def seed(self) -> int:
        return self.table.options.seed

    @cached_property
    def class_weights(self) -> np.ndarray:
        """What brings each class back to its share of the whole table."""
        sizes = np.bincount(self.y, minlength=len(self.outcome.classes))
        return self.outcome.counts / self.outcome.counts.sum() * len(self) / np.maximum(sizes, 1)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.class_weights[self.y] if self.outcome.classes else np.ones(len(self))

    @cached_property
    def responses(self) -> np.ndarray:
        """Columns to be averaged: the standardised number, the positive class, or each of several classes."""
        if not self.outcome.classes:
            return ((self.y - self.y.mean()) / (self.y.std() or 1))[:, None]
        return np.eye(len(self.outcome.classes))[self.y][:, int(self.outcome.is_binary) :]

    def values(self, position: int) -> np.ndarray:
        """The number itself, or 1 for the rows of that class."""
        return (self.y == position).astype(float) if self.outcome.classes else self.y

    @cached_property
    def focus(self) -> tuple[int, np.ndarray]:
        position = self.outcome.focus if self.outcome.classes else 0
        return position, self.values(position)

    @cached_property
    def ranks(self) -> np.ndarray:
        """`responses` for tests, which a long tail must not be able to pass."""
        return self.responses if self.outcome.classes else ranks(self.y)[:, None]

    @cached_property
    def positions(self) -> np.ndarray:
        return self.rows.positions

    @cached_property
    def strata(self) -> np.ndarray:
        return self.y if self.outcome.classes else (self.ranks[:, 0] * min(10, len(self) // FOLDS)).astype(int)

    @cached_property
    def folds(self) -> np.ndarray:
        return deal(self.strata, self.grouping.groups, self.positions, self.seed)

    def independent_share(self, *series: np.ndarray) -> float:
        """What a row is worth for a pattern between these series, where entities repeat or time runs on."""
        sample = self.table.sample.positions
        places = np.searchsorted(sample, self.positions).clip(max=len(sample) - 1)
        shared = sample[places] == self.positions
        if self.table.options.weight or not shared.any():
            return 1.0
        return effective_rows(self.table, places[shared], *(values[shared] for values in series)) / shared.sum()

    def log_odds_shift(self, position: int) -> float:
        """From the odds of a class in these rows to its odds in the whole table."""
        inside = self.y == position
        return float(np.log(self.weights[inside].mean() / self.weights[~inside].mean()))

    def without(self, leaks: Collection[Column]) -> "Study":
        """Rows that differ only in a leak are copies to a model."""
        honest = [column for column in self.predictors if column not in leaks]
        return replace(self, predictors=honest, grouping=grouping(self.rows, honest, self.grouping.entity, self.table))

    def at_most(self, size: int) -> "Study":
        """A random part, in which the rare classes are kept first."""
        if len(self) <= size:
            return self
        draws = self.rows.frame[TICKET].to_numpy().copy()  # so that --script can draw the same rows
        if self.table.options.weight:
            draws = np.random.default_rng(self.seed).random(len(self))
        if self.outcome.classes:
            sizes = np.bincount(self.y, minlength=len(self.outcome.classes))
            quotas = np.maximum(sizes * size / len(self), min(_RARE_IN_SAMPLE, size / len(sizes) / 2))
            if (quotas > sizes * size / len(self)).any() or np.ptp(self.class_weights) > _UNEVEN:
                draws = np.random.default_rng(self.seed).random(len(self)) * (sizes / quotas)[self.y]
        chosen = np.sort(np.argsort(draws)[:size])
        parts = replace(self.grouping, groups=self.grouping.groups[chosen], copies=self.grouping.copies[chosen])
        return replace(self, rows=self.rows.drawn(chosen), y=self.y[chosen], grouping=parts)


def is_number(column: Column) -> bool:
    return column.is_numeric or (column.type == "datetime" and not column.private)


def study(table: Table, outcome: Outcome) -> Study:
    rows = _topped_up(table, outcome, _labelled(table, outcome))
    y = outcome.of(rows)
    if len(rows) < FOLDS:
        raise Unmodellable(
            f"{quoted(outcome.name)} has a value in only {plural(len(rows), 'row')}"
            f"{'' if rows.complete else ' of the sample'}, and scoring a model needs at least {FOLDS}."
        )
    if y.min() == y.max():
        raise Unmodellable(f"{quoted(outcome.name)} has one value in all {len(rows):,} rows that could be studied.")
    others = [column for column in table.columns.values() if column is not outcome.column]
    left_out = {column.name: reason for column in others if (reason := _unusable(column, rows))}
    who = kept_together(table)
    together = grouping(rows, [c for c in others if c.name not in left_out and c is not who], who, table)
    if together.entity:
        left_out.setdefault(together.entity.name, "the entity that the rows are split by")
    predictors = [column for column in others if column.name not in left_out]
    return Study(table, outcome, predictors, left_out, rows, y.astype(int) if outcome.classes else y, together)


def model_rows(study: Study) -> Study:
    """As many as can be fitted in a few seconds."""
    work = np.clip(len(study.predictors), 1, MOST_TERMS) * max(len(study.outcome.classes) - 1, 1) ** 1.5
    return study.at_most(int(np.clip(_CELLS / work / (1.5 if work > 40 else 1), _FEWEST_ROWS_KEPT, _MOST_ROWS)))


def with_target(rows: Rows, outcome: Outcome) -> Rows:
    return rows.having(np.isfinite(outcome.of(rows)), quoted(outcome.name))


def _labelled(table: Table, outcome: Outcome) -> Rows:
    """Where few rows have a target, the sample is drawn again from those that do."""
    rows = with_target(table.sample, outcome)
    if len(rows) < len(table.sample) / 2 and table.fullest is not table.sample:
        every = with_target(table.fullest, outcome)
        return Rows(lowest(every.frame, len(table.sample)), every.scope.sample_of(len(table.sample)))
    return rows


def _topped_up(table: Table, outcome: Outcome, rows: Rows) -> Rows:
    """A class that is rare in the sample takes its rows from the scan's sample of that class instead."""
    spare = table.class_sample
    if rows.complete or spare is None or not outcome.classes:
        return rows
    have, spare_classes = outcome.of(rows).astype(int), outcome.of(spare)
    sizes = np.bincount(have, minlength=len(outcome.classes))
    rare = np.flatnonzero((sizes < _RARE_IN_SAMPLE) & (sizes < outcome.counts))
    parts = [rows.frame.filter(~np.isin(have, rare))]
    for position in rare:
        part = spare.frame.filter(spare_classes == position)
        if table.options.weight:
            stored = part.height + (part.height == ROWS_PER_RARE_CLASS)  # a full sample was drawn from more rows
            part = expand(part, stored, ROWS_PER_RARE_CLASS, table.options.seed)
        parts.append(part)
    if len(rare):
        table.journal.limit(
            f"Rare classes of {quoted(outcome.name)} were topped up with further rows. "
            "Rates, probabilities and scores are weighted back to the true class shares."
        )
    frame = pl.concat(parts).sort(ROW)
    return Rows(frame, table.scope.having(outcome.counts.sum(), quoted(outcome.name)).sample_of(frame.height))


def _unusable(column: Column, rows: Rows) -> str:
    if column.typing.personal:
        return "personal data"
    if column.private:
        return "an identifier" if column.type == "identifier" else "free-form"
    cells = rows.frame[column.key]
    if column.type == "empty" or (cells.head(20).n_unique() < 2 and cells.n_unique() < 2):
        return "constant or empty"
    if is_number(column) and not is_workable(column):
        return "too large or too small to compute with"
    return ""
