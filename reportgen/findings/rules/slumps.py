"""A steady series that collapses for a while, as in a closure."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from reportgen.analyse.time_charts import over_time
from reportgen.facts.history import History, Series, history
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.over_time import OverTime, PeriodLevel, described, spelled
from reportgen.findings.registry import rule
from reportgen.report.events import sentence_case
from reportgen.report.findings import Fix
from reportgen.structure.periods import MONTHS
from reportgen.table.table import Table
from reportgen.wording import percent

_DEEP, _LOW, _USUAL = 1 / 3, 1 / 2, 0.7  # of the usual month
_PICKS_UP = 1.5  # times
_FEWEST_BEFORE = 6  # months
_SHORTEST, _LONGEST = 3, 18  # months
_BUSY, _FEWEST_LOST = 10, 45  # events in the usual month, and in as many as it lasts; fewer can dry up by chance
_BUSY_FOR_A_TOTAL = 30  # which a few large rows make


class Slump(OverTime, kw_only=True):
    kind = "level_shift"
    raised_when = (
        f"The number of rows or the main measure falls at once below {percent(_DEEP)} of its usual month, for "
        f"{_SHORTEST} to {_LONGEST} months that are no off season, and then picks up. Medium."
    )

    before: PeriodLevel
    during: PeriodLevel
    after: PeriodLevel
    months: list[str]  # with the one before and the one after

    def covers(self, other: Evidence) -> bool:
        """The way into it is no lasting jump."""
        return super().covers(other) and getattr(other, "date", "")[:7] in self.months

    def words(self, items: Sequence[Self]) -> Words:
        before, during = spelled(self.before.value, self.during.value)
        fall = percent(1 - self.during.value / self.before.value)
        return Words(
            headline=f"{sentence_case(self.subject(brief=True))} collapses by {fall} in {self.during.when}",
            message=f"{sentence_case(self.subject())} averages {before} in {self.before.when}, but only {during} in "
            f"{self.during.when}, and then {spelled(self.after.value, self.during.value)[0]} in "
            f"{self.after.when}{self.aside}.",
            why="Totals, growth and seasons look different in any comparison that includes those months.",
            advice="Find out whether activity stopped, or only its recording. Leave those months out of comparisons "
            "between ordinary times.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("flag", *self.time, how=self.during.when)]


@rule(Slump)
def slumps(table: Table) -> Iterator[Slump]:
    past = history(table)
    if not past or past.line.step > 1.1 * MONTHS.seconds or past.line.span < (_FEWEST_BEFORE + 3) * MONTHS.seconds:
        return
    main = past.headline or next(iter(past.measures), None)
    candidates = [past.series(None, unit=MONTHS)] if past.counts_rows else []
    if main and (main in past.amounts or (main is past.headline and past.design != "events")):
        candidates.append(past.series(main, past.main_statistic(main), MONTHS))
    for series in candidates:
        if stretches := _collapse(past, series):
            before, during, after = map(PeriodLevel.of, stretches)
            yield Slump(
                **described(past, series),
                before=before,
                during=during,
                after=after,
                months=[*map(MONTHS.label, range(stretches[1].periods[0] - 1, stretches[2].periods[0] + 1))],
                severity="medium",
                consequence=0.77,
                draw=partial(over_time, past, series, table.sample),
            )
            return


def _collapse(past: History, series: Series) -> tuple[Series, Series, Series] | None:
    """The first one. Where its months have no rows at all, it is a gap in the records."""
    filled = series._replace(has_zeros=True).with_zeros() if series.statistic != "mean" else series
    values, year = filled.values, MONTHS.season
    if len(values) <= _FEWEST_BEFORE or values.min() < 0:
        return None
    for start in np.flatnonzero(values[_FEWEST_BEFORE:] < _LOW * values[_FEWEST_BEFORE - 2 : -2]) + _FEWEST_BEFORE:
        before = filled.part(slice(max(start - 1 - year, 0), start - 1))  # the month between may be half of each
        usual = np.median(before.values)
        is_steady = usual > 0 and np.quantile(before.values, 0.25) >= _LOW * usual
        events = np.median(before.rows) if past.design == "events" else np.inf  # scheduled rows do not dry up
        if not is_steady or events < (_BUSY_FOR_A_TOTAL if series.measure else _BUSY):
            continue
        length = int(np.argmax(np.append(values[start:] > _DEEP * usual, True)))
        during, after = (filled.part(slice(start + skip, start + skip + n)) for skip, n in ((0, length), (length, 6)))
        if not _SHORTEST <= length <= _LONGEST or not len(after.values) or after.level < _PICKS_UP * during.level:
            continue
        if events * length < _FEWEST_LOST:
            continue
        earlier, later = (values[np.isin(filled.periods, during.periods + years)] for years in (-year, year))
        is_off_season = (
            earlier.mean() < _USUAL * usual if len(earlier) else later.sum() <= _PICKS_UP * during.values.sum()
        )
        if not is_off_season and during.rows.any():
            return before, during, after
    return None
