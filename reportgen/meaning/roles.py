"""The part that a column plays, decided once. Its values decide where they can, and its name where they cannot."""

import math
import re
from functools import partial
from typing import Literal

import numpy as np
from msgspec import Struct

from reportgen.lexicon import has_word
from reportgen.options import CATEGORICAL, NUMERIC, VariableType
from reportgen.parse.names import COUNTS, NUMBERINGS, names_money, words
from reportgen.stats.value_counts import are_whole

Role = Literal[
    "measure", "money", "count", "share", "rank", "latitude", "longitude", "coordinate",
    "date", "year", "calendar", "clock",
    "label", "key", "text", "nothing",
]  # fmt: skip

_OLDEST = 122  # years that anyone has lived
_EARLIEST_YEAR, _LATEST_YEAR = 1500, 2200
_LONGEST_UNNAMED_SPAN = 150  # years; a wider run of such numbers is more often a measure
_FRACTIONS = 5
_MANY_VALUES, _WIDE = 50, 100  # values, and times between the low ones and the highest
# As in "Flow (mL/min)".
_PER_UNIT = r"(?i)[(\[][^()\[\]]*/ ?(?:s|sec|min|h|hr|hour|k?g|m?l|k?m|m[23²³]|[km]wh|unit|capita)[)\]]"
_has = partial(has_word, "roles")
_ROLE_OF_TYPE: dict[str, Role] = {
    "datetime": "date", "identifier": "key", "text": "text", "nested": "text", "constant": "nothing", "empty": "nothing"
}  # fmt: skip


class Meaning(Struct, frozen=True):
    role: Role
    low: float = -math.inf  # the range outside which a value is impossible
    high: float = math.inf
    zero: Literal["impossible", "usual", "unknown"] = "unknown"
    signed: bool = False  # a loss among profits, or a frost among temperatures, is no error
    leaning: Literal["outcome", "input", "unknown"] = "unknown"
    additive: bool = False  # its sum over rows means something, as that of sales does and that of prices does not

    @property
    def restates_time(self) -> bool:
        return self.role in ("year", "calendar")

    @property
    def is_position(self) -> bool:
        """A place, a moment or a rank, whose shape tells how the rows were collected."""
        return self.role in ("latitude", "longitude", "coordinate", "date", "year", "calendar", "clock", "rank")


def meaning_of(name: str, kind: VariableType, values: np.ndarray, unit: str | None) -> Meaning:
    """`values` are the sorted distinct numbers of the column, and empty where it has none to show."""
    parts = words(name)
    if kind in ("constant", "binary") and len(values) and _holds_years(parts, kind, values, are_whole(values)):
        return Meaning("year")
    if kind in CATEGORICAL:
        role: Role = "calendar" if _names_calendar(name, kind) else "rank" if _has(parts, "rank") else "label"
        return Meaning(role, leaning=_leaning(parts))
    if kind not in NUMERIC or not len(values):
        return Meaning(_ROLE_OF_TYPE.get(kind, "nothing"))
    role = _role_of_numbers(name, kind, values, unit)
    is_relative = _has(parts, "relative")
    low, high = (-math.inf, math.inf) if is_relative else _possible_range(parts, role)
    zero: Literal["impossible", "usual", "unknown"] = "unknown"
    is_logarithm = name.casefold().startswith(("ln", "log"))  # where 0 stands in for the logarithm of nothing
    if is_relative or is_logarithm or role in ("money", "count") or _has(parts, "often zero"):
        zero = "usual"
    if not is_relative and role != "count" and _has(parts, "never zero"):
        zero = "impossible"
    is_rate = re.search(_PER_UNIT, f"{name} ({unit or ''})")
    is_additive = not is_rate and _is_additive(parts, role, values)
    return Meaning(role, low, high, zero, is_relative or _has(parts, "signed"), _leaning(parts), is_additive)


def _is_additive(parts: tuple[str, ...], role: Role, values: np.ndarray) -> bool:
    if role not in ("money", "count", "measure") or _has(parts, "not additive", "price"):
        return False
    if values[0] < 0 and values[-1] - values[0] < _FRACTIONS and not are_whole(values):
        return False  # a relative change, whatever it is a change of
    # Whole numbers that start near zero and run over orders of magnitude are counts of something.
    spread_widely = len(values) >= _MANY_VALUES and values[-1] >= _WIDE * max(values[len(values) // 20], 1)
    is_tally = spread_widely and values[len(values) // 20] >= 0 and are_whole(values)
    return role != "measure" or _has(parts, "additive") or bool(is_tally)


def _role_of_numbers(name: str, kind: VariableType, values: np.ndarray, unit: str | None) -> Role:
    parts = words(name)
    whole = are_whole(values)
    low, high = values[len(values) // 20], values[-1 - len(values) // 20]  # a few errors must not decide
    # Elsewhere in a name, "long" is an adjective.
    ends = [*parts[-1:], *(word for word in parts if word != "long")]
    if _has(ends, "latitude") and low >= -90 and high <= 90:
        return "latitude"
    if _has(ends, "longitude") and low >= -180 and high <= 360 and (not whole or "long" not in parts):
        return "longitude"
    if _has(parts, "coordinate"):
        return "coordinate"
    if _holds_years(parts, kind, values, whole):
        return "year"
    if (whole and _names_calendar(name, kind)) or parts == ("t",):
        return "calendar"
    if whole and 30 <= len(values) <= 1500 and values[-1] >= 1200 and _are_times_of_day(values):
        return "clock"  # hours and minutes written as one number, such as 1435
    if _has(parts, "rank") and (whole or not _has(parts[-1:], "share")):
        return "rank"
    if whole and _names_a_turn(parts) and high <= 2 * len(values):
        return "rank"
    if whole and parts[-1:] and parts[-1] in COUNTS and "%" not in name + (unit or "") and "per" not in parts:
        return "count"
    is_pay_rate = "rate" in parts and _has(parts, "money", "paid by time") and high > 1
    if "%" in name + (unit or "") or _has(parts, "percent") or (_has(parts, "share") and not is_pay_rate):
        return "share"
    if not whole and values[0] >= 0 and values[-1] == 100 and (values.round(2) != values).mean() > 1 / 2:
        return "share"  # it stops at 100, and is finer than money
    if whole and any(word in COUNTS or word in NUMBERINGS for word in parts):
        return "count"
    is_money = names_money(re.sub("(?i)(?:sub)?total", " ", name)) or names_money(unit or "") or _has(parts, "money")
    is_money |= is_pay_rate
    is_money |= len(parts) == 1 and has_word("structure", parts, "currencies") and len(values) >= _MANY_VALUES
    return "money" if is_money and parts[:1] != ("time",) else "measure"


def _names_a_turn(parts: tuple[str, ...]) -> bool:
    named = [word for word in parts if word not in NUMBERINGS]
    return _has(named[-1:], "in a sequence") or (bool(named) and all(_has([word], "turn") for word in named))


def _are_times_of_day(values: np.ndarray) -> bool:
    """But for a slip among many."""
    return bool(np.mean((values % 100 < 60) & (values >= 0) & (values <= 2400)) > 0.99)


def _holds_years(parts: tuple[str, ...], kind: VariableType, values: np.ndarray, whole: bool) -> bool:
    low, high = values[len(values) // 10], values[len(values) * 8 // 10]  # codes such as 9999 stand at the top
    is_named = _has(parts[-1:], "year", "dated by year") or parts[:2] in (("what", "year"), ("which", "year"))
    if is_named and _EARLIEST_YEAR <= values[len(values) // 2] <= high <= _LATEST_YEAR:
        return True
    if low >= _EARLIEST_YEAR and high <= _LATEST_YEAR:
        named = _has(parts, "year") or "year" in "".join(parts) or "date" in parts or parts in (("time",), ("season",))
        return named or (kind == "discrete" and high - low < _LONGEST_UNNAMED_SPAN)
    return _has(parts[-1:], "year") and "per" not in parts and whole and values[0] >= 50 and values[-1] <= 99


def _names_calendar(name: str, kind: VariableType) -> bool:
    def is_calendar(word: str) -> bool:
        return any(_has([word], unit) for unit in ("year", "month", "calendar"))

    parts = words(name)
    if not parts or _has(parts[:-1], "over a period") or name[-1].isdigit():  # week1 and week2 hold measurements
        return False
    if len(parts) > 1 and parts[-1] in NUMBERINGS:  # week_number
        return is_calendar(parts[-2])
    return is_calendar(parts[-1]) and (is_calendar(parts[0]) or kind != "continuous")


def _possible_range(parts: tuple[str, ...], role: Role) -> tuple[float, float]:
    if role in ("latitude", "longitude"):
        return (-90, 90) if role == "latitude" else (-360, 360)
    if parts[-1:] == ("age",) or parts == ("age", "years"):
        return 0, _OLDEST
    if parts[-1:] == ("humidity",) or _has(parts, "percent"):
        return 0, 100
    return 0 if _has([*parts[:1], *parts[-1:]], "never negative") else -math.inf, math.inf


def _leaning(parts: tuple[str, ...]) -> Literal["outcome", "input", "unknown"]:
    if _has(parts[-1:], "input"):
        return "input"
    is_outcome = _has(parts, "outcome") or any(word in COUNTS or names_money(word) for word in parts[-1:])
    return "outcome" if is_outcome else "unknown"
