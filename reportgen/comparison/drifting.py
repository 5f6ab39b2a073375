"""The findings about the values and the gaps of one variable."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

from reportgen import wording
from reportgen.comparison.breaches import MORE
from reportgen.comparison.evidence import ColumnDifference, Difference
from reportgen.comparison.setting import Setting
from reportgen.comparison.shifts import Measured
from reportgen.comparison.sides import Marginal
from reportgen.comparison.usual import usual_distance, usual_gaps
from reportgen.findings.evidence import Words
from reportgen.findings.phrases import agree, itemised, short_name, short_names
from reportgen.options import Severity
from reportgen.report.charts import Bars
from reportgen.report.comparison import Drift
from reportgen.report.variables import NumberStats, TimeStats
from reportgen.table.scope import Count, Scope

_MAJOR = 2.5  # times the threshold: by convention, a PSI of 0.1 is moderate and one of 0.25 is major
_MANY_ROWS = 0.25


class Drifted(ColumnDifference, kw_only=True):
    kind = "drift"
    raised_when = (
        "PSI or the distance reaches the threshold `drift`, or rows pile up at one number. For the target, half of it "
        f"or a class that moves by a quarter of itself will do. High from {_MAJOR} × `drift`, and for the target."
    )

    drift: Drift
    movement: str
    is_target: bool
    is_constant: bool  # in each table

    def words(self, items: Sequence[Self]) -> Words:
        drift, subject = self.drift, f"The target, {self.name}," if self.is_target else self.name
        psi = "" if drift.psi is None else f"PSI {wording.fixed(drift.psi)}, "
        distance = f"{'KS' if drift.measure == 'ks' else 'total variation'} {wording.fixed(drift.distance)}"
        message = f"{subject} has drifted: {self.movement} ({psi}{distance})."
        why = f"Averages and models from {self.base} may not hold for {self.other}."
        advice = (
            "Find out whether the world or the way it is recorded changed. Then refit, reweight, or fix the source."
        )
        if self.is_target:
            why = f"Predictions calibrated on {self.base} will be biased, and scores will not be comparable."
            advice = "If the change is real, recalibrate or refit. If this is a split of one table, stratify it."
        if self.is_constant:
            advice = "If it only names the table or its period, leave it out (option --exclude)."
        return Words(headline=f"{short_name(self.column)}: {self.movement}", message=message, why=why, advice=advice)


class UnitChange(ColumnDifference, kw_only=True):
    kind = "drift"
    raised_when = (
        "Values keep their shape on another scale: a power of ten, a common conversion or a temperature. High."
    )

    how: str
    movement: str

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} seems to have changed its unit",
            message=f"{self.name} seems to have changed its unit: its values are {self.how}; {self.movement}.",
            why="The same shape on another scale points to how it is recorded. Any joint total or model will be wrong.",
            advice="Confirm the unit with the source, and convert one table.",
        )


class MovedOn(ColumnDifference, kw_only=True):
    kind = "drift"
    raised_when = (
        "Dates or their parts cover another period, or a counter goes on where the base ends. Or, in another period "
        "and without a target, a distance is under twice the threshold `drift`, or within it of the widest between two "
        "quarters of the base (1.5 times that, for numbers that go on from where the base ends). Low."
    )

    movement: str
    is_time: bool

    @property
    def topic(self) -> bool:
        return self.is_time

    def words(self, items: Sequence[Self]) -> Words:
        how, why = "about as usual", "Such differences are common between periods, and no sign of a faulty delivery."
        advice = "To judge them for a model that must work on later periods, name the outcome (option --target)."
        if self.is_time:
            how, why = "on with time", "Tables of different periods may differ in other ways for that reason."
            advice = "Do not feed a date or a counter itself to a model that must work on later periods."
        headline = f"{short_names([item.column for item in items])} {agree(items, 'has', 'have')} moved {how}"
        message = f"{headline}. {itemised(items, lambda item: f'{item.name}: {item.movement}')}."
        return Words(headline=headline, message=message, why=why, advice=advice)


def drifted(setting: Setting, measured: Measured) -> Iterator[Difference]:
    shift, threshold = measured.shift, setting.options.thresholds.drift
    if not (drift := shift.drift) or not drift.drifted:
        return
    about: dict[str, Any] = setting.named | {"column": shift.name, "draw": lambda: shift.chart}
    is_target, consequence = shift.name == setting.options.target, 0.3 + drift.distance / 2
    if shift.moved_on:
        movement = f"{_range(measured.other)}, against {_range(measured.base)} in {about['base']}"
        yield MovedOn(**about, movement=movement, is_time=True, severity="low", consequence=consequence)
        return
    # A new level inflates the PSI, and has a finding of its own.
    relabelled = [one for one in (shift.new_levels, shift.vanished_levels) if one and setting.convinced(one.p_value)]
    if drift.distance < min(threshold, 2 * sum(levels.share for levels in relabelled)):
        return
    about["movement"] = _movement(measured)
    usual = -math.inf
    if setting.is_next_period and not measured.pile:  # seasons move all values, and a default only some
        usual = max(usual_distance(setting, shift.name, is_ordered=drift.measure == "ks"), threshold)
    if shift.unit_change:
        yield UnitChange(**about, how=shift.unit_change, severity="high", consequence=0.92)
    elif drift.distance - measured.noise[1] < usual + threshold:
        yield MovedOn(**about, is_time=False, severity="low", consequence=consequence)
    else:
        is_constant = measured.base.variable.distinct == measured.other.variable.distinct == 1
        yield Drifted(
            **about,
            drift=drift,
            is_target=is_target,
            is_constant=is_constant,
            severity="high" if (is_target or measured.effect >= _MAJOR * threshold) and not is_constant else "medium",
            consequence=0.85 if is_target else consequence,
        )


def _range(side: Marginal) -> str:
    stats = side.variable.stats
    if isinstance(stats, TimeStats | NumberStats):
        return " to ".join(dict.fromkeys(wording.label(end).replace("T", " ") for end in (stats.min, stats.max)))
    return wording.names(list(side.levels), 2)


def _movement(measured: Measured) -> str:
    """The plainest true account of the change."""
    if measured.pile and not measured.shift.unit_change:
        return measured.pile
    if measured.moved:
        level, before, after = measured.moved
        return f"{wording.quoted(level)} {_went(before, after)} of its values"
    base, other, gap = measured.base.variable.stats, measured.other.variable.stats, measured.gap
    if isinstance(base, TimeStats) and isinstance(other, TimeStats):
        return f"the median went from {base.median} to {other.median}".replace("T", " ")
    assert isinstance(base, NumberStats) and isinstance(other, NumberStats) and gap
    widths = [stats.q3 - stats.q1 for stats in (base, other)]
    step = abs(other.median - base.median)
    spell = partial(wording.number, spread=step or max(widths), grouped=measured.base.meaning.role != "year")
    # A median that moves a little says less than a spread that changes a lot.
    enough = min(max(max(widths) / 8, abs(widths[1] - widths[0]) / 2), min(widths) / 2 or math.inf)
    if step and (step >= enough or measured.shift.unit_change):
        direction = "rose" if other.median > base.median else "fell"
        return f"the median {direction} from {spell(base.median)} to {spell(other.median)}"
    if (old := base.mean) is not None and (new := other.mean) is not None and abs(new - old) >= max(widths) / 4 > 0:
        return f"the mean {'rose' if new > old else 'fell'} from {spell(old)} to {spell(new)}"
    if min(widths) and max(widths) >= 1.3 * min(widths):
        first, second = map(wording.number, widths)
        return (
            f"the span of its middle half {'widened' if widths[1] > widths[0] else 'narrowed'} from {first} to {second}"
        )
    return f"the share of values below {spell(gap.cut, 4)} {_went(*gap.below)}"


def _went(before: float, after: float) -> str:
    return f"{'rose' if after > before else 'fell'} from {wording.percent(before)} to {wording.percent(after)}"


class MissingShift(ColumnDifference, kw_only=True):
    kind = "drift"
    raised_when = (
        f"The missing share moves by the threshold `missing`, or grows {MORE} times and past its usual range. Medium; "
        f"high if it rises by {_MANY_ROWS:.0%} of rows; low if it falls by less, and not to none. In another period "
        "it is low unless it is above that range, which is judged from the base's quarters."
    )

    before: Count
    count: Count
    unreadable: int

    def words(self, items: Sequence[Self]) -> Words:
        before, after = self.before.share, self.count.share
        cause = f" Of those, {self.unreadable:,} are cells that could not be read." if self.unreadable else ""
        return Words(
            headline=f"The share of rows without {short_name(self.column)} {_went(before, after)}",
            message=f"{self.name} is missing in {wording.percent(after)} of the rows of {self.other} "
            f"({self.count.rows:,}), "
            f"against {wording.percent(before) if before else 'none'} in {self.base}.{cause}",
            why="A change in what is missing usually means a change in how the data is collected or joined.",
            advice="Trace the missing values to their source before you fill them in."
            if after > before
            else "Check that missing values were not filled with a default value.",
        )


def missing_shift(setting: Setting, measured: Measured) -> Iterator[MissingShift]:
    shift, (before, after) = measured.shift, measured.shift.missing_shares
    if not shift.missing_changed:
        return
    severity: Severity = "high" if after - before >= _MANY_ROWS else "medium"
    is_usual = setting.is_next_period and after <= usual_gaps(setting, shift.name)
    if is_usual or (shift.name == setting.options.target and after == 1) or (after and 0 < before - after < _MANY_ROWS):
        severity = "low"
    title = f"Rows that lack {wording.quoted(shift.name)}"
    yield MissingShift(
        **setting.named,
        column=shift.name,
        before=Scope(setting.base.rows).count(measured.base.variable.missing),
        count=Scope(setting.other.rows).count(measured.other.variable.missing),
        unreadable=measured.other.variable.unreadable,
        severity=severity,
        consequence=0.3 + abs(after - before) / 2,
        draw=partial(Bars, title=title, labels=[*setting.names], values=[before, after], unit="share", highlight=[1]),
    )
