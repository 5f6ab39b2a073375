"""Formulas, and the other ways in which a column repeats what others say."""

import numpy as np
import polars as pl
import pytest
from findings.relationships import DAY, START, found, frame, only
from statsmodels.stats.outliers_influence import variance_inflation_factor

import reportgen
from reportgen import pipeline
from reportgen.facts.equation_fit import is_real
from reportgen.facts.equations import Equation
from reportgen.options import gather
from reportgen.progress import silent

ROWS = 400


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def equations(columns, **options):
    return [each["text"] for f in found(columns, "formula", **options) for each in f.evidence["items"]]


@pytest.mark.parametrize(
    ("compute", "equation"),
    [
        (lambda a, b, c: a + b + c, "d = a + b + c"),
        (lambda a, b, c: a - b + 7 * c, "d = a + 7 × c − b"),
        (lambda a, b, c: 100 * a + b, "d = 100 × a + b"),
        (lambda a, b, c: 1.8 * a + 32, "d = 1.8 × a + 32"),
        (lambda a, b, c: (a / 2.54).round(3), "d = a / 2.54"),
        (lambda a, b, c: ((a + b + c) / 3).round(2), "d = (a + b + c) / 3"),
        (lambda a, b, c: 300 - a - b, "a + b + d = 300"),
        (lambda a, b, c: a * b, "d = a × b"),
        (lambda a, b, c: (a / (a + b)).round(4), "d = a / (a + b)"),
        (lambda a, b, c: (100 * (a - b) / b).round(1), "d = 100 × (a − b) / b"),
        (lambda a, b, c: (a * b + c).round(2), "d = a × b + c"),
        (lambda a, b, c: (a * b * (1 - c / 100)).round(2), "d = a × b × (1 − c / 100)"),
        (lambda a, b, c: (1e4 * a / b**2).round(1), "d = 10,000 × a / b²"),
        (lambda a, b, c: np.log(a).astype(np.float32), "d = ln(a)"),
        (lambda a, b, c: np.log10(a + 1).round(4), "d = log10(a + 1)"),
    ],
)
def test_a_formula_is_given_with_its_equation(rng, compute, equation):
    a, b, c = rng.uniform(40, 140, (3, ROWS)).round(2)
    assert equations({"a": a, "b": b, "c": c, "d": compute(a, b, c)}) == [equation]


def test_a_conversion_over_a_narrow_range_gets_no_constant(rng):
    inches = rng.integers(69, 88, ROWS) + rng.choice([0, 0.5], ROWS)
    assert equations({"a": inches, "b": (inches * 0.0254).round(2)}) == ["b = 0.0254 × a"]


def test_smooth_growth_and_an_omitted_rare_level_are_no_formulas(rng):
    start, rate, level = rng.lognormal(12, 1, ROWS), rng.normal(1.01, 0.01, ROWS), rng.integers(50, size=ROWS)
    columns = {f"v{step}": (start * rate**step * rng.normal(1, 3e-4, ROWS)).round() for step in range(4)}
    assert not equations(
        columns | {name: ((level % 3 == at) & (level > 0)).astype(int) for at, name in enumerate("abc")}
    )


def test_broken_rows_are_counted_and_the_pair_is_told_once(rng):
    a, b = rng.integers(0, 900, ROWS), rng.integers(0, 60, ROWS)
    total = a + b
    total[:8] *= 10
    finding = only({"a": a, "b": b, "total": total})
    assert finding.message == "“total” = “a” + “b” in 98% of rows (all but 8)."
    assert finding.advice.startswith("Check the 8 rows")


def test_a_part_that_is_nearly_always_zero_is_not_lost(rng):
    a, b = rng.integers(0, 900, (2, 18_000))
    fee = np.where(np.arange(18_000) < 4, 15, 0) * np.arange(1, 18_001)
    assert equations({"a": a, "b": b, "fee": fee, "total": a + b + fee}) == ["total = a + b + fee"]


def test_a_formula_is_checked_beyond_the_sample(rng):
    a, b = rng.integers(0, 900, (2, 60_000))
    total = a + b + (np.arange(60_000) < 3)
    assert "(all but 3)" in only({"a": a, "b": b, "total": total + 9 * (total > a + b)}, "formula").message
    assert "sampled row" in only({"a": a, "b": b, "total": a + b}, "formula", memory="2MB").message


def test_a_formula_among_mostly_missing_columns(rng):
    a, b, c, d = rng.integers(0, 900, (4, ROWS)).astype(float)
    a[40:] = np.nan
    assert "in all 40 rows that have these values" in only({"a": a, "b": b, "c": c, "d": d, "e": a + b}).message


def test_a_formula_among_more_columns_than_rows(rng):
    columns = {f"v{at}": rng.integers(0, 900, 30) for at in range(80)}
    assert equations(columns | {"total": columns["v78"] + columns["v79"]}) == ["total = v78 + v79"]


def test_flags_that_add_up_to_one(rng):
    region = rng.integers(3, size=ROWS)
    flags = {name: (region == at).astype(int) for at, name in enumerate("abc")}
    assert equations(flags) == ["a + b + c = 1"]
    assert only(flags | {"side": np.array(list("nse"))[region]}).message.endswith("the levels of “side”.")


def test_multiples_share_one_finding(rng):
    a, b = rng.uniform(0, 300, (2, ROWS)).round(1)
    assert set(only({"a": a, "p": (0.17 * a).round(2), "b": b, "q": (0.27 * b).round(2)}).columns) == set("abpq")


def test_close_correlation_shared_zeros_and_repeated_rows_are_no_formulas(rng):
    a = rng.normal(100, 20, ROWS).round(2)
    rare = np.zeros((2, ROWS))
    rare[0, :4], rare[1, 4:8] = [3, 5, 8, 9], [2, 4, 6, 7]
    few = rng.normal(size=(5, 5)).round(3)[:, rng.integers(5, size=ROWS)]
    columns = [a, (a + rng.normal(0, 0.5, ROWS)).round(2), *rare, *few]
    assert not equations({f"v{at}": values for at, values in enumerate(columns)})


def test_copies_and_near_copies(rng):
    a, b = rng.normal(size=(2, ROWS))
    finding = only({"a": a, "same": a, "b": b, "near": 3 * b + rng.normal(0, 0.06, ROWS)})
    assert finding.kind == "redundant"
    assert finding.message.startswith("“same” equals “a” in every row; “near” is nearly a rescaled copy of “b”")


def test_a_coding_keeps_the_labels(rng):
    codes = rng.integers(5, size=ROWS)
    finding = only({"step": np.array([4, 9, 1, 7, 2])[codes], "label": np.array(list("vwxyz"))[codes]})
    assert "match one to one in every row" in finding.message
    assert [(fix.action, fix.columns) for fix in finding.fixes] == [("drop_column", ["step"])]


def test_a_hierarchy_is_told_from_its_finest_level(rng):
    town = rng.integers(24, size=ROWS)
    columns = {name: np.char.add(name, (town // size).astype(str)) for name, size in (("c", 12), ("b", 4), ("a", 1))}
    report = reportgen.profile(frame(columns))
    assert not [finding for finding in report.findings if finding.kind == "redundant"]
    assert report.variables["a"].remarks == ["“a” fixes “b” in every row.", "“a” fixes “c” in every row."]
    assert "<var>a</var> fixes <var>b</var> in every row." in report.to_html()


def test_a_category_cut_from_a_number(rng):
    marks = rng.permutation(np.arange(ROWS) % 100)
    finding = only({"points": marks, "verdict": np.where(marks >= 60, "pass", "fail")})
    assert finding.message == "“verdict” can be read off ranges of “points” in every row."


def test_nearly_constant_columns_are_not_fixed_by_everything(rng):
    rare = np.where(np.arange(ROWS) < 2, "odd", "usual")
    assert not found({"rare": rare, "twin": rare, "kind": rng.choice(list("abcdefgh"), ROWS)})


def test_collinearity_gives_the_factors_before_and_after(rng):
    a, b, c = rng.normal(size=(3, ROWS))
    columns = {"a": a, "b": b, "c": c, "d": a + b + rng.normal(0, 0.2, ROWS)}

    def factors(names):
        design = np.column_stack([*(columns[name] for name in names), np.ones(ROWS)])
        return {name: variance_inflation_factor(design, at) for at, name in enumerate(names) if name != "c"}

    [evidence] = only(columns).evidence["items"]
    assert only(columns).fixes[0].columns == ["d"]
    assert evidence["vif"] == pytest.approx(factors("abcd"))
    assert evidence["vif_after"] == pytest.approx(factors("abc"))
    assert not found(columns, "collinearity", thresholds={"vif": 100})


def test_one_extreme_row_makes_no_relationship(rng):
    a, b = rng.normal(size=(2, ROWS))
    a[0] = b[0] = 1e4
    assert not found({"a": a, "b": b})


def test_private_columns_take_no_part(rng):
    codes = rng.integers(8, size=ROWS)
    table = frame({"email": [f"person{code}@example.org" for code in codes], "team": np.array(list("abcdefgh"))[codes]})
    assert not found(table)


def test_a_length_of_time_follows_from_two_dates(rng):
    start, nights = START + rng.integers(700, size=ROWS) * DAY, rng.integers(1, 20, ROWS)
    assert equations({"a": start, "b": start + nights * DAY, "c": nights}) == ["c = the days from a to b"]


def test_a_rounded_ratio_is_the_result_and_not_a_factor(rng):
    tries = rng.integers(0, 400, ROWS)
    hits = rng.binomial(tries, rng.uniform(0.1, 0.4, ROWS))
    columns = {"a": tries, "b": hits, "c": (hits / np.maximum(tries, 1)).round(3), "small": rng.uniform(0, 0.5, ROWS)}
    assert equations(columns) == ["c = b / a"]


def test_the_users_own_derivation_is_no_discovery(rng):
    a, b = rng.uniform(1, 9, (2, ROWS))
    assert len(equations({"a": a, "b": b, "ratio": a / b})) == 1
    assert equations({"a": a, "b": b}, derive={"ratio": "a / b"}) == []


def test_being_within_one_is_not_being_equal(rng):
    a = rng.integers(0, 60, 1_000)
    assert "in 96% of rows (all but 40)" in only({"a": a, "b": a + (np.arange(1_000) < 40)}, "redundant").message


def test_rows_that_lack_a_term_are_not_claimed(rng):
    a, b = rng.integers(0, 900, (2, 10_000)).astype(float)
    columns = {"a": np.where(np.arange(10_000) < 400, np.nan, a), "b": b, "total": a + b}
    assert "in all 9,600 rows that have these values" in only(columns, "formula").message


def test_a_match_is_counted_both_ways_and_beyond_the_sample(rng):
    codes = rng.integers(5, size=200_000)
    steps, labels = np.array([4, 9, 1, 7, 2])[codes], np.array(list("vwxyz"))[codes]
    steps[:6], labels[:6] = 4, "u"
    assert "in >99.9% of rows (all but 6)" in only({"step": steps, "label": labels}, "redundant").message


def test_a_part_of_a_date_is_a_remark(rng):
    table = frame({"when": START + rng.integers(700, size=ROWS) * DAY}).with_columns(month=pl.col("when").dt.month())
    assert reportgen.profile(table).variables["month"].remarks == ["It is the month of “when” in every row."]


@pytest.mark.parametrize(("wrong", "extent"), [(0, "in every row"), (20, "in 99% of rows (all but 20)")])
def test_a_total_of_many_columns_with_blanks_as_zero(rng, wrong, extent):
    parts = np.where(
        rng.random((15, 2_000)) < 0.4, np.nan, rng.poisson(np.geomspace(0.2, 900, 15)[:, None], (15, 2_000))
    )
    total = np.nansum(parts, axis=0) + 500 * (np.arange(2_000) < wrong)
    finding = only(
        {f"v{at}": part for at, part in enumerate(parts)} | {"u": rng.random(2_000), "all": total}, "formula"
    )
    assert set(finding.columns) == {"all", *(f"v{at}" for at in range(15))}
    assert finding.message.endswith(f"{extent}, with blanks as zero.")


def test_a_total_that_is_blank_with_its_parts_fills_in_nothing(rng):
    a, b = np.where(rng.random((2, ROWS)) < 0.1, np.nan, rng.integers(900, size=(2, ROWS)))
    assert "blanks" not in only({"a": a, "b": b, "total": a + b}, "formula").message


def test_exceptions_that_a_category_explains_are_not_errors(rng):
    a, b = rng.integers(100, 900, (2, ROWS))
    status = np.where(np.arange(ROWS) < 7, "void", rng.choice(["open", "paid"], ROWS))
    finding = only({"a": a, "b": b, "c": np.where(status == "void", 5, a + b), "status": status}, "formula")
    assert finding.message.endswith("the exceptions are just the 7 rows in which “status” is “void”.")
    assert not finding.fixes


@pytest.mark.parametrize("compute", [lambda a, b: a + b, lambda a, b: a * b, lambda a, b: 100 * a / (a + b)])
def test_the_rows_that_break_a_formula_can_be_selected(rng, compute):
    a, b = rng.uniform(40, 140, (2, ROWS)).round(2)
    table = frame({"a": a, "b": b, "c": compute(a, b).round(2) + 9 * np.isin(np.arange(ROWS), [3, 50, 77])})
    with pipeline.scanned(table, gather({}), silent) as scanned:
        [told] = [told for told in pipeline.analyse(scanned).told if told.finding.kind == "formula"]
        assert scanned.select(told.rows()).tolist() == [3, 50, 77]


def test_large_weights_on_rounded_rates_make_no_formula(rng):
    people = rng.lognormal(15.5, 2, 1500).round()
    first, second = ((people * rng.lognormal(mean, 1, 1500)).round() for mean in (-4, -5))
    counts = {"both": first + second, "first": first, "second": second}
    rates = {f"{name} rate": (100 * count / people).round(2) for name, count in counts.items()}
    with pipeline.scanned(frame(counts | rates), gather({}), silent) as table:
        columns = list(table.columns.values())
        values = table.sample.matrix(columns).T
        assert is_real(Equation("sum", columns[0], columns[1:3], [1, 1], 0), values[:3], 6)
        assert not is_real(Equation("sum", columns[0], columns[1:], [1, 1, 3e6, -3e6, -3e6], 0), values, 6)


@pytest.mark.parametrize("spread", [2, 8])
def test_a_factor_that_is_nearly_always_one_is_not_lost(rng, spread):
    price = np.where(rng.random(1_000) < 0.6, 15, (15 + spread * rng.normal(size=1_000) ** 2).round())
    quantity = rng.choice([1, 2, 3, 4], 1_000, p=[0.96, 0.025, 0.01, 0.005])
    assert equations({"price": price, "quantity": quantity, "total": price * quantity}) == ["total = price × quantity"]


def test_counts_that_are_out_by_one_break_a_formula(rng):
    wins, ties = rng.integers(0, 11, 1_000), rng.integers(0, 4, 1_000)
    points = 3 * wins + ties - (np.arange(1_000) % 50 == 0)
    message = only({"wins": wins, "ties": ties, "points": points}, "formula").message
    assert "(all but 20)" in message and "rounding" not in message


def test_a_rare_tick_among_the_parts_of_a_count(rng):
    shares = {"sport": 0.5, "rest": 0.8, "food": 0.4, "sale": 0.01}
    ticks = {name: (rng.random(900) < share).astype(int) for name, share in shares.items()}
    assert equations(ticks | {"reasons": sum(ticks.values())}) == ["reasons = sport + rest + food + sale"]


def test_whole_numbers_that_miss_by_little_and_by_far_all_break_a_sum(rng):
    free, held = rng.integers(0, 400, 3_000), rng.integers(0, 90, 3_000)
    stock = free + held - np.repeat([1, 30, 0], [40, 10, 2_950])
    assert "(all but 50)." in only({"free": free, "held": held, "stock": stock}, "formula").message
