"""Samples: dense random points, sent through the network."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.checks import seed_or_draw, whole
from geonas.base.intervals import CONFIDENCE, proportion_interval
from geonas.base.workers import Progress
from geonas.network.classifier import Network, check_measurable
from geonas.problem.disk import TAU, Problem, Score

_DEFAULT_COUNT = 100_000
_CHUNK = 2**17  # points drawn at a time
_POINTS_IN_A_TILE = 10  # the first only sorts the tile into a group, so a tenth goes to that
_MOST_RINGS = 1000

_Predict: TypeAlias = Callable[[Floats, int], Ints]  # of points, and how many came before them


class _Strata(NamedTuple):
    """Parts of the disk that each get the same number of points: faces, or tiles on shapes.

    Attributes:
        shares: each one's share of the disk.
        sizes: 0 or 1 for each. Those with the same number have the same share.
        draw: gives a uniformly random point in each of some strata, and its true class.
    """

    shares: Floats
    sizes: Ints
    draw: Callable[[Ints, np.random.Generator], tuple[Floats, Ints]]


class _Group(NamedTuple):
    """Strata of one size whose points are counted together."""

    share: float
    right: int
    points: int


@dataclass(frozen=True)
class Samples:
    """A sampled accuracy with its 95% confidence interval.

    Attributes:
        accuracy: the estimate.
        low: the interval's lower end.
        high: its upper end.
        count: the points that were drawn.
        seed: the seed that was given or drawn.
        stratified: whether they were drawn face by face, or on shapes tile by tile.
        score: the faces in which most points were right. Uniform sampling and shapes give None.
    """

    accuracy: float
    low: float
    high: float
    count: int
    seed: int
    stratified: bool
    score: Score | None
    _groups: tuple[_Group, ...] = field(repr=False)

    def interval(self, confidence: float) -> tuple[float, float]:
        """An interval at another level.

        Args:
            confidence: the least probability with which it holds the true accuracy.

        Returns:
            Its lower and upper end.
        """
        return _interval(self._groups, self.accuracy, confidence)


def measure_samples(
    network: Network,
    count: int | None = None,
    *,
    stratified: bool = True,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Samples:
    """Estimate the accuracy from random points, sent through the network.

    Args:
        network: on any problem.
        count: how many points; by default 100,000, or two in each face if that is more.
        stratified: whether every face gets the same number of points, at least two, weighted by its
            area, so that the thinnest segment is seen. Shapes get tiles of equal area in place of
            faces. `count` is then rounded up to fit.
        seed: for the points. Without one, a seed is drawn.
        progress: called with the points done and the points in all.

    Returns:
        The estimate with its interval.
    """
    problem = check_measurable(network)
    asked = check_count(count)
    count = sample_count(problem, asked, stratified)
    seed = seed_or_draw(seed)
    rng = np.random.default_rng(seed)

    def predict(points: Floats, start: int) -> Ints:
        onward = None if progress is None else lambda done, _: progress(start + done, count)
        return network.predict(points, progress=onward).numpy(force=True)

    score = None
    if stratified:
        strata = _faces(problem) if problem.has_faces else _tiles(problem, _rings(asked))
        each = count // len(strata.shares)
        first, hits = _sample_strata(strata, predict, each, rng)
        accuracy = max(0.0, 1 - float(strata.shares @ (1 - hits / each)))
        groups = _groups(strata, first, hits, each)
        if problem.has_faces:
            score = problem.score_of(2 * hits > each)
    else:
        right = _sample_disk(problem, predict, count, rng)
        accuracy = right / count
        groups = (_Group(1.0, right, count),)
    low, high = _interval(groups, accuracy, CONFIDENCE)
    return Samples(accuracy, low, high, count, seed, stratified, score, groups)


def check_count(count: int | None) -> int | None:
    """A number of samples within the limit, or None for the default."""
    return None if count is None else limits.SAMPLES.check(whole("samples", count, 1))


def sample_count(problem: Problem, count: int | None, stratified: bool) -> int:
    """How many points are drawn when so many are asked for."""
    if problem.has_faces:
        strata = 2 * problem.n
        count = count or max(_DEFAULT_COUNT, 2 * strata)
    else:
        strata = _rings(count) ** 2
        count = count or _DEFAULT_COUNT
    return strata * max(2, math.ceil(count / strata)) if stratified else count


def _rings(count: int | None) -> int:
    """The rings of tiles, and the tiles in each ring, when so many points are asked for."""
    return min(max(1, math.isqrt((count or _DEFAULT_COUNT) // _POINTS_IN_A_TILE)), _MOST_RINGS)


def _tiles(problem: Problem, rings: int) -> _Strata:
    def draw(tiles: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        ring, sector = np.divmod(tiles, rings)
        radius = np.sqrt((ring + rng.random(len(tiles))) / rings)
        angle = (sector + rng.random(len(tiles))) * TAU / rings
        points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
        return points, problem.labels_at(points)

    return _Strata(np.full(rings**2, 1 / rings**2), np.zeros(rings**2, dtype=np.int64), draw)


def _faces(problem: Problem) -> _Strata:
    def draw(faces: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        return points_in_faces(problem, faces, rng), problem.face_labels[faces]

    shares = np.repeat([problem.triangle_area, problem.segment_area], problem.n) / math.pi
    return _Strata(shares, np.repeat([0, 1], problem.n), draw)


def points_in_faces(problem: Problem, faces: Ints, rng: np.random.Generator) -> Floats:
    """A uniformly random point in each of the given faces."""
    chord = problem.chord_distance
    half_width = math.sin(problem.theta / 2)
    # First in the wedge's own frame: along its bisector, and across it.
    depth = np.sqrt(rng.random(len(faces)))
    along = depth * chord
    across = depth * half_width * rng.uniform(-1, 1, len(faces))
    pending = np.flatnonzero(faces >= problem.n)
    while len(pending):  # a segment fills two thirds of its bounding box
        x = along[pending] = rng.uniform(chord, 1, len(pending))
        y = across[pending] = rng.uniform(-half_width, half_width, len(pending))
        pending = pending[x * x + y * y > 1]
    angle = (faces % problem.n + 0.5) * problem.theta
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([along * cos - across * sin, along * sin + across * cos], axis=1)


def _sample_strata(
    strata: _Strata, predict: _Predict, each: int, rng: np.random.Generator
) -> tuple[Bools, Ints]:
    """Whether each stratum's first point was right, and how many of its `each` points were."""
    total = len(strata.shares)
    first = np.zeros(total, dtype=bool)
    hits = np.zeros(total, dtype=np.int64)
    for start in range(0, total * each, _CHUNK):
        index = np.arange(start, min(start + _CHUNK, total * each))
        stratum = index % total
        points, labels = strata.draw(stratum, rng)
        right = predict(points, start) == labels
        hits += np.bincount(stratum[right], minlength=total)
        first[stratum[right & (index < total)]] = True
    return first, hits


def _sample_disk(problem: Problem, predict: _Predict, count: int, rng: np.random.Generator) -> int:
    right = 0
    for start in range(0, count, _CHUNK):
        size = min(_CHUNK, count - start)
        radius = np.sqrt(rng.random(size))
        angle = rng.uniform(0, TAU, size)
        points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
        predicted = predict(points, start)
        right += int(np.count_nonzero(predicted == problem.labels_at(points)))
    return right


def _groups(strata: _Strata, first: Bools, hits: Ints, each: int) -> tuple[_Group, ...]:
    """Pool the strata into up to four groups.

    A stratum joins a group by its size and by its first point, which is then left out, so the
    grouping is independent of the points that count. Most groups are nearly all right or all
    wrong, which keeps the interval narrow without ever taking a variance of 0 on trust.
    """
    group = 2 * strata.sizes + first
    members = np.bincount(group).tolist()
    shares = np.bincount(group, strata.shares).tolist()
    rights = np.bincount(group, hits - first).tolist()
    return tuple(
        _Group(share, int(right), count * (each - 1))
        for share, right, count in zip(shares, rights, members, strict=True)
        if count
    )


def _interval(
    groups: tuple[_Group, ...], estimate: float, confidence: float
) -> tuple[float, float]:
    """Sum the groups' exact binomial intervals, which share the risk equally.

    Unequal chances within a group only thin the tails of its count (Hoeffding, 1956).
    """
    low = high = 0.0
    for share, right, points in groups:
        least, most = proportion_interval(right, points, (1 - confidence) / len(groups))
        low += share * least
        high += share * most
    return min(low, estimate), min(max(high, estimate), 1.0)
