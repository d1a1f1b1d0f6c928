"""Driving a batch of runs from Python, whichever loop makes them.

A *runner* has a `batch`, and an `advance` that takes it some steps further. It is given only as
many at a time as take a moment, so that progress can be shown and Ctrl-C is heard.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools
from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.compiling.kernels import is_kernel
from geonas.search.asktell import Search
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import evolved_in, records_of, result_of
from geonas.search.plan import SearchPlan
from geonas.search.repeats import check_repeatable
from geonas.search.result import SearchResult

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_SLICE_SECONDS = 0.05
_MOST_GROWTH = 8  # of a slice's steps over those of the slice before

_WORTH_COMPILING = 1_000_000  # evaluations × classes: about a second of the plain loop
_SLOWDOWN_WITH_WEIGHTS = 50
_REHEARSED = 30_000  # evaluations in the plain loop, which take about a second up to M = 50


class Runner(Protocol):
    """A `PlainBatch` or a `CompiledBatch`."""

    batch: Batch

    def advance(self, steps: int) -> None:
        """As `Batch.advance`."""


class PlainBatch:
    """The runner of one run in the plain loop.

    Args:
        search: a new one.
        observe: is called with the search after each generation.
    """

    def __init__(self, search: Search, observe: Callable[[Search], object] | None = None) -> None:
        self._search = search
        self._observe = observe
        self.batch = search.batch

    def advance(self, steps: int) -> None:
        """As `Batch.advance`."""
        for _ in range(steps):
            if self.batch.ended:
                return
            self._search.step()
            self.batch.record()
            if self._observe is not None:
                self._observe(self._search)


def slices(runner: Runner, steps: float = math.inf) -> Iterator[None]:
    """Take so many steps, or all that the wanted runs have, and yield after each slice of them."""
    size = 1
    while steps > 0 and runner.batch.ended < runner.batch.wanted:
        size = int(min(size, steps))
        began = time.perf_counter()
        runner.advance(size)
        seconds = max(time.perf_counter() - began, _SLICE_SECONDS / _MOST_GROWTH)
        steps -= size
        size = math.ceil(size * _SLICE_SECONDS / seconds)
        yield


def finish(runner: Runner, stop: Bools | None = None) -> Batch:
    """Make the wanted runs. If another thread sets `stop[0]`, `InterruptedError` is raised."""
    for _ in slices(runner):
        if stop is not None and stop[0]:
            raise InterruptedError
    return runner.batch


def plain_result(search: Search, stop: Bools | None = None) -> SearchResult:
    """Make a new search's run in the plain loop."""
    return result_of(search.plan, search.seed, finish(PlainBatch(search), stop))


def is_worth_compiling(plan: SearchPlan, generations: int = 0) -> bool:
    """Whether one run is likely to take longer in the plain loop than loading the compiled one.

    `generations` is a length that the run is known to reach, whatever the plan expects.
    """
    evaluations = max(plan.expected_evaluations, plan.cost.evaluations(generations))
    if plan.placement.inherits:  # each block of the start is scored too
        evaluations = _SLOWDOWN_WITH_WEIGHTS * (evaluations + plan.parents * plan.largest_start)
    return bool(evaluations * plan.problem.classes > _WORTH_COMPILING)


def compiled_runs(plan: SearchPlan, seed: int) -> "CompiledRuns | None":
    """A plan's compiled runs, or None if it needs the plain loop. Only the first loads Numba."""
    scorer = plan.scorer(growth=1) if plan.compiles else None
    if not is_kernel(scorer):
        return None
    from geonas.search.engine.compiled import CompiledRuns

    if plan.decorated:
        short = _shortened(plan)
        _rehearse(short, CompiledRuns(short, seed, scorer))
    return CompiledRuns(plan, seed, scorer)


def _shortened(plan: SearchPlan) -> SearchPlan:
    """The same search, with a budget that the plain loop spends in about a second."""
    effort = 1 + plan.problem.classes // 50
    if plan.placement.inherits:
        effort *= _SLOWDOWN_WITH_WEIGHTS
    generations = max(3, _REHEARSED // (plan.cost.per_generation * effort))
    if plan.budget is not None:
        generations = min(generations, plan.budget)
    with collected_notes():  # the user has had them
        algorithm = replace(plan.algorithm, max_generations=generations)
        return SearchPlan(plan.problem, algorithm, plan.given_start)


def _rehearse(plan: SearchPlan, compiled: "CompiledRuns") -> None:
    """Refuse decorated parts whose first run depends on the loop, or on more than the seed."""
    with collected_notes():
        search = Search(plan.problem, plan.algorithm, seed=compiled.seed, start=plan.given_start)
        rehearsal = plain_result(search)
    check_repeatable(plan, compiled.seed, rehearsal.generations)
    if result_of(plan, compiled.seed, finish(compiled.begin(range(1), history=True))) != rehearsal:
        raise InputError(
            f"{plan.decorated} gives one run compiled and another uncompiled. Keep its state in "
            "memory alone, and its integers within 64 bits. Compiled, 2 ** -1 is 0: write 2.0"
        )


def compiled_records(
    compiled: "CompiledRuns", runs: range, stop: Bools | None = None, *, audit: bool = False
) -> NDArray[np.void]:
    """The records of some runs.

    With `audit`, the first run's outcome is held against the real network. If the plan
    `audits_every_run`, all are.
    """
    plan = compiled.plan
    runner = compiled.begin(runs)
    audited = len(runs) if plan.audits_every_run else int(audit and plan.is_audited)
    test_accuracies = []
    for wanted in range(1, audited + 1):
        runner.batch.wanted = wanted
        run = finish(runner, stop).run
        outcome = evolved_in(plan, run, run.recorder.outcome_row)
        plan.audit(outcome)
        test_accuracies.append(outcome.test_accuracy())
    runner.batch.wanted = len(runs)
    return records_of(plan, finish(runner, stop), test_accuracies)
