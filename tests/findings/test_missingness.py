from datetime import date, timedelta

import numpy as np
import polars as pl
from findings.planting import clean, found, frame, only

import reportgen


def test_random_gaps_are_one_finding_from_the_threshold_on():
    table = clean()
    table["a"][::5], table["b"][::7], table["c"][::50] = np.nan, np.nan, np.nan
    finding = only(table)
    counts = {item["column"]: item["count"]["rows"] for item in finding.evidence["items"]}
    assert (finding.kind, counts) == ("missing", {"a": 100, "b": 72})
    assert not found(table, thresholds={"missing": 0.3})


def test_a_category_decides_which_rows_lack_two_columns():
    table = clean()
    east = table["g"] == "east"
    table["a"][east], table["b"][east] = np.nan, np.nan
    finding = only(table)
    assert (finding.kind, finding.columns) == ("missing_pattern", ["a", "b", "g"])
    assert f"together in {east.sum()} rows" in finding.message
    assert finding.message.endswith(" exactly where “g” is “east”.")


def test_a_rule_found_in_the_sample_is_confirmed_on_all_rows():
    table = clean(50_000)
    table["a"][table["g"] == "east"] = np.nan
    assert ", exactly" in only(table).message
    table["a"][np.flatnonzero(table["g"] == "east")[:2]] = 170
    assert ", almost exactly" in only(table).message


def test_a_threshold_a_rare_exception_or_a_period_decides():
    table = clean()
    table["a"][table["e"] >= 65] = np.nan
    assert only(table).message.endswith("exactly where “e” is 65 or more.")
    table = clean(2000) | {"pools": np.r_[np.zeros(1988), np.ones(6), np.full(6, 2)]}
    table["a"][:1988] = np.nan
    assert found(table, "missing_pattern")[0].message.endswith("exactly where “pools” is 0.")
    table = clean()
    table["a"][100:160] = np.nan
    days = pl.Series([date(2020, 1, 1) + timedelta(day) for day in range(500)])
    assert only(frame(table).with_columns(day=days)).message.count(
        "100% where “day” is between 2020-04-10 and 2020-06-08"
    )


def test_a_mere_leaning_is_a_remark_on_the_missing_values():
    table = clean()
    table["a"][np.random.default_rng(1).random(500) < np.where(table["g"] == "east", 0.45, 0.05)] = np.nan
    finding = only(table)
    assert finding.kind == "missing"
    assert "where “g” is “east”" in finding.message


def test_a_private_column_is_never_the_reason():
    table = clean() | {"email": np.tile([f"user{number}@example.org" for number in range(5)], 100)}
    table["a"][::5] = np.nan
    assert "example.org" not in str(found(table))


def test_an_empty_column():
    finding = only(frame(clean()).with_columns(nothing=pl.lit(None, pl.Float64)))
    assert (finding.kind, finding.columns) == ("missing", ["nothing"])


def test_a_few_gaps_with_an_exact_reason_are_explained():
    table = clean(5_000)
    table["e"][:11], table["a"][:11] = 17, np.nan
    assert only(table, kind="missing_pattern").message.endswith("exactly where “e” is 17.")


def advised(columns):
    findings = reportgen.profile(frame(columns)).findings
    return {(fix.action, name) for finding in findings for fix in finding.fixes for name in fix.columns}


def test_only_a_measurement_is_imputed_and_no_column_is_dropped():
    table, rng = clean(), np.random.default_rng(2)
    table |= {"seed": rng.integers(1, 33, 500).astype(float), "bonus_amount": rng.lognormal(5, 1, 500).round(2)}
    for name, share in {"a": 0.15, "b": 0.8, "seed": 0.25, "bonus_amount": 0.2}.items():
        table[name][rng.random(500) < share] = np.nan
    table["g"][rng.random(500) < 0.2] = None
    assert {fix for fix in advised(table) if fix[0] in ("impute", "drop_column")} == {("impute", "a")}


def test_skipped_questions_are_one_finding_that_names_each_gate():
    table = clean() | {"party": np.random.default_rng(3).integers(1, 6, 500)}
    table["a"][table["party"] != 2], table["b"][table["g"] == "east"] = np.nan, np.nan
    finding = only(table)
    assert set(finding.columns) == {"a", "party", "b", "g"}
    assert "exactly where “party” is not 2" in finding.message
    assert {fix.action for fix in finding.fixes} == {"flag"}


def test_a_column_that_starts_later_is_a_change_of_coverage():
    table = clean() | {"day": [date(2020, 1, 1) + timedelta(day) for day in range(500)]}
    table["a"][:100] = np.nan
    assert "“a” has no values before 2020-04-10" in only(table, kind="coverage_change").message
    assert not found(table, "missing")
    assert ("impute", "a") not in advised(table)


def test_a_rolling_figure_is_not_imputed_in_each_first_rows():
    site, day = np.divmod(np.arange(1_200), 60)
    table = clean(1_200) | {
        "site": [f"site {number}" for number in site],
        "day": [date(2020, 1, 1) + timedelta(int(offset)) for offset in day + 3 * site],
    }
    table["a"][day < 6] = np.nan
    assert "in the first 6 rows of each series" in only(table, kind="missing").message
    assert ("impute", "a") not in advised(table)


def test_a_value_that_only_some_firms_have_is_not_imputed():
    firm = np.random.default_rng(4).integers(0, 400, 3_000)
    table = clean(3_000) | {"firm": [f"firm {number}" for number in firm]}
    table["a"][firm % 5 == 0] = np.nan
    assert ("impute", "a") not in advised(table)
