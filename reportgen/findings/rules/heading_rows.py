"""Rows of other headings in the body of a table, as in a report that was printed in pages or sections."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import add
from typing import Self

import polars as pl

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.registry import rule
from reportgen.report.findings import Fix
from reportgen.table.cell_forms import MatchingCells, stray_words
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import names

_FEWEST_COLUMNS, _FEWEST_ROWS = 3, 3


class HeadingRows(Evidence, kw_only=True):
    kind = "mixed_types"
    raised_when = f"From {_FEWEST_COLUMNS} columns of numbers each repeat a word of their own in the same rows. High."

    columns: list[Column]
    count: Count
    where: Callable[[], pl.Expr]

    def covers(self, other: Evidence) -> bool:
        """Stray text and patterns of gaps follow from the layout, in whichever columns."""
        return True

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{self.count.brief} look like headings: this may be several tables, one below another",
            message=f"In {self.count}, {names(names_of(self.columns), 3)} each hold a word in place of a number.",
            why="Below such a heading a column may mean something else, and subtotals are likely. Figures for a whole "
            "column then mix unlike things.",
            advice="Split the file into its tables, or export the data without the page layout.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", *self.columns)]

    def rows(self) -> pl.Expr:
        return self.where()


@rule(HeadingRows)
def headings_among_the_rows(table: Table) -> Iterator[HeadingRows]:
    """The same remark in several columns, such as "withheld", is no heading."""
    by_rows: dict[int, dict[int, tuple[Column, MatchingCells]]] = defaultdict(dict)
    for column in table.columns.values():
        for word, cells in stray_words(column, _FEWEST_ROWS).items():
            by_rows[cells.rows].setdefault(word, (column, cells))
    for rows, words in sorted(by_rows.items(), reverse=True):
        found = dict(words.values())
        if len(found) >= _FEWEST_COLUMNS and _coincide(table, found, rows):
            first = next(iter(found.values()))
            yield HeadingRows(
                columns=list(found), count=table.scope.count(rows), where=first.where, severity="high", consequence=1
            )
            return


def _coincide(table: Table, found: dict[Column, MatchingCells], rows: int) -> bool:
    """Among numbers, the scanned rows keep only a gap where the word was."""
    marks = (column.expr.is_null() if column.is_numeric else cells.where() for column, cells in found.items())
    together = pl.all_horizontal(marks).sum()
    return bool(table.fold(lambda frame: frame.select(together).item(), add, found) >= rows)
