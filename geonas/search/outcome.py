"""How a run ended, as either loop reports it, and the one place that makes a result of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score
from geonas.search.individuals import Individual
from geonas.search.result import Improvement, SearchResult
from geonas.search.scores import Fitness, accuracy_of

if TYPE_CHECKING:
    from geonas.search.plan import SearchPlan


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The facts of a finished run. Every fitness is a true one.

    Attributes:
        seed: the run's seed.
        run: its index.
        start: the best of the initial population.
        end: the individual that it ends on.
        fitness: that individual's.
        generations: how many it made.
        met_goal: whether it ended at its goal, and not at its budget.
        interrupted: whether Ctrl-C ended it. Then `end` is the best so far.
        history: the generation and the fitness of each improvement.
        validated: under noise, the first generation with a perfect noisy fitness, and the fitness
            of that individual; or None.
        archive: GSEMO's members by rising size, each with its fitness.
        hypervolume: that of the archive.
    """

    seed: int
    run: int
    start: Architecture
    end: Individual
    fitness: Fitness
    generations: int
    met_goal: bool
    interrupted: bool
    history: Sequence[tuple[int, Fitness]]
    validated: tuple[int, Fitness] | None = None
    archive: Sequence[tuple[Architecture, Fitness]] = ()
    hypervolume: float = 0.0


def exact_pair(fitness: Fitness) -> Score | None:
    """A fitness as the `score` of a result: None unless it is an exact pair."""
    return fitness if isinstance(fitness, Score) else None


def build_result(plan: "SearchPlan", outcome: Outcome) -> SearchResult:
    """The result that a user gets, of the class that the plan's regime asks for."""
    problem, regime = plan.problem, plan.regime
    history = tuple(
        Improvement(generation, accuracy_of(problem, fitness), exact_pair(fitness))
        for generation, fitness in regime.reported_history(outcome)
    )
    reason: Literal["optimum", "target", "budget", "interrupted"] = "budget"
    if outcome.interrupted:
        reason = "interrupted"
    elif outcome.met_goal:
        reason = plan.goal.stop_reason
    result = regime.result_type(
        architecture=outcome.end.architecture,
        accuracy=accuracy_of(problem, outcome.fitness),
        generations=outcome.generations,
        evaluations=plan.cost.evaluations(outcome.generations),
        stop_reason=reason,
        seed=outcome.seed,
        run=outcome.run,
        start=outcome.start,
        history=history,
        **regime.further_fields(outcome),
    )
    return result.ending_on(plan.evolved(outcome.end, outcome.fitness))
