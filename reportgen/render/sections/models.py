"""The scores of the baseline models, and the coefficient table."""

import math
from collections.abc import Mapping

from reportgen import wording
from reportgen.render.document import Block, Bullets, Cell, Folded, Gallery, Heading, Section, Table, Text
from reportgen.render.drawing import tick_labels
from reportgen.render.figures.models import model_figures, residual_figures
from reportgen.render.sections.statistics import p_value
from reportgen.report.audit import (
    HIGH_INFLATION,
    MAIN_METRIC,
    METRIC_TITLES,
    MODEL_TITLES,
    Audit,
    Coefficient,
    Linear,
    Models,
    Scores,
)
from reportgen.report.events import Event, sentence_case

_IN_UNITS = ("rmse", "mse", "mae")
_MOST_OPEN_TERMS = 30


def grouped_reasons(reasons: Mapping[str, str]) -> str:
    """Columns that were left out, with each reason given once."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{wording.names(names, 8)} ({reason})" for reason, names in by_reason.items())


def baseline_section(models: Models, audit: Audit) -> Section:
    metrics = list(models.baselines[0].metrics)
    rows = [[_name(scores), *(_score(scores, metric) for metric in metrics)] for scores in models.baselines]
    start = f"Quick, untuned models, scored by {models.folds}-fold cross-validation on {models.rows:,} rows."
    if audit.leaks:
        start += f" They leave out {wording.names(audit.leaks)}."
    blocks: list[Block] = [
        Text(start),
        Table(["Model", *(sentence_case(METRIC_TITLES[metric]) for metric in metrics)], rows),
    ]
    about = "After ± is the standard deviation across folds."
    if audit.positive is not None:
        about += f" PR-AUC, precision, recall and F1 are for {Event(audit.column, audit.positive, audit.classes)}."
    elif audit.classes:
        about += " All but accuracy are means over the classes."
    settings = [f"{_name(scores)}: {scores.settings}" for scores in models.baselines if scores.settings]
    blocks += [Text(f"{about} {'. '.join(settings)}.", "note"), *_other_scores(models)]
    return Section("baselines", "Baselines", [*blocks, Text(" ".join(models.notes)), Gallery(model_figures(models))])


def _name(scores: Scores) -> str:
    title = MODEL_TITLES[scores.name].removeprefix("the ")
    return title if scores.name == "knn" else sentence_case(title)


def _score(scores: Scores, metric: str) -> str:
    value, spread = scores.metrics[metric], scores.spread.get(metric)
    if metric not in _IN_UNITS or value is None or spread is None:
        return f"{wording.fixed(value)} ± {wording.fixed(spread)}"
    value, spread = float(f"{value:.3g}"), float(f"{spread:.2g}")
    return " ± ".join(tick_labels([value, spread], value))  # squared errors soon run to millions


def _other_scores(models: Models) -> list[Block]:
    metric = MAIN_METRIC[models.task]
    versions = {
        "As above": [scores.metrics for scores in models.baselines],
        "With the suspected leaks": [scores.with_leaks for scores in models.baselines],
        "Forward in time": [scores.forward for scores in models.baselines],
    }
    versions = {title: found for title, found in versions.items() if found[0]}
    if len(versions) < 2:
        return []
    rows = [
        [_name(scores), *(wording.fixed(found[position][metric]) for found in versions.values())]
        for position, scores in enumerate(models.baselines)
    ]
    table = Table(["Model", *versions], rows, f"{METRIC_TITLES[metric]} under other conditions")
    return [table, Text(models.forward_note, "note")] if models.forward_note else [table]


def coefficient_section(models: Models, audit: Audit) -> Section:
    if (linear := models.linear) is None:
        return Section("coefficients", "Coefficients", [Text(models.linear_note or "They could not be computed.")])
    target = wording.quoted(models.target)
    what = f"Least squares for {target}"
    if linear.event is not None:
        what = f"Logistic regression for the odds of {Event(models.target, linear.event, audit.classes)}"
    start = (
        f"{what}, fitted once to {wording.plural(linear.rows, 'complete row')} in the variables' own units. "
        "Each effect holds the other terms fixed, and none proves a cause."
    )
    blocks: list[Block] = [Text(start), *([Bullets(linear.sentences)] if linear.sentences else [])]
    table = _coefficients(linear, [power.name for power in audit.powers])
    blocks.append(table if len(table.rows) <= _MOST_OPEN_TERMS else Folded(f"All {len(table.rows):,} terms", [table]))
    notes = [_fit(linear), *linear.notes]
    if any(term.leak for term in linear.coefficients):
        notes.append("Suspected leaks stay in this table, and distort the other terms.")
    if any(map(_overlaps, linear.coefficients)):
        notes.append(
            f"A term overlaps if its VIF is {HIGH_INFLATION} or more. Its estimate is then not its own effect."
        )
    notes += [f"Left out: {grouped_reasons(linear.left_out)}."] if linear.left_out else []
    blocks.append(Text(" ".join(notes), "note"))
    checks = [
        f"{check.name.replace('_', ' ').capitalize()} {'holds' if check.holds else 'fails'} "
        f"(p-value {p_value(check.p_value)}). {check.sentence}"
        for check in linear.checks
    ]
    blocks += [Heading("Residuals"), Bullets(checks)] if checks else []
    if figures := residual_figures(linear.residuals, linear.quantiles):
        blocks.append(Gallery(figures))
    return Section("coefficients", "Coefficients", blocks)


def _fit(linear: Linear) -> str:
    if linear.event is not None:
        return f"McFadden's pseudo-R² on these rows is {wording.fixed(linear.r2)}."
    return (
        f"On these rows R² is {wording.fixed(linear.r2, 3)} (adjusted: {wording.fixed(linear.adjusted_r2, 3)}), and "
        f"the residuals have a standard deviation of {wording.number(linear.sigma)}."
    )


def _coefficients(linear: Linear, strongest_first: list[str]) -> Table:
    places = {name: place for place, name in enumerate(strongest_first)}
    odds = linear.event is not None
    headers = [
        "Term",
        "Estimate",
        "Standard error",
        *(["Odds ratio"] if odds else []),
        "Its 95% interval" if odds else "95% interval",
        "p-value",
    ]
    rows: list[list[str | Cell]] = []
    for coefficient in sorted(linear.coefficients, key=lambda term: places.get(term.column or "", -1)):
        numbers = [wording.number(value, 4) for value in (coefficient.estimate, coefficient.std_error)]
        ends = [end for end in (coefficient.low, coefficient.high) if end is not None]
        if odds:
            numbers.append(wording.number(coefficient.odds_ratio, 4))
            ends = [math.exp(min(end, 700)) for end in ends if coefficient.column]
        interval = " to ".join(wording.number(end, spread=ends[1] - ends[0]) for end in ends) or wording.UNDEFINED
        rows.append([_term(coefficient), *numbers, interval, p_value(coefficient.p_value)])
    return Table(headers, rows)


def _overlaps(coefficient: Coefficient) -> bool:
    return (coefficient.inflation or 1) >= HIGH_INFLATION


def _term(coefficient: Coefficient) -> str:
    name = wording.shorten(coefficient.column or coefficient.term, 40)
    if coefficient.level is not None:
        name += (
            f": {wording.shorten(coefficient.level, 30)}, against {wording.shorten(coefficient.reference or '', 30)}"
        )
    flags = {"suspected leak": coefficient.leak, "overlaps": _overlaps(coefficient), coefficient.problem: True}
    remarks = [remark for remark, applies in flags.items() if remark and applies]
    return f"{name} ({'; '.join(remarks)})" if remarks else name
