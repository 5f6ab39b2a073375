"""Simpson's paradox: a relationship that turns round within groups."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.findings.dependence import dependence
from reportgen.findings.evidence import convincing, correlation_p, explained_p
from reportgen.findings.relating import distinct_names, once, strongest
from reportgen.findings.rules import rule
from reportgen.findings.slopes import Slopes, fit, screen, slope_chart, usable_pairs
from reportgen.report.charts import Bars
from reportgen.report.findings import Finding
from reportgen.wording import fixed, percent, quoted

_SMALLEST_GROUP = 8
_POOLED, _WITHIN, _TURN = 0.1, 0.2, 0.4  # the least correlations, and the least difference between them
_AGREEING = 0.8  # of the rows lie in groups that run against the whole
_MOST_CONFIRMED = 24
_FEW_COMPARISONS = 30
_RATE_GAP = 0.03
_OUTCOMES = (
    "outcome",
    "result",
    "success",
    "surviv",
    "die",
    "dea",
    "admi",
    "accept",
    "pass",
    "convert",
    "churn",
    "cure",
)


class Reversal(NamedTuple):
    slopes: Slopes
    pooled: float
    within: float
    agreeing: float
    p: float

    @classmethod
    def of(cls, fitted: Slopes) -> "Reversal":
        pooled = (fitted.scores[0] * fitted.scores[1]).mean()
        within = fitted.xy.sum() / np.sqrt(fitted.xx.sum() * fitted.yy.sum())
        agreeing = fitted.sizes @ (fitted.correlations * pooled < 0) / fitted.sizes.sum()
        return cls(fitted, pooled, within, agreeing, correlation_p(within, len(fitted.codes) - len(fitted.sizes) + 1))

    @property
    def strength(self) -> float:
        return round(abs(self.pooled * self.within) * self.agreeing, 9)


@once
def reversals(table: Table) -> list[Reversal]:
    """Those within the one grouping that turns most round, strongest first."""
    numbers, scores, _, groupings, all_codes = screen(table)
    if not groupings:
        return []
    total = scores @ scores.T
    pooled = _scaled(total)
    promise, tried = [], 0
    for grouping, codes in zip(groupings, all_codes, strict=True):
        members = codes == np.arange(-1, grouping.levels.height)[:, None]
        sums = scores @ members.T.astype(float)
        within = _scaled(total - (sums / np.maximum(members.sum(axis=1), 1)) @ sums.T)
        usable = usable_pairs(table, grouping)
        tried += int(usable.sum())
        large = (abs(pooled) > 0.6 * _POOLED) & (abs(within) > 0.7 * _WITHIN) & (abs(pooled - within) > 0.7 * _TURN)
        promise.append(np.where(usable & large, -pooled * within, 0))
    by_grouping: dict[int, list[Reversal]] = {}
    for group, i, j in strongest(np.array(promise), _MOST_CONFIRMED):
        if fitted := fit(table, numbers[i], numbers[j], groupings[group], _SMALLEST_GROUP):
            found = Reversal.of(fitted)
            large = abs(found.pooled) >= _POOLED and abs(found.within) >= _WITHIN and found.agreeing >= _AGREEING
            # A weak pooled correlation may be chance, but is worth a word where it hides a strong one.
            clear = abs(found.within) >= 2 * _WITHIN or correlation_p(found.pooled, len(fitted.codes)) < 0.01
            if large and clear and abs(found.pooled - found.within) >= _TURN and convincing(found.p, tried):
                by_grouping.setdefault(group, []).append(found)
    best = max(by_grouping.values(), key=lambda found: sum(each.strength for each in found), default=[])
    return sorted(best, key=lambda found: -found.strength)


def _scaled(products: np.ndarray) -> np.ndarray:
    spread = np.sqrt(products.diagonal())
    return products / spread / spread[:, None]


@rule
@once
def reversal(table: Table) -> list[Finding]:
    if found := reversals(table):
        return [_of_numbers(found)]
    rates = max(_rate_reversals(table), key=lambda found: round(abs(found.pooled - found.within), 9), default=None)
    return [_of_rates(rates)] if rates else []


def _of_numbers(found: list[Reversal]) -> Finding:
    first, fitted = found[0], found[0].slopes
    x, y, grouping = (quoted(column.name) for column in fitted[:3])
    turned = fitted.correlations[fitted.correlations * first.pooled < 0]
    weakest, clearest = fixed(min(turned, key=abs)), fixed(max(turned, key=abs))
    overall, inside = ("rises", "falls") if first.pooled > 0 else ("falls", "rises")
    groups = "every group" if len(turned) == len(fitted.sizes) else f"{len(turned)} of the {len(fitted.sizes)} groups"
    message = (
        f"Over all rows {y} {overall} with {x} (r = {fixed(first.pooled)}), but within {groups} of {grouping} it "
        f"{inside} (r = {weakest}{f' to {clearest}' * (weakest != clearest)})."
    )
    if rest := [wording.names([each.slopes.x.name, each.slopes.y.name]) for each in found[1:]]:
        more = f"; and {wording.plural(len(rest) - 2, 'more pair')}" if rest[2:] else ""
        message += f" The same goes for {'; '.join(rest[:2])}{more}."
    return _finding(
        found,
        severity="high" if min(abs(first.pooled), abs(first.within)) >= 0.3 else "medium",
        message=message,
        advice=f"Is the question about differences between the groups, or within them? For the second, include "
        f"{grouping} in the model and test the slope there.",
        chart=slope_chart(fitted, [], pooled=True),
    )


def _rate_reversals(table: Table) -> Iterator[Reversal]:
    """Two rates whose order turns round, in a table narrow enough that this comparison is what it is for.

    Here the evidence is that the groups differ in both variables. The gaps themselves may be small.
    """
    known = dependence(table)
    groupings = [column for column in table.pairs.categorical if column not in known.spare and column.distinct <= 12]
    flags = [column for column in groupings if column.distinct == 2]
    tried = len(flags) * (len(flags) - 1) // 2 * (len(groupings) - 2)
    if tried > _FEW_COMPARISONS:
        return
    for pair in combinations(flags, 2):
        for grouping in groupings:
            if grouping in pair or not (fitted := fit(table, *pair, grouping, 2 * _SMALLEST_GROUP)):
                continue
            found, rows, groups = Reversal.of(fitted), len(fitted.codes), len(fitted.sizes)
            between = 1 - np.array([fitted.xx.sum(), fitted.yy.sum()]) / rows
            confounded = between.max() < 0.8 and convincing(
                explained_p(between.min(), groups - 1, rows - groups), tried
            )
            most_turn = (fitted.correlations * found.pooled < 0).mean() > 0.6 and found.pooled * found.within < 0
            gaps = np.array([found.pooled, found.pooled - fitted.xy.sum() / fitted.xx.sum()]) * fitted.in_units
            if confounded and most_turn and (np.abs(gaps) >= [_RATE_GAP, 2 * _RATE_GAP]).all():
                yield found._replace(slopes=_exposure_first(fitted, table))


def _exposure_first(fitted: Slopes, table: Table) -> Slopes:
    """The outcome is the target, or else the variable that a level such as "yes" or "died" marks."""

    def is_outcome(column: Column) -> tuple[bool, bool]:
        text = " ".join([column.name, *column.labels()]).lower()
        return column.name == table.options.target, any(stem in text for stem in _OUTCOMES)

    if is_outcome(fitted.x) <= is_outcome(fitted.y):
        return fitted
    swapped = {name: getattr(fitted, name)[::-1] for name in ("raw", "scores", "deviations")}
    return fitted._replace(x=fitted.y, y=fitted.x, xx=fitted.yy, yy=fitted.xx, **swapped)


def _of_rates(found: Reversal) -> Finding:
    fitted = found.slopes
    (side, outcome), sides = fitted.raw, fitted.x.labels()
    cells = (fitted.codes * 2 + side).astype(int)
    sizes, hits = (np.bincount(cells, part, 2 * len(fitted.sizes)).reshape(-1, 2) for part in (None, outcome))
    rates, overall = hits / sizes, hits.sum(axis=0) / sizes.sum(axis=0)
    high, low = np.argsort(-overall).tolist()
    compared = np.flatnonzero(sizes.min(axis=1) > 0)
    weights = fitted.sizes[compared] / fitted.sizes[compared].sum()
    alike, turned = weights @ rates[compared], int((rates[:, low] > rates[:, high]).sum())
    grouping, what = quoted(fitted.grouping.name), f"{quoted(fitted.y.name)} is {quoted(fitted.y.labels()[1])}"
    drawn = compared[sizes[compared].min(axis=1) >= 5][:8].tolist()
    return _finding(
        [found],
        severity="high" if abs(overall[high] - overall[low]) >= 0.1 else "medium",
        message=f"{what} more often where {quoted(fitted.x.name)} is {quoted(sides[high])} than {quoted(sides[low])} "
        f"({percent(overall[high])} against {percent(overall[low])}), but less often within {turned} of the "
        f"{len(compared)} groups of {grouping}. With the same mix of groups, the rates are {percent(alike[high])} and "
        f"{percent(alike[low])}.",
        advice=f"Is there any gap between like and like? Compare within {grouping}, for instance with a "
        "Mantel–Haenszel test or a logistic regression.",
        chart=Bars(
            title=f"Share in which {what}, by {grouping} and {quoted(fitted.x.name)}",
            labels=["All rows", *(fitted.names[group] for group in drawn)],
            values=[overall[high], *rates[drawn, high]],
            second=[overall[low], *rates[drawn, low]],
            names=[sides[high], sides[low]],
            unit="share",
        ),
    )


def _finding(found: list[Reversal], **parts: Any) -> Finding:
    grouping = found[0].slopes.grouping
    return Finding(
        kind="reversal",
        columns=distinct_names(each.slopes[:3] for each in found),
        why="This is Simpson's paradox: the groups differ in both variables, so the overall figure says the opposite "
        "of what holds inside them.",
        evidence={
            "group": grouping.name,
            "pairs": [
                {
                    "x": each.slopes.x.name,
                    "y": each.slopes.y.name,
                    "pooled_r": each.pooled,
                    "within_r": each.within,
                    "r_by_group": dict(zip(each.slopes.names, each.slopes.correlations, strict=True)),
                    "rows": len(each.slopes.codes),
                    "p_value": each.p,
                }
                for each in found
            ],
        },
        consequence=0.7,
        **parts,
    )
