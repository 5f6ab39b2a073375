"""Seeded tables to compare."""

import numpy as np
import polars as pl


def customers(rows, seed):
    random = np.random.default_rng(seed)
    age = random.normal(45, 12, rows).round()
    return pl.DataFrame(
        {
            "age": age,
            "income": random.lognormal(10, 0.5, rows).round(2),
            "visits": random.poisson(1.5, rows),
            "plan": random.choice(["basic", "plus", "premium", "legacy"], rows, p=[0.55, 0.3, 0.14, 0.01]),
            "town": pl.Series(np.minimum(random.zipf(1.5, rows), 500)).cast(pl.String) + "ton",
            "complained": (random.random(rows) < 0.004).astype(int),
            "score": pl.Series(np.where(random.random(rows) < 0.1, np.nan, random.random(rows))).fill_nan(None),
            "churned": (random.random(rows) < np.where(age < 40, 0.5, 0.1)).astype(int),
        }
    )


def kinds(comparison):
    return {(finding.kind, *finding.columns[:1]) for finding in comparison.findings}


def shift(comparison, name):
    return next(shift for shift in comparison.data.variables if shift.name == name)
