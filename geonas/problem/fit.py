"""Bringing shapes into the disk: moving and scaling them, and projecting a map first."""

import math

import numpy as np
import shapely
from shapely import MultiPolygon

from geonas.base.arrays import Floats
from geonas.problem.transform import POLE, Transform, equal_area


def fitted(shapes: list[MultiPolygon]) -> tuple[list[MultiPolygon], Transform]:
    """Shapes whose smallest enclosing circle is the disk, and the transform that led to them.

    Rounding can push a vertex across an edge that it touched, so they may no longer be valid.
    """
    points = shapely.get_coordinates(shapes)
    # Map coordinates are large and close together, so take off their bulk before any arithmetic.
    middle = (points.min(0) + points.max(0)) / 2
    size = np.abs(points - middle).max()
    scaled = (points - middle) / size
    circle = shapely.minimum_bounding_circle(shapely.multipoints(scaled))
    centre = np.array(circle.envelope.centroid.coords[0])
    radius = np.hypot(*(scaled - centre).T).max()
    moved = shapely.transform(shapes, lambda xy: ((xy - middle) / size - centre) / radius)
    x, y = middle + size * centre
    return list(moved), Transform((x, y), (size * radius, size * radius))


def may_be_degrees(shapes: list[MultiPolygon]) -> bool:
    """Whether the coordinates are within the range of longitudes and latitudes."""
    return bool((np.abs(shapely.get_coordinates(shapes)) <= (361, POLE)).all())


def fitted_map(shapes: list[MultiPolygon]) -> tuple[list[MultiPolygon], Transform]:
    """As `fitted`, for longitudes and latitudes. Areas become shares of the true area.

    The projection is cylindrical, and stretched so that the middle latitude φ₀ keeps its shapes:
    x = λ cos φ₀, y = sin φ / cos φ₀.
    """
    west, south, east, north = shapely.bounds(shapely.get_parts(shapes)).T
    meridian = _middle_meridian(west, east)
    cosine = math.cos(math.radians(min(abs(south.min() + north.max()) / 2, 89.9)))

    def projected(part: shapely.Polygon) -> shapely.Polygon:
        left, _, right, _ = part.bounds
        origin = meridian + 360 * round(((left + right) / 2 - meridian) / 360)
        return shapely.transform(
            part, lambda xy: equal_area(xy[:, 0] - origin, xy[:, 1]) * (cosine, 1 / cosine)
        )

    moved, fit = fitted([MultiPolygon(list(map(projected, shape.geoms))) for shape in shapes])
    centre = fit.centre[0] / cosine, fit.centre[1] * cosine
    scale = fit.scale[0] / cosine, fit.scale[1] * cosine
    return moved, Transform(centre, scale, meridian)


def _middle_meridian(west: Floats, east: Floats) -> float:
    """The longitude opposite to the widest gap between parts, so that a cut at 180° joins again."""
    order = np.argsort(west)
    starts = np.append(west[order], west.min() + 360)
    ends = np.maximum.accumulate(east[order])
    ends = np.maximum(ends, ends[-1] - 360)  # a part may reach round to the first ones
    gaps = starts[1:] - ends
    if gaps.max() <= max(gaps[-1], 0):
        return float(starts[0] + ends[-1]) / 2
    widest = gaps.argmax()
    return float(ends[widest] + gaps[widest] / 2) % 360 - 180
