"""The error that users are meant to see."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message is one line: what is wrong, then the remedy."""


def suggestion(name: str, known: Collection[str]) -> str:
    """Point at the nearest known name, or list some of them."""
    folded = {candidate.casefold(): candidate for candidate in known}
    if close := get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    listed = ", ".join(repr(candidate) for candidate in list(known)[:12])
    return f"Choose from {listed}{', …' if len(known) > 12 else '.'}"


def require_columns(names: Iterable[str], known: Collection[str], option: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{option}: there is no column {name!r}. {suggestion(name, known)}")
