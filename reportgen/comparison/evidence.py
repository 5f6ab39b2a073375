"""What the findings of a comparison share."""

from collections.abc import Hashable

from reportgen.findings.evidence import Evidence
from reportgen.wording import quoted


class Difference(Evidence, kw_only=True):
    base: str  # the names of the tables, quoted
    other: str


class ColumnsDifference(Difference, kw_only=True):
    columns: list[str]

    @property
    def names(self) -> list[str]:
        return self.columns


class ColumnDifference(Difference, kw_only=True):
    column: str  # a name, since a side may be a saved report

    @property
    def names(self) -> list[str]:
        return [self.column]

    @property
    def name(self) -> str:
        return quoted(self.column)

    @property
    def topic(self) -> Hashable:
        return self.column
