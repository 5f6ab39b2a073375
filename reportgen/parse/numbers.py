"""Numbers as people write them: 1.234,50 €, $(1,200), 7.5%, 1'000, 12 kg."""

import re
from collections import Counter

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from reportgen.lexicon import word_list
from reportgen.options import Options
from reportgen.parse.captions import words_an_end
from reportgen.parse.footnotes import has_footnotes, without_footnotes
from reportgen.parse.names import names_code, names_dotted_code, names_measure
from reportgen.parse.spellings import MOST, Spellings, retry
from reportgen.parse.ticks import are_ticks
from reportgen.sources.objects import EXACT_INTEGERS
from reportgen.wording import names, quoted

_CURRENCIES = word_list("notation", "currencies")
_UNITS = word_list("notation", "units")
_MULTIPLES = {"k": "e3", "K": "e3", "M": "e6", "B": "e9", "bn": "e9"}
_LOOKALIKES = {
    **dict.fromkeys("−–‒－", "-"),
    **dict.fromkeys("\u00a0\u202f\u2009", " "),
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966, 0xFF10) for digit in range(10)},
    "’": "'",
    "％": "%",
    **dict.fromkeys("٫．", "."),
    **dict.fromkeys("٬，", ","),
}
_GROUPING = " '’\u00a0\u202f\u2009"
_LOOSE = (
    r"[-+−–(\s]*([^\d\s(+−–.,-]{1,4}\.?)?[-+−–(\s]*"  # whatever comes before,
    r"[.,]?\d[\d\s.,'’٫٬．，]*(?:[eE][-+]?\d+)?"  # the digits,
    r"[)\s]*([^\d\s)–-][^\s)-]{0,6})?[)\s–-]*"  # and whatever comes after
)
_CODE_LIKE = r"(?:[A-Za-z]{1,2}|[A-Z]{3,4})?[-/]?[0-9]+(?:[-/ ]?[A-Za-z]{1,3}[0-9]*|(?:[-/ ][0-9]+)*)|[A-Z]"
_MOST_REMARKS = 10  # different ones, in a column of numbers
_SEVERAL_ANSWERS = r"^[0-9]{1,2}(?: ?[;|] ?[0-9]{1,2})+$"
_BAND = r"(?i)^(?:[<>≤≥]|less than|more than|under|over).*[0-9]|[0-9] ?(?:\+|plus|more|or more|or less|and over)"
_TICKS = "kept as text because its values look like lists of ticked boxes; use --type if they are numbers."


def _body(decimal: str) -> str:
    """Groups of three digits, or India's groups of two before the last three."""
    mark, group = f"[{decimal}]", f"[{',' if decimal == '.' else '.'}{_GROUPING}]"
    whole = f"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}|[0-9]+"
    return f"(?:(?:{whole})(?:{mark}(?:[0-9]*|-))?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"


class NumberFormat(Struct, frozen=True):
    decimal: str = "."
    unit: str | None = None
    multiples: bool = False  # 15K and 1.2M
    footnotes: bool = False
    symbol: str | None = None  # a second name of the currency, as in $5 USD

    def parse(self, text: pl.Series) -> pl.Series:
        """A cell that makes sense only with the other decimal mark is read with that one."""
        if self.footnotes:
            text = without_footnotes(text)
        other = replace(self, decimal="," if self.decimal == "." else ".")
        plain = text if self.decimal == "." else text.str.replace_many([",", "."], [".", "_"])
        numbers = retry(plain.cast(pl.Float64, strict=False), text, self._decorated)
        return retry(numbers, text, other._decorated)

    def _decorated(self, text: pl.Series) -> pl.Series:
        cell = pl.col("raw").str.replace_many(list(_LOOKALIKES), list(_LOOKALIKES.values()))
        for unit in map(pl.escape_regex, filter(None, (self.unit, self.symbol))):
            cell = cell.str.replace(rf"^([-+( ]*){unit} *", "$1").str.replace(rf" *{unit}([) -]*)$", "$1")
        frame = text.to_frame("raw").with_columns(cell=cell)
        cell = pl.col("cell")
        body = _body(self.decimal) + (f" ?(?:{'|'.join(_MULTIPLES)})?" if self.multiples else "")
        digits = cell.str.strip_chars("-+() kKMBbn").str.replace_many(
            [" ", "'", ",", "."], ["", "", "", "."] if self.decimal == "." else ["", "", ".", ""]
        )
        if self.multiples:  # as exponents, since 8.2 times a million is not quite 8,200,000
            digits += cell.str.extract("[kKMB]|bn", 0).replace_strict(_MULTIPLES, default="")
        number = digits.cast(pl.Float64, strict=False)
        negative = cell.str.contains(r"^[-(]|[0-9] ?-$")
        return frame.select(
            pl.when(cell.str.contains(rf"^(?:[-+]? *{body}|\( *-?{body} *\)|{body} ?-)$"))
            .then(pl.when(negative).then(0.0 - number).otherwise(number))
            # Accounting formats show zero as "$ -", even where the amounts have lost that sign.
            .when(cell.str.contains(r"^\p{Sc}? *-$") & (pl.col("raw").str.len_chars() > 1))
            .then(0.0)
        ).to_series()


class FoundNumbers(Struct, frozen=True):
    format: NumberFormat | None  # None where the cells are better kept as labels
    notes: tuple[str, ...] = ()
    numbers: pl.Series | None = None  # the cells, parsed


def find_numbers(name: str, cells: Spellings, options: Options, decimal_comma: bool, forced: bool) -> FoundNumbers:
    """Decide whether, and how, the cells spell numbers."""
    if names_code(name) or not has_footnotes(cells):
        return _find_bare_numbers(name, cells, options, decimal_comma, forced)
    bare = Spellings(without_footnotes(cells.values), cells.counts)
    found = _find_bare_numbers(name, bare, options, decimal_comma, forced)
    if found.format is None:
        return found
    note = "footnote marks after some numbers were ignored."
    return FoundNumbers(replace(found.format, footnotes=True), (*found.notes, note), found.numbers)


def _find_bare_numbers(
    name: str, cells: Spellings, options: Options, decimal_comma: bool, forced: bool
) -> FoundNumbers:
    shapes = [(re.fullmatch(_LOOSE, value), share, value) for value, share in cells.probe if len(value) < 60]
    numeric = sum(share for shape, share, value in shapes if shape or value.lower().lstrip("+-") in ("inf", "infinity"))
    if numeric < 0.6 and not forced:
        return FoundNumbers(None)
    affixes: Counter[str] = Counter()
    for shape, share, _ in shapes:
        before, after = shape.groups() if shape else (None, None)
        # Only a currency or Turkish percent sign comes first: s1 and m2 are labels, not seconds and metres.
        for affix in filter(None, (f"{before}…" if before in _UNITS else before, after)):
            affixes[affix.replace("％", "%")] += share / numeric  # type: ignore[assignment]
    layout = _layout(affixes, len(cells), forced)
    unknown = sum(share for affix, share in affixes.items() if affix not in (layout.unit, layout.symbol, *_MULTIPLES))
    if unknown > 0.5 and not forced:
        return FoundNumbers(None, _mixed_units(affixes))

    layout, notes = _decimal_mark(layout, cells, options, decimal_comma)
    numbers = layout.parse(cells.values)
    read = numbers.is_not_null()
    if forced:
        return FoundNumbers(layout, notes, numbers) if read.any() else FoundNumbers(None)
    if cells.rows_where(read) < MOST * cells.rows:
        return FoundNumbers(None, _mixed_units(affixes))
    others = cells.where(~read)
    is_scale = len(others) and read.sum() <= 12
    banded = is_scale and (  # 0, 1, 2, 3+
        others.values.str.contains(f"{_BAND}|{_SEVERAL_ANSWERS}").all()
        or words_an_end(numbers.drop_nulls(), others.values)
    )
    if banded or (layout.unit is None and _are_labels(name, cells.values.filter(read), others)):
        return FoundNumbers(None)
    if layout.unit is None and not names_measure(name) and are_ticks(cells.where(read), others, decimal_comma):
        return FoundNumbers(None, (_TICKS,))
    if layout.unit == "%":
        notes += ("percentages were read as written, so 7.5% is 7.5.",)
    elif layout.unit:
        notes += (f"read as numbers in {quoted(layout.unit)}.",)
    if layout.multiples:
        notes += ("K, M and B were read as thousands, millions and billions.",)
    return FoundNumbers(layout, notes, numbers)


def _layout(affixes: Counter[str], distinct: int, forced: bool) -> NumberFormat:
    """A few sizes such as 8GB and 16GB are labels, and a unit on a few cells only may not be that of the others."""
    units = [
        affix
        for affix, share in affixes.most_common()
        if affix in _CURRENCIES
        or (affix in ("%", "‰") and share >= 0.5)
        or (affix in _UNITS and (forced or (share >= 0.5 and distinct > 6)))
    ]
    if len(both := [unit for unit in units if unit in _CURRENCIES and affixes[unit] >= MOST]) == 2:
        symbol, code = sorted(both, key=len)
        return NumberFormat(".", code, symbol=symbol)
    unit = units[0] if units else None
    multiples = affixes.keys() & _MULTIPLES.keys()
    abbreviated = unit in _CURRENCIES or forced or (not {"k", "K"}.isdisjoint(multiples) and "M" in multiples)
    return NumberFormat(".", unit, bool(multiples) and abbreviated and affixes.keys() <= {unit, *_MULTIPLES})


def _mixed_units(affixes: Counter[str]) -> tuple[str, ...]:
    units = sorted(affix for affix in affixes if affix in _CURRENCIES or affix in _UNITS)
    if len(units) < 2 or len(units) < len(affixes):
        return ()
    return (f"kept as text because amounts in {names(units)} cannot be summarised together.",)


def _decimal_mark(
    point: NumberFormat, cells: Spellings, options: Options, decimal_comma: bool
) -> tuple[NumberFormat, tuple[str, ...]]:
    """Cells that make sense with only one mark decide how to read those that make sense with both."""
    comma = replace(point, decimal=",")
    marked = cells.where(cells.values.str.contains("[.,]"))
    if not len(marked):
        use_comma = options.decimal == "," if options.decimal else decimal_comma
        return comma if use_comma else point, ()
    fits_point, fits_comma = (marked.values.str.contains(f"^[^0-9]*{_body(mark)}[^0-9]*$") for mark in ".,")
    for_point, for_comma = marked.rows_where(fits_point & ~fits_comma), marked.rows_where(fits_comma & ~fits_point)
    either = marked.values.filter(fits_point & fits_comma)
    either = either.filter(either.str.contains("[0-9][.,][0-9]"))
    if options.decimal:
        use_comma = options.decimal == ","
    elif for_point != for_comma:
        use_comma = for_comma > for_point
    else:
        use_comma = decimal_comma and point.unit not in ("$", "£")

    notes = []
    if for_point and for_comma:
        notes.append("some values have a decimal point and some a decimal comma; both were read as decimal marks.")
    elif for_comma or (use_comma and len(either)):
        notes.append("read with a decimal comma.")
    if len(either) and not options.decimal and bool(for_point) == bool(for_comma):
        example = "1,234" if "," in either[0] else "1.234"
        grouped = use_comma == (example == "1.234")
        usual = not use_comma and (point.unit in ("$", "£") if grouped else point.unit is None and not for_comma)
        if not usual:
            doubt = (
                f"values written like {example} are ambiguous and were read as "
                f"{'thousands' if grouped else 'fractions'}; "
                f'use --decimal "{"." if use_comma else ","}" to change that.'
            )
            notes = [*notes, doubt] if for_comma else [doubt]
    return comma if use_comma else point, tuple(notes)


def _are_labels(name: str, numbers: pl.Series, others: Spellings) -> bool:
    """Whether cells that could be read as numbers are codes, which would lose digits or their fellow codes."""
    measure, code = names_measure(name), names_code(name)
    if code and (len(others) or numbers.str.contains(r"^0[0-9]|[^0-9.-]|[0-9]{16}").any()):
        return True
    if measure:
        return False
    if names_dotted_code(name) and numbers.str.contains(r"\.[0-9]+0$").any():
        return True
    # Among codes with a letter, 6E54 is one more, as is the 6.00E+54 that a spreadsheet makes of it.
    damaged = r"|^[0-9]+E[0-9]+$|^[0-9]\.[0-9]{2}E\+[0-9]+$" if len(others) else ""
    if not numbers.str.contains(rf"^\+?[0-9]+${damaged}").all():
        # IP addresses and phone numbers can pass for numbers with thousands separators.
        addresses = numbers.str.contains(r"^[12][0-9]{2}(?:\.[012][0-9]{2}){3}$").all()
        return addresses or numbers.str.contains(r"^\+[0-9 ]{10,}$").sum() >= 0.05 * len(numbers)
    lengths = numbers.str.len_bytes()
    widths = lengths.n_unique()
    padded = numbers.str.contains(r"^0[0-9]|^\+[0-9]{8}").sum()
    if padded and (widths <= 2 or padded > 0.02 * len(numbers)):
        return True
    if loses_digits(name, numbers.cast(pl.Float64)):
        return True
    if not len(others):
        return False
    strays = others.values.gather_every(len(others) // 100 + 1).to_list()
    # A few words in capitals are remarks, such as PENDING.
    code_like = _CODE_LIKE + ("|[A-Z0-9]{5,}|(?=.*[0-9])[A-Z0-9]{4}" if len(strays) > _MOST_REMARKS else "")
    codes = [text for text in strays if re.fullmatch(code_like, text) and not _is_quantity(text)]
    lettered = sum(not text[0].isdigit() or not text[-1].isdigit() for text in codes)
    alike = len(numbers) <= 30 or (widths == 1 and lengths[0] >= 3) or lettered > _MOST_REMARKS
    return len(codes) >= MOST * len(strays) and alike


def _is_quantity(text: str) -> bool:
    unit = text.lstrip("0123456789 ")
    return len(unit) > 1 and unit in _UNITS


def loses_digits(name: str, whole_numbers: pl.Series) -> bool:
    """Whether these are ids too long for Float64. One absurd value among measurements does not make them so."""
    too_long = (whole_numbers.cast(pl.Float64).abs() >= EXACT_INTEGERS).sum()
    return too_long > 0 and (names_code(name) or (too_long >= 0.1 * len(whole_numbers) and not names_measure(name)))
