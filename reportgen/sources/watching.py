"""Noticing that files change while they are read, which would give a report of neither version."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import polars as pl

from reportgen import wording
from reportgen.errors import InputError
from reportgen.sources.source import Source

Stamp = tuple[int, int, int] | None

_stamps: ContextVar[dict[Path, Stamp] | None] = ContextVar("stamps", default=None)


def watch(path: Path) -> None:
    """Call this before the first byte is read."""
    if (stamps := _stamps.get()) is not None:
        stamps.setdefault(path, _stamp(path))


@contextmanager
def files_read() -> Iterator[dict[Path, Stamp]]:
    """Gathers the files that are opened meanwhile. They also count for any gathering around this one."""
    outer = _stamps.get()
    stamps: dict[Path, Stamp] = {}
    token = _stamps.set(stamps)
    try:
        yield stamps
    finally:
        _stamps.reset(token)
        if outer is not None:
            outer |= stamps


def open_unchanging(open_it: Callable[[], Source]) -> Source:
    """The source, which fails once any file that went into opening it has changed."""

    @contextmanager
    def watching() -> Iterator[None]:
        try:
            yield
        except InputError:  # half a new file looks damaged
            _check(stamps)
            raise
        _check(stamps)

    def watched_batches() -> Iterator[pl.DataFrame]:
        with watching():
            yield from batches()

    with files_read() as stamps, watching():
        source = open_it()
    batches, source.batches = source.batches, watched_batches
    source.head = source.head and watching()(source.head)
    return source


def _is_database(path: Path) -> bool:
    """SQLite gives one consistent answer while others write."""
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _check(stamps: dict[Path, Stamp]) -> None:
    for path, stamp in stamps.items():
        if _stamp(path) != stamp and not _is_database(path):
            raise InputError(
                f"{wording.visible(path.name)} changed while it was being read. "
                "Run again once it is complete, or profile a copy."
            ) from None
