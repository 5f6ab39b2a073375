"""Faults and habits of the single columns of working tables."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from findings.planting import clean, found, frame

import reportgen

KINDS = {"concentration", "heaping", "damaged_identifier", "multi_value", "disguised_missing", "implausible_values"}


def one(columns, kind, **options):
    [finding] = found(columns, kind, **options)
    return finding, finding.evidence["items"][0]


def saved(tmp_path, **cells):
    frame(clean() | cells).write_csv(path := tmp_path / "table.csv")
    return path


def orders(rng, unevenness, rows=3000):
    appetite = rng.lognormal(0, unevenness, 200)
    customers = rng.choice(200, rows, p=appetite / appetite.sum())
    return {"customer_id": [f"C{number:04}" for number in customers], "sales": rng.gamma(4, 10, rows).round(2)}


def test_a_few_rows_hold_half_and_that_replaces_the_skew():
    costs = np.random.default_rng(0).lognormal(5, 2, 500).round(2)
    held = np.cumsum(np.sort(costs)[::-1]) / costs.sum()
    _, item = one(clean() | {"cost": costs}, "concentration")
    assert item["count"]["rows"] == (held < 0.5).sum() + 1
    assert item["top_rows"]["share"] == pytest.approx(held[held >= 0.5][0])
    assert not found(clean() | {"cost": costs}, "skew")
    assert not found(clean() | {"unit_price": costs}, "concentration")


def test_a_few_customers_bring_half_and_are_not_named():
    table = orders(np.random.default_rng(0), 1.8)
    sums = pd.DataFrame(table).groupby("customer_id")["sales"].sum().sort_values(ascending=False)
    number = (sums.cumsum() < sums.sum() / 2).sum() + 1
    finding, item = one(table, "concentration")
    assert (item["top_entities"]["number"], item["top_entities"]["out_of"]) == (number, len(sums))
    assert item["top_entities"]["share"] == pytest.approx(sums[:number].sum() / sums.sum())
    assert finding.columns == ["sales", "customer_id"]
    assert sums.index[0] not in str(finding)


def test_an_amount_that_is_repeated_on_each_of_an_entitys_rows_is_not_summed():
    table = orders(np.random.default_rng(0), 0)
    table["revenue"] = [round(1.05 ** int(customer[1:]), 2) for customer in table["customer_id"]]
    assert not found(table, "concentration")


def test_labels_that_start_with_unknown():
    makes = ["Unknown make - van"] * 150 + ["Unknown make - car"] * 50 + ["Ford", "Fiat", "Kia"] * 100
    finding, item = one(clean() | {"make": makes}, "disguised_missing")
    assert (item["count"]["rows"], finding.severity) == (200, "medium")


@pytest.mark.parametrize("default", ["nobody@example.org", "unknown"])
def test_a_default_in_a_private_column_is_counted_and_not_quoted(default):
    table = clean() | {"email": [default] * 150 + [f"user{row}@example.org" for row in range(350)]}
    assert one(table, "disguised_missing")[1]["count"]["rows"] == 150
    assert "example.org" not in reportgen.profile(frame(table)).to_json()


@pytest.mark.parametrize(("busiest", "findings"), [(0, 1), (4711, 0)])
def test_the_busiest_id_is_a_placeholder_only_if_it_looks_like_one(busiest, findings):
    ids = np.append(np.full(200, busiest), np.random.default_rng(0).integers(1000, 1100, 300))
    assert len(found(clean() | {"customer_id": ids}, "disguised_missing")) == findings


def test_a_refusal_across_a_battery_and_advice_that_spares_other_columns():
    rng = np.random.default_rng(0)
    table = {f"q{n}": rng.choice([-1, 1, 2, 3, 4, 5], 500, p=[0.02, 0.18, 0.2, 0.2, 0.2, 0.2]) for n in range(4)}
    finding, _ = one(table, "disguised_missing")
    assert (sorted(finding.columns), "--missing=-1" in finding.advice) == (list(table), True)
    finding, _ = one(table | {"lean": rng.integers(-2, 3, 500), "side": rng.choice([-1, 1], 500)}, "disguised_missing")
    assert (sorted(finding.columns), "--missing=-1" in finding.advice) == (list(table), False)


def test_many_zeros_below_a_high_minimum():
    values = np.random.default_rng(0).normal(69, 20, 500).round().clip(21)
    values[:85] = 0
    finding, item = one(clean() | {"frontage": values}, "disguised_missing")
    assert (item["count"]["rows"], item["least_other"], finding.fixes[0].action) == (85, 21, "check")


@pytest.mark.parametrize(("name", "doubted"), [("price", [[12]]), ("income", [])])
def test_a_few_zeros_among_skewed_prices_are_doubted(name, doubted):
    values = np.random.default_rng(5).lognormal(13, 0.6, 500).round(-2)
    values[:12] = 0
    findings = found(clean() | {name: values}, "disguised_missing")
    assert [[item["count"]["rows"] for item in each.evidence["items"]] for each in findings] == doubted


def trips(rng, rows=2000):
    distance = rng.lognormal(0.5, 0.9, rows).round(1)
    return {"distance": distance, "fare": (3 + 2.5 * distance * rng.lognormal(0, 0.1, rows)).round(2)}


def test_zeros_that_another_column_contradicts():
    table = trips(np.random.default_rng(0))
    table["distance"][:80] = 0
    finding, item = one(table, "disguised_missing")
    assert finding.columns == ["distance", "fare"]
    assert item["count"]["rows"] == (table["fare"][:80] > item["above"]).sum() > 30
    assert not found(table | {"tariff": ["flat"] * 80 + ["meter"] * 1920}, "disguised_missing")


def test_every_negative_of_a_count_and_the_category_behind_them():
    quantity = np.random.default_rng(0).geometric(0.1, 500)
    quantity[:20] *= -1
    table = clean() | {"quantity": quantity, "status": ["returned"] * 20 + ["sold"] * 480}
    finding, item = one(table, "implausible_values")
    assert (item["count"]["rows"], item["found_where"]) == (20, "“status” is “returned”")
    assert [fix.action for fix in finding.fixes] == ["check"]


def test_far_values_of_one_product_are_not_called_errors():
    table = clean() | {"product_id": np.random.default_rng(0).integers(10_000, 10_100, 500)}
    table["product_id"][:15], table["c"][:15] = 77_777, 5_000 + table["c"][:15] * 100
    finding, _ = one(table, "implausible_values")
    assert "where “product_id” is one particular value" in finding.message
    assert finding.severity == "medium"


@pytest.mark.parametrize("form", ["{:.2E}", "{:.5e}", "{:.11e}"])
def test_codes_saved_with_an_exponent(tmp_path, form):
    codes = [form.format(code) for code in np.random.default_rng(0).integers(4 * 10**12, 9 * 10**12, 500)]
    assert one(saved(tmp_path, barcode=codes), "damaged_identifier")[1]["count"]["rows"] == 500


def test_lost_leading_zeros(tmp_path):
    zips = np.random.default_rng(0).integers(1_000, 99_999, 500)
    _, item = one(saved(tmp_path, zip=zips), "damaged_identifier")
    assert (item["count"]["rows"], item["width"]) == ((zips < 10_000).sum(), 5)
    assert not found(saved(tmp_path, zip=[f"{code:05}" for code in zips]), "damaged_identifier")
    assert not found(saved(tmp_path, zip=zips, country=np.where(zips < 10_000, "AT", "DE")), "damaged_identifier")


def test_sound_ids_are_left_alone(tmp_path):
    rng = np.random.default_rng(0)
    ids = {"order_id": np.arange(1, 501), "ean": rng.integers(10**12, 10**13, 500)}
    ids["batch_id"] = [f"{date(2020, 1, 1) + timedelta(day):%Y%m%d}000000" for day in range(500)]
    assert not found(saved(tmp_path, **ids), "damaged_identifier")


def test_ranges_turned_into_dates(tmp_path):
    sizes = ["0-4", "9-May", "14-Oct", "15-19", "20-24"] * 100
    assert one(saved(tmp_path, band=sizes), "damaged_identifier")[1]["count"]["rows"] == 200


@pytest.mark.parametrize("separator", ["|", "; ", ", "])
def test_lists_in_cells(separator):
    rng, tags = np.random.default_rng(0), ["Action", "Comedy", "Crime", "Drama", "Family", "War"]
    cells = [separator.join(sorted(rng.choice(tags, size, replace=False))) for size in rng.integers(1, 4, 500)]
    assert one(clean() | {"tags": cells}, "multi_value")[1]["count"]["rows"] == sum(separator in cell for cell in cells)


def test_places_and_answers_with_commas_are_no_lists():
    places = [f"Town {row % 90}, State {row % 9}" if row % 10 else f"State {row % 9}" for row in range(500)]
    answers = ["Yes, often", "Yes, once", "No, never", "No, but nearly", "Maybe"] * 100
    assert not found(clean() | {"place": places, "reply": answers}, "multi_value")


def heaped(rng, rows=500):
    ages = rng.normal(45, 14, rows).round().clip(1)
    return np.where(rng.random(rows) < 0.35, (ages / 5).round() * 5, ages)


def test_round_numbers_but_not_a_unit_or_one_favourite():
    rng = np.random.default_rng(0)
    ages = heaped(rng)
    assert one(clean() | {"v": ages}, "heaping")[1]["count"]["rows"] == ((ages > 0) & (ages % 5 == 0)).sum()
    favourite = np.where(rng.random(500) < 0.4, 40, rng.integers(10, 70, 500))
    assert not found(clean() | {"unit": 5 * rng.integers(1, 60, 500), "favourite": favourite}, "heaping")


def test_dates_of_which_only_the_year_was_known():
    days = [date(2000, 1, 2) + timedelta(7 * row) for row in range(500)]
    days = [day if row % 5 else date(day.year, 1, 1) for row, day in enumerate(days)]
    _, item = one(frame(clean()).with_columns(opened=pl.Series(days)), "heaping")
    assert item["count"]["rows"] == sum((day.month, day.day) == (1, 1) for day in days)


def test_spellings_that_another_column_tells_apart_are_not_merged():
    towns = ["Georgetown", "George Town", "Newport", "newport", *(f"Town {name}" for name in "ABCDEF")] * 50
    countries = ["Guyana", "Malaysia", "Wales", "Wales", *["Peru", "Chad"] * 3] * 50
    finding, _ = one(clean() | {"town": towns, "country": countries}, "inconsistent_labels")
    assert [sorted(fix.values) for fix in finding.fixes] == [["Newport", "newport"]]


def test_pence_are_not_merged_into_pounds():
    assert not found(clean() | {"quoted_in": ["GBP"] * 300 + ["GBp"] * 20 + ["USD"] * 180}, "inconsistent_labels")


def _zeroed(rng):
    table = trips(rng, 500)
    table["distance"][:40] = 0
    return table


PLANTS = {
    "concentration": lambda rng: orders(rng, 1.5),
    "heaping": lambda rng: {"v": heaped(rng)},
    "damaged_identifier": lambda rng: {"zip": rng.integers(1_000, 99_999, 500)},
    "disguised_missing": _zeroed,
}


@pytest.mark.parametrize("kind", PLANTS)
def test_planted_effects_are_found(kind):
    assert sum(bool(found(PLANTS[kind](np.random.default_rng(seed)), kind)) for seed in range(20)) >= 18


def test_clean_working_tables_are_quiet():
    alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        table = clean(1000, seed) | orders(rng, 0.3, 1000) | trips(rng, 1000)
        table["per_customer"] = rng.integers(20, 80, 200)[[int(name[1:]) for name in table["customer_id"]]]
        alarms += any(finding.kind in KINDS for finding in reportgen.profile(frame(table)).findings)
    assert alarms <= 2


def test_a_far_value_on_many_rows_is_a_code_and_no_cap():
    table = clean()
    table["b"][:200] = 5505
    assert one(table, "disguised_missing")[1]["codes"] == [5505]
    assert not found(table, "capped")


def test_a_level_that_drifts_is_not_summed_over_time():
    sizes = np.random.default_rng(0).lognormal(12, 2, 60)
    panel = [(f"place {n}", 2000 + t, round(size * 1.02**t)) for n, size in enumerate(sizes) for t in range(20)]
    assert not found(pl.DataFrame(panel, ["place", "year", "population"], orient="row"), "concentration")


def test_lists_as_programs_write_them():
    printed = [str([f"tag{row}", f"other{row}"]) for row in range(500)]
    assert one(clean() | {"tags": printed}, "multi_value")[1]["count"]["rows"] == 500
    fenced = [",a,", ",a,b,", ",b,c,", ",b,a,c,", ",c,"] * 100
    assert one(clean() | {"tags": fenced}, "multi_value")[1]["count"]["rows"] == 300


@pytest.mark.parametrize(("loads", "action"), [(1, "check"), (2, "drop_rows")])
def test_two_of_one_product_in_an_order_are_no_copies(loads, action):
    rng = np.random.default_rng(0)
    order, product = np.sort(rng.integers(0, 1500, 3000)), rng.integers(0, 60, 3000)
    lines = frame({"order_id": order + 7000, "product_id": product + 100, "price": product * 0.75 + 4})
    findings = found(pl.concat([lines] * loads), "duplicate_rows")
    assert {fix.action for finding in findings for fix in finding.fixes} <= {action}
    assert findings or loads == 1


def test_one_code_with_a_leading_zero_sets_no_width(tmp_path):
    codes = np.random.default_rng(0).integers(100, 3000, 500).astype(str).astype(object)
    codes[3] = "0412"
    assert not found(saved(tmp_path, flight_no=codes), "damaged_identifier")
