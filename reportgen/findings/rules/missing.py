"""Missing values that follow no strict rule, and what can safely be done about them."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

import polars as pl

from reportgen import wording
from reportgen.facts.conditions import Condition
from reportgen.facts.equation_search import formulas
from reportgen.facts.gaps import DECIDES, alternatives, gap_sets
from reportgen.facts.headlines import headline_measure
from reportgen.facts.history import history
from reportgen.facts.lifespans import gaps_at_the_ends
from reportgen.facts.purpose import is_study, keeps_records, lists_traits
from reportgen.findings.charts import shares_chart
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.report.charts import Bars
from reportgen.report.findings import Fix
from reportgen.stats.groups import variance_explained
from reportgen.table.column import Column
from reportgen.table.scope import Count, Scope
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

Reading = Literal["lost", "lost in a series", "label", "warm-up", "unrecorded", "recording change", "none"]

_MOST_LOST = 0.3  # of a column; instruments and clerks rarely lose more
_OPTIONAL = 0.6  # a column that lacks more is rarely meant to be filled in, and nor are remarks
_MOST_NAMES = 5
_MOST_READ = 12  # columns whose gaps are traced within each entity
_ADVICE: dict[Reading, str] = {
    "lost": "If the gaps in {} are lost measurements, impute them and keep a flag.",
    "lost in a series": "If the gaps in {} are lost readings, flag them and fill short ones from nearby times.",
    "label": "Keep the gaps in {} as a category of their own.",
    "warm-up": "Leave {} empty at the start of a series: a rolling or lagged figure cannot exist there.",
    "unrecorded": "Do not fill in {}: most gaps lie before a series starts, after it ends, or all through it.",
    "recording change": "Do not fill in {}. Find out whether its recording changed, or it began or ceased to apply.",
    "none": "Before filling in {}, find out whether a gap means none, does not apply or is unknown.",
}


class Gaps(Evidence, kw_only=True):
    kind = "missing"
    raised_when = (
        "A column lacks `thresholds.missing` of its values, or smaller gaps add up to three times that. Medium from "
        "twice that share. In working tables, only with a cause or a remedy. Imputing is advised only for a "
        f"measurement that lacks under {percent(_MOST_LOST)}, where nothing suggests that a gap means none."
    )
    yields_to = ("leakage", "multi_value", "aggregate_rows", "missing_pattern")

    column: Column
    count: Count
    reading: Reading
    warm_up: int
    leaning: Condition | None
    scope: Scope  # of the leaning

    @property
    def names(self) -> list[str]:
        return [self.column.name]

    def words(self, items: Sequence[Self]) -> Words:
        message = f"{quoted(self.column.name)} is missing in {self.count}{self.where()}."
        if others := [f"{quoted(item.column.name)} ({percent(item.count.share)})" for item in items[1:]]:
            message += f" Values are also missing in {wording.listing(others, 4)}."
        by_reading: dict[Reading, list[str]] = {}
        for item in items:
            by_reading.setdefault(item.reading, []).append(item.column.name)
        headline = f"{short_name(self.column)} is missing in {percent(self.count.share)} of rows"
        return Words(
            headline=headline + (", mostly on one side of a date" if self.reading == "recording change" else ""),
            message=message,
            why="Figures for a column describe only the rows that have it, and most models skip incomplete rows.",
            advice=" ".join(_ADVICE[reading].format(wording.names(names, 2)) for reading, names in by_reading.items()),
        )

    def on_card(self) -> str | None:
        if self.severity != "low" or self.reading not in ("label", "none"):
            return None
        return f"It is missing in {self.count}{self.where()}. {_ADVICE[self.reading].format('it')}"

    def where(self) -> str:
        if self.warm_up:
            return f", mostly in the first {wording.plural(self.warm_up, 'row')} of each series"
        if not (found := self.leaning):
            return ""
        inside, outside = percent(found.hits / found.rows), percent(found.other_hits / found.other_rows)
        return f": {inside} where {found.text}, against {outside} elsewhere{self.scope.aside}"

    def fixes(self) -> list[Fix]:
        if self.reading in ("lost", "lost in a series"):
            how = "median" if self.reading == "lost" else "interpolate"
            return [fix("impute", self.column, how=how), fix("flag", self.column)]
        return [fix("check" if self.reading == "none" else "flag", self.column)]

    def rows(self) -> pl.Expr:
        return self.column.expr.is_null()

    def chart(self, items: Sequence[Self]) -> Bars | None:
        return shares_chart("Share of values missing", {item.column.name: item.count.share for item in items})


@rule(Gaps)
def missing_values(table: Table) -> Iterator[Gaps]:
    threshold = table.options.thresholds.missing
    alone = {
        found.columns[0]: found.condition for found in gap_sets(table) if len(found.columns) == 1 and not found.gate
    }
    changed = {found.columns[0] for found in gap_sets(table) if found.is_recording_change}
    # A total, or the other amounts of which a row has one, shows that these blanks mean none.
    explained = {term for equation, _ in formulas(table) if equation.blanks_as_zero for term in equation.terms}
    explained.update(either.columns if (either := alternatives(table)) else ())
    alone = {column: condition for column, condition in alone.items() if column not in explained}
    columns = [column for column in alone if column.missing >= threshold * table.rows]
    if not columns and len(alone) >= 3:
        lacks, rows = table.missing_patterns
        incomplete = rows @ lacks[:, [column in alone for column in table.columns.values()]].any(axis=1)
        columns = list(alone) if incomplete >= 3 * threshold * table.rows else []
    for place, column in enumerate(columns):
        count, is_main = table.scope.count(column.missing), column is headline_measure(table)
        reading, warm_up = _reading(table, column, alone[column]) if place < _MOST_READ else ("none", 0)
        is_optional = column.type == "text" or count.share >= _OPTIONAL
        if column in changed and not warm_up:
            reading, is_optional = "recording change", False
        if is_optional and not (is_main or is_study(table) or alone[column]):
            continue  # its card shows that it is seldom filled in
        matters = count.share >= threshold if is_main else count.share >= 2 * threshold and not is_optional
        if not (is_main or is_study(table) or alone[column] or column in changed):
            if reading in ("label", "none") and not lists_traits(table):
                continue  # gaps without a story or a remedy are on the cards
            matters = False
        yield Gaps(
            column=column,
            count=count,
            reading=reading,
            warm_up=warm_up,
            leaning=alone[column],
            scope=table.sample.scope if alone[column] and not warm_up else table.scope,
            severity="medium" if matters else "low",
            consequence=(0.65 if is_main else 0.45) + 0.2 * min(count.share, 1 - count.share / 2),
        )


def _reading(table: Table, column: Column, leaning: Condition | None) -> tuple[Reading, int]:
    """What its gaps most likely are. In doubt they are not lost, as a made-up value does more harm than a gap."""
    ends, past = gaps_at_the_ends(table, column), history(table)
    if ends.warm_up:
        return "warm-up", ends.warm_up
    if column.type in ("nominal", "ordinal", "binary"):
        return "label", 0
    if ends.share >= 0.5 and column.is_numeric:
        return "unrecorded", 0
    if column not in table.measures or column.meaning.is_position or column.missing > _MOST_LOST * table.rows:
        return "none", 0
    is_amount = column.meaning.additive or (column.is_whole and column.values[0] == 1)
    lacks_zero = is_amount and column.values[0] > 0  # so a gap may be how it writes zero
    is_one_sided = leaning and (leaning.hits >= 0.8 * leaning.rows or leaning.other_hits <= 0.01 * leaning.other_rows)
    is_marked = bool(column.cells.unreadable)  # someone wrote why there is no number, such as "suppressed"
    if column is headline_measure(table) and not (past and past.design == "readings"):
        return "none", 0  # made-up values would become part of the result
    if lacks_zero or is_one_sided or is_marked or _goes_with_a_name(table, column):
        return "none", 0
    if past and past.design != "events":
        return "lost in a series", 0
    return "none" if keeps_records(table) else "lost", 0  # in records, what is missing was seldom there to be lost


def _goes_with_a_name(table: Table, column: Column) -> bool:
    """Each firm or person has the value in all its rows or in none, as when only some are rated."""
    named = [c for c in table.columns.values() if c.role in ("key", "label") and 2 * c.distinct <= len(table.sample)]
    lacks = table.sample.missing(column).astype(float)
    most_varied = sorted(named, key=lambda other: -other.distinct)[:_MOST_NAMES]
    return any(variance_explained(table.sample.codes(other), lacks).adjusted >= DECIDES for other in most_varied)


class EmptyColumn(Evidence, kw_only=True):
    kind = "missing"
    raised_when = "A column has no values."

    column: Column

    def words(self, items: Sequence[Self]) -> Words:
        empty = [item.column.name for item in items]
        return Words(
            headline=f"{short_names(empty)} {agree(empty, 'is', 'are')} empty",
            message=f"{wording.names(empty)} {agree(empty, 'has', 'have')} no values.",
            why="An empty column can be the trace of a failed export or join, and it makes every row incomplete.",
            advice=f"Check that nothing was lost, then drop {agree(empty, 'it', 'them')}.",
        )

    def on_card(self) -> str:
        return "Check that nothing was lost in an export or a join, then drop it."

    def fixes(self) -> list[Fix]:
        return [fix("drop_column", self.column)]


@rule(EmptyColumn)
def empty_columns(table: Table) -> list[EmptyColumn]:
    empty = [column for column in table.columns.values() if column.type == "empty"]
    return [EmptyColumn(column=column, severity="low", consequence=0.5) for column in empty]
