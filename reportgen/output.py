"""Write files whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reportgen.errors import InputError

REPORT_SUFFIXES = (".html", ".pdf", ".json")


def check_output(path: Path, inputs: Iterable[object], suffixes: tuple[str, ...] = REPORT_SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: the name must end in {' or '.join(suffixes)}.")
    if not os.path.isdir(path.parent):
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if os.path.isdir(path) or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: it is a folder, or its folder is read-only. Choose another place.")
    for source in inputs:
        if not isinstance(source, str | os.PathLike) or not os.path.exists(path):
            continue
        pattern = os.path.abspath(os.path.expanduser(source))
        if path.samefile(pattern) if os.path.exists(pattern) else path.absolute().match(pattern):
            raise InputError(f"Cannot write {path}: it is the input. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file takes its name only once it is complete."""
    partial = path.with_name(f".reportgen-{os.urandom(6).hex()}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():  # a report that was private stays so
                partial.chmod(path.stat().st_mode)
            yield file
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        partial.unlink(missing_ok=True)
