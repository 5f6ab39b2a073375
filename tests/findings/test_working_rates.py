"""What owners of working tables need to hear, planted into a plain order book. benchmarks/finding_rates.py uses it."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from findings.relationships import DAY, ROWS, START

import reportgen

DAYS = 3 * 365 - 3  # from 4 January to the end of a year
PLANTS = {}


def plants(finds):
    return lambda plant: PLANTS.setdefault(plant, finds) and plant


def order_book(rng, rows):
    return {
        "order_id": np.arange(rows) + 10_000,
        "date": START + np.sort(rng.integers(0, DAYS, rows)) * DAY,
        "customer_id": rng.integers(1, rows // 4, rows),
        "channel": rng.choice(["web", "shop", "phone"], rows),
        "status": rng.choice(["completed", "cancelled"], rows, p=[0.85, 0.15]),
        "amount": rng.gamma(4, 20, rows).round(2),
    }


def lateness(book):
    return (book["date"] - START) / (DAYS * DAY)


def some(rng, book, share):
    return rng.random(len(book["date"])) < share


def kept(book, chosen):
    return {name: cells[chosen] for name, cells in book.items()}


@plants("MixedUnits")
def currencies(rng, book):
    """Amounts in three currencies"""
    return book | {"currency": rng.choice(["EUR", "USD", "GBP"], len(book["date"]))}


@plants("TwoRanges")
def two_scales(rng, book):
    """A fifth of the wages by the hour"""
    return book | {"amount": None, "salary": (book["amount"] + 200) * np.where(some(rng, book, 0.2), 0.1, 200)}


@plants("TwoWays")
def signed(rng, book):
    """Money in and out"""
    return book | {"amount": book["amount"] * np.where(book["channel"] == "shop", -1, 1)}


@plants("Negative")
def refunds(rng, book):
    """2% refunds"""
    return book | {"amount": book["amount"] * np.where(some(rng, book, 0.02), -1, 1)}


@plants("RunningBalance")
def balance(rng, book):
    """A balance beside its movements"""
    return book | {"held": np.cumsum(book["amount"]).round(2)}


@plants("RepeatedAmount")
def repeated_total(rng, book):
    """An order's total on each of its lines"""
    lines = kept(book, np.repeat(np.arange(len(book["date"])), rng.integers(1, 4, len(book["date"]))))
    return lines | {"product": np.char.add("item ", rng.integers(40, size=len(lines["date"])).astype(str))}


@plants("BrokenKey")
def reused_ids(rng, book):
    """Five ids used twice"""
    book["order_id"][-5:] = book["order_id"][:5]
    return book


@plants("Concentrated")
def few_large(rng, book):
    """A few rows that hold half the money"""
    return book | {"amount": rng.lognormal(4, 2, len(book["date"])).round(2)}


@plants("HeadlineDifference")
def dearer_channel(rng, book):
    """One channel with twice the amounts"""
    return book | {"amount": book["amount"] * np.where(book["channel"] == "phone", 2, 1)}


@plants("ChangingMix")
def moving_online(rng, book):
    """A label that grows from 10% to 70%"""
    return book | {"channel": np.where(some(rng, book, 0.1 + 0.6 * lateness(book)), "app", book["channel"])}


@plants("ChangingRate")
def more_cancelled(rng, book):
    """A rate that goes from 10% to 50%"""
    return book | {
        "status": np.where(some(rng, book, np.where(lateness(book) < 0.5, 0.1, 0.5)), "cancelled", "completed")
    }


@plants("StillOpen")
def unfinished(rng, book):
    """Half of the latest tenth still open"""
    return book | {
        "status": np.where(some(rng, book, np.where(lateness(book) < 0.9, 0.02, 0.5)), "open", book["status"])
    }


@plants("CutShort")
def stops_early(rng, book):
    """Rows that stop in the middle of a year"""
    return kept(book, lateness(book) < 0.82)


@plants("Spikes")
def one_busy_day(rng, book):
    """A tenth of the rows on one day"""
    return book | {"date": np.where(some(rng, book, 0.1), START + 400 * DAY, book["date"])}


@plants("Slump")
def closure(rng, book):
    """Five months with a twentieth of the rows"""
    return kept(book, (abs(lateness(book) - 0.45) > 0.07) | some(rng, book, 0.05))


@plants("ColumnCoverage")
def new_column(rng, book):
    """A column that starts after a year"""
    return book | {"margin": np.where(lateness(book) < 1 / 3, np.nan, rng.normal(20, 4, len(book["date"])).round(2))}


@plants("LabelCoverage")
def new_label(rng, book):
    """A label that starts halfway"""
    return book | {"channel": np.where((lateness(book) > 0.5) & some(rng, book, 0.4), "app", book["channel"])}


@plants("NotApplicable")
def only_for_some(rng, book):
    """A reason that only cancelled orders have"""
    reasons = rng.choice(["late", "price", "error"], len(book["date"])).astype(object)
    return book | {"reason": np.where(book["status"] == "cancelled", reasons, None)}


@plants("Elapsed")
def delivery(rng, book):
    """A date of delivery"""
    return book | {"delivered_date": book["date"] + rng.geometric(0.2, len(book["date"])) * DAY}


@plants("Lists")
def tags(rng, book):
    """Lists in cells"""
    names = ["gift", "express", "fragile", "bulky", "chilled", "insured"]
    return book | {"tags": np.array(["; ".join(rng.choice(names, rng.integers(1, 4), False)) for _ in book["date"]])}


@plants("LostZeros")
def postcodes(rng, book):
    """Codes that lost their leading zero"""
    return book | {
        "store_zip": rng.choice(
            np.r_[rng.integers(1_000, 9_999, 8), rng.integers(10_000, 99_999, 40)], len(book["date"])
        )
    }


@plants("BeforeAndAfter")
def asked_twice(rng, book):
    """A score that rises by half a deviation"""
    before = rng.normal(50, 10, len(book["date"]))
    return book | {"score_before": before.round(), "score_after": (before + rng.normal(5, 6, len(before))).round()}


def types_told(book):
    columns = {
        name: cells.tolist() if cells.dtype == object else cells for name, cells in book.items() if cells is not None
    }
    return [finding.evidence["type"] for finding in reportgen.profile(pl.DataFrame(columns).fill_nan(None)).findings]


def share_found(plant, seeds, rows=ROWS):
    """Among the top seven findings."""
    generators = map(np.random.default_rng, range(seeds))
    return np.mean([PLANTS[plant] in types_told(plant(rng, order_book(rng, rows)))[:7] for rng in generators])


@cache
def told_of_plain_books():
    return [told for seed in range(20) for told in types_told(order_book(np.random.default_rng(seed), ROWS))]


@pytest.mark.parametrize("plant", PLANTS, ids=lambda plant: plant.__name__)
def test_it_is_told_where_it_is_planted_and_not_otherwise(plant):
    assert share_found(plant, 5, 2_000) == 1
    assert told_of_plain_books().count(PLANTS[plant]) <= 1
