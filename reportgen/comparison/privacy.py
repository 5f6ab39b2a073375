"""A column that is private in either table shows no values from either."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from reportgen import wording
from reportgen.report.profile import Profile
from reportgen.report.variables import TextStats, Variable
from reportgen.table.table import Table
from reportgen.table.withholding import withhold_alike


def share_privacy(sides: Sequence[Table | Profile]) -> set[str]:
    """Mark the tables' columns, before anything is worked out from them, and return the private names."""
    columns = [column for side in sides if isinstance(side, Table) for column in side.read_columns.values()]
    variables = [variable for side in sides if isinstance(side, Profile) for variable in side.variables]
    private = {column.name for column in columns if column.private} | {v.name for v in variables if v.private}
    for column in columns:
        column.private = column.name in private
    for name in {column.name for column in columns if column.withheld or column.is_blurred} - private:
        named = {level.value for variable in variables if variable.name == name for level in variable.frequencies}
        withhold_alike([column for column in columns if column.name == name], named)
    return private


def hidden_in(saved: Profile, private: Collection[str]) -> Profile:
    """A saved report without its raw rows, and without any part that may quote a column that has become private."""
    exposed = {variable.name for variable in saved.variables if variable.name in private and not variable.private}
    if not exposed:
        return replace(saved, raw_rows=None)
    data = saved.dataset
    limit = (
        f"The values of {wording.names(sorted(exposed))} are private in the other table, "
        "so the parts of this saved report that could quote them were removed."
    )
    return Profile(
        title=saved.title,
        author=saved.author,
        dataset=replace(data, description="", subject_level=None, notes=[], settings=[], limits=[*data.limits, limit]),
        variables=[_without(exposed, variable) for variable in saved.variables],
        associations=replace(saved.associations, plots=[]),
        missing_patterns=saved.missing_patterns,
    )


def _without(exposed: Collection[str], variable: Variable) -> Variable:
    if variable.name not in exposed:
        if variable.portions and variable.portions.by in exposed:
            return replace(variable, portions=replace(variable.portions, parts=[]))
        return variable
    return Variable(
        name=variable.name,
        type=variable.type,
        reason=variable.reason,
        count=variable.count,
        missing=variable.missing,
        distinct=variable.distinct,
        private=True,
        stats=variable.stats if isinstance(variable.stats, TextStats) else None,
    )
