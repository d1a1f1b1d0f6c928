"""Legends that fit, however many entries they have and however long those are."""

import math
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from geonas.base.checks import printable
from geonas.plots.fonts import ensure_letters

_MARGIN = 0.2  # inches beside a legend that is under a figure
_SHARE_OF_FIGURE = 0.15  # of a figure's height, beyond which the figure grows for its legend
_SHARE_OF_AXES = 0.25  # of the axes' area, beyond which a legend would hide the curves
_FONT_SIZES = (9, 8, 7, 6, 5)
_SHORTEST_LINE = 12  # letters


class _Entry(NamedTuple):
    label: str
    handle: Artist


class _Size(NamedTuple):
    """In inches."""

    width: float
    height: float


def legend_label(name: str) -> str:
    """A user's name as an artist's label. matplotlib would hide one that begins with "_"."""
    label = printable(name)
    return f" {label}" if label.startswith("_") else label


def shared_legend(figure: Figure, columns: int, title: str = "") -> None:
    """One legend under the figure, for all its axes. The figure grows if the legend is tall.

    Args:
        figure: one with a constrained layout.
        columns: the most that the legend has.
        title: stands above the entries.
    """

    def make(*entries: Any, **options: Any) -> Legend:
        return figure.legend(*entries, loc="outside lower center", **options)

    width = figure.get_figwidth() - _MARGIN
    _make_room(figure, _fitted(make, _entries(figure.axes), title, width, columns))


def axes_legend(ax: Axes, title: str = "", *, may_grow: bool = False) -> None:
    """A legend inside the axes, in smaller letters if need be.

    Args:
        ax: whose labelled artists it lists.
        title: stands above the entries.
        may_grow: whether the figure is ours. A legend that would hide much of the axes then goes
            under them, and the figure grows.
    """
    entries = _entries([ax])
    if not entries:
        return
    room = _size(ax)
    for points in _FONT_SIZES:

        def make(*entries: Any, points: int = points, **options: Any) -> Legend:
            return ax.legend(
                *entries, loc="best", fontsize=points, title_fontsize=points, **options
            )

        legend = _fitted(make, entries, title, 0.95 * room.width, 1)
        size = _size(legend)
        if may_grow and size.width * size.height > _SHARE_OF_AXES * room.width * room.height:
            legend.remove()
            figure = ax.get_figure(root=True)
            assert figure is not None
            shared_legend(figure, 3, title)
            return
        if size.height <= room.height:
            return


def _entries(axes: Iterable[Axes]) -> list[_Entry]:
    """Each label once, with the exact curves last. Their `gid` tells them from a user's "exact"."""
    found: dict[tuple[str, str | None], _Entry] = {}
    for ax in axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            found.setdefault((label, handle.get_gid()), _Entry(label, handle))
    return sorted(found.values(), key=lambda entry: entry.handle.get_gid() == "exact")


def _fitted(
    make: Callable[..., Legend], entries: list[_Entry], title: str, width: float, columns: int
) -> Legend:
    """A legend of at most `width` inches: with fewer columns first, and then with shorter lines."""
    columns = max(1, min(columns, len(entries)))
    title_letters = len(title)
    letters = max((len(entry.label) for entry in entries), default=0)
    while True:
        legend = make(
            [entry.handle for entry in entries],
            [_wrapped(entry.label, letters) for entry in entries],
            title=_wrapped(title, title_letters) or None,
            ncols=columns,
            frameon=False,
        )
        for text in [*legend.get_texts(), legend.get_title()]:
            text.set_parse_math(False)
            ensure_letters(text)
        if _size(legend).width <= width:
            return legend
        if (
            title
            and _size(legend.get_title()).width > 0.9 * width
            and title_letters > _SHORTEST_LINE
        ):
            title_letters = math.floor(0.85 * title_letters)
        elif columns > 1:
            columns -= 1
        elif letters > _SHORTEST_LINE:
            letters = math.floor(0.85 * letters)
        else:
            return legend
        legend.remove()


def _wrapped(text: str, letters: int) -> str:
    return text if len(text) <= letters else textwrap.fill(text, letters, break_on_hyphens=False)


def _size(artist: Artist) -> _Size:
    figure = artist.get_figure(root=True)
    assert figure is not None
    box = artist.get_window_extent()
    return _Size(box.width / figure.dpi, box.height / figure.dpi)


def _make_room(figure: Figure, legend: Legend) -> None:
    height = figure.get_figheight()
    figure.set_figheight(height + max(0, _size(legend).height - _SHARE_OF_FIGURE * height))
