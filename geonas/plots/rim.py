"""The magnified rim: a map of the disk onto itself that makes every segment a visible band.

Each point moves along its own ray. A wedge's triangle is drawn as the part of the wedge within the
radius `INNER`, and its segment as the part beyond. Within each, distances along a ray keep their
ratios, so blocks at any angle can be drawn. A wedge's corner opens into the side of the band.
"""

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike

from geonas.base.arrays import Floats
from geonas.measure.subdivision import ragged_range
from geonas.plots.paths import joined, polar, wedge_lines
from geonas.problem.disk import TAU, Problem
from geonas.problem.mcc import need_faces

INNER = 0.8
"""The radius at which every chord is drawn."""

_INSET = 1e-3  # of an edge's length: how far from a corner an edge is judged


def check_rim(problem: Problem, rim: bool) -> None:
    """Refuse to magnify the rim of a problem that has no segments."""
    if rim:
        need_faces(problem, "the magnified rim", "Leave out --rim")


def _chord(problem: Problem, angle: Floats) -> Floats:
    """How far a ray runs until it meets its wedge's chord."""
    off_middle = angle % problem.theta - problem.theta / 2
    return np.minimum(problem.chord_distance / np.cos(off_middle), 1.0)


def magnified_radius(problem: Problem, radius: Floats, angle: Floats) -> Floats:
    """The radius at which a point of the disk is drawn. Its angle stays."""
    chord = _chord(problem, angle)
    depth = np.maximum(1 - chord, 1e-14)  # on a wedge's edge, rounding must not make a segment
    beyond = np.clip((radius - chord) / depth, 0, 1) * (depth > 1e-14)
    return np.asarray(INNER * np.minimum(radius / chord, 1) + (1 - INNER) * beyond)


def magnify(problem: Problem, points: ArrayLike) -> Floats:
    """Where points of the disk are drawn: [..., 2] → [..., 2].

    >>> from geonas import Mcc
    >>> problem = Mcc(24, 10)
    >>> on_chord = problem.chord_distance * np.exp(1j * problem.bisector(1))
    >>> print(np.hypot(*magnify(problem, (on_chord.real, on_chord.imag))).round(9))
    0.8
    """
    x, y = np.moveaxis(np.asarray(points, dtype=np.float64), -1, 0)
    angle = np.arctan2(y, x)
    return polar(magnified_radius(problem, np.hypot(x, y), angle), angle)


def magnify_path(problem: Problem, path: Path, spacing: float = TAU / 1440) -> Path:
    """A path of `plots.paths` as it is drawn, with vertices at most the angle `spacing` apart.

    Its curves must be arcs of the rim.
    """
    if not len(path):
        return path
    z = np.asarray(path.vertices) @ (1, 1j)
    codes = np.asarray(path.codes)
    curve = codes == Path.CURVE3
    kept = ~(curve & (curve.cumsum() % 2 == 1))  # an arc's control point goes
    z, codes = z[kept], codes[kept]
    last = np.flatnonzero(codes[1:] != Path.MOVETO) + 1
    last = last[z[last - 1] != z[last]]
    start = z[last - 1]
    stop = z[last]
    on_rim = codes[last] == Path.CURVE3
    turn = np.angle(stop * start.conj()) * (np.abs(start * stop) > 1e-20)
    radial = np.abs(turn) < 1e-9 * problem.theta
    steps = np.ceil(np.abs(turn) / spacing).astype(np.int64).clip(np.where(on_rim | radial, 1, 4))
    edge, step = ragged_range(0 * steps, steps + 1)
    share = step / steps[edge]
    start = start[edge]
    stop = stop[edge]

    # The map is not continuous in a corner, so an edge's ends take their radius from just inside.
    along = start + (stop - start) * share
    inside = start + (stop - start) * share.clip(_INSET, 1 - _INSET)
    judged = np.where(radial[edge], along, inside)
    radius = magnified_radius(problem, np.abs(judged), np.angle(judged))
    points = polar(np.where(on_rim[edge], 1.0, radius), np.angle(along))

    part = (codes == Path.MOVETO).cumsum()
    closed = np.isin(part[last], part[codes == Path.CLOSEPOLY])[edge]
    first = np.diff(part[last][edge], prepend=0) > 0
    new_codes = np.where(first, Path.MOVETO, Path.LINETO)
    ends = np.flatnonzero(np.roll(first, -1) & closed) + 1
    points = np.insert(points, ends, points[first & closed], axis=0)
    return Path(points, np.insert(new_codes, ends, Path.CLOSEPOLY))


def face_lines(problem: Problem, rim: bool) -> Path:
    """The borders between the faces, to scale or with the rim magnified."""
    if not rim:
        return wedge_lines(problem)
    rays = polar(np.array([0.0, 1.0]), np.arange(problem.n)[:, None] * problem.theta)
    codes = np.tile([Path.MOVETO, Path.LINETO], problem.n)
    return joined([Path(rays.reshape(-1, 2), codes), Path.circle(radius=INNER)])


def scale_note(problem: Problem) -> str:
    """What a picture with a magnified rim must say."""
    factor = float(f"{(1 - INNER) / (1 - problem.chord_distance):.2g}")
    return f"Not to scale: segments {factor:,.10g} times as deep"
