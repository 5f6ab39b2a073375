"""What is behind a change over time: one group, another mix of groups, or another share of zeros."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.facts.driver_candidates import MANY_LEVELS, known_ties
from reportgen.facts.history import History, Series
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import label, number, percent, quoted

_AMOUNT, _LATER = "amount", "later"
_MOST_TRIED, _MOST_LEVELS = 10, 1_000
_LEFT = 0.1  # of the change, at most, is left without the group
_SMALL = 1 / 3  # of the rows, or of a total where it is lower; a larger group would be behind any change
_LEFT_WITHIN = 1 / 3  # of the change, at most, is left when like is compared with like
_APART = 0.1  # of the rows, at most, have their like in the other stretch


class SoleGroup(NamedTuple):
    grouping: Column
    label: str
    others: tuple[float, float]  # their levels before and after

    @property
    def brief(self) -> str:
        return f"driven by {quoted(self.label)} in {quoted(self.grouping.name)}"

    def sentence(self) -> str:
        return (
            f" That comes from {quoted(self.label)} in {quoted(self.grouping.name)}: the others go from "
            f"{_course(self.others)}."
        )


class OtherMix(NamedTuple):
    grouping: Column
    at_equal_mix: tuple[float, float] | None  # None where the stretches hardly share a group

    @property
    def brief(self) -> str:
        return f"with the mix of {quoted(self.grouping.name)}"

    def sentence(self) -> str:
        name = quoted(self.grouping.name)
        if not self.at_equal_mix:
            return f" The two stretches hardly share a value of {name}, so this may be a difference between those."
        return f" Most of that is another mix of {name}: at an equal mix it goes from {_course(self.at_equal_mix)}."


class OtherZeros(NamedTuple):
    shares: tuple[float, float]
    others: tuple[float, float]

    @property
    def brief(self) -> str:
        return f"as zeros go from {' to '.join(map(percent, self.shares))} of rows"

    def sentence(self) -> str:
        return f" Most of that comes {self.brief}: the other values go from {_course(self.others)}."


Cause = SoleGroup | OtherMix | OtherZeros


def _course(levels: tuple[float, float]) -> str:
    return " to ".join(map(number, levels))


class _Groups(NamedTuple):
    """A row for each group, and a column for each stretch."""

    column: Column
    labels: pl.Series
    rows: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, column: Column, sides: pl.DataFrame) -> "_Groups":
        cells = sides.group_by(column.key, _LATER).agg(pl.len(), pl.sum(_AMOUNT))
        labels = cells[column.key].unique().sort()
        places = cells[column.key].rank("dense").fill_null(0).to_numpy() - (not labels.has_nulls())
        rows, sums = np.zeros((2, len(labels), 2))
        where = places, cells[_LATER].to_numpy().astype(int)
        rows[where], sums[where] = cells["len"], cells[_AMOUNT]
        return cls(column, labels, rows, sums)


def cause_of(table: Table, past: History, before: Series, after: Series) -> Cause | None:
    measure = before.measure
    groupings = [c for c in table.categorical if c.role == "label" and c.distinct <= _MOST_LEVELS][:_MOST_TRIED]
    has_value = measure.expr.is_not_null() if measure else pl.lit(True)
    amount = (measure.expr if measure else pl.lit(1.0)).alias(_AMOUNT)
    compared = past.frame.filter(has_value, before.during | after.during)
    sides = compared.select(*(c.key for c in groupings), amount, after.during.alias(_LATER)).collect(engine="in-memory")
    averaged = measure if before.statistic == "mean" else None
    if averaged and (zeros := _other_zeros(averaged, sides)):
        return zeros
    every = [_Groups.of(column, sides) for column in groupings]
    if sole := [found for groups in every if (found := _sole_group(groups, before, after))]:
        return min(sole, key=lambda found: found[0])[1]
    if not averaged:
        return None
    mixes = (_other_mix(groups) for groups in sorted(every, key=lambda groups: len(groups.rows)))
    return next((mix for mix in mixes if mix and not _restates(table, mix.grouping, averaged)), None)


def _sole_group(groups: _Groups, before: Series, after: Series) -> tuple[float, SoleGroup] | None:
    """With its rows."""
    column, labels, rows, sums = groups
    levels = np.array([before.level, after.level])
    if before.statistic == "mean":
        others, size = (sums.sum(axis=0) - sums) / (rows.sum(axis=0) - rows), (rows / rows.sum(axis=0)).max(axis=1)
    else:
        shares = sums / sums.sum(axis=0)
        others, size = levels * (1 - shares), shares[:, levels.argmin()]
    left = np.diff(others)[:, 0] / np.diff(levels)
    explains = (left <= _LEFT) & (size <= _SMALL) & (rows.sum(axis=1) >= column.fewest_rows)
    explains &= (rows.sum(axis=0) - rows).min(axis=1) >= column.fewest_rows
    if explains.sum() != 1:
        return None
    at = int(explains.argmax())
    name = labels.slice(at, 1)
    if name.has_nulls() or (column.withheld and column.is_withheld(name).any()):
        return None
    return float(rows[at].sum()), SoleGroup(column, label(name.item()), (float(others[at, 0]), float(others[at, 1])))


def _other_mix(groups: _Groups) -> OtherMix | None:
    column, labels, rows, sums = groups
    shares, [change] = rows / rows.sum(axis=0), np.diff(sums.sum(axis=0) / rows.sum(axis=0))
    if labels.has_nulls() and shares[0].max() > _SMALL:
        return None  # what changes is whether it was recorded
    if shares.min(axis=1).sum() <= _APART:
        # Labels with digits that follow one another in time are periods or batches.
        is_named = labels.dtype == pl.String and not labels.str.contains(r"\d").any()
        return OtherMix(column, None) if is_named and column.distinct <= MANY_LEVELS else None
    both = rows.min(axis=1) > 0
    weights = rows[both].prod(axis=1) / rows[both].sum(axis=1)
    first, last = weights @ (sums[both] / rows[both]) / weights.sum()
    between = np.diff(shares)[:, 0] @ (sums.sum(axis=1) / rows.sum(axis=1))
    if (last - first) / change > _LEFT_WITHIN or between / change < 1 - _LEFT_WITHIN:
        return None
    return OtherMix(column, (float(first), float(last))) if weights.sum() >= column.fewest_rows else None


def _restates(table: Table, grouping: Column, measure: Column) -> bool:
    """Bands of the measure itself would account for any change in it."""
    if grouping in known_ties(table, measure):
        return True
    low, high = (measure.expr.quantile(share).alias(name) for share, name in ((0.05, "low"), (0.95, "high")))
    spans = table.sample.frame.group_by(grouping.key).agg(low, high).drop_nulls().sort("low", "high")
    return bool((spans["high"][:-1] <= spans["low"][1:]).all())


def _other_zeros(measure: Column, sides: pl.DataFrame) -> OtherZeros | None:
    amounts = [sides[_AMOUNT].filter(side).to_numpy() for side in (~sides[_LATER], sides[_LATER])]
    others = [some[some != 0] for some in amounts]
    if measure.distinct <= MANY_LEVELS or min(map(len, others)) < measure.fewest_rows:
        return None  # in a small count, more zeros are just a lower level
    first, last = (float(some.mean()) for some in others)
    before, after = (1 - len(rest) / len(some) for rest, some in zip(others, amounts, strict=True))
    of_zeros = (before - after) * (first + last) / 2 / (amounts[1].mean() - amounts[0].mean())
    return OtherZeros((before, after), (first, last)) if of_zeros >= 1 - _LEFT_WITHIN else None
