import numpy as np
import pytest
from findings.planting import clean, found, only
from scipy import stats

from reportgen.findings.transforms import yeo_johnson
from reportgen.stats.value_counts import ValueCounts


@pytest.mark.parametrize(
    ("name", "draw", "function"),
    [
        ("log", lambda rng: rng.lognormal(3, 1, 500), np.log),
        ("log1p", lambda rng: np.append(np.floor(rng.lognormal(2, 1, 499)), 0), np.log1p),
    ],
)
def test_the_transformation_and_the_skewness_on_both_sides(name, draw, function):
    values = draw(np.random.default_rng(3))
    [finding] = found(clean() | {"v": values}, "skew")
    evidence = finding.evidence["items"][0]
    assert evidence["transformation"] == name
    assert evidence["skewness"] == pytest.approx(stats.skew(values, bias=False))
    assert evidence["skewness_after"] == pytest.approx(stats.skew(function(values), bias=False))
    _, after, diagonal = finding.chart.lines
    assert diagonal.reference
    assert np.corrcoef(after.x, after.y)[0, 1] > 0.99


def test_a_mean_without_suspects_says_so():
    values = np.random.default_rng(3).lognormal(0, 1, 500)
    values[:5] = 1e6
    [finding] = found(clean() | {"v": values}, "skew")
    assert f"is {values[5:].mean():.2f} and" in finding.why
    assert finding.why.endswith("(in the 495 rows without suspect values).")


def test_negative_values_get_yeo_johnson_at_the_likeliest_power():
    values = np.random.default_rng(0).lognormal(3, 0.8, 2000) - 15
    evidence = only(clean(2000) | {"v": values}).evidence["items"][0]
    power = float(evidence["transformation"].rpartition(" ")[2].replace("−", "-"))
    assert power == pytest.approx(stats.yeojohnson_normmax(values), abs=0.1)
    after = stats.skew(stats.yeojohnson(values, power), bias=False)
    assert evidence["skewness_after"] == pytest.approx(after)


@pytest.mark.parametrize("power", [-1, 0, 0.5, 2, 3])
def test_yeo_johnson(power):
    values = np.array([-40, -1, 0, 0.3, 25])
    assert yeo_johnson(values, np.array(power)) == pytest.approx(stats.yeojohnson(values, power))


def test_condensing_keeps_the_moments():
    values = np.sort(np.random.default_rng(0).lognormal(0, 1.5, 300_000))
    every = ValueCounts(values, np.ones(len(values), int))
    assert (every.mean, every.std) == pytest.approx((values.mean(), values.std(ddof=1)), rel=1e-4)
    assert every.skewness == pytest.approx(stats.skew(values, bias=False), rel=1e-4)


def test_many_skewed_columns_are_one_finding_and_the_threshold_is_honoured():
    rng = np.random.default_rng(0)
    table = {f"v{number}": rng.gamma(1, 10, 2000) for number in range(12)}  # skewness 2
    assert len(only(table).columns) == 12
    assert not found(table, "skew", thresholds={"skew": 3})


def test_a_few_far_values_are_outliers_and_not_a_tail():
    table = clean(200)
    table["b"][:4] = [115, 128, 140, 155]
    finding = only(table)
    assert finding.kind == "outliers"
    assert finding.evidence["items"][0]["std_with"] == pytest.approx(table["b"].std(ddof=1))


def test_two_peaks_and_the_category_behind_them():
    table = clean()
    table["b"] = table["b"] + 50 * (table["g"] == "east")
    finding = only(table)
    assert (finding.kind, finding.columns) == ("multimodal", ["b", "g"])
    assert finding.evidence["items"][0]["peaks"] == pytest.approx([70, 120], abs=6)
    del table["g"]
    assert only(table).evidence["items"][0]["explained_by"] is None


def test_rounding_repeats_and_drift_make_no_peaks():
    rng = np.random.default_rng(0)
    ages = rng.normal(45, 12, 3000).round()
    table = {
        "heaped": np.where(rng.random(3000) < 0.6, ages.round(-1), ages),
        "per_group": np.repeat(rng.normal(size=30), 100),
        "walk": 5 * np.sin(np.arange(3000) / 300) + rng.normal(0, 0.05, 3000),
    }
    assert not found(table, "multimodal")


def test_silencing_one_column_keeps_the_others_in_its_finding():
    rng = np.random.default_rng(0)
    table = {name: rng.gamma(1, 10, 2000) for name in "uvw"}
    assert sorted(only(table, silence=["skew:v"]).columns) == ["u", "w"]


def test_many_far_values_that_run_on_from_the_rest_are_a_tail():
    table = clean(3000)
    table["b"][:70] = 100 + np.random.default_rng(0).exponential(90, 70)
    assert only(table).kind == "skew"


def test_a_shallow_valley_counts_where_another_column_parts_the_same_rows():
    rng = np.random.default_rng(3)
    late = rng.random(270) < 0.6
    wait = rng.normal(55 + 21 * late, 6).round()
    assert not found({"wait": wait}, "multimodal")
    assert only({"wait": wait, "v": rng.normal(2 + 2.3 * late, 0.3)}, kind="multimodal").columns == ["v", "wait"]


def test_coordinates_have_no_tail_to_transform():
    rng = np.random.default_rng(0)
    assert not found({"lat": rng.normal(38, 0.2, 500), "lon": rng.lognormal(-2, 0.8, 500) - 121}, "skew")
