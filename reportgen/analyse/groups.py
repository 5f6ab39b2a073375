"""Summaries for each group of --by."""

import numpy as np

from reportgen import wording
from reportgen.errors import InputError
from reportgen.meaning.telling_labels import FEW_ROWS
from reportgen.report.profile import MISSING, Group, Groups
from reportgen.scan.sampling import WEIGHT
from reportgen.stats.moments import PowerSums
from reportgen.stats.summaries import box_plot, shape
from reportgen.stats.weights import fine_counts
from reportgen.table.column import Column
from reportgen.table.table import Table

_MOST_GROUPS = 24
_MOST_COLUMNS = 30
_MOST_LEVELS = 8


def groups(table: Table, name: str) -> Groups:
    by = table.columns[name]
    if by.type == "continuous" and by.distinct > _MOST_GROUPS:
        raise InputError(
            f"--by: {name!r} has {by.distinct:,} different numbers. Group by bands of it, such as "
            f"--derive 'band=floor(\"{name}\" / 10) * 10' --by band."
        )
    rows = table.stored or table.sample
    weights = rows.frame[WEIGHT].to_numpy() if table.stored and table.options.weight else np.ones(len(rows), np.int64)
    sizes = by.levels["count"].to_numpy()
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]).tolist()
    labels = {
        code: f"Group {place + 1}" if by.private else wording.label(by.levels["value"][code])
        for place, code in enumerate(largest)
    }
    numeric, categorical = ([c for c in columns if c is not by] for columns in (table.numeric, table.categorical))
    notes = [f"The names of the groups are hidden, as {wording.quoted(name)} is private."] if by.private else []
    if by.distinct > len(largest):
        notes.append(f"These are the {len(largest)} largest of {by.distinct:,} groups.")
    if max(len(numeric), len(categorical)) > _MOST_COLUMNS:
        notes.append(f"The first {_MOST_COLUMNS} variables of each kind are shown; choose others with --columns.")
    if not rows.complete:
        notes.append(f"Sizes are exact; the other figures come from the sample of {len(rows):,} rows.")
    if table.sampling_weight:
        notes.append("Means, medians, boxes and shares are weighted; rows are respondents.")
    # Floats that differ only by rounding are spelt alike, and are one group.
    alike = {label: [code for code in largest if labels[code] == label] for label in labels.values()}
    members = [(label, int(sizes[codes].sum()), np.isin(rows.codes(by), codes)) for label, codes in alike.items()]
    members += [(MISSING, by.missing, rows.missing(by))] if by.missing else []
    if any(size < by.fewest_rows for _, size, _ in members):
        notes.append(f"A group of under {by.fewest_rows} rows shows only its size.")
    if any(by.fewest_rows <= size < FEW_ROWS for _, size, _ in members):
        notes.append(f"A group of under {FEW_ROWS} rows has no box plot or median.")
    summaries = []
    for label, size, inside in members:
        group, chosen = Group(value=label, rows=size), np.flatnonzero(inside)
        if weights[chosen].sum() >= by.fewest_rows:
            sampling = rows.weights[chosen] if table.sampling_weight else None
            for column in numeric[:_MOST_COLUMNS]:
                _add_numbers(group, column, rows.numbers(column)[chosen], weights[chosen], sampling)
            for column in categorical[:_MOST_COLUMNS]:
                _add_levels(group, column, rows.codes(column)[chosen], weights[chosen], sampling)
        if table.sampling_weight:
            group.weighted_share = float(rows.weights[chosen].sum() / rows.weights.sum())
        summaries.append(group)
    return Groups(by=name, groups=summaries, note=" ".join(notes))


def _add_numbers(
    group: Group, column: Column, values: np.ndarray, weights: np.ndarray, sampling: np.ndarray | None
) -> None:
    finite = np.isfinite(values)
    if weights[finite].sum() >= column.fewest_rows and (sampling is None or sampling[finite].any()):
        distinct, positions = np.unique(values[finite], return_inverse=True)
        counts = np.bincount(positions, weights[finite]).astype(np.int64)
        weighted = counts if sampling is None else fine_counts(np.bincount(positions, sampling[finite]))
        group.means[column.name] = shape(PowerSums.of(distinct, weighted))[0]
        if counts.sum() >= FEW_ROWS:
            group.boxes[column.name] = box_plot(distinct, weighted)[0]


def _add_levels(
    group: Group, column: Column, codes: np.ndarray, weights: np.ndarray, sampling: np.ndarray | None
) -> None:
    labels = column.labels(_MOST_LEVELS)
    if column.distinct > _MOST_LEVELS:
        labels.append(_unlike_any("(other)", labels))
    places = np.where(codes >= 0, np.minimum(codes, _MOST_LEVELS), len(labels))
    if column.missing:  # without these rows, a group that seldom answers would look like one that often does
        labels.append(_unlike_any(MISSING, labels))
    counts = np.bincount(places, weights, len(labels))
    group.levels[column.name] = dict(zip(labels, counts.astype(np.int64).tolist(), strict=True))
    if sampling is not None:
        sums = np.bincount(places, sampling, len(labels))
        group.weighted_levels[column.name] = dict(zip(labels, (sums / (sums.sum() or 1)).tolist(), strict=True))


def _unlike_any(name: str, labels: list[str]) -> str:
    """A real level may be spelt as one of ours is."""
    while name in labels:
        name = f"({name})"
    return name
