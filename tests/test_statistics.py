import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

import reportgen


def variable(values, **options):
    return reportgen.profile(pl.DataFrame({"x": values}), **options).variables["x"]


def measurement(values):
    return variable(pl.Series(values, dtype=pl.Float64), type={"x": "continuous"})


@given(st.lists(st.integers(-900, 900).map(lambda n: n / 8), min_size=4, max_size=60, unique=True), st.integers(0, 9))
def test_statistics_equal_those_of_pandas_and_scipy(values, repeats):
    series = pd.Series(values + values[:repeats])
    found = measurement(series.to_list()).stats
    expected = {
        "sum": series.sum(),
        "mean": series.mean(),
        "sem": series.sem(),
        "std": series.std(),
        "var": series.var(),
        "p5": series.quantile(0.05),
        "q1": series.quantile(0.25),
        "median": series.median(),
        "q3": series.quantile(0.75),
        "mad": stats.median_abs_deviation(series),
        "mean_abs_dev": (series - series.mean()).abs().mean(),
        "skewness": series.skew(),
        "kurtosis": series.kurt(),
        "zeros": (series == 0).sum(),
        "negatives": (series < 0).sum(),
        "mode": series.mode()[0] if repeats else None,
    }
    assert {name: getattr(found, name) for name in expected} == pytest.approx(expected, abs=1e-8)


@example([1.7e308, -1.7e308, 1.0])
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=40))
def test_a_histogram_holds_every_value_whatever_its_size(values):
    bins = measurement(values).histogram
    assert sum(bins.counts) == len(values)
    assert len(bins.counts) == len(bins.edges) - 1 <= 50
    assert bins.edges[0] <= min(values) and max(values) <= bins.edges[-1]


def test_ages_fall_into_decades():
    bins = variable([35, 40, 52, 27, 31, 42, 43, 28, 50, 35]).histogram
    assert (bins.edges, bins.counts) == ([20, 30, 40, 50, 60], [2, 3, 3, 2])


def test_twelve_months_get_twelve_bars():
    assert measurement(list(range(1, 13)) * 3).histogram.counts == [3] * 12


def test_decimal_values_on_an_edge_start_their_bin():
    bins = measurement([round(tenth / 10, 1) for tenth in range(10)] * 10).histogram
    assert bins.counts == [10] * 8 + [20]


def test_one_extreme_value_does_not_flatten_the_histogram():
    bins = measurement([*np.linspace(0.5, 99.5, 100), 1e15]).histogram
    assert bins.counts == [10] * 10 + [1]
    assert bins.open_high


def test_box_plot_counts_outliers_and_far_outs():
    found = measurement([*range(1, 18), -14, 31, 32, 50])  # quartiles 5 and 15, so fences at -10, 30 and 45
    assert (found.box.lower_whisker, found.box.upper_whisker) == (1, 17)
    outliers = found.outliers
    assert (outliers.lower_fence, outliers.upper_fence) == (-10, 30)
    assert (outliers.count, outliers.low, outliers.high, outliers.far) == (4, 1, 3, 1)


def test_an_iqr_of_zero_makes_no_outliers():
    assert measurement([0] * 90 + list(range(1, 11))).outliers.count == 0


def test_infinities_are_counted_apart():
    found = measurement([1, 2, 3, math.inf, -math.inf, None])
    assert (found.count, found.missing, found.stats.infinities, found.stats.mean) == (5, 1, 2, 2)


@pytest.mark.parametrize("scale", [1e307, 1e-300])
def test_values_near_the_float_limits(scale):
    x = np.array([1.0, 2, 3, 4, 5, 9])
    report = reportgen.profile(pl.DataFrame({"x": x * scale, "y": x**2 / 7}), type={"x": "continuous"})
    found = report.variables["x"].stats
    assert (found.mean / scale, found.std / scale, found.skewness) == pytest.approx(
        (4, 8**0.5, stats.skew(x, bias=False))
    )
    assert report.associations.pearson.values[0][1] == pytest.approx(stats.pearsonr(x, x**2)[0])
    assert "<svg" in report.to_html()


def test_the_tail_of_a_category_is_folded():
    found = variable([f"k{level}" for level in range(30) for _ in range(40 - level)])
    assert [level.count for level in found.frequencies] == list(range(40, 20, -1))
    assert found.other.count == sum(range(11, 21))


@pytest.mark.parametrize(
    ("step", "granularity", "first"),
    [("1y", "year", "2020-01-01"), ("1mo", "month", "2020-01-01"), ("1h", "hour", "2020-01-01T00:00:00")],
)
def test_dates_have_a_range_a_granularity_and_counts(step, granularity, first):
    times = pl.datetime_range(pl.datetime(2020, 1, 1), pl.datetime(2030, 1, 1), step, eager=True)
    found = variable(times)
    assert (found.stats.granularity, found.stats.min) == (granularity, first)
    assert sum(found.histogram.counts) == len(times)


def test_identifiers_have_lengths_and_shapes_but_no_values():
    report = reportgen.profile(pl.DataFrame({"order_id": [f"SO-{number}" for number in range(950, 1050)]}))
    found = report.variables["order_id"].stats
    assert (found.min_length, found.max_length, found.once) == (6, 7, 100)
    assert {shape.value: shape.count for shape in found.shapes} == {"AA-999": 50, "AA-9999": 50}
    assert "SO-" not in report.to_json()


def test_missing_patterns_and_duplicates():
    frame = pl.DataFrame({"a": [1.5, None, None, 2.5, 1.5, None], "b": ["x", None, None, None, "x", None]})
    report = reportgen.profile(frame)
    patterns = [(pattern.columns, pattern.rows) for pattern in report.data.missing_patterns]
    assert patterns == [(["a", "b"], 3), ([], 2), (["b"], 1)]
    assert (report.dataset.missing_cells, report.dataset.duplicate_rows) == (7, 3)


def test_names_that_look_like_patterns_or_our_own_are_plain_names():
    names = ["*", "^a$", "value", "count", "row", "ticket", "weight", "c0"]
    frame = pd.DataFrame({name: np.arange(9) * 0.5 + position for position, name in enumerate(names)})
    report = reportgen.profile(frame, where='"^a$" > 1 and "*" > 0', type=dict.fromkeys(names, "continuous"))
    assert {name: found.stats.mean for name, found in report.variables.items()} == frame[1:].mean().to_dict()
