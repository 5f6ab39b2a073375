"""What a join would lose or multiply."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.telling import Told
from reportgen.options import Severity
from reportgen.report.catalog import Link, by_severity
from reportgen.report.findings import Fix
from reportgen.report.profile import Profile
from reportgen.table.scope import Count, Scope
from reportgen.wording import listing, names, percent, plural, quoted, shorten

_MANY, _SOME = 0.05, 0.005  # of the rows: enough to move a total, and enough to be more than a slip


class AboutLink(Evidence, kw_only=True):
    link: Link

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.link.columns, *self.link.parent_columns]))

    @property
    def topic(self) -> Hashable:
        return self.link.table, *self.link.columns, self.link.parent

    @property
    def join(self) -> str:
        table, parent = (quoted(shorten(name, 26)) for name in (self.link.table, self.link.parent))
        return f"Joining {table} to {'itself' if self.link.table == self.link.parent else parent}"

    @property
    def at_fault(self) -> tuple[str, list[str]]:
        return self.link.table, self.link.columns

    def fixes(self) -> list[Fix]:
        return [Fix(action="check", columns=self.at_fault[1])]


class Orphans(AboutLink, kw_only=True):
    kind = "orphans"
    raised_when = (
        f"A key is filled in and its parent table lacks it. High from {percent(_MANY)} of the rows, and "
        f"medium from {percent(_SOME)}, where the link is declared, or where case or padding is the cause."
    )

    count: Count

    def words(self, items: Sequence[Self]) -> Words:
        link = self.link
        causes = {"letter case": link.but_for_case, "padding with spaces or zeros": link.but_for_padding}
        near = [f"{rows:,} would match but for {cause}" for cause, rows in causes.items() if rows]
        message = (
            f"In {quoted(link.table)}, {self.count} {'has' if link.orphans == 1 else 'have'} a value of "
            f"{names(link.columns)} that {quoted(link.parent)} lacks ({plural(link.orphan_keys, 'different key')})"
            f"{', although the link is declared' if link.declared else ''}."
        )
        advice = (
            f"Find out whether {quoted(link.parent)} is incomplete or these keys are wrong. Until then, use a left "
            "join, so that the rows stay."
        )
        if is_spelling := sum(causes.values()) == link.orphans:
            advice = "Write the keys alike in both tables before you join them."
        elif near:
            advice = f"Write the keys alike in both tables. For the rest: {advice[0].lower()}{advice[1:]}"
        elif link.table == link.parent and link.orphan_keys == 1 and not link.empty:
            advice = "No row lacks the key, so this value may mark the top of a hierarchy. If so, leave it empty."
        return Words(
            headline=f"{self.join} loses {self.count}{' to case or padding' if is_spelling else ''}",
            message=f"{message} Of these, {listing(near)}." if near else message,
            why="An inner join drops these rows without a warning, and totals over the joined table come out short.",
            advice=advice,
        )


class KeyTypes(AboutLink, kw_only=True):
    kind = "orphans"
    raised_when = "Linked keys match only after a conversion, as where one table stores text and the other numbers."

    types: tuple[str, str]

    def words(self, items: Sequence[Self]) -> Words:
        link = self.link
        return Words(
            headline=f"{self.join} needs keys of one type",
            message=(
                f"{names(link.columns)} in {quoted(link.table)} would match {quoted(link.parent)} but for its type: "
                f"it is stored as {self.types[0]}, and {names(link.parent_columns)} there as {self.types[1]}."
            ),
            why="Depending on the tool, the join fails, matches nothing, or converts the keys without a warning.",
            advice="Store both as one type. Text is the safe choice, as it keeps leading zeros.",
        )


class JoinFanout(AboutLink, kw_only=True):
    kind = "join_fanout"
    raised_when = (
        "A parent table repeats a key that rows refer to. High where a join adds "
        f"{percent(_MANY)} or more to the rows that match."
    )

    count: Count

    def words(self, items: Sequence[Self]) -> Words:
        link = self.link
        return Words(
            headline=f"{self.join} repeats {self.count}",
            message=(
                f"{quoted(link.parent)} repeats some values of {names(link.parent_columns)}, so a join gives "
                f"{self.count} of {quoted(link.table)} up to {link.most_parents:,} times and adds "
                f"{plural(link.joined_rows - link.matched, 'row')}."
            ),
            why="Counts and sums over the joined table come out too high, and nothing fails.",
            advice=(
                f"Reduce {quoted(link.parent)} to one row for each key before you join, or join on a further column "
                "that tells its rows apart."
            ),
        )

    @property
    def at_fault(self) -> tuple[str, list[str]]:
        return self.link.parent, self.link.parent_columns


def add_link_findings(profile: Profile, told: Sequence[Told]) -> None:
    """A table with orphans or a repeated key is not sound, so its own report and verdict must know of them."""
    own = [
        replace(finding, columns=lead.at_fault[1])
        for finding, (lead, *_) in told
        if isinstance(lead, AboutLink) and lead.at_fault[0] == profile.dataset.name
    ]
    profile.findings = by_severity([*own, *profile.findings])


def link_evidence(link: Link) -> Iterator[Evidence]:
    scope = Scope(link.rows)
    if link.orphans:
        count = scope.count(link.orphans)
        is_fault = link.declared or link.but_for_case or link.but_for_padding or count.share >= _SOME
        severity: Severity = "high" if count.share >= _MANY else "medium" if is_fault else "low"
        yield Orphans(link=link, count=count, severity=severity, consequence=0.5 + count.share / 2)
    if link.types and link.matched:
        yield KeyTypes(link=link, types=link.types, severity="medium", consequence=0.5)
    if link.multiplied:
        added = link.joined_rows - link.matched
        severity = "high" if added >= _MANY * link.matched else "medium"
        consequence = 0.5 + added / link.joined_rows / 2
        yield JoinFanout(link=link, count=scope.count(link.multiplied), severity=severity, consequence=consequence)
