"""Turn matplotlib's SVG file into a small element that can share a page with others."""

import re
import zlib
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reportgen import wording

_REFERENCE = re.compile(r"#(\w+)")
_LONG_NUMBER = re.compile(r"-?\d+\.\d{2,}")
_NO_LENGTH = re.compile(r"M([-\d.]+ [-\d.]+)L\1(?=M|$)")


def inline_svg(document: str, label: str) -> str:
    """Colours become plain attributes, which a page's style sheet can match and overrule."""
    document = "\n".join(map(wording.visible, document.split("\n")))
    root = ElementTree.fromstring(document[document.index("<svg") :])
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.attrib.items()}
    # Two figures share this prefix only if they are the same figure.
    prefix = f"f{zlib.crc32((label + document).encode(errors='replace')):x}-"
    targets = (
        found
        for element in root.iter()
        for name in ("href", "clip-path")
        for found in _REFERENCE.findall(element.get(name, ""))
    )
    ids = {name: f"{prefix}{number}" for number, name in enumerate(dict.fromkeys(targets))}
    _, _, width, height = (f"{float(size):.0f}" for size in root.attrib["viewBox"].split())
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "figure", "viewBox": f"0 0 {width} {height}"})
    svg.attrib |= {"width": width, "height": height, "role": "img", "aria-label": wording.visible(label)}
    svg.attrib |= {"font-size": "11", "stroke-linejoin": "round"}
    svg.extend(_children(root, ids))
    return ElementTree.tostring(svg, "unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _children(parent: Element, ids: dict[str, str]) -> list[Element]:
    kept: list[Element] = []
    for element in parent:
        if element.tag in ("style", "metadata"):
            continue
        element[:], element.attrib = _children(element, ids), _attributes(element, ids)
        element.tail, element.text = None, element.text if element.tag in ("text", "tspan") else None
        if element.tag == "g" and not element.attrib:
            kept += element
        elif len(element) or element.tag not in ("g", "defs"):
            kept.append(element)
    return kept


def _attributes(element: Element, ids: dict[str, str]) -> dict[str, str]:
    attributes = dict(element.attrib)
    for declaration in filter(None, attributes.pop("style", "").split("; ")):
        name, _, value = declaration.partition(": ")
        if name == "font":  # how older releases write the weight and size
            attributes |= {"font-weight": "700"} if value.startswith("700") else {}
            name, value = "font-size", re.findall(r"[\d.]+px", value)[0]
        if name != "font-family" and (name, value) != ("font-size", "11px"):
            attributes[name] = value
    if (name := attributes.pop("id", "")) in ids:
        attributes["id"] = ids[name]
    if attributes.get("transform", "").startswith("rotate(-0 "):
        del attributes["transform"]
    for name, value in attributes.items():
        if name in ("href", "clip-path"):
            attributes[name] = _REFERENCE.sub(lambda match: "#" + ids[match[1]], value)
        elif name in ("d", "x", "y", "width", "height", "transform"):
            attributes[name] = _LONG_NUMBER.sub(lambda match: f"{round(float(match[0]), 1):g}", value)
    if "d" in attributes:
        attributes["d"] = _NO_LENGTH.sub(r"M\1h.01", re.sub(r"\s*([A-Za-z])\s*", r"\1", attributes["d"]).strip())
    return attributes
