"""The comparison in two or three sentences."""

from reportgen import wording
from reportgen.comparison.setting import Setting
from reportgen.report.comparison import Changes
from reportgen.report.findings import Finding

_FEW_ROWS = 100


def verdict(setting: Setting, changes: Changes) -> str:
    base, other = setting.quoted_names
    if not setting.common:
        return f"{base} and {other} have no column in common, so nothing could be compared."
    serious = [finding for finding in changes.findings if finding.reaches("medium")]
    differences = _differences([finding for finding in serious if finding.kind != "shared_rows"])
    overlap = changes.shared_rows
    if overlap and any(finding.kind == "shared_rows" for finding in serious):
        copied = f"{wording.percent(overlap.rows / setting.other.rows)} of its rows also occur in {base}"
    else:
        copied = ""
    if differences:
        degree = "seriously " if any(f.severity == "high" and f.kind != "shared_rows" for f in serious) else ""
        sentences = [f"{other} differs {degree}from {base}: {'; '.join([*differences, *filter(None, [copied])])}."]
    elif copied:
        sentences = [f"{other} looks like {base}, but is not independent of it: {copied}."]
    else:
        compared = sum(shift.drift is not None for shift in changes.variables)
        checked = f"no material drift in the {wording.plural(compared, 'variable')} compared"
        sentences = [
            f"{other} looks like {base}: there is {checked}."
            if compared
            else f"No variable's values could be compared between {base} and {other}."
        ]
        if changes.findings:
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


def _differences(findings: list[Finding]) -> list[str]:
    def columns(kind: str, *evidence: str) -> list[str]:
        fitting = [f for f in findings if f.kind == kind and (not evidence or f.evidence.keys() & set(evidence))]
        return list(dict.fromkeys(name for f in fitting for name in f.columns[: None if "lost" in evidence else 1]))

    parts = []
    for names, one, many in (
        (columns("schema_change", "lost"), "is lost", "are lost"),
        ([old for f in findings for old in f.evidence.get("renamed", ())], "seems renamed", "seem renamed"),
        (columns("schema_change", "base"), "has changed type", "have changed type"),
        (columns("drift", "psi"), "has drifted", "have drifted"),
        (columns("drift", "missing"), "has a different share of gaps", "have different shares of gaps"),
        (columns("new_levels", "new"), "has new levels", "have new levels"),
        (columns("new_levels", "vanished"), "has lost levels", "have lost levels"),
        (columns("driver"), "relates differently to the target", "relate differently to the target"),
    ):
        if names:
            parts.append(f"{wording.names(names, 2)} {one if len(names) == 1 else many}")
    return parts
