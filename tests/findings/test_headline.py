"""The number that a table is about, and how it differs between groups."""

import numpy as np
import polars as pl
import pytest
from findings.relationships import found, only

from reportgen import pipeline
from reportgen.facts.headlines import headline_measure
from reportgen.options import gather
from reportgen.progress import silent


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["unit_price", "discount_amount", "sales", "weight"], {}, "sales"),
        (["salary", "salary_usd", "age"], {}, "salary_usd"),
        (["north", "south", "total"], {}, "total"),
        (["depth"], {}, "depth"),
        (["depth", "width"], {}, None),
        (["depth", "sales"], {"target": "depth"}, "depth"),
    ],
)
def test_the_headline_measure(names, options, expected):
    random = np.random.default_rng(0)
    frame = pl.DataFrame({name: np.round(random.uniform(10, 90, 200), 1) for name in names})
    with pipeline.scanned(frame, gather(options), silent) as table:
        measure = headline_measure(table)
    assert (measure and measure.name) == expected


def pay(rows=900):
    rng = np.random.default_rng(0)
    level, site = rng.integers(3, size=rows), rng.integers(2, size=rows)
    return pl.DataFrame(
        {
            "level": np.array(["junior", "middle", "senior"])[level],
            "band": np.array(["p", "q", "r"])[np.where(rng.random(rows) < 0.9, level, 0)],
            "site": np.array(["coast", "inland"])[site],
            "team": rng.choice(list("abcd"), rows),
            "salary": np.exp(10 + 0.3 * level + 0.25 * site + rng.normal(0, 0.25, rows)).round(),
            "distance": rng.uniform(0, 50, rows),
        }
    )


def test_the_strongest_differences_lead_and_none_is_told_twice():
    finding = only(pay(), "association")
    medians = pay().to_pandas().groupby("level")["salary"].median()
    assert (finding.severity, finding.columns) == ("medium", ["salary", "level", "site"])
    assert f"from {medians['junior']:,.0f} for “junior” to {medians['senior']:,.0f} for “senior”" in finding.message


def test_the_rate_of_an_event():
    table = pay().with_columns(churn=(pl.col("site") == "coast") & (pl.col("distance") % 1 < 0.6))
    rate = table.filter(pl.col("site") == "coast")["churn"].mean()
    assert f"from 0% for “inland” to {rate:.0%} for “coast”" in found(table, "association")[0].message


def test_a_gap_that_runs_the_other_way_like_for_like_is_not_told():
    rng = np.random.default_rng(0)
    fine = rng.random(900) < 0.5
    size = rng.normal(10 - 2 * fine, 1.5)
    price = 100 * size + 40 * fine + rng.normal(0, 30, 900)
    findings = found({"grade": np.where(fine, "fine", "plain"), "size": size, "price": price}, "association")
    assert not [finding for finding in findings if {"grade", "price"} <= set(finding.columns)]
