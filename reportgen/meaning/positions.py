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


def cell_width(name: str, numbers: Mapping[str, np.ndarray], source_names: Collection[str]) -> float | None:
    """For a column of fine coordinates. `numbers` has the sorted finite values of each column that may hold some."""
    values, used = numbers[name], {word for other in source_names for word in words(other)}
    width = None
    if meaning_of(name, "continuous", values, None).role in _AXES:
        # Alone, "lat" may be a latency and "long" a length.
        if used.intersection(_AXES) or all(used & word_list("roles", axis) for axis in _AXES):
            width = FINEST_DEGREES
    elif has_word("roles", words(name), "coordinate") or set(words(name)).intersection(_AXES):
        width = FINEST_UNITS if _is_on_a_grid(values) else _width_of_pair(name, numbers, used)
    else:
        width = _width_of_pair(name, numbers, used)
    if width is None:
        return None
    steps = (values / _COARSE_STEPS[width]).round(6)
    return width if (steps != np.floor(steps)).any() else None


def may_locate(name: str) -> bool:
    return has_word("roles", words(name), "coordinate", *_AXES) or any(word in _OTHER_LETTER for word in words(name))


def _width_of_pair(name: str, numbers: Mapping[str, np.ndarray], used: set[str]) -> float | None:
    """Maps export their points as X and Y. So does anything else, so another column must speak of places."""
    parts = words(name)
    swapped = tuple(_OTHER_LETTER.get(word, word) for word in parts)
    partner = next((values for other, values in numbers.items() if words(other) == swapped != parts), None)
    is_only_an_axis = all(
        word in _OTHER_LETTER or has_word("roles", [word], "coordinate", "of a map") for word in parts
    )
    speaks_of_places = used.intersection(_AXES) or has_word("personal", used, "street addresses")
    if partner is None or not is_only_an_axis or not (speaks_of_places or has_word("roles", used, "place")):
        return None
    pair = (numbers[name], partner)
    if all(map(_is_on_a_grid, pair)):
        return FINEST_UNITS
    return FINEST_DEGREES if all(map(_are_fine_degrees, pair)) else None


def _is_on_a_grid(values: np.ndarray) -> bool:
    return bool(np.mean(np.abs(values) >= OFF_THE_GRID) >= 0.5)


def _are_fine_degrees(values: np.ndarray) -> bool:
    return bool(np.mean((np.abs(values) <= 180) & (values != values.round(3))) >= 0.5)
