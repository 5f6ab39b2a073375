"""The few labels that make up most of the main amount."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.amounts import can_be_summed, largest, sums_by
from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import headline_event, headline_measure, main_amount, ranked_measures
from reportgen.facts.lists import holds_combinations
from reportgen.facts.purpose import is_study
from reportgen.facts.subjects import Subject, subjects
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import agree, itemised, portion, short_name, short_names, with_shares
from reportgen.findings.registry import rule
from reportgen.report.charts import Bars
from reportgen.structure.blocks import is_of_first_line
from reportgen.structure.counting import counting_column
from reportgen.structure.pooling import mixtures
from reportgen.structure.totals import total_rows
from reportgen.structure.weights import is_answered
from reportgen.table.cell_forms import is_wordy, words_among_values
from reportgen.table.column import Column
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_MOST_LEADERS, _FEW = 5, 0.25  # labels, and their share of all labels
_ALONE, _TIMES_ROOT = (0.1, 0.35), 1.7  # the share with which one label leads; times the root of an even share
_STARK = 0.1  # of the labels
_ONE_ROW = 1 / 3  # of a total
_FILLED, _ROUNDING = 0.8, 0.01
_MANY = 8  # labels
_BEYOND_ITS_ROWS, _OUTWEIGHS = 1.15, 1.5  # times their share of the rows
_MOST_TOLD, _MOST_TRIED = 4, 30


class LeadingGroups(Evidence, kw_only=True):
    kind = "concentration"
    raised_when = (
        f"In a working table, up to {_MOST_LEADERS} labels, and {percent(_FEW)} of them at most, hold half of the "
        f"main amount; or one holds {percent(_ALONE[1])}, or {percent(_ALONE[0])} among hundreds. "
        f"Medium where {percent(_STARK)} of the labels hold half."
    )
    yields_to = ("concentration", "disguised_missing", "inconsistent_labels", "redundant", "aggregate_rows")

    grouping: Column
    amount: Column
    flow: str  # such as expenses, where the amount mixes several
    leaders: dict[str, float]
    of_rows: float  # their share
    scope: Scope

    @property
    def topic(self) -> Hashable:
        return self.amount

    @property
    def can_lead(self) -> bool:
        """One of a few labels is often the commonest by far, which its card shows."""
        times = sum(self.leaders.values()) / self.of_rows
        among_many = _BEYOND_ITS_ROWS if len(self.leaders) == 1 else 1
        return times >= (among_many if self.grouping.distinct >= _MANY else _OUTWEIGHS)

    def words(self, items: Sequence[Self]) -> Words:
        amount = portion(self.amount, self.flow)
        leaders = f"{short_names([*self.leaders])} of the {self.grouping.distinct:,} in {short_name(self.grouping)}"
        if len(self.leaders) > 1:
            leaders = f"{len(self.leaders)} of the {self.grouping.distinct:,} in {short_name(self.grouping)}"
        return Words(
            headline=f"{leaders} {agree(len(self.leaders), 'holds', 'hold')} {percent(sum(self.leaders.values()))} of "
            + short_name(amount),
            message=f"Much of the total of {quoted(amount)} falls to a few labels: "
            f"{itemised(items, LeadingGroups.clause, _MOST_TOLD)}.",
            why="Overall figures mostly describe these groups, and can hide what happens in the others.",
            advice="Report the largest groups apart from the rest.",
        )

    def clause(self) -> str:
        among = f"of the {self.grouping.distinct:,} in {quoted(self.grouping.name)}"
        return f"{with_shares(self.leaders)} {among}, with {percent(self.of_rows)} of the rows{self.scope.aside}"

    def chart(self, items: Sequence[Self]) -> Bars:
        return Bars(
            title=f"The largest groups of {quoted(self.grouping.name)}",
            labels=[*map(wording.shorten, self.leaders), "(the others)"],
            values=[*self.leaders.values(), max(1 - sum(self.leaders.values()), 0)],
            unit="share",
        )


@rule(LeadingGroups)
def leading_groups(table: Table) -> list[LeadingGroups]:
    """Which labels have most rows is in the opening and on the cards."""
    if is_study(table) or is_answered(table) or counting_column(table):
        return []
    if total_rows(table):
        return _unlike(table, parts) if (parts := _parts_of_the_total(table)) else []
    if flow := next((each for each in subjects(table) if each.indicator and each.column.role == "money"), None):
        return _unlike(table, flow) if flow.column.meaning.additive else []
    amount = main_amount(table)
    is_spread = amount and amount.values[-1] < _ONE_ROW * (amount.values @ amount.weights)  # else that row leads
    return _unlike(table, Subject(amount)) if amount and is_spread and can_be_summed(table, amount) else []


def _parts_of_the_total(table: Table) -> Subject | None:
    """Only where they add up to the rows that are totals, as else some may overlap."""
    totals, amount = total_rows(table), next(iter(ranked_measures(table)), None)
    if not totals or not amount or not table.fullest.complete or not amount.meaning.additive or amount.values[0] < 0:
        return None
    is_total, values = table.fullest.matching(totals.condition), table.fullest.numbers(amount)
    add_up = np.isclose(np.nansum(values[~is_total]), np.nansum(values[is_total]), rtol=_ROUNDING)
    return Subject(amount, among=~totals.condition, only="that are not totals") if add_up else None


def _unlike(table: Table, summed: Subject) -> list[LeadingGroups]:
    """Of a city and its state, only the more telling."""
    related, told = set(map(frozenset, dependence(table).related)), list[LeadingGroups]()
    for item in sorted(_leading(table, summed), key=lambda item: (item.severity == "low", -round(item.consequence, 9))):
        repeats = (
            frozenset((item.grouping, other.grouping)) in related or item.of_rows == other.of_rows for other in told
        )
        if not any(repeats) and (told or item.can_lead):
            told.append(item)
    return told[:_MOST_TOLD]


def _leading(table: Table, summed: Subject) -> Iterator[LeadingGroups]:
    event, rows = headline_event(table), table.fullest
    named = [c for c in table.categorical if c.type == "nominal" and c.count >= _FILLED * table.rows]
    told = {*dependence(table).spare, *(mixture.by for mixture in mixtures(table)), event and event.column}
    if totals := total_rows(table):  # other labels may count the same things again, as the races on a ballot do
        named = [column for column in named if column is totals.column]
    named = [column for column in named if column not in told and not words_among_values(column)]
    named = [c for c in named if not holds_combinations(table, c) and not is_of_first_line(table, summed.column, c)]
    is_main = headline_measure(table) in (None, summed.column)
    for place, column in enumerate(named[:_MOST_TRIED]):
        sums = sums_by(table, column, summed.column, summed.among)
        sizes = np.bincount(rows.codes(column)[rows.matching(summed.among)] + 1, minlength=len(sums) + 1)[1:]
        order = np.argsort(-sums, kind="stable")[: min(_MOST_LEADERS, int(_FEW * column.distinct))]
        held = np.cumsum(sums[order]) / np.nansum(sums)
        is_alone = len(held) and held[0] >= np.clip(_TIMES_ROOT / column.distinct**0.5, *_ALONE)
        if not (most := int(np.argmax(held >= 1 / 2)) + 1 if (held >= 1 / 2).any() else int(is_alone)):
            continue
        leaders = largest(column, sums, most)
        if column.is_withheld(pl.Series([*leaders])).any():
            continue
        # Names say more than codes, many labels more than few, and one that is nearly all says little.
        telling = (
            is_wordy(column) / 2 + min(held[most - 1], 1.2 - held[most - 1]) - 2 * most / column.distinct - place / 20
        )
        is_stark = is_main and most <= _STARK * column.distinct and is_wordy(column) and held[most - 1] >= 1 / 2
        yield LeadingGroups(
            grouping=column,
            amount=summed.column,
            flow=summed.indicator,
            leaders=leaders,
            of_rows=float(sizes[order[:most]].sum() / sizes.sum()),
            scope=rows.scope.narrowed(int(sizes.sum()), summed.only)
            if total_rows(table)
            else rows.scope.having(rows.frame[column.key].count(), "a label"),
            severity="medium" if is_stark else "low",
            consequence=0.55 + 0.02 * telling,
        )
