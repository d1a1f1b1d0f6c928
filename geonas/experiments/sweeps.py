"""Running a grid of problems and algorithms into a result file."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any

from geonas.base import limits
from geonas.base.checks import seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.text import PathLike
from geonas.base.workers import Progress, as_finished, count_workers, process_pool, thread_pool
from geonas.experiments import store
from geonas.experiments.cluster import cluster_pool
from geonas.experiments.reports import Report, Runs, build_report
from geonas.experiments.setting import Setting, describe
from geonas.experiments.tasks import Task, perform, run_cost, split
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm, check_search, is_compilable


def sweep(
    problems: Mcc | Iterable[Mcc],
    algorithms: Algorithm | Iterable[Algorithm],
    path: PathLike,
    *,
    runs: int,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Make `runs` runs of every algorithm on every problem, and report on them.

    Only runs that the file lacks are made, so the same call resumes after any interruption. Without
    a `seed` the file's own is used. Results depend on neither `workers` nor a Dask `scheduler`.
    """
    runs, workers = limits.RUNS.check(whole("runs", runs, 1)), count_workers(workers)
    seed = None if seed is None else seed_or_draw(seed)
    grid = _grid(problems, algorithms)
    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(cluster_pool(scheduler))
        results = stack.enter_context(store.writing(path, seed, list(grid)))
        missing = [
            Task(setting, algorithm, results.seed, gap)
            for setting, algorithm in grid.items()
            for gap in results.missing(setting, runs)
        ]
        cost = {setting: run_cost(setting, algorithm) for setting, algorithm in grid.items()}
        done, total = 0.0, sum(cost[task.setting] * len(task.runs) for task in missing)

        work: Callable[[Task], Any] = perform
        pool: Executor
        if cluster is not None:
            pool, workers = cluster[0], 2 * cluster[1]  # with room for workers that join later
        elif workers == 1 or all(is_compilable(task.algorithm) for task in missing):
            pool, stop = stack.enter_context(thread_pool(workers))
            work = partial(perform, stop=stop)
        else:  # the plain loop holds the GIL
            pool = stack.enter_context(process_pool(workers))
        tasks = (part for task in missing for part in split(task))
        for setting, first, records in as_finished(pool, work, tasks, 3 * workers):
            results.add(setting, first, records)
            done += cost[setting] * len(records)
            if progress is not None:
                progress(done, total)
        stored = ((setting, *results.runs(setting)) for setting in grid)
        return build_report(
            Runs(setting, results.seed, indices[:runs], records[:runs])
            for setting, indices, records in stored
        )


def _grid(
    problems: Mcc | Iterable[Mcc], algorithms: Algorithm | Iterable[Algorithm]
) -> dict[Setting, Algorithm]:
    sizes = list(problems) if isinstance(problems, Iterable) else [problems]
    methods = list(algorithms) if isinstance(algorithms, Iterable) else [algorithms]
    if not sizes or not methods:
        raise InputError("problems and algorithms must each hold at least one")
    limits.SETTINGS.check(len(sizes) * len(methods))
    grid: dict[Setting, Algorithm] = {}
    for problem, algorithm in product(sizes, methods):
        check_search(problem, algorithm)
        setting = describe(problem, algorithm)
        if grid.setdefault(setting, algorithm) != algorithm and setting.code:
            raise InputError(f"two algorithms are both called {setting.label}. Rename a function")
    return grid
