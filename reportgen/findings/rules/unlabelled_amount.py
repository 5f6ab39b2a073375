"""A few rows without a label that hold much of the main amount: totals, or what nobody assigned."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import polars as pl

from reportgen.facts.headlines import main_amount
from reportgen.facts.purpose import is_aggregated
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.in_column import InColumn
from reportgen.findings.phrases import agree, short_name
from reportgen.findings.registry import rule
from reportgen.structure.grain import grain
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_MUCH, _OUTWEIGHS = 0.2, 3  # of the amount, and times their share of the rows


class UnlabelledAmount(InColumn, kw_only=True):
    kind = "aggregate_rows"
    yields_to = ("aggregate_rows",)
    raised_when = (
        f"In such a table, the rows that lack a label hold {percent(_MUCH)} of the main amount, and {_OUTWEIGHS} times "
        "their share of the rows. High."
    )

    amount: Column
    share: float

    def covers(self, other: Evidence) -> bool:
        return super().covers(other) or (other.kind == "concentration" and self.amount.name in other.names)

    def words(self, items: Sequence[Self]) -> Words:
        hold = agree(self.count.rows, "holds", "hold")
        return Words(
            headline=f"{self.count.brief} without {short_name(self.column)} {hold} {percent(self.share)} of "
            f"{short_name(self.amount)}",
            message=f"{self.name} is empty in {self.count}, which {hold} {percent(self.share)} of the total of "
            f"{quoted(self.amount.name)}.",
            why="They may be totals of the other rows, which a sum counts twice, or a remainder that belongs to none "
            "of them, which a sum by group loses.",
            advice="Find out which, before you add, rank or average.",
        )

    def rows(self) -> pl.Expr:
        return self.column.expr.is_null()


@rule(UnlabelledAmount)
def amounts_without_a_label(table: Table) -> Iterator[UnlabelledAmount]:
    amount, key, rows = main_amount(table), grain(table), table.fullest
    if not amount or not key or not is_aggregated(table) or not rows.complete or amount.values[0] < 0:
        return
    for column in key.columns:
        count, values = table.scope.count(column.missing), rows.numbers(amount)
        share = float(np.nansum(values[rows.missing(column)]) / np.nansum(values))
        if share >= max(_MUCH, _OUTWEIGHS * count.share):
            yield UnlabelledAmount(
                column=column, count=count, amount=amount, share=share, severity="high", consequence=0.9
            )
