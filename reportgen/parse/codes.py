"""Numbers such as -999 that stand for "no value" by convention."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from reportgen.parse.names import names_code, names_money, words
from reportgen.parse.spellings import Spellings

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_UNSIGNED = {*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9, 99999.99, 999.999, 9999.999}
# The fill values of climate models, netCDF and 32-bit rasters.
_FILLS = {1e20, 1e30, -1e30, 9.96921e36, 9.969209968386869e36, -3.4028235e38, -3.4028234663852886e38}
_CONVENTIONAL = frozenset(
    _UNSIGNED
    | _FILLS
    | {-code for code in _UNSIGNED}
    | {-9, -9.99, -999.25, -32768, 32767, 65535, -(2**31), 2**31 - 1, 2**32 - 1}
)
# Surveys number their other non-answers (refused, don't know) just below the nines, or with other repeated digits.
_COMPANIONS = frozenset(
    sign * code for sign in (1, -1) for n in (9, *_NINES[:6]) for code in (n - 1, n - 2, n / 9 * 8, n / 9 * 7)
) - {7, 8}
_DOUBTFUL = frozenset({-1, -100, -200, -1000})
_CANDIDATES = _CONVENTIONAL | _COMPANIONS | _DOUBTFUL
# One column cannot show that such a number is a code, but several can. -100 is also a total loss.
_ODD = frozenset(
    -digit * pattern for digit in range(1, 10) for pattern in (100, 1000, 10_000, 111, 1111, 11_111)
).union(code for code in _CONVENTIONAL | _COMPANIONS if code <= -99) - {-100}
_FEW_VALUES = 5  # too few to show where a column's values usually lie
_MOST_CODES = 4  # at either end of a column
_FAR = 2  # the distance of a code from the other values, in widths of their range
_FAR_PAST_A_TAIL = 10


class Code(Struct, frozen=True):
    value: float
    count: int
    certain: bool  # it cannot be a measurement, so it counts as missing; otherwise it may be real and is kept


class Stray(Struct, frozen=True):
    """A round negative number that stands alone below a column's values."""

    value: float
    others: tuple[float, float]  # the least and greatest of the rest
    telling: bool  # it repeats, and no measurement in the column is negative
    spellings: frozenset[str] = frozenset()


def find_stray(numbers: Spellings, name: str) -> Stray | None:
    values = numbers.values
    if len(values) < 3 or values[0] not in _ODD or names_code(name):
        return None
    value, least, most = values[0], values[1], values[-1]
    impossible = least >= 0 and not names_money(name)
    if not impossible and least - value < _FAR * (most - least):
        return None
    return Stray(value, (least, most), impossible and numbers.counts[0] >= 2 and len(values) - 1 > _FEW_VALUES)


def shared_codes(strays: Iterable[Stray]) -> set[float]:
    """Those that are telling in two columns, of which one is no copy of the other."""
    witnesses = {(stray.value, stray.others) for stray in strays if stray.telling}
    return {value for value, columns in Counter(value for value, _ in witnesses).items() if columns >= 2}


def suspected_codes(counts: pl.DataFrame, name: str = "") -> list[Code]:
    """The conventional codes that stand apart at either end of a Float64 column. Zeros are not considered."""
    column = counts["value"]
    if len(column) < 2 or _CANDIDATES.isdisjoint(column.head(2).to_list() + column.tail(3).to_list()):
        return []
    finite = np.isfinite(column.to_numpy())
    values, weights = column.to_numpy()[finite], counts["count"].to_numpy()[finite]
    low, high = _run(-values[:_MOST_CODES], -1), _run(values[::-1][:_MOST_CODES], 1)
    if low + high >= len(values) or names_code(name):
        return []
    rest, rest_weights = values[low : len(values) - high], weights[low : len(values) - high]
    ends = [(values[:low], weights[:low]), (values[::-1][:high], weights[::-1][:high])]
    return [code for end in ends for code in _judge(*end, rest, rest_weights, name)]


def _run(outermost: NDArray[np.float64], sign: int) -> int:
    """How many values in a row, from one end, are candidates of about the size of the first."""
    length = 0
    for size in outermost.tolist():
        is_candidate = sign * size in _CANDIDATES or (length and _repeats_a_digit(size, like=outermost[0]))
        if size <= 0 or not is_candidate or (sign > 0 and size < 0.7 * outermost[0]):
            break
        length += 1
    return length


def _repeats_a_digit(size: float, like: float) -> bool:
    """Beside 9999 for "suppressed", 6666 is another reason for having no value."""
    return like in _NINES[1:] and size % (like / 9) == 0


def _judge(
    codes: NDArray[np.float64],
    counts: NDArray[np.int64],
    rest: NDArray[np.float64],
    weights: NDArray[np.int64],
    name: str,
) -> list[Code]:
    if not len(codes):
        return []
    below = codes[0] < 0
    least, most = float(rest[0]), float(rest[-1])
    width = most - least
    gap = least - float(codes[-1]) if below else float(codes[-1]) - most
    repeats = counts.sum() >= 2
    only_negatives = below and least >= 0
    ends = np.cumsum(weights)
    inner = rest[np.searchsorted(ends, (0.25 if below else 0.75) * ends[-1])]
    long_tail = len(rest) > 20 and (inner - least if below else most - inner) > 0.7 * width
    far = len(rest) > 1 and gap >= (_FAR_PAST_A_TAIL if long_tail else _FAR) * width

    if _CONVENTIONAL.isdisjoint(codes.tolist()):
        # -1 is one step from a scale that starts at 0, and ordinary beside values that are small themselves.
        stands_out = only_negatives and len(rest) > _FEW_VALUES and (gap > 1 or most > 20)
        are_refunds = names_money(name) and counts.max() < 5 and np.isin(-codes, rest).all()
        suspected, certain = repeats and (far or stands_out) and not are_refunds, False
    else:
        piled_up = counts.max() >= 5 and counts.max() >= 5 * np.median(weights[:10] if below else weights[-10:])
        suspected = far or (
            repeats and (only_negatives or gap >= 0.5 * width > 0 or (piled_up and abs(codes[0]) > 100))
        )
        impossible = only_negatives and len(rest) > 1 and (codes[0] <= -99 or gap >= width)
        if names_money(name):  # a refund mirrors a sale
            impossible = impossible and codes[0] <= -999 and -codes[0] not in rest
        may_be_real = not below and (names_money(name) or (codes[0] == 99 and bool({"year", "yr"} & {*words(name)})))
        certain = bool(repeats and ends[-1] >= 4 and (far or impossible) and not may_be_real)
    if not suspected:
        return []
    return [Code(value, count, bool(certain)) for value, count in zip(codes.tolist(), counts.tolist(), strict=True)]
