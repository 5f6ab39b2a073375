"""Sampling weights. The scan and the rules see each respondent once; one further pass adds up what they weigh."""

import operator
from functools import cached_property, partial

import numpy as np
import polars as pl
from msgspec import Struct

from reportgen.errors import InputError
from reportgen.scan.sampling import SAMPLING_WEIGHT
from reportgen.scan.tally import positions
from reportgen.stats.moments import CoMoments, PowerSums
from reportgen.stats.weights import kish
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_UNIT = 2.0**30  # the mean weight, for co-moments, which take a sum of weights below 1 for no rows


class WeightTotals(Struct, frozen=True):
    sum: float
    squares: float
    fractional: int  # rows whose weight is no whole number
    weightless: int

    @property
    def effective_rows(self) -> float:
        return kish(self.sum, self.squares)


class ColumnWeights(Struct, eq=False, dict=True):
    """The weights, and their squares, added up for each of a column's values in the order of `Column.counts`."""

    values: pl.Series
    sums: np.ndarray
    squares: np.ndarray
    powers: PowerSums | None  # where `values` are only marks, which would blur the mean

    def merge(self, other: "ColumnWeights") -> "ColumnWeights":
        powers = self.powers and other.powers and self.powers.merge(other.powers)
        return ColumnWeights(self.values, self.sums + other.sums, self.squares + other.squares, powers)

    @cached_property
    def effective_rows(self) -> float:
        return kish(self.sums.sum(), self.squares.sum())

    @cached_property
    def is_finite(self) -> np.ndarray:
        return self.values.is_finite().to_numpy() if self.values.dtype == pl.Float64 else np.ones(len(self.sums), bool)

    def at(self, values: pl.Series) -> np.ndarray:
        """The sums for some of its values, such as its levels."""
        return self.sums[positions(values, self.values)]


class Weighting(Struct, frozen=True):
    columns: dict[str, ColumnWeights]  # by key, of the public columns that have values
    comoments: CoMoments  # of `Table.pairs.numeric`

    def merge(self, other: "Weighting") -> "Weighting":
        columns = {key: weights.merge(other.columns[key]) for key, weights in self.columns.items()}
        return Weighting(columns, self.comoments.merge(other.comoments))


@once_per_table
def weight_totals(table: Table) -> WeightTotals:
    total, squares, fractional, weightless = table.fold(_totals, operator.add, ()).tolist()
    if not 0 < squares < np.inf:
        raise InputError(
            f"--weight: the values of {table.sampling_weight!r} are all zero, or too extreme to add up. "
            "Choose another column, or rescale it with --derive."
        )
    return WeightTotals(total, squares, int(fractional), int(weightless))


def _totals(rows: pl.DataFrame) -> np.ndarray:
    weights = rows[SAMPLING_WEIGHT].to_numpy()
    with np.errstate(over="ignore"):
        return np.array([weights.sum(), weights @ weights, np.count_nonzero(weights % 1), np.sum(weights == 0)])


@once_per_table
def weighting(table: Table) -> Weighting:
    """Call this only once `table.measures` is settled."""
    columns = [column for column in table.columns.values() if column.count and not column.private]
    columns = [column for column in columns if not column.recounted or column.dtype != pl.String]  # no marks for labels
    plans = {c.key: (c.counts["value"], c.recounted.sums if c.recounted else None) for c in columns}
    scale = _UNIT * table.rows / weight_totals(table).sum
    step = partial(_weigh, plans, [column.key for column in table.pairs.numeric], scale)
    return table.fold(step, Weighting.merge, columns)


def column_weights(table: Table, column: Column) -> ColumnWeights | None:
    """None without sampling weights, and where no respondent with a weight has a value."""
    weights = weighting(table).columns.get(column.key) if table.sampling_weight else None
    return weights if weights and weights.sums.any() else None


def _weigh(
    plans: dict[str, tuple[pl.Series, PowerSums | None]], paired: list[str], scale: float, rows: pl.DataFrame
) -> Weighting:
    weights = rows[SAMPLING_WEIGHT].to_numpy()
    columns = {key: _by_value(rows[key], weights, *plan) for key, plan in plans.items()}
    return Weighting(columns, CoMoments.of([rows[key].to_numpy() for key in paired], weights * scale))


def _by_value(cells: pl.Series, weights: np.ndarray, values: pl.Series, about: PowerSums | None) -> ColumnWeights:
    weights, cells = weights[cells.is_not_null().to_numpy()], cells.drop_nulls()
    places = np.minimum(positions(cells, values), len(values) - 1).astype(np.int64)
    places -= (values.gather(places) != cells).to_numpy() & (places > 0)  # between two marks, the lower stands in
    powers = None
    if about:
        finite = cells.is_finite().to_numpy()
        powers = PowerSums.of(cells.to_numpy()[finite], weights[finite], about)
    sums, squares = (np.bincount(places, each, len(values)) for each in (weights, weights**2))
    return ColumnWeights(values, sums, squares, powers)
