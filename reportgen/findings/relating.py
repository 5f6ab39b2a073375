"""What the rules about relationships share: a few thousand rows to try ideas on, and ways to pick the best."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.table import Table
from reportgen.analyse.timeline import timeline
from reportgen.findings.remembered import once_per_table
from reportgen.findings.suspects import screened

Result = TypeVar("Result")
Item = TypeVar("Item", bound=Hashable)


def once(function: Callable[[Table], Result]) -> Callable[[Table], Result]:
    """Run once for each table. Undefined arithmetic quietly gives NaN, which passes no threshold."""
    return once_per_table(np.errstate(all="ignore")(function))


time_axis = once(timeline)


@once
def picked(table: Table) -> np.ndarray:
    """Positions in the sample, shuffled so that the first few are a sample too."""
    size = int(np.clip(300_000 // len(table.columns), 1_000, 5_000))
    if size < table.rows:
        table.journal.limit(f"Formulas, curves and slopes within groups are looked for in {size:,} random rows.")
    return np.random.default_rng(table.options.seed).permutation(len(table.sample))[:size]


def usual(table: Table, column: Column, rows: np.ndarray) -> np.ndarray:
    """A number in these rows of the sample, with NaN for the codes, errors and extremes that can mislead a fit."""
    stats, sound, values = table.stats(column), screened(table)[column].rest, table.sample.numbers(column)[rows]
    reach = 3 * (stats.q3 - stats.q1)
    low, high = max(min(stats.q1 - reach, stats.p5), sound.low), min(max(stats.q3 + reach, stats.p95), sound.high)
    # Zero often means that there is no such thing, which is another matter than having little of it.
    if stats.min == 0 and column.distinct > 30 and column.weights[0] > 4 * column.weights[1:6].max():
        low = max(low, column.values[1])
    if low <= stats.min and stats.max <= high:
        return values
    return np.where((low <= values) & (values <= high), values, np.nan)


@once
def commonest_shares(table: Table) -> dict[Column, float]:
    """For each number and category: the share of its rows that hold its commonest value."""
    columns = (*table.numeric, *table.categorical)
    return {column: int(column.counts["count"].to_numpy().max()) / column.count for column in columns}


def standardised(values: np.ndarray) -> np.ndarray:
    """Along the last axis: mean 0 and variance 1, with 0 where a value is missing or all are the same."""
    present = np.isfinite(values)
    gaps = not present.all()
    filled = np.where(present, values, 0) if gaps else values
    largest = np.maximum(filled.max(axis=-1, keepdims=True, initial=0), -filled.min(axis=-1, keepdims=True, initial=0))
    filled = filled / np.ldexp(1.0, np.frexp(largest)[1] - 1)  # exact, and squares can then neither overflow nor vanish
    count = np.maximum(present.sum(axis=-1, keepdims=True) if gaps else values.shape[-1], 1)
    for _ in range(2):  # the second pass removes what rounding left of a large mean
        filled -= filled.sum(axis=-1, keepdims=True) / count
        if gaps:
            filled *= present
    spread = np.sqrt(np.vecdot(filled, filled)[..., None] / count)
    filled /= np.where(spread > 0, spread, np.inf)
    return filled


def strongest(scores: np.ndarray, most: int) -> list[tuple[int, ...]]:
    """The positions of the highest positive scores. Rounding keeps the order the same for any split into batches."""
    positive = scores > 0
    order = np.argsort(-scores[positive].astype(float).round(9), kind="stable")[:most]
    return [tuple(position) for position in np.argwhere(positive)[order].tolist()]


def connected(links: Iterable[Sequence[Item]]) -> list[list[Item]]:
    """Merge the links that share an item."""
    group_of: dict[Item, list[Item]] = {}
    for link in links:
        group = group_of.setdefault(link[0], [link[0]])
        for item in link[1:]:
            if (other := group_of.get(item, [item])) is not group:
                group += other
                group_of.update(dict.fromkeys(other, group))
    return list({id(group): group for group in group_of.values()}.values())


def together(groups: Iterable[Sequence[Column]], columns: Sequence[Column]) -> np.ndarray:
    """For each two of `columns`: whether they are the same or share a group."""
    position = {column: place for place, column in enumerate(columns)}
    shared = np.eye(len(columns), dtype=bool)
    for group in groups:
        places = np.array([position[column] for column in group if column in position], int)
        shared[places[:, None], places] = True
    return shared


def in_two(items: list[Result]) -> list[list[Result]]:
    """The first gets a finding of its own, and all the others share one."""
    return [part for part in (items[:1], items[1:]) if part]


def stated(r: float) -> str:
    """A correlation, with enough decimals not to look perfect."""
    decimals = next((decimals for decimals in (2, 3, 4) if round(abs(r), decimals) < 1), None)
    return f"r = {wording.fixed(r, decimals)}" if decimals else "r above 0.9999" if r > 0 else "r below −0.9999"


def distinct_names(groups: Iterable[Iterable[Column]]) -> list[str]:
    return list(dict.fromkeys(column.name for group in groups for column in group))
