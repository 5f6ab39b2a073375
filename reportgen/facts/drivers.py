"""The categories and numbers along which a table's subject differs most, each beyond the stronger ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.facts.driver_candidates import MANY_LEVELS, candidate_categories, candidate_numbers, known_ties
from reportgen.facts.headlines import (
    event_of,
)
from reportgen.facts.subjects import Subject, entity_names
from reportgen.facts.trial_rows import independent_rows
from reportgen.stats.bands import band_codes, quantile_cuts
from reportgen.stats.groups import variance_explained, within
from reportgen.stats.linear import residuals, standardised
from reportgen.stats.pvalues import convincing
from reportgen.stats.ranks import ranks
from reportgen.stats.selection import strongest
from reportgen.structure.entities import is_panel
from reportgen.structure.periods import HOURS
from reportgen.structure.timeline import timeline
from reportgen.table.column import Column
from reportgen.table.table import Table

NOTABLE, NOTABLE_EVENT = 0.02, 0.01  # of the variation in ranks; a rare event can triple and no more be explained
SMALLEST_GROUP = 10  # rows; the extremes of smaller groups are mostly chance
_MOSTLY = 0.5  # of the variation lies between a panel's entities or an event's groups, which needs no test
_ALWAYS = 0.98
_BANDS = 5
_STRETCHES, _ROWS_PER_STRETCH = 12, 50
_OWN = 0.15  # of what a grouping explains alone must be left after the stronger ones
_RESTATES, _EQUALS = 0.8, 0.95  # of an event: from these, a likely alias, and any grouping, is only another name for it
_CLOSE = 0.7  # a rank correlation
_MOST_TOLD, _MOST_CONFIRMED = 3, 10


class Factor(NamedTuple):
    column: Column
    cuts: np.ndarray | None  # between the bands of a number
    explained: float


def drivers(table: Table, subject: Subject) -> list[Factor]:
    """The strongest first. Categories are chosen before numbers, which would hide the categories behind them."""
    sample = table.sample
    if subject.event:
        values = np.where(sample.missing(subject.column), np.nan, sample.matching(subject.event.happens))
    else:
        values = sample.numbers(subject.column)
    rows = np.flatnonzero(np.isfinite(values) & sample.matching(subject.among))
    if len(rows) < 2 * SMALLEST_GROUP:
        return []
    scores, known = ranks(values[rows]), known_ties(table, subject.column)
    search = _Search(table, subject, rows, scores)
    categories = {column: _common(sample.codes(column)[rows]) for column in candidate_categories(table, subject, known)}
    cuts = {c: quantile_cuts(sample.numbers(c)[rows], _BANDS) for c in candidate_numbers(table, subject, known)}
    bands = {column: _common(band_codes(sample.numbers(column)[rows], cuts[column])) for column in cuts}
    left = _beyond_time(table, rows, scores)
    found = [Factor(column, None, share) for column, share in search.among(categories, left)]
    for column in (driver.column for driver in found if driver.column.distinct <= MANY_LEVELS):
        left = within(categories[column], left)
    found += [Factor(column, cuts[column], share) for column, share in search.among(bands, left)][: _MOST_TOLD - 1]

    def rank(driver: Factor) -> tuple[bool, float]:
        """A panel is kept to compare its entities."""
        return driver.column.is_numeric and is_panel(table), -round(_appeal(driver.column, driver.explained), 9)

    return sorted(found, key=rank)[: _MOST_TOLD + 1]


def _beyond_time(table: Table, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Less the level of each long stretch and each hour of the day, which the findings about time tell of."""
    if not (line := timeline(table)):
        return scores
    seconds = np.nan_to_num(line.seconds[rows], nan=line.times[0])
    stretches = ((seconds - line.times[0]) * min(_STRETCHES, len(rows) // _ROWS_PER_STRETCH) // line.span).astype(int)
    scores = within(stretches, scores)
    return within(HOURS.number(seconds) % 24, scores) if len(rows) >= 24 * _ROWS_PER_STRETCH else scores


def _common(codes: np.ndarray) -> np.ndarray:
    """Small groups and gaps count as one, so that they explain next to nothing."""
    sizes = np.bincount(codes + 1)
    return np.where(sizes[codes + 1] >= min(SMALLEST_GROUP, len(codes) / len(sizes) / 2 + 2), codes + 1, 0)


def _appeal(column: Column, explained: float) -> float:
    """Many levels explain much by being many: prefer the grouping that does it with few."""
    return explained / np.log2(6 + (MANY_LEVELS if column.is_numeric else column.distinct))


class _Search(NamedTuple):
    table: Table
    subject: Subject
    rows: np.ndarray
    scores: np.ndarray

    def among(self, groupings: dict[Column, np.ndarray], left: np.ndarray) -> Iterator[tuple[Column, float]]:
        """Those that explain some of what is `left` of the scores, each with the share that it explains alone."""
        if not groupings:
            return
        columns, scores = list(groupings), self.scores
        notable, who = NOTABLE_EVENT if self.subject.event else NOTABLE, entity_names(self.table)
        alone = np.array([_explained(codes, scores) for codes in groupings.values()])
        is_news = [
            self._is_news(column, groupings[column], share) for column, share in zip(columns, alone, strict=True)
        ]
        appeal = np.array([*map(_appeal, columns, alone)]) * (alone >= notable) * is_news
        # A job title accounts for every gap between departments, so one such fine grouping is told beside the others.
        is_fine = np.array([not c.is_numeric and (c.distinct > MANY_LEVELS or c in who) for c in columns])
        at_equal_size, told = self._beyond_closest_number(), 0
        for (place,) in [*strongest(appeal * ~is_fine, _MOST_CONFIRMED), *strongest(appeal * is_fine, 1)]:
            column, codes = columns[place], groupings[columns[place]]
            least = notable / 2 if is_fine[place] else max(notable / 2, _OWN * alone[place])
            has_room = told < _MOST_TOLD or is_fine[place]
            if not has_room or _explained(codes, left) * left.var() < least * scores.var():
                continue
            is_entity = column in who and not column.is_numeric
            if (scores - within(codes, scores)) @ at_equal_size <= 0 and not column.is_numeric and not is_entity:
                continue  # the groups differ in that number, and like for like the gap runs the other way
            is_plain = (is_entity or self.subject.event) and alone[place] >= _MOSTLY
            if is_plain or convincing(self._p_value(column, codes, left), 2 * len(columns)):
                left, told = within(codes, left), told + 1
                yield column, float(alone[place])

    def _p_value(self, column: Column, codes: np.ndarray, left: np.ndarray) -> float:
        rest = within(codes, left)
        worth = independent_rows(self.table, self.rows, left - rest, rest)
        if column.is_numeric:  # bands can follow any smooth series, and leave little of it to show that
            worth = min(worth, independent_rows(self.table, self.rows, codes.astype(float), self.scores))
        return variance_explained(codes - 1, left).p_value(worth)

    def _is_news(self, column: Column, codes: np.ndarray, explained: float) -> bool:
        if column.private:  # its groups cannot be named, so only the size of the differences tells anything
            return explained >= _MOSTLY / 2 and not self.subject.event
        if not self.subject.event or explained < NOTABLE:
            return True
        if column.is_numeric and self._is_set_by_event(column):
            return False
        if column.distinct == 2 or column.is_numeric:  # what mostly agrees is a step or a result of the outcome
            return explained < _MOSTLY
        may_be_the_same = not 3 < column.distinct <= MANY_LEVELS or event_of(column)
        return variance_explained(codes - 1, self.scores).adjusted < (_RESTATES if may_be_the_same else _EQUALS)

    def _is_set_by_event(self, number: Column) -> bool:
        """Nothing is granted in a case that was denied, and nothing is refunded in one that was not returned."""
        is_zero, happened = self.table.sample.numbers(number)[self.rows] == 0, self.scores > self.scores.min()
        seldom, often = sorted((is_zero[happened].mean(), is_zero[~happened].mean()))
        return bool(often >= _ALWAYS and seldom <= _MOSTLY)

    def _beyond_closest_number(self) -> np.ndarray:
        """What is left of the subject's ranks, given the number that follows it most closely without restating it."""
        pairs, scores, column = self.table.pairs, standardised(self.scores), self.subject.column
        if column not in pairs.numeric:
            return scores
        known = known_ties(self.table, column)
        closeness = np.abs(pairs.spearman.values[pairs.numeric.index(column)]) * [c not in known for c in pairs.numeric]
        closest = [place for (place,) in strongest(closeness - _CLOSE, 1)]
        return residuals(standardised(pairs.ranks[closest][:, self.rows]), scores) if closest else scores


def _explained(codes: np.ndarray, values: np.ndarray) -> float:
    """Of all the variation, by the differences between the groups that can be told."""
    anova = variance_explained(codes - 1, values)
    return anova.adjusted * anova.total / (len(values) * values.var() or 1)
