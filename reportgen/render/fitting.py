"""Fit blocks to the width of a sheet of paper, which cannot scroll. Widths are in ems of a table's text."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reportgen import wording
from reportgen.render.document import (
    Block,
    Bullets,
    Card,
    Cell,
    Facts,
    Figure,
    Folded,
    Gallery,
    Links,
    Table,
    Term,
    Text,
)
from reportgen.render.fonts import width

BREAK = "\x1f"  # where a long word may be broken; `wording.visible` keeps it out of the user's text

# These follow the sizes in blocks.typ.
_PAGE = 61.0
_PAGE_HEIGHT = 84.0  # of Letter, the shorter paper
_CHART_PIXEL = 0.66 / 8
_CARD_SIDES = (20.0, 38.0)
_FINE_PRINT = 8 / 7
_GUTTER = 2.0
_PADDING = 1.0
_SPARK = 8.0
_BAR = 4.0
_LONGEST_BAR = 18.0

_LONGEST_WORD = 12.0
_LONG_WORD = re.compile(r"\S{9,}")
_SHORT_TABLE = 25.0
_FEWEST_FLOWED_ROWS = 5
_MOST_FLOWED_ROWS = 120


class Sheet(Struct, tag=True, tag_field="block"):
    """A table or a list of facts that fits its place."""

    title: str
    headers: Sequence[str]  # none for facts
    rows: Sequence[Sequence[str | Cell]]
    text_columns: int
    widths: list[float]
    bar_columns: list[int]
    track: float  # how much of each such column is kept for the bar


class Row(Struct, tag=True, tag_field="block"):
    """Stacks of blocks, side by side at equal widths."""

    columns: list[list[Any]]


class Together(Struct, tag=True, tag_field="block"):
    """Blocks that stay on one page."""

    blocks: list[Any]


def fitted(blocks: Sequence[Block], room: float = _PAGE, *, flowed: bool = False) -> list[Any]:
    """Where `flowed`, a long narrow list runs in several columns."""
    result: list[Any] = []
    for block in blocks:
        match block:
            case Facts(prominent=False):
                result += _sheets(Table((), block.items), room, flowed)
            case Table():
                result += _sheets(block, room, flowed)
            case Gallery(beside=True) if len(block.blocks) > 1:
                sides = (block.blocks[:-1], block.blocks[-1:])
                result.append(Row([fitted(side, (room - _GUTTER) / 2) for side in sides]))
            case Gallery(triangle=True):
                legend, *panels = block.blocks
                side = math.isqrt(2 * len(panels))
                rows = [[[panels.pop(0)] if x <= y else [] for x in range(max(side, 3))] for y in range(side)]
                result += [Together([legend, *map(Row, rows[:2])]), *map(Row, rows[2:])]
            case Gallery() if flowed:
                facts = [item for part in block.blocks if isinstance(part, Facts) for item in part.items]
                others = [part for part in block.blocks if not isinstance(part, Facts | Figure)]
                result += fitted([Facts(facts), *others] if facts else others, room, flowed=True)
                result += _paired([part for part in block.blocks if isinstance(part, Figure)], room)
            case Gallery():
                result += _paired(block.blocks, room)
            case Folded(on_paper=False):
                pass
            case Folded():
                result.append(replace(block, blocks=fitted(block.blocks, room * _FINE_PRINT, flowed=True)))
            case Card():
                left, right = map(fitted, (block.left, block.right), _CARD_SIDES)
                card = replace(block, left=left, right=right, below=fitted(block.below), keys={})
                result.append(Together([card]) if _height([card], room) < _PAGE_HEIGHT else card)
            case Figure():
                result.append(Together([replace(block, narrow="")]))
            case Term() if result and isinstance(result[-1], Together):
                result[-1].blocks.append(block)
            case _:
                result.append(block)
    return result


def breakable(text: str) -> str:
    """Typst lets a word that is wider than its line run over the edge."""
    return _LONG_WORD.sub(lambda match: _broken(match[0]), wording.visible(text))


def _broken(word: str) -> str:
    if width(word) <= _LONGEST_WORD:
        return word
    pieces = []
    for part in re.split(r"(?<=[_./])(?=[^\W\d_])", word):
        pieces.append("")
        for letter in part:
            joins = unicodedata.category(letter)[0] in "MC" or not letter.isalnum()
            if width(part) > _LONGEST_WORD and width(pieces[-1]) > (8 if joins else 2):
                pieces.append("")
            pieces[-1] += letter
    return BREAK.join(pieces)


def _paired(blocks: Sequence[Block], room: float) -> Iterator[Any]:
    half = (room - _GUTTER) / 2
    waiting: list[Block] = []
    for block in blocks:
        if is_narrow := _fits(block, half):
            waiting.append(block)
        if len(waiting) == 2:
            yield Row([fitted([part], half) for part in waiting])
            waiting = []
        elif not is_narrow:
            yield from fitted([*waiting, block], room)
            waiting = []
    yield from fitted(waiting, room)


def _fits(block: Block, room: float) -> bool:
    if room < 2 * (_LONGEST_WORD + _PADDING):
        return False
    if isinstance(block, Table):
        least, natural = _needs(block)
        return sum(least) <= room and sum(natural) <= 2 * room and _height(fitted([block], room), room) < 45
    return not (isinstance(block, Figure) and block.wide)


def _sheets(table: Table, room: float, flowed: bool) -> Iterator[Sheet | Row | Together]:
    if not table.rows:
        return
    least, natural = _needs(table)
    pieces = min(4, int((room + _GUTTER) // (sum(natural) + _GUTTER)))
    if flowed and pieces > 1 and len(table.rows) <= _MOST_FLOWED_ROWS:
        length = max(math.ceil(len(table.rows) / pieces), _FEWEST_FLOWED_ROWS)
        whole = _sheet(table, range(len(least)), least, natural, (room + _GUTTER) / pieces - _GUTTER)
        parts = [table.rows[piece * length : (piece + 1) * length] for piece in range(pieces)]
        yield from [replace(whole, rows=(), headers=())] if table.title else []
        yield Row([[replace(whole, rows=rows, title="")] if rows else [] for rows in parts])
        return
    for number, columns in enumerate(_column_groups(least, room)):
        title = f"{table.title or 'The same rows'}, continued" if number else table.title
        sheet = _sheet(replace(table, title=title), columns, least, natural, room)
        yield Together([sheet]) if _height([sheet], room) < _SHORT_TABLE else sheet


def _column_groups(least: list[float], room: float) -> list[list[int]]:
    """A table that is too wide is cut into several, and each repeats the first column."""
    groups = [[0]]
    for column in range(1, len(least)):
        if len(groups[-1]) > 1 and sum(least[taken] for taken in groups[-1]) + least[column] > room:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _sheet(table: Table, columns: Sequence[int], least: list[float], natural: list[float], room: float) -> Sheet:
    narrowest, widest = (sum(widths[column] for column in columns) for widths in (least, natural))
    share = min(max(room - narrowest, 0) / max(widest - narrowest, 1e-9), 1)
    bars, spare = table.bar_columns.intersection(columns), max(room - widest, 0)
    longer = min(0.6 * spare / len(bars), _LONGEST_BAR - _BAR) if bars else 0
    spare = (spare - longer * len(bars)) / len(columns)
    return Sheet(
        title=table.title,
        headers=[table.headers[column] for column in columns] if table.headers else (),
        rows=[[row[column] for column in columns] for row in table.rows],
        text_columns=sum(column < table.text_columns for column in columns),
        widths=[
            least[column] + share * (natural[column] - least[column]) + spare + longer * (column in bars)
            for column in columns
        ],
        bar_columns=[place for place, column in enumerate(columns) if column in bars],
        track=_BAR + longer,
    )


def _needs(table: Table) -> tuple[list[float], list[float]]:
    """For each column, the width of its longest word and of its longest cell."""
    least, natural, bars = [], [], table.bar_columns
    for column, cells in enumerate(zip(*table.rows, strict=True)):
        texts = {wording.visible(cell if isinstance(cell, str) else cell.text) for cell in cells}
        header = wording.visible(table.headers[column]) if table.headers else ""
        longest = max(map(width, texts))
        word = min(max(map(width, " ".join([header, *texts]).split(" "))), _LONGEST_WORD)
        if column >= table.text_columns:  # "0.96 ± 0.02" stays on one line
            word = max(word, min(longest, _LONGEST_WORD))
        if any(isinstance(cell, Cell) and cell.svg for cell in cells):
            word = longest = max(word, _SPARK)
        padding = _PADDING if 0 < column < len(table.rows[0]) - 1 else _PADDING / 2
        padding += _BAR * (column in bars)
        least.append(word + padding)
        natural.append(max(word, min(longest, 40), min(width(header), _LONGEST_WORD)) + padding)
    return least, natural


def _height(blocks: Sequence[Any], room: float) -> float:
    """A generous estimate, so that Typst measures only the doubtful cards: measuring all triples its time."""
    height = 0.0
    for block in blocks:
        match block:
            case Sheet():
                rows = [block.headers, *block.rows]
                height += 1 + _text_height(block.title, room) * bool(block.title)
                height += sum(0.35 + max(map(_text_height, row, block.widths)) for row in rows if row)
            case Row():
                height += 1 + max(_height(column, room / len(block.columns)) for column in block.columns)
            case Together() | Folded():
                height += _height(block.blocks, room) / (_FINE_PRINT if isinstance(block, Folded) else 1)
            case Card():
                height += 5 + max(map(_height, (block.left, block.right), _CARD_SIDES)) + _height(block.below, room)
            case Figure():
                height += drawn_size(block.svg)[1] * _CHART_PIXEL + 3 + _text_height(block.title + block.note, room)
            case Bullets():
                height += 1 + sum(0.2 + _text_height(item, room - 2) for item in block.items)
            case Links():
                height += 1 + _text_height(" · ".join(item.text for item in block.items), room - 5)
            case _:
                height += 1 + (_text_height(block.text, room * 0.85) if isinstance(block, Text) else 2)
    return height


def drawn_size(svg: str) -> tuple[float, float]:
    *_, across, down = svg.partition('viewBox="')[2].partition('"')[0].split()
    return float(across), float(down)


def _text_height(text: str | Cell, room: float) -> float:
    needed = width(wording.visible(text if isinstance(text, str) else text.text))
    return 1.15 * (1 if needed <= room - _PADDING / 3 else math.ceil(1.3 * needed / room))
