"""Cells that the rest of the table speaks against, beyond those that other findings name."""

from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from reportgen.facts.cell_votes import MAJORITY, each_once
from reportgen.facts.doubts import Doubt, Reason, doubts
from reportgen.facts.purpose import is_study
from reportgen.findings.evidence import Words
from reportgen.findings.in_column import InColumn
from reportgen.findings.named_cells import REASONS, named_cells
from reportgen.findings.phrases import agree, itemised, short_names
from reportgen.findings.registry import of_kinds, rule
from reportgen.structure.weights import is_answered
from reportgen.table.cell_text import PATTERN_HOLDS
from reportgen.table.rows import Rows
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import listing, percent, plural, quoted

_MATTERS, _FEWEST = 0.005, 5  # a share of the rows, and rows
_DISTORTS = 0.1
_FEW_KINDS = 15
_HARMLESS = ("blank", "pattern")  # a gap misleads nobody, and an odd code may be a foreign one


class SuspectCells(InColumn, kw_only=True):
    kind = "suspect_cells"
    raised_when = (
        f"Another column fixes a cell's value, and {MAJORITY} times as many rows say otherwise, or the cell is blank; "
        f"a rare label nearly equals a common one; or a code breaks a pattern that {percent(PATTERN_HOLDS)} keep. "
        f"Medium where {_FEWEST} cells and {percent(_MATTERS)} of a column are outvoted or misspelt; high from "
        f"{percent(_DISTORTS)}."
    )

    reasons: dict[Reason, int]  # cells
    given: str | None  # the column that best tells its values
    condition: pl.Expr

    def words(self, items: Sequence[Self]) -> Words:
        cells = sum(item.count.rows for item in items)
        counted = plural(cells, "cell") + self.count.of.aside
        only_blanks = all(set(item.reasons) == {"blank"} for item in items)
        verdict = "could be filled in from other rows" if only_blanks else f"{agree(cells, 'looks', 'look')} wrong"
        if not only_blanks and any("blank" in item.reasons for item in items):
            verdict += " or could be filled in"
        at_least = "At least " if self.count.of.sampled else ""
        return Words(
            headline=f"{at_least}{plural(cells, 'cell')} of {short_names([i.column for i in items])} {verdict}",
            message=f"{counted} {verdict}: {itemised(items, SuspectCells.clause, 2)}.",
            why="A wrong or empty cell splits one thing into two, so counts, filters and joins miss its row. "
            "A real exception looks the same.",
            advice="List them with --cells OUT.csv, which suggests a value where other rows give one, and check them "
            "before you change any.",
        )

    def clause(self) -> str:
        def told(reason: Reason, cells: int) -> str:
            others = f"other rows with the same {quoted(self.given or '')}"
            predicates = {
                "dependency": f"{agree(cells, 'differs', 'differ')} from most {others}",
                "mismatch": f"{agree(cells, 'does', 'do')} not fit the rest of the row",
                "blank": f"{agree(cells, 'is', 'are')} missing where "
                f"{'such rows' if 'dependency' in self.reasons else others} have a value",
                "spelling": f"nearly {agree(cells, 'matches', 'match')} a common label",
                "pattern": f"{agree(cells, 'breaks', 'break')} the usual pattern",
            }
            return f"{cells:,} {predicates[reason]}"

        return f"in {self.name}, {listing([told(reason, cells) for reason, cells in self.reasons.items()], 5)}"

    def rows(self) -> pl.Expr:
        return self.condition


@rule(SuspectCells)
def suspect_cells(table: Table) -> list[SuspectCells]:
    """Gaps, odd codes and mere misfits alone are left to --cells, as are a cell or two in a working table."""
    found = [] if is_answered(table) else list(_by_column(table))  # no answer binds a respondent to another
    wrong = sum(cells for item in found for why, cells in item.reasons.items() if why not in (*_HARMLESS, "mismatch"))
    return found if wrong >= (1 if is_study(table) else _FEWEST) else []


def _may_be_as_meant(table: Table, doubt: Doubt) -> bool:
    """At work, a blank often does not apply, and one broad category only mostly goes with another."""
    is_tendency = bool(doubt.given and table.columns[doubt.given].distinct < _FEW_KINDS)
    return not is_study(table) and (is_tendency or doubt.reason == "blank")


def _by_column(table: Table) -> Iterator[SuspectCells]:
    if not (found := doubts(table)):
        return
    sample = each_once(table)
    rows = table.stored or Rows(sample, Scope(table.stored_rows).sample_of(sample.height))
    named = named_cells(of_kinds(table, REASONS))
    for name in dict.fromkeys(doubt.column for doubt in found):
        # A condition on the text as written cannot be tried here. It is mostly about cells that were read as missing.
        told = [
            doubt.condition.fill_null(False)
            for doubt in named
            if doubt.column == name and rows.can_try(doubt.condition)
        ]
        if not (own := [doubt for doubt in found if doubt.column == name and not _may_be_as_meant(table, doubt)]):
            continue
        is_new = ~pl.any_horizontal(told) if told else pl.lit(True)
        first = pl.coalesce(pl.when(doubt.condition & is_new).then(at) for at, doubt in enumerate(own))
        places = rows.frame.select(first).to_series().drop_nulls()
        if places.is_empty():
            continue
        reasons = {doubt.reason: cells for at, doubt in enumerate(own) if (cells := int((places == at).sum()))}
        count = rows.scope.count(len(places))
        wrong = rows.scope.count(sum(cells for reason, cells in reasons.items() if reason not in _HARMLESS))
        matters = wrong.rows >= _FEWEST and wrong.share >= _MATTERS
        yield SuspectCells(
            column=table.columns[name],
            count=count,
            reasons=reasons,
            given=next((doubt.given for doubt in own if doubt.given and doubt.reason in reasons), None),
            condition=pl.any_horizontal(doubt.condition for doubt in own) & is_new,
            severity="low" if not matters else "high" if wrong.share >= _DISTORTS else "medium",
            consequence=(0.7 if matters else 0.3) + 0.2 * count.share,
        )
