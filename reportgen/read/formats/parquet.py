"""Parquet, through pyarrow: Polars is no faster here, forgets ordered levels and panics on zones like +05:30."""

from collections.abc import Iterator
from typing import Any

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.arrow_tables import from_arrow
from reportgen.read.failures import DAMAGED
from reportgen.read.files import File
from reportgen.read.formats import Format
from reportgen.read.frames import rows_per_batch
from reportgen.read.source import HEAD_ROWS, Source

_BUFFER_BYTES = 1 << 16  # for each column, so that a huge row group is never held whole


def read(file: File, options: Options) -> Source:
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = bytes(file.on_disk())
    with pa.OSFile(path) as stream:
        parquet = pq.ParquetFile(stream, pre_buffer=False, buffer_size=_BUFFER_BYTES)
        schema, metadata = parquet.schema_arrow, parquet.metadata
        top = next(parquet.iter_batches(HEAD_ROWS), None)
    step = rows_per_batch(len(schema), options, top.nbytes / top.num_rows if top else 0)

    def batches(columns: list[str] | None) -> Iterator[Any]:
        rows = 0
        with pa.OSFile(path) as stream:
            parquet = pq.ParquetFile(
                stream, metadata=metadata, pre_buffer=False, buffer_size=_BUFFER_BYTES, page_checksum_verification=True
            )
            for batch in parquet.iter_batches(step, columns=columns):
                batch.validate(full=True)  # Polars trusts that text is UTF-8
                rows += batch.num_rows
                yield batch
        if rows != metadata.num_rows:
            raise InputError(f"It does not hold as many rows as it says. {DAMAGED}")

    if top:
        top.validate(full=True)
    source = from_arrow(file.name, schema, batches, options, top)
    source.expected_rows = metadata.num_rows
    return source


FORMAT = Format(
    "a Parquet file",
    (".parquet", ".pq", ".parq"),
    read,
    lambda file: file.start.startswith(b"PAR1\x15") or file.suffix == ".parquet",
)
