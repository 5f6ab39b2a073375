"""The pipelines, the pickles and the written script are what the report ran."""

import ast
import datetime
import pickle
import re
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from support import run

import reportgen
from reportgen.errors import InputError


def orders(random, rows=600):
    x, plan = random.normal(size=rows), random.choice(["basic", "plus", "pro", None], rows)
    return pd.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, x),
            "ratio": np.where(random.random(rows) < 0.02, np.inf, random.normal(size=rows)),
            "plan": plan,
            "size": random.choice(["small", "medium", "large"], rows),
            "member": random.choice([True, False, None], rows),
            "town": random.choice([f"town {i}" for i in range(45)], rows),
            "opens": [datetime.time(hour, 30) for hour in random.integers(6, 20, rows)],
            "y": x + (plan == "pro") + random.normal(size=rows),
        }
    )


def classes(frame):
    return frame.assign(y=np.where(frame["y"] > 0.5, "lost", "kept"))


def dated(frame, random):
    return frame.assign(day=pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 900, len(frame)), "D"))


def in_parts(frame, random):
    day = dated(frame, random)["day"].dt
    return frame.assign(order_year=day.year, order_month=day.month_name())


CASES = {
    "number": lambda r: (orders(r).assign(sign=r.choice([-np.inf, np.inf], 600)), {}),
    "two classes": lambda r: (classes(orders(r)), {"where": "size <> 'small'", "derive": {"square": "x * x"}}),
    "several": lambda r: (orders(r).assign(y=lambda f: np.where(f.index < 3, 9, np.digitize(f["y"], [-1, 1]))), {}),
    "date": lambda r: (dated(classes(orders(r)), r), {}),
    "date in parts": lambda r: (in_parts(orders(r), r), {}),
    "wild": lambda r: (orders(r).assign(x=lambda f: f["x"].where(f.index != 5, 7_654.3)), {}),
    "period": lambda r: (orders(r).assign(wave=np.arange(600) // 100), {"time": "wave"}),
    "entity": lambda r: (classes(orders(r)).assign(patient_id=r.integers(1000, 1100, 600)), {}),
    "named entity": lambda r: (orders(r), {"entity": "town"}),
    "copies": lambda r: (pd.concat([classes(orders(r, 300))] * 2), {}),
    "sampled": lambda r: (orders(r, 9_000).drop(columns="opens"), {}),
    "weighted": lambda r: (classes(orders(r))[["plan", "size", "y"]].value_counts().reset_index(), {"weight": "count"}),
    "survey": lambda r: (orders(r).assign(w=r.choice([0, 0.4, 1.7], 600)), {"weight": "w"}),
    "wide": lambda r: (pd.DataFrame(r.normal(size=(90, 160))).add_prefix("v").assign(y=lambda f: f.v1 + f.v2 > 0), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_script_gets_the_score_of_the_report(tmp_path, random, capsys, case):
    frame, options = CASES[case](random)
    frame.to_csv(tmp_path / "table.csv", index=False)
    report = reportgen.profile(tmp_path / "table.csv", target="y", script=tmp_path / "model.py", **options)
    assert not report.dataset.failures
    runpy.run_path(str(tmp_path / "model.py"))
    [best] = [model for model in report.models.baselines if model.name == report.models.drawn_model]
    metric = next(iter(best.metrics))
    printed = [float(score) for score in re.findall(r": (-?\d\.\d+)", capsys.readouterr().out)]
    expected = [scores[metric] for scores in (best.metrics, best.forward) if scores]
    assert printed == pytest.approx(expected, abs=best.spread[metric] / 2)
    assert len(printed) == 1 + (case in ("date", "date in parts", "period"))


def test_names_stay_text_and_each_left_out_column_has_its_reason(tmp_path, random, monkeypatch):
    odd = ['a"); raise SystemExit("', "b\nraise SystemExit", "c'''\\", "ü {x} %s"]
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=odd[:3])
    frame[odd[3]] = frame[odd[0]] + random.normal(size=200) > 0
    frame["late\nraise SystemExit"] = np.where(frame[odd[3]], 1.0, np.nan)
    reportgen.profile(frame, target=odd[3], script=tmp_path / "model.py")
    frame.to_parquet(tmp_path / "table.parquet")
    monkeypatch.setattr(sys, "argv", ["model.py", str(tmp_path / "table.parquet")])
    ran, text = runpy.run_path(str(tmp_path / "model.py")), (tmp_path / "model.py").read_text(encoding="utf-8")
    assert (ran["TARGET"], sorted(ran["NUMBERS"])) == (odd[3], odd[:3])
    assert ran["LEFT_OUT"] == ["late\nraise SystemExit"]
    assert "# Suspected leak, by being filled in" in text
    assert not [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Raise)]


def test_a_url_stays_out_of_the_script():
    from reportgen.models.script import _reading
    from reportgen.options import Options

    assert "hunter2" not in "".join(_reading("postgresql://ann:hunter2@db/sales", Options(table="orders")))


def test_the_command_writes_a_script_or_says_why_not(penguins, tmp_path):
    done = run("profile", penguins, "--target", "sex", "--script", "model.py", "-o", "out.json", cwd=tmp_path)
    assert "Wrote model.py" in done.stdout
    assert len((tmp_path / "model.py").read_text(encoding="utf-8").splitlines()) < 60
    with pytest.raises(InputError, match="Give --target"):
        reportgen.profile(penguins, script=tmp_path / "other.py")
    reportgen.profile(pd.DataFrame({"x": range(9), "y": 1}), target="y", script=tmp_path / "none.py")
    with pytest.raises(SystemExit, match="same value in every row"):
        runpy.run_path(str(tmp_path / "none.py"))


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    random, path = np.random.default_rng(1), tmp_path_factory.mktemp("orders") / "orders.csv"
    frame = dated(classes(orders(random)), random)
    frame.assign(refund=np.where(frame["y"] == "lost", random.exponential(9, 600), np.nan)).to_csv(path, index=False)
    return reportgen.profile(path, target="y"), path


@pytest.mark.parametrize("name", ["dummy", "logistic", "knn", "naive_bayes", "boosting"])
def test_a_pipeline_is_plain_unfitted_and_blind_to_leaks(audited, name):
    report, path = audited
    pipeline, table = pickle.loads(pickle.dumps(clone(report.pipeline(name)))), reportgen.read(path)
    assert type(pipeline) is Pipeline
    with pytest.raises(NotFittedError):
        pipeline.predict(table)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    scores = cross_val_score(pipeline, table.drop(columns="y"), table["y"], cv=folds, scoring="roc_auc")
    [baseline] = [model for model in report.models.baselines if model.name == name]
    assert scores.mean() == pytest.approx(baseline.metrics["roc_auc"], abs=0.025)


def test_a_pipeline_can_be_tuned_on_a_frame_from_pandas(audited):
    report, path = audited
    table = pd.read_csv(path)
    search = GridSearchCV(report.pipeline("logistic"), {"model__tol": [1e3, 1e-3]}, cv=3, scoring="neg_log_loss")
    assert search.fit(table.drop(columns="y"), table["y"]).best_params_ == {"model__tol": 1e-3}
    with pytest.raises(InputError, match="Choose from 'dummy'"):
        report.pipeline("forest")


def test_a_fitted_baseline_pickles_without_private_values(random):
    frame = classes(orders(random)).assign(email=[f"person{i}@example.org" for i in range(600)])
    report = reportgen.profile(frame, target="y", derive={"square": "x * x"})
    for model in report.fitted.values():
        unused = pickle.dumps(model)
        expected = model.predict_proba(frame.head(9))
        for stored in (unused, pickle.dumps(model)):
            pd.testing.assert_frame_equal(pickle.loads(stored).predict_proba(frame.head(9)), expected)
            assert b"example.org" not in stored


def test_a_script_finds_its_dictionary_from_any_folder(random, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    orders(random)[["x", "y"]].to_csv("orders.csv", index=False)
    (tmp_path / "labels.toml").write_text('[x]\nlabel = "Size"\n')
    reportgen.profile("orders.csv", target="y", dictionary="labels.toml", script="model.py")
    monkeypatch.chdir(tmp_path.parent)
    runpy.run_path(str(tmp_path / "model.py"))
    assert "Cross-validated r2" in capsys.readouterr().out


def test_a_script_drops_rare_classes_by_their_counts_before_it_samples(tmp_path, capsys):
    cells = {"plan": [*"aabbc"], "y": ["lost", "kept", "lost", "kept", "sued"], "n": [9e4, 3e4, 3e4, 9e4, 2]}
    pd.DataFrame(cells).to_csv(tmp_path / "counts.csv", index=False)
    reportgen.profile(tmp_path / "counts.csv", target="y", weight="n", script=tmp_path / "model.py")
    runpy.run_path(str(tmp_path / "model.py"))
    assert float(re.findall(r"roc_auc: (\S+)", capsys.readouterr().out)[0]) == pytest.approx(0.75, abs=0.02)
