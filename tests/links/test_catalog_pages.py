import re
from collections import Counter
from itertools import combinations

import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

import reportgen
from reportgen.cli import commands
from reportgen.render.diagram import panels


@pytest.fixture
def catalog(shop):
    shop["customers"] = shop["customers"].head(150)
    return reportgen.catalog(shop | {"<b>x</b>": pl.DataFrame({"order_id": [1, 1, 2, 3]})})


def test_a_saved_catalog_renders_the_same(catalog, tmp_path):
    loaded = reportgen.load(catalog.save(tmp_path / "shop.json"))
    assert isinstance(loaded, reportgen.Catalog)
    assert loaded.data == catalog.data
    assert loaded.to_html() == catalog.to_html()
    assert list(loaded.to_frame("links").parent) == ["customers", "products", "orders"]
    with pytest.raises(reportgen.InputError, match="saved catalog"):
        reportgen.compare(tmp_path / "shop.json", tmp_path / "shop.json")


@pytest.mark.parametrize("summary", [False, True])
def test_ids_are_unique_links_lead_somewhere_and_names_stay_text(catalog, summary):
    page = catalog.to_html(summary=summary)
    ids = Counter(re.findall(r' id="([^"]+)"', page))
    assert max(ids.values()) == 1
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(ids)
    assert "<b>x</b>" not in page and "&lt;b&gt;x" in page


def test_the_pdf_has_the_diagram_the_links_and_each_table(catalog, tmp_path):
    text = " ".join(page.extract_text() for page in PdfReader(catalog.save(tmp_path / "shop.pdf")).pages)
    assert all(part in text for part in ("How the tables join", "one-to-many", "price", "quantity"))


def test_fail_on_sees_the_findings_of_each_table(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{n * n},{'' if n % 3 else n}\n" for n in range(90)))
    arguments = ["catalog", str(tmp_path / "a.csv"), "-o", str(tmp_path / "out.json"), "--fail-on", "low"]
    assert CliRunner().invoke(commands, arguments, standalone_mode=False).return_value == 1
    assert reportgen.load(tmp_path / "out.json").findings == []


@given(st.sets(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=70))
def test_each_link_is_drawn_once_and_no_boxes_overlap(pairs):
    edges = [(f"table {child}", f"table {parent}") for child, parent in sorted(pairs)]
    layouts = panels(edges, {name: "5 rows" for edge in edges for name in edge})
    assert sorted(edge for layout in layouts for edge in layout.edges) == sorted(edges)
    for layout in layouts:
        assert layout.is_legible
        svg = layout.svg(dict.fromkeys(edges, "grey"))
        path = re.search(r'class="stroke s0" d="([^"]+)"', svg)[1]
        boxes = [tuple(map(float, box)) for box in re.findall(r"M([\d.]+) ([\d.]+)h([\d.]+)v([\d.]+)", path)]
        assert len(boxes) == len({name for edge in layout.edges for name in edge})
        assert all(x + width <= layout.width and y + height <= layout.height for x, y, width, height in boxes)
        assert all(one[0] != other[0] or abs(one[1] - other[1]) > one[3] for one, other in combinations(boxes, 2))


def test_a_tables_line_keeps_to_its_rows_and_period():
    days = pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 7, 18), eager=True)
    orders = pl.DataFrame({"order_id": range(200), "customer_id": [*range(40)] * 5, "date": days})
    catalog = reportgen.catalog({"orders": orders})
    assert "Rows recur" in catalog.to_html()
    page = catalog.to_html(summary=True)
    assert "One row per" in page and "The rows cover" in page and "Rows recur" not in page
