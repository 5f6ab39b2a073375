"""Find the columns that are computed from others, even where a few rows break the rule.

A column whose residuals on all the others are mostly tiny is a suspect. Its fit is repeated without the rows that
miss, cut down to the terms it needs, and rounded to short numbers. Products are sums of logarithms.
"""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.findings.equations import LEAST_SHARE, LOGARITHMS, Agreement, Equation, digits, misses, shortest
from reportgen.findings.evidence import binomial_p, convincing
from reportgen.findings.meanings import is_share
from reportgen.findings.regression import NEGLIGIBLE, forward, percentile, precision, residuals
from reportgen.findings.relating import once, picked, standardised, strongest

Form = Literal["sum", "product"]

_ROWS = 1_500
_FEWEST_ROWS = 8
_FEWEST_UNUSUAL = 3  # rows in which a term differs from its median
_MOST_FLAGS = 100
_FEW_LEVELS = 12
_MOST_BLOCKS = 5
_MOST_FAILURES = 10  # in one block
_MOST_FOUND = 60
_MOST_TERMS = {"sum": 50, "product": 4}
_SLACK = 0.003  # of the typical deviation
_SUSPECT = 0.3  # the typical residual, as a share of the typical deviation
_EXPONENTS = np.array([-4, -3, -2, -1, -0.5, 0.5, 1, 2, 3, 4])


class Formula(NamedTuple):
    equation: Equation
    agreement: Agreement  # on `table.fullest`


@once
def formulas(table: Table) -> list[Formula]:
    flags = [c for c in table.categorical if c.type == "binary" and c.counts["value"].dtype == pl.Float64]
    chosen = {*table.pairs.numeric, *flags[:_MOST_FLAGS]}
    search = _Search(table, [column for column in table.columns.values() if column in chosen])
    if len(search.columns) > 1:
        search.transforms()
        search.combinations("sum")
        search.combinations("product")
    if len(search.found) >= _MOST_FOUND:
        table.journal.limit(f"The search for formulas stopped at {_MOST_FOUND}.")
    return search.found


class _Search:
    def __init__(self, table: Table, columns: list[Column]) -> None:
        self.table, self.columns = table, columns
        self.position = {column: place for place, column in enumerate(columns)}
        rows = picked(table)
        self.values = np.array([table.sample.numbers(column)[rows] for column in columns]).reshape(-1, len(rows))
        self.free = np.ones(len(columns), bool)  # not yet known to be computed
        self.found: list[Formula] = []

    def transforms(self) -> None:
        """Logarithms and powers of one column, which keep its order and turn its largest value into theirs."""
        pairs = self.table.pairs
        for i, j in strongest((pairs.spearman.values > 0.995) & ~np.eye(len(pairs.numeric), dtype=bool), 200):
            result, term = pairs.numeric[i], pairs.numeric[j]
            options = [Equation("log", result, [term], [weight], shift) for shift in (0, 1) for weight in LOGARITHMS]
            options += [Equation("product", result, [term], [power], 1) for power in (2, 3)] if i > j else []
            for equation in options:
                miss = abs(equation.predict(term.values[None, -1:])[0] - result.values[-1])
                if miss < 0.05 + 0.01 * abs(result.values[-1]) and self._accept(equation):
                    break

    def combinations(self, form: Form) -> None:
        values = self.values if form == "sum" else np.log(np.abs(self.values))
        for equation, _ in self.found:  # a total may well be a factor, or the base of a percentage
            self.free[self.position[equation.result]] = len(equation.terms) > 1
        usable = self.free & [form == "sum" or column.distinct > 2 for column in self.columns]
        seen: set[int] = set()
        for columns, rows in _blocks(np.isfinite(values) & usable[:, None]):
            failed = set(seen)  # a formula that is new to this block has a new column in it
            while len(self.found) < _MOST_FOUND:
                columns = columns[self.free[columns]]
                if len(columns) < 2 or not self._sweep(form, columns, values[np.ix_(columns, rows)], failed):
                    break
            seen.update(columns.tolist())

    def _sweep(self, form: Form, columns: np.ndarray, values: np.ndarray, failed: set[int]) -> bool:
        """Try each suspect once. True if one had a formula, so that the others deserve a fresh look."""
        scores = standardised(values)
        deviations = np.abs(scores - percentile(scores, 0.5)[:, None])
        scores[np.count_nonzero(deviations, axis=1) < _FEWEST_UNUSUAL] = 0  # these could soak up any row that misses
        inverse = precision(scores @ scores.T / scores.shape[1])
        left = np.abs(inverse @ scores / inverse.diagonal()[:, None])
        closeness = np.fmin(percentile(left, 0.6) / percentile(deviations, 0.6), 3 / np.sqrt(inverse.diagonal()))
        closeness[~scores.any(axis=1)] = np.inf
        used: set[int] = set()
        failures = 0
        for (suspect,) in strongest((_SUSPECT - closeness).round(4), len(columns)):
            if suspect in used or columns[suspect] in failed or not self.free[columns[suspect]]:
                continue
            if failures >= _MOST_FAILURES or len(self.found) >= _MOST_FOUND:
                break
            partial = np.abs(inverse[suspect]) / np.sqrt(inverse.diagonal()) * self.free[columns]
            partial[suspect] = np.inf
            near = np.argsort(-partial, kind="stable")[: _MOST_TERMS[form] + 6]
            near = np.append(suspect, np.sort(near[1:][partial[near[1:]] > 0]))
            members, kept = _sparse_fit(scores[near], _MOST_TERMS[form])
            members = near[members].tolist()
            if members and self._accept_any(form, columns[members], values[members][:, kept]):
                used.update(members)
            else:
                failed.add(columns[suspect])
                failures += 1
        return bool(used)

    def _accept_any(self, form: Form, members: np.ndarray, values: np.ndarray) -> bool:
        """Solve for the column that looks computed: it misses only by its own rounding, and its equation is short."""
        columns = [self.columns[member] for member in members]
        computed = {found.equation.result for found in self.found}
        options = sorted(
            (equation for equation in _solved(form, columns, values) if equation.result not in computed),
            key=lambda equation: (
                sum(min(digits(weight), digits(1 / weight)) for weight in equation.weights),
                form == "product" and (not is_share(equation.result), equation.result.is_whole),
                sum(weight < 0 or weight == 0.5 for weight in equation.weights),
                -self.position[equation.result],
            ),
        )[:4]
        if len(options) > 1:
            options.sort(key=lambda e: -round(misses(e, self._of(e)[:, :300]).result_rounded.sum() / 30))
        if form == "sum" and options and options[0].result.is_numeric:
            spread = self.table.stats(options[0].result).mean_abs_dev or 0
            options.append(options[0]._replace(slack=_SLACK * spread))
        return any(map(self._accept, options))

    def _of(self, equation: Equation) -> np.ndarray:
        return self.values[[self.position[column] for column in equation.columns]]

    def _accept(self, equation: Equation) -> bool:
        if not all(self.free[self.position[column]] for column in equation.columns):
            return False
        if not _is_real(equation, self._of(equation), len(self.columns)):
            return False
        agreement = self._agreement(equation)
        longer = self._completed(equation) if equation.form == "sum" and agreement.share < 1 else None
        if longer and (better := self._agreement(longer)).share > agreement.share:
            equation, agreement = longer, better
        if agreement.share < LEAST_SHARE:
            return False
        self.found.append(Formula(equation, agreement))
        self.free[self.position[equation.result]] = False
        return True

    def _agreement(self, equation: Equation) -> Agreement:
        return misses(equation, self.table.fullest.matrix(equation.columns).T).agreement

    def _completed(self, equation: Equation) -> Equation | None:
        """A part that is nearly always zero looks like a few broken rows."""
        sample = self.table.sample
        short = sample.numbers(equation.result) - equation.predict(sample.matrix(equation.terms).T)
        worst = np.argsort(-np.nan_to_num(np.abs(short)), kind="stable")[:3]
        for column in self.columns:
            ratios = (short[worst] / sample.numbers(column)[worst]).round(2)
            if column not in equation.columns and abs(ratios[0]) == 1 and ratios[1] == ratios[0]:
                return equation._replace(terms=[*equation.terms, column], weights=[*equation.weights, ratios[0]])
        return None


def _blocks(present: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Columns, and rows in which all of them are present. Sparse columns get blocks of their own."""
    counts = present.sum(axis=1)
    waiting = counts >= _FEWEST_ROWS
    for _ in range(_MOST_BLOCKS):
        if not waiting.any():
            return
        seed = int(np.where(waiting, counts, 0).argmax())
        beside = present & present[seed]
        order = np.argsort(-beside.sum(axis=1), kind="stable")
        complete = np.logical_and.accumulate(beside[order], axis=0)
        width = int((complete.sum(axis=1) >= max(counts[seed] / 2, _FEWEST_ROWS)).sum())
        columns, rows = np.sort(order[:width]), np.flatnonzero(complete[width - 1])[:_ROWS]
        waiting[columns] = False
        # With as many columns as rows anything fits, so take neighbours: parts tend to stand beside their total.
        most = max(len(rows) * 2 // 3, len(rows) - 50)
        for start in range(0, max(width - most, 0) + most // 2, most // 2)[:20]:
            yield columns[start : start + most], rows


def _sparse_fit(scores: np.ndarray, most: int) -> tuple[list[int], np.ndarray]:
    """The few rows of `scores` that rebuild the first (with the first itself), and the points at which they do."""
    kept = np.ones(scores.shape[1], bool)
    with_constant = np.vstack([scores[1:], np.ones(len(kept))])
    for _ in range(6):
        terms = with_constant[:, kept]
        weights = precision(terms @ terms.T / len(kept)) @ (terms @ scores[0, kept]) / len(kept)
        left = np.abs(scores[0] - weights @ with_constant)
        close = left <= max(3 * percentile(left, 0.9), 1e-6)
        if np.count_nonzero(close != kept) <= kept.sum() // 1000 or close.sum() < len(scores) + 3:
            break
        kept = close
    scores = standardised(scores[:, kept])
    correlations = scores @ scores.T / scores.shape[1]
    members = [0, *forward(correlations, 0, NEGLIGIBLE, min(most + 4, len(scores) - 1))]
    while len(members) > 1:
        inverse = precision(correlations[np.ix_(members, members)])
        # What is left of the first column without each term, and with all.
        without = 1 / (inverse[0, 0] - inverse[0, 1:] ** 2 / inverse.diagonal()[1:])
        rest, weakest = 1 / inverse[0, 0], int(np.abs(without).argmin())
        if rest > 0.03:
            break
        # A small term counts in an exact formula. In a rounded one it may only be following the rounding.
        floor = 10 * NEGLIGIBLE if rest < 10 * NEGLIGIBLE else min(100 * rest, 1e-6)
        if abs(without[weakest]) > max(rest * (1.2 + 20 / max(kept.sum() - len(members), 1)), floor):
            return ([0, *sorted(members[1:])] if len(members) <= most + 1 else []), kept
        del members[weakest + 1]
    return [], kept


def _solved(form: Form, columns: list[Column], values: np.ndarray) -> Iterator[Equation]:
    """The same relation with each column as the result, in the shortest numbers that its noise allows."""
    scores = standardised(values)
    top, bottom = values.argmax(axis=1), values.argmin(axis=1)
    each = np.arange(len(columns))
    spreads = (values[each, top] - values[each, bottom]) / (scores[each, top] - scores[each, bottom])
    fitted = np.append(-1, np.linalg.lstsq(scores[1:].T, scores[0])[0])
    noise = max(float(residuals(scores[1:], scores[0]).std()), 1e-11)
    inflation = np.append(1, precision(scores[1:] @ scores[1:].T / scores.shape[1]).diagonal())
    doubt = noise * np.maximum(4 * np.sqrt(inflation / scores.shape[1]), 0.4) / np.abs(fitted)
    factors = fitted / spreads
    for result in each.tolist() if np.isfinite(factors).all() else ():
        terms = [term for term in each.tolist() if term != result]
        weights = -factors[terms] / factors[result]
        if form == "sum":
            slack = np.minimum(doubt[terms] + doubt[result], 0.2) * np.abs(weights)
            is_mean = (np.abs(weights - 1 / len(terms)) <= slack).all()
            weights = np.full(len(terms), 1 / len(terms)) if is_mean else np.array([*map(shortest, weights, slack)])
        else:
            exponents = _EXPONENTS[np.abs(weights[:, None] - _EXPONENTS).argmin(axis=1)]
            if (
                np.abs(weights / exponents - 1).max() > 0.05
                or exponents.tolist() == [1]
                or (abs(exponents) != 1).sum() > 1
            ):
                continue
            weights = exponents
        offsets = values[result] - weights @ values[terms]
        constant = float(percentile(offsets, 0.5))
        slack = max(float(percentile(np.abs(offsets - constant), 0.8)), 1e-12 * float(np.abs(values[result]).max()))
        if form == "product":
            constant = float(np.exp(constant))
            slack *= constant / 2
        if math.isfinite(constant) and weights.all() and (constant or form == "sum"):
            others = [columns[term] for term in terms]
            yield Equation(form, columns[result], others, weights.tolist(), shortest(constant, slack))


def _is_real(equation: Equation, values: np.ndarray, candidates: int) -> bool:
    """Tell a formula from a close correlation, from columns that are mostly zero, and from luck on few rows."""
    missed = misses(equation, values)
    agreement, size = missed.agreement, len(equation.columns)
    if agreement.share < LEAST_SHARE - 0.015 or agreement.holding < size + 4:
        return False
    holds, result = missed.exact if agreement.exact else missed.rounded, missed.values[0]
    unusual = missed.values != percentile(missed.values, 0.5)[:, None]
    if not holds[unusual[0]].mean() >= 0.85 or (unusual & holds).sum(axis=1).min() < _FEWEST_UNUSUAL:
        return False
    # A few distinct rows, however often they are repeated, lie on a plane.
    distinct = len(np.unique((np.sqrt(np.arange(2, size + 2)) @ standardised(missed.values[:, holds])).round(9)))
    if distinct < (3 if equation.is_plain and agreement.exact else size + 4):
        return False
    if size > 2 and distinct <= max(column.distinct for column in equation.columns) <= _FEW_LEVELS:
        return False  # one of them is a category, and the others are its flags
    if equation.result.type == "discrete" and size > 2 and not (agreement.exact or equation.is_plain):
        return False
    spread = np.abs(result - percentile(result, 0.5))[holds].mean()
    blur = missed.size[holds].mean() / spread
    if not blur <= (0.12 if equation.is_plain else 0.05 if size == 2 and distinct >= 20 else 0.015):
        return False
    chance = max(np.unique(result, return_counts=True)[1].max() / len(result), 2 * blur)
    p = binomial_p(agreement.holding - size + 1, agreement.rows - size + 1, chance)
    return convincing(p, min(math.comb(candidates, size), 10**12))
