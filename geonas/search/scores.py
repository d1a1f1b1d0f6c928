"""Scores as single integers, which kernels compare, and the way back to accuracies."""

import math
from typing import NamedTuple, TypeAlias

from geonas.compiling.kernels import compilable
from geonas.problem.disk import Problem, Score

Fitness: TypeAlias = Score | float
"""An exact pair, or an accuracy. Higher is better."""


def pack(problem: Problem, score: tuple[int, int]) -> int:
    """A score as triangles · (n + 1) + segments, which orders as the pair does."""
    return score[0] * (problem.n + 1) + score[1]


def unpack(problem: Problem, packed: int) -> Score:
    """The pair behind a packed score."""
    return Score(*divmod(packed, problem.n + 1))


def accuracy_of(problem: Problem, fitness: Fitness) -> float:
    """A fitness as a share of the disk."""
    return problem.accuracy(fitness) if isinstance(fitness, Score) else fitness


def is_optimum(problem: Problem, fitness: Fitness) -> bool:
    """Whether a fitness is that of a perfect classifier."""
    return fitness >= problem.optimum if isinstance(fitness, Score) else fitness >= 1


@compilable
class Areas(NamedTuple):
    """Gives a packed score the very float that `Problem.accuracy` gives its pair."""

    n: int
    triangle: float
    segment: float

    def missing(self, packed: int) -> float:
        """The share of the disk that is wrong."""
        triangles, segments = self.n - packed // (self.n + 1), self.n - packed % (self.n + 1)
        return (triangles * self.triangle + segments * self.segment) / math.pi

    def accuracy(self, packed: int) -> float:
        """The share of the disk that is right."""
        return max(0.0, 1 - self.missing(packed))


def areas_of(problem: Problem) -> Areas:
    """The gauge of a problem's packed scores."""
    return Areas(problem.n, problem.triangle_area, problem.segment_area)


class PlainGauge(NamedTuple):
    """The same for the plain loop, whose fitnesses are pairs or floats."""

    problem: Problem

    def accuracy(self, fitness: Fitness) -> float:
        """A fitness as a number."""
        return accuracy_of(self.problem, fitness)
