"""Slopes that differ by group."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.facts.purpose import is_small_study
from reportgen.facts.slopes import (
    Slopes,
    Studied,
    fit,
    rival_grouping,
    screen,
    series,
    slope_chart,
    usable_pairs,
    worth,
)
from reportgen.facts.trial_rows import picked
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import roughly, short_name
from reportgen.findings.registry import rule
from reportgen.findings.steering import untold_pairs
from reportgen.stats.groups import within
from reportgen.stats.linear import unexplained
from reportgen.stats.pvalues import chi2_p, convincing, explained_p
from reportgen.stats.selection import strongest
from reportgen.structure.outcomes import response
from reportgen.table.table import Table
from reportgen.wording import number, percent, quoted

_MOST_LEVELS = 8
_SMALLEST_GROUP = 15
_SCREENED_CELLS = 8_000_000  # groupings × numbers × rows
_MOST_CONFIRMED = 8
_GAIN = 0.05  # of what parallel lines leave unexplained
_GAIN_OF_ALL = 0.02
_SLOPE_RATIO = 1.5
_FEW_TRIED, _PLAIN = 20, 0.001  # among so few slopes of a target, this p-value is enough


class SlopeContrast(Evidence, kw_only=True):
    kind = "interaction"
    raised_when = (
        f"Slopes in two of up to {_MOST_LEVELS} groups differ in sign or by a factor of {_SLOPE_RATIO}, and separate "
        f"slopes explain {percent(_GAIN)} of what a shared curve leaves. Only the clearest is told, and none in "
        f"wide or working tables. With a target, only its slopes; among {_FEW_TRIED} or fewer, p < {_PLAIN} will do."
    )
    yields_to = ("interaction", "reversal", "nonlinear")

    studied: Studied
    step: float
    slopes: dict[str, float]  # in the steep group, then in the flat or opposite one
    p: float

    def words(self, items: Sequence[Self]) -> Words:
        x, y, grouping = map(quoted, self.names)
        changes = {level: abs(slope) * self.step for level, slope in self.slopes.items()}
        steep, flat = (
            f"{'a rise' if self.slopes[level] > 0 else 'a fall'} of {roughly(change, change)} where {grouping} is "
            f"{quoted(level)}"
            for level, change in changes.items()
        )
        return Words(
            headline="How {1} changes with {0} depends on {2}".format(*map(short_name, self.names)),
            message=f"The slope of {y} against {x} differs by group: a step of {number(self.step)} in {x} goes with "
            f"{steep}, but {flat}{self.studied.scope.aside}.",
            why="One slope for all rows describes neither group, and a linear model will miss the difference.",
            advice=f"Do the groups really respond differently? Test an interaction of {x} with {grouping}, on fresh "
            "data if you can.",
        )


@rule(SlopeContrast)
def slopes_by_group(table: Table) -> Iterator[SlopeContrast]:
    """Only the clearest, since real tables have many."""
    if not is_small_study(table):
        return
    numbers, scores, _, groupings, all_codes = screen(table)
    chosen = [place for place, grouping in enumerate(groupings) if grouping.distinct <= _MOST_LEVELS]
    if not chosen:
        return
    rows = max(_SCREENED_CELLS // (len(chosen) * len(numbers) ** 2), 600)
    few = scores[:, :rows].astype(np.float32)
    leaning = np.array([response(table, column) for column in numbers])
    sensible = (leaning >= leaning[:, None] - 0.5) & (leaning > -1)  # entry [x, y]
    sensible &= untold_pairs(table, SlopeContrast, numbers)
    if table.options.target:
        sensible &= [column.name == table.options.target for column in numbers]
    promise, tried = [], 0
    for place in chosen:
        usable = usable_pairs(table, groupings[place])
        usable = (usable | usable.T) & sensible
        tried += int(usable.sum())
        promise.append(np.where(usable, _gains(few, all_codes[place][:rows]), 0))
    appeal = (np.array(promise) - _GAIN / 2) * 1.5**leaning
    for group, i, j in strongest(appeal.round(4), _MOST_CONFIRMED):
        x, y = series(table, numbers[i]), series(table, numbers[j])
        fitted = fit(table, x, y, groupings[chosen[group]], picked(table), _SMALLEST_GROUP)
        if fitted and (contrast := _contrast(table, fitted, tried)):
            yield contrast
            return


def _gains(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Entry [x, y]: the share of what parallel lines leave of y that separate slopes explain."""
    products = []
    for level in np.flatnonzero(np.bincount(codes[codes >= 0]) >= _SMALLEST_GROUP):
        members = scores[:, codes == level]
        members -= members.mean(axis=1, keepdims=True)
        products.append(members @ members.T)
    xy = np.array(products, float).reshape(-1, len(scores), len(scores))
    xx = xy.diagonal(axis1=1, axis2=2) + 1e-3
    parallel = xy.sum(axis=0) ** 2 / xx.sum(axis=0)[:, None]
    gain = (xy**2 / xx[:, :, None]).sum(axis=0) - parallel
    return np.where(gain > _GAIN_OF_ALL / 4 * len(codes), gain / (xx.sum(axis=0) - parallel), 0)


def _contrast(table: Table, fitted: Slopes, tried: int) -> SlopeContrast | None:
    (dx, dy), codes, rows = fitted.deviations, fitted.codes, len(fitted.codes)
    # A group in which either variable hardly moves has no slope to compare.
    spreads = np.array([fitted.xx, fitted.yy]) / fitted.sizes
    varied = np.flatnonzero((spreads > [[0.1], [0.02]] * spreads.max(axis=1, keepdims=True)).all(axis=0))
    if len(varied) < 2 or fitted.sizes[varied].sum() < 0.8 * rows:
        return None
    slopes = fitted.xy / fitted.xx
    # Groups that lie on different stretches of one curve differ in slope too, so allow for a shared curve.
    x = fitted.scores[0]
    shared, studied = within(codes, np.array([x, x**2, x**3])), fitted.studied
    # So do groups that hold different mixes of other groups.
    if (rival := rival_grouping(table, studied.x, studied.y)) and rival is not studied.grouping:
        members = table.sample.codes(rival)[fitted.rows] == np.arange(1, rival.levels.height)[:, None]
        shared = np.vstack([shared, within(codes, np.vstack([members, members * x]))])
    before = unexplained(shared, dy)
    gained = before - unexplained(np.vstack([shared, dx * (codes == varied[1:, None])]), dy)
    is_asked_for = bool(table.options.target) and tried <= _FEW_TRIED
    if not gained >= max(_GAIN * before, 0 if is_asked_for else _GAIN_OF_ALL * rows):
        return None
    # Sandwich variances, because groups seldom scatter alike.
    variances = np.bincount(codes, (dx * (dy - slopes[codes] * dx)) ** 2) / fitted.xx**2 * (1 + 4 / fitted.sizes)
    weights = 1 / (variances[varied] + 1e-18)
    wald = weights @ (slopes[varied] - weights @ slopes[varied] / weights.sum()) ** 2
    independent, terms = worth(table, fitted), len(varied) - 1
    freedom = independent - len(slopes) - len(varied)
    p = max(chi2_p(wald * independent / rows, terms), explained_p(gained / before, terms, freedom - 2))
    parallel = unexplained(dx[None], dy)
    plain_p = explained_p(1 - np.square(dy - np.nan_to_num(slopes)[codes] * dx).sum() / parallel, terms, freedom)
    # The stricter tests, which allow for curves and unequal scatter, then need only agree.
    if not (convincing(p, tried) or (is_asked_for and plain_p < _PLAIN and p < 0.05 and independent > rows / 2)):
        return None
    # Name groups that are both large and well measured.
    margins = np.sqrt(variances[varied]) + np.ptp(slopes[varied]) * (fitted.sizes[varied] < rows / 25)
    ends = varied[[(slopes[varied] - margins).argmax(), (slopes[varied] + margins).argmin()]].tolist()
    flat, steep = sorted(ends, key=lambda group: abs(slopes[group]))
    if (
        not slopes[flat] / slopes[steep] <= (1 if is_asked_for else 1 / _SLOPE_RATIO)
        or abs(fitted.correlations[steep]) < 0.3
    ):
        return None
    return SlopeContrast(
        studied=studied,
        step=fitted.step,
        slopes={studied.groups[group]: slopes[group] * fitted.in_units for group in (steep, flat)},
        p=p,
        severity="low",
        consequence=0.4 + gained / before / 2,
        draw=partial(slope_chart, fitted, [steep, flat], pooled=False),
    )
