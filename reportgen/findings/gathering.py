"""What the rows of a fault have in common, which is often its cause."""

from reportgen.facts.subgroups import gathering
from reportgen.findings.telling import Told
from reportgen.table.table import Table

_OF_ROWS = ("implausible_values", "outliers", "capped", "duplicate_rows", "mixed_types", "disguised_missing")
_MOST_EXPLAINED = 6


def say_where_faults_gather(told: list[Told], table: Table) -> None:
    """Of each finding's leading item. The finding's own columns explain nothing."""
    for finding, (lead, *_) in [each for each in told if each.finding.kind in _OF_ROWS][:_MOST_EXPLAINED]:
        condition = lead.rows()
        if condition is None or getattr(lead, "found_where", None) or not table.sample.can_try(condition):
            continue
        if where := gathering(table, condition, [table.columns[name] for name in finding.columns]):
            finding.message += f" They are chiefly where {where}{table.sample.scope.aside}."
