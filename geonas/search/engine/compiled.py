"""The factory that compiles a loop from a job's parts, and the ways to call it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import geonas.search
from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.base.workers import interruptibly
from geonas.compiling import jit
from geonas.compiling.kernels import zeros
from geonas.network.placement import paper_seats
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score
from geonas.problem.formula import cell_score
from geonas.problem.size import SIZES
from geonas.search.asktell import Search
from geonas.search.custom.decorators import OwnPart
from geonas.search.engine.archive import ArchiveFull, Archiving
from geonas.search.engine.batch import COLUMNS, Log, Plan, new_log, run_batch
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.loops import Generations, InPlace, OneStep
from geonas.search.engine.plain import drive
from geonas.search.evaluators.formula import FormulaScorer
from geonas.search.evaluators.validation import Share, points_for
from geonas.search.offspring import from_genes
from geonas.search.operation import MOVES
from geonas.search.outer_inner import Counted
from geonas.search.parts import Scorer
from geonas.search.plan import Job
from geonas.search.result import (
    ArchiveResult,
    Improvement,
    Member,
    NoisyResult,
    SearchResult,
    measured,
    run_record,
)
from geonas.search.scores import areas_of, pack, unpack

_SLICE = 1 << 20  # cell updates between two looks at the stop flag
_REHEARSED = 30_000  # the most evaluations of a rehearsal, which take about a second


def compile_job(job: Job, seed: int) -> "CompiledRuns | None":
    """A job's compiled runs, or None if it needs the plain loop."""
    if not job.compiles:
        return None
    scorer = job.parts.evaluator.scorer(job.problem, points_for(job.problem, job.sampling))
    return None if scorer is None else CompiledRuns(job, seed, scorer)


class CompiledRuns:
    """The runs of one job under one seed. Its methods may run in several threads at once."""

    def __init__(self, job: Job, seed: int, scorer: Scorer) -> None:
        self.job, self._seed, self._scorer = job, seed, scorer
        problem = job.problem
        self._length = 3 * (problem.classes - 1)
        self._own = ", ".join(repr(code) for code in job.own.values() if isinstance(code, OwnPart))
        budget = limits.GENERATIONS.most if job.budget is None else job.budget
        stride = max(1, _SLICE // ((job.parents + job.offspring) * problem.classes))
        keys, whole = np.array(job.keys(seed), np.uint64), pack(problem, (problem.n, 0))
        self._plan = Plan(keys, 0, zeros(0), zeros(self._length), budget, stride, whole)
        self._assemble(job.reference if job.size else 0)
        rehearsal = self._rehearse() if self._own else None
        example = (*jit.for_kernel(*self._records, self._plan), self.log(0), np.zeros(1, bool))
        try:
            self._kernel: Any = jit.specialised(
                run_batch, example, geonas.search, paper_seats, cell_score
            )
        except (jit.NumbaError, ValueError) as error:
            if not self._own:
                raise
            raise InputError(
                f"Numba cannot compile {self._own}: {jit.reason(error)}. Keep to numbers, tuples, "
                "NumPy and math, or leave out the decorator and write a plain function"
            ) from error
        if rehearsal is not None:
            self._compare(rehearsal)

    def _assemble(self, room: int) -> None:
        job, scorer = self.job, self._scorer
        gauge = Share(job.sampling.points) if job.sampling else areas_of(job.problem)
        breeder, selection = job.records(gauge, compiled=True, room=room)
        self._records = (self._loop(breeder, selection), breeder, scorer)

    def _loop(self, breeder: Breeder, selection: Any) -> Any:
        """The quickest loop that serves these parts."""
        job, length = self.job, self._length
        optimum = pack(job.problem, job.problem.optimum)
        if job.size is not None:
            front = zeros(0) if job.front is None else job.front
            goal = (front, int((front >= 0).sum()) or -1, zeros(1), optimum)
            genes, areas = zeros(len(selection.rows), length), areas_of(job.problem)
            return Archiving(selection, genes, SIZES[job.size], *goal, areas, job.reference)
        forgets = job.parts.selection.accepts_ties is None
        if job.parents > 1 or job.offspring > 1 or job.noisy or forgets:
            modes = (optimum, job.noisy, forgets)
            return Generations(job.population(), selection, *modes, zeros(length), zeros(1))
        law = breeder.mutation
        one_step = isinstance(law, Counted) and not len(law.picks) and not len(law.steps)
        loop = OneStep if one_step and isinstance(self._scorer, FormulaScorer) else InPlace
        return loop(zeros(length), selection, optimum, zeros(2, 64), np.ravel(MOVES))

    def _rehearse(self) -> SearchResult:
        """The first run, or its beginning, with the user's code uncompiled."""
        job = self.job
        budget = max(3, _REHEARSED // (job.offspring * (1 + job.problem.classes // 50)))
        short = replace(job.algorithm, max_generations=min(budget, self._plan.budget))
        return drive(Search(job.problem, short, seed=self._seed))

    def _compare(self, rehearsal: SearchResult) -> None:
        if self._replay(0, None, rehearsal.generations, np.zeros(1, bool)) != rehearsal:
            raise InputError(
                f"{self._own} gives one run compiled and another uncompiled. Keep its state in "
                "memory alone, and its integers within 64 bits. Compiled, 2 ** -1 is 0: write 2.0"
            )

    def log(self, runs: int, **room: Any) -> Log:
        """Room for what is to be recorded: see `new_log`."""
        return new_log(runs, self._length, **room)

    def fill(self, log: Log, first: int, stop: Bools, **changes: Any) -> Any:
        """Make the runs from `first` on. Returns the loop as the last run left it."""
        while True:
            arguments = jit.for_kernel(
                *self._records, self._plan._replace(first_run=first, **changes)
            )
            try:
                self._kernel(*arguments, log, stop)
            except ArchiveFull:
                self._assemble(2 * len(arguments[0].genes))
            except Exception as error:
                if not self._own:
                    raise
                run = first + int(np.count_nonzero(log.results[:, COLUMNS.index("improvements")]))
                raise InputError(
                    f"{self._own} failed in run {run}: {error}. To debug it, call evolve with "
                    f"seed={self._seed}, run={run} and loop='plain'"
                ) from error
            else:
                return arguments[0]

    def accuracies(self, packed: Ints) -> Floats:
        """The accuracy of each packed score."""
        distinct, which = np.unique(packed, return_inverse=True)
        gauge = areas_of(self.job.problem)
        return np.array([gauge.accuracy(score) for score in distinct.tolist()])[which]

    def batch(
        self, first: int, count: int, stop: Bools, *, audit: bool = False
    ) -> NDArray[np.void]:
        """The records of `count` runs. They are worthless if `stop[0]` was set meanwhile.

        With `audit`, the first run's outcome is held against the real network.
        """
        log, job = self.log(count), self.job
        self.fill(log, first, stop)
        columns = dict(zip(COLUMNS, log.results.T, strict=True))
        if audit and not stop[0]:
            outcome, score = from_genes(log.outcomes[0].tolist()), int(columns["score"][0])
            job.parts.evaluator.audit(job.problem, outcome, unpack(job.problem, score))
        columns |= {
            "reached_optimum": columns["reached"],
            "accuracy": self.accuracies(columns["score"]),
        }
        columns["members"], columns["hypervolume"] = log.measures.T
        if job.noisy:
            then = self.accuracies(columns["validated_score"])
            columns["validated_accuracy"] = np.where(columns["validated_at"] < 0, np.nan, then)
        records = np.empty(count, run_record(noisy=job.noisy, archives=job.size is not None))
        for name in records.dtype.names or ():
            records[name] = columns[name]
        return records

    def replay(self, run: int, start: Architecture | None = None) -> SearchResult:
        """One run, exactly as the plain loop would return it."""
        stop = np.zeros(1, dtype=bool)
        try:
            return interruptibly(lambda: self._replay(run, start, self._plan.budget, stop))
        finally:
            stop[0] = True

    def _replay(
        self, run: int, start: Architecture | None, budget: int, stop: Bools
    ) -> SearchResult:
        job, problem = self.job, self.job.problem
        genes, first = np.array(start or (), np.int64).ravel(), self.log(1)
        self.fill(first, run, stop, start=genes, budget=0)
        room, needed = 0, 2 * min(job.check_history(), budget) + 1
        while needed > room:
            room, log = needed, self.log(1, history=needed)
            loop = self.fill(log, run, stop, start=genes, budget=budget)
            row = dict(zip(COLUMNS, log.results[0].tolist(), strict=True))
            needed = row["improvements"]

        def of(packed: int) -> tuple[float, Score | None]:
            return measured(problem, unpack(problem, int(packed)))

        common: tuple[Any, ...] = (
            *(from_genes(log.outcomes[0].tolist()), of(row["score"])[0], row["generations"]),
            *(job.evaluations(row["generations"]), "optimum" if row["reached"] else "budget"),
            *(self._seed, run, from_genes(first.outcomes[0].tolist())),
            tuple(Improvement(now, *of(score)) for now, score in log.history[:needed].tolist()),
        )
        if job.noisy:
            seen = row["validated_at"] >= 0
            then = (row["validated_at"], of(row["validated_score"])[0]) if seen else (None, None)
            return NoisyResult(*common, *then, row["blocks"])  # type: ignore[call-arg]
        if job.size is not None:
            held = loop.archive
            archive = tuple(
                Member(
                    int(held.sizes[k]),
                    *of(held.scores[k]),
                    from_genes(list(map(int, loop.genes[held.rows[k]]))),
                )
                for k in range(held.members[0])
            )
            volume = float(log.measures[0, 1])
            return ArchiveResult(*common, job.size, archive, volume, job.reference)  # type: ignore[call-arg]
        return SearchResult(*common)
