"""Fonts for the letters in users' names that matplotlib's own font lacks, such as Chinese ones."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axis import Axis
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

from geonas.base.notes import note

_BOX = "□"
_FALLBACKS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"),  # Linux
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"),  # Windows
    *("Hiragino Sans GB", "Arial Unicode MS"),  # macOS
    "STIXGeneral",  # it comes with matplotlib
)


def ensure_letters(text: Text) -> None:
    """Let a text fall back on other fonts if it needs to. A letter that none has becomes a box."""
    if not _lacking(text):
        return
    installed = fontManager.get_font_names()
    fallbacks = [family for family in _FALLBACKS if family in installed]
    text.set_fontfamily([*text.get_fontfamily(), *fallbacks])
    if lacking := _lacking(text):
        text.set_text(text.get_text().translate(dict.fromkeys(lacking, _BOX)))
        note(
            "no installed font that geonas tries has some letters of a name, so the picture shows "
            f"{_BOX} for them. docs/pictures.md says how to add one"
        )


def _lacking(text: Text) -> set[int]:
    """The code points of a text that none of its fonts can draw."""
    lacking = {ord(letter) for letter in text.get_text() if not letter.isascii()}
    for family in text.get_fontfamily():
        if lacking:
            properties = text.get_fontproperties().copy()
            properties.set_family(family)
            lacking.difference_update(get_font(findfont(properties)).get_charmap())
    return lacking


def name_ticks(axis: Axis, places: Sequence[float], names: Sequence[str], **style: Any) -> None:
    """Label an axis with users' names, as plain text in fonts that have their letters."""
    axis.set_ticks(places, names, parse_math=False, **style)
    texts = axis.get_ticklabels()
    for text in texts:
        ensure_letters(text)
    axis.set_ticklabels([text.get_text() for text in texts])  # each drawing sets them anew
