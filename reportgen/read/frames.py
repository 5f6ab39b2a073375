"""Sources made of typed batches: Polars frames, Arrow streams, and whatever a reader turns into those."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import polars as pl

from reportgen.options import Options
from reportgen.read.dtypes import normalise
from reportgen.read.names import unique_names
from reportgen.read.objects import as_text
from reportgen.read.source import Declared, Source
from reportgen.read.spool import Spool

UNNAMED_INDEX = "The pandas index has no name and was left out. Name it to have it profiled."

_CELL_BYTES = 8
_SMALL_PIECE_ROWS = 8192


def rows_per_batch(columns: int, options: Options, row_bytes: float = 0) -> int:
    return max(1, int(options.batch_bytes / max(row_bytes, columns * _CELL_BYTES, 1)))


def slices(frame: pl.DataFrame, options: Options) -> Iterator[pl.DataFrame]:
    rows = rows_per_batch(frame.width, options, frame.estimated_size() / max(frame.height, 1))
    return (frame.slice(start, rows) for start in range(0, max(frame.height, 1), rows))


def from_frame(
    name: str, frame: pl.DataFrame, options: Options, declared: Mapping[str, Declared] | None = None
) -> Source:
    """`declared` overrules what the types say about some columns."""
    if pl.Object in frame.dtypes:
        frame, found = normalise(frame)
        declared = found | dict(declared or {})
    source = from_batches(name, frame.clear(), lambda: slices(frame, options))
    source.columns |= declared or {}
    source.expected_rows = frame.height
    return source


def from_batches(name: str, empty: pl.DataFrame, read: Callable[[], Iterable[pl.DataFrame]]) -> Source:
    """`read` starts afresh at each call, and its batches have the types of `empty`."""
    blank, columns = normalise(empty)

    def batches() -> Iterator[pl.DataFrame]:
        converted = (normalise(batch)[0] for batch in read())
        yield next(converted, blank)
        yield from converted

    return Source(name, columns, batches, notes=unique_names(empty.columns)[1])


def spooled(source: Source, options: Options) -> Source:
    """For a source whose batches can be taken only once, or might differ the next time."""
    spool = Spool(source.batches(), 4 * options.batch_bytes)

    def close() -> None:
        spool.close()
        source.close()

    return replace(source, batches=spool.batches, close=close)


def regroup(pieces: Iterable[pl.DataFrame], options: Options) -> Iterator[pl.DataFrame]:
    """Batches of a useful size, whatever size the pieces come in."""
    held: list[pl.DataFrame] = []
    size = 0.0
    for piece in chain.from_iterable(slices(whole, options) for whole in pieces):
        held.append(piece)
        size += max(piece.estimated_size(), piece.height * piece.width * _CELL_BYTES)
        if size >= options.batch_bytes / 2:
            yield pl.concat(held, rechunk=len(held) > 1)
            held, size = [], 0
    if held:
        yield pl.concat(held, rechunk=len(held) > 1)


def streamed(lazy: pl.LazyFrame, options: Options) -> Iterator[pl.DataFrame]:
    return regroup(lazy.collect_batches(chunk_size=_SMALL_PIECE_ROWS, lazy=True), options)


def from_lazy(lazy: pl.LazyFrame, options: Options) -> Source:
    # Spooled because a query may give other rows, or another order, each time it runs.
    empty = pl.DataFrame(schema=lazy.collect_schema())
    return spooled(from_batches("table", empty, lambda: streamed(lazy, options)), options)


def from_arrow(name: str, schema: Any, read: Callable[[], Iterable[Any]], options: Options) -> Source:
    """`read` gives pyarrow record batches, which unlike Polars may repeat a name and order a dictionary."""
    import pyarrow as pa

    names, notes = unique_names(schema.names)
    ordered = [at for at, field in enumerate(schema) if pa.types.is_dictionary(field.type) and field.type.ordered]

    def convert(batch: Any) -> pl.DataFrame:
        columns = [from_arrow_column(column).alias(name) for name, column in zip(names, batch.columns, strict=True)]
        return pl.DataFrame(columns)

    def pieces() -> Iterator[pl.DataFrame]:
        for batch in read():
            for position in ordered:
                levels = normalise(from_arrow_column(batch.column(position).dictionary).to_frame())[0].to_series()
                known = source.columns[names[position]].order
                order = tuple(dict.fromkeys([*known, *levels.drop_nulls().cast(pl.String)]))
                source.columns[names[position]] = Declared(categorical=True, order=order)
            yield convert(batch)

    empty = convert(pa.RecordBatch.from_pylist([], schema=schema))
    source = from_batches(name, empty, lambda: regroup(pieces(), options))
    source.notes += notes
    if ordered:
        next(pieces(), None)  # their levels come with the first batch
    return source


def from_arrow_column(column: Any) -> pl.Series:
    """Polars panics on the Arrow types that it lacks, so those are converted first."""
    import pyarrow as pa

    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return from_arrow_column(pc.run_end_decode(column))
    if pa.types.is_decimal256(kind):
        return from_arrow_column(column.cast(pa.string())).cast(pl.Float64)
    if kind == pa.month_day_nano_interval():
        day = 86_400_000_000
        spans = [span and (span[0] * 30 + span[1]) * day + span[2] // 1000 for span in column.to_pylist()]
        return pl.Series("cell", spans, dtype=pl.Int64).cast(pl.Duration("us"))
    if pa.types.is_union(kind) or getattr(kind, "extension_name", "") == "arrow.uuid":
        return as_text(column.to_pylist())
    return pl.Series("cell", column)


def from_arrow_stream(stream: Any, options: Options) -> Source:
    import pyarrow as pa

    if isinstance(stream, pa.Table | pa.RecordBatch):
        table = pa.table(stream)
        source = from_arrow("table", table.schema, table.to_batches, options)
        source.expected_rows = table.num_rows
    else:
        reader = pa.RecordBatchReader.from_stream(stream)
        first = list(islice(reader, 1))
        source = spooled(from_arrow("table", reader.schema, lambda: chain(first, reader), options), options)
    return source
