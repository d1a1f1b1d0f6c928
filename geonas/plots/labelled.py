"""A problem of labelled points over a network's decisions, with axes in the user's units."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from geonas.base.arrays import Floats, Ints
from geonas.network.classifier import Network
from geonas.plots.points import RING, draw_dots, ring_dots
from geonas.plots.style import DISTINCT, INK, class_colour, class_colours, percent, set_title
from geonas.problem.points import Points

_PIXELS = 500  # along each side of the image of the decisions
_MARGIN = 0.06
_PALENESS = 0.55  # of the regions, so that points of the same colour stand out
_LEGEND: dict[str, Any] = {
    "loc": "upper center",
    "bbox_to_anchor": (0.5, -0.14),
    "frameon": False,
    "fontsize": 8,
}


def draw_labelled(
    row: list[Axes], network: Network, problem: Points, own: tuple[Floats, Ints | None] | None
) -> None:
    """Draw the decisions alone, under the training points, and under the held-out points.

    Args:
        row: three axes.
        network: on `problem`.
        problem: gives the points, the units and the names.
        own: points and perhaps their classes, to stand in place of the held-out ones.
    """
    others, other_labels = own or (problem.held_out, problem.test_labels)
    everything = np.concatenate([problem.xy, others])
    span = np.ptp(everything, axis=0)
    margin = np.where(span > 0, _MARGIN * span, problem.transform.scale)
    left, bottom = everything.min(0) - margin
    right, top = everything.max(0) + margin
    # The window reaches beyond the disk, where there are no polygons, so each pixel is forwarded.
    centres = (np.arange(_PIXELS) + 0.5) / _PIXELS
    grid = np.meshgrid(left + (right - left) * centres, bottom + (top - bottom) * centres)
    colours = class_colours(_predicted(network, np.stack(grid, axis=-1)))
    for ax, paleness in zip(row, (0, _PALENESS, _PALENESS), strict=True):
        image = colours + paleness * (1 - colours)
        ax.imshow(image, extent=(left, right, bottom, top), origin="lower", aspect="auto")
        ax.set_box_aspect(1)
        ax.set_xlabel(problem.columns[0], parse_math=False)
    row[0].set_ylabel(problem.columns[1], parse_math=False)
    blocks = network.architecture.blocks
    set_title(row[0], f"Decisions, by {blocks:,} {'block' if blocks == 1 else 'blocks'}")
    _class_legend(row[0], problem)
    _draw_set(row[1], network, "training points", problem.xy, problem.train_labels)
    _draw_set(row[2], network, "given points" if own else "held-out points", others, other_labels)


def _predicted(network: Network, places: Floats) -> Ints:
    return network.predict(network.problem.transform.to_disk(places)).numpy(force=True)


def _draw_set(ax: Axes, network: Network, kind: str, places: Floats, labels: Ints | None) -> None:
    title = f"{len(places):,} {kind}" if len(places) else f"No {kind}"
    draw_dots(ax, places, labels)
    if labels is not None and len(places):
        wrong = _predicted(network, places) != labels
        ring_dots(ax, places, wrong)
        title += f": {percent(1 - float(wrong.mean()))} right"
        key = Line2D([], [], markersize=8, mew=1.4, **RING)
        ax.legend([key], [f"{np.count_nonzero(wrong):,} wrong"], **_LEGEND)
    set_title(ax, title)


def _class_legend(ax: Axes, problem: Points) -> None:
    if problem.classes > DISTINCT:
        return
    style: dict[str, Any] = {"marker": "o", "linestyle": "none", "mec": INK, "mew": 0.5}
    keys = [Line2D([], [], color=class_colour(k + 1), **style) for k in range(problem.classes)]
    legend = ax.legend(keys, [name[:16] for name in problem.class_names], ncols=3, **_LEGEND)
    for text in legend.get_texts():
        text.set_parse_math(False)
