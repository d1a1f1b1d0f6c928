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
    Spans,
    join_bands,
    pieces_and_spans,
    radius,
    slab_runs,
    subdivide,
    take_bands,
    without_overlaps,
)
from geonas.problem.disk import TAU

_BANDS_FOR_A_SECTOR = 256
_USUAL_DEPTH = 64  # bands on one ray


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
    sectors = _sectors(bands)
    rays = np.linspace(0, TAU, 8 * sectors + 1)  # no part spans over an octant, so each is convex
    parts, covered, covered_by = [], [], []
    count = 0
    for start, stop in zip(rays[:-1:8], rays[8::8], strict=True):
        near = take_bands(bands, (bands.start < stop) & (bands.stop > start))
        clipped = near._replace(start=near.start.clip(start), stop=near.stop.clip(max=stop))
        joined = _joined(*pieces_and_spans(clipped, rays), rays, start, stop)
        parts.append(joined.bands)
        covered.append(joined.covered + count)
        covered_by.append(joined.covered_by)
        count = limits.PIECES.check(count + len(joined.bands.owner), FEWER_BLOCKS)
    return Trapezoids(join_bands(*parts), np.concatenate(covered), np.concatenate(covered_by))


def _sectors(bands: Bands) -> int:
    """How many sectors keep the pieces of each few.

    A band's crossings grow with the depth, which is the most bands on one ray. So do the pieces
    that each crossing adds.
    """
    count = len(bands.owner)
    stopped = np.searchsorted(np.sort(bands.stop), np.sort(bands.start), side="right")
    depth = int((np.arange(1, count + 1) - stopped).max(initial=0))
    return 1 + int(count / _BANDS_FOR_A_SECTOR * max(1, depth / _USUAL_DEPTH) ** 2)


def _joined(pieces: Pieces, spans: Spans, borders: Floats, start: float, stop: float) -> Trapezoids:
    """Join the pieces of one sector that have the same lines and owners, but not over `borders`."""
    # Each owner has a random number, so two sets of owners have the same sum once in 2⁴⁰.
    numbers = np.random.default_rng(0).integers(2**40, size=spans.owner.max(initial=0) + 1)
    steps = np.zeros(len(pieces.slab) + 1, np.int64)
    np.add.at(steps, spans.bottom, numbers[spans.owner])
    np.subtract.at(steps, spans.top, numbers[spans.owner])
    owner_sums = steps.cumsum()[:-1]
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
    bottom, top = np.searchsorted(first, [spans.bottom, spans.top])
    return Trapezoids(bands, *Spans(bottom, top, spans.owner).listed())
