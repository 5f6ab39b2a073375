"""How the cells of one column become values, decided on all its distinct cells."""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from reportgen.options import Options
from reportgen.parse.calendar import Order
from reportgen.parse.codes import Stray, find_stray, shared_codes, suspected_codes
from reportgen.parse.dates import DATETIME, ORDER_NAMES, DateFormat, find_dates, in_calendar
from reportgen.parse.missing import as_numbers, for_column, label_tokens, missing_among, real_tokens
from reportgen.parse.mixed_dates import MixedFormat, find_mixed_dates
from reportgen.parse.names import names_code
from reportgen.parse.numbers import NumberFormat, find_numbers, loses_digits
from reportgen.parse.numeric_dates import DigitFormat, SerialFormat, find_numeric_dates
from reportgen.parse.spellings import FEW, Spellings
from reportgen.parse.times import LengthFormat, find_lengths
from reportgen.parse.wrapping import Wrapping, find_wrapping
from reportgen.sources.objects import EXACT_INTEGERS
from reportgen.sources.source import Declared
from reportgen.wording import label, listing, quoted

_FEW_CODES = 10


class Reading(Struct, frozen=True):
    kind: Literal["number", "datetime", "text", "boolean"] = "text"
    notes: tuple[str, ...] = ()  # predicates, to follow the column's name and a colon
    unit: str | None = None
    clock: bool = False  # times of day, held as moments on 1970-01-01
    missing_codes: tuple[float, ...] = ()  # numbers that were inferred to mean missing
    missing_tokens: frozenset[str] = frozenset()  # the raw texts that were seen and mean missing
    unfit: bool = False  # --type asks for numbers or dates, and none of the cells is one

    wrapping: Wrapping = Wrapping()
    blanks: frozenset[str] = frozenset()  # texts that are nulled before anything is parsed
    spelling: NumberFormat | LengthFormat | DateFormat | MixedFormat | None = None
    orders: tuple[Order, ...] = ()  # of day and month: those that fit the values, the first note being about the choice
    serial: DigitFormat | SerialFormat | None = None  # turns the numbers into dates
    dropped: tuple[float | datetime, ...] = ()  # values that are nulled: the codes, and those given with --missing
    stray: Stray | None = None  # a code too, if other columns share it

    def parse(self, cells: pl.Series) -> pl.Series:
        """Row for row, as Float64, Datetime, String or Boolean. What cannot be read becomes null."""
        if self.unfit:
            return pl.Series(cells.name, dtype=DATETIME if self.kind == "datetime" else pl.Float64).clear(len(cells))
        values = self._from_text(cells) if cells.dtype == pl.String or self.kind == "text" else _from_typed(cells)
        if self.kind == "number" or self.serial:
            values = values.cast(pl.Float64)
            if math.isnan(values.sum()):  # much cheaper than looking for NaN
                values = values.fill_nan(None)
        if self.dropped:
            values = values.set(values.is_in(list(self.dropped)), None)
        if self.serial:
            values = self.serial.parse(values)
        return (in_calendar(values) if values.dtype == DATETIME else values).alias(cells.name)

    def _from_text(self, cells: pl.Series) -> pl.Series:
        if self.kind == "text" and self._are_bare(cells):
            return cells
        text = cells.cast(pl.String).to_frame().select(self.wrapping.strip(pl.first())).to_series()
        if self.blanks and (is_blank := text.is_in(list(self.blanks))).any():
            text = text.set(is_blank.fill_null(False), None)
        if self.kind == "text":
            return text
        # A column that is forced to a type may have shown no values to decide a format on.
        default = DateFormat() if self.kind == "datetime" and not self.serial else NumberFormat()
        return (self.spelling or default).parse(text)

    def _are_bare(self, cells: pl.Series) -> bool:
        """Most labels need nothing done, which for a few of them Python sees sooner than Polars does it."""
        if len(cells) > FEW or cells.dtype != pl.String or self.wrapping != Wrapping():
            return False
        return all(cell is None or (cell == cell.strip() and cell not in self.blanks) for cell in cells.to_list())


def writable(cells: pl.Series) -> pl.Series:
    """The cells as they are, less typed dates beyond the calendar, which neither Python nor Polars can spell."""
    if cells.dtype not in (pl.Date, pl.Datetime):
        return cells
    dates = cells.alias("cell")  # a name may look like a pattern
    return dates.set(Reading("datetime").parse(dates).is_null(), None).alias(cells.name)


def _from_typed(cells: pl.Series) -> pl.Series:
    dtype = cells.dtype
    if isinstance(dtype, pl.Duration):
        return cells.to_physical().cast(pl.Float64) / {"ms": 1e3, "us": 1e6, "ns": 1e9}[dtype.time_unit]
    if dtype == pl.Time:
        return (cells.to_physical() // 1000).cast(DATETIME)
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:  # a zone's rules cannot be applied beyond the calendar
        return in_calendar(cells.cast(pl.Datetime("us", dtype.time_zone), strict=False)).dt.replace_time_zone(None)
    return cells.cast(DATETIME, strict=False) if dtype.is_temporal() else cells


def infer(name: str, counts: pl.DataFrame, declared: Declared, options: Options, decimal_comma: bool) -> Reading:
    """`counts` has the distinct cells as `value` and their numbers of rows as `count`."""
    options = for_column(options, name)
    wanted = _wanted(name, options)
    cells = Spellings(counts["value"], counts["count"])
    dtype = cells.values.dtype
    if dtype == pl.String:
        reading = _infer_wrapped_text(name, cells, declared, options, decimal_comma, wanted)
    elif dtype == pl.Boolean:
        blank = [value for value in (False, True) if label(value) in map(str.lower, options.missing)]
        reading = (
            Reading("number", dropped=tuple(map(float, blank)))
            if wanted == "number"
            else Reading("boolean", dropped=tuple(blank))
        )
    elif dtype.is_temporal() and dtype != pl.Duration:
        reading = _infer_moments(dtype, options) if wanted != "text" else Reading()
    else:
        reading = _infer_typed_numbers(name, cells, declared, options, decimal_comma, wanted)
    if wanted in ("number", "datetime") and reading.kind != wanted:
        # Not yet an error: these may be only the first rows.
        unfit = len(cells) > len(reading.missing_tokens)
        return Reading(wanted, missing_tokens=reading.missing_tokens, unfit=unfit, blanks=reading.blanks)
    return reading


def agree(readings: dict[str, Reading], options: Options) -> dict[str, Reading]:
    """Let the other columns settle what one column leaves open."""
    return _agree_on_order(_agree_on_codes(readings), options)


def _agree_on_codes(readings: dict[str, Reading]) -> dict[str, Reading]:
    shared = shared_codes(reading.stray for reading in readings.values() if reading.stray)
    agreed = dict(readings)
    for key, reading in readings.items():
        if reading.stray and (code := reading.stray.value) in shared:
            note = (
                f"{label(code)} lies far below the other values, as in other columns, and was counted as missing; "
                f"use --keep-value={label(code)} to undo that."
            )
            agreed[key] = replace(
                reading,
                missing_codes=tuple(sorted((code, *reading.missing_codes))),
                dropped=(*reading.dropped, code),
                missing_tokens=reading.missing_tokens | reading.stray.spellings,
                notes=(*reading.notes, note),
            )
    return agreed


def _agree_on_order(readings: dict[str, Reading], options: Options) -> dict[str, Reading]:
    """Dates that fit either order follow the table's other dates, if those all fit the same one."""
    proven = {reading.orders[0] for reading in readings.values() if len(reading.orders) == 1}
    if len(proven) != 1 or options.day_first is not None:
        return readings
    [order] = proven
    note = (
        f"day and month cannot be told apart (ambiguous), so dates were read {ORDER_NAMES[order]} like the table's "
        f"other dates; use {'--month-first' if order == 'dmy' else '--day-first'} to change that."
    )
    return readings | {
        key: replace(reading, spelling=replace(reading.spelling, order=order), notes=(note, *reading.notes[1:]))
        for key, reading in readings.items()
        if isinstance(reading.spelling, DateFormat) and len(reading.orders) > 1 and order in reading.orders
    }


def _wanted(name: str, options: Options) -> Literal["number", "datetime", "text"] | None:
    """The kind of value that the options ask for."""
    match options.type.get(name):
        case None:
            return "text" if name in options.order else None
        case "continuous" | "discrete":
            return "number"
        case "datetime":
            return "datetime"
    return "text"


def _infer_moments(dtype: pl.DataType, options: Options) -> Reading:
    zone = dtype.time_zone if isinstance(dtype, pl.Datetime) else None
    notes = (f"times are shown in their own zone, {zone}.",) if zone and zone != "UTC" else ()
    layout = DateFormat("mdy" if options.day_first is False else "dmy", clock=dtype == pl.Time)
    return Reading("datetime", notes, clock=layout.clock, dropped=_as_moments(options.missing, layout))


def _as_moments(missing: Iterable[str], layout: DateFormat) -> tuple[datetime, ...]:
    tokens = [token for token in missing if "=" not in token]
    return tuple(in_calendar(layout.parse(pl.Series(tokens))).drop_nulls()) if tokens else ()


def _with_missing_moments(reading: Reading, raw: Spellings, options: Options) -> Reading:
    """--missing 1900-01-01 also matches 01.01.1900 00:00. Other forms are in doubt, and match only as written."""
    year_first = [token for token in options.missing if re.match(r"\d{4}-\d\d-\d\d", token)]
    if not (dropped := _as_moments(year_first, DateFormat())):
        return reading
    spellings = raw.values.filter(reading.parse(raw.values).is_in(list(dropped)))
    return replace(reading, dropped=dropped, missing_tokens=reading.missing_tokens | set(spellings))


def _infer_typed_numbers(
    name: str, cells: Spellings, declared: Declared, options: Options, decimal_comma: bool, wanted: str | None
) -> Reading:
    dtype = cells.values.dtype
    if dtype == pl.Duration:
        return Reading("number", unit="seconds", dropped=as_numbers(options.missing))
    numbers = cells if dtype == pl.Float64 else Spellings(cells.values.cast(pl.Float64), cells.counts)
    kind = "text" if declared.categorical else wanted
    reading = _refine_numbers(Reading("number"), name, numbers, options, decimal_comma, kind)
    if dtype.is_integer() and len(cells) and reading.kind == "number" and wanted != "number":
        too_long = max(-numbers.values[0], numbers.values[-1]) >= EXACT_INTEGERS
        if too_long and (wanted == "text" or loses_digits(name, cells.values)):
            return Reading(blanks=label_tokens(options, untyped=False))
    return reading


def _refine_numbers(
    reading: Reading, name: str, numbers: Spellings, options: Options, decimal_comma: bool, wanted: str | None
) -> Reading:
    """Find the numbers that mean missing, and see whether the others are dates."""
    # Our notes spell a code with a decimal point, however the column does.
    kept = as_numbers(options.keep_value) + as_numbers(options.keep_value, decimal_comma)
    if dropped := tuple(number for number in as_numbers(options.missing, decimal_comma) if number not in kept):
        numbers = numbers.where(~numbers.values.is_in(dropped))
        reading = replace(reading, dropped=dropped)
    if wanted == "text":
        return reading
    if wanted != "number" and not reading.unit and (dates := find_numeric_dates(name, numbers, wanted == "datetime")):
        return replace(reading, kind="datetime", serial=dates[0], notes=(dates[1],))
    suspects = suspected_codes(numbers.values.to_frame("value").hstack([numbers.counts.alias("count")]), name)
    codes = tuple(sorted(code.value for code in suspects if code.certain and code.value not in kept))
    stray = find_stray(numbers.where(~numbers.values.is_in(codes)) if codes else numbers, name)
    if stray and stray.value not in kept:
        reading = replace(reading, stray=stray)
    if not codes:
        return reading
    spelt = [label(code) for code in codes]
    note = (
        f"{listing(spelt)} {'lies' if len(codes) == 1 else 'lie'} far outside the other values and "
        f"{'was' if len(codes) == 1 else 'were'} counted as missing; "
        f"use {' '.join(f'--keep-value={code}' for code in spelt)} to undo that."
    )
    return replace(reading, missing_codes=codes, dropped=(*dropped, *codes), notes=(*reading.notes, note))


def _infer_wrapped_text(
    name: str, raw: Spellings, declared: Declared, options: Options, decimal_comma: bool, wanted: str | None
) -> Reading:
    wrapping = find_wrapping(raw.values)
    if wrapping == Wrapping():
        return _infer_text(name, raw, declared, options, decimal_comma, wanted)
    bare = raw.values.to_frame().select(wrapping.strip(pl.first())).to_series()
    reading = _infer_text(name, Spellings(bare, raw.counts), declared, options, decimal_comma, wanted)
    tokens = raw.values.filter(bare.is_in(list(reading.missing_tokens)))
    return replace(reading, wrapping=wrapping, missing_tokens=frozenset(tokens))


def _infer_text(
    name: str, raw: Spellings, declared: Declared, options: Options, decimal_comma: bool, wanted: str | None
) -> Reading:
    forced = wanted in ("number", "datetime")
    tokens = missing_among(raw.values, options)
    if wanted == "text" or (not forced and (declared.nested or declared.categorical or declared.order)):
        return _labels(name, raw, tokens, declared, options)
    if not (declared.untyped or forced):
        tokens = {token for token in tokens if token.strip() in label_tokens(options, untyped=False)}
    present = raw.where(~raw.values.is_in(list(tokens))) if tokens else raw
    if not len(present) or not (forced or any(_has_digit(value) for value, _ in present.probe)):
        return _labels(name, raw, tokens, declared, options)

    cells = Spellings(present.values.str.strip_chars(), present.counts)
    base = Reading(missing_tokens=frozenset(tokens), blanks=frozenset({"", *(token.strip() for token in tokens)}))
    notes: tuple[str, ...] = ()
    if declared.untyped or forced:
        if wanted != "number" and (mixed := find_mixed_dates(name, cells, options, forced)):
            reading = replace(base, kind="datetime", spelling=mixed[0], notes=mixed[1])
            return _with_missing_moments(reading, present, options)
        found = find_numbers(name, cells, options, decimal_comma, forced)
        notes = found.notes
        if found.format and found.numbers is not None:
            reading = replace(base, kind="number", spelling=found.format, unit=found.format.unit, notes=notes)
            reading = _with_codes(reading, name, present, found.numbers, options, wanted)
            if wanted != "datetime" or reading.serial:
                return reading
        elif wanted != "datetime" and (lengths := find_lengths(name, cells, forced)):
            return replace(base, kind="number", spelling=lengths[0], unit="seconds", notes=(lengths[1],))
    if wanted != "number":
        dates = find_dates(name, cells, options, untyped=declared.untyped, forced=forced)
        if dates.format:
            reading = replace(base, kind="datetime", spelling=dates.format, clock=dates.format.clock)
            return _with_missing_moments(replace(reading, notes=dates.notes, orders=dates.orders), present, options)
        notes += dates.notes
    if not declared.untyped and _spell_amounts(name, cells):
        notes += ("numbers stored as text were kept as text; use --type to have them summarised.",)
    labels = _labels(name, raw, tokens, declared, options)
    return replace(labels, notes=labels.notes + notes)


def _spell_amounts(name: str, cells: Spellings) -> bool:
    plain = all(re.fullmatch(r"-?(?:0|[1-9]\d{0,8})(?:\.\d+)?", value) for value, _ in cells.probe)
    return plain and len(cells) > _FEW_CODES and not names_code(name)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text[:40]))


def _with_codes(
    reading: Reading, name: str, raw: Spellings, numbers: pl.Series, options: Options, wanted: str | None
) -> Reading:
    parsed = pl.DataFrame({"text": raw.values, "value": numbers, "count": raw.counts})
    counts = parsed.drop_nulls("value").group_by("value").agg(pl.sum("count")).sort("value")
    comma = isinstance(reading.spelling, NumberFormat) and reading.spelling.decimal == ","
    reading = _refine_numbers(reading, name, Spellings(counts["value"], counts["count"]), options, comma, wanted)
    if reading.stray:
        written = frozenset(parsed.filter(pl.col("value") == reading.stray.value)["text"])
        reading = replace(reading, stray=replace(reading.stray, spellings=written))
    if not reading.dropped:
        return reading
    spellings = parsed.filter(pl.col("value").is_in(list(reading.dropped)))["text"]
    return replace(reading, missing_tokens=reading.missing_tokens | set(spellings))


def _labels(name: str, raw: Spellings, tokens: set[str], declared: Declared, options: Options) -> Reading:
    given = {label for _, label in declared.value_labels} - set(options.missing)
    blanks = label_tokens(options, declared.untyped and (bool(given) or not declared.categorical)) - given
    seen = {token.strip() for token in tokens} & blanks
    real = {}
    if doubtful := seen - {"", *options.missing}:
        others = [text for value in raw.values.head(400).to_list() if (text := value.strip()) not in seen]
        real = real_tokens(name, doubtful, others)
        blanks -= real.keys()
    notes = tuple(
        f"{quoted(token)} was kept as a value because it stands among {company}; use --missing={token} to change that."
        for token, company in sorted(real.items())
    )
    return Reading(notes=notes, blanks=blanks, missing_tokens=frozenset(t for t in tokens if t.strip() in blanks))
