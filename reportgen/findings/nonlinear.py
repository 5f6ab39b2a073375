"""Curves that a correlation coefficient understates or misses."""

from typing import NamedTuple

import numpy as np

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.pair_charts import scatter
from reportgen.analyse.places import coordinates
from reportgen.analyse.table import Table
from reportgen.findings.dependence import dependence
from reportgen.findings.evidence import convincing, explained_p
from reportgen.findings.regression import precision, residuals, unexplained, within
from reportgen.findings.relating import (
    commonest_shares,
    distinct_names,
    once,
    picked,
    standardised,
    strongest,
    time_axis,
    together,
    usual,
)
from reportgen.findings.reversal import reversals
from reportgen.findings.rules import rule
from reportgen.report.charts import Line
from reportgen.report.findings import Finding
from reportgen.wording import percent, quoted

_FEWEST_ROWS = 10
_SCREENED_ROWS = 1_000
_MOST_CONFIRMED = 16
_MOST_FINDINGS = 2
_GAIN = 0.04  # of all the variation
_GAIN_OF_REST = 0.12  # of what a line leaves


class Curve(NamedTuple):
    x: Column
    y: Column
    line: float  # shares of the variation in y
    curve: float
    rows: int
    extremes: int  # rows left out
    p: float
    path: np.ndarray  # x and the fitted y at evenly spaced ranks of x

    @property
    def gain(self) -> float:
        return round(self.curve - self.line, 9)


@once
def curves(table: Table) -> list[Curve]:
    pairs, known, line = table.pairs, dependence(table), time_axis(table)
    # Curves in time are trends and seasons, and a curve between coordinates is a coastline.
    skipped = {*known.spare, *(line.calendar if line else ()), *(coordinates(table) or ())}
    places = [
        place
        for place, column in enumerate(pairs.numeric)
        if column not in skipped and column.distinct >= 5 and commonest_shares(table)[column] < 0.4
    ]
    if len(places) < 2 or table.rows < _FEWEST_ROWS:
        return []
    columns, rows = [pairs.numeric[place] for place in places], picked(table)[:_SCREENED_ROWS]
    values = np.array([usual(table, column, rows) for column in columns])
    straight, curved = _screen(values, pairs.ranks[np.ix_(places, rows)])
    told = [*known.related, *(found.slopes[:2] for found in reversals(table))]
    usable = ~together(told, columns) & [column.distinct >= 8 for column in columns]
    least = table.options.thresholds.correlation**2
    promise = curved - straight - np.maximum(_GAIN, _GAIN_OF_REST * (1 - straight)) / 2
    found: dict[frozenset[Column], Curve] = {}
    for i, j in strongest(np.where(usable & (curved > 0.7 * least), promise, 0).round(4), _MOST_CONFIRMED):
        curve = _fit(table, places[i], places[j], int(usable.sum()))
        if curve and curve.curve >= least:
            pair = frozenset(curve[:2])
            if pair not in found or round(curve.curve - found[pair].curve, 9) > 0:
                found[pair] = curve
    return sorted(found.values(), key=lambda curve: -curve.gain)


def _basis(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """A line, then bends: the more rows, the more. Powers of ranks follow a skewed x where its own cannot."""
    missing = values * 0
    x, rank = standardised(values), standardised(ranks + missing)
    square = rank * rank
    terms = [x, x * x, rank, square, square * rank, square * square, square * square * rank]
    terms = terms[: 2 if values.shape[-1] < 25 else 5 if values.shape[-1] < 120 else 7]
    stacked, present = np.stack(terms, axis=-2), np.isfinite(values)[..., None, :]
    stacked -= stacked.sum(axis=-1, keepdims=True) / np.maximum(present.sum(axis=-1, keepdims=True), 1)
    return stacked * present


def _screen(values: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Entry [x, y]: roughly the shares of y that a line and a curve in x explain."""
    basis, present = _basis(values, ranks), np.isfinite(values).astype(np.float32)
    gram = basis @ basis.swapaxes(1, 2) + 1e-6 * len(values.T) * np.eye(basis.shape[1])
    unit = (np.linalg.inv(np.linalg.cholesky(gram)) @ basis).astype(np.float32)
    y = basis[:, 0].astype(np.float32)
    parts = np.square(unit.reshape(-1, len(values.T)) @ y.T).reshape(len(values), -1, len(values))
    shared = present @ present.T
    # Filling a gap in y with its mean dilutes the fit by the share of rows that were filled.
    total = present @ np.square(y).T * shared / shared.diagonal()[:, None]
    by_chance = basis.shape[1] / shared
    return parts[:, 0] / total, np.where(shared >= _FEWEST_ROWS, parts.sum(axis=1) / total - by_chance / 2, 0)


def _fit(table: Table, first: int, second: int, tried: int) -> Curve | None:
    pairs, rows = table.pairs, picked(table)
    columns = pairs.numeric[first], pairs.numeric[second]
    x, y = (usual(table, column, rows) for column in columns)
    both = np.isfinite(x) & np.isfinite(y)
    x, y, kept = x[both], y[both], rows[both]
    if len(kept) < _FEWEST_ROWS or (distinct := len(np.unique(x))) < 5:
        return None
    basis, scores = _basis(x, pairs.ranks[first, kept]), standardised(y)
    left = residuals(basis, scores)
    by_line, by_curve, terms = unexplained(basis[:1], scores), left @ left, min(len(basis), distinct - 1)
    p = explained_p(1 - by_curve / by_line, terms - 1, len(x) - terms - 1)
    line, curve = (1 - rest / len(x) * (len(x) - 1) / (len(x) - k - 1) for rest, k in ((by_line, 1), (by_curve, terms)))
    if not (curve - line >= max(_GAIN, _GAIN_OF_REST * (1 - line)) and convincing(p, tried)):
        return None
    if _rests_on_few_rows(basis, scores) or _comes_from_groups(table, first, second, kept, basis, scores):
        return None
    at = np.argsort(x, kind="stable")[np.linspace(0.02 * len(x), 0.98 * len(x), 25).astype(int)]
    stretch = (y.max() / 2 - y.min() / 2) / np.ptp(scores)
    fitted = np.clip((y[0] / 2 + (scores - left - scores[0])[at] * stretch) * 2, y.min(), y.max())
    extremes = int(np.isfinite(pairs.ranks[first, rows] + pairs.ranks[second, rows]).sum()) - len(x)
    return Curve(*columns, max(line, 0), curve, len(x), extremes, p, np.array([x[at], fitted]))


def _rests_on_few_rows(basis: np.ndarray, y: np.ndarray) -> bool:
    """Whether the curve loses its lead when each row is predicted from the others."""
    errors = []
    for terms in (basis[:1], basis):
        leverage = 1 / len(y) + (precision(terms @ terms.T / len(y)) @ terms * terms).sum(axis=0) / len(y)
        errors.append(np.square(residuals(terms, y) / (1 - leverage)))
    lead = np.sort(errors[0] - errors[1])
    return not lead[: -1 - len(y) // 200].sum() > 0.3 * _GAIN * len(y)


def _comes_from_groups(
    table: Table, first: int, second: int, rows: np.ndarray, basis: np.ndarray, y: np.ndarray
) -> bool:
    """Separate clouds of points, each of them straight, also make a bend."""
    ratio = table.pairs.correlation_ratio
    sets_both = np.minimum(ratio.adjusted[:, first], ratio.adjusted[:, second]) * (ratio.levels[:, first] <= 12)
    for (place,) in strongest(sets_both - 0.5, 1):
        grouping = table.pairs.categorical[place]
        if not any(grouping in pair for pair in dependence(table).related if table.pairs.numeric[first] in pair):
            codes = table.sample.codes(grouping)[rows] + 1
            basis, y = np.array([within(codes, term) for term in basis]), within(codes, y)
            return not unexplained(basis, y) < (1 - _GAIN_OF_REST / 2) * unexplained(basis[:1], y)
    return False


@rule
@once
def nonlinear(table: Table) -> list[Finding]:
    """Curves that share a column tend to share a cause, and so they share a finding."""
    waiting, findings = curves(table), []
    while waiting and len(findings) < _MOST_FINDINGS:
        lead = set(waiting[0][:2])
        findings.append(_finding(table, [curve for curve in waiting if lead & set(curve[:2])]))
        waiting = [curve for curve in waiting if not {curve.x.name, curve.y.name} & set(findings[-1].columns)]
    return findings


def _shape(curve: Curve) -> tuple[str, bool]:
    """In words, and whether it changes direction."""
    x, y = curve.path
    height, name = (y / 2 - y.min() / 2) / (y.max() / 2 - y.min() / 2), quoted(curve.x.name)
    rise, fall = (height - np.minimum.accumulate(height)).max(), (np.maximum.accumulate(height) - height).max()
    if min(rise, fall) >= 0.25:
        for sign, first, then in ((1, "rises", "falls"), (-1, "falls", "rises")):
            turn = int((sign * height).argmax())
            legs = sign * height[: turn + 1], sign * height[turn:][::-1]
            if all(np.ptp(leg) >= 0.2 and (np.maximum.accumulate(leg) - leg).max() < 0.25 for leg in legs):
                place = wording.number(x[turn], 2, spread=x[-1] - x[0])
                return f"{first} with {name} up to about {place}, then {then}", True
        return f"rises and falls more than once as {name} grows", True
    verb = "rises" if rise > fall else "falls"
    along = (x / 2 - x[0] / 2) / (x[-1] / 2 - x[0] / 2)
    early, middle, late = np.abs(np.diff(np.interp(np.linspace(0, 1, 4), along, height)))
    if middle > 1.5 * max(early, late):
        return f"{verb} with {name} mainly in the middle of its range", False
    if min(early, late) > 0.7 * max(early, late):
        return f"{verb} with {name} in steps", False
    return (
        f"{verb} steeply with {name} at first, then levels off" if early > late else f"{verb} ever faster with {name}",
        False,
    )


def _finding(table: Table, found: list[Curve]) -> Finding:
    first = found[0]
    shape, turns = _shape(first)
    without = f" (leaving out {wording.plural(first.extremes, 'extreme row')})" if first.extremes else ""
    straight = percent(first.line) if first.line >= 0.01 else "almost none"
    message = (
        f"{quoted(first.y.name)} {shape}: a curve explains {percent(round(first.curve, 2))} of its variation, "
        f"a straight line {straight}{without}."
    )
    if rest := [f"{quoted(curve.y.name)} against {quoted(curve.x.name)}" for curve in found[1:]]:
        message += f" Also curved: {wording.listing(rest, 2)}."
    missed = first.line < first.curve / 2
    chart = scatter(table.sample, first.x, first.y)
    chart.lines = [Line(x=first.path[0].tolist(), y=first.path[1].tolist())]
    remedy = "a spline or a squared term" if turns or first.x.values[0] < 0 else "a logarithm or a spline"
    return Finding(
        kind="nonlinear",
        severity="medium" if missed and first.curve >= 0.5 else "low",
        columns=distinct_names(curve[:2] for curve in found),
        message=message,
        why=f"A correlation coefficient or a linear model {'misses most of' if missed else 'understates'} this "
        "relationship, and a fitted line errs the same way over whole stretches.",
        advice=f"Does the bend hold once other variables are allowed for? Try {remedy} of {quoted(first.x.name)} "
        "and test it against the line.",
        evidence={
            "curves": [
                {"x": c.x.name, "y": c.y.name, "line_r2": c.line, "curve_r2": c.curve, "rows": c.rows, "p_value": c.p}
                for c in found
            ]
        },
        chart=chart,
        consequence=0.35 + first.gain / 3,
    )
