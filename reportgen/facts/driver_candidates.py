"""The columns by which a subject may be compared: not those that restate it, or only follow size as it does."""

import numpy as np

from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import (
    headline_event,
    is_adjustment,
    is_amount,
)
from reportgen.facts.purpose import is_aggregated
from reportgen.facts.subjects import Subject, entity_names, is_restatement
from reportgen.facts.trial_rows import picked
from reportgen.parse.names import words
from reportgen.stats.linear import percentile
from reportgen.stats.selection import connected
from reportgen.structure.blocks import is_of_first_line
from reportgen.structure.entities import is_panel
from reportgen.structure.grain import grain
from reportgen.structure.pooling import mixtures
from reportgen.structure.timeline import time_columns
from reportgen.table.cell_forms import holds_links
from reportgen.table.column import Column
from reportgen.table.table import Table

TIED = 0.25  # of the rows share one value
MANY_LEVELS = 30
_MOST_LEVELS, _MOST_TRIED = 1_000, 100
_ALIKE = 0.2  # of the span of the subject's middle half; unrelated numbers on one scale differ by 0.7 of it
_PREFIX = 3  # letters, as of "is" and "has"


def known_ties(table: Table, subject: Column) -> set[Column]:
    """Columns that restate the subject, another column, the time or a unit."""
    known = dependence(table)
    tied = {column for pair in known.related if subject in pair for column in pair}
    by_arithmetic = connected(pair for pair in known.related if all(column.is_numeric for column in pair))
    tied.update(*(group for group in by_arithmetic if subject in group))
    tied = tied if subject.is_numeric else set()  # that errors come from one part is news, however exact
    return {subject, *tied, *known.spare, *time_columns(table), *(mixture.by for mixture in mixtures(table))}


def _is_summed(table: Table, subject: Subject) -> bool:
    """The rows of a group are then parts of its total, which `concentration` compares."""
    return is_amount(table, subject.column) and not subject.indicator and is_aggregated(table)


def candidate_categories(table: Table, subject: Subject, known: set[Column]) -> list[Column]:
    """Entities are compared only in a panel."""
    measure, who = subject.column, entity_names(table)
    skipped = known | set(who)
    if subject.event and len(first := "".join(words(measure.name)[:1])) > _PREFIX:
        skipped |= {column for column in table.categorical if words(column.name)[:1] == (first,)}  # its own details
    if not subject.event and (event := headline_event(table)):
        skipped.add(event.column)
    if _is_summed(table, subject) and (key := grain(table)):
        if measure.commonest_share > TIED or is_panel(table):
            return []
        skipped |= set(key.columns)
    elif is_panel(table):
        skipped -= set(sorted(who, key=lambda column: not column.is_categorical)[:1])
    is_lumpy = measure.distinct > MANY_LEVELS and measure.commonest_share > TIED  # one row can set a small mean
    most = min(MANY_LEVELS if is_lumpy else _MOST_LEVELS, len(table.sample) / 2)
    ids = [] if measure.about_people else [column for column in table.columns.values() if column.role == "key"]
    labels = [column for column in table.categorical if column.role == "label" and not holds_links(column)]
    filled = [column for column in labels + ids if column.missing <= column.count and column.distinct <= most]
    return [c for c in filled if c not in skipped and not is_of_first_line(table, measure, c)][:_MOST_TRIED]


def candidate_numbers(table: Table, subject: Subject, known: set[Column]) -> list[Column]:
    """Not a sibling of the subject, such as another of its kind of price, or an amount that follows size as it does."""
    measure = subject.column
    is_listed = any(link.follower is measure and link.source.is_categorical for link in dependence(table).links)
    if _is_summed(table, subject) or is_listed:  # a list price only follows its product
        return []

    is_size = is_amount(table, measure) or "total" in _stems(measure)

    def is_sibling(column: Column) -> bool:
        is_part = (is_adjustment(column) or column.role == "share") and not measure.meaning.signed
        follows_size = is_size and (is_amount(table, column) or is_part)
        is_money = column.role == "money" or "total" in _stems(column)
        follows_size |= is_size and is_restatement(table, column, measure)
        return follows_size or (is_money and measure.role == "money") or bool(_stems(column) & _stems(measure))

    positions = ("clock",) if time_columns(table) else ("clock", "year")  # change over time has its own findings
    versions = [c for c in table.pairs.numeric if c not in known and _is_version(table, c, measure)]
    known = known.union(*(known_ties(table, column) for column in versions))
    usable = [c for c in table.pairs.numeric if c not in known and c.missing <= c.count and not is_sibling(c)]
    usable = [column for column in usable if not is_of_first_line(table, measure, column)]
    return [column for column in usable if column.role in positions or not column.meaning.is_position][:_MOST_TRIED]


def _is_version(table: Table, column: Column, subject: Column) -> bool:
    """Row by row it is about as large, as gross pay is beside base pay, and far closer than their spreads require."""
    if subject not in table.pairs.numeric:
        return False
    own, other = (table.sample.numbers(each)[picked(table)] for each in (subject, column))
    both = np.isfinite(own - other)
    own, other = own[both], other[both]
    return bool(len(own) and percentile(np.abs(own - other), 0.5) < _ALIKE * np.ptp(np.quantile(own, (0.25, 0.75))))


def _stems(column: Column) -> set[str]:
    return {word.removesuffix("s") for word in words(column.name)}
