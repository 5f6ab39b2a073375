"""How often the gate passes a clean delivery, and stops a spoilt one.

python benchmarks/gate_rates.py FILE.csv:TIME:PERIOD:AMOUNT:LABEL ...    (PERIOD is W, M, Q or Y)

A table is cut into its last seven whole periods, and each is gated by the one before: with `compare --fail-on medium`
against the table and against its saved report, and with unedited drafted rules. Damage is planted in the first two
deliveries, one kind at a time. It is caught if it raises an alarm that the clean delivery did not.
"""

import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

CLEAN, PLANTED, HISTORY = 6, 2, 24  # deliveries of each table
LARGE, UNUSUAL, MORE_ROWS, MOST_LABELS = 0.2, 2, 1.5, 50
SOME, MANY, TIMES, FEWEST_KEYS = 0.05, 0.1, 3, 10
GAPS = ["", "NA", "NULL", "NaN"]


def periods(path, time, period):
    """The latest whole ones. Cells stay as written, but for the time, which is put in one format."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table[time] = pd.to_datetime(table[time], format="mixed", utc=True, errors="coerce").dt.tz_localize(None)
    return [rows for _, rows in table.groupby(table[time].dt.to_period(period))][1:-1][-HISTORY - 1 :]


def distance(before, after):
    """The change in the share of gaps or in the values: KS for numbers, total variation for a few labels."""
    before, after = (cells.mask(cells.isin(GAPS)) for cells in (before, after))
    gaps = abs(before.isna().mean() - after.isna().mean())
    numbers = [pd.to_numeric(cells.dropna(), errors="coerce") for cells in (before, after)]
    is_number = all(some.notna().all() for some in numbers)
    sides = numbers if is_number else (before, after)
    shares = pd.concat([cells.value_counts(normalize=True) for cells in sides], axis=1).fillna(0).sort_index()
    change = shares.iloc[:, 1] - shares.iloc[:, 0]
    if is_number:
        return max(gaps, change.cumsum().abs().max())
    return max(gaps, change.abs().sum() / 2 if len(change) <= MOST_LABELS else 0)


def is_clockwork(cells, times):
    """It numbers the rows or restates a part of the date, so its moving on is no shift."""
    parts = (times.dt.year, times.dt.quarter, times.dt.month, times.dt.isocalendar().week, times.dt.day)
    is_counter = cells.is_unique and cells.str.isdigit().all()
    return is_counter or any(cells.groupby(part).nunique().max() == 1 for part in parts)


def surge(before, after):
    """The rise in the share of gaps, or of zeros, if that is now three times what it was."""
    shares = [(cells.isin(GAPS).mean(), cells.str.fullmatch(r"0(\.0*)?").mean()) for cells in (before, after)]
    return max(new - old if new >= TIMES * old else 0 for old, new in zip(*shares, strict=True))


def turnover(before, after):
    """The share of the commonest label that only one side has, in a column of a few labels."""
    shares = pd.concat([cells[~cells.isin(GAPS)].value_counts() / len(cells) for cells in (before, after)], axis=1)
    if len(shares) > MOST_LABELS or pd.to_numeric(shares.index, errors="coerce").notna().all():
        return 0
    return shares[shares.isna().any(axis=1)].max(axis=1).to_numpy().max(initial=0)


def restated(earlier, rows):
    """The columns that a recurring key fixed in all earlier rows, and that now differ for it in a tenth of the rows."""
    earlier, rows = (some.mask(some.isin(GAPS)) for some in (earlier, rows))
    varied = earlier.loc[:, earlier.nunique() >= FEWEST_KEYS]
    for key in varied.columns[varied.nunique() <= varied.count() / TIMES]:
        known = varied.groupby(key)
        fixed = known.first().loc[:, known.nunique().max() == 1].reindex(rows[key]).set_axis(rows.index)
        now = rows[fixed.columns]
        yield from fixed.columns[(fixed.ne(now) & fixed.notna() & now.notna()).mean() >= MANY]


def real_shifts(history, time):
    """For each step: shifts in values, and in how they are recorded. reportgen has no say.

    A shift is large, and twice this table's median step. Half or double the rows, or a restated column, always counts.
    """
    table = pd.concat(history)
    names = [name for name in table if name != time and not is_clockwork(table[name], table[time])]

    def unusual(measure, least):
        steps = pd.DataFrame({name: measure(old[name], new[name]) for name in names} for old, new in pairwise(history))
        return (steps >= least) & (steps >= UNUSUAL * steps.median())

    shifted, recorded = unusual(distance, LARGE), unusual(surge, SOME) | unusual(turnover, MANY)
    growth = np.abs(np.diff(np.log([len(rows) for rows in history])))
    shifted["(rows)"] = (growth >= np.log(MORE_ROWS)) & (growth >= UNUSUAL * np.median(growth))
    recorded["(rows)"] = growth >= np.log(2)
    for place in range(max(len(growth) - CLEAN, 1), len(growth)):  # one period alone fixes too much by luck
        recorded.loc[place, list(set(restated(pd.concat(history[: place + 1])[names], history[place + 1])))] = True
    return [[list(each.columns[each.loc[place]]) for each in (shifted, recorded)] for place in shifted.index]


def damaged(rows, time, amount, label):
    random = np.random.default_rng(0)
    numbers = pd.to_numeric(rows[amount], errors="coerce")

    def changed(column, count, cells, among=rows.index):
        copy, chosen = rows.copy(), random.choice(among, max(round(count), 5), replace=False)
        copy.loc[chosen, column] = cells[chosen] if isinstance(cells, pd.Series) else cells
        return copy

    start, end, commonest = rows[time].min(), rows[time].max(), rows[label].mode()[0]
    faults = {
        "every row twice": pd.concat([rows, rows]),
        "5% of rows twice": pd.concat([rows, rows.sample(frac=0.05, random_state=0)]),
        "first third only": rows[rows[time] <= start + (end - start) / 3],
        "half the rows lost": rows.sample(frac=0.5, random_state=0).sort_index(),
        "2.5% negated": changed(amount, len(rows) / 40, (-numbers).astype(str), rows.index[numbers > 0]),
        "five 999999s": changed(amount, 5, "999999"),
        "another unit": rows.assign(**{amount: numbers * 100}),
        "3% emptied": changed(label, 0.03 * len(rows), ""),
        "twenty dates 54 years late": changed(time, 20, rows[time] + pd.DateOffset(years=54)),
        "a column lost": rows.drop(columns=label),
    }
    # A gate could pass every clean delivery by ignoring drift. These show what its patience costs.
    shifts = {
        "amounts up by a standard deviation": rows.assign(**{amount: numbers + round(numbers.std(), 2)}),
        "a third of amounts zero": changed(amount, len(rows) / 3, "0"),
        "commonest label renamed": rows.assign(**{label: rows[label].replace(commonest, "Zz")}),
    }
    return [("faults", *each) for each in faults.items()] + [("planted shifts", *each) for each in shifts.items()]


def alarms(folder, rows):
    """What would fail each gate, as types of finding with their columns."""
    rows.to_csv(folder / "next.csv", index=False)
    live = reportgen.compare(folder / "base.csv", folder / "next.csv")
    saved = reportgen.compare(folder / "base.json", folder / "next.csv", config=folder / "rules.toml")
    assert not live.data.failures + saved.data.failures

    def failing(findings):
        return {
            (one.evidence["type"], *one.columns, one.evidence["items"][0].get("of", "")): one.message
            for one in findings
            if one.reaches("medium") and one.kind != "broken_rule"
        }

    broken = {
        (one.form, one.name, *one.columns): f"{one.demand} ({one.breaking})"
        for one in saved.other.data.rules
        if not one.holds
    }
    return {"compare": failing(live.findings), "saved base": failing(saved.findings), "drafted rules": broken}


def outcomes(folder, spec):
    """Each gate, what it was tried on, and whether it stopped that."""
    path, time, period, amount, label = spec.split(":")
    history = periods(path, time, period)
    steps = list(zip(pairwise(history), real_shifts(history, time), strict=True))[-CLEAN:]
    for place, ((base, rows), (shifted, recorded)) in enumerate(steps):
        base.to_csv(folder / "base.csv", index=False)
        reportgen.profile(folder / "base.csv", draft_rules=folder / "rules.toml").save(folder / "base.json")
        clean, name = alarms(folder, rows), f"{Path(path).stem} {place} ({len(rows)} rows)"
        print(f"{name}, real shifts: {shifted}, in recording: {recorded}")
        for gate, found in clean.items():
            yield gate, "clean", bool(found)
            yield gate, "clean, with a real shift" if shifted or recorded else "clean, ordinary", bool(found)
            if not shifted:
                yield gate, "clean, ordinary by values alone", bool(found)
            for key, message in found.items():
                print(f"{name}, {gate}, stopped by {key[0]}: {message}", flush=True)
        for group, damage, spoilt in damaged(rows, time, amount, label) if place < PLANTED else ():
            for gate, found in alarms(folder, spoilt).items():
                yield gate, group, (is_caught := bool(found.keys() - clean[gate].keys()))
                if not clean[gate]:
                    yield gate, f"{group}, in a delivery that passed", is_caught
                if not is_caught:
                    print(f"{name}, {gate}, missed: {damage}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [result for spec in sys.argv[1:] for result in outcomes(Path(scratch), spec)]
    tried, stopped = Counter(result[:2] for result in results), Counter(result[:2] for result in results if result[2])
    for key, count in sorted(tried.items()):
        print(*key, f"stopped {stopped[key]} of {count}", sep="\t")
