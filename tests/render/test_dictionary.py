"""--dictionary and --notes."""

import re

import numpy as np
import pandas as pd
import pytest
from render.samples import page_texts, read_aloud, saved_pdf, squeezed

import reportgen
from reportgen.errors import InputError

ENTRIES = pd.DataFrame(
    {
        "Name": ["wt_x", "grp_x", "high"],
        "Label": ["Body weight", "Diet", "Height"],
        "Description": ["Before breakfast.", "", ""],
        "Unit": ["kg", "", ""],
        "Values": ["999=Refused", "1=Vegan; 2=Mixed", ""],
    }
)
TOML = """
high.label = "Height"
[wt_x]
label = "Body weight"
description = "Before breakfast."
unit = "kg"
values = { 999 = "Refused" }
[grp_x]
label = "Diet"
values = { 1 = "Vegan", 2 = "Mixed" }
"""


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    group = np.repeat([1.0, 2.0, 3.0, np.nan], [120, 60, 15, 5])
    weight = random.normal(60, 5, 200) + 20 * (group == 2)
    return pd.DataFrame({"wt_x": weight.round(1), "grp_x": group, "high": weight + random.normal(100, 9, 200)})


@pytest.fixture(params=["csv", "xlsx", "toml"])
def dictionary(request, tmp_path):
    path = tmp_path / f"dictionary.{request.param}"
    if request.param == "toml":
        path.write_text(TOML)
    else:
        (ENTRIES.to_csv if request.param == "csv" else ENTRIES.to_excel)(path, index=False)
    return path


def test_labels_replace_codes_but_a_measure_keeps_its_numbers(frame, dictionary, tmp_path):
    frame.to_csv(tmp_path / "table.csv", index=False, na_rep="NA")
    for source in (frame, tmp_path / "table.csv"):
        variables = reportgen.profile(source, dictionary=dictionary).variables
        levels = {level.value: level.count for level in variables["grp_x"].frequencies}
        assert (levels, variables["grp_x"].missing) == ({"Vegan": 120, "Mixed": 60, "3": 15}, 5)
        assert variables["wt_x"].stats.mean == pytest.approx(frame.wt_x.mean())
        assert (variables["wt_x"].unit, variables["wt_x"].description) == ("kg", "Before breakfast.")


@pytest.mark.parametrize("dictionary", ["toml"], indirect=True)
def test_every_sentence_and_chart_uses_the_labels_and_predictions_take_the_codes(frame, dictionary, tmp_path):
    report = reportgen.profile(frame, dictionary=dictionary, target="wt_x", by="grp_x", clusters=2)
    assert "“wt_x”" in report.to_json()
    saved = reportgen.load(report.save(tmp_path / "saved.json"))
    for text in (read_aloud(saved.to_html()), "".join(page_texts(saved_pdf(saved, tmp_path)))):
        assert squeezed("Body weight (kg) by Diet") in text
        assert text.count("grp_x") == 3 + text.count("--by=grp_x")  # on its card, twice, and in the notes on reading
    assert "wt_x" not in repr(saved)
    model = report.fitted["linear"]
    assert list(model.predict(frame)) == list(model.predict(frame.replace({"grp_x": {1.0: "Vegan", 2.0: "Mixed"}})))


def test_a_label_is_never_missing_and_a_missing_code_takes_no_label(tmp_path):
    (tmp_path / "table.csv").write_text("pets,row\n" + "0,a\n1,a\n9,a\nNA,a\n" * 10)
    (tmp_path / "codes.csv").write_text("name,values\npets,0=None; 1=Some; 9=Refused\n")
    pets = reportgen.read(tmp_path / "table.csv", dictionary=tmp_path / "codes.csv", missing="pets=9").pets
    assert pets.value_counts().to_dict() == {"None": 10, "Some": 10}


def test_the_starter_can_be_filled_in_and_read_back(tmp_path):
    frame = pd.DataFrame({"sex": ["m", "f"] * 20, "size": np.arange(40) / 3})
    starter = reportgen.profile(frame).to_frame("dictionary")
    assert starter["values"].to_dict() == {"sex": "f=; m=", "size": ""}
    starter.loc["sex", "values"] = "f=Female; m="
    starter.to_csv(tmp_path / "starter.csv")
    assert set(reportgen.read(frame, dictionary=tmp_path / "starter.csv").sex) == {"Female", "m"}


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "name,label\nother,Other\n", "names no column"),
        ("a.csv", "field,meaning\nwt_x,Weight\n", "head its columns name"),
        ("a.csv", "name,values\ngrp_x,one or two\n", "like 1=Yes; 2=No"),
        ("a.csv", "name,label\ngrp_x,A\ngrp_x,B\n", "has two rows"),
        ("a.toml", "[wt_x]\nlable = 'Weight'\n", "unknown field `lable`"),
    ],
)
def test_a_faulty_dictionary_is_refused(frame, tmp_path, name, content, problem):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"^--dictionary: .*{problem}"):
        reportgen.profile(frame, dictionary=tmp_path / name)


def test_notes_keep_their_emphasis_and_their_markup_stays_text(report, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text(
        "# Season\n\nIt was **cold**. <script>x</script>\n\n2. [Log](https://example.org/log)\n"
        "3. ![A map](map.png) #panic()\n\n| Site | Days |\n|---|---|\n| Dream | 12 |\n"
    )
    page = report.to_html(notes=notes)
    assert "It was <strong>cold</strong>. &lt;script&gt;" in page
    assert '<ol start="2">' in page
    assert "map.png" not in page
    assert 'href="http' not in page
    for text in (read_aloud(page), "".join(page_texts(saved_pdf(report, tmp_path, notes=notes)))):
        for part in ("It was cold. <script>x</script>", "Log (https://example.org/log)", "A map #panic()", "Dream 12"):
            assert squeezed(part) in text
    [summary] = page_texts(saved_pdf(report, tmp_path, notes=notes, summary=True))
    assert "Notes.Itwascold." in summary
    notes.write_text("Rewritten.")
    assert "Rewritten." in report.to_html(notes=notes, summary=True)


def test_labels_reach_equations_and_comparisons(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"net_x": random.normal(100, 9, 400).round(2), "tax_x": random.normal(20, 3, 400).round(2)})
    frame["sum_x"] = frame.net_x + frame.tax_x
    (path := tmp_path / "labels.csv").write_text("name,label\nnet_x,Net\ntax_x,Tax\nsum_x,Gross\n")
    report = reportgen.profile(frame, dictionary=path)
    assert ">Net + Tax</text>" in report.to_html()
    fitted = reportgen.profile(frame.drop(columns="tax_x"), target="sum_x", dictionary=path).to_html()
    assert re.search("<var>Gross</var> ≈ [^<]* × <var>Net</var>", fitted)
    comparison = reportgen.compare(frame, frame.assign(net_x=frame.net_x + 30), dictionary=path)
    assert "Net has drifted" in repr(comparison)
    assert read_aloud(comparison.to_html().partition("<script>")[0]).count("net_x") == 1  # on its card


def test_the_labels_that_a_source_carries_reach_the_summary_of_a_catalog(tmp_path):
    pytest.importorskip("pyreadstat")
    weights = np.random.default_rng(0).normal(60, 5, 300).round(1)
    frame = pd.DataFrame({"wt_x": np.where(np.arange(300) % 4, weights, -999)})
    frame.to_stata(tmp_path / "visits.dta", variable_labels={"wt_x": "Body weight"}, write_index=False)
    summary = reportgen.catalog(tmp_path).to_html(summary=True)
    assert "<var>Body weight</var>" in summary
    assert "wt_x" not in summary


@pytest.mark.parametrize("dictionary", ["toml"], indirect=True)
def test_a_catalog_takes_the_labels_and_keeps_the_codes(frame, dictionary):
    catalog = reportgen.catalog({"visits": frame, "sites": pd.DataFrame({"site": range(9)})}, dictionary=dictionary)
    assert "Body weight (kg)" in catalog.to_html()
    assert "Vegan" not in catalog.to_html()
