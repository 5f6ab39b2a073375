"""The Jinja2 environment that both formats share."""

from functools import cache

from jinja2 import BaseLoader, ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from reportgen import wording


@cache
def environment(folder: str | None = None) -> Environment:
    """A template in the user's folder replaces ours of that name, which it can extend as `reportgen/NAME`."""
    ours = PackageLoader("reportgen.templates", "")
    loaders: list[BaseLoader] = [ours]
    if folder:
        loaders = [FileSystemLoader(folder), PrefixLoader({"reportgen": ours}), ours]
    return Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )


def _visible(value: object) -> object:
    return wording.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
