"""The groups of similar rows."""

from reportgen import wording
from reportgen.render.charts import figure
from reportgen.render.document import Block, Bullets, Cell, Facts, Figure, Gallery, Heading, Section, Table, Text
from reportgen.render.figures.clusters import curve_figures, dendrogram_figure, linkage_name, map_figure
from reportgen.render.figures.pair_plot import pair_plot_figure
from reportgen.render.sections.statistics import Speller
from reportgen.report.clusters import Clusters, Hierarchy, Labels
from reportgen.report.profile import Profile
from reportgen.report.variables import NumberStats, Variable

_MOST_VARIABLES = 20
_SIDE_BY_SIDE = 8  # more columns than this would not fit a printed page
_SLICES = "No gaps lie between these clusters. They divide the rows, but other cuts would do about as well."


def cluster_sections(profile: Profile) -> list[Section]:
    if (clusters := profile.clusters) is None:
        return []
    facts = [
        ("clusters", str(clusters.k)),
        ("separation", clusters.structure),
        ("silhouette", wording.fixed(clusters.silhouette)),
        ("rows fitted", f"{clusters.fitted_rows:,}"),
        ("outlying rows, estimated" if clusters.is_estimated else "outlying rows", f"{clusters.outliers:,}"),
    ]
    blocks: list[Block] = [Facts(facts, prominent=True)]
    blocks += [Text(_SLICES)] if clusters.structure == "none" else []
    charts = [map_figure(clusters.map)] if clusters.map else [figure(clusters.histogram)] if clusters.histogram else []
    blocks += _overview(clusters, charts)
    blocks += [Heading("Centres"), *_centres(clusters, {variable.name: variable for variable in profile.variables})]
    if clusters.pair_plot:
        blocks.append(pair_plot_figure(clusters.pair_plot, "The variables that best tell the clusters apart"))
    blocks += _labels(clusters.labels) if clusters.labels else []
    if clusters.curves:
        blocks += [Heading("How many clusters"), Gallery(curve_figures(clusters.curves, clusters.k, clusters.method))]
    method = Bullets(clusters.notes, "How the clusters were found")
    blocks.append(
        Gallery([method, *_hierarchy(clusters.hierarchy, clusters)], beside=True) if clusters.hierarchy else method
    )
    return [Section("clusters", "Clusters", blocks)]


def _overview(clusters: Clusters, charts: list[Figure]) -> list[Block]:
    total = max(sum(clusters.sizes), 1)
    rows: list[list[str | Cell]] = [
        [
            str(position + 1),
            f"{size:,}",
            Cell(wording.percent(size / total), bar=size / total),
            wording.number(clusters.rmse[position]),
            wording.fixed(clusters.silhouettes[position]),
        ]
        for position, size in enumerate(clusters.sizes)
    ]
    headers = ["Cluster", "Rows, estimated" if clusters.is_estimated else "Rows", "Share", "RMSE", "Silhouette"]
    portraits = [f"Cluster {number}. {text}" for number, text in enumerate(clusters.descriptions, 1)]
    described: list[Block] = [Bullets(portraits, "What sets each apart"), *charts]
    units = "standard deviations" if clusters.scale == "standard" else "the variables' own units"
    note = f"Here RMSE is the typical distance from a row to its centre, in {units}."
    note += f" RMSE, silhouettes and the plots come from {clusters.fitted_scope}."
    return [
        *([Gallery(described, beside=True)] if clusters.k <= _SIDE_BY_SIDE else described),  # more would overrun a page
        Table(headers, rows),
        Text(note, "note"),
    ]


def _plain(mean: float | None) -> str:
    return wording.number(mean, 4)


def _centres(clusters: Clusters, variables: dict[str, Variable]) -> list[Block]:
    telling = sorted(range(len(clusters.columns)), key=lambda at: -clusters.explained[at])[:_MOST_VARIABLES]
    blocks: list[Block] = []
    for start in range(0, clusters.k, _SIDE_BY_SIDE):
        centres = clusters.centers[start : start + _SIDE_BY_SIDE]
        rows: list[list[str | Cell]] = []
        for at in telling:
            means = [clusters.means[at], *(centre[at] if centre else None for centre in centres)]
            variable, share = variables.get(clusters.columns[at]), min(clusters.explained[at], 1)
            stats = variable.stats if variable else None
            spell = Speller(variable, stats).value if variable and isinstance(stats, NumberStats) else _plain
            cells = map(spell, means)
            rows.append([wording.shorten(clusters.columns[at], 40), *cells, Cell(wording.percent(share), bar=share)])
        numbers = [f"Cluster {start + position + 1}" for position in range(len(centres))]
        blocks.append(Table(["Variable", "Overall", *numbers, "Explained"], rows))
    note = (
        f"Means in their own units, over {clusters.counted_scope}. “Explained” is the share of a variable's variance "
        f"that lies between clusters, over {clusters.fitted_scope}."
    )
    if len(telling) < len(clusters.columns):
        note += f" These are the top {len(telling)} of {len(clusters.columns):,}; the JSON report has all."
    return [*blocks, Text(note, "note")]


def _labels(labels: Labels) -> list[Block]:
    target = wording.quoted(labels.column)
    blocks: list[Block] = [
        Heading(f"Clusters against {target}"),
        Text(
            f"With each cluster matched to a different level of {target}, {wording.percent(labels.error)} of "
            f"{labels.scope} are misclassified. {_rand(labels.adjusted_rand)}"
        ),
    ]
    for start in range(0, len(labels.levels), _SIDE_BY_SIDE):
        part = slice(start, start + _SIDE_BY_SIDE)
        rows = [
            [
                str(position + 1),
                wording.shorten(match or wording.UNDEFINED, 30),
                *([f"{rows:,}" for rows in counts[part]] or [wording.UNDEFINED] * len(labels.levels[part])),
            ]
            for position, (match, counts) in enumerate(zip(labels.matches, labels.counts, strict=True))
        ]
        headers = ["Cluster", "Matched to", *(wording.shorten(level, 24) for level in labels.levels[part])]
        blocks.append(Table(headers, rows, text_columns=2))
    return blocks


def _hierarchy(tree: Hierarchy, clusters: Clusters) -> list[Block]:
    sizes = wording.listing([f"{size:,}" for size in sorted(tree.sizes, reverse=True)], 10)
    text = f"Merging the closest rows step by step, with {linkage_name(tree)} linkage, builds this tree."
    if clusters.k > 1:
        text += (
            f" Cut into {clusters.k} branches, of {sizes} rows, it agrees with {clusters.method} on "
            f"{wording.percent(tree.agreement)} of {clusters.fitted_scope}. {_rand(tree.adjusted_rand)}"
        )
    return [Bullets([text], "A second opinion: agglomerative clustering"), dendrogram_figure(tree)]


def _rand(index: float) -> str:
    return f"The adjusted Rand index is {wording.fixed(index)}."
