"""The map of the clusters, the curves that choose their number, and the dendrogram."""

from msgspec.structs import replace

from reportgen import wording
from reportgen.render import plots
from reportgen.render.charts import figure
from reportgen.render.document import Figure
from reportgen.render.drawing import WIDTH, Drawing, exact, fit, linear, number_ticks, series, text_width
from reportgen.report.charts import Line, Plot
from reportgen.report.clusters import Curves, Hierarchy, Map

_LEAF = 12  # pixels from one leaf to the next


def map_figure(chart: Map) -> Figure:
    shares = [f" ({wording.percent(share)} of the variance)" for share in chart.explained] or ["", ""]
    points = Plot(
        title="The clusters on the first two principal components" if chart.explained else "The clusters",
        x=chart.x + shares[0],
        y=chart.y + shares[1],
        grids=[replace(grid, name=f"Cluster {number}") for number, grid in enumerate(chart.grids, 1)],
    )
    frame = plots.axes(points, height=220)
    drawing = plots.marked(frame, points)
    for number, centre in enumerate(chart.centers, 1):
        if centre:
            for style in ("halo", "ink"):
                drawing.text(str(number), frame.x(centre[0]), frame.y(centre[1]) + 5, f"middle bold {style}")
    note = f"Numbers mark the centres. {plots.caveat(points)}"
    if chart.explained:
        first, second = (wording.names(names) for names in chart.loaded_by)
        note += f" Component 1 is mostly {first}; component 2 is mostly {second}."
    return Figure(drawing.svg(), points.title, note)


def curve_figures(curves: Curves, k: int, method: str) -> list[Figure]:
    def curve(title: str, axis: str, ks: list[int], values: list[float], note: str) -> Figure:
        chosen = Line(x=[k, k], y=[min(0, *values), max(0.1, *values)], reference=True)
        lines = [Line(x=list(map(float, ks)), y=values), chosen]
        return figure(Plot(title=title, x="Clusters", y=axis, lines=lines), note)

    spread = "squared distances" if method == "k-means" else "distances"
    return [
        curve(
            "Silhouette by number of clusters",
            "Mean silhouette",
            curves.k[1:],
            [width or 0 for width in curves.silhouette[1:]],
            "Higher is better. The dashed line marks the number of clusters in this report.",
        ),
        curve(
            "Elbow: spread left within clusters",
            "Share of the spread left",
            curves.k,
            [cost / curves.cost[0] for cost in curves.cost],
            f"The sum of {spread} to the centres. Past the elbow, at {curves.elbow}, another cluster gains less.",
        ),
    ]


def dendrogram_figure(tree: Hierarchy) -> Figure:
    """The leaves run down the side. A branch has the colour of the cluster that it matches best."""
    leaves, title = len(tree.leaf_rows), f"Dendrogram, {linkage_name(tree)} linkage"
    is_grouped = sum(tree.leaf_rows) > leaves
    names = [f"{rows:,}" for rows in tree.leaf_rows] if is_grouped else [fit(name, 120) for name in tree.leaf_names]
    drawing, pitch = Drawing(title), _LEAF if names else _LEAF / 2
    left, bottom = max(map(text_width, names), default=0) + 6, pitch * (leaves + 1)
    x = linear(0, max(tree.heights), left, WIDTH - 10)
    for leaf, name in enumerate(names, 1):
        drawing.text(name, left - 4, pitch * leaf + 4, "end")
    colours = [series(tree.matches[group]) for group in tree.leaf_groups]
    nodes = [(left, pitch * (leaf + 1), colours[leaf], rows) for leaf, rows in enumerate(tree.leaf_rows)]
    for pair, height in zip(tree.merges, tree.heights, strict=True):
        (_, y1, colour1, rows1), (_, y2, colour2, rows2) = branches = [nodes[branch] for branch in pair]
        for start, y, colour, _ in branches:
            drawing.line(f"stroke {colour}", (start, y), (x(height), y))
        colour = colour1 if colour1 == colour2 else "grey"
        drawing.line(f"stroke {colour}", (x(height), y1), (x(height), y2))
        drawing.tip(x(height), (y1 + y2) / 2, f"Joins {rows1:,} and {rows2:,} rows", f"Height: {exact(height)}")
        nodes.append((x(height), (y1 + y2) / 2, colour, rows1 + rows2))
    drawing.line("tick", (left, bottom), (WIDTH - 6, bottom))
    drawing.x_axis([(x(value), label) for value, label in number_ticks(0, max(tree.heights))], bottom, "Merge height")
    note = "Each leaf is one row."
    if is_grouped:
        note = f"Only the last {leaves - 1} merges are drawn, beside each branch's number of rows."
    if tree.cut is not None:
        drawing.line("line dashed ink-line o6", (x(tree.cut), 0), (x(tree.cut), bottom))
        note += " The dashed line is the cut."
    return Figure(drawing.svg(), title, note)


def linkage_name(tree: Hierarchy) -> str:
    return "Ward" if tree.linkage == "ward" else tree.linkage
