"""A user's own points over a network's decisions."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from geonas.base.errors import InputError
from geonas.measure.points import check_labels
from geonas.network.classifier import Network
from geonas.network.inputs import as_points
from geonas.network.layers import to_numpy
from geonas.plots.disk import Disk
from geonas.plots.rim import magnify
from geonas.plots.style import ALERT, INK, class_colours

_MOST_AS_VECTORS = 5_000  # more become an image, even in an SVG or a PDF
_RING: dict[str, Any] = {"marker": "o", "linestyle": "none", "color": ALERT, "fillstyle": "none"}


def check_points(points: ArrayLike | None, labels: ArrayLike | None) -> None:
    """Refuse labels that belong to no points."""
    if points is None and labels is not None:
        raise InputError("labels go with points")


def draw_points(
    disk: Disk[Any], network: Network, points: ArrayLike, labels: ArrayLike | None
) -> dict[str, Artist]:
    """Draw points in their labels' colours, and ring those that the network gets wrong.

    Returns the keys for a legend, whose texts count all points, be they in the picture or not.
    """
    places = to_numpy(as_points(points, network.like_weights(0.0))).reshape(-1, 2)
    given = None if labels is None else check_labels(labels, disk.problem.classes)
    if given is not None and len(given) != len(places):
        raise InputError(f"there are {len(places):,} points but {len(given):,} labels")
    inside = np.hypot(*places.T) <= 1
    shown = np.where(inside[:, None], magnify(disk.problem, places), places) if disk.rim else places
    size = float(np.clip(50 / np.sqrt(max(1, len(places))), 0.8, 5))  # a dot's diameter
    layer: dict[str, Any] = {"rasterized": len(places) > _MOST_AS_VECTORS, "zorder": 3}
    colours = "white" if given is None else class_colours(given)
    x, y = shown.T
    disk.ax.scatter(
        x, y, size**2, facecolors=colours, edgecolors=INK, lw=size / 8, gid="points", **layer
    )
    title = f"{len(places):,} points"
    if not inside.all():
        title += f", {np.count_nonzero(~inside):,} outside the disk"
    dot = Line2D([], [], marker="o", markersize=4, linestyle="none", color=INK, fillstyle="none")
    keys: dict[str, Artist] = {title: dot}
    if given is not None:
        wrong = network.predict(places).numpy(force=True) != given
        ring = {**_RING, "markersize": 2 * size, "markeredgewidth": size / 3.5}
        disk.ax.plot(*shown[wrong].T, gid="wrong-points", **ring, **layer)
        keys[f"{np.count_nonzero(wrong):,} wrong"] = Line2D([], [], markersize=8, mew=1.4, **_RING)
    return keys
