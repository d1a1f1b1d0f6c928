"""Fitnesses, the scores that a search compares in their place, and the way back.

A *fitness* is an exact `Score`, or an accuracy where blocks may split faces. A kernel holds a
number in its place, which is called its *score*: the pair packed into one integer, or the accuracy.
A *scale* says what scores mean.
"""

import math
from bisect import bisect_left
from typing import Any, NamedTuple, TypeAlias

from geonas.compiling.kernels import compilable
from geonas.problem.disk import Problem, Score

Fitness: TypeAlias = Score | float
"""An exact pair, or an accuracy. Higher is better."""

TIE = 1e-13
"""The change of accuracy up to which two networks with free weights tie.

Cutting a polygon along a line may misplace about 1e-15 of the disk, and an evaluation makes some
tens of cuts.
"""

TOLERANCE = 1e-11
"""How far a reported accuracy may lie from that of the network's polygons: a hundred ties."""


def pack(problem: Problem, score: tuple[int, int]) -> int:
    """A score as triangles · (n + 1) + segments, which orders as the pair does."""
    triangles, segments = score
    return triangles * (problem.n + 1) + segments


def accuracy_of(problem: Problem, fitness: Fitness) -> float:
    """A fitness as a share of the disk."""
    return problem.accuracy(fitness) if isinstance(fitness, Score) else fitness


def exact_pair(fitness: Fitness) -> Score | None:
    """A fitness as the `score` of a result: None unless it is an exact pair."""
    return fitness if isinstance(fitness, Score) else None


@compilable
class PackedScale(NamedTuple):
    """The scale of packed scores. Its methods are those of every scale.

    Attributes:
        n: the number of wedges.
        triangle: the area of one triangle.
        segment: the area of one segment.
    """

    n: int
    triangle: float
    segment: float

    @property
    def dtype(self) -> Any:
        """The type of a score."""
        return int

    def accuracy(self, score: int) -> float:
        """The share of the disk that is right: the very float that `Problem.accuracy` gives."""
        return max(0.0, 1 - self.missing(score))

    def missing(self, score: int) -> float:
        """The share of the disk that is wrong."""
        wrong_triangles = self.n - score // (self.n + 1)
        wrong_segments = self.n - score % (self.n + 1)
        return (wrong_triangles * self.triangle + wrong_segments * self.segment) / math.pi

    def fitness(self, score: int) -> Score:
        """The fitness behind a score."""
        return Score(*divmod(int(score), self.n + 1))

    def score(self, fitness: Score) -> int:
        """The score of a fitness."""
        return fitness.triangles * (self.n + 1) + fitness.segments

    def goal(self, target: float | None) -> int:
        """What `meets` takes for a target accuracy, or for a perfect network if that is None."""
        perfect = self.n * (self.n + 2)
        return perfect if target is None else bisect_left(range(perfect), target, key=self.accuracy)

    def meets(self, score: int, goal: int) -> bool:
        """Whether a score ends a search with this goal."""
        return score >= goal

    def has_all_triangles(self, score: int) -> bool:
        """Whether a score shows every triangle to be right, which ends the paper's first phase."""
        return score >= self.n * (self.n + 1)

    def is_news(self, score: int, recorded: int) -> bool:
        """Whether a score deserves an entry in a history that ends with another."""
        return score > recorded

    def unless_tied(self, score: int, other: int) -> int:
        """A score, or in its place another that differs from it only by rounding."""
        return score

    def reported(self, score: int) -> int:
        """A score without the rounding that could put it beyond the worst or the best."""
        return score


def packed_scale(problem: Problem) -> PackedScale:
    """The scale of a problem's packed scores."""
    return PackedScale(problem.n, problem.triangle_area, problem.segment_area)


@compilable
class FloatScale(NamedTuple):
    """The scale of scores that are accuracies.

    Attributes:
        may_fall: whether the best individual can be less accurate than an earlier one, as it can
            where blocks have a cost.
    """

    may_fall: bool = False

    @property
    def dtype(self) -> Any:
        return float

    def accuracy(self, score: float) -> float:
        return score

    def fitness(self, score: float) -> float:
        return float(score)

    def goal(self, target: float | None) -> float:
        return 1.0 if target is None else target

    def meets(self, score: float, goal: float) -> bool:
        return score >= goal

    def has_all_triangles(self, score: float) -> bool:
        return False

    def is_news(self, score: float, recorded: float) -> bool:
        return score >= recorded + TIE or (self.may_fall and score < recorded)

    def unless_tied(self, score: float, other: float) -> float:
        return other if abs(score - other) <= TIE else score

    def reported(self, score: float) -> float:
        return self.unless_tied(min(max(score, 0.0), 1.0), 1.0)


class FitnessScale(NamedTuple):
    """The scale of a search that asks Python for fitnesses, which are then its scores too."""

    problem: Problem

    @property
    def dtype(self) -> Any:
        return object

    def accuracy(self, score: Fitness) -> float:
        return accuracy_of(self.problem, score)

    def fitness(self, score: Fitness) -> Fitness:
        return score

    def score(self, fitness: Fitness) -> Fitness:
        return fitness

    def reported(self, score: Fitness) -> Fitness:
        return score

    def goal(self, target: float | None) -> float | None:
        return target

    def meets(self, score: Fitness, goal: float | None) -> bool:
        if goal is None and isinstance(score, Score):
            return score >= self.problem.optimum
        return self.accuracy(score) >= (goal or 1)

    def has_all_triangles(self, score: Fitness) -> bool:
        return isinstance(score, Score) and score.triangles == self.problem.n

    def is_news(self, score: Any, recorded: Any) -> bool:
        return bool(score > recorded)
