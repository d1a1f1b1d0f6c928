"""Views that make thin segments plain: the disk unrolled, and one wedge stretched."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.measure.polygons import measure_polygons
from geonas.network.classifier import Network
from geonas.plots.paths import draw, polar, region_path
from geonas.plots.style import ALERT, INK, axes_row, canvas, chart, class_colour
from geonas.problem.disk import Problem

_STRIP = 4.6  # the room for one strip, in face widths
_DOME = polar(1.0, np.linspace(0, math.pi, 13)) * (0.46, 0.9) + (0, 0.05)
_TRIANGLE = np.array([(-0.46, -0.05), (0.46, -0.05), (0, -1.45)])  # of the same area
_BAR = np.array([(-0.5, 0), (0.5, 0), (0.5, 0.22), (-0.5, 0.22)])
WEDGE_SIZE = (9.0, 3.2)


def _strips(problem: Problem) -> tuple[int, int]:
    """Columns and rows. Each row holds whole rounds of the classes, so that they line up."""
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
    """Every triangle and segment at one size, coloured by its decision, between bars of its label.

    A face that is wrong, wholly or in part, is hatched and outlined.
    """
    problem = network.problem
    (ax,) = axes_row(ax, 1, faces_size(problem))
    polygons, (columns, rows) = measure_polygons(network), _strips(problem)
    unit = canvas(ax, (-0.6, columns - 0.4), (2 - _STRIP * rows, 2))
    row, column = np.divmod(np.arange(problem.n), columns)
    centres = np.stack([column, -_STRIP * row], axis=1)[:, None]
    decisions = np.empty(2 * problem.n, dtype=np.int64)
    by_area = np.argsort(polygons.areas)
    decisions[polygons.faces[by_area]] = polygons.predicted[by_area]  # the largest piece's
    wrong = (polygons.face_accuracy < 1 - 1e-9).reshape(2, -1)
    for half, (shape, bar_at, name) in enumerate(
        [(_TRIANGLE, -1.8, "triangles"), (_DOME, 1.08, "segments")]
    ):
        decided, labels = (
            [class_colour(label) for label in classes.reshape(2, -1)[half]]
            for classes in (decisions, problem.face_labels)
        )
        strength = np.where(wrong[half] | (rows == 1), 1.0, 0.35)  # in a crowd, errors stand out
        faded = to_rgba_array(decided, strength)
        ax.add_collection(PolyCollection(list(centres + shape), facecolors=faded, gid=name))
        ax.add_collection(
            PolyCollection(
                list(centres + _BAR + (0, bar_at)), facecolors=to_rgba_array(labels, strength)
            )
        )
        marked = list(centres[wrong[half]] + shape)
        style: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "lw": min(2, unit / 9)}
        ax.add_collection(PolyCollection(marked, hatch="//////", gid=f"wrong-{name}", **style))
        x, y = centres[wrong[half], 0].T
        pointer = "v" if half else "^"
        ax.plot(x, y + (1.65 if half else -2.1), pointer, color=ALERT, markersize=unit / 2.6)
    every = math.ceil(columns / 24)
    for wedge in np.flatnonzero(column % every == 0):
        x, y = centres[wedge, 0]
        ax.text(
            x,
            y - 2.35,
            str(wedge + 1),
            ha="center",
            va="top",
            fontsize=min(8, unit / 3),
            color="#555",
        )
    ax.set_ylim(1.7 - _STRIP * rows, 2)
    ax.set_title(
        f"{problem} unrolled. Wrong: {wrong[0].sum()} of the triangles, {wrong[1].sum()} of the "
        "segments\nFaces show decisions, bars show labels",
        fontsize=11,
    )
    return ax


def plot_wedge(network: Network, ax: Axes | None = None, *, wedge: int | None = None) -> Axes:
    """The top of one wedge, stretched to show its segment. By default the first wrong one."""
    problem, polygons = network.problem, measure_polygons(network)
    if wedge is None:
        wrong = np.roll(polygons.face_accuracy < 1 - 1e-9, problem.n)  # segments first
        wedge = int(wrong.argmax()) % problem.n + 1
    if whole("wedge", wedge, 1) > problem.n:
        raise InputError(f"wedge must be in 1..{problem.n}, not {wedge}")
    (ax,) = axes_row(ax, 1, WEDGE_SIZE)
    half, chord = math.sin(problem.theta / 2), problem.chord_distance
    upright = Affine2D().rotate(math.pi / 2 - problem.bisector(wedge)).translate(0, -chord)
    view = upright.scale(1 / half, 1 / (1 - chord))
    beside = (polygons.faces - wedge + 2) % problem.n <= 2
    for label in np.unique(polygons.predicted[beside]).tolist():
        region = region_path(polygons.outline(beside & (polygons.predicted == label)))
        draw(ax, view.transform_path(region), facecolor=class_colour(label), gid=f"class-{label}")
    errors = region_path(polygons.outline(beside & (polygons.predicted != polygons.labels)))
    if len(errors):
        draw(ax, view.transform_path(errors), edgecolor=INK, hatch="///", gid="errors")
    corners = polar(1.0, (wedge - 2 + np.arange(4)) * problem.theta)
    for line in (corners, np.array([corners[1], (0, 0), corners[2]])):
        draw(ax, view.transform_path(Path(line)), edgecolor=INK)
    triangle, segment = problem.face_labels[[wedge - 1, wedge - 1 + problem.n]]
    title = f"Decisions in wedge {wedge}: its segment has label {segment}, its triangle {triangle}"
    chart(ax, "across the wedge, in half chords", f"in depths of {1 - chord:.2g}", title)
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.5, 1.3))
    return ax
