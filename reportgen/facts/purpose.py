"""What a table is kept for, which decides the findings that are news to its owner."""

from reportgen.facts.headlines import headline_measure, named_event
from reportgen.structure.entities import entity
from reportgen.structure.grain import grain
from reportgen.structure.keys import MOST_BROKEN
from reportgen.structure.timeline import time_columns, timeline
from reportgen.structure.weights import is_answered
from reportgen.structure.wide_periods import period_columns
from reportgen.table.caching import once_per_table
from reportgen.table.table import Table

_FEW_COLUMNS = 5
_FEW_MEASURES = 12


@once_per_table
def is_study(table: Table) -> bool:
    """Whether the links between its columns are what the table is for, unlike in orders, logs, panels and listings."""
    if table.options.target:
        return True
    if period_columns(table):
        return False
    if (line := timeline(table)) and line.columns[0].is_date and len(line.times) < line.counts.sum():
        return False  # several rows to a date are records of events
    if len(table.columns) <= _FEW_COLUMNS and not entity(table):
        return True
    return not _has_subject(table) and len(table.measures) >= len(table.columns) / 2


def lists_traits(table: Table) -> bool:
    """Its rows are neither named nor dated, as a register's are, so how their labels go together is all it can tell."""
    return not (names_its_rows(table) or time_columns(table) or _has_subject(table))


def names_its_rows(table: Table) -> bool:
    return any(column.role in ("key", "text") for column in table.columns.values())


def _has_subject(table: Table) -> bool:
    return bool(entity(table) or headline_measure(table) or named_event(table) or is_answered(table))


def is_small_study(table: Table) -> bool:
    """Among many numbers some always bend or interact, which is news only of a target."""
    return is_study(table) and (bool(table.options.target) or len(table.measures) <= _FEW_MEASURES)


def keeps_records(table: Table) -> bool:
    """Its rows are dated or about recurring things, and it is kept to be read rather than to be modelled."""
    return not table.options.target and bool(entity(table) or any(column.is_date for column in table.columns.values()))


def is_aggregated(table: Table) -> bool:
    """A row is one combination of labels and times, and not one case."""
    found, times = grain(table), time_columns(table)
    if not found or len(found.columns) < 2 or found.repeats > MOST_BROKEN * table.stored_rows:
        return False
    recur = all(2 * column.distinct <= table.stored_rows for column in found.columns)
    is_periodic = bool(times) and set(times) <= set(found.columns)
    return recur and all(c.is_categorical or c in times or (is_periodic and c.role == "key") for c in found.columns)
