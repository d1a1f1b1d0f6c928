"""The network as a diagram, in which every neuron, block, cell and class shows its own region."""

from collections import defaultdict
from itertools import chain, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.path import Path
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.measure.points import classify
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.network.classifier import Network, problem_of
from geonas.network.layers import to_numpy
from geonas.plots.blend import blend, is_blended
from geonas.plots.paths import CIRCLE, block_paths, draw, joined, neuron_path, placed, region_path
from geonas.plots.rim import magnify, magnify_path, scale_note
from geonas.plots.style import (
    ALERT,
    FAINT,
    INK,
    axes_row,
    canvas,
    class_colour,
    class_colours,
    set_title,
)

_ROW, _COLUMN = 2.0, 1.5  # the room for a cell, and for a block in it
_LEFT, _RIGHT = 3.0, 9.6  # the room for the input, and for all that follows the blocks


def _extent(network: Network) -> tuple[float, float]:
    limits.PLOT_CLASSES.check(problem_of(network).classes)
    limits.DIAGRAM_BLOCKS.check(network.architecture.blocks)
    widest = max(3, *map(sum, network.architecture))
    return _LEFT + _COLUMN * widest + _RIGHT, _ROW * network.problem.classes + 1


def diagram_size(network: Network) -> tuple[float, float]:
    """A good size for the view, in inches."""
    width, height = _extent(network)
    scale = min(0.62, 26 / max(width, height))
    return max(6, scale * width), scale * height + 0.6


class _Sheet:
    """Collects thousands of small disks and wires, and draws them as a few artists."""

    def __init__(
        self, ax: Axes, unit: float, polygons: Polygons, point: ArrayLike | None, rim: bool
    ) -> None:
        self.ax, self.unit, self.polygons, self.rim = ax, unit, polygons, rim
        self.point = magnify(polygons.problem, point) if rim and point is not None else point
        self.regions: dict[int, list[Path]] = defaultdict(list)
        self.slivers: dict[int, list[Path]] = defaultdict(list)  # segments, drawn bold
        self.rims: dict[bool, list[Path]] = defaultdict(list)
        self.wires: dict[bool, list[list[tuple[float, float]]]] = defaultdict(list)
        self.dots: list[tuple[float, float]] = []

    def disk(self, x: float, y: float, size: float, regions: dict[int, Path], lit: bool) -> None:
        self.rims[lit].append(placed(CIRCLE, x, y, size))
        for label, true in regions.items():
            region = magnify_path(self.polygons.problem, true, 0.05) if self.rim else true
            sliver = len(region) and np.ptp(np.asarray(region.vertices), axis=0).max() < 0.3
            (self.slivers if sliver else self.regions)[label].append(placed(region, x, y, size))
        if self.point is not None:
            across, up = size * np.asarray(self.point)
            self.dots.append((x + across, y + up))

    def pieces(self, x: float, y: float, size: float, classes: Ints, lit: bool) -> None:
        """A disk whose pieces have the colours of `classes`. 0 stands for none."""
        polygons, regions = self.polygons, {}
        if is_blended(polygons.problem):
            chosen = np.flatnonzero(classes)
            colours = class_colours(classes[chosen])
            image = blend(polygons, chosen, colours, rim=self.rim, pixels=128, least=0.5)
            self.ax.imshow(image, extent=(x - size, x + size, y - size, y + size), zorder=1.1)
        else:
            labels = np.unique(classes[classes > 0]).tolist()
            regions = {k: region_path(polygons.outline(classes == k)) for k in labels}
        self.disk(x, y, size, regions, lit)

    def text(self, x: float, y: float, text: str, size: float = 1, **style: Any) -> None:
        style = {"ha": "center", "va": "center", "color": INK} | style
        self.ax.text(x, y, text, fontsize=size * self.unit / 4, zorder=6, **style)

    def finish(self) -> None:
        thin = self.unit / 60
        for lit, wires in self.wires.items():
            colour, width = (ALERT, 2.5 * thin) if lit else (FAINT, thin)
            self.ax.add_collection(
                LineCollection(wires, colors=colour, lw=width, zorder=0.5 + lit / 4)
            )
        draw(self.ax, joined(chain(*self.rims.values())), facecolor="white")
        for lit, rims in self.rims.items():
            style = {"edgecolor": ALERT if lit else FAINT, "linewidth": 2.5 * thin if lit else thin}
            draw(self.ax, joined(rims), gid="lit" if lit else "unlit", zorder=1 + lit / 2, **style)
        for label, regions in self.regions.items():
            colour = class_colour(label)
            draw(self.ax, joined(regions), facecolor=colour, edgecolor=colour, linewidth=thin)
        for label, slivers in self.slivers.items():
            draw(
                self.ax,
                joined(slivers),
                edgecolor=class_colour(label),
                linewidth=7 * thin,
                zorder=1.7,
            )
        if self.dots:
            self.ax.plot(*zip(*self.dots, strict=True), "o", color=INK, markersize=3.5 * thin)


def plot_network(
    network: Network, ax: Axes | None = None, *, point: ArrayLike | None = None, rim: bool = False
) -> Axes:
    """Draw a row for each cell, in which every neuron, block, cell and class shows its region.

    Args:
        network: with blocks at any angles, on any problem.
        ax: where to draw; by default on a new figure.
        point: a pair (x, y). Whatever fires on it is red, through to the softmax.
        rim: whether to magnify each disk's rim, so that every segment is a band.

    Returns:
        The axes.
    """
    (ax,) = axes_row(ax, 1, diagram_size(network))
    width, height = _extent(network)
    traced = [] if point is None else classify(network, point)
    if len(traced) > 1:
        raise InputError(f"point must be one pair (x, y), not {len(traced)}")
    seen = traced[0] if traced else None
    inside = (seen.x, seen.y) if seen and seen.label else None
    polygons, classes = measure_polygons(network), network.problem.classes
    sheet = _Sheet(ax, canvas(ax, (0, width), (1 - height, 1)), polygons, inside, rim)
    cell_x, hidden_x, out_x = width - _RIGHT + 1.3, width - 4.6, width - 2.9
    rows = [-_ROW * (k + 0.5) for k in range(classes)]

    middle = (rows[0] + rows[-2]) / 2
    sheet.pieces(1.1, middle, 0.85, polygons.labels, False)
    _draw_blocks(sheet, network, point, rows, middle, cell_x)
    weights = to_numpy(network.hidden.weight)
    for cell in range(1, classes):
        lit, y = bool(seen and seen.cells[cell - 1]), rows[cell - 1] - 0.3
        firing = np.zeros_like(polygons.labels)
        firing[polygons.pieces.covered[polygons.pieces.covered_by == cell - 1]] = cell
        sheet.pieces(cell_x, y, 0.62, firing, lit)
        sheet.text(cell_x, y + 0.85, f"cell {cell}" + f" = {int(lit)}" * bool(seen))
        for label in range(max(1, cell - 1), cell + 2):
            end = rows[label - 1] - 0.3
            sheet.wires[lit].append([(cell_x, y), (hidden_x, end)])
            at = 0.7 * cell_x + 0.3 * hidden_x, 0.7 * y + 0.3 * end
            box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
            sheet.text(*at, f"{weights[label - 1, cell - label + 1]:g}", 0.8, bbox=box)
    for label, bias in enumerate(to_numpy(network.hidden.bias), 1):
        y, won = rows[label - 1] - 0.3, bool(seen and seen.predicted == label)
        sheet.wires[won].append([(hidden_x, y), (out_x, y)])
        sheet.rims[False].append(placed(CIRCLE, hidden_x, y, 0.42))
        sheet.text(hidden_x, y, f"{seen.hidden[label - 1]:.3g}" if seen else f"h{label}")
        if bias:
            sheet.text(hidden_x, y - 0.65, f"bias {bias:g}", 0.8)
        sheet.pieces(out_x, y, 0.62, label * (polygons.predicted == label), won)
        chance = f"\np = {seen.probabilities[label - 1]:.2f}" if seen else ""
        weight = "bold" if won else "normal"
        sheet.text(out_x + 0.8, y, f"class {label}{chance}", ha="left", weight=weight)
    blocks_x = (_LEFT + cell_x - 1.3) / 2
    for x, name in zip(
        (1.1, blocks_x, cell_x, hidden_x, out_x + 0.8),
        ("input", "neurons, and blocks (AND)", "cells (OR)", "hidden", "softmax, argmax"),
        strict=True,
    ):
        sheet.text(x, 0.55, name, weight="bold")
    sheet.finish()
    title = f"The network for {network.problem}"
    if seen:
        label_text = f"label {seen.label}" if seen.label else "outside the disk"
        title += f" at ({seen.x:g}, {seen.y:g}): {label_text}, predicted {seen.predicted}"
    set_title(ax, f"{title}\n{scale_note(network.problem)}" if rim else title)
    return ax


def _draw_blocks(
    sheet: _Sheet,
    network: Network,
    point: ArrayLike | None,
    rows: list[float],
    input_y: float,
    cell_x: float,
) -> None:
    trace = None if point is None else network.trace(point)
    regions, column = iter(block_paths(network)), [0] * len(network.cells)
    for cell, group in network.groups():
        y, kind = rows[cell], group.kind
        angles, biases = to_numpy(group.neurons.angle), to_numpy(group.neurons.bias)
        for block, region in enumerate(islice(regions, len(group))):
            x = _LEFT + _COLUMN * (column[cell] + 0.5)
            column[cell] += 1
            for k, weights in enumerate(zip(angles[block], biases[block], strict=True)):
                lit = bool(trace and trace.neurons[cell][kind][0, block, k])
                neuron_x = x + 0.46 * (k - (angles.shape[1] - 1) / 2)
                sheet.wires[False].append([(neuron_x, y + 0.85), (neuron_x, y + 0.5)])
                sheet.wires[lit].append([(neuron_x, y + 0.5), (x, y - 0.3)])
                sheet.disk(neuron_x, y + 0.5, 0.2, {cell + 1: neuron_path(*weights)}, lit)
            lit = bool(trace and trace.blocks[cell][kind][0, block])
            sheet.disk(x, y - 0.3, 0.42, {cell + 1: region}, lit)
            sheet.text(x - 0.58, y - 0.55, kind)
            bus = [(x, y - 0.85), (cell_x - 1.1, y - 0.85), (cell_x, y - 0.3)]
            sheet.wires[lit].append([(x, y - 0.3), *bus])
        if len(group):
            bend = [(_LEFT - 0.6, input_y), (_LEFT - 0.6, y + 0.85)]
            sheet.wires[False].append([(1.1, input_y), *bend, (neuron_x, y + 0.85)])
