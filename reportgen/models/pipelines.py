"""The baselines as plain scikit-learn pipelines: the same for the report, for `report.pipeline` and for `--script`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from reportgen.facts.suspects import reaches
from reportgen.models.study import MOST_DUMMIES, MOST_TERMS, Study, is_number
from reportgen.report.audit import ModelName
from reportgen.stats.linear import NEGLIGIBLE
from reportgen.structure.time_axis import DAY
from reportgen.table.column import Column, names_of

_FEWEST_PER_DUMMY = 3
_SINGLE_PRECISION = (1e-15, 1e15)  # the spreads of a target that boosting's gradients can hold


def as_days(dates: pd.DataFrame) -> pd.DataFrame:
    """Days since 1970, with NaN for a gap."""
    start = pd.Timestamp("1970-01-01", tz="UTC").as_unit("s")  # nanoseconds would not reach the year 9999
    since = {name: pd.to_datetime(dates[name], utc=True, cache=False) - start for name in dates}
    return pd.DataFrame({name: spans.dt.total_seconds() / 86_400 for name, spans in since.items()})


def as_hours(times: pd.DataFrame) -> pd.DataFrame:
    """Hours since midnight, with NaN for a gap."""
    return times.astype(str).apply(pd.to_timedelta, errors="coerce") / pd.Timedelta(hours=1)


def as_finite(numbers: pd.DataFrame) -> pd.DataFrame:
    """An infinite value counts as a gap."""
    return numbers.astype(float).replace([float("inf"), float("-inf")], float("nan"))


def within(numbers: pd.DataFrame, lowest: dict[str, float], highest: dict[str, float]) -> pd.DataFrame:
    """One wild value would decide a linear model, so it counts as a gap."""
    bounded = {
        name: cells.where(cells.between(lowest.get(name, float("-inf")), highest.get(name, float("inf"))))
        for name, cells in numbers.astype(float).items()
    }
    return pd.DataFrame(bounded)


def as_text(labels: pd.DataFrame) -> pd.DataFrame:
    """An encoder refuses an infinite number, even as a label."""
    return labels.astype(str)


def pipelines(study: Study, columns: Sequence[Column]) -> dict[ModelName, Pipeline]:
    """Unfitted. They differ only in their last step."""
    steps = [("prepare", ColumnTransformer(_transformers(study, columns), sparse_threshold=0))]
    terms = sum(1 if is_number(c) or c.distinct > MOST_DUMMIES else c.distinct for c in columns)
    if terms > MOST_TERMS:
        steps.append(("select", SelectKBest(f_classif if study.outcome.classes else f_regression, k=MOST_TERMS)))
    models = _classifiers(study) if study.outcome.classes else _regressors(study, min(terms, MOST_TERMS))
    return {name: Pipeline([*steps, ("model", model)]) for name, model in models.items()}


def _transformers(study: Study, columns: Sequence[Column]) -> list[tuple[str, Any, list[str]]]:
    dates = [column for column in columns if column.is_date]
    times = [column for column in columns if is_number(column) and column.reading.clock]
    numbers = [column for column in columns if column.is_numeric]
    labels = [column for column in columns if not is_number(column)]
    many = [column for column in labels if column.distinct > MOST_DUMMIES and not column.private]
    gappy = [column for column in numbers + dates + times if column.missing >= _FEWEST_PER_DUMMY]

    def scaled(*first: FunctionTransformer) -> Pipeline:
        return make_pipeline(*first, SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())

    dummies = OneHotEncoder(handle_unknown="ignore", min_frequency=_FEWEST_PER_DUMMY, sparse_output=False)
    means = TargetEncoder(
        target_type="auto" if study.outcome.classes else "continuous",
        cv=KFold(shuffle=True, random_state=study.seed),
    )
    finite = [FunctionTransformer(as_finite)] if _any_infinite(numbers) else []
    parts = [
        ("numbers", scaled(*finite, *_bounded(study, numbers)), numbers),
        ("dates", scaled(FunctionTransformer(as_days), *_bounded(study, dates, unit=DAY)), dates),
        ("times", scaled(FunctionTransformer(as_hours)), times),
        ("gaps", FunctionTransformer(pd.isna), gappy),
        (
            "categories",
            make_pipeline(FunctionTransformer(as_text), dummies) if _any_infinite(labels) else dummies,
            [column for column in labels if column not in many],
        ),
        ("many_levels", make_pipeline(means, StandardScaler()), many),
    ]
    return [(name, transformer, names_of(chosen)) for name, transformer, chosen in parts if chosen]


def _bounded(study: Study, columns: Sequence[Column], unit: float = 1) -> list[FunctionTransformer]:
    bounds = {column.name: reach for column in columns if (reach := reaches(study.table).get(column))}
    lowest = {name: low / unit for name, (low, _) in bounds.items() if np.isfinite(low)}
    highest = {name: high / unit for name, (_, high) in bounds.items() if np.isfinite(high)}
    return [FunctionTransformer(within, kw_args={"lowest": lowest, "highest": highest})] if bounds else []


def _any_infinite(columns: Sequence[Column]) -> bool:
    values = (column.counts["value"] for column in columns if not column.private)
    return any(some.dtype.is_float() and some.is_infinite().any() for some in values)


def _regressors(study: Study, terms: int) -> dict[ModelName, Any]:
    rows = len(study) * 0.8
    is_plain = rows >= 10 * terms or (terms <= 10 and rows >= 2 * terms)
    boosting = HistGradientBoostingRegressor(**_boosting_settings(study))
    if not _SINGLE_PRECISION[0] < study.y.std() < _SINGLE_PRECISION[1]:
        boosting = TransformedTargetRegressor(boosting, transformer=StandardScaler())
    return {
        "dummy": DummyRegressor(),
        "linear": LinearRegression(tol=NEGLIGIBLE) if is_plain else RidgeCV([10.0**power for power in range(-4, 5)]),
        "knn": KNeighborsRegressor(algorithm="brute"),
        "boosting": boosting,
    }


def _classifiers(study: Study) -> dict[ModelName, Any]:
    return {
        "dummy": DummyClassifier(),
        "logistic": LogisticRegression(max_iter=300, tol=1e-3),
        "knn": KNeighborsClassifier(algorithm="brute"),
        "naive_bayes": GaussianNB(var_smoothing=0.05),  # or a rare level's flag would outvote everything else
        "boosting": HistGradientBoostingClassifier(**_boosting_settings(study)),
    }


def _boosting_settings(study: Study) -> dict[str, Any]:
    rows, classes = len(study) * 4 // 5, len(study.outcome.classes)
    rounds = 36 if classes <= 2 else 18 if classes <= 10 else 15
    rarest = np.unique(study.y, return_counts=True)[1].min() * 4 // 5 if classes else rows
    return {
        "max_iter": rounds,
        "learning_rate": min(round((6 if rows < 1_000 else 9) / rounds, 2), 0.4),
        "max_leaf_nodes": int(np.clip(rows // 150, 4, 12)),
        "min_samples_leaf": int(np.clip(min(rows // 15, rarest), 2, 20)),
        "max_bins": 63,
        "l2_regularization": 1.0,
        "early_stopping": False,
        "random_state": study.seed,
    }
