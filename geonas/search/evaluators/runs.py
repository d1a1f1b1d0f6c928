"""Scoring architectures in Python, run after run."""

from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import Any

from geonas.base.errors import InputError
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.validation import NoPoints
from geonas.search.scores import Fitness, packed_scale
from geonas.streams.splitmix import Stream


class RunEvaluator:
    """Scores architectures exactly, for one thread. Its subclasses show the search a noisy fitness.

    Attributes:
        evaluate: gives an architecture's true fitness.
    """

    def __init__(self, evaluate: Callable[[Architecture], Fitness]) -> None:
        self.evaluate = evaluate

    def restart(self, noise: Stream) -> None:
        """Begin a run. Whatever is drawn to score it comes from this stream."""
        self.noise = noise

    def begin_generation(self) -> None:
        """Begin to score the offspring of a generation."""

    def __call__(self, architecture: Architecture) -> tuple[Fitness, Fitness]:
        """The fitness that the search gets to see, and the true one."""
        truth = self.evaluate(architecture)
        return self.observe(architecture, truth), truth

    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        """What the search sees of the architecture to which `evaluate` has just given `truth`."""
        return truth


class Incremental(RunEvaluator):
    """Scores by a `CountScorer`, on its validation set if it has one. It redoes changed cells."""

    def __init__(self, problem: Problem, scorer: Any) -> None:
        super().__init__(self._evaluate)
        self._cells = problem.classes - 1
        self._scale = packed_scale(problem)
        self._empty_scorer = scorer
        self._has_points = not isinstance(scorer.points, NoPoints)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.scorer = plain(self._empty_scorer)
        self._previous: tuple[Any, ...] = ((0, 0, 0),) * self._cells
        self._is_half_updated = False

    def restart(self, noise: Stream) -> None:
        self.scorer.points.restart(noise.state[0])

    def begin_generation(self) -> None:
        self.scorer.points.begin_generation()

    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        return self.scorer.points.observe(self.scorer.total) if self._has_points else truth

    def _evaluate(self, architecture: Architecture) -> Score:
        if self._is_half_updated:  # by a call that Ctrl-C cut short
            if self._has_points:
                raise InputError("an interruption has damaged the validation set. Start anew")
            self._start_afresh()
        self._is_half_updated = True
        differs = map(ne, architecture, self._previous)
        for cell in compress(count(), differs):
            self.scorer.put(cell, *architecture[cell])
        self._previous = architecture
        self._is_half_updated = False
        return self._scale.fitness(self.scorer.total)
