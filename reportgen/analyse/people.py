"""Whether a column holds people's names."""

import re
from collections.abc import Sequence

from reportgen.analyse.common_names import GIVEN_NAMES, LEADING_SURNAMES, SURNAMES
from reportgen.parse.names import PEOPLE, fold, vocabulary, words

_NAME_WORDS = vocabulary("name names nm nom nombre nome naam namn navn isim nazwa")
_ALWAYS = vocabulary(
    "firstname lastname surname forename givenname familyname middlename maidenname nickname fname lname vorname "
    "nachname familienname prenom nomdefamille apellido apellidos sobrenome cognome voornaam achternaam fornamn "
    "efternamn imie nazwisko soyad soyadı nombrecompleto nomcomplet nomecompleto nextofkin cardholder фио фамилия "
    "имя 姓名 氏名 성명"
)
_ROLES = PEOPLE | vocabulary(
    "contact owner manager supervisor author doctor physician surgeon nurse provider teacher instructor professor "
    "tutor agent rep representative salesperson salesman seller assignee reporter reviewer approver requester "
    "recipient sender payee payer beneficiary holder tenant landlord host candidate attendee volunteer contestant "
    "operator technician engineer inspector officer analyst advisor consultant cashier clerk coach athlete actor "
    "director ceo spouse father mother parent guardian victim suspect defendant judge lawyer attorney interviewer "
    "resident lead winner loser who by to mitarbeiter ansprechpartner employe empleado vendedor responsable "
    "billing shipping legal display preferred"
)
_NOT_PEOPLE = vocabulary(
    "city town county state country region province district borough neighborhood neighbourhood place location "
    "station airport port street road park lake river island mountain school college university hospital company "
    "business firm brand make manufacturer model car product item store shop restaurant hotel team club species breed "
    "variety genus plant drug gene disease color colour month day storm hurricane file server app project "
    "campaign category department dept course movie film song album book game event site venue branch bank airline "
    "carrier ship font dest destination origin stadt ort ville ciudad cidade"
)
_OFTEN_THINGS = vocabulary("host provider operator seller display subject subj legal lead to by")
_THING_WORDS = vocabulary(
    "inc ltd llc corp co gmbh plc company group bank university college school hospital center centre club city "
    "county lake river park island islands mount north south east west new san sao santo santa saint st los las "
    "fort port street road avenue airport station hotel store shop services systems solutions industries "
    "international national united republic the of and office team sales support home small business corporate "
    "department air airlines"
)
_PARTICLES = vocabulary("de del della di da do dos du la le van von der den ter bin ibn al el y jr sr ii iii")
_TITLE = r"(?:^|, )(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Rev|Sir|Master|Herr|Frau|Mme|Mlle|Sra?)\.? +[^\W\d]"


def holds_names(name: str, values: Sequence[str]) -> bool:
    """The less the column's name says, the more of its values must look like names."""
    header = words(name)
    lettered = [value for value in values if len(value) <= 80 and not re.search(r"[\d@]", value)]
    if not lettered or len(lettered) < 0.3 * len(values):
        return False
    if not _ALWAYS.isdisjoint((*header, "".join(header), "".join(header[-2:]))):
        return not _NOT_PEOPLE.intersection(header) and not _are_answers(lettered)
    subject = [
        word.removesuffix("name") for word in header if word not in _NAME_WORDS and word not in ("of", "s", "de")
    ]
    named = len(subject) < len(header) or any(word.endswith("name") for word in header)
    if subject and subject[-1] in _NOT_PEOPLE:
        return False
    role = bool(subject) and subject[-1] in _ROLES
    if role and named and subject[-1] not in _OFTEN_THINGS:
        return not _are_answers(lettered)

    split = [re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", fold(value)) for value in lettered]
    known = sum(_is_known(parts) for parts in split)
    titled = sum(bool(re.search(_TITLE, value)) for value in lettered if " " in value)
    full = sum(len(parts) > 1 and _is_known(parts) for parts in split) + titled
    if role or (named and subject in ([], ["full"])) or header in (("first",), ("last",)):
        shaped = sum(_is_shaped(value, parts) for value, parts in zip(lettered, split, strict=True))
        enough = len(values) >= (2 if role else 5) and shaped >= 0.8 * len(values)
        return known + titled >= 0.2 * len(values) or (enough and (known > 0 or _OFTEN_THINGS.isdisjoint(subject)))
    # Places are named after people, so one likeness under a neutral name needs a known given name and surname.
    different = {tuple(parts) for parts in split if _is_known(parts)}
    if len(different) < 2 and not titled:
        return any(parts[0] in GIVEN_NAMES and parts[-1] in SURNAMES for parts in different) and len(values) <= 3
    return full >= 0.35 * len(values) or (len(values) >= 3 and known >= 0.6 * len(values))


def _are_answers(values: Sequence[str]) -> bool:
    return {value.lower() for value in values} <= {"yes", "no", "true", "false", "y", "n"}


def _is_known(parts: list[str]) -> bool:
    """A common given name first or after the surname, or a common surname last or before the given name."""
    if not 1 <= len(parts) <= 5 or not _THING_WORDS.isdisjoint(parts):
        return False
    if parts[0].startswith(LEADING_SURNAMES):
        return 2 <= len("".join(parts)) <= 3 or (len(parts[0]) <= 5 and parts[0][:2] in LEADING_SURNAMES)
    if parts[0] in GIVEN_NAMES or parts[-1] in SURNAMES:
        return True
    return len(parts) > 1 and (parts[1] in GIVEN_NAMES or parts[0] in SURNAMES)


def _is_shaped(value: str, parts: list[str]) -> bool:
    """Two to four capitalised words or initials."""
    written = [word for word in value.replace(",", " ").split() if word.lower().rstrip(".") not in _PARTICLES]
    return 2 <= len(written) <= 4 and all(word[0].isupper() for word in written) and _THING_WORDS.isdisjoint(parts)
