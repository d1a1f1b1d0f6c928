"""Each block's lines, normals, angle and bias, in the manner of Figure 4."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from geonas.base.arrays import Floats
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.measure.polygons import half_planes
from geonas.network.classifier import Network, problem_of
from geonas.network.placement import KINDS, Block
from geonas.plots.paths import CIRCLE, EMPTY, block_path, clipped_path, draw, joined, placed, polar
from geonas.plots.rim import check_rim, face_lines, magnify, magnify_path, scale_note
from geonas.plots.style import ALERT, FAINT, INK, axes_row, canvas, class_colour, set_title
from geonas.problem.disk import Problem

_WIDTH, _HEIGHT = 3.2, 4.2  # of a panel, in disk radii
_ALL_UP_TO = 24  # distinct blocks; with more, one cell is shown
_MOST = 96  # panels


class _Panel(NamedTuple):
    cell: int
    title: str
    angles: Floats
    biases: Floats


def check_cell(problem: Problem, cell: int) -> int:
    """The number, from 1, of one of the problem's cells."""
    if whole("cell", cell, 1) >= problem.classes:
        raise InputError(f"cell must be in 1..{problem.classes - 1}, not {cell}")
    return int(cell)


def _panels(network: Network, cell: int | None) -> tuple[list[_Panel], str]:
    """One panel for each distinct block, and a title that says which are shown."""
    problem = problem_of(network)
    blocks = [(number, block) for number, held in enumerate(network.blocks, 1) for block in held]
    _, angles, biases = half_planes(network)
    copies: dict[object, list[int]] = {}
    for index, entry in enumerate(blocks):
        key = entry, angles[index].tobytes(), biases[index].tobytes()
        copies.setdefault(key, []).append(index)
    title = f"The blocks on {problem}"
    if cell is None and len(copies) > _ALL_UP_TO:
        cell = blocks[0][0]
    if cell is not None:
        cell = check_cell(problem, cell)
        title = f"The blocks of cell {cell} of {len(network.cells)} on {problem}"
    chosen = [same for same in copies.values() if cell in (None, blocks[same[0]][0])]
    if len(chosen) > _MOST:
        title += f": the first {_MOST} of {len(chosen)}"
    panels = []
    for index, *others in chosen[:_MOST]:
        number, block = blocks[index]
        neurons = KINDS.index(block.type) + 1
        name = f"{len(others) + 1} × {block.type}" if others else block.type
        heading = f"cell {number}: {name}"
        if isinstance(block, Block):
            heading += f", μ = {math.degrees(block.angle):.5g}°"
        weights = angles[index, :neurons], biases[index, :neurons]
        panels.append(_Panel(number, heading, *weights))
    return panels, title if panels else f"{title}: none"


def _shape(panels: int) -> tuple[int, int]:
    columns = max(3, math.ceil(math.sqrt(1.8 * panels)))
    return columns, max(1, math.ceil(panels / columns))


def blocks_size(network: Network, cell: int | None = None) -> tuple[float, float]:
    """A good size for the view, in inches."""
    columns, rows = _shape(len(_panels(network, cell)[0]))
    return 0.72 * _WIDTH * columns, 0.72 * _HEIGHT * rows + 0.5


def plot_blocks(
    network: Network, ax: Axes | None = None, *, cell: int | None = None, rim: bool = False
) -> Axes:
    """Draw a small disk for each distinct block, with its neurons' lines, normals and weights.

    Args:
        network: with any weights, on any problem.
        ax: where to draw; by default on a new figure.
        cell: the one, from 1, whose blocks to show. By default all, or with more than 24 blocks
            the first cell that has any.
        rim: whether to magnify the rim, so that every segment is a band. Chords then bend.

    Returns:
        The axes.
    """
    problem = problem_of(network)
    check_rim(problem, rim)
    (ax,) = axes_row(ax, 1, blocks_size(network, cell))
    panels, title = _panels(network, cell)
    columns, rows = _shape(len(panels))
    size = canvas(ax, (0, _WIDTH * columns), (-_HEIGHT * rows, 0)) / 5
    borders = _borders(problem, rim)
    set_title(ax, f"{title}\n{scale_note(problem)}" if rim else title)
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        x = (column + 0.5) * _WIDTH
        y = -row * _HEIGHT - 1.85
        if len(borders):
            draw(ax, placed(borders, x, y, 1), edgecolor="#d9dce0", linewidth=0.4)
        draw(ax, placed(CIRCLE, x, y, 1), edgecolor=FAINT)
        colour = class_colour(panel.cell)
        region = block_path(panel.angles, panel.biases)
        region = placed(magnify_path(problem, region) if rim else region, x, y, 1)
        draw(ax, region, facecolor=colour, edgecolor=colour, linewidth=2.5, gid="block")
        ax.text(x, y + 1.55, panel.title, ha="center", va="center", fontsize=size)
        _draw_neurons(ax, problem, panel, np.array([x, y]), 0.85 * size, rim)
    return ax


def _borders(problem: Problem, rim: bool) -> Path:
    """The lines of the problem, unless they are too many for a small disk."""
    if not problem.has_areas:
        return EMPTY
    if not problem.has_faces:
        return joined(map(clipped_path, problem.regions[:-1]))
    return face_lines(problem, rim) if problem.n <= 48 else EMPTY


def _draw_neurons(
    ax: Axes, problem: Problem, panel: _Panel, centre: Floats, fontsize: float, rim: bool
) -> None:
    """Each neuron's line and numbered normal, and under the disk its weights."""
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": fontsize}
    for k, (angle, bias) in enumerate(zip(panel.angles, panel.biases, strict=True)):
        normal = polar(1.0, angle)
        along = polar(1.0, angle + math.pi / 2)
        line, foot = _line(problem, angle, bias, rim)
        ax.plot(*(line + centre).T, color=INK, lw=0.7)
        tail = foot + centre
        if bias == 0:  # the two sides' arrows stand apart, on the halves away from the block
            tail += (1 if k == 0 else -1) * (0.25 + 0.45 * k) * along
        ax.arrow(*tail, *(0.2 * normal), width=0.012, head_width=0.07, color=ALERT, zorder=3)
        x, y = tail + 0.2 * normal + 0.15 * along
        ax.text(x, y, str(k + 1), color=ALERT, **centred)
        digit = "₁₂₃"[k]
        text = f"φ{digit} = {math.degrees(angle) % 360:.5g}°,  b{digit} = {bias:.6g}"
        ax.text(centre[0], centre[1] - 1.55 - 0.26 * k, text, **centred)


def _line(problem: Problem, angle: float, bias: float, rim: bool) -> tuple[Floats, Floats]:
    """A neuron's line as it is drawn, [points, 2], and its point nearest to the origin."""
    foot = polar(np.clip(bias, -1, 1), angle)
    along = polar(1.0, angle + math.pi / 2)
    if rim and 0 < abs(bias) < 1:  # only its part within the disk has a place
        ends = polar(1.0, angle + np.array([-1, 1]) * math.acos(bias))
        bent = magnify_path(problem, Path(ends, [Path.MOVETO, Path.LINETO])).vertices
        return np.vstack([ends[0], bent, ends[1]]), magnify(problem, foot)
    reach = max(0.6, math.sqrt(max(0.0, 1.3 - bias**2)))
    return np.array([foot - reach * along, foot + reach * along]), foot
