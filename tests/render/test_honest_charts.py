"""Charts and tables say what they leave out or move, and agree with one another."""

import re

import numpy as np
import pandas as pd
import pytest
from render.samples import read_aloud, squeezed, tips

import reportgen
from reportgen.render.charts import figure
from reportgen.report.charts import Box, Boxes, Line, Plot
from reportgen.stats.bins import grid


def test_a_scatter_plot_says_what_it_moves_to_its_edge():
    x = np.arange(100.0)
    dots = grid(x, np.append(x[:-3], [512, 512, 300]), ranges=((0, 100), (0, 120)))
    drawn = figure(Plot(title="", x="x", y="fare", grids=[dots], sampled=True))
    assert drawn.note == "100 sampled rows; a larger dot stands for more. Moved in to the edge: 3 rows above 120."
    assert tips(drawn.svg)[-1] == ["2 rows", "x: 97.5 to 100", "fare: 115 or more"]


def test_box_plots_say_how_far_their_clipped_outliers_go():
    box = Box(min=0, lower_whisker=0, q1=8, median=14, q3=31, upper_whisker=65, max=512, far=[512])
    assert "up to 512" in figure(Boxes(title="", axis="fare", labels=["all"], boxes=[box])).note
    box.max, box.far = 70, []
    assert figure(Boxes(title="", axis="fare", labels=["all"], boxes=[box])).note == ""


def test_rows_off_the_line_of_a_formula_are_large_and_opaque():
    x = np.arange(1000.0)
    y = np.where(x % 400 == 50, x + 100, x)
    line = Line(x=[0, 999], y=[0, 999], reference=True)
    svg = figure(Plot(title="", x="formula", y="total", grids=[grid(x, y)], lines=[line])).svg
    assert [lines[0] for lines in tips(svg) if "off the line" in lines] == ["1 row"] * 3
    assert re.search('class="dot r2 s1" d="([^"]*)"', svg)[1].count("M") == 3


def test_a_share_of_a_group_is_of_all_its_rows():
    answers = ["yes"] * 10 + ["no"] * 10 + [None] * 80 + ["yes"] * 30 + ["no"] * 70
    report = reportgen.profile(pd.DataFrame({"shop": ["a"] * 100 + ["b"] * 100, "answer": answers}), by="shop")
    assert squeezed("a 10 (10%) 10 (10%) 80 (80%) b 70 (70%) 30 (30%) 0") in read_aloud(report.to_html())


@pytest.fixture(scope="module")
def curved():
    random = np.random.default_rng(0)
    x = random.normal(size=500)
    noisy = {f"near {level}": x + random.normal(0, level, 500) for level in (0.5, 1, 2)}
    frame = pd.DataFrame({"x": x, "steep": np.exp(2 * x + random.normal(0, 0.5, 500)), **noisy})
    return frame, reportgen.profile(frame)


def test_the_ranked_pairs_are_in_order_and_agree_with_the_heatmap(curved):
    frame, report = curved
    found = report.associations
    heatmap = pd.DataFrame(found.heatmap.values, found.heatmap.columns, found.heatmap.columns)
    assert {pair.measure for pair in found.pairs} == {"pearson", "spearman"}
    for pair in found.pairs:
        assert pair.value == heatmap.loc[pair.columns] == pytest.approx(frame.corr(pair.measure).loc[pair.columns])
    assert [pair.value for pair in found.pairs] == sorted((pair.value for pair in found.pairs), reverse=True)


def test_a_card_lists_its_most_related_variables(curved):
    frame, report = curved
    steep, near = frame.corr("spearman").loc["x", "steep"], frame.corr().loc["x"]
    listed = f"Most related steep ({steep:.2f}) near 0.5 ({near['near 0.5']:.2f}) near 1 ({near['near 1']:.2f}) All"
    assert squeezed(listed) in read_aloud(report.to_html())


def test_every_figure_of_models_and_clusters_gives_exact_values(modelled):
    figures = re.findall("<figure>.*?</figure>", modelled.to_html(), re.DOTALL)
    assert all(tips(each) for each in figures if 'aria-label="Legend' not in each)
    [matrix] = [each for each in figures if "Confusion matrix" in each]
    rows = [(int(count.split()[0]), actual) for count, actual, _ in tips(matrix)]
    assert sum(count for count, actual in rows if actual == "Actual: female") == 165  # R: table(penguins$sex)


def test_a_map_of_a_sample_says_so():
    places = np.random.default_rng(0).uniform(40, 50, (30_000, 2))
    report = reportgen.profile(pd.DataFrame(places, columns=["latitude", "longitude"]))
    assert "20,000 sampled rows; a stronger colour" in report.to_html()
