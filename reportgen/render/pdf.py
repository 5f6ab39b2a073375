"""A typeset document. The report reaches Typst as JSON and never as source, so its text cannot become markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import typst
from msgspec.structs import replace

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Presentation
from reportgen.render import fonts, theme
from reportgen.render.document import Block, Callout, Card, Document, Folded, Section, Text
from reportgen.render.fitting import breakable, drawn_size, fitted
from reportgen.render.logo import load_logo
from reportgen.render.templating import OURS, broken_template, filled

_MOST_DETAILED_CARDS = 120
_MOST_CATALOG_CARDS = 300  # which lie in the folds of their tables
_MOST_TAGGED = 400_000  # characters of data; the tags that screen readers use make a file five times as large
_TEMPLATE_FILES = (".typ", ".png", ".jpg", ".jpeg", ".svg")


def render_pdf(document: Document, presentation: Presentation) -> bytes:
    colours, files = theme.palette(presentation.accent), _templates(presentation.templates)
    if presentation.logo:
        files["logo"] = load_logo(presentation.logo).content
    cards = sum(_cards(section.blocks) for section in document.sections)
    sections = [replace(section, blocks=fitted(_abridged(section.blocks, cards))) for section in document.sections]
    content = msgspec.to_builtins(replace(document, sections=sections, names=(), levels=()))
    loaded, families = fonts.choose_fonts("".join(_strings(content)))
    content = _prepared(content, _link_targets(document.sections), _painter(colours, families, presentation.templates))
    content["names"] = [wording.visible(wording.quoted(name)) for name in document.names]
    look = {"colours": colours, "fonts": families, "paper": presentation.paper, "logo": bool(presentation.logo)}
    inputs = {"document": msgspec.json.encode(content).decode(), "look": msgspec.json.encode(look).decode()}
    try:
        return _compiled(files, loaded, inputs)
    except typst.TypstError as error:
        if presentation.logo and '"/logo"' in error.diagnostic:
            name = Path(presentation.logo).name
            raise InputError(f"--logo: {name} is damaged ({error.message}). Save it again.") from error
        if not presentation.templates:
            raise
        place = re.search(r"([\w.-]+\.typ):(\d+)", error.diagnostic)
        raise broken_template(f"{place[1]}, line {place[2]}" if place else "a template", error.message) from error


def _compiled(files: dict[str, bytes], loaded: typst.Fonts, inputs: dict[str, str]) -> bytes:
    """Typst can read these files and no others. The report itself never touches the disk."""
    with TemporaryDirectory(prefix="reportgen-") as root:
        Path(root, "reportgen").mkdir()
        for name, content in files.items():
            Path(root, name).write_bytes(content)
        tagged = len(inputs["document"]) < _MOST_TAGGED
        return typst.compile(f"{root}/main.typ", root=root, font_paths=loaded, sys_inputs=inputs, pdf_tags=tagged)


def _templates(folder: str | None) -> dict[str, bytes]:
    """Ours stay within reach of the user's as `reportgen/NAME`."""
    files = {prefix + path.name: path.read_bytes() for path in OURS.glob("*.typ") for prefix in ("", "reportgen/")}
    for path in sorted(Path(folder).iterdir()) if folder else ():
        if path.suffix.lower() not in _TEMPLATE_FILES:
            continue
        try:
            files[path.name] = content = path.read_bytes()
            if path.suffix == ".typ" and '"@preview/' in content.decode():
                raise broken_template(path.name, "it imports a Typst package, which would have to be downloaded")
        except (OSError, UnicodeError) as error:
            raise broken_template(path.name, getattr(error, "strerror", "it is not saved as UTF-8")) from error
    return files


def _cards(blocks: Sequence[Block]) -> int:
    return sum(_cards(block.blocks) if isinstance(block, Folded) else isinstance(block, Card) for block in blocks)


def _abridged(blocks: Sequence[Block], cards: int) -> Sequence[Block]:
    """Hundreds of cards in full would bury the reader, and Typst takes about 4 MB for each page."""
    if cards <= _MOST_DETAILED_CARDS:
        return blocks
    kept: list[Block] = []
    for block in blocks:
        match block:
            case Card():
                kept.append(replace(block, below=[part for part in block.below if not isinstance(part, Folded)]))
            case Folded() if cards > _MOST_CATALOG_CARDS and _cards(block.blocks):
                kept.append(_left_out(_MOST_CATALOG_CARDS, "their cards"))
            case Folded():
                kept.append(replace(block, blocks=_abridged(block.blocks, cards)))
            case _:
                kept.append(block)
    had_detail = any(isinstance(part, Folded) for block in blocks if isinstance(block, Card) for part in block.below)
    return [_left_out(_MOST_DETAILED_CARDS, "the full statistics"), *kept] if had_detail else kept


def _left_out(most: int, what: str) -> Text:
    return Text(f"With over {most} variables in all, {what} are left to the HTML and JSON reports.", "note")


def _link_targets(sections: Sequence[Section]) -> set[str]:
    parts = (part for section in sections for part in (section, *section.blocks))
    return {part.id for part in parts if isinstance(part, Section | Card | Callout)}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value if value.isprintable() else wording.visible(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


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
    if value.get("svg"):
        part |= {"svg": paint(value["svg"]), "size": drawn_size(value["svg"])}
    return part


def _painter(colours: dict[str, str], families: list[str], folder: str | None) -> Callable[[str], str]:
    style = " ".join(filled("marks.css", folder, colour=colours).split())
    font = escape(",".join(f"'{family}'" for family in families))

    def paint(svg: str) -> str:
        opening, _, body = svg.partition(">")
        opening = opening.partition(" data-tips='")[0]  # paper has no pointer
        return f'{opening} font-family="{font}"><style><![CDATA[{style}]]></style>{body}'

    return paint
