"""The kernel. `summarise` and `merge` are all that runs over the rows, on one machine or on a cluster."""

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.scan.plan import Cells, Plan
from reportgen.scan.sampling import ROW, WEIGHT, contenders, lowest_per_class
from reportgen.scan.tally import Tally, count_values, fitted
from reportgen.stats.moments import CoMoments

CELLS, LEFTOVERS, VALUES, ROWS, RULES = "cells", "leftovers", "values", "rows", "rules"
HASHES, PATTERNS = (ROWS, "hashes"), (ROWS, "patterns")


class Summary(Struct):
    batches: int
    read_rows: int
    stored_rows: int  # after the filter
    rows: int  # and with weights
    missing: np.ndarray  # for each column shown
    repeats: int  # rows that repeat another of their own batch; HASHES holds each row once for each batch
    tallies: dict[tuple[str, str], Tally]
    comoments: CoMoments
    sample: pl.DataFrame
    class_sample: pl.DataFrame | None
    ends: pl.DataFrame  # the first and last rows, where they are to be shown
    kept: list[pl.DataFrame] | None  # all rows, while they fit


def summarise(plan: Plan, batch: pl.DataFrame, start: int) -> Summary:
    cells = Cells()
    rows = plan.rows(batch, start, cells)
    weights = rows[WEIGHT] if plan.options.weight else None
    shown = rows.select(plan.shown)
    tallies = {(CELLS, key): tally for key, tally in cells.counts.items()}
    tallies |= {(LEFTOVERS, key): tally for key, tally in cells.leftovers.items()}
    if plan.reweighs:
        tallies |= {(VALUES, column.name): Tally.of(column, weights) for column in shown}
    tallies |= {(RULES, rule.key): rule.tally(rows[rule.key]) for rule in plan.rules if not rule.absent}
    hashes = count_values(rows.select(plan.row_keys).hash_rows()).with_columns(count=pl.lit(1, pl.Int64))
    tallies[HASHES] = Tally.holding(hashes, is_added_up=True)
    patterns, missing = missing_patterns(shown, weights)
    tallies[PATTERNS] = Tally.holding(patterns)
    target = plan.options.target
    return Summary(
        batches=1,
        read_rows=batch.height,
        stored_rows=rows.height,
        rows=rows.height if weights is None else int(weights.sum()),
        missing=missing,
        repeats=rows.height - hashes.height,
        tallies=tallies,
        comoments=CoMoments.of(
            [rows[key].to_numpy() for key in plan.paired], None if weights is None else weights.to_numpy()
        ),
        sample=contenders(rows, plan.sample_size, start if plan.local and not plan.reweighs else 0),
        class_sample=lowest_per_class(rows, plan.keys[target]) if target else None,
        ends=_ends(rows, plan.options.sample_rows),
        kept=[rows] if plan.local else None,
    )


def merge(plan: Plan, left: Summary, right: Summary) -> Summary:
    tallies = left.tallies | right.tallies
    for name in left.tallies.keys() & right.tallies.keys():
        tallies[name] = left.tallies[name].merge(right.tallies[name])
    tallies = fitted(tallies, plan.budget)
    class_sample = None
    if plan.options.target and left.class_sample is not None and right.class_sample is not None:
        class_sample = lowest_per_class(
            pl.concat([left.class_sample, right.class_sample]), plan.keys[plan.options.target]
        )
    sample = pl.concat([left.sample, right.sample])
    kept = None if left.kept is None or right.kept is None else left.kept + right.kept
    if kept and sum(rows.estimated_size() for rows in kept) > plan.budget // 2:
        kept = None
    return Summary(
        batches=left.batches + right.batches,
        read_rows=left.read_rows + right.read_rows,
        stored_rows=left.stored_rows + right.stored_rows,
        rows=left.rows + right.rows,
        missing=left.missing + right.missing,
        repeats=left.repeats + right.repeats,
        tallies=tallies,
        comoments=left.comoments.merge(right.comoments),
        sample=contenders(sample, plan.sample_size, 0),
        class_sample=class_sample,
        ends=_ends(pl.concat([left.ends, right.ends]).sort(ROW), plan.options.sample_rows),
        kept=kept,
    )


def missing_patterns(rows: pl.DataFrame, weights: pl.Series | None = None) -> tuple[pl.DataFrame, np.ndarray]:
    """Count the rows by which columns they lack (one bit a column), and the missing cells of each column."""
    lacking = [position for position, column in enumerate(rows) if column.has_nulls()]
    count = pl.lit(1, pl.Int64) if weights is None else weights
    flags = rows.select(*(pl.nth(position).is_null() for position in lacking), pl.repeat(False, pl.len()).alias("_"))
    grouped = flags.with_columns(count=count).group_by(flags.columns).sum()
    bits = np.zeros((grouped.height, rows.width), bool)
    bits[:, lacking] = grouped.drop("_", "count").to_numpy() if lacking else False
    packed = pl.Series("value", [row.tobytes() for row in np.packbits(bits, axis=1)], pl.Binary)
    missing = np.zeros(rows.width, np.int64)
    missing[lacking] = grouped["count"].to_numpy() @ bits[:, lacking]
    return pl.DataFrame([packed, grouped["count"]]), missing


def _ends(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    return rows if rows.height <= 2 * count else rows[[*range(count), *range(rows.height - count, rows.height)]]
