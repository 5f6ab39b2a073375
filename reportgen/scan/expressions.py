"""The SQL expressions of --where and --derive."""

import re
from dataclasses import dataclass

import polars as pl

from reportgen.errors import InputError, require_columns, suggestion

_EXAMPLE = "Write SQL such as age > 18 AND city = 'Oslo', with double quotes around a name that has spaces."


@dataclass(frozen=True)
class Expression:
    option: str
    names: dict[str, str]  # the columns it uses, by key
    sql: str  # written out again from the checked syntax tree, with keys for names
    masked: str  # as typed, without its values

    @classmethod
    def compile(cls, typed: str, keys: dict[str, str], option: str) -> "Expression":
        import sqlglot
        from sqlglot import exp

        # Polars would run a subquery, and its table functions open files.
        queries = (exp.Query, exp.Table, exp.Values, exp.Star, exp.Unnest)
        try:
            tree = sqlglot.parse_one(typed, into=exp.Condition)
        except (sqlglot.errors.SqlglotError, RecursionError) as error:
            raise InputError(f"{option}: this is not one SQL expression. {_EXAMPLE}") from error
        if tree.find(*queries) or any(call.sql().lower().startswith("read_") for call in tree.find_all(exp.Func)):
            raise InputError(f"{option}: subqueries and table functions are not allowed. Use columns and values.")
        if tree.find(exp.AggFunc, exp.Window):
            raise InputError(f"{option}: an expression can use only the row's own values. Write totals as numbers.")
        names = {}

        def keyed(node: exp.Expression) -> exp.Expression:
            if not isinstance(node, exp.Column):
                return node
            name = ".".join(part.name for part in node.parts)
            if name not in keys and node.this.args.get("quoted"):
                advice = suggestion(name, keys)
                raise InputError(f"{option}: there is no column {name!r}. If it is text, use single quotes. {advice}")
            require_columns([name], keys, option)
            names[keys[name]] = name
            return exp.column(keys[name])

        sql = tree.transform(keyed).sql(comments=False)
        masked = tree.transform(lambda node: exp.var("•••") if isinstance(node, exp.Literal) else node)
        return cls(option, names, sql, masked.sql(comments=False))

    def evaluate(self, rows: pl.DataFrame) -> pl.Series:
        try:
            return rows.sql(f"SELECT *, ({self.sql}) AS result FROM self")["result"]
        except pl.exceptions.PolarsError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            cause = re.sub(r"\bc\d+\b", lambda key: self.names.get(key[0], key[0]), cause)
            cause = cause.partition(" values: ")[0]  # a failed cast lists cells
            raise InputError(f"{self.option}: {cause}. Check the functions and the types of the columns.") from error
