"""The categories and numbers along which a table's subject differs most, each beyond the stronger ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.facts.dependence import dependence
from reportgen.facts.headlines import (
    MainEvent,
    event_of,
    headline_event,
    headline_measure,
    is_adjustment,
    is_amount,
    is_named,
    ranked_measures,
)
from reportgen.facts.purpose import is_aggregated, is_study
from reportgen.facts.trial_rows import independent_rows
from reportgen.parse.names import words
from reportgen.scan.sampling import ROW
from reportgen.stats.bands import band_codes, quantile_cuts
from reportgen.stats.groups import variance_explained, within
from reportgen.stats.linear import residuals, standardised
from reportgen.stats.pvalues import convincing
from reportgen.stats.ranks import ranks
from reportgen.stats.selection import connected, strongest
from reportgen.structure.counting import counting_column
from reportgen.structure.entities import entity, is_panel
from reportgen.structure.grain import grain
from reportgen.structure.periods import HOURS
from reportgen.structure.pooling import mixtures
from reportgen.structure.timeline import time_columns, timeline
from reportgen.structure.totals import total_rows
from reportgen.table.column import Column
from reportgen.table.table import Table
from reportgen.wording import quoted

NOTABLE, NOTABLE_EVENT = 0.02, 0.01  # of the variation in ranks; a rare event can triple and no more be explained
SMALLEST_GROUP = 10  # rows; the extremes of smaller groups are mostly chance
TIED = 0.25  # of the rows share one value
_MOSTLY = 0.5  # of the variation lies between a panel's entities or an event's groups, which needs no test
_MANY_LEVELS, _MOST_LEVELS = 30, 1_000
_BANDS = 5
_FEW_MEASURES = 8
_STRETCHES, _ROWS_PER_STRETCH = 12, 50
_OWN = 0.15  # of what a grouping explains alone must be left after the stronger ones
_RESTATES = 0.8  # what explains more of an event is the same thing under another name
_EQUALS = 0.95
_CLOSE = 0.7  # a rank correlation
_MOST_TOLD, _MOST_CONFIRMED, _MOST_TRIED = 3, 10, 100


class Subject(NamedTuple):
    column: Column
    event: MainEvent | None = None
    indicator: str = ""  # the one that is described, where the column mixes several
    indicators_in: str = ""
    among: pl.Expr = pl.col(ROW).is_not_null()
    only: str = ""  # says which rows those are


class Driver(NamedTuple):
    column: Column
    cuts: np.ndarray | None  # between the bands of a number
    explained: float


def subjects(table: Table) -> Iterator[Subject]:
    """A target has its audit instead."""
    totals = total_rows(table)
    for subject in () if table.options.target else _subjects(table):
        if totals:
            only = f"{subject.only} that are not totals".lstrip()
            subject = subject._replace(among=subject.among & ~totals.condition, only=only)
        yield subject


def _subjects(table: Table) -> Iterator[Subject]:
    if event := headline_event(table):
        yield Subject(event.column, event)
    for number, by, of in mixtures(table)[:1]:
        if of in ("indicators", "flows") and not by.private:
            indicator = _likeliest_indicator(table, number, by)
            yield Subject(number, None, indicator, by.name, by.expr == indicator, f"for {quoted(indicator)}")
            return
    measure = headline_measure(table)
    if not measure and not event and not mixtures(table) and not is_study(table):
        # Without a name to go by, only the first of a panel's measures, or of a few, is a fair guess.
        likely = [c for c, score in ranked_measures(table).items() if score > 0 and (is_panel(table) or not c.is_whole)]
        measure = likely[0] if likely and (is_panel(table) or len(table.measures) <= _FEW_MEASURES) else None
    if (
        measure
        and measure is not counting_column(table)
        and (not event or measure.role == "money" or (measure.role == "count" and event.column.distinct > 2))
    ):
        yield Subject(measure)
        yield from map(
            Subject, _further_measures(table, measure)[:1] if not event and not measure.meaning.signed else ()
        )


def _further_measures(table: Table, first: Column) -> list[Column]:
    """A result that can be a loss, such as a profit beside sales."""
    return [
        c
        for c in ranked_measures(table)
        if c is not first and is_named(c) and c.meaning.signed and c.values[0] < 0 and not _stems(c) & _stems(first)
    ]


def _likeliest_indicator(table: Table, number: Column, by: Column) -> str:
    """The commonest rate or level, as counts mostly follow size."""
    is_count = (number.expr % 1 == 0).all() & (number.role != "money")
    sizes = table.sample.frame.group_by(by.key).agg(is_count=is_count, rows=number.expr.count())
    return str(sizes.drop_nulls().sort("is_count", "rows", by.key, descending=[False, True, False])[by.key][0])


def drivers(table: Table, subject: Subject) -> list[Driver]:
    """The strongest first. Categories are chosen before numbers, which would hide the categories behind them."""
    sample = table.sample
    if subject.event:
        values = np.where(sample.missing(subject.column), np.nan, sample.matching(subject.event.happens))
    else:
        values = sample.numbers(subject.column)
    rows = np.flatnonzero(np.isfinite(values) & sample.matching(subject.among))
    if len(rows) < 2 * SMALLEST_GROUP:
        return []
    scores, known = ranks(values[rows]), _known_ties(table, subject.column)
    search = _Search(table, subject, rows, scores)
    categories = {column: _common(sample.codes(column)[rows]) for column in _categories(table, subject, known)}
    cuts = {c: quantile_cuts(sample.numbers(c)[rows], _BANDS) for c in _numbers(table, subject, known)}
    bands = {column: _common(band_codes(sample.numbers(column)[rows], cuts[column])) for column in cuts}
    left = _beyond_time(table, rows, scores)
    found = [Driver(column, None, share) for column, share in search.among(categories, left)]
    for column in (driver.column for driver in found if driver.column.distinct <= _MANY_LEVELS):
        left = within(categories[column], left)
    found += [Driver(column, cuts[column], share) for column, share in search.among(bands, left)][: _MOST_TOLD - 1]

    def rank(driver: Driver) -> tuple[bool, float]:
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
    return explained / np.log2(6 + (_MANY_LEVELS if column.is_numeric else column.distinct))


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
        is_fine = np.array([not c.is_numeric and (c.distinct > _MANY_LEVELS or c in who) for c in columns])
        at_equal_size, told = self._beyond_closest_number(), 0
        for (place,) in [*strongest(appeal * ~is_fine, _MOST_CONFIRMED), *strongest(appeal * is_fine, 1)]:
            column, codes = columns[place], groupings[columns[place]]
            rest = within(codes, left)
            if (
                _explained(codes, left) * left.var()
                < max(notable / 2, _OWN * alone[place] * (not is_fine[place])) * scores.var()
            ):
                continue
            if told >= _MOST_TOLD and not is_fine[place]:
                continue
            is_entity = column in who and not column.is_numeric
            if (scores - within(codes, scores)) @ at_equal_size <= 0 and not column.is_numeric and not is_entity:
                continue  # the groups differ in that number, and like for like the gap runs the other way
            worth = independent_rows(self.table, self.rows, left - rest, rest)
            if column.is_numeric:  # bands can follow any smooth series, and leave little of it to show that
                worth = min(worth, independent_rows(self.table, self.rows, codes.astype(float), scores))
            p = variance_explained(codes - 1, left).p_value(worth)
            if ((is_entity or self.subject.event) and alone[place] >= _MOSTLY) or convincing(p, 2 * len(columns)):
                left, told = rest, told + 1
                yield column, float(alone[place])

    def _is_news(self, column: Column, codes: np.ndarray, explained: float) -> bool:
        if column.private:  # its groups cannot be named, so only the size of the differences tells anything
            return explained >= _MOSTLY / 2 and not self.subject.event
        if not self.subject.event or explained < NOTABLE:
            return True
        if column.distinct == 2 or column.is_numeric:  # what mostly agrees is a step or a result of the outcome
            return explained < _MOSTLY
        may_be_the_same = not 3 < column.distinct <= _MANY_LEVELS or event_of(column)
        return variance_explained(codes - 1, self.scores).adjusted < (_RESTATES if may_be_the_same else _EQUALS)

    def _beyond_closest_number(self) -> np.ndarray:
        """What is left of the subject's ranks, given the number that follows it most closely without restating it."""
        pairs, scores, column = self.table.pairs, standardised(self.scores), self.subject.column
        if column not in pairs.numeric:
            return scores
        known = _known_ties(self.table, column)
        closeness = np.abs(pairs.spearman.values[pairs.numeric.index(column)]) * [c not in known for c in pairs.numeric]
        closest = [place for (place,) in strongest(closeness - _CLOSE, 1)]
        return residuals(standardised(pairs.ranks[closest][:, self.rows]), scores) if closest else scores


def _explained(codes: np.ndarray, values: np.ndarray) -> float:
    """Of all the variation, by the differences between the groups that can be told."""
    anova = variance_explained(codes - 1, values)
    return anova.adjusted * anova.total / (len(values) * values.var() or 1)


def entity_names(table: Table) -> list[Column]:
    """The entity and the columns that match it; those that spell it out come first."""
    who = entity(table)
    pairs = [(link.source, link.follower) for link in dependence(table).links if link.how == "matches"]
    alike = dict.fromkeys(column for pair in [(who,), *pairs] if who in pair for column in pair if column)
    return sorted(alike, key=lambda column: -column.text_stats.mean_length if column.dtype == pl.String else 0)


def _known_ties(table: Table, subject: Column) -> set[Column]:
    """Columns that restate the subject, another column, the time or a unit."""
    known = dependence(table)
    tied = {column for pair in known.related if subject in pair for column in pair}
    by_arithmetic = connected(pair for pair in known.related if all(column.is_numeric for column in pair))
    tied.update(*(group for group in by_arithmetic if subject in group))
    tied = tied if subject.is_numeric else set()  # that errors come from one part is news, however exact
    return {subject, *tied, *known.spare, *time_columns(table), *(mixture.by for mixture in mixtures(table))}


def _is_summed(table: Table, subject: Subject) -> bool:
    """The rows of a group are then parts of its total, which `concentration` compares."""
    return is_amount(table, subject.column) and not subject.indicator and is_aggregated(table)


def _categories(table: Table, subject: Subject, known: set[Column]) -> list[Column]:
    """Entities are compared only in a panel."""
    measure, who = subject.column, entity_names(table)
    skipped = known | set(who)
    if subject.event and len(first := "".join(words(measure.name)[:1])) > len("has"):
        skipped |= {column for column in table.categorical if words(column.name)[:1] == (first,)}  # its own details
    if not subject.event and (event := headline_event(table)):
        skipped.add(event.column)
    if _is_summed(table, subject) and (key := grain(table)):
        if measure.commonest_share > TIED or is_panel(table):
            return []
        skipped |= set(key.columns)
    elif is_panel(table):
        skipped -= set(sorted(who, key=lambda column: not column.is_categorical)[:1])
    is_lumpy = measure.distinct > _MANY_LEVELS and measure.commonest_share > TIED  # one row can set a small mean
    most = min(_MANY_LEVELS if is_lumpy else _MOST_LEVELS, len(table.sample) / 2)
    ids = [] if measure.about_people else [column for column in table.columns.values() if column.role == "key"]
    labels = [column for column in table.categorical if column.role == "label"]
    filled = [column for column in labels + ids if column.missing <= column.count and column.distinct <= most]
    return [column for column in filled if column not in skipped][:_MOST_TRIED]


def _numbers(table: Table, subject: Subject, known: set[Column]) -> list[Column]:
    """Not a sibling of the subject, such as another of its kind of price, or an amount that follows size as it does."""
    measure = subject.column
    is_listed = any(link.follower is measure and link.source.is_categorical for link in dependence(table).links)
    if _is_summed(table, subject) or is_listed:  # a list price only follows its product
        return []

    def is_sibling(column: Column) -> bool:
        is_part = (is_adjustment(column) or column.role == "share") and not measure.meaning.signed
        follows_size = (is_amount(table, measure) or "total" in _stems(measure)) and (
            is_amount(table, column) or is_part
        )
        is_money = column.role == "money" or "total" in _stems(column)
        return follows_size or (is_money and measure.role == "money") or bool(_stems(column) & _stems(measure))

    positions = ("clock",) if time_columns(table) else ("clock", "year")  # change over time has its own findings
    usable = [c for c in table.pairs.numeric if c not in known and c.missing <= c.count and not is_sibling(c)]
    return [column for column in usable if column.role in positions or not column.meaning.is_position][:_MOST_TRIED]


def _stems(column: Column) -> set[str]:
    return {word.removesuffix("s") for word in words(column.name)}
