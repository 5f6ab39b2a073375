"""Everything that the scan learned about a table, as findings and models use it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.analyse.collinearity import Collinearity, collinearity
from reportgen.analyse.column import Column, build_columns
from reportgen.analyse.journal import Journal
from reportgen.analyse.pairs import Pairs
from reportgen.analyse.rows import Rows
from reportgen.analyse.variables import describe, outline
from reportgen.options import Options
from reportgen.report.saved import as_saved
from reportgen.report.variables import NumberStats, Variable
from reportgen.scan.passes import Scan
from reportgen.scan.runner import for_each
from reportgen.scan.sampling import ROW, expand
from reportgen.scan.summary import HASHES, PATTERNS, missing_patterns
from reportgen.scan.tally import scale_up


@dataclass(eq=False)
class Table:
    scan: Scan
    journal: Journal = field(default_factory=Journal)

    @property
    def options(self) -> Options:
        return self.scan.plan.options

    @property
    def rows(self) -> int:
        return self.scan.summary.rows

    @cached_property
    def read_columns(self) -> dict[str, Column]:
        """With those that are not in the report: the label, the weight, and what expressions use."""
        return build_columns(self.scan)

    @cached_property
    def columns(self) -> dict[str, Column]:
        shown = set(self.scan.plan.shown)
        return {name: column for name, column in self.read_columns.items() if column.key in shown}

    @cached_property
    def numeric(self) -> list[Column]:
        return [column for column in self.columns.values() if column.is_numeric]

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
        summary, size = self.scan.summary, self.scan.plan.sample_size
        frame = summary.sample.sort(ROW).rechunk()
        if self.options.weight and frame.height:
            frame = expand(frame, summary.stored_rows, size, self.options.seed)
        return Rows(frame, complete=self.rows <= size)

    @cached_property
    def fullest(self) -> Rows:
        """All rows where they are still in memory, else the sample: for confirming what the sample suggests."""
        kept = self.scan.summary.kept
        if self.sample.complete or kept is None or self.options.weight:
            return self.sample
        return Rows(pl.concat(kept), complete=True)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.scan, self.numeric, self.categorical, self.sample, self.journal)

    @cached_property
    def collinearity(self) -> Collinearity:
        return collinearity(self.pairs, self.sample, self.rows, self.options.target)

    @cached_property
    def duplicates(self) -> tuple[int, int]:
        """Rows that repeat an earlier one, and the error bound of that count."""
        summary = self.scan.summary
        hashes = summary.tallies[HASHES]
        across, error = scale_up(hashes.counts()["count"].to_numpy() - 1, hashes.one_in, summary.batches - 1)
        return summary.repeats + across, error

    @cached_property
    def missing_patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """Which of `columns` each pattern lacks (a row of booleans), and its number of rows; commonest first."""
        tally = self.scan.summary.tallies[PATTERNS]
        counted, scale = tally.counts(), 1.0
        if tally.one_in > 1:
            self.journal.limit("Patterns of missing values were too many to count, and are estimated from the sample.")
            counted = missing_patterns(self.sample.frame.select(self.scan.plan.shown))[0].sort("value")
            scale = self.rows / len(self.sample)
        counted = counted.sort("count", descending=True, maintain_order=True)
        packed = np.frombuffer(b"".join(counted["value"]), np.uint8).reshape(counted.height, -(-len(self.columns) // 8))
        lacks = np.unpackbits(packed, axis=1, count=len(self.columns)).astype(bool)
        return lacks, np.rint(counted["count"].to_numpy() * scale).astype(np.int64)
