"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import wording
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.sources import limits
from reportgen.sources.choosing import choose
from reportgen.sources.contents import Contents
from reportgen.sources.files import File
from reportgen.sources.kinds import NUMBER, kind
from reportgen.sources.sheets import from_sheet
from reportgen.sources.signatures import COMPOUND, ZIP
from reportgen.sources.source import Source

if TYPE_CHECKING:
    from reportgen.sources.sheet_xml import SheetFacts

_JUDGED_ROWS = 200
_RECENT_YEARS = range(1950, 2051)

Merges = dict[int, list[tuple[int, int]]]  # by first row: the column and the last row


def read(file: File, options: Options) -> Source:
    import python_calamine as calamine

    path = file.on_disk()
    facts, copy = _inspect(path, options) if file.start.startswith(ZIP) else ({}, None)
    book = _opened(path, copy)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    hidden = {sheet.name for sheet in sheets if sheet.visible != calamine.SheetVisibleEnum.Visible}
    largest: dict[str, Any] = {}
    most = -1.0

    def is_merged(name: str) -> bool:
        """Asking calamine would have it parse each sheet a second time."""
        return facts[name].merged_down if name in facts else file.start.startswith(COMPOUND)

    def load(name: str) -> Any:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=is_merged(name))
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
    merges = _merges(sheet) if is_merged(name) else {}
    counted_once: set[tuple[int, int]] = set()
    rows = _unmerged(sheet.iter_rows(), merges, counted_once) if merges else sheet.iter_rows()
    top = sheet.start[0]
    source = from_sheet(file.name, islice(rows, top, None), options, first_row=top + 1)
    source.notes[:0] = notes
    if counted_once:
        numbers = wording.plural(len(counted_once), "number")
        source.notes.append(f"Merged down several rows, but counted only in the first: {numbers}.")
    source.notes += facts[name].notes() if name in facts else []
    return source


def contents(file: File) -> Contents:
    import python_calamine as calamine

    with _opened(file.on_disk()) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    hidden = len(sheets) - len(visible)
    return Contents(visible, notes=[f"Left out: {wording.plural(hidden, 'hidden sheet')}."] if hidden else [])


def _opened(path: Path, copy: BytesIO | None = None) -> Any:
    import zipfile

    import python_calamine as calamine

    from reportgen.sources.sheet_xml import compacted

    try:
        with copy or path.open("rb") as stream:
            return calamine.CalamineWorkbook.from_filelike(stream)
    except calamine.PasswordError:
        raise InputError("It is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError:
        if not zipfile.is_zipfile(path):
            raise
        # Some report generators write two different times for a member, which zipfile accepts and calamine does not.
        with zipfile.ZipFile(path) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
            return calamine.CalamineWorkbook.from_filelike(compacted(archive, [], 0))


def _inspect(path: Path, options: Options) -> tuple[dict[str, "SheetFacts"], BytesIO | None]:
    """Facts about each sheet, and a copy to read instead if a stray cell would make calamine take gigabytes."""
    import zipfile

    from reportgen.sources.sheet_xml import compacted, sheet_facts, sheet_members

    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
        members = sheet_members(archive)
        if options.sheet is not None and options.sheet in members:
            members = {options.sheet: members[options.sheet]}
        facts = {name: sheet_facts(archive, member) for name, member in members.items()}
        sparse = [member for name, member in members.items() if facts[name].sparse]
        return facts, compacted(archive, sparse, options.header_row or 0) if sparse else None


def _filled_cells(sheet: Any) -> float:
    top = sheet.to_python(nrows=_JUDGED_ROWS) if sheet.height else []
    return sum(len(row) - row.count("") for row in top) * sheet.height / max(len(top), 1)


def _merges(sheet: Any) -> Merges:
    left = sheet.start[1]
    merges: Merges = {}
    for (row, column), (last_row, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width:
            merges.setdefault(row, []).append((column - left, last_row))
    return merges


def _unmerged(rows: Iterator[list[Any]], merges: Merges, counted_once: set[tuple[int, int]]) -> Iterator[list[Any]]:
    """A label that is merged down several rows belongs to each of them. An amount belongs to them together."""
    reaching: list[tuple[int, int, Any]] = []
    for number, cells in enumerate(rows):
        reaching = [span for span in reaching if span[1] >= number]
        for column, _, value in reaching if cells.count("") < len(cells) else ():
            cells[column] = value
        for column, last_row in merges.get(number, ()):
            if _is_amount(cells, column):
                counted_once.add((number, column))
            else:
                reaching.append((column, last_row, cells[column]))
        yield cells


def _is_amount(cells: list[Any], column: int) -> bool:
    """A whole number is a label if it starts its row, as an order's number does, or if it is a year."""
    cell = cells[column]
    if isinstance(cell, str):
        return kind(cell) == NUMBER and not cell.strip().isdigit()
    if type(cell) not in (int, float):
        return False
    starts_row = cells[:column].count("") == column
    return not (cell % 1 == 0 and (starts_row or int(cell) in _RECENT_YEARS))
