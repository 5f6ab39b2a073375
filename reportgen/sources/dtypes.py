"""Bringing any Polars frame to the few types that the scan knows."""

import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from reportgen.sources import limits
from reportgen.sources.names import unique_names
from reportgen.sources.objects import as_text, from_objects, json_text
from reportgen.sources.source import Declared

_PLAIN, _UNTYPED, _NESTED = Declared(), Declared(untyped=True), Declared(nested=True)
_KEPT = (pl.String, pl.Boolean, pl.Int64, pl.UInt64, pl.Date, pl.Datetime, pl.Duration, pl.Time)
_INT64_DIGITS = 18
_CALENDAR_SECONDS = (-62_135_596_800, 253_402_300_799.999)


def normalise(frame: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Declared]]:
    """The outcome depends only on the frame's types, so all batches of a table agree. Python objects are the
    exception: they are judged by their values, so convert them for the whole table at once."""
    names, _ = unique_names(frame.columns)
    columns, declared = [], {}
    for name, column in zip(names, frame.get_columns(), strict=True):
        # Series methods look a column up by name, and would take "*" or "^a$" for a pattern.
        column, declared[name] = _convert(column.alias("cell"))
        columns.append(column.alias(name))
    return pl.DataFrame(columns), declared


def normalise_objects(cells: Sequence[Any]) -> tuple[pl.Series, Declared]:
    column, declared = from_objects(cells)
    return _convert(column) if declared == _PLAIN else (column, declared)


def durations_from_seconds(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Float64) * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Duration("us"))


def moments_from_seconds(seconds: pl.Series) -> pl.Series:
    """Since 1970, to the millisecond, below which a float is noise. Null beyond the years 1 to 9999."""
    second = pl.first().cast(pl.Float64)
    milliseconds = pl.when(second.is_between(*_CALENDAR_SECONDS)).then((second * 1000).round())
    return seconds.to_frame().select((milliseconds.cast(pl.Int64) * 1000).cast(pl.Datetime("us"))).to_series()


def _convert(column: pl.Series) -> tuple[pl.Series, Declared]:
    dtype = column.dtype
    if isinstance(dtype, _KEPT):
        return column, _PLAIN
    if dtype.is_float():
        # Through its shortest spelling, a 32-bit 5.1 becomes 5.1 and not 5.099999904632568.
        wide = column if dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
        return (wide.fill_nan(None) if math.isnan(wide.sum()) else wide), _PLAIN
    if isinstance(dtype, pl.Decimal):
        if dtype.scale:
            return column.cast(pl.String).cast(pl.Float64), _PLAIN
        if (dtype.precision or _INT64_DIGITS + 1) <= _INT64_DIGITS:
            return column.cast(pl.Int64), _PLAIN
    if isinstance(dtype, pl.Decimal | pl.Int128 | pl.UInt128):
        return column.cast(pl.String), _UNTYPED  # as text, long identifiers keep every digit
    if dtype.is_integer():
        return column.cast(pl.Int64), _PLAIN
    if isinstance(dtype, pl.Enum):
        return column.cast(pl.String), Declared(categorical=True, order=tuple(dtype.categories))
    if isinstance(dtype, pl.Categorical):
        return column.cast(pl.String), Declared(categorical=True)
    if isinstance(dtype, pl.BaseExtension):
        return _convert(column.ext.storage())
    if dtype.is_nested():
        return _as_json(column), _NESTED
    if dtype == pl.Binary:
        return _decoded(column), _PLAIN
    if dtype == pl.Object:
        return normalise_objects(column.to_list())
    return column.cast(pl.String), _PLAIN


def _decoded(column: pl.Series) -> pl.Series:
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return as_text(column.to_list())


def _as_json(column: pl.Series) -> pl.Series:
    if not _polars_can_encode(column.dtype):
        return pl.Series([None if cell is None else json_text(cell) for cell in column.to_list()], dtype=pl.String)
    text = pl.struct("cell").struct.json_encode().str.strip_prefix('{"cell":').str.strip_suffix("}")
    return column.to_frame().select(pl.when(pl.col("cell").is_not_null()).then(text)).to_series()


def _polars_can_encode(dtype: object, depth: int = 0) -> bool:
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(dtype, pl.List | pl.Array):
        return _polars_can_encode(dtype.inner, depth + 1)
    if isinstance(dtype, pl.Struct):
        answers = [_polars_can_encode(field.dtype, depth + 1) for field in dtype.fields]
        return bool(answers) and all(answers)
    return dtype in (pl.String, pl.Boolean, pl.Int32, pl.Int64, pl.Float32, pl.Float64, pl.Date, pl.Null)
