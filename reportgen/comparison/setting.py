"""The two tables, and the standard of proof that every part of a comparison shares."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from reportgen import wording
from reportgen.comparison.sides import Marginal, Period, Side
from reportgen.options import Options
from reportgen.report.saved import blaming
from reportgen.stats.pvalues import convincing
from reportgen.table.journal import Journal

_TESTS_PER_VARIABLE = 3  # its values, its gaps, and its levels
_OVERLAP = 0.5  # of the shorter period; with more, the tables are parts or editions of one


class Succession(NamedTuple):
    """The two tables are about different times."""

    time: list[str]
    periods: tuple[Period, Period] | None  # None where each table has a single date or number of a period


@dataclass(eq=False)
class Setting:
    base: Side
    other: Side
    options: Options
    files: list[str]  # the names of the saved reports among them
    journal: Journal = field(default_factory=Journal)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.base, self.other

    @cached_property
    def names(self) -> tuple[str, str]:
        base, other = (side.profile.dataset.name for side in self.sides)
        return (base, other) if wording.shorten(base) != wording.shorten(other) else ("base", "other")

    @property
    def named(self) -> dict[str, Any]:
        """The names in quotation marks, as the fields that every `Difference` has."""
        return {"base": wording.quoted(self.names[0]), "other": wording.quoted(self.names[1])}

    def chosen(self, side: Side) -> dict[str, Marginal]:
        """A saved report was not read with these options, so they choose among its columns here."""
        options = self.options
        wanted = {*(options.columns or side.values), *options.derive} - {*options.exclude, options.weight}
        return {
            name: values
            for name, values in side.values.items()
            if name in wanted or name in (options.target, options.by)
        }

    @cached_property
    def common(self) -> dict[str, tuple[Marginal, Marginal]]:
        other = self.chosen(self.other)
        return {name: (values, other[name]) for name, values in self.chosen(self.base).items() if name in other}

    @cached_property
    def succession(self) -> Succession | None:
        """Rows may have been chosen by another date than the one that they are about."""
        axis = self.base.profile.dataset.time or self.other.profile.dataset.time
        dates = [[name] for name, pair in self.common.items() if min(one.variable.distinct for one in pair) > 1]
        overlaps = []
        for time in [axis, *dates] if axis and set(axis) <= self.common.keys() else dates:
            base, other = (side.period(time) for side in self.sides)
            if base and other:
                shared = min(base.start + base.length, other.start + other.length) - max(base.start, other.start)
                overlaps.append((max(shared, 0) / min(base.length, other.length), Succession(time, (base, other))))
        if overlaps:
            overlap, least = min(overlaps, key=lambda each: each[0])
            return least if overlap < _OVERLAP else None
        for name, (before, after) in self.common.items():
            is_stamp = before.tells_time and before.variable.distinct == after.variable.distinct == 1
            if is_stamp and not before.variable.private and before.levels.keys() != after.levels.keys():
                return Succession([name], None)
        return None

    @property
    def is_next_period(self) -> bool:
        """A delivery, in which the usual movement is no fault. To a model, which a target implies, it still matters."""
        return bool(self.succession) and not self.options.target

    def blaming_files(self) -> AbstractContextManager[None]:
        return blaming(" or ".join(self.files)) if self.files else nullcontext()

    def convinced(self, p: float) -> bool:
        return convincing(p, _TESTS_PER_VARIABLE * len(self.common))
