"""What changed between two tables."""

from msgspec import Struct

from reportgen.report.findings import Finding
from reportgen.report.profile import FORMAT_VERSION, Profile


class Changes(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    title: str | None = None
    author: str | None = None
    verdict: str
    findings: list[Finding] = []
    base: Profile
    other: Profile
