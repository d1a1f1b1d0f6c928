"""From a user's polygons to one clean region for each class."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.problem.area import disk_area, disk_areas

SLIVER = 1e-6
"""The greatest area of an overlap or a gap that is put down to rounded coordinates."""

_ROUNDING = 1e-14  # an area that float64 alone explains
_NOTICEABLE = 1e-12  # an area that can show in an accuracy
_IN_SQUARE = 1 + 1e-9  # the disk's bounding square, with room for rounding
_FARTHEST = 100.0  # a line through a vertex this far out is still placed to within 1e-13
_FIT = "To move and scale all shapes into the disk, add --fit (in Python, fit=True)"


class Feature(NamedTuple):
    """One geometry as the user gave it.

    Attributes:
        called: how a message names it, such as "feature 3 ('roof')" or "line 2".
        label: its class, from 1.
        geometry: not yet checked.
    """

    called: str
    label: int
    geometry: BaseGeometry


def class_regions(features: Sequence[Feature], fit: bool) -> list[MultiPolygon]:
    """Check the features, and join those of each class.

    Args:
        features: at least one.
        fit: whether to move and scale them, so that their smallest enclosing circle is the disk.

    Returns:
        A valid region in normal form for each class up to the highest. They are clipped to the
        disk's bounding square, and no two overlap in the disk. Giving them to this function again
        returns them unchanged.
    """
    limits.NETWORK_CLASSES.check(highest := max(feature.label for feature in features))
    parts = [_polygons_of(feature) for feature in features]
    _check_vertices(features, parts)
    shapes = [_valid(*pair) for pair in zip(features, parts, strict=True)]
    if all(shape.is_empty for shape in shapes):
        raise InputError("there is no polygon, as every geometry is empty")
    if fit:
        shapes = _fitted(shapes)
    features = [f._replace(geometry=shape) for f, shape in zip(features, shapes, strict=True)]
    _check_inside(features)
    members: list[list[Feature]] = [[] for _ in range(highest)]
    for feature in features:
        members[feature.label - 1].append(feature)
    regions = []
    for group in members:
        region = _union([feature.geometry for feature in group])
        if not region.is_empty and disk_area(region) <= _ROUNDING:
            raise InputError(f"{group[0].called} has no area inside the unit disk. {_FIT}")
        if _reach(region) > _IN_SQUARE:
            region = polygon_parts(region & shapely.box(-1, -1, 1, 1))
        regions.append(region)
    return [shapely.normalize(region) for region in _without_overlaps(regions, members)]


def count_classes(regions: Sequence[MultiPolygon]) -> int:
    """M: one more than the regions, unless they cover the disk or the last is empty."""
    if regions[-1].is_empty:
        return len(regions)
    left = math.pi - sum(map(disk_area, regions))
    if left > SLIVER:
        return len(regions) + 1
    if len(regions) == 1:
        raise InputError(
            f"the shapes cover the whole disk with one class, but a problem needs two. {_FIT}"
        )
    if left > _NOTICEABLE:
        note(f"gaps with an area of {left:.1g} between the shapes go to class {len(regions)}")
    return len(regions)


def polygon_parts(geometry: shapely.Geometry) -> MultiPolygon:
    """The result of an overlay, without the points and lines where its inputs only touched."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return MultiPolygon([p for p in parts if isinstance(p, Polygon) and not p.is_empty])


def _polygons_of(feature: Feature) -> list[Polygon]:
    """A feature's polygons, without any third coordinate."""
    if not isinstance(feature.geometry, shapely.Geometry):
        raise InputError(
            f"{feature.called} must be a Shapely polygon, as from shapely.box(-0.5, -0.5, 0.5, "
            f"0.5), not {quote(feature.geometry)}"
        )
    polygons = []
    pending = [feature.geometry]
    while pending:
        geometry = pending.pop()
        if geometry.is_empty:
            continue
        if isinstance(geometry, Polygon):
            polygons.append(shapely.force_2d(geometry))
        elif isinstance(geometry, MultiPolygon | shapely.GeometryCollection):
            pending.extend(shapely.get_parts(geometry))
        else:
            raise InputError(
                f"{feature.called} holds a {geometry.geom_type}, which has no area. Remove it, or "
                "make it a polygon"
            )
    return polygons


def _check_vertices(features: Sequence[Feature], parts: list[list[Polygon]]) -> None:
    counts = []
    for polygons in parts:
        rings = shapely.get_rings(shapely.get_parts(MultiPolygon(polygons)))
        counts.append(int((shapely.get_num_points(rings) - 1).sum()))  # a ring ends on its start
    largest = features[int(np.argmax(counts))]
    advice = f"{max(counts):,} are in {largest.called}. Simplify it, as shapely.simplify does"
    limits.VERTICES.check(sum(counts), advice)


def _valid(feature: Feature, polygons: list[Polygon]) -> MultiPolygon:
    """The union of a feature's polygons. Each must be valid, but they may share borders."""
    for polygon in polygons:
        if not (np.abs(shapely.get_coordinates(polygon)) < 1e100).all():
            raise InputError(f"{feature.called} has a coordinate that is NaN, infinite or huge")
        if not polygon.is_valid:
            reason = shapely.is_valid_reason(polygon).replace("[", " at (").replace("]", ")")
            raise InputError(
                f"{feature.called} is not a valid polygon: {reason}. Correct its outline, or "
                "repair it with shapely.make_valid"
            )
    return _union(polygons)


def _union(shapes: Sequence[shapely.Geometry]) -> MultiPolygon:
    """Valid shapes as one. Those that are apart already keep their vertices."""
    together = polygon_parts(shapely.GeometryCollection(list(shapes)))
    return together if together.is_valid else polygon_parts(shapely.union_all(shapes))


def _fitted(shapes: list[MultiPolygon]) -> list[MultiPolygon]:
    points = shapely.get_coordinates(shapes)
    # Map coordinates are large and close together, so take off their bulk before any arithmetic.
    middle = (points.min(0) + points.max(0)) / 2
    size = np.abs(points - middle).max()
    scaled = (points - middle) / size
    circle = shapely.minimum_bounding_circle(shapely.multipoints(scaled))
    centre = circle.envelope.centroid.coords[0]
    radius = np.hypot(*(scaled - centre).T).max()
    moved = shapely.transform(shapes, lambda xy: ((xy - middle) / size - centre) / radius)
    # Rounding can push a vertex across an edge that it touched.
    return [
        shape if shape.is_valid else polygon_parts(shapely.make_valid(shape, method="structure"))
        for shape in moved
    ]


def _reach(shape: shapely.Geometry) -> float:
    """The greatest size of any coordinate."""
    return float(np.abs(shapely.get_coordinates(shape)).max(initial=0))


def _check_inside(features: Sequence[Feature]) -> None:
    """Refuse shapes that seem to be in other units than the disk's.

    Shapely has no arcs, so a region that follows the rim must overshoot it. Shapes that keep within
    the disk's bounding square are therefore always taken.
    """
    shapes = [feature.geometry for feature in features]
    reach = np.array([_reach(shape) for shape in shapes])
    if reach.max() <= _IN_SQUARE:
        return
    areas = shapely.area(shapes)
    inside = disk_areas(shapes)
    if reach.max() > _FARTHEST:
        culprit = features[int(reach.argmax())]
    elif inside.sum() < areas.sum() / 2:
        culprit = features[int((areas - inside).argmax())]
    else:
        return
    left, bottom, right, top = culprit.geometry.bounds
    raise InputError(
        f"the shapes lie mostly outside the unit disk: {culprit.called} spans x = {left:g} to "
        f"{right:g} and y = {bottom:g} to {top:g}. {_FIT}. To keep them in place, clip them to "
        "the square from −1 to 1"
    )


def _without_overlaps(
    regions: list[MultiPolygon], members: list[list[Feature]]
) -> list[MultiPolygon]:
    """Refuse classes that overlap within the disk. A sliver goes to the lower class."""
    regions = list(regions)
    lower, higher = shapely.STRtree(regions).query(regions, "intersects")
    slivers = 0.0
    for low, high in sorted(zip(lower[lower < higher], higher[lower < higher], strict=True)):
        shared = polygon_parts(regions[low] & regions[high])
        area = disk_area(shared)
        if area > SLIVER:
            one, other = (_most_of(shared, members[index]) for index in (low, high))
            near = shared.representative_point()
            raise InputError(
                f"{one.called} and {other.called} have different classes, but overlap by an area "
                f"of {area:.3g} near ({near.x:.3g}, {near.y:.3g}). Cut one out of the other, as "
                "shapely.difference does"
            )
        if area > _ROUNDING:
            regions[high] = polygon_parts(regions[high] - regions[low])
            slivers += area
    if slivers > _NOTICEABLE:
        note(f"overlaps with an area of {slivers:.1g} between the shapes go to the lower class")
    return regions


def _most_of(shape: MultiPolygon, features: list[Feature]) -> Feature:
    """The feature that covers the most of a shape."""
    return max(features, key=lambda feature: (feature.geometry & shape).area)
