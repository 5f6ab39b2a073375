"""Which columns a reader would take for outcomes, and which for inputs."""

from reportgen.table.column import Column
from reportgen.table.table import Table

FEW_VALUES = 8  # a number with no more is usually a setting


def response(table: Table, column: Column) -> float:
    """Positive for a likely outcome and negative for a likely input. This orders a sentence and claims no cause."""
    if column.name == table.options.target:
        return 3
    if column.meaning.restates_time:
        return -2
    if column.meaning.leaning == "input":
        return -1
    alike = table.numeric if column.is_numeric else table.categorical
    score = 1.0 if column.meaning.leaning == "outcome" else 0.0
    if column is alike[0] or column is alike[-1]:  # authors put the outcome first or last
        score += 0.5
    if column.is_numeric and column.distinct <= FEW_VALUES:
        score -= 1
    return score


def input_first(table: Table, first: Column, second: Column) -> tuple[Column, Column]:
    return (second, first) if response(table, first) > response(table, second) else (first, second)
