"""Recent cases whose outcome is not known yet, which would pass for a change in outcomes."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.headlines import named_event
from reportgen.facts.history import TIME, history
from reportgen.facts.lifespans import lifespans
from reportgen.facts.spellings import labels_like
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.report.findings import Fix
from reportgen.stats.pvalues import binomial_p, convincing
from reportgen.table.column import Column
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted

_LATEST = 0.1  # of the rows
_MANY, _TIMES = 0.15, 3  # of those; and times the share in the earlier half
_MOST_STATES = 30


class StillOpen(Evidence, kw_only=True):
    kind = "partial_period"
    raised_when = (
        f"A state such as “open” or “pending”, or a blank outcome, holds {percent(_MANY)} of the latest tenth of the "
        f"events, and {_TIMES} times its share in the earlier half. Medium."
    )

    column: Column
    time: list[Column]
    labels: list[str]  # none where an open case has no outcome written
    since: str
    latest: float
    earlier: float
    scope: Scope

    def covers(self, other: Evidence) -> bool:
        return other.names[:1] == [self.column.name]

    def words(self, items: Sequence[Self]) -> Words:
        state = names(self.labels, 2, "or") if self.labels else "empty"
        return Words(
            headline=f"Recent cases are unfinished: {short_name(self.column)} is still undecided in "
            f"{percent(self.latest)} of them",
            message=f"{quoted(self.column.name)} is {state} in {percent(self.latest)} of the "
            f"rows from {self.since}, against {percent(self.earlier)} in the earlier half{self.scope.aside}.",
            why="Their outcomes were not known when the table was made, so recent rates and durations count only the "
            "quick cases and will look like a change.",
            advice="Compare outcomes only among cases that have had as long to finish.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("flag", self.column, values=self.labels)]


@rule(StillOpen)
def unfinished_cases(table: Table) -> Iterator[StillOpen]:
    past = history(table)
    if not past or past.design != "events":
        return
    for column, labels in _open_states(table).items():
        is_open, time = column.expr.is_in(labels) if labels else column.expr.is_null(), pl.col(TIME)
        start = time.quantile(1 - _LATEST, "lower")
        since, rows, waiting, earlier = (
            past.frame.filter(is_open.is_not_null())
            .select(
                since=start,
                rows=(time >= start).sum(),
                waiting=is_open.filter(time >= start).sum(),
                earlier=is_open.filter(time <= time.median()).mean(),
            )
            .collect()
            .row(0)
        )
        is_many = rows and waiting / rows >= max(_MANY, _TIMES * earlier)
        if is_many and convincing(binomial_p(waiting, rows, earlier + 1 / rows), len(table.categorical)):
            yield StillOpen(
                column=column,
                time=past.line.columns,
                labels=labels,
                since=past.line.label(since),
                latest=waiting / rows,
                earlier=earlier,
                scope=past.source.scope,
                severity="medium",
                consequence=0.68,
            )


def _open_states(table: Table) -> dict[Column, list[str]]:
    """Those that say so, the one other state beside "closed", or a blank outcome."""
    done = {column: labels for column, labels in labels_like(table, "done").items() if column.distinct == 2}
    states = {
        c: [text for text in c.labels() if text not in labels and not _is_over(text)] for c, labels in done.items()
    }
    states |= {column: [*labels] for column, labels in labels_like(table, "pending").items()}
    usable = [column for column in states if column.distinct <= _MOST_STATES and 2 * column.count >= table.rows]
    event = named_event(table)
    is_blank = event and event.column.missing and event.column not in lifespans(table)
    blank: dict[Column, list[str]] = {event.column: []} if event and is_blank else {}
    return blank | {column: states[column] for column in usable if states[column]}


def _is_over(state: str) -> bool:
    """Cancelled and withdrawn are ends too."""
    return has_word("headline", words(state), "adverse", "given up")
