"""The files of a folder or a pattern, read as one table."""

import glob
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read import frames
from reportgen.read.failures import guarded, reading
from reportgen.read.files import from_path, is_clutter, suffix_of
from reportgen.read.formats import read_file, table_suffixes
from reportgen.read.merging import MergedSchema, conform
from reportgen.read.source import Declared, Source

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_MOST_NOTES = 12


def open_file(path: Path, options: Options, cleanup: ExitStack) -> Source:
    with reading(path.name):
        source = read_file(from_path(path, cleanup), options)
    cleanup.callback(source.close)
    return guarded(source)


def open_folder(folder: Path, options: Options, cleanup: ExitStack) -> Source:
    name = folder.resolve().name
    if (folder / "_delta_log").is_dir():
        raise InputError(f"{name} is a Delta table, whose files include deleted rows. Export it to Parquet first.")
    paths = [path for path in folder.rglob("*") if path.is_file() and not is_clutter(path.relative_to(folder).parts)]
    sizes: Counter[str] = Counter()
    for path in paths:
        sizes[suffix_of(path.name)] += path.stat().st_size
    suffixes = [suffix for suffix, _ in sizes.most_common() if suffix in table_suffixes()] or list({""} & set(sizes))
    if not suffixes:
        raise InputError(f"There are no tables in the folder {name!r}. Give a file, or a pattern such as 'data/*.log'.")
    chosen = [path for path in paths if suffix_of(path.name) == suffixes[0]]
    source = _open_all(name, folder, chosen, options, cleanup)
    if others := [path.name for path in sorted(paths) if suffix_of(path.name) in suffixes[1:]]:
        source.notes.insert(0, f"Files of other formats in the folder were left out: {wording.names(others)}.")
    return source


def open_pattern(pattern: str, options: Options, cleanup: ExitStack) -> Source:
    root = next((parent for parent in Path(pattern).parents if not glob.has_magic(str(parent))), Path())
    matches = [Path(match) for match in glob.glob(pattern, recursive=True)]
    paths = [path for path in matches if path.is_file() and not is_clutter(path.relative_to(root).parts)]
    if not paths:
        raise InputError(f"No file matches {pattern!r}. Check the path.")
    return _open_all(root.resolve().name or "table", root, paths, options, cleanup)


def _open_all(name: str, root: Path, paths: list[Path], options: Options, cleanup: ExitStack) -> Source:
    # Spark writes an empty file for an empty partition.
    paths = sorted(path for path in paths if path.stat().st_size) or paths[:1]
    parts = [open_file(path, options, cleanup) for path in paths]
    keys = [_partition(path.relative_to(root), part) for path, part in zip(paths, parts, strict=True)]
    schema, first = MergedSchema(), set(parts[0].columns)
    for part, values in zip(parts, keys, strict=True):
        if 2 * len(first & set(part.columns)) < max(len(first), len(part.columns)):
            raise InputError(
                f"{parts[0].name} and {part.name} have different columns, so they are not one table. "
                "Give one file, or a pattern that matches only the parts of one table."
            )
        top = part.head() if part.head else next(part.batches())
        schema.add(_with_keys(top, values), part.columns | dict.fromkeys(values, Declared(untyped=True)))
    types, columns = schema.settle()

    def pieces() -> Iterator[pl.DataFrame]:
        wanted = {column: dtype for column, dtype in types.items() if column in (source.wanted or types)}
        for part, values in zip(parts, keys, strict=True):
            part.wanted = source.wanted
            for batch in part.batches():
                yield from conform(_with_keys(batch, values), wanted, options)
        source.notes += [note for note in _notes(parts) if note not in source.notes]

    source = Source(name, columns, lambda: frames.regroup(pieces(), options))
    source.expected_rows = sum(part.expected_rows or 0 for part in parts) or None
    source.decimal_comma = all(part.decimal_comma for part in parts)
    source.notes.append(f"Read {wording.plural(len(parts), 'file')} as one table, in the order of their names.")
    held = Counter(column for part, values in zip(parts, keys, strict=True) for column in (*part.columns, *values))
    if uneven := [column for column in columns if held[column] < len(parts)]:
        source.notes.append(f"Some files lack {wording.names(uneven)}, which count as missing there.")
    return source


def _partition(path: Path, part: Source) -> dict[str, str | None]:
    """Folders named like year=2024 hold a column's value."""
    pairs = [map(unquote, folder.split("=", 1)) for folder in path.parts[:-1] if "=" in folder[1:]]
    return {key: None if value == _NULL_PARTITION else value for key, value in pairs if key not in part.columns}


def _with_keys(batch: pl.DataFrame, values: dict[str, str | None]) -> pl.DataFrame:
    repeated = [pl.repeat(value, batch.height, dtype=pl.String, eager=True).alias(key) for key, value in values.items()]
    return batch.hstack(repeated)


def _notes(parts: list[Source]) -> list[str]:
    files: dict[str, list[str]] = {}
    for part in parts:
        for note in part.notes:
            files.setdefault(note, []).append(part.name)
    notes = [
        f"{'Each file' if len(names) == len(parts) else wording.names(names, 2)}: {note}" if len(parts) > 1 else note
        for note, names in files.items()
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"Profile single files to see {wording.plural(len(notes) - _MOST_NOTES, 'more note')}."]
    return notes
