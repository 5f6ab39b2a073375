"""From whatever the user gave to a Source."""

import os
from pathlib import Path

import polars as pl

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read import frames
from reportgen.read.pandas_frames import from_pandas
from reportgen.read.source import Declared, Source


def open_source(source: object, options: Options) -> Source:
    if isinstance(source, pl.DataFrame):
        return frames.from_frame("table", source, options)
    if isinstance(source, pl.LazyFrame):
        return frames.from_lazy(source, options)
    if type(source).__module__.startswith("pandas"):
        return from_pandas(source, options)
    if hasattr(source, "__arrow_c_stream__"):
        return frames.from_arrow_stream(source, options)
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        raise InputError(f"There is no file {source!r}. Check the path.")
    path = Path(source)
    if path.suffix == ".parquet":
        return frames.from_frame(path.name, pl.read_parquet(path), options)
    frame = pl.read_csv(path, infer_schema=False)
    return frames.from_frame(path.name, frame, options, dict.fromkeys(frame.columns, Declared(untyped=True)))
