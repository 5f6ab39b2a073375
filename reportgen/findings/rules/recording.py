"""Changes in what is recorded: a column that starts or stops, and a limit that is lifted or brought in."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.history import TIME, History, history
from reportgen.facts.lifespans import OUTSIDE, lifespans
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, itemised, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.parse.names import words
from reportgen.report.charts import Line, Plot
from reportgen.report.findings import Fix
from reportgen.table.column import Column
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_BEYOND = 0.1  # of the other rows lie beyond the limit
_GROWS = 10  # times; a few strays long before the others do not date the change
_FEWEST_ROWS = 100  # keep to the limit
_FEWEST_PERIODS = 3
_MOSTLY = 0.7  # of the periods reach the limit while it holds, and pass it when it does not


class ColumnCoverage(Evidence, kw_only=True):
    kind = "coverage_change"
    raised_when = (
        f"A column has hardly any values before or after some date, which leaves out {percent(OUTSIDE)} of the rows "
        "and accounts for most of its gaps. Medium from `thresholds.missing`."
    )
    yields_to = ("leakage",)

    column: Column
    time: list[Column]
    start: str | None
    stop: str | None
    has_strays: bool
    count: Count  # its gaps
    scope: Scope  # in which the dates were found

    @property
    def when(self) -> str:
        times = (f"{word} {time}" for word, time in (("before", self.start), ("after", self.stop)) if time)
        return f"{'hardly any' if self.has_strays else 'no'} values {' or '.join(times)}"

    def words(self, items: Sequence[Self]) -> Words:
        by_dates: dict[str, list[str]] = {}
        for item in items:
            by_dates.setdefault(item.when, []).append(item.column.name)

        def clause(when: str) -> str:
            return f"{wording.names(by_dates[when], 2)} {agree(by_dates[when], 'has', 'have')} {when}"

        alike = by_dates[self.when]
        return Words(
            headline=f"{short_names(alike)} {agree(alike, 'has', 'have')} {self.when}",
            message=f"{itemised(list(by_dates), clause, 4)}{self.scope.aside}. {quoted(self.column.name)} is missing "
            f"in {self.count}.",
            why="These gaps are times in which it was not recorded. Sums that include it will jump at that date, and "
            "dropping incomplete rows would remove those times.",
            advice="Do not fill them in. Use each column only for the time that it covers.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("flag", self.column)]

    def rows(self) -> pl.Expr:
        return self.column.expr.is_null()


@rule(ColumnCoverage)
def columns_starting_or_stopping(table: Table) -> Iterator[ColumnCoverage]:
    if not (past := history(table)):
        return
    for column, (start, stop, outside, has_strays) in lifespans(table).items():
        share = outside / len(past.source)
        yield ColumnCoverage(
            column=column,
            time=past.line.columns,
            start=None if start is None else past.line.label(start),
            stop=None if stop is None else past.line.label(stop),
            has_strays=has_strays,
            count=table.scope.count(column.missing),
            scope=past.source.scope,
            severity="medium" if share >= table.options.thresholds.missing else "low",
            consequence=(0.5 if has_strays else 0.6) + 0.15 * share,
            draw=partial(_filled_chart, past, column),
        )


def _filled_chart(past: History, column: Column) -> Plot:
    periods, period = np.unique(past.unit.number(past.cells[TIME].to_numpy()), return_inverse=True)
    filled, rows = (np.bincount(period, past.cells[name].to_numpy()) for name in (f"{column.key} count", "len"))
    line = Line(x=past.unit.start(periods).tolist(), y=(100 * filled / rows).tolist())
    title = f"Rows with a value of {quoted(column.name)}, in each {past.unit.name}"
    return Plot(title=title, x=past.line.columns[0].name, y="% of rows", lines=[line], x_is_time=True)


class RangeChange(Evidence, kw_only=True):
    kind = "coverage_change"
    raised_when = (
        "Period after period a number reaches the same limit and never passes it, while before or after that "
        f"{percent(_BEYOND)} of its values do."
    )
    yields_to = ("running_total",)

    column: Column
    time: list[Column]
    side: Literal["below", "above"]
    limit: float
    held: Literal["before", "from"]
    date: str
    beyond: float  # the share of the values at other times
    scope: Scope

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"The range of {short_name(self.column)} {'widens' if self.held == 'before' else 'narrows'} "
            f"at {self.date}",
            message=f"{itemised(items, RangeChange.clause)}.",
            why="The scale, a setting or the rule for what is included seems to have changed. Counts and means "
            "will move at that date for this reason alone.",
            advice="Find out which. If other rows came to be included, compare periods within the same range.",
        )

    def clause(self) -> str:
        return (
            f"{quoted(self.column.name)} is never {self.side} {self.column.spell(self.limit, exact=True)} {self.held} "
            f"{self.date}, but {percent(self.beyond)} of its {'later' if self.held == 'before' else 'earlier'} values "
            f"are{self.scope.aside}"
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", self.column)]


@rule(RangeChange)
def ranges_widening_or_narrowing(table: Table) -> Iterator[RangeChange]:
    past = history(table)
    if not past or past.design == "readings" or not past.measures:
        return
    periods = past.periods(past.unit)
    starts = past.unit.start(periods)
    extremes = past.cells.group_by(period=pl.lit(pl.Series(starts[1:])).search_sorted(pl.col(TIME), "right")).agg(
        *(pl.min(f"{measure.key} min").alias(f"{measure.key} below") for measure in past.measures),
        *(pl.max(f"{measure.key} max").alias(f"{measure.key} above") for measure in past.measures),
    )
    found = extremes.sort("period")
    sides: tuple[Literal["below", "above"], ...] = ("below", "above")
    # The limits of money, and of a bill's total, are prices.
    for measure in [m for m in past.measures if m.role != "money" and "total" not in words(m.name)]:
        for side in sides:
            places, values = found["period"].to_numpy(), found[f"{measure.key} {side}"].to_numpy()
            known = ~np.isnan(values)
            yield from _limit_changed(past, measure, side, periods[places[known]], values[known])


def _limit_changed(
    past: History, measure: Column, side: Literal["below", "above"], periods: np.ndarray, extremes: np.ndarray
) -> Iterator[RangeChange]:
    outwards = extremes if side == "above" else -extremes
    for held, ordered in (("before", outwards), ("from", outwards[::-1])):
        if len(ordered) < 2 * _FEWEST_PERIODS:
            return
        limit = ordered[:_FEWEST_PERIODS].max()
        run = int((ordered > limit).argmax())
        is_firm = run >= max(_FEWEST_PERIODS, len(ordered) / 10) and (ordered[:run] == limit).mean() >= _MOSTLY
        if (
            not is_firm
            or limit == 0
            or (ordered[run:] > limit).mean() < _MOSTLY
            or len(ordered) - run < _FEWEST_PERIODS
        ):
            continue
        period = int(periods[run if held == "before" else -run])
        is_early = pl.col(TIME) < float(past.unit.start(period))
        inside = is_early if held == "before" else ~is_early
        nearby = periods[run : run + _FEWEST_PERIODS] if held == "before" else periods[-run - _FEWEST_PERIODS : -run]
        start, stop = past.unit.start(nearby[[0, -1]] + [0, 1])
        is_beyond = (measure.expr if side == "above" else -measure.expr) > limit
        kept, values, beyond, at_once = (
            past.frame.select(
                kept=measure.expr.filter(inside).count(),
                values=measure.expr.filter(inside).drop_nulls().n_unique(),
                beyond=is_beyond.filter(~inside).mean(),
                at_once=is_beyond.filter(pl.col(TIME).is_between(start, stop, "left")).mean(),
            )
            .collect()
            .row(0)
        )
        if kept >= _FEWEST_ROWS and values > 2 and beyond >= _BEYOND and at_once >= beyond / _GROWS:
            yield RangeChange(
                column=measure,
                time=past.line.columns,
                side=side,
                limit=float(limit if side == "above" else -limit),
                held="before" if held == "before" else "from",
                date=past.unit.label(period),
                beyond=beyond,
                scope=past.source.scope,
                severity="medium",
                consequence=0.55 + 0.2 * beyond,
            )
