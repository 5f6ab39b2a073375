"""How long a case takes from the date that it is about to the date on which it ends."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from reportgen.facts.drivers import SMALLEST_GROUP
from reportgen.facts.equation_search import formulas
from reportgen.facts.purpose import is_aggregated
from reportgen.facts.trial_rows import independent_rows
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.report.charts import Bars
from reportgen.stats.groups import variance_explained, within
from reportgen.stats.pvalues import convincing
from reportgen.stats.ranks import ranks
from reportgen.stats.selection import strongest
from reportgen.structure.timeline import DAY, HOUR, duration, time_columns
from reportgen.table.column import Column
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted, shorten

_FEWEST_ROWS = 50
_AT_ONCE = 10  # seconds, within which one program writes both times
_IN_ORDER = 0.95  # of the rows
_SHARED = 10  # rows for each period
_NOTABLE = 0.1  # of the variation in ranks
_MOST_GROUPS, _MOST_SHOWN, _SMALLEST_SHARE = 30, 8, 0.02


class Elapsed(Evidence, kw_only=True):
    kind = "elapsed_time"
    raised_when = (
        "Without a target, a date that is named as an end (closed, delivered) follows the time axis in "
        f"{percent(_IN_ORDER)} of rows. A category that explains {percent(_NOTABLE)} of the wait is named. Medium."
    )

    start: Column
    end: Column
    median: float  # seconds, as are the following
    longest_tenth: float
    grouping: Column | None
    medians: dict[str, float]  # of its large groups, from the shortest up
    scope: Scope

    def words(self, items: Sequence[Self]) -> Words:
        message = (
            f"From {quoted(self.start.name)} to {quoted(self.end.name)}, the median case takes {_spelled(self.median)} "
            f"and one in ten {duration(self.longest_tenth)} or more{self.scope.aside}."
        )
        if self.grouping:
            first, *_, last = (f"{_spelled(wait)} for {quoted(label)}" for label, wait in self.medians.items())
            shown = len(self.medians)
            among = f", among its {shown} largest groups" if shown < self.grouping.distinct else ""
            message += f" That differs by {quoted(self.grouping.name)}, from {first} to {last}{among}."
        return Words(
            headline=f"{short_name(self.end)} typically follows {short_name(self.start)} by {_spelled(self.median)}",
            message=message,
            why="No column holds this time."
            + (" It is known only for cases that have ended, which leaves out slow ones." if self.end.missing else ""),
            advice="Add it as a column with --derive to study it, and report the median"
            + (" with the share still open." if self.end.missing else "."),
        )

    def chart(self, items: Sequence[Self]) -> Bars | None:
        if not self.grouping:
            return None
        unit, seconds = ("days", DAY) if max(self.medians.values()) >= 2 * DAY else ("hours", HOUR)
        return Bars(
            title=f"Median {unit} to {quoted(self.end.name)}, by {quoted(self.grouping.name)}",
            labels=[*map(shorten, self.medians)],
            values=[wait / seconds for wait in self.medians.values()],
        )


def _spelled(seconds: float) -> str:
    return duration(seconds) if seconds else "under a day"


@rule(Elapsed)
def time_to_the_end(table: Table) -> Iterator[Elapsed]:
    """Where a column holds that time already, its card describes it."""
    times = time_columns(table)
    if table.options.target or table.sampling_weight or len(times) != 1 or not times[0].is_date:
        return
    if is_aggregated(table):
        return  # the dates bound a period
    computed = {column for equation, _ in formulas(table) for column in equation.terms}
    dates = [column for column in table.columns.values() if column.is_date]
    for end in [column for column in dates if column not in (*times, *computed) and _names_an_end(column)]:
        start = next((column for column in dates if _starts(column, end)), times[0])
        waits = table.sample.numbers(end) - table.sample.numbers(start)
        if not (end.values % DAY).any():  # a date without a time is compared by its day
            waits = np.ceil(waits / DAY) * DAY
        known = waits[np.isfinite(waits)]
        if len(known) < _FEWEST_ROWS or (known >= 0).mean() < _IN_ORDER:
            continue
        if _bound_periods(start, end, table.sample.numbers(start), waits):
            continue
        if any(_is_proportional(table.sample.numbers(column), waits) for column in table.numeric):
            continue
        median, longest_tenth = np.quantile(known, (0.5, 0.9), method="lower").tolist()
        if longest_tenth >= _AT_ONCE and (longest_tenth > np.quantile(known, 0.1) or median > 0):
            grouping, medians = _by_group(table, waits)
            yield Elapsed(
                start=start,
                end=end,
                median=median,
                longest_tenth=longest_tenth,
                grouping=grouping,
                medians=medians,
                scope=table.sample.scope.having(len(known), "both"),
                severity="medium",
                consequence=0.66,
            )
            return


def _bound_periods(start: Column, end: Column, starts: np.ndarray, waits: np.ndarray) -> bool:
    """Many rows share each pair of dates, and none is open, as when each reports on a month."""
    pairs = len(np.unique((starts + 1j * waits)[np.isfinite(waits)]))
    return end.missing <= start.missing and pairs <= min(2 * start.distinct, np.isfinite(waits).sum() / _SHARED)


def _is_proportional(values: np.ndarray, waits: np.ndarray) -> bool:
    ratios = (values / waits)[waits > 0]
    usual = np.nanmedian(ratios) if np.isfinite(ratios).any() else 0
    return bool(usual > 0 and np.isclose(ratios, usual, rtol=0.01).mean() >= _IN_ORDER)


def _names_an_end(column: Column) -> bool:
    parts = words(column.name)
    return has_word("time", parts, "ending") and not has_word("time", parts, "planned")


def _starts(column: Column, end: Column) -> bool:
    """Their names differ only in that word."""
    differing = set(words(column.name)) ^ set(words(end.name))
    return len(differing) == 2 and has_word("time", differing, "starting")


def _by_group(table: Table, waits: np.ndarray) -> tuple[Column | None, dict[str, float]]:
    categories, scores = table.pairs.categorical, ranks(waits)
    if not categories:
        return None, {}
    usable = [column.role == "label" and column.distinct <= _MOST_GROUPS for column in categories]
    explained = np.nan_to_num(table.pairs.explained(scores[:, None]).adjusted[:, 0]) ** 2 * usable
    for (place,) in strongest(explained - _NOTABLE, 1):
        column = categories[place]
        rows = np.flatnonzero(np.isfinite(waits) & (table.sample.codes(column) >= 0))
        codes = table.sample.codes(column)[rows]
        rest = within(codes, scores[rows])
        worth = independent_rows(table, rows, scores[rows] - rest, rest)
        least = max(SMALLEST_GROUP, _SMALLEST_SHARE * len(rows))
        large = [code for (code,) in strongest(np.bincount(codes) - least + 1, _MOST_SHOWN)]
        medians = {column.labels()[code]: float(np.median(waits[rows][codes == code])) for code in large}
        p = variance_explained(codes, scores[rows]).p_value(worth)
        if len(set(medians.values())) > 1 and convincing(p, len(categories)):
            return column, dict(sorted(medians.items(), key=lambda pair: pair[1]))
    return None, {}
