"""Which columns refer to which. Values must fit; where chance could explain the fit, names must agree too."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice, product
from math import comb, prod
from typing import NamedTuple

from reportgen.links.keys import PROBES, Key, KeyOverlap, join_counts, overlaps
from reportgen.links.naming import Support, are_alike, support
from reportgen.links.outlines import NEARLY_UNIQUE, Field, Outline

_MOST = 0.8  # of a column: enough where no name helps
# The share of a column that must be found in the parent. The clearer the name, the more orphans are believable.
_LEAST_SHARE = {Support.WHOLLY: 0.2, Support.TABLE: 0.5, Support.COLUMN: 0.5, Support.HINT: 0.9, Support.NONE: _MOST}
_ALL = 0.95  # but for a few slips
_CHANCE = 1e-6  # of so many numbers all falling among the parent's; small, as thousands of pairs are tried
_IRREGULAR = 1e-4  # of the moments in a period: fewer than even a yearly series holds of its days
_FEWEST_LABELS = 3  # Y and N are among the letters of any list
_FEWEST_UNIQUE = 10
_SHORT = 30  # values; below that, two counters often end alike, and two lists of names often overlap
_FEW = 0.1  # of a parent's rows: what a subtype holds, or what any small numbers cover
_MOST_READINGS = 4  # of one composite key in one table, as for a winner and a loser

Names = tuple[str, ...]
KeyMaker = Callable[[str, Names], Key]  # from a table and its columns
Referents = dict[str, dict[str, str]]  # by table and column: the parent


class Pairing(NamedTuple):
    child: Key
    parent: Key
    declared: bool = False


class KeyFit(NamedTuple):
    child: Field
    parent: Field
    overlap: KeyOverlap
    support: Support


def fits(outlines: Sequence[Outline]) -> list[KeyFit]:
    """Every column that lies largely within a possible key or a private column."""
    fields = {field.key: field for outline in outlines for field in outline.fields.values()}
    parents = [key for key, field in fields.items() if field.private or _may_be_parent(field)]
    found = []
    for overlap in overlaps(list(fields), parents, min(_LEAST_SHARE.values())):
        child, parent = fields[overlap.child], fields[overlap.parent]
        found.append(KeyFit(child, parent, overlap, support(child.name, parent.name, parent.is_primary)))
    return found


def is_beyond_chance(overlap: KeyOverlap) -> bool:
    """Labels do not coincide. Numbers and dates do, unless the parent leaves many gaps and the child avoids them."""
    tried = min(overlap.child.distinct, PROBES)
    found = round(overlap.of_values * tried)
    if overlap.child.distinct < _FEWEST_LABELS:
        return False
    # One hit is left out, as the range that gives the chance was drawn around the values themselves.
    return comb(tried, found) * overlap.chance ** max(found - 1, 0) < _CHANCE


def all_links(
    outlines: Sequence[Outline], found: Sequence[KeyFit], declared: Sequence[Pairing], key: KeyMaker
) -> list[Pairing]:
    """A link on a column that repeats in the parent gives way to one on the whole of the parent's key."""
    tables = {outline.name: outline for outline in outlines}
    singles = [_widened(each, tables, key) for each in _single_links(found, declared)]
    composites = list(_composite_links(outlines, [*declared, *singles], key))
    covered = {(each.child.table, name, each.parent.table) for each in composites for name in each.child.names}
    singles = [each for each in singles if (each.child.table, each.child.name, each.parent.table) not in covered]
    return [*declared, *singles, *composites]


def _single_links(found: Sequence[KeyFit], declared: Collection[Pairing]) -> list[Pairing]:
    """At most one parent for each column. Where a table declares its keys, only a clear name adds to them."""
    taken = {(each.child.table, name) for each in declared for name in each.child.names}
    declaring = {each.child.table for each in declared} | {each.parent.table for each in declared}
    candidates: dict[Field, list[KeyFit]] = defaultdict(list)
    for fit in found:
        child, parent = fit.overlap.child, fit.overlap.parent
        is_open = fit.support >= Support.TABLE or not {child.table, parent.table} <= declaring
        if is_open and (child.table, child.name) not in taken and _is_plausible(fit):
            candidates[fit.child].append(fit)
    chosen = sorted(filter(None, map(_best, candidates.values())), key=_merit, reverse=True)
    links: list[Pairing] = []
    linked: set[tuple[str, Names]] = set()
    used: set[tuple[str, Key]] = set()
    joined = {(each.child.table, each.parent.table) for each in declared}
    parents = {each.child: each.parent for each in declared}
    for fit in chosen:
        child, parent = fit.overlap.child, fit.overlap.parent
        tables = child.table, parent.table
        # Beside a link, a customer's name and address in the orders are copies, and not further links.
        is_further = fit.support >= Support.TABLE and (child.table, fit.child.name.thing) not in linked
        is_role = fit.support >= Support.COLUMN and fit.child.name.stem != fit.parent.name.stem
        is_usual = fit.parent.is_primary or ((fit.parent.name.is_key or is_role) and (child.table, parent) in used)
        is_joined = tables in joined or (tables[::-1] in joined and not is_role)
        is_copy = is_joined and not is_usual and not is_further
        if not is_copy and not _leads_back(fit, parents):
            links.append(Pairing(child, parent))
            linked.add((child.table, fit.child.name.thing))
            if fit.child.name.stem == fit.parent.name.stem:  # in no role, so the parent's bare name adds nothing
                linked.add((child.table, fit.parent.name.table))
            used.add((child.table, parent))
            parents[child] = parent
            joined.add(tables)
    return links


def _widened(link: Pairing, tables: Mapping[str, Outline], key: KeyMaker) -> Pairing:
    """A few towns share a name, and their country tells them apart. Repeats in a table's own id stay faults."""
    child, parent = tables[link.child.table], tables[link.parent.table]
    end = parent.fields[link.parent.name]
    if child is parent or (end.name.is_key and end.name.is_own):
        return link
    if end.key.uniqueness == 1:
        return _scoped(link, child, parent, key)
    shared = (
        name
        for name, field in parent.fields.items()
        if name in child.fields and name not in (link.child.name, link.parent.name)
        if field.key.uniqueness < NEARLY_UNIQUE and (field.name.is_key or field.key.kind == "text")
    )
    for name in islice(shared, _MOST_READINGS):
        if (theirs := key(parent.name, (link.parent.name, name))).uniqueness == 1:
            ours = key(child.name, (link.child.name, name))
            before, after = join_counts(link.child, link.parent), join_counts(ours, theirs)
            if sum(after[lost] - before[lost] for lost in ("orphans", "empty")) < before["multiplied"]:
                return Pairing(ours, theirs)
    return link


def _scoped(link: Pairing, child: Outline, parent: Outline, key: KeyMaker) -> Pairing:
    """In a table that starts with book_id and page_no, pages are unique only while there is one book."""
    scope, *others = parent.fields.values()
    name = scope.key.name
    is_scope = scope.name.is_key and scope.key.distinct == 1 and bool(others) and others[0].key is link.parent
    if not is_scope or name not in child.fields or name == link.child.name:
        return link
    counts = join_counts(child.fields[name].key, scope.key)
    if counts["orphans"] or counts["empty"]:
        return link
    return Pairing(key(child.name, (name, link.child.name)), key(parent.name, (name, link.parent.name)))


def _composite_links(outlines: Sequence[Outline], known: Collection[Pairing], key: KeyMaker) -> Iterator[Pairing]:
    """Columns that are named like a composite key of another table, and whose combinations are found in it."""
    declaring = {each.child.table for each in known if each.declared}
    refers: Referents = defaultdict(dict)
    own = {field.key for outline in outlines for field in outline.fields.values() if field.name.is_own}
    for each in known:
        # Repeats in a table's own id are faults. In another column, they show that it is a part of the key.
        if each.declared or each.parent.uniqueness >= (NEARLY_UNIQUE if each.parent in own else 1):
            refers[each.child.table][each.child.name] = each.parent.table
    keys = [(parent, names) for parent in outlines for names in parent.composites]
    # First a key that names its table, a short one, a small table: that lists the things, and others are about them.
    keys.sort(key=lambda each: (not each[0].is_named_by(each[1]), len(each[1]), each[0].fields[each[1][0]].key.rows))
    for child in (outline for outline in outlines if outline.name not in declaring):
        widened = (each for each in known if each.child.table == child.name and each.child.names[1:])
        used = [(each.parent.names, set(each.child.names)) for each in widened]
        for parent, ends in keys:
            if parent.name in (child.name, *refers[child.name].values()) or child.name in refers[parent.name].values():
                continue
            for names in islice(_namesakes(child, parent, ends), _MOST_READINGS):
                # A column serves one key, but may do so in several readings.
                is_taken = any(set(names) == some if by is ends else set(names) & some for by, some in used)
                if is_taken or _is_unrelated(child, names, parent, ends, refers, key):
                    continue
                ours, theirs = key(child.name, names), key(parent.name, ends)
                is_smaller = (ours.distinct, child.name) < (theirs.distinct, parent.name)
                is_child = theirs.uniqueness >= NEARLY_UNIQUE and (ours.uniqueness < NEARLY_UNIQUE or is_smaller)
                if is_child and any(overlaps([ours], [theirs], NEARLY_UNIQUE)):
                    used.append((ends, set(names)))
                    yield Pairing(ours, theirs)


def _is_unrelated(child: Outline, names: Names, parent: Outline, ends: Names, refers: Referents, key: KeyMaker) -> bool:
    """Like-named columns may refer to different tables, and siblings share parents without being each other's."""
    ours, theirs = refers[child.name], refers[parent.name]
    if any(ours[one] != theirs[its] for one, its in zip(names, ends, strict=True) if one in ours and its in theirs):
        return True
    # Where each column has its parent, a table that holds most of their combinations fits by that alone.
    is_grid = 2 * parent.fields[ends[0]].key.rows > prod(parent.fields[end].key.distinct for end in ends)
    if (parent.has_id or is_grid) and set(names) <= ours.keys():
        return True
    shared = {name for name, table in theirs.items() if table in ours.values()}
    if not shared or parent.is_named_by(ends):
        return False
    return shared.isdisjoint(ends) or key(child.name, names).uniqueness >= NEARLY_UNIQUE


def _namesakes(child: Outline, parent: Outline, key: Names) -> Iterator[Names]:
    choices = []
    for part in (parent.fields[name] for name in key):
        alike = [
            name
            for name, field in child.fields.items()
            if field.name.stem and field.key.kind == part.key.kind and not field.is_measure
            if are_alike(field.name, part.name)
        ]
        if not alike:
            return iter(())
        same = [name for name in alike if child.fields[name].name.stem == part.name.stem]
        choices.append(same or alike)
    return (names for names in product(*choices) if len(set(names)) == len(names))


def _may_be_parent(field: Field) -> bool:
    key = field.key
    is_unique = key.uniqueness >= NEARLY_UNIQUE and field.is_filled
    is_label = key.kind == "text" or field.name.is_key or field.type == "identifier"
    return field.is_primary or (is_unique and is_label and field.type != "text")


def _is_plausible(fit: KeyFit) -> bool:
    if not _may_be_parent(fit.parent) or fit.overlap.share < _LEAST_SHARE[fit.support] or not _may_refer(fit):
        return False
    if not fit.parent.is_primary:
        return fit.support >= Support.TABLE or _fits_second_key(fit)
    if fit.support >= Support.COLUMN:
        return _bears_out_name(fit)
    if fit.parent.key.uniqueness < NEARLY_UNIQUE:
        return False
    return _bears_out_hint(fit) if fit.support == Support.HINT else _fits_unnamed(fit)


def _may_refer(fit: KeyFit) -> bool:
    child, parent = fit.child, fit.parent
    if child.key.kind == "fraction" or child.is_measure:
        return False
    is_own = child.name.is_own or (child.name.ends_table and fit.support < Support.TABLE)
    if child.is_primary and is_own:  # a table's own counter fits inside any longer one
        if fit.support == Support.WHOLLY and child.key.uniqueness < parent.key.uniqueness:
            return True  # auth_id is short for authorship too, but it repeats there
        is_telling = child.key.kind == "text" or is_beyond_chance(fit.overlap)
        return is_telling and parent.key.distinct >= child.key.distinct and parent.is_primary
    if child.key.table != parent.key.table:
        # A table's second id is as much its own as the first.
        return fit.support > Support.NONE or parent.is_primary or not (is_own and child.name.is_key)
    is_own &= child.name.is_key or child.key.kind != "text"  # a river's river is another
    # A second id beside the first is a twin, unless it is named like a link to the row before.
    is_twin = is_own or (child.key.uniqueness >= NEARLY_UNIQUE and not child.name.is_relative)
    is_code = parent.name.is_key and parent.name.is_own and parent.key.kind == "text"  # a course_code beside an id
    is_known_by = parent.is_primary or (is_code and is_beyond_chance(fit.overlap))
    return not is_twin and (is_known_by or fit.support == Support.COLUMN)


def _fits_second_key(fit: KeyFit) -> bool:
    """In a short table, any column may happen to be unique."""
    child, parent, overlap, named = fit
    is_sound = parent.key.uniqueness == 1 and parent.key.distinct >= child.key.distinct
    if not is_sound or overlap.of_values < _MOST:
        return False
    if named == Support.COLUMN and parent.name.is_key:
        # A counter that is named after another thing refers to that, as the child does.
        is_telling = parent.name.is_own or parent.name.ends_table or child.key.kind == "text"
        return parent.key.distinct >= _FEWEST_UNIQUE and (is_telling or is_beyond_chance(overlap))
    if child.key.kind == "whole":
        return overlap.of_values == 1 and is_beyond_chance(overlap)
    # Two columns of colours or surnames draw on one stock of words, and neither refers to the other.
    if _has_own_labels(child) and overlap.of_values < _ALL:
        return False
    is_exact = overlap.of_values == 1 and named == Support.NONE
    is_long = parent.key.distinct >= _FEWEST_UNIQUE if is_exact else child.key.distinct >= _SHORT
    return is_long and child.key.kind == "text" and is_beyond_chance(overlap)


def _has_own_labels(field: Field) -> bool:
    return not field.name.thing and field.key.uniqueness >= NEARLY_UNIQUE


def _bears_out_name(fit: KeyFit) -> bool:
    """Numbers that are not called an id need more than a name: first_order may be one, and sort_order is not."""
    child, parent, overlap, named = fit
    if named == Support.COLUMN and child.is_time and child.is_primary:
        # Two series may cover the same days, and neither lacks the other's.
        return overlap.of_values == 1 and parent.key.distinct > child.key.distinct
    is_list = child.is_primary or _has_own_labels(child)
    if named == Support.COLUMN and is_list and overlap.share < _MOST:
        return child.name.is_key and is_beyond_chance(overlap)  # two lists, each with codes or names of its own
    if child.key.kind != "whole" or child.name.is_key or child.is_time or named == Support.WHOLLY:
        return True
    is_repeated_elsewhere = child.key.table != parent.key.table and child.key.uniqueness < NEARLY_UNIQUE
    is_wide = overlap.spanned >= _MOST or _is_wide(overlap)
    return is_beyond_chance(overlap) or (is_repeated_elsewhere and is_wide)


def _bears_out_hint(fit: KeyFit) -> bool:
    """One value shows nothing, nor do small numbers that reach few of another table's rows."""
    child, parent, overlap, _ = fit
    is_varied = child.key.distinct > 1 or overlap.is_offset
    is_wide = overlap.spanned >= _FEW or child.key.table == parent.key.table or child.key.kind != "whole"
    return overlap.of_values >= NEARLY_UNIQUE and (child.name.is_key or (is_varied and is_wide))


def _fits_unnamed(fit: KeyFit) -> bool:
    child, parent, overlap, _ = fit
    least = 0.5 if overlap.of_rows >= _ALL else _MOST
    if child.name.is_key and parent.name.is_key and parent.name.stem:  # it is named after something else
        least = _ALL
    if child.is_time:  # any date of the right years is in a calendar
        is_irregular = child.key.kind == "date" and overlap.chance < _IRREGULAR
        return is_irregular and overlap.of_values == 1 and is_beyond_chance(overlap)
    return overlap.of_values >= least and (is_beyond_chance(overlap) or _spans(fit) or _hits_band(fit))


def _hits_band(fit: KeyFit) -> bool:
    """Numbers of any name that are all among a narrow band of ids. Another counter may start there too."""
    child, parent, overlap, _ = fit
    is_counter = child.is_primary or child.name.is_own or (child.name.is_key and child.key.uniqueness == 1)
    is_inside = child.key.distinct >= (2 if child.name.is_key else _FEWEST_LABELS) and overlap.of_values == 1
    return overlap.is_narrow and parent.name.is_key and is_inside and not is_counter


def _spans(fit: KeyFit) -> bool:
    """An id that repeats, and that starts and ends where the parent's counter does, or lies in one far from zero."""
    child, parent, overlap, _ = fit
    is_id = child.type == "identifier" or child.name.is_key
    is_namesake = child.name.words == parent.name.words
    if not is_id or (child.name.is_own and not is_namesake) or child.key.uniqueness >= NEARLY_UNIQUE:
        return False
    is_round = len(str(parent.key.distinct).rstrip("0")) == 1  # many things are made by the thousand
    is_telling = overlap.is_offset or is_namesake or (child.key.distinct >= _SHORT and not is_round)
    is_inside = _FEWEST_LABELS <= child.key.distinct <= parent.key.distinct and overlap.of_values == 1
    return is_telling and is_inside and (_is_wide(overlap) or (overlap.is_offset and child.key.distinct >= _SHORT))


def _is_wide(overlap: KeyOverlap) -> bool:
    """Of n values drawn evenly, the outermost leave about 2/n of the range unused."""
    return overlap.spanned >= min(max(1 - 6 / overlap.child.distinct, 0.5), 0.99)


def _merit(fit: KeyFit) -> tuple[float, ...]:
    parent = fit.parent
    is_own = parent.is_primary and parent.name.is_own
    named = len("".join(parent.name.table)) if fit.support >= Support.TABLE else 0  # order_status before status
    is_firm = fit.support >= Support.TABLE or fit.overlap.share >= _MOST
    size = parent.key.uniqueness, parent.key.distinct
    return parent.is_primary, is_firm, fit.support, is_own, fit.overlap.share, named, *size


def _best(candidates: list[KeyFit]) -> KeyFit | None:
    best = max(candidates, key=lambda fit: (fit.support >= Support.TABLE, *_merit(fit)))
    if best.support <= Support.HINT and best.child.key.kind != "text":
        rivals = [fit for fit in candidates if fit.support == best.support and fit.parent.key is not best.parent.key]
        if any(fit.parent.name.is_own >= best.parent.name.is_own for fit in rivals):
            return None  # it fits several counters equally well
    closer = (fit for fit in candidates if _is_closer(fit, best))
    return min(closer, key=lambda fit: fit.parent.key.rows, default=best)


def _is_closer(fit: KeyFit, best: KeyFit) -> bool:
    """The parent's code may fit better than its id. And vendor_terms is about vendors, though all are parties too;
    so is a table whose parties are all among the few vendors."""
    if fit.parent.key.table == best.parent.key.table:
        return fit.support >= best.support and fit.overlap.share > best.overlap.share
    child, parent, overlap, named = fit
    is_same_key = parent.is_primary and parent.name.stem == best.parent.name.stem == child.name.stem
    is_rival = is_same_key and named >= Support.COLUMN and parent.key.uniqueness == 1
    if not is_rival or set(best.parent.name.table) <= set(child.name.table):
        return False
    if set(parent.name.table) < set(child.name.table):
        return overlap.share >= best.overlap.share
    part = parent.key.distinct / best.parent.key.distinct
    is_subtype = part < _FEW and part**child.key.distinct < _CHANCE
    is_below = child.key.distinct < parent.key.distinct or child.key.uniqueness < 1
    return is_subtype and is_below and not join_counts(child.key, parent.key)["orphans"]


def _leads_back(fit: KeyFit, parents: dict[Key, Key]) -> bool:
    """Two tables with the same keys fit each other, and make one link. So does a name that spells out the key."""
    child, step, seen = fit.child.key, fit.parent.key, set()
    is_twin = fit.support == Support.NONE and child.uniqueness == 1
    while step in parents and step not in seen:
        seen.add(step)
        step = parents[step]
        if step is child or (is_twin and step.table == child.table):
            return True
    return False
