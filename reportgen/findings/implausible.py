"""Values that are probably errors: cut off by a gap, impossible, swapped with another column, or infinite."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen import wording
from reportgen.analyse.column import Column
from reportgen.analyse.pair_charts import scatter
from reportgen.analyse.pairs import names_of
from reportgen.analyse.table import Table
from reportgen.findings.cut_off import cut_off
from reportgen.findings.rules import rule
from reportgen.findings.suspects import Screened, screened
from reportgen.findings.telling import (
    agree,
    itemised,
    marked_histogram,
    named_beyond,
    naming,
    rows_in,
    span,
    spelled,
)
from reportgen.findings.values import Values
from reportgen.report.findings import Finding
from reportgen.wording import quoted

KIND = "implausible_values"

_DISTORTING = 1.5  # times the standard deviation without the errors
# What spreadsheets, databases and clocks write when they have no date.
_DEFAULT_DATES = np.array(
    ["0001-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01",
     "1969-12-31", "1970-01-01", "2099-12-31", "2100-01-01", "2999-12-31", "9999-01-01", "9999-09-09", "9999-12-31"],
    "M8[D]",
).astype(float)  # fmt: skip


@rule
def values_cut_off(table: Table) -> Iterator[Finding]:
    suspects = [one for one in screened(table).values() if one.errors and not one.swapped_with]
    if not suspects:
        return
    suspects.sort(key=lambda one: -_inflation(one))
    first, column = suspects[0], suspects[0].column
    labels = _labels(table, suspects)
    yield Finding(
        kind=KIND,
        severity="high" if _inflation(first) >= _DISTORTING else "medium",
        columns=[one.column.name for one in suspects],
        message=f"{itemised(suspects, _clause)}.{naming(labels)}",
        why="Values so far from all others are usually typing errors, other units or a different kind of case. "
        + _effect(first),
        advice="Check these rows at the source, then correct them or make them missing. " + _unit_hint(first),
        evidence=_evidence(suspects, labels),
        chart=marked_histogram(column, first.errors, f"{quoted(column.name)}, with the suspect values marked"),
        consequence=0.75 + 0.2 * (1 - 1 / max(_inflation(first), 1)),
    )


@rule
def swapped_values(table: Table) -> Iterator[Finding]:
    columns = screened(table)
    pairs = [(one, columns[one.swapped_with]) for one in columns.values() if one.swapped_with]
    for one, other in pairs:
        if (_inflation(one), one.column.key) > (_inflation(other), other.column.key):  # each pair comes twice
            labels, rows = _labels(table, [one]), sum(part.rows for part in one.errors)
            yield Finding(
                kind=KIND,
                severity="high" if _inflation(one) >= 1.2 else "medium",
                columns=[one.column.name, other.column.name],
                message=f"{quoted(one.column.name)} and {quoted(other.column.name)} seem to be swapped in "
                f"{wording.plural(rows, 'row')}: {quoted(one.column.name)} is {span(one.column, one.errors[0])} "
                f"there, against {span(one.column, one.rest)} elsewhere, and each value would fit the other column."
                + naming(labels),
                why=f"A row that far out can decide a correlation or a fitted line alone. {_effect(one)}",
                advice="Check the source, and swap the two values back.",
                evidence={"swapped": True, **_evidence([one, other], labels)},
                chart=scatter(table.sample, one.column, other.column),
                consequence=0.95,
            )


@rule
def dates_cut_off(table: Table) -> Iterator[Finding]:
    defaults, errors = [], []
    for column in table.columns.values():
        if column.is_date:
            every = Values(column.values, column.weights)
            one = Screened(column=column, every=every, rest=every)
            if codes := one.set_aside(*_default_dates(every)):
                defaults.append(Screened(column=column, every=every, rest=one.rest, errors=codes))
            # A log that starts with a few early days is not in error, so the gap must also be long in itself.
            parts = one.set_aside(*cut_off(one.rest))
            one.errors = [part for part in parts if max(one.rest.low - part.low, part.high - one.rest.high) > 3e7]
            errors += [one] if one.errors else []
    if defaults:
        yield Finding(
            kind="disguised_missing",
            severity="medium",
            columns=[one.column.name for one in defaults],
            message=f"{itemised(defaults, _clause)}. Software writes such a date when it has none.",
            why="It was kept, so it sets the range of dates, and any age or duration worked out from it is wrong.",
            advice=f"Pass --missing={spelled(defaults[0].column, defaults[0].errors[0].low)[:10]}, and empty those "
            "cells at the source.",
            evidence={"counted_as_missing": False, **_evidence(defaults, [])},
            consequence=0.75,
        )
    if errors:
        labels = _labels(table, errors)
        yield Finding(
            kind=KIND,
            severity="medium",
            columns=[one.column.name for one in errors],
            message=f"{itemised(errors, _clause)}.{naming(labels)}",
            why="A date so far from all others usually has a mistyped year, and it stretches every time axis.",
            advice="Check these rows at the source, then correct them or make them missing.",
            evidence=_evidence(errors, labels),
            consequence=0.7,
        )


@rule
def infinite_values(table: Table) -> Iterator[Finding]:
    rows = {column: table.stats(column).infinities for column in table.numeric}
    if columns := sorted((column for column in rows if rows[column]), key=lambda column: -rows[column]):
        yield Finding(
            kind=KIND,
            severity="medium",
            columns=names_of(columns),
            message=f"There are infinite values in {rows_in(rows, table.rows)}.",
            why="The statistics here leave them out. In most other tools one infinity ruins a mean or stops a model.",
            advice="Look for a division by zero or the log of zero, and decide what those rows should hold.",
            evidence={"infinities": {column.name: rows[column] for column in columns}},
            consequence=0.7,
        )


def _default_dates(every: Values) -> tuple[int, int]:
    """Whether the first and the last date are defaults, years away from the next."""
    if len(every) < 4:
        return 0, 0
    days = every.values[[0, 1, -2, -1]] // 86_400
    apart = max(3 * 365, 5 * float(np.median(np.diff(every.values[:100]))) / 86_400)
    first, last = (days[at] in _DEFAULT_DATES and abs(days[at] - days[by]) > apart for at, by in ((0, 1), (3, 2)))
    return int(first), int(last)


def _clause(one: Screened) -> str:
    column = one.column
    count = wording.plural(sum(part.rows for part in one.errors), "suspect value")
    parts = ", and ".join(span(column, part) for part in one.errors)
    return f"{quoted(column.name)} has {count} ({parts}), while the rest run from {span(column, one.rest)}"


def _with_errors(one: Screened) -> Values:
    parts = sorted([one.rest, *one.errors], key=lambda part: part.low)
    parts = [part.condensed(20_000) for part in parts]
    return Values(np.concatenate([part.values for part in parts]), np.concatenate([part.counts for part in parts]))


def _inflation(one: Screened) -> float:
    return min(_with_errors(one).std / one.rest.std, 1e9) if one.rest.std > 0 else 1.0


def _effect(one: Screened) -> str:
    both, name = _with_errors(one), quoted(one.column.name)
    if _inflation(one) < 1.05:
        return "They are too few to move the averages."
    rows = sum(part.rows for part in one.errors)
    return (
        f"Without {agree(rows, 'it', 'them')}, the standard deviation of {name} falls from {wording.number(both.std)} "
        f"to {wording.number(one.rest.std)}."
    )


def _unit_hint(one: Screened) -> str:
    part, (low, high), [median] = one.errors[0], one.rest.at(0.01, 0.99), one.rest.at(0.5)
    if part.low > 0 and low > 0 and high < 10 * low:  # in a wider range some power of ten always fits
        power = round(math.log10(median) - math.log10(part.at(0.5)[0]))
        if 0 < abs(power) < 10 and one.rest.low <= part.low * 10**power and part.high * 10**power <= one.rest.high:
            verb = "multiplied" if power > 0 else "divided"
            suspect = f"In {quoted(one.column.name)}, {span(one.column, part)}"
            return f"{suspect} would fit if {verb} by {10 ** abs(power):,}."
    return "If they are real, report results with and without them."


def _labels(table: Table, suspects: list[Screened]) -> list[str]:
    ranges: list[tuple[Column, float, float]] = []
    for one in suspects:
        low = one.rest.low if one.errors[0].low < one.rest.low else -math.inf
        high = one.rest.high if one.errors[-1].high > one.rest.high else math.inf
        ranges.append((one.column, low, high))
    return named_beyond(table, ranges)


def _evidence(suspects: list[Screened], labels: list[str]) -> dict[str, object]:
    def ends(column: Column, values: Values) -> list[float] | list[str]:
        both = [values.low, values.high]
        return [spelled(column, end) for end in both] if column.is_date else both

    columns = {
        one.column.name: {
            "rows": sum(part.rows for part in one.errors),
            "suspect": [ends(one.column, part) for part in one.errors],
            "others": ends(one.column, one.rest),
        }
        for one in suspects
    }
    return {"columns": columns, "labels": labels}
