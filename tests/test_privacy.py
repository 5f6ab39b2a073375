"""A report is safe to forward, and leaves its caller's state alone."""

import io
import json
import re
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pypdf
import pytest
from support import run

import reportgen

PRIVATE = ["name", "email", "phone", "card", "comment", "order_id"]


def card_number(rng):
    digits = [4, *rng.integers(0, 10, 14)]
    checksum = sum(sum(divmod(digit * (2 - position % 2), 10)) for position, digit in enumerate(digits))
    return "".join(map(str, [*digits, -checksum % 10]))


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    """Sixty invented customers with several orders each."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("private-folder")
    syllables = ["zor", "vek", "qui", "lum", "dax", "ony", "thra", "wex"]
    names = [" ".join("".join(rng.choice(syllables, 3)).title() for _ in range(2)) for _ in range(60)]
    people = pd.DataFrame(
        {
            "name": names,
            "email": [name.lower().replace(" ", ".") + "@example.com" for name in names],
            "phone": [f"+1 415-555-{number:04}" for number in rng.permutation(9_999)[:60]],
            "card": [card_number(rng) for _ in names],
        }
    )
    frame = people.sample(400, replace=True, random_state=0).sort_index()
    spend = rng.lognormal(3, 1, 400).round(2)
    frame = frame.assign(
        order_id=[f"ZQ-{number}" for number in rng.permutation(90_000)[:400] + 10_000],
        comment=[f"Please ring {name} about parcel {n} before noon" for n, name in enumerate(frame["name"])],
        plan=rng.choice(["basic", "plus"], 400),
        spend=spend,
        age=rng.integers(18, 80, 400),
        churn=np.where(rng.random(400) < spend / 80, "yes", "no"),
    )
    frame[:250].to_csv(folder / "base.csv", index=False)
    frame[200:].to_csv(folder / "other.csv", index=False)
    return folder, frame


@pytest.mark.parametrize(
    "arguments",
    [
        ["profile", "base.csv", "--by", "name", "--target", "churn", "--clusters", "auto"],
        ["profile", "base.csv", "--by", "plan", "--target", "email", "--type", "name=nominal"],
        ["compare", "base.csv", "other.csv"],
        ["compare", "base.csv", "other.csv", "--by", "email", "--target", "churn", "--clusters", "2"],
    ],
    ids=" ".join,
)
def test_no_private_value_or_folder_is_in_any_output(customers, tmp_path, arguments):
    folder, frame = customers
    arguments = [folder / argument if argument.endswith(".csv") else argument for argument in arguments]
    done = run(*arguments, "-o", "out.html", "-o", "out.pdf", "-o", "out.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    pdf = pypdf.PdfReader(io.BytesIO((tmp_path / "out.pdf").read_bytes()))
    saved = (tmp_path / "out.json").read_text()
    outputs = [done.stdout, done.stderr, saved, (tmp_path / "out.html").read_text()]
    everything = re.sub(r"[\s,]", "", " ".join([*outputs, *(page.extract_text() for page in pdf.pages)]).lower())
    secrets = {folder.name, *frame[PRIVATE].to_numpy().ravel(), *frame["name"].str.split().explode()}
    assert [secret for secret in secrets if secret.lower().replace(" ", "") in everything] == []
    assert "spend" in everything
    report = json.loads(saved)
    assert report.get("base", report)["dataset"]["failures"] == []


def test_the_callers_frame_filters_and_plot_settings_are_untouched(customers, tmp_path):
    frame = customers[1].copy()
    reportgen.profile(frame, target="churn", clusters=2).to_html()  # libraries add filters as they are imported
    with matplotlib.rc_context({"font.size": 23}):
        before = list(warnings.filters), dict(matplotlib.rcParams.copy()), np.geterr()
        reportgen.profile(frame, target="churn", clusters=2).save(tmp_path / "out.html")
        assert (list(warnings.filters), dict(matplotlib.rcParams.copy()), np.geterr()) == before
    pd.testing.assert_frame_equal(frame, customers[1])


def test_show_overrules_a_verdict_of_personal_data(customers):
    frame = customers[1]
    found = reportgen.profile(frame, show="name", type={"name": "nominal"}).variables["name"]
    assert found.frequencies[0].count == frame["name"].value_counts().max()


def test_handles_made_of_names_are_hidden_with_the_names():
    names = [f"{first} {last}" for first in ("Mary", "John", "Linda", "David") for last in ("Smith", "Brown", "Clark")]
    slugs = [name.lower().replace(" ", "-") if at % 2 else f"guest-{at}" for at, name in enumerate(names)]
    saved = reportgen.profile(pd.DataFrame({"donor name": names * 20, "slug": slugs * 20})).to_json()
    assert "mary-brown" not in saved
