"""One measure that is spread over a column for each year, month, day or hour."""

import re

from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

FEWEST_PERIODS = 5
_YEAR = r"(?:1[89]|20)\d\d"
_PERIOD = re.compile(
    rf"(?i)(?:x|y|fy|yr) ?{_YEAR}|{_YEAR}(?:\.0| \[\w+\]|[-/ ]?[qm]?\d\d?(?:[-/]\d\d?)?)?|q[1-4][- ]{_YEAR}|"
    r"\d\d?/\d\d?/\d\d(?:\d\d)?|\d\d?:[03]0|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d\d(?:\d\d)?"
)


@once_per_table
def period_columns(table: Table) -> list[Column]:
    """In the order of the table, without those that are empty."""
    found = [column for column in table.numeric if _PERIOD.fullmatch(column.name.removesuffix(" 00:00:00"))]
    return found if len(found) >= FEWEST_PERIODS else []
