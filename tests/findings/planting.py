"""Clean tables into which the tests of single-column findings plant one fault."""

import numpy as np
import polars as pl

import reportgen

KINDS = {
    *("missing", "missing_pattern", "disguised_missing", "duplicate_rows", "constant", "identifier", "personal_data"),
    *("inconsistent_labels", "rare_levels", "mixed_types", "outliers", "implausible_values", "capped"),
    *("count_column", "skew", "multimodal"),
}


def clean(rows=500, seed=0):
    """Independent columns, whose names say nothing."""
    rng = np.random.default_rng(seed)
    return {
        "a": rng.normal(170, 9, rows).round(1),
        "b": rng.normal(70, 10, rows).round(1),
        "c": rng.uniform(0, 50, rows).round(2),
        "d": rng.poisson(4, rows).astype(float),
        "e": rng.integers(18, 80, rows).astype(float),
        "g": rng.choice(["north", "south", "east"], rows).astype(object),
    }


def frame(columns):
    return pl.DataFrame({name: np.asarray(cells).tolist() for name, cells in columns.items()}).fill_nan(None)


def found(columns, kind=None, **options):
    source = frame(columns) if isinstance(columns, dict) else columns
    findings = reportgen.profile(source, **options).findings
    return [finding for finding in findings if finding.kind in ({kind} if kind else KINDS)]


def only(columns, **options):
    [finding] = found(columns, **options)
    return finding
