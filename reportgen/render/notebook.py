"""A report inside a notebook."""

from html import escape


def framed(html: str) -> str:
    """The frame keeps the notebook's styles out, and the page's script away from the notebook."""
    # Without a base of its own, a link within the frame would load the notebook's address into it.
    page = html.replace("<head>", '<head><base href="about:srcdoc">', 1)
    return (
        f'<iframe title="Report" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width:100%;height:760px;border:1px solid #8884;border-radius:6px;resize:vertical"></iframe>'
    )
