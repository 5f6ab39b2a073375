"""The comparison in two or three sentences."""

from reportgen import wording
from reportgen.comparison.setting import Setting
from reportgen.findings.phrases import agree, itemised
from reportgen.report.comparison import Changes
from reportgen.report.findings import Finding

_FEW_ROWS = 100
_FEWEST_ROWS = 20


def verdict(setting: Setting, changes: Changes) -> str:
    base, other = setting.named.values()
    if not setting.common:
        return f"{base} and {other} have no column in common, so nothing could be compared."
    serious = [finding for finding in changes.findings if finding.reaches("medium")]
    sentences = [_judgement(setting, changes, serious)]
    if changes.findings and not serious:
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


def _judgement(setting: Setting, changes: Changes, serious: list[Finding]) -> str:
    base, other = setting.named.values()
    if any(finding.kind != "shared_rows" for finding in serious):
        degree = "seriously " if serious[0].severity == "high" else ""
        return f"{other} differs {degree}from {base}: {itemised(_differences(serious), str, 4)}."
    if serious and (shared := changes.shared_rows):
        if shared.identical:
            return (
                f"{other} has the same rows as {base}{', on the columns that were matched' if shared.ignored else ''}."
            )
        copied = f"{wording.percent(shared.rows / setting.other.rows)} of its rows also occur in {base}"
        return f"{other} looks like {base}, but is not independent of it: {copied}."
    compared = sum(shift.drift is not None for shift in changes.variables)
    if not compared:
        return f"No variable's values could be compared between {base} and {other}."
    if min(side.rows for side in setting.sides) < _FEWEST_ROWS:
        return f"There is no telling whether {other} differs from {base}."
    drift = "unusual" if setting.is_next_period else "material"
    return (
        f"{other} looks like {base}: there is no {drift} drift in the {wording.plural(compared, 'variable')} compared."
    )


def _differences(findings: list[Finding]) -> list[str]:
    """Faults go by their headlines. Columns that merely drift are named together, last."""
    drifted = [one.columns[0] for one in findings if one.evidence.get("type") == "Drifted"]
    faults = [one.headline[0].lower() + one.headline[1:] for one in findings if one.evidence.get("type") != "Drifted"]
    return faults + ([f"{wording.names(drifted, 2)} {agree(drifted, 'has', 'have')} drifted"] if drifted else [])
