import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import jarque_bera

import reportgen


def table(source, target="y", **options):
    linear = reportgen.profile(source, target=target, **options).models.linear
    return linear, {term.term: term for term in linear.coefficients}


@pytest.mark.parametrize("coding", ["numeric", "factors"])
def test_logistic_regression_of_the_heart_data_matches_r(shared, coding):
    expected = json.loads((shared / "data/r_reference.json").read_text())["sets"]["heart"]["glm"][coding]
    types = dict.fromkeys(["cp", "restecg", "slope", "thal"], "nominal" if coding == "factors" else "discrete")
    linear, terms = table(
        shared / "data/heart_cleveland.csv", "disease", derive={"disease": "num > 0"}, exclude=["num"], type=types
    )
    assert (linear.rows, linear.event, len(terms)) == (expected["n"], "true", len(expected["coefficients"]))
    assert linear.log_likelihood == pytest.approx(expected["log_likelihood"])
    for name, in_r in expected["coefficients"].items():
        term = terms[re.sub(r"factor\((\w+)\)(\d)", r"\1=\2.0", name.lower())]  # the file writes 2 as 2.0
        assert term.estimate == pytest.approx(in_r["estimate"], rel=1e-6)
        # R takes its standard errors from the step before its last.
        assert (term.std_error, term.p_value) == pytest.approx((in_r["se"], in_r["p"]), rel=1e-3)


def test_least_squares_and_its_checks_match_statsmodels(random):
    x, group = random.uniform(1, 9, 150), random.choice(["a", "b", "c"], 150, p=[0.2, 0.6, 0.2])
    frame = pd.DataFrame({"x": x, "group": group, "y": x**2 + 3 * (group == "a") + x * random.normal(size=150)})
    linear, terms = table(frame)
    design = pd.DataFrame({"(intercept)": 1.0, "x": x, "group=a": group == "a", "group=c": group == "c"}).astype(float)
    fit = sm.OLS(frame["y"], design).fit()
    for name, term in terms.items():
        expected = (fit.params[name], fit.bse[name], fit.pvalues[name], *fit.conf_int().loc[name])
        assert (term.estimate, term.std_error, term.p_value, term.low, term.high) == pytest.approx(expected)
    assert terms["group=a"].reference == "b"
    assert (linear.r2, linear.adjusted_r2) == pytest.approx((fit.rsquared, fit.rsquared_adj))
    assert [check.p_value for check in linear.checks] == pytest.approx(
        [
            float(linear_reset(fit, 3, use_f=True).pvalue),
            het_breuschpagan(fit.resid, design)[1],
            jarque_bera(fit.resid)[1],
        ],
        rel=1e-5,
        abs=0,
    )
    assert not linear.checks[0].holds
    assert linear.sentences[0].startswith(f"Each 1 more in “x” goes with {fit.params['x']:.3g} more in “y”")


def test_well_behaved_residuals_pass_every_check(random):
    x = random.normal(size=300)
    linear, _ = table(pd.DataFrame({"x": x, "y": x + random.normal(size=300)}))
    assert [check.holds for check in linear.checks] == [True] * 3


def test_six_rows_are_enough_for_a_line():
    # By hand: Sxy = 15.5 and Sxx = 17.5.
    _, terms = table(pd.DataFrame({"x": np.arange(6) + 0.5, "y": np.array([1, 3, 2, 5, 4, 6]) + 0.5}))
    assert terms["x"].estimate == pytest.approx(15.5 / 17.5)


def test_rank_is_judged_on_scaled_columns(random):
    a, b, c = random.normal(size=(3, 100))
    frame = pd.DataFrame({"a": a, "b": b, "total": a + b, "tiny": c * 1e-12, "y": a + c + random.normal(size=100)})
    linear, terms = table(frame)
    assert list(linear.left_out) == ["b"]
    assert terms["tiny"].estimate == pytest.approx(1e12, rel=0.3)


def test_a_level_that_other_terms_fix_has_no_numbers(random):
    town = random.integers(0, 6, 200)
    columns = {"town": np.array(list("abcdef"))[town], "coast": np.where(town < 2, "yes", "no")}
    linear, terms = table(pd.DataFrame(columns | {"y": town + random.normal(0, 2, 200)}))
    assert terms["coast=yes"].estimate is None
    assert "rank deficiency" in " ".join(linear.notes)


def test_a_level_with_one_class_is_explained_and_spares_the_other_terms(random):
    x, group = random.normal(size=300), random.choice(["usual", "sure"], 300, p=[0.9, 0.1])
    frame = pd.DataFrame({"x": x, "group": group, "y": (x + random.logistic(size=300) > 0) | (group == "sure")})
    linear, terms = table(frame)
    usual = frame[group == "usual"]
    limit = sm.Logit(usual["y"], sm.add_constant(usual["x"])).fit(disp=False)
    assert (terms["group=sure"].estimate, terms["group=sure"].problem) == (None, "separates the classes")
    assert (terms["x"].estimate, terms["x"].std_error) == pytest.approx((limit.params["x"], limit.bse["x"]), rel=1e-5)
    assert terms["x"].odds_ratio == pytest.approx(np.exp(limit.params["x"]), rel=1e-5)
    assert "separation" in " ".join(linear.notes)


def test_complete_separation_prints_no_numbers(random):
    a, b = random.normal(size=(2, 200))
    models = reportgen.profile(pd.DataFrame({"a": a, "b": b, "y": a + b > 0}), target="y").models
    assert models.linear is None
    assert "separate" in models.linear_note


def test_a_leak_is_left_out_of_the_fit(random):
    x, score = random.normal(size=(2, 200))
    score += x
    linear, terms = table(pd.DataFrame({"x": x, "score": score, "y": score > 0}))
    assert linear.left_out == {"score": "a suspected leak"}
    assert terms["x"].estimate == pytest.approx(sm.Logit(score > 0, sm.add_constant(x)).fit(disp=False).params[1])


def test_the_weakest_part_of_a_near_identity_is_left_out(random):
    ground, upper = random.integers(40, 200, (2, 400))
    area = ground + upper + np.where(np.arange(400) < 6, 30, 0)
    frame = pd.DataFrame({"ground": ground, "upper": upper, "area": area})
    frame["y"] = 3 * area + ground + random.normal(0, 90, 400)
    linear, terms = table(frame)
    assert list(linear.left_out) == ["upper"]
    assert terms["area"].estimate == pytest.approx(3, abs=0.3)
    assert "“area”" in linear.sentences[0]


def test_overlapping_terms_are_flagged_with_the_vif_of_statsmodels(random):
    a, b, c = random.normal(size=(3, 400))
    frame = pd.DataFrame({"a": a, "near": a + b / 5, "c": c})
    report = reportgen.profile(frame.assign(y=3 * a + c + random.normal(size=400)), target="y")
    expected = [variance_inflation_factor(sm.add_constant(frame).to_numpy(), at) for at in (1, 2, 3)]
    assert [term.inflation for term in report.models.linear.coefficients[1:]] == pytest.approx(expected)
    assert "near (overlaps)" in report.to_html()


def test_a_spread_that_grows_with_an_idle_variable_fails_its_check(random):
    x, idle = random.normal(size=600), random.uniform(0.2, 3, 600)
    linear, _ = table(pd.DataFrame({"x": x, "idle": idle, "y": 3 * x + idle * random.normal(size=600)}))
    assert not linear.checks[1].holds


def test_the_residual_plots_reach_the_furthest_row(random):
    x = random.normal(size=900)
    y = x + random.normal(size=900) - 40 * (np.arange(900) == 5)
    linear, _ = table(pd.DataFrame({"x": x, "y": y}))
    residuals = sm.OLS(y, sm.add_constant(x)).fit().resid
    assert linear.residuals.y_range == pytest.approx((residuals.min(), residuals.max()))
    assert linear.quantiles.y[0] == pytest.approx(residuals.min() / residuals.std(), abs=0.01)


def test_a_predictor_that_would_cost_most_rows_is_named(random):
    x, sparse, y = random.normal(size=(3, 200))
    sparse[50:], x[:10] = np.nan, np.nan
    linear, terms = table(pd.DataFrame({"x": x, "sparse": sparse, "y": y}))
    assert (linear.rows, list(terms)) == (190, ["(intercept)", "x"])
    assert linear.left_out == {"sparse": "missing in 75% of rows"}


def test_a_small_group_of_people_has_no_coefficient():
    teams = ["board"] * 5 + ["sales", "stores"] * 100
    pay = np.random.default_rng(0).normal(40_000, 4_000, 205) + 200_000 * (np.array(teams) == "board")
    staff = pd.DataFrame({"employee_id": np.arange(1_000, 1_205), "team": teams, "salary": pay.round()})
    by_level = {term.level: term for term in reportgen.profile(staff, target="salary").models.linear.coefficients}
    assert (by_level["board"].estimate, by_level["board"].problem) == (None, "too few rows")


@pytest.mark.parametrize("grades", [(0, 1, 1), (1, 2, 3)])
def test_a_small_group_of_people_is_not_the_reference(grades):
    grade = np.repeat(grades, [4, 100, 100])
    pay = (np.random.default_rng(0).normal(40_000, 4_000, 204) + 200_000 * (grade == grades[0])).round()
    staff = pd.DataFrame({"employee_id": np.arange(1_000, 1_204), "grade": grade, "salary": pay})
    linear, terms = table(staff, "salary", type={"grade": "nominal"})
    assert terms["(intercept)"].estimate == pytest.approx(pay[grade == grades[1]].mean())
    assert [term.level for term in linear.coefficients if term.estimate is None] == [str(grades[0])]
