"""The few lines that the command prints."""

import re
import textwrap

import click

from reportgen import wording
from reportgen.render import digest
from reportgen.render.labels import labelled, names, profiles
from reportgen.render.names import QUOTED, Names
from reportgen.report.catalog import TableSet
from reportgen.report.findings import Finding
from reportgen.report.profile import Profile
from reportgen.report.saved import Saved

_MOST_FINDINGS = 7
_COLOURS = {"high": "red", "medium": "yellow", "low": None}
_INDENT = 10
_MOST_BARE_WORDS = 4
_CHOSEN = re.compile(r"(?:The table|Sheet|File) .*, the largest, was read\. --\w+ chooses another")


def summary(report: Saved, width: int = 100) -> str:
    """With colour codes, which click strips wherever they do not belong."""
    report = labelled(report)
    sizes = [(data.name, {"row": data.rows, "column": data.columns}) for data in (p.dataset for p in profiles(report))]
    findings = report.foremost if isinstance(report, TableSet) else report.findings
    if isinstance(report, TableSet):
        rows = sum(table.dataset.rows for table in report.tables)
        sizes = [(report.name or "Catalog", {"table": len(report.tables), "row": rows, "link": len(report.links)})]
        paragraphs = [f"{wording.quoted(each.name)} was not read. {each.problem}" for each in report.unread]
        paragraphs += report.limits
    elif isinstance(report, Profile):
        verdict = digest.verdict(findings, report.dataset.failures)
        chosen = filter(None, map(_CHOSEN.match, report.dataset.notes))
        paragraphs = [f"{note[0]}, and `reportgen catalog` reads them all." for note in chosen]
        paragraphs += [report.dataset.description, f"{verdict.lead} {verdict.reason}", *report.verdicts]
        paragraphs += digest.doubts(report.dataset.notes)
    else:
        paragraphs = [report.verdict]
    known = Names(names(report))
    lines = [
        f"{click.style(wording.visible(name), bold=True)}: "
        + ", ".join(wording.plural(count, noun) for noun, count in counts.items())
        for name, counts in sizes
    ]
    lines += [line for paragraph in paragraphs for line in _wrapped(paragraph, known, width)]
    actions = digest.actions(findings)
    for position, finding in enumerate(findings[:_MOST_FINDINGS]):
        text = ("\n" + " " * _INDENT).join(_wrapped(_line(finding, position in actions), known, width - _INDENT))
        lines.append(f"  {click.style(f'{finding.severity:6}', fg=_COLOURS[finding.severity])}  {text}")
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"  … and {len(findings) - _MOST_FINDINGS:,} more in the report")
    return "\n".join(lines)


def _line(finding: Finding, is_action: bool) -> str:
    if not finding.headline:
        return finding.message
    return f"{digest.verb(finding)}: {finding.headline}" if is_action else finding.headline


def _wrapped(text: str, known: Names, width: int) -> list[str]:
    """Colour sets a name apart. One as long as a sentence keeps its quotation marks, since a log has no colour."""

    def marked(quote: re.Match[str]) -> str:
        is_name = known.whole(quote[1]) and len(quote[1].split()) <= _MOST_BARE_WORDS
        return f"\x01{quote[1]}\x02" if is_name else quote[0]

    start, _, end = click.style(" ", fg="cyan").partition(" ")
    lines = textwrap.wrap(QUOTED.sub(marked, wording.visible(known.lengthened(text))), max(width, 30))
    return [line.replace("\x01", start).replace("\x02", end) for line in lines]
