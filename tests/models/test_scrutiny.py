"""Leaks across columns, segments, wrong labels, splits and the list of columns: planted, and absent."""

import numpy as np
import pandas as pd
import pytest
from honest_tables import honest_table
from sklearn.metrics import precision_score, recall_score

import reportgen

ROWS = 1_500
ALARMS = ("leakage", "pure_segment", "weak_segment", "label_errors")


def audit(columns, **options):
    report = reportgen.profile(pd.DataFrame(columns), target="y", **options)
    assert not report.dataset.failures
    return report


def found(report, *kinds):
    return [finding for finding in report.findings if finding.kind in kinds]


def days(numbers):
    return pd.Timestamp("2022-01-01") + pd.to_timedelta(numbers, "D")


@pytest.fixture
def plain(random):
    x, z = random.normal(size=(2, ROWS))
    return {"x": x, "z": z, "y": 1.5 * x + random.logistic(size=ROWS) > 0}


def test_a_date_is_set_against_one_stored_in_parts(plain, random):
    start = days(random.integers(0, 700, ROWS))
    gap = np.where(plain["y"] ^ (np.arange(ROWS) < 9), -random.integers(0, 40, ROWS), random.integers(1, 9, ROWS))
    parts = {"start_year": start.year, "start_month": start.month_name(), "start_day": start.day}
    report = audit(plain | parts | {"stamp": start + pd.to_timedelta(gap, "D")}, no_models=True)
    [leak] = found(report, "leakage")
    assert report.target.leaks == ["stamp"]
    assert "(all but 9)" in leak.message
    assert "“start_year” and “start_month”" in report.target.split


@pytest.mark.parametrize(
    "target", [lambda span: span > 30, lambda span: np.digitize(span, [15, 40]), lambda span: span * 7 + span % 3 / 10]
)
def test_the_end_of_a_span_gives_away_what_follows_from_its_length(random, target):
    start, span = random.integers(0, 700, ROWS), random.integers(0, 60, ROWS)
    columns = {"first": days(start), "second": days(start + span), "x": random.normal(size=ROWS), "y": target(span)}
    assert audit(columns, no_models=True).target.leaks == ["second"]


@pytest.mark.parametrize("rule", [lambda a, b: a > b, lambda a, b: a / b > 1.4, lambda a, b: a - b > 120])
def test_two_numbers_that_decide_the_class_both_go(random, rule):
    a, b, *noise = random.uniform(100, 900, (12, ROWS)).round(2)
    columns = {f"n{i}": values for i, values in enumerate(noise)} | {"a": a, "b": b, "y": rule(a, b)}
    assert sorted(audit(columns, no_models=True).target.leaks) == ["a", "b"]


def test_a_total_that_includes_the_target(random):
    goods, y = random.gamma(3, 20, ROWS).round(2), random.gamma(2, 4, ROWS).round(2)
    report = audit({"goods": goods, "bill": goods + y + random.choice([0.5, 2, 4], ROWS), "y": y}, no_models=True)
    assert report.target.leaks == ["bill"]


@pytest.mark.parametrize("hidden", ["number", "code"])
def test_the_net_names_a_quiet_column_and_its_partner(plain, random, hidden):
    if hidden == "number":
        base = random.normal(0, 4, ROWS)
        pair = {"base": base, "reading": base + plain["y"] + random.normal(0, 0.25, ROWS)}
    else:
        base = random.random(ROWS) < 0.4
        pair = {"base": np.where(base, "p", "q"), "reading": np.where(base ^ plain["y"], "r", "s")}
    report = audit(plain | pair)
    [leak] = found(report, "leakage")
    assert leak.evidence["route"] == "model"
    assert all(name in leak.message.partition("The cause is")[2] for name in ("“base”", "“reading”"))
    assert "hangs on" in report.target.summary
    assert {d.name: d.verdict for d in report.target.decisions}["reading"] == "check"


def test_the_net_spares_weak_causes_that_add_up(random):
    x = random.normal(size=(ROWS, 3))
    assert not found(
        audit(pd.DataFrame(x).add_prefix("x").assign(y=x @ [3, 1.2, 1] + random.normal(0, 0.2, ROWS) > 0)), "leakage"
    )


@pytest.mark.parametrize("values", [("yes", "no"), (2, 0), (None, 5.5)])
def test_a_pure_segment_and_its_rows(plain, random, values):
    inside = random.random(ROWS) < 0.08
    marker = pd.Series([values[0] if one else values[1] for one in inside])
    marker = marker if values[0] else marker + random.normal(size=ROWS)
    report = audit(plain | {"marker": marker, "y": plain["y"] & ~inside}, no_models=True)
    [finding] = found(report, "pure_segment")
    assert f"“y” is “false” in all {inside.sum()} rows where “marker”" in finding.message
    assert report.rows(finding).index.tolist() == np.flatnonzero(inside).tolist()


def test_only_an_abrupt_end_of_a_number_is_pure(plain):
    [finding] = found(audit(plain | {"y": plain["y"] & (plain["z"] < 1.2)}, no_models=True), "pure_segment")
    assert finding.columns == ["z", "y"]
    assert not found(audit(plain | {"y": plain["x"] * 3 + plain["z"] > 0}, no_models=True), "pure_segment")


@pytest.mark.parametrize("number", [False, True])
def test_a_weak_segment(random, number):
    x, site = random.normal(size=ROWS), random.choice(list("abcd"), ROWS)
    y = np.where(site == "c", random.normal(size=ROWS), x) * 3 + random.normal(size=ROWS)
    report = audit({"x": x, "site": site, "ticked": np.where(x % 0.1 > 0.05, "on", None), "y": y if number else y > 0})
    [finding] = found(report, *ALARMS)
    assert (finding.kind, finding.columns) == ("weak_segment", ["site", "y"])
    assert report.rows(finding).index.tolist() == np.flatnonzero(site == "c").tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_flipped_labels_are_found_with_their_rows(random, classes):
    truth, flipped = random.integers(0, classes, ROWS), random.random(ROWS) < 0.04
    x = random.normal(size=(ROWS, 3)) + 3.2 * np.eye(3)[truth]
    report = audit(pd.DataFrame(x).add_prefix("x").assign(y=(truth + flipped) % classes))
    [finding] = found(report, "label_errors")
    named = np.isin(np.arange(ROWS), report.rows(finding).index)
    assert min(precision_score(flipped, named), recall_score(flipped, named)) > 0.75


def test_a_rare_event_that_the_model_misses_is_no_wrong_label(random):
    x = random.normal(size=3_000)
    assert not found(
        audit({"x": x, "y": (x + random.normal(0, 0.2, 3_000) > 1.3) | (random.random(3_000) < 0.04)}), "label_errors"
    )


def test_the_exceptions_of_one_strong_category_are_no_wrong_labels(random):
    flag = random.random(4_000) < 0.5
    columns = {"flag": flag, "x": random.normal(size=4_000), "y": flag ^ (random.random(4_000) < 0.09)}
    assert not found(audit(columns), "label_errors")


def test_few_honest_tables_raise_an_alarm():
    assert sum(bool(found(audit(honest_table(seed)), *ALARMS)) for seed in range(100)) < 5


@pytest.mark.parametrize(
    ("name", "options", "grouped"),
    [("patient_id", {}, True), ("shop_id", {}, False), ("shop_id", {"entity": "shop_id"}, True)],
)
def test_rows_are_grouped_by_a_person_and_not_by_a_shop(random, name, options, grouped):
    who = random.integers(0, 60, 900)
    trait, effect = random.normal(size=(2, 60))
    report = audit(
        {
            name: who + 1000,
            "trait": trait[who],
            "x": random.normal(size=900),
            "y": effect[who] + random.normal(0, 0.3, 900),
        },
        **options,
    )
    assert (f"Split by “{name}”" in report.target.split) == grouped
    assert (report.models.baselines[-1].metrics["r2"] < 0.3) == grouped
    assert bool(found(report, "leakage")) == grouped


def test_one_list_covers_every_column_and_agrees_with_the_findings(shared):
    report = reportgen.profile(shared / "data/titanic3.csv", target="survived", no_models=True)
    verdicts = {decision.name: decision.verdict for decision in report.target.decisions}
    assert verdicts.keys() == report.variables.keys() - {"survived"}
    assert [verdicts[name] for name in ("boat", "body", "name", "sex")] == ["leave_out"] * 3 + ["use"]
    dropped = {name for f in report.findings for fix in f.fixes if fix.action == "drop_column" for name in fix.columns}
    assert "use" not in {verdicts[name] for name in dropped}
    assert report.target.summary.startswith("38% “survived”.")


def test_calibration_and_the_threshold_of_a_known_model(random):
    x = random.normal(size=4_000)
    models = audit({"x": x, "y": x - 2 + random.logistic(size=4_000) > 0}).models
    assert models.calibration.y == pytest.approx(models.calibration.x, abs=0.05)
    best = models.confusion.best_f1
    # For calibrated probabilities, the best threshold is half of the best F1 (Lipton and others, 2014).
    assert best.probability == pytest.approx(best.precision * best.recall / (best.precision + best.recall), abs=0.06)
    assert models.confusion.threshold == 0.5


def test_least_squares_finds_a_small_difference_of_large_numbers(random):
    start, used = random.uniform(0, 1e7, 500), random.normal(300, 40, 500)
    models = audit({"start": start, "end": start + used, "y": used + random.normal(0, 40, 500)}).models
    assert models.baselines[1].metrics["r2"] == pytest.approx(0.5, abs=0.1)
