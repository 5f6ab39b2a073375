"""How the target moves along one variable, in words."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyse.column import Column
from reportgen.analyse.pair_charts import SMALLEST_GROUP
from reportgen.models import bands as banding
from reportgen.models.bands import Bands, Mean, mean_in, means_along, round_between, spell
from reportgen.models.study import Study
from reportgen.report.charts import Bars
from reportgen.wording import quoted

_SHARP = 0.8  # a threshold explains at least this share of what all the bands do; on a straight slope it has 0.75


@dataclass(frozen=True)
class Pattern:
    words: str  # a clause, or nothing where no two bands are large enough
    chart: Bars | None
    threshold: float | None = None


def pattern(study: Study, column: Column) -> Pattern:
    cut = banding.bands(study, column)
    position = banding.telling_class(study, cut)
    threshold = _threshold(study, cut, position) if column.is_numeric else None
    if threshold is not None:
        cut = banding.bands(study, column, cut=threshold)
    chart, subject = banding.chart(study, cut, position), study.outcome.subject(position)
    if threshold is None:
        return Pattern(f"{subject} {_extremes(study, cut, position)}" if chart else "", chart)
    numbers, values = study.rows.numbers(column), study.values(position)
    above, below = spell_means(study, *(mean_in(study, values, s) for s in (numbers >= threshold, numbers < threshold)))
    lower = np.unique(numbers[numbers < threshold])
    if len(lower) == 1:
        words = f"{below} where {quoted(column.name)} is {spell(lower[0])}, and {above} above that"
    else:
        words = f"{above} where {quoted(column.name)} is {spell(threshold)} or more, and {below} below that"
    return Pattern(f"{subject} is {words}", chart, threshold)


def spell_means(study: Study, *means: Mean) -> list[str]:
    values = [mean.value for mean in means]
    return [study.outcome.spell(value, max(values) - min(values)) for value in values]


def _threshold(study: Study, cut: Bands, position: int) -> float | None:
    """The one value at which the target jumps, if that is most of the story."""
    numbers, values = study.rows.numbers(cut.column), study.values(position)
    order = np.argsort(numbers, kind="stable")[: np.isfinite(numbers).sum()]
    fewest = max(SMALLEST_GROUP, len(order) // 100)
    places = np.flatnonzero(np.diff(numbers[order]) > 0)
    places = places[(places + 1 >= fewest) & (places + 1 <= len(order) - fewest)]
    if not len(places):
        return None
    x, weights = numbers[order], study.weights[order]
    centred = (values[order] - np.average(values[order], weights=weights)) * weights
    below = np.cumsum(weights)[places]
    gains = np.cumsum(centred)[places] ** 2 * (1 / below + 1 / (weights.sum() - below))
    best = places[gains.argmax()]
    parts = cut.of_row[order] * 2 + (np.arange(len(order)) > best)
    by_bands = (np.bincount(parts, centred) ** 2 / np.maximum(np.bincount(parts, weights), 1e-12)).sum()
    by_missing = _missing_gain(study, numbers, values)
    if gains.max() < _SHARP * by_bands or gains.max() <= by_missing:
        return None
    # Any threshold nearby that does as well will do, and a round one is easier to remember.
    good = np.append(gains >= 0.99 * gains.max(), False)
    first = last = int(gains.argmax())
    while first > 0 and good[first - 1]:
        first -= 1
    while good[last + 1]:
        last += 1
    threshold = round_between(x[places[first]], x[places[last] + 1])
    return float(np.ceil(threshold)) if cut.column.is_whole else threshold


def _missing_gain(study: Study, numbers: np.ndarray, values: np.ndarray) -> float:
    missing = np.isnan(numbers)
    if not missing.any():
        return 0
    centred = (values - np.average(values, weights=study.weights)) * study.weights
    return float(centred[missing].sum() ** 2 * (1 / study.weights[missing].sum() + 1 / study.weights[~missing].sum()))


def _extremes(study: Study, cut: Bands, position: int) -> str:
    means = means_along(study, cut, position)
    named = {band: mean for band, mean in means.items() if cut.labels[band] != banding.OTHER}
    if len(named) < 2:
        named = means
    # The surest extremes, so that a small band does not win by luck.
    highest = max(named, key=lambda band: named[band].low)
    lowest = min((band for band in named if band != highest), key=lambda band: named[band].high)
    run = [band for band in named if cut.labels[band] not in (banding.MISSING, banding.OTHER)]
    if cut.ordered and len(run) > 2 and {highest, lowest} <= set(run):
        first, last = named[run[0]], named[run[-1]]
        if abs(last.value - first.value) >= 0.8 * abs(named[highest].value - named[lowest].value):
            start, end = spell_means(study, first, last)
            verb = "rises" if last.value > first.value else "falls"
            return f"{verb} from {start} where {cut.where(run[0])} to {end} where it is {cut.level(run[-1])}"
    high, low = spell_means(study, named[highest], named[lowest])
    return f"is {high} where {cut.where(highest)}, and {low} where it is {cut.level(lowest)}"
