"""Cutting the disk into about as many parts as the network's lines have ends and crossings.

`subdivision` runs a ray from every corner across the whole disk, so its pieces grow as corners ×
lines. Where there are no wedges to keep apart, the pieces that lie side by side between the same
two lines are joined. That is done sector by sector, so that only a few pieces exist at a time.
"""

from typing import NamedTuple

import numpy as np
from shapely import MultiPolygon

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.measure.outlines import merge, piece_polygons
from geonas.measure.subdivision import (
    FEWER_BLOCKS,
    OCTANTS,
    Bands,
    Pieces,
    join_bands,
    radius,
    slab_runs,
    subdivide,
    take_bands,
    without_overlaps,
)
from geonas.problem.disk import TAU

_BANDS_FOR_A_SECTOR = 256


class Trapezoids(NamedTuple):
    """A partition of the disk into convex parts, each between two rays and two lines.

    Attributes:
        bands: the parts. Their `owner` is 0.
        covered: sorted. Part `covered[k]` lies in a band of `covered_by[k]`.
    """

    bands: Bands
    covered: Ints
    covered_by: Ints

    def areas(self) -> Floats:
        """Each part's area: the triangle or sector under its outer edge, less the one within."""
        _, start, stop, inner, outer = self.bands
        sine = np.sin(stop - start)
        within = radius(inner, start) * radius(inner, stop) * sine
        under = radius(outer, start) * radius(outer, stop) * sine
        return np.asarray((np.where(outer[:, 1] == 1, stop - start, under) - within).clip(0) / 2)

    def middles(self) -> Floats:
        """A point well inside each part, [parts, 2]."""
        _, start, stop, inner, outer = self.bands
        angle = (start + stop) / 2
        length = (radius(inner, angle) + radius(outer, angle)) / 2
        return np.stack([length * np.cos(angle), length * np.sin(angle)], axis=-1)

    def outline(self, chosen: Bools) -> MultiPolygon:
        """The union of some parts. They are cut anew along each other, to share their vertices."""
        if not chosen.any():
            return MultiPolygon()
        pieces = subdivide(without_overlaps(take_bands(self.bands, chosen)), OCTANTS)
        covered = np.unique(pieces.covered)
        return merge(piece_polygons(pieces)[covered], pieces.slab[covered])


def cut_disk(bands: Bands) -> Trapezoids:
    """Cut the disk along every band's edges."""
    sectors = 1 + len(bands.owner) // _BANDS_FOR_A_SECTOR
    rays = np.linspace(0, TAU, 8 * sectors + 1)  # no part spans over an octant, so each is convex
    parts, covered, covered_by = [], [], []
    count = 0
    for start, stop in zip(rays[:-1:8], rays[8::8], strict=True):
        near = take_bands(bands, (bands.start < stop) & (bands.stop > start))
        clipped = near._replace(start=near.start.clip(start), stop=near.stop.clip(max=stop))
        joined = _joined(subdivide(clipped, rays), rays, start, stop)
        parts.append(joined.bands)
        covered.append(joined.covered + count)
        covered_by.append(joined.covered_by)
        count = limits.PIECES.check(count + len(joined.bands.owner), FEWER_BLOCKS)
    return Trapezoids(join_bands(*parts), np.concatenate(covered), np.concatenate(covered_by))


def _joined(pieces: Pieces, borders: Floats, start: float, stop: float) -> Trapezoids:
    """Join the pieces of one sector that have the same lines and owners, but not over `borders`."""
    owners = int(pieces.covered_by.max(initial=0)) + 1
    piece, owner = np.divmod(np.unique(pieces.covered * owners + pieces.covered_by), owners)
    # Each owner has a random number, so two sets of owners have the same sum once in 2⁵⁰.
    owner_sums = np.bincount(
        piece, np.random.default_rng(0).random(owners)[owner], len(pieces.slab)
    )
    at_origin = np.roll(pieces.on_rim, 1)
    inner = np.where(at_origin[:, None], 0.0, np.roll(pieces.outer_line, 1, axis=0))
    middle = (pieces.rays[pieces.slab] + pieces.rays[pieces.slab + 1]) / 2
    traits = np.column_stack(
        [inner, pieces.outer_line, owner_sums, np.searchsorted(borders, middle)]
    )
    inside = np.flatnonzero((start < middle) & (middle < stop))
    first, starts, stops = slab_runs(pieces.rays, pieces.slab[inside], traits[inside])
    order = np.argsort(first)
    first = inside[first[order]]
    bands = Bands(
        np.zeros_like(first), starts[order], stops[order], inner[first], pieces.outer_line[first]
    )
    is_first = np.isin(piece, first)
    return Trapezoids(bands, np.searchsorted(first, piece[is_first]), owner[is_first])
