"""SQLite files. The rows are fetched once, by one statement that may only read."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from operator import itemgetter
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.choosing import choose
from reportgen.read.dtypes import normalise_objects
from reportgen.read.failures import first_line
from reportgen.read.files import File
from reportgen.read.formats import Format
from reportgen.read.merging import from_parts
from reportgen.read.names import unique_names
from reportgen.read.objects import text_of
from reportgen.read.source import Declared, Source

_OBJECT_BYTES = 64
_FIRST_ROWS = 100
_TEXT_TYPE = re.compile("CHAR|CLOB|TEXT|UUID", re.IGNORECASE)
_TABLES = (
    r"SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
)


def read(file: File, options: Options) -> Source:
    import sqlite3

    with closing(sqlite3.connect(file.on_disk().as_uri() + "?mode=ro", uri=True)) as connection:
        connection.text_factory = text_of
        tables = dict(connection.execute(_TABLES))

        def size(name: str) -> int:
            stored = tables[name] == "table"  # counting a view would run it
            return connection.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0] if stored else -1

        notes: list[str] = []
        if (query := options.query) is None:
            table, notes = choose(list(tables), size, options.table, "--table", "table")
            query = f"SELECT * FROM {_quoted(table)}"
        declared = _declared_types(connection, query)
        reads = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
        if options.query is not None:  # a read-only connection could still attach and write other files
            connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reads else sqlite3.SQLITE_DENY)
        try:
            cursor = connection.execute(query)
        except sqlite3.Error as error:
            if options.query is None:
                raise
            raise InputError(f"--query failed ({first_line(error)}). Give one SELECT statement.") from None
        if cursor.description is None:
            raise InputError("--query returns no columns. Give one SELECT statement.")
        names, renames = unique_names([column[0] for column in cursor.description])
        source = from_parts(file.name, _parts(cursor, names, declared or [""] * len(names), options), options)
    source.notes += notes + renames
    return source


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _declared_types(connection: Any, query: str) -> list[str]:
    """Python's driver hides them, but a temporary view of the query has them. If that fails, so will the query."""
    import sqlite3

    try:
        connection.execute(f"CREATE TEMP VIEW reportgen_columns AS {query}")
        return [row[2].upper() for row in connection.execute("PRAGMA temp.table_info(reportgen_columns)")]
    except sqlite3.Error:
        return []


def _parts(
    cursor: Any, names: list[str], types: list[str], options: Options
) -> Iterator[tuple[pl.DataFrame, dict[str, Declared]]]:
    rows = cursor.fetchmany(_FIRST_ROWS)
    while True:
        columns, declared = [], {}
        for position, (name, declared_type) in enumerate(zip(names, types, strict=True)):
            column, declared[name] = _convert(list(map(itemgetter(position), rows)), declared_type)
            columns.append(column.alias(name))
        part = pl.DataFrame(columns)
        yield part, declared
        row_bytes = part.estimated_size() / max(part.height, 1) + _OBJECT_BYTES * part.width
        if not (rows := cursor.fetchmany(max(1, int(options.batch_bytes / row_bytes)))):
            return


def _convert(cells: list[Any], declared_type: str) -> tuple[pl.Series, Declared]:
    """SQLite has no dates, booleans or JSON: only the declared type says what its text and integers stand for."""
    column, about = normalise_objects(cells)
    if declared_type.startswith("BOOL") and column.dtype == pl.Int64 and column.is_between(0, 1).all():
        return column.cast(pl.Boolean), about
    if column.dtype != pl.String or not column.count() or "BLOB" in declared_type:
        return column, about
    if "JSON" in declared_type:
        return column, Declared(nested=True)
    dates = column.str.contains(r"^\d{4}-\d\d-\d\d(?:$|[ T]\d\d:\d\d)").all()
    return column, replace(about, untyped=about.untyped or dates or not _TEXT_TYPE.search(declared_type))


FORMAT = Format(
    "an SQLite file",
    (".sqlite", ".sqlite3", ".db"),
    read,
    lambda file: file.start.startswith(b"SQLite format 3\0"),
    picked_by=("table", "query"),
)
