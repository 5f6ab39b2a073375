import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from msgspec.structs import replace
from pypdf import PdfReader

import reportgen
from reportgen import InputError, pipeline
from reportgen.options import gather
from reportgen.progress import silent
from reportgen.table.rule_results import checked_rules


def orders(rows=600, seed=0):
    random = np.random.default_rng(seed)
    price, units = random.uniform(1, 50, rows).round(2), random.integers(1, 9, rows)
    return pd.DataFrame(
        {
            "order_id": np.arange(rows) + 10_000 * (seed + 1),
            "email": [f"quokka{n}@example.com" for n in range(rows)],
            "status": random.choice(["open", "closed"], rows),
            "price": price,
            "units": units,
            "total": (price * units).round(2),
            "day": pd.Timestamp(2024, seed + 1, 1) + pd.to_timedelta(random.integers(0, 28, rows), "D"),
        }
    )


def spoilt():
    table = orders()
    table.loc[[3, 4], "price"] = -1.5
    table.loc[[5, 6, 7], ["price", "order_id", "status"]] = None
    table.loc[[8, 9], "order_id"] = table.order_id[0]
    table.loc[[10], "status"] = "Open"
    table.loc[[11, 12], "email"] = "nobody"
    return table


def broken(report):
    return [finding for finding in report.findings if finding.kind == "broken_rule"]


@pytest.mark.parametrize(
    ("rules", "rows"),
    [
        ({"not_null": ["price"]}, [5, 6, 7]),
        ({"unique": ["order_id"]}, [8, 9]),
        ({"unique": [["email", "day", "order_id"]]}, []),
        ({"allowed": {"status": ["open", "closed"]}}, [10]),
        ({"allowed": {"units": list(range(1, 9))}}, []),
        ({"pattern": {"email": r"\w+@example\.com"}}, [11, 12]),
        ({"pattern": {"day": r"2024-01-\d\d"}}, []),
        ({"check": {"positive": "price > 0"}}, [3, 4]),
        ({"check": {"few": "share(price < 0) <= 0.003"}}, [3, 4]),
        ({"check": {"few": "SHARE (price IS NULL) <= 0"}}, [5, 6, 7]),
        ({"check": {"few": "share(repeated(order_id)) <= .005"}}, [6, 7, 8, 9]),
        ({"check": {"addressed": "email LIKE '%@%'"}}, [11, 12]),
    ],
)
@pytest.mark.parametrize("as_file", [False, True])
def test_a_rule_finds_its_rows(tmp_path, rules, rows, as_file):
    spoilt().to_csv(tmp_path / "orders.csv", index=False)
    report = reportgen.profile(tmp_path / "orders.csv" if as_file else spoilt(), rules=rules, exclude=["price"])
    [result] = report.data.rules
    assert (result.holds, result.breaking) == (not rows, len(rows))
    assert [(found.severity, list(report.rows(found).index)) for found in broken(report)] == [("high", rows)][
        : len(rows)
    ]


@pytest.mark.parametrize(("condition", "rows"), [("price IS NULL", 3), ("repeated(order_id)", 4)])
def test_a_share_may_reach_its_limit(condition, rows):
    report = reportgen.profile(spoilt(), rules={"check": {"few": f"share({condition}) <= {rows / 600}"}})
    assert [(result.holds, result.breaking) for result in report.data.rules] == [(True, rows)]
    assert broken(report) == []


def test_rules_see_the_rows_that_are_kept_and_derived_columns():
    rules = {"rows": [0, 10], "check": {"cheap": "twice < 20"}}
    table = orders()
    report = reportgen.profile(table, where="units = 1", derive={"twice": "2 * price"}, rules=rules)
    size, check = report.data.rules
    assert (size.holds, size.remark) == (False, f"It has {(table.units == 1).sum()}.")
    assert check.breaking == ((table.units == 1) & (table.price >= 10)).sum()


@pytest.mark.parametrize(("missing", "breaking"), [([], 5), (["999999"], 0)])
def test_a_code_breaks_a_check_unless_it_is_declared_missing(tmp_path, missing, breaking):
    table = orders().assign(speed=np.append([999999] * 5, np.arange(595) % 200 + 50))
    table.to_csv(tmp_path / "a.csv", index=False)
    report = reportgen.profile(tmp_path / "a.csv", rules={"check": {"slow": "speed < 1000"}}, missing=missing)
    assert (report.variables["speed"].missing, report.data.rules[0].breaking) == (5, breaking)


def test_an_unreadable_cell_is_judged_as_written(tmp_path):
    pl.DataFrame({"size": ["1", "2", "3.0"] * 100 + ["x", "NA"], "n": range(302)}).write_csv(tmp_path / "a.csv")
    report = reportgen.profile(tmp_path / "a.csv", rules={"allowed": {"size": [1, 2, 3]}, "pattern": {"size": r"\d"}})
    assert [result.breaking for result in report.data.rules] == [1, 101]


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"not_null": ["cost"]}, "no column “cost”"),
        ({"check": {"a": "cost > price"}}, "no column “cost”"),
        ({"check": {"a": "share(repeated(cost, day)) <= 0.5"}}, "no column “cost”"),
        ({"check": {"a": "share(status > 3) <= 1"}}, "could not be checked"),
        ({"check": {"a": "status > 3"}}, "could not be checked"),
        ({"fresh_days": {"price": 3}}, "holds no dates"),
    ],
)
def test_a_rule_that_cannot_be_checked_is_broken(rules, words):
    [finding] = broken(reportgen.profile(orders(), rules=rules))
    assert words in finding.message


@pytest.mark.parametrize(("ages", "holds"), [([2, 40], True), ([5, 40], False), ([-400, 40], False)])
def test_freshness(ages, holds):
    days = [datetime.now(UTC).date() - timedelta(age) for age in ages]
    assert reportgen.profile(pl.DataFrame({"day": days}), rules={"fresh_days": {"day": 3}}).data.rules[0].holds == holds


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"notnull": ["a"]}, "unknown field `notnull`"),
        ({"rows": [9, 1]}, "least number"),
        ({"unique": [[]]}, "rules.unique"),
        ({"pattern": {"status": "("}}, "not a regular expression"),
        ({"check": {"a": "share(price > 3) <= 5"}}, "from 0 to 1"),
        ({"check": {"a": "repeated(price)"}}, "write it as share"),
        ({"check": {"a": "share(repeated(price + 1)) <= 0.1"}}, "names of columns"),
        ({"check": {"a": "price >"}}, "rules.check.a"),
    ],
)
def test_a_malformed_rule_is_refused(rules, words):
    with pytest.raises(InputError, match=words):
        reportgen.profile(orders(), rules=rules)


@pytest.mark.parametrize("local", [True, False], ids=["on disk", "in parts"])
def test_a_key_is_counted_exactly_past_the_memory(tmp_path, local):
    ids = np.append(np.arange(120_000), [5, 5, 70_000])
    pl.DataFrame({"id": ids, "odd": ids % 2}).write_parquet(tmp_path / "a.parquet")
    checks = {"small": "id < 119990", "once": "share(repeated(id, odd)) <= 0.1"}
    options = gather({"memory": "2MB", "rules": {"unique": ["id"], "check": checks}})
    with pipeline.scanned(tmp_path / "a.parquet", options, silent) as table:
        assert table._scan.summary.tallies["rules", "r0"].one_in > 1
        table._scan.plan = replace(table._scan.plan, local=local)
        assert [checked.result.breaking for checked in checked_rules(table)] == [3, 10, 3]


@pytest.mark.parametrize(("config", "status"), [("rules.rows = [1, 900]", 0), ("rules.rows = [1, 9]", 1), ("", 2)])
def test_the_gate_fails_on_rules_alone(penguins, tmp_path, config, status):
    (tmp_path / "rules.toml").write_text(config)
    command = [sys.executable, "-m", "reportgen", "profile", penguins, "--config", "rules.toml", "--fail-on", "rules"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == status


def test_every_rule_is_listed_without_private_values(tmp_path):
    rules = {
        "rows": [1, 1000],
        "allowed": {"email": ["quokka"]},
        "pattern": {"email": "quokka.*"},
        "check": {"known": "email <> 'quokka'", "gone": "share(owner = 'quokka') <= 0.1"},
    }
    report = reportgen.profile(orders(), rules=rules)
    paper = " ".join(page.extract_text() for page in PdfReader(report.save(tmp_path / "a.pdf")).pages)
    for text in (report.to_html(), paper):
        assert "keeps 3 of 5 declared rules" in text
        assert "known: email" in text
    assert "quokka" not in report.to_html() + report.to_json()


def test_a_draft_passes_the_next_table_and_stops_a_spoilt_one(tmp_path):
    odd = {"price": 'it\'s "list"\n€'}
    reportgen.profile(orders(5000).rename(columns=odd), draft_rules=tmp_path / "rules.toml")
    text = (tmp_path / "rules.toml").read_text()
    assert tomllib.loads(text)["rules"]["unique"] == [["order_id"]]
    assert "quokka" not in text
    assert broken(reportgen.profile(orders(6000, 1).rename(columns=odd), config=tmp_path / "rules.toml")) == []
    results = reportgen.profile(spoilt().rename(columns=odd), config=tmp_path / "rules.toml").data.rules
    counts = {(result.form, result.name[:7], result.breaking) for result in results if not result.holds}
    assert counts == {
        ("not_null", "", 3), ("unique", "", 2), ("allowed", "", 1), ("check", "range o", 2), ("check", "formula", 2),
        ("rows", "", None),
    }  # fmt: skip
    with pytest.raises(InputError, match="rules in use"):
        reportgen.profile(orders(), rules={"rows": [1, 10]}, draft_rules=tmp_path / "rules.toml")
    with pytest.raises(InputError, match="is the --config file"):
        reportgen.profile(orders(), config=tmp_path / "rules.toml", draft_rules=tmp_path / "rules.toml")


def drafted(tmp_path, base, other):
    reportgen.profile(base, draft_rules=tmp_path / "rules.toml")
    results = reportgen.profile(other, config=tmp_path / "rules.toml").data.rules
    return [result.name or result.form for result in results if not result.holds]


def with_cells(table, rows, **cells):
    return table.assign(**{name: table[name].mask(table.index < rows, cell) for name, cell in cells.items()})


@pytest.mark.parametrize(("before", "usual", "many"), [(0, 3, 18), (12, 20, 60)])
@pytest.mark.parametrize(("cell", "rule"), [(np.nan, "gaps in price"), (-1.5, "sign of price")])
def test_a_draft_allows_for_luck_and_for_what_the_table_has(tmp_path, before, usual, many, cell, rule):
    base = with_cells(orders().drop(columns="total"), before - (cell < 0 < before), price=cell)
    assert drafted(tmp_path, base, with_cells(orders(600, 1), usual, price=cell)) == []
    assert drafted(tmp_path, base, with_cells(orders(600, 1), many, price=cell)) == [rule]


def test_a_draft_from_a_small_table_allows_a_stray_label(tmp_path):
    base, other = (orders(600, seed).replace({"open": "it's open"}) for seed in (0, 1))
    assert drafted(tmp_path, base, with_cells(other, 2, status="lost")) == []
    assert drafted(tmp_path, base, with_cells(other, 20, status="lost")) == ["labels of status"]


def test_a_draft_allows_for_gaps_that_vary_over_time(tmp_path):
    base = orders().drop(columns="total")
    other = with_cells(orders(600, 1), 150, price=np.nan)
    assert drafted(tmp_path, base.assign(price=base.price.mask(base.day.dt.day <= 2)), other) == []
    assert drafted(tmp_path, with_cells(base, 43, price=np.nan), other) == ["gaps in price"]


def test_a_draft_sees_a_lost_column_that_had_gaps_and_a_fill_value_within_the_range(tmp_path):
    base, other = (with_cells(orders(600, seed).drop(columns="total"), 300, email=None) for seed in (0, 1))
    base, other = (side.assign(price=side.price * 5000) for side in (base, other))
    assert drafted(tmp_path, base, other.drop(columns="email")) == ["gaps in email"]
    assert drafted(tmp_path, base, with_cells(other, 1, price=999_999)) == ["range of price"]


def test_a_logarithm_of_zero_does_not_disturb_a_draft(tmp_path):
    sales = np.r_[0, np.random.default_rng(0).lognormal(5, 1, 299).round(2)]
    table = pd.DataFrame({"sales": sales, "log_sales": np.r_[np.nan, np.log(sales[1:])]})
    assert drafted(tmp_path, table, table) == []
    assert drafted(tmp_path, table, table.assign(log_sales=table.log_sales + 1)) == ["formula 1"]


def test_a_draft_from_thirty_rows_forbids_nothing_that_they_may_lack_by_luck(tmp_path):
    base, other = (orders(30, seed) for seed in (0, 1))
    assert drafted(tmp_path, base, with_cells(other, 2, price=np.nan)) == []
    assert drafted(tmp_path, base, with_cells(other, 1, total=1.25)) == []
    assert drafted(tmp_path, base, with_cells(other, 6, price=np.nan)) == ["gaps in price"]


def test_a_draft_stops_copies_where_there_is_no_key(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    reportgen.profile(table, draft_rules=tmp_path / "rules.toml")
    [finding] = broken(reportgen.profile(pd.concat([table, table[:7]]), config=tmp_path / "rules.toml"))
    assert finding.message.startswith("7 rows")


def test_a_weighted_table_keeps_its_own_draft(tmp_path):
    table = with_cells(orders().assign(n=np.where(np.arange(600) < 200, 1, 50)), 200, price=np.nan)
    reportgen.profile(table, weight="n", draft_rules=tmp_path / "rules.toml")
    assert broken(reportgen.profile(table, weight="n", config=tmp_path / "rules.toml")) == []


def test_a_draft_holds_no_withheld_label(tmp_path):
    table = orders().assign(channel=["web", "shop", "post", "quokka@example.com"] * 150)
    reportgen.profile(table, draft_rules=tmp_path / "rules.toml")
    assert "quokka" not in (tmp_path / "rules.toml").read_text()
