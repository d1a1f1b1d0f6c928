"""A search that sees the true fitness of one objective. It is the base of the other regimes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from geonas.compiling.kernels import Vector, zeros
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import Log
from geonas.search.engine.loops.base import Loop
from geonas.search.engine.loops.generations import Generations
from geonas.search.engine.loops.in_place import InPlace, OneOperation
from geonas.search.engine.loops.trackers import ExactTracker
from geonas.search.engine.plain_population import PlainPopulation
from geonas.search.evaluators.formula import FormulaScorer
from geonas.search.evaluators.validation import Sampling
from geonas.search.individuals import Individual
from geonas.search.operation import MOVES
from geonas.search.outcome import Outcome
from geonas.search.outer_inner import OuterInner
from geonas.search.records import run_record
from geonas.search.result import SearchResult
from geonas.search.scores import Fitness

if TYPE_CHECKING:
    from geonas.search.asktell import Search
    from geonas.search.plan import SearchPlan

DEFAULT_BUDGET = 1_000_000
"""The generations of a search that is not sure to end."""

_DRAWN_AHEAD = 64  # generations of `OneOperation`: any number gives the same runs


class Regime:
    """The strategy that chooses a search's loop, its stopping rule and its type of result.

    The plan picks a regime. From then on nothing asks whether a search is noisy, or has an archive.

    Attributes:
        result_type: the class of a run's result.
        sees_true_scores: whether the selection does.
        sampling: the validation set's settings, if there is one.
        resample: None for exact fitnesses, and else when the noise is drawn anew.
        size: the second objective, if there is one.
    """

    result_type: ClassVar[type[SearchResult]] = SearchResult
    sees_true_scores: ClassVar[bool] = True
    sampling: Sampling | None = None
    resample: str | None = None
    size: str | None = None

    def __init__(self, plan: "SearchPlan") -> None:
        """Raises `InputError` if the plan cannot run in this regime."""
        self.plan = plan

    # Planning

    @property
    def rescores(self) -> bool:
        """Whether the parents are scored again in each generation."""
        return False

    @property
    def default_budget(self) -> int | None:
        """The budget under a placement that inherits nothing, or None if every run will end."""
        plan = self.plan
        has_a_way_up = plan.problem.has_formula and plan.algorithm.max_blocks is None
        is_sure_to_end = has_a_way_up and plan.parts.selection.is_elitist and not plan.own
        return None if is_sure_to_end else DEFAULT_BUDGET

    @property
    def slowdown(self) -> float:
        """Roughly how many times as long a run is as one in this base regime."""
        return 1

    @property
    def record_type(self) -> np.dtype[np.void]:
        """What a sweep keeps of each run."""
        return run_record(inherits=self.plan.placement.inherits)

    # The compiled loop

    @property
    def seen_scale(self) -> Any:
        """The scale of the scores that the selection sees."""
        return self.plan.scale

    def compiled_loop(self, breeder: Breeder, selection: Any, scorer: Any, growth: int) -> Loop:
        """The quickest loop for these kernels.

        Args:
            breeder: the kernel that makes offspring.
            selection: the selection's kernel.
            scorer: the `CountScorer`, or None if weights are inherited.
            growth: multiplies the loop's capacity. It is doubled after each `OutOfRoom`.
        """
        plan = self.plan
        is_elitist = plan.parts.selection.is_elitist
        # (1+1) in place asks for no parent, which a user's choice of parents would notice.
        is_one_plus_one = plan.parents == plan.offspring == 1 and "parent_selection" not in plan.own
        score: Vector = np.zeros(1, plan.score_type)
        if not (is_one_plus_one and is_elitist):
            tracker = ExactTracker(best=score, keeps_copy=not is_elitist)
            return Generations(
                plan.population(plan.score_type), selection, tracker, plan.goal_score
            )

        loop = InPlace(zeros(plan.genes), score, selection, plan.goal_score)
        is_one_operation = (
            isinstance(breeder.mutation, OuterInner) and breeder.mutation.is_one_operation
        )
        if is_one_operation and isinstance(scorer, FormulaScorer) and not breeder.is_capped:
            return OneOperation(loop, zeros(_DRAWN_AHEAD), zeros(_DRAWN_AHEAD), np.ravel(MOVES))
        return loop

    def compiled_details(self, loop: Any, log: Log) -> dict[str, Any]:
        """This regime's own fields of the `Outcome` of the one run that a loop has just made."""
        return {}

    # The plain loop

    def plain_population(self, breeder: Breeder, selection: Any) -> Any:
        """What holds the parents of a `Search`: a `PlainPopulation`, or an object like it."""
        plan = self.plan
        return PlainPopulation(
            plan.population(),
            breeder,
            selection,
            is_elitist=plan.parts.selection.is_elitist,
            rescores=self.rescores,
            editable=not plan.placement.inherits,
        )

    def has_met_goal(self, search: "Search") -> bool:
        """Whether a run in the plain loop is over, whatever its budget."""
        return self.plan.goal.is_met(search.best_fitness)

    def best_so_far(self, search: "Search") -> tuple[Individual, Fitness]:
        """The individual with the best true fitness so far, and that fitness."""
        return search.individual(search.population.best_so_far)

    def ending(self, search: "Search") -> tuple[Individual, Fitness]:
        """The individual that a run ends on if it ends now, and its true fitness."""
        return self.best_so_far(search)

    def plain_details(self, search: "Search") -> dict[str, Any]:
        """The `history`, and this regime's own fields, of the `Outcome` of a finished run."""
        return {"history": list(search.history.items())}

    # The result

    def reported_history(self, outcome: Outcome) -> Sequence[tuple[int, Fitness]]:
        """The improvements, of which the last has the final fitness.

        Under free weights, ties after the last improvements may have given back a few 1e-13.
        """
        earlier = [step for step in outcome.history[:-1] if step[1] < outcome.fitness]  # type: ignore[operator]
        generation, _ = outcome.history[len(earlier)]
        return [*earlier, (generation, outcome.fitness)]

    def further_fields(self, outcome: Outcome) -> dict[str, Any]:
        """The fields of `result_type` that a `SearchResult` lacks."""
        return {}

    def further_claims(self, result: Any) -> list[tuple[Individual, Fitness]]:
        """What to audit in a result, beside the individual that it ends on."""
        return []
