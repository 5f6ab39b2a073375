"""Statements, shop exports and forms: what their layout means, and what belongs on a card."""

import numpy as np
import polars as pl
import pytest
from findings.relationships import DAY, START

import reportgen


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def report(columns, **options):
    return reportgen.profile(pl.DataFrame(columns, strict=False).fill_nan(None), **options)


def told(columns):
    return {finding.evidence["type"]: finding for finding in report(columns).findings}


def blank(cells, where):
    return [None if gone else cell for cell, gone in zip(np.asarray(cells).tolist(), where, strict=True)]


def statement(rng, rows=600):
    kind = rng.choice(["pay", "rent", "food", "fuel"], rows, p=[0.1, 0.1, 0.5, 0.3])
    size = np.select([kind == "pay", kind == "rent"], [2_000, -900], -50) * rng.uniform(0.5, 1.5, rows)
    return {"date": START + np.sort(rng.integers(700, size=rows)) * DAY, "kind": kind, "netAmount": size.round(2)}


def test_signed_money_is_told_by_its_two_sides(rng):
    columns = statement(rng)
    amounts = columns["netAmount"]
    plus, minus = amounts[amounts > 0].sum(), -amounts[amounts < 0].sum()
    found = told(columns)
    assert found["TwoWays"].headline.startswith(f"“netAmount” runs both ways: {plus:,.0f} against −{minus:,.0f}")
    assert f"“rent” ({-amounts[columns['kind'] == 'rent'].sum() / minus:.0%})" in found["TwoWays"].message
    assert not {"LongTail", "Negative"} & found.keys()
    assert "TwoWays" not in told(columns | {"netAmount": np.abs(amounts) * np.where(rng.random(600) < 0.02, -1, 1)})


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_a_balance_is_known_by_its_steps(rng, order):
    columns = statement(rng)
    columns["held"] = (5_000 + columns["netAmount"].cumsum()).round(2)
    found = told({name: cells[::order] for name, cells in columns.items()})
    assert found["RunningBalance"].columns == ["held", "netAmount"]
    assert "RunningBalance" not in told(columns | {"held": rng.permutation(columns["held"])})


def test_a_balance_may_move_by_a_debit_or_a_credit(rng):
    columns = statement(rng)
    amounts = columns.pop("netAmount")
    columns |= {"credit": blank(amounts, amounts < 0), "debit": blank(-amounts, amounts > 0)}
    found = told(columns | {"held": (5_000 + amounts.cumsum()).round(2)})
    assert found["RunningBalance"].columns == ["held", "credit", "debit"]


def test_a_copy_among_zeros_and_a_price_beside_its_change_are_no_balances(rng):
    paid = np.where(rng.random(600) < 0.2, rng.uniform(1, 90, 600).round(2), 0)
    change = rng.normal(0, 2, 600).round(2)
    assert "RunningBalance" not in told({"paid": paid, "due": paid, "close": 500 + change.cumsum(), "change": change})


def test_fees_in_and_out_are_kept_apart_but_not_the_cost_of_calls(rng):
    columns = {"year": rng.integers(2000, 2020, 900), "direction": rng.choice(["in", "out"], 900)}
    money = rng.lognormal(3, 1, 900).round(2)
    assert told(columns | {"fee": money})["MixedUnits"].columns == ["fee", "direction"]
    assert "MixedUnits" not in told(columns | {"cost": money})


def test_a_fee_is_the_subject_only_where_it_adjusts_no_price(rng):
    columns = {"case_id": np.arange(500), "age": rng.integers(18, 60, 500), "fee": rng.lognormal(3, 1, 500).round(2)}
    assert report(columns).dataset.subject == "fee"
    assert report(columns | {"Verkaufspreis": rng.lognormal(5, 1, 500).round(2)}).dataset.subject == "Verkaufspreis"


def shop_export(rng, orders=400):
    order = np.repeat(np.arange(orders), rng.choice([1, 1, 2, 4], orders))
    later = np.r_[False, np.diff(order) == 0]
    columns = {"order": np.char.add("#", (1_000 + order).astype(str))}
    columns["channel"] = blank(rng.choice(["web", "shop", "phone"], orders)[order], later)
    columns["total"] = blank(rng.lognormal(4, 1, orders).round(2)[order], later)
    return columns | {"item": rng.choice(list("abcdefgh"), len(order))}


def test_fields_on_first_lines_are_not_missing(rng):
    columns = shop_export(rng)
    made = report(columns)
    [finding] = [finding for finding in made.findings if finding.kind.startswith("missing")]
    assert finding.headline == "“channel” and “total” are given only on the first line of each “order”"
    assert [(fix.action, fix.columns) for fix in finding.fixes] == [("transform", ["channel"])]
    assert "400 different" in made.dataset.description
    shuffled = pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=0)
    assert "FirstLineOnly" not in told(shuffled.to_dict())


def test_numbered_pairs_of_a_name_and_a_value_are_no_long_format(rng):
    columns = {"order_id": np.arange(600)}
    for slot in "123":
        tax = rng.integers(6, size=600)
        columns[f"Tax {slot} Name"] = np.char.add("Tax of area ", tax.astype(str))
        columns[f"Tax {slot} Value"] = (3.0**tax * rng.uniform(0.9, 1.1, 600)).round(2)
    assert "MixedUnits" not in told(columns)


def form(rng, stops):
    answers = rng.choice(["Never", "Sometimes", "Often", "Always"], (16, len(stops)))
    skipped = rng.random(answers.shape) < 0.02
    return {f"Do you do thing {at}?": blank(answers[at], (at >= stops) | skipped[at]) for at in range(16)}


def test_those_who_stop_are_counted_once_with_the_place(rng):
    stops = np.repeat([16, 6, 9], [300, 80, 20])
    found = told(form(rng, stops))
    assert found["DropOut"].headline == "25% of the respondents stop before the end of the survey"
    assert "stop at “Do you do thing 6?”" in found["DropOut"].message
    assert not {"MissingTogether", "Gaps"} & found.keys()
    assert "DropOut" not in told(form(rng, np.full(400, 16)))


def test_a_branch_of_the_form_is_no_drop_out(rng):
    stops = np.repeat([16, 8], [300, 100])
    assert "DropOut" not in told({"Are you employed?": np.where(stops == 16, "Yes", "No")} | form(rng, stops))


def test_an_answer_that_one_person_gave_on_a_form_is_withheld(rng):
    columns = {"Timestamp": START + np.arange(300) * DAY, "Sukupuoli": ["mies", "nainen"] * 149 + ["mies", "demityttö"]}
    columns |= {name: rng.choice(["kyllä", "ei"], 300) for name in ("Oletko töissä?", "Oletko etänä?")}
    assert "demityttö" not in report(columns).to_json()


def test_what_is_named_after_a_person_is_about_them(rng):
    first, last = rng.choice(["Mary", "John", "Susan", "David"], 300), rng.choice(["Smith", "Jones", "Brown"], 300)
    columns = {"permit_id": np.arange(300), "owner": np.char.add(np.char.add(first, " "), last)}
    variables = report(
        columns | {"owner_postal": rng.choice(["78669 6606", "78758 2253", "78701 2988"], 300)}
    ).variables
    assert variables["owner_postal"].private


def test_a_rise_that_is_one_group_s_says_so(rng):
    home, abroad = rng.integers(2_000, size=1_500), (2_000 * rng.random(1_500) ** (1 / 3)).astype(int)
    found = told({"date": START + np.r_[home, abroad] * DAY, "where": ["home"] * 1_500 + ["abroad"] * 1_500})
    assert found["Trending"].headline.endswith("rises, driven by “abroad” in “where”")
    # By the quartiles of (t + t³) / 2: about 0.17 of the first quarter, and 0.71 of the last.
    [mix] = found["ChangingMix"].evidence["items"]
    assert (mix["label"], mix["earlier"], mix["later"]) == (
        "abroad",
        pytest.approx(0.15, abs=0.05),
        pytest.approx(0.71, abs=0.05),
    )


def test_the_median_is_compared_between_years_that_follow_no_trend(rng):
    year = rng.integers(2012, 2022, 4_000)
    price = (rng.lognormal(4, 0.4, 4_000) * np.where(year == 2016, 1.5, 1)).round(2)
    sales = {"year": year, "buyer_id": rng.integers(900, size=4_000)}
    [item] = told(sales | {"price": price})["UnequalPeriods"].evidence["items"]
    assert item["high"] == "2016"
    assert item["figures"] == pytest.approx({str(each): np.median(price[year == each]) for each in range(2012, 2022)})
    assert "UnequalPeriods" not in told(sales | {"price": rng.permutation(price)})


def test_trips_that_start_at_a_time_of_day_are_no_register(rng):
    seconds = (3_000 * 86_400 * rng.random(3_000) ** 0.5).astype(int)
    assert "Trending" in told({"start_date": START + seconds * np.timedelta64(1, "s"), "v": rng.random(3_000)})


def test_gaps_in_side_columns_go_on_their_cards_and_those_in_the_main_one_do_not(rng):
    kind = rng.choice(["sale", "gift"], 900)
    columns = {
        "date": START + rng.integers(60, size=900) * DAY,
        "kind": kind,
        "amount": rng.uniform(5, 90, 900).round(2),
    }
    made = report(columns | {"wrapping": blank(rng.choice(list("abc"), 900), kind == "sale")})
    assert not [finding for finding in made.findings if "wrapping" in finding.columns]
    assert f"is missing in {(kind == 'sale').sum()} rows" in made.variables["wrapping"].remarks[0]
    assert "exactly where “kind” is" in made.variables["wrapping"].remarks[0]
    assert "NotApplicable" in told(columns | {"amount": blank(columns["amount"], kind == "gift")})


def test_a_trend_on_one_side_of_a_jump_says_which(rng):
    day = np.arange(900)
    riders = np.where(day < 100, 8_000, 1_000 + 5 * day) * rng.uniform(0.97, 1.03, 900)
    found = told({"date": START + day * DAY, "riders": riders.round()})
    assert f"rises after {found['LevelShift'].evidence['items'][0]['date']}, from" in found["Trending"].headline


def test_blank_levels_of_a_hierarchy_are_its_subtotals(rng):
    parts = pl.DataFrame(
        {name: rng.choice(list("abcdefgh"[:size]), 1_500) for name, size in (("site", 8), ("kind", 4))}
    )
    parts = parts.with_columns(
        detail=pl.col("kind") + pl.Series(rng.choice(list("xyz"), 1_500)), count=rng.integers(1, 90, 1_500)
    )
    sums = [parts.group_by(key).agg(pl.sum("count")) for key in (["site"], ["site", "kind"])]
    made = report(pl.concat([parts, *sums], how="diagonal").to_dict())
    assert made.findings[0].headline == "Subtotals stand among the rows, so a sum counts “count” 3 times"
    assert "adds up to" not in made.dataset.description


def test_numbers_that_another_column_spells_out_are_codes(rng):
    fund = rng.choice([100, 200, 250, *range(600, 640)], 900)
    columns = {
        "Fund": fund,
        "FundDescription": [f"Fund for {number}" for number in fund],
        "Hours": rng.poisson(30, 900),
    }
    assert report(columns).variables["Fund"].type == "nominal"
    assert report(columns, type={"Fund": "discrete"}).variables["Fund"].type == "discrete"


@pytest.mark.parametrize(("day", "is_a_gap"), [("2025-03-30", False), ("2025-03-27", True)])
def test_the_hour_that_summer_time_skips_is_no_gap(rng, day, is_a_gap):
    times = np.arange("2025-03-20", "2025-04-05", np.timedelta64(15, "m"), "M8[ms]")
    times = times[times.astype("M8[h]") != np.datetime64(f"{day}T02")]
    assert ("TimeGap" in told({"time": times, "bikes": rng.poisson(9, len(times))})) == is_a_gap


def test_a_low_above_its_high_is_found_under_run_together_names(rng):
    low = rng.normal(5, 4, 500).round(1)
    high = low + np.where(np.arange(500) < 6, -1, rng.uniform(2, 9, 500))
    assert told({"tmin": low, "tmax": high})["CrossedBounds"].headline == "“tmin” is above “tmax” in 6 rows"


def test_people_who_are_paid_often_are_withheld_among_firms(rng):
    firms = [f"{trade} SUPPLY INC" for trade in ["STEEL", "WATER", "PAPER", "TOOL", "FUEL", "SEED", "TILE"]]
    people = ["KAREN BROWN", "LINDA ZORVATH", "ORSOLYA K VETTORI"]
    saved = report({"VendorName": rng.choice(firms + people, 900), "amount": rng.uniform(1, 90, 900)}).to_json()
    assert "STEEL SUPPLY INC" in saved
    assert not [person for person in people if person in saved]


def test_a_column_named_after_a_currency_is_money(rng):
    gifts = {"date": START + rng.integers(90, size=900) * DAY, "UAH": rng.lognormal(5, 2, 900).round(2)}
    assert f"“UAH” adds up to {gifts['UAH'].sum():,.0f}" in report(gifts).dataset.description


def test_an_empty_entity_fails_nothing(rng):
    assert not report({"who": [None] * 50, "v": rng.random(50)}, entity="who").dataset.failures


def cases(tmp_path, subtotal):
    lines = ["docket,division,amount"]
    for section, sizes in enumerate([3, 40, 25]):
        amounts = [1_000 + 37 * at + section for at in range(sizes)]
        lines += [f"D{section}-{at},division {at % 3},{amount}" for at, amount in enumerate(amounts)]
        lines.append(f",,{subtotal(amounts)}")
    (tmp_path / "cases.csv").write_text("\n".join(lines) + "\n")
    return reportgen.read(tmp_path / "cases.csv", frame="polars")


def test_subtotals_without_a_label_are_left_out_only_if_they_add_up(tmp_path):
    assert cases(tmp_path, sum).height == 68
    assert cases(tmp_path, max).height == 71


@pytest.mark.parametrize("units", [("lbs (est.)", "gals"), ("km", "miles"), ("LBS/HR", "TONS/YR")])
def test_lengths_and_weights_in_mixed_units_are_quantities_as_text(rng, units):
    cells = [f"{size} {rng.choice(units)}" for size in rng.integers(1, 90, 400)]
    assert told({"released": cells, "v": rng.random(400)})["UnitsInCells"].columns == ["released"]


def test_equal_bounds_do_not_vouch_for_an_order(rng):
    low, high = (np.where(rng.random(2_000) < 0.1, rng.uniform(1, 12, 2_000), 0.5) for _ in range(2))
    assert "CrossedBounds" not in told({"min_part": low, "max_part": high})


def test_a_floor_above_negative_amounts_is_not_called_the_lowest_value(rng):
    gifts = np.maximum(rng.lognormal(5.5, 1, 3_000).round(), 100)
    assert "PileUp" in told({"amount": gifts})
    assert "PileUp" not in told({"amount": np.where(np.arange(3_000) < 20, -gifts, gifts)})


def test_a_power_of_ten_is_suggested_only_where_it_could_fail_to_fit(rng):
    for highest, is_suggested in [(20, True), (80, False)]:
        sizes = np.append(rng.uniform(10, highest, 900), [highest * 7.5] * 3)
        assert ("divided by 10" in told({"size": sizes})["CutOff"].advice) == is_suggested


def test_among_many_groups_only_the_largest_are_compared(rng):
    crime = rng.choice(80, 12_000, p=np.linspace(3, 1, 80) / 160)
    released = rng.random(12_000) < np.linspace(0.1, 0.5, 80)[crime]
    columns = {"case_id": np.arange(12_000), "crime": [f"crime {n}" for n in crime], "approved": released}
    levels = told(columns)["HeadlineDifference"].evidence["items"][0]["levels"]
    assert len(levels) == np.sum(np.bincount(crime) >= np.sort(np.bincount(crime))[-25])


def test_boxes_that_hold_their_own_names_are_one_question(rng):
    shares = {"Podcasts": 0.7, "Books": 0.4, "Evening classes": 0.1}
    boxes = {name: blank([name] * 500, rng.random(500) > share) for name, share in shares.items()}
    found = told(boxes | {"How old are you?": rng.integers(18, 70, 500), "How do you learn best?": ["a", "b"] * 250})
    assert found["RankedAnswers"].headline.startswith("“Podcasts” leads")


def test_vehicle_numbers_inside_links_are_withheld(rng):
    vins = ["1M8GDM9AXKP042788", "5GZCZ43D13S812715", "1HGCM82633A004352"]  # published examples of the check digit
    links = rng.choice([f"https://example.org/history?v={vin}" for vin in vins], 90)
    saved = report({"history": links, "price": rng.random(90)}).to_json()
    assert not [vin for vin in vins if vin[-9:] in saved]


def test_the_period_says_how_many_stray_years_it_leaves_out(rng):
    years = np.append(rng.integers(2005, 2021, 2_000), 1969)
    columns = {"year": years, "brand": rng.choice(list("abcde"), 2_001), "price": rng.lognormal(9, 1, 2_001)}
    assert "2005 to 2020, but for 1 row" in report(columns).dataset.description


def test_token_prices_are_told_where_the_others_lie_close_together(rng):
    cars = {"listing_id": np.arange(2_000), "price": rng.lognormal(9.5, 0.6, 2_000).round()}
    assert "TinyAmounts" not in told(cars)
    assert "TinyAmounts" not in told(cars | {"price": rng.lognormal(6, 3, 2_000).round(2)})
    cars["price"][:50] = rng.choice([1, 1, 1, 59, 99, 150, 240], 50)
    assert "in 50 rows (2.5%)" in told(cars)["TinyAmounts"].message


def test_levels_that_each_add_up_to_the_whole_are_found_beyond_the_sample(rng):
    districts = rng.integers(1, 900, 30_000)
    regions = districts.reshape(300, -1).sum(axis=1)
    level = ["district"] * 30_000 + ["region"] * 300 + ["nation"]
    columns = {
        "area": [f"A{n}" for n in range(30_301)],
        "level": level,
        "pupils": [*districts, *regions, regions.sum()],
    }
    assert told(columns)["AggregateRows"].evidence["items"][0]["labels"] == ["region", "nation"]


def test_counts_too_large_to_add_up_are_refused():
    with pytest.raises(reportgen.InputError, match="in all"):
        report({"kind": ["a", "b"] * 600, "n": [9e15] * 1_200}, weight="n", weight_kind="counts")


def test_a_code_with_a_label_beside_it_is_not_taken_for_unknown(rng):
    size = rng.choice([1, 2, 3, 4, 5, 9], 900)
    columns = {"market_size_us": size, "v": rng.random(900)}
    assert "KeptCode" in told(columns)
    labelled = report(columns | {"market_size_label_us": ["Rural" if n == 9 else f"Band {n}" for n in size]})
    assert labelled.variables["market_size_us"].type == "nominal"
    assert "disguised_missing" not in [finding.kind for finding in labelled.findings]


def test_a_sensors_stray_zeros_make_no_daily_pattern(rng):
    hours = np.arange(24 * 6 * 40) / 6
    warmth = (31 + np.sin((hours - 12) * np.pi / 12) + rng.normal(0, 0.2, len(hours))).round(1)
    warmth[(hours % 24 >= 18) & (hours % 24 < 19) & (hours < 24 * 6)] = 0
    found = told({"time": START + np.arange(len(hours)) * np.timedelta64(10, "m"), "temperature": warmth})
    assert found["Seasonality"].headline.endswith(("lowest at 05:00", "lowest at 06:00"))


def test_the_evening_of_a_single_day_is_no_break(rng):
    def log(minutes):
        early, late = rng.uniform(0, minutes / 2, 2_000), rng.uniform(minutes / 2, minutes, 500)
        times = START + (np.sort(np.append(early, late)) * 60).astype(int) * np.timedelta64(1, "s")
        return told({"time": times, "page": rng.choice(["a", "b", "c"], 2_500)})

    assert "LevelShift" in log(120)
    assert "LevelShift" not in log(23 * 60)


def test_a_flag_is_no_term_of_a_sum_that_holds_only_up_to_rounding(rng):
    state, flag = rng.integers(1, 51, 1_000), (rng.random(1_000) < 0.5).astype(int)
    recoded = state + np.where(rng.random(1_000) < 0.9, flag, 1 - flag)
    formula = told({"state": state, "recoded": recoded, "flag": flag}).get("Computed")
    assert not formula or "flag" not in formula.columns


def test_parties_to_a_case_are_people_and_political_ones_are_not(rng):
    given = ["James", "Maria", "Robert", "Linda", "David", "Karen", "Daniel", "Susan"]
    surnames = ["Jones", "Garcia", "Miller", "Wilson", "Moore", "Taylor", "Clark", "Lewis"]
    people = rng.choice([f"{first} {last}" for first in given for last in surnames], 900)
    cases = report({"party": people, "title": [f"USA v. {person.split()[1]}" for person in people]}).to_json()
    assert not [surname for surname in surnames if surname in cases]
    assert "Green" in report({"party": rng.choice(["Green", "Labour", "Reform"], 900)}).to_json()


def test_one_code_that_a_spreadsheet_made_a_number_spoils_no_others(tmp_path):
    codes = [f"{100_000 + 37 * n}" for n in range(500)] + [f"{10_000 + n}F" for n in range(20)] + ["5.00E+06"]
    (tmp_path / "providers.csv").write_text("provider_num,beds\n" + "".join(f"{code},3\n" for code in codes))
    assert reportgen.read(tmp_path / "providers.csv")["provider_num"].tolist() == codes


def test_shared_non_answers_are_no_misplaced_labels(rng):
    removed = rng.choice(["Yes", "No", "Don't know", "Refused"], 2_000, p=[0.5, 0.3, 0.1, 0.1])
    treated = rng.choice(["Burnt", "Buried", "Don't know", "Refused"], 2_000)
    columns = {"removed": removed, "treated": blank(treated, np.isin(removed, ["Don't know", "Refused"]))}
    assert "MisplacedLabels" not in told(columns | {"site_id": np.arange(2_000)})


@pytest.mark.parametrize("every", [4, 50], ids=["read as labels", "read as numbers"])
@pytest.mark.parametrize("is_sampled", [False, True])
def test_other_headings_among_the_rows_are_told(rng, tmp_path, monkeypatch, every, is_sampled):
    if is_sampled:
        monkeypatch.setattr("reportgen.scan.plan.sample_size", lambda columns: 300)
        monkeypatch.setattr("reportgen.table.table.Table.stored", None)

    def saved(heading):
        lines = [f"town {n},{','.join(map(str, rng.integers(9_000, size=3)))}" for n in range(1_000)]
        lines[400::every] = [f"place,{heading}"] * len(lines[400::every])
        (tmp_path / "pages.csv").write_text("\n".join(["town,pending,added,closed", *lines]))
        return reportgen.profile(tmp_path / "pages.csv")

    paged = saved("Fines,Costs,Waived")
    assert paged.findings[0].evidence["type"] == "HeadingRows"
    assert len(paged.rows(paged.findings[0])) == 600 // every
    assert "HeadingRows" not in [found.evidence["type"] for found in saved("Withheld,Withheld,Withheld").findings]


def test_negative_amounts_give_way_only_to_the_finding_that_tells_of_them(rng):
    amounts = rng.lognormal(4, 1, 1_000).round(2) * np.where(np.arange(1_000) < 20, -1, 1)
    salary = (50_000 * rng.lognormal(0, 0.1, 1_000)).round() * np.sign(amounts)
    salary[-150:] /= 2_000
    assert {"TwoRanges", "Negative"} <= told({"job id": np.arange(1_000), "salary": salary}).keys()
    found = told({"order id": np.arange(1_000), "amount": np.where(amounts < 0, 40 * amounts, amounts)})
    assert "TwoWays" in found
    assert "Negative" not in found
