"""Samples: dense random points, sent through the network."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.checks import seed_or_draw, whole
from geonas.base.intervals import CONFIDENCE, proportion_interval
from geonas.base.workers import Progress
from geonas.network.classifier import Network, check_measurable
from geonas.problem.disk import TAU, Problem, Score

_CHUNK = 2**17  # points drawn at a time

_Predict: TypeAlias = Callable[[Floats, int], Ints]  # of points, and how many came before them


@dataclass(frozen=True)
class Samples:
    """A sampled accuracy with its 95% confidence interval.

    Attributes:
        accuracy: the estimate.
        low: the interval's lower end.
        high: its upper end.
        count: the points that were drawn.
        seed: the seed that was given or drawn.
        stratified: whether they were drawn face by face.
        score: the faces in which most points were right. Uniform sampling gives None.
    """

    accuracy: float
    low: float
    high: float
    count: int
    seed: int
    stratified: bool
    score: Score | None
    _groups: tuple[tuple[float, int, int], ...] = field(repr=False)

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
            area, so that the thinnest segment is seen. `count` is then rounded up to fit.
        seed: for the points. Without one, a seed is drawn.
        progress: called with the points done and the points in all.

    Returns:
        The estimate with its interval.
    """
    problem = check_measurable(network)
    count = sample_count(problem, check_count(count), stratified)
    seed = seed_or_draw(seed)
    rng = np.random.default_rng(seed)

    def predict(points: Floats, start: int) -> Ints:
        onward = None if progress is None else lambda done, _: progress(start + done, count)
        return network.predict(points, progress=onward).numpy(force=True)

    if stratified:
        per_face = count // (2 * problem.n)
        first, hits = _sample_faces(problem, predict, per_face, rng)
        shares = np.repeat([problem.triangle_area, problem.segment_area], problem.n) / math.pi
        accuracy = max(0.0, 1 - float(shares @ (1 - hits / per_face)))
        score = problem.score_of(2 * hits > per_face)
        groups = _groups(shares, first, hits, per_face)
    else:
        right = _sample_disk(problem, predict, count, rng)
        accuracy, score, groups = right / count, None, ((1.0, right, count),)
    low, high = _interval(groups, accuracy, CONFIDENCE)
    return Samples(accuracy, low, high, count, seed, stratified, score, groups)


def check_count(count: int | None) -> int | None:
    """A number of samples within the limit, or None for the default."""
    return None if count is None else limits.SAMPLES.check(whole("samples", count, 1))


def sample_count(problem: Problem, count: int | None, stratified: bool) -> int:
    """How many points are drawn when so many are asked for."""
    count, faces = count or max(100_000, 4 * problem.n), 2 * problem.n
    return faces * max(2, math.ceil(count / faces)) if stratified else count


def points_in_faces(problem: Problem, faces: Ints, rng: np.random.Generator) -> Floats:
    """A uniformly random point in each of the given faces."""
    chord, half_width = problem.chord_distance, math.sin(problem.theta / 2)
    # First in the wedge's own frame: along its bisector, and across it.
    depth = np.sqrt(rng.random(len(faces)))
    along, across = depth * chord, depth * half_width * rng.uniform(-1, 1, len(faces))
    pending = np.flatnonzero(faces >= problem.n)
    while len(pending):  # a segment fills two thirds of its bounding box
        x = along[pending] = rng.uniform(chord, 1, len(pending))
        y = across[pending] = rng.uniform(-half_width, half_width, len(pending))
        pending = pending[x * x + y * y > 1]
    angle = (faces % problem.n + 0.5) * problem.theta
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([along * cos - across * sin, along * sin + across * cos], axis=1)


def _sample_faces(
    problem: Problem, predict: _Predict, per_face: int, rng: np.random.Generator
) -> tuple[Bools, Ints]:
    """Whether each face's first point was right, and how many of its points were."""
    total = 2 * problem.n
    first, hits = np.zeros(total, dtype=bool), np.zeros(total, dtype=np.int64)
    for start in range(0, total * per_face, _CHUNK):
        index = np.arange(start, min(start + _CHUNK, total * per_face))
        faces = index % total
        predicted = predict(points_in_faces(problem, faces, rng), start)
        right = predicted == problem.face_labels[faces]
        hits += np.bincount(faces[right], minlength=total)
        first[faces[right & (index < total)]] = True
    return first, hits


def _sample_disk(problem: Problem, predict: _Predict, count: int, rng: np.random.Generator) -> int:
    right = 0
    for start in range(0, count, _CHUNK):
        size = min(_CHUNK, count - start)
        radius, angle = np.sqrt(rng.random(size)), rng.uniform(0, TAU, size)
        points = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
        predicted = predict(points, start)
        right += int(np.count_nonzero(predicted == problem.labels_at(points)))
    return right


def _groups(
    shares: Floats, first: Bools, hits: Ints, per_face: int
) -> tuple[tuple[float, int, int], ...]:
    """Pool the faces into up to four groups: (share of the disk, right points, points).

    A face joins a group by its shape and by its first point, which is then left out, so the
    grouping is independent of the points that count. Most groups are nearly all right or all
    wrong, which keeps the interval narrow without ever taking a variance of 0 on trust.
    """
    group = 2 * (np.arange(len(shares)) >= len(shares) // 2) + first
    faces, area, right = (np.bincount(group, w, 4).tolist() for w in (None, shares, hits - first))
    return tuple((area[g], int(right[g]), faces[g] * (per_face - 1)) for g in range(4) if faces[g])


def _interval(
    groups: tuple[tuple[float, int, int], ...], estimate: float, confidence: float
) -> tuple[float, float]:
    """Sum the groups' exact binomial intervals, which share the risk equally.

    Unequal chances within a group only thin the tails of its count (Hoeffding, 1956).
    """
    low = high = 0.0
    for share, right, points in groups:
        least, most = proportion_interval(right, points, (1 - confidence) / len(groups))
        low, high = low + share * least, high + share * most
    return min(low, estimate), min(max(high, estimate), 1.0)
