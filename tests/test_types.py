import random
import uuid

import numpy as np
import polars as pl
import pytest
from one_column import TYPED, read

import reportgen
from reportgen.errors import InputError
from reportgen.meaning.roles import meaning_of
from reportgen.sources.source import Declared

RANDOM = random.Random(1)
SCATTERED = RANDOM.sample(range(20_000, 90_000), 200)
SENTENCES = [f"The parcel came {n} days late and the box was wet" for n in range(20)]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("v", pl.Series([None], dtype=pl.String), "empty"),
        ("v", ["NA", ""], "empty"),
        ("v", [7, 7], "constant"),
        ("v", [True, False], "binary"),
        ("v", [0, 1, 1], "binary"),
        ("v", ["2024-01-01", "2024-01-02"], "datetime"),
        ("v", [0.5, 1.5], "continuous"),
        ("v", [1, 2, 3, 4] * 5, "discrete"),
        ("month", [*range(1, 13)] * 3, "discrete"),
        ("age", [35, 40, 52, 27, 31, 42, 43, 28, 50, 35], "continuous"),
        ("num_orders", SCATTERED, "discrete"),
        ("v", SCATTERED, "continuous"),
        ("v", [start + step for start in SCATTERED[:40] for step in range(3)] * 12, "nominal"),
        ("v", [start + step for start in SCATTERED[:40] for step in range(3)] * 2, "identifier"),
        ("v", [start // 100 * 100 - step for start in SCATTERED[:40] for step in range(2)] * 2, "continuous"),
        ("Код товара", SCATTERED * 2, "nominal"),
        ("salary", SCATTERED, "continuous"),
        ("amount_paid", SCATTERED, "continuous"),
        ("lipid", SCATTERED, "continuous"),
        ("v", range(1950, 2020), "discrete"),
        ("age", range(18, 90), "continuous"),
        ("day", range(1, 100), "continuous"),
        ("region_id", [a + b for a in "ABCDEFGH" for b in "KLMNO"] * 3, "nominal"),
        ("supply_class", [*range(1005, 9000, 400)] * 3, "nominal"),
        ("SCOREMID", [round(RANDOM.gauss(500, 20)) for _ in range(900)], "continuous"),
        ("mpg_city", [15, 21, 29, 46] * 5, "discrete"),
        ("item_3", [1, 2, 3, 4] * 5, "discrete"),
        ("v", range(1, 50), "identifier"),
        ("order", range(1001, 1006), "identifier"),
        ("Unnamed: 0", range(5), "identifier"),
        ("v", RANDOM.sample(range(400), 200), "identifier"),
        ("v", RANDOM.sample(range(10**9, 10**10), 50), "identifier"),
        ("customer_id", [1, 2, 3] * 20, "identifier"),
        ("customerID", ["A", "B"] * 20, "identifier"),
        ("movieid", SCATTERED * 2, "identifier"),
        ("Invoice No", SCATTERED * 2, "identifier"),
        ("v", [str(uuid.UUID(int=n)) for n in range(3)] * 5, "identifier"),
        ("v", [f"K-{n}" for n in range(20)], "identifier"),
        ("store_id", [1, 2, 3] * 20, "nominal"),
        ("zip", SCATTERED * 2, "nominal"),
        ("flight", SCATTERED * 2, "nominal"),
        ("flight_number", SCATTERED * 2, "nominal"),
        ("state_code", [6, 36, 48] * 5, "nominal"),
        ("region", [1, 2, 3] * 5, "nominal"),
        ("v", ["red", "green", "blue"], "nominal"),
        ("v", ["1. Red", "2. Blue", "3. Green"], "nominal"),
        ("v", ["yes", "no", "unknown"], "nominal"),
        ("v", ["A", "B", "C", "D"] * 3, "nominal"),
        ("v", ["2-1", "0-0", "1-3", "0-2"] * 3, "nominal"),
        ("v", [f"town {n}" for n in range(300)] * 3, "nominal"),
        ("v", SENTENCES[:3] * 20, "nominal"),
        ("v", SENTENCES, "text"),
        ("v", ["ok"] * 500 + SENTENCES, "text"),
        ("notes", ["call back", "left early", "paid cash", "ok", "ok"], "text"),
    ],
)
def test_types(name, cells, expected):
    assert read(cells, name).typing.type == expected


@pytest.mark.parametrize(
    "scale",
    [
        "low|medium|high",
        "VERY_LOW|LOW|HIGH|VERY_HIGH|UNKNOWN",
        "None|Mild|Moderate|Severe",
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree|Don't know",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
        "Not at all important|Slightly important|Very important|Extremely important",
        "not anxious at all|a little anxious|anxious|very anxious",
        "Low risk|Medium risk|High risk",
        "5 hours|6 hours|7 hours|8 hours|9 hours|10 hours|11 or more hours",
        "1-9km/h|10-24|25+",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very Good|Excellent",
        "XS|S|M|L|XL",
        "High School|Bachelor's degree|Master's|PhD",
        "Mon|Tue|Wed|Thu|Fri",
        "Januar|März|Oktober|Dezember",
        "niedrig|mittel|hoch",
        "Under 18|18-24|25-34|65+",
        "<$10,000|$10,000 - $49,999|$50,000 - $99,999|$100,000 or more",
        "< $30,000|$30,000-$50,000|>$50,000|I'd rather not say",
        "meno di 10k|da 10 a 50k|da 300k a 1M|più di 1M",
        "Less than a year|1 - 4 years|5 - 9 years|10 years or more",
        "Not a priority|Low priority|Moderate priority|High priority|Top priority",
        "Much less than I do|A little less than I do|About the same as I do|Much more than I do",
        "5-10k|10-50k|50k-100k|>100k",
        "(-5, 0]|(0, 5]|(5, 10]|(10, 20]",
        "< 1 year|1 year|2 years|10+ years",
        "1st|2nd|3rd|10th",
        "Stage I|Stage II|Stage IV|Stage IX",
        "Q1|Q2|Q3|Q4",
        "1 - Awful|2 - So-so|10 - Very good",
        "1 (poor)|2|3|4|5 (excellent)",
        "Not at all likely - 0|3|5 - Neutral|8|9|Extremely likely - 10",
        "I have not been using them.|Less than once per year.|Several times per year.|Weekly.|Daily.",
        "None, I don't drive|1 - 3 hours per week|4- 8 hours per week|20 or more hours per week",
        "Never|Once in a while|About half the time|Usually|Always",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time|Refused",
        "No, not at all worried|Yes, somewhat worried|Yes, very worried",
        "No|Yes, a little|Yes, a lot|Don't know/not sure",
        "Never|Once a year or less|Once a month or less|A few times per month|A few times per week|Every day",
        "Less often|Every few months|Every other week|1-2 days a week|3 to 5 times a week|Almost every day|Daily",
        "Never|Less than weekly|Weekly or more",
        "Never or hardly ever|Some weeks|Most weeks|All weeks",
        "Decreased|Stayed the same|Increased",
        "Once|Twice|Three times|More than five times",
        "Very unfair|Somewhat unfair|Neither fair nor unfair (neutral)|Somewhat fair|Very fair|Not applicable to me",
        "Not at all confident|Only a little confident|Somewhat confident|Very confident",
        "High school or less|Some college or Associate degree|Bachelor's degree or higher",
    ],
)
def test_familiar_scales(scale):
    levels = tuple(scale.split("|"))
    typing = read(levels * 3).typing
    assert (typing.type, typing.order) == ("ordinal", levels)


@pytest.mark.parametrize(
    "labels",
    [
        "day|week|night shift",
        "per day|per item|per week",
        "Yes, by car|Yes, by bus|No",
        "door|indoor|outdoor",
        "1|2|Gate 3|Gate 4|Gate 5",
    ],
)
def test_labels_that_only_sound_like_a_scale(labels):
    assert read(labels.split("|") * 3).typing.type == "nominal"


def test_letters_are_a_scale_only_as_grades():
    assert read(["A", "B+", "B", "F"] * 3, "grade").typing.order == ("F", "B", "B+", "A")


def test_what_the_source_declares():
    assert read(["b", "a", "c"], declared=Declared(categorical=True, order=("c", "z", "a", "b"))).typing.order == tuple(
        "cab"
    )
    assert read([1, 2, 3], declared=Declared(categorical=True)).typing.type == "nominal"
    assert read(["[1]", "[2]"], declared=Declared(nested=True)).typing.type == "nested"


def test_options_overrule():
    assert read([7, 7], type={"v": "continuous"}).typing.type == "continuous"
    assert read(["10", "9", "2"], type={"v": "ordinal"}).typing.order == ("2", "9", "10")
    assert read(["a", "b", "C", "d"], order={"v": ("c", "a", "b")}).typing.order == ("C", "a", "b", "d")
    assert read([1.0, 2.0, 3.0], declared=TYPED, order={"v": ("3", "2.0", "1")}).typing.order == ("3", "2", "1")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"type": {"v": "binary"}}, "3 different values"), ({"order": {"v": ("rde", "bleu")}}, "none of these levels")],
)
def test_impossible_options(options, message):
    with pytest.raises(InputError, match=message):
        read(["red", "green", "blue"], **options)


def test_numbers_that_are_codes_and_long_numbers_that_are_quantities():
    rng = np.random.default_rng(0)
    popularity = rng.pareto(0.8, 300)
    table = {
        "handled": rng.choice(np.arange(1, 301), 20_000, p=popularity / popularity.sum()),
        "waited": rng.geometric(0.02, 20_000),
        "broker": rng.integers(1, 400, 20_000),
    }
    types = {name: variable.type for name, variable in reportgen.profile(pl.DataFrame(table)).variables.items()}
    assert types == {"handled": "nominal", "waited": "continuous", "broker": "nominal"}
    growing = {"v": (3e9 * 1.015 ** np.arange(60)).astype(int), "2019": rng.integers(10**5, 10**7, 60)}
    assert {variable.type for variable in reportgen.profile(pl.DataFrame(growing)).variables.values()} == {"continuous"}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("visits_last_year", [0, 1, 2, 3, 6], "count"),
        ("period", [0.7, 3.5, 11.2, 365.3], "measure"),
        ("week_number", [1, 2, 3, 52], "calendar"),
        ("long_queue", [0, 3, 17, 40], "measure"),
        ("built", [1951, 1964, 1999, 2003], "year"),
    ],
)
def test_the_role_of_numbers(name, values, role):
    assert meaning_of(name, "discrete", np.array(values, float), None).role == role


def test_the_worded_ends_of_a_scale_are_not_lost_among_its_numbers():
    steps = ["0 - Not at all likely", *map(str, range(1, 10)), "10 - Extremely likely"]
    column = read([*steps[1:-1] * 20, steps[0], steps[-1]])
    assert column.typing.order == tuple(steps)
