"""Colours, and making and saving figures without a display."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from geonas.base.arrays import Floats
from geonas.base.errors import InputError
from geonas.files.output import check_picture, replacing
from geonas.files.text import PathLike
from geonas.plots.fonts import ensure_letters
from geonas.problem.disk import Problem

INK = "#22252a"
MUTED = "#555555"
FAINT = "#9aa0a8"
PALE = "#eef0f2"
ALERT = "#c1272d"
WRONG: dict[str, Any] = {"facecolor": "#fbd9d6", "edgecolor": ALERT, "hatch": "/////"}
# The curves of a chart: mostly the palette of Okabe and Ito, which suits colour-blind readers.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#22252a", "#8c6d31")
MARKERS = "os^Dv<>PX"

# Spread out in CIELAB, with neighbouring classes apart in lightness too, and all apart from ALERT.
_CLASSES = (
    "#4f9fd8", "#f0a030", "#e8e0c8", "#209870", "#d888b8", "#58f8a8", "#c02070", "#b8e060",
    "#6860d0", "#a0d898", "#a040a0", "#c0b060", "#706090", "#68f0f8", "#0050a0", "#b8a0f8",
    "#487800", "#d8d0f8", "#a05000", "#2090f8", "#786030", "#f09880", "#507070", "#985058",
)  # fmt: skip
DISTINCT = len(_CLASSES)
"""How many classes have colours that are far apart."""
SIMILAR = f"With more than {DISTINCT}, some colours look alike"
_POINTS_PER_INCH = 72
_SMALLEST_SHAPES_ERROR = 1e-5  # shapes have no smallest face, so this is a choice


def class_colour(label: int) -> str:
    """The colour of a class, from 1. All differ, but only the first 24 are far apart."""
    if label <= DISTINCT:
        return _CLASSES[label - 1]
    # Irrational steps never return, and keep neighbouring classes apart in all three.
    hue, saturation, value = (label * math.sqrt(k) % 1 for k in (2, 3, 7))
    red, green, blue = hsv_to_rgb((hue, 0.3 + 0.55 * saturation, 0.55 + 0.43 * value))
    return to_hex((red, green, blue))


def class_colours(labels: ArrayLike) -> Floats:
    """`class_colour` of many classes, as numbers: [...] → [..., RGB]."""
    classes = np.asarray(labels)
    palette = to_rgba_array([class_colour(k) for k in range(1, classes.max(initial=1) + 1)])
    return np.asarray(palette[classes - 1, :3])


def percent(accuracy: float) -> str:
    """An accuracy that never rounds to 100% unless it is perfect."""
    digits = next((k for k in range(2, 15) if round(100 * accuracy, k) < 100), 0)
    return f"{100 * accuracy:.{digits}f}%"


def new_figure(width: float, height: float) -> Figure:
    """A figure that no window or global state knows about."""
    return Figure(figsize=(width, height), layout="constrained")


def axes_row(
    axes: Axes | Iterable[Axes] | None, count: int, size: tuple[float, float]
) -> list[Axes]:
    """The caller's axes, or a row of new ones from pyplot, which a notebook then shows."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(1, count, figsize=size, layout="constrained")[1]
    row: list[Axes] = list(np.asarray(axes, dtype=object).ravel())
    if len(row) != count:
        raise InputError(f"axes must be {count} for this view, not {len(row)}")
    return row


def canvas(ax: Axes, x: Sequence[float], y: Sequence[float]) -> float:
    """Make the axes a blank sheet with square units. Returns about how many points a unit takes."""
    ax.set(xlim=x, ylim=y, aspect="equal")
    ax.set_axis_off()
    pixels = min(ax.bbox.width / abs(x[1] - x[0]), ax.bbox.height / abs(y[1] - y[0]))
    return float(pixels * _POINTS_PER_INCH / ax.figure.dpi)


def set_title(ax: Axes, title: str) -> None:
    """Give the axes a title. It is plain text, because it may hold a problem's name."""
    ensure_letters(ax.set_title(title, fontsize=11, parse_math=False))


def chart(ax: Axes, x_label: str, y_label: str, title: str = "") -> None:
    """Give the axes the look of every chart here."""
    ax.set(xlabel=x_label, ylabel=y_label)
    set_title(ax, title)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=PALE)
    ax.set_axisbelow(True)


def error_axis(ax: Axes, problem: Problem) -> None:
    """Make y an error on a logarithmic scale, which turns linear below one segment to show 0."""
    smallest = problem.segment_area / np.pi if problem.has_faces else _SMALLEST_SHAPES_ERROR
    ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(smallest)), linscale=0.5)
    ax.set_ylim(0, 1)


def render(figure: Figure, kind: str, dpi: int = 130) -> bytes:
    """A figure as PNG, SVG or PDF. The same figure always gives the same bytes."""
    undated = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}[kind]
    for text in figure.findobj(Text):
        ensure_letters(text)
    buffer = io.BytesIO()
    # The salt fixes the ids in an SVG. Font type 42 is TrueType, which publishers ask for.
    with mpl.rc_context({"svg.hashsalt": "geonas", "pdf.fonttype": 42}):
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=undated)
    return buffer.getvalue()


def save_figure(figure: Figure | Axes | Sequence[Axes], path: PathLike, *, dpi: int = 130) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's ending. A failure keeps the old file.

    Args:
        figure: a figure, or axes as a `plot_*` function returns them, for their whole figure.
        path: the file, ending in .png, .svg or .pdf.
        dpi: the pixels in an inch of a PNG.
    """
    drawn: Any = figure if isinstance(figure, Figure | Axes) else figure[0]
    kind = check_picture(path).suffix[1:].lower()
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(render(drawn.get_figure(root=True), kind, dpi))
