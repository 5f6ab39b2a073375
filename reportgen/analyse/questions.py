"""The shares behind the charts of rating batteries and tick boxes."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen import wording
from reportgen.analyse.weighted import level_shares
from reportgen.lexicon import word_list
from reportgen.meaning.scales import is_aside
from reportgen.parse.names import fold
from reportgen.report.questions import Question, Ratings, Ticks
from reportgen.structure.question_sets import Battery, TickSet, batteries, is_unnamed, tick_sets, ticked
from reportgen.table.caching import once_per_table
from reportgen.table.column import Column, names_of
from reportgen.table.table import Table
from reportgen.table.weighting import column_weights

_MOST_QUESTIONS = 40
_MOST_ITEMS = 40
_SHORTEST_TITLE = 12  # characters; a shorter stem is a code, such as Q2
_TRIMMINGS = " -:_[]"


@once_per_table
def questions(table: Table) -> list[Question]:
    """In the order of the table."""
    found: list[Question] = [_ratings(table, battery) for battery in batteries(table)]
    found += [_ticks(table, boxes) for boxes in tick_sets(table)]
    place = {name: position for position, name in enumerate(table.columns)}
    found = sorted((each for each in found if len(each.columns) > 1), key=lambda each: place[each.columns[0]])
    if len(found) > _MOST_QUESTIONS:
        table.journal.limit(f"The first {_MOST_QUESTIONS} of {len(found):,} sets of questions are charted.")
    return found[:_MOST_QUESTIONS]


def _ratings(table: Table, battery: Battery) -> Ratings:
    items, shares, respondents = [], [], []
    for item in battery.items[:_MOST_ITEMS]:
        rows = dict(zip(item.labels(), item.levels["count"].to_list(), strict=True))
        weights = column_weights(table, item)
        sizes = level_shares(item, weights) if weights else rows
        on_scale = np.array([sizes.get(step, 0) for step in battery.steps])
        answered = sum(rows.get(step, 0) for step in battery.steps)
        if answered >= item.fewest_rows and on_scale.any():
            items.append(item)
            shares.append((on_scale / on_scale.sum()).tolist())
            respondents.append(answered)
    notes = [f"{_shares(table)} of {_so_many(respondents)} who chose a step of the scale."]
    if aside := dict.fromkeys(level for item in items for level in item.labels() if level not in battery.steps):
        notes.append(f"Left out: {wording.names(list(aside), 4)}.")
    if not battery.items[0].typing.order:
        notes.append("The codebook says which end is which.")
    title, labels = _title_and_labels(items)
    return Ratings(
        title=title,
        columns=names_of(items),
        labels=labels,
        steps=battery.steps,
        turning_point=battery.turning_point,
        shares=shares,
        respondents=respondents,
        note=" ".join(notes + _cut_short(len(items), len(battery.items))),
    )


def _ticks(table: Table, boxes: TickSet) -> Ticks:
    rows, ticks = table.fullest, ticked(table, boxes)
    # A blank is an unticked box only for those who ticked another: the rest may not have been asked.
    are_blank = any(box.distinct == 1 for box in boxes.ticks)
    items, shares, respondents = [], [], []
    for (box, tick), is_ticked in list(zip(boxes.ticks.items(), ticks, strict=True))[:_MOST_ITEMS]:
        answers = [code for code, level in enumerate(box.labels()) if level == tick or not is_aside(level)]
        asked = ticks.any(axis=0) if are_blank else np.isin(rows.codes(box), answers)
        if asked.sum() >= box.fewest_rows and rows.weights[asked].any():
            items.append(box)
            shares.append(float(np.average(is_ticked[asked], weights=rows.weights[asked])))
            respondents.append(int(asked.sum()))
    title, labels = _title_and_labels(items)
    spelled = [boxes.ticks[box] for box in items]
    if word_list("surveys", "ticked").isdisjoint(map(fold, spelled)) and len(set(spelled)) == len(spelled):
        labels = spelled
    first, *later = boxes.ticks
    title = first.name if all(map(is_unnamed, later)) else title
    who = "ticked at least one" if are_blank else "answered"
    note = f"{_shares(table)} of {_so_many(respondents)} who {who}{rows.scope.aside}. Each may tick several."
    return Ticks(
        title=title,
        columns=names_of(items),
        labels=labels,
        shares=shares,
        respondents=respondents,
        note=" ".join([note, *_cut_short(len(items), len(boxes.ticks))]),
    )


def _shares(table: Table) -> str:
    return "Weighted shares" if table.sampling_weight else "Shares"


def _so_many(respondents: list[int]) -> str:
    ends = dict.fromkeys((min(respondents, default=0), max(respondents, default=0)))
    return "the " + " to ".join(f"{end:,}" for end in ends)


def _cut_short(shown: int, items: int) -> list[str]:
    return [f"{shown:,} of {items:,} items are shown."] if shown < items else []


def _title_and_labels(items: Sequence[Column]) -> tuple[str, list[str]]:
    """The words that all the items begin or end with are the question, and the rest tells them apart."""
    described = {item.declared.label for item in items}
    use_labels = None not in described and len(described) == len(items)
    texts = [item.declared.label or "" if use_labels else item.name for item in items]
    if len(texts) < 2:
        return "", texts
    tokens = [re.findall(r"[^\s_\[\]]+|.", text, re.DOTALL) for text in texts]
    start = _shared_length(tokens)
    end = _shared_length([each[start:][::-1] for each in tokens])
    opening, closing = "".join(tokens[0][:start]), "".join(tokens[0][len(tokens[0]) - end :])
    labels = ["".join(each[start : len(each) - end]).strip(_TRIMMINGS) for each in tokens]
    title = " … ".join(filter(None, (part.strip(_TRIMMINGS) for part in (opening, closing))))
    if len(title) < _SHORTEST_TITLE or not all(labels):
        first, last = items[0].name, items[-1].name
        return f"{len(items)} related questions" if " " in first + last else f"{first} to {last}", texts
    return title, labels


def _shared_length(tokens: list[list[str]]) -> int:
    places = list(zip(*tokens, strict=False))
    return next((place for place, found in enumerate(places) if len(set(found)) > 1), len(places))
