"""Missing values, associations, collinearity, and time and place."""

import math
from collections.abc import Sequence

from reportgen import wording
from reportgen.render.charts import figure, heatmap
from reportgen.render.distributions import BOX_KEY
from reportgen.render.document import Block, Cell, Figure, Gallery, Heading, Section, Table, Text
from reportgen.render.drawing import WIDTH
from reportgen.report.charts import Bars, Boxes, Chart, Matrix
from reportgen.report.profile import Associations, Profile

_WIDE = 780
_MOST_BARS = 20
_MOST_FACTORS = 30
_LEFT_OUT = "A pair is not listed if much of its value comes from having few rows, or rare levels."
_MEASURES = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "cramers_v": "Cramér's V",
    "correlation_ratio": "Correlation ratio",
}


def missing_values(profile: Profile) -> Section | None:
    lacking = sorted((variable for variable in profile.variables if variable.missing), key=lambda v: -v.missing)
    if not lacking:
        return None
    data, shown = profile.dataset, lacking[:_MOST_BARS]
    chart = Bars(
        title="Share missing" + (f": the {len(shown)} emptiest variables" if len(shown) < len(lacking) else ""),
        labels=[variable.name for variable in shown],
        values=[variable.missing_share for variable in shown],
        unit="share",
    )
    patterns = [
        [
            wording.listing([wording.shorten(name, 40) for name in pattern.columns], 6) or "Nothing: complete rows",
            f"{pattern.rows:,}",
            wording.percent(pattern.rows / data.rows),
        ]
        for pattern in profile.missing_patterns
    ]
    lead = (
        f"{wording.plural(data.missing_cells, 'cell is', 'cells are')} missing, in {len(lacking):,} of "
        f"{wording.plural(data.columns, 'variable')}."
    )
    table = Table(["Missing together", "Rows", "Share"], patterns, "The commonest patterns")
    return Section("missing", "Missing values", [Text(lead), Gallery([figure(chart), table])])


def associations(profile: Profile) -> Section | None:
    found = profile.associations
    if len(found.heatmap.columns) < 2:
        return None
    title = "How strongly each pair goes together"
    note = (
        "Each name ends a row and heads a column. The stronger the colour, the stronger the link. Two categories are "
        "measured by Cramér's V, a category and a number by the correlation ratio, and two numbers by Pearson "
        "correlation, or by Spearman where that is over 0.1 stronger."
    )
    if any(value is None for position, row in enumerate(found.heatmap.values) for value in row[:position]):
        note += " A dash marks a pair that shares too few rows, or does not vary on them."
    if len(found.heatmap.columns) < len(found.pearson.columns) + len(found.cramers_v.columns):
        note += f" Shown are the {len(found.heatmap.columns)} variables with the strongest associations."
    wide, narrow = (heatmap(_heatmap(found), title, width) for width in (_WIDE, WIDTH))
    blocks: list[Block] = [Figure(wide, title, note, wide=True, narrow=narrow)]
    if found.pairs:
        rows: list[list[str | Cell]] = [
            [
                *(wording.shorten(name) for name in pair.columns),
                _MEASURES[pair.measure],
                Cell(wording.fixed(pair.value), bar=abs(pair.value)),
                f"{pair.rows:,}",
            ]
            for pair in sorted(found.pairs, key=lambda pair: -abs(pair.value))
        ]
        blocks.append(Table(["Variable", "With", "Measure", "Value", "Rows"], rows, "The strongest pairs", 3))
        blocks += [Text(_LEFT_OUT, "note")] if found.closest else []
    if found.plots:
        blocks += [Heading("A closer look"), *_gallery(found.plots)]
    return Section("associations", "Associations", blocks)


def _heatmap(found: Associations) -> Matrix:
    """Early reports saved Pearson's r here, even for a pair that they listed by Spearman's."""
    names = found.heatmap.columns
    listed = {pair.columns[::way]: pair.value for pair in found.pairs for way in (1, -1)}
    values = [
        [listed.get((first, second), value) for second, value in zip(names, row, strict=True)]
        for first, row in zip(names, found.heatmap.values, strict=True)
    ]
    return Matrix(names, values)


def collinearity(profile: Profile) -> Section | None:
    found = profile.associations
    if len(found.pearson.columns) < 2:
        return None
    blocks: list[Block] = []
    if found.vif:
        factors = sorted(((name, vif or math.inf) for name, vif in found.vif.items()), key=lambda item: -item[1])
        rows: list[list[str | Cell]] = [
            [
                wording.shorten(name),
                wording.fixed(vif) if vif < 1000 else wording.number(vif) if vif < math.inf else "infinite",
                Cell(wording.percent(1 - 1 / vif), bar=1 - 1 / vif),
            ]
            for name, vif in factors[:_MOST_FACTORS]
        ]
        lead = (
            f"How far each numeric variable repeats the others, on {wording.plural(found.vif_rows, 'row')}. "
            "From a VIF of about 10, a linear model cannot tell its effect from theirs."
        )
        title = f"The {len(rows)} highest of {len(factors):,}" if len(rows) < len(factors) else ""
        blocks += [Text(lead), Table(["Variable", "VIF", "Explained by the others"], rows, title)]
    blocks += [Text(found.vif_note, "note" if blocks else "plain")] if found.vif_note else []
    return Section("collinearity", "Multicollinearity", blocks)


def time_and_place(profile: Profile) -> Section | None:
    if not profile.time_and_place:
        return None
    return Section("time-and-place", "Time and place", _gallery(profile.time_and_place))


def _gallery(charts: Sequence[Chart]) -> list[Block]:
    key = [Text(BOX_KEY)] if any(isinstance(chart, Boxes) for chart in charts) else []
    return [*key, Gallery([figure(chart) for chart in charts])]
