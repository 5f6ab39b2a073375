"""Cross-validate the baselines, and say what their scores rest on."""

from collections.abc import Collection, Iterator

import numpy as np

from reportgen.facts.suspects import reaches
from reportgen.findings.evidence import Evidence
from reportgen.models import diagnostics
from reportgen.models.dates import Forward
from reportgen.models.drivers import is_driver
from reportgen.models.label_errors import wrong_labels
from reportgen.models.leaks.collapse import collapses
from reportgen.models.outcome import is_workable
from reportgen.models.ranking import Predictor, best_numbers
from reportgen.models.splits import held_out
from reportgen.models.study import MOST_DUMMIES, MOST_TERMS, Study, is_number
from reportgen.models.validation import Validation
from reportgen.models.weak_segments import weak_segments
from reportgen.report.audit import MODEL_TITLES, ModelName, Models, Scores
from reportgen.table.column import Column, names_of
from reportgen.wording import names, percent, plural, quoted

_AMPLE = 2_500  # rows, from which a few folds show well enough what a leak or a variable adds
_FOLDS_WITH_LEAKS, _FOLDS_SHUFFLED = 2, 3
_NEARLY_AS_GOOD = 0.02
_MANY_DIMENSIONS = 20


def baselines(
    study: Study, honest: list[Predictor], leaking: Collection[Column], later: Forward | None
) -> tuple[Models, Validation]:
    """`study` holds the rows for the models, which may be fewer than those of the ranking."""
    outcome = study.outcome
    columns = [predictor.column for predictor in honest]
    folds = held_out(study)
    validation = Validation(study, columns, folds)
    leaks = [column for column in leaking if not is_number(column) or is_workable(column)]
    some_folds = folds[:_FOLDS_WITH_LEAKS] if len(study) >= _AMPLE else folds
    with_leaks = Validation(study, columns + leaks, some_folds) if leaks else None
    forward = Validation(study, columns, [later.later]) if later else None
    results = []
    for name in validation.names:
        metrics, spread = validation.metrics(name)
        results.append(
            Scores(
                name=name,
                settings=_settings(validation, name),
                metrics=metrics,
                spread=spread,
                with_leaks=with_leaks.metrics(name)[0] if with_leaks else {},
                forward=forward.metrics(name)[0] if forward else {},
                roc=diagnostics.roc(validation, name) if outcome.classes and name != "dummy" else None,
            )
        )
    scored = {result.name: np.nan_to_num(result.metrics[outcome.metric] or 0) for result in results}
    best = max(scored, key=scored.__getitem__)
    models = Models(
        task=outcome.task,
        target=outcome.name,
        rows=len(study),
        folds=len(validation.folds),
        baselines=results,
        best=best,
        forward_note=_forward_note(later) if later else "",
        notes=_method(validation) + _knn_troubles(study, honest, results),
    )
    if columns:
        with study.table.journal.attempt("The figures of the baselines"):
            _add_figures(models, validation, honest, scored)
    return models, validation


def _add_figures(
    models: Models, validation: Validation, honest: list[Predictor], scored: dict[ModelName, float]
) -> None:
    study = validation.study
    shown = max(validation.names[1:], key=scored.__getitem__)
    numbers = [p for p in honest if p.column.is_numeric and p.column.distinct > 2]
    if numbers and len(study.outcome.classes) <= 2:
        models.single_fit = diagnostics.single_fit(numbers[0].study, numbers[0].column)
    if study.outcome.classes:
        models.confusion = diagnostics.confusion(validation, shown)
        models.calibration = diagnostics.calibration(validation, shown)
        if len(numbers) >= 2:
            models.boundary = diagnostics.boundary(study, [predictor.column for predictor in best_numbers(honest, 2)])
    else:
        models.predicted = diagnostics.predicted_against_actual(validation, shown)
    models.drawn_model, models.error_by_k = shown, diagnostics.error_by_k(validation)
    if len(honest) > 1:  # kNN would take too long to predict every shuffle
        folds = validation.folds[: _FOLDS_SHUFFLED if len(study) >= _AMPLE else None]
        models.importance_model = max((validation.names[1], validation.names[-1]), key=scored.__getitem__)
        models.importance = diagnostics.importance(validation, models.importance_model, folds)


def _settings(validation: Validation, name: ModelName) -> str:
    model = validation.pipelines[name][-1]
    if name == "knn":
        if not (ks := validation.chosen_k):
            return ""
        return f"k = {ks[0]} to {ks[-1]}" if ks[0] < ks[-1] else f"k = {ks[0]}"
    return {
        "dummy": "always the commonest class" if validation.study.outcome.classes else "always the mean",
        "linear": "with a ridge penalty, as the terms are many" if hasattr(model, "alphas") else "",
        "logistic": "with a mild ridge penalty",
        "boosting": f"{getattr(getattr(model, 'regressor', model), 'max_iter', 0)} rounds of small trees",
    }.get(name, "")


def _forward_note(forward: Forward) -> str:
    return (
        f"Forward in time, the models were trained on the rows before {forward.start}, by "
        f"{names(names_of(forward.columns))}, and scored on the {plural(int(forward.later.sum()), 'row')} from then on."
    )


def scrutiny(models: Models, validation: Validation, honest: list[Predictor]) -> Iterator[Evidence]:
    """What the held-out predictions show about the table."""
    study, name = validation.study, models.drawn_model
    if name is None:
        return
    with study.table.journal.attempt("The check for a score that hangs on one column"):
        if models.importance_model:
            yield from collapses(validation, models.importance_model, models.importance, honest)
    with study.table.journal.attempt("The check for weak segments"):
        yield from weak_segments(study, honest, validation.by_row(name), MODEL_TITLES[name])
    with study.table.journal.attempt("The check for wrong labels"):
        least, strongest = validation.main_score(name) - _NEARLY_AS_GOOD, honest[0]
        # Where one category is the whole model, its exceptions are all alike, and none stands out as an error.
        if study.outcome.classes and not (strongest.column.is_categorical and strongest.strength.score >= least):
            good = [one for one in validation.names if one == name or validation.main_score(one) >= least]
            yield from wrong_labels(study, np.mean([validation.by_row(one) for one in good], axis=0))


def _method(validation: Validation) -> list[str]:
    study, columns = validation.study, validation.columns
    notes = ["Imputing, scaling, dummy coding and the search for k are done inside each training fold."]
    if study.grouping.entity:
        notes.append(f"Rows with the same {quoted(study.grouping.entity.name)} share a fold.")
    elif study.grouping.matters:
        notes.append("Duplicate rows share a fold.")
    if wild := [column.name for column in columns if column in reaches(study.table)]:
        notes.append(f"Suspect values far beyond the rest of {names(wild)} count as gaps.")
    if study.table.options.weight:
        notes.append("The count of each weighted row is divided among the folds.")
    if crowded := [column.name for column in columns if not is_number(column) and column.distinct > MOST_DUMMIES]:
        notes.append(f"The many levels of {names(crowded)} enter as the target's mean in other rows of that level.")
    if "select" in validation.pipelines["dummy"].named_steps:
        notes.append(f"Each training fold picks the {MOST_TERMS} terms that are most related to the target.")
    if len(columns) >= len(study):
        notes.append(
            f"There are more columns ({len(columns):,}) than rows ({len(study):,}), so a model can fit the training "
            "rows perfectly by chance. Trust only held-out scores, and expect even those to be unsteady."
        )
    return notes


def _knn_troubles(study: Study, honest: list[Predictor], results: list[Scores]) -> list[str]:
    """Only where it falls behind, and only the causes that this table has."""
    if not any(map(is_driver, honest)):
        return []
    outcome, by_name = study.outcome, {result.name: result.metrics for result in results}

    def behind(metric: str, margin: float) -> bool:
        return (by_name["knn"][metric] or 0) < max(metrics[metric] or 0 for metrics in by_name.values()) - margin

    causes = []
    rarest = outcome.counts.min() / outcome.counts.sum() if outcome.classes else 1
    if outcome.classes and rarest < 0.5 / len(outcome.classes) and behind("balanced_accuracy", 0.05):
        causes.append(f"imbalance (the rarest class has {percent(rarest)} of rows, and is outvoted by its neighbours)")
    if behind(outcome.metric, 0.03):
        idle = sum(not predictor.strength.convincing or predictor.strength.explained < 0.01 for predictor in honest)
        if len(honest) / 3 <= idle < len(honest):
            causes.append(
                f"irrelevant variables ({idle:,} of {len(honest):,} tell little alone, yet count in the distance)"
            )
        if len(honest) >= _MANY_DIMENSIONS:
            causes.append(f"many dimensions (among {len(honest):,} variables, even the nearest rows are far away)")
    return [f"kNN suffers here from {'; and from '.join(causes)}."] if causes else []
