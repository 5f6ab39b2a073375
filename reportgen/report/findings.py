"""Something an analyst would notice."""

from typing import Any, get_args

from msgspec import Struct

from reportgen.options import Severity
from reportgen.report.charts import Chart

SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Finding(Struct, kw_only=True):
    kind: str
    severity: Severity
    columns: list[str]
    message: str  # what was seen, with the number
    why: str  # why it matters
    advice: str
    evidence: dict[str, Any] = {}
    chart: Chart | None = None
    consequence: float = 0.5  # from 0 to 1: orders findings of the same severity

    def reaches(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.severity) <= SEVERITIES.index(severity)
