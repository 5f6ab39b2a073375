"""One self-contained page."""

from reportgen.options import Presentation
from reportgen.render import theme
from reportgen.render.document import Document
from reportgen.render.templating import environment


def render_html(document: Document, presentation: Presentation) -> str:
    return (
        environment(presentation.templates)
        .get_template("page.html")
        .render(
            document=document,
            light=theme.palette(presentation.accent),
            dark=theme.palette(presentation.accent, dark=True),
            colour={name: f"var(--{name})" for name in theme.LIGHT},
        )
    )
