"""Former home of `is_year`."""

from reportgen.findings.meanings import is_year

__all__ = ["is_year"]
