"""The exact area of straight-edged geometry within the unit disk."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints

Complexes: TypeAlias = NDArray[np.complex128]


def disk_area(geometry: shapely.Geometry) -> float:
    """The exact area of a geometry's intersection with the unit disk.

    Args:
        geometry: any Shapely polygon or collection of them, such as `Polygons.errors`.

    Returns:
        The area; π for the whole disk.

    >>> round(disk_area(shapely.box(0, 0, 2, 2)), 12)
    0.785398163397
    """
    return float(_edge_terms(geometry)[1].sum())


def disk_areas(geometries: Sequence[shapely.Geometry] | NDArray[np.object_]) -> Floats:
    """The `disk_area` of each of many geometries."""
    owner, terms = _edge_terms(geometries)
    return np.asarray(np.bincount(owner, terms, len(geometries)), dtype=np.float64)


def _edge_terms(geometries: Any) -> tuple[Ints, Floats]:
    """For each edge: the index of its geometry, and the signed area in the disk that it spans."""
    parts, geometry = shapely.get_parts(shapely.orient_polygons(geometries), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    corner = points[:, 0] + 1j * points[:, 1]
    edge = np.flatnonzero((ring[1:] == ring[:-1]) & (np.abs(np.diff(corner)) > 1e-150))
    clipped = clip_edges(corner[edge], corner[edge + 1])
    triangles = (clipped.leave * clipped.enter.conj()).imag
    return geometry[part[ring[edge]]], (clipped.turn_before + clipped.turn_after + triangles) / 2


class ClippedEdges(NamedTuple):
    """Edges in three parts: outside the disk, inside it, and outside again. Any may be empty.

    Seen from the origin, the part inside spans a triangle, and the others span sectors.

    Attributes:
        turn_before: the signed angle that the first part spans.
        enter: the point x + iy at which the part inside starts.
        leave: that at which it ends.
        turn_after: the signed angle that the last part spans.
    """

    turn_before: Floats
    enter: Complexes
    leave: Complexes
    turn_after: Floats


def clip_edges(tail: Complexes, head: Complexes) -> ClippedEdges:
    """Cut edges, which run between distinct points x + iy, where they cross the unit circle."""
    length = np.abs(head - tail)
    along = (head - tail) / length
    foot = tail * along.conj()  # the tail, in a frame in which the edge runs along +x
    reach = np.sqrt(np.maximum((1 - foot.imag) * (1 + foot.imag), 0))
    enter = tail + along * np.clip(-reach - foot.real, 0, length)
    leave = tail + along * np.clip(reach - foot.real, 0, length)
    # An end near the origin is inside, and its direction would be rounding alone.
    turn_before = np.where(np.abs(tail) > 0.5, np.angle(enter * tail.conj()), 0)
    turn_after = np.where(np.abs(head) > 0.5, np.angle(head * leave.conj()), 0)
    return ClippedEdges(turn_before, enter, leave, turn_after)
