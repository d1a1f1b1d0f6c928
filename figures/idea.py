"""The picture that names the parts of Mcc and of its network."""

import math

import numpy as np

import geonas
from geonas import Block, Mcc, Network
from geonas.plots.paths import CIRCLE, block_paths, draw, placed, polar, region_path, wedge_lines
from geonas.plots.style import FAINT, INK, MUTED, canvas, class_colour, new_figure

PROBLEM = Mcc(3, 2)
CENTRED = {"ha": "center", "va": "center"}


def shape(kind, wedge):
    return block_paths(Network([[Block(kind, PROBLEM.bisector(wedge))], []], PROBLEM))[0]


def point_out(ax, text, radius, wedge, at):
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkB": 0, "linewidth": 0.9}
    ax.annotate(text, polar(radius, PROBLEM.bisector(wedge)), at, arrowprops=arrow, **CENTRED)


def the_problem(ax):
    canvas(ax, (-1.85, 1.85), (-1.62, 1.42))
    ax.text(0, 1.33, "The problem: tell each point's class", size=13, weight="bold", **CENTRED)
    labels = geonas.measure_polygons(Network([[], []], PROBLEM)).label_regions
    for label, region in labels.items():
        draw(ax, region_path(region), facecolor=class_colour(label), label=f"class {label}")
    draw(ax, wedge_lines(PROBLEM), edgecolor=INK, linewidth=0.3)
    draw(ax, CIRCLE, edgecolor=INK, linewidth=0.5)
    for wedge in range(1, PROBLEM.n + 1):
        ax.text(*polar(0.55, PROBLEM.bisector(wedge)), wedge, size=9, **CENTRED)
    for kind, wedge in (("B", 1), ("C", 7), ("A", 12)):
        draw(ax, shape(kind, wedge), edgecolor=INK, linewidth=1.3)
    ax.plot(*polar(1.06, np.linspace(4, 5, 20) * PROBLEM.theta).T, color=INK, linewidth=1.3)
    point_out(ax, "wedge: a chord\ncuts it into a triangle\nand a segment", 1.07, 5, (-1.33, 1.02))
    point_out(ax, "sector:\na wedge of\none class", 0.85, 1, (1.48, 0.55))
    point_out(ax, "triangle", 0.8, 7, (-1.45, -0.45))
    point_out(ax, "segment", 0.985, 12, (1.48, -0.45))
    ax.legend(loc="center", bbox_to_anchor=(0.5, 0.15), ncols=3, frameon=False)
    sizes = (
        "M = 3 classes. Each has r = 2 sectors, 2 lone triangles\n"
        "and 2 lone segments, which makes n = 2rM = 12 wedges."
    )
    ax.text(0, -1.43, sizes, **CENTRED)


def small_disk(ax, x, y, size, shapes):
    draw(ax, placed(wedge_lines(PROBLEM), x, y, size), edgecolor="#d9dce0", linewidth=0.4)
    draw(ax, placed(CIRCLE, x, y, size), edgecolor=FAINT)
    colour = class_colour(1)
    for path in shapes:
        draw(ax, placed(path, x, y, size), facecolor=colour, edgecolor=colour, linewidth=2)


def the_network(ax):
    canvas(ax, (-1.85, 1.85), (-1.62, 1.42))
    ax.text(0, 1.33, "The network: a block covers one shape", size=13, weight="bold", **CENTRED)
    blocks = [("A", 12, "segment"), ("B", 1, "sector"), ("C", 7, "triangle")]
    for x, (kind, wedge, name) in zip((-1.22, 0, 1.22), blocks, strict=True):
        small_disk(ax, x, 0.5, 0.44, [shape(kind, wedge)])
        network = Network([[Block(kind, PROBLEM.bisector(wedge))], []], PROBLEM)
        (neurons,) = (group.neurons for _, group in network.groups() if len(group))
        for angle, bias in zip(neurons.angle[0].tolist(), neurons.bias[0].tolist(), strict=True):
            half = polar(0.55 if bias else 1.12, angle + math.pi / 2)
            line = 0.44 * (polar(bias, angle) + np.array([half, -half])) + (x, 0.5)
            ax.plot(*line.T, color=INK, linewidth=0.6)
        count = neurons.bias.numel()
        ax.text(x, 1.08, f"block {kind}: a {name}", **CENTRED)
        lines = f"{count} neurons' lines" if count > 1 else "1 neuron's line"
        ax.text(x, -0.08, lines, color=MUTED, size=9, **CENTRED)
    cell = geonas.build_network("2,2,2;0,0,0", PROBLEM)
    small_disk(ax, -1.12, -0.9, 0.54, block_paths(cell))
    words = (
        "A cell is an OR of blocks, and votes for one class.\n"
        "With (nA, nB, nC) = (2, 2, 2), cell 1 covers class 1.\n\n"
        "An architecture gives those counts for each of\n"
        "the M − 1 cells. Class M wins where none fires.\n\n"
        "The search adds, deletes and changes blocks\n"
        "until every point is right."
    )
    ax.text(-0.45, -0.9, words, va="center")


def figure():
    sheet = new_figure(12.4, 5.1)
    left, right = sheet.subplots(1, 2)
    the_problem(left)
    the_network(right)
    return sheet
