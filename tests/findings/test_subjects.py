"""What a working table is about, where its rows gather, and what its opening says."""

import numpy as np
import polars as pl
import pytest
from findings.relationships import DAY, START, found, only

import reportgen
from reportgen.parse.names import words


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def of_type(columns, name):
    return [each for each in reportgen.profile(pl.DataFrame(columns)).findings if each.evidence["type"] == name]


def opening(columns):
    return reportgen.profile(pl.DataFrame(columns)).dataset.description


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CONTACTLASTNAME", "contact last name"),
        ("totalcharges", "total charges"),
        ("percentage", "percentage"),
        ("postage", "postage"),
        ("county", "county"),
    ],
)
def test_names_that_are_run_together_are_taken_apart(name, expected):
    assert words(name) == tuple(expected.split())


def test_names_under_a_header_that_is_run_together_are_private(rng):
    report = reportgen.profile(pl.DataFrame({"CONTACTLASTNAME": rng.choice(["Yoshido", "Brandl", "Teagarden"], 90)}))
    assert report.variables["CONTACTLASTNAME"].private


def test_a_number_that_drives_the_price_leads_a_weaker_category(rng):
    size, corner = rng.uniform(30, 200, 1000).round(), rng.random(1000) < 0.5
    price = (size * 10 + 350 * corner + rng.normal(0, 250, 1000)).round()
    finding = only({"size": size, "plot": np.where(corner, "corner", "row"), "price": price}, "association")
    smallest = size <= finding.evidence["items"][0]["cuts"][0]
    assert finding.columns == ["price", "size", "plot"]
    assert 0.18 < smallest.mean() < 0.22
    assert finding.evidence["items"][0]["levels"][0]["value"] == np.median(price[smallest])


def test_a_number_that_only_follows_a_category_is_no_driver(rng):
    shoes = rng.random(4000) < 0.4
    columns = {"kind": np.where(shoes, "shoes", "books"), "grams": rng.normal(300 + 400 * shoes, 150)}
    columns["returned"] = rng.random(4000) < np.where(shoes, 0.35, 0.05)
    assert only(columns, "association").columns == ["returned", "kind"]


def test_the_adverse_level_of_a_status_is_followed(rng):
    part = rng.choice(["disk", "network", "queue", "cache"], 2000)
    level = np.where(
        rng.random(2000) < np.where(part == "disk", 0.4, 0.02), "ERROR", rng.choice(["INFO", "DEBUG"], 2000)
    )
    columns = {"part": part, "level": level}
    assert f"to {(level[part == 'disk'] == 'ERROR').mean():.0%} for “disk”" in only(columns, "association").message
    assert f"“ERROR” in {(level == 'ERROR').mean():.0%}" in opening(columns)


def test_a_status_that_names_no_event_is_no_outcome(rng):
    status = rng.choice(["single", "married", "widowed"], 300)
    assert "marital" not in opening({"marital_status": status, "v": rng.random(300)})


def test_a_quantity_times_a_price_is_the_amount(rng):
    quantity, price = rng.integers(1, 9, 900), rng.lognormal(2, 1.6, 900).round(2)
    shop = np.where(rng.random(900) < 0.6, "mall", np.char.add("shop ", rng.integers(12, size=900).astype(str)))
    price = np.where(shop == "mall", 4 * price, price)
    columns = {"day": START + rng.integers(60, size=900) * DAY, "shop": shop, "quantity": quantity}
    columns |= {"unit price": price, "line price": quantity * price}
    [finding] = of_type(columns, "LeadingGroups")
    share = (quantity * price)[shop == "mall"].sum() / (quantity * price).sum()
    assert finding.headline == f"“mall” of the 13 in “shop” holds {share:.0%} of “line price”"


def test_a_day_of_many_rows_is_told_with_what_they_are(rng):
    days = np.r_[rng.integers(120, size=1200), np.full(200, 45)]
    source = np.r_[rng.choice(["web", "phone"], 1200), ["import"] * 200]
    columns = {"created": START + days * DAY, "source": source}
    [finding] = of_type(columns, "Spikes")
    assert f"reaches {(days == 45).sum()} on 2021-02-18" in finding.message
    assert "chiefly rows where “source” is “import”" in finding.message
    assert not of_type(columns, "Seasonality")
    assert not of_type({name: cells[:1200] for name, cells in columns.items()}, "Spikes")


def test_series_are_compared_with_themselves_as_dearer_ones_join():
    rows = [
        {"good": f"good {good}", "year": 2000 + year, "price": (1 + 20 * (good > 3)) * (10 + good) * 1.05**year}
        for good in range(12)
        for year in range(11 * (good > 3), 22)
    ]
    finding = only(pl.DataFrame(rows), "trend")
    # The eight that join have 11 years, whose first and last fifths have their medians 8 years apart.
    assert finding.headline == f"“price” rises over time in 12 of 12 series, typically by {1.05**8 - 1:.0%}"


def test_a_number_that_counts_up_with_the_rows_is_no_measure(rng):
    basket = np.sort(rng.integers(2000, size=6000))
    columns = {"day": START + basket // 20 * DAY, "v": basket, "item": rng.choice(list("abcdefg"), 6000)}
    assert not [finding for finding in found(columns) if "v" in finding.columns]
    assert "One row per “v”" in opening(columns)


def test_odd_values_of_one_day_say_so(rng):
    day = np.repeat(np.arange(60), 20)
    load = np.where((day == 30) & (rng.random(1200) < 0.5), 9000, 0) + rng.normal(100, 10, 1200)
    finding = only({"date": START + day * DAY, "v": load}, "implausible_values")
    assert "chiefly where “date” is 2021-02-03" in finding.message


def test_income_and_expenses_are_kept_apart(rng):
    kind = rng.choice(["rent", "food", "fuel", "books", "gifts", "fees", "tea", "bus", "pay"], 900)
    amount = np.select([kind == "pay", kind == "rent"], [9000, 700], 20) * rng.uniform(0.8, 1.2, 900)
    columns = {"day": START + rng.integers(300, size=900) * DAY, "kind": kind, "amount": amount}
    columns["way"] = np.where(kind == "pay", "Income", "Expense")
    assert only(columns, "mixed_units").columns == ["amount", "way"]
    share = amount[kind == "rent"].sum() / amount[kind != "pay"].sum()
    assert of_type(columns, "LeadingGroups")[0].headline.endswith(f"holds {share:.0%} of “Expense”")
    columns["way"] = np.where(kind == "pay", "Credit card", "Debit card")
    assert not found(columns, "mixed_units")


def test_a_name_that_starts_with_all_is_no_total(rng):
    firms = [f"Firm {letter}" for letter in "ABCDEFGHIJK"] + ["All Island Freight"]
    columns = {"firm": np.repeat(firms, 8), "kind": np.tile(list("pqrstuvw"), 12), "units": rng.integers(1, 50, 96)}
    columns["units"][-8:] += 15
    assert not found(columns, "aggregate_rows")


def test_an_amount_that_is_repeated_on_the_lines_of_its_order(rng):
    order, line = np.repeat(np.arange(300), 3), np.tile([1, 2, 3], 300)
    columns = {"order_id": order, "line": line, "amount": rng.uniform(5, 500, 300).round(2)[order]}
    assert of_type(columns, "RepeatedAmount")[0].headline.endswith("sums count it 3 times")


def test_three_years_are_compared_by_their_totals(rng):
    year = np.repeat([2020, 2021, 2022], 200)
    sales = rng.uniform(10, 90, 600).round(2) * np.where(year == 2022, 0.5, 1)
    columns = {"year": year, "sales": sales} | {name: rng.choice(list("xyz"), 600) for name in "abcd"}
    assert f"{sales[year == 2022].sum():,.0f} in 2022" in only(columns, "trend").message


def test_one_date_with_a_clock_beside_it_dates_the_rows(rng):
    seconds = np.sort(rng.integers(600, size=300))
    columns = {"date": ["2024-05-06"] * 300, "time": [f"10:{at // 60:02}:{at % 60:02}" for at in seconds]}
    assert "2024-05-06 10:00 to 2024-05-06 10:09" in opening(columns | {"part": rng.choice(list("xyz"), 300)})


def test_days_written_with_an_offset_keep_their_weekday(rng):
    days = np.datetime64("2021-01-04") + np.r_[rng.integers(210, size=900), 2 + 7 * rng.integers(30, size=900)] * DAY
    is_summer = days > np.datetime64("2021-03-28")
    finding = only(
        {"day": [f"{day}T00:00:00+0{1 + extra}:00" for day, extra in zip(days, is_summer, strict=True)]}, "trend"
    )
    assert "highest on Wednesdays" in finding.headline


def test_a_grand_total_is_found_in_a_table_without_a_key(rng):
    columns = {"firm": rng.choice(list("abcdefgh"), 300).astype(object), "units": rng.integers(1, 90, 300)}
    columns["firm"][::50], columns["units"][::50] = "Grand Total", 2200
    assert only(columns | {"firm": list(columns["firm"])}, "aggregate_rows").evidence["items"][0]["count"]["rows"] == 6


def test_stray_rows_before_the_records_begin_are_no_low_level(rng):
    days = np.r_[rng.integers(700, size=20), rng.integers(700, 2000, size=3000)]
    assert not found({"day": START + days * DAY, "kind": rng.choice(list("xyz"), 3020)}, "trend", "level_shift")


def test_a_row_number_does_not_say_what_a_row_is(rng):
    columns = {"id": np.arange(200), "sold": START + rng.integers(90, size=200) * DAY}
    columns["shop"] = rng.choice([f"shop {number}" for number in range(6)], 200)
    assert opening(columns).startswith("One row per event, told apart only by “id”.")
    assert opening(columns).endswith("“shop” has 6 values.")


def test_a_tick_and_a_clock_are_remarked_on(rng):
    columns = {
        "urgent": ["yes", None, None] * 100,
        "leaves": rng.integers(5, 23, 300) * 100 + rng.integers(60, size=300),
    }
    variables = reportgen.profile(pl.DataFrame(columns)).variables
    assert "a gap probably means no" in variables["urgent"].remarks[0]
    assert "time of day" in variables["leaves"].remarks[0]


@pytest.mark.parametrize(
    ("name", "is_subject"),
    [
        ("bill_depth_mm", False),
        ("Sales area", False),
        ("revenue_mm", True),
        ("rent per area", True),
        ("area_sales", True),
    ],
)
def test_a_word_for_money_before_a_dimension_names_no_subject(rng, name, is_subject):
    columns = {"first": rng.normal(9, 1, 200), name: rng.normal(50, 5, 200).round(1), "last": rng.normal(9, 1, 200)}
    assert reportgen.profile(pl.DataFrame(columns)).dataset.subject == (name if is_subject else None)


def test_another_version_of_the_pay_does_not_explain_it(rng):
    grade = rng.integers(0, 3, 900)
    salary = (rng.lognormal(10, 0.3, 900) * (1 + grade / 2)).round()
    columns = {"team": np.array(["red", "green", "blue"])[grade], "salary": salary}
    [finding] = of_type(columns | {"comp": (salary * rng.uniform(1, 1.1, 900)).round()}, "HeadlineDifference")
    assert finding.columns == ["salary", "team"]


def test_a_code_for_unknown_is_no_group_s_median(rng):
    team = rng.choice(["red", "green", "blue"], 900, p=[0.47, 0.47, 0.06])
    salary = np.where(team == "blue", -100, (rng.lognormal(10, 0.2, 900) * (1 + (team == "red"))).round())
    [finding] = of_type({"team": team, "salary": salary}, "HeadlineDifference")
    assert finding.evidence["items"][0]["overall"] == np.median(salary[salary > 0])
    assert "blue" not in finding.message


@pytest.mark.parametrize(("large", "spikes"), [(2, 0), (40, 1)])
def test_a_day_s_payments_spike_only_if_the_usual_one_does(rng, large, spikes):
    paid = np.sort(rng.integers(0, 60, 2400))
    amount = rng.lognormal(4, 1, 2400).round(2)
    amount[np.flatnonzero(paid == 30)[:large]] *= 2000 / large
    found = of_type({"paid": START + paid * DAY, "amount": amount}, "Spikes")
    assert len(found) == spikes
    assert all("average" in finding.headline for finding in found)


@pytest.mark.parametrize(
    "steps",
    [
        ["meno di 10K", "da 10 a 20K", "da 20 a 30K", "oltre 30K"],
        ["No", "Sì, <10%", "Sì, 10-20%", "Sì, 20-30%", "Sì, >30%"],
    ],
)
def test_open_ends_stand_beside_the_ranges_that_they_bound(rng, steps):
    variable = reportgen.profile(pl.DataFrame({"answer": rng.choice(steps, 300)})).variables["answer"]
    assert [level.value for level in variable.frequencies] == steps


def test_a_serial_number_that_restarts_is_no_measure(rng):
    report = reportgen.profile(pl.DataFrame({"S No": np.arange(600) % 75 + 1, "x": rng.normal(size=600)}))
    assert report.variables["S No"].stats is None


def test_a_total_beside_a_currency_is_not_added_up(rng):
    currency = rng.choice(["EUR", "USD"], 900)
    amounts = {name: rng.lognormal(4, 2, 900).round(2) for name in ("Amount Paid", "Total")}
    report = reportgen.profile(pl.DataFrame({"Currency": currency} | amounts))
    assert report.variables["Total"].portions
    assert "concentration" not in {finding.kind for finding in report.findings}


def test_refunds_of_round_sums_are_no_codes(rng):
    amount = np.r_[rng.choice([25, 50, 100, 200, 250, 500, 1000], 700), rng.lognormal(4, 1, 60).round(2), -200, -1000]
    assert not of_type({"amount": amount}, "KeptCode")


def test_an_outcome_that_one_source_does_not_record_has_no_rate(rng):
    agency = rng.choice(["north", "south", "east"], 900)
    status = rng.choice(["cancelled", "active"], 900, p=[0.7, 0.3])
    assert "have “status” “cancelled”" in opening({"agency": agency, "status": status})
    partly = {"agency": agency, "status": np.where(agency == "east", "Unavailable", status)}
    assert reportgen.profile(pl.DataFrame(partly)).data.dataset.subject is None
    assert "“Unavailable” in" in opening(partly)


def test_a_copy_of_people_s_names_is_private_under_any_header(rng):
    people = rng.choice([f"{first} {last}" for first in ("Zofi", "Odalys") for last in ("Quill", "Brandl", "Oak")], 90)
    report = reportgen.profile(pl.DataFrame({"customer_name": people, "filed_as": people}))
    assert "Brandl" not in report.to_json()


def test_a_line_number_is_no_entity(rng):
    columns = {"line number": np.arange(600) % 37 + 1, "amount": rng.lognormal(4, 1, 600).round(2)}
    assert reportgen.profile(pl.DataFrame(columns)).dataset.entity is None


def test_linked_categories_are_news_among_traits_but_not_in_a_register(rng):
    traits = {name: rng.choice(["red", "green", "blue"], 900) for name in "abcdef"}
    traits["b"] = np.where(rng.random(900) < 0.7, traits["a"], traits["b"])
    assert of_type(traits, "LinkedCategories")
    assert not of_type(traits | {"order_id": np.arange(900) + 5000}, "LinkedCategories")
