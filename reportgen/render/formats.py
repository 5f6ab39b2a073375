"""A saved report in the format that a file name asks for."""

from reportgen.options import Presentation
from reportgen.render.html import render_html
from reportgen.render.sections.outline import document
from reportgen.report.saved import Saved


def render(report: Saved, suffix: str, presentation: Presentation) -> bytes:
    return render_html(document(report, presentation), presentation).encode()
