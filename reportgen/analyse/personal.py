"""Whether a column holds personal data, judged by its values, or by its name and its values together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address

import polars as pl

from reportgen.analyse.people import holds_names
from reportgen.parse.names import names_code, names_measure, vocabulary, words

_SAMPLE = 150
_ANY = 1e-9


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_card(text: str) -> bool:
    """An issuer's prefix with its length, and Luhn's check digit."""
    digits = _digits(text)
    issued = re.fullmatch(r"4\d{12}|3[068]\d{12}|3[47]\d{13}|(?:4\d|5\d|2[2-7]|35|6\d)\d{14}(?:\d{3})?", digits)
    total = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1]))
    return bool(issued) and total % 10 == 0


def _is_iban(text: str) -> bool:
    compact = text.replace(" ", "")
    return int("".join(str(int(character, 36)) for character in compact[4:] + compact[:4])) % 97 == 1


def _is_ip(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True


def _is_phone(text: str) -> bool:
    return 9 <= len(_digits(text)) <= 15


@dataclass(frozen=True)
class _Kind:
    noun: str
    names: str = ""  # a pattern for the end of a column's name, written without spaces
    loose: str = ""  # what the values look like under such a name
    strict: str = ""  # what they look like under any name
    share: float = _ANY  # of the distinct values that must match strictly
    check: Callable[[str], bool] = bool


_NUMBERED = "(?:no|nr|num|number|nummer|numero|#|id)?"
_SEVEN_DIGITS = r"(?:\d\D{0,3}){7}"
_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|place|pl|terrace|close|crescent|circle|"
    "highway|hwy|parkway|pkwy|square|trail"
)
_KINDS = (
    _Kind("email addresses", r"e?mail(?:address)?|correo|courriel|邮箱", r"\w ?(?:@|[(\[]at[)\]])", r"[\w+-]@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}(?<!\.png|\.jpg)\b"),
    _Kind("bank account numbers", rf"iban|(?:bankaccount|bankacct|routing|konto){_NUMBERED}", _SEVEN_DIGITS, r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b", 0.05, _is_iban),
    _Kind("payment card numbers", rf"(?:card|\bcc|\bpan|kreditkarte|tarjeta){_NUMBERED}", r"(?:[\dxX*•][ -]?){11}\d", r"(?<![\w.-])\d{13,19}(?![\w-]|\.\d)", 0.4, _is_card),
    _Kind("payment card numbers", strict=r"(?<![\w-])(?:\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{5})(?![\w-])", check=_is_card),
    _Kind(
        "national id numbers",
        r"(?:\bssn|\bsin|\bnin|\bnino|\bni|\btin|\bitin|\bdni|\bnie|\bnif|\bcpf|\brut|\bcurp|\bbsn|\bnir|\bnhs|\bnric|\bpan|"
        r"pesel|aadhaa?r|passport|socialsecurity|socialinsurance|nationalinsurance|national(?:id|identity)|taxid|taxpayer|"
        rf"driv(?:ers?|ing)licen[cs]e|personnummer|codicefiscale|steuerid|cedula|idcard|governmentid|身份证号?){_NUMBERED}",
        r"(?:\d\D{0,3}){6}|[A-Z]{5}\d{4}[A-Z]",
        r"(?<![\w-])(?:(?!000|666)\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z])(?![\w-])",
    ),
    _Kind("national id numbers", strict=r"^(?:[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX])$", share=0.9),
    _Kind(
        "phone numbers",
        r"(?:phone|\btel|\bph|mobile?|\bmob|\bcell|cellular|\bfax|telefo+n[oe]?|celular|movil|handy|portable|whatsapp|msisdn|"
        rf"contact|caller|landline|电话|手机号?|電話(?:番号)?|телефон){_NUMBERED}(?:home|work|mobile|office|primary)?",
        _SEVEN_DIGITS,
        r"(?<![\w.+-])(?:\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ -]?\d){6,12}|(?:1[ .-])?\(\d{3}\) ?\d{3}[ .-]\d{4})(?![\d-]|\.\d)",
        check=_is_phone,
    ),
    _Kind("phone numbers", strict=r"(?<![\w.-])(?:(?:00)?1[ .-])?\d{3}([ .-])\d{3}\1\d{4}(?![\d-]|\.\d)", share=0.02),
    _Kind("phone numbers", strict=r"^(?:\(0\d{1,4}\) ?|0\d{1,4}[ /-])\d{3,8}(?:[ -]\d{2,4}){0,2}$|^0\d(?:[ .]\d\d){4}$|^07\d{9}$", share=0.5, check=_is_phone),
    _Kind("IP addresses", r"\bip(?:v[46])?(?:addr|address)?", r"\d\.\d+\.\d+\.|:.*:|^\d{8,10}$", r"(?<![\w.])(?:\d{2,3}(?:\.\d{1,3}){3}|[\da-fA-F]{4}(?::[\da-fA-F]{0,4}){2,7})(?![\w.])", 0.3, _is_ip),
    _Kind("device addresses", r"imei|\bmac(?:addr|address)", r"[\da-fA-F:-]{12}", r"^[\da-fA-F]{2}(?:[:-][\da-fA-F]{2}){5}$", 0.5),
    _Kind(
        "street addresses",
        r"(?:add?ress?e?|\baddr|street|strasse|anschrift|direccion|domicilio|endereco|indirizzo|地址|住所|адрес)(?:line)?",
        r"\d\w*,? +[^\W\d]{2}|[^\W\d]{3}[.,]? +\d|\d[号號丁番-]",
        rf"(?i)^\d{{1,5}}[a-z]?,? (?:(?:[\w.'-]+ ){{1,3}}(?:{_STREETS})\b|(?:rue|avenue|boulevard|chemin) )|\bp\.? ?o\.? box \d"
        r"|^[\w .-]{2,40}(?:stra(?:ss|ß)e|str\.|weg|gasse|allee|platz|straat|laan|gatan) \d|^(?:calle|avenida|rua|via) \D{3,40}\d",
        0.3,
    ),
    _Kind("passwords or keys", r"password(?:hash)?|passwd|\bpwd|passwort|secret(?:key)?|apikey|(?:access|auth|api)token", r"^\S{6,}$"),
    _Kind("user names", r"username|screenname|\blogin(?:name)?|\bhandle|benutzername", r"^@?[^\W\d][\w.-]{3,}$"),
)  # fmt: skip
_BIRTH = r"\bdob\b|\bbirth ?(?:date|day|dt)\b|date ?of ?birth|\bborn(?: on)?$|^birth$|\bbday|geburts(?:datum|tag)|naissance|nacimiento|nascimento|nascita|geboortedatum|出生日期|生年月日|рождения"
_NOT_A_DAY = vocabulary("year yr month place country city state lieu annee lugar ano pays")


def find_personal(name: str, counts: pl.DataFrame) -> str | None:
    """A noun phrase for the personal data among a column's parsed values."""
    values = counts["value"]
    if not len(values) or values.dtype == pl.Boolean:
        return None
    header = words(name)
    if re.search(_BIRTH, " ".join(header)) and _NOT_A_DAY.isdisjoint(header):
        written = values.dtype == pl.String and re.search(r"\d\W*\w+\W+\d|\d{6}", values[len(values) // 2])
        if values.dtype == pl.Datetime or written or (values.dtype == pl.Float64 and values[-1] > 10_000):
            return "dates of birth"
    if values.dtype == pl.Float64:
        return _in_numbers(name, values)
    if values.dtype != pl.String:
        return None
    sample = _sample(counts)
    return (
        _by_pattern(name, sample) or _stray_email(values) or ("people's names" if holds_names(name, sample) else None)
    )


def _in_numbers(name: str, values: pl.Series) -> str | None:
    if not 1e6 <= values[-1] < 1e20 or names_measure(name):
        return None
    numbers = values.gather_every(len(values) // _SAMPLE + 1).to_list()
    if not all(number.is_integer() for number in numbers):
        return None
    spelt = [f"{number:.0f}" for number in numbers if number > 999]
    # Sales by phone or on mobile vary in size, while numbers that are dialled have about one length.
    lengths = sorted(map(len, spelt))
    even = bool(spelt) and lengths[-1 - len(lengths) // 10] - lengths[len(lengths) // 10] <= 3
    return _by_pattern(name, spelt) if even else None


def _sample(counts: pl.DataFrame) -> list[str]:
    """The commonest values, which a report would show, and an even spread of the others."""
    values = counts["value"]
    if len(values) > 2 * _SAMPLE:
        commonest = counts.top_k(_SAMPLE // 3, by=["count", "value"])["value"]
        values = pl.concat([commonest, values.gather_every(len(values) // _SAMPLE)])
    return [value[:300] for value in values.to_list()]


def _by_pattern(name: str, values: Sequence[str]) -> str | None:
    joined = "\n".join(values)
    marked = re.search(r"@|\d", joined) is not None
    for kind in _KINDS if marked else _KINDS[-2:]:
        if kind.names and _is_named(name, kind) and _share(kind.loose, bool, values) >= 0.3:
            return kind.noun
    if not marked or not re.search(r"@|\d\D{0,2}\d\D{0,2}\d|\d \w|\w \d|:.*:", joined):
        return None
    for kind in _KINDS:
        # Part numbers and the like can take any shape, so under such a name a stray match proves nothing.
        needed = max(kind.share, 0.5) if names_code(name) and kind is not _KINDS[0] else kind.share
        if kind.strict and re.search(kind.strict, joined, re.MULTILINE):
            by_chance = kind.check is _is_card and kind.share > _ANY and len(values) < 3 and names_code(name)
            if not by_chance and _share(kind.strict, kind.check, values) >= needed:
                return kind.noun
    return None


def _is_named(name: str, kind: _Kind) -> bool:
    header = words(name)
    return any(re.search(f"(?:{kind.names})$", "".join(header[start:])) for start in range(len(header)))


def _share(pattern: str, check: Callable[[str], bool], values: Sequence[str]) -> float:
    search = re.compile(pattern).search
    return sum(bool((match := search(value)) and check(match[0])) for value in values) / len(values)


def _stray_email(values: pl.Series) -> str | None:
    """One address among very many labels would escape the sample."""
    if len(values) <= 2 * _SAMPLE:
        return None
    marked = [value[:2000] for value in values.filter(values.str.contains("@", literal=True)).head(_SAMPLE)]
    return _KINDS[0].noun if marked and _share(_KINDS[0].strict, bool, marked) else None
