"""Any split into batches gives the same report, and what does not fit in memory stays within its stated bounds."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same, profile_in_batches

import reportgen
from reportgen.scan.runner import LocalRunner


def mixed_table(rows, seed=0):
    rng = np.random.default_rng(seed)
    size = rng.lognormal(size=rows).round(2)
    frame = pl.DataFrame(
        {
            "size": size,
            "offset": 9e9 + size + rng.random(rows),
            "late": np.where(np.arange(rows) < rows // 2, np.nan, rng.normal(size=rows)),
            "visits": rng.poisson(2, rows),
            "kind": rng.choice(["oak", "ash", "elm"], rows),
            "day": np.datetime64("2024-01-01") + rng.integers(0, 400, rows).astype("m8[D]"),
        }
    )
    return pl.concat([frame, frame.head(7)])


@settings(max_examples=12)
@given(st.lists(st.integers(0, 307), max_size=6), st.integers(0, 3), st.sampled_from([None, "visits"]))
def test_any_split_gives_the_same_report(cuts, seed, weight):
    frame = mixed_table(300, seed)
    options = {"weight": weight, "sample_rows": 3, "by": "kind"}
    assert_same(profile_in_batches(frame, cuts, **options), reportgen.profile(frame, **options))


def test_the_sample_does_not_depend_on_the_split_but_on_the_seed():
    frame = mixed_table(60_000)
    whole = reportgen.profile(frame)
    assert whole.dataset.sampled_rows == 20_000
    assert_same(profile_in_batches(frame, [1, 11_000, 45_000, 52_000]), whole)
    assert reportgen.profile(frame, seed=1).associations.spearman != whole.associations.spearman


def test_the_sample_is_uniform_over_sorted_input():
    rng = np.random.default_rng(0)
    x = np.sort(rng.normal(size=100_000))
    frame = pl.DataFrame({"x": x, "y": x + rng.normal(size=len(x))})
    spearman = profile_in_batches(frame, range(10_000, 100_000, 10_000)).associations.spearman.values[0][1]
    assert spearman == pytest.approx(6 / np.pi * np.arcsin(0.5**0.5 / 2), abs=0.015)


@pytest.mark.parametrize(
    ("early", "late", "kind", "missing"),
    [("7.5", "1,250.5", "continuous", 0), ("12", "007", "ordinal", 0), ("7.5", "-999", "continuous", 30)],
)
def test_the_whole_column_decides_how_it_is_read(tmp_path, early, late, kind, missing):
    cells = [f"{number % 40}{early}" for number in range(2_500)] + [late] * 30
    pl.DataFrame({"x": cells, "y": range(len(cells))}).write_csv(tmp_path / "late.csv")
    pl.DataFrame({"x": cells[::-1], "y": range(len(cells))}).write_csv(tmp_path / "early.csv")
    found = reportgen.profile(tmp_path / "late.csv").variables["x"]
    assert (found.type, found.missing) == (kind, missing)
    assert found == reportgen.profile(tmp_path / "early.csv").variables["x"]


def test_an_ordinary_file_is_read_once(tmp_path, monkeypatch):
    mixed_table(9_000).write_csv(tmp_path / "table.csv")
    passes, each = [], LocalRunner.each
    monkeypatch.setattr(LocalRunner, "each", lambda *arguments: passes.append(1) or each(*arguments))
    reportgen.profile(tmp_path / "table.csv")
    assert len(passes) == 1


@pytest.fixture(scope="module")
def overflowing():
    rng = np.random.default_rng(0)
    rows = 200_000
    frame = pl.DataFrame(
        {
            "amount": np.where(rng.random(rows) < 0.1, 0, np.sort(rng.lognormal(size=rows)) - 0.2),
            "token": pl.Series(rng.integers(0, 10**12, rows)).cast(pl.String) + "x",
            "kind": rng.choice(["oak", "ash"], rows),
        }
    )
    frame = pl.concat([frame, frame.gather_every(40)])
    return frame, reportgen.profile(frame, memory="6MB")


def test_past_the_memory_budget_moments_and_extremes_stay_exact(overflowing):
    frame, report = overflowing
    found, amount = report.variables["amount"].stats, frame["amount"]
    assert report.variables["amount"].approximate
    assert (found.count, found.min, found.max) == (len(amount), amount.min(), amount.max())
    assert (found.zeros, found.negatives) == ((amount == 0).sum(), (amount < 0).sum())
    assert (found.mean, found.std, found.skewness) == pytest.approx(
        (amount.mean(), amount.std(), amount.skew(bias=False))
    )
    assert report.variables["kind"].approximate is None


def test_past_the_memory_budget_the_rest_stays_within_its_bounds(overflowing):
    frame, report = overflowing
    found, amount = report.variables["amount"], frame["amount"].to_numpy()
    for share, value in ((0.25, found.stats.q1), (0.5, found.stats.median), (0.99, found.stats.p99)):
        assert abs((amount <= value).sum() - share * len(amount)) <= found.approximate.rows + 1 < len(amount) / 500
    q1, q3 = np.quantile(amount, (0.25, 0.75))
    assert abs(found.outliers.count - (amount > q3 + 1.5 * (q3 - q1)).sum()) <= found.approximate.outliers
    for name in ("amount", "token"):
        variable = report.variables[name]
        assert abs(variable.distinct - frame[name].n_unique()) <= variable.approximate.distinct < frame.height / 20
    assert abs(report.dataset.duplicate_rows - 5_000) <= report.dataset.duplicate_rows_error
    assert "±" in report.to_html()


def test_versions_keep_their_spelling(tmp_path):
    (tmp_path / "table.csv").write_text("version,size\n" + "1.1,2.5\n1.10,3.5\n1.2,4.5\n" * 9)
    levels = reportgen.profile(tmp_path / "table.csv").variables["version"].frequencies
    assert {level.value for level in levels} == {"1.1", "1.10", "1.2"}


@pytest.mark.parametrize("late", ["2031-05-06 07:08:09", "2031-05-06T07:08:09Z", "6 May 2031 07:08:09"])
def test_timestamps_may_change_their_spelling_late(tmp_path, late):
    cells = [f"2024-01-01 00:{number // 60:02}:{number % 60:02}" for number in range(2_500)]
    pl.DataFrame({"at": [*cells, late, "NA"], "n": range(2_502)}).write_csv(tmp_path / "table.csv")
    found = reportgen.profile(tmp_path / "table.csv").variables["at"]
    assert (found.missing, found.stats.min, found.stats.max) == (1, "2024-01-01T00:00:00", "2031-05-06T07:08:09")


def test_the_callers_frame_is_not_sorted_in_place():
    frame = pl.concat([pl.DataFrame({"x": [3.5, 1.5, 2.5]}), pl.DataFrame({"x": [None]}, {"x": pl.Float64})])
    reportgen.profile(frame)
    assert frame["x"].to_list() == [3.5, 1.5, 2.5, None]
