"""Numbers that keep their shape and change their scale have probably changed their unit."""

import math

import numpy as np

from reportgen import wording
from reportgen.meaning.roles import Meaning
from reportgen.report.variables import NumberStats

# How many of the second unit make one of the first. Larger factors need no name to be believed.
_CONVERSIONS = {
    ("miles", "kilometres"): 1.609344,
    ("kilograms", "pounds"): 2.204623,
    ("inches", "centimetres"): 2.54,
    ("metres", "feet"): 3.28084,
    ("US gallons", "litres"): 3.785412,
    ("kilocalories", "kilojoules"): 4.184,
    ("weeks", "days"): 7,
    ("square metres", "square feet"): 10.76391,
    ("years", "months"): 12,
    ("minutes", "seconds"): 60,
}
_GROWTH = 2.5  # counts, and anything from one period to the next, often change by less than this
_UNNAMED_FROM = 20  # hardly anything but a unit changes values this much


def unit_change(base: NumberStats, other: NumberStats, meaning: Meaning, *, is_later: bool) -> str | None:
    """A phrase to follow "its values are"."""
    before, after = (np.array([s.p5, s.q1, s.median, s.q3, s.p95]) for s in (base, other))
    if len(set(before)) < 3 or len(set(after)) < 3 or max(np.abs(before).max(), np.abs(after).max()) > 1e150:
        return None
    noise = math.sqrt(1 / base.count + 1 / other.count)

    def misfit(factor: float, offset: float = 0) -> float:
        """As a share of what sampling, rounding and a little real change can account for."""
        allowed = 0.03 + 0.6 * noise if 0.2 < factor < 5 else 0.06 + 0.9 * noise  # real change is seldom fivefold
        return float(np.abs((after - offset) / factor - before).mean() / np.ptp(before)) / allowed

    factor = float(np.abs(after).sum() / np.abs(before).sum())
    if misfit(1) < 2:
        return None
    is_physical = meaning.role == "measure"  # money, shares and counts come in neither inches nor degrees
    are_whole = not any(number % 1 for stats in (base, other) for number in (stats.min, stats.max))
    if misfit(factor) > 1:
        # Whole numbers on both sides are more often a tally that grew, unless the name allows for a frost.
        if not is_physical or (are_whole and not meaning.signed):
            return None
        if misfit(1.8, 32) <= 1:
            return "what a change from Celsius to Fahrenheit would give"
        return "what a change from Fahrenheit to Celsius would give" if misfit(1 / 1.8, -32 / 1.8) <= 1 else None
    size, direction = (factor, "larger") if factor > 1 else (1 / factor, "smaller")
    tolerance = 0.015 + 1.5 * noise * float(np.ptp(before) / np.abs(before).mean()) / 3
    power = 10.0 ** round(math.log10(size))
    units, exact = min(_CONVERSIONS.items(), key=lambda item: abs(math.log(item[1] / size)))
    off_power, off_unit = abs(math.log(power / size)), abs(math.log(exact / size))
    # Powers of ten are by far the commonest changes, so they get the benefit of the doubt.
    if power > 1 and off_power < min(2 * tolerance + 0.05, off_unit + tolerance, 0.4):
        return f"about {wording.number(power)} times {direction}"
    if meaning.role == "count":
        return None  # things are counted in ones or thousands
    if is_physical and off_unit < min(tolerance, 0.05) and not ((are_whole or is_later) and size < _GROWTH):
        first, second = units if factor > 1 else units[::-1]
        return f"about {wording.number(exact)} times {direction}, as from {first} to {second}"
    return f"about {wording.number(size, 2)} times {direction}" if size >= _UNNAMED_FROM else None
