"""Columns that were added, lost or retyped."""

from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.comparison.levels import squeezed
from reportgen.comparison.measures import g_test_p
from reportgen.comparison.setting import Setting
from reportgen.comparison.sides import DATES, NUMBERS, TEXT, TRUTH, Values, is_mixed
from reportgen.report.comparison import Retyped, Schema
from reportgen.report.findings import Finding

_MOST_RENAMED = 200
_SIMILAR_NAMES = 0.8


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


def _read_alike(setting: Setting, base: Values, other: Values) -> bool:
    """Whether the kinds differ only in a format's spelling, or by the luck of where a rare label like "5+" fell."""
    if is_mixed(base, other):
        return True
    text, plain = (base, other) if base.kind == TEXT else (other, base)
    if text.kind != TEXT or plain.kind == DATES:
        return False
    if plain.kind == TRUTH:
        return text.levels.keys() <= {"true", "false"}
    labels = pl.Series(list(text.levels), dtype=pl.String)
    is_odd = labels.cast(pl.Float64, strict=False).is_null() | labels.str.contains(r"^0\d")
    odd, rows = int(np.array(list(text.levels.values())) @ is_odd.to_numpy()), text.variable.count
    by_luck = not setting.convinced(g_test_p(np.array([[odd, rows - odd], [0, plain.variable.count]])))
    return 0 < odd < rows / 2 and by_luck and text.has_all_levels


def _renamed(setting: Setting, lost: list[str], added: list[str]) -> dict[str, str]:
    spelt, renamed = {squeezed(name): name for name in added}, {}
    for name in lost:
        for close in get_close_matches(squeezed(name), spelt, 1, _SIMILAR_NAMES):
            if close == squeezed(name) or setting.base.values[name].kind == setting.other.values[spelt[close]].kind:
                renamed[name] = spelt.pop(close)
    return renamed


def schema_findings(setting: Setting, found: Schema) -> Iterator[Finding]:
    base, other = setting.quoted_names
    target = setting.options.target
    if target and target in found.lost and target not in found.renamed:
        yield Finding(
            kind="schema_change",
            severity="low",
            columns=[target],
            message=f"The target, {wording.quoted(target)}, is not in {other}.",
            why="That is usual for rows that are yet to be predicted, but a change in the target cannot be checked.",
            advice="Compare again once the outcomes are known.",
            evidence={"lost": [target]},
        )
    if found.renamed:
        pairs = [f"{wording.quoted(old)} as {wording.quoted(new)}" for old, new in found.renamed.items()]
        yield Finding(
            kind="schema_change",
            severity="high",
            columns=[*found.renamed, *found.renamed.values()],
            message=f"{wording.plural(len(pairs), 'column seems', 'columns seem')} to be renamed in {other}: "
            f"{wording.listing(pairs)}.",
            why="Code that uses the old names will fail, and their values were not compared here.",
            advice="Restore the names, then compare again.",
            evidence={"renamed": found.renamed},
            consequence=0.95,
        )
    if lost := [name for name in found.lost if name != target and name not in found.renamed]:
        only_ids = all(setting.base.values[name].variable.type == "identifier" for name in lost)
        yield Finding(
            kind="schema_change",
            severity="medium" if only_ids else "high",
            columns=lost,
            message=f"{other} lacks {wording.plural(len(lost), 'column')} of {base}: {wording.names(lost)}.",
            why="A model, query or join that uses a lost column will fail.",
            advice="Restore what is missing, or leave it out of both. If it is the outcome, say so (option --target).",
            evidence={"lost": lost},
            consequence=1,
        )
    if added := [name for name in found.added if name not in found.renamed.values()]:
        yield Finding(
            kind="schema_change",
            severity="low",
            columns=added,
            message=f"{other} has {wording.plural(len(added), 'new column')}: {wording.names(added)}.",
            why=f"Nothing built on {base} uses them, but code that picks columns by position may now pick wrongly.",
            advice="Check that the addition is intended.",
            evidence={"added": added},
        )
    for column in found.retyped:
        as_numbers = " Text can be read as numbers (option --type)." if set(column.kinds) == {NUMBERS, TEXT} else ""
        yield Finding(
            kind="schema_change",
            severity="high",
            columns=[column.name],
            message=f"{wording.quoted(column.name)} holds {column.kinds[0]} in {base}, "
            f"but {column.kinds[1]} in {other}.",
            why="Code that expects one kind of value will fail on the other, or misread it.",
            advice=f"Find what changed in the export, and convert the column.{as_numbers}",
            evidence={"base": column.kinds[0], "other": column.kinds[1]},
            consequence=0.9,
        )
