"""A sweep's unit of work: consecutive runs of one setting, wherever they are run."""

import math
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools
from geonas.base.errors import InputError
from geonas.base.version import __version__
from geonas.experiments.setting import Setting
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.custom.copies import fresh_everything
from geonas.search.custom.operators import Own
from geonas.search.engine.plain import drive
from geonas.search.evolve import audit
from geonas.search.plan import Job
from geonas.search.result import record_of

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_TASK_SECONDS = 0.2
_MOST_RUNS = 100_000
_REMEMBERED = 8

_prepared: dict[tuple[str, Setting], "CompiledRuns | None"] = {}
_preparing = threading.Lock()


class Task(NamedTuple):
    """Some runs of one setting.

    `sweep` is unique to a call, as a user's code may have changed since the last one. `version` is
    that of the geonas which asks.
    """

    setting: Setting
    algorithm: Algorithm
    seed: int
    runs: range
    sweep: str
    audit: bool = True
    version: str = __version__


def run_cost(job: Job) -> float:
    """Rough seconds for one run. It sizes tasks and weights the progress bar, and nothing else."""
    each = job.parts.evaluator.seconds if job.algorithm.placement == "paper" else 2e-2
    if job.compiles:
        simple = job.parents == job.offspring == 1 and not job.noisy
        each = 3e-8 if simple else 1e-7 + 5e-9 * job.problem.classes
        each *= 3 if job.parts.evaluator.stands_in("paper") else 1
    return 1e-6 + each * job.expected_evaluations


def split(task: Task, cost: float) -> Iterator[Task]:
    """Cut a task at fixed run indices, so that an interrupted sweep stores the same batches.

    The first run of the first part is the setting's sample for the audit; with a user's code, that
    of every part.
    """
    size, runs = min(_MOST_RUNS, math.ceil(_TASK_SECONDS / cost)), task.runs
    for edge in range(runs.start // size * size, runs.stop, size):
        part = range(max(edge, runs.start), min(edge + size, runs.stop))
        yield task._replace(runs=part, audit=part.start == runs.start or bool(task.setting.code))


def compiled_runs(job: Job, seed: int) -> "CompiledRuns | None":
    """A job's compiled runs, if it can have them. Numba is loaded only then."""
    if not job.compiles:
        return None
    from geonas.search.engine.compiled import compile_job

    return compile_job(job, seed)


def _remembered(task: Task) -> "CompiledRuns | None":
    key = (task.sweep, task.setting)
    with _preparing:
        if key not in _prepared:
            _prepared[key] = compiled_runs(Job(task.setting.problem, task.algorithm), task.seed)
            if len(_prepared) > _REMEMBERED:
                del _prepared[next(iter(_prepared))]
        return _prepared[key]


def searches(job: Job, seed: int, runs: range | list[int]) -> Iterator[Search]:
    """A plain search for each run, with a fresh copy of all that a user's code holds."""
    copied = fresh_everything(job.algorithm) if job.own else lambda: job.algorithm
    judge = None if isinstance(job.parts.evaluator, Own) else job.judge()
    for run in runs:
        search = Search(job.problem, copied(), seed=seed, run=run)
        search.judge(judge)
        yield search


def perform(task: Task, stop: Bools | None = None) -> tuple[Setting, int, NDArray[np.void]]:
    """A task's setting, its first run and its records. Setting `stop[0]` abandons it."""
    if task.version != __version__:
        raise InputError(f"a worker has geonas {__version__}, not {task.version}. Install the same")
    flag, runs = np.zeros(1, dtype=bool) if stop is None else stop, task.runs
    if compiled := _remembered(task):
        return (
            task.setting,
            runs.start,
            compiled.batch(runs.start, len(runs), flag, audit=task.audit),
        )

    def heed_flag(_: Search) -> None:
        if flag[0]:
            raise InterruptedError

    job, record = Job(task.setting.problem, task.algorithm), task.setting.record
    rows: list[tuple[object, ...]] = []
    for search in searches(job, task.seed, runs):
        result = drive(search, heed_flag)
        if task.audit and not rows:
            audit(job, result)
        values = record_of(job.problem, result)
        rows.append(tuple(values[name] for name in record.names))
    return task.setting, runs.start, np.array(rows, dtype=record)
