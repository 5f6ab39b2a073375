"""What kind of target a column is."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.lexicon import word_list
from reportgen.options import Options
from reportgen.parse.names import last_word, names_measure
from reportgen.report.audit import MAIN_METRIC, METRIC_TITLES, Task
from reportgen.report.events import Event, sentence_case
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.wording import fixed, percent, plural, quoted

FEWEST_PER_CLASS = 5
MOST_CLASSES = 30
_WIDEST = 1e70  # fourth powers of a range within this, and above its inverse, can be summed


class Unmodellable(Exception):
    """Why, and what to do, for the reader of the report. With a `kind`, it is also a finding."""

    def __init__(self, reason: str, advice: str = "", kind: str = "") -> None:
        super().__init__(f"{reason} {advice}".strip())
        self.reason, self.advice, self.kind = reason, advice, kind


class Score(NamedTuple):
    metric: str
    value: float

    def __str__(self) -> str:
        return f"{METRIC_TITLES[self.metric]} {fixed(self.value, 3 if 0.985 < self.value < 0.9995 else 2)}"


@dataclass(frozen=True)
class Outcome:
    column: Column
    classes: list[str]  # none for a number; of two, the second is the positive one
    values: list[object]  # of the classes, as the column holds them
    class_of_level: np.ndarray  # for each of the column's levels, or -1 where it is left out
    counts: np.ndarray  # rows of each class in the whole table
    notes: list[str]

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def metric(self) -> str:
        return MAIN_METRIC[self.task]

    @property
    def focus(self) -> int:
        """The class that is set against the rest where one number must stand for the target."""
        return 1 if self.is_binary else int(self.counts.argmax())

    def of(self, rows: Rows) -> np.ndarray:
        """Each row's number, or the position of its class; NaN where it has none."""
        if not self.classes:
            return rows.numbers(self.column)
        codes = np.append(self.class_of_level, -1)[rows.codes(self.column)]
        return np.where(codes >= 0, codes, np.nan)

    @property
    def is_known(self) -> pl.Expr:
        """True in the rows that have a number, or one of the classes."""
        cells = self.column.expr
        return (
            cells.is_in(pl.Series(self.values, dtype=self.column.levels["value"].dtype).implode())
            if self.classes
            else cells.is_finite()
        )

    def event(self, position: int) -> Event:
        return Event(self.name, self.classes[position], self.classes, self.column.declared.label)

    def subject(self, position: int) -> str:
        """What is averaged, to start a clause."""
        return self.event(position).rate if self.classes else f"the average of {quoted(self.name)}"

    def stated(self, position: int, mean: str) -> str:
        return self.event(position).stated(mean) if self.classes else f"{self.subject(position)} is {mean}"

    def title(self, position: int, by: str) -> str:
        return f"{sentence_case(self.subject(position).removeprefix('the '))}, by {by}"


def outcome(column: Column, options: Options) -> Outcome:
    name = quoted(column.name)
    if column.type == "empty":
        raise Unmodellable(f"{name} has no values, so there is nothing to predict. Choose another target.")
    if column.distinct < 2:
        flag = f"To predict whether it is filled in, use --derive 'filled=\"{column.name}\" IS NOT NULL'."
        raise Unmodellable(
            f"{name} has the same value in every row that has one, so there is nothing to predict.",
            flag if column.missing else "Choose another target, or loosen any filter.",
            "constant",
        )
    if column.type == "datetime":
        raise Unmodellable(f"{name} holds dates or times. Use --derive to turn it into a number, such as a duration.")
    if column.type in ("identifier", "text", "nested"):
        raise Unmodellable(
            f"{name} was taken for {'an identifier' if column.type == 'identifier' else 'free-form text'}, which "
            "cannot be predicted. If it holds measurements or classes, say so with --type."
        )
    if not column.is_numeric:
        return _classes(column, options, [])
    if column.name not in options.type and _numbers_classes(column):
        note = f"The {column.distinct} values of {name} are taken as classes. For a regression, make it continuous"
        return _classes(column, options, [f"{note} with --type."])
    if not is_workable(column):
        raise Unmodellable(f"The values of {name} are too large or too small to model. Rescale it with --derive.")
    few = column.type == "discrete" and column.distinct <= 12 and column.name not in options.type
    notes = [f"{name} is taken as a number. To predict it as classes, make it nominal with --type."] if few else []
    return Outcome(column, [], [], np.empty(0, int), np.empty(0, int), notes)


def is_workable(column: Column) -> bool:
    """Of a column of numbers. One that has a single value can still tell something by being missing."""
    low, high = column.values[[0, -1]] if len(column.values) else (np.inf, np.inf)
    return bool(max(-low, high) < _WIDEST and (low == high or high - low > 1 / _WIDEST))


def _numbers_classes(column: Column) -> bool:
    if column.type != "discrete" or names_measure(column.name):
        return False
    return column.distinct <= (12 if last_word(column.name) in word_list("target", "classes") else 5)


def _classes(column: Column, options: Options, notes: list[str]) -> Outcome:
    sizes, name = column.levels["count"].to_numpy(), quoted(column.name)
    kept = np.flatnonzero(sizes >= FEWEST_PER_CLASS)
    if len(kept) < 2:
        which = "second largest" if len(kept) else "largest"
        raise Unmodellable(
            f"{name} cannot be modelled: its {which} class has only {plural(np.sort(sizes)[-1 - len(kept)], 'row')}, "
            f"and scoring a model needs two classes of at least {FEWEST_PER_CLASS}.",
            "Collect more rows, or merge classes (option --derive).",
            "imbalance",
        )
    largest = np.sort(kept[np.argsort(-sizes[kept], kind="stable")[:MOST_CLASSES]])
    if len(largest) < len(kept):
        covered = percent(sizes[largest].sum() / sizes.sum())
        notes.append(f"The {MOST_CLASSES} largest of {len(sizes):,} classes are modelled; they hold {covered} of rows.")
    labels = class_labels(column)
    if len(largest) == 2 and column.name not in options.order and not _second_is_positive(column, largest, labels):
        largest = largest[::-1]
    class_of_level = np.full(len(sizes), -1)
    class_of_level[largest] = np.arange(len(largest))
    values = column.levels["value"].gather(largest).to_list()
    return Outcome(column, [labels[level] for level in largest], values, class_of_level, sizes[largest], notes)


def class_labels(column: Column) -> list[str]:
    if column.private:
        return [f"Class {position + 1}" for position in range(column.levels.height)]
    return column.labels()


def _second_is_positive(column: Column, levels: np.ndarray, labels: list[str]) -> bool:
    """Yes before no, the higher number before the lower, and otherwise the rarer class."""
    values, sizes = column.levels["value"].gather(levels), column.levels["count"].gather(levels)
    if values.dtype != pl.String:
        return bool(values[1] > values[0])
    first, second = (labels[level].casefold() for level in levels)
    if {first, second} == {"0", "1"}:
        return second == "1"
    if said_yes := {first, second} & word_list("target", "yes"):
        return second in said_yes
    first_denies, second_denies = (
        re.split(r"[\s_-]", text)[0] in word_list("target", "no") for text in (first, second)
    )
    if first_denies != second_denies and "f" not in (first, second):  # without a "t", that is female
        return first_denies
    return bool(sizes[1] <= sizes[0])
