"""A saved report in the format that a file name asks for."""

from reportgen.options import Presentation
from reportgen.render.glossary import explained
from reportgen.render.html import render_html
from reportgen.render.sections.outline import document
from reportgen.report.saved import Saved


def render(report: Saved, suffix: str, presentation: Presentation) -> bytes:
    described = explained(document(report, presentation))
    if suffix == ".pdf":
        from reportgen.render.pdf import render_pdf

        return render_pdf(described, presentation)
    return render_html(described, presentation).encode()
