"""Running a search to its end, in the plain loop or in the compiled one."""

from collections.abc import Callable
from typing import Any

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.engine.plain import drive
from geonas.search.evaluators.base import Watchful
from geonas.search.plan import Job
from geonas.search.result import ArchiveResult, Improvement, SearchResult

_WORTH_COMPILING = 1_000_000  # evaluations × cells: about a second of the plain loop


def evolve(
    problem: Problem,
    algorithm: Algorithm | None = None,
    *,
    seed: int | None = None,
    run: int = 0,
    start: ArchitectureLike | None = None,
    observe: Callable[[Search], object] | None = None,
    loop: str = "auto",
) -> SearchResult:
    """Run ENAS until it creates an optimum, or its budget is spent.

    Args:
        problem: an `Mcc` or any `Problem`.
        algorithm: by default the paper's (1+1).
        seed: without one, a seed is drawn, which the result gives.
        run: with `seed`, names one run of a sweep.
        start: an architecture that fills the initial population.
        observe: is called with the `Search` after every generation, in the plain loop.
        loop: "plain", "compiled" or "auto". The run is the same in each.

    Returns:
        A `SearchResult`: a `NoisyResult` under noise, and an `ArchiveResult` from GSEMO.

    Raises:
        CheckFailed: if the evaluator's tables and a real forward pass disagree.

    >>> from geonas import Mcc
    >>> result = evolve(Mcc(classes=4, r=3), Algorithm(inner="global"), seed=1)
    >>> result.accuracy, result.stop_reason
    (1.0, 'optimum')
    """
    search = Search(problem, algorithm, seed=seed, run=run, start=start)
    job, loop = search.job, choice("loop", loop, ("auto", "plain", "compiled"))
    job.check_history()
    long = job.expected_evaluations * problem.classes > _WORTH_COMPILING
    runs = None
    if job.compiles and observe is None and (loop == "compiled" or (loop == "auto" and long)):
        from geonas.search.engine.compiled import compile_job

        runs = compile_job(job, search.seed)
    if loop == "compiled" and runs is None:
        raise InputError(
            "loop 'compiled' needs built-in or decorated operators, the evaluator formula or "
            "network with tables, the paper placement, and no observer"
        )
    result = drive(search, observe) if runs is None else runs.replay(search.run, search.start)
    audit(job, result)
    return result


def audit(job: Job, result: SearchResult) -> None:
    """Hold a result against the real network, if its evaluator only stands in for that."""
    evaluator, placement = job.parts.evaluator, job.algorithm.placement
    if not evaluator.stands_in(placement):
        return
    claims: list[tuple[Architecture, Any]] = [(result.architecture, result.history[-1].score)]
    if isinstance(result, ArchiveResult):
        claims += [(member.architecture, member.score) for member in result.archive[::64]]
    elif job.noisy and not result.reached_optimum:
        claims = [
            (result.architecture, evaluator.bind(job.problem, placement)(result.architecture))
        ]
    for architecture, score in claims:
        evaluator.audit(job.problem, architecture, score)


def snapshots(
    problem: Problem,
    algorithm: Algorithm,
    result: SearchResult,
    most: int,
    start: ArchitectureLike | None = None,
) -> list[tuple[Improvement, Architecture]]:
    """Replay a run for the architectures behind up to `most` of its improvements, evenly spread."""
    last = len(result.history) - 1
    chosen = (result.history[round(k * last / (most - 1))] for k in range(most))
    wanted = {step.generation: step for step in chosen}
    found: list[tuple[Improvement, Architecture]] = []
    search = Search(problem, algorithm, seed=result.seed, run=result.run, start=start)
    judge = search.judge()
    while len(found) < len(wanted):
        search.tell(list(map(judge, search.ask())))
        if search.generations in wanted:
            best = judge.champion if isinstance(judge, Watchful) and judge.noisy else search.best
            found.append((wanted[search.generations], best))
    return found
