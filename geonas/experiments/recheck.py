"""Replaying stored runs before a user's code is trusted to be the one that made them.

A digest covers only its own source and parameters, and not its helpers or what it reads.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.base.workers import as_finished, thread_pool
from geonas.experiments.groups import are_same_runs
from geonas.experiments.setting import Setting
from geonas.experiments.store import Store
from geonas.experiments.tasks import Task, TaskResult, perform, run_seconds
from geonas.search.algorithm import Algorithm
from geonas.search.plan import SearchPlan

_FEWEST_RUNS = 3
_MOST_RUNS = 32
_SECONDS = 1.0  # what the runs beyond the fewest may take


class OtherRuns(InputError):
    """A stored run did not replay."""


def recheck(results: Store, setting: Setting, plan: SearchPlan, sweep_id: str) -> bool:
    """Refuse a plan whose runs are not the first ones that are stored under a setting.

    The setting's own budget counts, and not the plan's.

    Returns:
        Whether one of those runs has an imperfect optimum, which files before format 3 do not say.
    """
    remaining = max(_FEWEST_RUNS, min(_MOST_RUNS, int(_SECONDS / run_seconds(plan))))
    imperfect_optimum = False
    for first_run, batch in results.sound_batches(setting):
        stored = batch[:remaining]
        runs = range(first_run, first_run + len(stored))
        task = Task(setting, plan.algorithm, results.seed, runs, sweep_id, audit=False)
        again = _replay(task, longest=int(stored["generations"].max()))
        for run, then, now in zip(runs, stored, again.records, strict=True):
            if not are_same_runs(setting, np.array(then), np.array(now)):
                raise OtherRuns(
                    f"it holds runs of {setting.label} on {setting.problem} made with another "
                    f"version of your function: run {run} had {_in_words(then)}, and now has "
                    f"{_in_words(now)}. If it has not changed, {_other_causes(plan.algorithm)}. "
                    "Write to another file"
                )
        imperfect_optimum |= "imperfect_optimum" in again.remarks
        remaining -= len(stored)
        if not remaining:
            break
    return imperfect_optimum


def _replay(task: Task, longest: int) -> TaskResult:
    """A changed function might never finish, so it gets one generation more than was needed."""
    budget = longest + 1
    if task.setting.max_generations is not None:
        budget = min(budget, task.setting.max_generations)
    with collected_notes():  # the algorithm's own, which the user has had
        algorithm = replace(task.algorithm, max_generations=budget)
    short = task._replace(
        setting=replace(task.setting, max_generations=budget), algorithm=algorithm
    )
    with thread_pool(1) as (pool, stop):
        (result,) = as_finished(pool, partial(perform, stop=stop), [short], in_flight=1)
    return result


def _in_words(record: NDArray[np.void]) -> str:
    return f"{record['generations']} generations and the accuracy {float(record['accuracy'])!r}"


def _other_causes(algorithm: Algorithm) -> str:
    causes = "it draws from something other than rng"
    if algorithm.mutation is not None:
        causes += ", or outer or inner has, on which the random stream depends"
    return causes
