"""Curves that a correlation coefficient understates or misses."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.analyse.pair_charts import scatter
from reportgen.facts.curve_fit import FEWEST_ROWS, GAIN, GAIN_OF_REST, Curve, fit_curve, needed_gain, screen_curves
from reportgen.facts.purpose import is_small_study, is_study
from reportgen.facts.slopes import spread_numbers
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.findings.steering import untold_pairs
from reportgen.report.charts import Plot
from reportgen.stats.pvalues import convincing
from reportgen.stats.selection import strongest
from reportgen.structure.outcomes import response
from reportgen.table.table import Table
from reportgen.wording import listing, percent, quoted

_MOST_CONFIRMED = 12
_MISSED = 4  # times what a line explains: a correlation then misses the curve
_TURNED_ROUND = 0.5  # a curve that is plain one way round needs only this share of the gain the other way


class Bend(Evidence, kw_only=True):
    kind = "nonlinear"
    raised_when = (
        f"A curve explains the square of the threshold `correlation`, {percent(GAIN)} more than a line, and "
        f"{percent(GAIN_OF_REST)} of what the line leaves, also within groups and without its most influential rows. "
        f"Medium if it explains half, and {_MISSED} times what a line does; a wide table needs that ratio. None in "
        "working tables, and with a target only its own."
    )
    yields_to = ("leakage", "formula", "reversal")

    curve: Curve

    def words(self, items: Sequence[Self]) -> Words:
        curve = self.curve
        x, y = quoted(curve.x.name), quoted(curve.y.name)
        message = (
            f"{y} {curve.shape}: a curve explains {percent(min(curve.curve_r2, 0.9999))} of its variation, a line "
            f"{percent(curve.line_r2)}{curve.scope.aside}."
        )
        if rest := [f"{quoted(item.curve.y.name)} against {quoted(item.curve.x.name)}" for item in items[1:]]:
            message += f" Also curved: {listing(rest, 2)}."
        return Words(
            headline=f"{short_name(curve.y)} follows {short_name(curve.x)} along a curve, not a straight line",
            message=message,
            why=f"A correlation coefficient understates this relationship, and a straight line puts {y} too high over "
            "some stretches and too low over others.",
            advice=f"Does the bend hold once other variables are allowed for? Test a spline of {x} against the line.",
        )


@rule(Bend)
def curves(table: Table) -> Iterator[Bend]:
    # Curves in time are trends and seasons.
    columns = [column for column in spread_numbers(table) if not column.meaning.is_position]
    if len(columns) < 2 or table.rows < FEWEST_ROWS or not is_study(table):
        return
    straight, curved = screen_curves(table, columns)
    usable = untold_pairs(table, Bend, columns) & [column.distinct >= 8 for column in columns]
    if table.options.target:
        is_target = np.array([column.name == table.options.target for column in columns])
        usable &= is_target | is_target[:, None]
    least = table.options.thresholds.correlation**2
    promising = usable & (curved > 0.7 * least) & (curved - straight > 0.7 * needed_gain(straight))
    if not is_small_study(table):
        promising &= curved > _MISSED * straight
    # A very skewed column is best taken as x, and logged.
    outcome = np.array([response(table, column) for column in columns], float)
    outcome -= (outcome < 1) & [(table.stats(column).skewness or 0) > 1.5 for column in columns]
    worth = 0.15 * np.maximum(outcome, 0) - [column.commonest_share for column in columns]
    appeal = np.where(promising, 1 + curved - straight + curved / 2 + worth + worth[:, None], 0)
    for x, y in strongest(np.where(appeal >= appeal.T, appeal, 0).round(4), _MOST_CONFIRMED):
        if outcome[y] < outcome[x] and usable[y, x] and curved[y, x] > curved[x, y] - 0.15:
            curve = fit_curve(table, columns[y], columns[x], _TURNED_ROUND)
        else:
            curve = fit_curve(table, columns[x], columns[y], 1)
        if curve and curve.curve_r2 >= least * (1.3 if curve.turns else 1) and convincing(curve.p, int(usable.sum())):
            yield Bend(
                curve=curve,
                severity="medium" if curve.curve_r2 >= max(0.5, _MISSED * curve.line_r2) else "low",
                consequence=0.3 + (curve.curve_r2 - curve.line_r2) / 4 + 0.04 * response(table, curve.y),
                draw=partial(_chart, table, curve),
            )


def _chart(table: Table, curve: Curve) -> Plot:
    chart = scatter(table.sample, curve.x, curve.y)
    chart.lines = [curve.path]
    return chart
