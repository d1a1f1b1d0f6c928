"""Replaying stored runs before a user's code is trusted to be the one that made them.

A digest of code can never be complete: the function may read a file, or a library's state.
"""

from dataclasses import replace
from functools import partial

from geonas.base.errors import InputError
from geonas.base.workers import as_finished, thread_pool
from geonas.experiments.setting import Setting
from geonas.experiments.store import Store
from geonas.experiments.tasks import Task, perform, run_cost
from geonas.search.plan import Job

_FEWEST, _MOST, _SECONDS = 3, 32, 1.0


def recheck(results: Store, setting: Setting, job: Job, sweep: str) -> None:
    """Refuse a job whose runs are not the first ones that are stored under its setting."""
    wanted = max(_FEWEST, min(_MOST, int(_SECONDS / run_cost(job))))
    for first, records in results.sound_batches(setting):
        stored = records[:wanted]
        # A changed function might never finish, so it gets one generation more than was needed.
        budget = min(int(stored["generations"].max()) + 1, job.budget or 0)
        short = replace(job.algorithm, max_generations=budget)
        runs = range(first, first + len(stored))
        task = Task(
            replace(setting, max_generations=budget), short, results.seed, runs, sweep, False
        )
        with thread_pool(1) as (pool, stop):
            ((_, _, again),) = as_finished(pool, partial(perform, stop=stop), [task], 1)
        for run, then, now in zip(runs, stored, again, strict=True):
            if then.tobytes() != now.tobytes():
                raise InputError(
                    f"it holds runs of {setting.label} on {setting.problem} made with another "
                    f"version of your function: run {run} had {then.tolist()[:3]} as its "
                    f"generations, first phase and accuracy, and now has {now.tolist()[:3]}. If "
                    "nothing changed, it draws from something other than rng. Write to another file"
                )
        wanted -= len(stored)
        if not wanted:
            return
