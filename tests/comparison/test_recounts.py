"""What a comparison's findings count is what pandas counts."""

import pandas as pd
import pytest
from comparison.test_deliveries import BASE, NEXT, SAVED, with_cells

import reportgen
from reportgen.comparison.evidence import Difference


def repeats(rows, item):
    return rows.duplicated(item["columns"]) & ~rows.duplicated() if item["columns"] else rows.duplicated()


def strays(rows, item):
    source, follower = item["columns"]
    return rows[follower] != rows.groupby(source)[follower].transform(lambda cells: cells.mode()[0])


def far(rows, item):
    return (rows[item["columns"][0]] - BASE.sold_at.max()).dt.days > 3653


# For each type of evidence: a table that raises it, and which rows of a table an item is about.
RECOUNTS = [
    ("NewRepeats", pd.concat([NEXT, NEXT[:90]]), repeats),
    ("NewRepeats", pd.concat([with_cells("order_id", 10, NEXT.order_id - 1), NEXT[:5]]), repeats),
    ("NewNegatives", with_cells("minutes", 40, -1.5), lambda rows, item: rows[item["columns"][0]] < 0),
    ("NewFills", with_cells("turnover", 200, 999_999), lambda rows, _: rows.turnover == 999_999),
    ("FarDates", with_cells("sold_at", 8, NEXT.sold_at + pd.DateOffset(years=47)), far),
    ("BrokenFormula", with_cells("total", 9, 0.5), lambda rows, _: (rows.total - rows.price * rows.units).abs() > 0.01),
    ("BrokenDependency", with_cells("region", 20, "north"), strays),
    ("MissingShift", with_cells("minutes", 12, None), lambda rows, item: rows[item["column"]].isna()),
    ("SharedRows", pd.concat([NEXT, BASE[:70]]), lambda rows, _: rows.order_id.isin(BASE.order_id)),
]


def items(base, other, named):
    findings = reportgen.compare(base, other).findings
    found = [item for one in findings if one.evidence["type"] == named for item in one.evidence["items"]]
    assert found
    return found


@pytest.mark.parametrize(("named", "other", "marked"), RECOUNTS, ids=[recount[0] for recount in RECOUNTS])
def test_counts_of_rows(named, other, marked):
    other = other.reset_index(drop=True)
    for item in items(BASE, other, named):
        for field, rows in (("count", other), ("before", BASE)):
            if count := item.get(field):
                assert (count["rows"], count["of"]["rows"]) == (marked(rows, item).sum(), len(rows))


def test_each_type_that_counts_rows_has_a_recount():
    waiting, counting = [Difference], set()
    for each in waiting:
        waiting += each.__subclasses__()
        if "count" in each.__struct_fields__ and "raised_when" in vars(each):
            counting.add(each.__name__)
    assert counting == {recount[0] for recount in RECOUNTS}


@pytest.mark.parametrize("base", [BASE, SAVED], ids=["table", "saved"])
def test_levels(base):
    other = NEXT.assign(shop=NEXT.shop.replace("shop A", "kiosk"))
    [item] = items(base, other, "NewLevels")
    assert item["new"]["rows"] == (~other.shop.isin(BASE.shop)).sum()
    assert item["vanished"]["share"] == pytest.approx((~BASE.shop.isin(other.shop)).mean())
    [item] = items(base, NEXT[NEXT.shop != "shop B"], "VanishedLevels")
    assert item["vanished"]["rows"] == (BASE.shop == "shop B").sum()


def test_volume():
    def seconds(rows):
        return (rows.sold_at.max() - rows.sold_at.min()).total_seconds()

    [item] = items(BASE, NEXT[::2], "Volume")
    assert (item["found"], item["expected"]) == pytest.approx((750, 1500 * seconds(NEXT[::2]) / seconds(BASE)), 0.001)
    [item] = items(BASE, NEXT[:500], "Volume")
    assert (item["found"], item["expected"]) == pytest.approx((seconds(NEXT[:500]), seconds(BASE)), 0.001)
    halved = NEXT.assign(customer_id=NEXT.customer_id // 2 * 2)
    [item] = items(BASE, halved, "Volume")
    assert (item["found"], item["expected"]) == (halved.customer_id.nunique(), BASE.customer_id.nunique())
