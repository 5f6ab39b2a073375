"""What each column may show. This is settled before anything is worked out from the columns."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from msgspec import structs

from reportgen.meaning.people import are_shaped, whose_name
from reportgen.meaning.personal import holds_postcodes
from reportgen.meaning.positions import cell_widths, may_locate
from reportgen.meaning.subjects import is_about_people
from reportgen.meaning.telling_labels import FEW_ROWS, telling_labels
from reportgen.options import Options
from reportgen.parse.missing import is_missing_token
from reportgen.parse.names import words
from reportgen.scan.plan import Plan
from reportgen.table.column import Column
from reportgen.table.guard import placeholders

_FEWEST_COPIED = 3  # values
_MANY_HANDLES = 0.15  # of the values
_SAMPLE = 100


def withhold(columns: Mapping[str, Column], plan: Plan, source_names: Collection[str]) -> None:
    """Derived columns come after those that they read."""
    _mark_other_names(columns, plan.options)
    personal = {name: column.typing.personal for name, column in columns.items() if column.typing.personal}
    are_people = is_about_people(source_names, personal)
    # What is named after a person's column is about that person, as owner_zip is beside owner.
    people = [words(name) for name, holds in personal.items() if holds == "people's names"]
    named = [columns[name]._counts["value"] for name, holds in personal.items() if holds == "people's names"]
    hidden_names = pl.concat([pl.Series(dtype=pl.String), *(names for names in named if names.dtype == pl.String)])
    widths = cell_widths(_possible_coordinates(columns), source_names)
    for name, column in columns.items():
        about_people = column.about_people = are_people or any(words(name)[: len(own)] == own for own in people if own)
        if name in plan.options.show:
            continue
        read = plan.derived[name].names.values() if name in plan.derived else ()
        sources = [columns[source] for source in read if source not in plan.options.show]
        if about_people and not column.typing.personal and _holds_postcodes(column, plan):
            _mark(column, "postcodes", plan.options)
        if column.private:
            _withhold_blanked(column, plan)
        if column.private or not column.count:
            continue
        if column.dtype != pl.Boolean and any(source.private or source.is_blurred for source in sources):
            column.hide("it is derived from a private column")
        elif any(_is_copied(column, columns[other]) for other in personal if other not in plan.options.show):
            column.hide("it repeats the values of a private column")
        elif column.dtype == pl.String:
            any_single = about_people or any(source.withheld for source in sources)
            column.withhold(placeholders(telling_labels(name, column._counts, any_single, hidden_names)))
        elif about_people and column.count < FEW_ROWS:
            column.hide(f"the table is about people and under {FEW_ROWS} rows have a value")
        else:
            column.cell_width = widths.get(name)


def withhold_alike(namesakes: Collection[Column], named: set[str]) -> None:
    """For tables that are compared. A label that one may name is no secret; any other has one placeholder in all."""
    texts = [column for column in namesakes if column.dtype == pl.String]
    named = named.union(*(set(column._counts["value"]) - column._placeholders.keys() for column in texts))
    shared = placeholders(sorted({label for column in texts for label in column._placeholders} - named))
    for column in texts:
        column.withhold({label: shared[label] for label in column._placeholders if label in shared})
    if widths := [column.cell_width for column in namesakes if column.cell_width]:
        for column in namesakes:
            if column.dtype == pl.Float64:
                column.cell_width = column.cell_width or min(widths)


def _mark(column: Column, holds: str, options: Options) -> None:
    column.private = True
    column.typing = replace(column.typing, personal=holds)
    if column.type not in ("constant", "text") and column.name not in options.type:
        column.typing = replace(column.typing, type="identifier", reason=f"it holds {holds}")


def _mark_other_names(columns: Mapping[str, Column], options: Options) -> None:
    """Where Att_First or "Signer 1" holds names, so does Att_Last or "Signer 2", however unfamiliar they are."""
    whose = {whose_name(name) for name, column in columns.items() if column.typing.personal == "people's names"}
    for name, column in columns.items() if whose else ():
        if column.dtype == pl.String and not column.typing.personal and name not in options.show:
            values = column._counts["value"]
            if whose_name(name) in whose and are_shaped(values.gather_every(len(values) // _SAMPLE + 1).to_list()):
                _mark(column, "people's names", options)


def _is_copied(column: Column, private: Column) -> bool:
    """Most values of each are among the other's, or many are its names run together. Digits overlap by chance."""
    fewest, most = sorted((column.distinct, private.distinct))
    if not column.dtype == private.dtype == pl.String or fewest < _FEWEST_COPIED or most > 2 * fewest:
        return False
    values = column._counts["value"]
    hidden = private._counts["value"]
    if 2 * (values.is_in(hidden.implode()) & values.str.contains(r"\p{L}")).sum() > most:
        return True
    if private.typing.personal != "people's names":
        return False
    full_names = _letters(hidden.filter(hidden.str.contains(r"\p{L}{2} \p{L}")))
    return _letters(values).is_in(full_names.implode()).sum() >= max(_FEWEST_COPIED, _MANY_HANDLES * len(values))


def _letters(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\P{L}+", "")


def _withhold_blanked(column: Column, plan: Plan) -> None:
    """A real value may be given as --missing, such as the address of a test account."""
    if plan.options.missing:
        own = placeholders(cell for cell in column.cells.blanked if not is_missing_token(cell, Options()))
        blanked = {own.get(cell, cell): rows for cell, rows in column.cells.blanked.items()}
        column.cells = structs.replace(column.cells, blanked=blanked)
        column._left_out = frozenset(map(str.strip, own))


def _holds_postcodes(column: Column, plan: Plan) -> bool:
    is_measure = plan.options.type.get(column.name) in ("continuous", "discrete")
    return not is_measure and holds_postcodes(column.name, column._counts["value"])


def _possible_coordinates(columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
    numbers = {name: c._counts["value"] for name, c in columns.items() if c.dtype == pl.Float64 and may_locate(name)}
    return {
        name: values.filter(values.is_finite()).to_numpy()
        for name, values in numbers.items()
        if values.is_finite().any()
    }
