"""Scoring on N uniform points without drawing them: only their number in each face matters.

With blocks on bisectors a face is wholly right or wholly wrong. The first architecture to meet a
set splits its points into right and wrong ones, by one binomial. A face gets its own number only
when its verdict first changes, drawn from the points on its side that no face has yet. That is the
multinomial exactly, at a cost that grows with neither N nor n.
"""

from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.problem.disk import Problem
from geonas.search.scores import PackedScale, packed_scale
from geonas.streams.rng import binomial

RESAMPLES = ("never", "generation", "evaluation")
"""When the points are drawn anew: a set lasts for a run, for a generation or for one evaluation."""

# The places in `ValidationSet.status`.
_SET_NUMBER = 0  # counts the sets that have been drawn
_NEEDS_NEW_SET = 1  # 1 if the next evaluation gets new points
_RIGHT_POINTS = 2  # those of the architecture that the scorer holds

# The rows and the columns of `ValidationSet.unassigned`.
_WRONG, _RIGHT = range(2)
_POINTS, _TRIANGLES, _SEGMENTS = range(3)


class Sampling(NamedTuple):
    """A validation set's settings.

    Attributes:
        points: N.
        resample: one of `RESAMPLES`.
    """

    points: int
    resample: str

    @property
    def rescores(self) -> bool:
        """Whether each generation has new points, on which the parents are scored again."""
        return self.resample != "never"

    @property
    def per_evaluation(self) -> bool:
        """Whether each evaluation has points of its own."""
        return self.resample == "evaluation"


@compilable
class NoPoints(NamedTuple):
    """What a scorer has in place of a validation set where the search sees exact areas."""

    def flip(self, face: int, change: int) -> None:
        pass


@compilable
class ValidationSet(NamedTuple):
    """The kernel that counts the points which a scorer's architecture gets right.

    Attributes:
        state: that of the noise stream.
        points: N.
        rescores: as in `Sampling`.
        per_evaluation: as in `Sampling`.
        scale: has the faces' areas.
        status: see `_SET_NUMBER` and the places after it.
        unassigned: for the faces that were wrong, and those that were right, when the set was
            drawn: the points, triangles and segments that are not yet matched to each other.
        face_sets: for each face, the number of the set to which its count belongs.
        face_points: each face's count of points.
    """

    state: Vector
    points: int
    rescores: bool
    per_evaluation: bool
    scale: PackedScale
    status: Vector
    unassigned: Vector
    face_sets: Vector
    face_points: Vector

    def restart(self, word: int) -> None:
        """Begin a run whose noise stream starts at `word`."""
        self.state[0] = word
        self.status[_NEEDS_NEW_SET] = 1

    def begin_generation(self) -> None:
        """Let the set expire, if each generation has its own."""
        self.status[_NEEDS_NEW_SET] |= self.rescores

    def flip(self, face: int, change: int) -> None:
        """Learn that a face has become right (`change` above 0), wrong (below 0) or neither."""
        if change == 0 or self.status[_NEEDS_NEW_SET]:
            return
        if self.face_sets[face] != self.status[_SET_NUMBER]:
            self.assign_points(face, _RIGHT if change < 0 else _WRONG)
        points = self.face_points[face]
        self.status[_RIGHT_POINTS] += points if change > 0 else -points

    def assign_points(self, face: int, verdict: int) -> None:
        """Draw a face's share of the unassigned points that had its first `verdict`."""
        left, scale = self.unassigned[verdict], self.scale
        is_triangle = face < scale.n
        area = scale.triangle if is_triangle else scale.segment
        share = area / (left[_TRIANGLES] * scale.triangle + left[_SEGMENTS] * scale.segment)
        self.face_points[face] = binomial(self.state, left[_POINTS], min(1.0, share))
        self.face_sets[face] = self.status[_SET_NUMBER]
        left[_POINTS] -= self.face_points[face]
        left[_TRIANGLES if is_triangle else _SEGMENTS] -= 1

    def observe(self, truth: int) -> int:
        """The right points of the architecture now held, whose true packed score is `truth`."""
        if self.status[_NEEDS_NEW_SET]:
            self.draw_set(truth)
        return int(self.status[_RIGHT_POINTS])

    def draw_set(self, truth: int) -> None:
        """Split N new points between the right and the wrong faces of a packed score."""
        wrong, right = self.unassigned[_WRONG], self.unassigned[_RIGHT]
        n = self.scale.n
        wrong[_POINTS] = binomial(self.state, self.points, min(1.0, self.scale.missing(truth)))
        right[_POINTS] = self.points - wrong[_POINTS]
        right[_TRIANGLES] = truth // (n + 1)
        right[_SEGMENTS] = truth % (n + 1)
        wrong[_TRIANGLES] = n - right[_TRIANGLES]
        wrong[_SEGMENTS] = n - right[_SEGMENTS]
        self.status[_RIGHT_POINTS] = right[_POINTS]
        self.status[_NEEDS_NEW_SET] = int(self.per_evaluation)
        self.status[_SET_NUMBER] += 1


@compilable
class PointScale(NamedTuple):
    """The scale of scores that count the right ones among so many points."""

    points: int

    def accuracy(self, right: int) -> float:
        return right / self.points


def points_for(problem: Problem, sampling: Sampling | None) -> NoPoints | ValidationSet:
    """The `points` of a new scorer."""
    if sampling is None:
        return NoPoints()
    return ValidationSet(
        state=np.zeros(1, np.uint64),
        points=sampling.points,
        rescores=sampling.rescores,
        per_evaluation=sampling.per_evaluation,
        scale=packed_scale(problem),
        status=zeros(3),
        unassigned=zeros(2, 3),
        face_sets=zeros(2 * problem.n),
        face_points=zeros(2 * problem.n),
    )
