"""Whether a column holds people's names."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import Literal

from reportgen.lexicon import word_list
from reportgen.meaning.scales import MOST_LEVELS, find_scale
from reportgen.parse.names import PEOPLE, fold, words

# What a column's name says of its values: that they are names, that they may be, nothing, or that they are not.
Hint = Literal["names", "occupation", "role", "role or thing", "half", "maybe half", "bare", "nothing", "things"]

_LONGEST_NAME = 80
# The shares of values that must be familiar names. The less the column's name says, the more it takes.
_WITH_A_HINT, _FULL_NAMES, _SINGLE_NAMES = 0.2, 0.35, 0.6
_AMONG_SHAPED = 0.05  # is enough where nearly all the others are shaped like names too
_COMMONEST_NAMES = 0.5
_MOST_NAMES, _SEVERAL, _MANY, _CROWD = 3, 5, 15, 30
_LONGEST_CODE = 3  # capitals, as in RN and LPN
_MOSTLY = 0.8
_ORGANISATIONS = 0.7  # of the values, from which a column of customers or owners is one of firms
_NAME_ENDING = r"(?<=\w)(?:name|naam|namn|navn)$"
_SURNAME_ENDING = r"\w{2}(?:[sc]k[ia]|wicz|czyk|ova|enko|escu|(?<!le)sson|oglu|poulos|[ое]ва?|вич|вна|енко)$"
_TITLE = r"(?:^|, )(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Rev|Sir|Master|Herr|Frau|Mme|Mlle|Sra?)\.? +[^\W\d]"
_PROSECUTION = r"(?i)(?:u\.?s\.?a?\.?|united states|state|people|commonwealth|r|regina|rex)\b[a-z ]* v\.? \w"
_IN_PRACTICE = re.compile(r"(?i) \S+(?:, ?|\.)(?:esq|dds|dmd|dvm|cpa|attorney(?: at law)?)\.?$|\blaw offices? of \w")
_TRADING_AS = r"(?i),? (?:t/a|d/?b/?a|trading as)\b"
# A remark in brackets, a staff number at either end, and all but the first of a list.
_BESIDE_A_NAME = re.compile(r" *[(\[][^()]*[)\]]$|^#?\d+ *[-:] *|(?: *#| +- *)\d+$| *[;|、].*|( \w+),[^,\d]+,\D*$")
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0dff])+(?:['’][^\W\d_]+)?")  # \w lacks the vowel signs of Indian scripts
_SOMEONE_WITHIN = (
    r"(?i:\b(?:of|for|to|c/o|and|&) (?:the late )?(?:mr|mrs|ms|miss)\.? |\b(?:exors?|executors?) of )[A-Z]"
)

_people = partial(word_list, "people")
_names = partial(word_list, "names")


def holds_names(name: str, values: Sequence[str]) -> bool:
    hint = _hint(words(name))
    lettered = _lettered(values)
    if not lettered or len(lettered) < 0.3 * len(values):
        return False
    if sum(re.match(_PROSECUTION, value) is not None for value in lettered) >= _MOSTLY * len(values):
        return True
    if hint == "things":  # some are named after people, but not a crowd of them: a party may be one to a case
        named = (_is_shaped(value) and is_given_name(value.split()[0]) for value in lettered)
        return len(values) >= _CROWD and sum(named) >= _FULL_NAMES * len(values)
    if sum(map(_names_a_thing, lettered)) >= _ORGANISATIONS * len(lettered) and not _is_always_personal(words(name)):
        return False  # a stray person among them is withheld as a label
    if hint == "names":
        return not {value.lower() for value in lettered} <= _people("answer")
    familiar = [_parts(value) for value in lettered if _is_familiar(value)]
    titled = sum(re.search(_TITLE, value) is not None for value in lettered)
    are_some_familiar = len(familiar) >= max(2, _AMONG_SHAPED * len(values))
    if hint in ("role", "maybe half") and are_some_familiar and are_shaped(values):
        return True
    if hint in ("nothing", "maybe half"):
        return _are_plainly_names(familiar, titled, len(values))
    if len(familiar) + titled >= _WITH_A_HINT * len(values):
        return True
    if (hint == "half" and len(values) >= _SEVERAL) or (hint == "occupation" and len(values) >= _MOST_NAMES):
        # A few small words are answers, and many are names typed in haste.
        return are_shaped([value.title() if value.islower() and len(values) >= _MANY else value for value in values])
    enough = len(values) >= (_SEVERAL if hint in ("half", "bare") else 2)
    return enough and are_shaped(values, fewest_words=2) and (hint != "role or thing" or bool(familiar))


def leads_with_names(name: str, commonest: Sequence[str]) -> bool:
    """The labels that a report would show. Familiar names gather there, and a spread of the rest hides them."""
    if names_things(name):
        return False
    familiar = {_parts(value) for value in _lettered(commonest) if _is_familiar(value)}
    return len(familiar) >= max(_SEVERAL, _COMMONEST_NAMES * len(commonest))


def are_shaped(values: Sequence[str], fewest_words: int = 1) -> bool:
    """Like names, however unfamiliar, and not like ratings, codes or kinds of people."""
    shaped = [value for value in _lettered(values) if _is_shaped(value, fewest_words)]
    kinds = sum(map(_is_kind_of_person, shaped))
    are_most = 2 * kinds < len(shaped) and len(shaped) >= _MOSTLY * len(values)
    return are_most and not (len(values) <= MOST_LEVELS and find_scale(list(values), graded=True))


def whose_name(name: str) -> tuple[str, ...]:
    """What Contact_First, Contact_Last and "Contact name 2" have in common."""
    return tuple(word for word in words(name) if word not in _people("name") and word not in _people("part of a name"))


def is_full_name(text: str, surely: bool = False) -> bool:
    """Of one text alone: a title, a common name or, unless it must be sure, half of one among capitalised words."""
    parts = _parts(text)
    if re.search(_SOMEONE_WITHIN, text):
        return True
    if len(text) > _LONGEST_NAME or re.search(r"\d", text) or _names_a_thing(text):
        return False
    if re.search(_TITLE, text) or is_common_name(text):
        return True
    given = parts[1:2] if "," in text else parts[:1]
    if surely or not _is_shaped(text):
        return False
    return not _names("given").isdisjoint(given) or parts[-1] in _names("surname")


def is_common_name(text: str) -> bool:
    """A common given name and a common surname, in either order and any case."""
    parts = _parts(re.sub(r" [A-Z]\.?$", "", text))  # less a middle initial after "Surname Given"
    if not 2 <= len(parts) <= 3 or _names_a_thing(text):
        return False
    ends = (parts[0], parts[-1])
    return any(given in _names("given") and surname in _names("surname") for given, surname in (ends, ends[::-1]))


def holds_a_name(text: str) -> bool:
    """A sole trader, or a common given name and surname among other words, as in "Refund to Maria Garcia"."""
    owner, *trade = re.split(_TRADING_AS, text)
    if trade:
        return may_be_a_person(owner, is_rare=True)
    given, surnames = _names("given"), _names("surname")
    parts = _parts(text)
    pairs = pairwise(part for part in parts if len(part) > 1)
    has_initial = len(parts) == _MOST_NAMES and parts[0] in given and len(parts[1]) == 1 and _is_shaped(text)
    is_named = has_initial or any(one in given and two in surnames for one, two in pairs)
    return (is_named and not _names_a_thing(text)) or _IN_PRACTICE.search(text) is not None


def is_given_name(text: str) -> bool:
    return fold(text) in _names("given")


def names_things(name: str) -> bool:
    """Places, firms and products are often named after people."""
    return _hint(words(name)) == "things"


def names_parties(name: str) -> bool:
    """Those who pay or are paid, among whom people stand beside firms."""
    subject = [word for word in words(name) if word not in _people("name")]
    return not _people("party").isdisjoint(subject[-1:]) or _hint(words(name)) in ("names", "occupation")


def may_be_a_person(party: str, *, is_rare: bool) -> bool:
    """Shaped like a name, however unfamiliar. A common one also needs a given name, an initial or a comma."""
    is_name = not re.search(r"[\d&]", party) and _is_shaped(party) and len(_parts(party)) <= _MOST_NAMES
    is_name = is_name and not _is_kind_of_person(party)
    has_initial = re.search(r"\w \w\.? \w\w", party) is not None
    return is_name and (
        is_rare or party.count(",") == 1 or has_initial or _parts(party)[0] in _names("given") or is_common_name(party)
    )


def names_people(name: str) -> bool:
    return _hint(words(name)) == "names"


def _lettered(values: Sequence[str]) -> list[str]:
    alone = (_BESIDE_A_NAME.sub(lambda match: match[1] or "", value) for value in values)
    return [value for value in alone if 0 < len(value) <= _LONGEST_NAME and not re.search(r"[\d@]", value)]


def _is_always_personal(header: tuple[str, ...]) -> bool:
    unspaced = [word[-length:] for word in header if word[-1] >= "\u3040" for length in (2, 3)]
    joined = ("".join(header), "".join(header[:-3:-1]), *map("".join, pairwise(header)))
    return not _people("personal name").isdisjoint((*header, *joined, *unspaced))


@cache
def _roles() -> frozenset[str]:
    roles = PEOPLE | _people("role") | _people("occupation")
    return roles | {f"{role}s" for role in roles}


def _is_kind_of_person(value: str) -> bool:
    if len(value) <= _LONGEST_CODE and value.isupper():
        return True
    kinds = _people("kind of person")
    return all(part in _roles() or part in kinds or (len(part) == 1 and part.isascii()) for part in _parts(value))


def _names_a_thing(value: str) -> bool:
    return not _people("in a thing's name").isdisjoint(_parts(value))


@lru_cache(maxsize=256)
def _hint(header: tuple[str, ...]) -> Hint:
    if _is_always_personal(header):
        return "names" if _people("thing").isdisjoint(header) else "things"
    says_name = any(word in _people("name") or re.search(_NAME_ENDING, word) for word in header)
    subject = [re.sub(_NAME_ENDING, "", word) for word in header if word not in _people("name") | _people("link")]
    if subject in ([], ["full"]):
        return "bare" if says_name else "nothing"
    while len(subject) > 1 and subject[-1] in _people("after a role"):
        subject.pop()
    whose = subject[-1]
    if whose in _people("thing"):
        return "things"
    parts = _people("part of a name")
    if (whose in parts or subject[0] in parts) and _people("thing").isdisjoint(subject):
        # "Owner last" is half a name, while "last owner" is a whole one and "last status" is none.
        if header in (("first",), ("middle",), ("last",)) or (whose in parts and not _roles().isdisjoint(subject)):
            return "names" if says_name else "half"
        if whose not in _roles():
            return "maybe half"
    if whose in _people("role or thing"):
        return "role or thing"
    if says_name and (whose in _roles() or "your" in subject[-2:]):
        return "names"
    if whose.removesuffix("s") in _people("occupation") and len(subject) <= _MOST_NAMES:  # a longer one is a question
        return "occupation"
    return "role" if whose in _roles() else "nothing"


def _are_plainly_names(familiar: list[tuple[str, ...]], titled: int, values: int) -> bool:
    if len(set(familiar)) < 2 and not titled:
        # Places are named after people, so a single likeness needs a known given name and surname.
        return values <= 3 and any(is_common_name(" ".join(parts)) for parts in familiar)
    full = titled + sum(len(parts) > 1 for parts in familiar)
    return full >= _FULL_NAMES * values or (values >= 3 and len(familiar) >= _SINGLE_NAMES * values)


@lru_cache(maxsize=64)  # each value is asked about several times in a row
def _parts(value: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(value)))


def _is_familiar(value: str) -> bool:
    """A common given name first or after the surname, or a common surname last or before the given name."""
    parts = _parts(value)
    if not 1 <= len(parts) <= 5 or _names_a_thing(value):
        return False
    first, last = parts[0], parts[-1]
    if first[:2] in _names("leading surname") and len(first) > 1:
        return len(first) <= 5
    if first[0] in _names("leading surname"):
        return 2 <= len("".join(parts)) <= 3
    if not _names("given").isdisjoint(parts[:2]) or not _names("surname").isdisjoint((first, last)):
        return True
    return re.search(_SURNAME_ENDING, last) is not None and _is_shaped(value)


def _is_shaped(value: str, fewest_words: int = 2) -> bool:
    """Up to four words or initials, capitalised if their script has capitals."""
    written = [word for word in value.replace(",", " ").split() if word.lower().rstrip(".") not in _people("particle")]
    capitalised = all(word[0].isalpha() and not word[0].islower() for word in written)
    return fewest_words <= len(written) <= 4 and capitalised and not _names_a_thing(value)
