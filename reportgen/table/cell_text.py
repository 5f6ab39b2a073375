"""Cells whose text looks wrong. This reads private values too, so it gives out marks, never a value.

A mark is a hash of a guarded cell: equal where the source's cells are, and of one type for every column.
"""

import re

import numpy as np
import polars as pl

from reportgen.table.caching import once_per_table
from reportgen.table.column import Column
from reportgen.table.table import Table

COMMONER = 10  # times the rows of its misspelling
PATTERN_HOLDS = 0.95  # of the rows
RARE_FORM, MOST_IN_RARE_FORM = 0.01, 20  # a share of the rows, and rows; a commoner form is a convention

_MOST_COMMON, _MOST_RARE = 500, 2_000  # labels that are compared
_WORD = r"\pL{3}"
_SHORTEST_WORD, _LONGEST = 5, 500  # characters; shorter words often differ by one
_WORTH_READING = 0.25  # of the rare labels could be slips
_LETTERS_PER_SLIP = 10
# As in "Ward 12", "Grade B", "TypeC" and the initials "NTNC".
_TELLING_PARTS = re.compile(r"\d+|(?<![^\W\d_])[^\W\d_]{1,2}(?![^\W\d_])|(?<=[a-z])[A-Z]\b|\b[B-DF-HJ-NP-TV-XZ]+\b")
_GLANCE = 200  # distinct cells that show whether the others are worth reading
_FEWEST_CODES, _MOST_FORMS, _USUAL_FORM = 20, 3, 0.05
_LONGEST_CODE = 40


def marks(column: Column) -> pl.Expr:
    """A missing cell has one too."""
    return pl.col(column.exact_key).hash()


def among(marked: pl.Expr, wanted: np.ndarray) -> pl.Expr:
    return marked.is_in(pl.lit(wanted.tolist(), pl.List(pl.UInt64)))


def _marks_of(table: Table, column: Column, values: pl.Series) -> np.ndarray:
    return table._guard(values.to_frame(column.key)).select(marks(column)).to_series().to_numpy()


@once_per_table
def _indexes(table: Table) -> dict[Column, tuple[np.ndarray, np.ndarray]]:
    """A column's marks in order, and the place of each among its values."""
    return {}


def _unmarked(table: Table, column: Column, wanted: np.ndarray) -> pl.Series:
    """The values themselves. Null for those that a column with too many to count has not kept."""
    values, indexes = column._counts["value"], _indexes(table)
    if column not in indexes:
        indexes[column] = np.unique(_marks_of(table, column, values), return_index=True)
    known, places = indexes[column]
    at = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    found, unknown = values.gather(places[at]), np.flatnonzero(known[at] != wanted)
    return found.scatter(unknown, None) if len(unknown) else found


def are_slips(table: Table, column: Column, written: np.ndarray, meant: np.ndarray) -> np.ndarray:
    """For each pair of marks: whether one text could be the other, mistyped. At least half of it is the same."""
    if column.dtype != pl.String or not len(written):
        return np.zeros(len(written), bool)
    from rapidfuzz.distance import OSA

    texts = _unmarked(table, column, np.concatenate([written, meant])).str.head(_LONGEST).to_list()
    pairs = zip(texts[: len(written)], texts[len(written) :], strict=True)
    return np.array([OSA.normalized_distance(first, second) <= 0.5 for first, second in pairs])


def misspelt(table: Table, column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The marks of rare labels that nearly equal a common one, and the marks of those."""
    written, meant = _misspellings(column._counts) if column.dtype == pl.String and column.distinct > 1 else ([], [])
    if not written:
        return np.empty(0, np.uint64), np.empty(0, np.uint64)
    return _marks_of(table, column, pl.Series(written)), _marks_of(table, column, pl.Series(meant))


def _misspellings(counts: pl.DataFrame) -> tuple[list[str], list[str]]:
    """Real labels can be near each other too, so these count only where most labels that rare are near misses."""
    sizes = counts["count"].to_numpy()
    is_common, is_rare = sizes >= COMMONER * sizes.min(), sizes <= sizes.max() // COMMONER
    if sizes[is_common].sum() < sizes.sum() / 2 or not is_rare.any():
        return [], []
    rare = counts.filter(is_rare).sort("count", "value").head(_MOST_RARE)
    if rare["value"].str.contains(_WORD).sum() <= rare.height * _WORTH_READING:
        return [], []
    is_word = pl.col("value").str.contains(_WORD) & pl.col("value").str.len_chars().is_between(_SHORTEST_WORD, _LONGEST)
    common = counts.filter(is_common).filter(is_word).sort("count", "value", descending=True).head(_MOST_COMMON)
    if common.is_empty():
        return [], []
    glance = _glance(rare)
    if glance.height < rare.height and np.mean(_nearest(glance, common) >= 0) < _WORTH_READING:
        return [], []
    nearest, rows = _nearest(rare, common), rare["count"].to_numpy()
    is_slip, as_rare = nearest >= 0, np.searchsorted(rows, rows, "right")
    chosen = np.flatnonzero(is_slip & (np.cumsum(is_slip)[as_rare - 1] >= as_rare / 2))
    return rare["value"].gather(chosen).to_list(), common["value"].gather(nearest[chosen]).to_list()


def _glance(counts: pl.DataFrame) -> pl.DataFrame:
    """A frame's own gather_every starts the streaming engine, which takes ten times as long."""
    return counts[np.arange(0, counts.height, counts.height // _GLANCE + 1)]


def _nearest(rare: pl.DataFrame, common: pl.DataFrame) -> np.ndarray:
    """For each rare label, the place of the common one that it misspells, or -1."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    odd, usual = rare["value"].to_list(), common["value"].to_list()
    allowed = np.maximum(common["value"].str.len_chars().to_numpy() // _LETTERS_PER_SLIP, 1)
    edits = cdist(odd, usual, scorer=OSA.distance, score_cutoff=int(allowed.max()), dtype=np.int32)
    is_near = (edits <= allowed) & (common["count"].to_numpy() >= COMMONER * rare["count"].to_numpy()[:, None])
    nearest = np.where(is_near.any(axis=1), np.where(is_near, edits, allowed.max() + 1).argmin(axis=1), -1)
    for at in np.flatnonzero(nearest >= 0):
        if _TELLING_PARTS.findall(odd[at]) != _TELLING_PARTS.findall(usual[nearest[at]]):
            nearest[at] = -1
    return nearest


def misshapen(table: Table, column: Column, thorough: bool) -> np.ndarray:
    """The marks of the few codes that break the pattern of the others. `thorough` may cost a further pass."""
    counts = column._counts
    if column.dtype != pl.String or column.type == "ordinal" or counts.height < _FEWEST_CODES:
        return np.empty(0, np.uint64)
    glance = _glance(counts)
    for keep_letters in (True, False):
        if pattern := _usual_forms(glance, keep_letters):
            break
    else:
        return np.empty(0, np.uint64)
    if thorough and column.distinct_error:
        cells = table._scan.fold(lambda rows: _unlike(rows[column.key], pattern), pl.Series.append, {column.key})
        odd = cells.alias("value").value_counts()
    else:
        odd = counts.filter(~pl.col("value").str.contains(pattern))
    if odd["count"].sum() > (1 - PATTERN_HOLDS) * column.count:
        return np.empty(0, np.uint64)
    rows_in_form = pl.col("count").sum().over(_form(keep_letters))
    odd = odd.filter(rows_in_form <= min(RARE_FORM * column.count, MOST_IN_RARE_FORM))
    return _marks_of(table, column, odd["value"])


def _unlike(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.filter(~cells.str.contains(pattern))


def _form(keep_letters: bool) -> pl.Expr:
    """A run of digits becomes 9, and a run of letters may become a."""
    form = pl.col("value").str.head(_LONGEST_CODE + 1).str.replace_all(r"\d+", "9")
    return form if keep_letters else form.str.replace_all(r"\pL+", "a")


def _usual_forms(counts: pl.DataFrame, keep_letters: bool) -> str | None:
    """A pattern for the few forms that nearly all cells have. Text without digits is words, which have no form."""
    is_code = pl.col("value").str.contains(r"\d") & (pl.col("value").str.len_chars() <= _LONGEST_CODE)
    rows = int(counts["count"].sum())
    if counts.filter(is_code)["count"].sum() < rows / 2:
        return None
    forms = counts.group_by(_form(keep_letters)).sum().filter(pl.col("count") >= _USUAL_FORM * rows)
    if forms.height > _MOST_FORMS or forms["count"].sum() < PATTERN_HOLDS * rows:
        return None
    patterns = [pl.escape_regex(form).replace("9", r"\d+") for form in sorted(forms["value"])]
    pattern = "|".join(patterns if keep_letters else [each.replace("a", r"\pL+") for each in patterns])
    return f"^(?:{pattern})$"
