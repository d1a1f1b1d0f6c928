"""The network as a diagram, in which every neuron, block, cell and class shows its own region."""

from collections import defaultdict
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.path import Path
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.measure.points import Classified, classify
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.network.classifier import Network, problem_of
from geonas.network.layers import HiddenLayer, to_numpy
from geonas.network.readable import runs_as
from geonas.plots.blend import blend, is_blended
from geonas.plots.disk import class_title
from geonas.plots.paths import (
    CIRCLE,
    block_paths,
    clipped_path,
    draw,
    joined,
    neuron_path,
    placed,
    region_path,
)
from geonas.plots.rim import check_rim, magnify, magnify_path, scale_note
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

_ROW = 2.0  # the room for a cell
_COLUMN = 1.5  # for a block in it
_LEFT = 3.0  # for the input
_RIGHT = 9.6  # for all that follows the blocks
_INPUT_X = 1.1


class _Layout(NamedTuple):
    """Where the layers stand: the height of each class's row, and the columns after the blocks."""

    rows: list[float]
    cell_x: float
    hidden_x: float
    out_x: float

    @property
    def input_y(self) -> float:
        """The middle of the rows that have a cell."""
        return (self.rows[0] + self.rows[-2]) / 2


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
        self.ax = ax
        self.unit = unit
        self.polygons = polygons
        self.rim = rim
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
            kind = self.slivers if sliver and self.polygons.problem.has_faces else self.regions
            kind[label].append(placed(region, x, y, size))
        if self.point is not None:
            across, up = size * np.asarray(self.point)
            self.dots.append((x + across, y + up))

    def pieces(self, x: float, y: float, size: float, classes: Ints, lit: bool) -> None:
        """A disk whose pieces have the colours of `classes`. 0 stands for none."""
        polygons = self.polygons
        regions = {}
        if is_blended(polygons.problem):
            chosen = np.flatnonzero(classes)
            colours = class_colours(classes[chosen])
            image = blend(polygons, chosen, colours, rim=self.rim, pixels=128, least=0.5)
            self.ax.imshow(image, extent=(x - size, x + size, y - size, y + size), zorder=1.1)
        else:
            labels = np.unique(classes[classes > 0]).tolist()
            regions = {k: region_path(polygons.outline(classes == k)) for k in labels}
        self.disk(x, y, size, regions, lit)

    def labels(self, x: float, y: float, size: float) -> None:
        """A disk in the colours of the true classes."""
        if self.polygons.problem.has_faces:
            self.pieces(x, y, size, self.polygons.labels, False)
        else:
            has_areas = self.polygons.problem.has_areas
            regions = self.polygons.label_regions.items() if has_areas else ()
            self.disk(x, y, size, {label: clipped_path(r) for label, r in regions}, False)

    def text(self, x: float, y: float, text: str, size: float = 1, **style: Any) -> None:
        style = {"ha": "center", "va": "center", "color": INK, "parse_math": False, **style}
        self.ax.text(x, y, text, fontsize=size * self.unit / 4, zorder=6, **style)

    def finish(self) -> None:
        thin = self.unit / 60
        for lit, wires in self.wires.items():
            colour = ALERT if lit else FAINT
            width = 2.5 * thin if lit else thin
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
        network: with any weights, on any problem.
        ax: where to draw; by default on a new figure.
        point: a pair (x, y) in the problem's units. Whatever fires on it is red.
        rim: whether to magnify each disk's rim, so that every segment is a band.

    Returns:
        The axes.
    """
    check_rim(problem_of(network), rim)
    (ax,) = axes_row(ax, 1, diagram_size(network))
    width, height = _extent(network)
    traced = [] if point is None else classify(network, point)
    if len(traced) > 1:
        raise InputError(f"point must be one pair (x, y), not {len(traced)}")
    seen = traced[0] if traced else None
    place = None if seen is None else network.problem.transform.to_disk((seen.x, seen.y))
    inside = place if place is not None and np.hypot(*place) <= 1 else None
    polygons = measure_polygons(network)
    sheet = _Sheet(ax, canvas(ax, (0, width), (1 - height, 1)), polygons, inside, rim)
    layout = _Layout(
        rows=[-_ROW * (k + 0.5) for k in range(network.problem.classes)],
        cell_x=width - _RIGHT + 1.3,
        hidden_x=width - 4.6,
        out_x=width - 2.9,
    )
    sheet.labels(_INPUT_X, layout.input_y, 0.85)
    _draw_blocks(sheet, network, place, layout)
    _draw_cells(sheet, network, seen, layout)
    _draw_classes(sheet, network, seen, layout)
    blocks_x = (_LEFT + layout.cell_x - 1.3) / 2
    for x, name in zip(
        (_INPUT_X, blocks_x, layout.cell_x, layout.hidden_x, layout.out_x + 0.8),
        ("input", "neurons, and blocks (AND)", "cells (OR)", "hidden", "softmax, argmax"),
        strict=True,
    ):
        sheet.text(x, 0.55, name, weight="bold")
    sheet.finish()
    title = f"The network for {network.problem}"
    if seen:
        title += f" at ({seen.x:g}, {seen.y:g}): "
        if network.problem.has_areas:
            title += f"label {seen.label}, " if seen.label else "outside the disk, "
        title += f"predicted {seen.predicted}"
    set_title(ax, f"{title}\n{scale_note(network.problem)}" if rim else title)
    return ax


def _draw_cells(sheet: _Sheet, network: Network, seen: Classified | None, layout: _Layout) -> None:
    """Each cell's region, and its wires to the hidden layer."""
    classes = network.problem.classes
    weights = to_numpy(network.hidden.weight) if runs_as(network.hidden, HiddenLayer) else None
    x = layout.cell_x
    for cell in range(1, classes):
        lit = bool(seen and seen.cells[cell - 1])
        y = layout.rows[cell - 1] - 0.3
        sheet.pieces(x, y, 0.62, cell * sheet.polygons.covered_by(cell - 1), lit)
        sheet.text(x, y + 0.85, f"cell {cell} = {int(lit)}" if seen else f"cell {cell}")
        # A user's own hidden module may join any cell to any class.
        reached = range(1, classes + 1) if weights is None else range(max(1, cell - 1), cell + 2)
        for label in reached:
            end = layout.rows[label - 1] - 0.3
            sheet.wires[lit].append([(x, y), (layout.hidden_x, end)])
            if weights is not None:
                at = 0.7 * x + 0.3 * layout.hidden_x, 0.7 * y + 0.3 * end
                box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
                sheet.text(*at, f"{weights[label - 1, cell - label + 1]:g}", 0.8, bbox=box)


def _draw_classes(
    sheet: _Sheet, network: Network, seen: Classified | None, layout: _Layout
) -> None:
    """Each class's hidden neuron, and its decision region."""
    classes = network.problem.classes
    is_standard = runs_as(network.hidden, HiddenLayer)
    biases = to_numpy(network.hidden.bias) if is_standard else np.zeros(classes)
    for label, bias in enumerate(biases, 1):
        y = layout.rows[label - 1] - 0.3
        won = bool(seen and seen.predicted == label)
        sheet.wires[won].append([(layout.hidden_x, y), (layout.out_x, y)])
        sheet.rims[False].append(placed(CIRCLE, layout.hidden_x, y, 0.42))
        sheet.text(layout.hidden_x, y, f"{seen.hidden[label - 1]:.3g}" if seen else f"h{label}")
        if bias:
            sheet.text(layout.hidden_x, y - 0.65, f"bias {bias:g}", 0.8)
        sheet.pieces(layout.out_x, y, 0.62, label * (sheet.polygons.predicted == label), won)
        title = class_title(network.problem, label)
        if seen:
            title += f"\np = {seen.probabilities[label - 1]:.2f}"
        sheet.text(layout.out_x + 0.8, y, title, ha="left", weight="bold" if won else "normal")


def _draw_blocks(sheet: _Sheet, network: Network, point: ArrayLike | None, layout: _Layout) -> None:
    """Each block's neurons and region, with the wires from the input and to its cell."""
    trace = None if point is None else network.trace(point)
    regions = iter(block_paths(network))
    column = [0] * len(network.cells)
    cell_x = layout.cell_x
    input_y = layout.input_y
    for cell, group in network.groups():
        y = layout.rows[cell]
        kind = group.kind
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
            sheet.wires[False].append([(_INPUT_X, input_y), *bend, (neuron_x, y + 0.85)])
