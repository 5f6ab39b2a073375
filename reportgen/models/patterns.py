"""How the target moves along one variable, in words."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.analyse.pair_charts import SMALLEST_GROUP
from reportgen.models import bands as banding
from reportgen.models.bands import Bands, Mean, mean_in, means_along, round_between, spell, spell_means
from reportgen.models.study import Study
from reportgen.report.charts import Bars
from reportgen.report.profile import MISSING
from reportgen.stats.groups import variance_explained
from reportgen.table.column import Column
from reportgen.wording import quoted

_SHARP = 0.83  # a threshold explains at least this share of what all the bands do; on a straight slope it has 0.75


@dataclass(frozen=True)
class Response:
    words: str = ""  # a clause, or nothing where no two bands are large enough
    brief: str = ""  # the same for a table, which names the variable and the target elsewhere
    chart: Bars | None = None
    threshold: float | None = None


def pattern(study: Study, column: Column) -> Response:
    cut, outcome = banding.bands(study, column), study.outcome
    position = banding.telling_class(study, cut)
    threshold = _threshold(study, cut, position) if column.is_numeric else None
    if threshold is not None:
        cut = banding.bands(study, column, cut=threshold)
    if (chart := banding.chart(study, cut, position)) is None:
        return Response()
    told = _extremes(study, cut, position) if threshold is None else _step(study, column, threshold, position)
    verb, mean, rest = told.split(" ", 2)
    words = f"{outcome.stated(position, mean)} {rest}" if verb == "is" else f"{outcome.subject(position)} {told}"
    brief = (words if len(outcome.classes) > 2 else told.removeprefix("is ")).replace(
        f"where {quoted(column.name)} is", "where it is", 1
    )
    is_example = cut.labels[-2] == banding.OTHER and np.mean(cut.of_row == len(cut.labels) - 2) > 0.5
    start = f"among its {column.distinct:,} levels, for example, " if is_example else ""
    return Response(start + words, start + brief, chart, threshold)


def _step(study: Study, column: Column, threshold: float, position: int) -> str:
    numbers, values, name = study.rows.numbers(column), study.values(position), quoted(column.name)
    sides = (numbers >= threshold, numbers < threshold)
    above, below = spell_means(study, *(mean_in(study, values, side) for side in sides))
    upper, lower = (np.unique(numbers[side]) for side in sides)
    if len(lower) == 1:
        return f"is {below} where {name} is {spell(column, lower[0])}, and {above} above that"
    start = spell(column, upper[0]) if len(upper) == 1 else f"{spell(column, threshold)} or more"
    return f"is {above} where {name} is {start}, and {below} below that"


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
    by_bands = variance_explained(parts, values[order], weights).between
    slope = x - np.average(x, weights=weights)
    by_line = (slope @ centred) ** 2 / (slope**2 @ weights)
    by_missing = variance_explained(np.isnan(numbers).astype(int), values, study.weights).between
    if gains.max() < (_SHARP if len(places) > 3 else 0.95) * by_bands or gains.max() < max(by_missing, by_line):
        return None
    # A round threshold nearby that does nearly as well is easier to remember.
    for reach in (len(x) // 20, len(x) // 60, len(x) // 200, 0):
        threshold = round_between(x[max(best - reach, 0)], x[min(best + 1 + reach, len(x) - 1)])
        gain = gains[places == np.searchsorted(x, threshold) - 1]
        if gain.size and gain[0] >= 0.96 * gains.max():
            break
    return float(np.ceil(threshold)) if cut.column.is_whole else threshold


def _extremes(study: Study, cut: Bands, position: int) -> str:
    means = means_along(study, cut, position)
    named = {b: mean for b, mean in means.items() if cut.labels[b] != banding.OTHER and mean.rows >= len(study) / 100}
    named = named if len(named) > 1 else means
    run = {band: mean for band, mean in named.items() if cut.labels[band] not in (MISSING, banding.OTHER)}
    if cut.ordered and len(run) > 2:
        (start, first), *_, (end, last) = run.items()
        high, low = (run[band].value for band in _surest_ends(run))
        climb = list(run.values())[:: 1 if last.value > first.value else -1]
        turns = any(later.high < earlier.low for earlier, later in combinations(climb, 2))
        if abs(last.value - first.value) >= 0.8 * abs(high - low) and not turns:
            gap = named.get(len(cut.labels) - 1)
            spelt = spell_means(study, first, last, gap or last)
            verb = "rises" if last.value > first.value else "falls"
            words = f"{verb} from {spelt[0]} where {cut.where(start)}, to {spelt[1]} where it is {cut.level(end)}"
            stands_out = gap is not None and (gap.low > high or gap.high < low)
            return f"{words}, and is {spelt[2]} where it is missing" if stands_out else words
    highest, lowest = _surest_ends(named)
    spelt = spell_means(study, named[highest], named[lowest])
    return f"is {spelt[0]} where {cut.where(highest)}, and {spelt[1]} where it is {cut.level(lowest)}"


def _surest_ends(means: dict[int, Mean]) -> tuple[int, int]:
    """The highest and the lowest band, judged so that a small one does not win by luck."""
    highest = max(means, key=lambda band: means[band].low)
    return highest, min((band for band in means if band != highest), key=lambda band: means[band].high)
