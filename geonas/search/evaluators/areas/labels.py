"""A problem's labels as a tree of cuts, which tells how much of a polygon each class has."""

from typing import NamedTuple

from geonas.compiling.kernels import Vector, compilable, copy, subroutine
from geonas.search.evaluators.areas.convex import (
    ON_LINE,
    Corners,
    Polygon,
    area,
    area_in_disk,
    cut,
    line_at,
    sides,
)

NOT_TALLIED = -1.0
"""The `tile_area` of a node that has no tally."""


@compilable
class LabelTree(NamedTuple):
    """A binary space partition of the square around the disk into convex tiles of one class each.

    A node cuts its tile in two along a line. A child is another node's number, or for a tile of
    one class, that class (from 1) negated. The root is node 0. A node above many others has a
    *tally* of its classes' areas, so that a polygon that holds its whole tile need not go down.

    Attributes:
        lines: each node's line.
        below: each node's child below its line.
        above: the same above it.
        tile_area: the area of each node's tile, or `NOT_TALLIED`.
        tally_start: where each node's tally begins; and last, where they all end.
        tally_class: the classes in each tally.
        tally_area: their areas in the tile and the disk.
        waiting: scratch, as long as the tree is deep: a stack of the nodes that are still to be
            visited, each with the start and the stop of the polygon that it is to get.
    """

    lines: Vector
    below: Vector
    above: Vector
    tile_area: Vector
    tally_start: Vector
    tally_class: Vector
    tally_area: Vector
    waiting: Vector


@subroutine
def class_at(tree: LabelTree, x: float, y: float) -> int:
    """The class of a point."""
    node = 0
    while node >= 0:
        line = line_at(tree.lines, node)
        node = tree.above[node] if x * line.cos + y * line.sin > line.bias else tree.below[node]
    return -node


@subroutine
def area_difference(
    tree: LabelTree, corners: Corners, polygon: Polygon, plus: int, minus: int
) -> float:
    """The area in a polygon and the disk that has the class `plus`, less that of class `minus`."""
    total = 0.0
    waiting = 0
    node = 0
    while True:
        if node < 0:
            if -node == plus:
                total += area_in_disk(corners, polygon)
            elif -node == minus:
                total -= area_in_disk(corners, polygon)
        else:
            line = line_at(tree.lines, node)
            below, above = sides(corners, polygon, line)
            if not (below and above):
                node = tree.above[node] if above else tree.below[node]
                continue
            if not _fills_tallied_tile(tree, node, corners, polygon):
                lower, polygon = cut(corners, polygon, line)
                copy((tree.below[node], lower.start, lower.stop), tree.waiting[waiting])
                waiting += 1
                node = tree.above[node]
                continue
            total += _tallied_difference(tree, node, plus, minus)
        if waiting == 0:
            return total
        waiting -= 1
        node, start, stop = tree.waiting[waiting]
        polygon = Polygon(start, stop)


@compilable
def _fills_tallied_tile(tree: LabelTree, node: int, corners: Corners, polygon: Polygon) -> bool:
    """A polygon that reaches a node lies in its tile. With the same area, it is the tile."""
    tile_area = tree.tile_area[node]
    return bool(tile_area != NOT_TALLIED and area(corners, polygon) >= tile_area - ON_LINE)


@compilable
def _tallied_difference(tree: LabelTree, node: int, plus: int, minus: int) -> float:
    difference = 0.0
    for entry in range(tree.tally_start[node], tree.tally_start[node + 1]):
        if tree.tally_class[entry] == plus:
            difference += tree.tally_area[entry]
        elif tree.tally_class[entry] == minus:
            difference -= tree.tally_area[entry]
    return difference
