"""SPSS, Stata and SAS files, with their labels and declared missing codes."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.dtypes import normalise_objects
from reportgen.read.failures import DAMAGED, optional_library
from reportgen.read.files import File
from reportgen.read.formats import Format
from reportgen.read.frames import from_frame
from reportgen.read.source import Declared, Source

_SIGNATURES = {
    "sav": re.compile(rb"\$FL[23]"),
    "dta": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00"),
    "sas7bdat": re.compile(rb"\x00{12}\xc2\xea\x81\x60"),
    "xport": re.compile(rb"HEADER RECORD\*{7}LIB"),
    "por": re.compile(rb".{0,300}SPSS PORT FILE", re.DOTALL),
}
_TRANSPORT_RECORD = 80
_LABELLED_SHARE = 0.8


def _variety(file: File) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(file.start)), None)


def read(file: File, options: Options) -> Source:
    data, about = _load(file, options)
    columns, declared, partly = [], {}, []
    for name, cells in data.items():
        column = _typed(cells, about.readstat_variable_types.get(name))
        label = about.column_names_to_labels.get(name)
        declared[name] = Declared(label=label if label != name else None)
        labels, levels = about.variable_value_labels.get(name, {}), column.drop_nulls().unique().sort()
        labelled = sum(level in labels for level in levels) if labels else 0
        if labelled and labelled >= _LABELLED_SHARE * len(levels):
            texts = _level_names(levels.to_list(), labels)
            column = column.replace_strict(levels, pl.Series(texts), default=None, return_dtype=pl.String)
            ordered = about.variable_measure.get(name) != "nominal"
            declared[name] = replace(declared[name], categorical=True, order=tuple(texts) if ordered else ())
        elif labelled:
            partly.append(name)
        columns.append(column.alias(name))

    source = from_frame(file.name, pl.DataFrame(columns), options, declared)
    if replaced := [name for name, column in declared.items() if column.categorical]:
        source.notes.append(f"Value labels stand in for the codes of {wording.names(replaced)}.")
    if partly:
        source.notes.append(f"Only some values of {wording.names(partly)} have labels, so their codes were kept.")
    if codes := [f"{wording.quoted(name)} ({_ranges(ranges)})" for name, ranges in about.missing_ranges.items()]:
        source.notes.append(f"Codes that the file declares as missing count as missing: {wording.listing(codes)}.")
    return source


def _load(file: File, options: Options) -> tuple[dict[str, Any], Any]:
    variety, path = _variety(file), file.on_disk()
    reader = getattr(optional_library("pyreadstat", "pyreadstat"), f"read_{variety}")
    settings = {"output_format": "dict"} | ({"encoding": options.encoding} if options.encoding else {})
    try:
        with warnings.catch_warnings(action="ignore"):
            # The library reports missing codes only when asked not to apply them.
            _, promised = reader(
                path, metadataonly=True, **settings, **({"user_missing": True} if variety == "sav" else {})
            )
            data, about = reader(path, **settings)
    except Exception as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            raise InputError("Its text is not in the encoding that it declares. Name that with --encoding.") from None
        raise
    about.missing_ranges = promised.missing_ranges
    rows = len(next(iter(data.values()), ()))
    if rows < (promised.number_rows or 0) or (variety == "xport" and path.stat().st_size % _TRANSPORT_RECORD):
        raise InputError(f"It ends before its last row. {DAMAGED}")
    return data, about


def _typed(cells: Any, stored: str | None) -> pl.Series:
    column = normalise_objects(list(cells))[0]
    if column.dtype == pl.String:
        return column.replace("", None)  # these programs have no other way to say that text is missing
    if stored == "float" and column.dtype == pl.Float64:
        return column.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
    return column


def _level_names(levels: list[Any], labels: Mapping[Any, str]) -> list[str]:
    texts = [labels.get(level) or wording.label(level) for level in levels]
    counts = Counter(texts)
    return [
        f"{text} ({wording.label(level)})" if counts[text] > 1 else text
        for level, text in zip(levels, texts, strict=True)
    ]


def _ranges(ranges: list[dict[str, Any]]) -> str:
    return ", ".join(" to ".join(dict.fromkeys(wording.label(span[end]) for end in ("lo", "hi"))) for span in ranges)


FORMAT = Format(
    "an SPSS, Stata or SAS file",
    (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
    read,
    lambda file: _variety(file) is not None,
)
