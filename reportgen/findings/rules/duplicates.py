"""Rows that occur more than once, and rows that share a key but disagree."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
import polars as pl

from reportgen.facts.purpose import is_aggregated, is_study
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import agree, short_names
from reportgen.findings.registry import of_kinds, rule
from reportgen.findings.rules.damaged_identifier import RoundedCodes
from reportgen.options import Severity
from reportgen.parse.names import names_key
from reportgen.report.findings import Fix
from reportgen.stats.copies import expected_pairs, tie_chance
from reportgen.stats.value_counts import are_evenly_spaced
from reportgen.structure.grain import grain
from reportgen.structure.timeline import time_columns
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count, Scope
from reportgen.table.selecting import repeating
from reportgen.table.table import Table
from reportgen.wording import names, percent

_BEYOND_CHANCE = 10  # times the number of repeats expected
_TELLING_COLUMNS = 5
_MATTERS, _DISTORTS = 0.005, 0.1  # of the rows
_FEW = 3  # rows
_FEWEST_RENUMBERED = 3
_SPARSEST_GRID = 5  # combinations of a key's values for each row
_MOSTLY_PAIRS = 1.2  # repeats of each repeated row; larger sets under different ids are batches, such as an intake


class RepeatedRows(Evidence, kw_only=True):
    kind = "duplicate_rows"
    raised_when = (
        f"Rows equal an earlier one, at least {_BEYOND_CHANCE} times as often as chance explains. Only where the table "
        f"has a key are they called copies. Medium from {percent(_MATTERS)} of rows; copies are high from "
        f"{percent(_DISTORTS)}."
    )
    yields_to = ("leakage",)

    count: Count
    error: int  # at 95% confidence
    verdict: Literal["copies", "unexplained", "perhaps chance"]
    key: list[str]  # that proves them copies
    apart_from: list[str]  # ids in which they differ
    condition: pl.Expr

    def words(self, items: Sequence[Self]) -> Words:
        about, repeat = "About " if self.error else "", agree(self.count.rows, "repeats", "repeat")
        apart = f" in everything but {names(self.apart_from, 2)}" if self.apart_from else " in every column"
        why = {
            "copies": f"They repeat its {names(self.key)} too, so they are copies. Copies count twice in every total, "
            "and flatter a model that is tested on rows it has already seen.",
            "unexplained": "That is more than chance. With no key to say so, they may be copies, or separate cases "
            "that were recorded alike, such as the items of one purchase.",
            "perhaps chance": "Different cases can have the same values, so this may be chance.",
        }
        advice = "Ask whether each stands for a case of its own, and remove none until you know."
        return Words(
            headline=f"{about}{self.count} {repeat} an earlier row",
            message=f"{about}{self.count} {repeat} an earlier row{apart}.",
            why=why[self.verdict],
            advice="Keep one of each, and find out how they got in." if self.verdict == "copies" else advice,
        )

    def fixes(self) -> list[Fix]:
        return [fix("drop_rows" if self.verdict == "copies" else "check")]

    def rows(self) -> pl.Expr:
        return self.condition


@rule(RepeatedRows)
def repeated_rows(table: Table) -> Iterator[RepeatedRows]:
    (repeats, error), columns, found = table.duplicates, list(table.columns.values()), grain(table)
    ids = [] if repeats else _serial_ids(table)
    columns = [column for column in columns if column not in ids]
    keys = [key for key in table.row_keys if key not in {column.exact_key for column in ids}]
    are_issued = any(column.name != "column_1" for column in ids)  # a frame's saved index says nothing of a row
    if ids and len(columns) > 2:
        hashes = table.sample.frame.select(keys).hash_rows()
        repeats = table.rows - hashes.n_unique()
        if are_issued and repeats > _MOSTLY_PAIRS * hashes.filter(hashes.is_duplicated()).n_unique():
            return
    if repeats <= error:
        return
    count = Scope(table.stored_rows).count(repeats)
    key = found.columns if found and not ids else []
    is_kept = found and found.repeats <= 2 * repeats  # a key that different rows share more often proves nothing
    is_proven = key and is_kept and _proves_copies(table, key) and not _are_single_items(table, key, repeats)
    verdict = "copies" if is_proven else _judged(table, columns, repeats)
    if not verdict or (verdict == "perhaps chance" and count.share < (_MATTERS if is_study(table) else _DISTORTS)):
        return
    if verdict != "copies" and repeats <= _FEW and count.share < _MATTERS and not table.options.target:
        return  # the overview counts them
    if are_issued and (verdict != "unexplained" or repeats < _FEWEST_RENUMBERED or count.share < 2 * _MATTERS):
        return
    severity: Severity = "high" if verdict == "copies" and count.share >= _DISTORTS else "medium"
    if verdict == "perhaps chance" or count.share < _MATTERS or repeats < 2:
        severity = "low"
    yield RepeatedRows(
        count=count,
        error=error,
        verdict=verdict,
        key=names_of(key) if is_proven else [],
        apart_from=names_of(ids),
        condition=repeating(keys),
        severity=severity,
        consequence=0.2 if verdict == "perhaps chance" else 0.6 + 0.4 * count.share,
    )


def _proves_copies(table: Table, key: list[Column]) -> bool:
    """An id does, and so does a place in a grid. Labels and a time that merely happen to differ elsewhere do not."""
    is_grid = math.prod(column.distinct for column in key) <= _SPARSEST_GRID * table.stored_rows
    return (
        bool(table.options.key)
        or (is_grid and all(2 * column.distinct <= table.stored_rows for column in key))
        or any(names_key(c.name) for c in key)
        or _is_series(key)
    )


def _are_single_items(table: Table, key: list[Column], repeats: int) -> bool:
    """Where a line has no quantity or other value of its own, two of one product in an order are two equal rows."""
    chance = math.prod(tie_chance(column.sizes, column.missing) for column in key)
    if table.options.key or len(key) < 2 or repeats > _BEYOND_CHANCE * expected_pairs(table.stored_rows, chance):
        return False
    frame = table.sample.frame
    parts = [[column.exact_key for column in key if column is not left_out] for left_out in key]
    sizes = [frame.n_unique(part) for part in parts]
    return all(
        any(frame.n_unique([*part, column.exact_key]) == size for part, size in zip(parts, sizes, strict=True))
        for column in table.columns.values()
        if column not in key
    )


def _is_series(key: list[Column]) -> bool:
    return len(key) == 1 and key[0].is_date and are_evenly_spaced(key[0].values)


def _serial_ids(table: Table) -> list[Column]:
    """Those that a database would give a copy too."""
    if not table.sample.complete or table.options.weight:
        return []
    unique = [c for c in table.columns.values() if c.type == "identifier" and c.distinct == table.rows]
    return [column for column in unique if column.dtype == pl.Float64 or names_key(column.name)]


def _judged(table: Table, columns: list[Column], repeats: int) -> Literal["unexplained", "perhaps chance"] | None:
    """None where even independent columns would repeat so often."""
    rows = table.stored_rows
    ties = {column: tie_chance(column.sizes, column.missing) for column in columns}
    if repeats < _BEYOND_CHANCE * expected_pairs(rows, math.prod(ties.values())):
        return None
    frame = table.sample.frame.select(column.exact_key for column in columns)
    hashes = frame.hash_rows()
    first = hashes.is_first_distinct()
    expected = _expected_from_near_copies(frame.filter(first), ties) * max(rows / frame.height, 1) ** 2
    commonplace = _are_commonplace(frame[min(ties, key=ties.__getitem__).exact_key], first, hashes.is_duplicated())
    return "unexplained" if repeats >= _BEYOND_CHANCE * expected and not commonplace else "perhaps chance"


def _expected_from_near_copies(frame: pl.DataFrame, ties: dict[Column, float]) -> float:
    """Columns that go together tie together. Where chance makes copies, it makes more rows that differ in one cell."""
    expected = 0.0
    for column in sorted(ties, key=ties.__getitem__)[:_TELLING_COLUMNS] if len(ties) > 1 else ():
        sizes = np.unique(frame.drop(column.exact_key).hash_rows().to_numpy(), return_counts=True)[1]
        expected = max(expected, float(sizes @ (sizes - 1)) / 2 * ties[column] / max(1 - ties[column], 0.5))
    return expected


def _are_commonplace(cells: pl.Series, first: pl.Series, repeated: pl.Series) -> bool:
    """Copies are ordinary rows, while chance repeats those with the commonest values, such as zeros."""
    _, places, counts = np.unique(cells.hash().to_numpy(), return_inverse=True, return_counts=True)
    shares = counts[places] / len(cells)
    of_repeated = shares[(first & repeated).to_numpy()]
    return len(of_repeated) >= 5 and of_repeated.mean() > max(2 * shares[first.to_numpy()].mean(), 0.05)


class BrokenKey(Evidence, kw_only=True):
    kind = "duplicate_rows"
    raised_when = "Rows repeat the table's key with different contents. High with `--key`; low if it may be no key."

    key: list[Column]
    count: Count
    error: int  # at 95% confidence
    condition: pl.Expr

    def words(self, items: Sequence[Self]) -> Words:
        about, reuse = "About " if self.error else "", agree(self.count.rows, "reuses", "reuse")
        return Words(
            headline=f"{about}{self.count.brief} {reuse} the {short_names(self.key)} of a different record",
            message=f"{about}{self.count} {reuse} the {names(names_of(self.key))} of an earlier row with different "
            "contents.",
            why="If that is meant to be the key, these records conflict, and a join on it will multiply rows.",
            advice="Compare the rows that share a key, and decide which is right or what else tells them apart.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("check", *self.key)]

    def rows(self) -> pl.Expr:
        return self.condition


@rule(BrokenKey)
def broken_key(table: Table) -> Iterator[BrokenKey]:
    (copies, error), found = table.duplicates, grain(table)
    if found and found.repeats - copies > found.error + error:
        rounded = [item for item in of_kinds(table, [RoundedCodes.kind]) if isinstance(item, RoundedCodes)]
        if sum(item.count.rows for item in rounded if item.column in found.columns) >= found.repeats - copies:
            return  # different keys were rounded to one
        # Labels and a time that tell nearly all rows apart need not have been meant to.
        has_lines = (
            len(found.columns) > 1 and not is_aggregated(table) and any(c.role == "label" for c in found.columns)
        )
        is_meant = table.options.key or (_proves_copies(table, found.columns) and not has_lines)
        if not is_meant and set(found.columns) <= set(time_columns(table)) and len(found.columns) > 1:
            return  # two events can share a minute
        parts = [column.exact_key for column in found.columns]
        conflicts, condition = found.repeats - copies, repeating(parts) & ~repeating(table.row_keys)
        if not table.options.key and any(column.missing for column in found.columns) and table.stored:
            # Rows to which a part of the key does not apply are told apart by something else.
            filled = table.stored.frame.drop_nulls(parts)
            conflicts = filled.n_unique(table.row_keys) - filled.n_unique(parts)
            condition &= pl.all_horizontal(pl.col(part).is_not_null() for part in parts)
        if conflicts:
            yield BrokenKey(
                key=found.columns,
                count=Scope(table.stored_rows).count(conflicts),
                error=found.error + error,
                condition=condition,
                severity="high" if table.options.key else "medium" if is_meant else "low",
                consequence=0.65 if is_meant else 0.35,
            )
