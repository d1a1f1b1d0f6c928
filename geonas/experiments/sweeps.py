"""Running a grid of problems and algorithms into a result file."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import product

from geonas.base import limits
from geonas.base.checks import seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.base.workers import Progress, as_finished, count_workers, process_pool, thread_pool
from geonas.experiments.admission import Grid, admit, versions_of
from geonas.experiments.cluster import Cluster, cluster_pool
from geonas.experiments.groups import Collector
from geonas.experiments.measures import checked_measure
from geonas.experiments.raising import finished_runs
from geonas.experiments.reports import Report, build_report
from geonas.experiments.setting import Setting, describe
from geonas.experiments.tasks import Task, TaskResult, perform, run_seconds, split
from geonas.experiments.writer import Writer, writing
from geonas.files.text import PathLike, located
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.plan import SearchPlan

_TASKS_PER_WORKER = 3  # in flight, so that no worker waits for this process to hand out the next


def sweep(
    problems: Problem | Iterable[Problem],
    algorithms: Algorithm | Iterable[Algorithm],
    path: PathLike | None = None,
    *,
    runs: int,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    measure: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Make `runs` runs of every algorithm on every problem, and report on them.

    Only runs that the file lacks are made, so the same call resumes after any interruption.
    Results depend on neither `workers` nor `scheduler`.

    An algorithm that the file holds with a smaller `max_generations` has its budget raised: the
    runs that were cut off are made again, and the smaller budget is dropped at the end. To keep
    both budgets, ask for both. An algorithm with no `max_generations` gets the file's own.

    Args:
        problems: one `Mcc`, `Problem` or `Shapes`, or several.
        algorithms: one `Algorithm`, or several.
        path: the result file. Without one, the runs are kept in the report alone.
        runs: of each setting.
        seed: by default the file's own, or a new one.
        workers: cores to use; by default all.
        scheduler: the address of a Dask scheduler, whose workers then make the runs.
        measure: what the report compares, as in `Report.compared_by`.
        progress: is called with the work done and the work in all.

    Returns:
        The `Report` on what was asked for.

    Raises:
        CheckFailed: if the compiled evaluator and the real network disagree.
    """
    runs = limits.RUNS.check(whole("runs", runs, 1))
    workers = count_workers(workers)
    measure = checked_measure(measure)
    if seed is not None:
        seed = seed_or_draw(seed)
    grid = _grid(problems, algorithms)
    sweep_id = secrets.token_hex(8)
    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(cluster_pool(scheduler))
        results = stack.enter_context(writing(path, seed))
        with located(path or "the sweep"):
            grid = admit(results, grid, runs, sweep_id)
        missing = [
            Task(setting, plan.algorithm, results.seed, gap, sweep_id)
            for setting, plan in grid.items()
            for gap in results.missing(setting, runs)
        ]
        _make_runs(results, grid, missing, workers, cluster, progress)
        settings = list(map(results.with_remarks, grid))
        stored = results.finish(grid)
        found = Collector()
        for setting in settings:
            found.add(path, stored, setting, runs)
        at_hand = [plan.algorithm for plan in grid.values() if plan.own]
        return build_report(found, at_hand, measure)


def _grid(
    problems: Problem | Iterable[Problem], algorithms: Algorithm | Iterable[Algorithm]
) -> Grid:
    """The plan of each distinct setting. Whatever cannot run is refused here, before any run."""
    problems = list(problems) if isinstance(problems, Iterable) else [problems]
    algorithms = list(algorithms) if isinstance(algorithms, Iterable) else [algorithms]
    if not problems or not algorithms:
        raise InputError("problems and algorithms must each hold at least one")
    limits.SETTINGS.check(len(problems) * len(algorithms))
    grid: Grid = {}
    for problem, algorithm in product(problems, algorithms):
        try:
            plan = SearchPlan(problem, algorithm)
        except InputError as error:
            if len(problems) == 1 or str(problem) in str(error):
                raise
            raise InputError(f"on {problem}: {error}") from error
        setting = describe(plan)
        for numbered in versions_of(setting):
            earlier = grid.setdefault(numbered, plan)
            if earlier is plan or earlier.own == plan.own:
                break
        _check_repeat(setting, earlier.algorithm, algorithm)
    return grid


def _check_repeat(setting: Setting, earlier: Algorithm, later: Algorithm) -> None:
    """Refuse two algorithms of one setting, unless one stands for both."""
    label = replace(setting, name=None).label
    if earlier.name != later.name:
        raise InputError(
            f"{earlier.name or label} and {later.name or label} are one algorithm on "
            f"{setting.problem}, and would have the same runs. Keep one of them"
        )
    if (earlier.outer, earlier.inner) != (later.outer, later.inner):
        raise InputError(
            f"two algorithms are both called {label}, as outer and inner mutate nothing beside a "
            "mutation of your own. Leave them out"
        )


def _make_runs(
    results: Writer,
    grid: Grid,
    missing: list[Task],
    workers: int,
    cluster: Cluster | None,
    progress: Progress | None,
) -> None:
    """Make the missing runs, and hand them to the file as they come."""
    seconds = {setting: run_seconds(plan) for setting, plan in grid.items()}
    total = sum(seconds[task.setting] * len(task.runs) for task in missing)

    def tasks() -> Iterator[Task]:
        for whole_task in missing:
            smaller = results.replaced_by(whole_task.setting)
            for task in split(whole_task, seconds[whole_task.setting]):
                yield task._replace(finished=finished_runs(results, smaller, task.runs))

    def idle() -> None:
        results.commit()
        if cluster is not None:
            cluster.watch()

    with ExitStack() as stack:
        work: Callable[[Task], TaskResult] = perform
        pool: Executor
        if cluster is not None:
            pool = cluster.pool
            workers = 2 * cluster.threads  # with room for workers that join
        elif workers == 1 or all(grid[task.setting].compiles for task in missing):
            pool, stop = stack.enter_context(thread_pool(workers))
            work = partial(perform, stop=stop)
        else:  # the plain loop holds the GIL
            pool = stack.enter_context(process_pool(workers))

        done = 0.0
        noted: set[str] = set()
        for made in as_finished(pool, work, tasks(), _TASKS_PER_WORKER * workers, idle):
            results.remark(made.setting, **dict.fromkeys(made.remarks, True))
            results.add(made.setting, made.first_run, made.records)
            for message in made.notes:
                if message not in noted:
                    noted.add(message)
                    note(message)
            done += seconds[made.setting] * len(made.records)
            if progress is not None:
                progress(done, total)
