"""Columns with several peaks, and the category that tells the peaks apart."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen import wording
from reportgen.analyse.pair_charts import SMALLEST_GROUP
from reportgen.facts.purpose import is_study
from reportgen.facts.suspects import screened
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, as_option, roughly, short_name
from reportgen.findings.registry import rule
from reportgen.report.charts import Distribution
from reportgen.report.findings import Fix
from reportgen.stats.bins import bin_counts, histogram
from reportgen.stats.linear import correlation
from reportgen.stats.value_counts import ValueCounts
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_FEWEST_ROWS = 50
_FEWEST_LEVELS = 15
_BINS = 96
_DIP = 0.7  # the most that a valley may reach of the lower peak beside it
_SMALLEST_MODE = 0.1
_SURE, _SURE_IF_EXPLAINED = 3.8, 2.0  # standard errors between that peak and the valley
_EXPLAINS = 0.5  # of the variance in which peak a row is under
_MOST_EXPLAINED = 50


class _Modes(Struct):
    column: Column
    peaks: list[float]
    valleys: list[float]
    certainty: float


class Peaks(Evidence, kw_only=True):
    kind = "multimodal"
    raised_when = (
        f"A valley is at most {percent(_DIP)} as high as the peaks beside it, each with {percent(_SMALLEST_MODE)} of "
        f"the rows, and {_SURE} standard errors below them, or {_SURE_IF_EXPLAINED:g} where a category tells the peaks "
        "apart. Dates, coordinates, drifting series and working tables are exempt. Low."
    )
    yields_to = ("count_column", "aggregate_rows", "weight_column", "heaping")

    column: Column
    peaks: list[float]
    valleys: list[float]
    explained_by: Column | None

    @property
    def topic(self) -> Hashable:
        return self.explained_by

    def words(self, items: Sequence[Self]) -> Words:
        peaks = wording.listing([roughly(peak, self.peaks[-1] - self.peaks[0]) for peak in self.peaks])
        message = f"{quoted(self.column.name)} has {len(self.peaks)} separate peaks, near {peaks}"
        advice = "Ask whether the table mixes sources, units or kinds of case; --clusters auto may separate them."
        if category := self.explained_by:
            message += f", and {quoted(category.name)} tells them apart"
            advice = f"Describe each group of {quoted(category.name)} separately: {as_option('by', category.name)}."
        if others := [item.column.name for item in items[1:]]:
            how = "in the same way" if category else "into groups too"
            message += f". {wording.names(others, 3)} {agree(others, 'splits', 'split')} {how}"
        return Words(
            headline=f"{short_name(self.column)} falls into {len(self.peaks)} separate groups",
            message=f"{message}.",
            why="The rows are a mix of groups, so an overall mean describes few of them.",
            advice=advice,
        )

    def fixes(self) -> list[Fix]:
        return [fix("split", self.explained_by)] if self.explained_by else []


@rule(Peaks)
def several_peaks(table: Table) -> Iterator[Peaks]:
    if not is_study(table):
        return
    shapes = [_modes(column, one.rest) for column, one in screened(table).items() if not column.meaning.is_position]
    found = [modes for modes in shapes if modes and (modes.certainty >= 3 * _SURE or not _wanders(table, modes))]
    found.sort(key=lambda modes: -round(modes.certainty, 9))
    for modes in found[1:_MOST_EXPLAINED]:
        if modes.certainty < _SURE <= found[0].certainty and _split_alike(table, modes, found[0]):
            modes.certainty = _SURE
    for modes, category in zip(found, _explanations(table, found), strict=True):
        if category or modes.certainty >= _SURE:
            yield Peaks(
                column=modes.column,
                peaks=modes.peaks,
                valleys=modes.valleys,
                explained_by=category,
                severity="low",
                consequence=0.55 if category else 0.4,
                draw=partial(_chart, table, modes.column, category),
            )


def _modes(column: Column, values: ValueCounts) -> _Modes | None:
    if len(values) >= _FEWEST_LEVELS and values.low == 0:  # "none" is a group by itself, and no news
        if 2 * values.counts[0] > values.rows:
            return None
        values = values.without(1)
    if values.rows < _FEWEST_ROWS or len(values) < _FEWEST_LEVELS:
        return None
    low, high = values.at(0.005, 0.995)
    if not 1e-300 < high - low < 1e300:
        return None
    # Bins hold equally many of the values that rounding allows, or they would ripple.
    step = max(values.resolution, (high - low) / 1e9)
    width = step * math.ceil((high - low) / step / _BINS)
    edges = low - step / 2 + width * np.arange((high - low) // width + 2)
    counts = np.diff(values.rows_below(edges)).astype(float)
    if len(counts) < 10:
        return None
    for windows in (7, 14, 24) if values.rows >= 500 else (7, 12):
        reach = max(len(counts) // windows // 2, 1)
        if found := _valleys(counts, reach):
            peaks, valleys, certainty = found
            centres = edges[:-1] + width / 2
            return _Modes(column, centres[peaks].tolist(), centres[valleys].tolist(), certainty)
    return None


def _valleys(counts: np.ndarray, reach: int) -> tuple[list[int], list[int], float] | None:
    """Peaks, the valleys between them, and the certainty of the clearest, from counts in a sliding window."""
    sums = np.convolve(counts, np.ones(2 * reach + 1), "same")
    walls = np.minimum(np.maximum.accumulate(sums), np.maximum.accumulate(sums[::-1])[::-1])
    deep = sums <= _DIP * walls
    if not deep.any():
        return None
    # Favourite answers and repeated rows make counts rougher than chance would, and so make valleys less certain.
    roughness = max(float(np.square(np.diff(counts, 2)).sum() / (6 * counts.sum())), 1)
    certainty = np.where(deep, (walls - sums) / np.sqrt(np.maximum(walls + sums, 1) * roughness), 0)
    below = np.cumsum(counts) / counts.sum()
    certainty[np.minimum(below, 1 - below) < _SMALLEST_MODE] = 0
    if (best := float(certainty.max())) < _SURE_IF_EXPLAINED:
        return None
    valleys: list[int] = []
    for place in np.argsort(-certainty, kind="stable").tolist():
        if certainty[place] < min(best, _SURE):
            break
        if all(_separate(sums, below, *sorted((place, other))) for other in valleys):
            valleys.append(place)
    valleys.sort()
    smooth = np.convolve(sums, np.ones(reach | 1), "same")
    bounds = [0, *valleys, len(sums)]
    return [start + int(smooth[start:stop].argmax()) for start, stop in pairwise(bounds)], valleys, best


def _separate(sums: np.ndarray, below: np.ndarray, left: int, right: int) -> bool:
    between = sums[left : right + 1].max()
    return bool(below[right] - below[left] >= _SMALLEST_MODE and max(sums[left], sums[right]) <= _DIP * between)


def _wanders(table: Table, modes: _Modes) -> bool:
    """A series that moves a little from row to row has a peak wherever it lingered, which says nothing of groups."""
    numbers = table.sample.numbers(modes.column)
    lower = numbers[numbers <= modes.valleys[0]]
    q1, q3 = np.quantile(lower, (0.25, 0.75)) if len(lower) > 1 else (0, 0)
    return bool(q3 > q1 and np.median(np.abs(np.diff(lower))) < 0.3 * (q3 - q1))


def _split_alike(table: Table, modes: _Modes, sure: _Modes) -> bool:
    """A valley that parts the same rows as a sure one in another column is no chance."""
    numbers = table.sample.matrix([modes.column, sure.column])
    sides = numbers[np.isfinite(numbers).all(axis=1)] > [modes.valleys[0], sure.valleys[0]]
    return len(sides) >= _FEWEST_ROWS and correlation(*sides.T) ** 2 >= _EXPLAINS


def _explanations(table: Table, found: list[_Modes]) -> list[Column | None]:
    """The category that best predicts under which peak a row lies, with a small price on each level."""
    categories: list[Column | None] = [None] * len(found)
    if found and table.pairs.categorical:
        tried = found[:_MOST_EXPLAINED]
        if len(tried) < len(found):
            table.journal.limit(f"Categories behind several peaks are sought for {_MOST_EXPLAINED} variables.")
        numbers = table.sample.matrix([modes.column for modes in tried])
        sides = np.array([np.searchsorted(modes.valleys, numbers[:, at]) for at, modes in enumerate(tried)]).T
        ratio = table.pairs.explained(np.where(np.isnan(numbers), np.nan, sides))
        scores = (np.nan_to_num(ratio.adjusted) ** 2 - np.minimum(0.02 * ratio.levels, 0.3)).round(9)
        for at, best in enumerate(scores.argmax(axis=0)):
            category = table.pairs.categorical[best]
            # A category made by cutting the column would explain any chance dip at the cut.
            sound = tried[at].certainty >= _SURE or (
                category.distinct <= 12 and _groups_overlap(numbers[:, at], table.sample.codes(category))
            )
            if scores[best, at] >= _EXPLAINS - 0.04 and sound:
                categories[at] = category
    return categories


def _groups_overlap(numbers: np.ndarray, codes: np.ndarray) -> bool:
    known = np.isfinite(numbers) & (codes >= 0)
    in_order = codes[known][np.lexsort((codes[known], numbers[known]))]
    return int(np.count_nonzero(np.diff(in_order))) > len(np.unique(in_order))


def _chart(table: Table, column: Column, category: Column | None) -> Distribution:
    rest = screened(table)[column].rest.condensed(20_000)
    bins, name = histogram(rest.values, rest.counts), quoted(column.name)
    if not category or category.distinct > 4:
        return Distribution(title=f"Distribution of {name}", axis=column.name, histograms=[bins])
    numbers, codes = table.sample.numbers(column), table.sample.codes(category)
    usable = (numbers >= rest.low) & (numbers <= rest.high)
    groups = {label: np.sort(numbers[usable & (codes == code)]) for code, label in enumerate(category.labels())}
    groups = {label: values for label, values in groups.items() if len(values) >= SMALLEST_GROUP}
    histograms = [
        replace(bins, counts=bin_counts(values, np.ones(len(values), int), bins.edges)) for values in groups.values()
    ]
    title = f"{name} in each group of {quoted(category.name)}"
    return Distribution(title=title, axis=column.name, histograms=histograms or [bins], names=list(groups))
