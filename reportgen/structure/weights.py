"""Whether a column holds sampling weights: one that --weight names, or one that nobody declared."""

import math
import re

import numpy as np

from reportgen.lexicon import sections, word_list
from reportgen.parse.names import words
from reportgen.structure.counting import names_frequency
from reportgen.structure.question_sets import is_survey, question_of
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.table.weighting import weight_totals

_MOST_REPEATS = 10  # the median count of rows that are too detailed to be a tabulation
_SPARSEST = 50  # possible combinations for each row of a tabulation
_FEWEST_RESPONDENTS = 50
_NORMALISED, _NEAR_ONE = 0.005, 0.25  # how far the mean is from 1 in a whole survey, and in a part of one
_POPULATION_SIZED, _UNEVEN = 100, 0.4  # median and coefficient of variation; people and cars vary by less
_FEW_ANSWERS, _FEWEST_QUESTIONS = 12, 5


def holds_counts(table: Table) -> bool:
    """Of a table that was read as if --weight named sampling weights."""
    column = table.read_columns[table.sampling_weight or ""]
    if weight_totals(table).fractional or _is_called_sampling_weight(column):
        return False
    if names_frequency(column) or np.median(table.sample.weights) <= _MOST_REPEATS:
        return True
    crossed = [each for each in table.columns.values() if each.type != "identifier" or each.distinct < table.rows]
    if math.prod(each.distinct + bool(each.missing) for each in crossed) > _SPARSEST * table.rows:
        return False
    return not crossed or table.sample.frame.select(each.key for each in crossed).n_unique() == len(table.sample)


@once_per_table
def undeclared_weights(table: Table) -> list[Column]:
    """A name never decides alone, as bodies and parcels have weights too. Further weights may stand beside --weight."""
    if table.rows < _FEWEST_RESPONDENTS:
        return []
    return [
        column
        for column in table.numeric
        if _is_called_weight(column)
        and column.values[0] >= 0
        and len(column.values) > 2
        and _weighs_rows(table, column)
    ]


def is_answered(table: Table) -> bool:
    """Its rows are the respondents of a survey."""
    return bool(is_survey(table) or table.sampling_weight or undeclared_weights(table))


def _name_and_label(column: Column) -> set[str]:
    return {
        word for text in (column.name, column.declared.label or "") for word in words(re.sub(r"[()\[\]]", " ", text))
    }


def _is_called_weight(column: Column) -> bool:
    if column.reading.unit or _name_and_label(column) & word_list("surveys", "of things"):
        return False
    pattern = "|".join(sections("surveys")["weight"])
    return any(re.fullmatch(pattern, word) for word in words(column.name))


def _is_called_sampling_weight(column: Column) -> bool:
    return _is_called_weight(column) and bool(
        set(words(column.name)) & word_list("surveys", "only of sampling weights")
    )


def _weighs_rows(table: Table, column: Column) -> bool:
    if _is_called_sampling_weight(column):
        return True
    stats = table.stats(column)
    mean, spread = stats.mean or 0, stats.std or 0
    questions = sum(1 < other.distinct <= _FEW_ANSWERS for other in table.columns.values())
    others = [word for word in words(column.name) if not re.fullmatch("|".join(sections("surveys")["weight"]), word)]
    if others and set(others) <= word_list("surveys", "households"):
        return True
    if not set(others) <= word_list("surveys", "also of sampling weights"):  # as in parcel_weight
        return abs(mean - 1) <= _NORMALISED and questions >= _FEWEST_QUESTIONS
    if abs(mean - 1) <= _NORMALISED:
        return True
    is_plain = " ".join(words(column.name)) in word_list("surveys", "plain weight")
    is_survey = bool(question_of(table)) if is_plain else questions >= _FEWEST_QUESTIONS
    return is_survey and (
        abs(mean - 1) <= _NEAR_ONE or (stats.median >= _POPULATION_SIZED and spread >= _UNEVEN * mean)
    )
