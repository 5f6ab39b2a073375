"""Variables that give the target away: by formula, by being filled in, or by value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analyse.column import Column
from reportgen.findings.equation_search import formulas
from reportgen.findings.evidence import binomial_p, convincing
from reportgen.findings.regression import correlation
from reportgen.models import bands
from reportgen.models.ranking import Predictor, says_the_same
from reportgen.models.scores import roc_auc
from reportgen.models.study import Study, ranks
from reportgen.parse.names import vocabulary, words
from reportgen.report.audit import Route
from reportgen.report.charts import Chart
from reportgen.report.findings import Finding
from reportgen.wording import names, number, percent, plural, quoted

_FEWEST_ROWS = 30
_MOST_CANDIDATES = 30
_SUSPECT = {"roc_auc": 0.975, "r2": 0.985}
_SUSPECT_IF_NAMED = {"roc_auc": 0.95, "r2": 0.9}
_EARLIER = vocabulary("lag lagged prev previous prior last past baseline base pre before initial old")

_WHY = (
    "A model would score well here and fail on new rows, if this is not known at the moment of prediction or is "
    "just the target in another form."
)


@dataclass
class Leak:
    route: Route
    columns: list[Column]
    message: str
    evidence: dict[str, Any]
    chart: Chart | None = None
    certain: bool = False
    partners: Sequence[Column] = ()  # the other terms of a sum, which are harmless alone

    def finding(self, target: str) -> Finding:
        leaking = [column.name for column in self.columns]
        it = "it" if len(leaking) == 1 else "them"
        if self.certain:
            why = "A model would only rediscover this rule, and its score would say nothing about new rows."
            advice = f"Leave {names(leaking)} out of any model of {quoted(target)}."
        else:
            why, advice = _WHY, f"Find out when {names(leaking)} can be known. Leave {it} out unless that is in time."
        return Finding(
            kind="leakage",
            severity="high",
            columns=[*leaking, *(column.name for column in self.partners), target],
            message=self.message,
            why=why,
            advice=advice,
            evidence={"route": self.route, **self.evidence},
            chart=self.chart,
            consequence=1 if self.certain else 0.95,
        )


def find_leaks(study: Study, ranking: list[Predictor]) -> list[Leak]:
    leaks = _derived(study)
    leaks += _by_formula(study, _columns(leaks))
    leaks += _by_being_filled(study, _columns(leaks))
    return leaks + _by_value(study, [p for p in ranking if p.column not in _columns(leaks)])


def _columns(leaks: list[Leak]) -> set[Column]:
    return {column for leak in leaks for column in leak.columns}


def _derived(study: Study) -> list[Leak]:
    target = study.outcome.name
    uses = {name: set(expression.names.values()) for name, expression in study.table.scan.plan.derived.items()}
    for used in uses.values():  # each may use only those before it, whose own sources are complete by now
        used.update(*(uses.get(name, ()) for name in list(used)))
    sources = [column for column in study.predictors if column.name in uses.get(target, ())]
    results = [column for column in study.predictors if target in uses.get(column.name, ())]
    wordings = (
        (sources, f"{quoted(target)} is computed by --derive from {names([column.name for column in sources])}."),
        (results, f"--derive computes {names([column.name for column in results])} from {quoted(target)}."),
    )
    return [Leak("formula", columns, message, {}, certain=True) for columns, message in wordings if columns]


def _by_formula(study: Study, known: set[Column]) -> list[Leak]:
    """Where the target is only a term, leaving out the result is enough."""
    target, leaks = study.outcome.column, []
    for found in formulas(study.table):
        equation = found.equation
        if target not in equation.columns or known & set(equation.columns):
            continue
        guilty = equation.terms if equation.result is target else [equation.result]
        named = [column for column in guilty if _is_named_after(column, target)]
        guilty = named if len(named) == 1 else guilty  # price = price per m² × area is no fault of the area
        rows = "rows" if study.table.fullest.complete else "sampled rows"
        extent = f"{'all' if found.agreement.share == 1 else percent(found.agreement.share) + ' of'} {rows}"
        extent += ", up to rounding" * (not found.agreement.exact)
        message = f"A formula gives the target away: {equation.written(quoted)} in {extent}."
        evidence = {"equation": equation.written(str, len(equation.columns)), "share": found.agreement.share}
        partners = [term for term in equation.terms if equation.form == "sum" and term not in (*guilty, target)]
        leaks.append(Leak("formula", guilty, message, evidence, certain=True, partners=partners))
        known = known | set(guilty)
    return leaks


def _is_named_after(column: Column, target: Column) -> bool:
    own = set(words(column.name))
    return len(target.name) > 2 and set() < set(words(target.name)) < own and not own & _EARLIER


def _events(study: Study) -> list[tuple[np.ndarray, str]]:
    """The yes-or-no facts about the target that a filled cell could betray."""
    outcome = study.outcome
    if outcome.classes:
        return [(study.y == position, outcome.event(position)) for position in range(len(outcome.classes))][::-1]
    zero = study.y == 0
    sides = [(~zero, f"{quoted(outcome.name)} other than 0"), (zero, f"{quoted(outcome.name)} = 0")]
    return sides if 0.1 <= zero.mean() < 1 else []


def _by_being_filled(study: Study, known: set[Column]) -> list[Leak]:
    candidates = [c for c in study.table.columns.values() if c.missing and c.count and c is not study.outcome.column]
    events = _events(study)
    betrayals = {
        column: _betrayal(study, ~study.rows.missing(column), events, len(candidates) * max(len(events), 1))
        for column in candidates
        if column not in known
    }
    found = {column: betrayal for column, betrayal in betrayals.items() if betrayal}
    if not found:
        return []
    first, *others = sorted(found, key=lambda column: -found[column][0])
    message = f"Whether {quoted(first.name)} is filled in gives the target away: {found[first][1]}."
    if len(others) == 1:
        message += f" So does {quoted(others[0].name)}: {found[others[0]][1]}."
    elif others:
        message += f" So do {names([column.name for column in others])}."
    evidence = {"balanced_accuracy": {column.name: score for column, (score, _) in found.items()}}
    return [Leak("filled", [first, *others], message, evidence, bands.chart(study, bands.filled_bands(study, first)))]


def _betrayal(
    study: Study, filled: np.ndarray, events: list[tuple[np.ndarray, str]], tried: int
) -> tuple[float, str] | None:
    """The balanced accuracy of guessing from the cell being filled, and what it shows."""
    if min(filled.sum(), (~filled).sum()) < 8:
        return None
    for state, side in (("filled in", filled), ("empty", ~filled)):
        for event, spelt in events:
            hits, rows, covered = int(event[side].sum()), int(side.sum()), side[event].mean()
            balanced, chance = (covered + 1 - side[~event].mean()) / 2, binomial_p(hits, rows, event.mean())
            # Like a date of death, it may be filled in for only some of one class, and never for the other.
            one_sided = side is filled and len(events) == 2 and hits >= 0.995 * rows and chance < 1e-9
            if (balanced >= 0.93 and convincing(chance, tried)) or (
                one_sided and covered >= 0.1 and side.mean() <= 0.5
            ):
                inside, outside = (percent(np.average(event[s], weights=study.weights[s])) for s in (side, ~side))
                return balanced, f"{inside} of the rows where it is {state} have {spelt}, against {outside} of the rest"
    if not study.outcome.classes and len(study) >= _FEWEST_ROWS and correlation(filled * 1.0, study.y) ** 2 >= 0.9:
        inside, outside = (number(study.y[side].mean()) for side in (filled, ~filled))
        return 1, f"{study.outcome.subject(0)} is {inside} where it is, and {outside} where it is not"
    return None


def _by_value(study: Study, ranking: list[Predictor]) -> list[Leak]:
    """Honest measurements can be very strong too, but then others are strong as well, and the classes blur."""
    if len(study) < _FEWEST_ROWS:
        return []
    metric, target = study.outcome.metric, study.outcome.column
    candidates = [p for p in ranking if p.strength.convincing and p.column.type != "datetime"][:_MOST_CANDIDATES]
    closeness = {predictor: _closeness(study, predictor) for predictor in candidates}
    named = [p for p in candidates if _is_named_after(p.column, target) and closeness[p] >= _SUSPECT_IF_NAMED[metric]]
    reasons = {predictor: reason for predictor in candidates if (reason := _structure(study, predictor))}
    suspects = [p for p in candidates if p in reasons or p in named or closeness[p] >= _suspect_from(p)]
    rival = next((predictor for predictor in ranking if predictor not in suspects), None)
    for predictor in suspects:
        if predictor in named or _stands_out(predictor, closeness[predictor], rival):
            reasons.setdefault(predictor, predictor.pattern.words or "it all but fixes the target")
    leaks = []
    while first := next((predictor for predictor in reasons if predictor in suspects), None):
        group = [first, *(p for p in suspects if p is not first and says_the_same(first, p))]
        suspects = [predictor for predictor in suspects if predictor not in group]
        leaks.append(_value_leak(study, group, reasons[first], None if suspects else rival))
    return leaks


def _suspect_from(predictor: Predictor) -> float:
    """A flag that agrees with a class in 19 rows of 20 is more likely a copy with errors than a cause."""
    outcome = predictor.study.outcome
    return 0.945 if outcome.is_binary and predictor.column.distinct == 2 else _SUSPECT[outcome.metric]


def _stands_out(predictor: Predictor, closeness: float, rival: Predictor | None) -> bool:
    """By being perfect, or by being far ahead of every other variable."""
    perfect, behind = closeness >= 0.999, 0 if rival is None else 1 - rival.strength.score
    if not predictor.study.outcome.classes:
        return perfect or behind >= 10 * (1 - closeness)
    if predictor.column.type == "continuous":  # a measurement can part two species perfectly
        return behind >= (0.1 if perfect else 0.18)
    return perfect or behind >= (0.12 if closeness >= _SUSPECT["roc_auc"] else 0.15)


def _value_leak(study: Study, group: list[Predictor], reason: str, rival: Predictor | None) -> Leak:
    first, *twins = group
    partly = len(study.outcome.classes) > 2 and first.strength.score < _SUSPECT["roc_auc"]
    target = quoted(study.outcome.name)
    gives = f"a class of {target} away" if partly else f"{target} away ({first.scored})"
    message = f"{quoted(first.name)} alone gives {gives}: {reason}."
    if twins:
        message += f" {names([twin.name for twin in twins])} {'says' if len(twins) == 1 else 'say'} the same."
    if rival and not partly:
        message += f" The best other variable, {quoted(rival.name)}, has {rival.scored}."
    evidence = {study.outcome.metric: {predictor.name: predictor.strength.score for predictor in group}}
    return Leak("value", [predictor.column for predictor in group], message, evidence, first.pattern.chart)


def _closeness(study: Study, predictor: Predictor) -> float:
    """The score, or more for a copy whose gaps, or whose long tail, hold the score down."""
    score, column = predictor.strength.score, predictor.column
    if (
        len(study.outcome.classes) > 2
        or not column.is_numeric
        or column.distinct < 20
        or predictor.strength.power < 0.3
    ):
        return score
    x = study.rows.numbers(column)
    x, y = x[np.isfinite(x)], study.y[np.isfinite(x)]
    if len(x) < max(_FEWEST_ROWS, len(study) / 2):
        return score
    if study.outcome.classes:
        return max(score, 0.5 + abs(roc_auc(x, y, 1 - y) - 0.5))
    # Ranks agree where both are zero in most rows, and values where both have one huge row; a copy has both.
    by_rank, by_value = correlation(ranks(x), ranks(y)) ** 2, correlation(x, y) ** 2
    return max(score, by_rank if by_rank >= 0.999 and np.mean(y == np.median(y)) < 0.3 else min(by_rank, by_value))


def _structure(study: Study, predictor: Predictor) -> str:
    """What only a rule, and no measurement, would produce."""
    column, outcome = predictor.column, study.outcome
    if not outcome.classes:
        codes = study.rows.codes(column) if column.distinct <= 30 < outcome.column.distinct else None
        if codes is not None and _is_cut(study.y[codes >= 0], codes[codes >= 0], whole=False):
            return f"its values are bands of {quoted(outcome.name)} that do not overlap"
        return ""
    if not column.is_numeric:
        return ""
    present = np.isfinite(study.rows.numbers(column))
    x, y = study.rows.numbers(column)[present], study.y[present]
    if present.mean() >= 0.5 and _is_cut(x, y, whole=column.is_whole):
        return f"the classes are ranges of {quoted(column.name)} that do not overlap"
    for position in range(len(outcome.classes)) if column.distinct > (3 if outcome.is_binary else 20) else ():
        own = x[y == position]
        if len(own) >= 15 and len(own) < len(x):
            pile = np.median(own)
            inside, outside = np.mean(own == pile), np.mean(x[y != position] == pile)
            if inside >= 0.99 and outside <= (0.15 if outcome.is_binary else 0.03):
                return (
                    f"it is {number(pile)} in {percent(inside)} of the {plural(len(own), 'row')} with "
                    f"{outcome.event(position)}, and in {percent(outside)} of the others"
                )
    return ""


def _is_cut(values: np.ndarray, labels: np.ndarray, *, whole: bool) -> bool:
    """Whether the labels are ranges of the values that meet at their ends, unlike groups with a natural gap."""
    order = np.lexsort((labels, values))
    values, labels = values[order], labels[order]
    changes, sizes = np.flatnonzero(np.diff(labels)), np.bincount(labels)
    if not 0 < len(changes) == np.count_nonzero(sizes) - 1 or len(values) - sizes.max() < 8:
        return False
    gaps = values[changes + 1] - values[changes]
    distinct = np.unique(values)
    at = np.searchsorted(distinct, values[changes])
    spacings = [np.median(np.diff(distinct[max(place - 5, 0) : place + 7])) for place in at]
    return bool(np.median(gaps / np.maximum(spacings, whole)) <= 6 and gaps.min() > 0)
