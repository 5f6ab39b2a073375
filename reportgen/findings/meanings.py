"""What a column's name suggests about the values that it can take and the part that it plays. The values must agree."""

import math

from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.analyse.timeline import restates_time
from reportgen.parse.names import COUNTS, NUMBERINGS, last_word, names_money, vocabulary, words

_RELATIVE = vocabulary(
    "change chg diff difference delta gain loss growth log ln zscore std sd centered centred scaled standardized "
    "residual resid error dev deviation anomaly offset net adj lag return gap"
)
_NEVER_ZERO = vocabulary(
    "height weight wt ht mass bmi length width diameter thickness circumference girth pressure bp sbp dbp systolic "
    "diastolic pulse heartrate glucose cholesterol chol humidity hum iq year built latitude longitude lat lon lng"
)
_OFTEN_ZERO = vocabulary(
    "area sf sqft hours hrs minutes mins seconds days weeks months years time duration dose rain rainfall precip "
    "precipitation snow wind speed distance income wage wages salary earnings tax debt assets bonus discount tip "
    "gust overtime commission shipping ship freight postage experience exper tenure education educ age angle direction"
)
_NEVER_NEGATIVE = vocabulary(
    "height weight mass bmi length width diameter duration distance area volume price salary wage population pop count "
    "quantity qty"
)
_SIGNED = vocabulary("profit profits margin balance earnings income temp temperature delay elevation altitude")
_SHARES = vocabulary("percent percentage pct perc share proportion prop fraction rate ratio")
_COORDINATES = {"lat": 90, "latitude": 90, "lon": 360, "lng": 360, "long": 360, "longitude": 360}
_MOMENTS = vocabulary("year yr month week day date hour minute")
_QUANTILES = vocabulary("tercile tertile quartile quintile decile quantile")
_OLDEST = 122
_OUTCOMES = vocabulary(
    "outcome response result target score yield rate total wage salary earnings success survived survival died dead "
    "death admit admitted accepted passed converted churn default cured"
)
_INPUTS = vocabulary("x age dose time times days years temp temperature conc concentration size treatment sex gender")


def is_never_zero(column: Column) -> bool:
    return not _NEVER_ZERO.isdisjoint(_plain_words(column)) and not is_count(column)


def is_often_zero(column: Column) -> bool:
    parts = words(column.name)
    # lwage and lnprice are logarithms, where 0 stands in for the logarithm of nothing.
    logged = any(word.startswith(("ln", "log")) or (word[0] == "l" and word[1:] in _OFTEN_ZERO) for word in parts[:1])
    return logged or names_money(column.name) or not (_OFTEN_ZERO.isdisjoint(parts) and _RELATIVE.isdisjoint(parts))


def is_signed(column: Column) -> bool:
    """A loss among profits, or a frost among temperatures, is no error."""
    return any(word in _SIGNED or word in _RELATIVE for word in words(column.name))


def is_count(column: Column) -> bool:
    return column.is_whole and any(word in COUNTS or word in NUMBERINGS for word in words(column.name))


def is_share(column: Column) -> bool:
    return "%" in column.name + (column.reading.unit or "") or not _SHARES.isdisjoint(words(column.name))


def is_cut_from_a_score(column: Column) -> bool:
    """Within the quartiles of a total, its parts must oppose each other: that is arithmetic, not a discovery."""
    return not _QUANTILES.isdisjoint(words(column.name))


def is_position(column: Column) -> bool:
    """A place or a moment, whose shape tells how the rows were collected."""
    parts = words(column.name)
    return any(word in _COORDINATES or word in _MOMENTS for word in parts)


def is_clock_time(column: Column) -> bool:
    """Hours and minutes written as one number, such as 1435. A lone time at night is no error."""
    values = column.values
    fits = len(values) >= 30 and values[0] >= 0 and 1200 <= values[-1] <= 2400 and column.is_whole
    return bool(fits and (values % 100 < 60).all())


def possible_range(column: Column) -> tuple[float, float]:
    parts = _plain_words(column)
    last = "".join(parts[-1:])
    if last == "age" or parts == ("age", "years"):
        return 0, _OLDEST
    if last in _COORDINATES:
        return -_COORDINATES[last], _COORDINATES[last]
    if last == "humidity" or (parts and {"percent", "percentage", "pct"} & {*parts}):
        return 0, 100
    return 0 if _NEVER_NEGATIVE & {*parts[:1], last} else -math.inf, math.inf


def _plain_words(column: Column) -> tuple[str, ...]:
    """None for a change or a score made from a measure, which can take any value."""
    parts = words(column.name)
    return parts if _RELATIVE.isdisjoint(parts) else ()


def is_year(column: Column) -> bool:
    low, high = (column.values[len(column.values) * tenths // 10] for tenths in (1, 8))
    return bool(low >= 1500 and high <= 2200 and column.is_whole)


def response(table: Table, column: Column) -> float:
    """Positive for a likely outcome and negative for a likely input. This orders a sentence and claims no cause."""
    if column.name == table.options.target:
        return 3
    parts = words(column.name)
    if restates_time(column):
        return -2
    if not _INPUTS.isdisjoint(parts[-1:]):
        return -1
    named = names_money(last_word(column.name)) or not (_OUTCOMES.isdisjoint(parts) and COUNTS.isdisjoint(parts[-1:]))
    # Authors put the outcome first or last.
    shown = table.numeric if column.is_numeric else table.categorical
    return named + 0.5 * (column is shown[0] or column is shown[-1]) - (column.is_numeric and column.distinct <= 8)


def input_first(table: Table, first: Column, second: Column) -> tuple[Column, Column]:
    return (second, first) if response(table, first) > response(table, second) else (first, second)
