"""Values that pile up at a limit."""

from collections.abc import Iterator

from reportgen.analyse.table import Table
from reportgen.findings.charts import marked_histogram
from reportgen.findings.meanings import is_share
from reportgen.findings.phrases import itemised, rows_of, spelled
from reportgen.findings.rules import is_wanted, rule
from reportgen.findings.searches.suspects import Screened, screened
from reportgen.findings.values import Values
from reportgen.report.findings import Finding
from reportgen.wording import quoted

_MATTERS = 0.02  # of the rows


@rule
def piled_up_at_a_limit(table: Table) -> Iterator[Finding]:
    piles = [(one, pile) for c, one in screened(table).items() if is_wanted(table, "capped", c) for pile in one.piles]
    piles = [(one, pile) for one, pile in piles if not _is_whole_share(one, pile)]
    if not piles:
        return
    piles.sort(key=lambda pair: (not _is_censored(*pair), -pair[1].rows))
    one, pile = piles[0]
    share = pile.rows / one.column.count
    yield Finding(
        kind="capped",
        severity="medium" if _is_censored(one, pile) and share >= _MATTERS else "low",
        columns=list(dict.fromkeys(one.column.name for one, _ in piles)),
        message=f"{itemised(piles, lambda pair: _clause(*pair))}.",
        why="A pile-up at the very end suggests a limit of the scale or the instrument, where one value stands for "
        "everything beyond it. Means and slopes then understate the real differences.",
        advice="Find out whether it is a limit. If so, prefer medians, flag those rows, or use a model for censored "
        "values.",
        evidence={
            "piles": [
                {
                    "column": one.column.name,
                    "value": pile.low,
                    "rows": pile.rows,
                    "end": "high" if _is_ceiling(one, pile) else "low",
                }
                for one, pile in piles
            ]
        },
        chart=marked_histogram(one.column, [pile], f"{quoted(one.column.name)}, with the pile-up marked"),
        consequence=0.45 + 0.4 * share,
    )


def _is_ceiling(one: Screened, pile: Values) -> bool:
    return pile.low > one.rest.high


def _is_censored(one: Screened, pile: Values) -> bool:
    """A floor is more often a true minimum, and 100 a true maximum."""
    return _is_ceiling(one, pile) and pile.high != 100


def _is_whole_share(one: Screened, pile: Values) -> bool:
    return (pile.high == 1 and one.rest.low >= 0) or (pile.high == 100 and is_share(one.column))


def _clause(one: Screened, pile: Values) -> str:
    column, end = one.column, "highest" if _is_ceiling(one, pile) else "lowest"
    return (
        f"{quoted(column.name)} piles up at its {end} value, {spelled(column, pile.low, exact=True)}, "
        f"in {rows_of(pile.rows, column.count)}"
    )
