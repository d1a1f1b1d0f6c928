"""The disk as an image, for problems whose wedges are far finer than a pixel.

Outlines of so many wedges take minutes to merge and to draw, only for the renderer to average
them. Here the exact pieces are averaged at once, by area, on a polar grid.
"""

import math

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.measure.polygons import Polygons
from geonas.plots.rim import magnified_radius
from geonas.problem.disk import TAU, Problem

OUTLINED_WEDGES = 4_000
"""Up to so many wedges, every shape is drawn as its own outline."""


def is_blended(problem: Problem) -> bool:
    """Whether a problem's disk is drawn as an image."""
    return problem.has_faces and problem.n > OUTLINED_WEDGES


def blend(
    polygons: Polygons, chosen: Ints, colours: Floats, *, rim: bool, pixels: int, least: float = 0
) -> Floats:
    """An image [pixels, pixels, RGBA] of the square around the disk, with its top row first.

    The pieces with the indices `chosen` have the `colours`, [chosen, RGB], and the rest is clear.
    Wherever there is any of them, the opacity is at least `least`.
    """
    problem = polygons.problem
    pieces = polygons.pieces
    rings = pixels // 2
    group = math.ceil(problem.n / pixels)  # wedges in one spoke of the grid
    if problem.classes <= 3 * group:  # whole rounds of the classes make no moiré
        group += -group % problem.classes
    spokes = math.ceil(problem.n / group)

    start, stop = pieces.rays[pieces.slab[chosen] + np.array([[0], [1]])]
    middle = (start + stop) / 2
    width = stop - start
    ends = np.stack([pieces.inner[chosen], pieces.outer[chosen]])
    radii = 2 * ends.prod(-1) * np.cos(width / 2) / np.maximum(ends.sum(-1), 1e-300)  # of a line
    radii[1, pieces.on_rim[chosen]] = 1
    radii = magnified_radius(problem, radii, middle) if rim else radii
    spoke = polygons.faces[chosen] % problem.n // group
    first, last = spoke * (rings + 1) + np.rint(radii * rings).astype(np.int64)
    size = spokes * (rings + 1)
    steps = [
        np.bincount(first, weight, size) - np.bincount(last, weight, size)
        for weight in (*(colours.T * width), width)
    ]
    grid = np.stack(steps, -1).reshape(spokes, rings + 1, 4).cumsum(1, dtype=np.float64)

    wedges = np.minimum(group, problem.n - group * np.arange(spokes))
    share = grid[..., 3] / (wedges[:, None] * problem.theta)
    grid[..., :3] /= np.maximum(grid[..., 3:], 1e-18)
    grid[..., 3] = np.where(share > 1e-9, least + (1 - least) * share, 0)
    x = (np.arange(pixels) + 0.5) * 2 / pixels - 1
    ring = np.minimum(np.hypot(x, x[:, None]) * rings, rings).astype(np.int64)
    spoke = (np.arctan2(-x[:, None], x) % TAU / problem.theta // group).astype(np.int64)
    return np.asarray(grid.clip(0, 1)[spoke.clip(max=spokes - 1), ring])
