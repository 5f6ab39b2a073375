"""Each variable's statistics under sampling weights. Its counts of rows stay counts of respondents.

The sum is that of weight times value, and the mode is the value with the most weight. Outliers are the respondents
beyond the fences of the weighted quartiles.
"""

import math

import numpy as np
from msgspec.structs import replace

from reportgen import wording
from reportgen.report.charts import Histogram
from reportgen.report.profile import Weights
from reportgen.report.saved import as_saved
from reportgen.report.variables import NumberStats, TimeStats, Variable
from reportgen.stats.bins import bin_counts
from reportgen.stats.moments import PowerSums
from reportgen.stats.summaries import box_plot, number_stats, shape
from reportgen.stats.weights import apportioned, fine_counts, kish
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.table.variables import time_stats
from reportgen.table.weighting import ColumnWeights, column_weights, weight_totals


def weights_used(table: Table) -> Weights | None:
    if not table.sampling_weight:
        return None
    totals = weight_totals(table)
    return Weights(column=table.sampling_weight, sum=totals.sum, effective_rows=totals.effective_rows)


def weighted_variables(table: Table) -> list[Variable]:
    """`table.variables` stays unweighted, as the rules compare it with what they count."""
    variables = dict(table.variables)
    for name, column in table.columns.items() if table.sampling_weight else ():
        with table.journal.attempt(f"The weighted statistics of {wording.quoted(name)}"), np.errstate(all="ignore"):
            if (weights := column_weights(table, column)) and weights.sums[weights.is_finite].any():
                variables[name] = as_saved(_weighted(variables[name], column, weights))
            elif column.count and not column.private:
                table.journal.limit(
                    f"{wording.quoted(name)} is unweighted: its labels are too many, or have no weight."
                )
    return list(variables.values())


def level_shares(column: Column, weights: ColumnWeights) -> dict[str, float]:
    shares = weights.at(column.levels["value"]) / weights.sums.sum()
    return dict(zip(column.labels(), shares.tolist(), strict=True))


def _weighted(plain: Variable, column: Column, weights: ColumnWeights) -> Variable:
    variable = replace(plain, effective_count=weights.effective_rows)
    counts = fine_counts(weights.sums[weights.is_finite])
    if isinstance(plain.stats, NumberStats):
        variable.stats = _number_stats(plain.stats, column, weights, counts)
    elif isinstance(plain.stats, TimeStats):
        variable.stats = time_stats(column, counts)
    if plain.outliers:
        box, variable.outliers = box_plot(column.values, column.weights, counts)
        variable.box = box if plain.box else None
    if plain.histogram:
        variable.histogram = _histogram(plain.histogram, column.values, counts)
    if plain.frequencies:
        shares = level_shares(column, weights)
        variable.frequencies = [replace(level, share=shares[level.value]) for level in plain.frequencies]
        variable.more_frequencies = [replace(level, share=shares[level.value]) for level in plain.more_frequencies]
    if plain.other:
        variable.other = replace(plain.other, share=max(1 - sum(level.share for level in variable.frequencies), 0))
    return variable


def _number_stats(plain: NumberStats, column: Column, weights: ColumnWeights, counts: np.ndarray) -> NumberStats:
    sums, squares = weights.sums[weights.is_finite], weights.squares[weights.is_finite]
    powers = weights.powers or PowerSums.of(column.values, sums * plain.count / sums.sum())
    # With weights that add up to the respondents, the variance has their n - 1, as in R's survey package.
    mean, std, skewness, kurtosis = shape(
        PowerSums(powers.centre, powers.scale, powers.sums / powers.sums[0] * plain.count)
    )
    stats = number_stats(column.values, counts, plain.infinities, None)
    return replace(
        stats,
        count=plain.count,
        zeros=plain.zeros,
        negatives=plain.negatives,
        sum=mean * float(sums.sum()),
        mean=mean,
        sem=std / math.sqrt(kish(sums.sum(), squares.sum())),
        std=std,
        var=std * std,
        skewness=skewness,
        kurtosis=kurtosis,
        mode=None if plain.mode is None else stats.mode,
    )


def _histogram(plain: Histogram, values: np.ndarray, counts: np.ndarray) -> Histogram:
    """Its bars still add up to the respondents."""
    heights = np.array(bin_counts(values, counts, plain.edges))
    return replace(plain, counts=apportioned(heights, sum(plain.counts)).tolist())
