"""Fitnesses, the raw scores that compiled loops compare in their place, and the way back.

A fitness is an exact `Score`, or an accuracy where blocks may split faces. A compiled loop holds a
`Score` packed into one integer, and an accuracy as a float. A *scale* says what raw scores mean.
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


def unpack(problem: Problem, packed: int) -> Score:
    """The pair behind a packed score."""
    return Score._make(divmod(packed, problem.n + 1))


def accuracy_of(problem: Problem, fitness: Fitness) -> float:
    """A fitness as a share of the disk."""
    return problem.accuracy(fitness) if isinstance(fitness, Score) else fitness


def is_optimum(problem: Problem, fitness: Fitness) -> bool:
    """Whether a fitness is that of a perfect classifier."""
    return fitness >= problem.optimum if isinstance(fitness, Score) else fitness >= 1


@compilable
class PackedScale(NamedTuple):
    """The scale of packed scores.

    Attributes:
        n: the number of wedges.
        triangle: the area of one triangle.
        segment: the area of one segment.
    """

    n: int
    triangle: float
    segment: float

    def missing(self, packed: int) -> float:
        """The share of the disk that is wrong."""
        wrong_triangles = self.n - packed // (self.n + 1)
        wrong_segments = self.n - packed % (self.n + 1)
        return (wrong_triangles * self.triangle + wrong_segments * self.segment) / math.pi

    def accuracy(self, packed: int) -> float:
        """The share of the disk that is right: the very float that `Problem.accuracy` gives."""
        return max(0.0, 1 - self.missing(packed))

    def next_above(self, packed: int) -> int:
        """The least score that is an improvement."""
        return packed + 1

    def fitness(self, packed: int) -> Score:
        """The pair behind a score."""
        return Score(*divmod(int(packed), self.n + 1))

    def raw(self, fitness: Any) -> int:
        """The score of a pair."""
        return int(fitness.triangles * (self.n + 1) + fitness.segments)

    def all_triangles(self) -> int:
        """The least score with every triangle right, which ends the paper's first phase."""
        return self.n * (self.n + 1)

    def perfect(self) -> int:
        """The score with every face right."""
        return self.all_triangles() + self.n

    def least_with(self, accuracy: float) -> int:
        """The least score that has at least this accuracy."""
        return bisect_left(range(self.perfect()), accuracy, key=self.accuracy)


def packed_scale(problem: Problem) -> PackedScale:
    """The scale of a problem's packed scores."""
    return PackedScale(problem.n, problem.triangle_area, problem.segment_area)


@compilable
class FloatScale(NamedTuple):
    """The scale of scores that are accuracies, with the methods of `PackedScale`."""

    def accuracy(self, score: float) -> float:
        return score

    def next_above(self, score: float) -> float:
        return score + TIE

    def fitness(self, score: float) -> float:
        return float(score)

    def raw(self, fitness: Any) -> float:
        return float(fitness)

    def all_triangles(self) -> float:
        """An accuracy does not tell the triangles from the segments, so no score shows that."""
        return math.inf

    def perfect(self) -> float:
        return 1.0

    def least_with(self, accuracy: float) -> float:
        return accuracy


Scale: TypeAlias = PackedScale | FloatScale


class FitnessScale(NamedTuple):
    """The scale of the plain loop, which compares fitnesses themselves."""

    problem: Problem

    def accuracy(self, fitness: Fitness) -> float:
        """A fitness as a share of the disk."""
        return accuracy_of(self.problem, fitness)
