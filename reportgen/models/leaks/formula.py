"""Variables that the target is computed from, or that are computed from it."""

from collections.abc import Sequence
from typing import Self

from reportgen.facts.equation_search import formulas
from reportgen.facts.equations import Equation
from reportgen.models.leaks.leak import Leak, is_named_after
from reportgen.models.study import Study
from reportgen.table.column import Column, names_of
from reportgen.table.scope import Count
from reportgen.wording import names, quoted


class DerivedLeak(Leak, kw_only=True):
    route, is_certain = "formula", True
    raised_when = "`--derive` computes the target from a predictor, or a predictor from the target."

    are_sources: bool

    def seen(self, items: Sequence[Self]) -> str:
        target, others = quoted(self.target.name), names(names_of(self.columns))
        return f"{target} is derived from {others}." if self.are_sources else f"{target} was used to derive {others}."


class FormulaLeak(Leak, kw_only=True):
    route, is_certain = "formula", True
    raised_when = "An equation links the target to other columns."

    equation: Equation
    holds: Count
    exact: bool

    @property
    def names(self) -> list[str]:
        """With the other terms of a sum, which are harmless alone."""
        partners = [term for term in self.equation.terms if self.equation.form == "sum" and term is not self.target]
        return list(dict.fromkeys(names_of([*self.columns, *partners, self.target])))

    def seen(self, items: Sequence[Self]) -> str:
        rounding = "" if self.exact else ", up to rounding"
        return f"A formula gives the target away: {self.equation.written(quoted)} {self.holds.extent}{rounding}."


def by_derivation(study: Study) -> list[Leak]:
    target = study.outcome.name
    uses = {name: set(expression.names.values()) for name, expression in study.table.derivations.items()}
    for used in uses.values():  # each may use only those before it, whose own sources are complete by now
        used.update(*(uses.get(name, ()) for name in list(used)))
    sources = [column for column in study.predictors if column.name in uses.get(target, ())]
    results = [column for column in study.predictors if target in uses.get(column.name, ())]
    return [
        DerivedLeak(columns=columns, target=study.outcome.column, are_sources=columns is sources, consequence=1)
        for columns in (sources, results)
        if columns
    ]


def by_formula(study: Study, known: set[Column]) -> list[Leak]:
    """Where the target is only a term, leaving out the result is enough."""
    target, leaks = study.outcome.column, list[Leak]()
    for found in formulas(study.table):
        equation = found.equation
        if target not in equation.columns or known & set(equation.columns):
            continue
        guilty = equation.terms if equation.result is target else [equation.result]
        named = [column for column in guilty if is_named_after(column, target)]
        guilty = named if len(named) == 1 else guilty  # price = price per m² × area is no fault of the area
        rows, holding, exact = found.agreement
        holds = study.table.fullest.scope.having(rows).count(holding)
        leaks.append(
            FormulaLeak(columns=guilty, target=target, equation=equation, holds=holds, exact=exact, consequence=1)
        )
        known = known | set(guilty)
    return leaks
