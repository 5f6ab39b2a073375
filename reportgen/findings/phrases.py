"""Parts of sentences that several findings use."""

import math
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.rows import Rows
from reportgen.axes import moment
from reportgen.findings.meanings import is_year
from reportgen.findings.values import Values

Item = TypeVar("Item")
MOST_TOLD = 3  # columns that one sentence describes; the evidence holds them all


def rows_of(count: int, total: int) -> str:
    return f"{wording.plural(count, 'row')} ({wording.percent(min(count / total, 1))})"


def rows_in(rows: Mapping[Column, int], total: int, most: int = 3) -> str:
    """'35 rows (4.6%) of “a” and 5 rows (0.7%) of “b”': most rows first."""
    columns = sorted((column for column in rows if rows[column]), key=lambda column: -rows[column])
    places = [f"{rows_of(rows[column], total)} of {wording.quoted(column.name)}" for column in columns[: most + 1]]
    if len(columns) > most + 1:
        places[most] = f"some rows of {len(columns) - most:,} more variables"
    return wording.listing(places, most)


def agree(items: Sequence[object] | int, one: str, several: str) -> str:
    return one if (items if isinstance(items, int) else len(items)) == 1 else several


def itemised(items: Sequence[Item], clause: Callable[[Item], str], most: int = MOST_TOLD) -> str:
    """Clauses that may hold commas, and a count of those left untold."""
    clauses = [clause(item) for item in items[:most]]
    untold = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "; ".join(clauses + untold)


def as_option(name: str, value: str) -> str:
    """An option as it would be typed."""
    return f"--{name}={shlex.quote(wording.shorten(value))}"


def spelled(column: Column, value: float, exact: bool = False) -> str:
    """One of the column's values: a date as a date, and a year without a thousands separator."""
    if column.is_date:
        return moment(value).isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if not len(column.values):
        return wording.number(value)
    middle, upper = (float(column.values[len(column.values) * part // 4]) for part in (2, 3))
    grouped = not is_year(column) or abs(value) >= 10_000
    return wording.number(value, 6 if exact else 3, spread=None if exact else upper - middle, grouped=grouped)


def roughly(value: float, spread: float) -> str:
    """An estimate, to two digits of `spread`: 18,679 beside 39,173 is 19,000."""
    decimals = 1 - math.floor(math.log10(spread)) if 0 < spread < math.inf else 0
    return wording.number(round(value, decimals) if decimals < 0 else value, 2, spread=spread)


def row_noun(rows: Rows) -> str:
    return "row" if rows.complete else "sampled row"


def extent(share: float, rows: Rows) -> str:
    return f"in every {row_noun(rows)}" if share == 1 else f"in {wording.percent(share)} of {row_noun(rows)}s"


def span(column: Column, values: Values) -> str:
    low, high = spelled(column, values.low), spelled(column, values.high)
    return low if low == high else f"{low} to {high}"


def stated(r: float) -> str:
    """A correlation, with enough decimals not to look perfect."""
    decimals = next((decimals for decimals in (2, 3, 4) if round(abs(r), decimals) < 1), None)
    return f"r = {wording.fixed(r, decimals)}" if decimals else "r above 0.9999" if r > 0 else "r below −0.9999"


def distinct_names(groups: Iterable[Iterable[Column]]) -> list[str]:
    return list(dict.fromkeys(column.name for group in groups for column in group))
