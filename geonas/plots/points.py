"""A user's own points over a network's decisions."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.measure.points import check_labels, user_points
from geonas.network.classifier import Network
from geonas.plots.disk import Disk
from geonas.plots.rim import magnify
from geonas.plots.style import ALERT, INK, class_colours
from geonas.problem.disk import Problem

_MOST_AS_VECTORS = 5_000  # more become an image, even in an SVG or a PDF
RING: dict[str, Any] = {"marker": "o", "linestyle": "none", "color": ALERT, "fillstyle": "none"}


def checked_points(
    problem: Problem, points: ArrayLike | None, labels: ArrayLike | None
) -> tuple[Floats, Ints | None] | None:
    """A user's points, [points, 2], and the classes that their labels mean, if there are any."""
    if points is None:
        if labels is not None:
            raise InputError("labels go with points")
        return None
    places = user_points(points)
    given = None if labels is None else check_labels(labels, problem)
    if given is not None and len(given) != len(places):
        raise InputError(f"there are {len(places):,} points but {len(given):,} labels")
    return places, given


def draw_points(
    disk: Disk[Any], network: Network, points: Floats, given: Ints | None
) -> dict[str, Artist]:
    """Draw points in their classes' colours, and ring those that the network gets wrong.

    Returns the keys for a legend, whose texts count all points, be they in the picture or not.
    """
    places = network.problem.transform.to_disk(points)
    inside = np.hypot(*places.T) <= 1
    shown = np.where(inside[:, None], magnify(disk.problem, places), places) if disk.rim else places
    draw_dots(disk.ax, shown, given)
    title = f"{len(places):,} points"
    if not inside.all():
        title += f", {np.count_nonzero(~inside):,} outside the disk"
    dot = Line2D([], [], marker="o", markersize=4, linestyle="none", color=INK, fillstyle="none")
    keys: dict[str, Artist] = {title: dot}
    if given is not None:
        wrong = network.predict(places).numpy(force=True) != given
        ring_dots(disk.ax, shown, wrong)
        keys[f"{np.count_nonzero(wrong):,} wrong"] = Line2D([], [], markersize=8, mew=1.4, **RING)
    return keys


def draw_dots(ax: Axes, places: Floats, classes: Ints | None) -> None:
    """A dot for each point, in its class's colour or else in white."""
    size, layer = _look(len(places))
    colours = "white" if classes is None else class_colours(classes)
    x, y = places.T
    ax.scatter(
        x, y, size**2, facecolors=colours, edgecolors=INK, lw=size / 8, gid="points", **layer
    )


def ring_dots(ax: Axes, places: Floats, wrong: Bools) -> None:
    """A red ring around each of the points that is wrong."""
    size, layer = _look(len(places))
    ring = {**RING, "markersize": 2 * size, "markeredgewidth": size / 3.5}
    ax.plot(*places[wrong].T, gid="wrong-points", **ring, **layer)


def _look(count: int) -> tuple[float, dict[str, Any]]:
    """The diameter of a dot among so many, and the options of their layer."""
    size = float(np.clip(50 / np.sqrt(max(1, count)), 0.8, 5))
    return size, {"rasterized": count > _MOST_AS_VECTORS, "zorder": 3}
