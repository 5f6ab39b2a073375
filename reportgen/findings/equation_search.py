"""Former home of `formulas`."""

from reportgen.findings.searches.equation_search import formulas

__all__ = ["formulas"]
