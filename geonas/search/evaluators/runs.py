"""What scores candidates in the plain loop, and keeps track of the truth where scores are noisy."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import Any, NamedTuple

from geonas.base.errors import InputError
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.validation import NoPoints
from geonas.search.individuals import Individual, Lineage
from geonas.search.offspring import Offspring
from geonas.search.scores import Fitness, is_optimum, unpack
from geonas.streams.splitmix import Stream


class Candidate(NamedTuple):
    """An individual that the plain loop wants scored.

    Attributes:
        architecture: its counts.
        row: its row in the population.
        x: an offspring as crossover and mutation left it. None for a parent.
        lineage: an offspring's parent and mate. None for a parent.
    """

    architecture: Architecture
    row: int
    x: Offspring | None = None
    lineage: Lineage | None = None


class RunEvaluator:
    """Scores architectures exactly. It serves run after run, but one thread only.

    Attributes:
        evaluate: gives an architecture's true fitness.
        has_run_state: whether it holds anything of the current run, which a pickle must keep.
    """

    has_run_state = False

    def __init__(self, evaluate: Callable[[Architecture], Fitness]) -> None:
        self.evaluate = evaluate

    def restart(self, noise: Stream) -> None:
        """Begin a run. Whatever is drawn to score it comes from this stream."""

    def begin_generation(self, generation: int) -> None:
        """Begin to score the candidates of a generation, from 1."""

    def __call__(self, architecture: Architecture) -> Fitness:
        """The fitness that the search gets to see."""
        return self.evaluate(architecture)

    def score(self, candidate: Candidate) -> Fitness:
        """The same for a candidate, which may carry more than its architecture."""
        return self(candidate.architecture)

    def copy(self, source: int, target: int) -> None:
        """Copy what one row of the population carries beside its counts into another row."""

    def individual(self, architecture: Architecture, row: int) -> Individual:
        """The whole individual that has this architecture and this row."""
        return Individual(architecture)

    def true_fitness(self, architecture: Architecture, row: int, seen: Fitness) -> Fitness:
        """The fitness to report for an individual, which the search saw as `seen`."""
        return seen


class NoisyRunEvaluator(RunEvaluator, ABC):
    """Shows the search a noisy fitness, and notes the true one, which the search never sees.

    Attributes:
        true_history: each generation that made a new best true fitness, and that fitness.
        true_best: the first architecture with the best true fitness.
        validated: the first generation in which a noisy fitness was perfect, and the true fitness
            of that architecture; or None.
    """

    has_run_state = True

    def __init__(self, problem: Problem, truth: Callable[[Architecture], Fitness]) -> None:
        super().__init__(truth)
        self.problem = problem

    def restart(self, noise: Stream) -> None:
        self.noise = noise
        self.generation = 0
        self.true_history: dict[int, Any] = {}
        self.validated: tuple[int, Fitness] | None = None

    def begin_generation(self, generation: int) -> None:
        self.generation = generation

    @property
    def best_true_fitness(self) -> Any:
        """The best true fitness so far."""
        return next(reversed(self.true_history.values()))

    def __call__(self, architecture: Architecture) -> Fitness:
        truth = self.evaluate(architecture)
        fitness = self.observe(architecture, truth)
        if not self.true_history or truth > self.best_true_fitness:
            self.true_history[self.generation] = truth
            self.true_best = architecture
        if self.validated is None and is_optimum(self.problem, fitness):
            self.validated = self.generation, truth
        return fitness

    @abstractmethod
    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        """The noisy fitness of the architecture to which `evaluate` has just given `truth`."""

    def true_fitness(self, architecture: Architecture, row: int, seen: Fitness) -> Fitness:
        return self.evaluate(architecture)


class Incremental:
    """A `CountScorer` as a function of architectures. It scores only the cells that changed."""

    def __init__(self, problem: Problem, scorer: Any) -> None:
        self._problem = problem
        self._empty_scorer = scorer
        self._start_afresh()

    def _start_afresh(self) -> None:
        (self.scorer,) = plain(self._empty_scorer)
        self._previous: tuple[Any, ...] = ((0, 0, 0),) * (self._problem.classes - 1)
        self._is_half_updated = False

    def __call__(self, architecture: Architecture) -> Score:
        if self._is_half_updated:  # by a call that Ctrl-C cut short
            if not isinstance(self.scorer.points, NoPoints):
                raise InputError("an interruption has damaged the validation set. Start anew")
            self._start_afresh()
        self._is_half_updated = True
        differs = map(ne, architecture, self._previous)
        for cell in compress(count(), differs):
            self.scorer.put(cell, *architecture[cell])
        self._previous = architecture
        self._is_half_updated = False
        return unpack(self._problem, self.scorer.total[0])
