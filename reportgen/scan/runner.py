"""Run a function over every batch of a source, and merge the results."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from typing import Protocol, TypeVar

import polars as pl
from msgspec import Struct

from reportgen.progress import Progress
from reportgen.sources.source import HEAD_ROWS, Source

Key = TypeVar("Key")
Item = TypeVar("Item")
Result = TypeVar("Result")

_WIDE_COLUMNS, _WIDE_ROWS = 300, 1_000
_VERY_WIDE_COLUMNS = 2_000  # so many rows of these are a large part of the memory budget
_LONG_ROWS = 50_000
# Polars spreads each batch over all cores. More batches at once would add memory, not speed.
_AT_ONCE = min(4, os.cpu_count() or 1)


def for_each(items: dict[Key, Item], work: Callable[[Key, Item], Result], rows: int) -> dict[Key, Result]:
    """Long columns are worked on side by side. For short ones, threads would only queue for the interpreter."""
    if rows < _LONG_ROWS:
        return {key: work(key, item) for key, item in items.items()}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(items, pool.map(work, items, items.values()), strict=True))


class Runner(Protocol):
    @property
    def source(self) -> Source: ...

    def head(self) -> pl.DataFrame: ...

    def fold(
        self, step: Callable[[pl.DataFrame, int], Result], merge: Callable[[Result, Result], Result], task: str
    ) -> Result:
        """`step` gets a batch and the position of its first row."""


class LocalRunner(Struct):
    source: Source
    progress: Progress

    def head(self) -> pl.DataFrame:
        return self.source.first_rows().head(HEAD_ROWS)

    def fold(
        self, step: Callable[[pl.DataFrame, int], Result], merge: Callable[[Result, Result], Result], task: str
    ) -> Result:
        return reduce(merge, self.each(step, task))

    def each(self, step: Callable[[pl.DataFrame, int], Result], task: str) -> Iterator[Result]:
        """Results in source order. The next batch is read while earlier ones are worked on."""
        running: deque[Future[Result]] = deque()
        start = 0
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for batch in _taller(self.source.batches()):
                if batch.width > _VERY_WIDE_COLUMNS:
                    yield step(batch, start)  # what another thread allocates, this one could not reuse
                else:
                    running.append(pool.submit(step, batch, start))
                start += batch.height
                del batch
                self.progress(task, start, self.source.expected_rows)
                if len(running) > _AT_ONCE:  # one waits its turn, so that no worker waits for the reader
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


def _taller(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each column of each batch has a fixed cost, which in a wide table would outweigh its few rows."""
    held: list[pl.DataFrame] = []
    for batch in batches:
        held.append(batch)
        if batch.width < _WIDE_COLUMNS or sum(part.height for part in held) >= _WIDE_ROWS:
            del batch
            yield _emptied(held)
    if held:
        yield _emptied(held)


def _emptied(held: list[pl.DataFrame]) -> pl.DataFrame:
    joined = pl.concat(held)
    held.clear()
    return joined
