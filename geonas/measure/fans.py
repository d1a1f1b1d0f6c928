"""The exact area that polygons share with pieces of the disk, without overlaying them.

Seen from the origin, each edge of a region spans a triangle. Counted with a sign, plus where the
region lies on the origin's side and minus otherwise, this fan of triangles adds up to the region.
The area that two regions share is therefore the signed sum of what their triangles share, pair by
pair. That has a closed form, and needs no decision on which edge crosses which, so edges that
coincide or nearly do cost rounding alone.

Lines are pairs (φ, b), as in `subdivision`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from geonas.base.arrays import Floats, Ints
from geonas.measure.subdivision import ROUNDING, Bands, crossing, radius, ragged_range
from geonas.problem.disk import TAU

_PAIRS_AT_ONCE = 2**16


class Fan(NamedTuple):
    """Edges, each of which spans the directions from `start` to `stop`, within 0..2π.

    Attributes:
        line: the line that each lies on, [edges, 2].
        inside: the number of the region on its origin's side, or 0 for none.
        outside: that of the region beyond it. One of the two is 0.
    """

    start: Floats
    stop: Floats
    line: Floats
    inside: Ints
    outside: Ints


def polygon_fan(regions: tuple[shapely.MultiPolygon, ...]) -> Fan:
    """The edges of some regions, which are numbered from 1."""
    parts, region = shapely.get_parts(shapely.orient_polygons(regions), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    corner = points[:, 0] + 1j * points[:, 1]
    edge = np.flatnonzero((ring[1:] == ring[:-1]) & (np.abs(np.diff(corner)) > 1e-150))
    tail, head = corner[edge], corner[edge + 1]
    number = region[part[ring[edge]]] + 1

    outward = (head - tail) / np.abs(head - tail) * -1j  # the region lies to an edge's left
    bias = (np.where(np.abs(tail) < np.abs(head), tail, head) * outward.conj()).real
    faces_away = bias > 0
    start = np.angle(np.where(faces_away, tail, head)) % TAU
    stop = np.angle(np.where(faces_away, head, tail)) % TAU
    line = np.stack([np.angle(outward * np.sign(bias)), np.abs(bias)], axis=1)
    # An edge spans under π. One that runs along a ray has no triangle, but rounding can swap its
    # ends, so that it seems to span nearly 2π.
    spans = (np.abs(bias) > ROUNDING / 4) & ((stop - start) % TAU < 0.75 * TAU)

    whole = np.flatnonzero(spans & (start < stop))
    cut = np.flatnonzero(spans & (start > stop))  # by the direction 0
    source = np.concatenate([whole, cut, cut])
    return Fan(
        start=np.concatenate([start[whole], start[cut], np.zeros(len(cut))]),
        stop=np.concatenate([stop[whole], np.full(len(cut), TAU), stop[cut]]),
        line=line[source],
        inside=np.where(faces_away, number, 0)[source],
        outside=np.where(faces_away, 0, number)[source],
    )


def piece_fan(pieces: Bands, numbers: Ints) -> Fan:
    """The outer and inner edges of the pieces that have a number above 0."""
    outer = np.flatnonzero(numbers)
    inner = outer[pieces.inner[outer, 1] > 0]  # the origin is no edge
    both = np.concatenate([outer, inner])
    return Fan(
        start=pieces.start[both],
        stop=pieces.stop[both],
        line=np.concatenate([pieces.outer[outer], pieces.inner[inner]]),
        inside=np.concatenate([numbers[outer], np.zeros_like(inner)]),
        outside=np.concatenate([np.zeros_like(outer), numbers[inner]]),
    )


def shared_areas(polygons: Fan, pieces: Fan, rows: int, columns: int) -> Floats:
    """The area in the disk that each region shares with the pieces of each number.

    Args:
        polygons: from `polygon_fan`, of `rows` regions.
        pieces: from `piece_fan`, with numbers up to `columns`.

    Returns:
        [rows, columns], for the regions and the numbers from 1.
    """
    areas = np.zeros((rows + 1, columns + 1))
    for edge, border in _overlapping(polygons, pieces):
        start = np.maximum(polygons.start[edge], pieces.start[border])
        stop = np.minimum(polygons.stop[edge], pieces.stop[border])
        shared = _under_both(polygons.line[edge], pieces.line[border], start, stop)
        is_added = (polygons.inside[edge] > 0) == (pieces.inside[border] > 0)
        row = np.maximum(polygons.inside[edge], polygons.outside[edge])
        column = np.maximum(pieces.inside[border], pieces.outside[border])
        terms = np.where(is_added, shared, -shared)
        _add_pairwise(areas.reshape(-1), row * (columns + 1) + column, terms)
    return areas[1:, 1:]


def _add_pairwise(totals: Floats, entry: Ints, terms: Floats) -> None:
    """Add each term to its entry. `np.add.at` would add them one by one, which loses digits."""
    order = np.argsort(entry, kind="stable")
    entries, first = np.unique(entry[order], return_index=True)
    totals[entries] += np.add.reduceat(terms[order], first)


def _overlapping(one: Fan, other: Fan) -> Iterator[tuple[Ints, Ints]]:
    """The pairs of edges that share directions. In each, one starts within the other."""
    yield from _starting_within(one, other, ties=True)
    for outer, inner in _starting_within(other, one, ties=False):
        yield inner, outer


def _starting_within(outer: Fan, inner: Fan, *, ties: bool) -> Iterator[tuple[Ints, Ints]]:
    order = np.argsort(inner.start)
    first = np.searchsorted(inner.start[order], outer.start, side="left" if ties else "right")
    last = np.maximum(np.searchsorted(inner.start[order], outer.stop), first)
    batch = (last - first).cumsum() // _PAIRS_AT_ONCE
    for chosen in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1):
        source, place = ragged_range(first[chosen], last[chosen])
        if len(source):
            yield chosen[source], order[place]


def _under_both(edge: Floats, border: Floats, start: Floats, stop: Floats) -> Floats:
    """The area between two rays that is nearer to the origin than an edge and than a border.

    The border keeps within the disk, or is the rim. The edge may leave the disk.
    """
    areas = np.empty(len(start))
    rim = border[:, 1] == 1
    areas[rim] = _within_rim(edge[rim], start[rim], stop[rim])
    edge, border, start, stop = (values[~rim] for values in (edge, border, start, stop))
    # On either side of their crossing, one line is the nearer throughout.
    middle = crossing(edge, border).clip(start, stop)
    areas[~rim] = sum(
        np.minimum(_triangle(edge, *ends), _triangle(border, *ends))
        for ends in ((start, middle), (middle, stop))
    )
    return areas


def _within_rim(edge: Floats, start: Floats, stop: Floats) -> Floats:
    """The area of an edge's triangle in the disk: a smaller triangle, and a sector on each side."""
    angle, bias = edge.T
    angle = angle + TAU * np.rint(((start + stop) / 2 - angle) / TAU)
    reach = np.arccos(np.minimum(bias, 1))
    enter = (angle - reach).clip(start, stop)
    leave = (angle + reach).clip(start, stop)
    return np.asarray((enter - start + (stop - leave)) / 2 + _triangle(edge, enter, leave))


def _triangle(line: Floats, start: Floats, stop: Floats) -> Floats:
    return np.asarray(radius(line, start) * radius(line, stop) * np.sin(stop - start) / 2)
