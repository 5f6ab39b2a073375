"""Whether the name of a table, sheet or file gives a person away."""

import re
from itertools import pairwise

from reportgen.meaning.people import is_common_name, is_given_name
from reportgen.meaning.personal import is_personal_header


def mentions_person(name: str) -> bool:
    if any(is_personal_header(part) or is_given_name(part) for part in name.split("/")):
        return True
    return any(is_common_name(" ".join(pair)) for pair in pairwise(re.findall(r"[^\W\d_]+", name)))
