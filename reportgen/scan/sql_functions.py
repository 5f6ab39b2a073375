"""The SQL functions whose arguments each have one type. They mean what they do in DuckDB."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from polars import Expr

from reportgen.parse.dates import DAY
from reportgen.scan.sql_types import (
    MICROSECONDS,
    MOMENT,
    MONTHS,
    NUMBER,
    SECOND,
    TEXT,
    SqlError,
    unit_named,
)

WHOLE = pl.Int64()
_SPACES = " \u00a0\u3000"
_MOST_DIGITS = 300  # a double ends at 1e308
_WIDEST_PADDING = 1_000  # every row takes this many bytes
_DATE_CODES = "aAbBdfHIjmMpSuyY%"  # those that Polars and DuckDB share


@dataclass(frozen=True)
class Fixed:
    """An argument that is the same for every row, and arrives as a Python value."""

    type: pl.DataType


@dataclass(frozen=True)
class Function:
    apply: Callable[..., Expr]
    parameters: tuple[pl.DataType | Fixed, ...]
    optional: int = 0  # of the last parameters


def _round(number: Expr) -> Expr:
    return number.round(0, mode="half_away_from_zero")


def _trunc(number: Expr) -> Expr:
    return pl.when(number < 0).then(number.ceil()).otherwise(number.floor())


def _at_digits(to_whole: Callable[[Expr], Expr], number: Expr, digits: int = 0) -> Expr:
    scale = 10.0 ** min(abs(digits), _MOST_DIGITS)
    if digits < 0:
        return to_whole(divided(number, scale)) * scale
    return pl.when((number * scale).is_finite()).then(divided(to_whole(number * scale), scale)).otherwise(number)


def divided(dividend: Expr, divisor: Expr | float) -> Expr:
    """Polars divides by a constant by multiplying with its reciprocal, which makes 49 / 49 less than 1."""
    return _in_numpy(np.divide, dividend, divisor)


def _in_numpy(function: np.ufunc, *operands: Expr | float) -> Expr:
    def apply(columns: list[pl.Series]) -> pl.Series:
        with np.errstate(all="ignore"):
            return pl.Series(function(*(column.to_numpy() for column in columns)), nan_to_null=True)

    columns = [operand if isinstance(operand, Expr) else pl.lit(operand, NUMBER) for operand in operands]
    return pl.map_batches(columns, apply, NUMBER)  # type: ignore[arg-type]


def _power(base: Expr, exponent: Expr) -> Expr:
    return pl.when(base.is_not_null() & exponent.is_not_null()).then(_in_numpy(np.power, base, exponent))


def _quotient(dividend: Expr, divisor: Expr) -> Expr:
    return dividend.abs() // divisor.abs() * dividend.sign() * divisor.sign()


def _substring(text: Expr, start: Expr, length: Expr | None = None) -> Expr:
    """A negative start counts from the end, and a negative length runs backwards."""
    size = text.str.len_chars().cast(WHOLE)
    first = pl.when(start < 0).then(size + start).otherwise(start - 1)
    length = size - first.clip(upper_bound=0) if length is None else length
    low = (first + length.clip(upper_bound=0)).clip(0)
    high = (first + length.clip(0)).clip(0)
    return pl.when(high.is_not_null()).then(text.str.slice(low, high - low))


def _position(text: Expr, part: Expr) -> Expr:
    # Polars' own search counts bytes.
    before = text.str.split(part).list.first().str.len_chars()
    found = text.str.contains(part, literal=True)
    return pl.when(found & (part == "")).then(1).when(found).then(before + 1).when(~found).then(0)


def _split_part(text: Expr, separator: str, place: int) -> Expr:
    part = text.str.split(separator).list.get(place - 1 if place > 0 else place, null_on_oob=True)
    return pl.when(text.is_not_null()).then(part.fill_null("") if place else pl.lit(""))


def _padded(text: Expr, width: int, fill: str = " ", *, before: bool) -> Expr:
    if width > _WIDEST_PADDING or not fill:
        raise SqlError(f"padding takes a width of at most {_WIDEST_PADDING:,}, and some text to fill it with.")
    kept = text.str.head(max(width, 0))
    padding = pl.lit(fill * width).str.head(max(width, 0) - kept.str.len_chars().cast(WHOLE))
    return padding + kept if before else kept + padding


def _flagged(pattern: str, flags: str) -> str:
    if set(flags) - set("ci"):
        raise SqlError("a pattern's flags are 'i' to ignore case and, in regexp_replace, 'g' for every match.")
    return f"(?i){pattern}" if flags.endswith("i") else pattern


def _regexp_replace(text: Expr, pattern: str, replacement: str, flags: str = "") -> Expr:
    def translated(escape: re.Match[str]) -> str:
        return f"${{{escape[1]}}}" if escape[1].isdigit() else escape[1]

    replace = text.str.replace_all if "g" in flags else text.str.replace
    # Polars takes a pattern without any punctuation for plain text, and then ignores groups in the replacement.
    pattern = f"(?:{_flagged(pattern, flags.replace('g', ''))})"
    return replace(pattern, re.sub(r"\\([\d\\])", translated, replacement.replace("$", "$$")))


def _regexp_extract(text: Expr, pattern: str, group: int = 0) -> Expr:
    return pl.when(text.is_not_null()).then(text.str.extract(pattern, group).fill_null(""))


def _like(text: Expr, pattern: str, escape: str = "", *, flags: str) -> Expr:
    if len(escape) > 1:
        raise SqlError("ESCAPE takes one character.")
    pieces = re.findall(f"{re.escape(escape)}.|.", pattern, re.DOTALL) if escape else pattern
    regex = "".join({"%": ".*", "_": "."}.get(piece) or pl.escape_regex(piece[-1]) for piece in pieces)
    return text.str.contains(f"(?{flags})^{regex}$")


def _date_format(form: str) -> str:
    if any(code not in tuple(_DATE_CODES) for code in re.findall("%(.?)", form)):
        raise SqlError(f"a date's format takes only {', '.join(f'%{code}' for code in _DATE_CODES)}.")
    return re.sub("%.", lambda code: "%6f" if code[0] == "%f" else code[0], form)


def _strptime(text: Expr, form: str, *, strict: bool) -> Expr:
    codes = set(re.findall("%(.)", form))
    if "Y" not in codes:
        raise SqlError("strptime needs the year in full, as %Y. Add what is missing, as in '19' || born.")
    # Polars wants a whole date and a whole time, where SQL takes what is left out for the first of its kind.
    for code, first, alternatives in (("m", "01", "mbBj"), ("d", "01", "dj"), ("H", "00", "HI"), ("M", "00", "M")):
        if codes.isdisjoint(alternatives):
            text, form = text + f"|{first}", f"{form}|%{code}"
    any_fraction = _date_format(form).replace(".%6f", "%.f")
    return text.str.to_datetime(any_fraction, time_unit="us", strict=strict)


def _unit(text: str, known: Collection[str]) -> str:
    if (unit := unit_named(text)) not in known:
        raise SqlError(f"that is not a part of a date. Choose from {', '.join(known)}.")
    return unit


def _date_trunc(part: str, moment: Expr) -> Expr:
    unit = _unit(part, [*MONTHS, *MICROSECONDS])
    steps = {"week": "1w"} | {name: f"{months}mo" for name, months in MONTHS.items()}
    return moment.dt.truncate(steps.get(unit) or f"{MICROSECONDS[unit]}us")


def _date_diff(part: str, start: Expr, finish: Expr) -> Expr:
    """Counts the boundaries between them, except that weeks are whole runs of seven days."""
    unit = _unit(part, [*MONTHS, *MICROSECONDS])
    if unit == "week":
        return _quotient(_date_diff("day", start, finish), pl.lit(7))

    def ordinal(moment: Expr) -> Expr:
        if unit in MONTHS:
            return (moment.dt.year() * 12 + moment.dt.month() - 1) // MONTHS[unit]
        return moment.dt.epoch("us") // MICROSECONDS[unit]

    return ordinal(finish) - ordinal(start)


def _seconds(value: Expr) -> Expr:
    return divided(value.to_physical().cast(NUMBER), SECOND)


CLOCK_PARTS: dict[str, Callable[[Expr], Expr]] = {
    "hour": lambda value: value.dt.hour(),
    "minute": lambda value: value.dt.minute(),
    "second": lambda value: value.dt.second(),
}
DATE_PARTS: dict[str, Callable[[Expr], Expr]] = {
    "decade": lambda value: value.dt.year() // 10,
    "year": lambda value: value.dt.year(),
    "isoyear": lambda value: value.dt.iso_year(),
    "quarter": lambda value: value.dt.quarter(),
    "month": lambda value: value.dt.month(),
    "week": lambda value: value.dt.week(),
    "day": lambda value: value.dt.day(),
    **dict.fromkeys(("dayofyear", "doy"), lambda value: value.dt.ordinal_day()),
    **dict.fromkeys(("dayofweek", "dow"), lambda value: value.dt.weekday() % 7),
    "isodow": lambda value: value.dt.weekday(),
    **CLOCK_PARTS,
    "epoch": _seconds,
}
INTERVAL_PARTS: dict[str, Callable[[Expr], Expr]] = {
    "day": lambda value: _quotient(value.to_physical(), pl.lit(DAY)),
    "epoch": _seconds,
}

_OF_ONE_NUMBER: dict[str, Callable[[Expr], Expr]] = {
    **{name: getattr(Expr, name) for name in ("abs", "sign", "floor", "ceil", "sqrt", "cbrt", "exp", "log1p")},
    **{name: getattr(Expr, name) for name in ("sin", "cos", "tan", "cot", "degrees", "radians")},
    "ceiling": Expr.ceil,
    "asin": Expr.arcsin,
    "acos": Expr.arccos,
    "atan": Expr.arctan,
    "ln": Expr.log,
    # Polars divides two logarithms, so that floor(log10(1000)) would be 2.
    "log2": partial(_in_numpy, np.log2),
    "log10": partial(_in_numpy, np.log10),
}
_OF_ONE_TEXT: dict[str, Callable[[Expr], Expr]] = {
    "lower": lambda text: text.str.to_lowercase(),
    "upper": lambda text: text.str.to_uppercase(),
    "reverse": lambda text: text.str.reverse(),
    **dict.fromkeys(("length", "char_length"), lambda text: text.str.len_chars()),
}
_PATTERN = Fixed(TEXT)

FUNCTIONS: dict[str, Function] = {
    **{name: Function(apply, (NUMBER,)) for name, apply in _OF_ONE_NUMBER.items()},
    **dict.fromkeys(("pow", "power"), Function(_power, (NUMBER, NUMBER))),
    "atan2": Function(pl.arctan2, (NUMBER, NUMBER)),
    "mod": Function(partial(_in_numpy, np.fmod), (NUMBER, NUMBER)),
    "div": Function(_quotient, (WHOLE, WHOLE)),
    "round": Function(partial(_at_digits, _round), (NUMBER, Fixed(WHOLE)), optional=1),
    "trunc": Function(partial(_at_digits, _trunc), (NUMBER, Fixed(WHOLE)), optional=1),
    **{name: Function(apply, (TEXT,)) for name, apply in _OF_ONE_TEXT.items()},
    "trim": Function(lambda text, letters=_SPACES: text.str.strip_chars(letters), (TEXT, _PATTERN), optional=1),
    "ltrim": Function(lambda text, letters=_SPACES: text.str.strip_chars_start(letters), (TEXT, _PATTERN), optional=1),
    "rtrim": Function(lambda text, letters=_SPACES: text.str.strip_chars_end(letters), (TEXT, _PATTERN), optional=1),
    "lpad": Function(partial(_padded, before=True), (TEXT, Fixed(WHOLE), _PATTERN), optional=1),
    "rpad": Function(partial(_padded, before=False), (TEXT, Fixed(WHOLE), _PATTERN), optional=1),
    "left": Function(lambda text, length: text.str.head(length), (TEXT, WHOLE)),
    "right": Function(lambda text, length: text.str.tail(length), (TEXT, WHOLE)),
    **dict.fromkeys(("substr", "substring"), Function(_substring, (TEXT, WHOLE, WHOLE), optional=1)),
    **dict.fromkeys(("strpos", "instr"), Function(_position, (TEXT, TEXT))),
    "contains": Function(lambda text, part: text.str.contains(part, literal=True), (TEXT, TEXT)),
    "starts_with": Function(lambda text, part: text.str.starts_with(part), (TEXT, TEXT)),
    "ends_with": Function(lambda text, part: text.str.ends_with(part), (TEXT, TEXT)),
    "split_part": Function(_split_part, (TEXT, _PATTERN, Fixed(WHOLE))),
    "replace": Function(
        lambda text, old, new: text.str.replace_all(old, new, literal=True) if old else text,
        (TEXT, _PATTERN, _PATTERN),
    ),
    **dict.fromkeys(
        ("regexp_matches", "regexp_like"),
        Function(
            lambda text, pattern, flags="": text.str.contains(_flagged(pattern, flags)),
            (TEXT, _PATTERN, _PATTERN),
            optional=1,
        ),
    ),
    "regexp_replace": Function(_regexp_replace, (TEXT, _PATTERN, _PATTERN, _PATTERN), optional=1),
    "regexp_extract": Function(_regexp_extract, (TEXT, _PATTERN, Fixed(WHOLE)), optional=1),
    "date_trunc": Function(_date_trunc, (_PATTERN, MOMENT)),
    **dict.fromkeys(("date_diff", "datediff"), Function(_date_diff, (_PATTERN, MOMENT, MOMENT))),
    "make_date": Function(lambda *parts: pl.date(*parts).cast(MOMENT), (WHOLE, WHOLE, WHOLE)),
    "strftime": Function(lambda moment, form: moment.dt.to_string(_date_format(form)), (MOMENT, _PATTERN)),
    "strptime": Function(partial(_strptime, strict=True), (TEXT, _PATTERN)),
    "try_strptime": Function(partial(_strptime, strict=False), (TEXT, _PATTERN)),
}

LIKE = Function(partial(_like, flags="s"), (TEXT, _PATTERN, _PATTERN), optional=1)
ILIKE = Function(partial(_like, flags="si"), (TEXT, _PATTERN, _PATTERN), optional=1)
# Polars' SQL has the base second, so a base that varies is more likely a mistake than meant.
LOG = Function(lambda base, number: divided(_in_numpy(np.log10, number), pl.lit(base).log10()), (Fixed(NUMBER), NUMBER))
