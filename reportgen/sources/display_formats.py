"""SPSS, Stata and SAS store dates as plain numbers. Only a column's display format says what they count.

A period becomes its first day. A time is a time of day, or a duration if one lies outside 0 to 24 hours. Stata's years
and business days, and formats that a user defined, keep the stored numbers.
"""

import re
from datetime import datetime

import polars as pl

from reportgen.sources.dtypes import durations_from_seconds, moments_from_seconds

_DAY = 86_400
_1960, _GREGORIAN = datetime(1960, 1, 1), datetime(1582, 10, 14)
_UNIX = datetime(1970, 1, 1)

_SPSS_DATES = ("DATE", "ADATE", "EDATE", "JDATE", "SDATE", "QYR", "MOYR", "WKYR")
_SAS_MOMENTS = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|(?:[BE]|IS)8601(?:D[NTXZ]|LX)|NLDATM\w*|"
    r"[A-Z]{3}DFDT"
)
_SAS_DATES = re.compile(
    r"DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|WORDDAT[EX]|YEAR|YYMON|"
    r"(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPSZ]?|YYWEEK[UVW]|(?:[BE]|IS)8601DA|NLDATE\w*|NENGO|MINGUO|"
    r"HDATE|HEBDATE|[A-Z]{3}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_TIMES = re.compile(r"TIME|HHMM|HOUR|(?:[BE]|IS)8601(?:T[MXZ]|LZ)")
_SAS_TIMES_OF_DAY = re.compile(r"TOD|TIMEAMPM|NLTIME|NLTIMAP")  # these also show the time within a moment
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_STATA_WEEKS = 52  # in every year, the first starting on 1 January
# The midnights that a leap second came before, which Stata's %tC counts.
_LEAPS = sorted(
    [datetime(year, 7, 1) for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)]
    + [datetime(year, 1, 1) for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
)


def as_displayed(column: pl.Series, variety: str, format: str | None) -> pl.Series:
    """The column as dates, times or durations. It stays as it is under any other format, or beyond the calendar."""
    if not format or not column.dtype.is_numeric():
        return column
    numbers, name = column.alias("cell").cast(pl.Float64), re.sub(r"[\d.]*$", "", format.upper())
    if variety == "dta":
        shown = _stata(numbers, format)
    elif variety in ("sav", "por"):
        shown = _spss(numbers, name)
    else:
        shown = _sas(numbers, name)
    return column if shown is None or shown.null_count() > column.null_count() else shown


def _spss(seconds: pl.Series, name: str) -> pl.Series | None:
    if name in _SPSS_DATES:
        return _moments(seconds, _GREGORIAN).dt.date()
    if name in ("DATETIME", "YMDHMS"):
        return _moments(seconds, _GREGORIAN)
    if name == "TIME" and _within_a_day(seconds):
        return _moments(seconds, _UNIX).dt.time()
    return durations_from_seconds(seconds) if name in ("TIME", "DTIME", "MTIME") else None


def _sas(numbers: pl.Series, name: str) -> pl.Series | None:
    if _SAS_DATES.fullmatch(name):
        return _moments(numbers * _DAY, _1960).dt.date()
    if (_SAS_TIMES.fullmatch(name) or _SAS_TIMES_OF_DAY.fullmatch(name)) and _within_a_day(numbers):
        return _moments(numbers, _1960).dt.time()
    if _SAS_MOMENTS.fullmatch(name) or _SAS_TIMES_OF_DAY.fullmatch(name):
        return _moments(numbers, _1960)
    return durations_from_seconds(numbers) if _SAS_TIMES.fullmatch(name) or name == "MMSS" else None


def _stata(numbers: pl.Series, format: str) -> pl.Series | None:
    """The letter after %t gives the unit, and the rest only the look. %d is the older spelling of %td."""
    if not (parts := re.fullmatch(r"%-?(?:t([cCdwmqh])|d)(.*)", format)):
        return None
    unit, look = parts[1] or "d", parts[2]
    if unit == "d":
        return _moments(numbers * _DAY, _1960).dt.date()
    if unit in "cC":
        seconds = numbers / 1000
        if look.upper().startswith("HH") and _within_a_day(seconds):
            return _moments(seconds, _1960).dt.time()
        return _moments(seconds - _leap_seconds(seconds) if unit == "C" else seconds, _1960)
    count = pl.col("cell").floor().cast(pl.Int64, strict=False)
    per_year = _STATA_WEEKS if unit == "w" else 12 // _STATA_MONTHS[unit]
    year, period = count // per_year + _1960.year, count % per_year
    year = pl.when(year.is_between(datetime.min.year, datetime.max.year)).then(year)
    if unit == "w":
        return numbers.to_frame().select(pl.date(year, 1, 1) + pl.duration(weeks=period)).to_series()
    return numbers.to_frame().select(pl.date(year, period * _STATA_MONTHS[unit] + 1, 1)).to_series()


def _leap_seconds(seconds: pl.Series) -> pl.Series:
    starts = pl.Series([(midnight - _1960).total_seconds() + before for before, midnight in enumerate(_LEAPS)])
    return starts.search_sorted(seconds, side="right")


def _within_a_day(seconds: pl.Series) -> bool:
    return seconds.is_between(0, _DAY, closed="left").all()


def _moments(seconds: pl.Series, epoch: datetime) -> pl.Series:
    return moments_from_seconds(seconds + (epoch - _UNIX).total_seconds())
