"""Numbers that must not be pooled, because another column says what they measure, or in which unit."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.lexicon import has_word, word_list
from reportgen.parse.names import fold, words
from reportgen.stats.groups import variance_explained
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

_MOST_LABELS = 2_000
_KNOWN = 0.7  # of a column's labels are units or currencies
_OTHER_SCALE = 10  # times between the typical values of two indicators
_OWN_SCALE = 0.5  # of the variation in logarithms lies between indicators
_ALIKE = 0.3  # of the spread between the labels' scales is left in the ratio of two numbers
_PHRASE = 4  # words, in a label that describes what is measured
_MOST_FLOWS, _MOST_PERIODS = 6, 8
_LONGEST_CODE = 3  # letters
_LONGEST_FLAG = 5  # characters
_FEWEST_ROWS = 3  # for a label's typical value


class Mixture(NamedTuple):
    number: Column
    by: Column
    of: Literal["indicators", "units", "currencies", "flows", "items in several units"]


@once_per_table
def mixtures(table: Table) -> list[Mixture]:
    """One for each such number. This uses no pair of measures, since those leave these numbers out."""
    labels = [c for c in table.categorical if c.dtype == pl.String and 2 <= c.distinct <= _MOST_LABELS]
    numbers = [column for column in table.numeric if not column.meaning.is_position and column.distinct > 2]
    found: dict[Column, Mixture] = {}
    money = next((number for number in numbers if number.role == "money"), None)
    for by in labels:
        if of := _kind_of_unit(by):
            for number in _governed(table, by, numbers, of):
                found.setdefault(number, Mixture(number, by, of))
        elif _ends_in_units(by):
            for number in filter(_is_a_quantity, numbers):
                found.setdefault(number, Mixture(number, by, "items in several units"))
        if money and _names_flows(by, money) and not _is_signed(table, money, by):
            found.setdefault(money, Mixture(money, by, "flows"))
    order = list(table.columns.values())
    rates = [number for number in numbers if number.role == "money" and not number.meaning.additive]
    for pay in [rate for rate in rates if not _has(rate.name, "pay period")]:
        nearest = sorted(labels, key=lambda by: abs(order.index(by) - order.index(pay) - 0.5))
        periods = (by for by in nearest if _names_periods(by) and _differ_in_scale(table, by, pay))
        if period := next((by for by in periods if _keep_their_scales(table, by, pay)), None):
            found.setdefault(pay, Mixture(pay, period, "units"))
    values = [number for number in numbers if is_bare_value(number)] or numbers[: len(numbers) == 1]
    for number in values:
        # An indicator fixes its unit, and says more.
        if indicators := [by for by in labels if _is_indicator(table, by, number, len(values) == 1)]:
            found[number] = Mixture(number, max(indicators, key=_telling), "indicators")
    for mixture in list(found.values()):
        for number in numbers:
            if number not in found and _scales_alike(table, mixture, number):
                found[number] = mixture._replace(number=number)
    return [one for one in found.values() if one.of != "currencies" or not _has_one_currency(table, one.number)]


def _has_one_currency(table: Table, amount: Column) -> bool:
    """The column after it names its currency, and never varies."""
    following = next((after for before, after in pairwise(table.columns.values()) if before is amount), None)
    return bool(following and following.type == "constant" and _has(following.name, "currency column"))


def _has(name: str, kind_of_word: str) -> bool:
    return has_word("structure", words(name), kind_of_word)


def _kind_of_unit(by: Column) -> Literal["units", "currencies"] | None:
    labels = [fold(label) for label in by.labels(30)]
    if sum(label in word_list("structure", "currencies") for label in labels) >= _KNOWN * len(labels):
        return "currencies" if len(set(labels)) > 1 else None
    are_amounts = sum(bool(re.search(r"\d\.\d", label)) for label in labels) > len(labels) / 2
    if _has(by.name, "currency column") and not _has(by.name, "converted") and not are_amounts:
        return "currencies"
    return "units" if _has(by.name, "unit column") and _mention_units(labels) else None


def _names_periods(by: Column) -> bool:
    """Such as "Hourly" and "Per Annum" under any name, or H and A under that of a unit."""
    if by.distinct > _MOST_PERIODS:
        return False
    named = [
        _has(label, "pay period")
        or _has(label, "by the year")
        or (len(label) <= _LONGEST_CODE and _has(by.name, "unit column"))
        for label in by.labels()
    ]
    return sum(named) >= _KNOWN * len(named) and not any(map(str.isdigit, "".join(by.labels())))


def _ends_in_units(by: Column) -> bool:
    """As do Oil (bbl) and Coal (ton). A single letter may be a size."""
    endings = [re.search(r"\(([^()]{2,})\)$", fold(label)) for label in by.labels(30)]
    units = [ending[1] for ending in endings if ending and ending[1] in word_list("structure", "units")]
    return len(units) >= _KNOWN * len(endings) and len({unit.removesuffix("s") for unit in units}) > 1


def _is_a_quantity(number: Column) -> bool:
    is_named = " ".join(words(number.name)) in word_list("structure", "in a unit")
    return not number.reading.unit and (is_named or (is_bare_value(number) and number.role != "money"))


def _names_flows(by: Column, money: Column) -> bool:
    """Money in and money out, in one column without a sign."""
    named = {word for label in by.labels(_MOST_FLOWS) for word in words(label)[:1]}
    has_both = all(not word_list("structure", way).isdisjoint(named) for way in ("money in", "money out"))
    # Calls and claims are in or out too, and cost money either way.
    has_both |= (
        {*map(fold, by.labels(_MOST_FLOWS))} == {"in", "out"}
        and _has(by.name, "direction")
        and not _has(money.name, "either way")
    )
    return (
        by.distinct <= _MOST_FLOWS and has_both and not any(_has(text, "payment") for text in (by.name, *by.labels()))
    )


def _is_signed(table: Table, money: Column, by: Column) -> bool:
    """One flow is mostly negative, so that a sum is the balance. A few corrections do not make it one."""
    typical = table.sample.frame.group_by(by.key).agg(money.expr.filter(money.expr != 0).median())
    return bool((typical[money.key] < 0).any())


def _mention_units(labels: list[str]) -> bool:
    """Business units and hospital units are not units of measure."""
    known = word_list("structure", "units") | word_list("structure", "currencies")
    return sum(not known.isdisjoint(re.findall(r"[^\W\d_]+|[%$€£]", label)) for label in labels) >= _KNOWN * len(labels)


def _governed(table: Table, by: Column, numbers: list[Column], of: str) -> list[Column]:
    """Those named most like the unit's column; else all money for a currency; else the nearest, or a price."""
    named_units = word_list("structure", "currencies") | word_list("structure", "converted")
    open_ones = [
        number
        for number in numbers
        if named_units.isdisjoint(words(number.name)) and not number.reading.unit and number.role != "share"
    ]
    subject = set(words(by.name)) - word_list("structure", "unit column") - word_list("structure", "currency column")
    shared = {number: len(subject & set(words(number.name))) for number in open_ones}
    if sharing := [number for number in open_ones if shared[number] == max(shared.values()) > 0]:
        is_vague = of == "units" and len(sharing) > 2  # many share a word such as "reported"
        return [number for number in sharing if is_vague and _differ_in_scale(table, by, number)] or sharing
    # Beside a currency, a bare total is money too.
    money = [one for one in open_ones if one.role == "money" or words(one.name) in (("total",), ("subtotal",))]
    if of == "currencies" and money:
        return _unconverted(table, by, money)
    if bare := [number for number in open_ones if is_bare_value(number)]:
        return bare
    order = list(table.columns.values())
    place = order.index(by)
    nearest = [number for number in order[max(place - 1, 0) : place + 2] if number in open_ones]
    per_unit = [one for one in open_ones if " ".join(words(one.name)) in word_list("structure", "in a unit")]
    return (nearest or per_unit)[:1]


def _unconverted(table: Table, by: Column, amounts: list[Column]) -> list[Column]:
    """Beside an amount that differs by orders of magnitude between currencies, one that stays level is converted."""
    spreads = {amount: np.ptp(scales) if (scales := _scales(table, by, amount)).size else 0 for amount in amounts}
    local = max(amounts, key=spreads.__getitem__)
    if spreads[local] < np.log(_OTHER_SCALE):
        return amounts
    return [
        amount
        for amount in amounts
        if spreads[amount] >= np.log(_OTHER_SCALE) or _scales_alike(table, Mixture(local, by, "currencies"), amount)
    ]


def is_bare_value(number: Column) -> bool:
    parts = words(number.name)
    if len(parts) == 2 and parts[1] == "value":  # as in data_value, but not in sales_value
        return number.role != "money"
    return bool(parts) and all(word in word_list("structure", "value") for word in parts)


def _is_indicator(table: Table, by: Column, number: Column, is_only_value: bool) -> bool:
    if by.count < max(_FEWEST_ROWS * by.distinct, _KNOWN * number.count) or _kind_of_unit(by):
        return False
    subject = [word for word in words(by.name) if word not in ("name", "code", "id", "label")] or words(by.name)
    is_named = bool(subject) and subject[-1] in word_list("structure", "indicator")
    if len(subject) > 1 and by.distinct == 2 and by.text_stats.max_length <= _LONGEST_FLAG:
        return False  # an "urban indicator" is a yes or no
    if is_named and is_bare_value(number):
        return True
    if not is_named and not is_only_value:
        return False  # several pairs of a name and a value are the parts of something, such as its taxes
    hinted = is_named or (bool(subject) and subject[-1] in word_list("structure", "perhaps indicator"))
    hinted = hinted and (is_named or words(number.name)[-1:] in (("value",), ("val",), ("result",), ("reading",)))
    labels = [fold(label) for label in by.labels(30)]
    phrases = sum("(" in label or "%" in label or len(label.split()) >= _PHRASE for label in labels)
    described = is_bare_value(number) and phrases >= len(labels) / 2
    is_suggested = hinted or (described and _mention_units(labels))
    return is_suggested and _differ_in_scale(table, by, number) and (is_named or _keep_their_scales(table, by, number))


def _keep_their_scales(table: Table, by: Column, number: Column) -> bool:
    """Payments for different purposes differ in size too, but far more among themselves."""
    sizes = np.abs(table.sample.numbers(number))
    logarithms = np.log(np.where(sizes > 0, sizes, np.nan))
    return bool(variance_explained(table.sample.codes(by), logarithms).adjusted >= _OWN_SCALE)


def _differ_in_scale(table: Table, by: Column, number: Column) -> bool:
    [scales] = _scales(table, by, number)
    return len(scales) > 1 and bool(np.ptp(scales) >= np.log(_OTHER_SCALE))


def _scales_alike(table: Table, mixture: Mixture, number: Column) -> bool:
    """A bound, a rounded copy or an exchange rate is large under the same labels as the mixed number is."""
    mixed, own = _scales(table, mixture.by, mixture.number, number)
    return len(own) > 1 and bool(np.ptp(mixed) >= np.log(2) and (own - mixed).std() <= _ALIKE * mixed.std())


def _scales(table: Table, by: Column, *numbers: Column) -> np.ndarray:
    """The logarithm of the typical size under each label, with a row for each number."""
    sizes = table.sample.frame.group_by(by.key).agg(pl.len(), *(number.expr.abs().median() for number in numbers))
    sizes = sizes.filter(pl.col("len") >= _FEWEST_ROWS, *(number.expr > 0 for number in numbers))
    return np.log([sizes[number.key].to_numpy() for number in numbers])


def _telling(by: Column) -> tuple[int, float]:
    """The finest division, and of a code and its name, the name."""
    return by.distinct, by.text_stats.mean_length
