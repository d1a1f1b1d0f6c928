"""What scores architectures for the plain loop, and keeps the truth where scores are noisy."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import Any

from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.scores import Fitness, is_optimum, unpack
from geonas.streams.splitmix import Stream


class Judge:
    """Exact scores. One judge serves run after run, but one thread only."""

    def __init__(self, evaluate: Callable[[Architecture], Fitness]) -> None:
        self.evaluate = evaluate

    def restart(self, noise: Stream) -> None:
        """Begin a run, whose noise comes from this stream."""

    def turn(self, generation: int) -> None:
        """Begin a generation."""

    def __call__(self, architecture: Architecture) -> Fitness:
        """The fitness that the search gets to see."""
        return self.evaluate(architecture)


class Watchful(Judge, ABC):
    """Noisy scores. `evaluate` gives the true one, which the search never sees.

    Attributes:
        noisy: whether the run is to be measured by the truth.
        truths: each generation that made a new best true fitness, and that fitness.
        champion: the first architecture with the best true fitness.
        optimum: the champion, once it is a true optimum.
        perfect: the generation in which a fitness first was 1, and the true fitness then.
    """

    noisy = True

    def __init__(self, problem: Problem, truth: Callable[[Architecture], Fitness]) -> None:
        super().__init__(truth)
        self.problem = problem

    def restart(self, noise: Stream) -> None:
        self.noise, self.generation = noise, 0
        self.truths: dict[int, Any] = {}
        self.optimum: Architecture | None = None
        self.perfect: tuple[int, Fitness] | None = None

    def turn(self, generation: int) -> None:
        self.generation = generation

    def __call__(self, architecture: Architecture) -> Fitness:
        truth = self.evaluate(architecture)
        fitness = self.observe(architecture, truth)
        if not self.truths or truth > next(reversed(self.truths.values())):
            self.truths[self.generation], self.champion = truth, architecture
            if is_optimum(self.problem, truth):
                self.optimum = architecture
        if self.perfect is None and is_optimum(self.problem, fitness):
            self.perfect = self.generation, truth
        return fitness

    @abstractmethod
    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        """The noisy fitness of the architecture that `evaluate` has just scored."""


class Incremental:
    """A scorer as a function of architectures."""

    def __init__(self, problem: Problem, scorer: Any) -> None:
        self._problem, (self.scorer,) = problem, plain(scorer)
        self._held: tuple[Any, ...] = ((0, 0, 0),) * (problem.classes - 1)

    def __call__(self, architecture: Architecture) -> Score:
        for cell in compress(count(), map(ne, architecture, self._held)):
            self.scorer.put(cell, *architecture[cell])
        self._held = architecture
        return unpack(self._problem, self.scorer.total[0])
