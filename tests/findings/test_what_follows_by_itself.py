"""Links that the way a table is kept brings about, and that are therefore no findings."""

import numpy as np
import pytest
from findings.relationships import DAY, START, frame

import reportgen

ROWS = 2_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def told(columns):
    return {finding.evidence["type"]: finding for finding in reportgen.profile(frame(columns)).findings}


def test_what_a_denial_sets_to_zero_does_not_drive_it(rng):
    is_denied = rng.random(ROWS) < 0.04
    columns = {"status": np.where(is_denied, "denied", "granted"), "workers": rng.geometric(0.2, ROWS) * ~is_denied}
    assert "HeadlineDifference" not in told(columns)


@pytest.mark.parametrize("name", ["page", "SeqPos", "Image Position", "page_number"])
def test_a_place_in_a_sequence_is_not_what_a_table_is_about(rng, name):
    kind = rng.choice(["north", "south", "east"], ROWS)
    report = reportgen.profile(frame({"kind": kind, name: rng.geometric(np.where(kind == "east", 0.2, 0.5))}))
    assert report.dataset.subject is None
    assert not [finding for finding in report.findings if name in finding.columns]


def test_nobody_adds_up_a_count_of_a_groups_rows(rng):
    host = np.repeat(np.arange(300), rng.geometric(0.15, 300))
    assert "RepeatedAmount" not in told({"host_id": host + 7_000, "listings_count": np.bincount(host)[host]})


@pytest.mark.parametrize(("seconds", "is_told"), [(2, False), (2_000, True)])
def test_two_times_that_one_program_writes_are_no_wait(rng, seconds, is_told):
    created = START + rng.random(ROWS) * 300 * 86_400 // 1 * np.timedelta64(1, "s")
    paid = created + rng.integers(1, seconds + 1, ROWS) * np.timedelta64(1, "s")
    assert ("Elapsed" in told({"created_at": created, "paid_at": paid})) == is_told


def test_an_orders_total_is_not_credited_to_its_first_line(rng):
    order = np.repeat(np.arange(800), rng.integers(1, 4, 800))
    item = rng.integers(0, 8, len(order))
    is_first = np.r_[True, np.diff(order) > 0]
    total = np.bincount(order, 2.0**item + rng.random(len(order)))[order].round(2)
    columns = {
        "order": np.char.add("#", (1_000 + order).astype(str)),
        "created": START + order * DAY // 4,
        "item": np.char.add("item ", np.array([*"ABCDEFGH"])[item]),
        "amount": np.where(is_first, total, np.nan),
        "shipping": np.where(is_first, rng.uniform(3, 9, len(order)).round(2), np.nan),
    }
    findings = told(columns)
    assert "FirstLineOnly" in findings
    assert not [finding for finding in findings.values() if {"amount", "item"} <= set(finding.columns)]


def test_a_unit_belongs_to_the_number_that_is_named_most_like_it(rng):
    is_monthly = rng.random(ROWS) < 0.2
    columns = {
        "basic_number_of_hours": rng.integers(35, 50, ROWS),
        "basic_rate_of_pay": (rng.uniform(9, 14, ROWS) * np.where(is_monthly, 160, 1)).round(2),
        "basic_unit_of_pay": np.where(is_monthly, "Month", "Hour"),
    }
    assert told(columns)["MixedUnits"].headline.startswith("“basic_rate_of_pay” mixes 2 units")


def test_those_who_answer_only_a_second_survey_did_not_stop(rng):
    first, second = rng.random(ROWS) < 0.75, rng.random(ROWS) < 0.15
    columns = {"respondent": np.arange(ROWS)}
    for part, took_part, questions in (("Start", first, 14), ("End", ~first & (rng.random(ROWS) < 0.8) | second, 6)):
        for number in range(questions):
            answers = np.where(took_part, rng.integers(1, 6, ROWS), np.nan)
            columns[f"{part}: how do you rate topic {chr(65 + number)}?"] = answers
    assert "DropOut" not in told(columns)
    assert "DropOut" in told({name: cells for name, cells in columns.items() if not name.startswith("End")})


@pytest.mark.parametrize(("name", "labels"), [("Frequency", ("Hourly", "Per Annum")), ("Unit_of_Pay", ("H", "A"))])
def test_pay_by_the_hour_is_not_compared_with_pay_by_the_year(rng, name, labels):
    is_yearly = rng.random(ROWS) < 0.3
    wage = (rng.uniform(9, 30, ROWS) * np.where(is_yearly, 2_000, 1)).round(2)
    findings = told({"wage": wage, name: np.array(labels)[is_yearly * 1]})
    assert findings["MixedUnits"].headline.startswith("“wage” mixes 2 units")
    assert "HeadlineDifference" not in findings


def daily_pledges(rng):
    states = [f"State {letter}" for letter in "ABCDEFGHIJ"]
    day, state = np.divmod(np.arange(400 * 10), 10)
    return day, np.array(states)[state], rng.poisson(np.where(state == 0, 900, 40) * rng.lognormal(0, 1, len(day)))


def test_a_new_spelling_is_no_new_entity(rng):
    day, state, count = daily_pledges(rng)
    state = np.where((day > 250) & (state < "State D"), np.char.upper(state), state)
    findings = told({"date": START + day * DAY, "state": state, "pledge_count": count})
    assert "Respelled" in findings
    assert "PanelCoverage" not in findings


def test_parts_are_ranked_without_their_total(rng):
    day, state, count = daily_pledges(rng)
    columns = {
        "date": START + np.r_[day, np.arange(400)] * DAY,
        "state": np.r_[state, ["Total"] * 400],
        "pledge_count": np.r_[count, np.bincount(day, count)],
    }
    [item] = told(columns)["LeadingGroups"].evidence["items"]
    assert item["leaders"] == {"State A": pytest.approx(count[state == "State A"].sum() / count.sum())}


def test_two_giants_do_not_make_size_and_price_one_thing(rng):
    area = np.r_[rng.lognormal(4.4, 0.3, 900), 2_400, 3_000]
    price = np.r_[area[:900] * rng.lognormal(3.4, 0.2, 900), 80_000, 102_000]
    assert "Collinear" not in told({"area": area.round(), "price": price.round(), "floor": rng.integers(0, 9, 902)})


def test_one_rare_box_among_many_is_not_the_outcome(rng):
    reasons = {"Breach": 0.3, "Nuisance": 0.2, "Condo Conversion": 0.01, "Demolition": 0.1, "Late Rent": 0.2}
    columns = {name: rng.random(ROWS) < share for name, share in reasons.items()}
    assert (
        reportgen.profile(
            frame({"notice_id": np.arange(ROWS)} | columns | {"ward": rng.choice([*"abc"], ROWS)})
        ).dataset.subject
        is None
    )


def test_a_saved_index_hides_no_repeated_adverts(rng, tmp_path):
    advert = np.r_[np.arange(1_500), np.repeat(np.arange(20), 15)]
    cells = {
        "price": rng.integers(500, 30_000, 1_500),
        "miles": rng.integers(0, 90_000, 1_500),
        "city": rng.choice([*"abcdef"], 1_500),
    }
    frame({name: values[advert] for name, values in cells.items()}).to_pandas().to_csv(tmp_path / "adverts.csv")
    assert "300 rows (17%) repeat an earlier row" in [
        f.headline for f in reportgen.profile(tmp_path / "adverts.csv").findings
    ]


@pytest.mark.parametrize(
    ("name", "kind"), [("police_district", "nominal"), ("community_area", "nominal"), ("floor_area", "continuous")]
)
def test_numbered_territories_are_labels(rng, name, kind):
    assert reportgen.profile(frame({name: rng.integers(1, 70, ROWS)})).variables[name].type == kind


def test_ids_that_were_rounded_to_one_are_no_conflict(rng):
    ids = [str(114_000_000_000 + 977 * at) for at in range(ROWS - 60)] + ["1.14E+11", "1.15E+11"] * 30
    findings = told({"Respondent ID": ids, "age": rng.integers(18, 80, ROWS), "score": rng.normal(size=ROWS)})
    assert "RoundedCodes" in findings
    assert "BrokenKey" not in findings


def test_pay_by_hiring_date_is_no_change_over_time(rng):
    days = rng.integers(0, 7_000, ROWS)
    salary = (90_000 - 6 * days) * rng.lognormal(0, 0.15, ROWS)
    columns = {"hire_date": START + days * DAY, "position_date": START + (days + rng.integers(0, 300, ROWS)) * DAY}
    findings = told(columns | {"salary": salary.round()})
    assert findings["Trending"].headline.startswith("“salary” falls with “position_date”")


def test_late_reports_before_an_extract_are_no_growth(rng):
    days = np.r_[rng.integers(0, 119, 300), rng.integers(119, 147, 3_700)]
    finding = told({"occurred": START + days * DAY, "district": rng.choice([*"abc"], 4_000)})["LevelShift"]
    assert finding.headline == "The records may really start around 2021-05-03: only 7.5% of the rows are earlier"


def test_one_stray_row_is_no_entity_that_enters(rng):
    day = np.r_[np.repeat(np.arange(200), 2), 100]
    venue = np.r_[["gym", "pool"] * 200, ["error"]]
    assert "PanelCoverage" not in told({"venue": venue, "date": START + day * DAY, "visitors": rng.poisson(30, 401)})


def test_a_label_with_most_rows_is_expected_to_hold_most_money(rng):
    city = np.where(rng.random(ROWS) < 0.7, "Capital", np.char.add("Town ", rng.choice([*"ABCDEFGHIJKL"], ROWS)))
    columns = {
        "date": START + rng.integers(0, 300, ROWS) * DAY,
        "city": city,
        "amount": rng.gamma(2, 50, ROWS).round(2),
    }
    assert "LeadingGroups" not in told(columns)
    assert "LeadingGroups" in told(columns | {"amount": columns["amount"] * np.where(city == "Capital", 4, 1)})


def test_an_answer_that_is_its_columns_name_is_no_header(rng):
    veteran = rng.choice(["Unanswered", "Non-Veteran", "Veteran"], ROWS, p=[0.7, 0.29, 0.01])
    assert "JunkLabel" not in told({"Veteran": veteran, "amount": rng.gamma(2, 50, ROWS)})


def test_what_was_paid_is_in_one_unit_whatever_the_basis_of_pay(rng):
    is_yearly = rng.random(ROWS) < 0.8
    columns = {
        "base_salary": (rng.uniform(15, 40, ROWS) * np.where(is_yearly, 2_000, 1)).round(2),
        "pay_basis": np.where(is_yearly, "per Annum", "per Hour"),
        "other_pay": (rng.lognormal(4, 2.5, ROWS) * np.where(is_yearly, 15, 1)).round(2),
    }
    assert "other_pay" not in told(columns)["MixedUnits"].columns


def test_the_month_of_hiring_is_no_season(rng):
    days = rng.integers(0, 7_000, 4 * ROWS)
    is_july = (START + days * DAY).astype("M8[M]").astype(int) % 12 == 6
    overtime = (rng.gamma(2, 500, len(days)) * np.where(is_july, 3, 1)).round(2)
    assert "Seasonality" not in told({"start_date": START + days * DAY, "overtime_amount": overtime})


def test_a_few_early_values_do_not_date_a_columns_start(rng):
    days = np.sort(rng.integers(0, 1_000, 4 * ROWS))
    is_filled = (days >= 500) | ((days >= 200) & (rng.random(len(days)) < 0.005))
    columns = {"date": START + days * DAY, "margin": np.where(is_filled, rng.normal(size=len(days)), np.nan)}
    assert told(columns)["ColumnCoverage"].headline == "“margin” has hardly any values before 2022-05-19"


def test_a_tiny_number_moves_no_balance(rng):
    degrees = 21 + np.cumsum(rng.normal(0, 0.004, ROWS))
    assert "RunningBalance" not in told({"degrees": degrees, "moisture": rng.uniform(0.003, 0.006, ROWS)})


def test_rare_brands_are_no_totals_and_do_not_come_and_go(rng):
    brands = np.array(["Total", "All Gold", *(f"Brand {at}" for at in range(300))])
    day, brand = np.nonzero(rng.random((14, 302)) < np.r_[0, 0, np.repeat([0.9, 0.1], [80, 220])])
    day, brand = np.r_[day, 3, 5], np.r_[brand, 0, 1]
    weight = np.where(brand < 2, 1.5, rng.gamma(2, 3, len(day)).round(1))
    findings = told({"date": START + 4 * day * DAY, "brand": brands[brand], "weight": weight})
    assert not {"AggregateRows", "PanelCoverage"} & findings.keys()
