import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist

import reportgen
from reportgen.errors import InputError


@pytest.fixture(scope="module")
def birds(penguins):
    return reportgen.profile(penguins, target="species"), pd.read_csv(penguins)


@pytest.mark.parametrize("name", ["logistic", "knn", "naive_bayes", "boosting"])
def test_every_kind_of_frame_gives_the_same_classes(birds, name):
    report, frame = birds
    model, new = report.fitted[name], frame.drop(columns="species")
    predicted = model.predict(new)
    assert (predicted == frame["species"]).mean() > 0.95
    for other in (pl.from_pandas(new), pa.Table.from_pandas(new), new[new.columns[::-1]]):
        assert model.predict(other).tolist() == predicted.tolist()
    probabilities = model.predict_proba(new.tail(3))
    assert probabilities.idxmax(axis=1).to_dict() == dict(zip(new.index[-3:], predicted[-3:], strict=True))
    assert probabilities.sum(axis=1).tolist() == pytest.approx([1] * 3)


def test_neighbours_are_the_nearest_on_standardised_variables(random):
    x = random.normal(size=(80, 2)) * [1, 1000]
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] + random.normal(size=80)})
    model, new = reportgen.profile(frame, target="y").fitted["knn"], pd.DataFrame({"a": [0.3], "b": [-200.0]})
    found = model.neighbours(new)
    distances = cdist(new, x, "seuclidean", V=x.var(axis=0))[0]
    nearest = np.argsort(distances)[: len(found)]
    assert found["neighbour"].tolist() == nearest.tolist()
    assert found["distance"].tolist() == pytest.approx(distances[nearest].tolist())
    assert model.predict(new)[0] == pytest.approx(frame["y"][nearest].mean())


def test_new_rows_may_be_spelt_as_in_the_file_or_typed(tmp_path, random):
    price, member, size = random.integers(1_000, 9_000, 90), random.random(90) < 0.5, random.uniform(1, 5, 90).round(2)
    y = price / 100 + 20 * member + 3 * size**2 + random.normal(0, 6, 90)
    cells = {"price": [f"${value:,}" for value in price], "member": np.where(member, "TRUE", "FALSE"), "size": size}
    pd.DataFrame(cells | {"y": y}).to_csv(tmp_path / "sales.csv", index=False)
    report = reportgen.profile(tmp_path / "sales.csv", target="y", derive={"area": "size * size"}, exclude=["size"])
    expected = np.linalg.lstsq(np.column_stack([np.ones(90), price, member, size**2]), y)[0] @ [1, 2_500, 1, 4]
    for row in ({"price": "$2,500", "member": "TRUE", "size": "2"}, {"price": 2500, "member": True, "size": 2.0}):
        assert report.fitted["linear"].predict(pd.DataFrame([row]))[0] == pytest.approx(expected)


def test_gaps_and_new_levels_are_predicted_but_mistakes_are_refused(birds):
    report, frame = birds
    model, row = report.fitted["logistic"], frame.head(1)
    assert model.predict(row.assign(island="Anvers", body_mass_g=None)).tolist() == ["Adelie"]
    with pytest.raises(InputError, match="lack 'island'"):
        model.predict(row.drop(columns="island"))
    with pytest.raises(InputError, match="'heavy' in 'body_mass_g' is not a number"):
        model.predict(row.assign(body_mass_g="heavy"))
    with pytest.raises(InputError, match="kNN"):
        model.neighbours(row)
