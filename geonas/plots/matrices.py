"""Views that are tables of numbers: the fitness landscape of a cell, and the confusion matrix."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.measure.polygons import measure_polygons
from geonas.network.classifier import Network, problem_of
from geonas.plots.blocks import check_cell
from geonas.plots.disk import class_title
from geonas.plots.style import ALERT, INK, axes_row, set_title
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.formula import cell_score, lemma
from geonas.problem.mcc import Mcc, need_formula, problem_for

LANDSCAPE_SIZE = (11.0, 5.6)
CONFUSION_SIZE = (7.0, 6.0)
_PALEST_ON_SHAPES = 1e-5  # the area at the lower end of the colour scale
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def check_landscape(problem: Problem) -> Mcc:
    """Refuse a problem that has no landscape, or one too large to draw."""
    instead = "The views regions, blocks and confusion show what the network does on any problem"
    mcc = need_formula(problem, "the view landscape", instead)
    limits.LANDSCAPE_R.check(mcc.r)
    return mcc


def plot_landscape(
    architecture: ArchitectureLike,
    r: int | Problem,
    axes: Iterable[Axes] | None = None,
    *,
    cell: int | None = None,
) -> list[Axes]:
    """Draw Lemma 3.2 over one cell's counts: over (nB, nC), and over (nB, nA).

    Args:
        architecture: it gives all other counts, which stay fixed.
        r: that of Mcc(M, r), or a `Problem` with its labels. Any other is refused.
        axes: two to draw on; by default on a new figure.
        cell: from 1. By default the last, which alone has the ε penalty.

    Returns:
        The two axes.
    """
    counts = Architecture(architecture)
    problem = check_landscape(problem_for(counts.classes, r))
    r = problem.r
    cell = check_cell(problem, len(counts) if cell is None else cell)
    side = 2 * r + 3
    row = axes_row(axes, 2, LANDSCAPE_SIZE)
    held = counts[cell - 1]
    last = cell == len(counts)
    others = np.subtract(lemma(counts, r).score, cell_score(*held, r, last))
    span = [problem.accuracy(tuple(others + k)) for k in (0, 2 * r)]
    for ax, (varied, fixed) in zip(row, ((2, 0), (0, 2)), strict=True):
        scores = np.empty((side, side, 2), dtype=np.int64)
        penalised = []
        for y, b in product(range(side), repeat=2):
            a, c = (held[0], y) if varied == 2 else (y, held[2])
            scores[y, b] = score = cell_score(a, b, c, r, last)
            if score != cell_score(a, b, c, r, False):
                penalised.append(_SQUARE + (b, y))  # noqa: RUF005
        fitness = [[problem.accuracy(tuple(others + score)) for score in line] for line in scores]
        image = ax.imshow(
            fitness, origin="lower", cmap="YlGnBu_r", vmin=2 * span[0] - span[1], vmax=span[1]
        )
        style: dict[str, Any] = {"facecolors": "none", "edgecolors": ALERT, "linewidths": 0}
        ax.add_collection(PolyCollection(penalised, hatch="//", gid="epsilon", **style))
        _plateaus(ax, scores, problem.r)
        if max(held[1], held[varied]) < side:
            ax.add_collection(
                PolyCollection(
                    [0.8 * _SQUARE + (held[1], held[varied])],
                    facecolors="none",
                    edgecolors=ALERT,
                    lw=2,
                )
            )
        ax.set(xlabel="nB", ylabel=f"n{'ABC'[varied]}")
        set_title(ax, f"Cell {cell} of {problem}, with n{'ABC'[fixed]} = {held[fixed]}")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    bar = ax.figure.colorbar(image, ax=row, shrink=0.75, label="fitness")
    bar.ax.set_ylim(*span)
    row[0].set_xlabel("nB\nPairs: I, J − ε.\nThick lines: triangles change. Thin: segments do.")
    row[1].set_xlabel("nB\nHatched: ε > 0. Red square: this architecture.\n★: the cell's optimum.")
    return row


def _plateaus(ax: Axes, scores: Ints, r: int) -> None:
    """Draw the borders between plateaus, and each square's pair where there is room."""
    for part, width in ((0, 1.8), (1, 0.5)):
        values = scores[..., part]
        lines = [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(values))]
        lines += [
            [(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)]
            for y, x in np.argwhere(np.diff(values, axis=0))
        ]
        ax.add_collection(LineCollection(lines, colors=INK, linewidths=width * min(1, 6 / r)))
    optimal = (scores == 2 * r).all(-1)
    ax.plot(*np.nonzero(optimal.T), "*", color=INK, markersize=60 / len(scores), gid="optimum")
    if r <= 4:
        for y, x in np.argwhere(~optimal):
            text = "{},{}".format(*scores[y, x])
            ax.text(x, y, text, ha="center", va="center", fontsize=70 / len(scores))


def plot_confusion(network: Network, ax: Axes | None = None) -> Axes:
    """Draw the area of each true class that goes to each predicted one, on a logarithmic scale.

    Args:
        network: with any weights, on any problem.
        ax: where to draw; by default on a new figure.

    Returns:
        The axes.
    """
    problem = problem_of(network)
    (ax,) = axes_row(ax, 1, CONFUSION_SIZE)
    classes = limits.PLOT_CLASSES.check(problem.classes)
    areas = measure_polygons(network).confusion
    palest = problem.segment_area / 20 if problem.has_faces else _PALEST_ON_SHAPES
    norm = LogNorm(palest, areas.sum(1).max(), clip=True)
    extent = (0.5, classes + 0.5, classes + 0.5, 0.5)
    image = ax.imshow(np.ma.masked_equal(areas, 0), cmap="Blues", norm=norm, extent=extent)
    image.set_norm(LogNorm(norm.vmin, norm.vmax))
    ax.figure.colorbar(image, ax=ax, shrink=0.8, label="area (the disk has π; white is 0)")
    if classes <= 8:
        for (i, j), area in np.ndenumerate(areas):
            colour = "white" if area and norm(area) > 0.6 else INK
            size = min(11, 60 / classes)
            ax.text(j + 1, i + 1, f"{area:.3g}", ha="center", va="center", color=colour, size=size)
    ticks = range(1, classes + 1, 1 + (classes - 1) // 24)
    ax.set(xlabel="predicted class", ylabel="true class", xticks=ticks, yticks=ticks)
    if any(problem.class_names):
        titles = [class_title(problem, label, "{}") for label in ticks]
        ax.set_xticklabels(titles, rotation=90 if classes > 4 else 0, parse_math=False)
        ax.set_yticklabels(titles, parse_math=False)
    ax.tick_params(labelsize=8 if classes > 12 else 10)
    set_title(ax, f"Confusion of areas on {problem}")
    return ax
