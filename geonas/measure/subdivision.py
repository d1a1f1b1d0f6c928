"""Cutting the disk into pieces that no neuron's line crosses.

Rays from the origin cut the disk into slabs, within which the other lines neither end nor cross
and so lie one above another. A piece is the part of a slab between two consecutive lines. Only
angles and radii are ever compared, so lines that coincide or nearly do cost a sliver of area. A
general overlay would fail on them, or snap them on a grid coarser than the accuracy wanted here.

A line is a pair (φ, b) with b ≥ 0: the points with x · (cos φ, sin φ) = b. A bias of 0 stands for
the origin, and a bias of 1 for the rim.
"""

import math
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.problem.disk import TAU

ROUNDING = 4e-15
"""Lines closer than this are one line. It is a few steps of float64 at an angle of 2π."""

OCTANTS = np.linspace(0, TAU, 9)
"""The rays to cut along where there are no wedges, so that every piece is convex."""

FEWER_BLOCKS = "Use fewer blocks that overlap at different angles"
_BANDS_AT_ONCE = 128  # so many can be cut along each other at little cost


class Bands(NamedTuple):
    """Regions that lie between two rays and between two lines. Each belongs to an `owner`."""

    owner: Ints
    start: Floats
    stop: Floats
    inner: Floats  # [bands, 2]: φ and b
    outer: Floats


class Pieces(NamedTuple):
    """A partition of the disk, sorted by slab and then outward, and who covers each part."""

    rays: Floats  # slab s lies between the angles rays[s] and rays[s + 1]
    slab: Ints
    inner: Floats  # [pieces, 2]: the radius of the inner edge on the slab's two rays
    outer: Floats
    outer_line: Floats  # [pieces, 2]: φ and b
    on_rim: Bools
    covered: Ints  # sorted; piece covered[k] lies in a band of covered_by[k]
    covered_by: Ints


class Spans(NamedTuple):
    """For each band and slab: the pieces `bottom` to `top` − 1 lie in a band of `owner`."""

    bottom: Ints
    top: Ints
    owner: Ints

    def listed(self) -> tuple[Ints, Ints]:
        """The same as `covered` and `covered_by`, with an entry for each piece of each span."""
        source, covered = ragged_range(self.bottom, self.top)
        by_piece = np.argsort(covered, kind="stable")
        return covered[by_piece], self.owner[source[by_piece]]


def ragged_range(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """All the ranges [first, last) in a row: the range that each value is from, and the value."""
    lengths = np.maximum(last - first, 0)
    limits.PIECES.check(int(lengths.sum()), FEWER_BLOCKS)
    source = np.repeat(np.arange(len(lengths)), lengths)
    return source, np.arange(len(source)) + (first - lengths.cumsum() + lengths)[source]


def radius(line: Floats, angle: Floats) -> Floats:
    """How far a ray runs until it meets a line, or else the rim."""
    facing = np.maximum(np.cos(angle - line[..., 0]), 1e-300)
    return np.asarray(np.minimum(line[..., 1] / facing, 1.0))


def crossing(one: Floats, other: Floats) -> Floats:
    """The direction of the point where two lines meet, for biases of any sign."""
    phi, b = np.moveaxis(one, -1, 0)
    psi, c = np.moveaxis(other, -1, 0)
    # Cramer's rule. A direction needs only the sign of its determinant.
    sign = np.sign(np.sin(psi - phi))
    x = b * np.sin(psi) - c * np.sin(phi)
    y = c * np.cos(phi) - b * np.cos(psi)
    return np.asarray(np.arctan2(sign * y, sign * x) % TAU)


def block_bands(owner: Ints, angle: Floats, bias: Floats) -> Bands:
    """Split intersections of three half-planes x · u(angle) ≥ bias into bands, within the disk."""
    # Bring extreme weights to where the arithmetic below holds, without moving a line in the disk.
    angle = np.where(np.abs(angle) > 2 * TAU, np.arctan2(np.sin(angle), np.cos(angle)), angle)
    bias = np.where(np.abs(bias) > ROUNDING, bias.clip(-2, 2), 0.0)
    lines = np.stack([angle, bias], axis=-1)
    reach = np.arccos(np.clip(bias, -1, 1))
    after = lines[:, [1, 2, 0]]
    corners = np.where(bias * after[..., 1] != 0, crossing(lines, after), 0.0)
    ends = np.tile([0.0, TAU], (len(owner), 1))
    on_rim = np.where(np.abs(bias) < 1, np.stack([angle - reach, angle + reach]) % TAU, 0.0)
    cuts = np.sort(np.hstack([ends, *on_rim, corners]))
    block, place = np.nonzero(np.diff(cuts) > ROUNDING)
    start, stop = cuts[block, place], cuts[block, place + 1]

    # Between two cuts the same lines bound the block, so the middle ray shows which they are.
    middle = (start + stop)[:, None] / 2
    angle = angle[block]
    bias = bias[block]
    lines = np.stack([angle + math.pi * (bias < 0), np.abs(bias)], axis=-1)
    radii = radius(lines, middle)
    floor = np.where(bias > 0, radii, 0.0)
    ceiling = np.where(bias < 0, radii, (bias > 0) | (np.cos(middle - angle) >= 0))
    kept = np.flatnonzero(ceiling.min(1) - floor.max(1) > ROUNDING)
    floor, ceiling = floor[kept], ceiling[kept]
    inner = np.where(floor.max(1, keepdims=True) > 0, lines[kept, floor.argmax(1)], (0.0, 0.0))
    open_ended = ceiling.min(1, keepdims=True) == 1
    outer = np.where(open_ended, (0.0, 1.0), lines[kept, ceiling.argmin(1)])
    return Bands(owner[block[kept]], start[kept], stop[kept], inner, outer)


def subdivide(bands: Bands, wedge_rays: Floats) -> Pieces:
    """Cut the disk along every band's edges, and along `wedge_rays`, which run from 0 to 2π."""
    pieces, spans = pieces_and_spans(bands, wedge_rays)
    covered, covered_by = spans.listed()
    return pieces._replace(covered=covered, covered_by=covered_by)


def pieces_and_spans(bands: Bands, wedge_rays: Floats) -> tuple[Pieces, Spans]:
    """As `subdivide`, but with spans in place of `covered`, which is long where bands pile up."""
    rays, first, last = _rays(bands, wedge_rays)
    band, slab = ragged_range(first, last)
    band, slab = _drop_hidden(bands, rays, band, slab)
    finer = _add_crossings(bands, rays, band, slab)
    if len(finer) > len(rays):
        place = np.searchsorted(finer, rays)
        source, slab = ragged_range(place[slab], place[slab + 1])
        rays = finer
        band = band[source]
    return _stack(bands, rays, band, slab)


def join_bands(*parts: Bands) -> Bands:
    """All the bands of several sets."""
    return Bands._make(map(np.concatenate, zip(*parts, strict=True)))


def without_overlaps(bands: Bands) -> Bands:
    """Bands that give each owner the same region, but have few edges inside it.

    Hundreds of large blocks cross each other millions of times, nearly always where their cell
    fires anyway. Halves are therefore united first, and only their outlines are crossed.
    """
    if len(bands.owner) <= _BANDS_AT_ONCE:
        return bands
    owners = np.unique(bands.owner)
    return join_bands(*(_united(take_bands(bands, bands.owner == owner)) for owner in owners))


def take_bands(bands: Bands, chosen: Bools | slice) -> Bands:
    """Some of the bands."""
    return Bands._make(column[chosen] for column in bands)


def _united(bands: Bands) -> Bands:
    """The union of one owner's bands, as bands that do not overlap."""
    owner = bands.owner[0]
    if len(bands.owner) > _BANDS_AT_ONCE:
        half = len(bands.owner) // 2
        halves = take_bands(bands, slice(half)), take_bands(bands, slice(half, None))
        bands = join_bands(*map(_united, halves))
    pieces = subdivide(bands, OCTANTS)
    covered = np.zeros(len(pieces.slab), dtype=bool)
    covered[pieces.covered] = True
    at_origin = np.roll(pieces.on_rim, 1)
    lowest = np.flatnonzero(covered & (at_origin | ~np.roll(covered, 1)))
    highest = np.flatnonzero(covered & (pieces.on_rim | ~np.roll(covered, -1)))
    inner = np.where(at_origin[lowest, None], 0.0, pieces.outer_line[lowest - 1])
    outer = pieces.outer_line[highest]
    first, start, stop = slab_runs(pieces.rays, pieces.slab[lowest], np.hstack([inner, outer]))
    return Bands(np.full(len(first), owner), start, stop, inner[first], outer[first])


def slab_runs(rays: Floats, slab: Ints, traits: Floats) -> tuple[Ints, Floats, Floats]:
    """Join items that lie in consecutive slabs and have equal rows of `traits`.

    Returns:
        The index of each run's first item, and the angles at which each run starts and stops.
    """
    order = np.lexsort((slab, *traits.T))
    slab = slab[order]
    begins = np.ones(len(slab), dtype=bool)
    begins[1:] = (np.diff(slab) != 1) | np.diff(traits[order], axis=0).any(1)
    return order[begins], rays[slab[begins]], rays[slab[np.roll(begins, -1)] + 1]


def _rays(bands: Bands, wedge_rays: Floats) -> tuple[Floats, Ints, Ints]:
    """The distinct rays, and the ones at which each band starts and stops."""
    ends = np.concatenate([bands.start, bands.stop])
    nearest = wedge_rays[np.rint(ends / wedge_rays[1]).astype(np.int64)]
    # A chord meets the rim at a shallow angle, so rounding in its bias moves that end much further.
    angle, bias = np.concatenate([bands.inner, bands.inner]).T
    meets_rim = np.abs(np.cos(np.stack([ends, nearest]) - angle) - bias) <= ROUNDING / 4
    pinched = meets_rim.all(0) & (bias > 0.5) & (np.abs(ends - nearest) < 1e-9)
    ends = np.where(pinched | (np.abs(ends - nearest) <= ROUNDING), nearest, ends)
    rays = np.unique(np.concatenate([wedge_rays, ends]))
    apart = np.diff(rays, prepend=-1.0) > ROUNDING
    first, last = (apart.cumsum() - 1)[np.searchsorted(rays, ends)].reshape(2, -1)
    return rays[apart], first, last


def _ends(lines: Floats, rays: Floats, slab: Ints) -> Floats:
    """Each line's radius on the two rays of its slab."""
    return radius(lines[:, None], rays[slab[:, None] + (0, 1)])


def _drop_hidden(bands: Bands, rays: Floats, band: Ints, slab: Ints) -> tuple[Ints, Ints]:
    """Within each slab, forget the bands that lie inside a thicker one of the same owner."""
    inner = _ends(bands.inner[band], rays, slab)
    outer = _ends(bands.outer[band], rays, slab)
    # Bands that reach the rim and bands that do not are compared among themselves.
    reaches_rim = bands.outer[band, 1] == 1
    owners = bands.owner.max(initial=0) + 2  # they count from −1
    group = 2 * (slab * owners + bands.owner[band]) + reaches_rim
    order = np.lexsort(((inner - outer).sum(1), group))
    inner, outer, group = inner[order], outer[order], group[order]
    lead = np.searchsorted(group, group)  # the thickest band of each one's group
    hidden = ((inner >= inner[lead]) & (outer <= outer[lead])).all(1)
    kept = order[~hidden | (lead == np.arange(len(lead)))]
    return band[kept], slab[kept]


def _add_crossings(bands: Bands, rays: Floats, band: Ints, slab: Ints) -> Floats:
    """The rays, and a new one through each point where two lines cross inside a slab."""
    lines = np.stack([bands.inner[band], bands.outer[band]], axis=1).reshape(-1, 2)
    real = (lines[:, 1] > 0) & (lines[:, 1] < 1)
    lines = lines[real]
    slab = np.repeat(slab, 2)[real]
    ends = _ends(lines, rays, slab)
    order = np.lexsort((ends[:, 0], slab))
    lines, ends = lines[order], ends[order]
    # A line can cross those that start above it, up to the last that ends below it. Complex numbers
    # order by their real part first, so this running minimum begins anew in each slab.
    far_ends = slab[order] + 1j * ends[:, 1]
    lowest_onward = np.minimum.accumulate(far_ends[::-1])[::-1]
    last = np.searchsorted(lowest_onward, far_ends - 0.5j * ROUNDING)
    one, other = ragged_range(np.arange(len(slab)) + 1, last)
    gap = ends[one] - ends[other]
    crossed = (gap.max(1) > ROUNDING) & (gap.min(1) < -ROUNDING)
    if not crossed.any():
        return rays
    one, other = one[crossed], other[crossed]
    found = np.sort(crossing(lines[one], lines[other]))
    found = found[np.diff(found, prepend=-1.0) > ROUNDING]
    above = np.searchsorted(rays, found).clip(1, len(rays) - 1)
    clear = np.minimum(rays[above] - found, found - rays[above - 1]) > ROUNDING
    return np.sort(np.concatenate([rays, found[clear]]))


def _stack(bands: Bands, rays: Floats, band: Ints, slab: Ints) -> tuple[Pieces, Spans]:
    """Order each slab's lines from the origin to the rim; the pieces lie between them."""
    slabs = np.arange(len(rays) - 1)
    limit_lines = np.repeat([(0.0, 0.0), (0.0, 1.0)], len(slabs), axis=0)
    lines = np.concatenate([limit_lines, bands.inner[band], bands.outer[band]])
    home = np.concatenate([slabs, slabs, slab, slab])
    height = radius(lines, (rays[home] + rays[home + 1]) / 2)
    order = np.lexsort((height, home))
    distinct = np.abs(np.diff(height[order], prepend=-1.0)) > ROUNDING
    level = np.empty_like(order)
    level[order] = distinct.cumsum() - 1
    edges = order[distinct]

    # A piece lies on top of each edge but a slab's last, which is the rim.
    edge_slab = home[edges]
    is_rim = np.diff(edge_slab, append=-1) != 0
    ends = np.where(is_rim[:, None], 1.0, _ends(lines[edges], rays, edge_slab))
    # A line that passes close by the origin runs nearly along a ray, where rounding can carry its
    # end far past those of the lines above. Cut it back: a running minimum from each slab's rim
    # inward, as complex numbers order by their real part first.
    ceiling = np.minimum.accumulate((edge_slab[:, None] + 1j * ends)[::-1])[::-1].imag
    ends = np.where(ends - ceiling > ROUNDING, ceiling, ends)
    below = np.flatnonzero(~is_rim)
    bottom, top = level[2 * len(slabs) :].reshape(2, -1) - slab
    pieces = Pieces(
        rays=rays,
        slab=edge_slab[below],
        inner=ends[below],
        outer=ends[below + 1],
        outer_line=np.where(is_rim[below + 1, None], (0.0, 1.0), lines[edges[below + 1]]),
        on_rim=is_rim[below + 1],
        covered=np.empty(0, np.int64),
        covered_by=np.empty(0, np.int64),
    )
    return pieces, Spans(bottom, top, bands.owner[band])
