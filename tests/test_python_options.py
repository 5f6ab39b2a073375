"""What Python users pass naturally is obeyed or refused, and never ignored."""

import datetime as dt
import json

import pandas as pd
import pytest

import reportgen
from reportgen import InputError

FRAME = pd.DataFrame({"age": [30, 40, -7] * 4, "born": ["1980-05-17", "1900-01-02", "1991-11-23"] * 4})


def test_a_dict_is_not_taken_for_the_list_of_its_keys():
    with pytest.raises(InputError, match=r"--missing: .*\[COL=\]TOKEN"):
        reportgen.read(FRAME, missing={"age": [-7]})


def test_any_single_value_stands_for_a_list():
    assert reportgen.read(FRAME, missing=dt.date(1900, 1, 2))["born"].isna().sum() == 4


@pytest.mark.parametrize("name", ["out.html", "out.json"])
def test_saving_refuses_an_option_that_needs_the_rows(tmp_path, name):
    with pytest.raises(InputError, match="exclude cannot be changed"):
        reportgen.profile(FRAME).save(tmp_path / name, exclude="born")
    assert not list(tmp_path.iterdir())


def test_a_title_given_on_saving_reaches_the_json(tmp_path):
    path = reportgen.profile(FRAME, title="Old", author="Ann").save(tmp_path / "out.json", title="New")
    saved = json.loads(path.read_bytes())
    assert (saved["title"], saved["author"]) == ("New", "Ann")


def test_a_catalog_does_not_replace_its_dictionary(tmp_path):
    path = tmp_path / "labels.json"
    path.write_text('[{"name": "age", "label": "Age in years"}]')
    with pytest.raises(InputError, match="it is the input"):
        reportgen.catalog({"people": FRAME}, dictionary=path).save(path)


def test_floats_that_are_spelt_alike_are_one_group():
    report = reportgen.profile(pd.DataFrame({"dose": [0.1 + 0.2, 0.3, 0.5] * 40, "x": range(120)}), by="dose")
    groups = json.loads(report.to_json())["groups"]["groups"]
    assert [(group["value"], group["rows"]) for group in groups] == [("0.3", 80), ("0.5", 40)]
