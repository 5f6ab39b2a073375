"""What personal data looks like under any name. A pattern is the cheap look, and a library confirms it."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from ipaddress import ip_address
from operator import mul

from msgspec import Struct

from reportgen.lexicon import word_list

_RUNS_IN_A_KEY = 0.38  # for each character; random letters and digits give about 0.5, and joined words 0.2
_RUNS_IN_ONE_CASE = 0.25
_LONG_KEY = 20  # characters
MARKED = (  # what every look has
    r"[@=$\\]|/home/|/Users/|\.(?:com|me)/|"
    r"\d{3}|\d[ .:°]\w|\w[ :]\d|[A-Za-z\d]{16}|\w[_-]\w{10}|\": ?\"|-----"
)
_VIN_LETTERS = "ABCDEFGH-JKLMN-P-R-STUVWXYZ"  # three runs from 1 to 9
_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
_STREETS = "|".join(sorted(word_list("personal", "street")))


class Look(Struct, frozen=True):
    noun: str
    pattern: str
    check: Callable[[str], bool] = bool
    share: float = 0  # of the distinct values; a single one is enough unless the look is a common one


def _is_valid(standard: str, text: str) -> bool:
    return bool(import_module(f"stdnum.{standard}").is_valid(text))


def _is_card(text: str) -> bool:
    digits = re.sub(r"\D", "", text)
    issued = re.fullmatch(r"4\d{12}|3[068]\d{12}|3[47]\d{13}|(?:[4-6]\d|2[2-7]|35)\d{14}(?:\d{3})?", digits)
    return bool(issued) and _is_valid("luhn", digits)


def _is_vin(text: str) -> bool:
    """By its check digit, which not every maker outside North America uses."""
    values = [int(char) if char.isdigit() else _VIN_LETTERS.index(char) % 9 + 1 for char in text]
    return "0123456789X"[sum(map(mul, values, _VIN_WEIGHTS)) % 11] == text[8]


def _is_ip(text: str) -> bool:
    """Four small numbers are more often a version."""
    try:
        return max(ip_address(text).packed) > 30 or text.startswith("10.0.")
    except ValueError:
        return False


def _is_phone(regions: tuple[str, ...], text: str) -> bool:
    from phonenumbers import is_possible_number_string

    return sum(map(str.isdigit, text)) >= 9 and any(is_possible_number_string(text, region) for region in regions)


def _is_random(text: str) -> bool:
    """Words and codes keep their capitals, small letters and digits in runs, and a generated key does not."""
    if len(re.findall(r"[/_-]", text)) > len(text) // 10:  # a slug or a path
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)
    if text.islower() or text.isupper():  # a vehicle's or a product's number is shorter
        return len(text) >= _LONG_KEY and len(runs) >= _RUNS_IN_ONE_CASE * len(text)
    return len(runs) >= _RUNS_IN_A_KEY * len(text)


def _national_id(standard: str, pattern: str) -> Look:
    return Look("national id numbers", f"^{pattern}$", partial(_is_valid, standard), share=0.9)


LIKE_AN_EMAIL = r"[\w.+-](?:@|%40)[\w-]+\."  # wider than the next, and plain enough for Polars
EMAIL = Look("email addresses", r"[\w.+-]{1,64}(?:@|%40)[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}(?<!\.png|\.jpg)\b")
SECRET = Look(
    "passwords or keys",
    r"(?<=://)[^\s/:@]*:[^\s/@]+(?=@)|"  # in a URL
    r"(?i:(?:token|secret|passw(?:or)?d|pwd|api[_-]?key|signature|sess(?:ion)?_?(?:id)?|\b(?:sid|sig|auth|pass))"
    r"""(?:=|": ?")[^\s&;"”]{6,}|[?&](?:key|code)=[\w%.-]{12,})|"""
    r"\b(?:Bearer|Basic|Token) (?=\S*(?:\d|[a-z][A-Z]))[\w.~+/=-]{12,}|"
    r"\beyJ[\w-]{8,}\.[\w.-]{8,}|"  # a JSON web token
    r"\$(?:2[abxy]|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*)\$\S{16,}|\bpbkdf2_\w+\$\S+|"  # a hashed password
    r"\b(?:[sr]k[_-](?:live|test|proj)|gh[pousr]|github_pat|glpat|xox[abps])[_-][\w-]{10,}|\bA[KS]IA[A-Z\d]{16}\b|"
    r"-----BEGIN [A-Z ]*PRIVATE KEY",
)
RANDOM_KEY = Look(
    "passwords or keys", r"[A-Za-z\d]{16,}|(?<=[a-z][_=])[A-Za-z\d]{10,}|^[\w+/-]{20,}={0,2}$", _is_random, share=0.5
)
LOOKS = (
    SECRET,
    EMAIL,
    Look(
        "bank account numbers",
        r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b",
        lambda text: _is_valid("iso7064.mod_97_10", (text[4:] + text[:4]).replace(" ", "")),
    ),
    Look(
        "payment card numbers",
        r"(?<![\w.-])(?:\d{13,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{5})(?![\w-]|\.\d)",
        _is_card,
    ),
    Look("payment card numbers", r"^[3-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}$|^(?:[*xX•]{4}[ -]?){3}\d{4}$", share=0.8),
    Look(  # of the United States, Brazil and Italy
        "national id numbers",
        r"(?<![\w-])(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])(?![\w-])",
    ),
    Look("national id numbers", r"^[A-Z]{2}(?: ?\d\d){3} ?[A-D]$", share=0.9),  # of the United Kingdom
    _national_id("iso7064.mod_11_2", r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]"),  # of China
    _national_id("se.personnummer", r"\d{6}(?:\d\d)?-\d{4}"),
    _national_id("dk.cpr", r"\d{6}-\d{4}"),
    _national_id("kr.rrn", r"\d{6}-\d{7}"),
    _national_id("fi.hetu", r"\d{6}[-A]\d{3}[\dA-Y]"),
    _national_id("gb.nhs", r"\d{3} \d{3} \d{4}"),
    _national_id("fr.nir", r"[12](?: \d\d){3}(?: \d{3}){2} \d\d"),
    _national_id("es.dni", r"\d{8}-?[A-Z]"),
    _national_id("in_.aadhaar", r"\d{4} \d{4} \d{4}"),
    Look(
        "phone numbers",
        r"(?<![\w.+-])(?:\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ -]?\d){6,12}|"
        r"(?:\+?(?:00)?1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}([ .-])\d{3}\1)\d{4})(?![\d-]|\.\d)",
        partial(_is_phone, ("US", "GB")),
    ),
    Look(
        "phone numbers",
        r"^(?:\(0\d{1,4}\) ?|0\d{1,4}[ /-])\d{3,8}(?:[ -]\d{2,4}){0,2}$|^0\d(?:[ .]\d\d){4}$|^07\d{9}$",
        partial(_is_phone, ("GB", "DE")),  # between them, these allow the lengths of most countries
        share=0.5,
    ),
    Look(
        "IP addresses",
        r"(?<![\w./])(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]{4}(?::[\da-fA-F]{0,4}){2,7})(?![\w.])",
        _is_ip,
        share=0.1,
    ),
    Look("vehicle numbers", r"\b(?=\d*[A-Z])[A-HJ-NPR-Z\d]{13}\d{4}\b", _is_vin, share=0.1),
    Look("device addresses", r"^[\da-fA-F]{2}(?:[:-][\da-fA-F]{2}){5}$", share=0.5),
    Look(
        "street addresses",
        r"^\d{1,4}[a-z]? (?:[A-Z][a-z']+ ){1,3}[A-Z][a-z]+, [A-Z][a-z]+|"  # a number, any street, a town
        rf"(?i:^\d{{1,5}}[a-z]?,? (?:(?:[\w.']+ ){{1,3}}(?:{_STREETS})\b|(?:rue|avenue|boulevard|chemin) )|"
        r"^[\w .-]{2,40}(?:stra(?:ss|ß)e|str\.|weg|gasse|allee|platz|"
        r"straat|laan|gatan|vagen|vägen|vej|gade|gata|veien|katu) \d|"
        r"(?:^|, )(?:calle|avenida|av\.|paseo|rua|travessa|via|viale|piazza|corso|"
        r"ul\.|ulica|jl\.|jalan|ул\.) \D{3,40}\d|"
        r"[路街]\d+号|\d丁目|\bp\.? ?o\.? box \d|\b(?:apt\.?|apartment|flat) \d.*[,\n]|"
        r"\d.*[,\n] ?[a-z .]{3,30}(?:, (?-i:[A-Z]{2}) \d{5}|[, \n]+(?-i:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}))\b)",
        share=0.3,
    ),
    Look(  # to about 100 m or less, as a pair of numbers, well-known text or GeoJSON
        "exact places",
        r"^[(\[]?\s*[-+]?\d{1,3}\.\d{3,}\s*[,; ]\s*[-+]?\d{1,3}\.\d{3,}\s*[)\]]?$|\(-?\d+\.\d{3,}, ?-?\d+\.\d{3,}\)$|"
        r"(?i:point) ?Z? ?\(\s*-?\d+\.?\d* -?\d|(?i:coordinates|lat(?:itude)?)\W{1,5}\d+\.\d{3}|"
        r"\d° ?\d+['′] ?[\d.]+[\"″]",
        share=0.3,
    ),
    Look("exact places", r"\d\.\d{4,}°? ?[NS],? ?\d+\.\d{4}|=-?\d+\.\d{4,},-?\d+\.\d{4}", share=0.3),
    Look("user names", r"^@\w{3,}$|^[A-Z]{2,15}\\[a-z][\w.]+$|(?:^/home/|^/Users/|:\\Users\\)\w", share=0.3),
    Look(  # the address of a profile
        "user names",
        r"\b(?:(?:facebook|github|instagram|tiktok|twitter|venmo|x)\.com|linkedin\.com/in|(?:paypal|t)\.me)/@?[\w.%-]+/?$",
        share=0.3,
    ),
    RANDOM_KEY,
)


def is_personal(text: str) -> bool:
    """Whether one text, taken alone, holds something that only a secret or personal data looks like."""
    if not re.search(MARKED, text):
        return False
    telling = (look for look in LOOKS if not look.share)
    return any(look.check(match[0]) for look in telling for match in re.finditer(look.pattern, text))
