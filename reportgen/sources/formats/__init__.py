"""File formats. Each has a module here, which is loaded only when a file of that format is read."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.options import Options, flag
from reportgen.sources import signatures
from reportgen.sources.contents import Contents
from reportgen.sources.failures import guarded, reading
from reportgen.sources.files import Fetch, File, decompressed
from reportgen.sources.source import Source

PICKING_OPTIONS = ("sheet", "table", "query")


class Format(NamedTuple):
    module: str  # defines `read`, and `contents` if a catalog takes each of a file's tables
    title: str
    suffixes: tuple[str, ...]  # for finding tables in folders and archives; the content decides how a file is read
    recognises: Callable[[File], bool]
    picked_by: tuple[str, ...] = ()  # those of PICKING_OPTIONS that apply

    def read(self, file: File, options: Options) -> Source:
        return import_module(f"{__name__}.{self.module}").read(file, options)

    def contents(self, file: File) -> Contents | None:
        listed = getattr(import_module(f"{__name__}.{self.module}"), "contents", None)
        return listed(file) if listed else None


ARCHIVE = Format("archive", "a zip archive", (".zip",), signatures.is_archive, PICKING_OPTIONS)
FORMATS = (
    ARCHIVE,
    Format("arff", "an ARFF file", (".arff",), signatures.is_arff),
    Format("arrow", "an Arrow file", (".arrow", ".feather", ".ipc", ".arrows"), signatures.is_arrow),
    Format("duckdb_file", "a DuckDB file", (".duckdb", ".ddb"), signatures.is_duckdb, ("table", "query")),
    Format("hdf", "an HDF5 file", (".h5", ".hdf5", ".hdf"), signatures.is_hdf, ("table",)),
    Format("json_records", "a JSON file", signatures.JSON_SUFFIXES, signatures.is_json, ("table",)),
    Format("parquet", "a Parquet file", (".parquet", ".pq", ".parq"), signatures.is_parquet),
    Format("r_data", "an R data file", (".rds", ".rdata", ".rda"), signatures.is_r_data, ("table",)),
    Format("sqlite", "an SQLite file", (".sqlite", ".sqlite3", ".db"), signatures.is_sqlite, ("table", "query")),
    Format(
        "statistical",
        "an SPSS, Stata or SAS file",
        (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
        signatures.is_statistical,
    ),
    Format(
        "workbook", "a workbook", (*signatures.ZIPPED_WORKBOOK_SUFFIXES, ".xls"), signatures.is_workbook, ("sheet",)
    ),
    # Last, as it takes whatever no other recognises.
    Format("delimited", "a text file", (".csv", ".tsv", ".txt", ".tab", ".psv", ".dat", ".data"), lambda _: True),
)


def table_suffixes() -> set[str]:
    return {suffix for format in FORMATS for suffix in format.suffixes}


def format_of(file: File) -> Format:
    return next(format for format in FORMATS if format.recognises(file))


def open_file(name: str, fetch: Fetch, options: Options, cleanup: ExitStack) -> Source:
    """Its failures carry the name, and `cleanup` closes it."""
    with reading(name):
        source = read_file(fetch(cleanup), options)
    cleanup.callback(source.close)
    return guarded(source)


def read_file(file: File, options: Options) -> Source:
    file = decompressed(file)
    if not file.start:
        raise InputError("The file is empty. Check that it was saved or downloaded completely.")
    format = format_of(file)
    refuse_picking(options, format.picked_by, format.title)
    return format.read(file, options)


def refuse_picking(options: Options, allowed: tuple[str, ...], title: str) -> None:
    """Ignoring such an option would profile something other than what was asked for."""
    for name in PICKING_OPTIONS:
        if name not in allowed and getattr(options, name) is not None:
            remedy = f"Use {flag(allowed[0])}." if allowed else "Use --where." if name == "query" else "Leave it out."
            raise InputError(f"{flag(name)} does not apply to {title}. {remedy}")
    if options.table is not None and options.query is not None and "sheet" not in allowed:
        raise InputError("--table and --query both choose the rows. Give only one of them.")
