"""The same two kernel functions, on Spark's executors. Only merged results reach the driver."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import polars as pl
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read.arrow_tables import from_arrow
from reportgen.read.source import Source
from reportgen.read.spark_frames import spark_errors
from reportgen.scan.runner import Result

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

        def combined(part: int, results: Iterable[Any]) -> Iterator[pa.RecordBatch]:
            try:
                result: object = _merged(merge, results)
            except InputError as error:  # carried to the driver as a value, so that it stays one clear line
                result = error
            if result is not None:
                yield pa.record_batch({"part": pa.array([part], pa.int32()), "result": [pickle.dumps(result)]})

        def summarise(pieces: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            part = _partition()
            return combined(part, _steps(step, pieces, part << _POSITION_BITS, names, options))

        def combine(pieces: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return combined(_partition(), (pickle.loads(cell.as_py()) for piece in pieces for cell in piece["result"]))

        with spark_errors():
            leaves = self.frame.mapInArrow(summarise, _RESULTS)
            branches = leaves.repartition(leaves["part"] % _BRANCHES).sortWithinPartitions("part")
            root = branches.mapInArrow(combine, _RESULTS).repartition(1).sortWithinPartitions("part")
            found = root.mapInArrow(combine, _RESULTS).collect()
        result = pickle.loads(found[0]["result"]) if found else step(self.head().clear(), 0)
        if isinstance(result, InputError):
            raise result
        return result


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
) -> Iterator[Result]:
    if (first := next(pieces, None)) is None:
        return
    for batch in from_arrow("", first.schema, lambda _: chain([first], pieces), options).batches():
        batch.columns = names
        yield step(batch, start)
        start += batch.height


def _merged(merge: Callable[[Result, Result], Result], results: Iterable[Result | InputError]) -> Result | None:
    total = None
    for result in results:
        if isinstance(result, InputError):
            raise result
        total = result if total is None else merge(total, result)
    return total
