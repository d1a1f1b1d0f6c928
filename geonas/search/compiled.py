"""Calling the compiled loop: many runs at full speed, or one with its history."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.arrays import Bools, Ints
from geonas.base.jit import kernel
from geonas.base.workers import interruptibly
from geonas.problem.architecture import Architecture
from geonas.problem.mcc import Mcc
from geonas.search import kernels, native
from geonas.search.algorithm import Algorithm, budget_of, check_history, stream_key
from geonas.search.asktell import from_genes
from geonas.search.evaluators import copy_vectors, make_scorer
from geonas.search.operators import CROSSOVERS, MOST_PICKS, first_best, mutation_law
from geonas.search.result import RUN_RECORD, Improvement, SearchResult
from geonas.search.scorers import FormulaScorer, pack, unpack


def private(values: Any, dtype: type = np.int64) -> NDArray[Any]:
    """A copy that shares no cache line with another thread's arrays."""
    source: NDArray[Any] = np.asarray(values, dtype=dtype)
    copy = np.empty(source.size + 32, source.dtype)[16 : 16 + source.size].reshape(source.shape)
    copy[...] = source
    return copy


class CompiledRuns:
    """The runs of one setting under one seed. Its methods may run in several threads at once."""

    def __init__(self, problem: Mcc, algorithm: Algorithm, seed: int) -> None:
        self._problem, self._algorithm, self._seed = problem, algorithm, seed
        self._key = np.uint64(stream_key(problem, algorithm, seed))
        self._scorer = make_scorer(problem, algorithm.evaluator)
        budget = budget_of(algorithm)
        self._plan = kernels.Plan(
            algorithm.population,
            CROSSOVERS.index(str(algorithm.crossover)),
            algorithm.init_max or problem.r,
            limits.GENERATIONS.most if budget is None else budget,
            pack(problem, (problem.n, 0)),
            pack(problem, problem.optimum),
        )
        law = mutation_law(problem.classes - 1, algorithm.outer, algorithm.inner)
        loop: Any = kernels.Many if algorithm.population > 1 else kernels.Single
        one_step = loop is kernels.Single and not law.picks and not law.steps
        if one_step and isinstance(self._scorer, FormulaScorer):
            loop = kernels.OneStep
        self._loop = loop(copy_vectors(law, private))
        variant = loop.__name__ + type(self._scorer).__name__
        self._kernel = kernel(kernels.run_batch, *native.RULES, native.put_cell, variant=variant)

    def batch(self, first: int, count: int, stop: Bools) -> NDArray[np.void]:
        """The records of `count` runs. They are worthless if `stop[0]` was set meanwhile."""
        results = self._run(self._plan, first, count, None, 0, stop)[0]
        problem, records = self._problem, np.empty(count, RUN_RECORD)
        records["generations"], records["first_phase"], scores, _ = results.T
        records["reached_optimum"] = scores >= self._plan.optimum
        distinct, which = np.unique(scores, return_inverse=True)
        accuracies = [problem.accuracy(unpack(problem, score)) for score in distinct.tolist()]
        records["accuracy"] = np.array(accuracies)[which]
        return records

    def replay(self, run: int, start: Architecture | None = None) -> SearchResult:
        """One run, exactly as the plain loop would return it."""
        stop = np.zeros(1, dtype=bool)
        try:
            return interruptibly(lambda: self._replay(run, start, stop))
        finally:
            stop[0] = True

    def _replay(self, run: int, start: Architecture | None, stop: Bools) -> SearchResult:
        problem = self._problem
        first = self._run(self._plan._replace(budget=0), run, 1, start, 0, stop)[2]
        room, needed = 0, 2 * check_history(problem, self._algorithm) + 1
        while needed > room:
            room = needed
            results, history, last = self._run(self._plan, run, 1, start, room, stop)
            generations, _, packed, needed = results[0].tolist()
        scores = [(now, unpack(problem, score)) for now, score in history[:needed].tolist()]
        return SearchResult(
            last,
            problem.accuracy(unpack(problem, packed)),
            generations,
            self._plan.size * (generations + 1),
            "optimum" if packed >= self._plan.optimum else "budget",
            self._seed,
            run,
            first,
            tuple(Improvement(now, problem.accuracy(score), score) for now, score in scores),
        )

    def _run(
        self,
        plan: kernels.Plan,
        first: int,
        count: int,
        start: Architecture | None,
        history_room: int,
        stop: Bools,
    ) -> tuple[Ints, Ints, Architecture]:
        """The kernel's results and history, and the best parent at the end of the last run."""
        size = plan.size
        work = kernels.Work(
            state=private([0], np.uint64),
            genes=private(np.zeros((2 * size, 3 * (self._problem.classes - 1)))),
            rows=private(np.zeros(2 * size)),
            scores=private(np.zeros(2 * size)),
            survivors=private(np.zeros(size)),
            spare=private(np.zeros((2, 2 * size))),
            undo=private(np.zeros(4 * MOST_PICKS)),
            ahead=private(np.zeros((2, 64))),
        )
        scorer, genes = copy_vectors(self._scorer, private), private(start or ()).ravel()
        results, history = np.zeros((count, 4), np.int64), np.zeros((history_room, 2), np.int64)
        key: Any = self._key
        self._kernel(self._loop, plan, scorer, work, key, first, genes, results, history, stop)
        best = work.rows[first_best(work.scores, size, 2 * size)]
        return results, history, from_genes(work.genes[best].tolist())
