"""Shapely's overlays of outlines whose edges may coincide, or very nearly.

A converged network's edges lie on the label's. In floating point an overlay can then drop or keep a
whole face by mistake. Rounding every vertex to a grid makes it robust, and one this fine costs
about 1e-14 of area.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import shapely
from shapely import Geometry, MultiPolygon

from geonas.problem.area import disk_areas
from geonas.problem.regions import polygon_parts

NO_AREA = 1e-14
"""An area up to this is put down to rounding."""

# A grid this close to float64's own can fail, loudly, where many edges pass within a step of one
# point. Another grid then rounds them otherwise.
_GRIDS = (7e-15, 3e-15, 1.1e-14, 2.3e-14, 1e-13)


def common(one: Geometry, other: Geometry) -> MultiPolygon:
    """The intersection of two regions."""
    return _on_a_grid(shapely.intersection, one, other)


def without(one: Geometry, other: Geometry) -> MultiPolygon:
    """The region `one` less the region `other`."""
    return _on_a_grid(shapely.difference, one, other)


def united(regions: Sequence[Geometry]) -> MultiPolygon:
    """The union of the regions."""
    return _on_a_grid(shapely.union_all, regions)


def _on_a_grid(overlay: Callable[..., Geometry], *operands: object) -> MultiPolygon:
    for grid in _GRIDS[:-1]:
        with suppress(shapely.errors.GEOSException):
            return polygon_parts(overlay(*operands, grid_size=grid))
    return polygon_parts(overlay(*operands, grid_size=_GRIDS[-1]))


def solid(region: MultiPolygon) -> MultiPolygon:
    """A region less the parts that lie beyond the rim, or are hairs a few grid steps wide."""
    parts = shapely.get_parts(region)
    least = NO_AREA + 2 * _GRIDS[0] * shapely.length(parts)
    return MultiPolygon(list(parts[disk_areas(parts) > least]))
