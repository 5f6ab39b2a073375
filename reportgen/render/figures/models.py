"""The figures of the baseline models, drawn from their saved numbers."""

from itertools import groupby, product

from reportgen import wording
from reportgen.render import plots
from reportgen.render.charts import figure
from reportgen.render.distributions import bars
from reportgen.render.document import Figure
from reportgen.render.drawing import WIDTH, Drawing, exact_share, fit, series, text_width
from reportgen.report.audit import MAIN_METRIC, METRIC_TITLES, MODEL_TITLES, Boundary, Confusion, Models, SingleFit
from reportgen.report.charts import Bars, Grid, Line, Plot

_MOST_CLASSES = 10
_MOST_WITH_SHARES = 4


def model_figures(models: Models) -> list[Figure]:
    title = MODEL_TITLES[models.drawn_model or "dummy"]
    figures = [_roc(models), _confusion(models.confusion, title)] if models.confusion else []
    figures += [_calibration(models.calibration, title, models)] if models.calibration else []
    figures += [_predicted(models.predicted, models.target, title)] if models.predicted else []
    figures += [_importance(models)] if models.importance else []
    figures += [_single(models.single_fit, models.target)] if models.single_fit else []
    figures += [_error_by_k(models.error_by_k, models)] if models.error_by_k else []
    return figures + ([_boundary(models.boundary, models.confusion)] if models.boundary else [])


def residual_figures(residuals: Grid | None, quantiles: Line | None) -> list[Figure]:
    figures = []
    if residuals:
        zero = Line(x=list(residuals.x_range), y=[0, 0], reference=True)
        chart = Plot(
            title="Residuals of least squares", x="Fitted value", y="Residual", grids=[residuals], lines=[zero]
        )
        figures.append(figure(chart, "They should form a level band around zero."))
    if quantiles:
        chart = Plot(
            title="Normal Q-Q plot of the residuals",
            x="Expected of a bell shape",
            y="Standardised residual",
            lines=[_diagonal(quantiles.x[0], quantiles.x[-1]), quantiles],
        )
        figures.append(figure(chart, "Bell-shaped residuals would follow the dashed line."))
    return figures


def _diagonal(low: float, high: float) -> Line:
    return Line(x=[low, high], y=[low, high], reference=True)


def _roc(models: Models) -> Figure:
    curves = [Line(name=MODEL_TITLES[one.name], x=one.roc.x, y=one.roc.y) for one in models.baselines if one.roc]
    chart = Plot(title="ROC curves", x="False positive rate", y="True positive rate", lines=[_diagonal(0, 1), *curves])
    several = models.confusion and len(models.confusion.labels) > 2
    return figure(
        chart, "The dummy follows the dashed line." + (" Each class is set against the rest." if several else "")
    )


def _confusion(confusion: Confusion, model: str) -> Figure:
    counts, title = confusion.counts, f"Confusion matrix of {model}"
    shown = sorted(sorted(range(len(counts)), key=lambda actual: -sum(counts[actual]))[:_MOST_CLASSES])
    has_room = len(shown) <= _MOST_WITH_SHARES
    # Many classes leave no room for names above the columns, so those go by number.
    names = [
        fit(confusion.labels[at] if has_room else f"{confusion.labels[at]} ({place})", 100)
        for place, at in enumerate(shown, 1)
    ]
    drawing, left = Drawing(title), max(map(text_width, [*names, "Actual"])) + 8
    across, down, top = (WIDTH - left) / len(shown), 160 / len(shown) if has_room else 22, 36
    drawing.text("Actual", left - 6, top - 7, "end")
    drawing.text("Predicted", (left + WIDTH) / 2, 11, "middle")
    for place, at in enumerate(shown):
        drawing.text(names[place], left - 6, top + (place + 0.5) * down + 4, "end ink")
        heading = fit(confusion.labels[at], across - 4) if has_room else str(place + 1)
        drawing.text(heading, left + (place + 0.5) * across, top - 7, "middle ink")
    for (row, actual), (column, called) in product(enumerate(shown), repeat=2):
        count, x, y = counts[actual][called], left + (column + 0.5) * across, top + (row + 0.5) * down
        share = count / max(sum(counts[actual]), 1)
        style = f"fill {series(row != column)} o{1 + round(5 * share)}" if count else "fill grey o1"
        drawing.rect(style, x - across / 2, y - down / 2, across - 1, down - 1)
        if has_room:
            drawing.text(wording.percent(share), x, y + 12, "middle ink")
        if has_room or (count and text_width(f"{count:,}") <= across + 2):
            drawing.text(f"{count:,}", x, y + (-3 if has_room else 4), "middle ink")
        pair = f"Actual: {confusion.labels[actual]}", f"Predicted: {confusion.labels[called]}"
        drawing.tip(x, y, f"{wording.plural(count, 'row')} ({exact_share(share)})", *pair)
    drawing.height = top + down * len(shown)
    some = f" These are the {len(shown)} largest classes." if len(shown) < len(counts) else ""
    note = f"Held-out rows, shaded by their share of the actual class. {_threshold(confusion)}{some}"
    return Figure(drawing.svg(), title, note)


def _threshold(confusion: Confusion) -> str:
    if confusion.threshold is None:
        return "The likeliest class is predicted."
    words = f"{wording.quoted(confusion.labels[1])} is predicted above a probability of {confusion.threshold}."
    if best := confusion.best_f1:
        words += (
            f" F1 is highest from {wording.number(best.probability, 2)}, with precision "
            f"{wording.fixed(best.precision)} and recall {wording.fixed(best.recall)}."
        )
    return words


def _calibration(curve: Line, model: str, models: Models) -> Figure:
    lines = [_diagonal(0, min(1.0, 1.1 * max(curve.x + curve.y))), curve]
    chart = Plot(title=f"Calibration of {model}", x="Predicted probability", y="Observed rate", lines=lines)
    of_what = "" if models.confusion and len(models.confusion.labels) == 2 else " for the predicted class"
    return figure(
        chart, f"Bands of held-out rows. On the dashed line, a probability{of_what} can be taken at face value."
    )


def _predicted(points: Grid, target: str, model: str) -> Figure:
    title, lines = f"Predicted against actual, by {model}", [_diagonal(*points.x_range)]
    chart = Plot(title=title, x=f"Actual {target}", y="Predicted", grids=[points], lines=lines)
    svg = plots.marked(plots.axes(chart), chart).svg()  # unlike a formula's, its rows off the line are no exceptions
    return Figure(svg, title, f"Held-out rows. The dashed line is a perfect fit. {plots.caveat(chart)}")


def _single(single: SingleFit, target: str) -> Figure:
    chart = Plot(title=f"The best single number: {wording.quoted(single.column)}", x=single.column, y=target)
    chart.grids, chart.lines = [single.points] if single.points else [], [single.line]
    if rates := single.rates:
        fitted = Line(name="fitted", x=single.line.x, y=single.line.y)
        chart.y, chart.lines = "Probability", [Line(name="observed, in bands", x=rates.x, y=rates.y), fitted]
    return figure(chart, f"{single.equation}.")


def _error_by_k(errors: Line, models: Models) -> Figure:
    axis = "Share misclassified" if models.task == "classification" else "RMSE"
    best = wording.number(errors.x[errors.y.index(min(errors.y))])
    chart = Plot(title="Error of kNN against k", x="Neighbours, k", y=axis, lines=[errors])
    return figure(chart, f"Measured inside the training folds. It is lowest at k = {best}.")


def _boundary(boundary: Boundary, confusion: Confusion | None) -> Figure:
    chart = Plot(title="Decision boundary of kNN", x=boundary.columns[0], y=boundary.columns[1], grids=boundary.points)
    frame, first = plots.axes(chart, height=190), boundary.points[0]
    xs = list(map(frame.x, plots.edges(first.x_range, len(boundary.regions[0]))))
    ys = list(map(frame.y, plots.edges(first.y_range, len(boundary.regions))))
    for row, predicted in enumerate(boundary.regions):
        start = 0
        for position, run in groupby(predicted):
            stop = start + len(list(run))
            frame.drawing.rect(
                f"fill {series(position)} o2", xs[start], ys[row], xs[stop] - xs[start], ys[row + 1] - ys[row]
            )
            start = stop
    note = f"The shading is the class that {boundary.k} neighbours choose from these two variables alone."
    if confusion and len(boundary.points) < len(confusion.labels):
        note += f" These are the {len(boundary.points)} largest classes."
    return Figure(plots.marked(frame, chart).svg(), chart.title, f"{note} {plots.caveat(chart)}")


def _importance(models: Models) -> Figure:
    chart = Bars(
        title=f"Permutation importance in {MODEL_TITLES[models.importance_model or 'dummy']}",
        labels=[one.name for one in models.importance],
        values=[round(one.drop, 3) for one in models.importance],
        intervals=[(one.drop - one.spread, one.drop + one.spread) for one in models.importance],
    )
    note = (
        f"{METRIC_TITLES[MAIN_METRIC[models.task]]} lost when a variable is shuffled. Lines are one standard deviation "
        "across folds. Variables that can stand in for each other look weak."
    )
    return Figure(bars(chart, "One standard deviation"), chart.title, note)
