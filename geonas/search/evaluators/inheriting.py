"""Scoring individuals that inherit their weights: making their kernel, and running it on lists."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from geonas.base import limits
from geonas.compiling.kernels import REGISTERED, plain
from geonas.placements.base import InheritingPlacement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.evaluators.base import Evaluator
from geonas.search.evaluators.runs import Candidate, RunEvaluator
from geonas.search.individuals import Individual, OutOfRoom
from geonas.search.inheritance.individuals import (
    InheritingIndividuals,
    carry_over,
    new_individuals,
)
from geonas.search.scores import Fitness, Scale
from geonas.streams.splitmix import Stream

# The first room for the blocks of one type in one cell. Under the placement inherited, runs at the
# paper's sizes end with 1.6 r to 7 r of them on average (figures/oracle.csv). A run that needs
# more room is repeated with twice as much, so these numbers affect only time and memory.
_ROOM_PER_R = 16
_LEAST_ROOM = 64


class InheritanceMaker(NamedTuple):
    """Makes the `Individuals` kernel of one search, with any amount of room.

    Attributes:
        members: μ + λ.
        names_parents: whether μ was given, and so does not follow λ.
        largest_start: the most blocks that an initial individual can have.
        max_blocks: the cap, if there is one. No room for more blocks than that is ever needed.
    """

    problem: Problem
    placement: InheritingPlacement
    evaluator: Evaluator
    train_steps: int
    scale: Scale
    members: int
    names_parents: bool
    largest_start: int
    max_blocks: int | None

    @property
    def compiles(self) -> bool:
        """Whether the evaluator has a compiled scorer for this search."""
        return type(self.evaluator.block_scorer(self.problem, self.placement, 1)) in REGISTERED

    def room(self, growth: int) -> int:
        """The most blocks of one type in one cell, at `growth` times the first room, if it fits."""
        room = self._uncapped_room(growth)
        if self.max_blocks is not None:
            room = min(room, self.max_blocks)
        weights = self.members * self._groups * room * self.placement.weights_per_block
        limits.INHERITED_WEIGHTS.check(weights, self._remedies(room))
        return room

    def _uncapped_room(self, growth: int) -> int:
        return growth * max(_LEAST_ROOM, _ROOM_PER_R * self.problem.r)

    @property
    def _groups(self) -> int:
        return 3 * (self.problem.classes - 1)

    def _remedies(self, room: int) -> str:
        """The largest population, and the largest cap, with which the weights would fit."""
        blocks = limits.INHERITED_WEIGHTS.most // self.placement.weights_per_block
        population = blocks // (self._groups * room) // 2
        cap = blocks // (self._groups * self.members)
        remedies = []
        if population >= 1:
            sizes = "parents and a population" if self.names_parents else "a population"
            remedies.append(f"{sizes} of at most {population:,}")
        if cap >= self.largest_start:
            remedies.append(f"a max_blocks of at most {cap:,}")
        return f"Use {' or '.join(remedies)}" if remedies else ""

    def kernel(self, rows: int, growth: int) -> InheritingIndividuals:
        """A new kernel, on arrays, for so many individuals, with `growth` times the first room."""
        problem, placement = self.problem, self.placement
        room = self.room(growth)
        # A scorer's scratch grows with its slots, and it may run out of that under a cap too.
        slots = self._groups * self._uncapped_room(growth)
        return new_individuals(
            placement,
            problem,
            lambda _: self.evaluator.block_scorer(problem, placement, slots),
            rows=rows,
            room=room,
            train_steps=self.train_steps,
            perfect=self.scale.perfect(),
        )


class InheritingRunEvaluator(RunEvaluator):
    """Completes, trains and scores the plain loop's candidates, by the compiled loop's kernel."""

    has_run_state = True

    def __init__(self, maker: InheritanceMaker, rows: int) -> None:
        self._maker = maker
        self._rows = rows
        self._scale = maker.scale
        self._growth = 1
        (self._individuals,) = plain(maker.kernel(rows, self._growth))

    def restart(self, noise: Stream) -> None:
        self._individuals.restart(noise.state[0])

    def score(self, candidate: Candidate) -> Fitness:
        architecture, row, x, lineage = candidate
        if lineage is None:
            return self._with_room(lambda kernel: kernel.create(row, list(chain(*architecture))))
        raw_lineage = lineage._replace(parent_score=self._scale.raw(lineage.parent_score))
        return self._with_room(lambda kernel: kernel.develop(row, x, raw_lineage))

    def copy(self, source: int, target: int) -> None:
        self._individuals.copy(source, target)

    def individual(self, architecture: Architecture, row: int) -> Individual:
        return Individual(architecture, self._individuals.weighted_blocks(row))

    def true_fitness(self, architecture: Architecture, row: int, seen: Fitness) -> Fitness:
        return self._scale.fitness(self._individuals.true_score(row, seen))

    def _with_room(self, score: Callable[[Any], Any]) -> Fitness:
        """The fitness that `score` gives. If it lacks room, it begins again with twice as much."""
        while True:
            try:
                return self._scale.fitness(score(self._individuals))
            except OutOfRoom:
                self._growth *= 2
                (larger,) = plain(self._maker.kernel(self._rows, self._growth))
                carry_over(self._individuals, larger)
                self._individuals = larger
