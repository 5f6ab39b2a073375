"""Histograms, box plots and bars."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from reportgen import wording
from reportgen.render.drawing import (
    WIDTH,
    Drawing,
    Scale,
    Ticks,
    exact,
    exact_share,
    linear,
    number_ticks,
    series,
    text_width,
    tick_labels,
)
from reportgen.report.charts import Bars, Box, Boxes, Distribution, Histogram

BOX_KEY = "A box spans the middle half of the values, with a line at the median; dots beyond its whiskers are outliers."
_RIGHT = WIDTH - 10


def distribution(chart: Distribution, box: Box | None = None, counted: str = "Rows", room: float = WIDTH) -> str:
    """With a box, which is drawn under the bars on the same axis."""
    bins, overlaid = chart.histograms[0], len(chart.histograms) > 1
    heights = [
        [count / max(sum(histogram.counts), 1) if overlaid else count for count in histogram.counts]
        for histogram in chart.histograms
    ]
    tallest = max(map(max, heights)) or 1
    ticks = number_ticks(0, tallest, 5, whole=not overlaid)
    ticks = [(share, wording.percent(share)) for share, _ in ticks] if overlaid else ticks
    tails = {0} if bins.open_low else set()
    tails |= {len(bins.counts) - 1} if bins.open_high else set()
    drawing = Drawing(chart.title, width=room)
    top = _captions(drawing, chart, counted) + 8
    left, right, floor = max(text_width(label) for _, label in ticks) + 10, room - 10, top + 96
    axis = floor + (30 if box else 0)
    y, width = linear(0, tallest, floor, top), (right - left) / len(bins.counts)
    drawing.y_axis([(y(value), label) for value, label in ticks], left)
    for number, values in enumerate(heights if overlaid else ()):
        steps = [(left + (place + side) * width, y(value)) for place, value in enumerate(values) for side in (0, 1)]
        for style in ("fill o2", "stroke"):
            drawing.line(f"{style} {series(number)}", (left, floor), *steps, (right, floor))
    gap = max(width * 0.2 * bins.whole, min(1, width / 5))  # whole numbers stand apart, and ranges touch
    for position, value in enumerate(() if overlaid else heights[0]):
        colour = "s1" if position in chart.highlight else "grey" if position in tails else "s0"
        if value:  # the rarest bin must still show
            start = left + position * width + gap / 2
            drawing.rect(f"fill {colour}", start, floor, width - gap, min(y(value) - floor, -1.5))
    drawing.tips_along = "x"
    totals = [max(sum(histogram.counts), 1) for histogram in chart.histograms]
    names = chart.names if overlaid else [counted]
    for position, span in enumerate(bin_names(bins)):
        counts = [histogram.counts[position] for histogram in chart.histograms]
        lines = [
            f"{name}: {count:,} ({wording.percent(count / total)})"
            for name, count, total in zip(names, counts, totals, strict=False)
        ]
        drawing.tip(left + (position + 0.5) * width, y(max(values[position] for values in heights)), span, *lines)
    drawing.x_axis([(left + place * width, label) for place, label in _bin_ticks(bins)], axis, chart.axis)
    if box:
        drawing.line("tick", (left, axis), (right, axis))
        _box(drawing, box, lambda value: left + _place(bins, value) * width, floor + 15)
        drawing.area_tip(left, floor + 3, right - left, 24, *_box_values(box))
    return drawing.svg()


def _captions(drawing: Drawing, chart: Distribution, counted: str) -> float:
    """What the heights are, and how far the bars at the ends reach. Gives the height that these take."""
    bins, y = chart.histograms[0], 11.0
    if len(chart.histograms) > 1 and drawing.width == WIDTH:  # a narrower one shares a legend
        y = drawing.legend(chart.names) + 7
    drawing.text(counted if len(chart.histograms) == 1 else "Share", 0, y, "ink")
    tails = [("first bar: the rest, down to", bins.edges[0])] if bins.open_low else []
    tails += [("last bar: the rest, up to", bins.edges[-1])] if bins.open_high else []
    for line, (words, edge) in enumerate(tails):
        reach = wording.number(edge, spread=bins.edges[2] - bins.edges[1])
        drawing.text(f"{words} {reach}", _RIGHT, y + 13 * line, "end")
    return y + 13 * (len(tails) > 1) + 4


def boxes(chart: Boxes) -> str:
    drawing = Drawing(chart.title)
    left, tops = drawing.rows(chart.labels, 0, 14)
    low, high = _drawn_range(chart)
    whole = high - low >= 2 and all(box.min % 1 == 0 and box.max % 1 == 0 for box in chart.boxes)
    margin = (high / 40 - low / 40) or abs(high) / 10 or 1
    x = linear(low - margin, high + margin, left, _RIGHT)
    ticks = [(x(value), label) for value, label in number_ticks(low - margin, high + margin, 5, whole=whole)]
    for position, _ in ticks:
        drawing.line("rule", (position, 0), (position, drawing.height))
    drawing.x_axis(ticks, drawing.height, chart.axis)
    for label, box, top in zip(chart.labels, chart.boxes, tops, strict=True):
        _box(drawing, box, x, top + 7)
        drawing.tip(x(box.median), top + 7, label, *_box_values(box))
    return drawing.svg()


def _box_values(box: Box) -> list[str]:
    values = (box.min, box.q1, box.median, box.q3, box.max)
    least, q1, median, q3, most = (exact(value, box.q3 - box.q1) for value in values)
    return [f"Median: {median}", f"Middle half: {q1} to {q3}", f"All: {least} to {most}"]


def clipped_outliers(chart: Boxes) -> str:
    low, high = _drawn_range(chart)
    least, most = min(box.min for box in chart.boxes), max(box.max for box in chart.boxes)
    ends = [f"down to {exact(least)}"] if least < low else []
    ends += [f"up to {exact(most)}"] if most > high else []
    return f"Outliers beyond the axis, {' and '.join(ends)}, are drawn at its edge." if ends else ""


def _drawn_range(chart: Boxes) -> tuple[float, float]:
    low, high = min(box.lower_whisker for box in chart.boxes), max(box.upper_whisker for box in chart.boxes)
    reach = (high - low) * 0.6 or float("inf")  # outliers further out than this sit at the border
    least, most = min(box.min for box in chart.boxes), max(box.max for box in chart.boxes)
    return max(least, low - reach), min(most, high + reach)


def bars(chart: Bars, interval: str = "95% interval") -> str:
    spell = wording.percent if chart.unit == "share" else wording.number
    precise = exact_share if chart.unit == "share" else exact
    drawing, groups = Drawing(chart.title), [chart.values, *filter(None, [chart.second])]
    top, thickness = (drawing.legend(chart.names), 12) if chart.second else (0, 13)
    left, tops = drawing.rows(chart.labels, top, thickness * len(groups))
    ends = [0, *chart.values, *chart.second, *(end for both in chart.intervals for end in both)]
    x = linear(min(ends), max(ends), left, _RIGHT - max(text_width(spell(end)) for end in ends))
    for row, label in enumerate(chart.labels):
        drawing.line("tick", (x(0), tops[row] - 3.5), (x(0), tops[row] + thickness * len(groups) + 3.5))
        for number, values in enumerate(groups):
            y, value = tops[row] + (number + 0.5) * thickness, values[row]
            colour = "s1" if row in chart.highlight and not chart.second else series(number)
            length = x(value) - x(0)
            drawing.rect(f"fill {colour}", x(0), y - thickness / 2, max(length, 1) if value > 0 else length, thickness)
            low, high = chart.intervals[row] if chart.intervals and not number else (value, value)
            if low < high:
                drawing.line("stroke ink-line", (x(low), y), (x(high), y))
            drawing.text(spell(value), x(max(high, value, 0)) + 5, y + 4)
            name = f"{chart.names[number]}: " if chart.second and chart.names else ""
            span = f"{interval}: {precise(low)} to {precise(high)}" if low < high else ""
            drawing.tip(x(value), y, label, name + precise(value), span)
    return drawing.svg()


def spark(heights: Sequence[float], description: str) -> str:
    """The outline of a distribution, for one row of a table. tips.js knows this pitch."""
    drawing, pitch, tallest = Drawing(description, 24, 120), min(120 / len(heights), 20), max(heights) or 1
    for position, height in enumerate(heights):
        if height:
            drawing.rect("fill s0", position * pitch, 24, pitch * 0.85, -max(23 * height / tallest, 1))
    return drawing.svg()


def _box(drawing: Drawing, box: Box, x: Scale, y: float) -> None:
    for style in ("fill s0 o3", "stroke s0"):
        drawing.rect(style, x(box.q1), y - 6, x(box.q3) - x(box.q1), 12)
    for whisker, hinge in ((box.lower_whisker, box.q1), (box.upper_whisker, box.q3)):
        drawing.line("stroke s0", (x(whisker), y - 4), (x(whisker), y + 4), (x(whisker), y), (x(hinge), y))
    drawing.line("line ink-line", (x(box.median), y - 6), (x(box.median), y + 6))
    for style, values in (("dot r0 s0 o7", box.beyond), ("dot r0 s1", box.far)):
        for position in sorted({round(x(value)) for value in values}):
            drawing.dot(style, position, y)


def _place(bins: Histogram, value: float) -> float:
    """A value's position in bins from the left."""
    value += 0.5 * bins.whole
    position = min(max(bisect_right(bins.edges, value) - 1, 0), len(bins.counts) - 1)
    return linear(bins.edges[position], bins.edges[position + 1], position, position + 1)(value)


def bin_names(bins: Histogram) -> list[str]:
    if bins.labels:
        return bins.labels
    step = min(high - low for low, high in pairwise(bins.edges))
    edges = [exact(edge, step) for edge in bins.edges]
    names = [low if bins.whole else f"{low} to <{high}" for low, high in pairwise(edges)]
    if bins.open_low:
        names[0] = f"{edges[0]} to <{edges[1]}"
    if bins.open_high or not bins.whole:
        names[-1] = f"{edges[-2]} to {edges[-1]}"
    return names


def _bin_ticks(bins: Histogram) -> Ticks:
    if bins.labels:
        return [(position + 0.5, label) for position, label in enumerate(bins.labels)]
    inner = bins.edges[bins.open_low : len(bins.edges) - bins.open_high]
    if bins.whole:
        inner = inner[:-1]
    if len(inner) > 12:
        ticks = number_ticks(inner[0], inner[-1], 8, whole=bins.whole)
    else:
        ticks = list(zip(inner, tick_labels(inner, inner[1] - inner[0] if len(inner) > 1 else 1), strict=True))
    return [(_place(bins, value), label) for value, label in ticks]
