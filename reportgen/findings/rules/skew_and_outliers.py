"""Long tails and outliers, among the values that no other finding explains."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen import wording
from reportgen.facts.amounts import can_be_summed
from reportgen.facts.headlines import headline_measure
from reportgen.facts.purpose import is_study, keeps_records, names_its_rows
from reportgen.facts.subgroups import gathering
from reportgen.facts.suspects import Screened, screened, spans, within
from reportgen.findings.charts import marked_histogram
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.in_column import InColumn
from reportgen.findings.phrases import agree, itemised, short_name
from reportgen.findings.registry import rule
from reportgen.findings.row_names import look_at, names_where
from reportgen.findings.transforms import best_transform, normal_plot
from reportgen.report.findings import Fix
from reportgen.stats.tails import FAR, MOST_OUTLYING, far_out, has_long_tail
from reportgen.stats.value_counts import ValueCounts
from reportgen.structure.places import coordinates
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column, ValueRange
from reportgen.table.scope import Scope
from reportgen.table.table import Table
from reportgen.wording import fixed, percent, plural, quoted

_FEWEST_ROWS = 20
_FEWEST_LEVELS = 10
_MOSTLY = 0.5
_MOST_TRANSFORMED = 100
_PULLED, _EXTREME = 1.5, 5
_NOTICED = 0.1  # of the median, between it and the mean
_DISTORTING = 2  # times the standard deviation without the outliers
_EXPLAINED_BY = ("concentration", "aggregate_rows", "count_column", "weight_column", "multi_value", "mixed_units")


class LongTail(Evidence, kw_only=True):
    kind = "skew"
    raised_when = (
        "Skewness reaches the threshold `skew` and four standard errors. It comes with the simplest transformation "
        "that helps. Medium for the target. Places, times, ranks and columns that are mostly zero are exempt. "
        f"In a working table, only its main number, or without ids a skewness of {_EXTREME}; in dated or "
        f"recurring records, only the main number, where its mean is {_PULLED} times its median."
    )
    yields_to = (*_EXPLAINED_BY, "constant", "running_total")

    column: Column
    judged: ValueRange
    scope: Scope | None  # where that leaves values out
    skewness: float
    mean: float
    median: float
    transformation: str | None
    skewness_after: float | None
    top_tenth: float | None  # its share of the total, where sums mean something
    found_where: str | None  # the category in which the highest hundredth of the main number gathers

    def words(self, items: Sequence[Self]) -> Words:
        aside = self.scope.aside if self.scope else ""
        after = f", or {fixed(self.skewness_after)} after {self.transformation}" if self.transformation else ""
        message = (
            f"{quoted(self.column.name)} has a long tail of {'high' if self.skewness > 0 else 'low'} values: its "
            f"skewness is {fixed(self.skewness, 1)}{after}{aside}."
        )
        if self.top_tenth:
            message += f" The highest tenth of its values make up {percent(self.top_tenth)} of its total."
        if self.found_where:
            message += f" The most extreme are chiefly where {self.found_where}."
        if others := [item.column.name for item in items[1:]]:
            message += f" {wording.names(others, 3)} {agree(others, 'has', 'have')} a long tail too."
        return Words(
            headline=f"A long tail pulls the average of {short_name(self.column)} to "
            f"{self.column.spell(self.mean)}, where a typical row has {self.column.spell(self.median)}",
            message=message,
            why=f"The rows in the tail weigh heavily in means, correlations and fitted lines: the mean of "
            f"{quoted(self.column.name)} is {self.column.spell(self.mean)} and its median "
            f"{self.column.spell(self.median)}{aside}.",
            advice="Report medians, and transform before a linear model or clustering; tree models do not need it."
            if self.transformation
            else "No usual transformation helps. Report medians, and use ranks or tree models.",
        )

    def fixes(self) -> list[Fix]:
        return [fix("transform", self.column, how=self.transformation)] if self.transformation else []


@rule(LongTail)
def skewed_columns(table: Table) -> Iterator[LongTail]:
    if len(skewed := _skewed(table)) > _MOST_TRANSFORMED:
        table.journal.limit(f"Transformations are tried on the {_MOST_TRANSFORMED} most skewed variables.")
    for place, (column, skewness) in enumerate(skewed.items()):
        one, stats = screened(table)[column], table.stats(column)
        rest, is_central = one.rest, column is headline_measure(table)
        if rest.low == 0 and rest.counts[0] >= _MOSTLY * rest.rows:  # its card shows the zeros, which are no tail
            continue
        if keeps_records(table):
            matters = is_central and rest.mean >= _PULLED * abs(stats.median)
        else:
            is_pulled = is_central and abs(rest.mean - stats.median) >= _NOTICED * abs(stats.median)
            matters = is_study(table) or is_pulled or (abs(skewness) >= _EXTREME and not names_its_rows(table))
        if not matters or (rest.mean - stats.median) * skewness < 0:  # the mean then lies away from the tail
            continue
        if column.name != table.options.target and (far := far_out(rest, skewed=True)) and not far.is_tail:
            continue  # its far values have a finding, and would make up these figures
        transform = best_transform(rest) if place < _MOST_TRANSFORMED else None
        yield LongTail(
            column=column,
            judged=ValueRange(rest.low, rest.high),
            scope=table.scope.narrowed(rest.rows, "without suspect values") if one.is_trimmed else None,
            skewness=skewness,
            mean=rest.mean if one.is_trimmed else stats.mean or 0.0,
            median=rest.at(0.5)[0] if one.is_trimmed else stats.median,
            transformation=transform.phrase if transform else None,
            skewness_after=transform.values.skewness if transform else None,
            top_tenth=_top_tenth(rest) if is_central and can_be_summed(table, column) and not one.is_trimmed else None,
            found_where=gathering(table, column.expr > rest.at(0.99)[0]) if is_central and skewness > 0 else None,
            severity="medium" if column.name == table.options.target else "low",
            consequence=0.55 if is_central else 0.25 + 0.01 * min(abs(skewness), 10) if transform else 0.2,
            draw=partial(normal_plot, column.name, rest, transform),
        )


def _top_tenth(values: ValueCounts) -> float:
    rows, sums = np.append(0, np.cumsum(values.counts)), np.append(0, np.cumsum(values.values * values.counts))
    return float(1 - np.interp(0.9 * rows[-1], rows, sums) / sums[-1])


@once_per_table
def _skewed(table: Table) -> dict[Column, float]:
    """With their skewness; most skewed first."""
    found = {}
    for one in _candidates(table):
        skewness = one.rest.skewness if one.is_trimmed else table.stats(one.column).skewness or 0.0
        if abs(skewness) >= table.options.thresholds.skew and has_long_tail(one.rest, skewness):
            found[one.column] = skewness
    return dict(sorted(found.items(), key=lambda pair: -round(abs(pair[1]), 9)))


def _candidates(table: Table) -> list[Screened]:
    return [
        one
        for column, one in screened(table).items()
        if one.rest.rows >= _FEWEST_ROWS
        and len(one.rest) >= _FEWEST_LEVELS
        and not column.meaning.is_position
        and column not in (coordinates(table) or ())
    ]


class FarValues(InColumn, kw_only=True):
    kind = "outliers"
    raised_when = (
        f"Up to {percent(MOST_OUTLYING)} of values lie {FAR} IQR beyond a quartile and well past the others. In a "
        f"skewed column, only a value that dwarfs the next. Medium at {_DISTORTING} times the standard deviation."
    )
    yields_to = (*_EXPLAINED_BY, "implausible_values")

    far: list[ValueRange]
    others: ValueRange
    std_with: float
    std_without: float
    row_names: list[str]

    def words(self, items: Sequence[Self]) -> Words:
        return Words(
            headline=f"{short_name(self.column)} has {plural(self.count.rows, 'value')} far from the rest",
            message=f"{itemised(items, FarValues.clause)}.{look_at([item.row_names for item in items])}",
            why=f"Such values may well be real, but they weigh heavily: without them the standard deviation of "
            f"{self.name} is {wording.number(self.std_without)} instead of {wording.number(self.std_with)}.",
            advice="Look at these rows (--flags writes them out). Keep what is real, and check that your conclusions "
            "hold without them.",
        )

    def clause(self) -> str:
        far = ", and ".join(self.column.span(span) for span in self.far)
        values = plural(self.count.rows, "value")
        return f"{self.name} has {values} far from the rest ({far}, against {self.column.span(self.others)})"

    def rows(self) -> pl.Expr:
        return within(self.column, self.far)


@rule(FarValues)
def far_outliers(table: Table) -> Iterator[FarValues]:
    found = [(one, far) for one in _candidates(table) if (far := far_out(one.rest, one.column in _skewed(table)))]
    found = [(one, far) for one, far in found if not far.is_tail]
    names = names_where(table, [within(one.column, spans(far.parts)) for one, far in found])
    for (one, far), row_names in zip(found, names, strict=True):
        column, inflation = one.column, one.rest.std / far.inner.std
        yield FarValues(
            column=column,
            count=table.scope.count(one.rest.rows - far.inner.rows),
            far=spans(far.parts),
            others=ValueRange(far.inner.low, far.inner.high),
            std_with=one.rest.std,
            std_without=far.inner.std,
            row_names=row_names,
            severity="medium" if inflation >= _DISTORTING else "low",
            consequence=0.3 + 0.3 * (1 - 1 / inflation),
            draw=partial(marked_histogram, column, far.parts, f"{quoted(column.name)}, with the outliers marked"),
        )
