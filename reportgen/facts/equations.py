"""An equation between columns: how to write it, and in which rows it holds."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.table.column import Column

LOGARITHMS = {1.0: "ln", 1 / math.log(10): "log10", 1 / math.log(2): "log2"}
LEAST_SHARE = 0.95  # of the rows, for an equation to count

_EXACT = 1e-12
_SINGLE_PRECISION = 6e-6  # also covers files written with six significant digits
_IMMATERIAL = 5e-5  # of a ratio, as when some years are written with a decimal place fewer
_POWERS = {1.0: "{}", 2.0: "{}²", 3.0: "{}³", 4.0: "{}⁴", 0.5: "√{}"}
_MOST_WRITTEN = 7
_FEWEST_SHORTENED = 5  # of 50 values lack their last decimal place, which is then no chance


class Template(NamedTuple):
    text: str  # with a numbered field for each term
    compute: Callable[..., np.ndarray]


class Equation(NamedTuple):
    """A sum is constant + Σ weight × term, a product constant × Π term ^ weight, a log weight × ln(term + constant)."""

    form: Literal["sum", "product", "log", "template"]
    result: Column
    terms: list[Column]
    weights: list[float]
    constant: float
    slack: float = 0  # for numbers that were stored with few binary digits, whose rounding has no decimal place
    template: Template | None = None  # which needs no weights or constant
    blanks_as_zero: bool = False  # in the terms of a total

    @property
    def columns(self) -> list[Column]:
        return [self.result, *self.terms]

    @property
    def is_plain(self) -> bool:
        """With no fitted factor, it is hard to hit by chance."""
        return self.form in ("log", "template") or (
            all(abs(weight) == 1 for weight in self.weights) if self.form == "sum" else self.constant in (1, 100)
        )

    @property
    def is_copy(self) -> bool:
        return (self.form, self.weights, self.constant) == ("sum", [1], 0)

    @property
    def is_total(self) -> bool:
        return self.form == "sum" and len(self.terms) > 1 and self.is_plain and not self.constant

    @property
    def is_fixed_total(self) -> bool:
        return self.form == "sum" and set(self.weights) == {-1}

    def predict(self, terms: Any) -> Any:
        """From an array or a Polars expression for each term, without blanks that count as zero."""
        if self.template:
            return self.template.compute(*terms)
        if self.form == "sum":
            return sum(term * weight for term, weight in zip(terms, self.weights, strict=True)) + self.constant
        if self.form == "product":
            return self.constant * math.prod(term**weight for term, weight in zip(terms, self.weights, strict=True))
        shifted = terms[0] + self.constant
        return self.weights[0] * (shifted.log() if isinstance(shifted, pl.Expr) else np.log(shifted))

    def filled(self, terms: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(terms), 0, terms) if self.blanks_as_zero else terms

    def written(self, name: Callable[[str], str] = wording.quoted, most: int = _MOST_WRITTEN) -> str:
        if self.is_fixed_total:
            total = self._replace(terms=[*self.terms, self.result], weights=[1.0] * len(self.columns), constant=0)
            return f"{total.right_side(name, most)} = {_number(self.constant)}"
        return f"{name(self.result.name)} = {self.right_side(name, most)}"

    def right_side(self, name: Callable[[str], str], most: int = _MOST_WRITTEN) -> str:
        terms = [(name(term.name), weight) for term, weight in zip(self.terms, self.weights, strict=True)]
        if self.template:
            return self.template.text.format(*(term for term, _ in terms))
        if self.form == "log":
            return f"{LOGARITHMS[self.weights[0]]}({terms[0][0]}{' + 1' if self.constant else ''})"
        if self.form == "product":
            above, below = ([_POWERS[abs(w)].format(term) for term, w in terms if w * side > 0] for side in (1, -1))
            start = _times(self.constant, " × ".join(above)) if above else _number(self.constant)
            return " / ".join([start, *below])
        shared = self.weights[0] if len(terms) > 1 and len(set(self.weights)) == 1 else 1
        terms.sort(key=lambda term: term[1] < 0)
        parts = [
            f"{'+' if weight * shared > 0 else '−'} {_times(abs(weight / shared), term)}" for term, weight in terms
        ]
        if len(parts) > most:
            parts[3:-1] = [f"+ … ({len(parts) - 4} more)"]
        if shared != 1:
            total = f"({' '.join(parts).removeprefix('+ ')})"
            parts = [
                f"+ {total} / {len(terms)}" if math.isclose(shared * len(terms), 1) else f"+ {_times(shared, total)}"
            ]
        if self.constant:
            leads = self.constant > 0 and parts[0].startswith("−")
            parts.insert(
                0 if leads else len(parts), f"{'+' if self.constant > 0 else '−'} {_number(abs(self.constant))}"
            )
        return " ".join(parts).removeprefix("+ ")


class Agreement(NamedTuple):
    rows: int  # that have every column
    holding: int
    exact: bool  # or only up to rounding

    @property
    def share(self) -> float:
        return self.holding / max(self.rows, 1)


class Misses(NamedTuple):
    """Over the rows in which both sides of an equation are defined."""

    values: np.ndarray  # a row for each column
    size: np.ndarray
    exact: np.ndarray
    rounded: np.ndarray  # small enough to come from rounding the columns
    result_rounded: np.ndarray  # or from rounding the result alone


def agreement_of(equation: Equation, parts: Iterable[Misses]) -> Agreement:
    """Where whole numbers nearly always add up exactly and some miss by far, a miss by one is no rounding either."""
    rows, exact, rounded = np.sum([(len(p.size), p.exact.sum(), p.rounded.sum()) for p in parts], axis=0).tolist()
    are_errors = rounded < rows and (_adds_whole_numbers(equation) or rows - exact <= 2 * (rows - rounded))
    if exact == rows or (are_errors and exact >= LEAST_SHARE * rows):
        return Agreement(rows, exact, True)
    return Agreement(rows, rounded, False)


def misses(equation: Equation, values: np.ndarray) -> Misses:
    """`values` has a row for each of the equation's columns."""
    if equation.blanks_as_zero:
        values = np.vstack([values[0], equation.filled(values[1:])])
    predicted = equation.predict(values[1:])
    defined = np.isfinite(values[0] - predicted) & np.isfinite(values).all(axis=0)
    if not defined.all():
        values, predicted = values[:, defined], predicted[defined]
    size, magnitude = np.abs(values[0] - predicted), _magnitude(equation, values[1:], predicted)
    exact = size <= _EXACT * magnitude
    if exact.all() or (equation.is_copy and all(column.is_whole for column in equation.columns)):
        return Misses(values, size, exact, exact, exact)
    own, whole = _rounding(equation, values[1:], predicted, magnitude)
    return Misses(values, size, exact, size <= whole, size <= own)


def breaks(equation: Equation, *, exact: bool) -> pl.Expr:
    """True in the rows where both sides are defined, and differ."""
    terms = [term.number.fill_null(0) if equation.blanks_as_zero else term.number for term in equation.terms]
    predicted = equation.predict(terms)
    size, magnitude = abs(equation.result.number - predicted), _magnitude(equation, terms, predicted)
    allowed = _EXACT * magnitude if exact else _rounding(equation, terms, predicted, magnitude)[1]
    return pl.all_horizontal(size > allowed, *(each.is_finite() for each in (size, *terms)))


def _magnitude(equation: Equation, terms: Any, predicted: Any) -> Any:
    if equation.form != "sum":
        return abs(predicted)
    return sum(abs(term * weight) for term, weight in zip(terms, equation.weights, strict=True)) + abs(
        equation.constant
    )


def _rounding(equation: Equation, terms: Any, predicted: Any, magnitude: Any) -> tuple[Any, Any]:
    """The miss that rounding the result can cause, and that rounding all the columns can."""
    if _adds_counts(equation):
        return _SINGLE_PRECISION * magnitude, _SINGLE_PRECISION * magnitude
    own = _rounding_error(equation.result, predicted) + _SINGLE_PRECISION * magnitude + equation.slack
    if equation.form == "product" and equation.result.role != "money" and not equation.result.is_whole:
        own = own + _IMMATERIAL * magnitude
    # A count is never rounded, but the result may have been rounded to a whole number.
    errors = [0 if c.type == "discrete" else _rounding_error(c, terms[at]) for at, c in enumerate(equation.terms)]
    weighted = list(zip(terms, errors, equation.weights, strict=True))
    if equation.form == "sum":
        return own, 2 * own + sum(error * abs(weight) for _, error, weight in weighted)
    if equation.form == "product":  # largest where every factor was rounded down, and every divisor up
        largest = equation.predict([abs(term) + math.copysign(1, weight) * error for term, error, weight in weighted])
        return own, 2 * own + abs(abs(largest) - abs(predicted))
    moved = (equation.predict([*terms[:at], terms[at] + error, *terms[at + 1 :]]) for at, error in enumerate(errors))
    return own, 2 * own + sum(abs(each - predicted) for each in moved)


def _adds_counts(equation: Equation) -> bool:
    """Small counts are never rounded, so a sum that is out by one is wrong."""
    return _adds_whole_numbers(equation) and all(column.type in ("discrete", "binary") for column in equation.terms)


def _adds_whole_numbers(equation: Equation) -> bool:
    is_whole = equation.form == "sum" and not any(number % 1 for number in (*equation.weights, equation.constant))
    return is_whole and all(column.is_whole for column in equation.columns)


def _rounding_error(column: Column, values: Any) -> Any:
    """Half the last decimal place, and more for large values where the column keeps a few significant figures."""
    step, some = resolution(column), np.abs(_some(column))
    some = some[some > 0]
    decimals = _decimals(some / 10 ** np.floor(np.log10(some))) if step else None
    if decimals and decimals >= 2 and np.count_nonzero(some >= step * 10 ** (decimals + 1)) >= _FEWEST_SHORTENED:
        return (step + abs(values) / 10**decimals) / 2
    return step / 2


def resolution(column: Column) -> float:
    """The last decimal place in use, or 0 for a flag and for numbers that were never rounded."""
    decimals = _decimals(_some(column))
    return 10.0**-decimals if decimals is not None and column.distinct > 2 else 0.0


def _some(column: Column) -> np.ndarray:
    return column.values[:: len(column.values) // 50 + 1]


def _decimals(some: np.ndarray) -> int | None:
    shifted = some * 10.0 ** np.arange(10)[:, None]
    fits = (np.abs(shifted - shifted.round()) <= np.minimum(2e-7 * np.abs(shifted), 0.01)).all(axis=1)
    return int(fits.argmax()) if fits.any() else None


def digits(value: float) -> int:
    """Significant digits, up to twelve."""
    return len(f"{abs(value):.11e}".partition("e")[0].replace(".", "").rstrip("0"))


def shortest(value: float, slack: float) -> float:
    """The number within `slack` that is shortest to write, as a factor or as a divisor."""
    if abs(value) <= slack:
        return 0.0
    for count in range(12):
        if abs((rounded := float(f"{value:.{count}e}")) - value) <= slack:
            return rounded
        if abs(value) < 1 and abs((rounded := 1 / float(f"{1 / value:.{count}e}")) - value) <= slack / 10:
            return rounded
    return value


def _times(factor: float, term: str) -> str:
    if factor == 1:
        return term
    if abs(factor) < 1 and (digits(1 / factor), abs(factor) >= 0.011) < (digits(factor), True):
        return f"{term} / {_number(1 / factor)}"
    return f"{_number(factor)} × {term}"


def _number(value: float) -> str:
    if 0 < value < 1 and digits(value) > 8 > digits(1 / value):
        return f"1/{_number(1 / value)}"
    return wording.number(value, min(digits(value), 8) or 1, grouped=abs(value) >= 1e4)
