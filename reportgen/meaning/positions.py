"""Which numbers locate a place, and how coarsely they may be shown."""

from collections.abc import Collection, Mapping

import numpy as np

from reportgen.lexicon import has_word, word_list
from reportgen.meaning.roles import meaning_of
from reportgen.parse.names import words

FINEST_DEGREES = 0.02  # about 2 km, which shows a district but not a home
FINEST_UNITS = 2_000.0  # of a national grid, in metres or feet
OFF_THE_GRID = 10_000  # grids start far from what they cover, so a smaller number is a code

_COARSE_STEPS = {FINEST_DEGREES: 0.05, FINEST_UNITS: 1_000}  # coordinates on such a grid are left as they are
_AXES = ("latitude", "longitude")
_OTHER_LETTER = {"x": "y", "y": "x"}


def may_locate(name: str) -> bool:
    return has_word("roles", words(name), "coordinate", *_AXES) or _is_bare_axis(words(name))


def cell_widths(numbers: Mapping[str, np.ndarray], source_names: Collection[str]) -> dict[str, float]:
    """For the columns of fine coordinates. `numbers` has the sorted finite values of those that `may_locate`."""
    used = {word for name in source_names for word in words(name)} if numbers else set()
    # Alone, "lat" may be a latency and "long" a length.
    has_degrees = bool(used.intersection(_AXES)) or all(used & word_list("roles", axis) for axis in _AXES)
    # Maps export their points as X and Y. So does anything else, so another column must speak of places.
    has_places = has_degrees or has_word("personal", used, "street addresses") or has_word("roles", used, "place")
    by_words, widths = {words(name): values for name, values in numbers.items()}, {}
    for name, values in numbers.items():
        parts = words(name)
        partner = by_words.get(tuple(_OTHER_LETTER.get(word, word) for word in parts))
        if meaning_of(name, "continuous", values, None).role in _AXES:
            width = FINEST_DEGREES if has_degrees else None
        elif (has_word("roles", parts, "coordinate") or set(parts).intersection(_AXES)) and _is_on_a_grid(values):
            width = FINEST_UNITS
        elif has_places and _is_bare_axis(parts) and partner is not None:
            width = _width_of_pair(values, partner)
        else:
            continue
        if width and ((values / _COARSE_STEPS[width]).round(6) % 1).any():
            widths[name] = width
    return widths


def _is_bare_axis(parts: tuple[str, ...]) -> bool:
    """X and POINT_X, but not sales_x."""
    others = [word for word in parts if word not in _OTHER_LETTER]
    return len(others) < len(parts) and all(has_word("roles", [word], "coordinate", "of a map") for word in others)


def _width_of_pair(*pair: np.ndarray) -> float | None:
    if all(map(_is_on_a_grid, pair)):
        return FINEST_UNITS
    return FINEST_DEGREES if all(map(_are_fine_degrees, pair)) else None


def _is_on_a_grid(values: np.ndarray) -> bool:
    return bool(np.mean(np.abs(values) >= OFF_THE_GRID) >= 0.5)


def _are_fine_degrees(values: np.ndarray) -> bool:
    return bool(np.mean((np.abs(values) <= 180) & (values != values.round(3))) >= 0.5)
