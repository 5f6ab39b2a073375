"""Summary tables in which a blank label means "all", and those in which it means "unknown"."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import reportgen

REGIONS = ["North", "South", "East", "West", "Coast"]


@pytest.fixture
def sales():
    rng, rows = np.random.default_rng(0), 6_000
    region, channel = rng.integers(5, size=rows), rng.integers(3, size=rows)
    return pl.DataFrame(
        {
            "year": rng.integers(2015, 2023, rows),
            "region": np.array(REGIONS)[region],
            "channel": np.array(["web", "shop", "phone"])[channel],
            "revenue": (rng.gamma(20, 1 + region + 2 * channel)).round(2),
        }
    )


def summary(rows, levels, **figures):
    parts = [rows.group_by("year", *level, maintain_order=True).agg(**figures) for level in levels]
    return pl.concat(parts, how="diagonal").select("year", "region", "channel", *figures)


def told(frame):
    report = reportgen.profile(frame)
    assert not report.data.dataset.failures
    return {finding.evidence["type"]: finding for finding in report.findings}, report.data.dataset.description


def test_a_rollup_is_not_added_up_or_called_incomplete(sales):
    found, opening = told(summary(sales, [("region", "channel"), ("region",), ()], revenue=pl.sum("revenue")))
    assert "“region” and “channel”, and the figure of such a row equals the sum" in found["BlankMeansAll"].message
    assert found["BlankMeansAll"].evidence["items"][0]["count"]["rows"] == 8 * (5 + 1)
    assert not {finding.kind for finding in found.values()} & {"missing", "missing_pattern", "skew", "outliers"}
    assert opening.startswith("One row per") and "adds up" not in opening


def test_grand_totals_without_subtotals(sales):
    found, _ = told(summary(sales, [(), ("region", "channel")], revenue=pl.sum("revenue")))
    assert found["BlankMeansAll"].columns == ["region", "channel"]


def test_overall_means_beside_one_breakdown_at_a_time(sales):
    found, _ = told(summary(sales, [(), ("region",), ("channel",)], value=pl.mean("revenue")))
    assert "lies among those of the labelled rows" in found["BlankMeansAll"].message


@pytest.mark.parametrize("figures", [{"revenue": pl.sum("revenue")}, {"value": pl.mean("revenue"), "orders": pl.len()}])
def test_a_group_of_unknown_labels_is_no_total(sales, figures):
    place = pl.int_range(pl.len())
    unknown = sales.with_columns(
        region=pl.when(place % 7 > 0).then("region"), channel=pl.when(place % 5 > 0).then("channel")
    )
    assert "BlankMeansAll" not in told(summary(unknown, [("region", "channel")], **figures))[0]


def test_labels_lost_here_and_there_are_no_totals(sales):
    cells = summary(sales, [("region", "channel")], value=pl.mean("revenue")).sort("year", "channel", "region")
    lost = cells.with_columns(region=pl.when(pl.int_range(pl.len()) % 15 != 1).then("region"))
    assert "BlankMeansAll" not in told(lost)[0]


def test_a_rollup_longer_than_the_sample():
    rng = np.random.default_rng(0)
    days = pl.DataFrame({"day": pl.date_range(date(2010, 1, 1), date(2019, 12, 31), eager=True)})
    parts = days.join(pl.DataFrame({"region": REGIONS}), how="cross")
    parts = parts.with_columns(revenue=rng.gamma(20, 5, parts.height).round(2))
    found, _ = told(
        pl.concat([parts, parts.group_by("day", maintain_order=True).agg(pl.sum("revenue"))], how="diagonal")
    )
    assert found["BlankMeansAll"].evidence["items"][0]["count"]["rows"] == days.height
