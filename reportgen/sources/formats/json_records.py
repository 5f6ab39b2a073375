"""JSON and JSON Lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import polars as pl
from msgspec.structs import astuple

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.sources import limits
from reportgen.sources.dtypes import normalise_objects
from reportgen.sources.files import File
from reportgen.sources.header import TOP_ROWS, find_header, given_header, skipped_by_option
from reportgen.sources.json_shapes import MAP_KEYS, Path, Record, are_data, named_rows, unwrap
from reportgen.sources.json_values import Values, are_flat
from reportgen.sources.kinds import decimal_mark
from reportgen.sources.merging import from_parts
from reportgen.sources.names import unique_names
from reportgen.sources.objects import text_of
from reportgen.sources.source import Declared, Source
from reportgen.sources.text import DecodedText

_OBJECT_BYTES = 8  # Python objects take about this many times their JSON
_PART_CELLS = 1_000_000


def read(file: File, options: Options) -> Source:
    text = DecodedText(file, options.encoding)
    values = Values(text, max(options.batch_bytes // _OBJECT_BYTES, 4096))
    groups = filter(None, values.groups())
    first = list(islice(groups, 2))
    notes: list[str] = []
    if not values.listed and list(map(len, first)) == [1] and isinstance(first[0][0], dict):
        first[0], notes = unwrap(first[0][0], options.table)
    elif options.table is not None:
        raise InputError("--table does not apply, because the file is one list of records. Leave it out.")
    elif values.listed and list(map(type, islice(chain(*first), 3))) == [dict, list]:
        first, notes = [first[-1][-1]], ["The records were taken from the list that follows the first object."]
    if not first or not first[0]:
        raise InputError("It holds no records, so there is no data. Check that it was saved completely.")

    flattener = _Flattener()
    parts = (part for records in _as_records(chain(first, groups), options, notes) for part in flattener.parts(records))
    source = from_parts(file.name, parts, options)
    cells = (cell for record in first[0][:100] if isinstance(record, dict) for cell in record.values())
    source.decimal_comma = decimal_mark(cell for cell in cells if isinstance(cell, str)) == ","
    return flattener.named(source, [*text.notes, *notes])


def _as_records(groups: Iterator[list[Any]], options: Options, notes: list[str]) -> Iterator[list[Record]]:
    """Rows may also be lists, with or without a first row of names, or bare values."""
    first = next(groups)
    if all(isinstance(row, list) for row in first):
        first = first[skipped_by_option(options) :]
        top = [[text_of(cell) or "" for cell in row] or [""] for row in first[:TOP_ROWS]]
        header = given_header(top, options.header_row) if options.header_row else find_header(top, options.header)
        notes += header.notes
        names = header.names + [""] * (max(map(len, first)) - len(header.names))
        yield from (named_rows(names, rows) for rows in chain([first[header.first_row :]], groups))
        return
    for group in chain([first], groups):
        if are_flat(group):
            yield group
        else:
            yield [item if isinstance(item, dict) else {} if item is None else {"value": item} for item in group]


class _Flattener:
    """Objects inside records become columns with dotted names."""

    def __init__(self) -> None:
        self._keys: dict[Path, str] = {}
        self._flattened: dict[Path, bool] = {}
        self._with_values: set[Path] = set()

    def parts(self, records: list[Any]) -> Iterator[tuple[pl.DataFrame, dict[str, Declared]]]:
        keys = len(astuple(records[0]) if are_flat(records) else set().union(*records))
        limits.check_columns(keys)
        step = max(1, _PART_CELLS // max(keys, 1))
        for start in range(0, len(records), step):
            part = records[start : start + step]
            # Keeps the rows of records that have no keys at all.
            columns, declared = [pl.Series("rows", dtype=pl.Boolean).clear(len(part))], {"rows": Declared()}
            for path, cells in _flat_columns(part) if are_flat(part) else self._columns(part, ()):
                key = self._keys.setdefault(path, f"c{len(self._keys)}")
                column, about = normalise_objects(cells)
                if column.dtype == pl.String and column.count():
                    column = column.replace("", None) if (column == "").any() else column
                    about = replace(about, untyped=not about.nested)
                if column.count():
                    self._with_values.add(path)
                columns.append(column.alias(key))
                declared[key] = about
                limits.check_columns(len(self._keys))
            yield pl.DataFrame(columns), declared

    def _columns(self, records: list[Record], path: Path) -> Iterator[tuple[Path, Sequence[Any]]]:
        if len(path) > limits.NESTING:
            raise limits.too_deep()
        for key in dict.fromkeys(chain.from_iterable(records)):
            inner, cells = (*path, key), [record.get(key) for record in records]
            if dict in set(map(type, cells)):
                objects = [cell if type(cell) is dict else {} for cell in cells]
                if inner not in self._flattened and any(objects):
                    self._flattened[inner] = not _is_a_map(objects)
                if self._flattened.get(inner):
                    yield from self._columns(objects, inner)
                    cells = [None if type(cell) is dict else cell for cell in cells]
                else:
                    cells = [None if cell == {} else cell for cell in cells]
            yield inner, cells

    def named(self, source: Source, notes: list[str]) -> Source:
        """Without the columns that held nothing but objects that were flattened."""
        kept = {
            key: path for path, key in self._keys.items() if path in self._with_values or not self._flattened.get(path)
        }
        names, renames = unique_names([text_of(".".join(path)) for path in kept.values()])
        if flattened := [path[0] for path, flat in self._flattened.items() if flat and len(path) == 1]:
            notes.append(f"The objects in {wording.names(flattened)} were flattened into columns with dotted names.")

        def batches() -> Iterator[pl.DataFrame]:
            for batch in source.batches():
                yield pl.DataFrame([batch[key].alias(name) for key, name in zip(kept, names, strict=True)])

        columns = {name: source.columns[key] for key, name in zip(kept, names, strict=True)}
        return replace(source, columns=columns, batches=batches, notes=notes + renames)


def _flat_columns(records: list[Any]) -> Iterator[tuple[Path, Sequence[Any]]]:
    paths = [(key,) for key in records[0].__struct_encode_fields__]
    return zip(paths, zip(*map(astuple, records), strict=True), strict=True)


def _is_a_map(objects: list[Record]) -> bool:
    """Keys that are data, such as user names, would make a column each."""
    keys, used = set().union(*objects), list(filter(None, objects))
    return are_data(keys) or (len(keys) > MAP_KEYS and sum(map(len, used)) < 0.2 * len(keys) * len(used))
