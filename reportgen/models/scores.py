"""Scores without scikit-learn: the audit needs them under --no-models, and so often that its checks would dominate."""

import numpy as np


def roc_auc(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> float:
    """An item may hold weight of both kinds, as a bin does. NaN without both kinds."""
    hits, misses = _by_falling_score(scores, positives, negatives)
    pairs = hits.sum() * misses.sum()
    return float(misses @ (np.cumsum(hits) - hits / 2) / pairs) if pairs > 0 else np.nan


def average_precision(scores: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> float:
    """The precision at each distinct score, averaged over the positives."""
    hits, misses = _by_falling_score(scores, positives, negatives)
    return float(hits @ (np.cumsum(hits) / np.cumsum(hits + misses)) / hits.sum())


def _by_falling_score(scores: np.ndarray, *weights: np.ndarray) -> list[np.ndarray]:
    _, place = np.unique(-scores, return_inverse=True)
    return [np.bincount(place, some) for some in weights]


def scored_classes(y: np.ndarray, probabilities: np.ndarray) -> list[int]:
    """Those to set against the rest: the positive class, or each of several that occurs."""
    classes = probabilities.shape[1]
    return [position for position in ([1] if classes == 2 else range(classes)) if 0 < np.sum(y == position) < len(y)]


def main_score(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray, variance: float = np.nan) -> float:
    """R² for a vector of numbers, ROC-AUC for a matrix of probabilities."""
    if predicted.ndim == 1:
        return float(1 - np.mean((y - predicted) ** 2) / variance)
    classes = scored_classes(y, predicted)
    return mean_of([roc_auc(predicted[:, at], weights * (y == at), weights * (y != at)) for at in classes])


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
