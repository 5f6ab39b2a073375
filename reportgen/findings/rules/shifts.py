"""Measures, totals and the number of rows that jump to a new level."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

from reportgen.analyse.time_charts import over_time
from reportgen.facts.attribution import Cause, cause_of
from reportgen.facts.history import history
from reportgen.facts.level_shifts import LARGE_DIFFERENCE, LARGE_RATIO, MINOR, level_shifts
from reportgen.findings.evidence import Words, fix
from reportgen.findings.over_time import OverTime, PeriodLevel, described, spelled
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.report.findings import Fix
from reportgen.table.table import Table
from reportgen.wording import listing, percent

_TRICKLE = 0.15  # of the rows


class LevelShift(OverTime, kw_only=True):
    kind = "level_shift"
    raised_when = (
        f"A mean, a total or the number of rows jumps by a factor of {LARGE_RATIO}, or by {LARGE_DIFFERENCE} standard "
        "deviations, and stays there. A slope, a spike, a season or a change in a panel's entities does not count. "
        f"Other measures than the main one must jump {MINOR} times as far."
    )

    yields_to = ("level_shift",)

    date: str
    before: PeriodLevel
    after: PeriodLevel
    cause: Cause | None
    rows_before: float | None  # their share, where they are only a trickle before the records begin

    def words(self, items: Sequence[Self]) -> Words:
        before, after = spelled(self.before.value, self.after.value)
        if self.rows_before is not None:
            return Words(
                headline=f"The records may really start around {self.date}: only {percent(self.rows_before)} of the "
                "rows are earlier",
                message=f"{sentence_case(self.subject())} averages {before} in {self.before.when}, then {after} in "
                f"{self.after.when}{self.aside}.",
                why="Earlier rows may be a trial, or old cases that were entered late. The jump is then no growth.",
                advice="Find out what began then. If it was the recording, leave the earlier time out of trends.",
            )
        verb = "jumps" if self.after.value > self.before.value else "drops"
        others = [item.beside(self) + ("" if item.date == self.date else f" ({item.date})") for item in items[1:]]
        extent, behind = f"from {before} to {after} around {self.date}", ""
        if cause := self.cause:
            extent = f"around {self.date}, {cause.brief}"
            behind = cause.sentence()
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} {verb} {extent}",
            message=f"{sentence_case(self.subject())} {verb} around {self.date}: it averages {before} in "
            f"{self.before.when}, then {after} in {self.after.when}{self.aside}.{behind}"
            + (f" The level also shifts in {listing(others, 3)}." if others else ""),
            why="An average or a trend across that date describes neither side of it.",
            advice="Find out what happened then: an event, or a new definition, unit or source. Analyse the times "
            "before and after apart.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("split", *self.time, how=self.date)]


@rule(LevelShift)
def jumps_in_level(table: Table) -> Iterator[LevelShift]:
    if not (past := history(table)):
        return
    for place, (series, at, before, after) in enumerate(level_shifts(table)):
        is_main = series.measure is None or series.measure in past.measures[:3]
        earlier = float(series.rows[:at].sum() / series.rows.sum())
        is_start = not series.measure and earlier <= _TRICKLE and before.level <= _TRICKLE / 2 * after.level
        yield LevelShift(
            **described(past, series),
            date=series.unit.label(series.periods[at]),
            before=PeriodLevel.of(before),
            after=PeriodLevel.of(after),
            cause=cause_of(table, past, before, after) if is_main else None,
            rows_before=earlier if is_start else None,
            severity="medium" if is_main else "low",
            consequence=(0.75 if is_main else 0.55) - place / 200,
            draw=partial(over_time, past, series, table.sample),
        )
