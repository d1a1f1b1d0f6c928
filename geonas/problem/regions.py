"""From a user's polygons to one clean region for each class."""

import math
from collections import Counter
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
from geonas.problem.fit import fitted, fitted_map, may_be_degrees
from geonas.problem.transform import IDENTITY, Transform

SLIVER = 1e-6
"""The greatest area of a gap that is put down to rounded coordinates."""

MENDABLE = 0.01
"""The share of the shapes' area that mending may change without being asked."""

_ROUNDING = 1e-14  # an area that float64 alone explains
_NOTICEABLE = 1e-12  # an area that can show in an accuracy
_IN_SQUARE = 1 + 1e-9  # the disk's bounding square, with room for rounding
_FARTHEST = 100.0  # a line through a vertex this far out is still placed to within 1e-13
_SIMPLIFIED_VERTICES = 20_000  # well under the limit, as the cuts of overlaps add more
_FIT = "To move and scale all shapes into the disk, add --fit (in Python, fit=True)"
_MEND = "add --mend (in Python, mend=True)"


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


class Treatment(NamedTuple):
    """What may be done to features.

    Attributes:
        fit: whether to move and scale them, so that their smallest enclosing circle is the disk.
        project: whether they are longitudes and latitudes, which `fit` is to project first.
        mend: whether to mend and simplify them however much that changes.
    """

    fit: bool = False
    project: bool = False
    mend: bool = False


class Regions(NamedTuple):
    """The regions of some features.

    Attributes:
        regions: a valid region in normal form for each class up to the highest. They are clipped to
            the disk's bounding square, and no two overlap in the disk. As features, they would give
            the same regions again.
        transform: from the features' coordinates to those of the regions.
        ends_empty: whether the highest class was given without a polygon, to stand for the rest.
    """

    regions: list[MultiPolygon]
    transform: Transform
    ends_empty: bool


class _Change(NamedTuple):
    """One fault that was mended.

    Attributes:
        kind: "invalid polygon", "overlap" or "detailed outline".
        share: of the shapes' area, that it changed.
        fault: what was wrong, and where in the user's coordinates.
    """

    kind: str
    share: float
    fault: str


def class_regions(features: Sequence[Feature], treatment: Treatment) -> Regions:
    """Check and mend some features, at least one, and join those of each class."""
    highest = max(feature.label for feature in features)
    parts = [_polygons_of(feature) for feature in features]
    if not treatment.mend:  # before any long work
        _check_vertices([MultiPolygon(polygons) for polygons in parts])
    ends_empty = not any(p for f, p in zip(features, parts, strict=True) if f.label == highest)
    shapes, changes = _valid_shapes(features, parts)
    transform = IDENTITY
    if treatment.fit:
        shapes, transform = _fitted(shapes, treatment.project)
    if treatment.mend and count_vertices(shapes) > _SIMPLIFIED_VERTICES:
        shapes, simplification = _simplified(shapes)
        changes.append(simplification)
    features = [f._replace(geometry=shape) for f, shape in zip(features, shapes, strict=True)]
    _check_inside(features)
    members: list[list[Feature]] = [[] for _ in range(highest)]
    for feature in features:
        members[feature.label - 1].append(feature)
    regions = [_region(group) for group in members]
    regions, overlaps = _without_overlaps(regions, members, transform)
    _report(changes + overlaps, treatment.mend)
    _check_vertices(regions)  # mending adds some, and a saved problem must open again
    return Regions([shapely.normalize(region) for region in regions], transform, ends_empty)


def count_classes(found: Regions) -> int:
    """M: one more than the regions, unless they cover the disk or the last stands for the rest."""
    regions = found.regions
    if found.ends_empty:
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


def simple_parts(geometry: BaseGeometry) -> list[BaseGeometry]:
    """The single points, lines and polygons in a geometry, however deeply they are collected."""
    if geometry.is_empty:
        return []
    if not isinstance(geometry, shapely.geometry.base.BaseMultipartGeometry):
        return [geometry]
    return [part for member in geometry.geoms for part in simple_parts(member)]


def _polygons_of(feature: Feature) -> list[Polygon]:
    """A feature's polygons, without any third coordinate."""
    if not isinstance(feature.geometry, shapely.Geometry):
        raise InputError(
            f"{feature.called} must be a Shapely polygon, as from shapely.box(-0.5, -0.5, 0.5, "
            f"0.5), not {quote(feature.geometry)}"
        )
    if not (np.abs(shapely.get_coordinates(feature.geometry)) < 1e100).all():
        raise InputError(f"{feature.called} has a coordinate that is NaN, infinite or huge")
    polygons = []
    for part in reversed(simple_parts(feature.geometry)):  # the order can move a last digit
        if not isinstance(part, Polygon):
            raise InputError(
                f"{feature.called} holds a {part.geom_type}, which has no area. Remove it, or "
                "make it a polygon"
            )
        polygons.append(shapely.force_2d(part))
    return polygons


def count_vertices(shapes: Sequence[MultiPolygon]) -> int:
    """The vertices of all the rings of some shapes."""
    rings = shapely.get_rings(shapely.get_parts(shapes))
    return int((shapely.get_num_points(rings) - 1).sum())  # a ring ends on its start


def _check_vertices(shapes: Sequence[MultiPolygon]) -> None:
    limits.VERTICES.check(count_vertices(shapes), f"To simplify the outlines, {_MEND}")


def _made_valid(shape: BaseGeometry) -> MultiPolygon:
    return polygon_parts(shapely.make_valid(shape, method="structure", keep_collapsed=False))


def _valid_shapes(
    features: Sequence[Feature], parts: list[list[Polygon]]
) -> tuple[list[MultiPolygon], list[_Change]]:
    """The union of each feature's polygons, and what had to be mended in them."""
    shapes = []
    faults = []
    for feature, polygons in zip(features, parts, strict=True):
        valid: list[BaseGeometry] = []
        for polygon in polygons:
            if polygon.is_valid:
                valid.append(polygon)
                continue
            valid.append(_made_valid(polygon))
            reason = shapely.is_valid_reason(polygon).replace("[", " at (").replace("]", ")")
            fault = f"{feature.called} is not a valid polygon: {reason}"
            faults.append((abs(valid[-1].area - polygon.area), fault))
        shapes.append(_union(valid))
    total = sum(shape.area for shape in shapes)
    if not total:
        raise InputError("there is no polygon, as every geometry is empty or has no area")
    return shapes, [_Change("invalid polygon", area / total, fault) for area, fault in faults]


def _union(shapes: Sequence[shapely.Geometry]) -> MultiPolygon:
    """Valid shapes as one. Those that are apart already keep their vertices."""
    together = polygon_parts(shapely.GeometryCollection(list(shapes)))
    return together if together.is_valid else polygon_parts(shapely.union_all(shapes))


def _fitted(shapes: list[MultiPolygon], project: bool) -> tuple[list[MultiPolygon], Transform]:
    if project and not may_be_degrees(shapes):
        note("the coordinates are too large for degrees, so they are taken as with --planar")
        project = False
    moved, transform = fitted_map(shapes) if project else fitted(shapes)
    return [shape if shape.is_valid else _made_valid(shape) for shape in moved], transform


def _simplified(shapes: list[MultiPolygon]) -> tuple[list[MultiPolygon], _Change]:
    """The shapes with few enough vertices, by Douglas and Peucker. The smallest islands go."""
    tolerance = 1e-6
    simple = shapes
    while count_vertices(simple) > _SIMPLIFIED_VERTICES:
        tolerance *= 3
        simple = list(
            map(_made_valid, shapely.simplify(shapes, tolerance, preserve_topology=False))
        )
    for index, shape in enumerate(shapes):
        if simple[index].is_empty and not shape.is_empty:  # a small class keeps its main part
            main = max(shape.geoms, key=lambda part: part.area)
            simple[index] = polygon_parts(main.simplify(tolerance))
    changed = shapely.area(shapely.symmetric_difference(shapes, simple)).sum()
    return simple, _Change("detailed outline", changed / shapely.area(shapes).sum(), "")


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


def _region(members: list[Feature]) -> MultiPolygon:
    """The union of a class's features, within the disk's bounding square."""
    region = _union([feature.geometry for feature in members])
    if region.area > _NOTICEABLE and disk_area(region) <= _ROUNDING:
        raise InputError(f"{members[0].called} has no area inside the unit disk. {_FIT}")
    if _reach(region) > _IN_SQUARE:
        return polygon_parts(region & shapely.box(-1, -1, 1, 1))
    return region


def _without_overlaps(
    regions: list[MultiPolygon], members: list[list[Feature]], transform: Transform
) -> tuple[list[MultiPolygon], list[_Change]]:
    """Give each overlap to the lower class, unless the higher is an enclave that it would erase."""
    regions = list(regions)
    areas = disk_areas(regions)
    lower, higher = shapely.STRtree(regions).query(regions, "intersects")
    changes = []
    for low, high in sorted(zip(lower[lower < higher], higher[lower < higher], strict=True)):
        shared = polygon_parts(regions[low] & regions[high])
        area = disk_area(shared)
        if area <= _ROUNDING:
            continue
        is_enclave = area > max(SLIVER, areas[high] / 2) and areas[high] < areas[low]
        winner, loser = (high, low) if is_enclave else (low, high)
        regions[loser] = polygon_parts(regions[loser] - regions[winner])
        if area > _NOTICEABLE:
            one, other = (_most_of(shared, members[index]) for index in (low, high))
            x, y = transform.from_disk(shared.representative_point().coords[0])
            fault = (
                f"{one.called} and {other.called} have different classes, but overlap near "
                f"({x:.7g}, {y:.7g})"
            )
            changes.append(_Change("overlap", area / areas.sum(), fault))
    return regions, changes


def _most_of(shape: MultiPolygon, features: list[Feature]) -> Feature:
    """The feature that covers the most of a shape."""
    if len(features) == 1:
        return features[0]
    return max(features, key=lambda feature: (feature.geometry & shape).area)


def _report(changes: list[_Change], is_asked: bool) -> None:
    """Say in one note what was mended, or refuse it if it is too much to do unasked."""
    if not changes:
        return
    share = sum(change.share for change in changes)
    amount = f"{min(share, 1):.2%}" if share >= 1e-4 else "under 0.01%"
    if share >= MENDABLE and not is_asked:
        worst = max(changes, key=lambda change: change.share)
        raise InputError(
            f"{worst.fault}. Mending the shapes would change {amount} of their area, which is over "
            f"{MENDABLE:.0%}. Correct them, or to have them mended all the same, {_MEND}"
        )
    counts = Counter(change.kind for change in changes)
    done = ["simplified the outlines"] if counts.pop("detailed outline", 0) else []
    done += [f"mended {count:,} {kind}{'s' * (count > 1)}" for kind, count in counts.items()]
    note(f"{' and '.join(done)}, which changed {amount} of the area")
