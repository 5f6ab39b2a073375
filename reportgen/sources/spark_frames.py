"""Spark frames, and the files and tables that --spark turns into one."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import unquote

import msgspec

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.output import local_path
from reportgen.sources.arrow_tables import from_arrow
from reportgen.sources.dialect import find_dialect
from reportgen.sources.failures import first_line, optional_library
from reportgen.sources.formats import refuse_picking
from reportgen.sources.lakes import LAKE_MARKERS, lake_format
from reportgen.sources.opening import open_source
from reportgen.sources.source import HEAD_ROWS, Declared, Source

_MISREAD = "Spark would misread this file, which is not a plain table with a header. Run without --spark."
_FIRST_LINES = 2_001
_COMPARED_ROWS = 100
_TEXT_SUFFIXES = r"\.(csv|tsv|txt|psv)(\.(gz|bz2|zst))?$"


@contextmanager
def spark_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pyspark")  # about the pandas version, which we do not use
            yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("pyspark", "py4j"):
            raise
        if "No module named 'reportgen'" in str(error):
            raise InputError("Spark's executors do not have reportgen. Install it in their Python.") from None
        causes = re.findall(r"\[[A-Z_.]{8,}\][^\n]*", str(error))
        if re.search("MALFORMED|CSV header", str(error)):  # Spark's own message quotes the row
            raise InputError(_MISREAD) from None
        cause = first_line(Exception(causes[-1]) if causes else error)
        raise InputError(f"Spark failed ({cause}). Check the source and the cluster's logs.") from None


def open_on_spark(source: object, options: Options) -> tuple[Any, Source]:
    """The frame, and a Source that describes it and yields only its first rows."""
    with spark_errors():
        if isinstance(source, str | os.PathLike):
            frame, described = _read(os.fspath(source), options)
        elif hasattr(source, "mapInArrow"):
            frame, described = source, None
        else:
            raise InputError("--spark reads files and tables. Leave it out for a frame that is already in memory.")
        first = frame.limit(HEAD_ROWS).toArrow()
    head = from_arrow("table", first.schema, lambda _: first.to_batches(), options)
    if isinstance(source, str | os.PathLike):
        head.name = options.table or os.path.basename(os.fspath(source).rstrip("/")).rpartition("@")[2]
    if described:
        head = replace(head, notes=described.notes, decimal_comma=described.decimal_comma)
        head.columns = dict.fromkeys(head.columns, Declared(untyped=True))
    head.notes.append("Scanned on Spark.")
    return frame.toDF(*(f"c{position}" for position in range(len(head.columns)))), head


def _read(path: str, options: Options) -> tuple[Any, Source | None]:
    refuse_picking(options, ("table", "query"), "Spark")
    spark = _session(options.spark or "")
    if options.table:
        return spark.table(options.table), None
    if options.query:
        return _selected(spark, options.query), None
    _refuse_lake(lake_format(path))
    listing = spark.read.format("binaryFile").load(path)
    files = listing.inputFiles()
    local = {os.path.dirname(local_path(file)) for file in files if file.startswith("file:")}
    for folder in local:
        _refuse_lake(lake_format(folder))
    if not local:
        _refuse_lake(remote_lake_format(spark, min(files, default=path)))
    sizes = listing.select("_metadata.file_size", "_metadata.file_path")
    largest = sizes.orderBy(["file_size", "file_path"], ascending=False).first()  # others may be empty
    if largest is None:
        raise InputError("Spark finds no data there. Check the path; files in subfolders need a pattern.")
    name = largest["file_path"].lower()
    if re.search(_TEXT_SUFFIXES, name):
        return _read_text(spark, path, _unpatterned(unquote(largest["file_path"])), options)
    if re.search(r"\.(jsonl?|ndjson)(\.\w+)?$", name):
        return spark.read.json(path, mode="FAILFAST"), None
    return spark.read.load(path, "orc" if name.endswith(".orc") else "parquet", mergeSchema=True), None


def _session(master: str) -> Any:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = optional_library("pyspark.sql", "pyspark>=4.0").SparkSession.builder
    if master.startswith("sc://"):
        optional_library("grpc_status", "pyspark[connect]>=4.0")
        return builder.remote(master).getOrCreate()
    spark = builder.master(master).appName("reportgen").config("spark.ui.showConsoleProgress", False).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def _selected(spark: Any, query: str) -> Any:
    """Spark runs a command, such as DROP TABLE, as soon as it is given one. Inside WITH it parses only a query,
    and what starts with SELECT is never a command, however the brackets fall."""
    from pyspark.errors import ParseException

    query = query.rstrip("; \t\r\n")
    try:
        spark.sql(f"SELECT * FROM (WITH reportgen_rows AS (\n{query}\n) SELECT 1)")
    except ParseException:
        raise InputError("--query is not a query in Spark's SQL. Give one SELECT statement.") from None
    return spark.sql(query)


def _refuse_lake(format: str | None) -> None:
    if format:
        raise InputError(
            f"These files belong to a table in the {format} format, and include rows that were replaced or deleted. "
            f"Name it with --table, or give profile() the frame spark.read.format('{format.lower()}').load(path)."
        )


def remote_lake_format(spark: Any, file: str) -> str | None:
    """As `lake_format`, for a file that only Spark can reach."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    folder = unquote(file)
    while "/" in folder and not folder.endswith((":", "/")):
        for format, marker in LAKE_MARKERS.items():
            with suppress(PySparkException, Py4JError):  # it is absent, or above what this user may list
                spark.read.format("binaryFile").load(f"{_unpatterned(folder)}/{marker}").inputFiles()
                return format
        folder = folder.rpartition("/")[0]
    return None


def _unpatterned(path: str) -> str:
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", path)


def _read_text(spark: Any, path: str, one_file: str, options: Options) -> tuple[Any, Source]:
    """Spark's parser takes a file at face value, so its first rows are checked against our own reading."""
    text = "".join(row[0] + "\n" for row in spark.read.text(one_file).limit(_FIRST_LINES).collect())
    if "\ufffd" in text or "\x00" in text:
        raise InputError("Spark reads text only as UTF-8. Save the file as UTF-8, or run without --spark.")
    dialect = find_dialect(text, options.delimiter)[0]
    records, lines = dialect.top(text, _FIRST_LINES)
    whole = text if len(records) <= _COMPARED_ROWS else "\n".join(text.split("\n")[: lines[_COMPARED_ROWS]])
    ours = open_source(io.BytesIO(whole.encode()), msgspec.structs.replace(options, encoding=None))
    expected = next(ours.batches())
    ours.close()
    parse = partial(
        spark.read.csv,
        sep=dialect.written,
        quote=dialect.quote,
        escape=dialect.quote,
        header=True,
        enforceSchema=False,
        multiLine=_has_open_quote(spark, path, dialect.quote),
        mode="FAILFAST",
    )
    if _stripped(parse(one_file).take(expected.height)) != _stripped(expected.rows()):
        raise InputError(_MISREAD)
    ours.notes.append("Spark's parser took every further line for a row, with no check for totals or notes below.")
    with _folder_values_as_text(spark):
        frame = parse(path)
        return frame.toDF(*ours.columns, *frame.columns[len(ours.columns) :]), ours


def _has_open_quote(spark: Any, path: str, quote: str) -> bool:
    """Whether a cell may span lines. Only then must each file go whole to one task."""
    from pyspark.sql.functions import col, length, translate

    lines = spark.read.text(path, recursiveFileLookup=True)  # without columns for the folders' names
    quotes = length(col("value")) - length(translate(col("value"), quote, ""))
    return not lines.where(quotes % 2 == 1).isEmpty()


@contextmanager
def _folder_values_as_text(spark: Any) -> Iterator[None]:
    """Spark would take the 01234 of a folder named zip=01234 for a number."""
    setting = "spark.sql.sources.partitionColumnTypeInference.enabled"
    before = spark.conf.get(setting)
    spark.conf.set(setting, "false")
    try:
        yield
    finally:
        spark.conf.set(setting, before)


def _stripped(rows: list[Any]) -> list[list[str]]:
    return [[(cell or "").strip() for cell in row] for row in rows]
