"""Summary tables that leave a label blank to mean "all", as SQL's ROLLUP and many statistical offices do."""

from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.structure.keys import MOST_BROKEN
from reportgen.structure.pooling import is_bare_value
from reportgen.structure.timeline import time_columns
from reportgen.table.caching import once_per_table
from reportgen.table.cell_forms import legibility
from reportgen.table.column import Column
from reportgen.table.table import Table

_MOST_MEASURES, _MOST_LABELS = 8, 30  # columns
_GLANCE = 20  # periods
_FEWEST_GROUPS = 3
_FEWEST_PARTS = 20  # for a single total to equal their sum by more than chance
_CLOSE = 0.01  # of a total, which rounding may leave unexplained
_MOSTLY, _OFTEN = 0.8, 0.5  # of the groups

_How = Literal["sum", "among"]


class Margins(NamedTuple):
    key: list[Column]  # tells the rows apart, with a blank as one more label
    columns: list[Column]  # of the key: those whose blank means "all"
    summing: list[Column]  # of those; in the others a blank row lies among its parts, as an overall rate does


@once_per_table
def margins(table: Table) -> Margins | None:
    """A blank may also mean "unknown", but then its figure has nothing to do with those of the labelled rows."""
    times = time_columns(table)
    measures = [c for c in table.numeric if c not in times and not c.meaning.is_position]
    labels = [c for c in table.columns.values() if c not in (*times, *measures) and c.distinct + bool(c.missing) > 1]
    if not 0 < len(measures) <= _MOST_MEASURES or len(labels) > _MOST_LABELS or not table.stored:
        return None
    if not any(c.missing and c.distinct > 1 for c in labels) or any(c.distinct == table.stored_rows for c in labels):
        return None
    if table.duplicates[0] > MOST_BROKEN * table.stored_rows:
        return None
    rows = table.stored.frame
    some = _some_periods(rows, times, labels) if times and not table.sample.complete else rows
    if 2 * some.height < rows.height and not _among(some, times, labels, measures):
        return None
    return _among(rows, times, labels, measures)


def _some_periods(rows: pl.DataFrame, times: list[Column], labels: list[Column]) -> pl.DataFrame:
    """A total and its parts share their time, so a few whole periods show whether the rest are worth a look."""
    periods = rows.select(column.key for column in times).hash_rows()
    has_blank = rows.select(pl.any_horizontal(column.expr.is_null() for column in labels)).to_series()
    gappy = periods.filter(has_blank).unique(maintain_order=True)
    return rows.filter(periods.is_in(gappy.gather_every(len(gappy) // _GLANCE + 1).implode()))


def _among(rows: pl.DataFrame, times: list[Column], labels: list[Column], measures: list[Column]) -> Margins | None:
    if not (key := _key(rows, times, labels)):
        return None
    gappy = [column for column in key if column.missing and column.distinct > 1 and column not in times]
    hows = {column: how for column in gappy if (how := _compared(rows, [column], key, measures))}
    is_repeated = len(hows) > 1
    if not hows and len(gappy) > 1 and (how := _compared(rows, gappy, key, measures)):  # grand totals alone
        hows = dict.fromkeys(gappy, how)
    summing = [column for column, how in hows.items() if how == "sum"]
    # An unknown group may happen to lie in the middle, but hardly twice, or in a table of one statistic.
    if summing or is_repeated or (hows and any(map(is_bare_value, measures))):
        return Margins(key, [*hows], summing)
    return None


def _key(rows: pl.DataFrame, times: list[Column], labels: list[Column]) -> list[Column]:
    """Less the codes and notes that follow from the other labels."""
    key = {column: rows[column.key].hash(seed).to_numpy() for seed, column in enumerate([*times, *labels])}
    together = np.add.reduce([*key.values()])
    if (cells := pl.Series(together).n_unique()) < (1 - MOST_BROKEN) * rows.height:
        return []
    for spare in sorted(labels, key=lambda column: (legibility(column) > 0, -labels.index(column))):
        if pl.Series(rest := together - key[spare]).n_unique() == cells:
            together = rest
            del key[spare]
    return [*key]


def _compared(rows: pl.DataFrame, blank: list[Column], key: list[Column], measures: list[Column]) -> _How | None:
    """How a blank row's figure relates to those of the rows that differ from it only by having a label."""
    is_blank = pl.all_horizontal(column.expr.is_null() for column in blank)
    others = [column.expr for column in key if column not in blank] or [pl.lit(0)]
    whole, low, high, mean = map(pl.col, ("whole", "low", "high", "mean"))
    is_sum = (whole - pl.col("sum")).abs() <= _CLOSE * whole.abs()
    # Among parts of very unlike sizes, any figure would seem to fit.
    is_among = whole.is_between(low, high) & pl.col("spread").is_between((whole - mean).abs(), mean.abs())
    seems_overall, is_a_part = False, False
    for measure in measures:
        parts = measure.expr.filter(~is_blank)
        split = rows.group_by(others).agg(
            whole=measure.expr.filter(is_blank).max(),
            parts=(parts != 0).sum(),
            sum=parts.sum(),
            low=parts.min(),
            high=parts.max(),
            mean=parts.mean(),
            spread=parts.std(),
        )
        split = split.filter(pl.col("parts") > 1)
        groups = split.drop_nulls("whole")
        sums, fitting, smaller = groups.select(
            sums=is_sum.sum(), fitting=(is_sum | is_among).sum(), smaller=(whole < high).sum()
        ).row(0)
        enough = _MOSTLY * groups.height
        if sums >= enough and (groups.height >= _FEWEST_GROUPS or groups["parts"].sum() >= _FEWEST_PARTS):
            return "sum"
        if measure.meaning.additive or (measure.is_whole and not is_bare_value(measure)):  # as counts are
            is_a_part |= smaller > groups.height / 2
        elif groups.height >= max(_FEWEST_GROUPS, _OFTEN * split.height):  # unlike labels lost here and there
            seems_overall |= fitting >= enough
    return "among" if seems_overall and not is_a_part else None
