"""Several tables: how they join, and then the report on each."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from reportgen import wording
from reportgen.render.diagram import Edge, panels
from reportgen.render.digest import headline, is_fault
from reportgen.render.document import Block, Cell, Facts, Figure, Folded, Section, Table, Text
from reportgen.render.sections.about import headed_lists
from reportgen.render.sections.findings import finding_sections
from reportgen.report.catalog import TableSet
from reportgen.report.findings import SEVERITIES
from reportgen.report.profile import Profile

_PANELS_IN_VIEW = 2
_MOST_OPEN = 15  # tables; of more, only the opening of each is unfolded, so that the page opens at once
_SOUND, _FAULTY = "grey", "s5"


def catalog_sections(catalog: TableSet, brief: bool, sections_of: Callable[[Profile], list[Section]]) -> list[Section]:
    ids = {} if brief else {table.dataset.name: f"table-{place}" for place, table in enumerate(catalog.tables, 1)}
    opening = [*_opening(catalog), *_diagram(catalog)]
    summary = finding_sections(opening, catalog.foremost, {}, closing=[_table_lines(catalog, ids)])
    if brief:
        return summary
    is_open = len(catalog.tables) <= _MOST_OPEN
    reports = [
        _table_section(table.dataset.name, ids[table.dataset.name], sections_of(table), is_open)
        for table in catalog.tables
    ]
    return [*summary, *([_links(catalog, ids)] if catalog.links else []), *reports, _about(catalog)]


def _opening(catalog: TableSet) -> list[Block]:
    links = catalog.links
    lossy, multiplying = sum(link.orphans > 0 for link in links), sum(link.multiplied > 0 for link in links)
    rows = sum(table.dataset.rows for table in catalog.tables)
    counts = {"tables": len(catalog.tables), "rows": rows, "links": len(links), "links with orphans": lossy}
    facts = [(label, f"{count:,}") for label, count in counts.items()]
    declared = sum(link.declared for link in links)
    origins = {"declared by the source": declared, "found from the values": len(links) - declared}
    origin = [f"{wording.plural(count, 'link is', 'links are')} {how}" for how, count in origins.items() if count]
    sentences = [f"{wording.listing(origin)}." if links else "No link was found between the tables."]
    if lossy:
        sentences.append(f"On {wording.plural(lossy, 'link')}, a join would lose orphans: rows whose parent is absent.")
    if multiplying:
        sentences.append(f"On {wording.plural(multiplying, 'link')}, a join would repeat rows.")
    if links and not lossy and not multiplying:
        sentences.append("Every key that is filled in has exactly one parent.")
    blocks: list[Block] = [Text(" ".join(sentences), "lead"), Facts(facts, prominent=True)]
    if catalog.unread:
        blocks.append(Text(f"Not in this report: {wording.names([each.name for each in catalog.unread])}.", "warning"))
    return blocks + [Text(failure, "warning") for failure in catalog.failures[:3]]


def _diagram(catalog: TableSet) -> list[Block]:
    styles: dict[Edge, str] = {(link.table, link.parent): _SOUND for link in catalog.links}
    styles |= {(link.table, link.parent): _FAULTY for link in catalog.links if link.orphans or link.multiplied}
    captions = {table.dataset.name: wording.plural(table.dataset.rows, "row") for table in catalog.tables}
    layouts = panels(list(styles), captions)
    key = "An arrow points from a table to its parent."
    if _FAULTY in styles.values():
        key += " It is orange where a join would lose or repeat rows."
    if len(layouts) > 1:
        key += " A table may be in several parts."
    linked = {name for edge in styles for name in edge}
    if alone := [name for name in captions if name not in linked]:
        key += f" Without links: {wording.names(alone, 8)}."
    figures: list[Block] = [
        Figure(
            layout.svg(styles),
            "How the tables join" + (f", part {place} of {len(layouts)}" if len(layouts) > 1 else ""),
            key if place == 1 else "",
            wide=True,
        )
        for place, layout in enumerate(layouts, 1)
    ]
    if len(figures) > _PANELS_IN_VIEW:
        figures[1:] = [Folded(f"The other {len(figures) - 1} parts of the diagram", figures[1:])]
    return figures


def _table_lines(catalog: TableSet, ids: Mapping[str, str]) -> Table:
    rows: list[list[str | Cell]] = []
    for table in catalog.tables:
        data, worst = table.dataset, "No finding"
        # That a key is about people is no news in each table that refers to them.
        keys = {name for link in catalog.links if link.table == data.name for name in link.columns}
        if findings := [one for one in table.findings if one.kind != "personal_data" or set(one.columns) - keys]:
            first = min(findings, key=lambda each: (SEVERITIES.index(each.severity), not is_fault(each)))
            worst = f"{first.severity.capitalize()}: {headline(first)}"
        name = Cell(wording.shorten(data.name, 40), ids.get(data.name, ""))
        size = f"{wording.plural(data.rows, 'row')}, {wording.plural(data.columns, 'column')}."
        rows.append([name, f"{size} {_in_short(data.description)}".strip(), worst])
    rows += [[wording.shorten(each.name, 40), "Not read.", each.problem] for each in catalog.unread]
    return Table(["Table", "What it holds", "Worst finding"], rows, text_columns=3)


def _in_short(description: str) -> str:
    """What one row is, and the period. The table's own report has the rest."""
    sentences = re.findall(r"(?:“[^”]*”|[^“])+?\.(?: |$)", description)
    return "".join(sentences[:1] + [each for each in sentences[1:] if each.startswith("The rows cover")])


def _links(catalog: TableSet, ids: Mapping[str, str]) -> Section:
    def end(table: str, columns: list[str]) -> Cell:
        named = ", ".join(wording.shorten(column, 30) for column in columns)
        return Cell(f"{wording.shorten(table, 40)} ({named})", ids[table])

    any_declared = any(link.declared for link in catalog.links)
    rows: list[list[str | Cell]] = [
        [
            end(link.table, link.columns),
            end(link.parent, link.parent_columns),
            link.cardinality + (", found" if any_declared and not link.declared else ""),
            _some(link.orphans, link.rows),
            _some(link.empty, link.rows),
            _some(link.unused_parents, link.parent_rows),
            f"{link.most_children:,}",
            f"{link.joined_rows:,} of {link.rows:,}" if link.joined_rows != link.rows else f"{link.rows:,}",
        ]
        for link in catalog.links
    ]
    counts = ["Orphans", "No key", "Unused parents", "Most per parent", "Rows after a join"]
    meaning = (
        "An inner join drops the orphans, the rows with no key, and the parents that no row refers to. It repeats a "
        "parent for each of its rows, so sum a parent's figures before you join."
    )
    # The cardinality is set as the numbers are, so that it does not break at its hyphens.
    table = Table(["Table", "Parent", "Parent to table", *counts], rows, text_columns=2)
    return Section("links", "Links", [Text(meaning), table])


def _some(rows: int, of: int) -> str:
    return f"{rows:,} ({wording.percent(rows / of)})" if rows else "none"


def _table_section(name: str, prefix: str, sections: list[Section], is_open: bool) -> Section:
    first, *rest = _prefixed(sections, prefix)
    blocks: list[Block] = list(first.blocks)
    if not is_open:
        opening = [block for block in blocks if isinstance(block, Facts | Text)]
        digest = [block for block in blocks if not isinstance(block, Facts | Text)]
        blocks = [*opening, *([Folded("In short", digest)] if digest else [])]
    blocks += [Folded(section.title, section.blocks) for section in rest]
    return Section(prefix, wording.shorten(name, 40), blocks)


def _prefixed(node: Any, prefix: str) -> Any:
    """Every table numbers its findings and variables from 1."""
    if isinstance(node, list | tuple):
        return [child if isinstance(child, str) else _prefixed(child, prefix) for child in node]
    if not isinstance(node, Struct):
        return node
    fields = asdict(node)
    own = {name: f"{prefix}-{fields[name]}" for name in ("id", "link") if fields.get(name)}
    inner = {name: _prefixed(part, prefix) for name, part in fields.items() if isinstance(part, list | tuple | Struct)}
    return replace(node, **own, **inner)


def _about(catalog: TableSet) -> Section:
    method = (
        "Links are counted on all rows, with keys compared as they are written. A link that was found, and not "
        "declared, is an inference from values and names. The values of keys are not shown."
    )
    lists = {"Left out or not checked": catalog.limits, "Lost to a fault in reportgen": catalog.failures}
    return Section("about", "About this catalog", [Text(method), *headed_lists(lists)])
