"""What every reader hands to the scan."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import polars as pl

HEAD_ROWS = 2000  # the first guess at how to read each column rests on these


@dataclass(frozen=True)
class Declared:
    """What the source itself says about a column."""

    untyped: bool = False  # text that may spell numbers, dates or "NA", as in a CSV file
    label: str | None = None  # a variable label, as in SPSS
    description: str | None = None  # this and the next two come from --dictionary
    unit: str | None = None
    value_labels: tuple[tuple[str, str], ...] = ()  # codes, and the labels that replaced them
    categorical: bool = False  # a factor, or codes that were replaced by their value labels
    order: tuple[str, ...] = ()  # the levels of an ordered factor
    nested: bool = False  # lists and records, which arrive as JSON text


@dataclass
class Source:
    """A table that can be read, in the same order, as often as the scan needs.

    Every batch has all of `columns`, in order. Their types are String, Boolean, Int64, UInt64, Float64, Date,
    Datetime, Duration and Time. There is always at least one batch, even if it has no rows.
    """

    name: str  # never a folder path or a password
    columns: dict[str, Declared]
    batches: Callable[[], Iterator[pl.DataFrame]]
    notes: list[str] = field(default_factory=list)  # how the table was read, in whole sentences; complete after a pass
    expected_rows: int | None = None  # an estimate is enough: it drives the progress bar
    decimal_comma: bool = False  # the dialect suggests that "1,234" is a fraction
    close: Callable[[], None] = lambda: None
    head: Callable[[], pl.DataFrame] | None = None  # at least the first HEAD_ROWS, cheaper than a whole batch
    wanted: set[str] | None = None  # set before a pass that needs only these columns; batches may then lack the others

    def first_rows(self) -> pl.DataFrame:
        """Often more than HEAD_ROWS."""
        return self.head() if self.head else next(self.batches())
