"""Days and months that a spreadsheet exchanged."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import reportgen

DAYS = [date(2023, 3, 20) + timedelta(step) for step in range(100) for _ in range(3)]


def exchanged(days):
    return [day.replace(month=day.day, day=day.month) if day.day <= 12 else day for day in days]


def profiled(days):
    return reportgen.profile(pl.DataFrame({"sold": days, "sales": np.random.default_rng(0).gamma(4, 9, len(days))}))


def swaps(report):
    return [finding for finding in report.findings if finding.evidence["type"] == "SwappedDates"]


@pytest.mark.parametrize(("direction", "example"), [(1, "2023-01-04"), (-1, "2023-12-06")])
def test_swapped_dates_are_counted_and_nothing_is_built_on_them(direction, example):
    report = profiled(exchanged(DAYS)[::direction])
    [finding] = swaps(report)
    # April to June have eleven days each that differ when swapped.
    assert (finding.severity, finding.evidence["items"][0]["count"]["rows"]) == ("high", 3 * 11 * 3)
    assert example in finding.message
    assert not {"time_gap", "partial_period"} & {other.kind for other in report.findings}
    assert "2023-12" not in report.dataset.description


@pytest.mark.parametrize("seed", range(5))
def test_late_entries_and_rows_in_no_order_are_not_swapped(seed):
    random = np.random.default_rng(seed)
    late = [day - timedelta(int(random.integers(80))) if random.random() < 0.05 else day for day in DAYS]
    for days in (late, random.permutation(DAYS).tolist(), DAYS + DAYS):
        assert not swaps(profiled(days))
