"""The comparison in two or three sentences."""

from reportgen import wording
from reportgen.comparison.setting import Setting
from reportgen.report.comparison import Changes
from reportgen.report.findings import Finding

_FEW_ROWS = 100
_FEWEST_ROWS = 20


def verdict(setting: Setting, changes: Changes) -> str:
    base, other = setting.quoted_names
    if not setting.common:
        return f"{base} and {other} have no column in common, so nothing could be compared."
    sentences = [_judgement(setting, changes)]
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


def _judgement(setting: Setting, changes: Changes) -> str:
    (base, other), overlap = setting.quoted_names, changes.shared_rows
    serious = [finding for finding in changes.findings if finding.reaches("medium")]
    changed = [finding for finding in serious if finding.kind != "shared_rows"]
    copied = []
    if overlap and len(changed) < len(serious):
        copied.append(f"{wording.percent(overlap.rows / setting.other.rows)} of its rows also occur in {base}")
    if changed:
        degree = "seriously " if any(finding.severity == "high" for finding in changed) else ""
        return f"{other} differs {degree}from {base}: {'; '.join(_differences(changed) + copied)}."
    if overlap and copied:
        same = f"{other} has the same rows as {base}" + (
            ", on the columns that were matched." if overlap.ignored else "."
        )
        return same if overlap.identical else f"{other} looks like {base}, but is not independent of it: {copied[0]}."
    compared = sum(shift.drift is not None for shift in changes.variables)
    if not compared:
        return f"No variable's values could be compared between {base} and {other}."
    if min(side.rows for side in setting.sides) < _FEWEST_ROWS:
        return f"There is no telling whether {other} differs from {base}."
    return (
        f"{other} looks like {base}: there is no material drift in the {wording.plural(compared, 'variable')} compared."
    )


def _differences(findings: list[Finding]) -> list[str]:
    def columns(kind: str, *evidence: str) -> list[str]:
        fitting = [f for f in findings if f.kind == kind and (not evidence or f.evidence.keys() & set(evidence))]
        return list(dict.fromkeys(name for f in fitting for name in f.columns[: None if "lost" in evidence else 1]))

    parts, relabelled = [], columns("new_levels")
    for names, one, many in (
        (columns("schema_change", "lost"), "is lost", "are lost"),
        ([old for f in findings for old in f.evidence.get("renamed", ())], "seems renamed", "seem renamed"),
        (columns("schema_change", "base"), "has changed type", "have changed type"),
        (units := columns("drift", "unit_factor"), "seems to have changed unit", "seem to have changed units"),
        ([name for name in columns("drift", "psi") if name not in units + relabelled], "has drifted", "have drifted"),
        (columns("drift", "missing"), "is missing at a different rate", "are missing at different rates"),
        (columns("new_levels", "new"), "has new levels", "have new levels"),
        (columns("new_levels", "vanished"), "has lost levels", "have lost levels"),
        (
            [name for f in findings for name in f.evidence.get("strength", ())],
            "relates differently to the target",
            "relate differently to the target",
        ),
    ):
        if names:
            parts.append(f"{wording.names(names, 2)} {one if len(names) == 1 else many}")
    return parts
