"""Fonts for the letters in users' names that matplotlib's own font lacks, such as Chinese ones."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.text import Text

from geonas.base.notes import note

_BOX = "□"


def ensure_letters(text: Text) -> None:
    """Give a text the installed fonts that it needs. A letter that none has becomes a box."""
    if text.get_text().isascii():
        return
    lacking = {letter for letter in text.get_text() if letter != "\n"}
    families = list(text.get_fontfamily())
    for family in families:
        properties = text.get_fontproperties().copy()
        properties.set_family(family)
        lacking -= _letters_of(font_manager.findfont(properties))
    if not lacking:
        return
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first):
        if lacking & _letters_of(path):
            lacking -= _letters_of(path)
            families.append(_registered_family(path))
        if not lacking:
            break
    text.set_fontfamily(families)
    if lacking:
        text.set_text(text.get_text().translate(dict.fromkeys(map(ord, lacking), _BOX)))
        note(
            f"no installed font has some letters of a name, so the picture shows {_BOX} for them. "
            "Install one that has, such as Noto Sans CJK for Chinese"
        )


def name_ticks(axis: Axis, places: Sequence[float], names: Sequence[str], **style: Any) -> None:
    """Label an axis with users' names, as plain text in fonts that have their letters."""
    axis.set_ticks(places, names, parse_math=False, **style)
    texts = axis.get_ticklabels()
    for text in texts:
        ensure_letters(text)
    axis.set_ticklabels([text.get_text() for text in texts])  # each drawing sets them anew


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    name = Path(path).name.lower()
    return "sans" not in name, "regular" not in name, name


@cache
def _letters_of(path: str) -> frozenset[str]:
    """The letters that a font file can draw. One that matplotlib cannot use has none."""
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # A last-resort font claims every letter, and draws a placeholder for each.
    if not font.scalable or "last" in font.family_name.lower():
        return frozenset()
    return frozenset(map(chr, font.get_charmap()))


@cache
def _registered_family(path: str) -> str:
    """The family of a font file. matplotlib's cached list lacks fonts that were installed later."""
    font_manager.fontManager.addfont(path)
    return font_manager.get_font(path).family_name
