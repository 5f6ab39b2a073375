"""Which sections a report has, and in what order."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reportgen.options import Presentation
from reportgen.render.document import Block, Document, Section, Text
from reportgen.render.labels import labelled, names, profiles
from reportgen.render.plain_advice import without_options
from reportgen.render.sections import about, findings, groups, questions, relationships, rules, variables
from reportgen.render.sections.opening import main_chart, opening
from reportgen.report.catalog import TableSet
from reportgen.report.comparison import Changes
from reportgen.report.profile import Profile
from reportgen.report.saved import Saved

UNNAMED = "table"  # what a frame is called
_NEVER_SHORTENED = 20  # characters


def document(saved: Saved, presentation: Presentation, commentary: str = "") -> Document:
    report, brief = labelled(saved), presentation.summary
    if isinstance(report, Changes):
        from reportgen.render.sections.comparison import comparison_sections

        name, subtitle = f"{report.base.dataset.name} against {report.other.dataset.name}", "Comparison"
        sections = comparison_sections(report, brief, _own_names(saved, report))
    elif isinstance(report, TableSet):
        from reportgen.render.sections.catalog import catalog_sections

        name, subtitle = report.name or UNNAMED, "Catalog"
        own = {table.dataset.name: table for table in profiles(saved)}
        sections = catalog_sections(report, brief, lambda table: _profile_sections(table, own[table.dataset.name]))
    else:
        name, subtitle, sections = report.dataset.name, "Data report", _profile_sections(report, saved, brief)
    if commentary:
        sections = _with_notes(sections, commentary, brief)
    if brief:
        sections = [findings.one_page(sections, report.foremost if isinstance(report, TableSet) else report.findings)]
    title = presentation.title or report.title
    if name in (UNNAMED, f"{UNNAMED} against {UNNAMED}"):
        name, subtitle = subtitle, ""
    return Document(
        title=title or name,
        subtitle=f"{subtitle} on {name}" if title and subtitle else subtitle,
        author=presentation.author or report.author or "",
        sections=sections,
        names=list(dict.fromkeys(names(saved) + names(report))),
        levels=[
            level.value
            for profile in profiles(report)
            for variable in profile.variables
            for level in (*variable.frequencies, *variable.more_frequencies)
            if len(level.value) > _NEVER_SHORTENED
        ],
        one_page=brief,
    )


def _with_notes(sections: list[Section], commentary: str, brief: bool) -> list[Section]:
    """One page has room for the first paragraph."""
    from reportgen.render.sections.notes import notes

    (summary, *rest), section = sections, notes(commentary)
    if brief:
        paragraphs = [replace(block, lead="Notes.") for block in section.blocks if isinstance(block, Text)]
        return [replace(summary, blocks=[*summary.blocks, *paragraphs[:1]]), *rest]
    return [summary, section, *rest]


def _own_names(saved: Saved, report: Saved) -> dict[str, str]:
    """By label."""
    return {label: name for label, name in zip(names(report), names(saved), strict=True) if label != name}


def _profile_sections(profile: Profile, saved: Saved, brief: bool = False) -> list[Section]:
    ids = {} if brief else variables.card_ids(profile)
    answers = [Text(without_options(verdict) if brief else verdict) for verdict in profile.verdicts]
    summary, *found = findings.finding_sections(opening(profile), profile.findings, ids, main_chart(profile), answers)
    if brief:
        return [summary, *found]
    modelling: list[Section] = []
    extras: Mapping[str, Sequence[Block]] = {}
    if profile.target:
        from reportgen.render.sections.target import card_blocks, target_sections

        modelling, extras = target_sections(profile), card_blocks(profile)
    if profile.clusters:
        from reportgen.render.sections.clusters import cluster_sections

        modelling += cluster_sections(profile)
    overview, cards = variables.variable_sections(profile, ids, extras, _own_names(saved, profile))
    sections = [
        summary,
        overview,
        *found,
        rules.rules(profile.rules),
        *modelling,
        questions.questions(profile),
        groups.groups(profile),
        relationships.missing_values(profile),
        relationships.associations(profile),
        relationships.collinearity(profile),
        relationships.time_and_place(profile),
        cards,
        about.raw_rows(profile),
        about.about(profile),
    ]
    return [section for section in sections if section]
