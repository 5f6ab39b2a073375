"""What exports put around a value, and which is no part of it."""

import polars as pl
from msgspec import Struct

from reportgen.parse.spellings import FEW

_UNSEEN = "\x00\u200b\ufeff"
_WRAPPED = f'^="|^[{_UNSEEN}]|[{_UNSEEN}]$'
_COMBINING = "[\u0300-\u036f\u1161-\u11c2\u3099\u309a]"


class Wrapping(Struct, frozen=True):
    """Spaces are always stripped. The rest costs time, so it is done only where a column needs it."""

    wrapped: bool = False  # in invisible characters, or in the ="007" that stops Excel from dropping zeros
    decomposed: bool = False  # the same label occurs with é as one character and as two

    def strip(self, cell: pl.Expr) -> pl.Expr:
        if self.wrapped:
            cell = cell.str.strip_chars(_UNSEEN).str.replace(r'^="([^"]*)"$', "$1")
        return (cell.str.normalize("NFC") if self.decomposed else cell).str.strip_chars()


def find_wrapping(cells: pl.Series) -> Wrapping:
    if len(cells) <= FEW:
        joined = "\n".join(cells.to_list())
        if joined.isascii() and "\x00" not in joined and '="' not in joined:
            return Wrapping()
    odd = cells.filter(cells.str.contains(f"{_WRAPPED}|{_COMBINING}"))
    if odd.is_empty():
        return Wrapping()
    decomposed = odd.str.contains(_COMBINING).any() and cells.str.normalize("NFC").n_unique() < len(cells)
    return Wrapping(odd.str.contains(_WRAPPED).any(), decomposed)
