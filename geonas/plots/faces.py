"""Views that make thin segments plain: the disk unrolled, and one wedge stretched."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.measure.outlines import merge, piece_polygons
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.network.classifier import Network, problem_of
from geonas.plots.blend import is_blended
from geonas.plots.paths import draw, polar, region_path
from geonas.plots.style import (
    ALERT,
    DISTINCT,
    INK,
    MUTED,
    SIMILAR,
    axes_row,
    canvas,
    chart,
    class_colour,
    class_colours,
    set_title,
)
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_faces

_STRIP = 4.6  # the room for one strip, in face widths
_DOME = polar(1.0, np.linspace(0, math.pi, 13)) * (0.46, 0.9) + (0, 0.05)
_TRIANGLE = np.array([(-0.46, -0.05), (0.46, -0.05), (0, -1.45)])  # of the same area
_BAR = np.array([(-0.5, 0), (0.5, 0), (0.5, 0.22), (-0.5, 0.22)])
WEDGE_SIZE = (9.0, 3.2)
_OTHER_VIEWS = "Use the view regions, blocks, network or confusion"


def _strips(problem: Problem) -> tuple[int, int]:
    """Columns and rows. Each row holds whole rounds of the classes, so that they line up."""
    need_faces(problem, "the view faces", _OTHER_VIEWS)
    limits.PLOT_CLASSES.check(problem.classes)
    room = max(48, math.sqrt(6 * problem.n))
    columns = min(problem.n, problem.classes * max(1, int(room // problem.classes)))
    return columns, math.ceil(problem.n / columns)


def faces_size(problem: Problem) -> tuple[float, float]:
    """A good size for the strip, in inches."""
    columns, rows = _strips(problem)
    scale = min(0.5, max(11, columns / 8) / columns, 24 / columns)
    return max(9, scale * columns), scale * _STRIP * rows + 0.7


def plot_faces(network: Network, ax: Axes | None = None) -> Axes:
    """Draw every triangle and segment at one size, in its decision's colour, beside its label's.

    A face that is wrong, wholly or in part, is hatched and has a red mark.

    Args:
        network: with any weights, on any problem with faces.
        ax: where to draw; by default on a new figure.

    Returns:
        The axes.
    """
    (ax,) = axes_row(ax, 1, faces_size(problem_of(network)))
    draw_faces(ax, measure_polygons(network))
    return ax


def draw_faces(ax: Axes, polygons: Polygons) -> None:
    """`plot_faces`, for a network that is already measured."""
    problem = polygons.problem
    columns, rows = _strips(problem)
    unit = canvas(ax, (-0.6, columns - 0.4), (1.7 - _STRIP * rows, 2))
    row, column = np.divmod(np.arange(problem.n), columns)
    centres = np.stack([column, -_STRIP * row], axis=1)
    decisions = np.empty(2 * problem.n, dtype=np.int64)
    by_area = np.argsort(polygons.areas)
    decisions[polygons.faces[by_area]] = polygons.predicted[by_area]  # the largest piece's
    wrong = (polygons.face_accuracy < 1 - 1e-9).reshape(2, -1)
    strength = np.where(wrong | (rows == 1), 1.0, 0.35)  # in a crowd, errors stand out
    decided, labels = (
        to_rgba_array(class_colours(classes), strength.ravel()).reshape(2, -1, 4)
        for classes in (decisions, problem.face_labels)
    )
    if is_blended(problem):
        _draw_squares(ax, problem, decided, labels, wrong)
        numbered: Ints = np.arange(0, problem.n, columns * math.ceil(rows / 24))
        spots = centres[numbered] - (1, 0)
        style = {"ha": "right", "va": "center", "size": 8}
    else:
        _draw_shapes(ax, centres, unit, decided, labels, wrong)
        numbered = np.flatnonzero(column % math.ceil(columns / 24) == 0)
        spots = centres[numbered] - (0, 2.35)
        style = {"ha": "center", "va": "top", "size": min(8, unit / 3)}
    for wedge, (x, y) in zip(numbered, spots, strict=True):
        ax.text(x, y, str(wedge + 1), style, color=MUTED)
    crowd = f". Classes: {SIMILAR.lower()}" if problem.classes > DISTINCT else ""
    set_title(
        ax,
        f"{problem} unrolled. Wrong: {wrong[0].sum()} of the triangles, {wrong[1].sum()} of the "
        f"segments\nFaces show decisions, bars show labels{crowd}",
    )


def _draw_shapes(
    ax: Axes, centres: Floats, unit: float, decided: Floats, labels: Floats, wrong: Bools
) -> None:
    halves = [(_TRIANGLE, -1.8, -2.1, "^", "triangles"), (_DOME, 1.08, 1.65, "v", "segments")]
    for half, (shape, bar_at, pointer_at, pointer, name) in enumerate(halves):
        shapes = centres[:, None] + shape
        bars = centres[:, None] + _BAR + (0, bar_at)
        ax.add_collection(PolyCollection(list(shapes), facecolors=decided[half], gid=name))
        ax.add_collection(PolyCollection(list(bars), facecolors=labels[half]))
        marked = Path.make_compound_path_from_polys(shapes[wrong[half]])
        width = min(2, unit / 9)
        draw(ax, marked, edgecolor=INK, linewidth=width, hatch="//////", gid=f"wrong-{name}")
        x, y = centres[wrong[half]].T
        ax.plot(x, y + pointer_at, pointer, color=ALERT, markersize=unit / 2.6)


def _draw_squares(
    ax: Axes, problem: Problem, decided: Floats, labels: Floats, wrong: Bools
) -> None:
    """The same as an image, where a face has room for a few pixels and no shape."""
    columns, rows = _strips(problem)
    marks = np.where(wrong[..., None], (*to_rgb(ALERT), 1), (1, 1, 1, 0))
    lines = [marks[1], labels[1], *decided[[1, 1, 0, 0]], labels[0], marks[0], 0 * marks[0]]
    image = np.zeros((len(lines), rows * columns, 4), dtype=np.uint8)
    image[:, : problem.n] = np.rint(255 * np.stack(lines))
    image = image.reshape(len(lines), rows, columns, 4).swapaxes(0, 1).reshape(-1, columns, 4)
    extent = (-0.5, columns - 0.5, 2 - _STRIP * rows, 2)
    ax.imshow(image, extent=extent, interpolation="none", gid="faces")


def plot_wedge(network: Network, ax: Axes | None = None, *, wedge: int | None = None) -> Axes:
    """Draw the top of one wedge, stretched to show its segment.

    Args:
        network: with any weights, on any problem with faces.
        ax: where to draw; by default on a new figure.
        wedge: from 1. By default the first with a wrong segment, or else with a wrong triangle.

    Returns:
        The axes.
    """
    need_faces(problem_of(network), "the view wedge", _OTHER_VIEWS)
    polygons = measure_polygons(network)
    (ax,) = axes_row(ax, 1, WEDGE_SIZE)
    draw_wedge(ax, polygons, wedge)
    return ax


def draw_wedge(ax: Axes, polygons: Polygons, wedge: int | None) -> None:
    """`plot_wedge`, for a network that is already measured."""
    problem = polygons.problem
    if wedge is None:
        wrong = np.roll(polygons.face_accuracy < 1 - 1e-9, problem.n)  # segments first
        wedge = int(wrong.argmax()) % problem.n + 1
    if (wedge := whole("wedge", wedge, 1)) > problem.n:
        raise InputError(f"wedge must be in 1..{problem.n}, not {wedge}")
    half = math.sin(problem.theta / 2)
    chord = problem.chord_distance
    upright = Affine2D().rotate(math.pi / 2 - problem.bisector(wedge)).translate(0, -chord)
    view = upright.scale(1 / half, 1 / (1 - chord))
    beside = (polygons.faces - wedge + 2) % problem.n <= 2
    parts = ("slab", "inner", "outer", "on_rim")
    near = polygons.pieces._replace(**{k: getattr(polygons.pieces, k)[beside] for k in parts})
    shapes = piece_polygons(near)
    predicted = polygons.predicted[beside]

    def outline(chosen: Bools) -> Path:
        return view.transform_path(region_path(merge(shapes[chosen], near.slab[chosen])))

    for label in np.unique(predicted).tolist():
        draw(ax, outline(predicted == label), facecolor=class_colour(label), gid=f"class-{label}")
    if (errors := predicted != polygons.labels[beside]).any():
        draw(ax, outline(errors), edgecolor=INK, hatch="///", gid="errors")
    corners = polar(1.0, (wedge - 2 + np.arange(4)) * problem.theta)
    for line in (corners, np.array([corners[1], (0, 0), corners[2]])):
        draw(ax, view.transform_path(Path(line)), edgecolor=INK)
    triangle, segment = problem.face_labels[[wedge - 1, wedge - 1 + problem.n]]
    title = f"Decisions in wedge {wedge}: its segment has label {segment}, its triangle {triangle}"
    chart(ax, "across the wedge, in half chords", f"in depths of {1 - chord:.2g}", title)
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.5, 1.3))
