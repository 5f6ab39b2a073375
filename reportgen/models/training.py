"""Fit the pipelines to some rows. They share the steps before the model, which are fitted once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import Pipeline

from reportgen.models.study import Study, is_number
from reportgen.parse.reading import Reading
from reportgen.report.audit import ModelName
from reportgen.table.column import Column
from reportgen.table.rows import Rows

_K = np.array([1, 3, 5, 7, 9, 13, 17, 25, 35, 51])
_ROWS_TO_CHOOSE_K = 300
_FEWEST_ROWS = 5


def model_frame(rows: Rows, columns: Sequence[Column]) -> pd.DataFrame:
    """Levels go by their position, which is quicker than their text and tells the models the same."""

    def cells(column: Column) -> np.ndarray:
        if column.private:  # only as a leak, by being filled in
            return np.where(rows.missing(column), np.nan, 0)
        return as_input(rows.numbers(column), column.reading) if is_number(column) else rows.codes(column)

    return pd.DataFrame({column.name: cells(column) for column in columns}, index=pd.RangeIndex(len(rows)))


def as_input(numbers: np.ndarray, reading: Reading) -> np.ndarray:
    if reading.kind != "datetime":
        return numbers
    return (numbers * 1e6).astype("timedelta64[us]" if reading.clock else "datetime64[us]")


@dataclass(frozen=True)
class Examples:
    """Rows to learn from. Unlike a study, they hold nothing else of the table, and can be pickled."""

    frame: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray
    class_weights: np.ndarray  # none for a number
    seed: int

    @classmethod
    def of(cls, study: Study, columns: Sequence[Column]) -> "Examples":
        weights = study.class_weights if study.outcome.classes else np.empty(0)
        return cls(model_frame(study.rows, columns), study.y, study.grouping.groups, weights, study.seed)

    def at_true_shares(self, predicted: np.ndarray) -> np.ndarray:
        """Probabilities learned on a topped-up sample, as they would be in the whole table."""
        if not len(self.class_weights):
            return predicted
        weighted = predicted * self.class_weights
        return weighted / weighted.sum(axis=-1, keepdims=True)


class Trained:
    def __init__(self, examples: Examples, pipelines: Mapping[ModelName, Pipeline], rows: np.ndarray) -> None:
        # Shuffled, so that ties between neighbours in a sorted table do not all go to its first class.
        order = np.random.default_rng(examples.seed).permutation(len(rows))
        self.rows, self._examples, y = rows[order], examples, examples.y[rows[order]]
        self._targets = np.eye(len(examples.class_weights))[y] if len(examples.class_weights) else y
        self.models, self.errors_by_k = {}, dict[int, float]()
        if examples.frame.shape[1] == 0 or y.min() == y.max() or len(y) < _FEWEST_ROWS:
            return  # with nothing to learn from, every model is the dummy
        self._preparation = clone(next(iter(pipelines.values()))[:-1])
        x = self._preparation.fit_transform(examples.frame.iloc[rows], examples.y[rows])[order]
        if not np.ptp(x, axis=0).any():
            return
        for name, pipeline in pipelines.items():
            model = clone(pipeline[-1])
            if name == "knn":
                errors = self.errors_by_k = self._errors_by_k(x)
                worst = max(errors.values()) or 1
                model.set_params(n_neighbors=min(errors, key=lambda k: (round(errors[k] / worst, 9), -k)))
            self.models[name] = model.fit(x, y)

    def prepared(self, frame: pd.DataFrame) -> np.ndarray:
        return self._preparation.transform(frame) if self.models else np.empty((len(frame), 0))

    def predict(self, name: ModelName, x: np.ndarray) -> np.ndarray:
        """Numbers, or the probabilities of all classes, for rows that were `prepared`."""
        model, classes = self.models.get(name), len(self._examples.class_weights)
        if model is None:
            predicted = np.repeat([self._targets.mean(axis=0)], len(x), axis=0)
        else:  # the training rows may lack a class
            predicted = model.predict_proba(x) @ np.eye(classes)[model.classes_] if classes else model.predict(x)
        return self._examples.at_true_shares(predicted)

    def _errors_by_k(self, x: np.ndarray) -> dict[int, float]:
        """Predict some training rows from the others, less those that would share their fold."""
        examples, probes = self._examples, self.rows[:_ROWS_TO_CHOOSE_K]
        distances = euclidean_distances(x[: len(probes)], x, squared=True)
        distances[examples.groups[probes, None] == examples.groups[self.rows]] = np.inf
        tried = _K[: max(np.searchsorted(_K, np.isfinite(distances).sum(axis=1).min() // 2, "right"), 1)]
        nearest = np.argpartition(distances, tried[-1], axis=1)[:, : tried[-1]]
        nearest = np.take_along_axis(nearest, np.argsort(np.take_along_axis(distances, nearest, 1), kind="stable"), 1)
        totals, y = np.cumsum(self._targets[nearest], axis=1), examples.y[probes]

        def error(predicted: np.ndarray) -> float:
            if predicted.ndim == 1:
                return float(np.sqrt(np.mean((predicted - y) ** 2)))
            return float(np.average(predicted.argmax(axis=1) != y, weights=examples.class_weights[y]))

        return {k: error(examples.at_true_shares(totals[:, k - 1] / k)) for k in tried.tolist()}
