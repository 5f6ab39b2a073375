"""Declared rules, as the scan checks them. Each adds a column to the parsed rows, whose values are tallied."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.options import Rules
from reportgen.parse.missing import for_column, is_missing_token
from reportgen.report.rules import RuleForm
from reportgen.scan.expressions import Expression, ExpressionError
from reportgen.scan.sampling import ROW
from reportgen.scan.sql_types import TEXT, SqlError, cast
from reportgen.scan.tally import Tally
from reportgen.wording import label

if TYPE_CHECKING:
    from reportgen.scan.plan import Plan

_SHARE = re.compile(r"\s*share\s*\((.*)\)\s*<=\s*(0?\.\d+|[01](?:\.0*)?)\s*", re.IGNORECASE | re.DOTALL)


class RowRule(Struct, frozen=True):
    form: RuleForm
    columns: tuple[str, ...]
    name: str = ""
    expression: Expression | None = None
    allowed: tuple[str, ...] = ()
    pattern: str = ""
    fresh: tuple[datetime, datetime] | None = None
    most: float | None = None  # of a check on a share: of the rows, for which `expression` is true or a key repeats
    absent: tuple[str, ...] = ()  # those of its columns that the table lacks
    key: str = ""  # of the column that it adds

    @property
    def counts_repeats(self) -> bool:
        return self.form == "unique" or (self.form == "check" and not self.expression)

    def marks(self, plan: "Plan", parsed: pl.DataFrame, batch: pl.DataFrame, start: int) -> pl.Series:
        """True in the rows that break it, or that are fresh. For a key, its hash. Null where it cannot be checked."""
        cells = parsed.select(plan.keys[name] for name in self.columns)
        marks = pl.Series([None], dtype=pl.Boolean).new_from_index(0, parsed.height)
        if self.expression:
            parsed = parsed.with_columns(_with_codes(plan, name, parsed, batch, start) for name in self.columns)
            with suppress(ExpressionError):  # as when a column has changed type, which must fail the rule
                truths = self.expression.holds(plan.operands(self.expression, parsed))
                marks = (~truths if self.most is None else truths).fill_null(False)
        elif self.counts_repeats:
            is_whole = pl.all_horizontal(pl.all().is_not_null()) | (self.form == "check")
            marks = cells.select(pl.when(is_whole).then(cells.hash_rows())).to_series()
        elif self.form == "not_null":
            marks = cells.to_series().is_null()
        elif not self.fresh:
            [name], values = self.columns, cells.to_series()
            written = _as_written(name, parsed, batch, start) if name in batch.columns else values
            written = written if written.dtype == pl.String else values
            first = written.arg_unique()  # each different cell is judged once
            unlike = written.gather(first).filter(self._unlike(plan, values.gather(first), written.gather(first)))
            marks = (written.is_in(unlike.implode()) if len(unlike) else marks).fill_null(False)
        elif cells.dtypes[0] == pl.Datetime:
            marks = cells.to_series().is_between(*self.fresh).fill_null(False)
        return marks.alias(self.key)

    def tally(self, marks: pl.Series) -> Tally:
        if self.counts_repeats:
            return Tally.of(marks)
        return Tally.holding(pl.DataFrame({"value": [False, True], "count": [(~marks).sum(), marks.sum()]}))

    def _unlike(self, plan: "Plan", values: pl.Series, written: pl.Series) -> pl.Series:
        """A cell that could not be read as its column's kind of value is not missing, and is judged as written."""
        texts = cast(values, TEXT) if values.dtype == pl.Float64 else values.cast(pl.String)
        if values.dtype == pl.Datetime:
            texts = texts.str.replace(r"( 00:00:00)?\.0+$", "")
        if values.dtype == pl.String or written.dtype != pl.String:
            return ~self._fits(texts).fill_null(True)
        options = for_column(plan.options, self.columns[0])
        blanks = [
            text for text in written.filter(values.is_null()).drop_nulls().unique() if is_missing_token(text, options)
        ]
        fits = self._fits(written.str.strip_chars()) | (values.is_null() & written.is_in(blanks))
        if self.form == "allowed":  # 1.0 is 1, and TRUE is true
            fits |= self._fits(texts).fill_null(False)
        return ~fits.fill_null(True)

    def _fits(self, texts: pl.Series) -> pl.Series:
        return texts.is_in(self.allowed) if self.form == "allowed" else texts.str.contains(f"^(?:{self.pattern})$")


def _as_written(name: str, parsed: pl.DataFrame, batch: pl.DataFrame, start: int) -> pl.Series:
    """The cells of the rows that --where has left."""
    return batch[name].rechunk() if parsed.height == batch.height else batch[name].gather(parsed[ROW] - start)


def _with_codes(plan: "Plan", name: str, parsed: pl.DataFrame, batch: pl.DataFrame, start: int) -> pl.Series:
    """A 999999 that only we took for a missing value must not slip through a check of the range."""
    values, reading = parsed[plan.keys[name]], plan.readings[plan.keys[name]]
    if not reading.missing_codes or name in plan.derived or values.dtype != pl.Float64:
        return values
    written = replace(reading, dropped=()).parse(_as_written(name, parsed, batch, start))
    return values.zip_with(~written.is_in(reading.missing_codes).fill_null(False), written)


def row_rules(rules: Rules, known: dict[str, str]) -> list[RowRule]:
    """`known` has the key of each column of the table, by name."""
    now = datetime.now(UTC).replace(tzinfo=None)
    today = datetime(now.year, now.month, now.day)
    declared = [
        *(RowRule("not_null", (name,)) for name in rules.not_null),
        *(RowRule("unique", (key,) if isinstance(key, str) else tuple(dict.fromkeys(key))) for key in rules.unique),
        *(RowRule("allowed", (name,), allowed=tuple(map(label, some))) for name, some in rules.allowed.items()),
        *(RowRule("pattern", (name,), pattern=_checked(name, pattern)) for name, pattern in rules.pattern.items()),
        # A time zone can put a date one day ahead. One beyond that must not make an old table look fresh.
        *(
            RowRule("fresh_days", (name,), fresh=(today - timedelta(days), now + timedelta(1)))
            for name, days in rules.fresh_days.items()
        ),
        *(_check(name, sql, known) for name, sql in rules.check.items()),
    ]
    return [
        replace(rule, key=f"r{place}", absent=tuple(name for name in rule.columns if name not in known))
        for place, rule in enumerate(declared)
    ]


def _checked(name: str, pattern: str) -> str:
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError:
        raise InputError(
            f"rules.pattern: that of {name!r} is not a regular expression. Check its brackets; it cannot look ahead."
        ) from None
    return pattern


def _check(name: str, sql: str, known: dict[str, str]) -> RowRule:
    from reportgen.scan.sql_evaluation import names_in
    from reportgen.scan.sql_syntax import Call, Name, parse

    most, option = None, f"rules.check.{name}"
    if share := _SHARE.fullmatch(sql):
        sql, most = share[1], float(share[2])
    elif re.match(r"(?i)\s*(share|repeated)\s*\(", sql):
        raise InputError(f"{option}: write it as share(CONDITION) <= 0.01, with a number from 0 to 1.")
    used: dict[str, str] = {}
    with suppress(SqlError):  # which compiling reports
        tree = parse(sql)
        used = {column.text: known.get(column.text, column.text) for column in names_in(tree)}
        if isinstance(tree, Call) and tree.name == "repeated":
            if not used or not all(isinstance(argument, Name) for argument in tree.arguments):
                raise InputError(f"{option}: repeated takes the names of columns, as in repeated(order_id, line).")
            return RowRule("check", tuple(used), name, most=most)
    return RowRule("check", tuple(used), name, Expression.compile(sql, used, option), most=most)
