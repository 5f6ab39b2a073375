"""The first screen, page one and the terminal summary."""

import re
from datetime import date
from html import unescape
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from pypdf import PdfReader
from render.samples import LONG, page_texts, read_aloud, saved_pdf, squeezed

import reportgen
from reportgen.findings.kinds import KINDS
from reportgen.render import digest
from reportgen.report.findings import Finding, Fix

SAVED = sorted((Path(__file__).parents[1] / "saved").glob("version-1-*.json"))


def finding(kind, severity, action=None):
    fixes = [Fix(action=action, columns=[])] if action else []
    return Finding(kind=kind, severity=severity, columns=[], message="Seen.", why="", advice="Act.", fixes=fixes)


@pytest.fixture(scope="module")
def voyage():
    random = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "day": pl.date_range(date(2024, 1, 1), date(2024, 7, 18), eager=True),
            "deck": ["upper"] * 100 + ["lower"] * 100,
            "fare": random.permutation(np.arange(200) / 2 + 0.25),
            "survived": [1] * 66 + [0] * 34 + [1] * 10 + [0] * 90,
        }
    )


def test_the_opening_gives_the_size_the_period_and_the_rate_of_the_target(voyage, tmp_path):
    report = reportgen.profile(voyage, target="survived", no_models=True)
    for text in (read_aloud(report.to_html(summary=True)), page_texts(saved_pdf(report, tmp_path))[0]):
        assert squeezed("This table has 200 rows and 4 variables.") in text
        assert squeezed(report.dataset.description) in text
        assert "38%survived" in text or "survived38%" in text  # 76 of 200


def test_a_numeric_target_gives_its_median(voyage):
    assert "medianfare50rows" in read_aloud(reportgen.profile(voyage, target="fare", no_models=True).to_html())


@pytest.mark.parametrize(
    ("found", "verdict"),
    [
        ("", "No serious fault found. Nothing needs fixing before analysis."),
        ("trend:medium heaping:low", "No serious fault found. 1 minor problem is worth knowing."),
        ("missing:medium", "Usable with care. 1 problem in the data needs a look first."),
        ("leakage:high", "Usable with care. 1 finding can mislead a model or a comparison."),
        (
            "mixed_units:high missing:medium time_gap:medium",
            "Not ready to rely on. 1 problem in the data will distort results unless you act. "
            "2 more need a look first.",
        ),
    ],
)
def test_the_verdict_weighs_faults_and_not_patterns(report, found, verdict):
    findings = [finding(*each.split(":")) for each in found.split()]
    changed = reportgen.Report(replace(report.data, findings=findings))
    assert squeezed(verdict) in read_aloud(changed.to_html(summary=True))
    assert squeezed(verdict) in squeezed(repr(changed))


def test_a_failed_check_is_never_a_clean_bill():
    assert digest.verdict([], ["The associations failed."])[:2] == ("caution", "Not fully checked.")


def test_the_kinds_that_do_not_count_against_the_data_exist():
    assert {*digest._PATTERNS, *digest._CAUTIONS} <= set(KINDS)


def test_actions_are_the_grave_findings_and_then_the_faults():
    findings = [
        finding("reversal", "high"),
        finding("driver", "medium", "check"),
        finding("redundant", "medium", "drop_column"),
        finding("disguised_missing", "medium", "make_missing"),
        finding("inconsistent_labels", "low", "merge_labels"),
    ]
    assert digest.actions(findings) == [0, 3, 2]
    assert digest.key_facts(findings) == [1]


def test_names_lose_their_quotation_marks_and_values_keep_them(report):
    told = replace(finding("missing", "high"), message="“species” is “Adelie”")
    assert "<var>species</var> is “Adelie”" in reportgen.Report(replace(report.data, findings=[told])).to_html()


def test_minor_findings_are_folded(report):
    findings = [finding("missing", severity) for severity in ["medium"] * 4 + ["low"] * 2]
    page = reportgen.Report(replace(report.data, findings=findings)).to_html()
    assert re.findall(r'id="finding-\d"><details( open)?>', page) == [" open"] * 4 + [""] * 2


@pytest.mark.parametrize("title", ["Short", LONG[1] * 12], ids=["short", "overlong"])
def test_the_summary_is_one_page_however_much_there_is_to_say(report, tmp_path, title):
    wordy = replace(report.findings[0], message="Many words. " * 60)
    crowded = reportgen.Report(replace(report.data, findings=[wordy] * 12))
    [text] = page_texts(saved_pdf(crowded, tmp_path, summary=True, title=title, paper="letter"))
    assert squeezed("The full report has 12 findings.") in text


def test_the_summary_page_prints_on_one_sheet(visit, modelled, tmp_path):
    visit(modelled.to_html(summary=True)).pdf(path=tmp_path / "printed.pdf", format="Letter")
    assert len(PdfReader(tmp_path / "printed.pdf").pages) == 1


def test_the_overview_begins_within_two_screens(visit, modelled):
    assert visit(modelled.to_html()).locator("#overview").bounding_box()["y"] < 1400


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_report_without_headlines_renders_whole(path, tmp_path):
    old = reportgen.load(path)
    assert old.findings
    assert not any(each.headline for each in old.findings)
    for text in (read_aloud(old.to_html()), "".join(page_texts(saved_pdf(old, tmp_path)))):
        assert all(squeezed(each.message) in text and squeezed(each.advice) in text for each in old.findings)
    assert squeezed(old.findings[0].message) in squeezed(repr(old))


@pytest.mark.parametrize(
    ("name", "no", "yes", "overall", "by_deck"),
    [
        ("survived", 0, 1, "38% survived.", "66% survived where deck is “upper”, and 10% where"),
        ("churn", "No", "Yes", "The churn rate is 38%.", "The churn rate is 66% where deck is “upper”"),
        ("fate", "lost", "saved", "38% have fate “saved”.", "66% have fate “saved” where deck is “upper”"),
    ],
)
def test_a_rate_is_said_in_plain_words(voyage, name, no, yes, overall, by_deck):
    frame = voyage.select("deck", pl.col("survived").replace_strict({0: no, 1: yes}).alias(name))
    report = reportgen.profile(frame, target=name)
    assert overall in repr(report)
    assert by_deck in repr(report)
    assert "= “" not in report.to_html()


@pytest.mark.parametrize(
    ("advice", "plain"),
    [
        ("Report it by “a (b)” (--by='a (b)'), and compare.", "Report it by “a (b)”, and compare."),
        ("Ask why. If it is real, accept it (option --silence volume).", "Ask why. If it is real, accept it."),
        ("Treat it as missing: --missing 'No. Of; it'\"'\"'s=0'. Then look.", "Treat it as missing. Then look."),
        ("Pass --missing a=1900-01-01, and empty those cells.", "Empty those cells."),
        ("Correct it, or change the rule. --flags OUT.csv marks the rows.", "Correct it, or change the rule."),
        ("Run again with --weight=w. Read the codebook.", "Apply weights. Read the codebook."),
        ("Leave “x --by y” out; it is late (by a day).", "Leave “x --by y” out; it is late (by a day)."),
    ],
)
def test_only_the_full_report_names_options(report, advice, plain):
    advised = reportgen.Report(
        replace(report.data, findings=[replace(finding("skew", "high", "weight"), advice=advice)])
    )
    for summary, expected in ((True, plain), (False, advice)):
        assert unescape(re.search(r"What to do\.</b> (.*)</p>", advised.to_html(summary=summary))[1]) == expected


def test_a_summary_names_no_option_for_a_target_that_cannot_be_modelled():
    page = reportgen.profile(pl.DataFrame({"y": [1.0, None] * 20, "x": range(40)}), target="y").to_html(summary=True)
    assert "nothing to predict" in page
    assert "--derive" not in page
