import re

import pandas as pd
import pytest


def _lacks_all(item, frame):
    return frame[[column.name for column in item.columns]].isna().all(axis=1)


def _meets(condition, frame):
    cells = frame[condition.column.name]
    if condition.levels:
        return cells.isin([condition.column.levels["value"][place] for place in condition.levels])
    numbers = (cells - pd.Timestamp(0)).dt.total_seconds() if condition.column.is_date else cells
    low, high = condition.bounds
    return numbers.between(numbers.min() if low is None else low, numbers.max() if high is None else high)


def Gaps(item, frame):
    yield item.count, frame[item.column.name].isna()
    yield item.scope, frame


def MissingTogether(item, frame):
    yield item.count, _lacks_all(item, frame)
    yield item.scope, frame


def OneOfSeveral(item, frame):
    yield item.count, frame[[column.name for column in item.columns]].notna().sum(axis=1) == 1


def MisplacedLabels(item, frame):
    yield item.count, frame[item.column.name].isna() & frame[item.holder.name].isin(item.labels)


def NotApplicable(item, frame):
    yield item.count, _lacks_all(item, frame)
    yield item.gated, _lacks_all(item, frame[_meets(item.gate, frame)])


def ColumnCoverage(item, frame):
    if item.start and not item.scope.sampled and item.time[0].is_date:
        times = frame.dropna(subset=item.column.name)[item.time[0].name].astype(str)
        assert times.str.startswith(item.start).any()
        assert (times < item.start).mean() <= (0.02 if item.has_strays else 0)
    yield from Gaps(item, frame)


def LabelCoverage(item, frame):
    value = item.column.levels["value"][item.column.labels().index(item.label)]
    yield item.count, frame[item.column.name] == value


def Seasonality(item, frame):
    if item.measure and item.cycle == "weekly" and item.time[0].is_date and item.scope.is_whole and not item.left_out:
        means = frame.groupby(frame[item.time[0].name].dt.day_name())[item.measure.name].mean()
        assert item.peak.value == pytest.approx(means[item.peak.when.removeprefix("on ")[:-1]], rel=0.01)
    yield item.scope, frame


def RangeChange(item, frame):
    yield item.scope, frame


def _check_level(item, level, frame):
    """Where the time is one column of dates or years, and the stretch is counted in plain units."""
    stretch = re.fullmatch(r"(?:the (\d+ )?(day|week|month|year)s? from )?([\d-]+)", level.when)
    if len(item.time) > 1 or not stretch or item.left_out or not item.scope.is_whole:
        return
    time = frame[item.time[0].name]
    if not item.time[0].is_date:
        years = time + 1900 if time.max() < 100 else time
        time = pd.to_datetime(years.astype("Int64").astype("string"), format="%Y")
    count, unit, start = int(stretch[1] or 1), stretch[2] or ("year" if len(stretch[3]) == 4 else "month"), stretch[3]
    if unit == "year" and len(start) == 10:
        count, unit = 52 * count, "week"
    stop = pd.Timestamp(start) + pd.DateOffset(**{f"{unit}s": count})
    inside = time.between(pd.Timestamp(start), stop, "left")
    cells = frame.loc[inside, item.measure.name] if item.measure else inside[inside]
    if item.statistic == "mean":
        assert level.value == pytest.approx(cells.mean())
    elif frequency := {"daily": "D", "weekly": "W", "monthly": "M", "quarterly": "Q", "yearly": "Y"}.get(item.every):
        totals = cells.dropna().groupby(time.dt.to_period(frequency)).sum()
        periods = len(pd.period_range(pd.Timestamp(start), stop - pd.Timedelta(days=1), freq=frequency))
        is_panel = item.measure and totals.index.size < periods / 2  # its times may lie years apart
        assert level.value == pytest.approx(totals.sum() / (len(totals) if is_panel else periods), rel=0.01)


def Trending(item, frame):
    for level in (item.first, item.last):
        _check_level(item, level, frame)
    yield item.scope, frame


def LevelShift(item, frame):
    for level in (item.before, item.after):
        _check_level(item, level, frame)
    yield item.scope, frame


def Slump(item, frame):
    yield from LevelShift(item, frame)
    _check_level(item, item.during, frame)


def Wave(item, frame):
    for level in (item.high, item.low):
        _check_level(item, level, frame)
    yield item.scope, frame


def Episode(item, frame):
    for level in (item.during, item.peak):
        _check_level(item, level, frame)
    yield item.scope, frame


def ChangingRate(item, frame):
    yield item.scope, frame


def Spikes(item, frame):
    if item.unit == "day" and item.time[0].is_date and item.scope.is_whole and not item.left_out:
        days = frame.groupby(frame[item.time[0].name].dt.strftime("on %Y-%m-%d"))
        statistic = "mean" if item.statistic == "mean" else "sum"
        values = days[item.measure.name].agg(statistic) if item.measure else days.size()
        assert [values[peak.when] for peak in item.peaks] == pytest.approx([peak.value for peak in item.peaks])
    yield item.scope, frame


def StillOpen(item, frame):
    yield item.scope, frame


def Elapsed(item, frame):
    waits = (frame[item.end.name] - frame[item.start.name]).dropna()
    if not item.scope.sampled:
        assert item.median == pytest.approx(waits.median().total_seconds(), abs=86_400)
    yield item.scope, waits


def ChangingMix(item, frame):
    if item.time[0].is_date and item.scope.is_whole:
        late = frame.loc[frame[item.time[0].name] >= item.since, item.column.name].dropna()
        assert item.later == pytest.approx((late.astype(str) == item.label).mean(), abs=0.02)
    yield item.scope, frame


def DropOut(item, frame):
    yield item.count, frame[[column.name for column in item.last]].isna().all(axis=1)
