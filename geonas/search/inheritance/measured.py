"""A scorer for the plain loop that measures each network afresh, under any inheriting placement."""

from collections.abc import Callable, Sequence
from typing import Any

from geonas.compiling.kernels import Vector
from geonas.placements.base import WeightedBlock
from geonas.problem.disk import Problem, Score
from geonas.search.scores import Fitness, pack


class MeasuringScorer:
    """A `BlockScorer` that only lists the blocks, and hands them all over for each score.

    Args:
        problem: what is searched.
        measure: the fitness of the network that has some blocks, which come sorted.
        tie: the greatest difference between two scores that counts as none.
    """

    is_incremental = False

    def __init__(
        self,
        problem: Problem,
        measure: Callable[[Sequence[WeightedBlock]], Fitness],
        tie: float = 0,
    ) -> None:
        self._problem = problem
        self._measure = measure
        self.tie = tie
        self._blocks: dict[int, WeightedBlock] = {}

    def clear(self) -> None:
        self._blocks.clear()

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self._blocks[slot] = WeightedBlock(cell, kind, tuple(weights))

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        del self._blocks[slot]

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self.add(slot, cell, kind, new, scored)

    def assume(self, score: Any) -> None:
        pass

    def score(self) -> float:
        fitness = self._measure(sorted(self._blocks.values()))
        return pack(self._problem, fitness) if isinstance(fitness, Score) else fitness
