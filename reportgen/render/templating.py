"""The Jinja2 environment that both formats share."""

import os
import sys
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path

import jinja2
from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    pass_context,
)
from jinja2.runtime import Context
from markupsafe import Markup, escape

from reportgen import wording
from reportgen.errors import InputError
from reportgen.render.drawing import LONGEST_TIP
from reportgen.render.names import QUOTED

OURS = Path(import_module("reportgen.templates").__path__[0])


@cache
def environment(folder: str | None = None) -> Environment:
    """A template in the user's folder replaces ours of that name, which it can extend as `reportgen/NAME`."""
    loader: BaseLoader = FileSystemLoader(OURS)
    if folder:
        loader = ChoiceLoader([FileSystemLoader(folder, "utf-8-sig"), PrefixLoader({"reportgen": loader}), loader])
    made = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants takes longer than it saves in one run
        auto_reload=bool(folder),
        bytecode_cache=None if folder else _compiled_templates(),
        finalize=_visible,
    )
    made.filters["prose"] = _prose
    return made


def _compiled_templates() -> FileSystemBytecodeCache | None:
    """Compiling takes a third of a small page's time, so ours are kept where, and only if, Python keeps its own."""
    folder = OURS / "__pycache__"
    if sys.dont_write_bytecode or not os.access(folder, os.W_OK):
        return None
    # Jinja2 notices a changed template, but not a change in itself or in the settings above.
    return FileSystemBytecodeCache(str(folder), f"%s.{jinja2.__version__}.{Path(__file__).stat().st_size}.pyc")


def filled(name: str, folder: str | None, **values: object) -> str:
    try:
        return environment(folder).get_template(name).render(values)
    except Exception as error:  # a template can raise whatever an expression can
        if not folder:
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_in(frame.filename, folder)]
        place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else "a template"
        problem = str(error).partition("\n")[0]
        if isinstance(error, TemplateNotFound):
            problem = f"there is no template {error.name!r}"
        elif isinstance(error, RecursionError):
            problem = f"it includes itself; the built-in template is named reportgen/{name}"
        raise broken_template(place, problem) from error


def broken_template(place: str, problem: str) -> InputError:
    return InputError(f"--templates: {place}: {problem.rstrip('.')}. Correct it, or take it out of the folder.")


def _is_in(file: str, folder: str) -> bool:
    return not file.endswith(".py") and Path(file).resolve().is_relative_to(Path(folder).resolve())


@pass_context
def _prose(context: Context, text: str) -> str:
    """Columns are set as names, without quotation marks. Whatever was shortened can show its whole."""
    if ("“" not in text and "…" not in text) or (names := context.get("names")) is None:
        return text
    pieces = []
    for position, piece in enumerate(QUOTED.split(text)):
        is_quoted, name, shown = position % 2, names.whole(piece), escape(wording.visible(piece))
        whole = wording.shorten(name or context["levels"].whole(piece) or "", LONGEST_TIP)
        tip = f' data-tip="{escape(wording.visible(whole))}"' if whole and whole != piece else ""
        marked = f"<span{tip}>{shown}</span>" if tip else shown
        if is_quoted:
            pieces.append(f"<var{tip}>{shown}</var>" if name else f"“{marked}”")
        else:
            pieces.append(marked)
    return Markup("".join(pieces))


def _visible(value: object) -> object:
    """Finished markup is a subclass of str, and passes unchanged."""
    return wording.visible(value) if type(value) is str and not value.isprintable() else value
