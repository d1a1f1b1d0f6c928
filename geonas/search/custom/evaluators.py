"""A user's evaluator as a part. Its values count as they are, unless it is declared to be noisy."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from geonas.base.checks import finite, whole
from geonas.base.errors import InputError, quote
from geonas.placements.base import Placement
from geonas.placements.paper import Paper
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.custom.identity import name_of
from geonas.search.custom.operators import CustomPart
from geonas.search.evaluators.base import Evaluate, Evaluator
from geonas.search.evaluators.formula import Formula
from geonas.search.evaluators.network import Tabulated
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import Sampling
from geonas.search.scores import Fitness, FitnessScale

_ROUNDING = 1e-9  # by which a sum of areas may exceed 1


class NoisyEvaluator:
    """An evaluator of your own whose fitness is random. A run ends at the true optimum.

    A function that has a further parameter `problem`, with no default, is given the problem.

    Args:
        function: `function(architecture, rng)`, which returns any finite number, above 1 too, or
            a `Score`. `rng` is the run's noise stream, a `random.Random` apart from the mutations'.
        rescore: whether the parents are scored again in each generation.
        truth: required. What `function` is a noisy view of, which ends a run and is what its
            result reports. Either `truth(architecture)`, which gives a `Score`, or an accuracy of
            which 1 is the optimum; or "network", for the network under the paper placement.

    >>> from geonas import Algorithm, Mcc, evolve, lemma
    >>> def blurred(architecture, rng, problem):
    ...     return lemma(architecture, problem).accuracy + rng.gauss(0, 0.01)
    >>> noisy = NoisyEvaluator(blurred, truth="network")
    >>> evolve(Mcc(3, 2), Algorithm(evaluator=noisy), seed=1).accuracy
    1.0
    """

    def __init__(
        self,
        function: Callable[..., Fitness],
        *,
        rescore: bool = True,
        truth: Callable[..., Fitness] | str | None = None,
    ) -> None:
        if not callable(function):
            raise InputError(f"function must take (architecture, rng), not be {quote(function)}")
        if not (callable(truth) or truth == "network"):
            raise InputError(
                f"truth must say what {name_of(function)} is a noisy view of, not be "
                f"{quote(truth)}. Give truth=f, where f(architecture) is the fitness without "
                'noise, or truth="network" if that is the accuracy of the network'
            )
        self.function = function
        self.rescore = bool(rescore)
        self.truth = truth

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that were bound to its function."""
        return getattr(self.function, "keywords", {})

    @property
    def __name__(self) -> str:
        words = [name_of(self.function)]
        if not self.rescore:
            words.append("unrescored")
        if callable(self.truth):
            words.append(f"truth={name_of(self.truth)}")
        return " ".join(words)


@dataclass(frozen=True)
class CustomEvaluator(CustomPart, Evaluator):
    """A function of architectures. It is called once for each evaluation, and at no other time."""

    measures_network = False

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        return RunEvaluator(_exact(self.source, problem, "evaluator"))

    def misses_goal(
        self, architecture: Architecture, problem: Problem, target: float | None
    ) -> bool:
        """Whether an architecture that met a goal by this evaluator has a network that does not."""
        return not FitnessScale(problem).meets(_paper_fitness(problem)(architecture), target)


@dataclass(frozen=True)
class CustomNoisyEvaluator(CustomPart, Evaluator):
    """A `NoisyEvaluator`."""

    measures_network = False

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        given = self.source.truth
        truth = _exact(given, problem, "truth") if callable(given) else _paper_fitness(problem)
        function = _given_problem(self.source.function, problem, positional=2)
        if function is None:
            raise InputError(
                f"the NoisyEvaluator's function {name_of(self.source.function)} must take "
                "(architecture, rng) or (architecture, rng, problem)"
            )
        return _DeclaredNoise(truth, function)


class _DeclaredNoise(RunEvaluator):
    def __init__(self, truth: Evaluate, function: Callable[..., Any]) -> None:
        super().__init__(truth)
        self._function = function

    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        return _as_fitness(self._function(architecture, self.noise))


def _paper_fitness(problem: Problem) -> Evaluate:
    evaluator = Formula() if problem.has_formula else Tabulated()
    return evaluator.run_evaluator(problem, Paper()).evaluate


def _exact(function: Callable[..., Any], problem: Problem, role: str) -> Evaluate:
    """A user's function of architectures, with its values checked."""
    ready = _given_problem(function, problem, positional=1)
    if ready is None:
        raise InputError(
            f"{role} {name_of(function)} must take (architecture) or (architecture, problem). "
            "An evaluator that takes (architecture, rng) goes in a geonas.NoisyEvaluator"
        )
    return partial(_bounded_fitness, ready)


def _given_problem(
    function: Callable[..., Any], problem: Problem, positional: int
) -> Callable[..., Any] | None:
    """A function that takes just so many arguments, or None if this one cannot.

    One that needs a further argument called `problem` has thereby asked for the problem.
    """
    try:
        signature = inspect.signature(function)
    except ValueError:  # a built-in function does not tell
        return function
    for keywords in ({}, {"problem": problem}):
        try:
            signature.bind(*[None] * positional, **keywords)
        except TypeError:
            continue
        return partial(function, **keywords)
    return None


def _as_fitness(value: object) -> Fitness:
    if isinstance(value, tuple) and len(value) == 2:
        return Score(*(whole("each half of the evaluator's pair", half) for half in value))
    return finite("the evaluator's fitness (a Score or an accuracy)", value)


def _bounded_fitness(function: Callable[..., Any], architecture: Architecture) -> Fitness:
    fitness = _as_fitness(function(architecture))
    if not isinstance(fitness, Score) and fitness > 1 + _ROUNDING:
        raise InputError(
            f"the evaluator gave {fitness:g}, but an accuracy is at most 1, the optimum. Scale it, "
            "wrap it in NoisyEvaluator if it is noisy, or drive a Search by ask and tell"
        )
    return fitness
