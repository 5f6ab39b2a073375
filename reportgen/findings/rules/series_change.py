"""The main measure of a panel, compared with itself within each series, whatever their units and dates."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import polars as pl

from reportgen.facts.headlines import is_amount
from reportgen.facts.history import TIME, history
from reportgen.facts.subjects import entity_names, subjects
from reportgen.findings.evidence import Evidence, Words
from reportgen.findings.over_time import OverTime
from reportgen.findings.phrases import short_name
from reportgen.findings.registry import rule
from reportgen.structure.grain import grain
from reportgen.structure.pooling import mixtures
from reportgen.table.column import Column, names_of
from reportgen.table.table import Table
from reportgen.wording import label, names, number, percent, quoted

_FEWEST_SERIES, _FEWEST_TIMES = 5, 3
_MOST = 2 / 3  # of the series go one way
_CHANGE = 1.05  # times, in the typical series
_STEADY = 0.4  # the rank correlation of the typical series with time
_TURNED = 0.7  # of its peak, at the end of a series that rose and fell again
_END = 0.2  # of a series' times


class SeriesChange(Evidence, kw_only=True):
    kind = "trend"
    raised_when = (
        f"In a panel, a positive level or rate moves steadily the same way in {percent(_MOST)} of the series, "
        f"typically by {percent(_CHANGE - 1)} or more from the first fifth of each to its last."
    )
    yields_to = ("running_total",)

    measure: Column
    time: list[Column]
    indicator: str
    of: list[str]  # the columns that tell the series apart
    series: int
    agreeing: int
    typical: float  # the median ratio of a series' end to its start
    extremes: dict[str, float]  # the series with the lowest and the highest ratio, where they may be named

    def covers(self, other: Evidence) -> bool:
        """A pooled mean also moves as series come and go."""
        return isinstance(other, OverTime) and other.measure is self.measure

    def words(self, items: Sequence[Self]) -> Words:
        verb = "rises" if self.typical > 1 else "falls"
        share = f"in {self.agreeing:,} of {self.series:,} series"
        message = (
            f"{quoted(self.indicator or self.measure.name)} {verb} over time {share}, one for each {names(self.of)}. "
            f"From its first fifth to its last, the typical one changes by {_spelled(self.typical)}."
        )
        if self.extremes:
            ends = " to ".join(f"{_spelled(ratio)} for {quoted(name)}" for name, ratio in self.extremes.items())
            message += f" They run from {ends}."
        return Words(
            headline=f"{short_name(self.indicator or self.measure)} {verb} over time {share}, typically by "
            f"{_spelled(self.typical).lstrip('+−')}",
            message=message,
            why="An average over all times mixes unlike periods, and one over all series moves as they come and go.",
            advice="Compare each series with itself, and different series at the same time.",
        )


def _spelled(ratio: float) -> str:
    return f"a factor of {number(ratio, 2)}" if ratio >= 3 else f"{'+' if ratio > 1 else ''}{percent(ratio - 1)}"


@rule(SeriesChange)
def change_within_series(table: Table) -> Iterator[SeriesChange]:
    """Amounts are followed by their total instead, unless some rows are totals."""
    past, key = history(table), grain(table)
    if not past or not key or past.design != "panel" or not past.source.complete:
        return
    subject = next((subject for subject in subjects(table) if not (subject.event or subject.unit)), None)
    measure = subject.column if subject else next((mixture.number for mixture in mixtures(table)), None)
    if not measure or measure.values[0] < 0:
        return
    if measure in table.measures and is_amount(table, measure) and not past.has_total_rows:
        return
    parts = [c for c in key.columns if c not in past.line.columns and not (subject and c.name == subject.indicators_in)]
    rows = past.frame.filter(measure.expr.is_finite(), subject.among if subject else True)
    place = (pl.col(TIME).rank() - 1) / (pl.len() - 1)
    last = measure.expr.filter(place >= 1 - _END).median()
    ratio = last / measure.expr.filter(place <= _END).median()
    named = next((column for column in entity_names(table) if column.is_categorical), None) if len(parts) == 1 else None
    changes = (
        rows.group_by([column.key for column in parts] or pl.lit(0))
        .agg(
            pl.len(),
            ratio=ratio,
            of_peak=last / measure.expr.max(),
            steady=pl.corr(pl.col(TIME).rank(), measure.expr.rank()).fill_nan(0),
            name=(named.expr if named else pl.lit("")).first(),
        )
        .filter(pl.col("len") >= _FEWEST_TIMES, pl.col("ratio").is_finite(), pl.col("ratio") > 0)
        .sort("ratio", "name")
        .collect()
    )
    if changes.height < _FEWEST_SERIES:
        return
    ratios = changes["ratio"].to_numpy()
    typical = float(np.median(ratios))
    agreeing = int((np.sign(ratios - 1) == np.sign(typical - 1)).sum())
    is_steady = np.median(changes["steady"].to_numpy()) * np.sign(typical - 1) >= _STEADY
    has_turned = typical > 1 and np.median(changes["of_peak"].to_numpy()) < _TURNED
    if is_steady and not has_turned and agreeing >= _MOST * len(ratios) and max(typical, 1 / typical) >= _CHANGE:
        ends = changes[[0, -1]].select("name", "ratio").rows() if named and not measure.about_people else []
        yield SeriesChange(
            measure=measure,
            time=past.line.columns,
            indicator=subject.indicator if subject else "",
            of=names_of(parts),
            series=len(ratios),
            agreeing=agreeing,
            typical=typical,
            extremes={label(name): change for name, change in ends},
            severity="medium",
            consequence=0.65,
        )
