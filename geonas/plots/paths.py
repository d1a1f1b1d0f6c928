"""Exact geometry as drawing paths, with true arcs along the rim."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from geonas.base.arrays import Floats
from geonas.measure.polygons import half_planes
from geonas.network.classifier import Network
from geonas.problem.area import clip_edges
from geonas.problem.disk import TAU, Problem

_ARC_STEP = TAU / 64
_UNSEEN = 1e-6  # a length that no picture shows
EMPTY = Path(np.empty((0, 2)))


def ring_path(points: Floats) -> Path:
    """A closed outline. A vertex outside the disk is where two tangents meet, and so is the
    control point of the arc between its neighbours."""
    outside = np.hypot(*points.T) > 1 + 1e-13
    if outside[0]:
        points = np.roll(points, 1, axis=0)
        outside = np.roll(outside, 1)
    points = np.vstack([points, points[:1], points[:1]])
    outside = np.append(outside, [False, False])
    codes = np.where(outside | np.roll(outside, 1), Path.CURVE3, Path.LINETO)
    codes[0] = Path.MOVETO
    codes[-1] = Path.CLOSEPOLY
    return Path(points, codes)


def region_path(region: shapely.Geometry) -> Path:
    """The path of an outline of whole pieces from `Polygons`, which follows the rim's tangents."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    return joined(ring_path(shapely.get_coordinates(ring)[:-1]) for ring in rings)


def clipped_path(region: shapely.Geometry) -> Path:
    """The path of what lies in the disk of any polygons."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    return joined(_clipped_ring(shapely.get_coordinates(ring)[:-1]) for ring in rings)


def _clipped_ring(points: Floats) -> Path:
    """A ring, with each stretch outside the disk replaced by the arc that spans the same angle."""
    corners = points @ (1, 1j)
    corners = corners[np.abs(corners - np.roll(corners, 1)) > _UNSEEN**2]
    if len(corners) < 3:
        return EMPTY
    if np.abs(corners).max() <= 1:
        return ring_path(points)
    edges = clip_edges(corners, np.roll(corners, -1))
    turned = np.cumsum(edges.turn_before + edges.turn_after)
    inside = np.flatnonzero(np.abs(edges.leave - edges.enter) > _UNSEEN)
    if not len(inside):  # it goes round the disk, or misses it
        return ring_path(_arc(0, turned[-1])[:-1]) if abs(turned[-1]) > math.pi else EMPTY
    turned_at = (turned - edges.turn_after)[inside]
    turns = np.diff(turned_at, append=turned_at[0] + turned[-1])
    outline: list[complex] = []
    for enter, leave, turn in zip(edges.enter[inside], edges.leave[inside], turns, strict=True):
        outline.append(enter / max(1, abs(enter)))
        if abs(turn) > _UNSEEN:
            outline.extend(_arc(np.angle(leave), np.angle(leave) + turn)[:-1] @ (1, 1j))
        else:
            outline.append(leave / max(1, abs(leave)))
    return ring_path(np.stack([np.real(outline), np.imag(outline)], axis=1))


def joined(paths: Iterable[Path]) -> Path:
    """Several paths as one."""
    return Path.make_compound_path(*paths)


def polar(length: Any, angle: Any) -> Floats:
    """Points from their radii and angles."""
    return np.stack([length * np.cos(angle), length * np.sin(angle)], axis=-1)


def _arc(start: float, stop: float) -> Floats:
    halves = 2 * max(1, math.ceil(abs(stop - start) / _ARC_STEP))
    reach = np.where(np.arange(halves + 1) % 2, 1 / math.cos((stop - start) / halves), 1.0)
    return polar(reach, np.linspace(start, stop, halves + 1))


CIRCLE = ring_path(_arc(0, TAU)[:-1])


def neuron_path(angle: float, bias: float) -> Path:
    """Where in the disk a neuron fires."""
    reach = math.acos(min(1.0, max(-1.0, bias)))
    return ring_path(_arc(angle - reach, angle + reach)) if reach else EMPTY


def block_paths(network: Network) -> list[Path]:
    """Where in the disk each block fires, in the order of `network.blocks`."""
    _, angles, biases = half_planes(network)
    return list(map(block_path, angles, biases))


def block_path(angles: Floats, biases: Floats) -> Path:
    """Where in the disk some neurons all fire: a square around it, cut along each one's line."""
    corners = [np.array(corner) for corner in ((-2, -2), (2, -2), (2, 2), (-2, 2))]
    for angle, bias in dict.fromkeys(zip(angles, biases, strict=True)):
        normal = polar(1.0, angle)
        kept = []
        for tail, head in pairwise(corners + corners[:1]):
            tail_height, head_height = tail @ normal - bias, head @ normal - bias
            if tail_height >= 0:
                kept.append(tail)
            if (tail_height >= 0) != (head_height >= 0):
                kept.append(tail + (head - tail) * (tail_height / (tail_height - head_height)))
        corners = kept
    return _clipped_ring(np.array(corners)) if corners else EMPTY


def wedge_lines(problem: Problem) -> Path:
    """The rays and chords between the faces."""
    corners = polar(1.0, np.arange(problem.n + 1) * problem.theta)
    points = np.stack([0 * corners[1:], corners[:-1], corners[1:]], axis=1).reshape(-1, 2)
    return Path(points, np.tile([Path.MOVETO, Path.LINETO, Path.LINETO], problem.n))


def wedge_numbers(problem: Problem, most: int = 24) -> list[tuple[int, Floats]]:
    """Wedges to number, evenly spaced, each with the unit vector of its bisector."""
    least = math.ceil(problem.n / most)
    step = next((k for k in range(least, 2 * least + 1) if problem.n % k == 0), least)
    return [(k, polar(1.0, problem.bisector(k))) for k in range(1, problem.n + 2 - step, step)]


def placed(path: Path, x: float, y: float, size: float) -> Path:
    """A path of the unit disk, moved to a disk of radius `size` at (x, y)."""
    return Affine2D().scale(size).translate(x, y).transform_path(path) if len(path) else path


def draw(ax: Axes, path: Path, **style: Any) -> PathPatch:
    """Add a path, by default with neither fill nor edge."""
    defaults = {"facecolor": "none", "edgecolor": "none", "linewidth": 0.8, "joinstyle": "round"}
    patch = PathPatch(path, **(defaults | style))
    ax.add_artist(patch)
    patch.set_in_layout(False)
    return patch
