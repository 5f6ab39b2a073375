"""How far names support a link. They never make one alone."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from reportgen.lexicon import word_list
from reportgen.parse.names import PEOPLE, last_word, names_code, words

Words = tuple[str, ...]

_AFFIXES, _TABLE_AFFIXES = word_list("links", "affixes"), word_list("links", "table affixes")
_GLUED_AFFIX = re.compile(r"(.{3,}?|.)(id|key|code|no|num|number)")
_IRREGULAR = {"people": "person", "children": "child"}
# Where a plural cannot be told from a singular (menus, campus, houses), both lose the ending.
_ENDING = re.compile(r"(?:(?<=ss)es|(?<=x)es|(?<=[cs]h|.o)es?|(?<=.u)s(?:es?)?|(?<=..[^s])s)$")
_COUNTING = {("no",), ("nr",), ("nbr",), ("num",), ("number",)}  # num_parts counts, where part_num refers
_ROLES = {"staff roles": "staff", "account roles": "accounts"}


class Support(IntEnum):
    NONE = 0
    HINT = 1  # ship_via and shippers; manager and employees
    COLUMN = 2  # it is named like the parent's column
    TABLE = 3  # it is named after the parent, as billing_customer_id is
    WHOLLY = 4  # and after nothing else


class KeyName(NamedTuple):
    """Of a column."""

    words: Words
    stem: Words  # without "id" and the like
    is_key: bool
    table: Words
    is_junction: bool = False  # another column has the table's last word, as publisher_id in game_publisher

    @property
    def is_own(self) -> bool:
        """Whether it names the rows of its own table, as id and order_id do in orders."""
        return not self.stem or _stands_for("".join(self.stem), self.table)

    @property
    def ends_table(self) -> bool:
        """As status_id does order_status, and addr_id customer_address."""
        return len(self.stem) == 1 and _stands_for(self.stem[0], self.table[-1:])

    @property
    def is_relative(self) -> bool:
        """Whether it speaks of another row of its table, as previous_order_id and copied_from_order_id do."""
        return any(word in _listed(kind) for word in self.stem for kind in ("same table", "prepositions"))

    @property
    def thing(self) -> Words:
        """The same for team_id, team_code and team_name."""
        return self.stem[:-1] if self.stem[-1:] == ("name",) else self.stem


def subjects(tables: Collection[str]) -> dict[str, Words]:
    """What each table is named after, without its schema or folder, and without words that all the names share."""
    named = {}
    for table in tables:
        whole = _words(table.rpartition("/")[2].partition(".")[0] if "/" in table else table.rpartition(".")[2])
        named[table] = tuple(word for word in whole if word not in _TABLE_AFFIXES) or whole
    shared = set.intersection(*map(set, named.values()))
    own = {table: tuple(word for word in some if word not in shared) for table, some in named.items()}
    return own if all(any(map(str.isalpha, some)) for some in own.values()) else named


def column_names(subject: Words, columns: list[str]) -> dict[str, KeyName]:
    """A short prefix that all columns share, as in o_orderkey and o_custkey, says nothing of any."""
    split = [_words(column) for column in columns]
    prefixes = {some[0] if len(some) > 1 else "" for some in split}
    if len(split) > 1 and len(prefixes) == 1 and 0 < len(prefixes.pop()) <= 2:
        split = [some[1:] for some in split]
    names = {}
    for column, some in zip(columns, split, strict=True):
        some = (*some[:-1], *_unglued(some[-1])) if some else some
        stem = tuple(word for word in some if word not in _AFFIXES)
        is_key = (stem != some or names_code(column)) and not (some[:1] in _COUNTING and is_plural(column))
        if stem and stem[0] in word_list("links", "row numbers") and all(map(str.isdigit, stem[1:])):
            some, stem, is_key = (), (), False
        names[column] = KeyName(some, stem, is_key, subject)
    ending = {column for column, name in names.items() if name.is_key and name.ends_table}
    return {column: name._replace(is_junction=bool(ending - {column})) for column, name in names.items()}


def support(child: KeyName, parent: KeyName, is_primary: bool) -> Support:
    """`is_primary` says that the parent's column is the one by which its table is likeliest to be known."""
    if not child.stem:
        return Support.NONE
    if child.is_key and child.stem[-1].isdigit() and child.stem[1:] and all(map(str.isalpha, parent.table)):
        child = child._replace(stem=child.stem[:-1])  # team1_id and team_id_2
    is_alike = bool(parent.stem) and _ends_with(child.stem, parent.stem) and (child.is_key or not parent.is_key)
    is_by_id = child.is_key and is_primary
    if is_primary or is_alike or (parent.is_key and parent.is_own):
        stem, last = "".join(child.stem), child.stem[-1]
        is_near = is_by_id and not parent.is_junction
        is_short = (child.is_key and _stands_for(stem, parent.table)) or (is_near and _leaves_out(child, parent.table))
        is_own_list = not parent.is_junction and parent.table == child.table + child.stem  # status in orders
        if is_short or is_own_list or stem == "".join(parent.table):
            return Support.WHOLLY
        is_spread = is_near and (last,) == parent.table[-1:] and set(parent.table) <= set(child.table + child.stem)
        is_abbreviation = child.is_key or (last,) == parent.stem  # head_dept, where the parent has dept_no
        if is_spread or _ends_with(child.stem, parent.table) or (is_abbreviation and _stands_for(last, parent.table)):
            return Support.TABLE
    is_alike |= is_by_id and parent.ends_table and _stands_for(child.stem[-1], parent.stem)
    if is_alike or child.stem == parent.stem:
        return Support.COLUMN
    return Support.HINT if is_primary and _hints(child, parent) else Support.NONE


def are_alike(first: KeyName, second: KeyName) -> bool:
    """For the parts of composite keys, and for copies: year and yearID, or teamID and teamIDwinner."""
    shorter, longer = sorted((set(first.stem or first.table), set(second.stem or second.table)), key=len)
    # A customer's age is not the customer.
    return shorter == longer or first.words == second.words or (first.is_key == second.is_key and shorter < longer)


def is_plural(name: str) -> bool:
    """A column called orders counts them, where one called order refers to one."""
    return (word := last_word(name)).endswith("s") and not word.endswith("us") and _singular(word) != word


def _leaves_out(child: KeyName, table: Words) -> bool:
    """In shop_order, customer_id is short for shop_customer_id, and status_id for shop_orderstatus_id."""
    start = (whole := "".join(table)).removesuffix("".join(child.stem))
    is_shared = start in child.table or (len(start) > 2 and "".join(child.table).startswith(start))
    return is_shared and start != whole and table != child.table


def _hints(child: KeyName, parent: KeyName) -> bool:
    """The whole name must speak of the parent: a father's age and a customer's rating refer to no one."""
    subject = [word for word in child.stem if word not in _listed("prepositions")]
    if child.table == parent.table:
        others = set(subject) - set(parent.table)
        is_people = not (_listed("staff") | _listed("staff roles") | PEOPLE).isdisjoint(parent.table + parent.stem)
        is_boss = not others.isdisjoint(_listed("staff roles"))  # a clerk's is a clerk, and a shop's is no shop
        return bool(others) and others <= _listed("same table") and (is_people or not is_boss)
    known_as = {*parent.table, *parent.stem}
    if any(child.stem[-1] in _listed(role) and _listed(who) & known_as for role, who in _ROLES.items()):
        return True
    table = "".join(parent.table)
    qualifiers = _AFFIXES | _listed("prepositions") if child.is_key else _AFFIXES
    is_qualified = any(word == table and following in qualifiers for word, following in pairwise(child.words))
    is_short = not parent.is_junction and _ends_with(parent.table, child.stem)
    if is_qualified or is_short:  # team_id_winner, member_in_charge_id; type_id, maker
        return True
    return len(subject) == 1 < len(child.stem) and len(subject[0]) > 3 and table.startswith(subject[0])


@lru_cache(maxsize=4096)
def _stands_for(short: str, table: Words) -> bool:
    """As cust does for customer, and dept for department. Film does not for film_actor, which is another thing."""
    full = "".join(table)
    if short == full:
        return True
    if len(table) > 1 or not 3 <= len(short) <= 4 or len(full) < len(short) + 2 or not full.isalpha():
        return False
    return full.startswith(short) or (full.startswith(short[:-1]) and full.endswith(short[-1]) and len(short) == 4)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(map(_singular, word_list("links", name)))


def _unglued(word: str) -> Words:
    """Custkey, mgrid and dno each end in an affix, and hybrid and casino do not."""
    glued = _GLUED_AFFIX.fullmatch(word)
    if glued and word not in _AFFIXES:
        front, affix = glued.groups()
        if affix == "key" or len(front) == 1 or names_code(word) or front in _listed("same table"):
            return _singular(front), affix
    return (word,)


def _ends_with(longer: Words, ending: Words) -> bool:
    return any("".join(longer[start:]) == "".join(ending) for start in range(len(longer)))


def _words(name: str) -> Words:
    """With the digits, which tell table_1_id from table_2_id."""
    spaced = re.sub(r"(?<=[a-z]{3}ed)by$", "_by", re.sub(r"(?<=[a-z])ID(?=[A-Za-z]{2})", "_id_", name))
    pieces = re.split(r"(\d+)", spaced)
    plain = (_singular(word) for piece in pieces for word in ([piece] if piece.isdigit() else words(piece)))
    # Only as a singular is salespersons taken apart.
    return tuple(part for word in plain for part in (map(_singular, words(word)) if words(word)[1:] else [word]))


@lru_cache(maxsize=4096)
def _singular(word: str) -> str:
    """The same for a noun and its plural, if not always a word: movie and movies are both movy."""
    return _ENDING.sub("", re.sub(r"(?<=..)ies?$", "y", _IRREGULAR.get(word, word)))
