"""What a table is about: the number to compare, the amount to add up, and the outcome whose rate matters."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.facts.balances import balances
from reportgen.facts.dependence import dependence
from reportgen.facts.equation_search import formulas
from reportgen.facts.equations import Equation
from reportgen.facts.running_totals import running_totals
from reportgen.lexicon import has_word, word_list
from reportgen.parse.names import NUMBERINGS, names_dimension, words
from reportgen.report.events import is_yes
from reportgen.structure.grain import grain
from reportgen.structure.outcomes import FEW_VALUES
from reportgen.structure.timeline import time_columns
from reportgen.table.caching import once_per_table
from reportgen.table.cell_forms import matching, pattern_of
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import label

_NAMED = 0.5  # the prominence from which a column's name singles it out
_ADJUSTS = 1.5  # less, for a part or a setting of the subject
_MOST_OUTCOMES, _MOST_STATES = 15, 30  # levels, and levels of which one names an event
_FEWEST_EVENTS = 10  # rows
_QUESTION = 8  # words, from which a name is a question, and its words say little of its answers
_SHORTEST_ENDING = 5  # letters; current does not end in rent
_SHORT_NAME = 4  # words; in a longer name, one in the middle says little
_FEWEST_BEFORE_A_FLAG = 6  # columns
_BOXES_BESIDE = 2  # on each side
_USUAL = 0.05  # of the rows; among several outcomes, a rarer one is not the story
_PRICED = 0.25  # of the rows; many deals, claims and visits have no sum of money
_STRAY = 0.02  # of an event's rows
_OFTEN = 0.1  # of the rows
_FLAT = 0.45  # of the range holds the middle half: 0.5 of even values, and 0.3 of a bell
_CLOSEST = 3  # other numbers, whose ties to a number tell how central it is
_is = partial(has_word, "headline")


class MainEvent(NamedTuple):
    column: Column
    level: object

    @property
    def happens(self) -> pl.Expr:
        return self.column.expr.eq(self.level)

    @property
    def label(self) -> str:
        return label(self.level)


@once_per_table
def ranked_measures(table: Table) -> dict[Column, float]:
    """The numbers that the table could be about, the likeliest first."""
    candidates = [
        column
        for column in table.measures
        if not column.meaning.is_position and column not in time_columns(table)
        if column.count >= (_PRICED if column.role == "money" else 1 / 2) * table.rows
        if not _is(words(column.name), "place") and NUMBERINGS.isdisjoint(words(column.name)[1:][-1:])
    ]
    codes = {link.follower for link in dependence(table).links if link.how in ("matches", "fixes")}
    candidates = [column for column in candidates if column not in codes or is_named(column)]
    # A total or a product is what its terms were recorded for.
    computed = {whole: 0.7 for whole, _ in _wholes(table)}
    computed |= {part: -0.5 for whole, equation in _wholes(table) for part in equation.columns if part is not whole}
    copies = [(link.source, link.follower) for link in dependence(table).links if link.how == "copy"]
    computed = {b: computed[a] for pair in copies for a, b in (pair, pair[::-1]) if computed.get(a, 0) < 0} | computed
    if (money := _only_money(candidates)) and is_adjustment(money):
        computed[money] = _ADJUSTS  # a fee or a tax is the subject where there is no price for it to adjust
    scores = {
        column: _by_name(column) + computed.get(column, 0) + _by_place(table, column, candidates)
        for column in candidates
    }
    return dict(sorted(scores.items(), key=lambda pair: -round(pair[1], 6)))


def headline_measure(table: Table) -> Column | None:
    """Such as pay, sales or a rating. None where nothing singles one out."""
    if table.options.target:
        target = table.columns[table.options.target]
        return target if target in table.measures else None
    ranked = ranked_measures(table)
    best = next(iter(ranked), None)
    is_alone = len(ranked) == 1 and best and best.distinct > FEW_VALUES and best.meaning.leaning != "input"
    return (
        best
        if best and ((is_alone and _thins_out(table, best)) or is_named(best) or best is _only_money(ranked))
        else None
    )


def _only_money(numbers: Iterable[Column]) -> Column | None:
    money = [column for column in numbers if column.role == "money"]
    return money[0] if len(money) == 1 and money[0].meaning.additive else None


def _thins_out(table: Table, column: Column) -> bool:
    """Measurements do so towards their ends, where codes such as districts fill their range evenly."""
    stats = table.stats(column)
    return not column.is_whole or stats.q3 - stats.q1 < _FLAT * (stats.p99 - stats.p1)


def main_amount(table: Table) -> Column | None:
    """The likeliest number whose sum means something. Among dated cases, only a name can single it out."""
    amounts = [column for column in ranked_measures(table) if is_amount(table, column)]
    headline, key = headline_measure(table), grain(table)
    is_census = (
        (not headline or headline.role == "share")
        and key
        and (not time_columns(table) or set(time_columns(table)) < set(key.columns))
    )
    amounts = [column for column in amounts if column.distinct > FEW_VALUES]
    return next((column for column in amounts if is_census or column is headline or is_named(column)), None)


def is_named(column: Column) -> bool:
    return _by_name(column) >= _NAMED


def is_amount(table: Table, column: Column) -> bool:
    """Its sum over rows means something: by its own meaning, as a quantity times a price, or as a part of a bill."""
    if column in running_totals(table) or any(column is balance.column for balance in balances(table)):
        return False
    return column.meaning.additive or any(
        whole is column and any(part.meaning.additive for part in equation.columns)
        if equation.form == "product"
        else column in equation.columns and column.role == "money" and not time_columns(table)
        for whole, equation in _wholes(table)
    )


@once_per_table
def headline_event(table: Table) -> MainEvent | None:
    return named_event(table) or _last_flag(table)


@once_per_table
def named_event(table: Table) -> MainEvent | None:
    """Such as churn, a cancelled order or an error in a log."""
    outcomes = [c for c in table.categorical if 2 <= c.distinct <= _MOST_STATES and 2 * c.count >= table.rows]
    events = [event for column in outcomes if (event := event_of(column)) and not _is_often_unknown(column)]
    events = [event for event in events if not _is_respelled(event) and not _is_one_rare_tick(table, event.column)]
    return min(events, key=lambda event: not _names_event(event.column.name), default=None)


def _is_one_rare_tick(table: Table, column: Column) -> bool:
    """In the middle of a run of boxes, such as reasons, one may be named like an outcome."""
    columns = list(table.columns.values())
    at = columns.index(column)
    around = columns[max(at - _BOXES_BESIDE, 0) : at + _BOXES_BESIDE + 1]
    is_within = len(around) > 2 * _BOXES_BESIDE and all(box.distinct <= 2 for box in around)
    return is_within and column.commonest_share > 1 - _USUAL


def _is_respelled(event: MainEvent) -> bool:
    """The rate of "closed" would leave out "Closed"."""
    levels = event.column.counts
    if event.column.dtype != pl.String:
        return False
    alike = levels.filter(pl.col("value").str.to_lowercase() == event.label.lower())["count"].to_numpy()
    return bool(alike.sum() - alike.max(initial=0) > _STRAY * alike.sum())


def _is_often_unknown(column: Column) -> bool:
    """Its rate would then follow where it was recorded."""
    return matching(column, pattern_of("no answer")).rows >= _OFTEN * column.count


def _last_flag(table: Table) -> MainEvent | None:
    """Authors put an outcome last. Beside a price or a rating, a last flag is just one more trait."""
    last, headline = list(table.columns.values())[-1], headline_measure(table)
    if last.type != "binary" or last.private or last.missing or len(table.columns) < _FEWEST_BEFORE_A_FLAG:
        return None
    if any(link.follower is last for link in dependence(table).links):
        return None  # it describes a group
    level = last.counts["value"][-1]
    return MainEvent(last, level) if is_yes(label(level)) and (not headline or headline.role == "count") else None


def event_of(column: Column) -> MainEvent | None:
    """The level that names the event; else the yes of a flag; else the usual exception to the usual outcome."""
    sizes = dict(column.counts.sort("count", descending=True, maintain_order=True).iter_rows())
    common = [level for level, rows in sizes.items() if _FEWEST_EVENTS <= rows < column.count]
    named = [level for level in common if isinstance(level, str) and _names_event(level) and not _is_negated(level)]
    parts = [word for word in words(column.name) if not _is([word], "kind")]
    last = parts[-1:]
    is_outcome = (_is(last, "outcome") and len(parts) <= 2) or (_is(last, "whole outcome") and len(parts) == 1)
    named = [level for level in named if not is_outcome or sizes[level] >= _USUAL * column.count]
    if named and (column.distinct == 2 or _is(last, "outcome", "state")):
        adverse = [level for level in named if _is(words(level), "adverse")]
        return MainEvent(column, (adverse or named)[0])
    if column.distinct == 2 and _names_event(column.name):
        return MainEvent(column, column.counts["value"][-1])
    if is_outcome and column.distinct <= _MOST_OUTCOMES and column.dtype == pl.String and len(common) >= 2:
        return MainEvent(column, common[1 if column.commonest_share > 2 / 3 else 0])
    return None


def is_adjustment(column: Column) -> bool:
    """Such as a tax, a discount or a bound."""
    parts = words(column.name)
    return _is([word for word in parts if word != "min" or not _is(parts, "in minutes")], "part")


def _is_negated(level: str) -> bool:
    return _is(words(level)[:1], "negation")


def _names_event(name: str) -> bool:
    parts = [word for word in words(name) if not _is([word], "flag")]
    return _is(parts[-1:], "event", "adverse") and not _is(parts[:-1], "part")


def _by_name(column: Column) -> float:
    parts = words(column.name)
    last = [word for word in parts if not _is([word], "unit")][-1:]
    if len(parts) >= _QUESTION or names_dimension(column.name):
        return 0.0
    if last == ["count"] and len(parts) == 2 and has_word("roles", parts[:1], "calendar", "month", "year"):
        return 0.0  # the days behind a figure
    if parts[:1] == ("time",):  # time spent is no spending
        score = float(_is(last, "amount"))
    elif _is(parts, "subject") or _ends_in_subject(parts) or (column.role == "money" and not last):
        score = 2.0 if _is(last, "subject", "amount", "whole") else 1.5
    elif _is(last, "opinion") or (_is(parts, "whole") and len(parts) == 1):
        score = 1.7
    else:
        is_mentioned = len(parts) <= _SHORT_NAME and _is(parts, "amount", "whole")
        score = 1.2 if _is(last, "amount") else float(column.role == "money" or is_mentioned)
    if _is(parts, "subject", "amount") and _is(parts, "whole", "converted"):
        score += 0.5
    if is_adjustment(column) or column.meaning.leaning == "input":
        score -= _ADJUSTS
    if column.distinct <= FEW_VALUES and len(parts) > 1 and not _is(parts, "subject", "opinion"):
        score -= 1  # a tally of extras
    if column.role in ("count", "share"):  # a count of ratings is not the rating
        score = min(score, 1)
    return score - column.commonest_share / 2 - len(parts) / 20  # each further word narrows what it measures


def _ends_in_subject(parts: tuple[str, ...]) -> bool:
    """As compounds do: Bruttogehalt, saleprice."""
    endings = tuple(word for word in word_list("headline", "subject") if len(word) >= _SHORTEST_ENDING)
    return any(part.endswith(endings) for part in parts)


def whole_of(equation: Equation) -> Column | None:
    """The total or the product in a plain formula, whichever way round it is written."""
    if not equation.is_plain or equation.form not in ("sum", "product") or len(equation.terms) < 2:
        return None
    above = [term for term, weight in zip(equation.terms, equation.weights, strict=True) if weight > 0]
    return equation.result if len(above) == len(equation.terms) else above[0] if len(above) == 1 else None


@once_per_table
def _wholes(table: Table) -> list[tuple[Column, Equation]]:
    return [(whole, equation) for equation, _ in formulas(table) if (whole := whole_of(equation))]


def _by_place(table: Table, column: Column, candidates: list[Column]) -> float:
    """Authors put what they measured first or last, and record other numbers because they go with it."""
    score = 0.3 * (column is candidates[0]) + 0.1 * (column is candidates[-1]) - 0.5 * (column.distinct <= FEW_VALUES)
    score += 0.2 * (not column.is_whole)
    if column in table.pairs.numeric:
        ties = np.nan_to_num(np.abs(table.pairs.spearman.values[table.pairs.numeric.index(column)]))
        score += 0.1 * np.sort(ties)[-1 - _CLOSEST : -1].sum()
    return float(score - column.missing / table.rows)
