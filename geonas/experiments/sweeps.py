"""Running a grid of problems and algorithms into a result file."""

import secrets
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any

from geonas.base import limits
from geonas.base.checks import seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.workers import Progress, as_finished, count_workers, process_pool, thread_pool
from geonas.experiments.cluster import cluster_pool
from geonas.experiments.groups import Collector
from geonas.experiments.recheck import recheck
from geonas.experiments.reports import Report, build_report
from geonas.experiments.setting import Setting, describe
from geonas.experiments.tasks import Task, perform, run_cost, split
from geonas.experiments.writer import Writer, writing
from geonas.files.text import PathLike, located
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.plan import Job


def sweep(
    problems: Problem | Iterable[Problem],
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

    Only runs that the file lacks are made, so the same call resumes after any interruption.
    Results depend on neither `workers` nor `scheduler`.

    Args:
        problems: one `Mcc` or `Problem`, or several.
        algorithms: one `Algorithm`, or several.
        path: the result file.
        runs: of each setting.
        seed: by default the file's own, or a new one.
        workers: cores to use; by default all.
        scheduler: the address of a Dask scheduler, whose workers then make the runs.
        progress: is called with the work done and the work in all.

    Returns:
        The `Report` on what was asked for.

    Raises:
        CheckFailed: if the evaluator's tables and a real forward pass disagree.
    """
    runs, workers = limits.RUNS.check(whole("runs", runs, 1)), count_workers(workers)
    seed, call = None if seed is None else seed_or_draw(seed), secrets.token_hex(8)
    grid = _grid(problems, algorithms)
    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(cluster_pool(scheduler))
        results = stack.enter_context(writing(path, seed))
        with located(path):
            grid = _admit(results, grid, call)
        missing = [
            Task(setting, job.algorithm, results.seed, gap, call)
            for setting, job in grid.items()
            for gap in results.missing(setting, runs)
        ]
        cost = {setting: run_cost(job) for setting, job in grid.items()}
        done, total = 0.0, sum(cost[task.setting] * len(task.runs) for task in missing)

        work: Callable[[Task], Any] = perform
        pool: Executor
        if cluster is not None:
            pool, workers = cluster.pool, 2 * cluster.threads  # with room for workers that join
        elif workers == 1 or all(grid[task.setting].compiles for task in missing):
            pool, stop = stack.enter_context(thread_pool(workers))
            work = partial(perform, stop=stop)
        else:  # the plain loop holds the GIL
            pool = stack.enter_context(process_pool(workers))

        def idle() -> None:
            results.commit()
            if cluster is not None:
                cluster.watch()

        tasks = (part for task in missing for part in split(task, cost[task.setting]))
        for setting, first, records in as_finished(pool, work, tasks, 3 * workers, idle):
            results.add(setting, first, records)
            done += cost[setting] * len(records)
            if progress is not None:
                progress(done, total)
        results.commit(wait=True)
        found = Collector()
        for setting in grid:
            found.add(path, results, setting, runs)
        return build_report(found, [job.algorithm for job in grid.values() if job.own])


def _grid(
    problems: Problem | Iterable[Problem], algorithms: Algorithm | Iterable[Algorithm]
) -> dict[Setting, Job]:
    sizes = list(problems) if isinstance(problems, Iterable) else [problems]
    methods = list(algorithms) if isinstance(algorithms, Iterable) else [algorithms]
    if not sizes or not methods:
        raise InputError("problems and algorithms must each hold at least one")
    limits.SETTINGS.check(len(sizes) * len(methods))
    grid: dict[Setting, Job] = {}
    for problem, algorithm in product(sizes, methods):
        job = Job(problem, algorithm)
        setting = describe(job)
        if grid.setdefault(setting, job).algorithm != algorithm and setting.code:
            raise InputError(f"two algorithms are both called {setting.label}. Rename a function")
    return grid


def _admit(results: Writer, wanted: dict[Setting, Job], call: str) -> dict[Setting, Job]:
    """The grid under the file's own settings, once nothing in the file speaks against it."""
    grid: dict[Setting, Job] = {}
    for setting, job in wanted.items():
        if setting.code and setting not in results.settings:
            old = describe(job, deep=False)
            setting = old if old in results.settings and old not in grid else setting
        grid[setting] = job
    results.check_new(list(grid))
    for setting, job in grid.items():
        if setting.code and setting in results.settings:
            recheck(results, setting, job, call)
    results.register(list(grid))
    return grid
