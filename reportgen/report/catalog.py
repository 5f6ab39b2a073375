"""Several tables and the links between them."""

from msgspec import Struct
from msgspec.structs import replace

from reportgen import wording
from reportgen.report.findings import SEVERITIES, Finding
from reportgen.report.profile import FORMAT_VERSION, Profile


class Link(Struct, kw_only=True):
    """Rows of `table` refer to rows of `parent`. Keys are compared as they are written, and counted on all rows."""

    table: str
    columns: list[str]
    parent: str
    parent_columns: list[str]
    declared: bool
    orphans: int  # rows whose key is filled in and has no parent
    rows: int = 0
    empty: int = 0  # rows that lack the key, or a part of it
    orphan_keys: int = 0  # different keys among the orphans
    but_for_case: int = 0  # orphans that would match in another letter case
    but_for_padding: int = 0  # and without spaces around them, leading zeros or a final ".0"
    types: tuple[str, str] | None = None  # of the key and of the parent's, where the sources store them differently
    parent_rows: int = 0
    unused_parents: int = 0  # rows of the parent that no row refers to
    most_children: int = 0  # rows with the same parent
    most_parents: int = 0  # rows of the parent that one row meets
    multiplied: int = 0  # rows that meet several
    joined_rows: int = 0  # of an inner join

    @property
    def matched(self) -> int:
        return self.rows - self.empty - self.orphans

    @property
    def cardinality(self) -> str:
        """From the parent to the table."""
        if not self.matched:
            return "no match"
        return f"{'many' if self.most_parents > 1 else 'one'}-to-{'many' if self.most_children > 1 else 'one'}"


class Unread(Struct, kw_only=True):
    name: str
    problem: str


class TableSet(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    title: str | None = None
    author: str | None = None
    name: str = ""
    findings: list[Finding] = []  # about the links; each is also among those of the table at fault
    links: list[Link] = []
    unread: list[Unread] = []
    limits: list[str] = []  # what was left out or could not be checked
    failures: list[str] = []
    tables: list[Profile]

    @property
    def every_finding(self) -> list[Finding]:
        return [finding for table in self.tables for finding in table.findings]

    @property
    def foremost(self) -> list[Finding]:
        """The findings about links, and those of high severity in any table, most important first."""
        about_links = {finding.kind for finding in self.findings}
        grave = [
            replace(
                finding,
                headline=f"{wording.shorten(table.dataset.name, 30)}: {finding.headline}",
                message=f"In {wording.quoted(table.dataset.name)}: {finding.message}",
            )
            for table in self.tables
            for finding in table.findings
            if finding.severity == "high" and finding.kind not in about_links
        ]
        return by_severity([*self.findings, *grave])


def by_severity(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
