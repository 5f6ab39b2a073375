"""What the table is, for the report's opening: its grain, who recurs, and the period covered."""

import math
from typing import Any

import numpy as np
import polars as pl

from reportgen.analyse.contents import contents
from reportgen.facts.headlines import headline_event, headline_measure
from reportgen.facts.history import history
from reportgen.parse.names import NUMBERINGS, last_word, names_key
from reportgen.report import profile
from reportgen.stats.value_counts import are_evenly_spaced
from reportgen.structure.blocks import blocks
from reportgen.structure.counting import counting_column, crossed_columns
from reportgen.structure.entities import entity, is_panel
from reportgen.structure.grain import RowKey, grain, only_numbers_rows
from reportgen.structure.margins import margins
from reportgen.structure.swapped_dates import swapped_dates
from reportgen.structure.time_axis import DAY, MONTH, is_roster
from reportgen.structure.timeline import duration, time_columns, timeline
from reportgen.structure.totals import total_rows
from reportgen.structure.weights import is_answered
from reportgen.table.column import Column, names_of
from reportgen.table.table import Table
from reportgen.wording import listing, names, number, percent, plural, quoted

_GRID = 0.25  # of all combinations have a row, for the others to be holes
_SEVERAL = 1.05  # rows for each id, on average
_FEW_ROWS = 20
_MOSTLY = 0.8
_FEW_HOLES = 0.1  # of the entities lack some times


def layout(table: Table) -> dict[str, Any]:
    """The fields of `Dataset` that say so."""
    found, who, times = grain(table), entity(table), time_columns(table)
    key, repeats = (found.columns, max(found.repeats - found.error, 0)) if found else ([], 0)
    event, lines = headline_event(table), blocks(table)
    said = key if found and _says_what_rows_are(table, key) else []
    sentences = [_one_row_per(table, found) if found and said else _unkeyed(table, key, repeats)]
    if who and who.count and who not in said and quoted(who.name) not in sentences[0]:
        sentences.append(f"Rows recur for each {quoted(who.name)}: {who.distinct:,} different, {_each(who)}.")
    if times and not set(times) <= set(said) and (period := _period(table)):
        sentences.append(f"The rows cover {period}, by {names(names_of(times))}.")
    sentences += contents(table, [*key, *times, who, lines and lines.key])
    subject = event.column if event else None if total_rows(table) else headline_measure(table)
    return {
        "description": " ".join(sentences),
        "grain": found and profile.Grain(columns=names_of(key), repeats=found.repeats, repeats_error=found.error),
        "entity": who and who.name,
        "time": names_of(times),
        "subject": subject and subject.name,
        "subject_level": event and event.label,
    }


def _says_what_rows_are(table: Table, key: list[Column]) -> bool:
    """A row number does not, nor a time so fine that it differs by chance, nor a stand-in for an order's number."""
    if table.options.key:
        return True
    if (lines := blocks(table)) and lines.key not in key:
        return False
    if set(key) <= set(time_columns(table)) and (line := timeline(table)):
        return line.step >= DAY or are_evenly_spaced(line.times)
    return len(key) > 1 or not only_numbers_rows(key[0])


def _unkeyed(table: Table, key: list[Column], repeats: int) -> str:
    counts, summary = counting_column(table), margins(table)
    if crossed := summary.key if summary else crossed_columns(table, counts) if counts else None:
        return f"One row per combination of {names(names_of(crossed), 6)}."
    if lines := blocks(table):
        return f"One row per line of a {quoted(lines.key.name)} ({lines.key.distinct:,} different)."
    is_dated = (line := timeline(table)) and not is_roster(table) and line.columns[0].dtype == pl.Datetime
    are_events = line and is_dated and line.step < MONTH / 2  # rows that are dated by month are usually sums
    noun = "respondent" if is_answered(table) else "event" if are_events else "case"
    if (
        (past := history(table))
        and past.design == "readings"
        and not key
        and past.line.step < DAY
        and noun == "event"
        and np.median(past.line.counts) == 1
    ):
        step = duration(float(np.median(np.diff(past.line.times))))
        return f"One row per reading, about every {step.removeprefix('1 ')}."
    if key and key[0] not in time_columns(table):
        but = f"; {plural(repeats, 'row repeats', 'rows repeat')} one" if repeats else ""
        return f"One row per {noun}, told apart only by {quoted(key[0].name)}{but}."
    first = next(iter(table.columns.values()))
    keys = [column for column in table.columns.values() if column.role == "key"]
    ids = [c for c in keys if names_key(c.name) or (last_word(c.name) in NUMBERINGS and not c.typing.personal)]
    for column in (*ids, *([first] if first.dtype == pl.String else [])):
        if _MOSTLY * table.rows <= column.distinct < column.count and not column.distinct_error:
            some = plural(column.count - column.distinct, "row repeats", "rows repeat")
            return f"Mostly one row per {quoted(column.name)}, but {some} one."
        if _MOSTLY * table.rows <= column.distinct == column.count < table.rows and column in ids:
            return f"One row per {quoted(column.name)}, but for {plural(column.missing, 'row')} without one."
    may_have_one = table.stored_rows < _FEW_ROWS and first.distinct == table.stored_rows  # too few to tell
    return f"One row per {noun}{'' if may_have_one else ', with no id of its own'}."


def _one_row_per(table: Table, found: RowKey) -> str:
    times = time_columns(table) if set(time_columns(table)) <= set(found.columns) else []
    labels = [column for column in found.columns if column not in times]
    parts = [quoted(c.name) + (f" ({c.distinct:,} different)" if len(found.columns) > 1 else "") for c in labels]
    if times:
        period = _period(table)
        parts.append("/".join(quoted(column.name) for column in times) + (f" ({period})" if period else ""))
    sentence = f"One row per {listing(parts, len(parts))}"
    if len(parts) > 1 and (remark := _holes(table, found, labels, bool(times)) or _lines(labels)):
        sentence += f", {remark}"
    if found.repeats > found.error:
        about = "about " if found.error else ""
        is_lacking = any(column.missing for column in found.columns)
        sentence += f"; {about}{plural(found.repeats, 'row repeats', 'rows repeat')} that key"
        sentence += ", counting blanks as equal" if is_lacking else ""
    return sentence + "."


def _holes(table: Table, found: RowKey, labels: list[Column], has_time: bool) -> str:
    rows, times = table.stored, time_columns(table)
    if found.error or (has_time and len(times) > 1 and not rows):
        return ""
    moments = 1
    if has_time:
        moments = rows.frame.select(c.key for c in times).n_unique() if rows and times[1:] else times[0].distinct
    cells = moments * math.prod(column.distinct + bool(column.missing) for column in labels)
    filled = table.stored_rows - found.repeats
    series = rows.frame.n_unique([c.key for c in labels]) if rows and has_time and labels[1:] else math.inf
    if filled >= min(cells, moments * series):  # a station lies on few of the lines
        return f"with the same {moments:,} times throughout" if has_time else "with no combination missing"
    if rows and is_panel(table) and len(labels) == 1:
        seen = rows.frame.group_by(labels[0].key).agg(times=pl.struct(c.key for c in times).n_unique())["times"]
        if (short := int((seen < moments).sum())) <= _FEW_HOLES * labels[0].distinct:
            return f"complete but for {short:,} of the {labels[0].distinct:,}"
    return f"with {percent(filled / cells)} of the combinations present" if filled >= _GRID * cells else ""


def _lines(labels: list[Column]) -> str:
    """Lines within orders."""
    ids = [column for column in labels if column.role == "key"]
    order = max(ids, key=lambda column: column.distinct, default=None)
    if not order or order.count < _SEVERAL * order.distinct:
        return ""
    return f"with {number(order.count / order.distinct, 2)} rows for each {quoted(order.name)} on average"


def _each(who: Column) -> str:
    most = "" if who.distinct_error else f" and {int(who.sizes.max()):,} at most"
    return f"with {number(who.count / who.distinct, 2)} rows on average{most}"


def _period(table: Table) -> str:
    if line := timeline(table):
        length = 10 if line.span > 2 * DAY else 16
        span = f"{line.label(line.times[0])[:length]} to {line.label(line.times[-1])[:length]}"
        if len(line.columns) == 1 and line.counts.sum() < line.columns[0].count and line.scale == 1:
            return f"{span}, but for {plural(line.columns[0].count - line.counts.sum(), 'row')}"
        return span if table.fullest.complete or len(line.columns) == 1 else f"about {span}"
    [first, *others] = time_columns(table)
    if others or not (first.is_date or first.dtype == pl.Float64) or first in swapped_dates(table):
        return ""
    return " to ".join(dict.fromkeys(first.spell(value)[:10] for value in first.values[[0, -1]]))
