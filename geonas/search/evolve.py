"""Running a search to its end, in the plain loop or in the compiled one."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.problem.architecture import ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.custom.evaluators import CustomEvaluator
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import result_of
from geonas.search.plan import SearchPlan
from geonas.search.repeats import check_repeatable
from geonas.search.result import ArchiveResult, SearchResult
from geonas.search.runners import PlainBatch, compiled_runs, is_worth_compiling, slices

if TYPE_CHECKING:
    from geonas.network.classifier import Network

IMPERFECT_OPTIMUM = (
    "the evaluator's optimum is not a perfect network under the paper placement. Its own values "
    "are reported"
)

_PLAIN_SECONDS = 2  # after which a run that was expected to be short is compiled after all
_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_BETWEEN_CHECKPOINTS = 0.1
_AUDIT_EVERY = 64  # members of an archive of counts


def evolve(
    problem: Problem,
    algorithm: Algorithm | None = None,
    *,
    seed: int | None = None,
    run: int = 0,
    start: "ArchitectureLike | Network | None" = None,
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
        start: an architecture, or a `Network` with its weights, that fills the initial population.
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
    # Ctrl-C can come halfway through a generation, when the run is not whole. So a result is made
    # now and then, which takes at most a tenth of the time.
    checkpoint = None
    next_checkpoint = 0.0
    next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
    try:
        for batch in _states(search, observe, loop):
            now = time.monotonic()
            if now >= next_checkpoint or batch.ended:
                checkpoint = result_of(plan, search.seed, batch)
                next_checkpoint = now + _SECONDS_BETWEEN_CHECKPOINTS + 10 * (time.monotonic() - now)
            if progress is not None and now >= next_report:
                next_report = now + _SECONDS_BETWEEN_REPORTS
                recorder = batch.run.recorder
                progress(batch.run.x.generation, recorder.scale.accuracy(recorder.last_score))
    except KeyboardInterrupt:
        if checkpoint is None:
            raise
        return replace(checkpoint, stop_reason="interrupted").ending_on(checkpoint.evolved)
    assert checkpoint is not None
    return checkpoint


def _states(
    search: Search, observe: Callable[[Search], object] | None, loop: str
) -> Iterator[Batch]:
    """A run as it is after each slice of time, up to its end, by the loop that suits it.

    A run that was expected to be short, and is not, begins again compiled.
    """
    plan = search.plan
    may_compile = loop != "plain" and observe is None
    compiled = None
    if may_compile and (loop == "compiled" or is_worth_compiling(plan)):
        compiled = compiled_runs(plan, search.seed)
        may_compile = False
    if compiled is None and loop == "compiled":
        raise InputError(
            "loop 'compiled' needs built-in or decorated operators, the evaluator formula or "
            "network with tables, a placement other than best and trained, and no observer"
        )
    if compiled is None:
        plain = PlainBatch(search, observe)
        deadline = time.monotonic() + _PLAIN_SECONDS
        for _ in slices(plain):
            yield plain.batch
            if may_compile and not plain.batch.ended and time.monotonic() > deadline:
                may_compile = False
                with suppress(InputError):  # a user's part that does not compile, and need not
                    if compiled := compiled_runs(plan, search.seed):
                        break
    if compiled is None:
        check_repeatable(plan, search.seed, search.generations)
        return
    runner = compiled.begin(range(search.run, search.run + 1), history=True)
    for _ in slices(runner):
        yield runner.batch


def check_result(plan: SearchPlan, result: SearchResult) -> None:
    """Audit a single run's result, and note if its optimum is only the evaluator's."""
    audit(plan, result)
    if has_imperfect_optimum(plan, result):
        note(IMPERFECT_OPTIMUM)


def audit(plan: SearchPlan, result: SearchResult) -> None:
    """Hold a result against the real network, if its evaluator only stands in for that."""
    if not plan.is_audited:
        return
    plan.audit(result.evolved)
    if isinstance(result, ArchiveResult):
        for member in result.archive[:: 1 if plan.audits_every_run else _AUDIT_EVERY]:
            plan.audit(member.evolved)


def has_imperfect_optimum(plan: SearchPlan, result: SearchResult) -> bool:
    """Whether a run met its goal by a user's evaluator, with a network that does not meet it."""
    evaluator = plan.parts.evaluator
    if not (result.reached_optimum and isinstance(evaluator, CustomEvaluator)):
        return False
    return evaluator.misses_goal(result.architecture, plan.problem, plan.target)
