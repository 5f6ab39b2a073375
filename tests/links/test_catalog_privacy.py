import polars as pl
import pytest

import reportgen

CODES = [f"QX{n}ZV" for n in range(40)]


def written(catalog):
    return catalog.to_json() + catalog.to_html() + repr(catalog)


@pytest.mark.parametrize("memory", ["1GB", "1MB"])
def test_keys_and_orphans_are_not_shown(memory):
    visits = pl.DataFrame({"place": [*CODES[:6], "QXLOSTZV"] * 3000})
    assert "QX1ZV" in reportgen.profile(visits).to_json()
    catalog = reportgen.catalog({"visits": visits, "places": pl.DataFrame({"code": CODES})}, memory=memory)
    assert catalog.links[0].orphans == 3000
    assert "QX" not in written(catalog)


def test_a_copy_of_a_private_column_is_private_without_a_link():
    tables = {
        "log": pl.DataFrame({"member_id": CODES * 3}),
        "summary": pl.DataFrame({"top": CODES[:4] * 20, "colour": ["red", "blue"] * 40}),
    }
    catalog = reportgen.catalog(tables)
    assert catalog.links == []
    assert "QX" not in written(catalog)
    assert not catalog.tables["summary"].variables["colour"].private
    assert "QX1ZV" in reportgen.catalog(tables, show="top").to_json()


def test_a_private_value_given_as_missing_is_in_no_tables_settings(shop):
    catalog = reportgen.catalog(shop | {"places": pl.DataFrame({"code": CODES})}, missing="QX11ZV")
    assert catalog.tables["places"].variables["code"].missing == 1
    assert "QX" not in written(catalog)


def test_numbers_that_only_fit_inside_an_id_stay_public(shop):
    variables = reportgen.catalog(shop).tables["orders"].variables
    assert [name for name in variables if not variables[name].private] == ["quantity", "customer_rating"]


def test_a_date_that_links_tables_is_still_studied():
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 3, 1), eager=True).to_frame("day")
    catalog = reportgen.catalog({"sales": pl.concat([days] * 3), "weather": days})
    assert [link.parent for link in catalog.links] == ["weather"]
    assert not catalog.tables["sales"].variables["day"].private


def test_tables_named_after_people_are_renamed(shop):
    tables = {"Mary Johnson": shop["orders"], "ann@example.org": pl.DataFrame(), "customers": shop["customers"]}
    catalog = reportgen.catalog(tables)
    assert list(catalog.tables) == ["(table 1)", "customers"]
    assert catalog.links[0].table == "(table 1)"
    assert "Johnson" not in written(catalog) and "ann@" not in written(catalog)
    assert "Mary Johnson" in reportgen.catalog(tables, show="Mary Johnson").tables


def test_a_part_that_alone_tells_rows_apart_is_hidden_as_a_key():
    pages = pl.DataFrame({"book_id": [7] * 20, "page_code": [f"leaf{n}x" for n in range(20)]})
    catalog = reportgen.catalog({"web_pages": pages, "views": pl.concat([pages.head(4)] * 30)})
    assert catalog.links[0].columns == ["book_id", "page_code"]
    assert "leaf1x" not in catalog.to_html()
