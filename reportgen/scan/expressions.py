"""SQL expressions over a row, as in --where and --derive."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct

from reportgen.errors import InputError, require_columns, suggestion
from reportgen.scan.sql_types import BOOLEAN, TEXT, SqlError, cast

if TYPE_CHECKING:
    from reportgen.scan.sql_syntax import Node


class ExpressionError(InputError):
    """An expression does not suit the values of its columns, as they are read so far."""

    def __init__(self, message: str, columns: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.columns = columns


class Expression(Struct, frozen=True):
    option: str  # what its errors start with
    names: dict[str, str]  # the columns it uses, by key
    tree: "Node"
    masked: str  # as typed, without its values

    @classmethod
    def compile(cls, typed: str, keys: dict[str, str], option: str) -> "Expression":
        """`keys` has the key of each column that may be used, by name."""
        from reportgen.scan.sql_evaluation import check_calls, names_in
        from reportgen.scan.sql_syntax import masked, parse

        try:
            tree = parse(typed)
            check_calls(tree)
        except SqlError as error:
            raise InputError(f"{option}: {error}") from None
        used = names_in(tree)
        for name in used:
            if name.text not in keys and name.quoted:
                advice = f"If it is text, use single quotes. {suggestion(name.text, keys)}"
                raise InputError(f"{option}: there is no column {name.text!r}. {advice}")
            require_columns([name.text], keys, option)
        return cls(option, {keys[name.text]: name.text for name in used}, tree, masked(typed))

    def evaluate(self, rows: pl.DataFrame) -> pl.Series:
        """`rows` holds parsed columns by key."""
        from reportgen.scan.sql_evaluation import SqlScope

        with self._blamed():
            return SqlScope({name: rows[key] for key, name in self.names.items()}, rows.height).values(self.tree)

    def holds(self, rows: pl.DataFrame) -> pl.Series:
        """The expression as a condition: true, false, or null where missing values leave it open."""
        values = self.evaluate(rows)
        with self._blamed():
            truths = cast(values, BOOLEAN, strict=False) if values.dtype in (BOOLEAN, TEXT, pl.Null) else None
            if truths is None or truths.null_count() > values.null_count():
                raise SqlError('the expression must be true or false for each row, such as "age > 18".')
        return truths

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        columns = frozenset(self.names.values())
        try:
            yield
        except SqlError as error:
            raise ExpressionError(f"{self.option}: {error}", columns) from None
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OverflowError) as error:
            # Polars' own message may quote a cell.
            if "regex" in str(error).partition("\n")[0].lower():
                cause = "the pattern is not a regular expression. Check its brackets; it cannot look ahead or behind."
            else:
                cause = "a value is out of range or does not fit its format. Use try_strptime, or guard it with CASE."
            raise ExpressionError(f"{self.option}: {cause}", columns) from None
