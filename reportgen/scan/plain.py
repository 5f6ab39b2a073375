"""The fast path for text that holds only plain numbers or ISO timestamps: a cast, with no counting of the text."""

import math
import re
from functools import partial
from typing import cast

import polars as pl

from reportgen.parse.spellings import retry

NUMBERS, WHOLE_NUMBERS = "numbers", "whole numbers"

_GLANCE = 20  # cells
_MANY = 10_000  # fewer cells are cast sooner than they are glanced at
_LONG_OR_PADDED = r"^[+-]?(?:0\d|\d{16,}$)|^\+\d{7,}$"
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?(Z?)")


def timestamp_format(first_cells: pl.Series) -> str | None:
    match = _TIMESTAMP.fullmatch(next((cell for cell in first_cells.head(_GLANCE) if cell), ""))
    return match and f"%Y-%m-%d{match[1]}%H:%M:%S{'%.f' if match[2] else ''}{match[3]}"


def cast_plain(text: pl.Series, form: str) -> pl.Series:
    """`form` is NUMBERS, WHOLE_NUMBERS or a timestamp format. Cells of any other form become null."""
    if form in (NUMBERS, WHOLE_NUMBERS):
        return _numbers(text, whole_only=form == WHOLE_NUMBERS)
    repeats = text.head(_GLANCE).n_unique() < _GLANCE / 2
    moments = text.str.to_datetime(form, time_unit="us", strict=False, cache=repeats).dt.replace_time_zone(None)
    is_short = text.str.len_bytes() < 19
    return moments.set(is_short.fill_null(False), None) if is_short.any() else moments


def _numbers(text: pl.Series, *, whole_only: bool) -> pl.Series:
    """Null for whatever a cast would change: 007, +4722334455, or an integer too long for a float."""
    numbers = _floats(text)
    if not _may_mislead(text, numbers) and not (whole_only and text.str.contains(".", literal=True).any()):
        return numbers
    doubtful = text.str.contains(_LONG_OR_PADDED + r"|(?i:nan)" + (r"|\." if whole_only else ""))
    return numbers.set(doubtful.fill_null(False), None)


def _floats(text: pl.Series) -> pl.Series:
    """Integers have a faster parser."""
    as_floats = partial(pl.Series.cast, dtype=pl.Float64, strict=False)
    if len(text) < _MANY or not all(cell is None or cell.isdigit() for cell in text.head(_GLANCE)):
        return as_floats(text)
    return retry(as_floats(text.cast(pl.Int32, strict=False)), text, as_floats)


def _may_mislead(text: pl.Series, numbers: pl.Series) -> bool:
    """These signs are far cheaper than the pattern, which then rarely has to run."""
    if numbers.null_count() == len(numbers):
        return False
    least, most = cast(float, numbers.min()), cast(float, numbers.max())
    if not -1e15 < least <= most < 1e15 or math.isnan(numbers.sum()):
        return True
    if most >= 1e6 and text.str.starts_with("+").any():
        return True
    below_one = text <= "0:"  # in the order of text
    return below_one.any() and (below_one & (text >= "00")).any()
