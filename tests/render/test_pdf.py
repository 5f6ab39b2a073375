"""The PDF, read back as text."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import msgspec
import numpy as np
import polars as pl
import pytest
import typst
from pypdf import PdfReader
from render.samples import CONTROLS, LONG, MARKUP, labelled, page_texts, saved_pdf, squeezed

import reportgen
from reportgen.options import Presentation
from reportgen.render.document import Bullets, Card, Cell, Document, Facts, Folded, Section, Table, Text
from reportgen.render.pdf import render_pdf

MARGIN = 18 / 25.4 * 72


@pytest.fixture(scope="module")
def pdf(report, tmp_path_factory):
    return saved_pdf(report, tmp_path_factory.mktemp("pdf"))


def typeset(folder, *blocks):
    path = folder / "blocks.pdf"
    path.write_bytes(render_pdf(Document("Title", "Subtitle", "", [Section("one", "One", blocks)]), Presentation()))
    return path


def bookmarks(pdf, outline=None):
    pages = {}
    for item in pdf.outline if outline is None else outline:
        pages |= bookmarks(pdf, item) if isinstance(item, list) else {item.title: pdf.get_destination_page_number(item)}
    return pages


def words_off_the_page(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, check=True).stdout
    return [
        word.text
        for page in ElementTree.fromstring(boxes).iterfind(".//{*}page")
        for word in page
        if float(word.get("xMin")) < MARGIN - 1
        or float(word.get("xMax")) > float(page.get("width")) - MARGIN + 1
        or (float(word.get("yMax")) > float(page.get("height")) - MARGIN + 4 and not re.fullmatch(r"\d+|/", word.text))
    ]


def test_it_holds_the_findings_and_the_numbers(report, pdf):
    text = "".join(page_texts(pdf))
    assert report.findings
    for finding in report.findings:
        assert squeezed(finding.message) in text
        assert squeezed(finding.advice) in text
    # R: mean, sd, median and sum of body_mass_g; table(species); cor(flipper_length_mm, body_mass_g)
    for fact in ("Mean4,202", "Stddeviation802", "Median4,050", "Sum1,437,000", "Adelie15244%", "Pearson0.87342"):
        assert fact in text


def test_it_has_the_sections_of_the_page(modelled, tmp_path):
    pdf = saved_pdf(modelled, tmp_path)
    assert set(re.findall("<h2>(.*)</h2>", modelled.to_html())) <= set(bookmarks(pdf))
    text = "".join(page_texts(pdf))
    for sentence in (modelled.target.summary, modelled.clusters.summary, *(f.message for f in modelled.findings)):
        assert squeezed(sentence) in text


def test_a_comparison_opens_with_its_verdict(comparison, tmp_path):
    texts = page_texts(saved_pdf(comparison, tmp_path))
    assert squeezed(comparison.verdict) in texts[0]
    assert comparison.findings
    assert all(squeezed(finding.message) in "".join(texts) for finding in comparison.findings)
    assert words_off_the_page(tmp_path / "report.pdf") == []


def test_page_one_stands_alone(report, pdf):
    first = page_texts(pdf)[0]
    for part in ("penguins.csv", "344 rows and 8 variables", report.findings[0].headline):
        assert squeezed(part) in first
    assert bookmarks(pdf)["Overview"] > 0


def test_contents_bookmarks_running_heads_and_page_numbers_agree(report, pdf):
    texts, pages = page_texts(pdf), bookmarks(pdf)
    contents = next(text for text in texts if "Contents" in text).replace(".", "")
    for title in ("Overview", "By species", "Associations", "Variables", "About this report"):
        assert f"{squeezed(title)}{pages[title] + 1}" in contents
        assert squeezed(title) in texts[pages[title]]
    assert set(report.variables) <= set(pages)
    for number, text in enumerate(texts, 1):
        assert text.endswith(f"{number}/{len(texts)}")
        assert number == 1 or text.startswith("penguins.csv")
    assert texts[pages["Variables"] + 1].startswith("penguins.csvVariables")


def test_no_card_is_split(report, pdf):
    texts, pages = page_texts(pdf), bookmarks(pdf)
    for name in report.variables:
        assert f"--type{name}=" in texts[pages[name]]  # a card's last line


def test_figures_are_vectors_with_selectable_text(pdf):
    assert not any(page.images for page in pdf.pages)
    assert "opposed,−1" in "".join(page_texts(pdf))


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_paper_sizes(report, tmp_path, paper, size):
    box = saved_pdf(report, tmp_path, paper=paper, summary=True).pages[0].mediabox
    assert (round(box.width), round(box.height)) == size


def test_the_same_report_gives_the_same_bytes(report, tmp_path):
    again = reportgen.load(report.save(tmp_path / "saved.json"))
    first, second = report.save(tmp_path / "first.pdf"), again.save(tmp_path / "second.pdf")
    assert first.read_bytes() == second.read_bytes()
    assert PdfReader(first).metadata.creation_date is None


def test_markup_comes_out_as_typed_and_long_labels_stay_on_the_page(tmp_path):
    frame = labelled([*MARKUP, CONTROLS, *LONG])
    report = reportgen.profile(frame, by="kind", type={"kind": "nominal"}, sample_rows=2, title=MARKUP[4] + LONG[0])
    pdf = saved_pdf(report, tmp_path, paper="letter", author=LONG[2])
    text = "".join(page_texts(pdf))
    for label in (*MARKUP, "bell\\x07 tab\\t flip\\u202egnp.exe", LONG[0], LONG[2]):
        assert squeezed(label) in text
    assert set(MARKUP) <= set(bookmarks(pdf))
    assert pdf.metadata.title == MARKUP[4] + LONG[0]
    assert words_off_the_page(tmp_path / "report.pdf") == []


def test_a_long_table_repeats_its_header(tmp_path):
    texts = page_texts(PdfReader(typeset(tmp_path, Table(["Thing", "Amount"], [[f"r{n}", "1"] for n in range(200)]))))
    assert len(texts) > 2
    assert all("ThingAmount" in text for text in texts)


def test_a_page_break_leaves_no_row_alone(tmp_path):
    def rows_on_each_page(count):
        path = typeset(tmp_path, Table(["Thing", "Amount"], [["item", "1"]] * count))
        return [text.count("item") for text in page_texts(PdfReader(path))]

    fitting = rows_on_each_page(100)[0]
    assert rows_on_each_page(fitting + 1) == [fitting - 3, 4]


def test_a_wide_table_is_cut_into_parts_that_lose_no_cell(tmp_path):
    rows = [[f"row{row}", *(f"{row}{column:02},000,000" for column in range(60))] for row in range(1, 4)]
    path = typeset(tmp_path, Table(["Name", *(f"h{column}" for column in range(60))], rows, "Wide"))
    words = " ".join(page.extract_text() for page in PdfReader(path).pages).split()
    assert {cell for row in rows for cell in row} <= set(words)
    assert words.count("row1") == words.count("Name") > 3
    assert words_off_the_page(path) == []


def test_a_card_that_is_taller_than_a_page_runs_on(tmp_path):
    levels = Table(["Value", "Rows"], [[f"{LONG[1]} {number}", "1"] for number in range(40)])
    below = [Bullets([Cell("leads nowhere", "absent")]), Text("The end.")]
    path = typeset(tmp_path, Card("card", "Tall", "ordinal", [Facts([(LONG[0], LONG[3])])], [levels], below))
    assert "Theend." in page_texts(PdfReader(path))[-1]
    assert words_off_the_page(path) == []


def test_a_very_wide_table_says_what_the_pdf_leaves_out(tmp_path):
    data = reportgen.profile(pl.DataFrame({"x": np.arange(50) / 7})).data
    variables = [msgspec.structs.replace(data.variables[0], name=f"x{number}") for number in range(130)]
    pdf = saved_pdf(reportgen.Report(msgspec.structs.replace(data, variables=variables)), tmp_path)
    assert "x129" in bookmarks(pdf)
    assert "fullstatisticsarelefttotheHTML" in page_texts(pdf)[bookmarks(pdf)["Variables"]]


@pytest.fixture
def no_system_fonts(monkeypatch):
    fonts = typst.Fonts
    monkeypatch.setattr(typst, "Fonts", lambda **options: fonts(**options | {"include_system_fonts": False}))


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("日本語", "Noto Sans CJK"),
        ("한국어", "Noto Sans CJK"),
        ("שלום", "Noto Sans Hebrew"),
        ("🐧", "Noto Color Emoji"),
    ],
)
def test_a_script_without_a_font_gets_a_warning_that_names_one(no_system_fonts, tmp_path, text, font):
    with pytest.warns(UserWarning, match=f"Install {font}, then"):
        typeset(tmp_path, Text(text))


def test_european_scripts_need_no_other_font(no_system_fonts, tmp_path):
    text = "Łódź Ελλάδα Москва Việt ≈ ∞ ± − R²"
    assert squeezed(text) in page_texts(PdfReader(typeset(tmp_path, Text(text))))[0]


def test_the_machines_fonts_fill_the_gaps(monkeypatch, tmp_path):
    import matplotlib

    fonts, folder = typst.Fonts, f"{matplotlib.get_data_path()}/fonts/ttf"
    monkeypatch.setattr(typst, "Fonts", lambda **options: fonts(False, False, [*options["font_paths"], folder]))
    assert "Հայաստան" in page_texts(PdfReader(typeset(tmp_path, Text("Հայաստան"))))[0]


@pytest.mark.parametrize(("each", "kept"), [(60, {"Brief", "Detail"}), (61, {"Brief"}), (151, set())])
def test_the_cards_of_a_catalog_are_abridged_by_their_total(tmp_path, each, kept):
    def table(name):
        below = [Folded("", [Text("Detail")])]
        return Folded(name, [Card(f"{name}{n}", "Name", "", [Text("Brief")], [], below) for n in range(each)])

    text = "".join(page_texts(PdfReader(typeset(tmp_path, table("a"), table("b")))))
    assert {word for word in ("Brief", "Detail") if word in text} == kept
    assert (squeezed("left to the HTML and JSON reports") in text) == (len(kept) < 2)
