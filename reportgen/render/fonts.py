"""The PDF's fonts: a packaged one, and the machine's own for the scripts that it lacks."""

import unicodedata
import warnings
from functools import cache, lru_cache

import fontpkg_fira_sans
import typst
from fontTools.ttLib import TTFont
from fontTools.unicodedata import script, script_name

from reportgen import wording

FAMILY: str = fontpkg_fira_sans.FAMILY
_FOLDER = fontpkg_fira_sans.ROOT / "files"
_UNKNOWN_WIDTH = 1.2  # as wide as an ideograph or an emoji
_EAST_ASIAN = ("Hani", "Hira", "Kana", "Hang", "Bopo")


def choose_fonts(text: str) -> tuple[typst.Fonts, list[str]]:
    """The fonts to load and the families to try, in order. Warns of characters that none of them has."""
    lacking = {letter for letter in set(text).difference(_widths()) if _is_drawn(letter)}
    fonts = typst.Fonts(include_system_fonts=bool(lacking), include_embedded_fonts=False, font_paths=[_FOLDER])
    wanted = {_suggestion(letter) for letter in lacking}
    candidates = sorted(
        fonts.fonts(),
        key=lambda font: (
            not font.family.startswith(tuple(wanted)),
            "Sans" not in font.family,
            font.family,
            font.style != "normal",
            abs(font.weight - 400),
        ),
    )
    families, tried = [FAMILY], {FAMILY}
    for font in candidates:
        if lacking and font.family not in tried:
            tried.add(font.family)
            if covered := lacking & _letters(font.path, font.index):
                families.append(font.family)
                lacking -= covered
    if lacking:
        warnings.warn(
            f"No font on this machine has {wording.listing([f'“{letter}”' for letter in sorted(lacking)], 3)}, "
            f"so the PDF shows empty boxes. Install {wording.listing(sorted(set(map(_suggestion, lacking))))}, "
            "then save it again.",
            stacklevel=2,
        )
    return fonts, families


@lru_cache(4096)
def width(text: str) -> float:
    """In ems, and never less than it will be set."""
    widths = _widths()
    return sum(widths.get(letter, _UNKNOWN_WIDTH) for letter in text)


@cache
def _widths() -> dict[str, float]:
    with TTFont(_FOLDER / "FiraSans-SemiBold.ttf", lazy=True) as font:
        em, metrics = font["head"].unitsPerEm, font["hmtx"]
        widths = {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}
    return widths | dict.fromkeys("0123456789", widths["0"])  # digits are set at one width


@cache
def _letters(path: str, index: int) -> frozenset[str]:
    with TTFont(path, fontNumber=index, lazy=True) as font:
        return frozenset(map(chr, font.getBestCmap() or ()))


def _is_drawn(letter: str) -> bool:
    return unicodedata.category(letter) not in ("Cc", "Cf", "Zs") and "VARIATION" not in unicodedata.name(letter, "")


def _suggestion(letter: str) -> str:
    code, is_wide = script(letter), unicodedata.east_asian_width(letter) in "WFH"
    if unicodedata.category(letter) in ("So", "Sk") and (is_wide or letter >= "\U0001f000"):
        return "Noto Color Emoji"
    if code in _EAST_ASIAN or is_wide:
        return "Noto Sans CJK"
    if code in ("Latn", "Grek", "Cyrl", "Zinh"):
        return "Noto Sans"
    return "Noto Sans Symbols" if code in ("Zyyy", "Zzzz") else f"Noto Sans {script_name(code)}"
