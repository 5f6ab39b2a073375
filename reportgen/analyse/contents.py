"""What the rows hold, for the report's opening: the main figure, the outcome, and the commonest labels."""

from collections.abc import Collection, Iterator

import polars as pl

from reportgen.facts.amounts import can_be_summed
from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import MainEvent, headline_event, headline_measure, is_named
from reportgen.facts.lists import holds_combinations
from reportgen.facts.purpose import is_aggregated
from reportgen.facts.suspects import screened
from reportgen.facts.two_scales import two_scales
from reportgen.lexicon import has_word
from reportgen.parse.names import last_word, names_key, words
from reportgen.report.events import Event, is_yes, sentence_case
from reportgen.structure.counting import counting_column
from reportgen.structure.grain import grain
from reportgen.structure.question_sets import question_of
from reportgen.structure.timeline import time_columns
from reportgen.structure.totals import total_rows
from reportgen.structure.weights import is_answered, undeclared_weights
from reportgen.table.cell_forms import holds_links, is_wordy, words_among_values
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import listing, number, percent, quoted

_MOST_TOLD = 3  # columns in a sentence
_FEW_THINGS, _FEW_KINDS = 6, 3  # values of an id, and labels
_FEW_ROWS = 20
_MOST_STATES = 15
_LONGEST_FIXED = 30  # characters
_FILLED, _SOME_GAPS = 0.8, 0.01
_LEADS, _TIMES_EVEN = 0.05, 1.5  # the share of a label that leads, and that over an even share
_SHORT_QUESTION = 7  # words
_MANY_ZEROS = 0.2


def contents(table: Table, told: Collection[Column | None]) -> list[str]:
    """Sentences about other columns than those that say what a row is."""
    event = headline_event(table)
    state = event.column if event else next((c for c in table.categorical if _tells_state(table, c)), None)
    is_weighted = bool(table.sampling_weight or undeclared_weights(table))
    sentences: list[str] = []
    if not (table.options.target or is_weighted):
        sentences += _main_figure(table)
        sentences += [_outcomes(event)] if event else [_shares(state)] if state else []
    if not counting_column(table) and (spread := _spread_over(table, [*told, state])):
        has_shares = not (is_weighted or is_aggregated(table))
        sentences.append("; ".join(_values_of(column, has_shares) for column in spread) + ".")
    return sentences + _throughout(table)


def _main_figure(table: Table) -> Iterator[str]:
    """Its total, and the zeros or negatives that a median hides."""
    column = headline_measure(table)
    if not column or total_rows(table) or not is_named(column) or two_scales(table):
        return
    stats, one, facts = table.stats(column), screened(table)[column], []
    is_tabulated = (key := grain(table)) and len(key.columns) > 1 and not any(names_key(c.name) for c in key.columns)
    is_flow = column.role == "money" or not (is_tabulated or is_aggregated(table))  # such counts may overlap
    if is_flow and not one.errors and stats.sum and can_be_summed(table, column):
        facts.append(f"adds up to {number(stats.sum)}{_of_which(table, column)}")
    if stats.zeros >= _MANY_ZEROS * column.count:
        facts.append(f"is 0 in {percent(stats.zeros / column.count)} of its rows")
    if column.role == "money" and column.meaning.additive and stats.negatives and not one.negatives and not one.codes:
        facts.append(f"is negative in {percent(stats.negatives / column.count)} of its rows")
    if facts:
        yield f"{quoted(column.name)} {listing(facts)}."


def _of_which(table: Table, amount: Column) -> str:
    """Orders that were cancelled, or deals that were lost, are in the sum and may not belong there."""
    event, rows = headline_event(table), table.fullest
    if not event or not has_word("headline", (*words(event.column.name), *words(event.label)), "adverse"):
        return ""
    if not rows.complete or rows.matching(event.happens).sum() < amount.fewest_rows:
        return ""
    part = rows.frame.select(amount.expr.filter(event.happens).sum()).item()
    return f" ({number(part)} where {quoted(event.column.name)} is {quoted(event.label)})"


def _outcomes(event: MainEvent) -> str:
    column = event.column
    if column.distinct > 2:
        return _shares(column)
    sizes = dict(zip(column.labels(), column.levels["count"], strict=True))
    stated = Event(column.name, event.label, [*sizes]).stated(percent(sizes[event.label] / column.count))
    return f"{sentence_case(stated)}{_if_filled(column, ',')}."


def _tells_state(table: Table, column: Column) -> bool:
    is_named = has_word("headline", words(column.name)[-1:], "outcome") or last_word(column.name) == "status"
    is_about_a_person = has_word("headline", words(column.name), "standing")
    fits = column.dtype == pl.String and column.distinct <= _MOST_STATES and column.count >= _FILLED * table.rows
    return is_named and fits and not is_about_a_person and not column.withheld and not is_aggregated(table)


def _shares(column: Column) -> str:
    commonest = column.counts.sort("count", descending=True, maintain_order=True)
    shares = [f"{quoted(level)} in {percent(rows / column.count)}" for level, rows in commonest.iter_rows()]
    return f"{quoted(column.name)} is {listing(shares)}{_if_filled(column, ',')}."


def _if_filled(column: Column, mark: str = "") -> str:
    """Shares leave out the gaps."""
    return f"{mark} where filled in" if column.missing >= _SOME_GAPS * column.count else ""


def _spread_over(table: Table, told: Collection[Column | None]) -> list[Column]:
    """The things that the rows are spread over, such as shops and products, or the kinds of people who answered."""
    if is_answered(table):
        traits = [c for c in table.categorical if _says_who_answers(c) and c not in question_of(table)]
        return [c for c in traits if c not in told and c.count >= _FILLED * table.rows and _leader(c)][:_MOST_TOLD]
    sizes = {c.distinct for c in told if c and c.distinct >= _FEW_THINGS}  # a name has as many values as its code
    things = [
        column
        for column in table.columns.values()
        if (column.type == "nominal" or column.role == "key") and not column.meaning.restates_time
        if column.distinct <= column.count / 3 and 2 * column.count >= table.rows and not column.distinct_error
        if column not in told and column.distinct not in sizes and column not in dependence(table).spare
        if column.distinct >= _FEW_THINGS or (column.distinct >= _FEW_KINDS and _leader(column))
        if not words_among_values(column) and not column.typing.personal and not holds_links(column)
        if not holds_combinations(table, column)
    ]
    things.sort(key=lambda c: (c.private or not is_wordy(c), c.count < _FILLED * table.rows))
    by_leader: dict[object, Column] = {}
    for column in things:
        if len(by_leader) < _MOST_TOLD:
            by_leader.setdefault(_leader(column) or column, column)
    return [*by_leader.values()]


def _says_who_answers(column: Column) -> bool:
    parts = words(column.name)
    return len(parts) <= _SHORT_QUESTION and has_word("surveys", parts, "who answers")


def _leader(column: Column) -> str | None:
    if column.private or column.commonest_share < max(_LEADS, min(_TIMES_EVEN / column.distinct, 2 / 3)):
        return None
    commonest = column.levels["value"].slice(column.levels["count"].arg_max() or 0, 1)
    is_withheld = column.withheld and column.is_withheld(commonest).any()
    return None if column.dtype != pl.String or is_withheld else commonest.item()


def _values_of(column: Column, has_shares: bool) -> str:
    leader = _leader(column) if has_shares else None
    led = f", led by {quoted(leader)} ({percent(column.commonest_share)}{_if_filled(column)})" if leader else ""
    return f"{quoted(column.name)} has {column.distinct:,} values{led}"


def _throughout(table: Table) -> list[str]:
    """Labels that never vary say which part of a larger whole the rows are."""
    fixed = [
        f"{quoted(column.name)} is {quoted(column.labels()[0].removesuffix(' 00:00:00'))}"
        for column in sorted(table.columns.values(), key=lambda column: column.dtype == pl.String)
        if column.type == "constant" and not (column.private or column.withheld or column.missing)
        if column not in time_columns(table) and _names_a_part(column)
    ]
    return [f"Throughout, {listing(fixed[:_MOST_TOLD])}."] if fixed and table.rows >= _FEW_ROWS else []


def _names_a_part(column: Column) -> bool:
    if column.dtype != pl.String:
        return column.role == "year" or (column.dtype == pl.Datetime and not column.reading.clock)
    [text] = column.labels()
    return len(text) <= _LONGEST_FIXED and not is_yes(text) and text.lower() not in ("no", "n", "false")
