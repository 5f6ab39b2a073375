"""What a column's name says about its values. A name never decides alone: the values must fit too."""

import re
import unicodedata
from functools import lru_cache

from reportgen.lexicon import word_list


def fold(text: str) -> str:
    """Lower case without accents, so that one word list serves every spelling."""
    if text.isascii():
        return text.lower()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain)


KEYS = word_list("columns", "keys")
NUMBERINGS = word_list("columns", "numberings")
PEOPLE = word_list("columns", "people")
RECORDS = word_list("columns", "records")
_AFTER_A_NOUN = NUMBERINGS | {"ref", "reference", "code"}
_NOT_IDS = tuple(word_list("columns", "not ids"))
_CODES = word_list("columns", "codes")
_MONEY = word_list("columns", "money")
_DIMENSIONS = word_list("columns", "dimensions")
COUNTS = word_list("columns", "counts")
_MEASURES = word_list("columns", "measures")
_DATES = word_list("columns", "dates")
_TIMES = word_list("columns", "times")
_PARTS = {*PEOPLE, *RECORDS, *NUMBERINGS, *_CODES, *_MONEY, *COUNTS, *_MEASURES, *_DATES, *_TIMES}
_PARTS = (_PARTS | word_list("columns", "other parts")) - word_list("columns", "endings")
_LONGEST_RUN = 40  # letters


@lru_cache(maxsize=256)
def words(name: str) -> tuple[str, ...]:
    """The words of customerID, customer_id, "Customer ID (old)" and the like, without trailing remarks or digits."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", re.sub(r"[nN][°º]", " no ", name))
    spaced = re.sub(r"(?<=\w)\s*[(\[][^()\[\]]*[)\]]\s*$", "", spaced)
    return tuple(part for word in re.findall(r"[^\W\d_]+|#", fold(spaced)) for part in _taken_apart(word) or (word,))


def _taken_apart(word: str) -> tuple[str, ...]:
    """Known words that are run together, as in SALEPRICE. Nothing unless they make up the whole word."""
    if word in _PARTS or len(word) > _LONGEST_RUN:
        return (word,)
    for stop in range(len(word) - 3, 2, -1):
        if word[:stop] in _PARTS and (rest := _taken_apart(word[stop:])) and rest[0] in _PARTS:
            return word[:stop], *rest
    return ()


def last_word(name: str) -> str:
    return "".join(words(name)[-1:])


def names_key(name: str) -> bool:
    """id, customer_id, orderid, id_cliente, "Invoice No"."""
    parts = words(name)
    if not parts or parts[0] in COUNTS or (parts[0] in NUMBERINGS and "of" in parts):
        return False
    if parts[-1] in KEYS or (parts[0] == "id" and not names_measure(name)):
        return parts != ("key",)
    if len(parts[-1]) > 4 and parts[-1].endswith("id") and not parts[-1].endswith(_NOT_IDS):
        return True
    numbered = re.fullmatch(r"(\w+?)(?:no|nr|num|number|nummer|ref|code)", parts[-1])
    noun = parts[-2] if len(parts) > 1 and parts[-1] in _AFTER_A_NOUN else numbered and numbered[1]
    return noun in PEOPLE or noun in RECORDS


def names_code(name: str) -> bool:
    """A key, or a label that is often written in digits: zip, state_code, "Room No"."""
    parts = words(name)
    if not parts or names_measure(name):
        return names_key(name)
    # "Rooms No" counts, and "S No" is a serial number.
    numbered = len(parts) > 1 and parts[-1] in ("no", "nr", "#") and not parts[-2][1:].endswith("s")
    coded = parts[-1] in _CODES or (parts[0] in _CODES and len(parts) == 2) or parts[-1].endswith("code")
    return (coded and "of" not in parts) or numbered or names_key(name)


def names_dotted_code(name: str) -> bool:
    """Under such a name, 1.1 and 1.10 are two labels."""
    return last_word(name) in ("code", "version")


def names_dimension(name: str) -> bool:
    """The words before it only say what was measured: a sales area is an area, unlike sales per area."""
    parts = words(name)
    head = [word for word in parts if len(word) > 2][-1:]  # before a unit such as mm or m2
    return not _DIMENSIONS.isdisjoint(head) and {"per", "by"}.isdisjoint(parts)


def names_money(name: str) -> bool:
    has_word = any(word in _MONEY or word.endswith("price") for word in words(name))
    return (has_word and not names_dimension(name)) or any(sign in name for sign in "$€£")


def mentions_measure(name: str) -> bool:
    return any(word in _MEASURES or word in _MONEY or word in COUNTS for word in words(name))


def names_measure(name: str) -> bool:
    """The last word says what a column holds: order_total is a measure, and age_code is not."""
    parts = words(name)
    if not parts or parts[-1] in KEYS or parts[-1] in _CODES:
        return False
    counted = len(parts) > 1 and parts[0] in ("n", "num", "number", "total", "avg", "mean") and parts[-1].endswith("s")
    return counted or mentions_measure(parts[-1])


def names_time(name: str) -> bool:
    return any(word in _TIMES or word.endswith(("time", "zeit")) for word in words(name))


def names_date(name: str) -> bool:
    parts = words(name)
    if not parts or (names_measure(name) and parts[-1] != "time") or (parts[-2:] == ("to", "date") and len(parts) > 2):
        return False
    return (
        parts[-1] in ("at", "on", "day", "month", "period", "time")
        or any(word in _DATES for word in parts)
        or parts[-1].endswith(("date", "datum"))
    )
