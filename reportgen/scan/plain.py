"""The fast path for text columns that hold nothing but plain numbers: a cast, in place of counting and parsing text."""

import polars as pl

_LONG_OR_PADDED = r"^[+-]?(?:0\d|\d{16,}$)|^\+\d{7,}$"


def plain_numbers(text: pl.DataFrame, *, whole_only: bool) -> pl.DataFrame:
    """Null for whatever a cast would change: 007, +4722334455, or an integer too long for a float."""
    cell = pl.all()
    numbers = text.select(cell.cast(pl.Float64, strict=False))
    # Comparisons read only the first bytes of a cell, so the pattern below rarely has to run.
    padded = cell.is_between(pl.lit("00"), pl.lit("0:")) | cell.str.starts_with("+")
    if whole_only:
        padded |= cell.str.contains(".", literal=True)
    odd_text = text.select(padded.any()).row(0)
    odd_numbers = numbers.select((cell.nan_max() >= 1e15) | (cell.min() <= -1e15)).row(0)
    odd = [key for key, *signs in zip(text.columns, odd_text, odd_numbers, strict=True) if any(signs)]
    if not odd:
        return numbers
    doubtful = cell.str.contains(_LONG_OR_PADDED + r"|(?i:nan)" + (r"|\." if whole_only else ""))
    return numbers.with_columns(text.select(odd).select(pl.when(~doubtful).then(cell.cast(pl.Float64, strict=False))))
