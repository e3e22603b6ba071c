"""Find installed fonts for names in other scripts. It imports matplotlib."""

import functools
from collections.abc import Iterable

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

_ONLY_BOXES = "Last Resort"  # matplotlib's own, which has a box for every character


@functools.cache
def _characters_of(family: str) -> frozenset[str]:
    try:
        font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
    except (OSError, RuntimeError, ValueError):  # it was removed, or is damaged
        return frozenset()
    return frozenset(map(chr, font.get_charmap()))


def _lacking(text: Text, families: Iterable[str]) -> set[str]:
    characters = set(text.get_text()) - {"\n"}
    for family in families:
        characters -= _characters_of(family)
    return characters


def _installed() -> list[str]:
    """Those without serifs come first, like the rest of a chart."""
    regular = [font for font in fontManager.ttflist if font.weight in (400, "normal")]
    families = {font.name for font in regular if _ONLY_BOXES not in font.name}
    return sorted(families, key=lambda family: ("Sans" not in family, family))


def add_fonts(texts: Iterable[Text]) -> None:
    """Give each text the installed fonts that have the characters which its own lacks."""
    for text in texts:
        if text.get_text().isascii():
            continue
        families = list(text.get_fontfamily())
        for family in _installed():
            lacking = _lacking(text, families)
            if not lacking:
                break
            if lacking & _characters_of(family):
                families.append(family)
        text.set_fontfamily(families)


def has_added_fonts(figure: Figure) -> bool:
    return any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text))


def missing_characters(figure: Figure) -> str:
    """The characters that a PNG or a PDF would show as boxes."""
    foreign = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    lacking = {character for text in foreign for character in _lacking(text, text.get_fontfamily())}
    return "".join(sorted(lacking))
