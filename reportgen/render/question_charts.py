"""Charts of a survey's questions, whose labels may be whole sentences."""

import math

from reportgen.render.distributions import bars
from reportgen.render.drawing import WIDTH, Drawing, exact_share, linear
from reportgen.report.charts import Bars
from reportgen.report.questions import Ratings, Ticks

_BAR = 13
_TOTAL = 40  # room for the share at each end of a bar


def tick_bars(chart: Ticks) -> str:
    labels, shares = zip(*sorted(zip(chart.labels, chart.shares, strict=True), key=lambda item: -item[1]), strict=True)
    return bars(Bars(title=chart.title, labels=list(labels), values=list(shares), unit="share"))


def diverging_bars(chart: Ratings) -> str:
    """They spread out from the middle of the scale. The best rated comes first."""
    drawing, styles = Drawing(chart.title), [_style(step, chart) for step in range(len(chart.steps))]
    below, above = math.floor(chart.turning_point), math.ceil(chart.turning_point)
    starts = [-sum(shares[:below]) - sum(shares[below:above]) / 2 for shares in chart.shares]
    ranked = sorted(zip(starts, chart.labels, chart.shares, strict=True), key=lambda item: -item[0])
    left, tops = drawing.rows([label for _, label, _ in ranked], drawing.legend(chart.steps, styles), _BAR)
    place = linear(min(starts), max(starts) + 1, left + _TOTAL, WIDTH - _TOTAL)
    for (edge, label, shares), y in zip(ranked, tops, strict=True):
        answers = (f"{step}: {exact_share(share)}" for step, share in zip(chart.steps, shares, strict=True))
        drawing.tip(place(0), y + _BAR / 2, label, *answers)
        drawing.text(_whole_percent(sum(shares[:below])), place(edge) - 4, y + 10, "end")
        for share, style in zip(shares, styles, strict=True):
            if share:
                drawing.rect(style, place(edge), y, max(place(edge + share) - place(edge) - 0.6, 0.4), _BAR)
            edge += share
        drawing.text(_whole_percent(sum(shares[above:])), place(edge) + 4, y + 10)
        drawing.line("stroke ink-line", (place(0), y - 2), (place(0), y + _BAR + 2))
    return drawing.svg()


def _whole_percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= round(share, 9) < 1 else f"{share:.0%}"


def _style(step: int, chart: Ratings) -> str:
    """The further from the middle, the deeper the colour."""
    distance = step + 0.5 - chart.turning_point
    if not distance:
        return "fill grey o6"
    furthest = max(chart.turning_point, len(chart.steps) - chart.turning_point) - 0.5
    return f"fill {'s0' if distance > 0 else 's1'} o{round(2 + 7 * abs(distance) / furthest)}"
