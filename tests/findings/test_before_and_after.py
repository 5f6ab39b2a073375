"""Columns that hold one thing, measured twice."""

import numpy as np
import pytest
from findings.relationships import found

SCALE = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def changes(columns):
    return [finding for finding in found(columns, "trend") if finding.evidence["type"] == "BeforeAndAfter"]


@pytest.mark.parametrize("names", [("score_pre", "score_post"), ("Baseline weight", "Endline weight")])
def test_rows_are_compared_with_themselves(rng, names):
    before = rng.normal(70, 15, 200).round(1)
    after = np.where(rng.random(200) < 0.2, np.nan, before + rng.normal(-2, 2, 200)).round(1)
    [finding] = changes(dict(zip(names, (before, after), strict=True)))
    [item], both = finding.evidence["items"], np.isfinite(after)
    assert (item["lower"]["rows"], item["lower"]["of"]["rows"]) == ((after < before).sum(), both.sum())
    assert item["means"] == pytest.approx([before[both].mean(), after[both].mean()])
    assert f"“{names[1]}” is lower than “{names[0]}”" in finding.headline


def test_a_scale_of_words_is_compared_without_its_non_answers(rng):
    before = rng.integers(0, 6, 300)
    after = np.where(rng.random(300) < 0.1, 5, np.clip(before + rng.integers(0, 3, 300), 0, 4))
    after[:10] = 0
    [finding] = changes({"confident_before": SCALE[before], "confident_after": SCALE[after]})
    assert finding.evidence["items"][0]["higher"]["rows"] == ((after > before) & (after < 5)).sum()


def test_numbered_questions_are_paired_by_their_numbers(rng):
    low, high = rng.normal(10, 1, (2, 200)), rng.normal(20, 1, (2, 200))
    assert not changes({"q1_pre": low[0], "q2_pre": high[0], "q1_post": low[1], "q2_post": high[1]})


def test_pay_after_tax_is_no_change(rng):
    pay = rng.lognormal(10, 0.3, 200)
    assert not changes({"income_before_tax": pay, "income_after_tax": pay * rng.uniform(0.6, 0.9, 200)})
