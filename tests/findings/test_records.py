"""Ledgers, tickets and registers: what their dates and amounts do and do not say."""

import io

import numpy as np
import polars as pl
import pytest
from findings.relationships import DAY, MONTH, START

import reportgen


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def told(columns):
    return {finding.evidence["type"]: finding for finding in reportgen.profile(pl.DataFrame(columns)).findings}


def dataset(columns):
    return reportgen.profile(pl.DataFrame(columns)).data.dataset


def tickets(rng, rows=3_000, days=300):
    day = np.sort(rng.integers(days, size=rows))
    return day, {"opened": START + day * DAY, "team": rng.choice(["desk", "field"], rows)}


def test_the_time_to_close_is_told_with_the_group_that_sets_it(rng):
    _, columns = tickets(rng)
    waits = np.where(columns["team"] == "desk", 2, 9) + np.tile([-1, 0, 0, 0, 1], 600)
    message = told(columns | {"closed": columns["opened"] + waits * DAY})["Elapsed"].message
    assert "differs by “team”, from 2 days for “desk” to 9 days for “field”" in message
    assert "Elapsed" not in told(columns | {"expected close": columns["opened"] + waits * DAY})


def test_an_end_is_measured_from_its_own_start(rng):
    _, columns = tickets(rng)
    start = columns["opened"] + rng.integers(30, 60, 3_000) * DAY
    found = told(columns | {"cover start": start, "cover end": start + 14 * DAY})["Elapsed"]
    assert found.headline == "“cover end” typically follows “cover start” by 14 days"


@pytest.mark.parametrize("waiting", ["Open", "Booked"])
def test_recent_cases_that_are_still_open_are_no_trend(rng, waiting):
    day, columns = tickets(rng)
    is_open = rng.random(3_000) < np.where(day >= 260, 0.7, 0.05)
    found = told(columns | {"status": np.where(is_open, waiting, "Closed")})
    assert "ChangingRate" not in found
    assert found["StillOpen"].evidence["items"][0]["latest"] == pytest.approx(0.7, abs=0.08)
    assert "StillOpen" not in told(columns | {"status": rng.choice([waiting, "Closed"], 3_000)})


def test_a_renamed_outcome_is_no_change_in_its_rate(rng):
    day, columns = tickets(rng)
    status = np.where(rng.random(3_000) < 0.3, np.where(day < 150, "Cancelled", "Withdrawn"), "Active")
    assert {"LabelCoverage", "ChangingRate"} & told(columns | {"status": status}).keys() == {"LabelCoverage"}


def test_blanks_that_come_to_be_written_as_zero_make_no_fall(rng):
    day, columns = tickets(rng, 6_000)
    loss, has_loss = rng.uniform(100, 900, 6_000).round(2), rng.random(6_000) < 0.3
    columns["damage"] = pl.Series(np.where(has_loss, loss, np.where(day < 100, np.nan, 0))).fill_nan(None)
    found = told(columns)
    assert not any("damage" in found[name].columns for name in ("Trending", "LevelShift") if name in found)


def test_weekends_without_rows_are_neither_gaps_nor_news(rng):
    day = rng.choice(np.arange(400), 6_000)
    day = np.sort(day[(day % 7 < 5) | (rng.random(6_000) < 0.1)])  # day 0 is a Monday
    assert not {"TimeGap", "Seasonality"} & told({"filed": START + day * DAY, "fee": rng.random(len(day))}).keys()


def test_a_peak_that_came_before_is_no_new_level(rng):
    month = np.arange(240)
    rows = rng.poisson(np.where(month >= 238, 250, np.where(np.isin(month, (70, 71, 142, 143)), 200, 30)))
    dates = (
        np.repeat(np.datetime64("2010-01") + month * MONTH, rows).astype("M8[D]")
        + rng.integers(28, size=rows.sum()) * DAY
    )
    assert "LevelShift" not in told({"date": dates, "size": rng.normal(size=rows.sum())})


def test_a_register_s_amounts_are_not_of_its_start_dates(rng):
    start = START - (rng.exponential(1_500, 2_000) % 8_000).astype(int) * DAY
    columns = {"licence start": start, "sales": rng.lognormal(9, 0.5, 2_000).round(2)}
    assert "Trending" in told({"licence date": start, "sales": columns["sales"]})
    ended = pl.Series(start + 400 * DAY).scatter(np.arange(100, 2_000), None)
    assert not {"Trending", "Wave", "CutShort"} & told(columns | {"licence end": ended}).keys()


def test_the_date_of_a_batch_is_not_the_time_axis(rng):
    month = np.datetime64("2012-01") + np.arange(1_200) % 120 * MONTH
    columns = {"published": month.astype("M8[Y]").astype("M8[D]") + 400 * DAY, "month": month.astype("M8[D]")}
    assert dataset(columns | {"count": rng.poisson(20, 1_200)}).time == ["month"]


def test_rows_without_a_label_that_hold_much_of_the_total_are_told(rng):
    site, month = np.divmod(np.arange(21 * 30), 30)
    sales = rng.integers(100, 900, (21, 30)).astype(float)
    sales[20] = sales[:20].sum(axis=0) / 3
    names = [None if number == 20 else f"site {number}" for number in site]
    months = (np.datetime64("2020-01") + month * MONTH).astype("M8[D]")
    found = told({"site": names, "month": months, "sales": sales.ravel()})["UnlabelledAmount"]
    assert found.headline == "30 rows without “site” hold 25% of “sales”"


def test_a_signed_ledger_mixes_no_flows(rng):
    amount = rng.normal(0, 50, 400).round(2)
    columns = {"type": np.where(amount > 0, "CREDIT", "DEBIT"), "amount": amount, "balance": 5_000 + amount.cumsum()}
    assert "MixedUnits" not in told(columns)
    assert told(columns | {"amount": np.abs(amount)})["MixedUnits"].columns == ["amount", "type"]


def test_a_flag_or_a_written_price_names_no_unit(rng):
    amount = rng.lognormal(4, 1, 400).round(2)
    assert "MixedUnits" not in told({"amount": amount, "urban indicator": rng.choice(["R", "U"], 400)})
    price = rng.choice(amount[:80], 400)
    assert "MixedUnits" not in told({"price": price, "price with currency": [f"US ${one:.2f}/ea" for one in price]})


def test_pay_is_compared_within_its_commonest_currency(rng):
    currency, senior = rng.choice(["USD", "JPY", "GBP"], 900, p=[0.8, 0.1, 0.1]), rng.random(900) < 0.5
    salary = np.where(senior, 90_000, 50_000) * np.where(currency == "JPY", 130, 1) + rng.integers(-99, 99, 900)
    bonus = (salary * np.where(currency == "GBP", 0.001, 0.1) * rng.uniform(0.5, 1.5, 900)).round()
    found = told({"salary": salary, "bonus pay": bonus, "currency": currency, "level": np.where(senior, "sr", "jr")})
    assert {"salary", "bonus pay"} <= set(found["MixedUnits"].columns)
    assert f"in the {(currency == 'USD').sum()} rows in “USD”" in found["HeadlineDifference"].message


def test_the_overall_rate_is_that_of_all_rows(rng):
    tag = np.arange(1_000) % 10
    converted = rng.random(1_000) < np.where(tag < 3, 0.6, 0.2)
    tags = [None if one > 6 else "warm" if one < 3 else "cold" for one in tag]
    found = told({"lead id": np.arange(1_000), "tag": tags, "converted": converted})
    assert found["HeadlineDifference"].evidence["items"][0]["overall"] == converted.mean()
    assert "in the 700 rows" in found["HeadlineDifference"].message


def test_prices_of_zero_are_doubted_and_left_out_of_the_typical_price(rng):
    kind = rng.choice(["flat", "house"], 900)
    price = (np.where(kind == "flat", 2e5, 5e5) * rng.lognormal(0, 0.6, 900)).round()
    price[:300], price[300:312] = 0, 10
    found = told({"kind": kind, "sale price": price, "deed id": np.arange(900)})
    assert (found["FalseZeros"].severity, found["FalseZeros"].fixes[0].action) == ("medium", "check")
    assert found["HeadlineDifference"].evidence["items"][0]["overall"] == np.median(price[300:])


def test_the_main_measure_is_never_imputed(rng):
    price = pl.Series(rng.lognormal(12, 0.4, 600).round()).scatter(np.arange(0, 600, 6), None)
    found = told({"price": price, "area": rng.normal(60, 9, 600), "district": rng.choice(list("abc"), 600)})
    assert "impute" not in [fix.action for fix in found["Gaps"].fixes]


def test_a_value_in_pounds_is_money_and_adds_up(rng, tmp_path):
    value = rng.lognormal(8, 2, 500).round(2)
    pl.DataFrame({"ref id": np.arange(500), "value": [f"£{one:,.2f}" for one in value]}).write_csv(tmp_path / "a.csv")
    assert f"“value” adds up to {value.sum():,.0f}." in reportgen.profile(tmp_path / "a.csv").data.dataset.description


@pytest.mark.parametrize("name", ["Event number", "MLS#", "Antragsnummer", "Case reference", "citation"])
def test_reference_numbers_are_no_measures(rng, name):
    numbers = rng.choice(rng.integers(700_000, 790_000, 400), 600)
    [variable] = reportgen.profile(pl.DataFrame({name: numbers})).data.variables
    assert variable.type == "identifier"


def test_a_lone_number_that_fills_its_range_evenly_is_no_subject(rng):
    _, columns = tickets(rng)
    assert dataset(columns | {"sector digit": rng.integers(900, size=3_000)}).subject is None
    assert dataset(columns | {"hops": rng.poisson(30, 3_000)}).subject == "hops"


def test_one_odd_cell_ranks_low_unless_it_is_in_the_main_column(rng):
    _, columns = tickets(rng)
    plain, slipped = rng.normal(50, 5, (2, 3_000)).round(2)
    slipped[7] = 50_000
    assert told(columns | {"amount": plain, "depth": slipped})["CutOff"].severity == "low"
    assert told(columns | {"amount": slipped, "depth": plain})["CutOff"].severity == "high"


def test_a_far_code_makes_no_formula(rng):
    height, period = rng.uniform(0, 1.4, 2_000).round(3), rng.integers(1, 11, 2_000).astype(float)
    height[:40], period[:40] = -99_999.992, -100_000
    found = told({"wave height": height, "wave period": period})
    assert "Computed" not in found
    assert set(found["KeptCode"].columns) == {"wave height", "wave period"}


def test_an_angle_that_wraps_round_is_no_running_total(rng):
    angle = rng.integers(0, 7, 1_500).cumsum()
    assert "RunningTotal" in told({"date": START + np.arange(1_500) * DAY, "turn": angle})
    assert "RunningTotal" not in told({"date": START + np.arange(1_500) * DAY, "turn": angle % 360})


def test_quantities_and_dates_that_were_read_as_labels_are_told(rng):
    day, columns = tickets(rng, 600)
    columns["delay"] = [f"{n}{unit}" for n, unit in zip(day % 50, np.resize(["mins", " hrs", ""], 600), strict=True)]
    columns["sent"] = np.where(np.arange(600) % 2, np.datetime_as_string(columns["opened"], "D"), "Not captured")
    found = told(columns)
    assert found["UnitsInCells"].message == "A number is written with its unit in 400 rows (67%) of “delay”."
    assert found["NumbersAmongText"].message == "Words stand among dates in 300 rows (50%) of “sent”."


def test_numbered_columns_that_fill_in_turn_are_one_list(rng):
    charges = [f"offence {letter}" for letter in "abcdefghijkl"]
    slots = {"charge": 600, "charge 2": 300, "charge 3": 100}
    found = told({name: [*rng.choice(charges, rows), *[None] * (600 - rows)] for name, rows in slots.items()})
    assert "the first holds 60% of its items" in found["ListInColumns"].message


def test_years_in_columns_are_one_measure(rng):
    level = rng.lognormal(3, 1, 200)
    years = {str(year): (level * rng.uniform(0.9, 1.1, 200)).round(2) for year in range(2001, 2011)}
    found = told({"country id": np.arange(200)} | years)
    assert list(found) == ["PeriodsInColumns"]
    assert found["PeriodsInColumns"].headline == "Time runs across the columns, from “2001” to “2010”"


def test_the_opening_tells_states_and_what_never_varies(rng):
    columns = {"repair status": ["Fixed"] * 60 + ["Scrapped"] * 40, "year": [2019] * 100, "county": ["Kent"] * 100}
    description = dataset(columns | {"checked": ["No"] * 100}).description
    assert description.endswith(
        "“repair status” is “Fixed” in 60% and “Scrapped” in 40%. Throughout, “year” is “2019” and “county” is “Kent”."
    )


def test_the_type_of_evidence_survives_a_private_cell_that_equals_it(rng):
    tools = ["; ".join(rng.choice(["saw", "axe", "awl", "file"], rng.integers(1, 4), replace=False)) for _ in range(80)]
    remarks = ["Lists", *(f"what we like best is the number {n} of them" for n in range(79))]
    assert "Lists" in told({"tools": tools, "comment": remarks})


def test_pay_by_the_hour_and_by_the_year_is_not_pooled(rng):
    senior = rng.random(1_000) < 0.5
    salary = (np.where(senior, 80_000, 50_000) * rng.lognormal(0, 0.1, 1_000)).round()
    assert "TwoRanges" not in told({"job id": np.arange(1_000), "salary": salary})
    salary[:150] = (salary[:150] / 2_000).round(2)
    found = told({"job id": np.arange(1_000), "salary": salary, "grade": np.where(senior, "senior", "junior")})
    assert "in 150 rows (15%)" in found["TwoRanges"].message
    assert found["HeadlineDifference"].evidence["items"][0]["overall"] == np.median(salary[150:])


def test_running_totals_that_are_dated_unevenly_are_never_added_up(rng):
    site, week = np.divmod(np.arange(1_200), 40)
    cases = (rng.poisson(1.5, (30, 40)) * rng.integers(1, 60, (30, 1))).cumsum(axis=1).ravel()
    columns = {"site": np.char.add("site ", site.astype(str)), "as of": START + (7 * week + site % 7) * DAY}
    found = told(columns | {"total cases": cases})
    assert "RunningTotal" in found
    assert not {"Concentrated", "Trending", "RangeChange"} & found.keys()
    assert "adds up" not in dataset(columns | {"total cases": cases}).description


def test_the_opening_gives_the_total_and_the_commonest_label(rng):
    amount = np.append(np.zeros(100), rng.integers(100, 9_000, 300) / 100)
    columns = {"payment id": np.arange(400), "team": np.repeat(["Parks", "Roads", "Schools"], [40, 60, 300])}
    assert dataset(columns | {"amount": amount}).description == (
        f"One row per “payment id”. “amount” adds up to {amount.sum():,.0f} and is 0 in 25% of its rows. "
        "“team” has 3 values, led by “Schools” (75%)."
    )


def test_an_amount_that_its_lines_repeat_has_no_total_in_the_opening(rng):
    order = np.repeat(np.arange(200), 3)
    columns = {"order id": order, "line id": np.arange(600), "amount": (rng.integers(100, 9_000, 200) / 100)[order]}
    assert "adds up" not in dataset(columns).description


def test_a_year_that_many_rows_lack_is_no_time_axis(rng):
    year = pl.Series(rng.integers(1980, 2024, 900))
    columns = {"rent": rng.lognormal(7, 0.3, 900).round()}
    assert dataset(columns | {"completion year": year}).time == ["completion year"]
    assert dataset(columns | {"completion year": year.scatter(np.arange(350), None)}).time == []


def test_the_season_of_an_amount_is_that_of_its_total(rng):
    months = np.repeat(np.datetime64("2015-01") + np.arange(72) * MONTH, np.where(np.arange(72) % 12 == 6, 300, 100))
    dates = months.astype("M8[D]") + rng.integers(28, size=len(months)) * DAY
    message = told({"date": dates, "sales": rng.uniform(5, 15, len(months)).round(2)})["Seasonality"].message
    assert "in July" in message
    assert "total of “sales”" in message


def test_the_total_says_how_much_of_it_was_cancelled(rng):
    amount, is_cancelled = rng.integers(100, 9_000, 400).astype(float), np.arange(400) % 5 == 0
    columns = {"order id": np.arange(400), "amount": amount, "status": np.where(is_cancelled, "Cancelled", "Sent")}
    assert f"({amount[is_cancelled].sum():,.0f} where “status” is “Cancelled”)" in dataset(columns).description


def test_shares_under_any_name_are_not_added_up(rng):
    share = np.append(100 * rng.beta(1, 6, 399), 100)
    assert "adds up" not in dataset({"trip id": np.arange(400), "cause charge": share}).description


def test_swapped_days_and_months_are_seen_in_rows_of_any_order(rng):
    days = np.datetime64("2015-04-01") + rng.integers(91, size=900) * DAY
    swapped = [day.replace(month=day.day, day=day.month) if day.day <= 12 else day for day in days.tolist()]
    outside = sum(day.month not in (4, 5, 6) for day in swapped)
    assert f"at least {outside} rows" in told({"date": swapped, "size": rng.random(900)})["SwappedDates"].message
    assert "SwappedDates" not in told({"date": days, "size": rng.random(900)})


def test_a_rating_of_zero_without_reviews_is_no_rating(rng):
    reviews = rng.geometric(0.05, 600) * (np.arange(600) % 3 > 0)
    rating = np.where(reviews > 0, rng.uniform(3.2, 4.9, 600).round(1), 0)
    assert told({"item id": np.arange(600), "rating": rating, "reviews": reviews})["FalseZeros"].columns == ["rating"]


def test_names_that_a_county_with_gaps_tells_apart_are_not_merged(rng):
    names = ["Westside", "West Side", "Hilltop", "Lakeview", "Riverbend", "Oakdale", "Fairmont"]
    place = np.arange(700) % 7
    counties = [None if row % 10 == 0 else f"county {'abcdefg'[at]}" for row, at in enumerate(place)]
    assert "Respelled" not in told({"district": np.array(names)[place], "county": counties})


def test_numbers_that_are_two_digits_short_have_lost_no_zeros(rng):
    assert "LostZeros" not in told({"zip code": rng.choice([310, 57, 64, 28_853, 28_855, 28_859, 29_492], 500)})


def test_a_second_code_of_one_digit_is_missing_too(rng):
    rate = np.r_[rng.uniform(1, 30, 400).round(1), [-9999] * 30, [-6666] * 10]
    [variable] = reportgen.profile(pl.DataFrame({"rate": rate})).data.variables
    assert variable.missing == 40


def test_a_total_is_seen_where_a_rate_shares_its_column(rng):
    towns = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine"]
    rows = []
    for year in range(2000, 2020):
        permits = rng.integers(20, 900, len(towns))
        counts = dict(zip([*towns, "Woodland"], [*permits, permits.sum()], strict=True))
        for code, (town, count) in enumerate(counts.items()):
            rows.append((town, f"09001{code:05}", year, "Number", float(count)))
            rows.append((town, f"09001{code:05}", year, "Percent", round(rng.uniform(0, 9), 2)))
    found = told(pl.DataFrame(rows, ["town", "fips", "year", "measure type", "value"], orient="row"))
    assert found["AggregateRows"].headline == "“town” has totals such as “Woodland” among its parts"


def test_a_mistyped_year_does_not_stretch_the_period(rng):
    day, columns = tickets(rng, days=4_000)
    day[0], day[-3], day[-2:] = 0, 3_999, (5_200, 7_000)
    columns["opened"] = START + day * DAY
    assert f"to {str(START + 3_999 * DAY)[:10]}, but for 2 rows" in dataset(columns).description
    assert told(columns)["CutOff"].evidence["items"][0]["count"]["rows"] == 2


def test_dates_that_thin_out_are_no_strays(rng):
    hired = START - rng.exponential(1_500, 3_000).astype(int) * DAY
    assert "CutOff" not in told({"hired": hired, "team": rng.choice(["desk", "field"], 3_000)})


def test_a_stub_of_a_year_is_not_compared(rng):
    year = np.repeat([2011, 2012, 2013, 2014, 2015], [200, 400, 250, 300, 5])
    labels = {name: rng.choice([*"abc"], len(year)) for name in ("court", "judge", "claim", "trade")}
    found = told({"case_id": np.arange(len(year)), "year": year} | labels)
    assert found["UnequalPeriods"].headline == "The number of rows is 2 times as high in 2012 as in 2011"


def test_short_codes_of_another_scheme_have_lost_no_zeros(rng):
    padded = [f"{code:03}" for code in (1, 3, 15, 27, 44, 68, 120, 231, 507)]
    amount = rng.lognormal(5, 1, 900).round(2)
    assert "LostZeros" not in told({"expense code": rng.choice([*padded, "1", "3", "5"], 900), "amount": amount})
    assert "LostZeros" in told({"expense code": rng.choice([*padded, "1", "15", "44"], 900), "amount": amount})


def test_sentences_with_commas_are_no_lists(rng):
    drugs = ["Heroin", "Cocaine", "Fentanyl", "Ethanol", "Methadone", "Oxycodone", "Morphine", "Codeine"]
    taken = [rng.choice(drugs, rng.integers(3, 6), replace=False) for _ in range(400)]
    assert "Lists" in told({"cause": [", ".join(some) for some in taken]})
    assert "Lists" not in told({"cause": [f"{', '.join(some[:-1])} and {some[-1]}" for some in taken]})


def test_a_total_of_lines_is_seen_on_each_line_under_any_name(rng):
    task = np.repeat(np.arange(1_000, 1_300), 2)
    own = rng.uniform(1, 40, 600).round(2)
    columns = {"task_id": task, "developer": ["Ana", "Bo"] * 300, "own": own}
    found = told(columns | {"whole": np.repeat(own.reshape(-1, 2).sum(axis=1), 2)})["RepeatedAmount"]
    assert found.headline == "“whole” is repeated within its “task_id”: sums count it 2 times"
    assert "RepeatedAmount" not in told(columns | {"whole": np.repeat(rng.uniform(2, 80, 300).round(2), 2)})


def test_a_rate_by_its_unit_is_not_added_up(rng):
    _, columns = tickets(rng)
    flow = rng.normal(150, 5, 3_000).round(2)
    assert "adds up" in dataset(columns | {"Flow total (mL)": flow}).description
    assert "adds up" not in dataset(columns | {"Flow total (mL/min)": flow}).description


def test_prices_are_compared_without_the_unpriced(rng):
    size = rng.choice(["small", "large"], 2_000)
    price = np.where(size == "large", 60, 30) + np.tile([-7, -5, -4, -3, -2, -1, 0, 0, 1, 2, 3, 4, 5, 7, 0, 0], 125)
    price = price * (rng.random(2_000) < 0.5)
    found = told({"item_id": np.arange(2_000), "size": size, "colour": rng.choice([*"abc"], 2_000), "price": price})
    assert found["HeadlineDifference"].headline.endswith("from 30 to 60")
    assert "without zeros" in found["HeadlineDifference"].message


def test_boxes_under_one_heading_are_one_question(rng, tmp_path):
    shares = {"Git": 0.8, "Python": 0.5, "SQL": 0.3, "Make": 0.1}
    ticks = rng.random((300, 4)) < [*shares.values()]
    lines = [",".join([f"R{row}", *np.where(boxes, [*shares], "")]) for row, boxes in enumerate(ticks)]
    (path := tmp_path / "survey.csv").write_text("\n".join(["Respondent,Tools,,,", *lines]))
    [question] = reportgen.profile(path).data.questions
    assert (question.title, question.labels) == ("Tools", [*shares])
    assert question.shares == pytest.approx(ticks.sum(axis=0) / ticks.any(axis=1).sum())


def test_a_programs_flags_make_no_survey(rng):
    _, columns = tickets(rng)
    flags = {f"order_{word}": rng.random(3_000) < share for word, share in {"a": 0.7, "fine": 0.4, "ban": 0.1}.items()}
    assert dataset(columns | flags).description.startswith("One row per event")


@pytest.mark.parametrize(("sign", "is_mixed"), [(1, True), (-1, False)])
def test_money_in_and_out_is_not_added_up_unless_its_sign_tells_them_apart(rng, sign, is_mixed):
    flow = rng.choice(["Expense", "Revenue"], 2_000)
    corrections = np.where(rng.random(2_000) < 0.01, -1, 1)
    amount = rng.lognormal(8, 1, 2_000).round(2) * corrections * np.where(flow == "Expense", sign, 1)
    assert ("MixedUnits" in told({"account type": flow, "amount": amount})) == is_mixed


@pytest.mark.parametrize("last", ["purpose", "password"])
@pytest.mark.parametrize("every", [4, 20])
def test_rows_that_lost_a_separator_are_told(rng, tmp_path, every, last):
    purposes = rng.choice(["grants", "repairs", "rent", "fuel"], 600)
    lines = [
        f"firm {at % 40},{at % 28 + 1:02}/06/2012{',' if at % every else ''}{amount:.2f},{purpose}"
        for at, (amount, purpose) in enumerate(zip(rng.lognormal(7, 1, 600), purposes, strict=True), 1)
    ]
    (path := tmp_path / "paid.csv").write_text("\n".join([f"supplier,date,amount,{last}", *lines, ""]))
    found = {finding.evidence["type"]: finding for finding in reportgen.profile(path).findings}
    assert found["ShiftedCells"].evidence["items"][0]["count"]["rows"] == 600 // every
    assert "NumbersAmongText" not in found


def test_a_running_total_survives_one_inflated_day(rng):
    site, day = np.divmod(np.arange(60 * 25), 25)
    cases = rng.poisson(2, (60, 25)).cumsum(axis=1).ravel() + 100 + 20 * (day == 12)
    assert "RunningTotal" in told({"site": [f"site {n}" for n in site], "date": START + day * DAY, "cases": cases})


def test_an_id_with_a_few_blanks_needs_no_second_column(rng):
    ids = [None if at % 50 == 0 else 7_000 + 3 * at for at in range(600)]
    found = dataset({"case_id": ids, "job": [f"job {at % 19}" for at in range(600)], "rent": rng.gamma(9, 9, 600)})
    assert found.description.startswith("One row per “case_id”, but for 12 rows without one.")


@pytest.mark.parametrize(
    ("products", "is_mixed"),
    [
        (["Oil (bbl)", "Gas (mcf)", "Coal (ton)"], True),
        (["Sand (ton)", "Clay (tons)", "Coal (ton)"], False),
        (["Shirt (S)", "Shirt (M)", "Shirt (L)"], False),
    ],
)
def test_a_unit_at_the_end_of_each_label_keeps_quantities_apart(rng, products, is_mixed):
    found = told({"product": rng.choice(products, 900), "volume": rng.lognormal(8, 1, 900).round()})
    assert ("MixedUnits" in found) == is_mixed


def test_a_default_date_is_no_part_of_the_period(rng):
    days = np.where(np.arange(1_500) % 5 < 2, np.datetime64("1970-01-01"), START + np.arange(1_500) // 5 * DAY)
    columns = {"published": days, "rent": rng.gamma(9, 90, 1_500).round(2)}
    assert "cover 2021-01-04 to 2021-10-30, but for 600 rows" in dataset(columns).description
    assert "Spikes" not in told(columns)


def test_a_combination_of_answers_does_not_lead(rng):
    tools = ["hammer", "saw", "drill", "plane", "file"]
    owned = [";".join(rng.choice(tools, size, replace=False)) if size else "saw" for size in rng.choice([0, 2], 900)]
    columns = {"order_id": np.arange(900), "day": START + np.arange(900) // 9 * DAY, "tools": owned}
    assert "led by" not in dataset(columns).description
    assert {"Lists", "LeadingGroups"} & {*told(columns)} == {"Lists"}


def test_the_opening_says_that_a_share_leaves_out_the_gaps():
    status = ["open", "closed", "closed", "closed", "closed", "closed", "open", "open", "open", None] * 30
    opening = dataset({"case_id": range(300), "status": status}).description
    assert "56%" in opening and "where filled in" in opening


def test_zero_among_codes_of_which_one_is_usual_is_real():
    codes = np.repeat([0, 3, 4, 5, 6, 7, 10, 12, 13, 15, 25], [5, 12, 4, 11, 3_000, 3, 2, 2, 78, 64, 40])
    assert "FalseZeros" not in told({"lsad": codes, "area": np.arange(len(codes)) * 1.5})


def test_rows_that_differ_in_an_unreadable_cell_are_no_repeats(rng):
    lines = [f"S{at:04},{level:.2f}" for at, level in enumerate(rng.gamma(9, 9, 400))]
    lines += ["S9001,<0.5", "S9001,>900", "S9002,", "S9002,NA"]
    report = reportgen.profile(io.BytesIO("\n".join(["sample_id,level", *lines, ""]).encode()))
    assert report.data.dataset.duplicate_rows == 1


def test_rows_to_which_a_part_of_the_key_does_not_apply_are_no_conflicts(rng):
    county, year = np.divmod(np.arange(200 * 10), 10)
    columns = {
        "county": [f"county {number}" if number >= 3 else None for number in county],
        "sea": [f"sea {number}" if number < 3 else None for number in county],
        "year": 2010 + year,
        "barrels": rng.gamma(9, 90, 2_000).round(1),
    }
    assert dataset(columns).grain.columns == ["county", "year"]
    assert "BrokenKey" not in told(columns)


def test_a_rush_of_orders_within_a_few_months_is_told(rng):
    daily = rng.poisson(np.interp(np.arange(120), [0, 30, 60, 119], [4, 30, 12, 4]))
    days = START + np.repeat(np.arange(120), daily) * DAY
    found = told({"order_id": np.arange(len(days)), "ordered": days})
    assert "number of rows" in found["Wave"].headline


def test_the_busiest_hour_is_named_beside_a_measure_s_pattern(rng):
    hours = rng.choice(np.arange(6, 22), 9_000, p=np.where(np.arange(6, 22) == 17, 0.25, 0.05))
    times = START + rng.integers(0, 40, 9_000) * DAY + hours * np.timedelta64(1, "h")
    message = told({"started": times, "duration": rng.gamma(9, 2 * hours).round()})["Seasonality"].message
    assert "“duration” follows a daily pattern" in message and "at 17:00" in message


def test_stations_on_their_own_lines_make_a_complete_panel(rng):
    station, day = np.divmod(np.arange(21 * 60), 60)
    columns = {
        "line": np.where(station < 10, "blue", "green"),
        "station": [f"stop {number % 20}" for number in station],
        "date": START + day * DAY,
        "riders": rng.poisson(900, len(day)),
    }
    assert "combinations" not in dataset(columns).description


@pytest.mark.parametrize(("share", "is_told"), [(0.3, True), (0.01, False)])
def test_a_few_strays_do_not_date_a_change_of_range(rng, share, is_told):
    day = np.arange(30 * 280) // 30
    is_zero = rng.random(len(day)) < np.select([day < 42, day < 140], [0, share], 0.6)
    columns = {"site": [f"site {n % 30}" for n in range(len(day))], "date": START + day * DAY}
    assert ("RangeChange" in told(columns | {"uses": rng.integers(1, 20, len(day)) * ~is_zero})) == is_told


def test_a_round_is_part_of_the_key_and_a_birthday_is_not(rng):
    names = [f"{first} {last}" for first in ("Mary", "John", "Linda", "David") for last in ("Smith", "Brown", "Clark")]
    rows = [
        (season, turn, names[who], START - (9_000 + 211 * who) * DAY)
        for season in range(2014, 2023)
        for turn in range(1, 17 + season % 4)
        for who in rng.choice(12, 6 + turn % 3, replace=False)
    ]
    columns = dict(
        zip(["season", "round", "driver", "date_of_birth"], map(np.array, zip(*rows, strict=True)), strict=True)
    )
    assert dataset(columns | {"speed": rng.normal(200, 9, len(rows))}).grain.columns == ["season", "round", "driver"]


def test_payments_beside_refunds_and_many_zeros_are_not_cut_off(rng):
    extra = np.concatenate([np.zeros(8_000), rng.lognormal(6, 1, 800).round() + 20, -rng.uniform(1, 400, 56).round()])
    assert "CutOff" not in told({"article": np.arange(len(extra)), "other payments": rng.permutation(extra)})


def test_a_placeholder_among_ids_does_not_make_them_recur():
    ids = [f"PMC{5_000 + at}" if at % 4 else "Not Yet Assigned" for at in range(800)]
    assert dataset({"row_id": np.arange(800), "pmc_id": ids}).entity is None


def test_an_outcome_that_is_spelled_in_two_ways_gets_no_rate(rng):
    status = rng.choice(["open", "cancelled", "Cancelled", "shipped"], 900)
    assert dataset({"order_id": np.arange(900), "status": status}).subject_level is None


def test_a_wait_that_a_column_holds_is_not_offered_again(rng):
    opened = START + rng.integers(0, 300, 900) * DAY
    days = rng.integers(1, 30, 900)
    columns = {"opened": opened, "closed": opened + days * DAY}
    assert "ended" not in told(columns)["Elapsed"].why
    assert "Elapsed" not in told(columns | {"span": days * 24.0, "seen": opened, "fixed": opened + days * DAY})


def test_advice_names_a_long_column_in_full(rng):
    name, kind = "What is the nature of your current employment, as of the first of March?", rng.integers(0, 2, 900)
    found = told({name: np.array(["fixed term", "permanent"])[kind], "salary": rng.gamma(40, 900 + 600 * kind).round()})
    assert f"--by='{name}'" in found["HeadlineDifference"].advice
