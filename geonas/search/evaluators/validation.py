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
from geonas.search.scores import Areas, areas_of
from geonas.streams.rng import binomial

RESAMPLES = ("never", "generation", "evaluation")
"""How long a set lasts: a run, a generation or one evaluation."""

_SET, _PENDING, _RIGHT, _GENERATION, _PERFECT_AT, _PERFECT_SCORE = range(6)  # places in `status`


class Sampling(NamedTuple):
    """A validation set's settings."""

    points: int
    resample: str

    @property
    def rescores(self) -> bool:
        """Whether each generation has new points, on which the parents are scored again."""
        return self.resample != "never"

    @property
    def private(self) -> bool:
        """Whether each evaluation has points of its own."""
        return self.resample == "evaluation"


@compilable
class ExactAreas(NamedTuple):
    """No validation set: the search sees the true score."""

    rescores: bool = False

    def restart(self, word: int) -> None:
        pass

    def turn(self, generation: int) -> None:
        pass

    def flip(self, face: int, change: int) -> None:
        pass

    def observe(self, truth: int) -> int:
        return truth

    def first_perfect(self) -> tuple[int, int]:
        return -1, 0


@compilable
class ValidationSet(NamedTuple):
    """The number of points that the scorer's architecture gets right."""

    state: Vector
    points: int
    rescores: bool
    private: bool
    areas: Areas
    status: Vector
    undrawn: Vector  # [wrong or right, 3]: the points, triangles and segments not yet matched
    stamps: Vector  # the set for which each face's count was drawn
    counts: Vector

    def restart(self, word: int) -> None:
        """Begin a run whose noise starts at `word`."""
        self.state[0] = word
        self.status[_PENDING], self.status[_GENERATION] = 1, 0
        self.status[_PERFECT_AT], self.status[_PERFECT_SCORE] = -1, 0

    def turn(self, generation: int) -> None:
        """Begin a generation."""
        self.status[_GENERATION] = generation
        self.status[_PENDING] |= self.rescores

    def flip(self, face: int, change: int) -> None:
        """A face has become right (`change` above 0) or wrong (below 0), or neither."""
        if change == 0 or self.status[_PENDING]:
            return
        if self.stamps[face] != self.status[_SET]:
            side, triangle = self.undrawn[int(change < 0)], face < self.areas.n
            area = self.areas.triangle if triangle else self.areas.segment
            share = area / (side[1] * self.areas.triangle + side[2] * self.areas.segment)
            self.counts[face] = binomial(self.state, side[0], min(1.0, share))
            self.stamps[face] = self.status[_SET]
            side[0] -= self.counts[face]
            side[1 if triangle else 2] -= 1
        self.status[_RIGHT] += self.counts[face] if change > 0 else -self.counts[face]

    def observe(self, truth: int) -> int:
        """The right points of the architecture now held, whose true score is `truth`."""
        status, n = self.status, self.areas.n
        if status[_PENDING]:
            wrong, right = self.undrawn[0], self.undrawn[1]
            wrong[0] = binomial(self.state, self.points, min(1.0, self.areas.missing(truth)))
            right[0], right[1], right[2] = self.points - wrong[0], truth // (n + 1), truth % (n + 1)
            wrong[1], wrong[2] = n - right[1], n - right[2]
            status[_RIGHT], status[_PENDING] = right[0], int(self.private)
            status[_SET] += 1
        if status[_RIGHT] == self.points and status[_PERFECT_AT] < 0:
            status[_PERFECT_AT], status[_PERFECT_SCORE] = status[_GENERATION], truth
        return int(status[_RIGHT])

    def first_perfect(self) -> tuple[int, int]:
        """The generation in which every point was first right, or −1, and the true score then."""
        return self.status[_PERFECT_AT], self.status[_PERFECT_SCORE]


@compilable
class Share(NamedTuple):
    """The gauge of a number of right points."""

    points: int

    def accuracy(self, right: int) -> float:
        return right / self.points


def points_for(problem: Problem, sampling: Sampling | None) -> ExactAreas | ValidationSet:
    """The record through which a scorer's search sees its scores."""
    if sampling is None:
        return ExactAreas()
    vectors = (zeros(6), zeros(2, 3), zeros(2 * problem.n), zeros(2 * problem.n))
    modes = (sampling.points, sampling.rescores, sampling.private)
    return ValidationSet(np.zeros(1, np.uint64), *modes, areas_of(problem), *vectors)
