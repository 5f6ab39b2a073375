"""A variable's statistics, spelled out."""

import math

from reportgen import wording
from reportgen.render.document import Block, Facts
from reportgen.render.sections.findings import plus_minus
from reportgen.report.variables import NumberStats, TextStats, TimeStats, Variable

Items = list[tuple[str, str]]
_SPANS = (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


class Speller:
    """Writes a variable's values with the digits that its spread calls for."""

    def __init__(self, variable: Variable, stats: NumberStats) -> None:
        self._spread = (stats.q3 - stats.q1) or (stats.max - stats.min)
        self._is_year = stats.min >= 1000 and stats.max < 2500 and stats.min % 1 == 0 and stats.max % 1 == 0
        self._about = _about(variable)

    def value(self, value: float | None) -> str:
        digits = 4 if not value or abs(value) >= self._spread / 10 else 3 if abs(value) >= self._spread / 100 else 2
        return wording.number(value, digits, spread=self._spread, grouped=not self._is_year)

    def in_column(self, value: float | None) -> str:
        """With the same decimals for every value, so that they line up."""
        if value is None or not 1e-4 < self._spread < 1e12:
            return self.value(value)
        decimals = max(0, 2 - math.floor(math.log10(self._spread)))
        return f"{value:z{'' if self._is_year else ','}.{decimals}f}".replace("-", "−")

    def quantile(self, value: float | None) -> str:
        return self._about + self.value(value)


def counts(variable: Variable) -> Items:
    bound = variable.approximate
    items = [
        ("Present", f"{variable.count:,}"),
        ("Missing", _count_and_share(variable.missing, variable.count + variable.missing)),
        ("Distinct", f"{variable.distinct:,}" + plus_minus(bound.distinct if bound else 0)),
    ]
    items += [("Effective size", f"{variable.effective_count:,.0f}")] if variable.effective_count else []
    items += [("Unreadable", f"{variable.unreadable:,}")] if variable.unreadable else []
    return items + ([("Ranks and counts", f"±{wording.plural(bound.rows, 'row')}")] if bound else [])


def main_facts(variable: Variable) -> Items:
    match stats := variable.stats:
        case NumberStats() if variable.outliers:
            spell, error = Speller(variable, stats), variable.approximate.outliers if variable.approximate else 0
            fenced = variable.outliers.lower_fence is not None
            return [
                ("Mean", spell.value(stats.mean)),
                ("Std deviation", wording.number(stats.std, 4)),
                ("Minimum", spell.value(stats.min)),
                ("Lower quartile", spell.quantile(stats.q1)),
                ("Median", spell.quantile(stats.median)),
                ("Upper quartile", spell.quantile(stats.q3)),
                ("Maximum", spell.value(stats.max)),
                ("Outliers", f"{variable.outliers.count:,}{plus_minus(error)}" if fenced else "no fences"),
                *([("Infinite", f"{stats.infinities:,}")] if stats.infinities else []),
            ]
        case TimeStats():
            unit, seconds = next((span for span in _SPANS if stats.span_seconds >= 2 * span[1]), _SPANS[-1])
            times = {"First": stats.min, "Median": stats.median, "Last": stats.max}
            return [
                *((name, moment_text(time)) for name, time in times.items()),
                ("Span", f"{wording.number(stats.span_seconds / seconds)} {unit}s"),
                ("Granularity", stats.granularity),
            ]
        case TextStats():
            lengths = dict.fromkeys(f"{length:,}" for length in (stats.min_length, stats.max_length))
            return [
                ("Occurring once", _about(variable) + _count_and_share(stats.once, variable.count)),
                ("Length", " to ".join(lengths)),
                ("Mean length", wording.number(stats.mean_length)),
            ]
    return []


def detailed_numbers(variable: Variable, stats: NumberStats) -> list[Block]:
    spell = Speller(variable, stats)
    moments = [
        ("Sum", wording.number(stats.sum, 6)),
        ("Std error of the mean", wording.number(stats.sem, 4)),
        ("Variance", wording.number(stats.var, 4)),
        ("Mode", spell.quantile(stats.mode)),
        ("Median abs. deviation", _about(variable) + wording.number(stats.mad, 4)),
        ("Mean abs. deviation", _about(variable) + wording.number(stats.mean_abs_dev, 4)),
        ("Skewness", wording.fixed(stats.skewness)),
        ("Excess kurtosis", wording.fixed(stats.kurtosis)),
        ("Zeros", _count_and_share(stats.zeros, stats.count)),
        ("Negatives", _count_and_share(stats.negatives, stats.count)),
        ("Infinities", f"{stats.infinities:,}"),
    ]
    percentiles = {"1st": stats.p1, "5th": stats.p5, "95th": stats.p95, "99th": stats.p99}
    tails = [(f"{name} percentile", spell.quantile(value)) for name, value in percentiles.items()]
    tails.append(("IQR", wording.number(stats.q3 - stats.q1, 4)))
    if (box := variable.box) and (outliers := variable.outliers) and outliers.lower_fence is not None:
        tails += [
            ("Whiskers", f"{spell.quantile(box.lower_whisker)} to {spell.quantile(box.upper_whisker)}"),
            ("Fences (1.5 IQR)", f"{spell.quantile(outliers.lower_fence)} to {spell.quantile(outliers.upper_fence)}"),
            ("Low outliers", f"{outliers.low:,}"),
            ("High outliers", f"{outliers.high:,}"),
            ("Far out (3 IQR)", f"{outliers.far:,}"),
        ]
    return [Facts(moments), Facts(tails)]


def _about(variable: Variable) -> str:
    return "≈" if variable.approximate else ""


def _count_and_share(count: int, total: int) -> str:
    return f"{count:,} ({wording.percent(count / total)})" if count else "0"


def moment_text(time: str) -> str:
    return time.replace("T", " ").removesuffix(".000000")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else wording.fixed(value, 3)
