"""Scanned tables wait here until all have been read, since privacy is settled between them before any is analysed."""

import ctypes
import gc
import sys
from collections.abc import Callable, Collection

from reportgen.table.table import Table

_MOST_HELD = 200  # each may hold files open
_COPIES = 3  # beside its rows: their sample, and the reader's own copy where the source cannot be read twice
_M_TRIM_THRESHOLD = -1


class Shelf:
    """A table that does not fit is read again when it is next needed. The one read last stays, as streams must."""

    def __init__(self, read: Callable[[str], Table], room: int, streams: Collection[str]) -> None:
        self._read, self._room, self._streams = read, room, streams
        self._held: dict[str, Table] = {}
        self._extra: str | None = None

    def get(self, name: str) -> Table:
        if name not in self._held:
            if self._extra is not None:
                self.release(self._extra)
            table = self._held[name] = self._read(name)
            size = _size(table)
            if name in self._streams or (size <= self._room and len(self._held) <= _MOST_HELD):
                self._room -= size
            else:
                self._extra = name
        return self._held[name]

    def release(self, name: str) -> None:
        if name in self._held:
            self._held.pop(name)._scan.runner.source.close()
        if name == self._extra:
            self._extra = None
            _give_back_memory()

    def close(self) -> None:
        for name in list(self._held):
            self.release(name)


def _give_back_memory() -> None:
    """A table refers to itself, and glibc keeps what threads have freed. Either would add up, table after table."""
    gc.collect()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 20)  # malloc_trim alone leaves the end of each thread's heap
        libc.malloc_trim(0)


def _size(table: Table) -> int:
    summary = table._scan.summary
    rows = table.budget if summary.kept is None else sum(int(batch.estimated_size()) for batch in summary.kept)
    return _COPIES * rows + 2 * sum(tally.bytes for tally in summary.tallies.values())
