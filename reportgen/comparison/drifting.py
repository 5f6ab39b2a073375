"""The findings about one variable."""

import math
from collections.abc import Iterator
from functools import partial

from reportgen import wording
from reportgen.comparison.levels import respellings
from reportgen.comparison.setting import Setting
from reportgen.comparison.shifts import Measured
from reportgen.options import Severity
from reportgen.report.charts import Bars
from reportgen.report.comparison import Drift, Levels
from reportgen.report.findings import Finding
from reportgen.report.variables import NumberStats, TimeStats

_MAJOR = 2.5  # times the threshold: by convention, a PSI of 0.1 is moderate and one of 0.25 is major
_MANY_ROWS = 0.25
_VANISHED_ROWS = 0.05


def shift_findings(setting: Setting, measured: Measured) -> Iterator[Finding]:
    shift = measured.shift
    new, vanished = (
        levels if levels and setting.convinced(levels.p_value) else None
        for levels in (shift.new_levels, shift.vanished_levels)
    )
    if (drift := shift.drift) and drift.drifted:
        # A new level inflates the PSI, and has a finding of its own.
        explained = sum(levels.share for levels in (new, vanished) if levels) >= drift.distance / 2
        if not (explained and drift.distance < setting.options.thresholds.drift):
            yield _drift(setting, measured, drift)
    if shift.missing_changed:
        yield _gaps(setting, measured)
    if new:
        yield _new_levels(setting, measured, new, vanished)
    elif vanished:
        yield _vanished_levels(setting, measured, vanished)


def _drift(setting: Setting, measured: Measured, drift: Drift) -> Finding:
    shift, (base, other) = measured.shift, setting.quoted_names
    name, is_target = wording.quoted(shift.name), shift.name == setting.options.target
    subject = f"The target, {name}," if is_target else name
    sizes = [f"PSI {wording.fixed(drift.psi)}"] * (drift.psi is not None)
    sizes.append(f"{'KS' if drift.measure == 'ks' else 'total variation'} {wording.fixed(drift.distance)}")
    severity: Severity = (
        "high" if is_target or measured.effect >= _MAJOR * setting.options.thresholds.drift else "medium"
    )
    message = f"{subject} has drifted: {_movement(measured)} ({', '.join(sizes)})."
    why = f"Averages and models from {base} may not hold for {other}."
    advice = "Find out whether the world or the way it is recorded changed. Then refit, reweight, or fix the source."
    if is_target:
        why = f"Predictions calibrated on {base} will be biased for {other}, and scores will not be comparable."
        advice = "If the change is real, recalibrate or refit. If this is a split of one table, stratify it."
    if shift.unit_change:
        severity = "high"
        message = (
            f"{subject} seems to have changed its unit: its values are {shift.unit_change}; {_movement(measured)}."
        )
        why = "The same shape on another scale points to how it is recorded. Any shared total or model will be wrong."
        advice = "Confirm the unit with the source, and convert one table."
    elif measured.moved and measured.base.variable.distinct == measured.other.variable.distinct == 1:
        old, new = (wording.names(list(side.levels)) for side in (measured.base, measured.other))
        severity, message = "medium", f"{subject} is {old} throughout {base}, and {new} throughout {other}."
        advice = "If it only names the table or its period, leave it out (option --exclude)."
    elif measured.rescaled:
        message += f" Its values are {measured.rescaled.phrase} throughout."
        advice = "Check for a change of unit or currency first. If the change is real, refit or rescale."
    elif not is_target and (periods := _periods(measured)):
        first, second = periods
        severity, message = (
            "low",
            f"{name} runs from {first[0]} to {first[2]} in {base}, and from {second[0]} to {second[2]} in {other}.",
        )
        if drift.distance < 1 and first[1] != second[1]:
            message += f" The median moved from {first[1]} to {second[1]}."
        why = "Tables of different periods are expected to differ, and that may explain other changes here."
        advice = "Do not feed the date itself to a model that must work on later periods."
    evidence = {"psi": drift.psi, drift.measure: drift.distance, "p_value": drift.p_value}
    if measured.rescaled:
        evidence["unit_factor" if shift.unit_change else "factor"] = measured.rescaled.factor
    return Finding(
        kind="drift",
        severity=severity,
        columns=[shift.name],
        message=message,
        why=why,
        advice=advice,
        evidence=evidence,
        chart=shift.chart,
        consequence=0.92 if shift.unit_change else 0.85 if is_target else 0.3 + drift.distance / 2,
    )


def _periods(measured: Measured) -> list[list[str]] | None:
    """Each side's first, median and last date, where the variable says when a row was recorded."""
    periods = []
    for side in (measured.base, measured.other):
        stats = side.variable.stats
        if isinstance(stats, TimeStats) and "-" in stats.min:
            periods.append([time.replace("T", " ") for time in (stats.min, stats.median, stats.max)])
        elif isinstance(stats, NumberStats) and side.variable.name.casefold() in ("year", "yr"):
            periods.append([wording.label(year) for year in (stats.min, stats.median, stats.max)])
    return periods if len(periods) == 2 else None


def _movement(measured: Measured) -> str:
    """The plainest true account of the change."""
    if measured.moved:
        level, before, after = measured.moved
        return f"{wording.quoted(level)} {_went(before, after)} of its values"
    base, other, gap = measured.base.variable.stats, measured.other.variable.stats, measured.gap
    if isinstance(base, TimeStats) and isinstance(other, TimeStats):
        return f"the median went from {base.median} to {other.median}".replace("T", " ")
    assert isinstance(base, NumberStats) and isinstance(other, NumberStats) and gap
    widths = [stats.q3 - stats.q1 for stats in (base, other)]
    step, like_years = abs(other.median - base.median), base.min >= 1000 and base.max < 2500
    spell = partial(wording.number, spread=step or max(widths), grouped=not like_years)
    # A median that moves a little says less than a spread that changes a lot.
    enough = min(max(max(widths) / 8, abs(widths[1] - widths[0]) / 2), min(widths) / 2 or math.inf)
    if step and (step >= enough or measured.rescaled):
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


def _gaps(setting: Setting, measured: Measured) -> Finding:
    shift, (base, other) = measured.shift, setting.quoted_names
    before, after = shift.missing_shares
    change, unreadable = abs(after - before), measured.other.variable.unreadable
    severity: Severity = "high" if after - before >= _MANY_ROWS else "medium"
    if change < setting.options.thresholds.missing or (shift.name == setting.options.target and after == 1):
        severity = "low"
    cause = f" Of those, {unreadable:,} are cells that could not be read." if unreadable else ""
    return Finding(
        kind="drift",
        severity=severity,
        columns=[shift.name],
        message=f"{wording.quoted(shift.name)} is missing in {wording.percent(after)} of the rows of {other}, "
        f"against {wording.percent(before)} in {base}.{cause}",
        why="A change in what is missing usually means a change in how the data is collected or joined.",
        advice="Trace the missing values to their source before you fill them in."
        if after > before
        else "Check that missing values were not filled with a default value.",
        evidence={"missing": shift.missing_shares},
        chart=Bars(
            title=f"Rows that lack {wording.quoted(shift.name)}",
            labels=list(setting.names),
            values=[before, after],
            unit="share",
            highlight=[1],
        ),
        consequence=0.3 + change / 2,
    )


def _listed(levels: Levels) -> str:
    shown = [wording.quoted(level.value) for level in levels.commonest[: 4 if levels.count == 4 else 3]]
    return wording.listing(shown + [f"{levels.count - len(shown):,} more"] * (levels.count > len(shown)))


def _showing(measured: Measured, levels: Levels) -> Bars | None:
    """The variable's chart, if the levels in question are on it."""
    chart = measured.shift.chart
    return chart if isinstance(chart, Bars) and levels.commonest[0].value in chart.labels else None


def _new_levels(setting: Setting, measured: Measured, new: Levels, vanished: Levels | None) -> Finding:
    name, (base, other) = measured.shift.name, setting.quoted_names
    severity: Severity = "medium" if new.share >= setting.options.thresholds.rare_level else "low"
    gone = f" {_listed(vanished)} no longer {'occurs' if vanished.count == 1 else 'occur'}." if vanished else ""
    advice = "Map them to known levels, or make sure that the model has a level for anything else."
    if respelt := respellings(new, measured.base):
        advice = f"The spelling seems to have changed ({wording.listing(respelt, 3)}): make it the same in both."
    return Finding(
        kind="new_levels",
        severity="high" if new.share >= _MANY_ROWS or name == setting.options.target else severity,
        columns=[name],
        message=f"{wording.quoted(name)} has {wording.plural(new.count, 'new level')} in {other}, on "
        f"{wording.plural(new.rows, 'row')} ({wording.percent(new.share)}): {_listed(new)}.{gone}",
        why=f"A model or lookup built on {base} has never seen them, and will fail or guess.",
        advice=advice,
        evidence={"new": [level.value for level in new.commonest], "count": new.count, "share": new.share},
        chart=_showing(measured, new),
        consequence=0.3 + new.share / 2,
    )


def _vanished_levels(setting: Setting, measured: Measured, vanished: Levels) -> Finding:
    name, (base, other) = measured.shift.name, setting.quoted_names
    return Finding(
        kind="new_levels",
        severity="medium" if vanished.share >= _VANISHED_ROWS else "low",
        columns=[name],
        message=f"{wording.quoted(name)} has lost {wording.plural(vanished.count, 'level')} that made up "
        f"{wording.percent(vanished.share)} of its values in {base}: {_listed(vanished)}.",
        why=f"{other} says nothing about those rows, so totals and scores cover a narrower population.",
        advice="Check for a filter, or a feed that stopped.",
        evidence={
            "vanished": [level.value for level in vanished.commonest],
            "count": vanished.count,
            "share": vanished.share,
        },
        chart=_showing(measured, vanished),
        consequence=0.2 + vanished.share / 2,
    )
