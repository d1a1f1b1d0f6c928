"""A search that sees a noisy fitness, and ends once it has made a truly good individual."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from geonas.base.errors import InputError
from geonas.compiling.kernels import zeros
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import NEVER, Log
from geonas.search.engine.loops.base import Loop
from geonas.search.engine.loops.generations import Generations
from geonas.search.engine.loops.trackers import NoisyTracker
from geonas.search.evaluators.runs import NoisyRunEvaluator
from geonas.search.evaluators.validation import PointScale, Sampling
from geonas.search.individuals import Individual
from geonas.search.outcome import Outcome
from geonas.search.records import run_record
from geonas.search.regimes.exact import DEFAULT_BUDGET, Regime
from geonas.search.result import NoisyResult
from geonas.search.scores import Fitness, accuracy_of

if TYPE_CHECKING:
    from geonas.search.asktell import Search
    from geonas.search.plan import SearchPlan


class NoisyRegime(Regime):
    """The noise is that of a user's `NoisyEvaluator`, which runs in the plain loop."""

    result_type = NoisyResult
    sees_true_scores = False

    def __init__(self, plan: "SearchPlan", resample: str) -> None:
        super().__init__(plan)
        self.resample = resample

    @property
    def rescores(self) -> bool:
        return self.resample != "never"

    @property
    def default_budget(self) -> int:
        return DEFAULT_BUDGET

    @property
    def slowdown(self) -> float:
        return 10

    @property
    def record_type(self) -> np.dtype[np.void]:
        return run_record(noisy=True)

    def has_met_goal(self, search: "Search") -> bool:
        return self.plan.goal.is_met(_evaluator_of(search).best_true_fitness)

    def best_so_far(self, search: "Search") -> tuple[Individual, Fitness]:
        evaluator = _evaluator_of(search)
        return Individual(evaluator.true_best), evaluator.best_true_fitness

    def ending(self, search: "Search") -> tuple[Individual, Fitness]:
        """A search that is cut off knows no true fitness, and so ends on its leader."""
        if self.has_met_goal(search):
            return self.best_so_far(search)
        return search.individual(search.population.leader)

    def plain_details(self, search: "Search") -> dict[str, Any]:
        evaluator = _evaluator_of(search)
        return {"history": list(evaluator.true_history.items()), "validated": evaluator.validated}

    def reported_history(self, outcome: Outcome) -> Sequence[tuple[int, Fitness]]:
        return outcome.history

    def further_fields(self, outcome: Outcome) -> dict[str, Any]:
        validated_at = validated_accuracy = None
        if outcome.validated is not None:
            validated_at, fitness = outcome.validated
            validated_accuracy = accuracy_of(self.plan.problem, fitness)
        return {
            "validated_at": validated_at,
            "validated_accuracy": validated_accuracy,
            "blocks": outcome.end.architecture.blocks,
        }


class ValidationRegime(NoisyRegime):
    """The noise is that of a finite validation set, which the compiled loop can have too."""

    sampling: Sampling

    def __init__(self, plan: "SearchPlan", sampling: Sampling) -> None:
        if plan.placement.inherits:
            raise InputError(
                f"validation does not go with the placement {plan.placement.name}: its training "
                "steps are defined on exact areas. Leave out validation"
            )
        super().__init__(plan, sampling.resample)
        self.sampling = sampling

    @property
    def seen_scale(self) -> PointScale:
        return PointScale(self.sampling.points)

    def compiled_loop(self, breeder: Breeder, selection: Any, scorer: Any, growth: int) -> Loop:
        tracker = NoisyTracker(
            best=zeros(1),
            validation_set=scorer.points,
            generation=zeros(1),
            validated_at=zeros(1),
            validated_score=zeros(1),
        )
        return Generations(self.plan.population(), selection, tracker, self.plan.goal_score)

    def compiled_details(self, loop: Any, log: Log) -> dict[str, Any]:
        generation = int(log.runs.validated_at[0])
        if generation == NEVER:
            return {}
        return {"validated": (generation, self.plan.scale.fitness(log.runs.validated_score[0]))}


def _evaluator_of(search: "Search") -> NoisyRunEvaluator:
    return cast(NoisyRunEvaluator, search.run_evaluator())
