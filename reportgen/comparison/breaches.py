"""Kinds of row that the other table has and the base lacks, counted from the facts of both."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from reportgen.comparison.ecdf import share_between
from reportgen.comparison.evidence import ColumnsDifference
from reportgen.comparison.setting import Setting
from reportgen.comparison.sides import DATES, Marginal
from reportgen.facts.variation import STRAY, usual_share
from reportgen.findings.evidence import Words
from reportgen.findings.phrases import agree
from reportgen.options import Severity
from reportgen.report.findings import Fix
from reportgen.report.variables import NumberStats
from reportgen.stats.pvalues import FALSE_ALARMS, binomial_p
from reportgen.structure.timeline import YEAR
from reportgen.table.scope import Count, Scope
from reportgen.wording import names, percent, quoted

_LUCK = 0.05  # that a fault as rare in both tables would show in the other alone
MORE = 3  # times the base's share
FAR = 3  # times the base's range, beyond it
_FAR_YEARS = 10
_HALVED, _FEWEST_DOUBLED = 0.6, 50
_DISTORTS = 0.1  # of the rows
_SIGNED = 0.1  # of the base's values are negative, in a change or a balance
_NINES = [10**digits - 1 for digits in range(6, 13)]  # fewer nines are often a real price or count
_HOW_GRAVE = (
    f"in rows where the base has none, or a {MORE} times smaller share. High from {percent(_DISTORTS)} of rows; low "
    "where chance could explain it."
)


class Breach(ColumnsDifference, kw_only=True):
    """Rows that do what those of the base do not, or seldom."""

    why: ClassVar[str]

    verbs: tuple[str, str] = ("has", "have")  # for one row and for several
    what: str
    count: Count
    before: Count

    @property
    def topic(self) -> Hashable:
        return self.what

    def words(self, items: Sequence[Self]) -> Words:
        does = f"{agree(self.count.rows, *self.verbs)} {self.what}"
        return Words(
            headline=f"{self.count.brief} {does}",
            message=f"In {self.other}, {self.count} {does}, against "
            f"{self.before if self.before.rows else 'none' + self.before.of.aside} in {self.base}.",
            why=self.why,
            advice="Ask the source what changed before you use these rows.",
        )

    def fixes(self) -> list[Fix]:
        return [Fix(action="check", columns=self.columns)]

    @classmethod
    def found(
        cls, setting: Setting, before: Count, count: Count, *, is_suspect: bool = False, **fields: Any
    ) -> Iterator[Self]:
        grave: Severity = "high" if count.share >= _DISTORTS else "medium"
        if severity := as_new(setting, before, count, grave, is_suspect=is_suspect):
            consequence = 0.7 + 0.3 * count.share
            yield cls(**setting.named, **fields, count=count, before=before, severity=severity, consequence=consequence)


def as_new(setting: Setting, before: Count, after: Count, severity: Severity, *, is_suspect: bool) -> Severity | None:
    """None unless the other table has many more such rows, and low if a random split could have left the base none.

    `is_suspect` where they are likely errors in themselves, so that fewer are enough.
    """
    if not after.rows or after.share < MORE * before.share:
        return None
    p = binomial_p(after.rows, before.rows + after.rows, after.of.rows / (before.of.rows + after.of.rows))
    if setting.convinced(p) or (is_suspect and p <= (FALSE_ALARMS if before.rows else _LUCK)):
        return severity
    return None if before.rows else "low"


class NewRepeats(Breach, kw_only=True):
    kind = "duplicate_rows"
    raised_when = f"In a comparison: a whole row, or the base's key, repeats {_HOW_GRAVE}"
    why = "Rows that were loaded twice count twice in every total, and a join on a repeated key multiplies rows."


def new_repeats(setting: Setting, key_repeats: int | None) -> Iterator[NewRepeats]:
    """`key_repeats` counts the other table's rows that repeat the base's key."""
    base, other = (side.profile.dataset for side in setting.sides)
    before, after = Scope(base.stored_rows), Scope(other.stored_rows)
    verbs, growth = ("repeats", "repeat"), max(other.stored_rows / base.stored_rows, 1)
    # Rows agree by chance more often in a longer table, and in one that has lost a column.
    is_more = other.duplicate_rows - other.duplicate_rows_error > MORE * growth**2 * base.duplicate_rows
    counts = before.count(base.duplicate_rows), after.count(other.duplicate_rows)
    fields: dict[str, Any] = {"columns": [], "verbs": verbs, "what": "an earlier row"}
    # Where many rows repeat anyway, a double load still halves the share of different ones.
    is_doubled = counts[0].share < 0.5 and counts[1].rest.share <= _HALVED * counts[0].rest.share and growth < MORE
    if len(setting.common) == base.columns:
        if is_doubled and counts[1].rows >= _FEWEST_DOUBLED:
            yield NewRepeats(
                **setting.named, **fields, before=counts[0], count=counts[1], severity="high", consequence=0.9
            )
        elif is_more:
            is_suspect = bool(base.grain) or counts[1].share > usual_share([counts[0].share], before.rows)
            yield from NewRepeats.found(setting, *counts, is_suspect=is_suspect, **fields)
    if base.grain and key_repeats and key_repeats > other.duplicate_rows + other.duplicate_rows_error:
        counts = (
            before.count(max(base.grain.repeats - base.duplicate_rows, 0)),
            after.count(key_repeats - other.duplicate_rows),
        )
        is_id = all(setting.base.values[name].meaning.role == "key" for name in base.grain.columns)
        if (counts[0].rows or not is_id) and counts[1].share <= STRAY:
            return  # it was a key only nearly, or by luck
        what = f"the {names(base.grain.columns)} of a different record"
        yield from NewRepeats.found(setting, *counts, columns=base.grain.columns, verbs=verbs, what=what)


class NewNegatives(Breach, kw_only=True):
    kind = "implausible_values"
    raised_when = f"In a comparison: a number that is no temperature, balance or the like is negative {_HOW_GRAVE}"
    why = "A changed sign, a code for a missing value or a new kind of row, such as returns, lowers every total."


def new_negatives(setting: Setting) -> Iterator[NewNegatives]:
    for name, (base, other) in setting.common.items():
        before, after = base.variable.stats, other.variable.stats
        if not isinstance(before, NumberStats) or not isinstance(after, NumberStats):
            continue
        if not base.meaning.signed and before.negatives < _SIGNED * before.count:
            yield from NewNegatives.found(
                setting,
                Scope(setting.base.rows).count(before.negatives),
                Scope(setting.other.rows).count(after.negatives),
                is_suspect=not before.negatives,
                columns=[name],
                what=f"a negative {quoted(name)}",
            )


class NewFills(Breach, kw_only=True):
    kind = "disguised_missing"
    raised_when = f"In a comparison: six nines or more, even among real values as large, occur {_HOW_GRAVE}"
    yields_to = ("disguised_missing", "implausible_values")
    why = "Such a number often stands for no value, and then distorts totals and averages."


def _nines(side: Marginal) -> int | None:
    """None where a saved report cannot tell."""
    if side.column and side.column.is_numeric:
        return int(side.column.weights[np.isin(side.column.values, _NINES)].sum())
    return 0 if isinstance(stats := side.variable.stats, NumberStats) and stats.max < _NINES[0] else None


def new_fills(setting: Setting) -> Iterator[NewFills]:
    for name, sides in setting.common.items():
        before, after = map(_nines, sides)
        if before is not None and after:
            counts = Scope(setting.base.rows).count(before), Scope(setting.other.rows).count(after)
            what = f"nothing but nines in {quoted(name)}"
            yield from NewFills.found(setting, *counts, is_suspect=True, columns=[name], what=what)


class FarDates(Breach, kw_only=True):
    kind = "implausible_values"
    raised_when = (
        f"In a comparison: some dates lie {_FAR_YEARS} years, and {FAR} times the base's range, from those of the "
        f"base, while most do not. Judged as for repeated rows."
    )
    yields_to = ("implausible_values", "disguised_missing")
    why = "Such a date usually has a mistyped year, or stands for no date. Its row falls out of every period."


def far_dates(setting: Setting) -> Iterator[FarDates]:
    for name, (base, other) in setting.common.items():
        if base.kind == other.kind == DATES and base.tells_time and other.ecdf and (ends := base.ends):
            reach = max(FAR * (ends[1] - ends[0]), _FAR_YEARS * YEAR)
            if (far := 1 - share_between(other.ecdf, ends[0] - reach, ends[1] + reach)[1]) < 0.5:
                yield from FarDates.found(
                    setting,
                    Scope(setting.base.rows).count(0),
                    Scope(setting.other.rows).count(round(far * other.variable.count)),
                    is_suspect=True,
                    columns=[name],
                    what=f"a {quoted(name)} over {_FAR_YEARS} years from the base's",
                )
