"""A user's evaluator as a part. Where it is noisy, the truth says when the optimum is reached."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from geonas.base.checks import finite, whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.custom.identity import name_of
from geonas.search.custom.operators import Own
from geonas.search.evaluators.base import Watchful
from geonas.search.evaluators.formula import Formula
from geonas.search.evaluators.network import Tabulated
from geonas.search.parts import Evaluator
from geonas.search.scores import Fitness, is_optimum
from geonas.streams.splitmix import Stream

_SECOND_LOOKS = 32


class NoisyEvaluator:
    """An evaluator of your own whose fitness is random. A run ends at the true optimum.

    Args:
        function: `function(architecture, rng)`, which returns any finite number, above 1 too, or
            a `Score`. `rng` is the run's noise stream, a `random.Random` apart from the mutations'.
        rescore: whether the parents are scored again in each generation.

    >>> from geonas import Algorithm, Mcc, evolve, lemma
    >>> blurred = NoisyEvaluator(lambda x, rng: lemma(x, 2).accuracy + rng.gauss(0, 0.01))
    >>> evolve(Mcc(3, 2), Algorithm(evaluator=blurred), seed=1).accuracy
    1.0
    """

    def __init__(
        self, function: Callable[[Architecture, Random], Fitness], *, rescore: bool = True
    ) -> None:
        if not callable(function):
            raise InputError(f"function must take (architecture, rng), not be {quote(function)}")
        self.function, self.rescore = function, bool(rescore)

    @property
    def __name__(self) -> str:
        return name_of(self.function) + " unrescored" * (not self.rescore)


@dataclass(frozen=True)
class OwnEvaluator(Own, Evaluator):
    """A function of architectures, or a `NoisyEvaluator`."""

    fits = False

    def bind(self, problem: Problem, placement: str) -> Callable[[Architecture], Fitness]:
        if isinstance(self.source, NoisyEvaluator):
            raise InputError("a NoisyEvaluator needs a run's noise: use evolve, Search or sweep")
        try:
            inspect.signature(self.source).bind(None)
        except TypeError:
            raise InputError(
                f"evaluator {name_of(self.source)} must take (architecture). For (architecture, "
                "rng), wrap it in geonas.NoisyEvaluator"
            ) from None
        except ValueError:  # a built-in does not tell
            pass
        return lambda architecture: _bounded(self.source(architecture))

    def judge(self, problem: Problem, placement: str, validation: Any) -> Watchful:
        truth = (Formula() if problem.has_formula else Tabulated()).bind(problem, "paper")
        if isinstance(self.source, NoisyEvaluator):
            return _Declared(problem, truth, self.source.function)
        return _Suspected(problem, truth, self.bind(problem, placement))


class _Declared(Watchful):
    def __init__(self, problem: Problem, truth: Any, function: Callable[..., Any]) -> None:
        super().__init__(problem, truth)
        self._source = function

    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        return _fitness(self._source(architecture, self.noise))


class _Suspected(_Declared):
    """A plain function says itself what an optimum is, unless it turns out to be noisy.

    That is looked into once in a run, when it and the truth first differ about an optimum.
    """

    def restart(self, noise: Stream) -> None:
        super().restart(noise)
        self.noisy = self._examined = False

    def observe(self, architecture: Architecture, truth: Fitness) -> Fitness:
        fitness: Fitness = self._source(architecture)
        disputed = is_optimum(self.problem, fitness) != is_optimum(self.problem, truth)
        if disputed and not self._examined:
            self._examined = True
            self.noisy = any(self._source(architecture) != fitness for _ in range(_SECOND_LOOKS))
            if self.noisy:
                note(
                    "the evaluator is noisy, so runs go on to the true optimum. Wrap it in "
                    "geonas.NoisyEvaluator for a noise stream that replays"
                )
            elif is_optimum(self.problem, fitness):
                note(
                    "the evaluator's optimum is not a perfect network. Its own values are reported"
                )
        return fitness


def _fitness(value: object) -> Fitness:
    if isinstance(value, tuple) and len(value) == 2:
        return Score(*(whole("each half of the evaluator's pair", half) for half in value))
    return finite("the evaluator's fitness (a Score or an accuracy)", value)


def _bounded(value: object) -> Fitness:
    fitness = _fitness(value)
    if not isinstance(fitness, Score) and fitness > 1 + 1e-9:
        raise InputError(
            f"the evaluator gave {fitness:g}, but an accuracy is at most 1, the optimum. Scale it, "
            "wrap it in NoisyEvaluator if it is noisy, or drive a Search by ask and tell"
        )
    return fitness
