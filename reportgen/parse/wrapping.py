"""What exports put around a value, and which is no part of it."""

import polars as pl
from msgspec import Struct

from reportgen.parse.spellings import FEW

_UNSEEN = "\x00\u200b\u200e\u200f\u202a\u202b\u202c\ufeff"
_WRAPPED = f'^="|^[{_UNSEEN}]|[{_UNSEEN}]$'
_LOOKALIKE = "[\u00a0\u202f\u0300-\u036f\u1161-\u11c2\u3099\u309a]"  # no-break spaces and combining marks


class Wrapping(Struct, frozen=True):
    """Spaces are always stripped. The rest costs time, so it is done only where a column needs it."""

    wrapped: bool = False  # in invisible characters, or in the ="007" that stops Excel from dropping zeros
    lookalikes: bool = False  # one label occurs with both kinds of space, or with é as one character and as two

    def strip(self, cell: pl.Expr) -> pl.Expr:
        if self.wrapped:
            cell = cell.str.strip_chars(_UNSEEN).str.replace(r'^="([^"]*)"$', "$1")
        return (_as_it_looks(cell) if self.lookalikes else cell).str.strip_chars()


def find_wrapping(cells: pl.Series) -> Wrapping:
    if len(cells) <= FEW:
        joined = "\n".join(cells.to_list())
        if joined.isascii() and "\x00" not in joined and '="' not in joined:
            return Wrapping()
    # Most cells are plain ASCII, which their lengths show in a fraction of the pattern's time.
    odd = cells.filter((cells.str.len_chars() < cells.str.len_bytes()) | cells.str.contains("[\x00=]"))
    odd = odd.filter(odd.str.contains(f"{_WRAPPED}|{_LOOKALIKE}"))
    if odd.is_empty():
        return Wrapping()
    merged = cells.to_frame().select(_as_it_looks(pl.first()).n_unique()).item() < len(cells)
    return Wrapping(odd.str.contains(_WRAPPED).any(), merged)


def _as_it_looks(cell: pl.Expr) -> pl.Expr:
    return cell.str.normalize("NFC").str.replace_many(["\u00a0", "\u202f"], [" ", " "])
