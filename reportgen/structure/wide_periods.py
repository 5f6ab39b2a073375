"""One measure that is spread over a column for each year, month, day or hour."""

import re
from collections import defaultdict

from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

FEWEST_PERIODS = 5
_YEAR = r"(?:1[89]|20)\d\d"
_ENDS_IN_YEAR = re.compile(rf"(?<!\d){_YEAR}\D*$")
_PERIOD = re.compile(
    rf"(?i)(?:x|y|fy|yr) ?{_YEAR}|{_YEAR}(?:\.0| \[\w+\]|[-/ ]?[qm]?\d\d?(?:[-/]\d\d?)?)?|q[1-4][- ]{_YEAR}|"
    r"\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?:[03]0|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d\d(?:\d\d)?"
)


def period_columns(table: Table) -> list[Column]:
    return [column for family in period_families(table) for column in family]


@once_per_table
def period_families(table: Table) -> list[list[Column]]:
    """The columns of each measure, in the order of the table, without those that are empty."""
    by_stem: dict[str | None, list[Column]] = defaultdict(list)
    for column in table.numeric:
        is_period = _PERIOD.fullmatch(column.name.removesuffix(" 00:00:00"))
        by_stem[None if is_period else re.sub(r"\d+(?!.*\d)", "#", column.name)].append(column)
    # Numbered features and wavelengths pass through the years, but do not keep to them.
    return [
        family
        for stem, family in by_stem.items()
        if len(family) >= FEWEST_PERIODS and (stem is None or all(_ENDS_IN_YEAR.search(c.name) for c in family))
    ]
