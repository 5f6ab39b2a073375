"""The variables that honestly tell most about the target."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, short_name
from reportgen.models.outcome import Score
from reportgen.models.ranking import Predictor, says_the_same
from reportgen.models.study import Study
from reportgen.report.events import sentence_case
from reportgen.report.findings import LONGEST_HEADLINE, Fix
from reportgen.stats.linear import correlation
from reportgen.stats.pvalues import convincing, correlation_p
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Scope
from reportgen.wording import names, quoted

_MOST_DRIVERS = 5
_MAIN_DRIVERS = 3  # these rank above remarks on shapes and gaps
_MOST_CANDIDATES = 25
_LEAST = {"roc_auc": 0.6, "r2": 0.04}
_LEAST_EXPLAINED = 0.03  # which a sharp effect in few rows reaches before its ROC-AUC does


class SinglePredictor(Evidence, kw_only=True):
    kind = "driver"
    raised_when = (
        f"A variable alone reaches ROC-AUC {_LEAST['roc_auc']} or R² {_LEAST['r2']} in held-out rows, beyond chance. "
        f"At most {_MOST_DRIVERS}; variables that say the same share one. The first {_MAIN_DRIVERS} are medium."
    )

    column: Column
    twins: list[Column]
    target: Column
    score: Score
    scope: Scope
    pattern: str
    threshold: float | None
    is_step: bool
    is_strongest: bool

    @property
    def topic(self) -> Hashable:
        return self.column

    def words(self, items: Sequence[Self]) -> Words:
        role = "is the strongest single predictor of" if self.is_strongest else "helps to predict"
        message = f"{quoted(self.column.name)} {role} {quoted(self.target.name)} ({self.score}): {self.pattern}."
        if twins := names_of(self.twins):
            message += f" {names(twins)} {agree(twins, 'says', 'say')} much the same."
        step = " The effect is a step, so give a linear model the threshold as a flag." if self.is_step else ""
        headline = sentence_case(self.pattern) + ("" if self.scope.is_whole else ", in a sample")
        if len(headline) > LONGEST_HEADLINE:
            headline = f"{short_name(self.column)} {role} {short_name(self.target)}"
        return Words(
            headline=headline,
            message=message,
            why=f"This holds in cross-validation{self.scope.aside}. It shows what goes with the target, not what "
            "causes it.",
            advice=f"Use it only if it is known at the moment of prediction.{step}",
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", self.column)]


def is_driver(predictor: Predictor) -> bool:
    found, outcome = predictor.strength, predictor.study.outcome
    is_sharp = bool(outcome.classes) and found.explained >= _LEAST_EXPLAINED
    return found.convincing and (found.score >= _LEAST[outcome.metric] or is_sharp)


def drivers(study: Study, honest: list[Predictor]) -> list[Evidence]:
    """Variables that say the same share a finding."""
    waiting = [predictor for predictor in honest[:_MOST_CANDIDATES] if is_driver(predictor)]
    findings: list[Evidence] = []
    while waiting and len(findings) < _MOST_DRIVERS:
        first, *rest = waiting
        twins = [
            predictor for predictor in rest if says_the_same(first, predictor) and says_the_same(predictor, first, 0.5)
        ]
        waiting = [predictor for predictor in rest if predictor not in twins]
        if first.strength.explained < honest[0].strength.explained / 10 and len(findings) >= 3:
            break
        if first.pattern.words and _outlasts_repeats(first, len(honest)):
            findings.append(_driver(study, first, twins, first is honest[0], len(findings)))
    return findings


def _outlasts_repeats(predictor: Predictor, tried: int) -> bool:
    """Its test took the rows as independent, which those of one entity are not."""
    study = predictor.study
    if not study.grouping.entity:
        return True
    position = int(predictor.told.var(axis=1).argmax())
    told, y = predictor.told[position], study.ranks[:, position]
    return convincing(correlation_p(correlation(told, y), len(study) * study.independent_share(told, y)), tried)


def _driver(study: Study, first: Predictor, twins: list[Predictor], strongest: bool, place: int) -> SinglePredictor:
    return SinglePredictor(
        column=first.column,
        twins=[twin.column for twin in twins],
        target=study.outcome.column,
        score=first.scored,
        scope=study.rows.scope,
        pattern=first.pattern.words,
        threshold=first.pattern.threshold,
        is_step=_is_a_step(study, first),
        is_strongest=strongest,
        severity="medium" if place < _MAIN_DRIVERS else "low",
        consequence=0.99 - 0.06 * place,
        draw=lambda: first.pattern.chart,
    )


def _is_a_step(study: Study, predictor: Predictor) -> bool:
    """Whether its threshold tells far more than a slope would."""
    if predictor.pattern.threshold is None or len(study.outcome.classes) > 2:
        return False
    x = study.rows.numbers(predictor.column)
    x, y = x[np.isfinite(x)], study.focus[1][np.isfinite(x)]
    return correlation((x >= predictor.pattern.threshold) * 1.0, y) ** 2 >= 1.7 * correlation(x, y) ** 2
