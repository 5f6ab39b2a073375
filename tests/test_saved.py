import json
import random
from pathlib import Path

import jsonschema
import pytest
from support import leaves

import reportgen
from reportgen import InputError
from reportgen.report.saved import schema

RELEASED = sorted((Path(__file__).parent / "saved").glob("*.json"))


@pytest.fixture(scope="module")
def report(penguins):
    return reportgen.profile(penguins, by="sex", target="species", clusters=3, sample_rows=2)


def test_a_reloaded_report_renders_the_same_page(report, tmp_path):
    assert reportgen.load(report.save(tmp_path / "saved.json")).to_html() == report.to_html()


def test_the_same_input_and_seed_give_the_same_report(report, penguins):
    assert (
        reportgen.profile(penguins, by="sex", target="species", clusters=3, sample_rows=2).to_json() == report.to_json()
    )


def test_reports_fit_the_schema(report, penguins):
    for result in (report, reportgen.compare(penguins, penguins)):
        jsonschema.validate(json.loads(result.to_json()), schema())


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_released_reports_open_whole(path, tmp_path):
    """These files never change. A new format version adds its own."""
    opened = reportgen.load(path)
    assert leaves(json.loads(path.read_text())).items() <= leaves(json.loads(opened.to_json())).items()
    assert "bill_length_mm" in opened.to_html()
    assert opened.save(tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format_version": 2}', "Upgrade"), ('{"format_version": 1, "data', "damaged"), ('[{"a": 1}]', "not a saved")],
)
def test_a_newer_or_damaged_file_gets_a_clear_error(tmp_path, content, cause):
    (tmp_path / "saved.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        reportgen.load(tmp_path / "saved.json")


def test_mutated_reports_end_in_a_page_or_a_clear_error(penguins, tmp_path):
    text, rng, outcomes = reportgen.profile(penguins, by="sex").to_json(), random.Random(0), set()
    paths = list(leaves(json.loads(text)))
    for _ in range(150):
        node = saved = json.loads(text)
        steps = rng.choice(paths).split("/")[1:]
        *steps, last = steps[: len(steps) - rng.randrange(2)] or steps
        for step in steps:
            node = node[int(step) if isinstance(node, list) else step]
        node[int(last) if isinstance(node, list) else last] = rng.choice(
            [0, -1, 1e308, 10**18, None, "", "<b>", [], {}]
        )
        (tmp_path / "saved.json").write_text(json.dumps(saved))
        try:
            outcomes.add(reportgen.load(tmp_path / "saved.json").to_html().lstrip()[:15])
        except InputError as error:
            outcomes.add(str(error)[:10])
    assert outcomes == {"<!doctype html>", "saved.json"}
