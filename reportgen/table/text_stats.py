"""The lengths and shapes of a column's values, which tell nothing of any one value."""

import polars as pl

from reportgen.report.variables import Frequency, TextStats

_SHAPED_VALUES = 5_000


def text_stats(values: pl.DataFrame, rows: int, distinct: int) -> TextStats:
    text, counts = values["value"], values["count"].to_numpy()
    if text.dtype == pl.Float64 and (text == text.floor()).all():
        text = text.cast(pl.Int64, strict=False)
    text = text.cast(pl.String).fill_null("")
    lengths = text.str.len_chars().to_numpy()
    every = len(text) // _SHAPED_VALUES + 1
    shape = (
        pl.col("value")
        .str.head(200)
        .str.replace_all(r"\p{Lu}", "A")
        .str.replace_all(r"[\p{L}\p{M}--A]{2,}", "aa")  # runs first, as each match has its cost
        .str.replace_all(r"[\p{L}\p{M}--Aa]", "a")
        .str.replace_all(r"\p{N}", "9")
        .str.replace_all(r"[^\x20-\x7e]", "·")
        .str.head(24)
    )
    shapes = pl.DataFrame({"value": text.gather_every(every), "count": counts[::every]})
    total = int(shapes["count"].sum())
    shapes = shapes.group_by(shape).sum().sort("count", "value", descending=[True, False]).head(5)
    scale = distinct / len(text)
    return TextStats(
        min_length=int(lengths.min()),
        mean_length=float(lengths @ counts / counts.sum()),
        max_length=int(lengths.max()),
        once=round(int((counts == 1).sum()) * scale),
        shapes=[
            Frequency(value=value, count=round(count / total * rows), share=count / total)
            for value, count in shapes.iter_rows()
            if count > 1 and count >= total / 100
        ],
    )
