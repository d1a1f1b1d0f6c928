"""Running a search to its end, in the plain loop or in the compiled one."""

import math
from collections.abc import Callable

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Score
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm, budget_of, check_history, is_compilable
from geonas.search.asktell import Search
from geonas.search.evaluators import Evaluator, accuracy_of, make_evaluator
from geonas.search.result import Improvement, SearchResult

_WORTH_COMPILING = 1_000_000  # evaluations × cells: about a second of the plain loop


def evolve(
    problem: Mcc,
    algorithm: Algorithm | None = None,
    *,
    seed: int | None = None,
    run: int = 0,
    start: ArchitectureLike | None = None,
    observe: Callable[[Search], object] | None = None,
    loop: str = "auto",
) -> SearchResult:
    """Run ENAS until an optimum exists or the budget is spent.

    `seed` and `run` name one run of a sweep. `start` fills the initial population. `observe` sees
    the search after every generation. `loop` is "plain", "compiled" or "auto"; the run is the same.

    >>> result = evolve(Mcc(classes=4, r=3), Algorithm(inner="global"), seed=1)
    >>> result.accuracy, result.stop_reason
    (1.0, 'optimum')
    """
    search = Search(problem, algorithm, seed=seed, run=run, start=start)
    algorithm, loop = search.algorithm, choice("loop", loop, ("auto", "plain", "compiled"))
    check_history(problem, algorithm)
    possible = is_compilable(algorithm) and observe is None
    if loop == "compiled" and not possible:
        raise InputError(
            "loop 'compiled' needs built-in operators, the evaluator network or formula, the paper "
            "placement, and no observer"
        )
    long = expected_evaluations(problem, algorithm) * problem.classes > _WORTH_COMPILING
    if loop == "compiled" or (loop == "auto" and possible and long):
        from geonas.search.compiled import CompiledRuns

        runs = CompiledRuns(problem, algorithm, search.seed)
        return runs.replay(search.run, search.start)
    return drive(search, make_evaluator(problem, algorithm.evaluator, algorithm.placement), observe)


def drive(
    search: Search, evaluate: Evaluator, observe: Callable[[Search], object] | None = None
) -> SearchResult:
    """The plain loop."""
    problem, budget = search.problem, budget_of(search.algorithm)
    history: list[Improvement] = []
    while True:
        before = search.best_fitness
        search.tell([evaluate(architecture) for architecture in search.ask()])
        best = search.best_fitness
        score = best if isinstance(best, Score) else None
        if before is None:
            start = search.best
        if before is None or best > before:
            history.append(Improvement(search.generations, accuracy_of(problem, best), score))
        if observe is not None:
            observe(search)
        reached = best >= (1 if score is None else problem.optimum)
        if reached or search.generations == budget:
            return SearchResult(
                search.best,
                history[-1].accuracy,
                search.generations,
                search.evaluations,
                "optimum" if reached else "budget",
                search.seed,
                search.run,
                start,
                tuple(history),
            )


def expected_evaluations(problem: Mcc, algorithm: Algorithm) -> float:
    """A rough guess at the length of a run, good for planning and for nothing else."""
    generations = 10 * problem.classes * (problem.r + math.log(problem.classes))
    budget = budget_of(algorithm)
    if budget is not None:
        generations = min(generations, budget + 1)
    return generations * algorithm.population


def snapshots(
    problem: Mcc,
    algorithm: Algorithm,
    result: SearchResult,
    most: int,
    start: ArchitectureLike | None = None,
) -> list[tuple[Improvement, Architecture]]:
    """Replay a run for the architectures behind up to `most` of its improvements, evenly spread."""
    last = len(result.history) - 1
    chosen = (result.history[round(k * last / (most - 1))] for k in range(most))
    wanted, found = {step.generation: step for step in chosen}, []

    def keep(search: Search) -> None:
        if search.generations in wanted:
            found.append((wanted[search.generations], search.best))

    evolve(problem, algorithm, seed=result.seed, run=result.run, start=start, observe=keep)
    return found
