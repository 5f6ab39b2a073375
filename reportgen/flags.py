"""The file of --flags: the source's rows, each with what was noticed about it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.extracts.spreadsheet import defused, write_csv
from reportgen.findings.telling import Told
from reportgen.scan.sampling import ROW
from reportgen.table.column import as_numbers
from reportgen.table.rows import Rows
from reportgen.table.selecting import repeating
from reportgen.table.table import Table

Further = Mapping[str, Callable[[Rows], np.ndarray]]


def write_flags(table: Table, told: Sequence[Told], further: Further, path: Path) -> None:
    write_csv(_flagged(table, told, further), path)


def _flagged(table: Table, told: Sequence[Told], further: Further) -> Iterator[pl.DataFrame]:
    conditions = {
        f"{each.finding.kind} #{place}": condition
        for place, each in enumerate(told, 1)
        if (condition := each.rows()) is not None
    }
    is_repeat = repeating(table.row_keys)
    repeats, *of_findings = table._selector.meeting([is_repeat, *conditions.values()])
    for batch, rows, start in table._scan.with_source_rows():
        if rows.is_empty():
            continue
        positions = rows[ROW].to_numpy()
        guarded = Rows(table._guard(rows), table.scope.sample_of(rows.height))
        belongs = {name: members.has(positions) for name, members in zip(conditions, of_findings, strict=True)}
        flags = [
            pl.Series("row", positions + 1),
            _listed(_beyond_fences(table, guarded.frame), rows.height).alias("outlier_in"),
            pl.Series("duplicate", repeats.has(positions)),
            *(pl.Series(name, flag(guarded)) for name, flag in further.items()),
            _listed(belongs, rows.height).alias("findings"),
        ]
        taken = {flag.name for flag in flags}
        yield pl.DataFrame(flags + [_beside(column, taken) for column in batch[positions - start]])


def _beyond_fences(table: Table, rows: pl.DataFrame) -> dict[str, np.ndarray]:
    beyond = {}
    for column in table.numeric:
        fences = table.variables[column.name].outliers
        if fences and fences.count:
            values = as_numbers(rows[column.key])
            beyond[column.name] = np.isfinite(values) & ((values < fences.lower_fence) | (values > fences.upper_fence))
    return beyond


def _listed(marked: dict[str, np.ndarray], rows: int) -> pl.Series:
    """For each row, the names under which it is marked."""
    names = np.full(rows, None, object)
    for name, is_marked in marked.items():
        names[is_marked] = [f"{earlier}; {name}" if earlier else name for earlier in names[is_marked]]
    return pl.Series(names.tolist(), dtype=pl.String)


def _beside(column: pl.Series, taken: set[str]) -> pl.Series:
    """A column of the source, under a name that no other has."""
    name = defused(pl.Series([column.name]))[0]
    while name in taken:
        name += " (source)"
    taken.add(name)
    if column.dtype == pl.Duration:
        column = column.alias("cell").dt.total_seconds(fractional=True)
    return column.alias(name)
