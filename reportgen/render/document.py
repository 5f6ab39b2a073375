"""A report as sections of blocks. Sections say what appears; each format's templates decide the look.

Every string is plain text, to be escaped by the format, except `svg` and `narrow`, which are finished markup.
Users' templates know these kinds of block, so a new look is a new field, and the block must read well without it.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from reportgen.options import Severity

Keys = dict[str, str | float]  # what a page can search, filter and sort by


class Span(Struct):
    text: str
    style: str = ""  # "strong", "em" or none


class Cell(Struct):
    text: str
    link: str = ""  # the id of a section, card or callout
    bar: float | None = None  # a share to draw as a bar beside the text
    svg: str = ""  # a small chart, drawn instead of the text
    lead: str = ""  # a few words in bold before the text
    spans: Sequence[Span] = ()  # the text again, with its emphasis


class _Block(Struct, tag=True, tag_field="block"):
    pass


class Text(_Block):
    text: str
    tone: Literal["plain", "lead", "note", "warning", "sound", "caution", "unsafe"] = "plain"  # the last are verdicts
    lead: str = ""  # a few words in bold before the text
    spans: Sequence[Span] = ()  # the text again, with its emphasis


class Term(_Block):
    """A term of art, explained where it first appears."""

    name: str
    meaning: str


class Heading(_Block):
    text: str


class Bullets(_Block):
    items: Sequence[str | Cell]
    title: str = ""
    first: int | None = None  # the number of the first item, where they are numbered


class Links(_Block):
    label: str
    items: Sequence[Cell]


class Facts(_Block):
    items: Sequence[tuple[str, str]]  # label, value
    prominent: bool = False


class Table(_Block):
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]  # the first cell names its row
    title: str = ""
    text_columns: int = 1  # columns after these hold numbers, and are aligned right
    keys: Sequence[Keys] = ()  # for each row

    @property
    def bar_columns(self) -> set[int]:
        cells = (entry for row in self.rows for entry in enumerate(row))
        return {column for column, cell in cells if isinstance(cell, Cell) and cell.bar is not None}


class Figure(_Block):
    svg: str
    title: str
    note: str = ""
    wide: bool = False  # needs the page's full width
    narrow: str = ""  # the SVG of a wide figure, drawn again for a phone


class Gallery(_Block):
    """Side by side, as far as they fit."""

    blocks: Sequence["Block"]
    beside: bool = False  # the last stands beside all the others
    triangle: bool = False  # after a legend come small figures, in rows of one, two, three and so on


class Folded(_Block):
    """Detail that a page shows on request."""

    title: str
    blocks: Sequence["Block"]
    on_paper: bool = True


class Callout(_Block):
    """A finding."""

    id: str
    severity: Severity
    kind: str
    message: str
    why: str
    advice: str
    links: Sequence[Cell] = ()
    figure: Figure | None = None
    rank: int = 1
    terms: Sequence[Term] = ()
    headline: str = ""
    folded: bool = False  # a page shows only its headline until asked


class Card(_Block):
    """One variable."""

    id: str
    title: str
    tag: str
    left: Sequence["Block"]
    right: Sequence["Block"]
    below: Sequence["Block"] = ()
    keys: Keys = {}


Block = Text | Term | Heading | Bullets | Links | Facts | Table | Figure | Gallery | Folded | Callout | Card


class Section(Struct):
    id: str
    title: str
    blocks: Sequence[Block]
    searchable: bool = False  # its cards and keyed rows can be searched, filtered and sorted


class Document(Struct):
    title: str
    subtitle: str
    author: str
    sections: Sequence[Section]  # the first stands alone for a reader in a hurry
    names: Sequence[str] = ()  # of the columns, which are set apart from other quoted text
    levels: Sequence[str] = ()  # the long ones, whose whole a page shows on request
    one_page: bool = False
