"""What a reader can ask of the page: search, filters, sorting and exact values."""

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import reportgen

LONG_NAME = "How satisfied were you, all things considered, with the speed of the delivery of your order?"


@pytest.fixture(scope="module")
def towns():
    """Town n has 50 - n rows."""
    names = [f"Town {number:02}" for number in range(48) for _ in range(50 - number)]
    random = np.random.default_rng(0)
    numbers = {name: random.normal(size=len(names)) for name in ("Lot_Frontage", "Café size", LONG_NAME)}
    return reportgen.profile(pl.DataFrame({"town": names, **numbers}))


@pytest.fixture
def phone(visit, modelled):
    return visit(modelled.to_html(), width=390)


def search(page):
    return page.get_by_label("Search", exact=True)


def names(page):
    return page.locator("#overview tbody tr:visible td:first-child").all_inner_texts()


def test_search_filter_and_sort(visit, report):
    page = visit(report.to_html())
    controls = page.locator("#overview .controls")
    search(page).press_sequentially("BILL")
    assert names(page) == ["bill_length_mm", "bill_depth_mm"]
    expect(page.locator(".card:visible")).to_have_count(2)
    expect(controls.locator("output")).to_have_text("2 of 8 shown")
    search(page).fill("")
    controls.get_by_label("Show").select_option("nominal")
    assert names(page) == ["species", "island"]
    controls.get_by_label("Show").select_option("All types")
    controls.get_by_label("Sort by").select_option("Most missing")
    assert names(page)[:2] == ["sex", "bill_length_mm"]
    page.locator("#overview").get_by_role("button", name="Distinct").click()
    assert names(page)[:3] == ["bill_length_mm", "body_mass_g", "bill_depth_mm"]  # R: 164, 94 and 80
    page.locator("#overview").get_by_role("button", name="Variable").click()
    assert names(page) == sorted(report.variables)


def test_the_search_forgives_case_accents_order_and_marks(visit, towns):
    page = visit(towns.to_html())
    for query, name in {"lot frontage": "Lot_Frontage", "frontage-LOT": "Lot_Frontage", "cafe": "Café size"}.items():
        search(page).fill(query)
        assert names(page) == [name]


def test_findings_are_filtered_by_severity_and_a_link_still_reaches_one(visit, report):
    findings = [replace(report.findings[0], severity=each) for each in ("high", "medium", "low", "low")]
    page = visit(reportgen.Report(replace(report.data, findings=findings)).to_html())
    page.get_by_label("Severity").select_option("High and medium")
    expect(page.locator(".callout:visible")).to_have_count(2)
    page.locator(".card a[href='#finding-4']").first.click()
    expect(page.locator("#finding-4 .why")).to_be_in_viewport()


def test_back_and_reload_keep_the_search(phone):
    search(phone).fill("island")
    phone.reload()
    assert names(phone) == ["island"]
    phone.locator(".card:visible").get_by_role("link", name="species (").click()
    expect(phone.locator(".card").get_by_role("heading", name="species")).to_be_in_viewport()
    expect(search(phone)).to_have_value("")
    phone.evaluate("history.back()")
    expect(search(phone)).to_have_value("island")
    assert names(phone) == ["island"]


def test_on_a_phone_the_last_link_lands_on_its_section_and_every_figure_is_whole(phone):
    link = phone.locator("nav").get_by_role("link", name="About this report")
    link.click()
    expect(phone.get_by_role("heading", name="About this report")).to_be_in_viewport()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    edges = phone.evaluate("[...document.querySelectorAll('figure svg')].map((it) => it.getBoundingClientRect().right)")
    assert 0 < max(edges) <= 390


def test_a_wide_figure_can_be_enlarged(visit, report):
    page = visit(report.to_html(), width=700)
    heatmap = page.locator("#associations .wide svg")
    page.locator("#associations").get_by_role("button", name="Enlarge").click()
    assert heatmap.bounding_box()["width"] == float(heatmap.get_attribute("width")) > 700


def test_the_first_stop_skips_the_navigation(visit, report):
    page = visit(report.to_html())
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_attribute("href", "#summary")
    expect(page.locator(":focus")).to_be_in_viewport()


def test_a_mark_gives_its_values_on_hover_focus_and_tap(visit, report):
    page = visit(report.to_html(), has_touch=True)
    chart, tip = page.locator("#missing svg"), page.locator("#tip > div")
    chart.hover(position={"x": 200, "y": 12})
    expect(tip).to_have_text(["sex", "3.198%"])  # 11 of 344
    chart.focus()
    page.keyboard.press("ArrowDown")
    expect(tip).to_have_text(["bill_length_mm", "0.5814%"])  # 2 of 344
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()
    chart.tap(position={"x": 200, "y": 12})
    expect(tip.first).to_be_visible()
    expect(tip).to_have_text(["sex", "3.198%"])


def test_a_shortened_name_gives_its_whole(visit, towns):
    page = visit(towns.to_html())
    page.locator("#overview").get_by_role("link", name="How satisfied").focus()
    expect(page.locator("#tip")).to_have_text(LONG_NAME)


def test_levels_past_the_twentieth_can_be_opened_and_searched(visit, towns):
    card = visit(towns.to_html()).locator("#variable-1")
    expect(card.locator("td[style]").first).to_have_attribute("style", "--share:1.0")  # the rest set no scale
    card.get_by_text("28 more levels").click()
    card.get_by_label("Search this table").fill("town 41")
    expect(card.locator("details tbody tr:visible td")).to_have_text(["Town 41", "9", "0.7%"])  # of 1,272


def test_among_people_a_rare_level_past_the_twentieth_is_not_named():
    towns = [f"Town {number:02}" for number in range(48) for _ in range(50 - number)]
    frame = pl.DataFrame({"town": towns, "salary": np.random.default_rng(0).normal(5e4, 1e4, len(towns))})
    more = reportgen.profile(frame).variables["town"].more_frequencies
    assert [level.count for level in more] == list(range(30, 9, -1))


@pytest.mark.parametrize(("name", "most"), [("flights_sample.csv.gz", 400_000), ("ames.csv", 800_000)])
def test_pages_stay_small(shared, name, most):
    assert len(reportgen.profile(shared / "data" / name).to_html().encode()) < most


def test_sparklines_and_the_boxes_of_cards_give_their_values(visit):
    frame = pl.DataFrame({"size": np.repeat([1.0, 2, 3, 4, 5, 6, 7, 8], 25), "shop": ["north"] * 150 + ["south"] * 50})
    page = visit(reportgen.profile(frame).to_html())
    sparks, tip = page.locator("#overview td > svg"), page.locator("#tip > div")
    sparks.first.hover(position={"x": 118, "y": 12})
    expect(tip).to_have_text(["8", "Rows: 25 (12%)"])
    sparks.last.hover(position={"x": 28, "y": 12})
    expect(tip).to_have_text(["south", "Rows: 50 (25%)"])
    page.locator("#variable-1 rect").hover()
    low, middle, high = np.quantile(frame["size"], (0.25, 0.5, 0.75))
    expect(tip).to_have_text([f"Median: {middle}", f"Middle half: {low} to {high}", "All: 1 to 8"])
