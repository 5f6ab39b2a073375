"""Round steps along a range of numbers or dates: the edges of bins and the ticks of charts."""

import math
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_MONTH = 30.44 * _DAY
_MONDAY = 4 * _DAY  # the first after the epoch
_CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, _DAY, 7 * _DAY)
FIRST_SECOND, LAST_SECOND = (moment.replace(tzinfo=UTC).timestamp() for moment in (datetime.min, datetime.max))


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    least = min(max(least, 1e-300), 1e308)
    exponent = math.floor(math.log10(least))
    return next(step for digit in (1, 2, 5, 10) if (step := float(f"{digit}e{exponent}")) >= least * (1 - 1e-9))


def round_edges(low: float, high: float, step: float) -> list[float]:
    """Multiples of `step`, from the last at or below `low` to the first above `high`."""
    step = max(step, round_step(4 * math.ulp(max(abs(low), abs(high)))))
    decimals = -math.floor(math.log10(step))
    multiples = range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    edges = [round(edge, decimals) for multiple in multiples if math.isfinite(edge := multiple * step)]
    first = max((edge for edge in edges if edge <= low), default=low)
    last = min((edge for edge in edges if edge > high), default=high)
    return [first, *(edge for edge in edges if first < edge < last), last]


def moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(seconds, FIRST_SECOND), LAST_SECOND - 1))


def periods(low: float, high: float, most: int, shortest: float = 1) -> tuple[list[float], list[str]]:
    """Calendar periods that cover two times (seconds since 1970): their edges, and a name for each."""
    least = max((high - low) / most, shortest)
    first, last = moment(low), moment(high)
    if step := next((step for step in _CLOCK_STEPS if step >= least), None):
        origin = _MONDAY if step == 7 * _DAY else 0
        numbers = range(int((low - origin) // step), int((high - origin) // step) + 2)
        edges = [float(origin + number * step) for number in numbers]
        start = 11 if step < _DAY and first.date() == last.date() else 0
        stop = 10 if step >= _DAY else 16 if step >= 60 else 19
        return edges, [moment(edge).isoformat(" ")[start:stop] for edge in edges[:-1]]
    months = next((months for months in (1, 3, 6) if months * _MONTH >= least), None)
    months = months or 12 * max(1, int(round_step(least / (12 * _MONTH))))
    first_month, last_month = ((time.year * 12 + time.month - 1) // months * months for time in (first, last))
    starts = [max(month, 12) for month in range(first_month, last_month + months + 1, months)]
    edges = [
        (datetime(month // 12, month % 12 + 1, 1) - _EPOCH).total_seconds() if month < 120_000 else LAST_SECOND
        for month in starts
    ]
    return edges, [f"{month // 12:04}" + (f"-{month % 12 + 1:02}" if months < 12 else "") for month in starts[:-1]]
