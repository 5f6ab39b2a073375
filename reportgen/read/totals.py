"""Rows that add up other rows, and would count everything twice."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.read.body import Body, Row
from reportgen.read.kinds import GAP, NUMBER, WORD, decimal_mark, kind

_TOTAL = (
    r"(?:(?:grand|sub|overall|zwischen|sous)[- ]?)?"
    r"(?:totals?|totaal|totale|totalt|totaux|sum|summe|summa|suma|somme|gesamt(?:summe|ergebnis)?|insgesamt)"
    r"|ergebnis|eindtotaal|i alt|yhteensä|razem|ogółem|celkem|spolu|ukupno|összesen|(?:genel )?toplam|jumlah|σύνολο"
    r"|итого|всего|общий итог|разом|المجموع|الإجمالي|tổng cộng|รวม|合计|总计|合計|総計|總計|합계|총합계"
)
_AVERAGE = r"average|avg|mean|mittelwert|moyenne|all|overall"
_OTHER = rf"{_AVERAGE}|median|min|max|minimum|maximum|count|std|sd|stdev|std\.? dev|variance"
_SUMMARY = rf"(?i)^\W*(?:(?:{_TOTAL})(?:\W.{{0,30}})?|.{{1,40}}\s(?:sub)?total\W*|(?:{_OTHER})\W*)$"
_LABEL_COLUMNS = 3
_LAST_ROWS = 8
_MOST_SUBTOTALS = 2000

Numbers = NDArray[np.float64]


def find_totals(
    frame: pl.DataFrame, body: Body, earlier: Callable[[], Iterable[pl.DataFrame]] | None
) -> tuple[list[int], int]:
    """The rows of a table's last batch that are summaries, and how many are labelled so but are kept.

    A label alone is not enough: Total is also a company, and Max a name. `earlier` reads the batches before this one,
    if there are any; subtotals are looked for only where there are none.
    """
    numeric = [at for at, found in enumerate(body.kinds) if found == NUMBER]
    if not numeric or frame.height + (earlier is not None) < 3:
        return [], 0
    offset = max(0, frame.height - _LAST_ROWS) if earlier else 0
    labelled = _labelled(frame.slice(offset), body) + offset
    labelled = _without_levels(frame, labelled)
    unlabelled = _lacks_labels(frame.row(-1), body) and frame.height - 1 not in labelled
    counted = frame.height - 2 in labelled and frame.item(-1, 0) in ("N", "n")  # anywhere else, N is a label
    candidates = [*map(int, labelled), *[frame.height - 1] * (unlabelled or counted)]
    if not candidates or len(candidates) > min(_MOST_SUBTOTALS, frame.height * 0.6):
        return [], 0

    comma = decimal_mark(cell for at in numeric for cell in body.cells[at]) == ","
    values = _numbers(frame, numeric, comma)
    data = np.ones(frame.height, bool)
    data[candidates] = False
    sums, counts = np.nansum(values[data], axis=0), np.isfinite(values[data]).sum(axis=0)
    for batch in earlier() if earlier else ():
        more = _numbers(batch, numeric, comma)
        sums, counts = sums + np.nansum(more, axis=0), counts + np.isfinite(more).sum(axis=0)
    last_data = int(np.flatnonzero(data)[-1])

    found: list[int] = []
    doubtful, previous = 0, -1
    for at in candidates:
        row, since = frame.row(at), values[previous + 1 : at]
        label = _label(row).lower()
        adds_all = _agrees(values[at], sums, counts)
        adds_group = _agrees(values[at], np.nansum(since, axis=0), np.isfinite(since).sum(axis=0))
        below, misplaced = at > last_data, bool(label) and _out_of_place(row, body)
        if found and found[-1] == at - 1 > last_data:
            summary = bool(label) or counted or adds_all  # one of a block of summaries
        elif not label:
            summary = adds_all and counts.max() > 3
        elif not re.search(_TOTAL, label):
            averages = re.search(_AVERAGE, label) and _agrees(values[at], sums / counts.clip(1), counts, slack=0)
            among_summaries = misplaced and frame.height - last_data > 2
            summary = (label in ("all", "overall") and adds_all) or (below and bool(averages or among_summaries))
        elif _is_a_level(frame, candidates, at, last_data) and not misplaced:
            summary, doubtful = False, doubtful + adds_group
        else:
            # The subtotal of a group of one proves nothing by its sum.
            summary = adds_all or adds_group or (misplaced and (below or len(since) == 1))
            doubtful += below and not summary
        if summary:
            found.append(at)
        if summary or re.search(_TOTAL, label):
            previous = at
        else:  # a record after all, such as the rating Average
            sums, counts = sums + np.nan_to_num(values[at]), counts + np.isfinite(values[at])
    return found, doubtful


def _label(row: Row) -> str:
    return next((cell.strip() for cell in row if cell and is_total(cell)), "")


def is_total(cell: str | None) -> bool:
    return bool(re.match(_SUMMARY, cell or ""))


def _labelled(frame: pl.DataFrame, body: Body) -> NDArray[np.int64]:
    """In a column of numbers, a label can only be the first cell of one of the last rows."""
    words = [at for at, found in enumerate(body.kinds) if found != NUMBER][:_LABEL_COLUMNS]
    found = set()
    for at in {0, *words}:
        start = 0 if at in words else max(0, frame.height - _LAST_ROWS)
        found |= {start + row for row in frame.to_series(at).slice(start).str.contains(_SUMMARY).arg_true()}
    return np.array(sorted(found), np.int64)


def _without_levels(frame: pl.DataFrame, labelled: NDArray[np.int64]) -> NDArray[np.int64]:
    """A table has one mean or maximum, so neighbouring rows that are all called Average are records."""
    labels = {int(at): _label(frame.row(at)).lower() for at in labelled[-_MOST_SUBTOTALS:]}
    levels = {label for at, label in labels.items() if labels.get(at + 1) == label and not re.search(_TOTAL, label)}
    return np.array([at for at in labelled if labels.get(at) not in levels], np.int64)


def _lacks_labels(row: Row, body: Body) -> bool:
    labels = [at for at, found in enumerate(body.kinds) if found not in (NUMBER, GAP) or at == 0]
    labels = [at for at in labels if at == 0 or not re.fullmatch(r"\d+:[\d:]+", row[at] or "")]  # durations add up too
    return not any((row[at] or "").strip() for at in labels) and any(_nearly_always_filled(body, at) for at in labels)


def _nearly_always_filled(body: Body, position: int) -> bool:
    return body.cells[position][""] <= 1 + 0.1 * body.rows < body.rows


def _out_of_place(row: Row, body: Body) -> bool:
    """The label sits among codes or dates, or the cells that would say what the row is about are blank."""
    label = next((at for at, cell in enumerate(row) if is_total(cell)), 0)
    others = [at for at, found in enumerate(body.kinds) if found not in (NUMBER, GAP) and at != label]
    blank = not any(kind(row[at]) for at in others) and any(_nearly_always_filled(body, at) for at in others)
    return blank or body.kinds[label] != WORD


def _is_a_level(frame: pl.DataFrame, candidates: Sequence[int], at: int, last_data: int) -> bool:
    """As in Male, Female, Total for each year: such rows are part of the table's design."""
    label = _label(frame.row(at))
    if re.search(r"(?i)sub|zwischen|sous", label):
        return False
    return any(
        other != at and min(at, other) < last_data and label == _label(frame.row(other)) for other in candidates[:20]
    )


def _agrees(row: Numbers, expected: Numbers, counts: NDArray[np.int64], slack: float = 0.002) -> bool:
    """In at least half of the row's numbers, give or take rounding; the others may be rates."""
    given = np.isfinite(row) & (row != 0)
    with np.errstate(all="ignore"):
        rounding = np.where(row == np.round(row), 0.5 * (expected != np.round(expected)), 0.051)
        close = given & (counts > 1) & (np.abs(row - expected) <= rounding + slack * np.abs(expected))
    return bool(close.any() and 2 * close.sum() >= min(given.sum(), 4))


def _numbers(frame: pl.DataFrame, positions: Sequence[int], comma: bool) -> Numbers:
    text = pl.nth(positions).str.replace(r"^\s*[(−]", "-")
    text = (
        text.str.replace_all(r"[^\d,-]", "").str.replace(",", ".") if comma else text.str.replace_all(r"[^\d.eE-]", "")
    )
    values = frame.select(text.cast(pl.Float64, strict=False)).to_numpy()
    return np.where(np.abs(values) < 1e290, values, np.nan)
