"""Groups of rows in which a model does clearly worse than in the others."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import itemised, short_name
from reportgen.models.contrasts import Predicate, count_among
from reportgen.models.outcome import Score
from reportgen.models.ranking import Predictor
from reportgen.models.scores import roc_auc
from reportgen.models.study import MOST_DUMMIES, Study, is_number
from reportgen.report.charts import Bars
from reportgen.report.findings import Fix
from reportgen.stats.groups import within
from reportgen.stats.linear import correlation
from reportgen.stats.pvalues import convincing, correlation_p, normal_p
from reportgen.stats.ranks import ranks
from reportgen.table.column import Column
from reportgen.table.scope import Count, Scope
from reportgen.wording import fixed, percent

_GAP = {"roc_auc": 0.1, "r2": 0.3}
_GRAVE = 1.5  # times that gap
_LARGER_ERRORS = 1.5
_SMALLEST, _LARGEST = 0.03, 0.6  # of the rows
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 40, 15
_ENDS = (0.1, 0.2, 0.35)  # of a number's rows
_WEAK_ALONE = 0.25  # power; along a stronger number, the scores in its bands differ by its own effect
_MOST_COLUMNS, _MOST_CLASSES, _MOST_FINDINGS = 60, 5, 3


class WeakSegment(Evidence, kw_only=True):
    kind = "weak_segment"
    raised_when = (
        f"In a level, or at one end of a number, with {percent(_SMALLEST)} of the rows, the best baseline's held-out "
        f"ROC-AUC is {_GAP['roc_auc']} lower than within the others, beyond chance; or its R² is {_GAP['r2']} lower "
        f"and its errors {_LARGER_ERRORS} times as large."
    )

    where: Predicate
    target: Column
    count: Count
    event: str  # of several classes, the one that is scored
    score: Score
    elsewhere: float
    model: str
    scope: Scope

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.target)} is much harder to predict where {short_name(self.where.column)} is "
            f"{self.where.spelt}",
            message=f"Held out{self.scope.aside}, {self.model} has {itemised(items, WeakSegment.clause)}.",
            why="The overall score hides this. The target may have other causes there, or be recorded differently.",
            advice="Report the score of this group separately. Look for a predictor that it lacks, or for a fault in "
            "its labels.",
        )

    def clause(self) -> str:
        event = f" for {self.event}" if self.event else ""
        return f"{self.score}{event} where {self.where}, in {self.count}, against {fixed(self.elsewhere)} elsewhere"

    def fixes(self) -> list[Fix]:
        return [fix("check", self.where.column)]

    def rows(self) -> pl.Expr:
        return self.where.expr & self.target.expr.is_not_null()


class Shortfall(NamedTuple):
    inside: float
    elsewhere: float
    p_value: float


def weak_segments(study: Study, honest: list[Predictor], predicted: np.ndarray, model: str) -> list[WeakSegment]:
    """`predicted` is held out, for each row of the study."""
    outcome = study.outcome
    positions = [1] if outcome.is_binary else np.argsort(-outcome.counts, kind="stable")[:_MOST_CLASSES].tolist()
    segments = [segment for predictor in honest[:_MOST_COLUMNS] for segment in _segments(study, predictor)]
    found = []
    for position in positions or [0]:
        y, guess = study.values(position), predicted[:, position] if outcome.classes else predicted
        for where, inside, peers in segments:
            short = (_by_auc if outcome.classes else _by_r2)(study, y, guess, inside, peers)
            if short and convincing(short.p_value, len(segments) * max(len(positions), 1)):
                found.append(((short.elsewhere - short.inside) * inside.mean() ** 0.5, where, inside, position, short))
    told, covered = list[WeakSegment](), np.zeros(len(study), bool)
    for size, where, inside, position, short in sorted(found, key=lambda one: -round(one[0], 9)):
        if covered[inside].mean() < 0.3 and inside[covered].sum() <= 0.5 * covered.sum():  # or it is the same rows
            covered |= inside
            score = Score(outcome.metric, short.inside)
            chart = partial(Bars, title=f"Held-out score, by whether {where}", labels=["yes", "no"], highlight=[0])
            told.append(
                WeakSegment(
                    where=where,
                    target=outcome.column,
                    count=count_among(study, where.expr, pl.lit(True), "that have a target"),
                    event=str(outcome.event(position)) if len(outcome.classes) > 2 else "",
                    score=score,
                    elsewhere=short.elsewhere,
                    model=model,
                    scope=study.rows.scope,
                    severity="medium" if short.elsewhere - short.inside >= _GRAVE * _GAP[outcome.metric] else "low",
                    consequence=0.7 + min(size, 0.2),
                    draw=partial(chart, values=[short.inside, short.elsewhere]),
                )
            )
    return told[:_MOST_FINDINGS]


def _segments(study: Study, predictor: Predictor) -> Iterator[tuple[Predicate, np.ndarray, np.ndarray]]:
    """Each with its rows, and the groups within which the other rows are scored, so that like is set against like."""
    column, rows, found = predictor.column, study.rows, []
    if not is_number(column):
        peers = rows.codes(column) + 1
        largest = np.argsort(-np.bincount(peers), kind="stable")[:MOST_DUMMIES]
        shown = largest[np.bincount(peers)[largest] >= _SMALLEST * len(study)].tolist()
        found = [Predicate.of(column, column.levels["value"][level - 1] if level else None) for level in shown]
        peers = np.where(np.isin(peers, shown), peers, 0)
    else:
        peers, values = rows.missing(column).astype(int), rows.numbers(column)
        if predictor.strength.power <= _WEAK_ALONE and np.isfinite(values).any():
            for upward, shares in ((False, _ENDS), (True, 1 - np.array(_ENDS))):
                ends = np.unique(np.nanquantile(values, shares, method="nearest")).tolist()
                found += [Predicate.beyond(column, end, upward=upward) for end in ends]
        found += [Predicate.of(column, None)] if column.missing else []
    for where in found:
        inside = rows.matching(where.expr)
        if max(_FEWEST_ROWS, _SMALLEST * len(study)) <= inside.sum() <= _LARGEST * len(study):
            yield where, inside, peers


def _auc(y: np.ndarray, guess: np.ndarray) -> float:
    return roc_auc(guess, y, 1 - y)


def _by_auc(study: Study, y: np.ndarray, guess: np.ndarray, inside: np.ndarray, peers: np.ndarray) -> Shortfall | None:
    def rarer(rows: np.ndarray) -> float:
        return min(y[rows].sum(), (1 - y[rows]).sum())

    if rarer(inside) < _FEWEST_OF_A_CLASS:
        return None
    own = _auc(y[inside], guess[inside])
    if own > 1 - _GAP["roc_auc"]:
        return None
    others = [rows for level in np.unique(peers[~inside]) if rarer(rows := ~inside & (peers == level))]
    sizes = [rarer(rows) for rows in others]
    if sum(sizes) < _FEWEST_OF_A_CLASS:
        return None
    elsewhere = float(np.average([_auc(y[rows], guess[rows]) for rows in others], weights=sizes))
    if elsewhere - own < _GAP["roc_auc"]:
        return None
    # An AUC is the mean of each row's place among the other class. Those lie in 0 to 1, which bounds their variance.
    both = (own * rarer(inside) + elsewhere * sum(sizes)) / (rarer(inside) + sum(sizes))
    variance = sum(auc * (1 - auc) / 2 / rows for auc, rows in ((min(own, both), rarer(inside)), (both, sum(sizes))))
    worth = study.independent_share(inside * 1.0, np.abs(y - guess))
    return Shortfall(own, elsewhere, normal_p((elsewhere - own) / (variance / worth) ** 0.5))


def _by_r2(study: Study, y: np.ndarray, guess: np.ndarray, inside: np.ndarray, peers: np.ndarray) -> Shortfall | None:
    """Larger errors alone are no weakness, as they come with larger values."""
    errors = (y - guess) ** 2
    if errors[inside].mean() < _LARGER_ERRORS**2 * errors[~inside].mean() or not np.ptp(y[inside]):
        return None
    own = float(1 - errors[inside].mean() / y[inside].var())
    elsewhere = float(1 - errors[~inside].mean() / within(peers[~inside], y[~inside]).var())
    typical = np.median(errors[inside]) >= _LARGER_ERRORS**2 * np.median(errors[~inside])  # not by one wild row
    if not typical or not elsewhere - max(own, 0) >= _GAP["r2"]:
        return None
    series = inside * 1.0, ranks(errors)
    return Shortfall(own, elsewhere, correlation_p(correlation(*series), len(y) * study.independent_share(*series)))
