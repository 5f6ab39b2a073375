"""Columns of Python objects, as pandas, JSON and SQLite hold them."""

import datetime as dt
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from reportgen.sources import limits
from reportgen.sources.source import Declared

EXACT_INTEGERS = 2**53  # the largest that a float holds exactly

_CONTAINERS = (list, tuple, set, frozenset, Mapping)
_TYPED = (str, bool, int, float, dt.date, dt.time, dt.timedelta)
_ALL_OF = {int: list[int | None], str: list[str | None]}


def from_objects(cells: Sequence[Any]) -> tuple[pl.Series, Declared]:
    """Cells of one type keep it. Any mixture becomes text, which is then read like a column of a CSV file."""
    kinds = _types(cells)
    if any(hasattr(kind, "tolist") for kind in kinds):
        cells = [_builtin(cell) for cell in cells]
        kinds = _types(cells)
    if kinds == {int, float} and all(abs(cell) <= EXACT_INTEGERS for cell in cells if type(cell) is int):
        return pl.Series("cell", cells, dtype=pl.Float64), Declared()
    if not kinds or (len(kinds) == 1 and issubclass(next(iter(kinds)), _TYPED) and _one_zone(cells)):
        try:
            return pl.Series("cell", cells, dtype=None if kinds else pl.String), Declared()
        except (TypeError, ValueError, OverflowError):
            pass  # such as integers beyond 128 bits, which only text can hold
    nested = any(issubclass(kind, _CONTAINERS) for kind in kinds)
    return as_text(cells), Declared(nested=nested, untyped=not nested and kinds != {bytes})


def _types(cells: Sequence[Any]) -> set[type]:
    """msgspec confirms a type three times faster than Python lists them. But for a float it would accept an integer."""
    first = type(next((cell for cell in cells if cell is not None), None))
    if first in _ALL_OF:
        with suppress(ValueError):
            msgspec.convert(cells, _ALL_OF[first])
            return {first}
    return set(map(type, cells)) - {type(None)}


def as_text(cells: Sequence[Any]) -> pl.Series:
    return pl.Series("cell", [text_of(cell) for cell in cells], dtype=pl.String)


def text_of(cell: Any) -> str | None:
    if cell is None:
        return None
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return None if cell != cell else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return "0x" + cell.hex()
    if isinstance(cell, _CONTAINERS):
        return json_text(cell)
    text = str(cell)
    return text if text.isascii() else text.encode(errors="replace").decode()  # Polars refuses lone surrogates


def json_text(cell: Any) -> str:
    return msgspec.json.encode(_encodable(cell, 0)).decode()


def _encodable(cell: Any, depth: int) -> Any:
    if depth > limits.NESTING:
        raise limits.too_deep()
    cell = _builtin(cell)
    if isinstance(cell, Mapping):
        return {text_of(key) or "": _encodable(value, depth + 1) for key, value in cell.items()}
    if isinstance(cell, _CONTAINERS):
        items = sorted(cell, key=repr) if isinstance(cell, set | frozenset) else cell
        return [_encodable(item, depth + 1) for item in items]
    return cell if type(cell) in (bool, int, float) else text_of(cell)


def _builtin(cell: Any) -> Any:
    """numpy's scalars and arrays as Python's own. Its times would turn into bare integers."""
    if not hasattr(cell, "tolist"):
        return cell
    return str(cell) if getattr(getattr(cell, "dtype", None), "kind", None) == "M" else cell.tolist()


def _one_zone(cells: Sequence[Any]) -> bool:
    first = next(cell for cell in cells if cell is not None)
    return not isinstance(first, dt.datetime) or len({cell.tzinfo for cell in cells if cell is not None}) == 1
