"""Words for an effect that shrinks or turns round once a third column is held fixed, with or without a target."""

from collections.abc import Hashable, Sequence
from typing import Self

from reportgen.facts.confounders import VANISHED, Confounded
from reportgen.facts.slopes import Studied, has_levels
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import short_name
from reportgen.options import Severity
from reportgen.report.charts import Bars
from reportgen.report.events import Event
from reportgen.wording import names, number, quoted

SIMPSON = (
    "This is Simpson's paradox: the groups differ in both variables, so the overall figure says the opposite of what "
    "holds inside them."
)


class AdjustedEffect(Evidence, kw_only=True):
    studied: Studied
    step: float  # in x, for which the differences are given
    before: float
    after: float
    reverses: bool
    remains: bool  # beyond chance

    @classmethod
    def of(cls, effect: Confounded, severity: Severity, consequence: float) -> Self:
        fitted, step = effect.fitted, 1 if effect.fitted.studied.sides else effect.fitted.step
        before = fitted.pooled * fitted.in_units * step
        studied, remains = fitted.studied, abs(effect.left) > 2 * effect.error
        if studied.sides and before < 0:
            studied, before = studied._replace(sides=studied.sides[::-1]), -before
        return cls(
            studied=studied,
            step=step,
            before=before,
            after=before * effect.left,
            reverses=effect.reverses or (remains and effect.left < -VANISHED) or cls.kind == "reversal",
            remains=remains,
            severity=severity,
            consequence=consequence,
        )

    @property
    def topic(self) -> Hashable:
        return self.studied.grouping

    def words(self, items: Sequence[Self]) -> Words:
        x, y, grouping = map(quoted, self.names)
        verb = "reverses" if self.reverses else "accounts for most of"
        subject = f"the mean of {y}"
        if level := self.studied.event:
            subject = Event(self.studied.y.name, level, self.studied.y.labels()).rate
        doubt = "" if self.remains else ", which could be chance"
        message = (
            f"{grouping} {verb} a link with {x}: over {self.studied.scope}, {subject} is {self._spell(self.before)} "
            f"{self._comparison}, but {self._spell(self.after)} {self._held}{doubt}."
        )
        if others := [item.studied.x.name for item in items[1:]]:
            message += f" It also undoes the link with {names(others)}."
        return Words(
            headline=f"{short_name(self.studied.grouping)} {verb} the link between {short_name(self.studied.x)} and "
            f"{short_name(self.studied.y)}",
            message=message,
            why=SIMPSON if self.reverses else f"Looking at {x} alone would credit it with what goes with {grouping}.",
            advice=f"Hold {grouping} fixed when judging {x}, unless it is a result of {x}.",
        )

    def chart(self, items: Sequence[Self]) -> Bars:
        return Bars(
            title=f"Difference in {quoted(self.studied.y.name)} {self._comparison}",
            labels=["overall", self._held],
            values=[self.before, self.after],
            highlight=[1],
            unit="share" if self.studied.event else "number",
        )

    @property
    def _comparison(self) -> str:
        x, sides = quoted(self.studied.x.name), self.studied.sides
        if sides:
            return f"where {x} is {quoted(sides[1])} than {quoted(sides[0])}"
        return f"for each {number(self.step)} more in {x}"

    @property
    def _held(self) -> str:
        grouping = self.studied.grouping
        return f"at {'equal' if has_levels(grouping) else 'similar'} {quoted(grouping.name)}"

    def _spell(self, difference: float) -> str:
        size = f"{number(100 * abs(difference), 2)} points" if self.studied.event else number(abs(difference))
        return f"{size} {'higher' if difference > 0 else 'lower'}"
