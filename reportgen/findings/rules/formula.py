"""Columns that are computed from others."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import polars as pl

from reportgen.analyse.pair_charts import scatter
from reportgen.facts.conditions import best_condition
from reportgen.facts.dependence import dependence
from reportgen.facts.equation_search import formulas
from reportgen.facts.equations import LEAST_SHARE, Equation, breaks
from reportgen.facts.headlines import headline_measure, whole_of
from reportgen.findings.evidence import Evidence, Words, fix
from reportgen.findings.phrases import MOST_TOLD, agree, itemised, short_name, short_names, with_shares
from reportgen.findings.registry import rule
from reportgen.report.charts import Line, Plot
from reportgen.report.findings import Fix
from reportgen.stats.bins import grid
from reportgen.structure.totals import total_rows
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count
from reportgen.table.table import Table
from reportgen.wording import names, percent, quoted

_EXPLAINS = 0.5  # the squared correlation between meeting a condition and breaking the formula


class Explanation(NamedTuple):
    column: Column
    condition: str
    breaking: Count  # of the rows that meet the condition


class Computed(Evidence, kw_only=True):
    kind = "formula"
    raised_when = (
        f"In {percent(LEAST_SHARE)} of the rows, exactly or up to rounding, a column is a weighted sum, product, "
        "ratio, percentage, logarithm or power of others, or the time between two dates. Low for the transformation "
        "of one column, and between dates or places."
    )
    yields_to = ("leakage", "multi_value")

    equation: Equation
    text: str
    count: Count  # that break it
    exact: bool
    explanation: Explanation | None
    spells_out: Column | None  # the category whose levels these flags are
    parts: dict[str, float]  # the largest terms of a total of amounts, with their shares

    @property
    def topic(self) -> Hashable:
        return self.count.rows > 0, self.severity

    def words(self, items: Sequence[Self]) -> Words:
        equation, results = self.equation, [item.equation.result.name for item in items]
        # Rounding may favour a quantity as a value over a price, where people think of the value as the product.
        is_input = equation.result.is_whole and equation.form == "product"
        result = (whole_of(equation) if is_input else None) or equation.result
        terms = [column for column in equation.columns if column is not result]
        headline = f"{short_name(result)} can be calculated from {short_names(terms)}"
        why = (
            "A computed column adds no information: its links to the columns it comes from are arithmetic, not "
            "discoveries, and a regression on a sum and all its parts has no single solution."
        )
        advice = (
            f"In a model use either {names(results, 3)} or what {agree(items, 'it is', 'they are')} computed from. "
            "Never predict one side of an equation from the other."
        )
        if equation.is_fixed_total and len(items) == 1:
            headline = f"{short_names(equation.columns)} are parts of a fixed total"
            why = "When one part rises the others must fall, and a regression on all of them has no single solution."
            advice = "Leave one of them out of a model, and read the others as compared with it."
        if self.explanation:
            headline += f", with exceptions by {short_name(self.explanation.column)}"
            advice = (
                f"The rows in which {self.explanation.condition} seem to follow another rule, so do not correct "
                f"them as errors. {advice}"
            )
        elif self.count.rows:
            headline += f", except in {self.count.brief}"
            advice = f"Check the {self.count.brief} that {agree(self.count.rows, 'breaks', 'break')} the rule. {advice}"
        return Words(headline=headline, message=f"{itemised(items, Computed.clause)}.", why=why, advice=advice)

    def clause(self) -> str:
        parts = [f"{self.equation.written()} {self.count.rest.extent}"]
        if not self.exact:
            parts.append("up to rounding")
        if self.equation.blanks_as_zero:
            parts.append("with blanks as zero")
        if self.explanation:
            condition, breaking = self.explanation.condition, self.explanation.breaking
            if breaking.is_all and breaking.rows == self.count.rows:
                parts.append(f"and the exceptions are just the {breaking.brief} in which {condition}")
            else:
                parts.append(f"and it fails in {breaking}")
        if self.spells_out:
            parts.append(f"as they spell out the levels of {quoted(self.spells_out.name)}")
        if self.parts:
            parts.append(f"and most of it is {with_shares(self.parts)}")
        return ", ".join(parts)

    def fixes(self) -> list[Fix]:
        return [fix("check", *self.equation.columns)] if self.count.rows and not self.explanation else []

    def rows(self) -> pl.Expr | None:
        return breaks(self.equation, exact=self.exact) if self.count.rows else None


@rule(Computed)
def computed_columns(table: Table) -> Iterator[Computed]:
    """Exact copies are left to `redundant`."""
    derivations = [{name, *sql.names.values()} for name, sql in table.derivations.items()]
    order = list(table.columns.values())
    unbroken = [{*equation.columns} for equation, agreement in formulas(table) if agreement.holding == agreement.rows]
    for equation, agreement in sorted(formulas(table), key=lambda found: order.index(found.equation.result)):
        if (equation.is_copy and agreement.exact) or any(set(names_of(equation.columns)) <= own for own in derivations):
            continue
        if agreement.holding < agreement.rows and any(len(whole & {*equation.columns}) > 2 for whole in unbroken):
            continue  # a likeness of the formula that always holds
        only = "that have these values" if equation.form == "sum" else "in which both sides are defined"
        only = "that have a total" if equation.blanks_as_zero else only
        count = table.fullest.scope.narrowed(agreement.rows, only).count(agreement.rows - agreement.holding)
        is_transformation = equation.form != "sum" and len(equation.terms) == 1
        is_deliberate = is_transformation or all(column.meaning.is_position for column in equation.columns)
        yield Computed(
            equation=equation,
            text=equation.written(str, len(equation.columns)),
            count=count,
            exact=agreement.exact,
            explanation=_explanation(table, equation, agreement.exact) if count.rows else None,
            spells_out=dependence(table).spelled_out.get(equation.result),
            parts=_largest_parts(table, equation),
            severity="low" if is_deliberate else "medium",
            consequence=0.3 if is_deliberate else 0.65 if count.rows else 0.55,
            draw=partial(_chart, table, equation),
        )


def _largest_parts(table: Table, equation: Equation) -> dict[str, float]:
    """The fewest that make up half of the table's main total."""
    is_sum = equation.is_total and min(equation.weights) > 0 and len(equation.terms) > 2
    if not is_sum or equation.result is not headline_measure(table) or total_rows(table):
        return {}
    sums = Counter({term.name: table.stats(term).sum or 0.0 for term in equation.terms if term.is_numeric})
    shares: dict[str, float] = {}
    for name, part in sums.most_common(MOST_TOLD) if min(sums.values(), default=-1) >= 0 else ():
        shares[name] = part / sums.total()
        if sum(shares.values()) > 1 / 2:
            return shares
    return {}


def _explanation(table: Table, equation: Equation, exact: bool) -> Explanation | None:
    broken, rows = breaks(equation, exact=exact), table.fullest
    found = best_condition(table, table.sample.matching(broken), equation.columns, _EXPLAINS)
    if not found or not found.is_plain:
        return None
    inside = rows.matching(found.expr)
    count = rows.scope.narrowed(inside.sum(), f"in which {found.text}").count((inside & rows.matching(broken)).sum())
    return Explanation(found.column, found.text, count)


def _chart(table: Table, equation: Equation) -> Plot | None:
    if not all(column.is_numeric for column in equation.columns[:2]):
        return None
    if len(equation.terms) == 1:
        return scatter(table.sample, equation.terms[0], equation.result)
    predicted = equation.predict(equation.filled(table.sample.matrix(equation.terms).T))
    dots = grid(predicted, table.sample.numbers(equation.result))
    ends = [max(dots.x_range[0], dots.y_range[0]), min(dots.x_range[1], dots.y_range[1])]
    return Plot(
        title=f"{quoted(equation.result.name)} against its formula",
        x=equation.right_side(str),
        y=equation.result.name,
        grids=[dots],
        lines=[Line(x=ends, y=ends, reference=True)],
        sampled=not table.sample.complete,
    )
