"""Labels and numbers that look like a fault, or like another kind of column, and are not."""

import itertools
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from findings.relationships import found, only

import reportgen

TOWNS = [
    "".join(parts).title()
    for parts in itertools.product(
        ("ash", "elm", "oak", "fern"), ("en", "ing", "er", "over", "on"), ("by", "ton", "ford", "wick")
    )
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_like_names_in_other_states_are_not_merged(rng):
    towns = [*rng.choice(TOWNS, 900), "White Hall", "White Hall", "Whitehall"]
    states = [*rng.choice(["Ohio", "Iowa", "Utah"], 900), "Ohio", "Iowa"]
    assert not found({"town": towns, "state": [*states, "Utah"]}, "inconsistent_labels")
    assert found({"town": towns, "state": [*states, "Ohio"]}, "inconsistent_labels")


def test_a_zero_among_names_is_no_name(rng):
    towns = np.where(rng.random(2_000) < 0.12, "0", rng.choice(TOWNS, 2_000))
    assert only({"town": towns}, "disguised_missing").evidence["items"][0]["labels"] == ["0"]


@pytest.mark.parametrize(
    ("last", "how"),
    [("Forums", "split at ,"), ("Blogs, podcasts", "match whole items"), ("Tools (Git, Make)", "match whole items")],
)
def test_a_list_is_not_split_where_its_items_hold_the_separator(rng, last, how):
    options = np.array(["Books", "Courses", "Friends", "Work", last])
    cells = [", ".join(rng.permutation(options)[: rng.integers(1, 4)]) for _ in range(2_000)]
    assert [fix.how for fix in only({"sources": cells}, "multi_value").fixes] == [how]


def test_a_firm_named_after_a_region_is_no_total(rng):
    firms = ["AirAsia India", *TOWNS[:7]]
    flown = rng.integers(100, 90_000, (10, 8))
    columns = {"year": np.repeat(np.arange(2010, 2020), 9), "airline": [*firms, "Total Domestic"] * 10}
    columns["passengers"] = np.column_stack([flown, flown.sum(axis=1)]).ravel()
    assert only(columns, "aggregate_rows").evidence["items"][0]["labels"] == ["Total Domestic"]


def test_payments_for_different_purposes_are_no_indicators(rng):
    purpose = rng.integers(30, size=900)
    columns = {"description": np.array(TOWNS)[purpose]}
    assert not found(columns | {"value": rng.lognormal(3 + purpose / 10, 1.5).round(2)}, "mixed_units")
    assert found(columns | {"value": rng.lognormal(purpose / 3, 0.5).round(2)}, "mixed_units")


def test_a_number_that_runs_over_magnitudes_is_a_count(rng):
    frame = pl.DataFrame(
        {"Aircraft Number": rng.lognormal(7, 2.5, 900).round(), "Loom Number": rng.integers(1, 2_000, 900)}
    )
    assert [variable.private for variable in reportgen.profile(frame).variables.values()] == [False, True]


def test_a_ratio_may_lose_a_decimal_place_in_some_rows(rng):
    used, offered = rng.uniform(5e5, 9e5, 900).round(1), rng.uniform(9e5, 1e6, 900).round(1)
    load = 100 * used / offered
    load = np.where(np.arange(900) < 865, load.round(3), load.round(2))
    assert "except" not in only({"used": used, "offered": offered, "load": load}, "formula").headline


def test_percentages_that_reach_a_hundred_are_not_capped(rng):
    first, second = np.minimum(rng.normal(90, 15, (2, 900)).round(), 100)
    assert not found({"with_soap": first, "with_water": second}, "capped")


def budget(rng, last):
    spent = rng.integers(100, 900, (10, 8))
    columns = {"year": np.repeat(np.arange(2010, 2020), 9), "line": [*TOWNS[:8], last] * 10}
    return columns | {"amount": np.column_stack([spent, 3 * spent.max(axis=1)]).ravel()}


def test_all_other_expenses_are_no_total(rng):
    assert found(budget(rng, "All expenses"), "aggregate_rows")
    assert not found(budget(rng, "All other expenses"), "aggregate_rows")


def test_totals_without_parts_are_not_to_be_dropped(rng):
    frame = pl.DataFrame(budget(rng, "Total"))
    assert [fix.action for fix in only(frame, "aggregate_rows").fixes] == ["drop_rows"]
    frame = frame.filter((pl.col("year") > 2013) | (pl.col("line") == "Total"))
    assert [fix.action for fix in only(frame, "aggregate_rows").fixes] == ["split"]


def test_years_in_names_are_times_and_numbered_features_are_not(rng):
    yearly = {f"{what} {year}": rng.gamma(2, 9, 80) for what in ("Budget", "Spent") for year in range(2015, 2021)}
    assert "2 measures" in only(yearly, "multi_value").message
    assert not found({f"nm_{at}": rng.gamma(2, 9, 80) for at in range(1_700, 2_100, 20)}, "multi_value")


def test_a_date_that_is_mostly_blank_marks_no_change_in_recording(rng):
    ended = [None] * 400 + [datetime(2015, 3, 31)] * 25 + [datetime(2019 + at % 3, 4, 1) for at in range(48)]
    columns = {"ended": ended, "successor": [None] * 425 + list(rng.choice(TOWNS[:9], 48))}
    findings = found(pl.DataFrame(columns | {"area": rng.gamma(2, 9, 473)}), "missing", "missing_pattern")
    assert not any("recording" in finding.headline + finding.advice for finding in findings)


def test_labels_in_the_wrong_column_are_no_skipped_question(rng):
    hours, slipped = rng.choice(["full time", "part time", "shifts"], 600), rng.random(600) < 0.25
    years = np.where(slipped, hours, rng.choice(["junior", "middle", "senior"], 600))
    frame = pl.DataFrame({"hours": pl.Series(hours).scatter(np.flatnonzero(slipped), None), "experience": years})
    finding = only(frame, "mixed_types", "missing_pattern", "missing")
    assert finding.evidence["items"][0]["count"]["rows"] == slipped.sum()
    assert finding.evidence["type"] == "MisplacedLabels"


def test_the_numbers_of_tram_lines_are_labels(rng):
    frame = pl.DataFrame({"Line": rng.choice([301, 304, *range(500, 514)], 900), "delay": rng.gamma(2, 5, 900)})
    assert reportgen.profile(frame).variables["Line"].type == "nominal"


def test_a_long_text_that_recurs_is_no_placeholder():
    duties = [f"Keep the {town} office running, day {at}" for at, town in enumerate(TOWNS * 5)]
    advert = "Look after our network, our printers and our staff, at any of our thirty branches"
    assert found({"duties": [*duties, *["to be added"] * 30]}, "disguised_missing")
    assert not found({"duties": [*duties, *[advert] * 30]}, "disguised_missing")


def card_payments(rng):
    paid = rng.lognormal(4, 1, 300).round(2)
    return pl.DataFrame({"payee": rng.choice(TOWNS, 300), "desk": np.repeat(TOWNS[:30], 10), "amount": paid})


def test_subtotals_without_a_label_are_found_by_their_sum(rng):
    paid = card_payments(rng)
    parts = [pl.concat([rows, rows.select(pl.sum("amount"))], how="diagonal") for rows in paid.partition_by("desk")]
    finding = only(pl.concat(parts), "aggregate_rows", "missing_pattern")
    assert finding.headline.endswith("2 times")
    assert finding.evidence["items"][0]["count"]["rows"] == 30
    assert not found(pl.concat([paid, paid.select(pl.col("amount") * 9).head(30)], how="diagonal"), "aggregate_rows")


def test_an_amount_beside_its_one_currency_mixes_none(rng):
    currency, billed = rng.choice(["CAD", "USD", "JPY"], 300), rng.lognormal(4, 1, 300).round(2)
    columns = {"Billed Amount": billed, "Billing Currency": ["CAD"] * 300}
    columns |= {"Original Amount": billed * np.where(currency == "JPY", 90, 1), "Original Currency": currency}
    assert only(columns, "mixed_units").columns == ["Original Amount", "Original Currency"]


def test_discounts_may_be_written_with_their_sign(rng):
    discounts = -rng.integers(1, 12, 900) * (rng.random(900) < 0.03)
    assert not found({"Discount Amount": discounts * 1.5, "item": rng.choice(TOWNS, 900)}, "implausible_values")


def test_the_lines_of_an_address_are_no_list(rng):
    first, second = rng.choice(TOWNS, 600), pl.Series(rng.choice(TOWNS, 600)).scatter(np.arange(400), None)
    assert found(pl.DataFrame({"stop_1": first, "stop_2": second}), "multi_value")
    assert not found(pl.DataFrame({"address_line_1": first, "address_line_2": second}), "multi_value")


def test_a_flag_may_be_named_after_its_yes():
    assert not found({"Athletics": ["Athletics"] * 9 + ["Academic"] * 891}, "rare_levels")


def test_set_wordings_are_shown_and_typed_ones_are_not(rng):
    listed = [f"I would ride more if {town} had a safe lane" for town in TOWNS[:4]]
    typed = [f"My doctor in {town} told me to stop riding" for town in TOWNS]
    report = reportgen.profile(pl.DataFrame({"What would help?": [*rng.choice(listed, 900), *typed, *typed[:9]]}))
    assert {level.value for level in report.variables["What would help?"].frequencies} == set(listed)
    assert "My doctor" not in report.to_json()


def test_one_long_session_among_short_ones_makes_them_lengths(rng, tmp_path):
    seconds = [*rng.integers(3 * 3_600, size=400), 47 * 3_600 + 585]
    lines = [f"{each // 3_600:02}:{each // 60 % 60:02}:{each % 60:02}\n" for each in seconds]
    (tmp_path / "t.csv").write_text("charging_time\n" + "".join(lines))
    assert reportgen.profile(tmp_path / "t.csv").variables["charging_time"].stats.max == seconds[-1]


def test_levels_that_each_add_up_to_the_whole_are_totals(rng):
    pupils = rng.integers(300, 9_000, (6, 10))
    columns = {"level": ["Local"] * 60 + ["Regional"] * 6 + ["Whole country"], "area": TOWNS[:67]}
    sums = [*pupils.ravel(), *pupils.sum(axis=1), pupils.sum()]
    assert only(columns | {"pupils": sums}, "aggregate_rows").evidence["items"][0]["labels"] == [
        "Regional",
        "Whole country",
    ]
    assert not found(columns | {"pupils": rng.permutation(sums)}, "aggregate_rows")


@pytest.mark.parametrize(("name", "is_weight"), [("hh_weight", True), ("household_waste_weight", False)])
def test_a_household_has_a_sampling_weight_and_its_waste_a_mass(rng, name, is_weight):
    assert bool(found({name: rng.gamma(4, 3, 300), "bin": rng.choice(["a", "b"], 300)}, "weight_column")) == is_weight
