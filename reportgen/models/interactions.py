"""Pairs of variables in which the effect of one depends on the other.

One model adds up the effects of all the variables. What it misses is then summed over the bands of each pair.
"""

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np

from reportgen.facts.trial_rows import independent_rows
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.phrases import short_name
from reportgen.models import bands, glm
from reportgen.models.bands import Bands, mean_in, spell_means
from reportgen.models.ranking import Predictor, says_the_same
from reportgen.models.study import Study
from reportgen.report.charts import Bars
from reportgen.stats.groups import crosstab, within
from reportgen.stats.linear import least_squares
from reportgen.stats.pvalues import chi2_p, convincing
from reportgen.structure.entities import is_panel
from reportgen.structure.timeline import time_columns
from reportgen.table.column import Column
from reportgen.table.scope import Scope
from reportgen.wording import percent, quoted

_MOST_VARIABLES = 20
_MOST_TERMS = 130
_MOST_CELLS = 1_500_000
_MOST_FINDINGS = 3
_MOST_LEVELS = 30
_MOST_PIECES = 5
_FEWEST_IN_CELL = 10
_LEAST_SHARE = 0.015  # of what the added-up effects leave unexplained
_LEAST_GAIN = 0.005  # and of all the target's variance


class JointEffect(Evidence, kw_only=True):
    kind = "interaction"
    raised_when = (
        f"With a target, a pair explains {percent(_LEAST_SHARE)} of what an additive model leaves. That model is "
        "logistic for classes, and a positive number must show the interaction on the log scale too."
    )

    first: Column
    second: Column
    target: Column
    subject: str
    levels: list[str]  # two of the first column
    places: list[str]  # two conditions on the second
    means: list[str]  # for each place and level
    scope: Scope

    @property
    def topic(self) -> Hashable:
        return self.first, self.second

    def words(self, items: Sequence[Self]) -> Words:
        one, other, (a, b, c, d) = quoted(self.first.name), quoted(self.second.name), self.means
        return Words(
            headline=f"The effect of {short_name(self.first)} depends on {short_name(self.second)}",
            message=f"The effect of {one} depends on {other}. Where {self.places[0]}, {self.subject} is {a} if {one} "
            f"is {self.levels[0]}, and {b} if it is {self.levels[1]}. Where {self.places[1]}, that becomes {c} and "
            f"{d}{self.scope.aside}.",
            why="A model that adds up separate effects, as linear and logistic regression do, will miss this.",
            advice=f"Add a term for {one} × {other}, or use trees. Confirm it on new rows before building on it.",
        )


def interactions(study: Study, honest: list[Predictor]) -> list[JointEffect]:
    y = study.focus[1]
    chosen, blocks = _chosen(study, honest)
    if len(chosen) < 2:
        return []
    scales = [y]
    if not study.outcome.classes and y.min() > 0:  # effects that merely multiply need a logarithm, not a new term
        scales.append(np.log(y))
    errors = [_errors(study, np.column_stack(blocks), values) for values in scales]
    if is_panel(study.table):  # in which each entity goes its own way over time
        chosen = [predictor for predictor in chosen if predictor.column not in time_columns(study.table)]
    cuts = [bands.bands(study, predictor.column, 3, predictor.pattern.threshold) for predictor in chosen]
    tried, pairs = len(cuts) * (len(cuts) - 1) // 2, []
    for first, second in combinations(cuts, 2):
        shares = []
        for (residuals, variances), values in zip(errors, scales, strict=True):
            statistic, freedom, gain = _surprise(study, first, second, residuals, variances)
            share = (statistic - freedom) / len(study)
            enough = share >= _LEAST_SHARE and (study.outcome.classes or gain >= _LEAST_GAIN * len(y) * values.var())
            if not (enough and convincing(chi2_p(statistic * _worth(study, first, second, residuals), freedom), tried)):
                break
            shares.append(share)
        if len(shares) == len(scales) and (corners := _corners(study, first, second, *errors[0])):
            pairs.append(_joint_effect(study, first, second, corners, min(shares)))
    told: list[JointEffect] = []
    for pair in sorted(pairs, key=lambda pair: -round(pair.consequence, 9)):
        if sum(len({pair.first, pair.second} & {other.first, other.second}) for other in told) < 2:
            told.append(pair)
    return told[:_MOST_FINDINGS]


def _terms(predictor: Predictor) -> np.ndarray:
    """Columns that let a model follow the variable freely: a broken line, or one flag for each level."""
    cells = predictor.cells
    if cells.centres is not None and len(cells.sizes) > _MOST_PIECES + 2:
        terms = cells.curves(int(np.clip(len(predictor.study) // 40, 1, _MOST_PIECES)))
    else:
        terms = np.eye(len(cells.sizes))
    return terms[:, cells.sizes @ terms > 0][cells.of_row]


def _chosen(study: Study, honest: list[Predictor]) -> tuple[list[Predictor], list[np.ndarray]]:
    """The strongest variables that the rows can carry, without those that repeat a stronger one."""
    rarer = min(study.focus[1].sum(), (1 - study.focus[1]).sum()) if study.outcome.classes else len(study)
    room = min(_MOST_TERMS, len(study) // 6, rarer // 2, _MOST_CELLS // len(study))
    chosen: list[Predictor] = []
    blocks = []
    for predictor in honest[: 2 * _MOST_VARIABLES]:
        crowded = predictor.cells.centres is None and predictor.column.distinct > _MOST_LEVELS
        if crowded or len(chosen) == _MOST_VARIABLES or any(says_the_same(one, predictor, 0.85) for one in chosen[:6]):
            continue
        terms = _terms(predictor)
        if terms.shape[1] - 1 <= room:
            room -= terms.shape[1] - 1
            chosen.append(predictor)
            blocks.append(terms)
    return chosen, blocks


def _errors(study: Study, terms: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the added-up effects miss in each row, and the variance that it should have."""
    if study.outcome.classes:
        fitted = glm.logistic(terms, y, penalty=0.1 / len(y), precision=0.1).fitted
        return y - fitted, np.maximum(fitted * (1 - fitted), 1e-4)
    _, residuals, rank = least_squares((terms - terms.mean(axis=0)).T, y - y.mean())
    return residuals, np.full(len(y), residuals @ residuals / (len(y) - rank - 1) + 1e-12 * y.var())


def _worth(study: Study, first: Bands, second: Bands, residuals: np.ndarray) -> float:
    """What a row counts for, judged on those of the study that are in the table's sample."""
    _, in_sample, shared = np.intersect1d(study.table.sample.positions, study.rows.positions, return_indices=True)
    rest = within(first.of_row * len(second.labels) + second.of_row, residuals)
    worth = independent_rows(study.table, in_sample, (residuals - rest)[shared], rest[shared]) if len(shared) else 1
    return worth / max(len(shared), 1)


def _tables(first: Bands, second: Bands, *values: np.ndarray | None) -> list[np.ndarray]:
    return [crosstab(first.of_row, second.of_row, (len(first.labels), len(second.labels)), some) for some in values]


def _surprise(
    study: Study, first: Bands, second: Bands, residuals: np.ndarray, variances: np.ndarray
) -> tuple[float, int, float]:
    """A chi-squared statistic for what is left in the cells beyond each variable's own part; its freedom; its size."""
    sizes, sums, expected, seen = _tables(first, second, None, residuals, variances, residuals**2)
    across, down = np.nonzero(sizes >= _FEWEST_IN_CELL)
    if len(across) < 4:
        return 0, 0, 0
    sums, expected, seen = sums[across, down], expected[across, down], seen[across, down]
    if not study.outcome.classes:
        seen = seen - sums**2 / sizes[across, down]  # about each cell's own mean
    error = np.sqrt(np.maximum(expected, seen))
    own = np.hstack([np.eye(sizes.shape[0])[across], np.eye(sizes.shape[1])[down]]) * (expected / error)[:, None]
    _, left, rank = least_squares(own.T, sums / error)
    return float(left @ left), len(across) - rank, float(((left * error) ** 2 / sizes[across, down]).sum())


def _corners(study: Study, first: Bands, second: Bands, residuals: np.ndarray, variances: np.ndarray) -> list[int]:
    """The four cells in which the interaction also shows in the plain means, so that the sentence can be checked."""
    y = study.focus[1]
    sizes, sums, missed, expected = _tables(first, second, None, y, residuals, variances)
    usable = sizes >= _FEWEST_IN_CELL
    usable[np.array(first.labels) == bands.OTHER] = usable[:, np.array(second.labels) == bands.OTHER] = False
    sizes = np.where(usable, sizes, np.nan)

    def crossed(table: np.ndarray, sign: int = -1) -> np.ndarray:
        rows = table[:, None] + sign * table[None]
        return rows[..., :, None] + sign * rows[..., None, :]

    plain = crossed(sums / sizes) / np.sqrt(crossed(expected / sizes**2, 1))
    adjusted = crossed(missed / expected) / np.sqrt(crossed(1 / expected, 1))
    clarity = np.nan_to_num(np.minimum(plain, adjusted))
    a, b, c, d = (int(at) for at in np.unravel_index(clarity.round(9).argmax(), clarity.shape))
    return [*sorted((a, b)), *sorted((c, d))] if clarity.max() >= 2.5 else []


def _joint_effect(study: Study, first: Bands, second: Bands, corners: list[int], share: float) -> JointEffect:
    sides, places, (position, y) = corners[:2], corners[2:], study.focus
    cells = {
        place: [(first.of_row == side) & (second.of_row == place) for side in sides]
        for place in np.unique(second.of_row)
    }
    means = {
        place: [mean_in(study, y, inside) for inside in pair]
        for place, pair in cells.items()
        if min(map(np.sum, pair)) >= _FEWEST_IN_CELL
    }
    return JointEffect(
        first=first.column,
        second=second.column,
        target=study.outcome.column,
        subject=study.outcome.subject(position),
        levels=[first.level(side) for side in sides],
        places=[second.where(place) for place in places],
        means=spell_means(study, *means[places[0]], *means[places[1]]),
        scope=study.rows.scope if len(study) < study.table.rows else study.table.scope,
        severity="low",
        consequence=0.75 + min(share, 1) / 5,
        draw=partial(
            Bars,
            title=study.outcome.title(position, f"{quoted(second.column.name)} and {quoted(first.column.name)}"),
            labels=[second.labels[place] for place in means],
            values=[low.value for low, _ in means.values()],
            second=[high.value for _, high in means.values()],
            names=[first.labels[side] for side in sides],
            unit="share" if study.outcome.classes else "number",
        ),
    )
