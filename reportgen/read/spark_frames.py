"""Spark frames, and the files and tables that --spark turns into one."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.arrow_tables import from_arrow
from reportgen.read.dialect import find_dialect
from reportgen.read.failures import first_line, optional_library
from reportgen.read.opening import open_source
from reportgen.read.source import HEAD_ROWS, Declared, Source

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
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = optional_library("pyspark.sql", "pyspark>=4.0").SparkSession.builder.master(options.spark)
    spark = builder.appName("reportgen").config("spark.ui.showConsoleProgress", False).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    if options.table or options.query:
        return spark.table(options.table) if options.table else spark.sql(options.query), None
    files = spark.read.text(path).inputFiles()
    name = min(files, default=path).lower()
    if re.search(_TEXT_SUFFIXES, name):
        return _read_text(spark, path, options)
    if re.search(r"\.(jsonl?|ndjson)(\.\w+)?$", name):
        return spark.read.json(path, mode="FAILFAST"), None
    return spark.read.load(path, "orc" if name.endswith(".orc") else "parquet", mergeSchema=True), None


def _read_text(spark: Any, path: str, options: Options) -> tuple[Any, Source]:
    """Spark's parser takes the file at face value, so its first rows are checked against our own reading."""
    text = "".join(row[0] + "\n" for row in spark.read.text(path).limit(_FIRST_LINES).collect())
    if "\ufffd" in text or "\x00" in text:
        raise InputError("Spark reads text only as UTF-8. Save the file as UTF-8, or run without --spark.")
    dialect = find_dialect(text, options.delimiter)[0]
    records, lines = dialect.top(text, _FIRST_LINES)
    whole = text if len(records) <= _COMPARED_ROWS else "\n".join(text.split("\n")[: lines[_COMPARED_ROWS]])
    ours = open_source(io.BytesIO(whole.encode()), msgspec.structs.replace(options, encoding=None))
    expected = next(ours.batches())
    ours.close()
    frame = spark.read.csv(
        path,
        sep=dialect.written,
        quote=dialect.quote,
        escape=dialect.quote,
        header=True,
        enforceSchema=False,
        multiLine=lines[-1] > len(records),
        mode="FAILFAST",
    )
    first = frame.take(expected.height)
    if _stripped(first) != _stripped(expected.rows()):
        raise InputError(_MISREAD)
    ours.notes.append("Spark's parser took every further line for a row, with no check for totals or notes below.")
    return frame.toDF(*ours.columns), ours


def _stripped(rows: list[Any]) -> list[list[str]]:
    return [[(cell or "").strip() for cell in row] for row in rows]
