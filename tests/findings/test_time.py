"""Trends, repeating patterns and gaps, and the charts of time and place."""

import numpy as np
import pytest
from findings.relationships import DAY, START, found, frame, only

import reportgen

HOUR = np.timedelta64(1, "h")
DAYS = np.arange(730)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def charts_of(columns):
    return reportgen.profile(frame(columns)).data.time_and_place


def test_trends_share_a_finding_that_compares_whole_years(rng):
    up, down = DAYS + rng.normal(0, 50, 730), rng.normal(-DAYS, 400)
    finding = only({"when": START + DAYS * DAY, "up": up, "down": down, "flat": rng.normal(size=730)}, "trend")
    assert finding.columns == ["up", "when", "down"]
    assert "in the year from 2021-01-04" in finding.message
    lead = finding.evidence["items"][0]
    assert (lead["first"]["value"], lead["last"]["value"]) == pytest.approx((up[:364].mean(), up[364:728].mean()))


def test_years_serve_as_the_time_axis_unless_they_describe_the_row(rng):
    years = np.repeat(np.arange(1990, 2020), 10)
    values = rng.normal(years, 8)
    assert only({"year": years, "v": values}).columns == ["v", "year"]
    assert not found({"year_built": years, "v": values}, "trend")


def test_a_weekly_pattern_names_its_days(rng):
    values = rng.normal(100, 5, 730) + 30 * (DAYS % 7 == 5) - 30 * (DAYS % 7 == 1)  # START is a Monday
    message = only({"when": START + DAYS * DAY, "v": values}).message
    assert "weekly pattern" in message
    assert message.index("on Saturdays") < message.index("on Tuesdays")


def test_a_yearly_pattern_in_year_and_month_columns_is_told_apart_from_growth(rng):
    months = np.arange(96)
    values = months + 15 * (months % 12 == 11) + rng.normal(0, 1, 96)
    growth, season = found({"year": 2000 + months // 12, "month": months % 12 + 1, "v": values})
    assert "rises over time" in growth.message
    assert "in December and" in season.message


def test_patterns_and_growth_in_the_number_of_rows(rng):
    days = np.repeat(DAYS, rng.poisson((1 + DAYS / 100) * np.where(DAYS % 7 == 0, 3, 1)))
    messages = " ".join(finding.message for finding in found({"when": START + days * DAY}))
    assert "number of rows rises" in messages
    assert "The daily number of rows follows a weekly pattern" in messages


def test_a_single_season_is_a_wave(rng):
    sales = rng.normal(100 - 50 * np.cos(DAYS[:364] / 364 * 2 * np.pi), 5)
    [wave] = only({"when": START + DAYS[:364] * DAY, "sales": sales}).evidence["items"]
    assert wave["high"] == {"value": pytest.approx(sales[161:203].mean()), "when": "the 6 weeks from 2021-06-14"}


def test_periods_without_events_count_as_zero(rng):
    days = np.append(0, (2_548 * rng.random(4_000) ** 0.3).astype(int))  # 364 weeks, of which the first are quiet
    days = np.append(days[(days < 357) | (days >= 364)], 360)
    [trend] = only({"when": START + days * DAY}, "trend").evidence["items"]
    assert trend["first"] == {"value": pytest.approx((days < 364).sum() / 52), "when": "the year from 2021-01-04"}


def test_six_days_of_a_wandering_sensor_show_no_trend(rng):
    minutes = np.arange(6 * 1_440)
    values = 20 + 2 * np.sin(minutes / 1_440 * 2 * np.pi) + rng.normal(0, 0.05, len(minutes)).cumsum()
    findings = found({"when": START + minutes * np.timedelta64(1, "m"), "v": values}, "trend", "level_shift")
    assert not [finding for finding in findings if "daily pattern" not in finding.message]


def test_a_step_is_dated_and_is_no_trend(rng):
    values = rng.normal(100, 5, 730) - 40 * (DAYS >= 350)
    finding = only({"when": START + DAYS * DAY, "v": values})
    [shift] = finding.evidence["items"]
    assert (finding.kind, shift["date"]) == ("level_shift", "2021-12-20")
    assert shift["before"]["value"] == pytest.approx(values[259:350].mean())
    assert shift["after"]["value"] == pytest.approx(values[350:441].mean())


@pytest.mark.parametrize(
    "level",
    [lambda days: days / 10, lambda days: 60 * (days // 7 == 90), lambda days: 60 * (days % 364 < 120)],
    ids=["a slope", "a spike", "a season"],
)
def test_other_changes_are_no_shift(rng, level):
    days = np.arange(1_456)
    assert not found({"when": START + days * DAY, "v": rng.normal(100 + level(days), 5)}, "level_shift")


def test_a_panel_is_totalled_at_each_time_and_judged_within_its_entities(rng):
    shop, year = np.divmod(np.arange(600), 20)
    sales = (rng.lognormal(8, 1, 30)[shop] * np.where(shop < 3, 0.97, 1.05) ** year).round()
    finding = only({"shop": np.char.add("shop ", shop.astype(str)), "year": 2000 + year, "sales": sales}, "trend")
    [trend] = finding.evidence["items"]
    assert trend["first"] == {"value": pytest.approx(sales[year < 4].sum() / 4), "when": "the 4 years from 2000"}
    assert "rises for 27 of the 30" in finding.message


def test_a_mean_that_rises_only_as_others_join_is_a_change_of_coverage(rng):
    site, year = np.divmod(np.arange(800), 20)
    columns = {"site": np.char.add("site ", site.astype(str)), "year": 2000 + year, "v": rng.normal(site, 1)}
    finding = only({name: cells[year >= site - 20] for name, cells in columns.items()}, "trend", "coverage_change")
    assert finding.kind == "coverage_change"
    assert "21 at 2000 and 40 at 2019, as 19 enter after 2000" in finding.message


def test_a_limit_that_is_lifted(rng):
    days = rng.integers(0, 700, 5_000)
    sizes = np.maximum(rng.normal(5, 1, 5_000).round(1), np.where(days < 350, 5, 0))
    message = only({"when": START + days * DAY, "v": sizes}, "coverage_change").message
    assert f"never below 5 before 2021-12-20, but {(sizes[days >= 350] < 5).mean():.0%} of its later" in message


def test_a_year_is_partial_only_if_others_go_on_after_that_date(rng):
    days = np.repeat(np.arange(-3, 1_270), rng.integers(20, 30, 1_273))  # from 2021-01-01 to 2024-06-26
    [item] = only({"when": START + days * DAY}, "partial_period").evidence["items"]
    assert (item["period"], item["covered"]) == ("2024", pytest.approx(178 / 366))
    spring = days[(days + 3) % 365 < 150]
    assert not found({"when": START + spring * DAY}, "partial_period")


def test_late_records_leave_the_last_period_thin():
    months = np.repeat(np.arange("2020-01", "2023-01", dtype="M8[M]"), [200] * 35 + [60]).astype("M8[ms]")
    assert "2022-12, has 60 rows" in only({"month": months}, "partial_period").message


def test_a_quiet_night_is_no_gap(rng):
    seconds = rng.integers(0, 30 * 86_400, 12_000)
    is_night = seconds % 86_400 < 5 * 3_600
    kept = ~is_night | ((rng.random(12_000) < 0.08) & (seconds // 86_400 != 12))
    assert not found({"when": START + seconds[kept] * np.timedelta64(1, "s")}, "time_gap")


def test_a_late_opening_is_no_gap(rng):
    opens = np.where(np.arange(30) % 9 == 4, 13, 11)
    day = rng.integers(0, 30, 6000)
    hours = 24 * day + rng.uniform(opens[day], 23)
    assert not found({"when": START + (hours * 3_600).astype(int) * np.timedelta64(1, "s")}, "time_gap")


def test_sparse_early_years_are_no_gaps(rng):
    early = (np.repeat(np.arange(30) * 365, 4) + rng.integers(0, 40, 120)) * DAY
    late = rng.integers(30 * 365, 60 * 365, 20_000) * DAY
    assert not found({"when": START + np.append(early, late)}, "time_gap")


def test_a_random_walk_has_no_weekly_pattern(rng):
    walks = {f"v{at}": rng.normal(size=730).cumsum() for at in range(15)}
    assert not any("weekly" in finding.message for finding in found({"when": START + DAYS * DAY} | walks, "trend"))


def test_a_gap_is_dated_and_measured():
    finding = only({"when": START + np.delete(DAYS, [*range(100, 160), 300]) * DAY}, "time_gap")
    assert finding.message.startswith("There are no rows between 2021-04-13 and 2021-06-13 in “when”")
    assert finding.evidence["items"][0]["gaps"] == 2
    assert finding.evidence["items"][0]["share"] == pytest.approx(61 / 730)


@pytest.mark.parametrize(
    "times",
    [
        START + np.delete(DAYS[DAYS % 7 < 5], [30, 94, 200]) * DAY,
        START + np.array([hour for hour in range(2_000) if 8 <= hour % 24 < 18 and hour // 24 % 7 < 5]) * HOUR,
        np.arange("2001-01", "2011-01", dtype="M8[M]").astype("M8[ms]"),
        START + np.arange(0, 700, 7) * DAY,
        START + np.array([day for day in range(2_200) if day % 365 < 150]) * DAY,
        START + np.append(DAYS, -40_000) * DAY,
    ],
    ids=["working days", "office hours", "months", "weeks", "seasons", "a stray date"],
)
def test_routine_pauses_are_no_gaps(times):
    assert not found({"when": times}, "time_gap")


def test_a_summer_break_is_no_gap_though_it_is_longer_in_some_years():
    def fixtures(year, first):
        return [year * 365 + day for day in range(0, 365, 7) if not first <= day < 220]

    days = [day for year in range(20) for day in fixtures(year, 150 if year % 4 == 2 else 185 - year % 3 * 7)]
    days = np.array([day for day in days if day % 365 > 28])  # a winter break, which hides the shorter summers
    assert not found({"when": START + days.repeat(9) * DAY}, "time_gap")
    lost = (days > 10 * 365 + 40) & (days < 10 * 365 + 140)
    assert only({"when": START + days[~lost].repeat(9) * DAY}, "time_gap").evidence["items"][0]["gaps"] == 1


def test_an_outage_shows_among_routine_pauses():
    days = DAYS[(DAYS % 7 < 5) & ((DAYS < 350) | (DAYS >= 378))]
    assert only({"when": START + days * DAY}, "time_gap").evidence["items"][0]["gaps"] == 1


def test_charts_over_time_lead_with_what_changes_and_skip_its_twin(rng):
    up = DAYS + rng.normal(0, 9, 730)
    columns = {"when": START + DAYS * DAY, "flat": rng.normal(size=730), "up": up, "twin": rng.normal(up, 60)}
    columns["last"] = rng.normal(size=730)
    charts = charts_of(columns)
    assert [chart.y for chart in charts] == ["up", "flat"]
    assert charts[0].lines[0].y[0] == pytest.approx(up[:7].mean())


def test_charts_use_all_rows_and_name_their_period(rng):
    days, sales = rng.integers(0, 364, 60_000), rng.lognormal(3, 1, 60_000).round(2)
    total, mean, rows = charts_of({"when": START + days * DAY, "area": rng.normal(size=60_000), "sales": sales})
    assert (total.title, rows.title) == ("Total “sales” in each week", "Rows in each week")
    assert total.lines[0].y == pytest.approx(np.bincount(days // 7, sales))
    assert mean.lines[0].y == pytest.approx(np.bincount(days // 7, sales) / np.bincount(days // 7))


def test_a_map_is_too_coarse_to_locate_a_home(rng):
    columns = {"homeLat": rng.normal(52.52, 0.004, 300), "homeLng": rng.normal(13.41, 0.004, 300)}
    [chart] = charts_of(columns)
    [cells] = chart.grids
    assert (chart.is_map, chart.x, chart.y) == (True, "homeLng", "homeLat")
    assert sum(rows for _, _, rows in cells.cells) == 300
    for (low, high), count in zip((cells.x_range, cells.y_range), cells.shape, strict=True):
        assert (high - low) / count == pytest.approx(0.02)
        assert low * 50 == pytest.approx(round(low * 50))


def test_names_alone_make_no_map(rng):
    assert not charts_of({"lat": rng.normal(400, 50, 99), "long": rng.normal(size=99)})


@pytest.mark.parametrize(("suffix", "zone"), [("Z", " UTC"), ("+05:30", " UTC+05:30"), ("", "")])
def test_a_daily_pattern_names_the_zone_of_its_hours(rng, tmp_path, suffix, zone):
    hours = np.arange(720)
    stamps = np.char.add((START + hours * HOUR).astype("M8[s]").astype(str), suffix)
    frame({"at": stamps, "v": 5 * (hours % 24 == 14) + rng.normal(size=720)}).write_csv(tmp_path / "log.csv")
    assert f"at 14:00{zone} and" in only(tmp_path / "log.csv", "trend").message


@pytest.mark.parametrize("name", ["founding_year", "Year established"])
def test_a_founding_year_is_no_time_axis(rng, name):
    years = rng.integers(1900, 2020, 400)
    assert not found({name: years, "staff": (2025 - years) * rng.lognormal(0, 0.4, 400)}, "trend")


def test_a_date_as_a_decimal_year_is_no_trend():
    assert not found({"date": START + DAYS * DAY, "date_num": 2021 + (DAYS + 3) / 365}, "trend")


def test_an_episode_is_named_in_place_of_a_trend_and_a_long_tail(rng):
    calls = rng.poisson(20 + 2_000 * ((DAYS >= 70) & (DAYS < 98)))
    finding = only({"when": START + DAYS * DAY, "total": calls}, "concentration", "trend", "level_shift", "skew")
    [episode] = finding.evidence["items"]
    assert episode["during"] == {"value": pytest.approx(calls[70:98].mean()), "when": "the 4 weeks from 2021-03-15"}
    assert episode["share"] == pytest.approx(calls[70:98].sum() / calls.sum())


def test_a_small_part_of_the_total_has_no_history_of_its_own(rng):
    parts = {"a": rng.poisson(500, 730), "b": rng.poisson(300, 730), "c": rng.poisson(1 + 4 * (DAYS > 350))}
    assert not found({"when": START + DAYS * DAY, **parts, "total": sum(parts.values())}, "trend", "level_shift")


def test_the_rate_of_an_outcome_changes(rng):
    days, luck = rng.integers(0, 360, 6_000), rng.random(6_000)
    when, cancelled = START + days * DAY, luck < 0.02 + days / 2_000
    [item] = only({"when": when, "cancelled": cancelled}, "trend").evidence["items"]
    for level in (item["earlier"], item["later"]):
        assert level["value"] == pytest.approx(cancelled[when.astype("M8[M]") == np.datetime64(level["when"])].mean())
    assert not found({"when": when, "cancelled": luck < 0.1}, "trend")


def test_rows_are_no_activity_in_a_roster_or_a_listing(rng):
    days = (4_200 * rng.random(3_000) ** 0.4).astype(int)
    assert found({"promoted": START + days * DAY}, "trend")
    staff = {"promoted": START + days * DAY, "hired": START + (days - rng.integers(0, 900, 3_000)) * DAY}
    assert not found(staff, "trend", "partial_period")
    assert not found({"year": 2000 + days // 210, "price": rng.normal(900, 99, 3_000)}, "trend")


def test_a_twelve_hour_clock_is_no_daily_pattern(rng):
    seconds = rng.integers(0, 14, 3_000) * 86_400 + rng.integers(3_600, 13 * 3_600, 3_000)
    assert not found({"when": START + seconds * np.timedelta64(1, "s")}, "trend", "partial_period")


def test_advance_bookings_and_prices_make_no_partial_period(rng):
    days = np.append(rng.integers(-3, 331, 9_000), [333, 335, 340, 344])  # four in December
    assert not found({"when": START + days * DAY}, "partial_period")
    months = np.arange("2015-01", "2021-05", dtype="M8[M]").astype("M8[ms]")
    assert not found({"month": months, "price": rng.normal(9, 1, 76)}, "partial_period")
    assert found({"month": months, "sales": rng.normal(9, 1, 76)}, "partial_period")


def test_gaps_before_a_date_are_a_change_of_recording(rng):
    values = np.where(rng.random(730) < np.where(DAYS < 400, 0.93, 0.02), np.nan, rng.normal(size=730))
    finding = only({"when": START + DAYS * DAY, "v": values}, "missing", "missing_pattern")
    assert finding.evidence["items"][0]["reading"] == "recording change"
