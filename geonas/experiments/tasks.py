"""A sweep's unit of work: consecutive runs of one setting, wherever they are run."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools
from geonas.base.errors import InputError
from geonas.base.version import __version__
from geonas.experiments.setting import Setting
from geonas.search.algorithm import Algorithm, is_compilable
from geonas.search.asktell import Search
from geonas.search.evaluators import has_scorer, make_evaluator
from geonas.search.evolve import drive, evolve, expected_evaluations
from geonas.search.result import RUN_RECORD, SearchResult

if TYPE_CHECKING:
    from geonas.search.compiled import CompiledRuns

_TASK_SECONDS = 0.2
_MOST_RUNS = 100_000


class Task(NamedTuple):
    """Some runs of one setting. `version` is that of the geonas which asks for them."""

    setting: Setting
    algorithm: Algorithm
    seed: int
    runs: range
    version: str = __version__


def run_cost(setting: Setting, algorithm: Algorithm) -> float:
    """Rough seconds for one run. It sizes tasks and weights the progress bar, and nothing else."""
    if not is_compilable(algorithm):
        quick = has_scorer(algorithm.evaluator, algorithm.placement)
        each = 5e-5 if quick else 3e-3
    elif algorithm.population > 1:
        each = 1e-7 + 5e-9 * setting.classes
    else:
        each = 2e-8 if (algorithm.outer, algorithm.inner) == ("one-bit", "local") else 6e-8
    slower = 4 if algorithm.evaluator == "network" else 1
    return each * slower * expected_evaluations(setting.problem, algorithm)


def split(task: Task) -> Iterator[Task]:
    """Cut a task at fixed run indices, so that an interrupted sweep stores the same batches."""
    size = min(_MOST_RUNS, math.ceil(_TASK_SECONDS / run_cost(task.setting, task.algorithm)))
    for edge in range(task.runs.start // size * size, task.runs.stop, size):
        yield task._replace(
            runs=range(max(edge, task.runs.start), min(edge + size, task.runs.stop))
        )


@lru_cache(maxsize=8)
def _compiled(setting: Setting, algorithm: Algorithm, seed: int) -> "CompiledRuns":
    """Remembered by the setting, whose `code` changes when a user's edit of the network does."""
    from geonas.search.compiled import CompiledRuns

    return CompiledRuns(setting.problem, algorithm, seed)


def replay(setting: Setting, algorithm: Algorithm, seed: int, run: int) -> SearchResult:
    """One run with its history, by the faster loop."""
    if is_compilable(algorithm):
        return _compiled(setting, algorithm, seed).replay(run)
    return evolve(setting.problem, algorithm, seed=seed, run=run)


def perform(task: Task, stop: Bools | None = None) -> tuple[Setting, int, NDArray[np.void]]:
    """A task's setting, its first run and its records. Setting `stop[0]` abandons it."""
    if task.version != __version__:
        raise InputError(f"a worker has geonas {__version__}, not {task.version}. Install the same")
    flag = np.zeros(1, dtype=bool) if stop is None else stop
    problem, algorithm, runs = task.setting.problem, task.algorithm, task.runs
    if is_compilable(algorithm):
        records = _compiled(task.setting, algorithm, task.seed).batch(runs.start, len(runs), flag)
        return task.setting, runs.start, records

    def heed_flag(_: Search) -> None:
        if flag[0]:
            raise InterruptedError

    evaluate, rows = make_evaluator(problem, algorithm.evaluator, algorithm.placement), []
    for run in runs:
        result = drive(Search(problem, algorithm, seed=task.seed, run=run), evaluate, heed_flag)
        whole = (now for now, _, score in result.history if score and score.triangles == problem.n)
        rows.append((result.generations, next(whole, -1), result.accuracy, result.reached_optimum))
    return task.setting, runs.start, np.array(rows, dtype=RUN_RECORD)
