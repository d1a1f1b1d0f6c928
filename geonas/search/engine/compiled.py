"""Making a plan's runs by compiled code."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from geonas.base.errors import InputError
from geonas.compiling import jit
from geonas.compiling.kernels import OutOfRoom
from geonas.search.engine.assembly import new_batch, new_run, quickest_loop
from geonas.search.engine.batch import Batch
from geonas.search.engine.run import Run
from geonas.search.plan import SearchPlan


class CompiledRuns:
    """The runs of one plan under one seed. Several threads may each begin some of them.

    Args:
        plan: the search.
        seed: that of all its runs.
        scorer: `plan.scorer(growth=1)`, which must be a kernel.

    Attributes:
        growth: how many times their first room the kernels have been found to need.
    """

    def __init__(self, plan: SearchPlan, seed: int, scorer: Any) -> None:
        self.plan = plan
        self.seed = seed
        self.growth = 1
        self._first_scorer = scorer
        self._run = lru_cache(maxsize=1)(self._new_run)

    def begin(
        self, runs: range, *, history: bool = False, marks: Sequence[int] = ()
    ) -> "CompiledBatch":
        """Some runs, ready to be made.

        Args:
            runs: their indices.
            history: whether to list their improvements.
            marks: the generations at which to count each run's blocks.
        """
        return CompiledBatch(self, runs, history, marks)

    def compiled(self, runs: range, history: bool, marks: Sequence[int]) -> jit.Compiled:
        """`Batch.advance`, compiled for a new batch."""
        plan = self.plan
        run = self._run(self.growth)
        room = self.growth * len(runs) * (2 * plan.check_history() + 1) if history else 0
        loop = quickest_loop(plan, run)
        batch = new_batch(plan, run, loop, self.seed, runs, history=room, marks=marks)
        try:
            return jit.Compiled(Batch.advance, batch)
        except Exception as error:  # Numba raises many kinds
            if not plan.decorated or isinstance(error, InputError):
                raise
            raise InputError(
                f"Numba cannot compile {plan.decorated}: {jit.reason(error)}. Keep to numbers, "
                "tuples, NumPy and math, or leave out the decorator and write a plain function"
            ) from error

    def _new_run(self, growth: int) -> Run:
        scorer = self._first_scorer if growth == 1 else self.plan.scorer(growth)
        return new_run(self.plan, scorer, growth)


class CompiledBatch:
    """A batch of runs in compiled code. `CompiledRuns.begin` has the arguments.

    Attributes:
        batch: the kernel, as the last call of `advance` left it.
    """

    def __init__(
        self, source: CompiledRuns, runs: range, history: bool, marks: Sequence[int]
    ) -> None:
        self._source = source
        self._options = runs, history, marks
        self._steps_taken = 0
        self._start()

    def _start(self) -> None:
        self._growth = self._source.growth
        self._advance = self._source.compiled(*self._options)
        self.batch: Batch = self._advance.kernel

    def advance(self, steps: int) -> None:
        """As `Batch.advance`. If room runs out, all is made again with twice as much."""
        source = self._source
        self._steps_taken += steps
        while True:
            try:
                with jit.generators_unused() if source.plan.decorated else nullcontext():
                    return self._advance(steps)
            except OutOfRoom:
                source.growth = max(source.growth, 2 * self._growth)
                wanted = self.batch.wanted
                self._start()
                self.batch.wanted = wanted
                steps = self._steps_taken
            except Exception as error:
                if not source.plan.decorated:
                    raise
                run = self._options[0][min(self.batch.ended, self.batch.wanted - 1)]
                raise InputError(
                    f"{source.plan.decorated} failed in run {run}: {error}. To debug it, call "
                    f"evolve with seed={source.seed}, run={run} and loop='plain'"
                ) from error
