"""Which of a file's several sheets or tables to read."""

from collections.abc import Callable, Sequence

from reportgen import wording
from reportgen.errors import InputError, suggestion


def choose(
    names: Sequence[str], size: Callable[[str], float], asked: str | None, option: str, noun: str
) -> tuple[str, list[str]]:
    """The one asked for, or else the largest, and a note that names the others."""
    if not names:
        raise InputError(f"It holds no {noun}. Check that this is the right file.")
    if asked is None:
        chosen = names[0] if len(names) == 1 else max(names, key=size)
    else:
        ending = "/" + asked.strip(" /").casefold()
        alike = [name for name in names if ("/" + name.strip().casefold()).endswith(ending)]
        if asked not in names and len(alike) != 1:
            raise InputError(f"{option}: there is no {noun} {asked!r}. {suggestion(asked, names)}")
        chosen = asked if asked in names else alike[0]
    others = [_last_part(name) if noun == "file" else name for name in names if name != chosen]
    if not others:
        return chosen, []
    shown = wording.quoted(_last_part(chosen) if noun == "file" else chosen)
    why = ", the largest," if asked is None else ""
    return chosen, [f"The {noun} {shown}{why} was read. {option} chooses another: {wording.names(others, 8, 'or')}."]


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]
