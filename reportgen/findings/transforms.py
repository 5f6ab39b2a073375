"""The transformation that makes a skewed column most nearly symmetric."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from msgspec import Struct

from reportgen import wording
from reportgen.report.charts import Line, Plot
from reportgen.stats.value_counts import ValueCounts

_SYMMETRIC = 0.5  # skewness within this is as good as none
_PRICES = {"log": 0, "log1p": 0, "square root": 0.25, "Yeo-Johnson": 0.75}  # for being harder to explain
_POWERS = np.arange(-20, 51) / 10


class Transform(Struct):
    name: str
    values: ValueCounts  # after it
    power: float | None = None  # of Yeo-Johnson

    @property
    def phrase(self) -> str:
        return self.name if self.power is None else f"{self.name} with λ = {wording.number(self.power)}"


def best_transform(values: ValueCounts) -> Transform | None:
    """A familiar one unless another does clearly better; None if none halves the skewness."""
    few = values.condensed(2_000)
    tried = []
    for name, function, power in _candidates(few):
        with np.errstate(all="ignore"):
            changed = function(few.values)
        if np.isfinite(changed[[0, -1]]).all():
            transform = Transform(name, ValueCounts(changed, few.counts, few.ends), power)
            if abs(transform.values.skewness) < abs(values.skewness) / 2:
                tried.append(transform)
                if abs(transform.values.skewness) <= _SYMMETRIC:
                    break
    return min(tried, key=lambda one: max(abs(one.values.skewness), _SYMMETRIC) + _PRICES[one.name], default=None)


def _candidates(values: ValueCounts) -> Iterator[tuple[str, Callable[[np.ndarray], np.ndarray], float | None]]:
    if values.low >= 0 and values.skewness > 0:
        yield ("log", np.log, None) if values.low > 0 else ("log1p", np.log1p, None)
        yield "square root", np.sqrt, None
    power = _likeliest_power(values.condensed(100))
    yield "Yeo-Johnson", partial(yeo_johnson, power=np.array(power)), power


def yeo_johnson(values: np.ndarray, power: np.ndarray) -> np.ndarray:
    logs, bent = np.log1p(np.abs(values)), np.where(values < 0, 2 - power, power)
    return np.sign(values) * np.where(bent == 0, logs, np.expm1(bent * logs) / np.where(bent == 0, 1, bent))


def _likeliest_power(values: ValueCounts) -> float:
    shares = values.counts / values.rows
    with np.errstate(all="ignore"):
        changed = yeo_johnson(values.values, _POWERS[:, None])
        variances = (changed - (changed @ shares)[:, None]) ** 2 @ shares
        stretch = (np.sign(values.values) * np.log1p(np.abs(values.values))) @ shares
        likelihood = (_POWERS - 1) * stretch - np.log(variances) / 2
    return float(_POWERS[np.where(np.isfinite(likelihood), likelihood, -np.inf).argmax()])


def normal_plot(name: str, before: ValueCounts, transform: Transform | None) -> Plot:
    """A Q-Q plot at fixed normal scores, which stop short of the most extreme rows."""
    normal = {step / 4: math.erfc(-step / 4 / math.sqrt(2)) / 2 for step in range(-12, 13)}
    scores = [score for score, share in normal.items() if min(share, 1 - share) * before.rows >= 1]
    shares = [normal[score] for score in scores]
    versions = {"as recorded": before} | ({f"after {transform.name}": transform.values} if transform else {})
    lines = [
        Line(
            name=label, x=scores, y=[round(at / values.std - values.mean / values.std, 2) for at in values.at(*shares)]
        )
        for label, values in versions.items()
    ]
    ends = [scores[0], scores[-1]]
    return Plot(
        title=f"Normal Q-Q plot of {wording.quoted(name)}: a bell shape would follow the dashed line",
        x="Expected of a bell shape (standard deviations)",
        y="Observed",
        lines=[*lines, Line(x=ends, y=ends, reference=True)],
    )
