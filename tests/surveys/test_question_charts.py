import numpy as np
import pandas as pd
import polars as pl
import pytest

import reportgen

ROWS = 400


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    ratings = {
        f"How good is our: {part}": rng.choice([-1, 1, 2, 3, 4], ROWS) for part in ("food", "<b>bar</b>", "view")
    }
    boxes = {f"Pets - {number}": rng.choice([pet, None], ROWS) for number, pet in enumerate(["Cat", "Dog", "Fish"])}
    return pd.DataFrame(ratings | boxes | {"w": rng.lognormal(size=ROWS)})


def test_ratings_are_weighted_shares_of_those_on_the_scale(frame):
    ratings, _ = reportgen.profile(frame, weight="w").data.questions
    assert (ratings.title, ratings.labels) == ("How good is our", ["food", "<b>bar</b>", "view"])
    answered = frame[frame[ratings.columns[0]] > 0]
    assert ratings.shares[0] == pytest.approx(list(answered.groupby(ratings.columns[0]).w.sum() / answered.w.sum()))
    assert ratings.respondents[0] == len(answered)
    assert "Left out: “-1”" in ratings.note


def test_ticks_are_shares_of_those_who_ticked_any(frame):
    _, ticks = reportgen.profile(frame).data.questions
    boxes = frame[ticks.columns].dropna(how="all")
    assert (ticks.labels, ticks.respondents) == (["Cat", "Dog", "Fish"], [len(boxes)] * 3)
    assert ticks.shares == pytest.approx(list(boxes.notna().mean()))


def test_the_page_draws_them_from_the_saved_report(frame, tmp_path):
    reportgen.profile(frame).save(tmp_path / "saved.json")
    section = (
        reportgen.load(tmp_path / "saved.json").to_html().partition('id="questions"')[2].partition("</section>")[0]
    )
    good = frame.iloc[:, 0].isin([3, 4]).sum() / (frame.iloc[:, 0] > 0).sum()
    assert section.count("<svg") == 2
    assert f">{good:.0%}<" in section
    assert "&lt;b&gt;bar" in section


def test_the_most_and_least_ticked_boxes_are_a_finding():
    rows = np.arange(400)
    ticks = {"tea": rows % 10 < 8, "juice": rows % 10 < 1, "milk": rows % 2 == 0, "water": rows % 10 < 9}
    columns = {f"What do you drink? [{name}]": np.where(cells, "Yes", "No") for name, cells in ticks.items()}
    [finding] = [each for each in reportgen.profile(pl.DataFrame(columns)).findings if each.kind == "answers"]
    assert finding.message.endswith("most for “water” (90%) and “tea” (80%), and least for “juice” (10%).")
