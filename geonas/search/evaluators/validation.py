"""Scoring on N uniform points without drawing them: only their number in each face matters.

With blocks on bisectors a face is wholly right or wholly wrong. The first architecture to meet a
set splits its points into right and wrong ones, by one binomial. A face gets its own number only
when its verdict first changes, drawn from the points on its side that no face has yet. That is the
multinomial exactly, at a cost that grows with neither N nor n.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, subroutine, zeros
from geonas.problem.disk import Problem
from geonas.search.scores import PackedScale, packed_scale
from geonas.streams.rng import binomial

RESAMPLES = ("never", "generation", "evaluation")
"""When the points are drawn anew: a set lasts for a run, for a generation or for one evaluation."""

# The rows and the columns of `ValidationSet.unassigned`.
_WRONG, _RIGHT = range(2)
_POINTS, _TRIANGLES, _SEGMENTS = range(3)


@compilable
class Sampling(NamedTuple):
    """A validation set's settings.

    Attributes:
        points: N.
        rescores: whether each generation has new points, on which the parents are scored again.
        per_evaluation: whether each evaluation has points of its own.
    """

    points: int
    rescores: bool
    per_evaluation: bool


@compilable
class NoPoints(NamedTuple):
    """What a scorer has in place of a validation set where the search sees exact areas."""

    def restart(self, word: int) -> None:
        pass

    def begin_generation(self) -> None:
        pass

    def flip(self, face: int, change: int) -> None:
        pass

    def observe(self, truth: int) -> int:
        return truth


@compilable
@dataclass
class ValidationSet:
    """The kernel that counts the points which a scorer's architecture gets right.

    Attributes:
        state: that of the noise stream.
        sampling: its settings.
        scale: has the faces' areas.
        unassigned: for the faces that were wrong, and those that were right, when the set was
            drawn: the points, triangles and segments that are not yet matched to each other.
        face_sets: for each face, the number of the set to which its count belongs.
        face_points: each face's count of points.
        set_number: counts the sets that have been drawn.
        needs_new_set: whether the next evaluation gets new points.
        right_points: those of the architecture that the scorer holds.
    """

    state: Vector
    sampling: Sampling
    scale: PackedScale
    unassigned: Vector
    face_sets: Vector
    face_points: Vector
    set_number: int = 0
    needs_new_set: bool = True
    right_points: int = 0

    def restart(self, word: int) -> None:
        """Begin a run whose noise stream starts at `word`."""
        self.state[0] = word
        self.needs_new_set = True

    def begin_generation(self) -> None:
        """Let the set expire, if each generation has its own."""
        self.needs_new_set |= self.sampling.rescores

    def flip(self, face: int, change: int) -> None:
        """Learn that a face has become right (`change` above 0), wrong (below 0) or neither."""
        if change == 0 or self.needs_new_set:
            return
        if self.face_sets[face] != self.set_number:
            self.assign_points(face, _RIGHT if change < 0 else _WRONG)
        points = self.face_points[face]
        self.right_points += points if change > 0 else -points

    @subroutine
    def assign_points(self, face: int, verdict: int) -> None:
        """Draw a face's share of the unassigned points that had its first `verdict`."""
        left, scale = self.unassigned[verdict], self.scale
        is_triangle = face < scale.n
        area = scale.triangle if is_triangle else scale.segment
        share = area / (left[_TRIANGLES] * scale.triangle + left[_SEGMENTS] * scale.segment)
        self.face_points[face] = binomial(self.state, left[_POINTS], min(1.0, share))
        self.face_sets[face] = self.set_number
        left[_POINTS] -= self.face_points[face]
        left[_TRIANGLES if is_triangle else _SEGMENTS] -= 1

    def observe(self, truth: int) -> float:
        """The share of right points of the architecture held, whose packed score is `truth`."""
        if self.needs_new_set:
            self.draw_set(truth)
        return self.right_points / self.sampling.points

    @subroutine
    def draw_set(self, truth: int) -> None:
        """Split N new points between the right and the wrong faces of a packed score."""
        wrong, right = self.unassigned[_WRONG], self.unassigned[_RIGHT]
        n = self.scale.n
        points = self.sampling.points
        wrong[_POINTS] = binomial(self.state, points, min(1.0, self.scale.missing(truth)))
        right[_POINTS] = points - wrong[_POINTS]
        right[_TRIANGLES] = truth // (n + 1)
        right[_SEGMENTS] = truth % (n + 1)
        wrong[_TRIANGLES] = n - right[_TRIANGLES]
        wrong[_SEGMENTS] = n - right[_SEGMENTS]
        self.right_points = right[_POINTS]
        self.needs_new_set = self.sampling.per_evaluation
        self.set_number += 1


def points_for(problem: Problem, sampling: Sampling | None) -> NoPoints | ValidationSet:
    """The `points` of a new scorer."""
    if sampling is None:
        return NoPoints()
    return ValidationSet(
        state=np.zeros(1, np.uint64),
        sampling=sampling,
        scale=packed_scale(problem),
        unassigned=zeros(2, 3),
        face_sets=zeros(2 * problem.n),
        face_points=zeros(2 * problem.n),
    )
