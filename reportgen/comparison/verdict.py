"""The comparison in two or three sentences."""

from reportgen import wording
from reportgen.comparison.drifting import Drifted
from reportgen.comparison.evidence import ColumnDifference
from reportgen.comparison.overlap import SharedRows
from reportgen.comparison.setting import Setting
from reportgen.findings.evidence import Evidence
from reportgen.findings.phrases import agree, itemised
from reportgen.report.comparison import Changes

_FEW_ROWS = 100
_FEWEST_ROWS = 20


def verdict(setting: Setting, changes: Changes, found: list[Evidence]) -> str:
    base, other = setting.named.values()
    if not setting.common:
        return f"{base} and {other} have no column in common, so nothing could be compared."
    sentences = [_judgement(setting, changes, [item for item in found if item.severity != "low"])]
    if changes.findings and not any(finding.reaches("medium") for finding in changes.findings):
        sentences.append(
            f"{wording.plural(len(changes.findings), 'minor point is', 'minor points are')} worth knowing."
        )
    if (fewest := min(side.rows for side in setting.sides)) < _FEW_ROWS:
        sentences.append(f"With only {wording.plural(fewest, 'row')} on one side, only large changes can show.")
    if setting.options.silence:
        sentences.append(f"This leaves out what was silenced: {wording.names(setting.options.silence)}.")
    if changes.failures:
        sentences.append("Some checks failed, so this may be incomplete.")
    return " ".join(sentences)


def _judgement(setting: Setting, changes: Changes, serious: list[Evidence]) -> str:
    base, other = setting.named.values()
    changed = [item for item in serious if not isinstance(item, SharedRows)]
    shared = next((item for item in serious if isinstance(item, SharedRows)), None)
    copied = [f"{wording.percent(shared.count.share)} of its rows also occur in {base}"] if shared else []
    if changed:
        degree = "seriously " if any(item.severity == "high" for item in changed) else ""
        return f"{other} differs {degree}from {base}: {'; '.join(_differences(changed) + copied)}."
    if shared and shared.overlap.identical:
        matched = ", on the columns that were matched" if shared.overlap.ignored else ""
        return f"{other} has the same rows as {base}{matched}."
    if shared:
        return f"{other} looks like {base}, but is not independent of it: {copied[0]}."
    compared = sum(shift.drift is not None for shift in changes.variables)
    if not compared:
        return f"No variable's values could be compared between {base} and {other}."
    if min(side.rows for side in setting.sides) < _FEWEST_ROWS:
        return f"There is no telling whether {other} differs from {base}."
    return (
        f"{other} looks like {base}: there is no material drift in the {wording.plural(compared, 'variable')} compared."
    )


def _differences(items: list[Evidence]) -> list[str]:
    """Faults and volume go by their headlines. Each column that merely differs is named once, for the gravest."""
    gravest: dict[str, tuple[str, str]] = {}
    headlines, rules = [], sum(item.kind == "broken_rule" for item in items)
    for item in sorted(items, key=lambda item: isinstance(item, Drifted)):  # which says the least about the cause
        if isinstance(item, ColumnDifference):
            gravest.setdefault(item.column, item.predicate)
        elif item.kind != "broken_rule":
            headline = item.words([item]).headline
            headlines.append(headline[0].lower() + headline[1:])
    columns = {predicate: [name for name in gravest if gravest[name] == predicate] for predicate in gravest.values()}
    parts = [f"{wording.plural(rules, 'rule is', 'rules are')} broken"] if rules else []
    parts += [itemised(headlines, str)] if headlines else []
    return parts + [f"{wording.names(names, 2)} {agree(names, *predicate)}" for predicate, names in columns.items()]
