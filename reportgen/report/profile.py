"""The report on one table."""

from typing import Literal

from msgspec import Struct, field

from reportgen.report.audit import Audit, Models
from reportgen.report.charts import Box, Chart, Matrix
from reportgen.report.clusters import Clusters
from reportgen.report.findings import Finding
from reportgen.report.questions import Question
from reportgen.report.rules import RuleResult
from reportgen.report.variables import Variable

FORMAT_VERSION = 1
MISSING = "(missing)"  # as a group, or as a level within one


class Grain(Struct, kw_only=True):
    """The smallest set of columns that tells rows apart."""

    columns: list[str]
    repeats: int  # rows after the first with the same values in them
    repeats_error: int = 0  # at 95% confidence, where there were too many rows to compare exactly


class Weights(Struct, kw_only=True):
    """Sampling weights. Counts of rows stay counts of respondents."""

    column: str
    sum: float
    effective_rows: float  # Kish's effective sample size


class Dataset(Struct, kw_only=True):
    name: str
    rows: int  # after --where, and counting each row as often as count weights say
    columns: int
    stored_rows: int  # the same without weights
    missing_cells: int
    duplicate_rows: int
    duplicate_rows_error: int = 0  # at 95% confidence, where there were too many rows to compare exactly
    sampled_rows: int  # the size of the sample behind costly questions; `rows` where nothing was sampled
    seed: int
    description: str = ""  # what one row is, who recurs, and the period covered
    grain: Grain | None = None
    entity: str | None = None  # the column of who or what recurs
    time: list[str] = []  # the date that the rows are about, or its parts
    subject: str | None = None  # the outcome or measure that the table seems to be about
    subject_level: str | None = None  # of an outcome, the one whose rate is followed
    weights: Weights | None = None
    notes: list[str] = []  # how the table was read
    settings: list[str] = []  # filters and overrides
    limits: list[str] = []  # what was sampled, approximated or skipped
    failures: list[str] = []  # parts lost to a fault in reportgen


class Pair(Struct, kw_only=True):
    columns: tuple[str, str]
    measure: Literal["pearson", "spearman", "cramers_v", "correlation_ratio"]
    value: float
    rows: int


class Associations(Struct, kw_only=True):
    pearson: Matrix = field(default_factory=Matrix)
    spearman: Matrix = field(default_factory=Matrix)
    cramers_v: Matrix = field(default_factory=Matrix)
    correlation_ratio: dict[str, dict[str, float | None]] = {}  # category, then number
    heatmap: Matrix = field(default_factory=Matrix)  # each pair's own measure, with related variables side by side
    pairs: list[Pair] = []  # strongest first
    closest: list[Pair] = []  # the few strongest pairs of each variable
    plots: list[Chart] = []
    vif: dict[str, float | None] = {}  # null where other variables fix this one exactly
    vif_rows: int = 0
    vif_note: str = ""


class Pattern(Struct, kw_only=True):
    columns: list[str]  # missing in these rows, and nothing else is
    rows: int


class Group(Struct, kw_only=True):
    """A group of under ten rows has no boxes, and one of under five, or ten if they are people, has only its size."""

    value: str
    rows: int
    means: dict[str, float | None] = {}
    boxes: dict[str, Box] = {}
    levels: dict[str, dict[str, int]] = {}  # column, then level
    weighted_share: float | None = None  # under sampling weights: of the table
    weighted_levels: dict[str, dict[str, float]] = {}  # and the shares of `levels`


class Groups(Struct, kw_only=True):
    by: str
    groups: list[Group]
    note: str = ""


class RawRows(Struct, kw_only=True):
    columns: list[str]
    head: list[list[str | None]]
    tail: list[list[str | None]]
    random: list[list[str | None]]


class Profile(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    title: str | None = None
    author: str | None = None
    dataset: Dataset
    findings: list[Finding] = []
    rules: list[RuleResult] = []
    variables: list[Variable]
    associations: Associations
    missing_patterns: list[Pattern] = []
    time_and_place: list[Chart] = []
    questions: list[Question] = []
    groups: Groups | None = None
    target: Audit | None = None
    models: Models | None = None
    clusters: Clusters | None = None
    raw_rows: RawRows | None = None

    @property
    def verdicts(self) -> list[str]:
        """The answers to --target and --clusters."""
        return [part.summary for part in (self.target, self.clusters) if part and part.summary]
