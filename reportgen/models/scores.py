"""Scores of predictions, in which each row has a weight."""

import numpy as np


def _by_score(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each kind at each distinct score, highest first."""
    _, place = np.unique(-scores, return_inverse=True)
    return np.bincount(place, positives), np.bincount(place, negatives)


def roc_auc(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> float:
    """An item may hold weight of both kinds, as a bin does. NaN without both kinds."""
    hits, misses = _by_score(scores, positives, negatives)
    pairs = hits.sum() * misses.sum()
    return float(misses @ (np.cumsum(hits) - hits / 2) / pairs) if pairs > 0 else np.nan


def average_precision(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> float:
    hits, misses = _by_score(scores, positives, negatives)
    return float(hits @ (np.cumsum(hits) / np.cumsum(hits + misses)) / hits.sum()) if hits.any() else np.nan


def roc_curve(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The true positive rate at these false positive rates."""
    hits, misses = (np.cumsum([0, *part]) / part.sum() for part in _by_score(scores, positives, negatives))
    return np.interp(at, misses, hits)


def one_against_rest(
    y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The arguments of `roc_auc` for the positive class, or for each of several classes that occurs."""
    classes = probabilities.shape[1]
    return [
        (probabilities[:, position], weights * (y == position), weights * (y != position))
        for position in ([1] if classes == 2 else range(classes))
        if 0 < np.count_nonzero(y == position) < len(y)
    ]


def confusion(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    classes = probabilities.shape[1]
    return np.bincount(y * classes + probabilities.argmax(axis=1), weights, classes**2).reshape(classes, classes)


def main_score(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray, variance: float) -> float:
    """R² for a vector of numbers, ROC-AUC for a matrix of probabilities."""
    if predicted.ndim == 1:
        return float(1 - np.mean((y - predicted) ** 2) / variance)
    return mean_of([roc_auc(*sides) for sides in one_against_rest(y, predicted, weights)])


def metrics(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray, variance: float) -> dict[str, float]:
    """Precision, recall and F1 are those of the positive class, or else the mean over the classes."""
    main = main_score(y, predicted, weights, variance)
    if predicted.ndim == 1:
        mse = float(np.mean((y - predicted) ** 2))
        return {"r2": main, "rmse": mse**0.5, "mse": mse, "mae": float(np.abs(y - predicted).mean())}
    matrix = confusion(y, predicted, weights)
    right, actual, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    reported = [1] if len(matrix) == 2 else actual > 0

    def share(of: np.ndarray) -> np.ndarray:
        return right / np.where(of > 0, of, 1)

    return {
        "roc_auc": main,
        "pr_auc": mean_of([average_precision(*sides) for sides in one_against_rest(y, predicted, weights)]),
        "accuracy": float(right.sum() / matrix.sum()),
        "balanced_accuracy": mean_of(share(actual)[actual > 0]),
        "precision": mean_of(share(called)[reported]),
        "recall": mean_of(share(actual)[reported]),
        "f1": mean_of(share((actual + called) / 2)[reported]),
    }


def mean_of(values: list[float] | np.ndarray) -> float:
    """Of those that are defined."""
    defined = np.asarray(values)[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else np.nan


def spread_of(values: list[float] | np.ndarray) -> float:
    defined = np.asarray(values)[np.isfinite(values)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else 0.0


def chance_error(sizes: np.ndarray) -> float:
    """The standard error of a ROC-AUC that is due to chance, with classes of these sizes."""
    sizes = sizes[sizes > 0]
    variances = (sizes.sum() + 1) / (12 * sizes * np.maximum(sizes.sum() - sizes, 1))
    return float(np.sqrt(variances.mean() / max(len(sizes) - 1, 1)))
