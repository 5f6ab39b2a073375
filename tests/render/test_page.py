"""The HTML report in a real browser."""

import re

import msgspec
import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from render.samples import CONTROLS, LONG, MARKUP, SCRIPTS, labelled, png

import reportgen
from reportgen.render import theme

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
UNFOLD = "document.querySelectorAll('details').forEach((fold) => { fold.open = true; })"
WIDE_FONT, NARROW_FONT = "DejaVu Sans", "Liberation Sans Narrow"
HAS_FONT = "(name) => new FontFace('probe', `local('${name}')`).load().then(() => true, () => false)"
CLIPPED_LABELS = """[...document.querySelectorAll('figure svg text')].filter((text) => {
    const [inner, outer] = [text, text.closest('svg')].map((element) => element.getBoundingClientRect());
    return inner.width && (inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 3);
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def awkward():
    frame = labelled([*MARKUP, CONTROLS, *SCRIPTS, *LONG, "ЖЁЛТЫЙ ШИРОКИЙ ЩИТ " * 3, "ÅÖ=+~" * 9])
    options = {"by": "kind", "type": {"kind": "nominal"}, "sample_rows": 2}
    return reportgen.profile(frame, title=MARKUP[0] + LONG[0], author=MARKUP[1], **options)


def names(page):
    return page.locator("#overview tbody tr:visible td:first-child").all_inner_texts()


def background(page):
    channels = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
    return "#" + bytes(map(int, channels)).hex()


def test_everything_reads_without_javascript(visit, report):
    page = visit(report.to_html(), java_script_enabled=False)
    assert report.findings
    for finding in report.findings:
        expect(page.get_by_role("heading", name=re.sub("[“”]", "", finding.headline))).to_be_visible()
    assert names(page) == list(report.variables)
    card = page.locator(".card", has=page.get_by_role("heading", name="body_mass_g"))
    card.locator("summary").click()
    expect(card.get_by_text("1,437,000")).to_be_visible()  # the sum, in R
    expect(page.locator("button:visible, input, select")).to_have_count(0)


@pytest.mark.parametrize("font", [WIDE_FONT, NARROW_FONT])
@pytest.mark.parametrize("name", ["report", "modelled", "comparison", "awkward"])
def test_a_phone_needs_no_sideways_scrolling_and_no_label_is_cut_off(visit, request, name, font):
    page = visit(request.getfixturevalue(name).to_html(), width=390)
    if not page.evaluate(HAS_FONT, font):
        pytest.skip(f"the font {font} is not installed")
    page.add_style_tag(content=f"body {{ font-family: '{font}'; }}")
    page.evaluate(UNFOLD)
    assert page.evaluate(SIDEWAYS) == 0
    assert page.evaluate(CLIPPED_LABELS) == []


@pytest.mark.parametrize("name", ["report", "modelled", "comparison"])
def test_every_link_leads_somewhere(visit, request, name):
    for summary in (False, True):
        page = visit(request.getfixturevalue(name).to_html(summary=summary))
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map((element) => element.id)")
        assert len(ids) == len(set(ids))
        assert set(page.evaluate("[...document.links].map((link) => link.hash.slice(1))")) <= set(ids)


def test_the_theme_follows_the_system_until_it_is_switched_and_prints_light(visit, report):
    page = visit(report.to_html(), color_scheme="dark")
    assert background(page) == theme.DARK["page"]
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 36, 48)"
    expect(page.locator("nav")).to_be_hidden()
    page.emulate_media(media="screen")
    page.get_by_label("Switch between light and dark").click()
    assert background(page) == theme.LIGHT["page"]


def test_on_a_phone_no_chart_has_text_under_twelve_pixels(visit, modelled):
    page = visit(modelled.to_html(), width=390)
    page.evaluate(UNFOLD)
    sizes = page.locator("figure svg:visible text").evaluate_all(
        "(texts) => texts.map((it) => parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a)"
    )
    assert round(min(sizes)) >= 12


@pytest.mark.parametrize(("scheme", "accent"), [("light", None), ("dark", None), ("light", "#ffee00")])
def test_axe_finds_no_fault(visit, modelled, scheme, accent, tmp_path):
    html = modelled.to_html(accent=accent, summary=bool(accent), logo=png(tmp_path / "logo.png"))
    page = visit(html, color_scheme=scheme, bypass_csp=True)
    page.evaluate(UNFOLD)
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_hostile_text_stays_text(visit, awkward):
    page = visit(awkward.to_html(), bypass_csp=True)  # the escaping must hold without the policy's help
    assert page.evaluate("window.hacked") is None
    assert [page.locator(tag).count() for tag in ("script", "img", "h1")] == [1, 0, 1]
    assert page.locator("h1").inner_text() == MARKUP[0] + LONG[0]
    shown = names(page)
    assert set(MARKUP + SCRIPTS) <= set(shown)
    assert "bell\\x07 tab\\t flip\\u202egnp.exe" in shown
    assert max(map(len, shown)) <= 60
    assert set(MARKUP) <= set(page.locator("svg text").all_text_contents())
    page.get_by_label("Search", exact=True).fill("</svg>")
    assert names(page) == [MARKUP[2]]


def test_hostile_text_stays_text_in_a_tip(visit, awkward):
    page = visit(awkward.to_html(), bypass_csp=True)
    page.locator("#groups svg").first.focus()
    said = set()
    for _ in range(24):
        page.keyboard.press("ArrowDown")
        said.add(page.locator("#tip > :first-child").text_content())
    assert set(MARKUP) <= said
    assert page.evaluate("window.hacked") is None


def test_five_thousand_variables_can_be_searched(visit):
    data = reportgen.profile(pl.DataFrame({"x": np.random.default_rng(0).normal(size=1000)})).data
    variables = [msgspec.structs.replace(data.variables[0], name=f"x{number}") for number in range(5000)]
    html = reportgen.Report(msgspec.structs.replace(data, variables=variables)).to_html()
    assert len(html.encode()) < 5_000_000
    page = visit(html)
    page.get_by_label("Search", exact=True).fill("x4999")
    assert names(page) == ["x4999"]
    assert "500 of the 5,000 variables have a card" in html
