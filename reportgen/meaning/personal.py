"""Whether a column holds personal data, judged by its values, or by its name and its values together."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.lexicon import has_word, word_list
from reportgen.meaning.looks import EMAIL, LIKE_AN_EMAIL, LOOKS, MARKED, RANDOM_KEY, SECRET, is_personal
from reportgen.meaning.people import holds_names, is_full_name, leads_with_names
from reportgen.parse.names import NUMBERINGS, PEOPLE, last_word, names_code, names_measure, words
from reportgen.wording import label

_SEARCHED = 50_000
_SAMPLE, _SHOWN = 150, 20
_ALIKE = 0.3  # of the values, under a name that announces them
_PASSING = 0.6  # of the values with a look, as one in ten passes a check digit by chance
_SHORTEST_ENDING = 5  # letters of a name that may end a longer word, as in homephone
_NUMBER_ENDING = r"(?<=\w\w)(?:nummer|number|num|nr|no|号码|号|번호|番号)$"  # as in Telefonnummer
_NUMBER_WORD = "(?:nummer|numero|number|num|nro|nr|no|n(?=pac|pat)|id|code|ref|番号|号|номер|#)"
_LONG_NUMBER = 5  # digits
_SHORTEST_KEY = 20  # characters; a shorter name is more often a heap of abbreviations
_NEARLY_ALL, _STRAY = 0.8, 0.01
_BIRTH = (
    r"dob\b|\bd o b\b|birth|\bborn\b|\bbrth|"
    r"fodelse|syntyma|szulet|nasterii|ngay sinh|出生|誕生日|\bb(?:day|date|rthdt)|"
    r"geb(?:urts| )(?:datum|tag)|geboren|gebdat|\bf(?:ec)?nac|geboortedatum|"
    r"\bnaiss|\bnac(?:imiento)?\b|\bnasc(?:imento|ita)?\b|urodzenia|"
    r"narozeni|f[oø]d[a-z]{3,4}dat|dogum|lahir|出生日期|生年月日|生日|생년월일|рождения"
)
_SEVEN_DIGITS = r"(?:\d\D{0,3}){7}"
# "5th Avenue", "W 42 St" and "Route 66" are streets, not houses. An address has words, and no long hexadecimal id.
_HOUSE_NUMBER = (
    r"(?i)^(?=.*[^\W\d_]{2})(?!.*[\da-f]{12}(?<!\d{12}))"
    r"(?!(?:[nsew]|north|south|east|west)?\.? ?\d+(?:st|nd|rd|th)? (?:st|street|ave|avenue|rd|road|pl|place)\.?$)"
    r"(?!(?:route|highway|hwy|interstate|us|sr|i)\W+\d+$)"
    r".*?(?:\d[a-z]?,? +[^\W\d]|[^\W\d][.,]? +\d+[a-z]?\b|\d[号號丁番-])"
)
_PERSON_NUMBER = r"^[A-Za-z]{0,4}[ /-]?\d[\d /-]{2,}[A-Za-z]?$"
_FULL_POSTCODE = r"^(?=.*\d)(?:\d{4}|[A-Za-z\d][A-Za-z\d -]{4,9})$"
_BRITISH_OR_CANADIAN_POSTCODE = r"^[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]$"
_LONG_CODE = r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d+/=]{8,}|(?=.*\d)\S{20,}|[\w.-]+=.+"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12} "
_HANDLE = r"[a-z][a-z\d._-]{3,19}"
_SEVERAL_USERS = 6  # fewer small words are as likely to be teams or kinds
_MANY_USERS = 15  # more than the answers to a question
_LIKE_ANY_CODE = ("phone numbers", "national id numbers", "IP addresses")
# Under one of the lexicon's names for the kind, this loose likeness is enough.
_LIKENESS = {
    "email addresses": r"\w ?(?:@|[(\[]at[)\]])",
    "bank account numbers": _SEVEN_DIGITS,
    "payment card numbers": r"(?<![A-Za-wyz]-)(?<![\d-])(?:[\dxX*•][ -]?){11}\d",
    "national id numbers": r"(?:\d\D{0,3}){6}|[A-Z]{5}\d{4}[A-Z]|[X*]{3}-[X*]{2}-\d{4}",
    "phone numbers": _SEVEN_DIGITS,
    "IP addresses": r"\d\.\d+\.\d+\.|:.*:|^\d{8,10}$",
    "device addresses": r"[\da-fA-F:-]{12}",
    "street addresses": _HOUSE_NUMBER,
    "passwords or keys": r"^(?!(?i:true|false|none|accepted|declined|approved|denied|pending)$)\S{4,}$|=|^\w+ \S{12,}$",
    "exact places": r"^[\w+]{7,}$",
    "number plates": r"\d",
    "user names": r"^(?!(?:.*-){3})@?[^\W\d][\w.-]{3,}$",  # with more hyphens, it is a page's address
}


def find_personal(name: str, counts: pl.DataFrame) -> str | None:
    """A noun phrase for the personal data among a column's parsed values."""
    values = counts["value"]
    if values.is_empty():
        return None
    if _are_birth_dates(name, values):
        return "dates of birth"
    if _are_person_numbers(name, values):
        return "people's ids"
    if values.dtype == pl.Float64:
        return _in_numbers(name, values)
    if values.dtype != pl.String:
        return None
    sample = _sample(counts)
    if noun := _by_name(name, sample):
        return noun
    if holds_names(name, sample) or (len(values) > _SHOWN and leads_with_names(name, _commonest(counts))):
        return "people's names"
    return _by_look(name, sample)


def beside_stray_emails(name: str, counts: pl.DataFrame) -> str | None:
    """What a column of labels holds. A few addresses among hundreds of merchants are withheld one by one."""
    others = counts.filter(~pl.col("value").str.contains(LIKE_AN_EMAIL))
    is_stray = 0 < counts.height - others.height <= _STRAY * counts.height
    return find_personal(name, others) if is_stray else EMAIL.noun


def is_personal_header(name: str) -> bool:
    """Whether a column's name is itself a secret or someone's name, as where a file has no header."""
    is_key = len(name) >= _SHORTEST_KEY and name.isalnum() and name.isascii() and RANDOM_KEY.check(name)
    return is_key or is_personal(name) or (" " in name and name[0].isupper() and is_full_name(name, surely=True))


def _are_birth_dates(name: str, values: pl.Series) -> bool:
    if not re.search(_BIRTH, " ".join(words(name))) or _mentions(name, "not a day") or last_word(name) in NUMBERINGS:
        return False
    middle = values[len(values) // 2]
    if isinstance(middle, str):
        return re.search(r"\d\W*\w+\W+\d|\d{6}|\d, \d{4}", middle[:40]) is not None
    return values.dtype == pl.Datetime or (middle > 1e6 and not names_measure(name) and "births" not in words(name))


def _are_person_numbers(name: str, values: pl.Series) -> bool:
    """Staff and patient numbers. Without a word for "number", the name may as well head a count of them."""
    header = [word for word in words(name) if word not in ("de", "do", "du", "di")]
    joined = "".join(header)
    whose = re.sub(rf"^{_NUMBER_WORD}|{_NUMBER_WORD}$", "", joined)
    if whose not in word_list("personal", "numbered person") or values.dtype not in (pl.String, pl.Float64):
        return False
    spelt = [label(value) for value in values.gather_every(len(values) // _SAMPLE + 1)]
    codes = [code for code in spelt if re.search(_PERSON_NUMBER, code)]
    if whose == joined or header[0] in NUMBERINGS:
        codes = [code for code in codes if not code.isdigit() or len(code) == len(codes[0]) >= _LONG_NUMBER]
    return len(codes) >= _NEARLY_ALL * len(spelt)


def holds_postcodes(name: str, values: pl.Series) -> bool:
    """Full ones, which narrow a person down to a few streets."""
    if values.is_empty() or values.dtype not in (pl.String, pl.Float64):
        return False
    named = not word_list("personal", "postcodes").isdisjoint(_endings(name))
    if not named and values.dtype != pl.String:
        return False
    some = [label(value) for value in values.gather_every(len(values) // _SAMPLE + 1)]
    pattern = _FULL_POSTCODE if named else _BRITISH_OR_CANADIAN_POSTCODE
    return sum(re.search(pattern, value) is not None for value in some) >= _ALIKE * len(some)


def _in_numbers(name: str, values: pl.Series) -> str | None:
    middle = values[len(values) // 2]
    is_pin = middle >= 100 and middle.is_integer() and not names_measure(name) and last_word(name) != "id"
    if is_pin and "passwords or keys" in announced(name):
        return "passwords or keys"
    if not 1e6 <= middle < 1e20 or not middle.is_integer() or names_measure(name):
        return None
    spelt = [f"{number:.0f}" for number in values.gather_every(len(values) // _SAMPLE + 1).to_list() if number > 999]
    # Sales by phone or on mobile vary in size, while numbers that are dialled have about one length.
    lengths = sorted(map(len, spelt))
    uneven = lengths[-1 - len(lengths) // 10] - lengths[len(lengths) // 10] > 2
    by_name = None if uneven and NUMBERINGS.isdisjoint(words(name)) else _by_name(name, spelt)
    return by_name or (_by_look(name, spelt) if middle >= 1e12 else None)


def _sample(counts: pl.DataFrame) -> list[str]:
    """The commonest values, which a report would show, a spread of the others, and some with @, = or many digits."""
    values = counts["value"]
    if len(values) > 2 * _SAMPLE:
        value = pl.col("value")
        spread = value.gather_every(len(values) // _SEARCHED + 1)
        values = counts.select(
            value.top_k_by("count", _SAMPLE // 3)
            .append(value.gather_every(len(values) // _SAMPLE))
            .append(value.filter(value.str.contains_any(["@", "="])).head(10))
            .append(spread.filter(spread.str.contains("[0-9][0-9 ().-]{8,}[0-9]")).head(10))
        ).to_series()
    return [value[:500] for value in values.to_list()]


def _commonest(counts: pl.DataFrame) -> list[str]:
    """Those that recur. The order of equal counts is fixed, so that a table always gets the same verdict."""
    rows = counts["count"].to_numpy()
    recurring = np.flatnonzero(rows > 1)
    places = recurring[np.argsort(rows[recurring], kind="stable")[-_SHOWN:]]
    return [value[:500] for value in counts["value"].gather(places).to_list()]


def _mentions(name: str, kind_of_word: str) -> bool:
    return has_word("personal", words(name), kind_of_word)


def announced(name: str) -> list[str]:
    """The kinds of personal data that a column's name stands for."""
    endings = _endings(name)
    return [noun for noun in _LIKENESS if not word_list("personal", noun).isdisjoint(endings)]


def _endings(name: str) -> set[str]:
    """The ways to read the end of a name, with and without words such as "number" and "home"."""
    header, endings = list(words(name)), set()
    while header:
        written = {"".join(header[-length:]) for length in range(1, 5)}
        endings |= written | {re.sub(_NUMBER_ENDING, "", ending) for ending in written}
        last = header.pop()
        if last not in NUMBERINGS and last not in PEOPLE and last not in word_list("personal", "trailer"):
            break
    return endings | {ending[start:] for ending in endings for start in range(len(ending) - _SHORTEST_ENDING + 1)}


def _by_name(name: str, values: Sequence[str]) -> str | None:
    for noun in announced(name):
        if noun == "user names" and _are_kinds_of_user(values):
            continue
        if sum(re.search(_LIKENESS[noun], value) is not None for value in values) >= _ALIKE * len(values):
            return noun
    if _mentions(name, "secret or not") and any(re.fullmatch(_LONG_CODE, value) for value in values):
        return "passwords or keys"
    if len(values) >= _MANY_USERS and not word_list("personal", "has profiles").isdisjoint(_last_words(name)):
        handles = sum(re.search(_LIKENESS["user names"], value) is not None for value in values)
        return "user names" if handles >= _PASSING * len(values) else None
    if last_word(name) in word_list("personal", "logs in") and len(values) >= _SEVERAL_USERS:
        handles = sum(re.fullmatch(_HANDLE, value) is not None for value in values)
        return "user names" if handles >= _NEARLY_ALL * len(values) and not _are_kinds_of_user(values) else None
    return None


def _last_words(name: str) -> tuple[str, str]:
    """PayPal and GitHub are split at their capitals."""
    header = [word for word in words(name) if word not in ("id", "name", "account", "profile", "tag")]
    return "".join(header[-1:]), "".join(header[-2:])


def _are_kinds_of_user(values: Sequence[str]) -> bool:
    kinds = sum(value.lower() in word_list("personal", "kind of user") for value in values)
    return kinds > len(values) / 2


def _by_look(name: str, values: Sequence[str]) -> str | None:
    marked = [value for value in values if len(value) >= 6 and re.search(MARKED, value)]
    if not marked or _mentions(name, "version"):
        return None
    # Part numbers can take any shape, so under such a name a stray match proves nothing.
    of_things = _mentions(name, "numbered thing")
    coded = of_things or names_code(name) or name.strip() == "#"
    traced = all(re.search(_UUID, value) for value in marked)  # what stands beside a request's id is more ids
    for look in LOOKS:
        is_no_key = look is RANDOM_KEY and (coded or traced or _mentions(name, "digest"))
        if is_no_key or (of_things and look.noun in _LIKE_ANY_CODE):
            continue
        needed = len(values) * (max(look.share, 0.5) if coded and look not in (EMAIL, SECRET) else look.share)
        matches = [match[0] for match in map(re.compile(look.pattern).search, marked) if match]
        if matches and len(matches) >= needed and sum(map(look.check, matches)) >= max(needed, _PASSING * len(matches)):
            return look.noun
    return None
