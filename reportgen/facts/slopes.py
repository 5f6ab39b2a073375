"""The relationship between two variables within each level of a group: screened for all, then fitted for a few."""

from typing import NamedTuple

import numpy as np

from reportgen import wording
from reportgen.facts.dependence import dependence
from reportgen.facts.trial_rows import independent_rows, picked, usual, usual_scope
from reportgen.report.charts import Line, Plot
from reportgen.stats.bands import band_codes, band_labels, quantile_cuts
from reportgen.stats.bins import drawn_range, grid
from reportgen.stats.groups import group_sums, within
from reportgen.stats.linear import standardised
from reportgen.stats.selection import strongest, together
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column, ValueRange
from reportgen.table.scope import Scope
from reportgen.table.table import Table

_MOST_NUMBERS = 40
_MOST_GROUPINGS = 40
_MOST_LEVELS = 60
_FEW_VALUES = 6  # whole numbers with this few values also serve as groups
_MOST_DRAWN = 5
_MOST_BANDS, _ROWS_PER_BAND = 20, 30  # of a number that is held fixed
_SMALLEST_SIDE = 10


class Screen(NamedTuple):
    numbers: list[Column]
    scores: np.ndarray  # of each number in the picked rows: standardised, with 0 for missing and extreme values
    open_pairs: np.ndarray  # each pair of numbers once, unless a formula or a link accounts for it
    groupings: list[Column]
    codes: list[np.ndarray]


def spread_numbers(table: Table) -> list[Column]:
    """Those with enough values for a slope. One between coordinates would be a coastline."""
    spread = [column for column in table.pairs.numeric if column.distinct >= 5 and column.commonest_share < 0.5]
    return [c for c in spread if c not in dependence(table).spare and c.role not in ("latitude", "longitude")]


@once_per_table
def screen(table: Table) -> Screen:
    known, pairs, rows, numbers = dependence(table), table.pairs, picked(table), spread_numbers(table)
    groupings = [column for column in pairs.categorical if column.distinct <= _MOST_LEVELS]
    groupings += [c for c in pairs.numeric if c.type == "discrete" and c.distinct <= _FEW_VALUES]
    groupings = [column for column in groupings if column not in known.spare and column.commonest_share < 0.95]
    groupings = [column for column in groupings if column.role != "rank"]  # within which its parts must oppose
    if groupings and (len(numbers) > _MOST_NUMBERS or len(groupings) > _MOST_GROUPINGS):
        table.journal.limit(
            f"Slopes within groups are studied for up to {_MOST_NUMBERS} numbers and {_MOST_GROUPINGS} groupings: "
            "the numbers with the fewest missing values, and the most evenly split groupings."
        )
    fullest = set(sorted(numbers, key=lambda column: column.missing)[: _MOST_NUMBERS if groupings else 0])
    numbers = [column for column in numbers if column in fullest]
    groupings = sorted(groupings, key=lambda column: column.commonest_share)[
        : _MOST_GROUPINGS if len(numbers) > 1 else 0
    ]
    values = np.array([usual(table, column, rows) for column in numbers]).reshape(-1, len(rows))
    codes = [table.sample.codes(column)[rows] for column in groupings]
    return Screen(numbers, standardised(values), np.triu(~together(known.related, numbers)), groupings, codes)


def usable_pairs(table: Table, grouping: Column) -> np.ndarray:
    """Within the groups of something that a number fixes or follows from, that number hardly varies."""
    numbers, _, open_pairs, *_ = screen(table)
    tied = {column for pair in dependence(table).related if grouping in pair for column in pair} | {grouping}
    tied.update(c for c in numbers if c.meaning.restates_time and grouping.meaning.restates_time)
    free = np.array([column not in tied for column in numbers])
    return open_pairs & free & free[:, None]


def rival_grouping(table: Table, x: Column, y: Column) -> Column | None:
    """The category that splits two numbers into the most separate clouds, unless it was cut from one of them."""
    pairs, related = table.pairs, dependence(table).related
    ratio, places = pairs.correlation_ratio, [pairs.numeric.index(x), pairs.numeric.index(y)]
    sets_both = ratio.adjusted[:, places].min(axis=1) * (ratio.levels[:, places[0]] <= 12)
    rivals = (pairs.categorical[place] for (place,) in strongest(sets_both - 0.5, 3))
    return next((c for c in rivals if not any(c in pair and (x in pair or y in pair) for pair in related)), None)


def within_products(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Sums of products of the deviations from group means, for each two series. Missing (-1) is a group too."""
    sums = group_sums(codes + 1, scores)
    return scores @ scores.T - sums / np.maximum(np.bincount(codes + 1), 1) @ sums.T


class SlopeVariable(NamedTuple):
    column: Column
    values: np.ndarray  # in the sample, with NaN for missing and extreme ones
    sides: list[str]  # for a category, the levels that 0 and 1 stand for


def series(table: Table, column: Column) -> SlopeVariable:
    """Of a number, or a category of two levels."""
    if column.is_numeric and column.distinct > 2:
        return SlopeVariable(column, usual(table, column, slice(None)), [])
    return _sides(table, column, 0, 1)


def contrast(table: Table, column: Column, outcome: SlopeVariable) -> SlopeVariable | None:
    """A number, or the two levels of a category in which the outcome is most clearly low and high."""
    if column.is_numeric:
        return series(table, column)
    both = np.isfinite(outcome.values) & (table.sample.codes(column) >= 0)
    codes = table.sample.codes(column)[both]
    sizes = np.bincount(codes)
    if len(large := np.flatnonzero(sizes >= _SMALLEST_SIDE)) < 2:
        return None
    surplus = np.bincount(codes, standardised(outcome.values[both]))[large] / np.sqrt(sizes[large])
    return _sides(table, column, int(large[surplus.argmin()]), int(large[surplus.argmax()]))


def _sides(table: Table, column: Column, low: int, high: int) -> SlopeVariable:
    codes, labels = table.sample.codes(column), column.labels()
    return SlopeVariable(column, np.select([codes == low, codes == high], [0, 1], np.nan), [labels[low], labels[high]])


class Studied(NamedTuple):
    """The columns and rows of a fit."""

    x: Column
    y: Column
    grouping: Column
    groups: list[str]
    sides: list[str]  # of x, where it is a category
    event: str  # the level of y whose rate is studied, where it is a category
    spans: list[ValueRange]  # of x and y
    scope: Scope


class Slopes(NamedTuple):
    """Over the rows of the groups that are large enough, in units of standard deviation."""

    studied: Studied
    rows: np.ndarray  # positions in the sample
    codes: np.ndarray  # positions in `studied.groups`
    raw: np.ndarray  # x and y in their own units
    scores: np.ndarray
    deviations: np.ndarray  # from the means of the groups
    sizes: np.ndarray
    xx: np.ndarray  # sums of products of the deviations, for each group
    xy: np.ndarray
    yy: np.ndarray

    @property
    def correlations(self) -> np.ndarray:
        """NaN where a variable is constant in the group."""
        return np.where(np.minimum(self.xx, self.yy) > 1e-12, self.xy / np.sqrt(self.xx * self.yy), np.nan)

    @property
    def pooled(self) -> float:
        return float((self.scores[0] * self.scores[1]).mean())

    @property
    def within(self) -> float:
        return float(self.xy.sum() / np.sqrt(self.xx.sum() * self.yy.sum()))

    @property
    def step(self) -> float:
        """The power of ten in x for which to quote a slope."""
        step = 10 ** np.floor(np.log10(self.raw[0].max() / 4 - self.raw[0].min() / 4))
        return float(max(step, 1) if self.studied.x.is_whole else step)

    @property
    def in_units(self) -> float:
        """What turns a slope into units of y for each unit of x."""
        x, y = (self.raw.max(axis=1) / 2 - self.raw.min(axis=1) / 2) / np.ptp(self.scores, axis=1)
        return y / x


def fit(
    table: Table, x: SlopeVariable, y: SlopeVariable, grouping: Column, rows: np.ndarray, smallest: int
) -> Slopes | None:
    """In these rows of the sample. None unless two groups have `smallest` of them."""
    raw = np.array([x.values[rows], y.values[rows]])
    codes, labels = groups_of(table, grouping, rows)
    kept = np.isfinite(raw).all(axis=0) & (codes >= 0)
    scope = usual_scope(table, [x.column, y.column, grouping], rows, kept.sum())
    if x.sides and x.column.distinct > 2:
        scope = table.sample.scope.sample_of(len(rows)).narrowed(kept.sum(), "that were compared")
    large = np.bincount(codes[kept], minlength=len(labels)) >= smallest
    if large.sum() < 2:
        return None
    kept &= large[codes]
    raw, codes = raw[:, kept], (np.cumsum(large) - 1)[codes[kept]]
    scores = standardised(raw)
    dx, dy = deviations = within(codes, scores)
    sums = (np.bincount(codes, part) for part in (None, dx * dx, dx * dy, dy * dy))
    names, spans = [labels[level] for level in np.flatnonzero(large)], [ValueRange(row.min(), row.max()) for row in raw]
    scope = scope.narrowed(len(codes), "in groups large enough to compare")
    studied = Studied(x.column, y.column, grouping, names, x.sides, y.sides[1] if y.sides else "", spans, scope)
    return Slopes(studied, rows[kept], codes, raw, scores, deviations, *sums)


def worth(table: Table, fitted: Slopes) -> float:
    """The independent rows behind the slopes within groups."""
    dx, dy = fitted.deviations
    return independent_rows(table, fitted.rows, dx, dy - np.nan_to_num(fitted.xy / fitted.xx)[fitted.codes] * dx)


def has_levels(column: Column) -> bool:
    return column.is_categorical or (column.is_numeric and column.distinct <= _FEW_VALUES)


def groups_of(table: Table, column: Column, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A number with many values is cut into bands."""
    if has_levels(column):
        return table.sample.codes(column)[rows], column.labels()
    cuts = quantile_cuts(column.values, int(np.clip(len(rows) // _ROWS_PER_BAND, 5, _MOST_BANDS)), column.weights)
    return band_codes(table.sample.numbers(column)[rows], cuts), band_labels(cuts, column.spell)


def slope_chart(slopes: Slopes, first: list[int], *, pooled: bool) -> Plot:
    """A line for each of the largest groups, which include those in `first`."""
    x, y = slopes.raw
    ranges = drawn_range(x), drawn_range(y)
    largest = np.argsort(-slopes.sizes, kind="stable").tolist()
    studied = slopes.studied
    shown, names = sorted(list(dict.fromkeys(first + largest))[:_MOST_DRAWN]), studied.groups

    def line(rows: np.ndarray, slope: float, name: str = "") -> Line:
        share = rows / rows.sum()
        ends, rise = np.quantile(x[rows], [0.02, 0.98], method="nearest"), slope * slopes.in_units
        middle_x, middle_y = share @ x, share @ y
        heights = middle_y + rise * (ends / 2 - middle_x / 2) * 2
        if not np.isfinite(heights).all():
            heights = np.full(2, middle_y)
        # Cut the line where it leaves the picture, so that it keeps its slope.
        inside = np.clip(heights, *ranges[1])
        ends = np.where(inside == heights, ends, middle_x + (inside - middle_y) / rise)
        return Line(name=name, x=ends.tolist(), y=inside.tolist(), reference=not name)

    members = {group: slopes.codes == group for group in shown}
    lines = [line(rows, np.nan_to_num(slopes.xy[at] / slopes.xx[at]), names[at]) for at, rows in members.items()]
    if pooled:
        lines.append(line(np.ones(len(x), bool), slopes.pooled))
    some = f" ({len(shown)} of {len(names)} groups)" if len(shown) < len(names) else ""
    x_name, y_name, grouping = (wording.quoted(column.name) for column in (studied.x, studied.y, studied.grouping))
    return Plot(
        title=f"{y_name} against {x_name}, by {grouping}{some}{'; dashed: the groups together' if pooled else ''}",
        x=studied.x.name,
        y=studied.y.name,
        grids=[grid(x[rows], y[rows], ranges=ranges, name=names[at]) for at, rows in members.items()],
        lines=lines,
        sampled=studied.scope.sampled,
    )
