"""Whether the residuals of a least-squares fit are as its intervals assume. A check fails on size and on evidence."""

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.report.audit import Check, Linear
from reportgen.report.charts import Line
from reportgen.stats.bins import drawn_range, grid
from reportgen.stats.linear import least_squares, standardised
from reportgen.stats.pvalues import chi2_p, explained_p
from reportgen.wording import fixed, percent

_FEWEST_TO_SPARE = 8
_MOST_QUANTILES = 81
_UNEVEN = 1.3  # times the spread
_LEVEL = 0.01


def add_checks(table: Linear, y: np.ndarray, fitted: np.ndarray, terms: np.ndarray, freedom: int) -> None:
    residuals = y - fitted
    table.residuals = grid(fitted, residuals, ranges=(whole_range(fitted), whole_range(residuals)))
    if freedom < _FEWEST_TO_SPARE or not fitted.std() > 0:
        table.notes.append("There are too few rows to check the residuals.")
        return
    residuals, fitted = residuals / residuals.std(), (fitted - fitted.mean()) / fitted.std()
    reach = -ndtri(0.5 / len(y))
    expected = np.linspace(-reach, reach, min(len(y), _MOST_QUANTILES))  # even steps, as the tails are the point
    observed = np.quantile(residuals, ndtr(expected), method="hazen")
    table.quantiles = Line(x=expected.round(3).tolist(), y=observed.round(2).tolist())
    design = standardised(terms.T)
    table.checks = [_linearity(residuals, fitted, design, freedom), _variance(residuals, design), _normality(residuals)]


def whole_range(values: np.ndarray) -> tuple[float, float]:
    """For a figure that exists to show the extremes."""
    low, high = float(values.min()), float(values.max())
    return (low, high) if low < high else drawn_range(values)


def _linearity(residuals: np.ndarray, fitted: np.ndarray, terms: np.ndarray, freedom: int) -> Check:
    """Ramsey's RESET, with the square and cube of the fitted values."""
    design = np.vstack([terms, standardised(np.array([fitted**2, fitted**3]))])
    curved = least_squares(design, residuals)
    added, share = curved.rank - (len(fitted) - freedom - 1), 1 - float(curved.residuals.var())
    p_value = explained_p(share, added, freedom - added)
    if p_value >= _LEVEL or share < 0.02:
        return Check(name="linearity", holds=True, p_value=p_value, sentence="The residuals show no bend that matters.")
    sentence = (
        f"The residuals bend: a curve would explain {percent(share)} of what is left. "
        "Transform the target or the predictors, or add squared terms."
    )
    return Check(name="linearity", holds=False, p_value=p_value, sentence=sentence)


def _variance(residuals: np.ndarray, terms: np.ndarray) -> Check:
    """Koenker's form of the Breusch-Pagan test, on all the terms."""
    squares = residuals**2 - np.mean(residuals**2)
    fit = least_squares(terms, squares)
    p_value = chi2_p(len(squares) * (1 - fit.residuals.var() / squares.var()), fit.rank)
    # Many terms sort the rows by chance as well, so each half is sorted by what the other half shows.
    expected, odd = np.empty(len(squares)), np.arange(len(squares)) % 2 == 1
    for half in (odd, ~odd):
        learned = least_squares(terms[:, ~half], np.abs(residuals[~half]) - np.abs(residuals).mean())
        expected[half] = learned.coefficients @ terms[:, half]
    low, _, high = (np.sqrt(np.mean(part**2)) for part in np.array_split(residuals[np.argsort(expected)], 3))
    ratio = high / max(low, 1e-9)
    if p_value >= _LEVEL or ratio < _UNEVEN:
        seen = "is much the same throughout" if p_value >= _LEVEL else "varies, but too little to matter"
        return Check(name="constant_variance", holds=True, p_value=p_value, sentence=f"Their spread {seen}.")
    sentence = (
        f"Their spread depends on the variables: it is {fixed(ratio, 1)} times as large in one third of the rows as in "
        "another, so the intervals are unreliable. Transform the target, or use robust standard errors."
    )
    return Check(name="constant_variance", holds=False, p_value=p_value, sentence=sentence)


def _normality(residuals: np.ndarray) -> Check:
    """The Jarque-Bera test."""
    skewness, kurtosis = float(np.mean(residuals**3)), float(np.mean(residuals**4)) - 3
    p_value = chi2_p(len(residuals) * (skewness**2 + kurtosis**2 / 4) / 6, 2)
    if p_value >= _LEVEL or (abs(skewness) < 0.5 and abs(kurtosis) < 1):
        return Check(name="normality", holds=True, p_value=p_value, sentence="They are close to a bell shape.")
    harm = "that matters for predicting single rows" if len(residuals) > 200 else "the p-values are only rough"
    sentence = (
        f"They are not bell-shaped (skewness {fixed(skewness, 1)}, excess kurtosis {fixed(kurtosis, 1)}); {harm}."
    )
    return Check(name="normality", holds=False, p_value=p_value, sentence=sentence)
