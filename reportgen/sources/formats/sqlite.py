"""SQLite files. The rows are fetched once, by one statement that may only read."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.sources.choosing import choose
from reportgen.sources.contents import Contents, ForeignKey
from reportgen.sources.dtypes import normalise_objects
from reportgen.sources.failures import first_line
from reportgen.sources.files import File, private_folder, sqlite_uri
from reportgen.sources.merging import from_parts
from reportgen.sources.names import unique_names
from reportgen.sources.objects import text_of
from reportgen.sources.source import Declared, Source
from reportgen.sources.sqlite_numbers import with_declared_numbers

_OBJECT_BYTES = 64
_FIRST_ROWS = 100
_TEXT_TYPE = re.compile("CHAR|CLOB|TEXT|UUID", re.IGNORECASE)
_DATE = r"^\d{4}-\d\d-\d\d(?:$|[ T]\d\d:\d\d)"
_TABLES = (
    r"SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
)
_WAL_MODE = b"\2\2"  # at byte 18 of the header


def read(file: File, options: Options) -> Source:
    import sqlite3

    try:
        return _read(file, options, str)  # which the driver makes itself, in a fraction of the time
    except sqlite3.OperationalError as error:
        if "UTF-8" not in str(error):
            raise
    return _read(file, options, text_of)


def _read(file: File, options: Options, text_factory: Callable[[bytes], str | None]) -> Source:
    with closing(_connect(file)) as connection:
        connection.text_factory = text_of
        notes: list[str] = []
        if (query := options.query) is None:
            table, notes = _choose_table(connection, options.table)
            query = f"SELECT * FROM {_quoted(table)}"
        cursor, types = _select(connection, query, options)
        names, renames = unique_names([column[0] for column in cursor.description])
        declared = dict(zip(names, types, strict=True))
        connection.text_factory = text_factory
        source = from_parts(file.name, _parts(cursor, declared, options), options)
    source.notes += notes + renames
    return with_declared_numbers(source, declared)


def contents(file: File) -> Contents:
    with closing(_connect(file)) as connection:
        connection.text_factory = text_of
        indexes = {row[1] for row in connection.execute("PRAGMA main.table_list") if row[2] in ("shadow", "virtual")}
        tables = [name for name, kind in connection.execute(_TABLES) if kind == "table" and name not in indexes]
        return Contents(tables, [key for table in tables for key in _foreign_keys(connection, table, tables)])


def _foreign_keys(connection: Any, table: str, tables: list[str]) -> Iterator[ForeignKey]:
    """A declaration may spell names in another case, and leave out the columns of the parent's primary key."""

    def spelled(name: str, known: list[str]) -> str:
        return next((each for each in known if each.lower() == name.lower()), name)

    parts = connection.execute('SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?)', [table]).fetchall()
    for _, rows in groupby(parts, itemgetter(0)):
        _, parents, columns, named = zip(*rows, strict=True)
        parent = spelled(parents[0], tables)
        known = connection.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", [parent]).fetchall()
        if None in named:
            named = tuple(name for name, place in known if place)
        yield ForeignKey(table, columns, parent, tuple(spelled(name, list(dict(known))) for name in named))


def _connect(file: File) -> Any:
    """In WAL mode even a reader creates files beside the database, which a read-only folder does not allow."""
    import sqlite3

    path, mode = file.on_disk().resolve(), "mode=ro"
    log, index = (path.with_name(path.name + ending) for ending in ("-wal", "-shm"))
    if file.start[18:20] == _WAL_MODE and not os.access(path.parent, os.W_OK) and not (log.exists() and index.exists()):
        # No program has it open, or both files would be there.
        if log.exists():
            folder = private_folder(file.cleanup)
            shutil.copyfile(log, Path(folder, log.name))
            path = shutil.copyfile(path, Path(folder, path.name))
        else:
            mode = "immutable=1"
    return sqlite3.connect(f"{sqlite_uri(path)}?{mode}", uri=True)


def _choose_table(connection: Any, asked: str | None) -> tuple[str, list[str]]:
    import sqlite3

    tables = dict(connection.execute(_TABLES))
    # A virtual table, such as a full-text index, keeps its workings in "shadow" tables.
    kinds = {name: kind for _, name, kind, *_ in connection.execute("PRAGMA main.table_list")}

    def size(name: str) -> float:
        if tables[name] == "view":
            return -1  # counting it would run it
        try:
            rows = connection.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
        except sqlite3.OperationalError:
            return -2  # it needs an extension
        return rows - 0.5 if kinds.get(name) == "virtual" else rows  # an index ties with the table that it covers

    listed = [name for name in tables if kinds.get(name) != "shadow" or name == asked]
    return choose(listed, size, asked, "--table", "table")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _select(connection: Any, query: str, options: Options) -> tuple[Any, list[str]]:
    """The cursor and the declared types of its columns, which Python's driver hides but a view of the query has.

    Only a SELECT can define a view, so nothing else is ever run: read-only, ATTACH and VACUUM INTO could still write.
    """
    import sqlite3

    try:
        connection.execute(f"CREATE TEMP VIEW reportgen_columns AS {query}")
        cursor = connection.execute(query)
        return cursor, [row[2].upper() for row in connection.execute("PRAGMA temp.table_info(reportgen_columns)")]
    except sqlite3.Error as error:
        if "no such module" in str(error):
            raise InputError(
                f"That table needs an SQLite extension ({first_line(error)}). Choose another, or export it first."
            ) from None
        if options.query is None:
            raise
        raise InputError(f"--query failed ({first_line(error)}). Give one SELECT statement.") from None


def _parts(cursor: Any, types: dict[str, str], options: Options) -> Iterator[tuple[pl.DataFrame, dict[str, Declared]]]:
    rows = cursor.fetchmany(_FIRST_ROWS)
    while True:
        columns, declared = [], {}
        transposed = zip(*rows, strict=True) if rows else [()] * len(types)
        for (name, declared_type), cells in zip(types.items(), transposed, strict=True):
            column, declared[name] = _convert(cells, declared_type)
            columns.append(column.alias(name))
        part = pl.DataFrame(columns)
        yield part, declared
        row_bytes = part.estimated_size() / max(part.height, 1) + _OBJECT_BYTES * part.width
        if not (rows := cursor.fetchmany(max(1, int(options.batch_bytes / row_bytes)))):
            return


def _convert(cells: Sequence[Any], declared_type: str) -> tuple[pl.Series, Declared]:
    """SQLite has no dates, booleans or JSON: only the declared type says what its text stands for."""
    column, about = normalise_objects(cells)
    if column.dtype != pl.String or not column.count() or "BLOB" in declared_type:
        return column, about
    if "JSON" in declared_type:
        return column, Declared(nested=True)
    dates = all(some.str.contains(_DATE).all() for some in (column.head(_FIRST_ROWS), column))
    return column, replace(about, untyped=about.untyped or dates or not _TEXT_TYPE.search(declared_type))
