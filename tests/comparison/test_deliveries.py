from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError


def month(number, rows=1500):
    random = np.random.default_rng(number)
    start = pd.Timestamp(2024, number, 1)
    at = start + pd.to_timedelta(np.sort(random.integers(0, start.days_in_month * 86_400, rows)), "s")
    price, units, shop = (
        random.lognormal(2, 0.5, rows).round(2),
        random.integers(1, 9, rows),
        random.integers(0, 8, rows),
    )
    return pd.DataFrame(
        {
            "order_id": np.arange(rows) + number * 10_000,
            "customer_id": random.integers(5000, 5200, rows),
            "sold_at": at,
            "week": at.isocalendar().week.to_numpy(int),
            "month": start.month_name(),
            "run": number,
            "shop": [f"shop {'ABCDEFGH'[place]}" for place in shop],
            "region": np.where(shop < 4, "north", "south"),
            "price": price,
            "units": units,
            "total": (price * units).round(2),
            "minutes": random.gamma(4, 1.5, rows).round(3),
            "turnover": random.lognormal(13.8, 0.4, rows).round(),
        }
    )


BASE, NEXT = month(3), month(4)
SAVED = reportgen.profile(BASE)


def with_cells(column, every, cells):
    return NEXT.assign(**{column: NEXT[column].mask(NEXT.index % every == 7, cells)})


def serious(base, other, **options):
    return [finding for finding in reportgen.compare(base, other, **options).findings if finding.reaches("medium")]


either_base = pytest.mark.parametrize("base", [BASE, SAVED], ids=["table", "saved"])


@either_base
@pytest.mark.parametrize("other", [NEXT, NEXT.round({"minutes": 0})], ids=["as it is", "rounded"])
def test_the_next_month_passes(base, other):
    assert serious(base, other) == []


@either_base
@pytest.mark.parametrize(
    ("other", "kind", "column", "words"),
    [
        (pd.concat([NEXT, NEXT]), "duplicate_rows", None, "1,500 rows (50%) repeat"),
        (with_cells("order_id", 10, NEXT.order_id - 1), "duplicate_rows", "order_id", "150 rows (10%) repeat"),
        (with_cells("minutes", 50, -NEXT.minutes), "implausible_values", "minutes", "30 rows (2%) have a negative"),
        (with_cells("minutes", 300, 999_999), "disguised_missing", "minutes", "5 rows"),
        (with_cells("customer_id", 100, np.nan), "drift", "customer_id", "(15), against none"),
        (with_cells("sold_at", 100, NEXT.sold_at + pd.DateOffset(years=47)), "implausible_values", "sold_at", "15 "),
        (with_cells("sold_at", 8, NEXT.sold_at + pd.DateOffset(years=47)), "implausible_values", "sold_at", "187 "),
        (with_cells("total", 10, NEXT.total + 1), "formula", "total", "150 rows (10%) break"),
        (NEXT[NEXT.sold_at.dt.day <= 10], "volume", "sold_at", "covers 10 days"),
        (NEXT[::2], "volume", "sold_at", "750 rows"),
        (NEXT.assign(customer_id=NEXT.customer_id // 2 * 2), "volume", "customer_id", "100 different"),
        (NEXT[~NEXT.sold_at.dt.day.between(12, 18)], "time_gap", "sold_at", "7 days"),
    ],
)
def test_a_fault_that_the_base_lacks(base, other, kind, column, words):
    found = [one.message for one in serious(base, other) if one.kind == kind and column in (one.columns or [None])]
    assert any(words in message for message in found), found


def test_one_odd_cell_or_fewer_gaps_do_not_stop_a_delivery():
    assert serious(BASE, with_cells("minutes", 1500, 800.5)) == []
    assert serious(BASE.assign(minutes=BASE.minutes.mask(BASE.index % 2 == 0)), NEXT) == []


def test_a_dependency_that_breaks():
    assert serious(BASE, with_cells("region", 100, NEXT.region.map({"north": "south", "south": "north"}))) == []
    [finding] = serious(BASE, with_cells("region", 20, NEXT.region.map({"north": "south", "south": "north"})))
    assert (finding.kind, finding.columns) == ("redundant", ["shop", "region"])
    assert "75 rows (5%)" in finding.message


@pytest.mark.parametrize("cells", [-2.5, 999_999, 800.5, np.nan])
def test_a_fault_that_both_have_is_not_new(cells):
    base, other = (side.assign(minutes=side.minutes.mask(side.index % 100 == 7, cells)) for side in (BASE, NEXT))
    assert serious(base, other) == []


def seasonal(table, start, swing):
    """Minutes that climb by `swing` in the course of the month."""
    return table.assign(minutes=table.minutes + start + swing * table.index / len(table))


@either_base
def test_drift_is_judged_against_how_the_table_moves_by_itself(base):
    assert [one.columns for one in serious(base, seasonal(NEXT, 4, 0))] == [["minutes"]]
    moving = seasonal(BASE, 0, 8) if base is BASE else reportgen.profile(seasonal(BASE, 0, 8))
    findings = reportgen.compare(moving, seasonal(NEXT, 2, 8)).findings
    assert {one.severity for one in findings} == {"low"}
    assert any("“minutes” has moved about as usual" in one.message for one in findings)
    assert "minutes" in serious(moving, seasonal(NEXT, 2, 8), target="units")[0].columns


def test_a_season_may_go_on_from_where_the_base_ends_but_not_jump():
    base, other = seasonal(BASE, 0, 4), seasonal(NEXT, 4, 8)
    assert serious(base, other) == []
    the_same_values_backwards = other.assign(minutes=other.minutes.to_numpy()[::-1])
    assert [one.columns for one in serious(base, the_same_values_backwards)] == [["minutes"]]


def test_freely_typed_labels_may_change_their_spelling():
    def tagged(table, every):
        tags = pd.Series([f"tag{row}x" if row % 20 == 1 else "launch" for row in table.index])
        return table.assign(tag=tags.mask(table.index % every == 0, "Launch"))

    other = tagged(NEXT, 8)
    assert serious(tagged(BASE, 30), other) == []
    assert "inconsistent_labels" in {one.kind for one in serious(tagged(BASE, 500), other)}


@either_base
def test_a_fault_that_sets_in_midway_does_not_excuse_itself(base):
    other = NEXT.assign(minutes=NEXT.minutes + 6 * (NEXT.index > 850))
    assert ("drift", ["minutes"]) in [(one.kind, one.columns) for one in serious(base, other)]


@either_base
def test_what_looks_like_miles_to_kilometres_is_only_drift_in_a_later_period(base):
    findings = serious(base, NEXT.assign(minutes=NEXT.minutes * 1.609))
    assert [one.evidence["type"] for one in findings] == ["Drifted"]


def test_nines_just_above_the_real_values_are_a_fault():
    base, other = (side.assign(turnover=600_000 + side.turnover % 380_000) for side in (BASE, NEXT))
    other.loc[:5, "turnover"] = 999_999
    for each in (base, reportgen.profile(base)):
        assert [(one.kind, one.columns) for one in serious(each, other)] == [("disguised_missing", ["turnover"])]


@either_base
def test_counts_that_all_move_have_not_piled_up(base):
    [finding] = [one for one in serious(base, NEXT.assign(units=NEXT.units + 5)) if one.kind == "drift"]
    assert "the median rose" in finding.message


def test_a_few_false_zeros_are_a_fault():
    base, other = (side.assign(blood_pressure=(110 + 3 * side.minutes).round()) for side in (BASE, NEXT))
    other.loc[:29, "blood_pressure"] = 0
    for each in (base, reportgen.profile(base)):
        assert "disguised_missing" in {one.kind for one in serious(each, other)}


def test_a_default_is_no_usual_movement():
    other = seasonal(NEXT, 0, 8)
    [finding] = serious(seasonal(BASE, 0, 8), other.assign(minutes=other.minutes.mask(other.index % 3 == 0, 9.5)))
    assert "the one value 9.5 now makes up 33%" in finding.message


def test_gaps_and_labels_that_come_and_go_within_the_base_may_do_so_after_it():
    def varied(table, gaps, fairs):
        fair = np.array(list(fairs))[table.index * len(fairs) // len(table)]
        return table.assign(minutes=table.minutes.mask(gaps), fair=np.where(table.index % 5, "none", fair))

    other = varied(NEXT, NEXT.index % 5 == 1, "EFGH")
    assert serious(varied(BASE, BASE.index < 100, "ABCD"), other) == []
    steady = varied(BASE, BASE.index % 15 == 1, "ABCD" * 50)
    assert {one.columns[0] for one in serious(steady, other)} == {"minutes", "fair"}


def test_a_day_of_the_month_in_the_key_does_not_make_rows_shared():
    grid = pd.MultiIndex.from_product([range(1, 29), [f"shop {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]])
    days = grid.to_frame(index=False, name=["day", "shop"])
    base, other = (
        days.sample(200, random_state=month).assign(year=2024, month=month, sold=np.arange(200) % 9) for month in (3, 4)
    )
    assert serious(base, other) == []


def test_products_that_come_and_go_are_no_fault_but_a_new_catalogue_is():
    def stocked(table, first):
        numbers = np.random.default_rng(first).integers(first, first + 400, len(table))
        return table[["sold_at", "price"]].assign(item=[f"item {'abcdefghij'[n % 10]}{n}" for n in numbers])

    as_labels = {"type": {"item": "nominal"}}
    assert serious(stocked(BASE, 0), stocked(NEXT, 30), **as_labels) == []
    assert "new_levels" in {one.kind for one in serious(stocked(BASE, 0), stocked(NEXT, 300), **as_labels)}


def test_a_double_load_shows_where_rows_repeat_anyway():
    base, other = (pd.concat([side, side[:600]])[["price", "units", "minutes"]] for side in (BASE, NEXT))
    assert serious(base, other) == []
    assert [finding.kind for finding in serious(base, pd.concat([other, other]))] == ["duplicate_rows"]


@pytest.mark.parametrize("seed", range(3))
def test_counts_that_grow_have_not_changed_their_unit(seed):
    base = pd.DataFrame({"checks": np.random.default_rng(seed).gamma(4, 300, 3000).round()})
    assert not reportgen.compare(base, (base * 1.609).round()).data.variables[0].unit_change


@pytest.mark.parametrize(("factor", "how"), [(2.54, None), (1000, "about 1,000 times larger")])
def test_a_count_can_change_its_unit_by_a_power_of_ten_alone(factor, how):
    base = pd.DataFrame({"num_reviews": np.random.default_rng(0).gamma(4, 300, 3000).round()})
    assert reportgen.compare(base, (base * factor).round()).data.variables[0].unit_change == how


def test_a_season_cut_short_is_a_fault_though_the_base_fills_no_year():
    def season(year, last):
        days = pd.date_range(f"{year}-02-01", f"{year}-{last}").repeat(2)
        return pd.DataFrame({"played": days, "crowd": np.random.default_rng(year).normal(900, 90, len(days))})

    assert serious(season(2022, "11-30"), season(2023, "11-30")) == []
    [finding] = serious(season(2022, "11-30"), season(2023, "05-31"))
    assert "only 40% as much time" in finding.headline  # 120 days of 303


def test_codes_that_shift_have_no_median():
    random, codes = np.random.default_rng(0), [101, 205, 317, 420, 555]
    base, other = (
        pd.DataFrame({"branch_code": random.choice(codes, 900, p=shares)})
        for shares in ([0.2] * 5, [0.05, 0.05, 0.1, 0.2, 0.6])
    )
    [finding] = serious(base, other)
    assert "“555” rose" in finding.message


def test_deliveries_may_follow_each_other_by_a_second_date():
    ages = pd.to_timedelta(np.random.default_rng(0).integers(0, 900, 1500), "D")
    base, other = (
        pd.DataFrame({"date": side.sold_at - ages, "updated": side.sold_at, "price": side.price})
        for side in (BASE, NEXT)
    )
    assert reportgen.profile(base).data.dataset.time == ["date"]
    assert [(one.kind, one.columns) for one in serious(base, other[::2])] == [("volume", ["updated"])]


def test_a_split_of_another_size_is_no_fault():
    test = BASE.sample(frac=0.2, random_state=0)
    assert serious(BASE.drop(test.index), test) == []
    assert "volume" not in {finding.kind for finding in serious(BASE[:1200], BASE[1200:])}


def test_rows_are_shared_by_their_key():
    coarse = ["order_id", "units", "region"]
    shared = reportgen.compare(BASE[coarse], NEXT[coarse]).data.shared_rows
    assert (shared.rows, shared.key) == (0, ["order_id"])


def test_days_that_were_delivered_before_are_shared_even_if_restated():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=110)})
    base, other = (days[at : at + 60].assign(sales=np.random.default_rng(at).normal(90, 9, 60)) for at in (0, 50))
    assert reportgen.compare(base, other).data.shared_rows.rows == 10
    assert [finding.kind for finding in serious(base, other)] == ["shared_rows"]


def test_a_variable_in_another_unit_stays_in_the_target_table():
    drivers = reportgen.compare(BASE, NEXT.assign(price=NEXT.price * 100), target="total").data.drivers
    [price] = [driver for driver in drivers if driver.name == "price"]
    assert not price.changed
    assert price.strength[1] == pytest.approx(price.strength[0], abs=0.06)


def test_rules_are_checked_on_the_second_table():
    rules = {"rows": [1400, 1600]}
    assert serious(BASE[:900], NEXT, rules=rules, silence="volume") == []
    comparison = reportgen.compare(SAVED, NEXT[:1300], rules=rules)
    assert "rule on the number of rows is broken" in comparison.verdict
    assert "keeps 0 of 1 declared rule" in comparison.to_html()
    with pytest.raises(InputError, match="not its report"):
        reportgen.compare(NEXT, SAVED, rules=rules)


def test_a_base_of_the_first_release_says_what_it_cannot_check(penguins):
    table = pd.read_csv(penguins)
    table.loc[:19, "bill_depth_mm"] *= -1
    comparison = reportgen.compare(Path(__file__).parents[1] / "saved" / "version-1-classes.json", table)
    assert any("19 rows (5.5%) have a negative" in finding.message for finding in comparison.findings)
    assert "earlier release" in " ".join(comparison.data.limits)


@pytest.mark.parametrize(("lettered", "is_retyped"), [(2, False), (90, True)])
def test_ids_are_not_retyped_by_a_few_with_a_letter(tmp_path, lettered, is_retyped):
    base, other = (month(number, 90) for number in (3, 4))
    base["order_id"] = [f"{n}A" if place < lettered else str(n) for place, n in enumerate(base.order_id)]
    for name, side in (("base", base), ("other", other)):
        side.to_csv(tmp_path / f"{name}.csv", index=False)
    findings = reportgen.compare(tmp_path / "base.csv", tmp_path / "other.csv").findings
    assert any(finding.kind == "schema_change" for finding in findings) == is_retyped
