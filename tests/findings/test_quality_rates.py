"""How often single-column findings are raised with and without cause, and that no table upsets them."""

import numpy as np
import polars as pl
import pytest
from findings.planting import KINDS, clean, found, frame
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, profile_in_batches

import reportgen

SEEDS = 20


def _gaps_by_group(table, rng):
    table["a"][rng.random(len(table["a"])) < np.where(table["g"] == "east", 0.9, 0.03)] = np.nan


def _two_peaks(table, rng):
    table["b"] += 40 * (rng.random(len(table["b"])) < 0.5)


def _swap(table, rng):
    table["a"][0], table["b"][0] = table["b"][0], table["a"][0]


def _broken_row(table, rng):
    table["b"] = table["a"] + rng.normal(0, 2, len(table["a"]))
    table["b"][table["a"].argmax()] = 165


PLANTS = {
    "3% zeros": ("disguised_missing", lambda table, rng: table["b"][: len(table["b"]) * 3 // 100].fill(0)),
    "one value times ten": ("implausible_values", lambda table, rng: table["b"].put(0, table["b"][0] * 10)),
    "one swapped row": ("implausible_values", _swap),
    "one row off a line": ("implausible_values", _broken_row),
    "5% at a cap": ("capped", lambda table, rng: table["b"].clip(max=86.4, out=table["b"])),
    "a log-normal tail": ("skew", lambda table, rng: table.update(b=rng.lognormal(3, 0.8, len(table["b"])))),
    "peaks 4 sd apart": ("multimodal", _two_peaks),
    "gaps in one group": ("missing_pattern", _gaps_by_group),
}


def share_found(plant, seeds, rows=500):
    kind, change = PLANTS[plant]
    hits = 0
    for seed in range(seeds):
        table = clean(rows, seed)
        change(table, np.random.default_rng([seed, 1]))
        hits += bool(found(table, kind))
    return hits / seeds


def share_of_false_alarms(seeds):
    sizes = np.geomspace(50, 5_000, seeds).astype(int)
    return np.mean([bool(found(clean(rows, seed))) for seed, rows in enumerate(sizes)])


@pytest.mark.parametrize("plant", PLANTS)
def test_planted_faults_are_found(plant):
    assert share_found(plant, SEEDS) >= 0.9


def test_clean_tables_are_quiet():
    assert share_of_false_alarms(3 * SEEDS) <= 0.05


def test_long_tails_are_not_errors():
    rng = np.random.default_rng(0)
    draws = [lambda: rng.lognormal(0, 2, 500), lambda: rng.pareto(1.2, 500), lambda: rng.negative_binomial(1, 0.1, 500)]
    table = {f"v{number}": draws[number % 3]() for number in range(150)}
    assert {finding.kind for finding in found(table)} <= {"skew", "outliers"}


def test_any_split_into_batches_gives_the_same_findings():
    table = clean(600) | {"v": np.random.default_rng(1).lognormal(0, 1, 600), "tag": [f"t{row}" for row in range(600)]}
    table["a"][[5, 400]] = [1.7, 1.8]
    table["b"][::30] = -999
    table["c"][table["g"] == "east"] = np.nan
    whole, split = (profile_in_batches(frame(table), cuts, label="tag") for cuts in ([], [1, 7, 300, 599]))
    assert len({finding.kind for finding in whole.findings} & KINDS) >= 4
    assert_same(whole, split, ["findings"])


ODD = [None, 0.0, 1.0, -1.0, 9.0, 999.0, -999.0, 5e-324, 1e-300, 1e300, -1.7e308, 1.7e308, np.inf, -np.inf]


@given(
    rows=st.sampled_from([1, 2, 3, 9, 12, 40, 200]),
    scale=st.sampled_from([1e-310, 1e-9, 1, 1e9, 1e150, 1e305]),
    odd=st.lists(st.tuples(st.sampled_from(ODD), st.sampled_from([1, 2, 6, 150])), max_size=4),
)
def test_extreme_tables_give_findings_that_can_be_drawn(rows, scale, odd):
    rng = np.random.default_rng(rows)
    base = rng.normal(5, 1, rows)
    shapes = {"age": base, "tail": np.exp(base - 5), "two": base + 8 * (rng.random(rows) < 0.5), "twin": base + 0.1}
    columns = {name: (values * scale).tolist() for name, values in shapes.items()}
    for cells in columns.values():
        for value, count in odd:
            for row in rng.integers(rows, size=count):
                cells[row] = value
    report = reportgen.profile(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.Float64)))
    assert not report.dataset.failures
    assert "nan" not in " ".join(finding.message + finding.why for finding in report.findings).split()
    assert "<svg" in report.to_html() or rows < 9


@pytest.mark.parametrize(
    ("file", "kind", "columns"),
    [
        ("pima.csv", "disguised_missing", {"glucose", "pressure", "triceps", "insulin", "mass"}),
        ("davis.csv", "implausible_values", {"height", "weight"}),
        ("credit_card.csv", "implausible_values", {"age"}),
        ("ames.csv", "implausible_values", {"Garage Yr Blt"}),
    ],
)
def test_known_faults_of_real_tables_are_found_under_any_names(shared, file, kind, columns):
    table = pl.read_csv(shared / "data" / file, null_values="NA", infer_schema_length=None)
    plain = {name: f"v{position}" for position, name in enumerate(table.columns)}
    [finding] = found(table.rename(plain), kind)
    assert set(finding.columns) == {plain[name] for name in columns}
