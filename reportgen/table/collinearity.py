"""Variance inflation factors."""

import numpy as np
from msgspec import Struct

from reportgen import wording
from reportgen.stats.moments import CoMoments
from reportgen.table.column import Column, names_of
from reportgen.table.pairs import Pairs
from reportgen.table.rows import Rows

EXACT = 1e10  # a larger factor is rounding error on an infinite one


class Collinearity(Struct, frozen=True):
    columns: list[Column]
    correlations: np.ndarray  # on the rows that have all of `columns`
    rows: int
    note: str

    @property
    def vif(self) -> np.ndarray:
        return inflation(self.correlations)


def inflation(correlations: np.ndarray) -> np.ndarray:
    """Infinite for exactly those columns that others fix. The rest keep their usual value."""
    if not len(correlations):
        return np.empty(0)
    sizes, directions = np.linalg.eigh(correlations)
    flat = sizes < sizes[-1] / EXACT / 100
    factors = directions[:, ~flat] ** 2 @ (1 / sizes[~flat])
    fixed = (directions[:, flat] ** 2).sum(axis=1) > 1e-10
    return np.where(fixed | (factors > EXACT), np.inf, np.maximum(factors, 1))


def collinearity(pairs: Pairs, sample: Rows, total_rows: int, target: str | None) -> Collinearity:
    positions = [position for position, column in enumerate(pairs.numeric) if column.name != target]
    candidates = [pairs.numeric[position] for position in positions]
    present = np.isfinite(sample.matrix(candidates))
    # Give up the emptiest columns until half the rows are complete.
    by_gaps = np.argsort(-present.sum(axis=0), kind="stable")
    complete = np.logical_and.accumulate(present[:, by_gaps], axis=1).sum(axis=0)
    kept = np.sort(by_gaps[complete >= complete[:1] / 2])
    columns = [candidates[position] for position in kept]
    notes = []
    if sparse := [column for column in candidates if column not in set(columns)]:
        notes.append(f"Left out for their many missing values: {wording.names(names_of(sparse))}.")
    chosen = np.ix_(*[np.array(positions, int)[kept]] * 2)
    correlations, rows = pairs.pearson.values[chosen], total_rows
    if (pairs.pearson.rows[chosen] < total_rows).any():
        values = sample.matrix(columns)[present[:, kept].all(axis=1)]
        correlations, rows = CoMoments.of(list(values.T)).correlations(), len(values)
        notes += [] if sample.complete else ["These are the complete rows of the sample."]
    varying = np.flatnonzero(np.isfinite(correlations.diagonal()))
    if len(varying) < 2:
        return Collinearity([], np.empty((0, 0)), rows, "VIF needs two numeric variables that vary on the same rows.")
    if rows < len(varying) + 2:
        note = (
            f"With {len(varying):,} numeric variables and {wording.plural(rows, 'complete row')}, each variable can be "
            "rebuilt from the others, so VIF says nothing. Choose fewer with --columns."
        )
        return Collinearity([], np.empty((0, 0)), rows, note)
    if constant := [column for position, column in enumerate(columns) if position not in varying]:
        notes.append(f"Left out for being constant on the complete rows: {wording.names(names_of(constant))}.")
    columns = [columns[position] for position in varying]
    return Collinearity(columns, correlations[np.ix_(varying, varying)], rows, " ".join(notes))
