import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import reportgen


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def as_frame(matrix):
    return pd.DataFrame(matrix.values, matrix.columns, matrix.columns, dtype=float)


def reference_vif(frame, name):
    return 1 / (1 - sm.OLS(frame[name], sm.add_constant(frame.drop(columns=name))).fit().rsquared)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_correlations_are_pairwise_complete(rng, method):
    frame = pd.DataFrame((rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4))).round(1), columns=list("abcd"))
    frame = frame.mask(rng.random(frame.shape) < [0, 0.2, 0.3, 0.1])
    found = as_frame(getattr(reportgen.profile(frame).associations, method))
    pd.testing.assert_frame_equal(found, frame.corr(method))


def test_a_pair_with_few_shared_rows_or_constant_on_them_has_no_value(rng):
    frame = pd.DataFrame(rng.normal(size=(40, 3)), columns=list("abc"))
    frame.loc[20:, "a"] = frame.loc[:17, "b"] = np.nan
    frame.loc[:19, "c"] = 0.1
    found = reportgen.profile(frame).associations
    for matrix in (as_frame(found.pearson), as_frame(found.spearman)):
        assert matrix.loc["a", ["b", "c"]].isna().all()
        assert matrix.notna().loc["b", "c"]


def test_cramers_v_is_bias_corrected_and_the_ratio_is_that_of_anova(rng):
    first = rng.choice(list("xyz"), 300)
    second = np.where(rng.random(300) < 0.4, first, rng.choice(list("wxyz"), 300))
    frame = pd.DataFrame({"a": first, "b": second, "n": rng.normal(size=300) + (first == "x")})
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    found = reportgen.profile(frame).associations

    table = pd.crosstab(frame.a, frame.b)
    n = table.to_numpy().sum()
    phi2 = stats.chi2_contingency(table, correction=False).statistic / n - 2 * 3 / (n - 1)
    assert as_frame(found.cramers_v).loc["a", "b"] == pytest.approx((phi2 / (2 - 4 / (n - 1))) ** 0.5)
    fit = sm.formula.ols("n ~ a", frame).fit()
    assert found.correlation_ratio["a"]["n"] == pytest.approx(fit.rsquared**0.5)
    assert {pair.columns: pair.rows for pair in found.pairs}["a", "b"] == n


def test_the_heatmap_puts_related_variables_side_by_side(rng):
    hidden = rng.normal(size=(300, 2))
    frame = pd.DataFrame({f"{'pq'[i % 2]}{i}": hidden[:, i % 2] + rng.normal(size=300) for i in range(6)})
    assert "".join(name[0] for name in reportgen.profile(frame).associations.heatmap.columns) in ("pppqqq", "qqqppp")


def test_vif_is_infinite_only_for_the_columns_that_others_fix(rng):
    frame = pd.DataFrame(rng.normal(size=(80, 3)), columns=list("abd"))
    frame["d"] += frame.a
    vif = reportgen.profile(frame.assign(c=frame.a + frame.b)).associations.vif
    assert vif == {"a": None, "b": None, "c": None, "d": pytest.approx(reference_vif(frame, "d"))}


def test_vif_gives_up_a_mostly_missing_column_rather_than_the_rows(rng):
    frame = pd.DataFrame(rng.normal(size=(100, 3)) @ rng.normal(size=(3, 3)), columns=list("abc"))
    found = reportgen.profile(frame.assign(sparse=pd.Series(rng.normal(size=12)))).associations
    assert found.vif == pytest.approx({name: reference_vif(frame, name) for name in frame})
    assert "sparse" in found.vif_note


def test_vif_is_explained_away_with_more_columns_than_rows(rng):
    found = reportgen.profile(pd.DataFrame(rng.normal(size=(12, 30))).add_prefix("m")).associations
    assert found.vif == {}
    assert "12 complete rows" in found.vif_note


def test_a_very_wide_table_is_screened_and_keeps_its_strong_pair(rng):
    frame = pd.DataFrame(rng.normal(size=(120, 700))).add_prefix("m")
    frame["m699"] = frame.m3 + rng.normal(size=120) / 2
    report = reportgen.profile(frame)
    assert report.associations.pairs[0].columns == ("m3", "m699")
    assert report.associations.pairs[0].value == pytest.approx(frame.m3.corr(frame.m699))
    assert len(report.associations.pearson.columns) == 150
    assert any("600 of the 700" in limit for limit in report.dataset.limits)
