"""The file of --draft-rules: what this table keeps, and its next delivery is likely to."""

import json
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from reportgen import output, wording
from reportgen.axes import moment
from reportgen.facts.equation_search import formulas
from reportgen.facts.equations import LOGARITHMS, Equation, misses, resolution
from reportgen.facts.variation import FEWER_ROWS, MORE_ROWS, PROOF, STRAY, stretches, usual_share
from reportgen.parse.names import names_key
from reportgen.stats.pvalues import FALSE_ALARMS
from reportgen.structure.grain import grain
from reportgen.structure.timeline import time_columns
from reportgen.table.column import Column, names_of
from reportgen.table.gate import gate
from reportgen.table.rows import Rows
from reportgen.table.table import Table

_MOST_LABELS = 12
_FEWEST_ROWS = 20  # in the table, and of each label: a rarer label suggests others that have not come up yet
_HEADROOM = 10  # times the largest number, and years around the dates
_FEW_NEGATIVES = 0.02  # of the values, as refunds and corrections are
_FILL_VALUES = [10**digits - 1 for digits in range(4, 13)]
_SECTIONS = ("rules", "rules.allowed", "rules.check")
_OPENING = """# Rules drafted by reportgen from one table. A share allows for luck and for change over time:
# tighten those that must always hold, and delete what you do not need.
# Check the next table with the same reading options: reportgen profile TABLE --config THIS_FILE --fail-on rules
"""


class _Line(Struct):
    section: str
    reason: str
    text: str
    values: list[str]  # the names and labels in it, for the gate


@np.errstate(all="ignore")  # a formula is undefined in some rows
def write_draft(table: Table, path: Path) -> None:
    columns = [column for name, column in table.columns.items() if name not in table.derivations]
    lines = [_row_count(table), *_repeats(table, columns)]
    if table.stored_rows >= _FEWEST_ROWS:
        lines += [*_gaps(table, columns), *_labels(table, columns), *_dates(columns)]
        lines += [*_numbers(table, columns), *_formulas(table, columns)]
    lines.sort(key=lambda line: _SECTIONS.index(line.section))
    text, section = _OPENING, ""
    for line in _passing_the_gate(table, lines):
        heading, section = f"\n[{line.section}]\n" if line.section != section else "", line.section
        text += f"{heading}# {line.reason}\n{line.text}\n"
    with output.replacing(path) as file:
        file.write(text.encode())


class _Draft(Struct):
    lines: list[_Line]


def _passing_the_gate(table: Table, lines: list[_Line]) -> list[_Line]:
    """A rule with a part withheld would be wrong, so it is left out whole."""
    passed = gate(_Draft(lines), [table]).lines
    return [line for line, after in zip(lines, passed, strict=True) if line == after]


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _sql(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _check(name: str, reason: str, sql: str, columns: list[Column]) -> _Line:
    is_plain = "'" not in sql and sql.isprintable()
    written = f"'{sql}'" if is_plain else _toml(sql)
    return _Line("rules.check", reason, f"{_toml(name)} = {written}", names_of(columns))


def _at_most(name: str, reason: str, condition: str, share: float, columns: list[Column]) -> _Line:
    places = 1 - math.floor(math.log10(share or 1))
    most = np.format_float_positional(min(math.ceil(share * 10**places) / 10**places, 1), trim="-")
    return _check(name, reason, f"share({condition}) <= {most}", columns)


def _usual_most(table: Table, rows: int, mark: Callable[[Rows], np.ndarray]) -> float:
    """The share to allow of some kind of row, given their number. Rules count each row once, whatever its weight."""
    marked, unweighted = mark(table.sample), mark(table.stored or table.sample)
    shares = [rows / table.rows, unweighted.mean(), *(marked[part].mean() for part in stretches(table))]
    return usual_share(shares, table.rows)


def _share_of(rows: int, table: Table) -> str:
    return wording.percent(rows / table.rows) if rows else "none"


def _is_id(column: Column) -> bool:
    """Not a name or an address, which may be shared or unknown, nor what only looks like an id in a short table."""
    return column.role == "key" and (names_key(column.name) or (not column.typing.personal and column.count >= PROOF))


def _row_count(table: Table) -> _Line:
    noise = 4 * math.sqrt(table.rows)
    limits = [
        max(math.floor(min(table.rows / FEWER_ROWS, table.rows - noise)), 1),
        math.ceil(max(table.rows * MORE_ROWS, table.rows + noise)),
    ]
    return _Line("rules", f"It has {wording.plural(table.rows, 'row')}.", f"rows = {limits}", [])


def _repeats(table: Table, columns: list[Column]) -> Iterator[_Line]:
    """Only an id is sure to stay unique. Other columns may tell the rows apart by luck, or only nearly."""
    found, rows = grain(table), table.stored_rows
    if found and set(key := found.columns) <= set(columns):
        names = names_of(key)
        if not found.repeats and all(map(_is_id, key)):
            yield _Line("rules", "This key tells its rows apart.", f"unique = [{_toml(names)}]", names)
            return
        reason = f"Rows that repeat this key: {_share_of(found.repeats, table)}."
        most = max(STRAY, usual_share([0], rows)) + 2 * (found.repeats + found.error) / rows
        yield _at_most("repeated keys", reason, _repeated(key), most, key)
    if columns and (share := sum(table.duplicates) / rows) < 1 / 3:
        # Rows agree by chance more often in a longer table.
        most = usual_share([share, FEWER_ROWS * share], rows)
        reason = f"Copies of an earlier row: {_share_of(table.duplicates[0], table)}."
        yield _at_most("repeated rows", reason, _repeated(columns), most, columns)


def _repeated(columns: list[Column]) -> str:
    return f"repeated({', '.join(_sql(column.name) for column in columns)})"


def _gaps(table: Table, columns: list[Column]) -> Iterator[_Line]:
    """Each column gets a rule, so that none is lost unnoticed."""
    filled = []
    for column in columns:
        most = _usual_most(table, column.missing, partial(Rows.missing, column=column))
        if not most or (not column.missing and (_is_id(column) or column in time_columns(table))):
            filled.append(column.name)
        else:
            reason = f"Rows that lack it: {_share_of(column.missing, table)}."
            yield _at_most(f"gaps in {column.name}", reason, f"{_sql(column.name)} IS NULL", most, [column])
    if filled:
        listed = "".join(f"    {_toml(name)},\n" for name in filled)
        yield _Line("rules", "No row lacks these.", f"not_null = [\n{listed}]", filled)


def _labels(table: Table, columns: list[Column]) -> Iterator[_Line]:
    for column in columns:
        is_open = column.is_categorical and not column.withheld and not column.meaning.restates_time
        if not is_open or column.distinct > _MOST_LABELS or column.cells.unreadable or column.cells.codes:
            continue
        if column.type == "binary" and column.dtype == pl.Float64:
            continue  # it may be a count that has been only 0 or 1 so far
        codes = table.sample.codes(column)
        is_steady = all(np.isin(np.arange(column.distinct), codes[rows]).all() for rows in stretches(table))
        if is_steady and (rarest := int(column.sizes.min())) >= _FEWEST_ROWS:
            labels = column.labels()
            reason = f"Each of these occurs throughout, and even the rarest has {rarest:,} rows."
            line = _Line("rules.allowed", reason, f"{_toml(column.name)} = {_toml(labels)}", [])
            if column.dtype == pl.String and (luck := usual_share([0], table.rows)):
                listed = ", ".join("'" + label.replace("'", "''") + "'" for label in labels)
                line = _at_most(f"labels of {column.name}", reason, f"{_sql(column.name)} NOT IN ({listed})", luck, [])
            yield replace(line, values=[column.name, *labels])


def _dates(columns: list[Column]) -> Iterator[_Line]:
    for column in columns:
        if column.is_date and len(column.values):
            first, last = (moment(seconds).year // 10 * 10 for seconds in column.values[[0, -1]])
            sql = f"year({_sql(column.name)}) BETWEEN {first - _HEADROOM} AND {last + 2 * _HEADROOM}"
            yield _check(f"range of {column.name}", "Its dates lie ten years or more inside this.", sql, [column])


def _numbers(table: Table, columns: list[Column]) -> Iterator[_Line]:
    for column in columns:
        if not column.is_numeric or column.cells.codes or not np.isfinite(column.counts["value"].to_numpy()).all():
            continue
        name, largest = _sql(column.name), max(float(np.abs(column.values).max()), 1)
        if largest > _FILL_VALUES[-1]:
            continue
        negatives, values = int(column.weights[column.values < 0].sum()), table.sample.numbers(column)
        most = _usual_most(table, negatives, partial(Rows.matching, condition=column.expr < 0))
        has_sign = not column.meaning.signed and negatives < _FEW_NEGATIVES * column.count
        if has_sign and most:
            reason = f"Rows in which it is negative: {_share_of(negatives, table)}."
            yield _at_most(f"sign of {column.name}", reason, f"{name} < 0", most, [column])
        limit, is_positive = _limit(table, values, largest), has_sign and not most
        sql = f"{name} BETWEEN {0 if is_positive else -limit} AND {limit}"
        reason = f"{'None is negative, and none' if is_positive else 'No value'} exceeds a tenth of this."
        unlikely = (fill for fill in _FILL_VALUES if fill > min(2 * largest, table.rows / FALSE_ALARMS))
        if fills := [str(fill) for fill in unlikely if fill <= limit and fill not in column.values]:
            sql += f" AND {name} NOT IN ({', '.join(fills)})"
        yield _check(f"range of {column.name}", reason, sql, [column])


def _limit(table: Table, values: np.ndarray, largest: float) -> int:
    """Wide enough for growth, wider where the peaks differ from time to time, and too round to tell anyone's value."""
    peaks = [np.nanmax(np.abs(values[rows]), initial=1) for rows in stretches(table)]
    least = _HEADROOM * largest * max(peaks) / float(np.median(peaks))
    power = 10 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 3, 10) if step * power >= least)


def _formulas(table: Table, columns: list[Column]) -> Iterator[_Line]:
    for place, (equation, agreement) in enumerate(formulas(table) if table.fullest.complete else (), 1):
        usable = all(
            column in columns
            and column.dtype == pl.Float64
            and not (column.is_blurred or column.cells.codes)
            and not column.meaning.restates_time
            for column in equation.columns
        )
        if not usable or agreement.holding < agreement.rows:
            continue
        largest = float(misses(equation, table.fullest.matrix(equation.columns).T).size.max(initial=0))
        slack, result = max(2 * largest, resolution(equation.result) / 2, 1e-9), _sql(equation.result.name)
        side = _right_side(equation)
        sql = f"abs({result} - ({side})) <= {slack:.2g} + abs({result}) / 1e6"
        # A ratio to zero has no value to check.
        guards = [
            f"{_sql(term.name)} = 0 OR " for term in equation.terms if equation.form != "sum" and 0 in term.values
        ]
        reason = "It holds in every row that has these values, up to rounding."
        sql, name = "".join(guards) + sql, f"formula {place}"
        if luck := usual_share([0], table.rows):
            yield _at_most(name, reason, f"NOT ({sql})", luck, equation.columns)
        else:
            yield _check(name, reason, sql, equation.columns)


def _right_side(equation: Equation) -> str:
    terms = [_sql(term.name) for term in equation.terms]
    if equation.blanks_as_zero:
        terms = [f"coalesce({term}, 0)" for term in terms]
    if equation.template:
        return equation.template.text.replace("×", "*").replace("−", "-").format(*terms)
    weighted, constant = list(zip(terms, equation.weights, strict=True)), f"{equation.constant:.15g}"
    if equation.form == "log":
        return f"{LOGARITHMS[equation.weights[0]]}({terms[0]} + {constant})"
    if equation.form == "product":
        factors = [term if power == 1 else f"pow({term}, {power:g})" for term, power in weighted]
        return " * ".join(factors if equation.constant == 1 else [constant, *factors])
    parts = [term if weight == 1 else f"{weight:.15g} * {term}" for term, weight in weighted]
    return " + ".join([*parts, constant] if equation.constant else parts)
