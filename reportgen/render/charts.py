"""Any saved chart as a figure, and heatmaps."""

from reportgen import wording
from reportgen.render import distributions, plots
from reportgen.render.document import Figure
from reportgen.render.drawing import Drawing, fit, text_width
from reportgen.report.charts import Bars, Boxes, Chart, Distribution, Matrix, Plot


def figure(chart: Chart, note: str = "") -> Figure:
    """Whatever the note, the figure says what it clips."""
    caveat = ""
    match chart:
        case Bars():
            svg = distributions.bars(chart)
            note = note or ("Lines are 95% intervals." if chart.intervals else "")
        case Boxes():
            svg, caveat = distributions.boxes(chart), distributions.clipped_outliers(chart)
        case Distribution():
            svg = distributions.distribution(chart)
        case Plot():
            svg, caveat = plots.plot(chart), plots.caveat(chart)
    return Figure(svg, chart.title, f"{note} {caveat}".strip())


def heatmap(matrix: Matrix, description: str, width: float) -> str:
    """A staircase: each name ends its row and heads its column, so none is turned on its side."""
    count, drawing = len(matrix.columns), Drawing(description, width=width)
    margin = min(max(map(text_width, matrix.columns[count // 2 :])) + 6, width / 3)
    across = min(48, (width - margin) / (count - 1))
    down = min(max(across, 15), 24)
    for row, name in enumerate(matrix.columns):
        y = (row + 0.5) * down
        drawing.text(fit(name, width - row * across - 4), row * across + 3, y + 4, "ink")
        for column, value in enumerate(matrix.values[row][:row]):
            x = (column + 0.5) * across
            drawing.tip(x, y, wording.fixed(value), name, matrix.columns[column])
            if value is not None:
                drawing.rect(_heat(value), x - across / 2, y - down / 2, across - 1, down - 1)
            if across >= 36 or value is None:
                drawing.text(wording.fixed(value), x, y + 4, "middle ink")
    bottom = count * down + 10
    drawing.text("opposed, −1", 72, bottom + 10, "end")
    for step in range(9):
        drawing.rect(_heat(step / 4 - 1), 78 + step * 16, bottom, 16, 12)
    drawing.text("1, in step", 228, bottom + 10)
    drawing.height = bottom + 16
    return drawing.svg()


def _heat(value: float) -> str:
    level = round(abs(value) * 8)
    return f"fill {'s0' if value > 0 else 's1'} o{level}" if level else "fill grey o1"
