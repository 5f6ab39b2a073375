"""Rows that occur in both tables, and whether coincidence explains them."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.comparison.setting import Setting
from reportgen.findings.evidence import binomial_p, convincing
from reportgen.report.comparison import Overlap
from reportgen.report.findings import Finding
from reportgen.scan.sampling import WEIGHT
from reportgen.scan.tally import Tally, scale_up

_TESTS = 3
_MANY = 0.01  # of the other table's rows
_MANY_TWINS = 0.05
_IDS_THAT_AGREE = 0.9


def overlap(setting: Setting, tables: tuple[Table, Table], incomparable: Collection[str]) -> Overlap | None:
    """On the common columns, leaving out the target, ids and those that cannot match."""
    pairs = {name: (tables[0].columns[name], tables[1].columns[name]) for name in setting.common}
    usable = [
        name
        for name, (base, other) in pairs.items()
        if name != setting.options.target and name not in incomparable and base.counts.dtypes == other.counts.dtypes
    ]
    ids = [name for name in usable if any(c.type == "identifier" and not c.typing.personal for c in pairs[name])]
    content = [name for name in usable if name not in ids]
    if not content:
        setting.journal.limit("No rows were matched between the tables: they have no comparable column but ids.")
        return None
    groups = [content, usable, ids] if ids else [content]
    rounded = {name for name in usable if any(_has_fractions(column) for column in pairs[name])}
    base, other = (_tallies(table, groups, rounded) for table in tables)
    matched, *by_id = (_Matched.of(*pair) for pair in zip(base, other, strict=True))
    compared, beyond = content, matched.beyond_chance([pairs[name][0] for name in content])
    if not beyond and by_id and _ids_agree(matched, *by_id):
        matched, compared, beyond = by_id[0], usable, True
    rows, error = scale_up(matched.other[matched.base > 0], matched.one_in)
    if error:
        setting.journal.limit(f"The count of shared rows is an estimate (±{error:,}); more --memory makes it exact.")
    return Overlap(
        rows=min(rows, tables[1].rows),
        error=error,
        expected=matched.expected * matched.one_in,
        beyond_chance=beyond,
        identical=matched.identical,
        compared=len(compared),
        ignored=sorted(pairs.keys() - set(compared), key=list(pairs).index),
    )


def _has_fractions(column: Column) -> bool:
    return column.counts["value"].dtype == pl.Float64 and not column.is_whole


def _tallies(table: Table, groups: list[list[str]], rounded: set[str]) -> list[Tally]:
    keys = [[table.columns[name].key for name in group] for group in groups]
    step = partial(_count, keys, [table.columns[name].key for name in rounded])
    merge = partial(_merge, table.scan.plan.budget // (4 * len(groups)))
    return table.scan.fold(step, merge, {key for group in keys for key in group})


def _count(groups: list[list[str]], rounded: list[str], rows: pl.DataFrame) -> list[Tally]:
    # Seven digits survive any format that a copy may have gone through.
    rows = rows.cast(dict.fromkeys(rounded, pl.Float32))
    weights = rows.get_column(WEIGHT, default=None)
    return [Tally.of(rows.select(keys).hash_rows(), weights) for keys in groups]


def _merge(budget: int, left: list[Tally], right: list[Tally]) -> list[Tally]:
    merged = []
    for one, other in zip(left, right, strict=True):
        tally = one.merge(other)
        while tally.bytes > budget:
            tally = tally.smaller()
        merged.append(tally)
    return merged


@dataclass
class _Matched:
    """For each different row, how often each table has it."""

    base: np.ndarray
    other: np.ndarray
    one_in: int

    @classmethod
    def of(cls, base: Tally, other: Tally) -> "_Matched":
        # Merging with an empty tally thins both to the same hashes, so that a row is kept on both sides or on neither.
        empty = Tally((base.parts[0].clear(),), max(base.one_in, other.one_in))
        left, right = (tally.merge(empty).counts() for tally in (base, other))
        joined = left.join(right, on="value", how="full", coalesce=True).fill_null(0).sort("value")
        return cls(joined["count"].to_numpy(), joined["count_right"].to_numpy(), empty.one_in)

    @property
    def rows(self) -> int:
        return int(self.other[self.base > 0].sum())

    @property
    def identical(self) -> bool:
        return np.array_equal(self.base, self.other)

    @property
    def expected(self) -> float:
        """A fresh row has a twin in the base about as often as the base's own rows have one (Good and Turing)."""
        return float(self.base[self.base > 1].sum() / max(self.base.sum(), 1) * self.other.sum())

    def beyond_chance(self, columns: list[Column]) -> bool:
        pooled = self.base + self.other
        if not self.rows or (self.identical and len(pooled) > 1 and pooled.sum() >= 40):
            return bool(self.rows)
        # A random split parts a set of equal rows with a known chance. Copying parts it every time.
        share = self.other.sum() / pooled.sum()
        repeated = pooled > 1
        chance = 1 - share ** pooled[repeated] - (1 - share) ** pooled[repeated]
        parted, telling = ((self.base > 0) & (self.other > 0))[repeated], chance < 0.8
        if telling.any() and self.rows > 1.2 * self.expected:
            p = binomial_p(int(parted[telling].sum()), int(telling.sum()), float(chance[telling].mean()))
            if convincing(p, _TESTS):
                return True
        # Rows too detailed to agree by accident are copies, even if a random split is what parted them.
        accidents = math.prod(map(_agreement, columns)) * float(self.base.sum()) * float(self.other.sum()) * self.one_in
        many = self.rows >= _MANY_TWINS * self.other.sum() or not self.expected
        return bool(many and self.rows >= 3 and accidents < 1e-4 * self.rows)


def _agreement(column: Column) -> float:
    """The chance that two rows agree in this column."""
    counts = np.append(column.counts["count"].to_numpy(), column.missing).astype(float)
    return float(counts @ counts / counts.sum() ** 2)


def _ids_agree(content: _Matched, whole: _Matched, ids: _Matched) -> bool:
    """Two tables may both number their rows from 1. An id means the same row only if the rest of it agrees too."""
    alike = float((content.base / content.base.sum()) @ (content.other / content.other.sum()))
    same_ids, same_rows = (int(((side.base > 0) & (side.other > 0)).sum()) for side in (ids, whole))
    is_key = ids.base.max() == 1 == ids.other.max()
    agree = same_rows * whole.one_in >= _IDS_THAT_AGREE * same_ids * ids.one_in
    return bool(is_key and agree and convincing(binomial_p(same_rows, max(same_ids, same_rows), alike), _TESTS))


def overlap_findings(setting: Setting, found: Overlap) -> Iterator[Finding]:
    if not found.beyond_chance:
        return
    (base, other), share = setting.quoted_names, found.rows / setting.other.rows
    ignoring = f", ignoring {wording.names(found.ignored, 3)}" if found.ignored else ""
    if found.identical:
        message = f"{other} has the same rows as {base}{ignoring}."
    else:
        message = (
            f"{'About ' * bool(found.error)}{wording.plural(found.rows, 'row')} of {other} ({wording.percent(share)}) "
            f"also {'occurs' if found.rows == 1 else 'occur'} in {base}{ignoring}."
        )
        if found.rows < 1.5 * found.expected:
            message += f" Rows repeat within {base} too."
        else:
            message += f" Coincidence explains {f'about {found.expected:,.0f}' if found.expected >= 0.5 else 'none'}."
    yield Finding(
        kind="shared_rows",
        severity="high" if share >= _MANY else "medium" if found.rows >= 10 else "low",
        columns=[],
        message=message,
        why="A model scored on rows that it was fitted to looks better than it is, and totals over both count them twice.",
        advice="Remove them from one table, or drop duplicates before splitting. "
        "If one table is a later copy of the other, this is expected: use --silence shared_rows.",
        evidence={"rows": found.rows, "share": share, "expected": found.expected},
        consequence=0.8 + share / 5,
    )
