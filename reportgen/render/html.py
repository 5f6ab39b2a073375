"""One self-contained page."""

from reportgen.options import Presentation
from reportgen.render import theme
from reportgen.render.document import Document
from reportgen.render.names import Names
from reportgen.render.templating import filled


def render_html(document: Document, presentation: Presentation) -> str:
    logo = ""
    if presentation.logo:
        from reportgen.render.logo import load_logo

        logo = load_logo(presentation.logo).address
    return filled(
        "page.html",
        presentation.templates,
        document=document,
        names=Names(document.names),
        levels=Names(document.levels),
        logo=logo,
        light=theme.palette(presentation.accent),
        dark=theme.palette(presentation.accent, dark=True),
        colour={name: f"var(--{name})" for name in theme.LIGHT},
    )
