import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from render.samples import tips

import reportgen
from reportgen.render.figures.clusters import dendrogram_figure, map_figure
from reportgen.render.figures.pair_plot import pair_plot_figure

ODD = "$a_{b$ <b>&amp; 漢字"


def test_names_stay_text_and_each_merge_gives_its_rows():
    frame = pl.DataFrame({"name": [f"{ODD}{row}" for row in range(12)], "x": np.arange(12) ** 1.5, "y": [0.5, 9.5] * 6})
    svg = dendrogram_figure(
        reportgen.profile(frame, clusters=2, label="name", type={"y": "continuous"}).clusters.hierarchy
    ).svg
    assert sum(text.startswith(ODD[:6]) for text in ElementTree.fromstring(svg).itertext()) == 12
    assert len(tips(svg)) == 11
    assert sum(map(int, re.findall(r"\d+", tips(svg)[-1][0]))) == 12


@pytest.mark.parametrize("k", [8, 10])
def test_each_cluster_has_its_own_colour_in_every_figure(k):
    corners = np.array(list(product((0, 20), repeat=4)))[:k]
    values = np.repeat(corners, 20, axis=0) + np.random.default_rng(0).normal(size=(20 * k, 4))
    found = reportgen.profile(pl.DataFrame(values, ["a", "b", "c", "d"]), clusters=k, scale="none").clusters
    assert found.pair_plot.rows == 20 * k
    for figure in (
        map_figure(found.map),
        *pair_plot_figure(found.pair_plot, "").blocks,
        dendrogram_figure(found.hierarchy),
    ):
        assert len(set(re.findall(r'class="[^"]*\b(s\d)\b', figure.svg))) == k


def test_the_pair_plot_counts_every_row_once_in_each_panel(penguins):
    plot = reportgen.profile(penguins, clusters=2).clusters.pair_plot
    assert plot.rows == 342
    assert {int(np.sum(histograms)) for histograms in plot.histograms} == {342}
    assert {sum(cell[2] for grid in panel for cell in grid.cells) for row in plot.panels for panel in row} == {342}
