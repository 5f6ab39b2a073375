"""Which of two columns reads as the outcome. This orders a sentence and a chart, and claims no cause."""

from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.analyse.timeline import restates_time
from reportgen.parse.names import COUNTS, last_word, names_money, vocabulary, words

_OUTCOMES = vocabulary(
    "outcome response result target score yield rate total wage salary earnings success survived survival died dead "
    "death admit admitted accepted passed converted churn default cured"
)
_INPUTS = vocabulary("x age dose time times days years temp temperature conc concentration size treatment sex gender")


def response(table: Table, column: Column) -> float:
    """Positive for a likely outcome and negative for a likely input."""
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
