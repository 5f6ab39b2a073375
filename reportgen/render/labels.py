"""A report in which each column goes by its label, in every sentence, table and chart."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from reportgen import wording
from reportgen.render.names import QUOTED, Names
from reportgen.report.catalog import TableSet
from reportgen.report.comparison import Changes
from reportgen.report.profile import Dataset, Profile
from reportgen.report.saved import Saved
from reportgen.report.variables import Variable

Labelled = TypeVar("Labelled", bound=Saved)
_NEVER_NAMES = ("kind", "evidence", "metrics", "granularity", "raw_rows")
_OPERATOR = "[+−×÷/^≈=]"


def profiles(report: Saved) -> list[Profile]:
    if isinstance(report, Changes):
        return [report.base, report.other]
    return report.tables if isinstance(report, TableSet) else [report]


def _labels(report: Profile | Changes) -> dict[str, str]:
    """By name. A name that is also a level stays, as a sentence could mean either."""
    variables = [variable for profile in reversed(profiles(report)) for variable in profile.variables]
    if not any(variable.label for variable in variables):
        return {}
    levels = {level.value for variable in variables for level in (*variable.frequencies, *variable.more_frequencies)}
    wanted = {
        variable.name: variable.label.replace("“", '"').replace("”", '"')
        + (f" ({variable.unit})" if variable.unit else "")
        for variable in variables
        if variable.label and variable.name not in levels
    }
    uses = Counter(wanted.get(name, name) for name in {variable.name for variable in variables})
    return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in wanted.items()}


def labelled(report: Labelled) -> Labelled:
    """The links of a catalog keep their names, which a join needs."""
    if isinstance(report, TableSet):
        return replace(report, tables=[labelled(table) for table in report.tables])
    new = _labels(report)
    return _Renamer(new).renamed(report) if new else report


def names(report: Saved) -> list[str]:
    """What is set as a name: the tables of a comparison, and columns."""
    tables = report.names if isinstance(report, Changes) else ()
    return [*tables, *(variable.name for profile in profiles(report) for variable in profile.variables)]


class _Renamer:
    def __init__(self, new: Mapping[str, str]) -> None:
        self._new, self._names = new, Names(new)
        name = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
        # A name alone, or as a term of an equation, or before one of its levels.
        self._terms = re.compile(
            rf"(?:^|(?<=\w\()|(?<={_OPERATOR} )|(?<={_OPERATOR} \())({name})(?=$|[)²=]| {_OPERATOR} )"
        )

    def renamed(self, node: Any) -> Any:
        if isinstance(node, str):
            return QUOTED.sub(self._quoted, node) if "“" in node else self._bare(node)
        if isinstance(node, Dataset):  # its notes speak of the source, which knows the columns by name
            return replace(node, description=self.renamed(node.description))
        if isinstance(node, Variable) and node.name in self._new:
            node = replace(node, label=None, unit=None)
        if isinstance(node, msgspec.Struct):
            return replace(node, **{name: self.renamed(getattr(node, name)) for name in _open_fields(type(node))})
        if isinstance(node, dict):
            return {self.renamed(key): self.renamed(value) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return type(node)(map(self.renamed, node))
        return node

    def _bare(self, text: str) -> str:
        return self._terms.sub(lambda term: self._new[term[1]], text)

    def _quoted(self, quote: re.Match[str]) -> str:
        whole = self._names.whole(quote[1]) or quote[1]
        return quote[0] if (label := self._bare(whole)) == whole else wording.quoted(label)


@cache
def _open_fields(kind: type[msgspec.Struct]) -> list[str]:
    """Those that may hold a name: a column called "high" is no severity."""
    return [
        field.name
        for field in msgspec.structs.fields(kind)
        if field.name not in _NEVER_NAMES and "Literal" not in repr(field.type)
    ]
