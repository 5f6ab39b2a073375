"""Missing values written as a number: a code, a zero or a default date."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.equation_search import formulas
from reportgen.facts.headlines import headline_measure
from reportgen.facts.suspects import Screened, screened, screened_dates, screened_scales, spans, within
from reportgen.facts.zeros import CLOSE, RARE, contradiction
from reportgen.findings.charts import marked_histogram
from reportgen.findings.evidence import Words, fix
from reportgen.findings.in_column import InColumn, missing_option, places
from reportgen.findings.phrases import itemised, short_name, short_names
from reportgen.findings.registry import rule
from reportgen.options import Severity
from reportgen.parse.missing import as_numbers
from reportgen.report.charts import Distribution
from reportgen.report.findings import Fix
from reportgen.table.column import Column, ValueRange
from reportgen.table.table import Table
from reportgen.wording import percent, quoted

_MATTERS = 0.02  # of the rows; fewer false zeros hardly move a mean


class _Coded(InColumn, kw_only=True):
    kind = "disguised_missing"

    codes: list[float]
    mean_with: float | None = None
    mean_without: float | None = None

    @property
    def tokens(self) -> list[str]:
        return [wording.label(code) for code in self.codes]

    @property
    def effect(self) -> str:
        if self.mean_with is None or self.mean_without is None:
            return ""
        kept, dropped = self.column.spell(self.mean_with), self.column.spell(self.mean_without)
        return f" The mean of {self.name} is {kept} with those rows and {dropped} without." if kept != dropped else ""

    def fixes(self) -> list[Fix]:
        return [fix("make_missing", self.column, values=self.tokens)]

    def rows(self) -> pl.Expr:
        return self.column.expr.is_in(self.codes)


def _spelled(codes: Sequence[float]) -> str:
    return wording.listing([wording.label(code).replace("-", "−") for code in codes], 4, "or")


class BlankedCode(_Coded, kw_only=True):
    raised_when = "A code such as −999 was counted as missing. Medium."

    def words(self, items: Sequence[Self]) -> Words:
        codes = _spelled(sorted({code for item in items for code in item.codes}))
        return Words(
            headline=f"{short_name(self.column)} uses {_spelled(self.codes)} for a missing value",
            message=f"{codes} stands for a missing value in {places(items)}, and was counted as missing here.",
            why=f"Other tools will take a code for a measurement.{self.effect}",
            advice=f"Empty those cells at the source. If {self.tokens[0]} is a real value, "
            f"pass --keep-value={self.tokens[0]}.",
        )

    def rows(self) -> pl.Expr:
        written = self.column.written.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        return self.column.expr.is_null() & written.is_in(self.codes)


@rule(BlankedCode)
def codes_read_as_missing(table: Table) -> Iterator[BlankedCode]:
    for column in table.columns.values():
        if codes := column.cells.codes:
            count = table.source_scope.count(sum(codes.values()))
            item = BlankedCode(
                column=column, count=count, codes=list(codes), severity="medium", consequence=0.7 + 0.2 * count.share
            )
            if column.is_numeric and count.of.is_whole:  # the codes were counted before any filter
                item.mean_without, total = table.stats(column).mean or 0.0, column.count + count.rows
                from_codes = sum(code * (rows / total) for code, rows in codes.items())
                item.mean_with = item.mean_without * (column.count / total) + from_codes
            yield item


class KeptCode(_Coded, kw_only=True):
    raised_when = (
        "A code may be real and was kept: 99999 past a long tail, −1 below several rating scales, 9 after one, or a "
        "far-off value on many rows. "
        "High if it moves the mean by a standard deviation; low under `--keep-value`."
    )

    others: ValueRange
    is_real_elsewhere: bool  # another column holds one of the codes, and not as a code

    def words(self, items: Sequence[Self]) -> Words:
        option = missing_option(self.column, self.tokens)
        if len(items) > 1 and self.is_real_elsewhere:
            option += " and likewise for the others"
        elif len(items) > 1:
            option = " ".join(f"--missing={token}" for token in self.tokens)
        return Words(
            headline=f"{_spelled(self.codes)} seems to mean “unknown” in {short_names([i.column for i in items])}",
            message=f"{itemised(items, KeptCode.clause)}. That looks like a code for “unknown”, “never” or "
            "“off the scale”.",
            why=f"It may be real, so it was kept, and it counts in every statistic.{self.effect}",
            advice=f"Check the data's documentation. If it is a code, pass {option}.",
        )

    def clause(self) -> str:
        return f"{self.name} is {_spelled(self.codes)} in {self.count}, and otherwise {self.column.span(self.others)}"


@rule(KeptCode)
def codes_that_may_be_real(table: Table) -> Iterator[KeptCode]:
    coded = [one for one in [*screened(table).values(), *screened_scales(table)] if one.codes]
    uncoded = {one.column: one.recorded.values for one in coded}
    numbers = [column for column in table.columns.values() if column.dtype == pl.Float64 and not column.private]
    every_code = [code for one in coded for part in one.codes for code in part.values]
    real = {code for c in numbers if coded for code in np.intersect1d(uncoded.get(c, c.values), every_code).tolist()}
    for one in coded:
        column, codes = one.column, [code for part in one.codes for code in part.values.tolist()]
        shift = abs(one.every.mean - one.recorded.mean) / one.rest.std if one.rest.std > 0 else 1.0
        is_confirmed = set(codes) <= set(as_numbers(table.options.keep_value))
        yield KeptCode(
            column=column,
            count=table.scope.count(sum(part.rows for part in one.codes)),
            codes=codes,
            is_real_elsewhere=not real.isdisjoint(codes),
            others=ValueRange(one.recorded.low, one.recorded.high),
            mean_with=one.every.mean,
            mean_without=one.recorded.mean,
            severity="low" if is_confirmed else "high" if shift >= 1 else "medium",
            consequence=0.7 + 0.25 * min(shift, 1),
            draw=partial(marked_histogram, column, one.codes, f"{quoted(column.name)}, with the code marked"),
        )


class FalseZeros(_Coded, kw_only=True):
    raised_when = (
        "Zeros lie far below the other values, which thin out well before zero, and no other column says that there "
        f"is nothing to measure. High from {percent(_MATTERS)} of rows; low where zero could be real, as in over "
        f"{percent(RARE)} of rows unless the name or other such columns bear it out, but medium in the main measure."
    )

    least_other: float
    is_sure: bool

    @property
    def topic(self) -> Hashable:
        return self.is_sure

    def words(self, items: Sequence[Self]) -> Words:
        verb = "seems to" if self.is_sure else "may"
        otherwise = "" if self.is_sure else " Where it means “none”, describe those rows apart from the rest."
        return Words(
            headline=f"Zero {verb} mean “not recorded” in {short_names([item.column for item in items])}",
            message=f"Zero {verb} mean “not recorded” in {places(items, 4)}. "
            f"The other values of {self.name} start at {self.column.spell(self.least_other)}.",
            why=f"These zeros were kept, and count in every statistic.{self.effect}",
            advice=f"Where zero is impossible, treat it as missing: {missing_option(self.column, ['0'])}.{otherwise}",
        )

    def fixes(self) -> list[Fix]:
        return super().fixes() if self.is_sure else [fix("check", self.column)]


@rule(FalseZeros)
def zeros_for_missing(table: Table) -> Iterator[FalseZeros]:
    for column, one in screened(table).items():
        if one.zeros:
            count, is_sure = table.scope.count(table.stats(column).zeros), one.zeros == "false"
            matters = count.share >= _MATTERS
            doubtful: Severity = "medium" if matters and column is headline_measure(table) else "low"
            yield FalseZeros(
                column=column,
                count=count,
                codes=[0.0],
                least_other=one.recorded.low,
                is_sure=is_sure,
                mean_with=one.every.mean,
                mean_without=one.recorded.mean,
                severity=doubtful if not is_sure else "high" if matters else "medium",
                consequence=0.7 + 0.3 * count.share,
                draw=partial(_marked_zeros, one),
            )


def _marked_zeros(one: Screened) -> Distribution:
    zeros = one.every.first(int(one.every.values.searchsorted(0, "right"))).last(1)
    return marked_histogram(one.column, [zeros], f"{quoted(one.column.name)}, with the zeros marked")


class ContradictedZeros(InColumn, kw_only=True):
    kind = "disguised_missing"
    raised_when = (
        f"A number is zero where another is high, though the two otherwise have a rank correlation of {CLOSE} or more, "
        "and no category explains the zeros. Medium."
    )

    witness: Column
    above: float

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} is 0 in {self.count.brief} where {short_name(self.witness)} is high",
            message=f"{itemised(items, ContradictedZeros.clause, 2)}.",
            why="The two otherwise rise closely together, so these zeros may mean “not recorded” rather than “none”. "
            "They lower the mean and break any ratio of the two.",
            advice="Check these rows at the source. Other zeros in the column may be real.",
        )

    def clause(self) -> str:
        above = self.witness.spell(self.above, exact=True)
        return f"{self.name} is 0 in {self.count} where {quoted(self.witness.name)} is over {above}"

    def rows(self) -> pl.Expr:
        return (self.column.expr == 0) & (self.witness.expr > self.above)


@rule(ContradictedZeros)
def zeros_that_another_column_contradicts(table: Table) -> Iterator[ContradictedZeros]:
    reconciled = {column for equation, _ in formulas(table) if len(equation.terms) > 1 for column in equation.columns}
    for column, one in screened(table).items():
        if (
            column not in reconciled
            and not one.zeros
            and not column.meaning.is_position
            and (found := contradiction(table, column))
        ):
            rows = table.fullest
            count = rows.scope.count(np.sum((rows.numbers(column) == 0) & (rows.numbers(found.witness) > found.above)))
            yield ContradictedZeros(
                column=column,
                count=count,
                witness=found.witness,
                above=found.above,
                severity="medium",
                consequence=0.6 + count.share,
            )


class DefaultDate(InColumn, kw_only=True):
    kind = "disguised_missing"
    raised_when = "A default date such as 1900-01-01 or 9999-12-31 lies years from any other. Medium."

    dates: list[str]
    seconds: list[ValueRange]  # since 1970

    def words(self, items: Sequence[Self]) -> Words:
        dates = wording.listing(list(dict.fromkeys(date for item in items for date in item.dates)), 3, "or")
        return Words(
            headline=f"{self.dates[0]} seems to mean “no date” in {short_name(self.column)}",
            message=f"{dates} seems to mean “no date” in {places(items)}.",
            why="Software writes such a date when it has none. It was kept, so any age or duration from it is wrong.",
            advice=f"Pass {missing_option(self.column, self.dates)}, and empty those cells at the source.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("make_missing", self.column, values=self.dates)]

    def rows(self) -> pl.Expr:
        return within(self.column, self.seconds)


@rule(DefaultDate)
def default_dates(table: Table) -> Iterator[DefaultDate]:
    for one in screened_dates(table):
        if one.codes:
            yield DefaultDate(
                column=one.column,
                count=table.scope.count(sum(part.rows for part in one.codes)),
                dates=[one.column.spell(part.low) for part in one.codes],
                seconds=spans(one.codes),
                severity="medium",
                consequence=0.75,
            )
