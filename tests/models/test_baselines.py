import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn import metrics as reference

import reportgen
from reportgen.models.folds import FOLDS, deal
from reportgen.models.validation import class_metrics


def baselines(columns, **options):
    models = reportgen.profile(pd.DataFrame(columns), target="y", **options).models
    return models, {model.name: model for model in models.baselines}


@pytest.mark.parametrize("classes", [2, 4])
def test_weighted_metrics_match_scikit_learn(random, classes):
    y, weights = random.integers(0, classes, 200), random.uniform(0.1, 3, 200)
    votes = random.integers(1, 4, (200, classes)) + np.eye(classes)[y]  # with ties
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    called, how = probabilities.argmax(axis=1), {"average": "binary" if classes == 2 else "macro"}
    ranked = (y, probabilities[:, 1]) if classes == 2 else (np.eye(classes)[y], probabilities)
    assert class_metrics(y, probabilities, weights) == pytest.approx(
        {
            "roc_auc": reference.roc_auc_score(*ranked, sample_weight=weights),
            "pr_auc": reference.average_precision_score(*ranked, sample_weight=weights),
            "accuracy": reference.accuracy_score(y, called, sample_weight=weights),
            "balanced_accuracy": reference.balanced_accuracy_score(y, called, sample_weight=weights),
            "precision": reference.precision_score(y, called, sample_weight=weights, **how),
            "recall": reference.recall_score(y, called, sample_weight=weights, **how),
            "f1": reference.f1_score(y, called, sample_weight=weights, **how),
        }
    )


def test_folds_share_out_classes_and_weighted_rows_but_not_groups():
    strata, rows = np.repeat([0, 1], [90, 10]), np.arange(100)
    assert np.bincount(deal(strata, rows, rows, 0)[strata == 1]).tolist() == [2] * FOLDS
    assert all(
        sorted(folds) == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4] for folds in deal(strata, rows, rows // 10, 0).reshape(10, 10)
    )
    assert not np.ptp(deal(strata, rows // 2, rows, 0).reshape(50, 2), axis=1).any()
    assert (deal(strata, rows, rows, 0) != deal(strata, rows, rows, 1)).any()


def test_regression_scores_reach_the_known_ceiling(random):
    x = random.normal(size=1_500)
    models, by_name = baselines({"x": x, "y": 2 * x + 2 * random.normal(size=1_500)})
    assert list(by_name) == ["dummy", "linear", "knn", "boosting"]
    # The noise has a standard deviation of 2, and so a mean absolute value of 2 √(2/π).
    assert by_name["linear"].metrics == pytest.approx({"r2": 0.5, "rmse": 2, "mse": 4, "mae": 1.596}, rel=0.1)
    assert by_name["dummy"].metrics["r2"] == pytest.approx(0, abs=0.01)
    assert 0 < by_name["linear"].spread["r2"] < 0.1
    assert models.error_by_k.y[0] > models.error_by_k.y[-1]


def test_a_shuffled_target_scores_at_chance_among_many_columns_and_levels(random):
    columns = {f"v{i}": random.normal(size=400) for i in range(150)} | {"shop": [f"s{i % 130}" for i in range(400)]}
    report = reportgen.profile(pd.DataFrame(columns | {"y": random.permutation([0, 1] * 200)}), target="y")
    assert [model.metrics["roc_auc"] for model in report.models.baselines] == pytest.approx([0.5] * 5, abs=0.1)
    assert "cannot be predicted" in report.target.summary


@pytest.mark.parametrize("identified", [False, True])
def test_repeats_cannot_be_recognised_across_folds(random, identified):
    people = pd.DataFrame({"a": random.normal(size=200), "b": random.normal(size=200), "y": random.random(200) < 0.5})
    visits = pd.concat([people] * 4)
    if identified:
        visits = visits.assign(patient_id=visits.index, a=visits["a"] + random.normal(0, 0.001, 800))
    models, by_name = baselines(visits.reset_index(drop=True))
    assert max(model.metrics["roc_auc"] for model in by_name.values()) < 0.63
    assert any("share a fold" in note for note in models.notes)


def test_weighted_rows_score_as_their_expansion():
    counts = {"group": ["a", "a", "b", "b"], "y": ["yes", "no", "yes", "no"], "n": [160, 40, 40, 160]}
    _, by_name = baselines(counts, weight="n")
    assert by_name["logistic"].metrics["accuracy"] == pytest.approx(0.8)
    assert by_name["boosting"].metrics["roc_auc"] == pytest.approx(0.8)


def test_a_topped_up_class_is_scored_at_its_true_share(random):
    x = random.normal(size=300_000)
    y = random.random(300_000) < 1 / (1 + np.exp(7 - x))
    report = reportgen.profile(pd.DataFrame({"x": x, "y": y}), target="y", memory="4MB")
    dummy, logistic, *_ = report.models.baselines
    assert (dummy.metrics["accuracy"], dummy.metrics["pr_auc"]) == pytest.approx((1 - y.mean(), y.mean()), rel=0.02)
    assert logistic.metrics["roc_auc"] == pytest.approx(0.76, abs=0.04)  # Φ(1/√2)
    assert [term.estimate for term in report.models.linear.coefficients] == pytest.approx([-7, 1], abs=0.2)
    assert report.fitted["logistic"].predict_proba(pd.DataFrame({"x": [0.0]}))[True][0] == pytest.approx(
        0.0009, rel=0.3
    )
    assert any("topped up" in limit for limit in report.dataset.limits)


def test_leaks_are_left_out_and_scored_beside(random):
    y = random.random(300) < 0.5
    remarks = [f"the customer wrote letter {i} to say why they left" if left else None for i, left in enumerate(y)]
    _, by_name = baselines({"x": random.normal(size=300), "comment": remarks, "y": y})
    assert by_name["logistic"].metrics["roc_auc"] < 0.62
    assert by_name["logistic"].with_leaks["roc_auc"] == 1


def test_a_time_axis_adds_a_forward_score(random):
    day, x = pd.date_range("2021-01-01", periods=400), random.normal(size=400)
    models, by_name = baselines({"day": day, "x": x, "y": np.arange(400) / 20 + x + random.normal(size=400)})
    assert "before 2021-10-27" in models.forward_note
    assert by_name["boosting"].forward["r2"] < 0 < 0.9 < by_name["boosting"].metrics["r2"]  # trees cannot extrapolate
    assert not baselines({"x": x, "y": x + random.normal(size=400)})[0].forward_note


def test_importance_and_the_troubles_of_knn(random):
    columns = {f"v{i}": random.normal(size=400) for i in range(25)}
    models, _ = baselines(columns | {"y": columns["v7"] + random.normal(size=400) > 1.5})
    assert models.importance[0].name == models.single_fit.column == models.boundary.columns[0] == "v7"
    assert models.importance[0].drop > 5 * models.importance[1].drop
    assert all(cause in models.notes[-1] for cause in ("imbalance", "irrelevant variables", "many dimensions"))
    assert np.sum(models.confusion.counts) == 400


def test_a_notebooks_settings_of_scikit_learn_change_nothing(penguins):
    def results():
        report = reportgen.profile(penguins, target="sex", clusters=3)
        return report.to_json(), report.fitted["knn"].predict(reportgen.read(penguins)).tolist()

    with config_context(transform_output="pandas"):
        with_frames = results()
    assert with_frames == results()


@pytest.mark.parametrize(("name", "wild"), [("x", 99_999.0), ("day", pd.Timestamp("2919-01-01"))])
def test_one_wild_value_does_not_decide_the_linear_model(random, name, wild):
    x, days = random.normal(size=1_000), random.integers(0, 900, 1_000)
    dates = (np.datetime64("2020-01-01") + days).astype("M8[s]")
    frame = pd.DataFrame({"x": x, "day": dates, "y": 2 * x + days / 260 + random.normal(size=1_000)})
    frame.loc[5, name] = wild
    models, by_name = baselines(frame)
    assert by_name["linear"].metrics["r2"] == pytest.approx(5 / 6, abs=0.04)  # variances of 4, 1 and 1
    assert by_name["linear"].forward["r2"] > 0.7
    assert f"far beyond the rest of “{name}” count as gaps" in " ".join(models.notes)
