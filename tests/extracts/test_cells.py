import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import reportgen

TOWNS = ["Aberdeen", "Brighton", "Coventry", "Doncaster", "Exeter", "Falmouth", "Guildford", "Hereford"]


def visits(rows=1_200, shops=40, seed=0):
    """A shop fixes its town, its owner's address and its opening day."""
    rng = np.random.default_rng(seed)
    shop = np.arange(rows) % shops
    return pd.DataFrame(
        {
            "shop": [f"S-{number:03}" for number in shop],
            "town": [TOWNS[number % 8] for number in shop],
            "email": [f"owner{number * 7919}@example.com" for number in shop],
            "opened": [date(2001, 1, 1) + timedelta(days=int(number) * 37) for number in shop],
            "paid_by": rng.choice(["credit card", "bank transfer", "gift voucher"], rows),
            "receipt": [f"R{number}-{number % 97}" for number in range(10_000, 10_000 + rows)],
            "amount": rng.normal(50, 5, rows).round(2),
        }
    )


def listed(source, **options):
    cells = reportgen.profile(source, **options).cells()
    return [tuple(None if pd.isna(cell) else cell for cell in line) for line in cells.itertuples(index=False)]


def finding(report):
    return next((finding for finding in report.findings if finding.kind == "suspect_cells"), None)


def spoilt(rows=1_200):
    frame = visits(rows)
    frame.loc[0, "town"] = "Exeter"
    frame.loc[41, "town"] = None
    frame.loc[82, "email"] = "someone.else@example.com"
    frame.loc[123, "opened"] = date(2002, 2, 2)
    frame.loc[164, "shop"] = "S-031"
    frame.loc[200, "paid_by"] = "bank trensfer"
    frame.loc[300, "receipt"] = "=1+2"
    frame.loc[400, "amount"] = 50_000
    return frame


SPOILT = [
    (1, "town", "Exeter", "dependency", "Aberdeen"),
    (42, "town", None, "blank", "Brighton"),
    (83, "email", "someone.else@example.com", "dependency", "owner15838@example.com"),
    (124, "opened", "2002-02-02", "dependency", "2001-04-22"),
    (165, "shop", "S-031", "dependency", "S-004"),
    (201, "paid_by", "bank trensfer", "spelling", "bank transfer"),
    (301, "receipt", "=1+2", "pattern", None),
    (401, "amount", "50000.0", "implausible", None),
]


@pytest.mark.parametrize(("rows", "memory"), [(1_200, "1GB"), (30_000, "1GB"), (30_000, "4MB")])
def test_each_planted_cell_is_listed_and_no_other(tmp_path, rows, memory):
    spoilt(rows).to_csv(tmp_path / "t.csv", index=False)
    assert listed(tmp_path / "t.csv", memory=memory) == SPOILT


def test_the_finding_counts_what_no_other_names_and_quotes_no_value():
    report = reportgen.profile(spoilt())
    assert finding(report).message.startswith("6 cells look wrong")
    assert report.rows(finding(report)).index.tolist() == [0, 82, 123, 164, 200, 300]
    assert "example.com" not in report.to_json()


def test_past_memory_the_finding_says_that_it_counts_a_sample():
    frame = visits(30_000)
    frame.loc[::301, "town"] = "Inverness"
    report = reportgen.profile(frame, memory="4MB")
    assert "(in 20,000 sampled rows)" in finding(report).message
    assert (report.cells().row - 1).tolist() == list(range(0, 30_000, 301))


def test_the_file_is_safe_for_a_spreadsheet(tmp_path):
    reportgen.profile(spoilt().rename(columns={"receipt": "@receipt"}), cells=tmp_path / "cells.csv")
    assert "301,'@receipt,'=1+2,pattern,\n" in (tmp_path / "cells.csv").read_text("utf-8-sig")


def test_a_clean_table_gives_only_the_names(tmp_path):
    assert finding(reportgen.profile(visits(), cells=tmp_path / "cells.csv")) is None
    assert (tmp_path / "cells.csv").read_text("utf-8-sig") == "row,column,value,kind,suggestion\n"


def test_options_steer_the_list():
    frame = spoilt().assign(times=3)
    options = {
        "where": "town <> 'Brighton'",
        "weight": "times",
        "silence": ["suspect_cells:email", "implausible_values"],
    }
    assert [line[1] for line in listed(frame, **options)] == ["town", "opened", "shop", "paid_by", "receipt"]


def test_one_file_cannot_take_both_lists(tmp_path):
    with pytest.raises(reportgen.InputError, match="same file"):
        reportgen.profile(visits(), cells=tmp_path / "a.csv", flags=tmp_path / "a.csv")


def test_a_wrong_key_is_blamed_rather_than_all_that_it_fixes():
    frame = visits()[["shop", "town", "amount"]]
    frame["region"] = frame.shop.map(lambda shop: f"region {int(shop[2:]) % 5}")
    frame.loc[0, "shop"] = "S-001"
    assert listed(frame) == [(1, "shop", "S-001", "mismatch", None)]


def test_a_typed_duration_is_listed():
    frame = pd.DataFrame({"wait": pd.to_timedelta(np.random.default_rng(0).normal(60, 5, 300).round(), unit="s")})
    frame.loc[7, "wait"] = pd.Timedelta(days=1)
    assert [line[:2] for line in listed(frame)] == [(8, "wait")]


def test_shops_that_moved_are_no_errors():
    frame = visits()
    frame.loc[(frame.index > 950) & frame.shop.isin(["S-000", "S-001", "S-002"]), "town"] = "Hereford"
    assert listed(frame) == []


def test_a_shop_with_prices_of_its_own_is_no_error():
    frame = pd.DataFrame(
        [(f"shop {shop}", f"P{item}", item + 0.5 * (shop == 3)) for shop in range(30) for item in range(10, 50)],
        columns=["shop", "product", "price"],
    )
    assert listed(frame) == []


def test_real_labels_that_are_near_each_other_are_no_errors():
    countries = ["Ireland"] * 300 + ["Austria"] * 200 + ["Iceland", "Australia", "Peru", "Ghana", "Nepal"]
    grades = ["Grade A"] * 300 + ["Grade B"] * 203 + ["Grade E"] * 2
    assert listed(pd.DataFrame({"country": countries, "grade": np.random.default_rng(0).permutation(grades)})) == []


@pytest.mark.parametrize(("crossing", "are_errors"), [("site {}", True), ("20{}", False)], ids=["sources", "years"])
def test_sources_should_agree_where_years_need_not(crossing, are_errors):
    rng = np.random.default_rng(0)
    names = [crossing.format("abcdefghijkl"[at] if are_errors else 10 + at) for at in range(12)]
    frame = pd.DataFrame([(f"book {book}", name) for book in range(50) for name in names], columns=["book", "where"])
    wrong = set()
    for name in ("pages", "grams", "words"):
        is_off = rng.permuted(np.tile(np.arange(12) < 4, (50, 1)), axis=1).ravel()
        frame[name] = np.repeat(rng.integers(200, 900, 50), 12) + is_off * rng.integers(1, 50, 600)
        wrong |= {(row + 1, name) for row in np.flatnonzero(is_off)}
    assert {line[:2] for line in listed(frame)} == (wrong if are_errors else set())


@pytest.mark.parametrize("seed", range(5))
def test_tendencies_are_not_rules(seed):
    rng = np.random.default_rng(seed)
    agent = rng.zipf(1.3, 3_000) % 60
    loyalty = rng.beta(3, 0.3, 60)[agent]
    channel = np.where(rng.random(3_000) < loyalty, agent % 4, rng.integers(0, 4, 3_000))
    assert listed(pd.DataFrame({"agent": [f"A{n}" for n in agent], "channel": np.array(TOWNS)[channel]})) == []


def test_tables_with_known_errors(shared):
    goals = [f"{shared}/data/cells/hospital=0.9", f"{shared}/data/cells/flights=0.8"]
    command = [sys.executable, shared / "score_cells.py", *goals]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(Path(sys.executable).parent)})
    assert done.returncode == 0, done.stdout


def test_the_notebook_mends_its_table(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "mending.ipynb", as_version=4)
    client = NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}})
    manager = client.create_kernel_manager()
    manager.transport, manager.ip = "ipc", str(tmp_path / "k")
    client.execute()
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "'7 suspect cells before, 0 after'"
