"""Fit the baselines on some rows and score them on the others, in which each row has a weight."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sklearn.pipeline import Pipeline

from reportgen.models import scores
from reportgen.models.pipelines import pipelines
from reportgen.models.study import Study
from reportgen.models.threads import side_by_side
from reportgen.models.training import Examples, Trained
from reportgen.report.audit import ModelName
from reportgen.stats.groups import crosstab
from reportgen.table.column import Column


@dataclass(frozen=True)
class Fold:
    tested: np.ndarray  # positions in the study
    trained: Trained
    predicted: dict[ModelName, np.ndarray]


class Validation:
    def __init__(
        self, study: Study, columns: Sequence[Column], tests: Sequence[np.ndarray], only: ModelName | None = None
    ) -> None:
        """Each of `tests` marks rows to hold out."""
        self.study, self.columns, self.examples = study, columns, Examples.of(study, columns)
        self.pipelines: Mapping[ModelName, Pipeline] = {
            name: pipeline for name, pipeline in pipelines(study, columns).items() if only in (None, name)
        }
        self.names, self._tests = list(self.pipelines), tests
        self.folds = side_by_side(partial(self._fold, held_out) for held_out in tests)
        if self.chosen_k:
            self.pipelines["knn"].set_params(model__n_neighbors=self.chosen_k[len(self.chosen_k) // 2])

    def _fold(self, held_out: np.ndarray) -> Fold:
        trained = Trained(self.examples, self.pipelines, np.flatnonzero(~held_out))
        x = trained.prepared(self.examples.frame[held_out])
        return Fold(np.flatnonzero(held_out), trained, {name: trained.predict(name, x) for name in self.names})

    @property
    def chosen_k(self) -> list[int]:
        """In each fold, sorted."""
        return sorted(fold.trained.models["knn"].n_neighbors for fold in self.folds if "knn" in fold.trained.models)

    @cached_property
    def tested(self) -> np.ndarray:
        return np.concatenate([fold.tested for fold in self.folds])

    @cached_property
    def variance(self) -> float:
        """R² in every fold is taken against the same variance, so that the folds average to the whole."""
        return float(self.study.y[self.tested].var())

    def pooled(self, name: ModelName) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The actual values, predictions and weights of all rows that were held out."""
        predicted = np.concatenate([fold.predicted[name] for fold in self.folds])
        return self.study.y[self.tested], predicted, self.study.weights[self.tested]

    def by_row(self, name: ModelName) -> np.ndarray:
        """The predictions in the order of the study, where every row was held out once."""
        return self.pooled(name)[1][np.argsort(self.tested)]

    def main_score(self, name: ModelName, folds: int | None = None) -> float:
        """The mean over the folds, or the first few."""
        y, weights, variance = self.study.y, self.study.weights, self.study.y.var()
        return scores.mean_of(
            [scores.main_score(y[f.tested], f.predicted[name], weights[f.tested], variance) for f in self.folds[:folds]]
        )

    def without(self, columns: Collection[Column], name: ModelName, folds: int) -> "Validation":
        """One model, refitted on the first few folds."""
        rest = [column for column in self.columns if column not in columns]
        return Validation(self.study, rest, self._tests[:folds], name)

    def metrics(self, name: ModelName) -> tuple[dict[str, float | None], dict[str, float | None]]:
        """With their spread. Probabilities from different folds are not comparable, so areas are averaged."""
        y, weights = self.study.y, self.study.weights
        parts = [(y[fold.tested], fold.predicted[name], weights[fold.tested]) for fold in self.folds]
        if self.study.outcome.classes:
            by_fold = [class_metrics(*part) for part in parts]
            areas = {area: scores.mean_of([fold[area] for fold in by_fold]) for area in ("roc_auc", "pr_auc")}
            overall = areas | _rates(confusion(*self.pooled(name)))
        else:
            by_fold = [_errors(*part[:2], self.variance) for part in parts]
            overall = _errors(*self.pooled(name)[:2], self.variance)
        return dict(overall), {metric: scores.spread_of([fold[metric] for fold in by_fold]) for metric in overall}


def _errors(y: np.ndarray, predicted: np.ndarray, variance: float) -> dict[str, float]:
    mse, mae = float(np.square(y - predicted).mean()), float(np.abs(y - predicted).mean())
    return {"r2": 1 - mse / variance, "rmse": mse**0.5, "mse": mse, "mae": mae}


def class_metrics(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    precisions = [
        scores.average_precision(probabilities[:, at], weights * (y == at), weights * (y != at))
        for at in scores.scored_classes(y, probabilities)
    ]
    return {
        "roc_auc": scores.main_score(y, probabilities, weights),
        "pr_auc": scores.mean_of(precisions),
        **_rates(confusion(y, probabilities, weights)),
    }


def confusion(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    classes = probabilities.shape[1]
    return crosstab(y, probabilities.argmax(axis=1), (classes, classes), weights)


def _rates(matrix: np.ndarray) -> dict[str, float]:
    """Precision, recall and F1 are those of the positive class, or else the mean over the classes."""
    right, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    reported = [1] if len(matrix) == 2 else actual > 0
    precision, recall, f1 = (right / np.where(of > 0, of, 1) for of in (called, actual, (actual + called) / 2))
    return {
        "accuracy": float(right.sum() / matrix.sum()),
        "balanced_accuracy": scores.mean_of(recall[actual > 0]),
        "precision": scores.mean_of(precision[reported]),
        "recall": scores.mean_of(recall[reported]),
        "f1": scores.mean_of(f1[reported]),
    }
