"""Changes over time that one group, one wild cell or a closure is behind."""

import numpy as np
import pytest
from findings.relationships import DAY, MONTH, START, found, only

from reportgen.render import digest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def of_type(columns, name):
    return [finding for finding in found(columns, "level_shift", "trend") if finding.evidence["type"] == name]


def visits(rng, closed):
    """Three years from January 2021, with a twentieth of the rows in the `closed` months."""
    date = START + np.sort(rng.integers(0, 1_090, 9_000)) * DAY
    month = date.astype("M8[M]").astype(int) - 12 * (2021 - 1970)
    date = date[~np.isin(month, closed) | (rng.random(9_000) < 0.05)]
    return {"date": date, "branch": rng.choice(["north", "south", "east"], len(date))}


def test_a_closure_is_told_with_its_months(rng):
    columns = visits(rng, [15, 16, 17])
    [finding] = found(columns, "level_shift")
    assert finding.headline.endswith("in the 3 months from 2022-04")
    closed = (columns["date"] >= np.datetime64("2022-04-01")) & (columns["date"] < np.datetime64("2022-07-01"))
    assert finding.evidence["items"][0]["during"]["value"] == pytest.approx(closed.sum() / 3)


@pytest.mark.parametrize("closed", [[], [7, 8, 19, 20, 31, 32], [20]])
def test_an_off_season_or_one_quiet_month_is_no_collapse(rng, closed):
    assert not of_type(visits(rng, closed), "Slump")


def monthly_sales(rng):
    shop, month = np.divmod(np.arange(12 * 48), 48)
    date = (np.datetime64("2019-01") + month * MONTH).astype("M8[ms]")
    return shop, month, {"shop": np.char.add("shop ", shop.astype(str)), "month": date}, rng.uniform(90, 110, 12 * 48)


def test_a_jump_of_one_group_is_put_down_to_it(rng):
    shop, month, columns, sales = monthly_sales(rng)
    sales[(shop == 3) & (month >= 24)] *= 100
    finding = only(columns | {"sales": sales}, "level_shift")
    assert finding.headline.endswith("driven by “shop 3” in “shop”")
    others = [sales[(shop != 3) & (month // 6 == half)].sum() / 6 for half in (3, 4)]
    assert finding.evidence["items"][0]["cause"]["others"] == pytest.approx(others)


def test_a_jump_of_all_groups_is_put_down_to_none(rng):
    _, month, columns, sales = monthly_sales(rng)
    sales[month >= 24] *= 2
    assert only(columns | {"sales": sales}, "level_shift").evidence["items"][0]["cause"] is None


def test_one_wild_cell_sets_no_level_of_a_trend(rng):
    _, month, columns, score = monthly_sales(rng)
    score = score / 4 + month
    score[-2] = 1_111_111_111
    [finding] = of_type({"month": columns["month"], "score": score}, "Trending")
    assert finding.evidence["items"][0]["last"]["value"] < 75
    assert "leaving out wild values" in finding.message


def test_rows_without_a_time_of_day_make_no_peak_at_midnight(rng):
    seconds = (rng.normal(15, 3, 9_000) % 24 * 3_600).astype(int) * (rng.random(9_000) > 0.2)
    date = START + rng.integers(0, 60, 9_000) * DAY + seconds * np.timedelta64(1, "s")
    [finding] = of_type({"booked": date, "desk": rng.choice(["a", "b"], 9_000)}, "Seasonality")
    assert finding.evidence["items"][0]["peak"]["when"] in ("at 14:00", "at 15:00")


def test_a_count_that_doubles_beside_a_running_total_is_one(rng):
    site, day = np.divmod(np.arange(20 * 40), 40)
    columns = {"site": np.char.add("site ", site.astype(str)), "date": START + day * DAY}
    columns["positive"] = rng.poisson(2, (20, 40)).cumsum(axis=1).ravel()
    columns["tested"] = 300 + rng.poisson(30, (20, 40)).cumsum(axis=1).ravel()
    assert only(columns, "running_total").columns == ["positive", "tested"]


def test_reporting_periods_are_no_waits(rng):
    start = START + 28 * rng.integers(0, 20, 900) * DAY
    columns = {"form_id": np.arange(900) + 500, "start_date": start, "end_date": start + 27 * DAY}
    assert not found(columns | {"litres": rng.gamma(4, 5, 900)}, "elapsed_time")


def test_what_began_over_decades_and_never_ends_shows_no_growth(rng):
    start = START - (rng.exponential(2_000, 3_000)).astype(int) * DAY
    columns = {"property_id": np.arange(3_000) * 7, "value": rng.lognormal(8, 1, 3_000).round()}
    assert of_type(columns | {"invoice_date": start}, "Trending")
    assert not of_type(columns | {"liability_start": start}, "Trending")


def test_a_rise_that_has_turned_says_so(rng):
    month = np.arange(120)
    rows = rng.poisson(np.interp(month, [0, 85, 119], [20, 400, 200]))
    date = (
        np.repeat(np.datetime64("2012-01") + month * MONTH, rows).astype("M8[ms]")
        + rng.integers(28, size=rows.sum()) * DAY
    )
    [finding] = of_type({"date": date, "desk": rng.choice(["a", "b"], len(date))}, "Trending")
    assert "then falls back" in finding.headline


def test_a_running_total_is_in_the_verdict_and_has_no_typical_value(rng):
    site, day = np.divmod(np.arange(20 * 40), 40)
    cases = rng.poisson(rng.lognormal(0, 1.5, (20, 1)), (20, 40)).cumsum(axis=1).ravel()
    findings = found(
        {"site": np.char.add("site ", site.astype(str)), "date": START + day * DAY, "cases": cases},
        "running_total",
        "skew",
    )
    assert [finding.kind for finding in findings] == ["running_total"]
    assert (digest.verdict(findings, []).tone, digest.actions(findings)) == ("caution", [0])


def test_readings_that_share_a_cycle_are_not_to_be_dropped(rng):
    warmth = np.sin(np.arange(500) * np.pi / 12)
    columns = {"at": START + np.arange(500) * np.timedelta64(1, "h")}
    columns |= {name: warmth + rng.normal(0, 0.15, 500) for name in ("moisture", "heat", "light")}
    finding = only(columns, "collinearity")
    assert (finding.fixes, finding.headline.endswith("move together over time")) == ([], True)


def weekly_cases(rng, rows=6_000):
    day = np.sort(rng.integers(0, 700, rows))
    return day / 700, {"date": START + day * DAY}


def cause_of_mean(columns):
    items = [item for finding in found(columns, "trend", "level_shift") for item in finding.evidence["items"]]
    [item] = [item for item in items if item.get("statistic") == "mean"]
    return item["cause"]


def test_a_rise_that_is_only_another_mix_says_so(rng):
    late, columns = weekly_cases(rng)
    is_far = rng.random(len(late)) < 0.25 + 0.5 * late
    columns |= {"route": np.where(is_far, "far", "near"), "duration": rng.gamma(3, np.where(is_far, 20, 5))}
    cause = cause_of_mean(columns)
    assert cause["grouping"] == "route"
    assert cause["at_equal_mix"][1] == pytest.approx(cause["at_equal_mix"][0], rel=0.08)


def test_bands_of_a_measure_do_not_explain_its_rise(rng):
    late, columns = weekly_cases(rng)
    duration = rng.gamma(3, 5 + 10 * late)
    bands = np.array(["quick", "usual", "slow", "stuck"])[np.digitize(duration, [15, 30, 50])]
    assert cause_of_mean(columns | {"band": bands, "duration": duration}) is None


def test_a_rise_that_is_only_fewer_zeros_says_so(rng):
    late, columns = weekly_cases(rng)
    duration = rng.gamma(9, 5, len(late)) * (rng.random(len(late)) < 0.3 + 0.65 * late)
    assert cause_of_mean(columns | {"duration": duration})["others"] == pytest.approx([45, 45], rel=0.05)


def test_a_total_does_not_fall_because_recent_cases_are_open(rng):
    late, columns = weekly_cases(rng)
    is_open = rng.random(len(late)) < 0.05 + 0.9 * late**2
    outcome = np.where(is_open, None, rng.choice(["approved", "denied"], len(late)))
    columns |= {"decision": outcome.tolist(), "amount": np.where(is_open, np.nan, rng.gamma(2, 50, len(late)))}
    told = found(columns, "trend", "level_shift", "partial_period")
    assert "StillOpen" in [finding.evidence["type"] for finding in told]
    assert not [finding for finding in told if "amount" in finding.columns]


def test_a_few_giant_payments_do_not_hide_that_years_differ(rng):
    year = np.repeat(np.arange(2015, 2021), 1_500)
    amount = (rng.lognormal(7, 2.6, len(year)) * np.where(year == 2018, 4, 1)).round(2)
    [finding] = of_type(
        {"vendor_id": rng.integers(900, size=len(year)), "year": year, "amount": amount}, "UnequalPeriods"
    )
    assert finding.evidence["items"][0]["figures"]["2018"] == pytest.approx(amount[year == 2018].sum())


def test_months_are_compared_where_there_is_no_second_year(rng):
    sizes = {"2022-03": 900, "2022-04": 1_000, "2022-05": 2_600, "2022-06": 300, "2022-07": 900, "2022-08": 1_100}
    days = [np.datetime64(month, "ms") + rng.integers(0, 30, 3 * rows) * DAY for month, rows in sizes.items()]
    date = np.concatenate(
        [some[np.is_busday(some.astype("M8[D]"))][:rows] for some, rows in zip(days, sizes.values(), strict=True)]
    )
    told = found({"date": date, "crew": rng.choice(["a", "b"], len(date))}, "trend", "level_shift")
    assert any("2022-05" in finding.message for finding in told)


def test_a_short_last_year_with_many_open_cases_is_among_the_extremes(rng):
    day = np.sort(rng.integers(0, 12 * 365 + 150, 10_000))
    is_open = rng.random(10_000) < np.where(day >= 12 * 365 + 3, 0.14, 0.015)
    columns = {
        "received": START + day * DAY,
        "status": np.where(is_open, "Open", "Closed"),
        "office": rng.choice([*"abc"], 10_000),
    }
    [finding] = of_type(columns, "ChangingRate")
    last = 1 - is_open[columns["received"] >= np.datetime64("2033")].mean()
    assert finding.headline.endswith(f"dips to {last:.0%} in 2033")


def test_one_mass_filing_is_told_beside_smaller_ones(rng):
    day = np.r_[rng.integers(0, 1_800, 8_000), np.repeat([300, 600, 900, 1_200, 1_500], [25, 240, 25, 25, 25])]
    [finding] = found({"filed": START + day * DAY, "ward": rng.choice([*"abc"], len(day))}, "concentration")
    assert finding.evidence["items"][0]["peaks"][0]["value"] == (day == 600).sum()
