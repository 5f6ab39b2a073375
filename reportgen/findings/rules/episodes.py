"""An episode that dominates a series."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

from reportgen.analyse.time_charts import over_time
from reportgen.facts.episodes import TOWERS, surges
from reportgen.facts.history import TIME, History, Series, history
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import OverTime, PeriodLevel, described, spelled
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.table.table import Table
from reportgen.wording import listing, number, percent


class Episode(OverTime, kw_only=True):
    kind = "concentration"
    raised_when = f"In one short stretch, a series climbs to {TOWERS} times its median and comes down again."

    during: PeriodLevel
    peak: PeriodLevel
    usual: float  # the median period
    share: float | None  # of the total, where sums mean something

    def covers(self, other: Evidence) -> bool:
        return super().covers(other) or bool(self.measure and other.names == [self.measure.name])

    def words(self, items: Sequence[Self]) -> Words:
        during, peak = spelled(self.during.value, self.peak.value)
        share = f" That stretch holds {percent(self.share)} of the total." if self.share else ""
        others = [item.beside(self) for item in items[1:]]
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} surges in {self.during.when}",
            message=f"{sentence_case(self.subject())} surges in {self.during.when}, averaging {during} against "
            f"a median of {number(self.usual)}{self.aside}. At its peak, in {self.peak.when}, it "
            f"averages {peak}.{share}" + (f" There is also a surge in {listing(others, 3)}." if others else ""),
            why="Overall totals, means and correlations mostly describe this one episode.",
            advice="Find out what happened then. Keep these rows, and analyse the episode and ordinary times apart.",
        )


@rule(Episode)
def episodes(table: Table) -> Iterator[Episode]:
    if not (past := history(table)):
        return
    for place, (series, during, peak, usual) in enumerate(surges(table)):
        is_amount = series.measure is None or series.measure.meaning.additive
        yield Episode(
            **described(past, series),
            during=PeriodLevel.of(during),
            peak=PeriodLevel.of(peak),
            usual=usual,
            share=_share(past, during) if is_amount else None,
            severity="medium" if is_amount or past.is_main(series.measure) else "low",
            consequence=(0.78 if is_amount else 0.7) - place / 200,
            draw=partial(over_time, past, series, table.sample),
        )


def _share(past: History, during: Series) -> float:
    """From the cells, as a series leaves out periods that are cut short."""
    amounts = past.cells[f"{during.measure.key} sum" if during.measure else "len"].to_numpy()
    periods = during.unit.number(past.cells[TIME].to_numpy())
    return float(amounts[(during.periods[0] <= periods) & (periods <= during.periods[-1])].sum() / amounts.sum())
