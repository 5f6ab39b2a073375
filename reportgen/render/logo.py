"""The user's logo, made safe to embed."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from reportgen.errors import InputError

_MOST_BYTES = 5_000_000
_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg"}
_SVG = "{http://www.w3.org/2000/svg}"
_OUTSIDE_STYLE = re.compile(r"""@import[^;]*;?|url\(\s*(?!["']?\s*(#|data:))[^)]*\)""", re.IGNORECASE)


@dataclass(frozen=True)
class Logo:
    content: bytes
    kind: str  # the subtype of its media type

    @property
    def address(self) -> str:
        return f"data:image/{self.kind};base64,{base64.b64encode(self.content).decode()}"


def load_logo(path: str) -> Logo:
    name = Path(path).name
    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"--logo: cannot read {name}: {error.strerror}. Check the path.") from error
    if len(content) > _MOST_BYTES:
        raise InputError(f"--logo: {name} is over {_MOST_BYTES // 1_000_000} MB. Save a smaller copy.")
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            return Logo(content, kind)
    try:
        root = ElementTree.fromstring(content)
        if root.tag == f"{_SVG}svg":
            _disarm(root)
            return Logo(ElementTree.tostring(root), "svg+xml")
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError):
        pass
    raise InputError(f"--logo: {name} is not a PNG, JPEG or SVG image. Save it as one of these.")


def _disarm(element: ElementTree.Element) -> None:
    """Keep the drawing. Drop scripts, animation, embedded HTML and whatever refers to another file."""
    active = tuple(_SVG + name for name in ("script", "foreignObject", "set", "animate"))
    element[:] = [child for child in element if child.tag.startswith(_SVG) and not child.tag.startswith(active)]
    element.attrib = {
        name: _OUTSIDE_STYLE.sub("", value)
        for name, value in element.attrib.items()
        if not name.lower().startswith("on") and (not name.endswith("href") or value.startswith(("#", "data:image/")))
    }
    if element.tag == f"{_SVG}style":
        element.text = _OUTSIDE_STYLE.sub("", element.text or "")
    for child in element:
        _disarm(child)
