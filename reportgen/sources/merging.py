"""One table from parts that differ in their columns or types: files of a folder, stretches of JSON or SQLite."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import cast

import polars as pl

from reportgen.options import Options
from reportgen.sources import frames, limits
from reportgen.sources.objects import EXACT_INTEGERS
from reportgen.sources.source import Declared, Source
from reportgen.sources.spool import Spool


class MergedSchema:
    """Whole numbers and fractions together are numbers. Any other mixture is text, to be read as in a CSV file."""

    def __init__(self) -> None:
        self._types: dict[str, set[pl.DataType]] = {}
        self._declared: dict[str, Declared] = {}
        self._huge: set[str] = set()  # integers that a float would round

    def add(self, part: pl.DataFrame, declared: Mapping[str, Declared]) -> None:
        for column in part.get_columns():
            name, about = column.name, declared[column.name]
            types = self._types.setdefault(name, set())
            if column.dtype == pl.String and about == Declared() and column.null_count() == len(column):
                continue  # how a column of nothing but nulls arrives
            if column.dtype.is_integer() and _has_huge(column):
                self._huge.add(name)
            known = self._declared.get(name, about)
            self._declared[name] = replace(
                known,
                untyped=known.untyped or about.untyped,
                nested=known.nested or about.nested,
                order=tuple(dict.fromkeys(known.order + about.order)),
            )
            types.add(column.dtype)
        limits.check_columns(len(self._types))

    def settle(self) -> tuple[dict[str, pl.DataType], dict[str, Declared]]:
        types, columns = {}, {}
        for name, seen in self._types.items():
            types[name] = self._common(name, seen)
            about = self._declared.get(name, Declared())
            mixed = len(seen) > 1 and types[name] == pl.String
            columns[name] = replace(about, untyped=(about.untyped or mixed) and not about.nested)
        return types, columns

    def _common(self, name: str, seen: set[pl.DataType]) -> pl.DataType:
        if len(seen) == 1:
            return next(iter(seen))
        if seen and all(dtype.is_numeric() for dtype in seen) and name not in self._huge:
            return pl.Float64()
        zones = {getattr(dtype, "time_zone", None) for dtype in seen}
        if seen and all(dtype in (pl.Date, pl.Datetime) for dtype in seen):
            return pl.Datetime("us", zones.pop() if len(zones) == 1 else "UTC")
        if seen and all(dtype == pl.Duration for dtype in seen):
            return pl.Duration("us")
        return pl.String()


def _has_huge(integers: pl.Series) -> bool:
    return any(abs(cast(int, end) or 0) > EXACT_INTEGERS for end in (integers.min(), integers.max()))


def conform(part: pl.DataFrame, types: Mapping[str, pl.DataType], options: Options) -> Iterator[pl.DataFrame]:
    """In slices, because the columns that a part lacks take room too."""
    step = max(part.height, 1) if part.width >= len(types) else frames.rows_per_batch(len(types), options)
    for start in range(0, max(part.height, 1), step):
        piece = part.slice(start, step)
        given = {column.name: column for column in piece.get_columns()}
        yield pl.DataFrame(
            [
                _cast(given[name], dtype) if name in given else pl.Series(name, dtype=dtype).clear(piece.height)
                for name, dtype in types.items()
            ]
        )


def _cast(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    if column.dtype == dtype:
        return column
    cells = column.alias("cell")
    if dtype == pl.String and cells.dtype == pl.Duration:
        return cells.dt.to_string().alias(column.name)
    if dtype == pl.String and cells.dtype == pl.Float64:
        return cells.cast(dtype).str.strip_suffix(".0").alias(column.name)
    return cells.cast(dtype).alias(column.name)


def from_parts(name: str, parts: Iterable[tuple[pl.DataFrame, Mapping[str, Declared]]], options: Options) -> Source:
    """Reads to the end at once, since the last row may bring a new column or type. The parts wait in a spool."""
    schema, rows = MergedSchema(), 0

    def noted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for part, declared in parts:
            schema.add(part, declared)
            rows += part.height
            yield part

    spool = Spool(noted(), 4 * options.batch_bytes)
    try:
        for _ in spool.batches():
            pass
    except BaseException:
        spool.close()
        raise
    types, columns = schema.settle()

    def batches() -> Iterator[pl.DataFrame]:
        return frames.regroup((piece for part in spool.batches() for piece in conform(part, types, options)), options)

    return Source(name, columns, batches, expected_rows=rows, close=spool.close)
