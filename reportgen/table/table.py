"""Everything that the scan learned about a table, as findings and models use it."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np
import polars as pl
from msgspec import Struct, field

from reportgen import wording
from reportgen.options import Options
from reportgen.report.saved import as_saved
from reportgen.report.variables import NumberStats, Variable
from reportgen.scan.expressions import Expression
from reportgen.scan.passes import Scan
from reportgen.scan.runner import Result, for_each
from reportgen.scan.sampling import ROW, expand
from reportgen.scan.summary import HASHES, PATTERNS, missing_patterns
from reportgen.scan.tally import scale_up
from reportgen.table.building import build_columns
from reportgen.table.collinearity import Collinearity, collinearity
from reportgen.table.column import Column
from reportgen.table.guard import Guard
from reportgen.table.journal import Journal
from reportgen.table.pairs import Pairs
from reportgen.table.rows import Rows
from reportgen.table.scope import Scope
from reportgen.table.selecting import Selector
from reportgen.table.variables import describe, outline


class Table(Struct, eq=False, dict=True, weakref=True):
    _scan: Scan  # holds private values, which leave it only through `_guard`
    journal: Journal = field(default_factory=Journal)
    set_apart: set[Column] = field(default_factory=set)  # numbers that must not be pooled, known before any search

    @property
    def options(self) -> Options:
        return self._scan.plan.options

    @property
    def rows(self) -> int:
        return self._scan.summary.rows

    @property
    def scope(self) -> Scope:
        return Scope(self.rows)

    @property
    def stored_rows(self) -> int:
        """After --where, without weights."""
        return self._scan.summary.stored_rows

    @property
    def sampling_weight(self) -> str | None:
        """The column's name. Rows and columns still count each respondent once; see `weighting`."""
        return self._scan.plan.sampling_weight

    @property
    def row_keys(self) -> list[str]:
        """In frames of rows: all that two rows must share to be duplicates."""
        return [column.exact_key for column in self.columns.values()] + self._scan.plan.row_keys[len(self.columns) :]

    @property
    def source_scope(self) -> Scope:
        """The rows that `Column.cells` counts."""
        rows = self._scan.summary.read_rows
        return Scope(rows, only="of the source" if self._scan.plan.reweighs else "")

    @property
    def derivations(self) -> dict[str, Expression]:
        return self._scan.plan.derived

    @property
    def derived_from(self) -> dict[str, frozenset[str]]:
        return self._scan.plan.derived_from

    @property
    def budget(self) -> int:
        """Bytes that the result of a further pass may take."""
        return self._scan.plan.budget

    @cached_property
    def read_columns(self) -> dict[str, Column]:
        """With those that are not in the report: the label, the weight, and what expressions use."""
        return build_columns(self._scan)

    @cached_property
    def columns(self) -> dict[str, Column]:
        shown = set(self._scan.plan.shown)
        return {name: column for name, column in self.read_columns.items() if column.key in shown}

    @cached_property
    def numeric(self) -> list[Column]:
        return [column for column in self.columns.values() if column.is_numeric]

    @cached_property
    def measures(self) -> list[Column]:
        """The numbers whose shape and relationships mean something over all rows together."""
        return [column for column in self.numeric if column not in self.set_apart]

    @cached_property
    def categorical(self) -> list[Column]:
        return [column for column in self.columns.values() if column.is_categorical]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        def described(name: str, column: Column) -> Variable:
            with self.journal.attempt(f"The statistics of {wording.quoted(name)}"):
                return as_saved(describe(column))
            return outline(column)

        return for_each(self.columns, described, self.rows)

    def stats(self, column: Column) -> NumberStats:
        """Of a numeric column."""
        stats = self.variables[column.name].stats
        assert isinstance(stats, NumberStats)
        return stats

    @cached_property
    def sample(self) -> Rows:
        """Uniform over the whole table, or all of it where it is small."""
        summary, size = self._scan.summary, self._scan.plan.sample_size
        frame = (summary.sample if summary.sample[ROW].is_sorted() else summary.sample.sort(ROW)).rechunk()
        if self.options.weight and frame.height:
            frame = expand(frame, summary.stored_rows, size, self.options.seed)
        return Rows(self._guard(frame), self.scope.sample_of(frame.height))

    @cached_property
    def fullest(self) -> Rows:
        """All rows where they are still in memory, else the sample: for confirming what the sample suggests."""
        if self.sample.complete or self.options.weight:
            return self.sample
        return self.stored or self.sample

    @cached_property
    def stored(self) -> Rows | None:
        """Each row once, whatever its weight, where all are still in memory."""
        kept = self._scan.summary.kept
        return None if kept is None else Rows(self._guard(pl.concat(kept)), Scope(self.stored_rows))

    @cached_property
    def class_sample(self) -> Rows | None:
        """Random rows of each class of the target."""
        frame = self._scan.summary.class_sample
        return None if frame is None else Rows(self._guard(frame), Scope(frame.height, sampled=True))

    def fold(
        self,
        step: Callable[[pl.DataFrame], Result],
        combine: Callable[[Result, Result], Result],
        columns: Iterable[Column],
    ) -> Result:
        """A further pass over all rows, which hold at least these columns. It may run on a cluster."""
        return self._scan.fold(partial(self._guard.before, step), combine, {column.key for column in columns})

    def select(self, condition: pl.Expr) -> np.ndarray:
        """The positions in the source of the rows that meet a condition, which may compare rows with each other."""
        return self._selector.meeting([condition])[0].positions()

    @property
    def _selector(self) -> Selector:
        return Selector(self._scan, self._guard)

    @cached_property
    def _guard(self) -> Guard:
        private = [column for column in self.read_columns.values() if column.private]
        public = [column for column in self.read_columns.values() if not column.private]
        identifiers = [column for column in private if column.type == "identifier" and self.options.target]
        return Guard(
            private=tuple(column.key for column in private),
            label=self.read_columns[self.options.label].key if self.options.label else None,
            ordered={column.key: column._counts["value"] for column in identifiers},
            withheld={column.key: column._placeholders for column in public if column.withheld},
            coordinates={column.key: column.cell_width for column in public if column.cell_width},
        )

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self._scan, self.measures, self.categorical, self.sample, self.journal)

    @cached_property
    def collinearity(self) -> Collinearity:
        return collinearity(self.pairs, self.sample, self.rows, self.options.target)

    @cached_property
    def duplicates(self) -> tuple[int, int]:
        """Rows that repeat an earlier one, and the error bound of that count."""
        summary = self._scan.summary
        hashes = summary.tallies[HASHES]
        counts = hashes.counts()["count"].to_numpy()
        across, error = scale_up(counts[counts > 1] - 1, hashes.one_in, summary.batches - 1)
        return summary.repeats + across, error

    @cached_property
    def missing_patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """Which of `columns` each pattern lacks (a row of booleans), and its number of rows; commonest first."""
        tally = self._scan.summary.tallies[PATTERNS]
        counted, scale = tally.counts(), 1.0
        if tally.one_in > 1:
            self.journal.limit("Patterns of missing values were too many to count, and are estimated from the sample.")
            counted = missing_patterns(self.sample.frame.select(self._scan.plan.shown))[0].sort("value")
            scale = self.rows / len(self.sample)
        counted = counted.sort("count", descending=True, maintain_order=True)
        packed = np.frombuffer(b"".join(counted["value"]), np.uint8).reshape(counted.height, -(-len(self.columns) // 8))
        lacks = np.unpackbits(packed, axis=1, count=len(self.columns)).astype(bool)
        return lacks, np.rint(counted["count"].to_numpy() * scale).astype(np.int64)
