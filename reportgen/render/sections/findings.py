"""The findings: as short lists under the opening, and in full."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reportgen import wording
from reportgen.render import digest
from reportgen.render.charts import figure
from reportgen.render.digest import kind_name
from reportgen.render.document import Block, Bullets, Callout, Cell, Gallery, Section, Table, Text
from reportgen.render.names import Names
from reportgen.render.plain_advice import plain_advice
from reportgen.report.charts import Chart
from reportgen.report.findings import Finding

MOST_UNFOLDED = 7
_FEWEST_UNFOLDED = 3  # even if they are minor
_MOST_LINKS = 8
_MOST_ROWS = 15  # of a table on the one page


def finding_id(position: int) -> str:
    return f"finding-{position + 1}"


def finding_links(findings: Sequence[Finding]) -> defaultdict[str, list[Cell]]:
    """For each variable, links to the findings about it."""
    links: defaultdict[str, list[Cell]] = defaultdict(list)
    for position, finding in enumerate(findings):
        for name in finding.columns:
            links[name].append(Cell(f"{position + 1}. {kind_name(finding)}", finding_id(position)))
    return links


def callouts(findings: Sequence[Finding], card_ids: Mapping[str, str]) -> list[Callout]:
    return [
        Callout(
            id=finding_id(position),
            rank=position + 1,
            severity=finding.severity,
            kind=kind_name(finding),
            headline=Names(finding.columns).lengthened(digest.headline(finding)),
            message=finding.message,
            why=finding.why,
            advice=finding.advice,
            links=[
                Cell(wording.shorten(name, 40), card_ids[name])
                for name in finding.columns[:_MOST_LINKS]
                if name in card_ids
            ],
            figure=figure(finding.chart) if finding.chart else None,
            folded=position >= (_FEWEST_UNFOLDED if finding.severity == "low" else MOST_UNFOLDED),
        )
        for position, finding in enumerate(findings)
    ]


def finding_sections(
    opening: Sequence[Block],
    findings: Sequence[Finding],
    card_ids: Mapping[str, str],
    chart: Chart | None = None,
    closing: Sequence[Block] = (),
) -> list[Section]:
    """The summary, then the findings if there are any."""
    shown = callouts(findings, card_ids)
    facts = [Cell(shown[position].headline, shown[position].id) for position in digest.key_facts(findings)]
    actions = [
        Cell(shown[position].headline, shown[position].id, lead=digest.verb(findings[position]))
        for position in digest.actions(findings)
    ]
    lists = [Bullets(items, title) for title, items in (("What stands out", facts), ("What to do", actions)) if items]
    digested: list[Block] = [Gallery([*lists, figure(chart)], beside=True)] if chart else [*lists]
    sections = [Section("summary", "Summary", [*opening, *digested, *closing])]
    return [*sections, Section("findings", "Findings", shown)] if shown else sections


def one_page(sections: Sequence[Section], findings: Sequence[Finding]) -> Section:
    """The summary with the top findings, in words alone."""
    found = [block for section in sections[1:] for block in section.blocks if isinstance(block, Callout)]
    top = [
        replace(callout, why="", advice=plain_advice(finding), figure=None, folded=True, links=())
        for callout, finding in zip(found[:MOST_UNFOLDED], findings, strict=False)
    ]
    rest = [Text(f"The full report has {wording.plural(len(found), 'finding')}.", "note")] if found[len(top) :] else []
    return replace(sections[0], blocks=[*map(_briefly, sections[0].blocks), *top, *rest])


def _briefly(block: Block) -> Block:
    """Without links to the sections that are left out."""
    if isinstance(block, Table) and len(block.rows) > _MOST_ROWS:
        return replace(block, rows=block.rows[:_MOST_ROWS], title=f"The first {_MOST_ROWS} of {len(block.rows):,}")
    if isinstance(block, Gallery):
        return replace(block, blocks=[_briefly(part) for part in block.blocks])
    if isinstance(block, Bullets):
        return replace(block, items=[item if isinstance(item, str) else replace(item, link="") for item in block.items])
    return block


def plus_minus(error: int) -> str:
    return f" ±{error:,}" if error else ""
