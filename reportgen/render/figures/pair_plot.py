"""Each variable's distribution, and each pair. The panels are figures of their own, so that a phone can stack them."""

from msgspec.structs import replace

from reportgen.render import plots
from reportgen.render.distributions import distribution
from reportgen.render.document import Figure, Gallery
from reportgen.render.drawing import Drawing
from reportgen.report.charts import Distribution, Histogram, Plot
from reportgen.report.pair_plot import PairPlot

_WIDTH, _HEIGHT = 164, 92  # two fit across a phone


def pair_plot_figure(plot: PairPlot, title: str) -> Gallery:
    legend, panels = Drawing(f"Legend: {', '.join(plot.groups)}"), []
    legend.height = legend.legend(plot.groups)
    for y, name in enumerate(plot.columns):
        for other, grids in zip(plot.columns, plot.panels[y], strict=False):
            named = [replace(grid, name=group) for grid, group in zip(grids, plot.groups, strict=True)]
            chart = Plot(title=f"{name} against {other}", x=other, y=name, grids=named)
            panels.append(plots.marked(plots.axes(chart, _WIDTH, _HEIGHT), chart).svg())
        edges = plots.edges(plot.ranges[y], len(plot.histograms[y][0]))
        bins = [Histogram(edges=edges, counts=counts) for counts in plot.histograms[y]]
        shares = Distribution(title=f"Distribution of {name}", axis=name, histograms=bins, names=plot.groups)
        panels.append(distribution(shares, room=_WIDTH))
    note = (
        f"{plot.rows:,} rows; a larger dot stands for more. Outlines show the share of each group. "
        "Rows beyond the axes are drawn at the edge."
    )
    return Gallery([Figure(legend.svg(), title, note), *(Figure(svg, "") for svg in panels)], triangle=True)
