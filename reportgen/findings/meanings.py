"""What a column's name suggests about the values that it can take. The values must always agree."""

import math

from reportgen.analyse.column import Column
from reportgen.parse.names import COUNTS, NUMBERINGS, names_money, vocabulary, words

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
    "experience exper tenure education educ age angle direction"
)
_NEVER_NEGATIVE = vocabulary(
    "height weight mass bmi length width diameter duration distance area volume price salary wage population pop count "
    "quantity qty"
)
_SHARES = vocabulary("percent percentage pct perc share proportion prop fraction rate ratio")
_COORDINATES = {"lat": 90, "latitude": 90, "lon": 360, "lng": 360, "long": 360, "longitude": 360}
_OLDEST = 122


def is_never_zero(column: Column) -> bool:
    return not _NEVER_ZERO.isdisjoint(_plain_words(column)) and not is_count(column)


def is_often_zero(column: Column) -> bool:
    parts = words(column.name)
    return names_money(column.name) or not (_OFTEN_ZERO.isdisjoint(parts) and _RELATIVE.isdisjoint(parts))


def is_count(column: Column) -> bool:
    return column.is_whole and any(word in COUNTS or word in NUMBERINGS for word in words(column.name))


def is_share(column: Column) -> bool:
    return "%" in column.name + (column.reading.unit or "") or not _SHARES.isdisjoint(words(column.name))


def is_position(column: Column) -> bool:
    """A place or a moment, whose shape tells how the rows were collected."""
    parts = words(column.name)
    return any(word in _COORDINATES or word in ("year", "yr", "month", "day", "date", "hour") for word in parts)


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
