"""What one row is: the smallest set of columns that tells rows apart, confirmed on all rows."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.lexicon import word_list
from reportgen.parse.names import names_key, words
from reportgen.scan.sampling import ROW
from reportgen.scan.tally import Tally, fitted, scale_up
from reportgen.stats.value_counts import are_evenly_spaced
from reportgen.structure.keys import MOST_BROKEN, Part, composite_keys
from reportgen.structure.timeline import time_columns
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.rows import Rows
from reportgen.table.table import Table

_FEWEST_ROWS = 4
_MOST_CANDIDATES, _MOST_NAMED = 18, 12  # columns, and labels or dates among them
_MOST_CONFIRMED = 3
_MOST_MISSING = 0.1  # of the rows, in a column of a key
_NEARLY_UNIQUE = 0.9  # of an id's values, where nothing better tells rows apart
_ALL_BUT_UNIQUE = 0.98  # of a column's values; any other column would tell its few namesakes apart
_MOST_COPIES = 0.7  # of the rows; beyond that, equal rows are what a table of a few categories looks like
_MOST_STEPS = 20  # possible times for each row; finer timestamps differ by chance
_MOST_LABELS = 300  # an id of fewer things usually has a name beside it, which reads better
_VARIED = 10  # values


class RowKey(NamedTuple):
    columns: list[Column]
    repeats: int  # rows after the first with the same key, whether copies or not
    error: int = 0  # at 95% confidence, where there were too many rows to compare exactly


@once_per_table
def grain(table: Table) -> RowKey | None:
    if table.options.key:
        return _counted(table, [[table.columns[name] for name in table.options.key]])[0]
    copies = table.duplicates[0]
    if table.stored_rows < _FEWEST_ROWS or copies > _MOST_COPIES * table.stored_rows:
        return None
    ids = [column for column in table.columns.values() if column.role == "key" and not column.missing]
    singles = sorted(_counted(table, [[column] for column in ids if _is_nearly_unique(table, column)]), key=_appeal)
    # Two people may share a name, and that breaks nothing.
    singles = [each for each in singles if names_key(each.columns[0].name) or each.repeats <= copies + each.error]
    sound = [single for single in singles if _holds(table, single)]
    if sound and not only_numbers_rows(sound[0].columns[0]):
        return sound[0]
    if not sound and any(_is_an_id_with_blanks(table, column) for column in table.columns.values()):
        return _by_time(table)  # a further column would only tell its blank rows apart
    designed = _by_time(table) or _by_several(table, {single.columns[0] for single in sound})
    if designed and (not sound or _is_tidy(table, designed, sound[0])):
        return designed
    return next(iter(sound or singles), None) or _by_timestamp(table)


def _appeal(single: RowKey) -> tuple[bool, int, bool]:
    [column] = single.columns
    return not names_key(column.name), single.repeats, only_numbers_rows(column)


def _is_an_id_with_blanks(table: Table, column: Column) -> bool:
    is_id = column.role == "key" and names_key(column.name) and column.distinct >= _ALL_BUT_UNIQUE * column.count
    return is_id and 0 < column.missing <= _MOST_MISSING * table.rows


def _is_nearly_unique(table: Table, column: Column) -> bool:
    return column.distinct + column.distinct_error >= _NEARLY_UNIQUE * (table.stored_rows - table.duplicates[0])


def only_numbers_rows(column: Column) -> bool:
    """A bare id or row number tells rows apart without saying what they are."""
    is_bare = all(word in word_list("structure", "row numbers") for word in words(column.name))
    return is_bare or (column.dtype == pl.Float64 and not names_key(column.name))


def _is_tidy(table: Table, designed: RowKey, numbering: RowKey) -> bool:
    """Beside a sound id, other columns are the key only if they hold as well and fill much of their grid."""
    cells = math.prod(column.distinct for column in designed.columns)
    return designed.repeats <= numbering.repeats + designed.error and cells <= _MOST_STEPS * table.stored_rows


def _holds(table: Table, found: RowKey) -> bool:
    broken = found.repeats - found.error - table.duplicates[0]
    return broken <= MOST_BROKEN * table.stored_rows


def _by_time(table: Table) -> RowKey | None:
    columns = time_columns(table)
    if not columns or math.prod(column.distinct for column in columns) < _NEARLY_UNIQUE * (
        table.stored_rows - table.duplicates[0]
    ):
        return None
    if len(columns) == 1 and columns[0].distinct > 1 and columns[0].dtype != pl.String:
        times = columns[0].values
        if times[-1] - times[0] > _MOST_STEPS * len(times) * np.diff(times).min() and not are_evenly_spaced(times):
            return None
    return next((found for found in _counted(table, [columns]) if _holds(table, found)), None)


def _by_timestamp(table: Table) -> RowKey | None:
    """The last resort, as fine times differ by chance."""
    stamps = [column for column in time_columns(table) if column.is_date and column.distinct == table.stored_rows]
    return RowKey(stamps, 0) if stamps else None


def _by_several(table: Table, unique: set[Column]) -> RowKey | None:
    rows, copies = _without_copies(table), table.duplicates[0]
    parts = [Part.of(columns, rows) for columns in islice(_candidates(table, unique), _MOST_CANDIDATES)]
    keys = [
        {column for part in key for column in part.columns}
        for key in islice(composite_keys(parts, max(table.stored_rows - copies, len(rows))), _MOST_CONFIRMED)
    ]
    order = list(table.columns.values())
    for found in _counted(table, [sorted(key, key=order.index) for key in keys]):
        # Without their copies, the rows of a few categories are bound to differ.
        says_more = any(column.distinct >= _VARIED and column not in found.columns for column in order)
        if _holds(table, found) and (says_more or not copies):
            return found
    return None


def _candidates(table: Table, unique: set[Column]) -> Iterator[Sequence[Column]]:
    """Likeliest first: ids, the time, labels, and last the small whole numbers that may count lines or rounds."""
    times = time_columns(table)
    usable = [
        column
        for column in table.columns.values()
        if column.distinct > 1 and column.missing <= _MOST_MISSING * table.rows and column not in unique
        if names_key(column.name) or column.distinct < _ALL_BUT_UNIQUE * column.count
        if times != [column] and column.role != "nothing" and column.name != table.options.target
        if column.typing.personal != "dates of birth"  # which tell people apart only by chance
    ]
    keys = [column for column in usable if column.role == "key"]
    yield from ([column] for column in keys if names_key(column.name) and column.distinct > _MOST_LABELS)
    if times:
        yield times
    named = [column for column in usable if column.role in ("label", "date", "year", "calendar", "rank")]
    most_varied = sorted(named, key=lambda column: -column.distinct)[:_MOST_NAMED]
    yield from ([column] for column in named if column in most_varied)
    yield from ([column] for column in keys if not names_key(column.name) or column.distinct <= _MOST_LABELS)
    yield from ([column] for column in usable if column.is_numeric and column not in named and _is_a_setting(column))


def _is_a_setting(column: Column) -> bool:
    """Lines, rounds and ages in a grid grow no commoner as they go up, where measurements rise to a peak."""
    counts = column.weights
    return (
        column.is_whole
        and column.count >= 2 * column.distinct
        and column.values[0] >= 0
        and (bool((np.diff(counts) <= 0).mean() >= 0.9) and (column.values[0] >= 1 or counts[0] == counts[1]))
    )


def _without_copies(table: Table) -> Rows:
    frame = table.sample.frame
    if table.duplicates[0]:
        first = frame.select(column.exact_key for column in table.columns.values()).hash_rows().is_first_distinct()
    elif table.options.weight:
        first = frame[ROW].is_first_distinct()
    else:
        return table.sample
    return table.sample.drawn(np.flatnonzero(first))


def _counted(table: Table, keys: list[list[Column]]) -> list[RowKey]:
    """On all rows, in at most one further pass."""
    found = {}
    for place, (column, *others) in enumerate(keys):
        if not others and not table.options.weight:
            repeats = table.stored_rows - column.distinct - bool(column.missing)
            found[place] = RowKey([column], 0 if repeats <= column.distinct_error else repeats, column.distinct_error)
        elif table.stored:
            hashes = table.stored.frame.select(each.exact_key for each in keys[place]).hash_rows()
            found[place] = RowKey(keys[place], table.stored_rows - Tally.of(hashes).counts().height)
    if waiting := {place: [column.exact_key for column in key] for place, key in enumerate(keys) if place not in found}:
        needed = [column for place in waiting for column in keys[place]]
        for place, tally in table.fold(partial(_tallies, waiting), partial(_merged, table.budget), needed).items():
            found[place] = RowKey(keys[place], *scale_up(tally.counts()["count"].to_numpy() - 1, tally.one_in))
    return [found[place] for place in range(len(keys))]


def _tallies(keys: dict[int, list[str]], rows: pl.DataFrame) -> dict[int, Tally]:
    return {place: Tally.of(rows.select(key).hash_rows()) for place, key in keys.items()}


def _merged(budget: int, left: dict[int, Tally], right: dict[int, Tally]) -> dict[int, Tally]:
    return fitted({place: left[place].merge(right[place]) for place in left}, budget)
