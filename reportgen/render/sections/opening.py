"""What a reader in a hurry stops after: what the table is, whether to trust it, and its main figure."""

import re
from collections.abc import Sequence
from itertools import chain

from reportgen import wording
from reportgen.render import digest
from reportgen.render.document import Block, Facts, Text
from reportgen.render.sections.findings import plus_minus
from reportgen.render.sections.statistics import Speller
from reportgen.report.charts import Bars, Chart
from reportgen.report.events import Event
from reportgen.report.profile import Profile
from reportgen.report.variables import NumberStats, TimeStats, Variable

_MOST_BARS = 8
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def opening(profile: Profile) -> list[Block]:
    data = profile.dataset
    size = f"This table has {wording.plural(data.rows, 'row')} and {wording.plural(data.columns, 'variable')}."
    about = [size, data.description, *([] if data.time else _period(profile.variables))]
    verdict = digest.verdict(profile.findings, data.failures)
    facts = [
        *_main_figure(profile),
        ("rows", f"{data.rows:,}"),
        ("of cells are missing", wording.percent(data.missing_cells / (data.rows * data.columns))),
        (
            "duplicate row" if data.duplicate_rows == 1 else "duplicate rows",
            f"{data.duplicate_rows:,}" + plus_minus(data.duplicate_rows_error),
        ),
    ]
    return [
        Text(" ".join(filter(None, about)), "lead"),
        *([Text(" ".join(data.settings), "note")] if data.settings else []),
        Text(verdict.reason, verdict.tone, verdict.lead),
        *(Text(failure, "warning") for failure in data.failures[:3]),
        *(Text(re.sub("; use --.*", ".", doubt), "note") for doubt in digest.doubts(data.notes)),
        Facts(facts, prominent=True),
    ]


def main_chart(profile: Profile) -> Chart | None:
    """What moves the target, or a main pattern, or the course over time, or any chart."""
    charts: list[Chart | None] = []
    if audit := profile.target:
        charts += [power.chart for power in audit.powers if power.convincing and power.name not in audit.leaks]
        charts.append(audit.distribution)
    charts += [finding.chart for finding in profile.findings if finding.kind == "reversal" and finding.reaches("high")]
    facts = [profile.findings[position] for position in digest.key_facts(profile.findings)]
    charts += [*(fact.chart for fact in facts if fact.reaches("medium")), *profile.time_and_place]
    charts += [*(fact.chart for fact in facts), *profile.associations.plots]
    charts += [finding.chart for finding in profile.findings]
    return next(filter(None, chain(charts, map(_shares, profile.variables))), None)


def _shares(variable: Variable) -> Bars | None:
    if not 1 < len(levels := variable.frequencies) <= _MOST_BARS or variable.other:
        return None
    title = wording.quoted(variable.name) + (", where it is known" if variable.missing else "")
    return Bars(title=title, labels=[one.value for one in levels], values=[one.share for one in levels], unit="share")


def _main_figure(profile: Profile) -> list[tuple[str, str]]:
    """The rate or typical value of the target, or else of what the table is about."""
    variables = {variable.name: variable for variable in profile.variables if not variable.portions}
    name, level = profile.dataset.subject, profile.dataset.subject_level
    if audit := profile.target:
        name, level = audit.column, audit.positive
    if variable := variables.get(name or ""):
        if level or (audit and audit.task == "classification"):
            levels = sorted(variable.frequencies, key=lambda each: -each.share)
            shares = [each for each in levels if level in (None, each.value)]
            return [(_outcome(variable, each.value), wording.percent(each.share)) for each in shares[:1]]
        if isinstance(stats := variable.stats, NumberStats) and variable.histogram:
            unit = f", in {variable.unit}" if variable.unit else ""
            return [(f"median {wording.quoted(variable.name)}{unit}", Speller(variable, stats).quantile(stats.median))]
    return []


def _outcome(target: Variable, level: str) -> str:
    text = Event(target.name, level, [each.value for each in target.frequencies]).after_share
    return f"{text}, where it is known" if target.missing else text


def _period(variables: Sequence[Variable]) -> list[str]:
    """What the fullest variable of dates covers."""
    for variable in sorted(variables, key=lambda variable: variable.missing):
        if variable.type == "datetime" and isinstance(times := variable.stats, TimeStats) and "-" in times.min:
            first, last = map(_day, (times.min, times.max))
            span = f"runs from {first} to {last}" if first != last else f"falls on {first}"
            return [f"{wording.quoted(variable.name)} {span}."]
    return []


def _day(time: str) -> str:
    year, month, day = time.partition("T")[0].rsplit("-", 2)
    return f"{int(day)} {_MONTHS[int(month) - 1]} {year}"
