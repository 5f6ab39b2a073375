"""The audit of the target, and what it adds to each variable's card."""

from collections.abc import Mapping, Sequence

from reportgen import wording
from reportgen.render.charts import figure
from reportgen.render.digest import kind_name
from reportgen.render.document import Block, Cell, Folded, Gallery, Heading, Section, Table, Text
from reportgen.render.figures.pair_plot import pair_plot_figure
from reportgen.render.sections.findings import finding_id
from reportgen.render.sections.models import baseline_section, coefficient_section, grouped_reasons
from reportgen.render.sections.variables import card_ids
from reportgen.report.audit import LEAK_TITLES, MAIN_METRIC, METRIC_TITLES, Audit, Power
from reportgen.report.events import Event, sentence_case
from reportgen.report.profile import Profile

_MOST_OPEN, _MOST_LISTED = 12, 200
_WARNINGS = (
    "leakage", "pure_segment", "weak_segment", "label_errors", "imbalance", "informative_missing", "confounding",
    "interaction",
)  # fmt: skip
_VERDICTS = {"leave_out": "Leave out", "check": "Check first", "use": "Use"}
_MOST_NAMED = 40


def target_sections(profile: Profile) -> list[Section]:
    audit = profile.target
    assert audit
    blocks: list[Block] = [Text(f"The target is {wording.quoted(audit.column)}. {audit.shape or audit.summary}")]
    blocks += [Gallery([figure(audit.distribution), *_warnings(profile, audit)])] if audit.distribution else []
    blocks += [*_decisions(audit), *_ranking(audit, card_ids(profile))]
    if audit.pair_plot:
        title = f"The best numeric variables, coloured by {wording.quoted(audit.column)}"
        blocks.append(pair_plot_figure(audit.pair_plot, title))
    is_unlisted = audit.left_out and not audit.decisions
    notes = audit.notes + ([f"Not used as predictors: {grouped_reasons(audit.left_out)}."] if is_unlisted else [])
    blocks += [Text(" ".join(notes), "note")] if notes else []
    sections = [Section("target", "Target", blocks)]
    if profile.models:
        sections += [baseline_section(profile.models, audit), coefficient_section(profile.models, audit)]
    return sections


def card_blocks(profile: Profile) -> Mapping[str, Sequence[Block]]:
    audit = profile.target
    assert audit
    return {
        power.name: [figure(power.chart, f"Lines are 95% intervals. Alone it has {_scored(audit, power)}.")]
        for power in audit.powers
        if power.chart
    }


def _scored(audit: Audit, power: Power) -> str:
    chance = "" if power.convincing else ", which could be chance"
    return f"{_metric(audit)} {wording.fixed(power.score)}{chance}"


def _metric(audit: Audit) -> str:
    return METRIC_TITLES[MAIN_METRIC[audit.task or "regression"]]


def _warnings(profile: Profile, audit: Audit) -> list[Block]:
    rows: list[list[str | Cell]] = [
        [
            Cell(kind_name(finding), finding_id(position)),
            finding.headline
            or wording.listing(
                [wording.shorten(name, 30) for name in finding.columns if name != audit.column] or ["the target"], 3
            ),
        ]
        for position, finding in enumerate(profile.findings)
        if finding.kind in _WARNINGS and audit.column in finding.columns
    ]
    return [Table(["Finding", "About"], rows, "What could go wrong", text_columns=2)] if rows else []


def _decisions(audit: Audit) -> list[Block]:
    rows: list[list[str | Cell]] = []
    for verdict, title in _VERDICTS.items():
        by_reason: dict[str, list[str]] = {}
        for decision in audit.decisions:
            if decision.verdict == verdict:
                by_reason.setdefault(decision.reason, []).append(wording.shorten(decision.name, 40))
        for reason, names in by_reason.items():
            why = reason or "Only if known at the moment of prediction, which the data cannot show"
            rows.append([title, wording.listing(names, _MOST_NAMED), why])
    if not rows:
        return []
    table = Table(["What to do", "Variables", "Why"], rows, text_columns=3)
    return [Heading("What to give a model"), table, *([Text(audit.split)] if audit.split else [])]


def _ranking(audit: Audit, ids: Mapping[str, str]) -> list[Block]:
    if not audit.powers:
        return []
    rows: list[list[str | Cell]] = [
        [
            Cell(wording.shorten(power.name, 40), ids.get(power.name, "")),
            _remark(power),
            Cell(f"{wording.fixed(power.score)} ± {wording.fixed(power.spread)}", bar=power.power),
        ]
        for power in audit.powers[:_MOST_LISTED]
    ]
    shown = "Its clearest pattern" if audit.classes else f"Average of {wording.quoted(audit.column)}"
    if audit.positive is not None:
        shown = sentence_case(Event(audit.column, audit.positive, audit.classes).rate.removeprefix("the "))
    headers = ["Variable", shown, _metric(audit)]
    blocks: list[Block] = [Heading("Each variable on its own"), Table(headers, rows[:_MOST_OPEN], text_columns=2)]
    if rest := rows[_MOST_OPEN:]:
        title = f"The next {len(rest):,} of {len(audit.powers):,} variables"
        blocks.append(Folded(title, [Table(headers, rest, text_columns=2)]))
    chance = "0.50" if audit.classes else "0"
    note = (
        f"Cross-validated, so steps, curves and missing values all count; chance scores {chance}. "
        "After ± is the standard deviation across folds."
    )
    return [*blocks, Text(note, "note")]


def _remark(power: Power) -> str:
    leak = f"Suspected leak, {LEAK_TITLES[power.leak]}. " if power.leak else ""
    return leak + (power.pattern if power.convincing or leak else "Not clearly better than chance.")
