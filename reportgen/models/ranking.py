"""The predictors, strongest first, with what the findings need to know about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.models.outcome import Score
from reportgen.models.patterns import Response, pattern
from reportgen.models.study import Study
from reportgen.models.univariate import FineBins, Strength, strength
from reportgen.stats.groups import variance_explained, within
from reportgen.table.column import Column

_ROWS_COMPARED = 4_000


@dataclass(eq=False)
class Predictor:
    study: Study
    column: Column
    cells: FineBins
    strength: Strength

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def pattern(self) -> Response:
        return pattern(self.study, self.column)

    @property
    def scored(self) -> Score:
        return Score(self.study.outcome.metric, self.strength.score)

    @cached_property
    def steps(self) -> np.ndarray:
        """Each row's level, or its place among about twenty steps of a number."""
        if self.cells.centres is None:
            return self.cells.of_row
        return self.cells.steps(int(np.clip(len(self.study) // 12, 3, 20)))[self.cells.of_row]

    def smooth(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean of `values` in its step."""
        return values - within(self.steps, values)

    @cached_property
    def told(self) -> np.ndarray:
        """What it says about each row's target: a row for each of the study's responses."""
        return self.smooth(self.study.ranks.T)


def ranking(study: Study) -> list[Predictor]:
    predictors = []
    for column in study.predictors:
        cells = FineBins.of(study, column)
        predictors.append(Predictor(study, column, cells, strength(study, cells, len(study.predictors))))
    return sorted(predictors, key=lambda predictor: -round(predictor.strength.score, 9))


def says_the_same(first: Predictor, second: Predictor, least: float = 0.75) -> bool:
    """Whether most of what `second` tells about the target can be read from `first`."""
    some = slice(None, None, max(len(first.study) // _ROWS_COMPARED, 1))
    return variance_explained(first.steps[some], second.told[:, some]).adjusted >= least


def best_numbers(predictors: Sequence[Predictor], wanted: int) -> list[Predictor]:
    """To plot: those with enough values to spread along an axis, and none that repeats a stronger one."""
    numbers = [predictor for predictor in predictors if predictor.column.is_numeric and predictor.column.distinct > 2]
    spread = [predictor for predictor in numbers if predictor.column.distinct > 6]
    numbers = (spread if len(spread) > 1 else numbers)[: 3 * wanted]
    unlike: list[Predictor] = []
    for predictor in numbers:
        if len(unlike) < wanted and not any(says_the_same(other, predictor, 0.9) for other in unlike):
            unlike.append(predictor)
    return unlike if len(unlike) > 1 else numbers[:wanted]
