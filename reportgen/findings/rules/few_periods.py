"""Totals in a table of a few years, which are too few to show a trend or a jump."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.amounts import can_be_summed
from reportgen.facts.headlines import main_amount
from reportgen.facts.purpose import is_aggregated, is_study
from reportgen.facts.trends import trends
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.report.charts import Bars
from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.structure.timeline import time_columns
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import label, listing, number, quoted

_RATIO = 1.25
_MOST_PERIODS = 8
_STUB = 0.4  # of the next period


class UnequalPeriods(Evidence, kw_only=True):
    kind = "trend"
    raised_when = (
        f"In a working table of up to {_MOST_PERIODS} periods, the main total or the number of rows is {_RATIO} times "
        "as high in one as in another. Low."
    )

    time: Column
    amount: Column | None  # in place of rows
    totals: dict[str, float]

    def words(self, items: Sequence[Self]) -> Words:
        low, high = _extremes(self.totals)
        brief, subject = (
            f"total of {name(self.amount.name)}" if self.amount else "number of rows" for name in (short_name, quoted)
        )
        times = number(self.totals[high] / self.totals[low], 2)
        return Words(
            headline=f"The {brief} is {times} times as high in {high} as in {low}",
            message=f"By {quoted(self.time.name)}, the {subject} is "
            f"{listing([f'{number(total)} in {period}' for period, total in self.totals.items()], _MOST_PERIODS)}.",
            why="Overall figures lean to the fuller periods, and a period that is incomplete passes for a fall.",
            advice="Check that each period is whole and covers the same things, before you read this as a change.",
        )

    def chart(self, items: Sequence[Self]) -> Bars:
        title = f"Total {quoted(self.amount.name)}" if self.amount else "Rows"
        return Bars(
            title=f"{title}, by {quoted(self.time.name)}", labels=[*self.totals], values=[*self.totals.values()]
        )


def _extremes(totals: dict[str, float]) -> tuple[str, str]:
    """A first or last period that is far below its neighbour is probably only partly there."""
    periods, sums = [*totals], [*totals.values()]
    whole = periods[int(sums[0] < _STUB * sums[1]) : len(sums) - (sums[-1] < _STUB * sums[-2])]
    whole = whole if len(whole) > 1 else periods
    return min(whole, key=totals.__getitem__), max(whole, key=totals.__getitem__)


@rule(UnequalPeriods)
def unequal_periods(table: Table) -> Iterator[UnequalPeriods]:
    times, amount = time_columns(table), main_amount(table)
    if len(times) != 1 or times[0].is_date or times[0].distinct > _MOST_PERIODS or is_study(table):
        return
    amount = amount if amount and can_be_summed(table, amount) else None
    if not table.fullest.complete or (not amount and is_aggregated(table)):
        return
    if any(trend.measure is amount for trend in trends(table)):
        return
    [time] = times
    sums = table.fullest.frame.group_by(time.key).agg(amount.expr.sum() if amount else pl.len()).drop_nulls()
    totals = {label(period): float(total) for period, total in sums.sort(time.key).rows()}
    if len(totals) < 2:
        return
    low, high = (totals[period] for period in _extremes(totals))
    if high >= _RATIO * low > 0 and (amount or convincing(binomial_p(int(high), int(low + high), 0.5), len(totals))):
        yield UnequalPeriods(time=time, amount=amount, totals=totals, severity="low", consequence=0.6)
