"""One list of what to do with each column, and the split to use, in words."""

from collections.abc import Sequence

from reportgen.findings.telling import Told
from reportgen.models.dates import Forward
from reportgen.models.study import Study
from reportgen.report.audit import LEAK_TITLES, Audit, Decision
from reportgen.report.events import sentence_case
from reportgen.structure.entities import is_panel
from reportgen.table.column import names_of
from reportgen.wording import names, quoted

_DOUBTS = ("leakage", "pure_segment")  # the kinds whose "check" is about whether to use a column at all


def decisions(audit: Audit, told: Sequence[Told]) -> list[Decision]:
    """From the findings as they are told, so that the list cannot contradict them. Strongest first."""
    doubts: dict[str, str] = {}
    for item in (item for each in told for item in each.items):
        for fix in item.fixes():
            if fix.action == "drop_column" or (fix.action == "check" and item.kind in _DOUBTS):
                doubts = dict.fromkeys(fix.columns, item.words([item]).headline) | doubts
    routes = {power.name: power.leak for power in audit.powers}
    found = [
        Decision(name=name, verdict="leave_out", reason=f"Suspected leak, {LEAK_TITLES[routes.get(name) or 'filled']}")
        for name in audit.leaks
    ]
    found += [
        Decision(name=name, verdict="leave_out", reason=sentence_case(reason))
        for name, reason in audit.left_out.items()
        if name not in audit.leaks
    ]
    return found + [
        Decision(name=power.name, verdict="check" if power.name in doubts else "use", reason=doubts.get(power.name, ""))
        for power in audit.powers
        if not power.leak
    ]


def recommended_split(study: Study, forward: Forward | None) -> str:
    grouping, sentences = study.grouping, []
    if forward:
        sentences.append(
            f"To predict the future, split by time: train on the rows before {forward.start}, by "
            f"{names(names_of(forward.columns))}, and test on the rest."
        )
    start = "Otherwise split" if forward else "Split"
    if grouping.entity:
        sentences.append(f"{start} by {quoted(grouping.entity.name)}, with the rows of each on one side.")
    elif grouping.matters:
        sentences.append(f"{start} at random, with each set of duplicate rows on one side.")
    elif not (forward and is_panel(study.table)):  # where a row's neighbours in time would give it away
        sentences.append(f"{start} at random{', keeping the shares of the classes' if study.outcome.classes else ''}.")
    return " ".join(sentences)
