"""A typeset document. The report reaches Typst as JSON and never as source, so its text cannot become markup."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import typst
from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.options import Presentation
from reportgen.render import fonts, theme
from reportgen.render.document import Block, Callout, Card, Document, Folded, Section, Text
from reportgen.render.fitting import breakable, fitted
from reportgen.render.logo import load_logo
from reportgen.render.templating import OURS, broken_template, filled

_MOST_DETAILED_CARDS = 120
_FAMILIES = "\x1e"  # stands for the font families until the whole text is known
_TEMPLATE_FILES = (".typ", ".png", ".jpg", ".jpeg", ".svg")
_IN_TAG = r"(?=[^<>]*>)"


def render_pdf(document: Document, presentation: Presentation) -> bytes:
    colours, files = theme.palette(presentation.accent), _templates(presentation.templates)
    if presentation.logo:
        files["logo"] = load_logo(presentation.logo).content
    sections = [replace(section, blocks=fitted(_abridged(section.blocks))) for section in document.sections]
    content = _prepared(
        msgspec.to_builtins(replace(document, sections=sections)),
        _link_targets(document.sections),
        _painter(colours, presentation.templates),
    )
    text = msgspec.json.encode(content).decode()
    loaded, families = fonts.choose_fonts(text)
    look = {"colours": colours, "fonts": families, "paper": presentation.paper, "logo": bool(presentation.logo)}
    in_charts = ",".join(f"'{family}'" for family in families)
    inputs = {"document": text.replace("\\u001e", in_charts), "look": msgspec.json.encode(look).decode()}
    try:
        return typst.compile(files, font_paths=loaded, sys_inputs=inputs, pdf_tags=False)  # type: ignore[type-var]
    except typst.TypstError as error:
        if presentation.logo and '"/logo"' in error.diagnostic:
            name = Path(presentation.logo).name
            raise InputError(f"--logo: {name} is damaged ({error.message}). Save it again.") from error
        if not presentation.templates:
            raise
        place = re.search(r"([\w.-]+\.typ):(\d+)", error.diagnostic)
        raise broken_template(f"{place[1]}, line {place[2]}" if place else "a template", error.message) from error


def _templates(folder: str | None) -> dict[str, bytes]:
    """Typst sees these files and no others. Ours stay within reach of the user's as `reportgen/NAME`."""
    files = {prefix + path.name: path.read_bytes() for path in OURS.glob("*.typ") for prefix in ("", "reportgen/")}
    for path in sorted(Path(folder).iterdir()) if folder else ():
        if path.suffix.lower() in _TEMPLATE_FILES and path.is_file():
            files[path.name] = path.read_bytes()
            if path.suffix == ".typ" and b'"@preview/' in files[path.name]:
                raise broken_template(path.name, "it imports a Typst package, which would have to be downloaded")
    return files


def _abridged(blocks: Sequence[Block]) -> Sequence[Block]:
    """A page folds detail away. On paper, hundreds of cards would bury the reader in it."""
    cards = [block for block in blocks if isinstance(block, Card)]
    if len(cards) <= _MOST_DETAILED_CARDS or not any(isinstance(part, Folded) for card in cards for part in card.below):
        return blocks
    note = f"With over {_MOST_DETAILED_CARDS} variables, the full statistics are left to the HTML and JSON reports."
    return [
        Text(note, "note"),
        *(
            replace(block, below=[part for part in block.below if not isinstance(part, Folded)])
            if isinstance(block, Card)
            else block
            for block in blocks
        ),
    ]


def _link_targets(sections: Sequence[Section]) -> set[str]:
    parts = (part for section in sections for part in (section, *section.blocks))
    return {part.id for part in parts if isinstance(part, Section | Card | Callout)}


def _prepared(value: Any, targets: set[str], paint: Callable[[str], str]) -> Any:
    """Typst refuses a link that leads nowhere, and draws each SVG on its own, outside any style sheet."""
    if isinstance(value, str):
        return breakable(value)
    if isinstance(value, list | tuple):
        return [_prepared(item, targets, paint) for item in value]
    if not isinstance(value, dict):
        return value
    part = {key: _prepared(item, targets, paint) for key, item in value.items() if key != "svg"}
    if "link" in value:
        part["link"] = value["link"] if value["link"] in targets else ""
    if "id" in value:
        part["id"] = value["id"]
    if "svg" in value:
        part["svg"] = value["svg"] and paint(value["svg"])
        part["size"] = [float(side) for box in re.findall(r'viewBox="0 0 (\S+) (\S+)"', value["svg"])[:1] for side in box]
    return part


def _painter(colours: dict[str, str], folder: str | None) -> Callable[[str], str]:
    style = " ".join(filled("marks.css", folder, colour=colours).split())
    swaps = {literal: colours[name] for name, literal in theme.LIGHT.items()}

    def paint(svg: str) -> str:
        opening, _, body = svg.partition(">")
        body = re.sub(r'(?<==")#[0-9a-f]{6}' + _IN_TAG, lambda match: swaps.get(match[0], match[0]), body)
        return f'{opening} font-family="{_FAMILIES}"><style><![CDATA[{style}]]></style>{body}'

    return paint
