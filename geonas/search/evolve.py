"""Running a search to its end, in the plain loop or in the compiled one."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.problem.architecture import ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.custom.repeats import check_repeatable
from geonas.search.engine.plain import PlainRun
from geonas.search.outcome import build_result
from geonas.search.plan import SearchPlan
from geonas.search.result import SearchResult
from geonas.search.scores import accuracy_of

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

IMPERFECT_OPTIMUM = (
    "the evaluator's optimum is not a perfect network under the paper placement. Its own values "
    "are reported"
)

_WORTH_COMPILING = 1_000_000  # evaluations × cells: about a second of the plain loop
_PLAIN_SLOWDOWN_WITH_WEIGHTS = 50
_PLAIN_SECONDS = 2  # after which a run that was expected to be short is compiled after all
_SECONDS_BETWEEN_REPORTS = 0.2


def evolve(
    problem: Problem,
    algorithm: Algorithm | None = None,
    *,
    seed: int | None = None,
    run: int = 0,
    start: ArchitectureLike | None = None,
    observe: Callable[[Search], object] | None = None,
    loop: str = "auto",
    progress: Callable[[int, float], object] | None = None,
) -> SearchResult:
    """Run ENAS until it creates an optimum, meets its target, or has spent its budget.

    Args:
        problem: an `Mcc`, `Shapes` or any `Problem`.
        algorithm: by default the paper's (1+1).
        seed: without one, a seed is drawn, which the result gives.
        run: with `seed`, names one run of a sweep.
        start: an architecture that fills the initial population.
        observe: is called with the `Search` after every generation, in the plain loop.
        loop: "plain", "compiled" or "auto". The run is the same in each.
        progress: is called about five times a second with the generation, and the best accuracy
            so far.

    Returns:
        A `SearchResult`: a `NoisyResult` under noise, and an `ArchiveResult` from GSEMO.

    Raises:
        CheckFailed: if the compiled evaluator and the real network disagree.
        KeyboardInterrupt: on Ctrl-C. Once the run has begun, its `result` is the best so far.

    >>> from geonas import Mcc
    >>> result = evolve(Mcc(classes=4, r=3), Algorithm(inner="global"), seed=1)
    >>> result.accuracy, result.stop_reason
    (1.0, 'optimum')
    """
    search = Search(problem, algorithm, seed=seed, run=run, start=start)
    result = run_search(search, observe=observe, loop=loop, progress=progress)
    if result.stop_reason == "interrupted":
        interrupt = KeyboardInterrupt()  # no subclass, which would not end Python as Ctrl-C does
        interrupt.result = result  # type: ignore[attr-defined]
        interrupt.add_note(
            f"Seed {result.seed}, run {result.run}. This exception's .result is the best so far."
        )
        raise interrupt
    check_result(search.plan, result)
    return result


def run_search(
    search: Search,
    *,
    observe: Callable[[Search], object] | None = None,
    loop: str = "auto",
    progress: Callable[[int, float], object] | None = None,
) -> SearchResult:
    """Run a new search to its end, and leave the audit to `check_result`.

    The options are those of `evolve`. After Ctrl-C the best so far is returned, if there is one.
    """
    plan = search.plan
    loop = choice("loop", loop, ("auto", "plain", "compiled"))
    plan.check_history()
    plain = PlainRun(search, observe if progress is None else _reporting(progress, observe))
    try:
        compiled = None
        if loop != "plain" and observe is None:
            is_short = loop == "auto" and plan.compiles and not is_worth_compiling(plan)
            if is_short:
                compiled = _compiled_if_long(plain, search)
            else:
                compiled = compiled_runs(plan, search.seed)
        if compiled is not None:
            return compiled.replay(search.run, progress)
        if loop == "compiled":
            raise InputError(
                "loop 'compiled' needs built-in or decorated operators, the evaluator formula or "
                "network with tables, a placement other than best and trained, and no observer"
            )
        plain.advance()
        check_repeatable(plan, search.seed, search.generations)
        return plain.result()
    except KeyboardInterrupt:
        if plain.checkpoint is None:
            raise
        return build_result(plan, plain.checkpoint)


def is_worth_compiling(plan: SearchPlan, generations: int = 0) -> bool:
    """Whether one run is likely to take longer in the plain loop than loading the compiled one.

    `generations` is a length that the run is known to reach, whatever the plan expects.
    """
    evaluations = max(plan.expected_evaluations, plan.cost.evaluations(generations))
    return bool(evaluations > _plain_evaluations_a_second(plan))


def _plain_evaluations_a_second(plan: SearchPlan) -> float:
    slowdown = _PLAIN_SLOWDOWN_WITH_WEIGHTS if plan.placement.inherits else 1
    return _WORTH_COMPILING / (plan.problem.classes * slowdown)


def _compiled_if_long(plain: PlainRun, search: Search) -> "CompiledRuns | None":
    """Begin a run that is expected to be short. If it is not, compile it to be made again."""
    plan = search.plan
    evaluations = _PLAIN_SECONDS * _plain_evaluations_a_second(plan)
    if plain.advance(until=math.ceil(evaluations / plan.cost.per_generation)):
        return None
    try:
        return compiled_runs(plan, search.seed)
    except InputError:  # a user's part that does not compile, and need not
        return None


def compiled_runs(plan: SearchPlan, seed: int) -> "CompiledRuns | None":
    """A plan's compiled runs, or None if it needs the plain loop. Only the first loads Numba."""
    if not plan.compiles:
        return None
    from geonas.search.engine.compiled import CompiledRuns

    if plan.inheritance is not None:
        return CompiledRuns(plan, seed, scorer=None) if plan.inheritance.compiles else None
    scorer = plan.count_scorer()
    return None if scorer is None else CompiledRuns(plan, seed, scorer)


def check_result(plan: SearchPlan, result: SearchResult) -> None:
    """Audit a single run's result, and note if its optimum is only the evaluator's."""
    audit(plan, result)
    if has_imperfect_optimum(plan, result):
        note(IMPERFECT_OPTIMUM)


def audit(plan: SearchPlan, result: SearchResult) -> None:
    """Hold a result against the real network, if its evaluator only stands in for that."""
    if plan.is_audited:
        plan.audit(result.evolved.individual, result.evolved.fitness)
        for individual, fitness in plan.regime.further_claims(result):
            plan.audit(individual, fitness)


def has_imperfect_optimum(plan: SearchPlan, result: SearchResult) -> bool:
    """Whether a run met its goal by a user's evaluator, with a network that does not meet it."""
    evaluator = plan.parts.evaluator
    return result.reached_optimum and evaluator.misses_goal(result.architecture, plan.goal)


def _reporting(
    progress: Callable[[int, float], object], observe: Callable[[Search], object] | None
) -> Callable[[Search], None]:
    """An observer that also reports progress now and then."""
    next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def observe_and_report(search: Search) -> None:
        nonlocal next_report
        if observe is not None:
            observe(search)
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            progress(search.generations, accuracy_of(search.problem, search.best_fitness))

    return observe_and_report
