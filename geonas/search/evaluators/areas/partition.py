"""Building the `LabelTree` of some regions, by cutting until no border crosses a tile."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import shapely

from geonas.base.arrays import Floats
from geonas.compiling.kernels import zeros
from geonas.problem.disk import Problem
from geonas.search.evaluators.areas import convex
from geonas.search.evaluators.areas.convex import ON_LINE, Line, Polygon
from geonas.search.evaluators.areas.labels import NOT_TALLIED, LabelTree

Triangles: TypeAlias = list[list[tuple[float, ...]]]
"""For each class, the x and y of the three corners of each of its triangles."""

_BORDERS_TRIED = 8  # as a node's line, beside the two axes
_FEWEST_TALLIED = 8  # tiles under a node. Fewer are as quick to visit as a tally is to test for
_FEWEST_TRIMMED = 8  # borders in a tile, for the same reason
_TRIM_MARGIN = 1e-6  # between a trimming line and the borders: far more than any rounding

# A table of borders has a row for each: its two ends, and its line. The line is kept beside the
# ends since a short piece of a border would give it less exactly.
_ENDS = slice(0, 4)
_LINE = slice(4, 7)


@dataclass
class _Tile:
    """A convex part of the square, with its cut, if it has one.

    Attributes:
        corners: the list of their x, and that of their y.
        depth: the number of cuts that made it.
        area: its whole area.
        area_in_disk: what of that lies in the disk, if it has no parts.
        line: the line that cuts it.
        parts: those below and above the line.
        leaves: the number of tiles of one class that it consists of.
        tally: the area in the disk of each class in it.
    """

    corners: tuple[list[float], list[float]]
    depth: int
    area: float = 0.0
    area_in_disk: float = 0.0
    line: Line | None = None
    parts: tuple["_Tile", ...] = ()
    leaves: int = 1
    tally: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))


@lru_cache(maxsize=8)
def partition_of(problem: Problem) -> tuple[LabelTree, Triangles]:
    """`partition` for a problem's regions."""
    return partition(problem.regions[:-1], problem.classes)


def partition(regions: Sequence[Any], classes: int) -> tuple[LabelTree, Triangles]:
    """The tree of a Shapely region for each class from 1, and its tiles in the disk as triangles.

    What no region covers has the last class.
    """
    tiles = _cut_along(_borders(regions))
    leaves = [tile for tile in tiles if not tile.parts]
    triangles: Triangles = [[] for _ in range(classes)]
    for tile, label in zip(leaves, _classes_of(leaves, regions, classes), strict=True):
        tile.tally[label] = tile.area_in_disk
        first, *others = zip(*tile.corners, strict=True)
        if tile.area_in_disk > ON_LINE:
            triangles[label - 1] += [(*first, *b, *c) for b, c in pairwise(others)]
    for tile in reversed(tiles):  # parts before wholes
        for part in tile.parts:
            for label, size in part.tally.items():
                tile.tally[label] += size
        if len(tile.tally) > 1:
            tile.leaves = sum(part.leaves for part in tile.parts)
    nodes = [tile for tile in tiles if tile is tiles[0] or len(tile.tally) > 1]
    return _flattened(nodes), triangles


def _borders(regions: Sequence[Any]) -> Floats:
    """The table of the regions' edges, as far as they lie in the square."""
    rings = shapely.get_rings(shapely.get_parts(list(regions)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    ends = np.hstack([points[:-1], points[1:]])[ring[:-1] == ring[1:]]
    x0, y0, x1, y1 = ends.T
    length = np.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        cos = (y0 - y1) / length
        sin = (x1 - x0) / length
        lines = np.column_stack([cos, sin, x0 * cos + y0 * sin])
    borders: Floats = np.hstack([ends, lines])[length > ON_LINE]
    for side in (Line(1, 0, 1), Line(-1, 0, 1), Line(0, 1, 1), Line(0, -1, 1)):
        borders, _ = _split_borders(borders, side)
    return borders


def _cut_along(borders: Floats) -> list[_Tile]:
    """All tiles, each before its parts. The square is cut even if it has no border."""
    root = _Tile(([-1.0, 1.0, 1.0, -1.0], [-1.0, -1.0, 1.0, 1.0]), depth=0)
    tiles = []
    waiting = [(root, borders)]
    while waiting:
        tile, inside = waiting.pop()
        tiles.append(tile)
        count = len(tile.corners[0])
        corners = convex.Corners(*(values + [0.0] * 4 * count for values in tile.corners))
        whole = Polygon(0, count)
        tile.area = convex.area(corners, whole)
        while not tile.parts and (len(inside) or tile is root):
            line, others = _next_cut(tile, inside)
            halves = _split_borders(others, line)
            below, above = convex.sides(corners, whole, line)
            if not (below and above):  # the line only touches the tile
                inside = halves[above]
                continue
            tile.line = line
            tile.parts = tuple(
                _Tile((corners.x[start:stop], corners.y[start:stop]), tile.depth + 1)
                for start, stop in convex.cut(corners, whole, line)
            )
            waiting += zip(tile.parts, halves, strict=True)
        if not tile.parts:
            tile.area_in_disk = convex.area_in_disk(corners, whole)
    return tiles


def _next_cut(tile: _Tile, borders: Floats) -> tuple[Line, Floats]:
    """The line along which to cut a tile that has these borders, and those still to be cut."""
    if not len(borders):
        return Line(1.0, 0.0, 0.0), borders
    line = _trimming_line(tile, borders) if len(borders) >= _FEWEST_TRIMMED else None
    return _best_line(borders) if line is None else (line, borders)


def _trimming_line(tile: _Tile, borders: Floats) -> Line | None:
    """A line beside the borders, if they lie in a strip and the tile reaches far beyond it.

    Without such cuts, a finely drawn curve gives tiles like the teeth of a comb, and a polygon
    that only passes near the curve crosses them all (see `vertices` in benchmarks/free.py).
    """
    points = borders[:, _ENDS].reshape(-1, 2)
    along = points[:, np.ptp(points, axis=0).argmax()]
    dx, dy = (points[along.argmax()] - points[along.argmin()]).tolist()
    length = math.sqrt(dx * dx + dy * dy)
    if length < _TRIM_MARGIN:
        return None
    for cos, sin in ((-dy / length, dx / length), (dy / length, -dx / length)):
        heights = points[:, 0] * cos + points[:, 1] * sin
        top = float(heights.max()) + _TRIM_MARGIN
        width = top - float(heights.min())
        beyond = max(x * cos + y * sin for x, y in zip(*tile.corners, strict=True)) - top
        if beyond > 2 * width:
            return Line(cos, sin, top)
    return None


def _best_line(borders: Floats) -> tuple[Line, Floats]:
    """The line that leaves the fewest borders on its two sides, and the borders still to be cut.

    It is that of a border, or else a parallel to an axis through the borders' median.
    """
    count = len(borders)
    if count == 1:
        return Line(*borders[0, _LINE].tolist()), borders[:0]
    step = -(-count // _BORDERS_TRIED)
    coordinates = np.sort(borders[:, _ENDS].reshape(-1, 2), axis=0)
    x, y = coordinates[count]
    width, height = coordinates[-1] - coordinates[0]
    lines = np.vstack([borders[::step, _LINE], (1, 0, x), (0, 1, y)])
    first, second = _heights(borders, *lines.T[:, :, None])
    below = (np.minimum(first, second) < -ON_LINE).sum(axis=1)
    above = (np.maximum(first, second) > ON_LINE).sum(axis=1)
    cost = below**2 + above**2
    if count >= _FEWEST_TRIMMED:
        # In a near tie, cut across the longer side. That parts two curves, for trimming.
        lengthwise = -1 if width > height else -2
        cost[lengthwise] += cost[lengthwise] // 4
    # An axis uses up no border, so it must leave fewer on each side for the cutting to end.
    cost[-2:][np.maximum(below, above)[-2:] == count] = 2 * count**2 + 1
    best = int(cost.argmin())
    # The row of an axis would lie beyond the table, so that no border is left out for it.
    return Line(*lines[best].tolist()), borders[np.arange(count) != best * step]


def _heights(borders: Floats, cos: Any, sin: Any, bias: Any) -> tuple[Floats, Floats]:
    """How far each border's first end lies above a line, and its second."""
    x0, y0, x1, y1 = borders[:, _ENDS].T
    return x0 * cos + y0 * sin - bias, x1 * cos + y1 * sin - bias


def _split_borders(borders: Floats, line: Line) -> tuple[Floats, Floats]:
    """The borders' parts below a line, and above it. Those that lie on it are in neither."""
    if not len(borders):
        return borders, borders
    first, second = _heights(borders, *line)
    below = np.minimum(first, second) < -ON_LINE
    above = np.maximum(first, second) > ON_LINE
    lower = borders.copy()
    upper = borders.copy()
    for row in np.flatnonzero(below & above).tolist():
        start, end = borders[row, _ENDS].reshape(2, 2)
        crossing = start + first[row] / (first[row] - second[row]) * (end - start)
        keeps_start, keeps_end = (lower, upper) if first[row] < 0 else (upper, lower)
        keeps_start[row, 2:4] = keeps_end[row, 0:2] = crossing
    return lower[below], upper[above]


def _classes_of(leaves: list[_Tile], regions: Sequence[Any], classes: int) -> list[int]:
    """The class at the mean of each tile's corners."""
    x, y = np.array([[sum(values) / len(values) for values in tile.corners] for tile in leaves]).T
    labels = np.full(len(leaves), classes)
    for label, region in reversed(list(enumerate(regions, 1))):
        labels[shapely.intersects_xy(region, x, y)] = label
    return labels.tolist()  # type: ignore[no-any-return]


def _flattened(nodes: list[_Tile]) -> LabelTree:
    """The tree whose nodes are these tiles. Their other parts have one class each."""
    numbers = {id(tile): number for number, tile in enumerate(nodes)}
    below, above = np.array(
        [[numbers.get(id(part), -min(part.tally)) for part in tile.parts] for tile in nodes]
    ).T.copy()
    tallies = [tile.tally if tile.leaves >= _FEWEST_TALLIED else {} for tile in nodes]
    depth = max(tile.depth for tile in nodes) + 1
    return LabelTree(
        lines=np.array([tile.line for tile in nodes], np.float64).ravel(),
        below=below,
        above=above,
        tile_area=np.where(list(map(bool, tallies)), [tile.area for tile in nodes], NOT_TALLIED),
        tally_start=np.cumsum([0, *map(len, tallies)]),
        tally_class=np.array([label for tally in tallies for label in tally], np.int64),
        tally_area=np.array([size for tally in tallies for size in tally.values()], np.float64),
        waiting=zeros(depth, 3),
    )
