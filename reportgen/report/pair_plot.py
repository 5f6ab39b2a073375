"""A few numeric variables against each other, with the rows in groups."""

from msgspec import Struct

from reportgen.report.charts import Grid


class PairPlot(Struct, kw_only=True):
    columns: list[str]
    groups: list[str]
    ranges: list[tuple[float, float]]  # of each column; rows beyond are counted at the border
    histograms: list[list[list[int]]]  # column, then group, then equal bins over the column's range
    panels: list[list[list[Grid]]]  # the column along y, then each earlier column along x, then group
    rows: int
