"""What is kept of each table while the others are read."""

from dataclasses import dataclass
from itertools import combinations
from math import inf, prod

import polars as pl

from reportgen.links.codes import Store
from reportgen.links.keys import Key, key_of, sampled_uniqueness
from reportgen.links.naming import KeyName, Words, column_names, is_plural
from reportgen.meaning.keys import STEPS
from reportgen.parse.names import names_measure
from reportgen.table.column import Column
from reportgen.table.table import Table

NEARLY_UNIQUE = 0.9  # a key with a few repeats is still a key, and its repeats are worth a finding
_OWN_UNIQUE = 0.25  # of customer_id in customers, which may have been loaded several times over
_NEARLY_UNIQUE_TOGETHER = 0.99  # several columns are often nearly unique by chance
_SPARSEST = 100  # combinations for each row, beside an id; among more, rows differ by chance
_MOST_PARTS, _MOST_CANDIDATES = 3, 6  # columns in a composite key, and those among which it is sought


@dataclass(eq=False)
class Field:
    """A column, without its values."""

    key: Key
    name: KeyName
    type: str
    is_measure: bool
    is_time: bool
    private: bool
    personal: bool
    is_primary: bool = False  # the column by which its table is likeliest to be known

    @property
    def is_filled(self) -> bool:
        """One empty row is a slip, however short the table."""
        return self.key.filled >= max(min(NEARLY_UNIQUE * self.key.rows, self.key.rows - 1), 1)


@dataclass(eq=False)
class Outline:
    name: str
    fields: dict[str, Field]
    composites: list[tuple[str, ...]]  # sets of columns that tell its rows apart
    left_out: frozenset[str]  # what the user gave as --missing, and a private column held

    @property
    def has_id(self) -> bool:
        return any(field.is_primary for field in self.fields.values())

    def is_named_by(self, columns: tuple[str, ...]) -> bool:
        """As teams is by team_id and year, and order_lines by order_id and line_no."""
        names = (self.fields[column].name for column in columns)
        return any(name.is_own or name.ends_table for name in names)


def outline(table: Table, name: str, subject: Words, store: Store) -> Outline:
    names = column_names(subject, list(table.columns))
    fields = {
        column.name: _field(column, names[column.name], key_of(table, name, [column], store))
        for column in table.columns.values()
    }
    if primary := _primary(list(fields.values())):
        primary.is_primary = True
    left_out = frozenset(cell for column in table.columns.values() for cell in column._left_out)
    return Outline(name, fields, _composites(table, fields), left_out)


def _field(column: Column, name: KeyName, key: Key) -> Field:
    is_count = is_plural(column.name) or "per" in name.words
    names_quantity = column.dtype == pl.Float64 and (names_measure(column.name) or is_count)
    is_measure = bool(column.reading.unit) or (names_quantity and not name.is_key)
    is_time = column.dtype == pl.Datetime or (len(name.stem) == 1 and name.stem[0] in STEPS)
    return Field(key, name, column.type, is_measure, is_time, column.private, bool(column.typing.personal))


def _primary(fields: list[Field]) -> Field | None:
    """Its own id, even with many repeats; else its first column or first id that tells nearly all rows apart."""
    first = next((field for field in fields if field.name.words), None)
    ranked = []
    for field in fields:
        key, name = field.key, field.name
        if key.kind == "fraction" or field.is_measure or not field.is_filled:
            continue
        is_unique = key.uniqueness >= NEARLY_UNIQUE
        is_initial = name.stem == ("".join(name.table)[:1],)  # dno in departments
        is_code = name.is_key and key.kind == "text" and name.stem[: len(name.table)] == name.table
        claims = (
            is_unique and name.is_key and (name.is_own or is_initial),
            # Not an abbreviation: part_id repeats in partsupp because it refers to the parts.
            key.uniqueness >= _OWN_UNIQUE and name.is_key and "".join(name.stem) in ("", "".join(name.table)),
            is_unique and is_code and not (first and first.name.is_key),  # country_iso_code, after the country's name
            is_unique and (name.is_key or field is first),
            # A leading code that names no other thing, as sku does.
            key.uniqueness >= 0.5 and name.is_key and field is first and name.stem == name.words,
        )
        if any(claims):
            ranked.append((claims.index(True), field))
    return min(ranked, key=lambda claim: claim[0])[1] if ranked else None


def _composites(table: Table, fields: dict[str, Field]) -> list[tuple[str, ...]]:
    def may_be_part(column: Column) -> bool:
        field = fields[column.name]
        is_name = field.name.is_key or field.is_time or field.key.kind == "text" or column in leading
        is_varied = column.distinct > 1 and field.key.uniqueness < _NEARLY_UNIQUE_TOGETHER
        is_unfit = field.key.kind == "fraction" or field.is_measure or column.missing
        is_new = first_keys.get(field.name.thing, field) is field  # team_name adds nothing to team_id
        return is_name and is_varied and is_new and not is_unfit and (field.name.is_key or not field.personal)

    first_keys = {each.name.stem: each for each in reversed(fields.values()) if each.name.is_key and each.name.stem}
    leading = list(table.columns.values())[:_MOST_PARTS]
    parts = [column for column in table.columns.values() if may_be_part(column)][:_MOST_CANDIDATES]
    sparsest = _SPARSEST if any(field.is_primary for field in fields.values()) else inf
    found: list[tuple[str, ...]] = []
    for size in range(2, _MOST_PARTS + 1):
        for columns in combinations(parts, size):
            names = tuple(column.name for column in columns)
            is_roomy = NEARLY_UNIQUE <= prod(column.distinct for column in columns) / table.rows <= sparsest
            is_least = not any(set(smaller) <= set(names) for smaller in found)
            if is_roomy and is_least and sampled_uniqueness(table, columns) >= _NEARLY_UNIQUE_TOGETHER:
                found.append(names)
    return found
