"""One seeded uniform sample: every row draws a ticket, and the lowest tickets are kept."""

import numpy as np
import polars as pl

TICKET = "ticket"
ROW = "row"  # position in the source, from 0
WEIGHT = "weight"  # how often a row occurs
SAMPLING_WEIGHT = "sampling_weight"  # which repeats no row
UNREAD = "unread"  # a hash of the row's unreadable cells, in which it may differ from another

MOST_CLASSES = 50
ROWS_PER_RARE_CLASS = 1_000


def sample_size(columns: int) -> int:
    return int(np.clip(2_500_000 // max(columns, 1), 1_000, 20_000))


def tickets(seed: int, start: int, rows: int) -> np.ndarray:
    """A row's ticket depends on its position alone, so any split into batches gives the same sample."""
    return np.random.Generator(np.random.PCG64(seed).advance(start)).random(rows)


def lowest(rows: pl.DataFrame, size: int) -> pl.DataFrame:
    if rows.height <= size:
        return rows
    return rows[np.sort(np.argpartition(rows[TICKET].to_numpy(), size)[:size])]


def contenders(rows: pl.DataFrame, size: int, rows_before: int) -> pl.DataFrame:
    """The earlier rows hold `size` tickets below about size / rows_before, so much higher ones cannot win."""
    if rows_before > 2 * size:
        rows = rows[np.flatnonzero(rows[TICKET].to_numpy() < 1.5 * size / rows_before)]
    return lowest(rows, size) if rows.height > 1.5 * size else rows  # a few too many are not worth a copy


def lowest_per_class(rows: pl.DataFrame, target: str) -> pl.DataFrame | None:
    """None where the target has too many values to be a class."""
    if rows[target].n_unique() > MOST_CLASSES:
        return None
    return rows.filter(pl.col(TICKET).rank("ordinal").over(target) <= ROWS_PER_RARE_CLASS)


def expand(sample: pl.DataFrame, stored_rows: int, size: int, seed: int) -> pl.DataFrame:
    """Turn weighted rows into a sample of the table in which each row occurs as often as its weight says."""
    weights = sample[WEIGHT].to_numpy()
    if stored_rows > sample.height:  # priority sampling: a light row that was drawn stands for those that were not
        weights = np.maximum(weights, 1 / sample[TICKET].to_numpy().max())
    elif weights.sum() <= size:
        return sample[np.repeat(np.arange(sample.height), weights)]
    ends = np.cumsum(weights, dtype=float)
    evenly = (np.arange(size) + np.random.default_rng(seed).random()) * ends[-1] / size
    return sample[np.searchsorted(ends, evenly)]
