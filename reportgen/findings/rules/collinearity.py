"""Groups of numbers that can nearly be rebuilt from each other."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from reportgen import wording
from reportgen.facts.dependence import dependence
from reportgen.facts.equation_search import formulas
from reportgen.facts.history import history
from reportgen.facts.purpose import is_study, keeps_records
from reportgen.facts.suspects import screened
from reportgen.facts.trial_rows import picked
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import itemised, short_names
from reportgen.findings.registry import of_kinds, rule
from reportgen.report.charts import Bars
from reportgen.report.findings import Fix
from reportgen.stats.linear import forward, precision, standardised, unexplained
from reportgen.stats.pvalues import convincing, explained_p
from reportgen.stats.selection import connected
from reportgen.structure.timeline import time_columns
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Scope
from reportgen.table.table import Table

_MOST_PARTNERS = 6
_ALIKE = 0.9  # a correlation that joins two groups
_GRAVE = 1.5  # times the threshold
_MOST_BARS = 8


class Collinear(Evidence, kw_only=True):
    kind = "collinearity"
    raised_when = (
        "Without the computed columns, a variance inflation factor reaches the threshold `vif`, and the group is also "
        f"tied in ranks. Medium from {_GRAVE} times the threshold, "
        "but without a target low in a working table or a time series, and none in other dated or recurring records."
    )
    yields_to = ("multi_value",)

    vif: dict[Column, float]  # from the highest down
    vif_after: dict[Column, float]  # of those that are kept
    among: list[str]
    is_over_time: bool  # unlike things then overlap too, through a shared trend or cycle
    scope: Scope

    @property
    def dropped(self) -> list[Column]:
        return [column for column in self.vif if column not in self.vif_after]

    def words(self, items: Sequence[Self]) -> Words:
        worst, factor = next(iter(self.vif.items()))
        message = (
            f"{wording.names(self.names)} overlap heavily: the other numbers explain {wording.percent(1 - 1 / factor)} "
            f"of the variation in {wording.quoted(worst.name)}{self.scope.aside}, a VIF of {_spell(factor)}."
        )
        if items[1:]:
            message += f" So do {itemised(items[1:], lambda item: wording.names(item.names, 3), 2)}."
        dropped = [column.name for item in items for column in item.dropped]
        left = max((factor for item in items for factor in item.vif_after.values()), default=1)
        advice = (
            f"Before reading coefficients, drop {wording.names(dropped)}: the highest VIF among the rest is "
            f"then {_spell(left)}. For prediction alone, a ridge penalty or trees can keep them all."
        )
        if self.is_over_time:
            advice = "Drop none for this: they may only share a trend or a cycle. Compare their changes instead."
        overlap = "move together over time" if self.is_over_time else "measure much the same thing"
        return Words(
            headline=f"{short_names(self.names)} {overlap}",
            message=message,
            why="A regression cannot tell their effects apart: coefficients swing widely and may take the wrong sign.",
            advice=advice,
        )

    def fixes(self) -> list[Fix]:
        if self.is_over_time:
            return []
        return [fix("drop_column", *self.dropped, how="before reading coefficients")]

    def chart(self, items: Sequence[Self]) -> Bars | None:
        if self.is_over_time:
            return None
        shown = list(self.vif)[:_MOST_BARS]
        after = {column: _spell(factor) for column, factor in self.vif_after.items()}
        return Bars(
            title="Variance inflation factor now (in brackets: after dropping)",
            labels=[f"{wording.shorten(column.name, 16)} ({after.get(column, 'drop')})" for column in shown],
            values=[self.vif[column] for column in shown],
            highlight=[place for place, column in enumerate(shown) if column not in after],
        )


@rule(Collinear)
def overlapping_numbers(table: Table) -> Iterator[Collinear]:
    """Without the columns that a formula or a copy accounts for, whose VIF is no news."""
    known, limit = table.collinearity, table.options.thresholds.vif
    computed = dependence(table).spare | {found.equation.result for found in formulas(table)}
    places = [place for place, column in enumerate(known.columns) if column not in computed]
    if len(places) < 2 or (not is_study(table) and keeps_records(table) and not _is_one_series(table)):
        return
    columns, correlations = [known.columns[place] for place in places], known.correlations[np.ix_(places, places)]
    inverse = precision(correlations)
    before, after = inverse.diagonal(), _after_dropping(inverse.copy(), limit)
    inflated = [place for place in np.argsort(-before.round(3), kind="stable").tolist() if before[place] >= limit]
    partners = {high: forward(correlations, high, 1.2 / limit, _MOST_PARTNERS) for high in inflated}
    alike = (np.abs(correlations) >= _ALIKE) & (before >= limit)
    beyond_chance = limit * np.sqrt((known.rows - 1) / (known.rows - len(columns)))
    scope = table.scope if known.rows == table.rows else table.sample.scope.having(known.rows, "no gap in the numbers")
    is_for_modelling = table.options.target or (is_study(table) and not time_columns(table))
    for members in connected([high, *partners[high], *np.flatnonzero(alike[high]).tolist()] for high in inflated):
        members.sort(key=lambda place: (-round(before[place], 3), place))
        worst = [high for high in members[:3] if before[high] >= beyond_chance and partners[high]]
        is_trend = sum(not columns[place].meaning.restates_time for place in members) < 2
        if not is_study(table) and all(columns[place].meaning.additive for place in members):
            continue  # large places and firms have more of everything
        groups = ([columns[place] for place in (high, *partners[high])] for high in worst)
        if not is_trend and not after[members].all() and any(_holds_in_ranks(table, g, len(columns)) for g in groups):
            yield Collinear(
                vif={columns[place]: before[place] for place in members},
                vif_after={columns[place]: after[place] for place in members if after[place]},
                among=names_of(known.columns),
                is_over_time=not table.options.target and _is_one_series(table),
                scope=scope,
                severity="medium" if before[members[0]] >= _GRAVE * limit and is_for_modelling else "low",
                consequence=round(min(0.3 + 0.08 * float(np.log10(before[members[0]])), 0.5), 3),
            )


def _is_one_series(table: Table) -> bool:
    return bool((past := history(table)) and past.design == "readings")


def _after_dropping(inverse: np.ndarray, limit: float) -> np.ndarray:
    """Drop the highest VIF until all are under the limit. A dropped column gets 0."""
    kept = np.ones(len(inverse), bool)
    while (factors := inverse.diagonal() * kept).max() >= limit:
        # Of two with about the same VIF, the earlier column is more often the original.
        worst = np.flatnonzero(factors >= max(0.95 * factors.max(), limit))[-1]
        inverse -= np.outer(inverse[worst] / inverse[worst, worst], inverse[worst])
        kept[worst] = False
    return factors


def _holds_in_ranks(table: Table, columns: list[Column], candidates: int) -> bool:
    """One extreme row is enough to inflate a VIF, but not to tie ranks together."""
    ranks = table.pairs.ranks[[table.pairs.numeric.index(column) for column in columns]][:, picked(table)]
    scores = standardised(ranks[:, np.isfinite(ranks).all(axis=0)])
    rows, terms = scores.shape[1], len(columns) - 1
    share = 1 - unexplained(scores[1:], scores[0]) / rows if scores[0].any() else 0
    p = explained_p(share, terms, rows - terms - 1)
    tied = 1 - 1 / table.options.thresholds.vif
    odd = [item.names[0] for item in of_kinds(table, ["outliers"])]
    has_extremes = any(column.name in odd or screened(table)[column].errors for column in columns)
    return share >= (tied if has_extremes else tied / 2) and convincing(p, candidates ** min(terms + 1, 3) // 2)


def _spell(factor: float) -> str:
    return wording.number(factor, 2) if factor < 1e6 else "over a million"
