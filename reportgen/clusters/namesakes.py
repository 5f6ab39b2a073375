"""Clusters that the table already names: those that are, or nearly are, some levels of one category."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen import wording
from reportgen.clusters.members import Members
from reportgen.stats.groups import crosstab
from reportgen.table.column import Column
from reportgen.table.rows import Rows

MOST_MISMATCHED = 0.15  # of the cluster's rows, or of the others if they are fewer
_SCREEN = 2 * MOST_MISMATCHED  # among the fitted rows, before all members are counted
_MOST_LEVELS = 3  # many levels could be picked to fit any cluster


class Namesake(NamedTuple):
    column: Column
    levels: list[int]
    lacking: int  # members at another level, or none
    elsewhere: int  # rows at these levels that are not members

    @property
    def mismatched(self) -> int:
        return self.lacking + self.elsewhere

    def sentence(self, noun: str) -> str:
        labels = self.column.labels(max(self.levels) + 1)
        levels = wording.names([labels[level] for level in self.levels], conjunction="or")
        rows = f"the {noun}s where {wording.quoted(self.column.name)} is {levels}"
        differences = [f"all but {self.elsewhere:,} of them"] if self.elsewhere else []
        differences += [f"plus {wording.plural(self.lacking, 'other')}"] if self.lacking else []
        return f"These are {', '.join([rows, *differences])}."


def namesakes(members: Members, sample: Rows, categories: Sequence[Column]) -> list[Namesake | None]:
    """For each cluster, the closest. A category that matches more of the clusters comes first."""
    found, by_column = members.found, []
    for column in categories:
        codes = sample.codes(column)[found.space.positions]
        fitted = crosstab(found.labels + 1, codes + 1, (found.k + 1, column.levels.height + 1))
        if _matches(column, fitted, _SCREEN):
            by_column.append(_matches(column, members.by_level(column), MOST_MISMATCHED))
    by_column.sort(key=lambda matches: (-len(matches), sum(match.mismatched for match in matches.values())))
    return [
        next((matches[cluster] for matches in by_column if cluster in matches), None) if is_described else None
        for cluster, is_described in enumerate(members.described)
    ]


def _matches(column: Column, counts: np.ndarray, tolerance: float) -> dict[int, Namesake]:
    """`counts` is laid out as by `Members.by_level`."""
    totals, matches = counts[:, 1:].sum(axis=0), {}
    nameable = totals >= column.fewest_rows
    if column.withheld:
        nameable &= ~column.is_withheld(column.levels["value"]).to_numpy()
    for cluster, (own, size) in enumerate(zip(counts[1:, 1:], counts[1:].sum(axis=1), strict=True)):
        levels = np.flatnonzero(nameable & (own > totals / 2))
        shared = own[levels].sum()
        match = Namesake(column, levels.tolist(), int(size - shared), int(totals[levels].sum() - shared))
        if 0 < len(levels) <= _MOST_LEVELS and match.mismatched < tolerance * min(size, counts.sum() - size):
            matches[cluster] = match
    return matches


def repeated_category(matches: Sequence[Namesake | None]) -> Column | None:
    """The one that names every cluster."""
    columns = {match.column if match else None for match in matches}
    return columns.pop() if len(columns) == 1 else None
