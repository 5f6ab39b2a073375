"""Measures, totals and the number of rows that rise or fall over time."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

from reportgen.analyse.time_charts import over_time
from reportgen.facts.attribution import Cause, cause_of
from reportgen.facts.history import history
from reportgen.facts.level_shifts import LARGE_DIFFERENCE, LARGE_RATIO
from reportgen.facts.trends import SharedDirection, trends
from reportgen.findings.evidence import Words
from reportgen.findings.over_time import OverTime, PeriodLevel, described, spelled
from reportgen.findings.phrases import agree, short_names
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.table.column import names_of
from reportgen.table.table import Table
from reportgen.wording import listing, names, quoted

_ALL_BUT_ABSENT = 8  # times fewer rows


class Trending(OverTime, kw_only=True):
    kind = "trend"
    raised_when = (
        f"A mean, a total or the number of rows moves steadily by a factor of {LARGE_RATIO}, or by "
        f"{LARGE_DIFFERENCE} standard deviations, further than a wandering series would. In a panel, most entities "
        "must move the same way. Low for a minor measure of events, or a small change in their number."
    )

    is_directed = True
    yields_to = ("running_total", "trend")

    when: str
    first: PeriodLevel
    last: PeriodLevel
    peak: PeriodLevel | None
    within: SharedDirection | None
    cause: Cause | None
    is_of_cohorts: bool
    is_volume: bool  # it tells how much happened, and not what a row is like

    @property
    def topic(self) -> bool:
        return self.is_volume

    @property
    def verb(self) -> str:
        return "rise" if self.last.value > self.first.value else "fall"

    def words(self, items: Sequence[Self]) -> Words:
        first, last = spelled(self.first.value, self.last.value)
        by = "" if self.is_of_cohorts else f", by {names(names_of(self.time))}"
        message = (
            f"{sentence_case(self.subject())} {self.verb}s {self.when}{by}: "
            f"it averages {first} in {self.first.when} and {last} in {self.last.when}{self.aside}."
        )
        course = f"{self.verb}s {self.when}, from {first} to {last}"
        if self.peak:
            highest = spelled(self.peak.value, self.last.value)[0]
            course = f"rises from {first} to {highest}, then falls back to {last}"
            message += f" It has fallen from {highest} in {self.peak.when}."
        elif self.cause:
            course = f"{self.verb}s, {self.cause.brief}"
            message += self.cause.sentence()
        if self.within:
            who, agreeing, entities = self.within
            message += f" It {self.verb}s for {agreeing:,} of the {entities:,} values of {quoted(who.name)}."
        low, high = sorted((self.first.value, self.last.value))
        if self.measure is None and high >= _ALL_BUT_ABSENT * low:
            message += f" The table may cover the {'earlier' if self.verb == 'rise' else 'later'} time only in part."
        others = [
            f"{listing(moving, 3)} {agree(moving, verb + 's', verb)}"
            for verb in ("rise", "fall")
            if (moving := [item.beside(self) for item in items[1:] if item.verb == verb])
        ]
        if self.is_volume:
            why = f"Overall figures describe the {'later' if self.verb == 'rise' else 'earlier'} part of the time most."
            advice = "Did the activity change, or only how much of it was recorded? Compare rates as well as totals."
        elif self.is_of_cohorts:
            why = "If all rows were recorded at one time, this compares older with newer ones, and is no change."
            advice = "Compare groups among rows of a similar date."
        else:
            why = "An overall average mixes unlike periods, and any two columns that trend will look related."
            advice = "Compare like periods, and test models on later rows than they learn from."
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} {course}",
            message=message + (f" Meanwhile {', and '.join(others)}." if others else ""),
            why=why,
            advice=advice,
        )


@rule(Trending)
def rising_or_falling(table: Table) -> Iterator[Trending]:
    if not (past := history(table)):
        return
    for place, trend in enumerate(trends(table)):
        low, high = sorted((trend.first.level, trend.last.level))
        is_main = trend.measure is not None and past.is_main(trend.measure)
        matters = is_main or past.design != "events" or (trend.measure is None and high >= 1.5 * low)
        is_of_cohorts = past.is_of_cohorts and trend.series.statistic == "mean"
        yield Trending(
            **described(past, trend.series),
            when=f"with {short_names(past.line.columns)}" if is_of_cohorts else trend.when,
            is_of_cohorts=is_of_cohorts,
            first=PeriodLevel.of(trend.first),
            last=PeriodLevel.of(trend.last),
            peak=PeriodLevel.of(peak) if (peak := trend.peak) and peak.rows.sum() >= peak.fewest_rows else None,
            within=trend.within,
            cause=cause_of(table, past, trend.first, trend.last) if matters and past.design == "events" else None,
            is_volume=past.design == "events" and trend.series.statistic != "mean",
            severity="medium" if matters else "low",
            consequence=(0.62 if is_main else 0.5 if trend.measure is None else 0.4) - place / 200,
            draw=partial(over_time, past, trend.series, table.sample),
        )
