"""An amount that belongs to an order or an hour, and is written again on each of its rows."""

from collections.abc import Iterator, Sequence
from typing import Self

from reportgen.facts.headlines import main_amount
from reportgen.facts.repeated_amounts import OVERCOUNT, SAME, repeated_amounts
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.options import Severity
from reportgen.report.findings import Fix
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import number, percent, quoted


class RepeatedAmount(Evidence, kw_only=True):
    kind = "redundant"
    raised_when = (
        f"An amount is the same in the rows of {percent(SAME)} of the orders, times or other parts of the key, so "
        f"that its sum is {percent(OVERCOUNT - 1)} too high or more. High for the main amount."
    )

    amount: Column
    of: Column
    times: float  # its sum over rows, over that with one row for each

    def covers(self, other: Evidence) -> bool:
        return False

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
def amounts_counted_again(table: Table) -> Iterator[RepeatedAmount]:
    for amount, (of, times) in repeated_amounts(table).items():
        severity: Severity = "high" if amount is main_amount(table) else "medium"
        yield RepeatedAmount(amount=amount, of=of, times=times, severity=severity, consequence=0.8)
