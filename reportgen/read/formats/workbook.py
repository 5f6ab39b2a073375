"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.read import limits
from reportgen.read.choosing import choose
from reportgen.read.files import File
from reportgen.read.formats import Format
from reportgen.read.sheets import from_sheet
from reportgen.read.source import Source

_COMPOUND, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
_ZIPPED_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
_FIRST_MEMBERS = (b"[Content_Types].xml", b"_rels/", b"xl/", b"docProps/", b"mimetype", b"META-INF/manifest")
_JUDGED_ROWS = 200
_BLOCK_BYTES = 1 << 20
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]+)\d+:\1\d')


def is_workbook(file: File) -> bool:
    if file.start.startswith(_ZIP):
        return file.suffix in _ZIPPED_SUFFIXES or file.start[30:].startswith(_FIRST_MEMBERS)
    return file.start.startswith(_COMPOUND)


def read(file: File, options: Options) -> Source:
    import python_calamine as calamine

    path = file.on_disk()
    merged = _check_archive(path) if file.start.startswith(_ZIP) else True
    try:
        with path.open("rb") as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
    except calamine.PasswordError:
        raise InputError("It is protected by a password. Save a copy without one.") from None
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    hidden = {sheet.name for sheet in sheets if sheet.visible != calamine.SheetVisibleEnum.Visible}
    largest: dict[str, Any] = {}
    most = -1.0

    def load(name: str) -> Any:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=merged)
        except calamine.CalamineError as error:
            if "limit" not in str(error):
                raise
            raise InputError(
                f"The sheet {name!r} spans more than 100 million cells, which is the limit. "
                "Delete stray cells far from the table, or save it as CSV."
            ) from None

    def size(name: str) -> float:
        """Keeps the largest sheet so far, so that none is parsed twice."""
        nonlocal largest, most
        sheet = load(name)
        cells = _filled_cells(sheet)
        cells = cells / (cells + 1) if name in hidden else cells  # below any visible sheet that has values
        if cells > most:
            largest, most = {name: sheet}, cells
        return cells

    with book:
        name, notes = choose([sheet.name for sheet in sheets], size, options.sheet, "--sheet", "sheet")
        sheet = largest[name] if largest else load(name)
    if not sheet.height:
        raise InputError(f"The sheet {name!r} is empty: there is no data. Choose another with --sheet.")
    source = from_sheet(file.name, _rows(sheet, merged), options)
    source.notes[:0] = notes
    return source


def _check_archive(path: Path) -> bool:
    """Whether any cells are merged down. Asking calamine would have it parse each sheet a second time."""
    import zipfile

    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.check_unpacked(sum(member.file_size for member in members), path.stat().st_size)
        merged = False
        for member in members:
            if member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml"):
                with archive.open(member) as stream:
                    while not merged and (block := stream.read(_BLOCK_BYTES)):
                        merged = b"mergeCell " in block and bool(_MERGED_DOWN.search(block))
        return merged


def _filled_cells(sheet: Any) -> float:
    top = sheet.to_python(nrows=_JUDGED_ROWS) if sheet.height else []
    return sum(len(row) - row.count("") for row in top) * sheet.height / max(len(top), 1)


def _rows(sheet: Any, merged: bool) -> Iterator[list[Any]]:
    top, left = sheet.start
    spans: dict[int, list[tuple[int, int]]] = {}
    for (row, column), (last_row, last_column) in (sheet.merged_cell_ranges or ()) if merged else ():
        if column == last_column and 0 <= column - left < sheet.width:
            spans.setdefault(row, []).append((column - left, last_row))
    return islice(_unmerged(sheet.iter_rows(), spans) if spans else sheet.iter_rows(), top, None)


def _unmerged(rows: Iterator[list[Any]], spans: dict[int, list[tuple[int, int]]]) -> Iterator[list[Any]]:
    """A label that is merged down several rows belongs to each of them, but is stored only in the first."""
    reaching: list[tuple[int, int, Any]] = []
    for number, cells in enumerate(rows):
        reaching = [span for span in reaching if span[1] >= number]
        for column, _, value in reaching if cells.count("") < len(cells) else ():
            cells[column] = value
        reaching += [(column, last_row, cells[column]) for column, last_row in spans.get(number, ())]
        yield cells


FORMAT = Format("a workbook", (*_ZIPPED_SUFFIXES, ".xls"), read, is_workbook, picked_by=("sheet",))
