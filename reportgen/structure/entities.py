"""Who or what recurs in the rows."""

from reportgen.lexicon import has_word
from reportgen.meaning.keys import names_person_key
from reportgen.parse.names import NUMBERINGS, names_key, words
from reportgen.structure.grain import grain
from reportgen.structure.pooling import mixtures
from reportgen.structure.timeline import time_columns
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_RECURS = 1.2  # rows for each value, on average
_FEWEST = 10  # values; fewer are groups to compare, unless each has a series over time
_NAMESAKES = 2  # ids for each name, at most
_FULL_NAME = 10  # characters on average
_FILLED = 0.5  # of the rows name their entity
_PANEL = 0.2  # of the combinations of entity and time have a row


@once_per_table
def entity(table: Table) -> Column | None:
    """It may be private. People come first, as it is their rows that are most alike."""
    if table.options.entity:
        return table.columns[table.options.entity]
    found, times = grain(table), time_columns(table)
    key = found.columns if found else []
    indicators = {mixture.by for mixture in mixtures(table)}
    recurring = [
        column
        for column in table.columns.values()
        if column.role in ("key", "label") and column not in indicators and column.name != table.options.target
        if column.count >= max(_RECURS * column.distinct, _FILLED * table.rows) and column.distinct > 1
        if column.count - column.sizes.max() + 1 >= _RECURS * column.distinct  # more recur than one placeholder
        if not _numbers_lines(column) and (column in key or not has_word("keys", words(column.name), "kinds"))
    ]
    in_key = [column for column in recurring if column in key]
    if in_key and times and set(times) <= set(key):
        return max(in_key, key=lambda column: (column.role == "key", column.distinct))
    many = [column for column in recurring if column.distinct >= _FEWEST]
    people = [column for column in many if names_person_key(column.name) or _names_people(column)]
    ids = [column for column in many if column.role == "key" and (names_key(column.name) or column.is_numeric)]
    # Namesakes share a name, so an id with a few more values stands for the same people, and better.
    named = [column.distinct for column in people if column not in ids]
    people += [c for c in ids if any(names <= c.distinct <= _NAMESAKES * names for names in named)]
    for candidates in ([c for c in people if c in ids], [c for c in many if c in key], people, ids):
        if candidates:
            return max(candidates, key=lambda column: (column in ids, column.distinct))
    return None


def _numbers_lines(column: Column) -> bool:
    """Line 1 recurs in every order, and is nobody."""
    parts = words(column.name)
    return len(parts) > 1 and parts[-2] in ("line", "row", "page", "seq") and parts[-1] in NUMBERINGS


def _names_people(column: Column) -> bool:
    """An address, a date of birth or a surname recurs too, but stands for no one."""
    holds = column.typing.personal or ""
    if holds == "people's names":
        return column.text_stats.mean_length >= _FULL_NAME
    return any(word in holds for word in ("names", "email", " id"))


@once_per_table
def is_panel(table: Table) -> bool:
    """Each entity has a row for many of the same times."""
    found, who, times = grain(table), entity(table), time_columns(table)
    if not found or not who or not times or not {who, *times} <= set(found.columns):
        return False
    if any(2 * column.distinct > table.stored_rows for column in found.columns if column not in times):
        return False  # a part of the key that seldom recurs makes the rows single cases
    moments = max(times[0].distinct, table.sample.frame.select(column.key for column in times).n_unique())
    return table.stored_rows >= _PANEL * who.distinct * moments
