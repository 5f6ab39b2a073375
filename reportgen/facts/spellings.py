"""Labels that are spelled in several ways, or that a word list knows."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from reportgen.lexicon import has_word
from reportgen.meaning.telling_labels import is_slip
from reportgen.parse.names import fold, words
from reportgen.table.cell_forms import pattern_of
from reportgen.table.column import Column
from reportgen.table.table import Table

Spellings = list[tuple[str, int]]  # of one label, with their rows; commonest first

FEW_LABELS = 60  # among more, two real labels may well differ by a letter
_MOST_LABELS = 20_000
_MOST_ATTRIBUTES = 30
_FIXED = 0.8  # of the labels have one value of an attribute
_LONGEST_CODE = 5
_SHORT_FORMS = ({"y": "yes", "true": "yes", "n": "no", "false": "no"}, {"m": "male", "f": "female"})
# Marks between letters only: 1.5 is not 15, and A+ is not A-.
_SEPARATORS = r"(?<=[^\W\d_])[\s_.'’-]+(?=[^\W_])|(?<=[^\W\d_])\.$|(?<!\d)\s+|\s+(?!\d)|[\u200b-\u200d\ufeff]"


def labelled(table: Table) -> list[Column]:
    return [column for column in table.categorical if column.dtype == pl.String]


def labels_like(table: Table, word_list: str) -> dict[Column, dict[str, int]]:
    """With their rows, commonest first, for the columns that have any."""
    pattern = pattern_of(word_list)
    found = {column: column.counts.filter(column.counts["value"].str.contains(pattern)) for column in labelled(table)}
    return {column: dict(sorted(rows.rows(), key=lambda row: -row[1])) for column, rows in found.items() if len(rows)}


def variants(table: Table, column: Column) -> list[Spellings]:
    """The label with most rows in unusual spellings comes first."""
    counts = column.counts
    if counts.height > _MOST_LABELS:
        table.journal.limit(f"Spellings are compared among the {_MOST_LABELS:,} commonest labels of a variable.")
        counts = column.levels.head(_MOST_LABELS)
    if counts.height > 500:  # only labels with the same letters and digits need a closer look
        letters = pl.col("value").str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
        counts = counts.filter(letters.is_duplicated())
    groups = _spelled_alike(counts["value"].to_list(), counts["count"].to_list(), column.distinct)
    # Where most labels have variants, a column that tells them apart is the source that wrote them.
    if groups and sum(map(len, groups)) <= column.distinct / 2:
        groups = _not_told_apart(table, column, groups)
    if groups and column.distinct > FEW_LABELS:
        groups = _in_one_region(table, column, groups)
    return sorted(groups, key=lambda group: -sum(count for _, count in group[1:]))


def _not_told_apart(table: Table, column: Column, groups: list[Spellings]) -> list[Spellings]:
    """Two towns with like names lie in different countries, and a town's rows otherwise keep to one country."""
    others = [other.key for other in table.columns.values() if other.role in ("label", "key") and other is not column]
    others = others[:_MOST_ATTRIBUTES]
    recurring = table.sample.frame.filter(column.expr.is_duplicated() & column.expr.is_not_null())
    if not others or recurring.is_empty():
        return groups
    kinds = recurring.group_by(column.key).agg(pl.col(others).drop_nulls().n_unique())
    if not (attributes := [key for key in others if (kinds[key] == 1).sum() >= _FIXED * kinds.height]):
        return groups
    return _sharing(table, column, groups, attributes)


def _in_one_region(table: Table, column: Column, groups: list[Spellings]) -> list[Spellings]:
    """White Hall in one state is not Whitehall in another. Other capitals make no other name."""
    regions = [c.key for c in labelled(table) if c is not column and has_word("keys", words(c.name)[:1], "regions")]
    respaced = [group for group in groups if len({fold(label) for label, _ in group}) > 1]
    if not regions or not respaced:
        return groups
    return [group for group in groups if group not in respaced] + _sharing(table, column, respaced, regions)


def _sharing(table: Table, column: Column, groups: list[Spellings], attributes: list[str]) -> list[Spellings]:
    """The spellings that have a value of each attribute in common with the usual one."""
    rows = table.fullest.frame.filter(column.expr.is_in([label for group in groups for label, _ in group]))
    seen = {
        label: values
        for label, *values in rows.group_by(column.key).agg(pl.col(attributes).drop_nulls().unique()).rows()
    }

    def differ(one: str, other: str) -> bool:
        pairs = zip(seen.get(one, []), seen.get(other, []), strict=False)
        return any(left and right and set(left).isdisjoint(right) for left, right in pairs)

    alike = [[spelling for spelling in group if not differ(spelling[0], group[0][0])] for group in groups]
    return [group for group in alike if len(group) > 1]


def _spelled_alike(labels: list[str], counts: list[int], distinct: int) -> list[Spellings]:
    by_key: dict[str, Spellings] = defaultdict(list)
    for label, count in zip(labels, counts, strict=True):
        key = fold(label)
        by_key[key if key.isalnum() else re.sub(_SEPARATORS, "", key)].append((label, count))
    are_codes = all(label.isupper() and len(label) <= _LONGEST_CODE for label in labels)
    if distinct <= FEW_LABELS and not are_codes:
        for variant, usual in _near_misses({key: sum(count for _, count in group) for key, group in by_key.items()}):
            by_key[usual] += by_key.pop(variant)
    groups = [sorted(group, key=lambda spelling: -spelling[1]) for group in by_key.values() if len(group) > 1]
    return [group for group in groups if not _case_matters(group)]


def _near_misses(rows: dict[str, int]) -> Iterator[tuple[str, str]]:
    """Short forms, and rare labels that drop, add or swap a letter inside a common one."""
    for forms in _SHORT_FORMS:
        answers = sum(rows.get(key, 0) for key in {*forms, *forms.values()})
        if answers > 0.8 * sum(rows.values()):
            yield from ((key, forms[key]) for key in rows if forms.get(key) in rows)
    words = [key for key in rows if len(key) >= 4 and key.isalpha()]
    for rare in words:
        for usual in words:
            if rows[usual] >= 10 * rows[rare] and is_slip(rare, usual):
                yield rare, usual
                break


def _case_matters(group: Spellings) -> bool:
    """Short codes: the genotypes Aa and aa unless one is plainly the usual form, and GBp or mW in any case."""
    labels = [label for label, _ in group]
    longest = max(map(len, labels))
    if longest <= 3 and not all(label.isupper() or label.islower() or label.istitle() for label in labels):
        return True
    everyday = labels[0].lower() in ("m", "f", "y", "n", "no", "ok")
    return longest <= 2 and not everyday and group[0][1] < 5 * group[1][1]
