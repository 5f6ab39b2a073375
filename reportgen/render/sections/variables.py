"""The table of variables, and a card for each."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from reportgen import wording
from reportgen.render.distributions import BOX_KEY, bin_names, distribution, spark
from reportgen.render.document import (
    Block,
    Card,
    Cell,
    Facts,
    Figure,
    Folded,
    Gallery,
    Keys,
    Links,
    Section,
    Table,
    Text,
)
from reportgen.render.sections.findings import finding_links, plus_minus
from reportgen.render.sections.statistics import Speller, counts, detailed_numbers, main_facts, moment_text
from reportgen.report.charts import Distribution, Histogram
from reportgen.report.profile import Profile
from reportgen.report.variables import Frequency, NumberStats, Portions, TextStats, TimeStats, Variable

_MOST_CARDS = 500
_MOST_SPARKS = 1_000
_PORTIONS_IN_VIEW = 12
_MOST_RELATED = 3
_OTHER_TYPE = {"continuous": "nominal", "discrete": "nominal", "nominal": "ordinal", "datetime": "nominal"}


def card_ids(profile: Profile) -> dict[str, str]:
    """In a very wide table, the cards go to the variables with findings first."""
    named = dict.fromkeys(name for finding in profile.findings for name in finding.columns[:5])
    chosen = set(list(named | dict.fromkeys(variable.name for variable in profile.variables))[:_MOST_CARDS])
    return {
        variable.name: f"variable-{position + 1}"
        for position, variable in enumerate(profile.variables)
        if variable.name in chosen
    }


def variable_sections(
    profile: Profile, ids: Mapping[str, str], extras: Mapping[str, Sequence[Block]], own_names: Mapping[str, str]
) -> list[Section]:
    """The overview and the cards. `extras` are further blocks for some cards; `own_names` are by label."""
    links, related = finding_links(profile.findings), _related(profile, ids)
    keys = [search_keys(v, v.missing_share, len(links[v.name]), own_names) for v in profile.variables]
    kinds = Counter(variable.type for variable in profile.variables)
    by_type = wording.listing([f"{count:,} {kind}" for kind, count in kinds.most_common()], 11)
    rows = [
        _overview_row(variable, ids.get(variable.name, ""), position < _MOST_SPARKS)
        for position, variable in enumerate(profile.variables)
    ]
    headers = ["Variable", "Type", "Distribution", "Typical values", "Missing", "Distinct"]
    overview: list[Block] = [Text(f"By type: {by_type}."), Table(headers, rows, text_columns=4, keys=keys)]
    cards: list[Block] = [
        _card(
            variable,
            ids[variable.name],
            {"Findings": links[variable.name], "Most related": related[variable.name]},
            extras.get(variable.name, ()),
            variable_keys,
        )
        for variable, variable_keys in zip(profile.variables, keys, strict=True)
        if variable.name in ids
    ]
    notes = [BOX_KEY] if any(variable.box for variable in profile.variables) else []
    if len(cards) < len(rows):
        notes.append(
            f"{len(cards):,} of the {len(rows):,} variables have a card, and {min(len(rows), _MOST_SPARKS):,} a chart "
            "in the overview. The saved JSON report holds all of them."
        )
    cards[:0] = [Text(" ".join(notes))] if notes else []
    return [
        Section("overview", "Overview", overview, searchable=True),
        Section("variables", "Variables", cards, searchable=True),
    ]


def search_keys(variable: Variable, missing: float, findings: int, own_names: Mapping[str, str]) -> Keys:
    keys: Keys = {"name": variable.name, "type": variable.type, "missing": round(missing, 6), "findings": findings}
    return keys | {"also": own_names[variable.name]} if variable.name in own_names else keys


def _related(profile: Profile, ids: Mapping[str, str]) -> defaultdict[str, list[Cell]]:
    related: defaultdict[str, list[Cell]] = defaultdict(list)
    for pair in sorted(profile.associations.closest or profile.associations.pairs, key=lambda pair: -abs(pair.value)):
        for name, other in (pair.columns, pair.columns[::-1]):
            if len(related[name]) < _MOST_RELATED:
                text = f"{wording.shorten(other, 40)} ({wording.fixed(pair.value)})"
                related[name].append(Cell(text, ids.get(other, "")))
    return related


def _overview_row(variable: Variable, link: str, drawn: bool) -> list[str | Cell]:
    heights = variable.histogram.counts if variable.histogram else [level.share for level in variable.frequencies]
    chart = Cell("", svg=spark(heights, "Distribution")) if heights and drawn and not variable.portions else ""
    missing = Cell(wording.percent(variable.missing_share), bar=variable.missing_share) if variable.missing else "none"
    distinct = f"{variable.distinct:,}" + plus_minus(variable.approximate.distinct if variable.approximate else 0)
    return [Cell(wording.shorten(variable.name), link), variable.type, chart, _typical(variable), missing, distinct]


def _typical(variable: Variable) -> str:
    stats = variable.stats
    if variable.private:
        return f"hidden: {variable.personal}" if variable.personal else "hidden"
    if variable.portions:
        return f"depends on {wording.shorten(variable.portions.by, 30)}"
    if isinstance(stats, NumberStats) and variable.histogram:
        spell = Speller(variable, stats)
        return f"{spell.value(stats.min)} to {spell.value(stats.max)}, median {spell.quantile(stats.median)}"
    if isinstance(stats, TimeStats):
        return f"{moment_text(stats.min)} to {moment_text(stats.max)}"
    if variable.withheld and not variable.frequencies:
        return "hidden"
    commonest = sorted(variable.frequencies, key=lambda level: -level.share)[:2]
    if variable.type == "constant" and variable.missing and commonest:  # a ticked box is not 100% of anything
        return f"{wording.shorten(commonest[0].value, 40)}, or empty"
    return ", ".join(f"{wording.shorten(level.value, 22)} ({wording.percent(level.share)})" for level in commonest)


def _card(
    variable: Variable, card_id: str, links: Mapping[str, list[Cell]], extras: Sequence[Block], keys: Keys
) -> Card:
    name = str(keys.get("also", variable.name))
    left: list[Block] = [Text(wording.shorten(text, 600)) for text in (variable.label, variable.description) if text]
    left += [Text(f"Column: {wording.shorten(name, 120)}", "note")] if name != variable.name else []
    left.append(Facts(counts(variable) + ([] if variable.portions else main_facts(variable))))
    right: list[Block] = []
    detail: list[Block] = []
    if isinstance(variable.stats, NumberStats) and variable.histogram and not variable.portions:
        detail += detailed_numbers(variable, variable.stats)
    if portions := variable.portions:
        right += _portions(portions)
    elif bins := variable.histogram:
        axis = variable.name + (f" ({variable.unit})" if variable.unit else "")
        chart = Distribution(title=f"Distribution of {variable.name}", axis=axis, histograms=[bins])
        right.append(Figure(distribution(chart, variable.box, _rows_or_weighted(variable)), ""))
        detail.append(_level_table(variable) if variable.frequencies else _bin_table(bins, variable))
    elif variable.frequencies or variable.other:
        right += [_level_table(variable), *_more_levels(variable)]
    elif isinstance(variable.stats, TextStats) and variable.stats.shapes:
        right.append(Table(["Common shape", "Rows", "Share"], _level_rows(variable.stats.shapes)))
        right.append(
            Text("“A” stands for a capital, “a” for a small letter, “aa” for several and “9” for a digit.", "note")
        )
    if variable.withheld:
        right.append(Text(f"{variable.withheld} --show overrules this.", "note"))
    elif variable.private:
        cause = f"it seems to hold {variable.personal}" if variable.personal else "they could identify someone"
        right.append(Text(f"Its values are not shown, as {cause}.", "note"))
    override = shlex.quote(f"{name if len(name) <= 100 else 'NAME'}={_OTHER_TYPE.get(variable.type, 'nominal')}")
    below: list[Block] = [Text(" ".join(variable.remarks))] if variable.remarks else []
    below += [Links(label, items) for label, items in links.items() if items]
    below += [Folded("All statistics and counts", [Gallery(detail)])] if detail else []
    below.append(
        Text(f"Type: {variable.type} ({variable.reason}). To change it, run again with --type {override}", "note")
    )
    return Card(card_id, wording.shorten(variable.name, 120), variable.type, left, [*right, *extras], below, keys)


def _portions(portions: Portions) -> list[Block]:
    """In place of a histogram, which would pool them."""
    rows = [
        [wording.shorten(part.label, 90), f"{part.count:,}", *map(wording.number, (part.min, part.median, part.max))]
        for part in portions.parts
    ]
    headers = [wording.shorten(portions.by, 30), "Rows", "Lowest", "Median", "Highest"]
    blocks: list[Block] = [Table(headers, rows[:_PORTIONS_IN_VIEW])]
    if rest := rows[_PORTIONS_IN_VIEW:]:
        blocks.append(Folded(f"{len(rest):,} more", [Table(headers, rest)]))
    return [*blocks, Text(portions.note, "note")]


def _level_table(variable: Variable) -> Table:
    levels = [*variable.frequencies, *filter(None, [variable.other])]
    rows = _level_rows(variable.frequencies)
    if other := variable.other:  # it has no bar, which would dwarf those of the levels
        rows.append([other.value, f"{other.count:,}", wording.percent(other.share)])
    share = "Weighted share" if variable.effective_count else "Share"
    if variable.type not in ("ordinal", "discrete"):
        return Table(["Value", "Rows", share], rows)
    for row, running in zip(rows, accumulate(level.share for level in levels), strict=True):
        row.append(wording.percent(round(running, 12)))
    return Table(["Value", "Rows", share, "Cumulative"], rows)


def _more_levels(variable: Variable) -> list[Block]:
    if not (more := variable.more_frequencies):
        return []
    rows = [[wording.shorten(level.value), f"{level.count:,}", wording.percent(level.share)] for level in more]
    blocks: list[Block] = [Table(["Value", "Rows", "Weighted share" if variable.effective_count else "Share"], rows)]
    if unlisted := variable.distinct - len(variable.frequencies) - len(more):
        blocks.append(Text(f"{wording.plural(unlisted, 'further level is', 'further levels are')} not listed.", "note"))
    return [Folded(wording.plural(len(more), "more level"), blocks, on_paper=False)]


def _level_rows(levels: Sequence[Frequency]) -> list[list[str | Cell]]:
    most = max((level.share for level in levels), default=0) or 1
    return [
        [wording.shorten(level.value), f"{level.count:,}", Cell(wording.percent(level.share), bar=level.share / most)]
        for level in levels
    ]


def _bin_table(bins: Histogram, variable: Variable) -> Table:
    names = bin_names(bins)
    total = sum(bins.counts)
    rows = [
        [name, f"{count:,}", wording.percent(count / total)] for name, count in zip(names, bins.counts, strict=True)
    ]
    return Table(["Period" if bins.labels else "Range", _rows_or_weighted(variable), "Share"], rows)


def _rows_or_weighted(variable: Variable) -> str:
    return "Weighted rows" if variable.effective_count else "Rows"
