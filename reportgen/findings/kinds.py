"""Every kind of finding. Evidence names its kind, and the kinds that it gives way to."""

from reportgen.errors import InputError, suggestion
from reportgen.options import Options

FAMILIES = {
    "What the table is": (
        "mixed_units", "aggregate_rows", "weight_column", "count_column", "running_total", "multi_value", "answers",
    ),
    "Columns that are not variables": ("identifier", "personal_data", "constant"),
    "Missing values": ("missing", "missing_pattern", "disguised_missing"),
    "Wrong values": (
        "duplicate_rows", "implausible_values", "mixed_types", "inconsistent_labels", "damaged_identifier",
        "suspect_cells",
    ),
    "Shapes": ("concentration", "outliers", "skew", "capped", "heaping", "multimodal", "rare_levels"),
    "Time": ("coverage_change", "level_shift", "partial_period", "time_gap", "trend", "elapsed_time"),
    "Relationships": ("formula", "redundant", "collinearity", "reversal", "interaction", "nonlinear", "association"),
    "With a target": (
        "leakage", "imbalance", "driver", "informative_missing", "confounding", "pure_segment", "weak_segment",
        "label_errors",
    ),
    "With clusters": ("clusters",),
    "Between two tables": ("schema_change", "drift", "new_levels", "shared_rows", "volume"),
    "With rules": ("broken_rule",),
    "In a catalog": ("orphans", "join_fanout"),
}  # fmt: skip
KINDS = [kind for kinds in FAMILIES.values() for kind in kinds]


def check_silenced(options: Options) -> None:
    for entry in options.silence:
        if (kind := entry.partition(":")[0]) not in KINDS:
            raise InputError(f"--silence: there is no kind of finding {kind!r}. {suggestion(kind, KINDS)}")
