"""Labels that say nothing about their row: words for "no answer", and junk."""

import re
from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen import wording
from reportgen.facts.headlines import main_amount
from reportgen.facts.purpose import is_aggregated
from reportgen.facts.spellings import FEW_LABELS, labelled, labels_like
from reportgen.findings.charts import shares_chart
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.in_column import InCells, InColumn, missing_option, places
from reportgen.findings.phrases import itemised, short_name
from reportgen.findings.registry import rule
from reportgen.report.charts import Chart
from reportgen.structure.weights import is_answered
from reportgen.table.cell_forms import MatchingCells, commonest, is_wordy, matching, pattern_of
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import percent

_WORTH_TELLING = 0.01  # of the rows
_RECURS = 10  # rows
_LONGEST_NAME = 30  # characters on average; among longer labels, "Unknown host" is a message like the others
_DWARFS = 10  # times the rows of any other value
_FEWEST_OTHERS = 50
_SHORT = r"^(?:.{0,60}|\S+)$"  # a long text that recurs is a template
_UNIQUE = 0.8  # different values for each row
_MOST_JUNK = 0.02  # of the rows; a commoner "test" is a real category


class NoAnswer(InColumn, kw_only=True):
    kind = "disguised_missing"
    raised_when = (
        f"From {percent(_WORTH_TELLING)} of rows hold a label such as “refused” or “unknown make”, and "
        "in an aggregated table as much of its total. "
        "Medium from twice the threshold `missing`."
    )

    labels: list[str]

    def covers(self, other: Evidence) -> bool:
        return super().covers(other) and (other.kind != "concentration" or self.severity != "low")

    def words(self, items: Sequence[Self]) -> Words:
        labels = wording.names(list(dict.fromkeys(label for item in items for label in item.labels)), 3, "or")
        return Words(
            headline=f"{short_name(self.column)} is filled in but unknown in {percent(self.count.share)} of rows",
            message=f"{labels} stands in for an answer in {places(items)}.",
            why="These cells count as a category, so more is unknown than the counts of missing values say.",
            advice="Keep the category if not knowing is informative. "
            f"Otherwise pass {missing_option(self.column, self.labels)}.",
        )

    def rows(self) -> pl.Expr:
        return self.column.expr.is_in(self.labels)

    def chart(self, items: Sequence[Self]) -> Chart | None:
        return shares_chart("Share of rows without an answer", {item.column.name: item.count.share for item in items})


@rule(NoAnswer)
def words_for_missing(table: Table) -> Iterator[NoAnswer]:
    plain, vague = labels_like(table, "no answer"), labels_like(table, "vague")
    for column in labelled(table):
        found = plain.get(column, {})
        if column in vague and column.text_stats.mean_length <= _LONGEST_NAME:
            found = {label: rows for label, rows in vague[column].items() if rows >= _RECURS} | found
        if column.distinct >= _FEWEST_OTHERS and not is_answered(table):  # else "none" is an answer
            is_named = column.counts["value"].str.contains(r"^\d+$").sum() == 1 and is_wordy(column)  # 0 is no name
            is_none = pl.col("value").str.to_lowercase().is_in(["none", "0"] if is_named else ["none"])
            found = dict(column.counts.filter(is_none).iter_rows()) | found
        labels = sorted(found.keys() - set(table.options.keep_value), key=lambda label: (-found[label], label))
        labels = [label for label in labels if not _has_opposite(column, label)]
        count = table.scope.count(sum(found[label] for label in labels))
        if count.share >= _WORTH_TELLING and not _weighs_little(table, column.expr.is_in(labels)):
            yield NoAnswer(
                column=column,
                count=count,
                labels=labels,
                severity="medium" if count.share >= 2 * table.options.thresholds.missing else "low",
                consequence=0.4 + 0.5 * count.share,
            )


def _has_opposite(column: Column, label: str) -> bool:
    """Beside "available", "unavailable" is an answer."""
    opposite = re.sub(r"^(?:un|not )", "", label.lower())
    return opposite != label.lower() and bool((column.counts["value"].str.to_lowercase() == opposite).any())


def _weighs_little(table: Table, chosen: pl.Expr) -> bool:
    if not (amount := main_amount(table)) or not is_aggregated(table):
        return False
    held = amount.expr.filter(chosen).sum() < _WORTH_TELLING * amount.expr.sum()
    return bool(table.fullest.frame.select(held).item())


class Placeholder(InCells, kw_only=True):
    kind = "disguised_missing"
    raised_when = (
        f"From {percent(_WORTH_TELLING)} of rows hold one value, {_DWARFS} times as often as any other, among cells "
        "that seldom repeat or as an id such as 0; or a word for “unknown” in a private column. It is not quoted. "
        "Medium from the threshold `missing`."
    )
    yields_to = ("disguised_missing", "damaged_identifier")

    is_word: bool  # for "unknown"

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} seems to hold a placeholder in {percent(self.count.share)} of rows",
            message=f"{itemised(items, Placeholder.clause)}.",
            why="A default that is written where nothing is known counts as filled in. It also ties unrelated rows "
            "together in a join or a count of repeats.",
            advice="Look at that value. If it is a placeholder, name it with --missing COLUMN=VALUE.",
        )

    def clause(self) -> str:
        if self.is_word:
            return f"{self.name} holds a word for “unknown” in {self.count}"
        return f"{self.name} holds one and the same value in {self.count}, far more often than any other"


@rule(Placeholder)
def placeholders(table: Table) -> Iterator[Placeholder]:
    for column in table.columns.values():
        if column.role in ("key", "label", "text") and column.type != "nested" and column.distinct > _FEWEST_OTHERS:
            default = _default(column)
            is_hidden_text = column.private and column.dtype == pl.String and column.commonest_share >= _WORTH_TELLING
            words = matching(column, pattern_of("no answer")) if is_hidden_text else None
            is_word = bool(words and words.rows >= (default.rows if default else 1))
            cells = words if is_word else default
            if cells and cells.rows >= max(_RECURS, _WORTH_TELLING * table.rows):
                count = table.scope.count(cells.rows)
                yield Placeholder(
                    column=column,
                    count=count,
                    where=cells.where,
                    is_word=is_word,
                    severity="medium" if count.share >= table.options.thresholds.missing else "low",
                    consequence=0.4 + 0.5 * count.share,
                )


def _default(column: Column) -> MatchingCells | None:
    if column.commonest_share < _WORTH_TELLING or column.recounted:
        return None
    first, second = column.counts["count"].top_k(2).sort(descending=True)
    if first < _DWARFS * second:
        return None
    is_unique_otherwise = column.distinct - 1 >= _UNIQUE * (column.count - first)
    return commonest(column, _SHORT if is_unique_otherwise else pattern_of("empty key"))


class JunkLabel(InColumn, kw_only=True):
    kind = "rare_levels"
    raised_when = f"Up to {percent(_MOST_JUNK)} of rows hold junk, such as “asdf” or the column's own name. Medium."

    labels: list[str]

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} shows {self.count.brief} that may not be real",
            message=f"{itemised(items, JunkLabel.clause)}.",
            why="A column's own name among its values is the sign of files joined with their header rows."
            if self.column.name in self.labels
            else "That looks like a test entry or a placeholder, so the rest of such a row may be made up too.",
            advice="Check these rows, and remove those that are not real cases.",
        )

    def clause(self) -> str:
        return f"{self.name} is {wording.names(self.labels, 3, 'or')} in {self.count}"

    def rows(self) -> pl.Expr:
        return self.column.expr.is_in(self.labels)


def _holds_own_name(column: Column, rows: int) -> bool:
    """Rare text among numbers goes by a placeholder, so only its count can tell."""
    if column.dtype != pl.String:
        return rows in column.cells.unreadable.values()
    return matching(column, f"^{pl.escape_regex(column.name)}$").rows == rows


@rule(JunkLabel)
def junk_levels(table: Table) -> Iterator[JunkLabel]:
    junk = labels_like(table, "junk")
    for column in labelled(table):
        if column.distinct <= FEW_LABELS and column.count >= 5 * column.distinct:
            rows = dict(column.counts.iter_rows()).get(column.name, 0)
            # A row of names has others beside it, while "Veteran" alone is an answer.
            is_header = rows and any(_holds_own_name(c, rows) for c in table.columns.values() if c is not column)
            own_name = {column.name: rows} if is_header and column.distinct > 2 else {}
            most = max(_MOST_JUNK * column.count, 1)
            if rare := {label: count for label, count in (own_name | junk.get(column, {})).items() if count <= most}:
                count = table.scope.count(sum(rare.values()))
                yield JunkLabel(column=column, count=count, labels=list(rare), severity="medium", consequence=0.5)
