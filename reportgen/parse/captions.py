"""Steps of a rating scale that carry their wording, as "10 - Extremely likely" does beside a bare 9."""

import re

import polars as pl

_MOST_WORDED = 5  # the ends, the middle and a way or two of not answering


def step_of(text: str) -> int | None:
    step = re.fullmatch(r"(\d\d?)(?:\W+[^\W\d]\D*)?|[^\W\d]\D*\W(\d\d?)\)?", text)
    return int(step[1] or step[2]) if step else None


def words_an_end(numbers: pl.Series, others: pl.Series) -> bool:
    """Whether one of the other cells is the next step, which reading the column as numbers would lose."""
    if len(others) > _MOST_WORDED or (numbers % 1 != 0).any():
        return False
    values = numbers.to_list()
    return not {min(values) - 1, max(values) + 1}.isdisjoint(map(step_of, others))
