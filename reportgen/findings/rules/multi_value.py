"""Lists inside cells, or spread over numbered columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.lists import listings
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.in_column import InCells
from reportgen.findings.phrases import itemised, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.lexicon import has_word
from reportgen.parse.names import words
from reportgen.report.findings import Fix
from reportgen.structure.question_sets import question_of
from reportgen.table.cell_forms import items_hold
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted

_SOME, _MANY = 0.02, 0.2  # of the rows
_SHORTER = 0.8  # of the items in the first slot, at most, are in the second
_FEWEST_LABELS = 8


class Lists(InCells, kw_only=True):
    kind = "multi_value"
    raised_when = (
        f"From {percent(_SOME)} of cells hold several items between commas, semicolons or bars, and the same items "
        f"turn up in different places. Medium from {percent(_MANY)}."
    )

    separator: str
    is_within_items: bool  # the separator is, so that a split would cut them up

    def covers(self, other: Evidence) -> bool:
        return False

    def words(self, items: Sequence[Self]) -> Words:
        cut_up = [item.column.name for item in items if item.is_within_items]
        care = f" In {names(cut_up, 2)} some items hold the separator: match whole items, and do not split at it."
        return Words(
            headline=f"{short_name(self.column)} holds lists, so its counts are of combinations",
            message=f"{itemised(items, Lists.clause)}.",
            why="Each combination counts as a value of its own, so a count or a filter misses most uses of an item.",
            advice="Split the cells into a yes/no column for each item, or into a table of their own. A row with "
            "several items then counts towards each, so totals by item overlap." + (care if cut_up else ""),
        )

    def clause(self) -> str:
        return f"{self.name} lists several items, separated by {quoted(self.separator)}, in {self.count}"

    def fixes(self) -> list[Fix]:
        how = "match whole items" if self.is_within_items else f"split at {self.separator}"
        return [fix("transform", self.column, how=how)]


@rule(Lists)
def lists_in_cells(table: Table) -> Iterator[Lists]:
    for column, (cells, separator) in listings(table).items():
        if (count := table.scope.count(cells.rows)).share >= _SOME:
            yield Lists(
                column=column,
                count=count,
                where=cells.where,
                separator=separator,
                is_within_items=items_hold(column, separator),
                severity="medium" if count.share >= _MANY else "low",
                consequence=0.45 + 0.2 * count.share,
            )


class ListInColumns(Evidence, kw_only=True):
    kind = "multi_value"
    raised_when = (
        "Columns of labels differ only by a number in their names, share labels and are ever emptier. Medium where "
        f"the later ones hold {percent(_MANY)} of the items."
    )

    columns: list[Column]

    def covers(self, other: Evidence) -> bool:
        return bool(other.names) and _stem(other.names[0]) == _stem(self.names[0])

    @property
    def in_first(self) -> float:
        return self.columns[0].count / sum(column.count for column in self.columns)

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_names(self.columns)} are one list, spread over columns",
            message=f"{itemised(items, ListInColumns.clause, 2)}.",
            why="A count or a filter on one of the columns misses the items in the others, and an empty cell only "
            "means that the list is shorter.",
            advice="Stack the columns into one row for each item before you count.",
        )

    def clause(self) -> str:
        return (
            f"{names(self.names, 2)} are slots of one list, and the first holds {percent(self.in_first)} of its items"
        )

    def fixes(self) -> list[Fix]:
        return [fix("transform", *self.columns, how="stack into rows")]


def _stem(name: str) -> str:
    return re.sub(r"[\W_]*\d+\W*$", "", name)


@rule(ListInColumns)
def lists_in_columns(table: Table) -> Iterator[ListInColumns]:
    by_stem = defaultdict(list)
    for column in table.columns.values():
        is_label = column.dtype == pl.String and column.type in ("nominal", "identifier")
        is_address = has_word("personal", words(column.name), "street addresses")  # whose lines are its parts
        if is_label and not is_address and column not in question_of(table):
            by_stem[_stem(column.name)].append(column)
    for first, *later in by_stem.values():
        sizes = [column.count for column in (first, *later)]
        if later and sizes == sorted(sizes, reverse=True) and sizes[1] < _SHORTER * sizes[0]:
            second = table.sample.frame[later[0].key].drop_nulls()
            is_alike = first.private == later[0].private and first.distinct >= _FEWEST_LABELS
            if is_alike and second.is_in(table.sample.frame[first.key].implode()).sum() > len(second) / 2:
                item = ListInColumns(columns=[first, *later], severity="low", consequence=0.62)
                item.severity = "medium" if item.in_first <= 1 - _MANY else "low"
                yield item
