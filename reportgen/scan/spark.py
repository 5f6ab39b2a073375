"""The same two kernel functions, on Spark's executors. Only merged results reach the driver.

Each partition is summarised with mapInArrow, and the summaries merge in two further stages. The frame is also counted,
to prove that no rows were lost.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import polars as pl
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.scan.runner import Result
from reportgen.sources.arrow_tables import from_arrow
from reportgen.sources.source import Source
from reportgen.sources.spark_frames import spark_errors

Counted = tuple[Any, int]  # a result, and the rows that went into it

_RESULTS = "part int, result binary"
_BRANCHES = 64
_POSITION_BITS = 36  # a row's position is its partition, then its place in that partition


@dataclass
class SparkRunner:
    frame: Any
    source: Source  # yields only the first rows
    options: Options

    def head(self) -> pl.DataFrame:
        return pl.concat(self.source.batches())

    def fold(
        self, step: Callable[[pl.DataFrame, int], Result], merge: Callable[[Result, Result], Result], task: str
    ) -> Result:
        options, names = self.options, list(self.source.columns)
        driver = hash_fingerprint()

        def packed(results: Iterable[Counted]) -> Iterator[pa.RecordBatch]:
            try:
                if hash_fingerprint() != driver:
                    raise InputError(
                        "Spark's executors hash values differently from the driver, so duplicates and distinct values "
                        "would be miscounted. Install the same version of Polars, for the same processor, on all."
                    )
                total: Counted | None = _merged(merge, results)
            except InputError as error:  # carried to the driver as a value, so that it stays one clear line
                total = error, 0
            if total is not None:
                yield pa.record_batch({"part": pa.array([_partition()], pa.int32()), "result": [pickle.dumps(total)]})

        def summarise(pieces: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return packed(_steps(step, pieces, _partition() << _POSITION_BITS, names, options))

        def combine(pieces: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return packed(pickle.loads(cell.as_py()) for piece in pieces for cell in piece["result"])

        with spark_errors():
            leaves = self.frame.mapInArrow(summarise, _RESULTS)
            branches = leaves.repartition(leaves["part"] % _BRANCHES).sortWithinPartitions("part")
            root = branches.mapInArrow(combine, _RESULTS).repartition(1).sortWithinPartitions("part")
            found = root.mapInArrow(combine, _RESULTS).collect()
            expected = self.frame.count()
        result, rows = pickle.loads(found[0]["result"]) if found else (step(self.head().clear(), 0), 0)
        if isinstance(result, InputError):
            raise result
        if rows != expected:  # after losing an executor, Spark can end a job as if it had succeeded
            raise InputError(
                f"Spark summarised {rows:,} of {expected:,} rows. Give the executors more memory or lower --memory, "
                "and cache a frame that changes each time it is read."
            )
        return result


def hash_fingerprint() -> tuple[int, ...]:
    """Polars promises equal hashes only within one build."""
    probe = pl.DataFrame({"number": [0.1], "text": ["a text too long to be stored inline"], "truth": [True]})
    probe = probe.with_columns(moment=pl.datetime(2024, 3, 1))
    return *probe.hash_rows(), *probe.select(pl.all().hash()).row(0)


def _partition() -> int:
    from pyspark import TaskContext

    context = TaskContext.get()
    assert context
    return context.partitionId()


def _steps(
    step: Callable[[pl.DataFrame, int], Result],
    pieces: Iterator[pa.RecordBatch],
    start: int,
    names: list[str],
    options: Options,
) -> Iterator[Counted]:
    if (first := next(pieces, None)) is None:
        return
    for batch in from_arrow("", first.schema, lambda _: chain([first], pieces), options).batches():
        batch.columns = names
        yield step(batch, start), batch.height
        start += batch.height


def _merged(merge: Callable[[Any, Any], Any], results: Iterable[Counted]) -> Counted | None:
    total = None
    for result, rows in results:
        if isinstance(result, InputError):
            raise result
        total = (result, rows) if total is None else (merge(total[0], result), total[1] + rows)
    return total
