"""Compiling the loop of a plan, and the ways to run it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.arrays import Bools, Floats
from geonas.base.errors import InputError
from geonas.base.workers import thread_pool, wait_for
from geonas.compiling import jit
from geonas.compiling.kernels import zeros
from geonas.search.asktell import Search
from geonas.search.counts_only import CountScorer, CountsOnly
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.repeats import check_repeatable
from geonas.search.engine.batch import Batch, run_batch
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import NEVER, Log, new_log
from geonas.search.engine.loops.base import LEADER, Loop
from geonas.search.engine.plain import drive
from geonas.search.individuals import Individual, Individuals, OutOfRoom
from geonas.search.offspring import from_genes
from geonas.search.outcome import Outcome, build_result
from geonas.search.plan import SearchPlan
from geonas.search.result import SearchResult

Result = TypeVar("Result")
RunProgress: TypeAlias = Callable[[int, float], object]
"""Called now and then with a run's generation, and its best accuracy so far."""

# Work is reckoned in updates of one cell's score, which take a few nanoseconds each.
_UPDATES_BETWEEN_LOOKS = 2**20  # at the stop flag, so that Ctrl-C is heard within milliseconds
_UPDATES_PER_WEIGHTED_EVALUATION = 64  # the most that inherited weights multiply the work by

_REHEARSED = 30_000  # evaluations in the plain loop, which take about a second up to M = 50


class Kernels(NamedTuple):
    """The kernels that make up a compiled search, in the order in which `run_batch` takes them."""

    loop: Loop
    breeder: Breeder
    individuals: Individuals


class CompiledRuns:
    """The runs of one plan under one seed. Its methods may run in several threads at once.

    Args:
        plan: the search.
        seed: that of all its runs.
        scorer: the evaluator's kernel, or None if weights are inherited.
    """

    def __init__(self, plan: SearchPlan, seed: int, scorer: CountScorer | None) -> None:
        self.plan = plan
        self._seed = seed
        self._scorer = scorer
        self._growth = 1  # how many times their first room the kernels have
        self._kernels = lru_cache(maxsize=2)(self._new_kernels)
        self._batch = _whole_runs(plan, seed)
        decorated = [repr(code) for code in plan.own.values() if isinstance(code, OwnPart)]
        self._custom_parts = ", ".join(decorated)

        rehearsal = self._rehearse() if decorated else None
        self._run_batch = self._compile()
        if rehearsal is not None:
            self._compare(rehearsal)

    def _new_kernels(self, growth: int, further_rows: int) -> Kernels:
        plan = self.plan
        breeder, selection = plan.kernels(plan.regime.seen_scale, compiled=True)
        loop = plan.regime.compiled_loop(breeder, selection, self._scorer, growth)
        if plan.inheritance is not None:
            return Kernels(loop, breeder, plan.inheritance.kernel(loop.rows + further_rows, growth))
        assert self._scorer is not None
        by_gain = plan.regime.sees_true_scores and not breeder.mates
        return Kernels(loop, breeder, CountsOnly(self._scorer, by_gain))

    def _compile(self) -> Callable[..., None]:
        kernels = jit.for_kernel(*self._kernels(self._growth, 0), self._batch)
        try:
            return jit.specialised(run_batch, (*kernels, self.log(0), np.zeros(1, bool)))
        except (jit.NumbaError, ValueError) as error:
            if not self._custom_parts:
                raise
            raise InputError(
                f"Numba cannot compile {self._custom_parts}: {jit.reason(error)}. Keep to numbers, "
                "tuples, NumPy and math, or leave out the decorator and write a plain function"
            ) from error

    def _rehearse(self) -> SearchResult:
        """The first run, or its beginning, with the user's code uncompiled."""
        plan = self.plan
        effort = (1 + plan.problem.classes // 50) * _work_per_evaluation(plan)
        generations = max(3, _REHEARSED // (plan.cost.per_generation * effort))
        short = replace(plan.algorithm, max_generations=min(generations, self._batch.budget))
        rehearsal = drive(Search(plan.problem, short, seed=self._seed, start=plan.start))
        check_repeatable(plan, self._seed, rehearsal.generations)
        return rehearsal

    def _compare(self, rehearsal: SearchResult) -> None:
        if self._one_run(0, rehearsal.generations, np.zeros(1, bool)) != rehearsal:
            raise InputError(
                f"{self._custom_parts} gives one run compiled and another uncompiled. Keep its "
                "state in memory alone, and its integers within 64 bits. Compiled, 2 ** -1 is 0: "
                "write 2.0"
            )

    def log(self, runs: int, **room: Any) -> Log:
        """Room for what is to be recorded of so many runs. `new_log` has the keywords."""
        return new_log(runs, self.plan.genes, self.plan.score_type, **room)

    def fill(self, log: Log, first: int, stop: Bools, **changes: Any) -> Kernels:
        """Make the runs from `first` on. They are worthless if `stop[0]` is set meanwhile.

        Args:
            log: gets what is recorded, and says how many runs to make.
            first: the index of the first run.
            stop: a flag that another thread may set.
            changes: values for fields of the `Batch`.

        Returns:
            The kernels, as the last run left them.
        """
        settings = self._batch._replace(first_run=first, **changes)
        further_rows = settings.kept_outcomes + len(log.marked_genes)
        while True:
            growth = self._growth
            *kernels, batch = jit.for_kernel(*self._kernels(growth, further_rows), settings)
            try:
                with jit.generators_unused():
                    self._run_batch(*kernels, batch, log, stop)
            except OutOfRoom:
                self._growth = max(self._growth, 2 * growth)
            except Exception as error:
                if not self._custom_parts:
                    raise
                run = first + int(np.count_nonzero(log.runs.improvements))
                raise InputError(
                    f"{self._custom_parts} failed in run {run}: {error}. To debug it, call evolve "
                    f"with seed={self._seed}, run={run} and loop='plain'"
                ) from error
            else:
                return Kernels(*kernels)

    def with_history(self, first: int, count: int, stop: Bools, marks: Sequence[int] = ()) -> Log:
        """The log of `count` runs, with every improvement and the genes that each ends on."""
        needed = count * (2 * self.plan.check_history() + 1)
        while True:
            log = self.log(count, history=needed, marks=marks, outcomes=count)
            self.fill(log, first, stop)
            needed = int(log.runs.improvements.sum())
            if needed <= len(log.history_scores):
                return log

    def accuracies(self, scores: NDArray[Any]) -> Floats:
        """The accuracy of each raw score."""
        distinct, which = np.unique(scores, return_inverse=True)
        return np.array([self.plan.scale.accuracy(score) for score in distinct.tolist()])[which]

    def batch(
        self, first: int, count: int, stop: Bools, *, audit: bool = False
    ) -> NDArray[np.void]:
        """The records of `count` runs. They are worthless if `stop[0]` was set meanwhile.

        With `audit`, the first run's outcome is held against the real network. If the plan
        `audits_every_run`, all are.
        """
        plan = self.plan
        audited = count if plan.audits_every_run else int(audit and plan.is_audited)
        log = self.log(count, outcomes=audited)
        kernels = self.fill(log, first, stop, kept_outcomes=audited)
        for run in range(audited):
            if not stop[0]:
                end = self.individual(kernels, log.outcomes[run], run)
                plan.audit(end, plan.scale.fitness(log.runs.score[run]))

        columns = log.runs._asdict()
        columns["accuracy"] = self.accuracies(log.runs.score)
        records = np.empty(count, plan.regime.record_type)
        names = records.dtype.names or ()
        if "validated_accuracy" in names:
            accuracies = self.accuracies(log.runs.validated_score)
            columns["validated_accuracy"] = np.where(
                log.runs.validated_at == NEVER, np.nan, accuracies
            )
        for name in names:
            records[name] = columns[name]
        return records

    @staticmethod
    def individual(kernels: Kernels, genes: NDArray[Any], kept: int) -> Individual:
        """A whole individual from its genes, and its place among those that a batch has kept."""
        blocks = kernels.individuals.weighted_blocks(kernels.loop.rows + kept)
        return Individual(from_genes(genes.tolist()), blocks)

    def replay(self, run: int, progress: RunProgress | None = None) -> SearchResult:
        """One run, exactly as the plain loop would return it. Ctrl-C makes it return early."""
        logs: list[Log] = []

        def report() -> None:
            if progress is not None and logs:
                accuracy = self.plan.scale.accuracy(logs[-1].current_score[0].item())
                progress(int(logs[-1].current_generation[0]), accuracy)

        with thread_pool(1) as (pool, stop):
            running = pool.submit(self._one_run, run, self._batch.budget, stop, logs.append)
            try:
                wait_for(running, meanwhile=report)
            except KeyboardInterrupt:
                stop[0] = True
            return running.result()

    def _one_run(
        self, run: int, budget: int, stop: Bools, on_log: Callable[[Log], object] = id
    ) -> SearchResult:
        plan = self.plan
        at_start = self.log(1)
        self.fill(at_start, run, stop, budget=0)
        needed = 2 * min(plan.check_history(), budget) + 1
        while True:
            log = self.log(1, history=needed)
            on_log(log)
            kernels = self.fill(log, run, stop, budget=budget, kept_outcomes=1)
            needed = int(log.runs.improvements[0])
            if needed <= len(log.history_scores) or stop[0]:
                break

        generations = log.history_generations[:needed].tolist()
        fitnesses = [plan.scale.fitness(score) for score in log.history_scores[:needed].tolist()]
        history = list(zip(generations, fitnesses, strict=True))
        length = int(log.runs.generations[0])
        fitness = plan.scale.fitness(log.runs.score[0])
        if len(history) < needed:  # Ctrl-C left no time to make the run again with more room
            history.append((length, fitness))
        outcome = Outcome(
            seed=self._seed,
            run=run,
            start=from_genes(at_start.outcomes[0].tolist()),
            end=self.individual(kernels, log.outcomes[0], kept=0),
            fitness=fitness,
            generations=length,
            met_goal=bool(log.runs.reached_optimum[0]),
            interrupted=bool(stop[0]),
            history=history,
            **plan.regime.compiled_details(kernels.loop, log),
        )
        return build_result(plan, outcome)


def in_background(work: Callable[[Bools], Result], meanwhile: Callable[[], None]) -> Result:
    """Run `work(stop)` on a side thread, so that this one hears Ctrl-C, which then sets `stop`."""
    with thread_pool(1) as (pool, stop):
        running = pool.submit(work, stop)
        wait_for(running, meanwhile)
        return running.result()


def _work_per_evaluation(plan: SearchPlan) -> int:
    return _UPDATES_PER_WEIGHTED_EVALUATION if plan.placement.inherits else 1


def _whole_runs(plan: SearchPlan, seed: int) -> Batch:
    """The settings for runs from the first on, each to its end."""
    evaluations = plan.parents + plan.cost.per_generation
    updates = evaluations * plan.problem.classes * _work_per_evaluation(plan)
    return Batch(
        keys=np.array(plan.keys(seed), np.uint64),
        first_run=0,
        start=np.array(plan.start or (), np.int64).ravel(),
        budget=limits.GENERATIONS.most if plan.budget is None else plan.budget,
        stride=max(1, _UPDATES_BETWEEN_LOOKS // updates),
        scale=plan.scale,
        first_phase=plan.scale.all_triangles(),
        unreachable=plan.scale.perfect() + 1,
        marked=LEADER,
        kept_outcomes=0,
        genes=zeros(plan.genes),
    )
