"""The measures and outcomes that findings follow, each with the rows in which it can be compared."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import (
    MainEvent,
    headline_event,
    headline_measure,
    is_named,
    ranked_measures,
)
from reportgen.facts.purpose import is_study
from reportgen.facts.suspects import screened
from reportgen.facts.two_scales import two_scales
from reportgen.scan.sampling import ROW
from reportgen.structure.counting import counting_column
from reportgen.structure.entities import entity, is_panel
from reportgen.structure.outcomes import FEW_VALUES
from reportgen.structure.pooling import mixtures
from reportgen.structure.totals import total_rows
from reportgen.table.cell_forms import legibility
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import quoted

_FEW_MEASURES = 8
_UNPRICED = 0.1  # of the rows
_RESTATES = 0.97  # a rank correlation


class Subject(NamedTuple):
    column: Column
    event: MainEvent | None = None
    indicator: str = ""  # the one that is described, where the column mixes several
    indicators_in: str = ""
    among: pl.Expr = pl.col(ROW).is_not_null()
    only: str = ""  # says which rows those are
    unit: str = ""  # the one that is described, where the column mixes several


def subjects(table: Table) -> Iterator[Subject]:
    """A target has its audit instead."""
    totals = total_rows(table)
    for subject in () if table.options.target else _subjects(table):
        if totals:
            only = f"{subject.only} that are not totals".lstrip()
            subject = subject._replace(among=subject.among & ~totals.condition, only=only)
        if (one := screened(table).get(subject.column)) and (one.codes or one.zeros) and len(one.recorded):
            only = f"{subject.only} without {'suspected codes' if one.codes else 'zeros'}".lstrip()
            is_value = subject.column.expr.is_between(one.recorded.low, one.recorded.high)
            subject = subject._replace(among=subject.among & is_value, only=only)
        elif not subject.event and _has_unpriced_rows(subject.column):
            only = f"{subject.only} without zeros".lstrip()
            subject = subject._replace(among=subject.among & (subject.column.expr != 0), only=only)
        if (scales := two_scales(table)) and scales.column is subject.column:
            larger = max(scales.low, scales.high, key=lambda part: part.rows)
            only = f"in its {'higher' if larger is scales.high else 'lower'} range"
            subject = subject._replace(
                among=subject.among & scales.column.expr.is_between(larger.low, larger.high), only=only
            )
        yield subject


def _has_unpriced_rows(column: Column) -> bool:
    """A price or a salary of zero is none, and would make groups differ by how many have one."""
    is_price = column.role == "money" and not column.meaning.additive and column.distinct > FEW_VALUES
    return is_price and column.values[0] == 0 and column.weights[0] >= _UNPRICED * column.count


def _subjects(table: Table) -> Iterator[Subject]:
    if event := headline_event(table):
        yield Subject(event.column, event)
    for number, by, of in mixtures(table)[:1]:
        if of in ("indicators", "flows") and not by.private:
            indicator = _likeliest_indicator(table, number, by)
            yield Subject(number, None, indicator, by.name, by.expr == indicator, f"for {quoted(indicator)}")
            return
        if by.commonest_share > 1 / 2 and is_named(number) and not (by.private or by.withheld or event):
            [unit] = by.labels(1)
            yield Subject(number, None, "", by.name, by.expr == unit, f"in {quoted(unit)}", unit)
            return
    measure = headline_measure(table) or (None if event else _unnamed_measure(table))
    if not measure or measure is counting_column(table):
        return
    if not event:
        yield Subject(measure)
        yield from map(Subject, _results_beside(table, measure)[:1])
    elif measure.role == "money" or (measure.role == "count" and event.column.distinct > 2):
        yield Subject(measure)  # beside a yes or no, other numbers are what it is predicted from


def _unnamed_measure(table: Table) -> Column | None:
    """Without a name to go by, only the first of a panel's measures, or of a few, is a fair guess."""
    if mixtures(table) or is_study(table):
        return None
    likely = [column for column, score in ranked_measures(table).items() if score > 0]
    if not is_panel(table):
        likely = [column for column in likely if not column.is_whole and len(table.measures) <= _FEW_MEASURES]
    return next(iter(likely), None)


def _results_beside(table: Table, first: Column) -> list[Column]:
    """Those that can be a loss, such as a profit beside sales."""
    signed = [column for column in ranked_measures(table) if column.meaning.signed and column.values[0] < 0]
    signed = [column for column in signed if is_named(column) and not is_restatement(table, column, first)]
    return [] if first.meaning.signed else signed


def is_restatement(table: Table, column: Column, subject: Column) -> bool:
    """It ranks the rows much as the subject does."""
    numeric = table.pairs.numeric
    if column not in numeric or subject not in numeric:
        return False
    return bool(table.pairs.spearman.values[numeric.index(column), numeric.index(subject)] >= _RESTATES)


def _likeliest_indicator(table: Table, number: Column, by: Column) -> str:
    """The commonest rate or level, as counts mostly follow size."""
    is_count = (number.expr % 1 == 0).all() & (number.role != "money")
    sizes = table.sample.frame.group_by(by.key).agg(is_count=is_count, rows=number.expr.count())
    return str(sizes.drop_nulls().sort("is_count", "rows", by.key, descending=[False, True, False])[by.key][0])


def entity_names(table: Table) -> list[Column]:
    """The entity and the columns that match it; those that spell it out come first."""
    who = entity(table)
    pairs = [(link.source, link.follower) for link in dependence(table).links if link.how == "matches"]
    alike = dict.fromkeys(column for pair in [(who,), *pairs] if who in pair for column in pair if column)
    return sorted(alike, key=legibility, reverse=True)
