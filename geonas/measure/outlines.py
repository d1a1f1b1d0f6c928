"""Pieces of the disk as Shapely geometry.

Shapely has no arcs. Along the rim an outline therefore runs on the circle's tangents, just outside
it, so that the outline's intersection with the true disk is exactly the region.
"""

from contextlib import suppress
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon

from geonas.base.arrays import Floats, Ints
from geonas.measure.subdivision import ROUNDING, Pieces, radius, ragged_range
from geonas.problem.disk import TAU, segment_area

_RIM_STEP = TAU / 256  # the longest arc under one pair of tangents
_RUNS_AT_ONCE = 32

Geometries: TypeAlias = NDArray[np.object_]

AROUND_DISK = shapely.Point(0, 0).buffer(1 / np.cos(_RIM_STEP / 2), quad_segs=64)
"""A polygon whose edges touch the disk."""


def _cartesian(length: Floats, angle: Floats) -> Floats:
    angle = angle % TAU  # so that the first and the last ray are the very same points
    return np.stack([length * np.cos(angle), length * np.sin(angle)], axis=-1)


def piece_areas(pieces: Pieces) -> Floats:
    """Each piece's area: that of its straight-edged polygon, plus its arc's segment if any."""
    sides = pieces.rays[pieces.slab[:, None] + (0, 1, 1, 0)]
    corners = _cartesian(np.hstack([pieces.outer, pieces.inner[:, ::-1]]), sides)
    straight: Floats = np.asarray(shapely.area(shapely.polygons(corners)))
    return straight + pieces.on_rim * segment_area(sides[:, 1] - sides[:, 0])


def piece_middles(pieces: Pieces) -> Floats:
    """A point well inside each piece, [pieces, 2]."""
    middle = (pieces.rays[pieces.slab] + pieces.rays[pieces.slab + 1]) / 2
    top = radius(pieces.outer_line, middle)
    bottom = np.where(np.roll(pieces.on_rim, 1), 0.0, np.roll(top, 1))
    return _cartesian((bottom + top) / 2, middle)


def piece_polygons(pieces: Pieces) -> Geometries:
    """A polygon for each piece. Neighbours share their vertices, so unions have no cracks."""
    count = len(pieces.slab)
    slabs = len(pieces.rays) - 1
    # Number the distinct points on each ray, outward. A piece's side runs through all in between.
    ray = np.tile((pieces.slab[:, None] + (0, 1)) % slabs, 2).ravel()
    height = np.hstack([pieces.inner, pieces.outer]).ravel()
    order = np.lexsort((height, ray))
    distinct = np.abs(np.diff(height[order], prepend=-1.0)) > 4 * ROUNDING
    node = np.empty_like(order)
    node[order] = distinct.cumsum() - 1
    nodes = _cartesian(height[order][distinct], pieces.rays[ray[order][distinct]])
    low_start, low_stop, high_start, high_stop = node.reshape(count, 4).T

    going_out, outward = ragged_range(low_start, np.maximum(high_start, low_start) + 1)
    going_in, inward = ragged_range(-np.maximum(high_stop, low_stop), 1 - low_stop)
    start = pieces.rays[pieces.slab]
    width = np.diff(pieces.rays)[pieces.slab]
    halves = 2 * np.ceil(width / _RIM_STEP).astype(np.int64) * (pieces.on_rim & (width > 1e-7))
    going_round, step = ragged_range(np.ones_like(halves), halves)
    half = width[going_round] / halves[going_round]
    rim = _cartesian(np.where(step % 2, 1 / np.cos(half), 1.0), start[going_round] + step * half)

    ring = np.concatenate([going_out, going_round, going_in])
    by_ring = np.argsort(ring, kind="stable")
    points = np.concatenate([nodes[outward], rim, nodes[-inward]])[by_ring]
    ring = ring[by_ring]
    solid = np.bincount(ring) >= 3
    polygons = np.full(count, shapely.Polygon(), dtype=object)
    dense = (solid.cumsum() - 1)[ring[solid[ring]]]
    polygons[solid] = shapely.polygons(shapely.linearrings(points[solid[ring]], indices=dense))
    return polygons


def merge(polygons: Geometries, slab: Ints) -> MultiPolygon:
    """The union of some pieces, given in the order of their slabs.

    Shapely's work grows as the square of the parts that meet at the origin. Runs of slabs with a
    gap between them meet nowhere else, so they are joined a few at a time.
    """
    run = (np.diff(slab, prepend=slab[:1]) > 1).cumsum()
    batch = np.where(run == run[-1:], 0, run // _RUNS_AT_ONCE)  # the last may go on into the first
    unions = [_union(polygons[batch == k]) for k in np.unique(batch)]
    parts = [part for union in unions for part in shapely.get_parts(union)]
    return MultiPolygon([p for p in parts if isinstance(p, shapely.Polygon) and not p.is_empty])


def _union(parts: Geometries) -> shapely.Geometry:
    parts = parts[~shapely.is_empty(parts)]
    with suppress(shapely.errors.GEOSException):
        if (union := shapely.coverage_union_all(parts)).is_valid:
            return union
    return shapely.union_all(shapely.make_valid(parts, method="structure"))  # a sliver has folded
