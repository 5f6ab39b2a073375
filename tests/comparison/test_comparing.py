import subprocess
import sys

import polars as pl
import pytest
from comparison.invented import customers, kinds, shift
from pypdf import PdfReader
from render.samples import read_aloud, squeezed

import reportgen
from reportgen import InputError

BASE, OTHER = customers(600, 0), customers(400, 1)


def test_columns_added_lost_renamed_and_retyped():
    other = OTHER.drop("score").rename({"town": "Town"}).with_columns(pl.format("{} y", "age"), bonus=pl.lit(1))
    comparison = reportgen.compare(BASE, other)
    schema = comparison.data.schema
    assert (schema.lost, schema.added, schema.renamed) == (["town", "score"], ["Town", "bonus"], {"town": "Town"})
    assert [(column.name, column.kinds) for column in schema.retyped] == [("age", ("numbers", "text"))]
    severities = {finding.columns[0]: finding.severity for finding in comparison.findings}
    assert severities == {"score": "high", "town": "high", "age": "high", "bonus": "low"}


def test_neighbouring_types_are_no_schema_change(tmp_path):
    rooms = ["1", "2", "3"] * 40
    pl.DataFrame(
        {"flag": [1] + [0] * 119, "size": [2.5] + [3, 4] * 59 + [5], "rooms": ["5 or so", *rooms[1:]]}, strict=False
    ).write_csv(tmp_path / "a.csv")
    pl.DataFrame({"flag": [0] * 90, "size": [3, 4] * 45, "rooms": rooms[:90]}).write_csv(tmp_path / "b.csv")
    comparison = reportgen.compare(tmp_path / "a.csv", tmp_path / "b.csv")
    assert comparison.base.variables["flag"].type != comparison.other.variables["flag"].type
    assert comparison.findings == []


def test_a_mixed_column_is_not_retyped_by_the_luck_of_the_mix(tmp_path):
    for name, odd in (("a.csv", 4), ("b.csv", 120)):
        pl.DataFrame({"dose": ["see chart"] * odd + [f"{n % 40}.5" for n in range(200)]}).write_csv(tmp_path / name)
    comparison = reportgen.compare(tmp_path / "a.csv", tmp_path / "b.csv")
    assert comparison.data.schema.retyped == []
    assert "mixes kinds" in shift(comparison, "dose").note


def test_numbers_that_turn_into_private_text_are_retyped():
    base = BASE.with_columns(contact=pl.int_range(600) % 90 + 0.5)
    other = OTHER.with_columns(contact=pl.format("quokka{}@example.org", pl.int_range(400)))
    comparison = reportgen.compare(base, other)
    assert [column.name for column in comparison.data.schema.retyped] == ["contact"]
    assert "quokka" not in comparison.to_json()


def test_options_may_name_a_column_of_one_table():
    options = {"target": "churned", "exclude": ["score"], "type": {"visits": "ordinal"}, "show": ["score"]}
    comparison = reportgen.compare(BASE, OTHER.drop("churned", "score"), **options)
    assert [(finding.severity, finding.columns) for finding in comparison.findings] == [("low", ["churned"])]
    with pytest.raises(InputError, match="Did you mean 'churned'"):
        reportgen.compare(BASE, OTHER, target="churn")


def test_columns_are_chosen_in_a_saved_report_too():
    comparison = reportgen.compare(reportgen.profile(BASE), OTHER, columns=["age"], target="churned")
    assert {one.name for one in comparison.data.variables} == {"age", "churned"}
    assert comparison.findings == []


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_column_private_on_one_side_shows_no_value_from_either(saved, swapped):
    repeated = BASE.with_columns(owner=pl.format("quokka{}", pl.int_range(600) % 4))
    unique = OTHER.with_columns(owner=pl.format("quokka{}", pl.int_range(400)))
    if saved:
        repeated = reportgen.profile(repeated, by="owner", sample_rows=3)
        assert "quokka" in repeated.to_json()
    comparison = reportgen.compare(
        *([unique, repeated] if swapped else [repeated, unique]), target="churned", by="plan"
    )
    assert "quokka" not in comparison.to_json() + comparison.to_html() + repr(comparison)
    assert shift(comparison, "owner").drift is None


def test_a_saved_report_gives_up_what_other_parts_quote_of_a_private_column():
    rows = pl.int_range(600)
    base = pl.select(day=pl.date(1987, 3, 14) + pl.duration(days=rows // 4), indicator=pl.format("quokka{}", rows % 4))
    saved = reportgen.profile(base.with_columns(value=10.0 ** (rows % 4 * 2) * (1 + rows * 7 % 13 / 13)))
    assert "1987" in saved.dataset.description
    assert saved.variables["value"].portions.parts[0].label.startswith("quokka")
    other = pl.select(day=pl.format("a{}@example.com", rows), indicator=pl.format("b{}@example.com", rows), value=rows)
    shown = reportgen.compare(saved, other).to_json()
    assert ("1987-03" in shown, "quokka" in shown) == (False, False)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (pl.DataFrame({"else": [1, 2]}), "no column in common"),
        (OTHER[:1], "only 1 row"),
        (OTHER.with_columns(income=None), "without “income” rose"),
        (OTHER.with_columns(income=pl.lit(float("inf"))), "“income”"),
        (OTHER.with_columns(pl.col("income") * 1e300), "“income”"),
    ],
)
def test_awkward_tables_get_a_verdict(other, words):
    comparison = reportgen.compare(BASE, other, target="churned")
    assert words in comparison.verdict
    assert "<h2" in comparison.to_html()


def test_a_comparison_is_saved_and_opens_with_its_verdict(tmp_path):
    other = OTHER.with_columns(pl.col("plan").replace("plus", "<b>new</b>"))
    comparison = reportgen.compare(BASE, other, target="churned")
    path = comparison.save(tmp_path / "changes.json")
    page = reportgen.load(path).to_html()
    assert page == comparison.to_html()
    text = read_aloud(page)
    assert text.index(squeezed(comparison.verdict)) < text.index("newlevelin")
    assert "<b>new" not in page
    assert ("new_levels", "plan") in kinds(comparison)
    assert 'href="#variable' not in comparison.to_html(summary=True)
    with pytest.raises(InputError, match="saved comparison"):
        reportgen.compare(path, other)


def test_a_saved_report_that_contradicts_itself_is_named(tmp_path):
    saved = reportgen.profile(BASE)
    saved.variables["income"].histogram.edges.clear()
    with pytest.raises(InputError, match=r"old\.json is damaged"):
        reportgen.compare(saved.save(tmp_path / "old.json"), OTHER)


def test_comparing_loads_no_heavy_library(penguins):
    code = (
        f"import sys, reportgen; reportgen.compare(*[{str(penguins)!r}] * 2, target='species').to_html();"
        "print({'scipy', 'sklearn', 'matplotlib', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_long_names_stay_side_by_side_on_paper(tmp_path):
    paths = [tmp_path / f"customers_2024_{part}.csv" for part in ("train", "test")]
    for table, path in zip((BASE, OTHER), paths, strict=True):
        table.write_csv(path)
    pages = PdfReader(reportgen.compare(*paths).save(tmp_path / "changes.pdf")).pages
    text = " ".join(page.extract_text() for page in pages)
    assert "Statistic train test" in text
    assert "continued" not in text


def test_private_ids_of_which_one_table_has_a_lettered_one():
    ids = [str(number) for number in range(100, 140)]
    base, other = (pl.DataFrame({"id": cells, "v": range(40)}) for cells in (ids, [*ids[1:], "15A"]))
    assert not reportgen.compare(base.cast({"id": int}), other).data.other.dataset.failures
