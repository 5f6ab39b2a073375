"""What one row is, who recurs, and what must not be pooled."""

from datetime import date, datetime, timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest
from findings.planting import clean, found, frame, only
from support import profile_in_batches

import reportgen
from reportgen import pipeline
from reportgen.options import Options
from reportgen.progress import silent
from reportgen.structure.independence import effective_rows

SHOPS = [f"Shop {letter}{other}" for letter in "abcd" for other in "efghi"]


def panel(shops=SHOPS, weeks=30, seed=0):
    rng = np.random.default_rng(seed)
    days = [date(2024, 1, 1) + timedelta(weeks=week) for week in range(weeks)]
    table = pl.DataFrame(list(product(shops, days)), schema=["shop", "week"], orient="row")
    return table.with_columns(
        sales=rng.gamma(20, 50, table.height).round(2), weather=rng.choice(["wet", "dry"], table.height)
    )


def order_lines(orders=600, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        (5_000 + order, int(customer), int(item), round(rng.gamma(3, 9), 2))
        for order, customer in enumerate(rng.integers(100, 190, orders))
        for item in rng.choice(np.arange(700, 780), rng.integers(1, 5), replace=False)
    ]
    return pl.DataFrame(rows, schema=["order_id", "customer_id", "product_id", "amount"], orient="row")


def actions(finding):
    return {fix.action for fix in finding.fixes}


def item(finding):
    return finding.evidence["items"][0]


def test_a_panel_with_a_hole():
    data = reportgen.profile(panel().slice(3)).dataset
    assert (data.grain.columns, data.grain.repeats, data.entity, data.time) == (["shop", "week"], 0, "shop", ["week"])
    assert data.description == (
        "One row per “shop” (20 different) and “week” (2024-01-01 to 2024-07-22), complete but for 1 of the 20. "
        f"“sales” adds up to {panel().slice(3)['sales'].sum():,.0f}."
    )


def test_a_row_number_does_not_hide_the_grain():
    assert reportgen.profile(panel().with_row_index("id")).dataset.grain.columns == ["shop", "week"]


def test_lines_within_orders_and_the_customers_who_recur():
    data = reportgen.profile(order_lines()).dataset
    assert (data.grain.columns, data.entity) == (["order_id", "product_id"], "customer_id")


def test_a_date_in_parts_is_one_part_of_the_key():
    table = panel(weeks=60).with_columns(
        year=pl.col("week").dt.year(), month=pl.col("week").dt.month(), day=pl.col("week").dt.day()
    )
    assert reportgen.profile(table.drop("week")).dataset.grain.columns == ["shop", "year", "month", "day"]


@pytest.mark.parametrize("seed", range(10))
def test_columns_that_are_unique_together_by_chance_are_no_key(seed):
    rng = np.random.default_rng(seed)
    table = {name: [f"{name}{level}" for level in rng.integers(0, 60, 400)] for name in "uvwz"}
    assert reportgen.profile(pl.DataFrame(table)).dataset.grain is None


def test_rows_that_break_the_key_are_told_apart_from_copies():
    table = panel()
    table = pl.concat([table, table.head(5), table.tail(3).with_columns(pl.col("sales") + 1)])
    report = reportgen.profile(table)
    assert report.dataset.grain.repeats == 8
    by_type = {finding.evidence["type"]: finding for finding in report.findings}
    copies, conflicts = by_type["RepeatedRows"], by_type["BrokenKey"]
    assert (item(copies)["count"]["rows"], actions(copies)) == (5, {"drop_rows"})
    assert (item(conflicts)["count"]["rows"], actions(conflicts), conflicts.columns) == (3, {"check"}, ["shop", "week"])


def test_the_key_is_confirmed_on_rows_that_neither_the_sample_nor_memory_holds():
    table = panel([f"Shop {number}" for number in range(300)], weeks=200)
    table = pl.concat([table, table[[7, 40_000]].with_columns(pl.col("sales") + 1)])
    grain = profile_in_batches(table, range(5_000, 60_000, 5_000), memory="20MB").dataset.grain
    assert (grain.columns, grain.repeats, grain.repeats_error) == (["shop", "week"], 2, 0)


def test_key_and_entity_overrule():
    table = order_lines()
    report = reportgen.profile(table, key=["order_id"], entity="product_id")
    assert (report.dataset.grain.repeats, report.dataset.entity) == (table.height - 600, "product_id")
    assert (report.findings[0].kind, report.findings[0].severity) == ("duplicate_rows", "high")
    with pytest.raises(reportgen.InputError, match="Did you mean 'order_id'"):
        reportgen.profile(table, key=["orderid"])


def test_equal_rows_are_not_to_be_dropped_where_no_key_says_so():
    table = pl.concat([frame(clean()), frame(clean()).head(20)])
    assert (only(table).severity, item(only(table))["count"]["rows"], actions(only(table))) == ("medium", 20, {"check"})
    [renumbered] = found(table.with_row_index("order_id"), "duplicate_rows")
    assert (item(renumbered)["count"]["rows"], item(renumbered)["apart_from"]) == (20, ["order_id"])


def test_repeats_that_chance_explains_are_no_finding():
    assert not found({name: clean()[name] for name in "deg"})


def test_repeats_among_rows_of_zeros_are_not_called_copies():
    rng = np.random.default_rng(0)
    idle = rng.random(1000) < 0.3
    table = {name: np.where(idle, 0, rng.gamma(5, 20, 1000).round(2)) for name in "tuvwxyz"}
    table["age"] = rng.integers(20, 30, 1000)
    assert all(finding.severity == "low" for finding in found(table, "duplicate_rows"))


def test_an_id_with_conflicting_rows():
    ids = np.arange(1000, 1500)
    ids[:4] = ids[4:8]
    [finding] = found(clean() | {"order_id": ids}, "duplicate_rows")
    assert (finding.columns, item(finding)["count"]["rows"]) == (["order_id"], 4)


@pytest.mark.parametrize(
    ("by", "number", "labels"),
    [
        ("metric", "value", ["visits", "revenue", "bounce"]),
        ("Series Name", "OBS_VALUE", ["visits", "revenue", "bounce"]),
        ("about", "value", ["Rain (mm)", "Pressure (% of normal)", "Wind (km per hour)"]),
        ("uom", "shipped", ["kg", "lbs", "pcs"]),
        ("paid in", "price", ["EUR", "JPY", "GBP"]),
    ],
)
def test_mixed_units_are_described_apart_and_never_pooled(by, number, labels):
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 3, 600)
    values = (rng.normal(10, 1, 600) * np.array([1, 300, 0.05])[kinds]).round(3)
    table = pl.DataFrame({by: np.array(labels)[kinds], number: values, "g": rng.choice(["p", "q"], 600)})
    report = reportgen.profile(table)
    assert [finding.kind for finding in report.findings if number in finding.columns] == ["mixed_units"]
    medians = {part.label: part.median for part in report.variables[number].portions.parts}
    assert medians == pytest.approx({label: np.median(values[kinds == at]) for at, label in enumerate(labels)})
    assert not any(number in pair.columns for pair in report.associations.pairs)


@pytest.mark.parametrize(
    ("by", "number", "labels"),
    [
        ("business unit", "sales", ["Retail", "Online", "Trade"]),
        ("country", "value", ["Malta", "India", "Peru"]),
        ("currency", "price_usd", ["EUR", "JPY", "GBP"]),
    ],
)
def test_groups_of_different_size_are_not_mixed_units(by, number, labels):
    kinds = np.arange(600) % 3
    values = np.random.default_rng(0).normal(10, 1, 600) * np.array([1, 300, 20])[kinds]
    assert not found({by: np.array(labels)[kinds], number: values}, "mixed_units")


@pytest.mark.parametrize("name", ["All shops", "Total", "Gesamt", "Yorkshire"])
def test_a_total_among_its_parts_under_any_name(name):
    parts = panel().drop("weather")
    totals = parts.group_by("week").agg(pl.col("sales").sum()).select(pl.lit(name).alias("shop"), "week", "sales")
    [finding] = found(pl.concat([parts, totals.sort("week")]), "aggregate_rows")
    assert (item(finding)["labels"], item(finding)["count"]["rows"]) == ([name], 30)
    assert item(finding)["overcount"]["times"] == pytest.approx(2)


def test_a_part_with_the_name_of_a_total_is_none():
    assert not found(panel([*SHOPS, "All Saints"]), "aggregate_rows")


def test_constants_and_personal_data_show_no_private_value():
    table = clean() | {
        "site": ["Leeds"] * 500,
        "order_id": np.arange(700_001, 700_501),
        "email": [f"user{row}@example.org" for row in range(500)],
        "owner_email": ["boss@example.org"] * 500,
    }
    findings = found(table)
    assert {finding.kind: finding.columns for finding in findings} == {
        "constant": ["site", "owner_email"],
        "personal_data": ["email", "owner_email"],
    }
    assert "example.org" not in str(findings)
    assert found(table, "identifier", target="a", no_models=True)[0].columns == ["order_id"]


def test_a_column_of_counts():
    cells = list(product(["yes", "no"], ["left", "right"], ["p", "q", "r"]))
    table = dict(zip("uvw", zip(*cells, strict=True), strict=True))
    counts = [512, 3, 41, 9, 77, 120, 15, 230, 64, 8, 19, 2]
    finding = only(table | {"Freq": counts})
    assert (finding.kind, finding.severity, item(finding)["cases"]) == ("count_column", "high", sum(counts))
    assert not found(table | {"Freq": counts}, "count_column", weight="Freq")
    assert not found(table | {"harvest": [51, 48, 60, 55, 47, 62, 58, 49, 53, 66, 50, 57]})


def test_a_misspelt_kind_cannot_be_silenced():
    with pytest.raises(reportgen.InputError, match="Did you mean 'outliers'"):
        reportgen.profile(panel(), silence=["outlier:sales"])


def test_rows_that_are_alike_count_for_less():
    rng, rows = np.random.default_rng(0), np.arange(20 * 200)
    noise, of_shop = rng.normal(size=(2, len(rows))), np.repeat(rng.normal(size=(2, 20)), 200, axis=1)
    drifting = noise.copy()
    for row in rows[1:]:
        drifting[:, row] += 0.8 * drifting[:, row - 1]
    with pipeline.scanned(panel(weeks=200), Options(), silent) as table:
        assert effective_rows(table, rows, *noise) == pytest.approx(4_000, rel=0.02)
        assert effective_rows(table, rows, of_shop[0], noise[0]) > 3_000
        assert effective_rows(table, rows, *of_shop) == pytest.approx(20)
        assert effective_rows(table, rows, *drifting) == pytest.approx(4_000 * (1 - 0.64) / (1 + 0.64), rel=0.15)


def test_indicators_are_known_by_their_wording():
    labels = ["Estimated number of road deaths", "Estimated rate of road deaths per 100 000"]
    values = np.random.default_rng(0).gamma(4, np.tile([900, 3], 100)).round(1)
    assert found({"GHO": labels * 100, "Numeric": values}, "mixed_units")


def test_a_tabulation_by_year_has_a_column_of_counts():
    cells = list(product([date(year, 1, 1) for year in (2020, 2021, 2022)], "pq", "rst", "uv"))
    table = pl.DataFrame(cells, schema=["as_of", "a", "b", "c"], orient="row")
    counts = np.random.default_rng(0).integers(5, 900, len(cells))
    [finding] = found(table.with_columns(count=counts), "count_column")
    assert f"about {round(counts.sum() / 3):,} in each of 3 periods" in finding.message


def test_the_latest_event_of_a_thing_does_not_date_its_row():
    days = [date(2024, 12, 31) - timedelta(int(ago)) for ago in np.random.default_rng(0).exponential(200, 500)]
    assert reportgen.profile(frame(clean()).with_columns(last_order=pl.Series(days))).dataset.time == []


def test_the_pace_of_a_surveys_fieldwork_is_no_finding():
    rng = np.random.default_rng(0)
    days = [date(2024, 3, 1) + timedelta(int(after)) for after in rng.exponential(12, 3_000)]
    scale = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    table = pl.DataFrame({"submitted": days} | {f"Q1_{number}": rng.choice(scale, 3_000) for number in range(1, 6)})
    assert found(table.select("submitted"), "trend")
    assert not [finding for finding in reportgen.profile(table).findings if finding.kind in ("trend", "level_shift")]


def test_namesakes_are_told_apart_by_their_id():
    hosts = np.random.default_rng(0).integers(0, 40, 400)
    people = [
        f"{given} {family}"
        for given in ("Anna", "Maria", "David", "James", "Sarah")
        for family in ("Smith", "Garcia", "Jones", "Miller", "Brown", "Davis")
    ]
    table = frame(clean(400)).with_columns(owner_name=pl.Series(people).gather(hosts % 30), owner_id=hosts + 7_000)
    assert reportgen.profile(table).dataset.entity == "owner_id"


def test_seasons_written_as_text_can_be_the_key():
    seasons = [f"{year}-{(year + 1) % 100:02}" for year in range(1920, 1945)]
    table = frame(clean(25)).with_columns(year=pl.Series(seasons))
    assert reportgen.profile(table).dataset.grain.columns == ["year"]


def test_a_target_may_depend_on_a_number_that_is_set_apart():
    rng = np.random.default_rng(0)
    dear = rng.random(600) < 0.5
    price, size = rng.normal(10, 1, 600) * np.where(dear, 150, 1), rng.normal(5, 1, 600) + 2 * dear
    table = {"currency": np.where(dear, "JPY", "EUR"), "price": price, "size": size, "y": size + rng.normal(0, 1, 600)}
    report = reportgen.profile(pl.DataFrame(table), target="y", no_models=True)
    assert report.variables["price"].portions.by == "currency"
    assert not report.dataset.failures


def test_the_period_runs_to_the_last_rows_however_quiet_it_became():
    start = datetime(2024, 5, 1)
    times = [start + timedelta(seconds=7 * n) for n in range(1_800)] + [
        start + timedelta(hours=3 * n) for n in range(5, 205)
    ]
    assert (
        "2024-05-01 to 2024-05-26"
        in reportgen.profile(frame(clean(2_000)).with_columns(at=pl.Series(times))).dataset.description
    )


def test_an_amount_that_is_already_converted_may_be_pooled():
    rng, kinds = np.random.default_rng(0), np.arange(600) % 3
    real = rng.gamma(9, 100, 600).round(2)
    table = {
        "currency": np.array(["EUR", "JPY", "KRW"])[kinds],
        "cost": real * np.array([1, 160, 1_400])[kinds],
        "real_cost": real,
    }
    [finding] = found(table, "mixed_units")
    assert finding.columns == ["cost", "currency"]


def test_a_return_of_one_is_no_missing_code():
    assert not found(clean(1_500) | {"quantity": np.random.default_rng(0).integers(-1, 50, 1_500)}, "disguised_missing")


def test_equal_rows_are_not_proved_copies_by_a_sparse_key():
    rng = np.random.default_rng(0)
    times = [datetime(2024, 1, 1) + timedelta(seconds=int(at)) for at in rng.choice(10**7, 900, replace=False)]
    table = pl.DataFrame(
        {"at": times, "club": rng.choice(["chess", "choir", "judo"], 900), "fee": rng.gamma(5, 4, 900)}
    )
    assert [actions(finding) for finding in found(pl.concat([table, table.head(30)]), "duplicate_rows")] == [{"check"}]


def test_a_sum_of_counts_that_is_out_by_one_is_broken():
    wins, draws, losses = np.random.default_rng(0).poisson([[6], [3], [5]], (3, 600))
    played = wins + draws + losses + np.r_[1, 1, 5, np.zeros(597, int)]
    [finding] = found({"wins": wins, "draws": draws, "losses": losses, "played": played}, "formula")
    assert "all but 3" in finding.message


def test_series_on_scales_of_their_own_are_not_averaged_over_time():
    table = panel(weeks=80).drop("weather", "sales")
    week, noise = np.tile(np.arange(80), 20), np.random.default_rng(0).normal(1, 0.01, 1_600)
    rate = np.where((table["shop"] == SHOPS[0]).to_numpy(), np.where(week < 50, 1e4, 1e6), 5) * noise
    findings = reportgen.profile(table.with_columns(exchange_rate=rate)).findings
    assert not [finding for finding in findings if finding.kind in ("trend", "level_shift")]
