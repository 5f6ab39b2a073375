"""What leaves the scan for the later stages. On the way, what may not be shown is swapped or rounded."""

from collections.abc import Callable, Iterable

import polars as pl
from msgspec import Struct

from reportgen.meaning.positions import OFF_THE_GRID
from reportgen.scan.runner import Result

LABEL = "label"  # the column of --label, which the user asked to see
WRITTEN = " written"  # after a key: the cell before it was parsed
ORDER = " order"  # after a private column's key: the place of each value among all
EXACT = " exact"  # after a blurred column's key: stand-ins for its values as they were


def stand_ins(values: pl.Series) -> pl.Series:
    """Equal where the values are, in any table, and missing where they are."""
    hashes = values.hash()
    return hashes.scatter(values.is_null().arg_true(), None) if values.has_nulls() else hashes


def placeholders(labels: Iterable[str]) -> dict[str, str]:
    """Each withheld label stays a level of its own, so that counts and associations remain true."""
    return {label: f"(withheld {number})" for number, label in enumerate(labels, 1)}


def blurred(positions: pl.Series, width: float) -> pl.Series:
    """The centre of each position's cell. Small whole numbers stay, as 0 and -999 often stand for no position."""
    centres = (((positions / width).round(6).floor() + 0.5) * width).round(2)
    is_code = (positions == positions.floor()) & (positions.abs() < OFF_THE_GRID)
    return positions.zip_with(is_code.fill_null(True), centres)


class Guard(Struct, frozen=True):
    private: tuple[str, ...]  # keys
    label: str | None
    ordered: dict[str, pl.Series]  # the sorted values of the private columns whose order is studied
    withheld: dict[str, dict[str, str]]  # by key: labels and their placeholders
    coordinates: dict[str, float]  # by key: the width of their cells

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        present = set(rows.columns)
        changed = [stand_ins(rows[key]) for key in self.private if key in present]
        changed += [rows[key].replace(self.withheld[key]) for key in self.withheld.keys() & present]
        for key in present.intersection(self.coordinates):
            changed += [blurred(rows[key], self.coordinates[key]), stand_ins(rows[key]).alias(key + EXACT)]
        if self.label in present:
            changed.append(rows[self.label].alias(LABEL))
        for key in self.ordered.keys() & present:
            places = self.ordered[key].search_sorted(rows[key]).scatter(rows[key].is_null().arg_true(), None)
            changed.append(places.alias(key + ORDER))
        return rows.with_columns(sorted(changed, key=lambda cells: cells.name)) if changed else rows

    def before(self, step: Callable[[pl.DataFrame], Result], rows: pl.DataFrame) -> Result:
        return step(self(rows))
