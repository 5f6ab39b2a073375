"""Columns that were added, lost or retyped."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import get_close_matches
from typing import Self

import numpy as np

from reportgen.comparison.evidence import ColumnDifference, Difference
from reportgen.comparison.levels import squeezed
from reportgen.comparison.measures import g_test_p
from reportgen.comparison.setting import Setting
from reportgen.comparison.sides import DATES, NUMBERS, TEXT, TRUTH, Marginal, is_mixed
from reportgen.findings.evidence import Words
from reportgen.findings.phrases import short_name, short_names
from reportgen.options import Severity
from reportgen.report.comparison import Retyped, Schema
from reportgen.table.cell_forms import matching
from reportgen.wording import listing, names, plural, quoted

_MOST_RENAMED = 200
_SIMILAR_NAMES = 0.8
_NUMBER = r"^-?(?:0|[1-9]\d*)(?:\.\d+)?$"


def schema(setting: Setting) -> Schema:
    before, after = (setting.chosen(side) for side in setting.sides)
    lost, added = [name for name in before if name not in after], [name for name in after if name not in before]
    return Schema(
        added=added,
        lost=lost,
        retyped=[
            Retyped(name=name, kinds=(base.kind, other.kind))
            for name, (base, other) in setting.common.items()
            if base.kind and other.kind and base.kind != other.kind and not _read_alike(setting, base, other)
        ],
        renamed=_renamed(setting, lost[:_MOST_RENAMED], added[:_MOST_RENAMED]),
        reordered=list(setting.common) != [name for name in after if name in before],
    )


def _read_alike(setting: Setting, base: Marginal, other: Marginal) -> bool:
    """Whether the kinds differ only in a format's spelling, or by the luck of where a rare label like "5+" fell."""
    if is_mixed(base, other):
        return True
    text, plain = (base, other) if base.kind == TEXT else (other, base)
    if text.kind != TEXT or plain.kind == DATES:
        return False
    if plain.kind == TRUTH:
        return not text.variable.private and text.levels.keys() <= {"true", "false"}
    rows = text.variable.count
    if text.column:
        odd = rows - matching(text.column, _NUMBER).rows
    else:
        odd = rows - sum(count for label, count in text.levels.items() if re.match(_NUMBER, label))
    by_luck = not setting.convinced(g_test_p(np.array([[odd, rows - odd], [0, plain.variable.count]])))
    return 0 < odd < rows / 2 and by_luck


def _renamed(setting: Setting, lost: list[str], added: list[str]) -> dict[str, str]:
    spelt, renamed = {squeezed(name): name for name in added}, {}
    for name in lost:
        for close in get_close_matches(squeezed(name), spelt, 1, _SIMILAR_NAMES):
            if close == squeezed(name) or setting.base.values[name].kind == setting.other.values[spelt[close]].kind:
                renamed[name] = spelt.pop(close)
    return renamed


class _OfSchema(ColumnDifference, kw_only=True):
    kind = "schema_change"

    @property
    def topic(self) -> Hashable:
        return None


class LostColumn(_OfSchema, kw_only=True):
    raised_when = "A column is lost. High; medium for an id, and low for the target."

    is_target: bool

    @property
    def topic(self) -> Hashable:
        return self.is_target

    def words(self, items: Sequence[Self]) -> Words:
        lost = [item.column for item in items]
        why = "A model, query or join that uses a lost column will fail."
        advice = "Restore what is missing, or leave it out of both. If it is the outcome, say so (option --target)."
        if self.is_target:
            why = "That is usual for rows that are yet to be predicted, but a change in the target cannot be checked."
            advice = "Compare again once the outcomes are known."
        what = "the target" if self.is_target else plural(len(lost), "column")
        message = f"{self.other} lacks {what} of {self.base}: {names(lost)}."
        return Words(headline=f"{self.other} lacks {short_names(lost)}", message=message, why=why, advice=advice)


class RenamedColumn(_OfSchema, kw_only=True):
    raised_when = "A column is lost, and one of a similar name is added. High."

    new_name: str

    @property
    def names(self) -> list[str]:
        return [self.column, self.new_name]

    def words(self, items: Sequence[Self]) -> Words:
        headline = f"{plural(len(items), 'column seems', 'columns seem')} to be renamed in {self.other}"
        return Words(
            headline=headline,
            message=f"{headline}: {listing([f'{item.name} as {quoted(item.new_name)}' for item in items])}.",
            why="Code that uses the old names will fail, and their values were not compared here.",
            advice="Restore the names, then compare again.",
        )


class AddedColumn(_OfSchema, kw_only=True):
    raised_when = "A column is added. Low."

    def words(self, items: Sequence[Self]) -> Words:
        headline = f"{self.other} has {plural(len(items), 'new column')}"
        return Words(
            headline=headline,
            message=f"{headline}: {names([item.column for item in items])}.",
            why=f"Nothing built on {self.base} uses them, but code that picks columns by position may pick wrongly.",
            advice="Check that the addition is intended.",
        )


class RetypedColumn(ColumnDifference, kw_only=True):
    kind = "schema_change"
    raised_when = "A column holds another kind of value: numbers, dates, text, or true and false. High."

    kinds: tuple[str, str]

    def words(self, items: Sequence[Self]) -> Words:
        as_numbers = " Text can be read as numbers (option --type)." if set(self.kinds) == {NUMBERS, TEXT} else ""
        return Words(
            headline=f"{short_name(self.column)} has turned from {self.kinds[0]} into {self.kinds[1]}",
            message=f"{self.name} holds {self.kinds[0]} in {self.base}, but {self.kinds[1]} in {self.other}.",
            why="Code that expects one kind of value will fail on the other, or misread it.",
            advice=f"Find what changed in the export, and convert the column.{as_numbers}",
        )


def schema_changes(setting: Setting, found: Schema) -> Iterator[Difference]:
    named = setting.named
    for name in found.lost:
        if name in found.renamed:
            yield RenamedColumn(**named, column=name, new_name=found.renamed[name], severity="high", consequence=0.95)
        else:
            is_target, is_id = name == setting.options.target, setting.base.values[name].meaning.role == "key"
            severity: Severity = "low" if is_target else "medium" if is_id else "high"
            yield LostColumn(**named, column=name, is_target=is_target, severity=severity, consequence=1)
    for name in found.added:
        if name not in found.renamed.values():
            yield AddedColumn(**named, column=name, severity="low", consequence=0.5)
    for column in found.retyped:
        yield RetypedColumn(**named, column=column.name, kinds=column.kinds, severity="high", consequence=0.9)
