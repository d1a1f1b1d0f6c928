"""Changing a problem of shapes by hand: drawing a polygon on it, and moving a corner.

The regions here are those of every class but the last, which is the background.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely import MultiPolygon

from geonas.base.arrays import Floats
from geonas.base.errors import InputError
from geonas.explorer.problems import problem_fields, read_problem
from geonas.explorer.requests import CornerMove, Stroke
from geonas.problem.area import disk_area
from geonas.problem.disk import Problem
from geonas.problem.regions import polygon_parts
from geonas.problem.shapes import Shapes

_AROUND_THE_DISK = shapely.box(-1, -1, 1, 1)
_ROUNDING = 1e-9  # a distance or an area that no hand has drawn


def draw(stroke: Stroke) -> dict[str, Any]:
    """The `shapes` and `classes` after a polygon has been drawn over whatever lay there.

    A new class comes before the background.
    """
    polygon = shapely.Polygon(stroke.corners)
    if not polygon.is_valid:
        raise InputError("the outline crosses itself or encloses nothing. Drag a corner, or undo")
    if disk_area(polygon) < _ROUNDING:
        raise InputError("the polygon lies outside the disk. Drag a corner, or discard it")
    before = None if stroke.shapes is None else read_problem("shapes", stroke.shapes)
    regions = list(before.regions[:-1]) if before else []
    names = list(before.class_names) if before else [""]
    label = stroke.label
    if label is None:
        regions.append(MultiPolygon())
        names.insert(-1, "")
        label = len(regions)
    if label > len(names):
        raise InputError(f"label must be at most {len(names)}, not {label}")
    after = _covered(regions, polygon & _AROUND_THE_DISK, label)
    if all(disk_area(old ^ new) < _ROUNDING for old, new in zip(regions, after, strict=True)):
        owner = "the background" if label == len(names) else f"class {label}"
        raise InputError(
            f"the polygon changes nothing, as all of it belongs to {owner} already. "
            "Choose another class, or discard it"
        )
    return _reply(after, names, before)


def move_corner(move: CornerMove) -> dict[str, Any]:
    """The `shapes` and `classes` after a corner has moved, in every region that has it.

    Those regions cover what they reach, and a border that they share stays shared.
    """
    before = read_problem("shapes", move.shapes)
    corners = shapely.multipoints(shapely.get_coordinates(before.regions[:-1]))
    # Where a corner lies on a neighbour's edge, the neighbour gets that corner too.
    joined = shapely.snap(before.regions[:-1], corners, _ROUNDING)

    def with_corner_moved(points: Floats) -> Floats:
        is_the_corner = np.linalg.norm(points - move.corner, axis=1) < _ROUNDING
        return np.where(is_the_corner[:, None], move.to, points)

    moved = shapely.transform(joined, with_corner_moved)
    regions = list(map(polygon_parts, shapely.make_valid(moved, method="structure")))
    changed = np.flatnonzero(~shapely.equals_exact(joined, moved))
    for index in reversed(changed.tolist()):  # where two of them overlap, the higher class wins
        regions = _covered(regions, regions[index], index + 1)
    return _reply(regions, before.class_names, before)


def _covered(
    regions: Sequence[MultiPolygon], cover: shapely.Geometry, label: int
) -> list[MultiPolygon]:
    """The regions after all of `cover` has gone to one class."""
    return [
        polygon_parts(region | cover if number == label else region - cover)
        for number, region in enumerate(regions, 1)
    ]


def _reply(
    regions: Sequence[MultiPolygon], names: Sequence[str], before: Problem | None
) -> dict[str, Any]:
    """New shapes. They keep the name of those `before`, and a map keeps its units."""
    in_disk = [region if disk_area(region) > _ROUNDING else MultiPolygon() for region in regions]
    if all(region.is_empty for region in in_disk):
        raise InputError("that would leave only the background, and a problem needs a shape")
    name, transform = (before.name, before.transform) if before else ("", None)
    problem = Shapes(in_disk, name=name, class_names=names, classes=len(names), transform=transform)
    return {**problem_fields(problem), "classes": problem.classes}
