"""Convex polygons in a scratch buffer: cutting them along lines, and their areas in the disk."""

import math
from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, make_room, subroutine

ON_LINE = 2.0**-49
"""The distance up to which a corner lies on a line.

Coordinates are at most 1, so a corner made by a cut misses the line by a few roundings of 2⁻⁵³.
This is sixteen of them, so that no line cuts again what it has cut.
"""


class Line(NamedTuple):
    """The points p with p · (cos, sin) = bias. *Above* it, a neuron with these weights fires."""

    cos: float
    sin: float
    bias: float


class Polygon(NamedTuple):
    """A convex polygon: its corners' places in `Corners`, counter-clockwise. It may have none."""

    start: int
    stop: int


class Box(NamedTuple):
    """A rectangle whose sides are parallel to the axes."""

    left: float
    right: float
    bottom: float
    top: float


@compilable
class Corners(NamedTuple):
    """The corners of some polygons, used as a stack: cutting one overwrites all that follow it."""

    x: Vector
    y: Vector


def corners_with_room(room: int) -> Corners:
    """A buffer for so many corners, which begins with those of `square()`."""
    corners = Corners(np.zeros(room), np.zeros(room))
    corners.x[:4] = -1, 1, 1, -1
    corners.y[:4] = -1, -1, 1, 1
    return corners


@compilable
def square() -> Polygon:
    """The square around the disk, from which every other polygon is cut."""
    return Polygon(0, 4)


@compilable
def is_empty(polygon: Polygon) -> bool:
    """Whether a polygon has no corners."""
    return polygon.stop == polygon.start


@compilable
def corner(corners: Corners, place: int) -> tuple[float, float]:
    """The x and y of one corner."""
    return corners.x[place & NONNEGATIVE], corners.y[place & NONNEGATIVE]


@compilable
def _append(corners: Corners, place: int, x: float, y: float) -> int:
    """Write a corner, and return the place for the next."""
    corners.x[place & NONNEGATIVE] = x
    corners.y[place & NONNEGATIVE] = y
    return place + 1


@compilable
def line_at(weights: Vector, index: int) -> Line:
    """One of the lines in a vector that holds cos, sin and bias of each in turn."""
    first = (3 * index) & NONNEGATIVE
    return Line(weights[first], weights[first + 1], weights[first + 2])


@compilable
def sides(corners: Corners, polygon: Polygon, line: Line) -> tuple[bool, bool]:
    """Whether a polygon has a corner below a line, and whether it has one above."""
    # With flags in place of the extremes LLVM vectorises this loop, which for five corners is slow.
    lowest = math.inf
    highest = -math.inf
    for k in range(polygon.start, polygon.stop):
        x, y = corner(corners, k)
        along_normal = x * line.cos + y * line.sin
        lowest = min(lowest, along_normal)
        highest = max(highest, along_normal)
    return lowest - line.bias < -ON_LINE, highest - line.bias > ON_LINE


@compilable
def split(corners: Corners, polygon: Polygon, line: Line) -> tuple[Polygon, Polygon]:
    """The parts of a polygon below and above a line. Work on the one above first: it lies last."""
    below, above = sides(corners, polygon, line)
    if not above:
        return polygon, Polygon(polygon.stop, polygon.stop)
    if not below:
        return Polygon(polygon.start, polygon.start), polygon
    return cut(corners, polygon, line)


@subroutine
def cut(corners: Corners, polygon: Polygon, line: Line) -> tuple[Polygon, Polygon]:
    """As `split`, for a line that is known to cross the polygon."""
    most = 2 * (polygon.stop - polygon.start)  # each edge gives a part two corners at most
    if polygon.stop + 2 * most > len(corners.x):
        make_room(corners.x, polygon.stop + 2 * most)
        make_room(corners.y, polygon.stop + 2 * most)
    below = polygon.stop
    above = polygon.stop + most
    last_x, last_y = corner(corners, polygon.stop - 1)
    last_height = last_x * line.cos + last_y * line.sin - line.bias
    for k in range(polygon.start, polygon.stop):
        x, y = corner(corners, k)
        height = x * line.cos + y * line.sin - line.bias
        if min(height, last_height) < -ON_LINE and max(height, last_height) > ON_LINE:
            share = last_height / (last_height - height)
            crossing_x = last_x + share * (x - last_x)
            crossing_y = last_y + share * (y - last_y)
            below = _append(corners, below, crossing_x, crossing_y)
            above = _append(corners, above, crossing_x, crossing_y)
        if height <= ON_LINE:
            below = _append(corners, below, x, y)
        if height >= -ON_LINE:
            above = _append(corners, above, x, y)
        last_x = x
        last_y = y
        last_height = height
    return Polygon(polygon.stop, below), Polygon(polygon.stop + most, above)


@compilable
def bounds(corners: Corners, polygon: Polygon) -> Box:
    """The least box around a polygon. That of an empty one meets no other."""
    left = bottom = math.inf
    right = top = -math.inf
    for k in range(polygon.start, polygon.stop):
        x, y = corner(corners, k)
        left = min(left, x)
        right = max(right, x)
        bottom = min(bottom, y)
        top = max(top, y)
    return Box(left, right, bottom, top)


@compilable
def area(corners: Corners, polygon: Polygon) -> float:
    """The whole area of a polygon, by the shoelace formula."""
    twice = 0.0
    last = polygon.stop - 1
    for k in range(polygon.start, polygon.stop):
        x0, y0 = corner(corners, last)
        x1, y1 = corner(corners, k)
        twice += x0 * y1 - y0 * x1
        last = k
    return twice / 2


@subroutine
def area_in_disk(corners: Corners, polygon: Polygon) -> float:
    """The area that a polygon shares with the unit disk, in closed form.

    Each edge spans a triangle with the origin, and the triangles' signed areas in the disk add up.
    """
    twice = 0.0
    last = polygon.stop - 1
    for k in range(polygon.start, polygon.stop):
        x0, y0 = corner(corners, last)
        x1, y1 = corner(corners, k)
        twice += _twice_swept(x0, y0, x1, y1)
        last = k
    return twice / 2


@compilable
def _twice_swept(x0: float, y0: float, x1: float, y1: float) -> float:
    """Twice the signed area in the disk of the triangle of the origin and two points.

    Where the edge runs inside the circle that is a triangle, and where it runs outside a sector.
    """
    cross = x0 * y1 - y0 * x1
    if x0 * x0 + y0 * y0 <= 1 and x1 * x1 + y1 * y1 <= 1:
        return cross
    dx = x1 - x0
    dy = y1 - y0
    # The edge is (x0, y0) + t (dx, dy), and meets the circle where a t² + 2 b t + c = 0.
    a = dx * dx + dy * dy
    b = x0 * dx + y0 * dy
    c = x0 * x0 + y0 * y0 - 1
    discriminant = b * b - a * c
    enters = leaves = 0.0
    if discriminant > 0 and a > 0:
        root = math.sqrt(discriminant)
        enters = max((-b - root) / a, 0.0)
        leaves = min((-b + root) / a, 1.0)
    if enters >= leaves:
        return math.atan2(cross, x0 * x1 + y0 * y1)
    twice = (leaves - enters) * cross
    if enters > 0:
        twice += math.atan2(enters * cross, x0 * (x0 + enters * dx) + y0 * (y0 + enters * dy))
    if leaves < 1:
        rest = 1 - leaves
        twice += math.atan2(rest * cross, x1 * (x1 - rest * dx) + y1 * (y1 - rest * dy))
    return twice
