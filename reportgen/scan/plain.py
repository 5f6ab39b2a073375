"""The fast path for text that holds only plain numbers or ISO timestamps: a cast, with no counting of the text."""

import re

import polars as pl

NUMBERS, WHOLE_NUMBERS = "numbers", "whole numbers"

_LONG_OR_PADDED = r"^[+-]?(?:0\d|\d{16,}$)|^\+\d{7,}$"
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?(Z?)")


def timestamp_format(first_cells: pl.Series) -> str | None:
    match = _TIMESTAMP.fullmatch(next((cell for cell in first_cells.head(20) if cell), ""))
    return match and f"%Y-%m-%d{match[1]}%H:%M:%S{'%.f' if match[2] else ''}{match[3]}"


def cast_plain(text: pl.DataFrame, form: str) -> pl.DataFrame:
    """`form` is NUMBERS, WHOLE_NUMBERS or a timestamp format. Cells of any other form become null."""
    if form in (NUMBERS, WHOLE_NUMBERS):
        return _numbers(text, whole_only=form == WHOLE_NUMBERS)
    moments = pl.all().str.to_datetime(form, time_unit="us", strict=False, cache=False)
    return text.select(pl.when(pl.all().str.len_bytes() >= 19).then(moments.dt.replace_time_zone(None)).name.keep())


def _numbers(text: pl.DataFrame, *, whole_only: bool) -> pl.DataFrame:
    """Null for whatever a cast would change: 007, +4722334455, or an integer too long for a float."""
    cell = pl.all()
    numbers = text.select(cell.cast(pl.Float64, strict=False))
    # These signs are far cheaper than the pattern below, which then rarely has to run.
    sizes = zip(numbers.select(cell.nan_max()).row(0), numbers.select(cell.min()).row(0), strict=True)
    signs = []
    for key, (most, least) in zip(text.columns, sizes, strict=True):
        sign = pl.col(key).is_between(pl.lit("00"), pl.lit("0:"))
        if most is not None and not -1e15 < least <= most < 1e15:
            sign = pl.lit(True).alias(key)
        elif most is not None and most >= 1e6:
            sign |= pl.col(key).str.starts_with("+")
        signs.append((sign | pl.col(key).str.contains(".", literal=True) if whole_only else sign).any())
    odd = [key for key, is_odd in zip(text.columns, text.select(signs).row(0), strict=True) if is_odd]
    if not odd:
        return numbers
    doubtful = cell.str.contains(_LONG_OR_PADDED + r"|(?i:nan)" + (r"|\." if whole_only else ""))
    return numbers.with_columns(text.select(odd).select(pl.when(~doubtful).then(cell.cast(pl.Float64, strict=False))))
