"""An amount that belongs to an order or an hour, and is written again on each of its rows."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.headlines import is_amount, is_named, main_amount
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.structure.entities import is_panel
from reportgen.structure.grain import grain
from reportgen.structure.outcomes import FEW_VALUES
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import number, percent, quoted

_SAME = 0.99  # of the groups of several rows
_FEWEST_GROUPS = 20
_OVERCOUNT = 1.05
_MOST_TRIED = 5  # amounts, and groupings


class RepeatedAmount(Evidence, kw_only=True):
    kind = "redundant"
    raised_when = (
        f"An amount is the same in the rows of {percent(_SAME)} of the orders, times or other parts of the key, so "
        f"that its sum is {percent(_OVERCOUNT - 1)} too high or more. High for the main amount."
    )

    amount: Column
    of: Column
    times: float  # its sum over rows, over that with one row for each

    def covers(self, other: Evidence) -> bool:
        return other.kind == "concentration" and self.amount.name in other.names

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.amount)} is repeated within its {short_name(self.of)}: sums count it "
            f"{number(self.times, 2)} times",
            message=f"{itemised(items, RepeatedAmount.clause)}.",
            why="It describes the whole group and not the row, so totals and means over rows count it several times.",
            advice=f"Take one row for each {quoted(self.of.name)} before you add or average it.",
        )

    def clause(self) -> str:
        return (
            f"{quoted(self.amount.name)} is the same in rows with the same {quoted(self.of.name)}, so its sum is "
            f"{number(self.times, 2)} times too high"
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", self.amount, self.of)]


@rule(RepeatedAmount)
def repeated_amounts(table: Table) -> Iterator[RepeatedAmount]:
    """Nobody adds up a panel's populations over the years."""
    key, rows = grain(table), table.fullest
    if not rows.complete or is_panel(table):
        return
    amounts = [column for column in table.measures if is_amount(table, column) and is_named(column)][:_MOST_TRIED]
    parts = [
        column
        for column in table.columns.values()
        if column.role == "key" or (key and column in key.columns and column.is_date)
    ]
    parts = [part for part in parts if _OVERCOUNT * part.distinct <= part.count and not part.typing.personal][
        :_MOST_TRIED
    ]
    for amount in amounts:
        for part in [part for part in parts if FEW_VALUES < amount.distinct <= part.distinct]:
            groups = (
                rows.frame.filter(amount.expr != 0, part.expr.is_not_null())
                .group_by(part.key)
                .agg(pl.len(), low=amount.expr.min(), high=amount.expr.max(), sum=amount.expr.sum())
            )
            several = groups.filter(pl.col("len") > 1)
            if several.height >= _FEWEST_GROUPS and (several["low"] == several["high"]).sum() >= _SAME * several.height:
                times = float(groups["sum"].sum()) / (float(groups["high"].sum()) or 1)
                if times >= _OVERCOUNT:
                    is_grave = amount is main_amount(table)
                    yield RepeatedAmount(
                        amount=amount, of=part, times=times, severity="high" if is_grave else "medium", consequence=0.8
                    )
                    break
