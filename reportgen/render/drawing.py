"""A few marks that become SVG. Their colours come from classes, which marks.css defines for each format."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import Literal
from unicodedata import east_asian_width, normalize

from reportgen import wording
from reportgen.axes import periods, round_edges, round_step
from reportgen.render.theme import SERIES

WIDTH = 335  # a phone stretches this by a tenth, which makes the text 12 px
# The reader's font is not known, so room is kept for the widest in common use: these are DejaVu Sans's pixels,
# rounded up. In a font that is wider still, a label runs into the margin of its figure.
_LETTERS_BY_WIDTH = {
    3.5: " ',.Iijl",
    4.5: "!()-/:;[\\]frt|",
    6.5: '"*?JL_`cksvxyz–',
    7.0: "$0123456789FTabdeghnopqu{}",
    8.0: "ABCEKPRSVXYZ",
    9.5: "#&+<=>DGHMNOQU^w~−±×≈≤≥",
    11.5: "%@Wm…—æœжфшщыю",
}
_WIDTHS = {letter: width for width, letters in _LETTERS_BY_WIDTH.items() for letter in letters}
_OTHER_SMALL, _OTHER_CAPITAL, _IDEOGRAPH_OR_EMOJI = 8.0, 12.5, 14.0
_WIDEST_BESIDE = 155  # longer labels stand above their bars
LINE = 16  # of text
LONGEST_TIP = 300  # characters
Scale = Callable[[float], float]
Ticks = list[tuple[float, str]]


class Shortened(str):
    """A label that was cut to fit, and remembers what it was."""

    whole: str


class Drawing:
    def __init__(self, description: str, height: float = 0, width: float = WIDTH) -> None:
        self.description, self.width, self.height = description, round(width), height
        self.paths: dict[str, list[str]] = defaultdict(list)  # one element for each style keeps pages small
        self.texts: list[str] = []
        self.tips_along: Literal["x", "y", "xy"] = "xy"  # the directions in which a pointer finds the nearest tip
        self._tips: list[tuple[int, ...]] = []
        self._lines: dict[str, int] = {}  # tips share their lines, which keeps pages small

    def rect(self, style: str, x: float, y: float, width: float, height: float) -> None:
        self.paths[style].append(f"M{x:.4g} {y:.4g}h{width:.4g}v{height:.4g}h{-width:.4g}z")

    def line(self, style: str, *points: tuple[float, float]) -> None:
        self.paths[style].append("M" + " ".join(f"{x:.4g} {y:.4g}" for x, y in points))

    def dot(self, style: str, x: float, y: float) -> None:
        self.paths[style].append(f"M{x:.4g} {y:.4g}h.01")

    def text(self, text: str, x: float, y: float, style: str = "", turn: int = 0) -> None:
        place = f'transform="translate({x:.0f} {y:.0f})rotate({turn})"' if turn else f'x="{x:.0f}" y="{y:.0f}"'
        place += f' class="{style}"' if style else ""
        place += f' data-tip="{escape(text.whole)}"' if isinstance(text, Shortened) else ""
        self.texts.append(f"<text {place}>{escape(wording.visible(text))}</text>")

    def tip(self, x: float, y: float, *lines: str) -> None:
        """The exact values of the mark at this place, which a page shows on hover, focus and tap."""
        numbers = [self._lines.setdefault(line, len(self._lines)) for line in lines if line]
        self._tips.append((round(x), round(y), *numbers))

    def area_tip(self, x: float, y: float, width: float, height: float, *lines: str) -> None:
        """Within this area, a pointer finds these lines instead of the nearest mark's."""
        area = f'x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}"'
        told = "&#10;".join(escape(wording.visible(line)) for line in lines)
        self.texts.append(f'<rect {area} fill="none" pointer-events="all" data-tip="{told}"/>')

    def x_axis(self, ticks: Ticks, y: float, title: str) -> None:
        """Ticks are positions with their labels. Labels that would touch are thinned out."""
        gap = min((right[0] - left[0] for left, right in pairwise(ticks)), default=self.width)
        every = int((max((text_width(label) for _, label in ticks), default=0) + 7) // max(gap, 1)) + 1
        free = 0.0
        for x, label in ticks[::every]:
            half = text_width(label) / 2
            centre = min(max(x, half), self.width - half)
            if centre - half >= free:  # a label that was moved in from the border may touch its neighbour
                self.line("tick", (x, y), (x, y + 4))
                self.text(label, centre, y + 16, "middle")
                free = centre + half + 3
        if title:
            self.text(fit(title, self.width - 6), self.width - 6, y + 32, "end ink")
        self.height = y + (38 if title else 22)

    def y_axis(self, ticks: Ticks, left: float) -> None:
        for y, label in ticks:
            self.line("rule", (left, y), (self.width - 6, y))
            self.text(label, left - 5, y + 4, "end")

    def legend(self, names: Sequence[str], styles: Sequence[str] = ()) -> float:
        """At the top, on as many lines as it needs. Gives the height that it takes."""
        x, y = 0.0, 11
        for position, name in enumerate(names):
            label = fit(name, self.width - 14)
            if x + text_width(label) + 14 > self.width:
                x, y = 0, y + LINE
            self.rect(styles[position] if styles else f"fill {series(position)}", x, y - 9, 10, 10)
            self.text(label, x + 14, y, "ink")
            x += text_width(label) + 24
        return y + 9 if names else 0

    def rows(self, labels: Sequence[str], top: float, thickness: float) -> tuple[float, list[float]]:
        """Label a row for each bar or box. Gives where the marks may begin, and the top of each."""
        labels = [fit(label, self.width - 6) for label in labels]
        widest = max(map(text_width, labels), default=0)
        is_beside = widest <= _WIDEST_BESIDE
        pitch = thickness + 7 + (0 if is_beside else LINE)
        tops = [top + pitch * (row + 1) - thickness - 3 for row in range(len(labels))]
        for label, y in zip(labels, tops, strict=True):
            if is_beside:
                self.text(label, widest + 1, y + thickness / 2 + 4, "end ink")
            else:
                self.text(label, 5, y - 5, "ink")
        self.tips_along, self.height = "y", top + pitch * len(labels) + 2
        return widest + 8 if is_beside else 1, tops

    def svg(self) -> str:
        size = f'viewBox="0 0 {self.width} {self.height:.0f}" width="{self.width}" height="{self.height:.0f}"'
        about = f'role="img" aria-label="{escape(wording.visible(self.description))}"{self._tips_attribute()}'
        paths = "".join(f'<path class="{style}" d="{"".join(steps)}"/>' for style, steps in self.paths.items())
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="marks" {size} {about}>{paths}{"".join(self.texts)}</svg>'
        )

    def _tips_attribute(self) -> str:
        if not self._tips:
            return ""
        lines = [wording.visible(wording.shorten(line, LONGEST_TIP)) for line in self._lines]
        tips = json.dumps([self.tips_along, lines, self._tips], ensure_ascii=False, separators=(",", ":"))
        return " data-tips='" + escape(tips, quote=False).replace("'", "&#39;") + "'"


def series(position: int) -> str:
    return SERIES[position % len(SERIES)]


def linear(low: float, high: float, start: float, stop: float) -> Scale:
    """Values beyond the range are drawn at its border."""
    span = high / 2 - low / 2 or 1
    return lambda value: start + (min(max(value, low), high) / 2 - low / 2) / span * (stop - start)


def number_ticks(low: float, high: float, most: int = 6, *, whole: bool = False) -> Ticks:
    step = max(round_step(high / most - low / most or abs(high) or 1), whole)
    values = [value for value in round_edges(low, high, step) if low <= value <= high]
    return list(zip(values, tick_labels(values, step), strict=True))


def tick_labels(values: list[float], step: float) -> list[str]:
    largest = max(map(abs, values), default=0)
    for unit, suffix in ((1e12, "tn"), (1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if max(unit, 1e4) <= largest < unit * 1e4 and step >= unit / 10:
            return [wording.number(value / unit, 5) + suffix if value else "0" for value in values]
    return [wording.number(value, 4, spread=step, grouped=largest >= 1e4) for value in values]


@lru_cache(4096)  # round edges recur
def exact(value: float, spread: float | None = None) -> str:
    """For a tip. Four digits may be a year, which takes no separator."""
    return wording.number(value, 5, spread=spread, grouped=abs(value) >= 1e4)


def exact_share(share: float) -> str:
    return wording.number(share * 100, 4) + "%" if not 0.9999 < share < 1 else ">99.99%"


def time_ticks(low: float, high: float) -> Ticks:
    return [(edge, label) for edge, label in zip(*periods(low, high, 7), strict=False) if low <= edge <= high]


@lru_cache(4096)
def text_width(text: str) -> float:
    return sum(_WIDTHS.get(letter) or _other_width(letter) for letter in text)


def _other_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return _IDEOGRAPH_OR_EMOJI
    unaccented = normalize("NFD", letter)[0]
    return _WIDTHS.get(unaccented, _OTHER_CAPITAL if letter.isupper() else _OTHER_SMALL)


def fit(text: str, width: float) -> str:
    text = whole = wording.visible(wording.shorten(text, LONGEST_TIP))
    while (needed := text_width(text)) > width and len(text) > 2:
        text = wording.shorten(text, max(2, min(len(text) - 1, int(len(text) * width / needed))))
    if text == whole:
        return text
    shortened = Shortened(text)
    shortened.whole = whole
    return shortened
