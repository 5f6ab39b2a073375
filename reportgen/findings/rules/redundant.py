"""Columns that say what another column already says."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Self

import polars as pl

from reportgen.analyse.pair_charts import pair_chart
from reportgen.facts.dependence import EXPLAINED, NEAR_COPY, ColumnLink, Relation, confirmed, dependence, exceptions
from reportgen.facts.purpose import is_study, keeps_records
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import itemised, short_name, stated
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_COPIES = ("copy", "near", "order")
_MOST_CONFIRMED = 30  # each costs a pass over the rows


class Dependency(Evidence, kw_only=True):
    kind = "redundant"
    raised_when = (
        f"A number equals another, correlates with it at {NEAR_COPY} or ranks the rows alike. Low where two "
        "columns match one to one but for a few rows, a number is the code of a label, or a category explains "
        f"{percent(EXPLAINED)} of it. What else follows from another column is a remark on the variable's card."
    )
    yields_to = ("leakage", "multi_value")

    how: Relation
    source: Column
    follower: Column
    strength: float
    scope: Scope
    count: Count | None  # of exceptions, where it holds row by row

    def covers(self, other: Evidence) -> bool:
        return other.kind != "concentration" and super().covers(other)

    @property
    def is_broken_match(self) -> bool:
        return self.how == "matches" and bool(self.count and self.count.rows)

    @property
    def topic(self) -> Hashable:
        return "copy" if self.how in _COPIES else (self.how, self.is_broken_match)

    def words(self, items: Sequence[Self]) -> Words:
        source = quoted(self.source.name)
        headline = f"{short_name(self.follower)} follows from {short_name(self.source)}"
        if self.is_broken_match:
            headline = f"{short_name(self.source)} and {short_name(self.follower)} match, but for a few exceptions"
            why = "A code with two names, or a name with two codes, splits a group or merges two, and upsets joins."
            advice = "Look at the exceptions before grouping or joining on either column."
        elif self.how == "bands":
            why = "A category cut from a number holds nothing new, and predicting one from the other is circular."
            advice = "Model with the number, which keeps the detail, and use the category for tables."
        elif self.how in ("fixes", "explains"):
            why = f"Such a column describes the {self.source.distinct:,} groups of {source} rather than single rows."
            advice = f"In a model use either {source} or what follows from it, and in a test treat it as clusters."
        else:
            headline = f"{short_name(self.follower)} says the same as {short_name(self.source)}"
            why = "The same information counts twice in a model or a distance, and its effects cannot be told apart."
            choice = f"either {source} or {quoted(self.follower.name)}" if len(items) == 1 else "one of each pair"
            advice = f"In a model, use {choice}, unless the differences are what you study."
            if self.count and self.count.rows:
                advice = "Find out what the rows that differ mean before you use one column in place of the other."
        return Words(headline=headline, message=f"{itemised(items, Dependency.clause)}.", why=why, advice=advice)

    def clause(self) -> str:
        source, follower = quoted(self.source.name), quoted(self.follower.name)
        claim = {
            "copy": f"{follower} equals {source}",
            "near": f"{follower} is nearly a rescaled copy of {source} ({stated(self.strength)})",
            "order": f"{follower} ranks the rows as {source} does",
            "matches": f"{source} and {follower} match one to one",
            "fixes": f"{source} fixes {follower}",
            "explains": f"{source} explains {percent(self.strength)} of the variation in {follower}",
            "bands": f"{follower} can be read off ranges of {source}",
        }[self.how]
        return f"{claim} {self.count.rest.extent}" if self.count else claim + self.scope.aside

    def fixes(self) -> list[Fix]:
        if self.how not in ("copy", "matches") or not self.count:
            return []
        return [fix("check", self.source, self.follower) if self.count.rows else fix("drop_column", self.follower)]

    def rows(self) -> pl.Expr | None:
        return exceptions(self.how, self.source, self.follower) if self.count and self.count.rows else None


@rule(Dependency)
def unexpected_dependencies(table: Table) -> Iterator[Dependency]:
    """The owner of a table knows that a city fixes its state, and that a code goes with a name."""
    for item in dependencies(table):
        numbers = [column for column in (item.source, item.follower) if column.is_numeric]
        has_measure = numbers and not any(column.meaning.is_position for column in numbers)
        is_measured = item.how == "explains" and item.follower.type == "continuous"
        is_telling = is_study(table) or is_measured or (item.how == "matches" and not keeps_records(table))
        is_copy = item.how == "copy" or (item.how in _COPIES and has_measure)
        fewer, more = sorted((item.source.count, item.follower.count))
        is_copy = is_copy and 2 * fewer >= more  # else the fuller one says far more
        if is_copy or item.is_broken_match or (has_measure and is_telling):
            yield item


@once_per_table
def dependencies(table: Table) -> list[Dependency]:
    found = []
    for link in _told_once(dependence(table).links)[:_MOST_CONFIRMED]:
        scope, count = confirmed(table, link)
        has_number = link.source.is_numeric or link.follower.is_numeric
        item = Dependency(
            **link._asdict(),
            scope=scope,
            count=count,
            severity="medium" if link.how in _COPIES else "low",
            consequence=0.4,
            draw=partial(pair_chart, table.sample, link.source, link.follower) if has_number else None,
        )
        found.append(item)
    return found


def _told_once(links: list[ColumnLink]) -> list[ColumnLink]:
    """Where a city fixes its state and the state its country, the city says it all."""
    first: dict[Column, ColumnLink] = {}
    for link in sorted(links, key=lambda link: (link.how == "bands", -link.source.distinct)):
        if not (link.how == "bands" and link.source in first and first[link.source].source is link.follower):
            first.setdefault(link.follower, link)
    return sorted(first.values(), key=links.index)
