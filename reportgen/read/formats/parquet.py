"""Parquet."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from reportgen.options import Options
from reportgen.read import frames
from reportgen.read.dtypes import normalise
from reportgen.read.files import File
from reportgen.read.formats import Format
from reportgen.read.source import Declared, Source

_HEAD_ROWS = 2000
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read(file: File, options: Options) -> Source:
    path = file.on_disk()
    table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    schema = table.collect_schema()
    kept = [at for at, name in enumerate(schema) if not _UNNAMED_INDEX.fullmatch(name)]
    rows = table.select(pl.len()).collect().item()
    top = table.head(_HEAD_ROWS).collect()[:, kept]
    step = frames.rows_per_batch(top.width, options, top.estimated_size() / max(top.height, 1))

    def batches() -> Iterator[pl.DataFrame]:
        wanted = [(at, name) for at, name in zip(kept, source.columns, strict=True) if name in (source.wanted or ())]
        positions, names = zip(*(wanted or zip(kept, source.columns, strict=True)), strict=True)
        chosen = table.select(pl.nth(at).alias(f"c{at}") for at in positions)
        for start in range(0, rows, step):
            batch = chosen.slice(start, step).collect()
            batch.columns = names
            yield batch

    source = frames.from_batches(file.name, top.clear(), batches)
    source.expected_rows, source.head = rows, lambda: normalise(top)[0]
    source.columns |= _ordered_levels(path, source.columns)
    if any(_UNNAMED_INDEX.fullmatch(name) and not dtype.is_integer() for name, dtype in schema.items()):
        source.notes.append(frames.UNNAMED_INDEX)
    return source


def _ordered_levels(path: Path, columns: dict[str, Declared]) -> dict[str, Declared]:
    """Polars forgets that a dictionary is ordered, so pyarrow is loaded for the files that may have one."""
    unordered = [name for name, declared in columns.items() if declared.categorical and not declared.order]
    if not unordered:
        return {}
    with path.open("rb") as stream:
        about = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))
    if about and not any((column["metadata"] or {}).get("ordered") for column in about["columns"]):
        return {}
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        ordered = [name for name in unordered if getattr(file.schema_arrow.field(name).type, "ordered", False)]
        first = next(file.iter_batches(1, columns=ordered), None) if ordered else None
    if first is None:
        return {}
    return {name: Declared(categorical=True, order=tuple(first[name].dictionary.to_pylist())) for name in ordered}


FORMAT = Format(
    "a Parquet file",
    (".parquet", ".pq", ".parq"),
    read,
    lambda file: file.start.startswith(b"PAR1\x15") or file.suffix == ".parquet",
)
