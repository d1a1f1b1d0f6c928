"""A sweep's unit of work: consecutive runs of one setting, wherever they are run."""

import math
import pickle
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools
from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.base.version import __version__
from geonas.experiments.raising import unfinished_ranges
from geonas.experiments.setting import Setting
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.copies import fresh_everything, portable
from geonas.search.custom.operators import CustomPart
from geonas.search.engine.reading import records_of
from geonas.search.evolve import audit, has_imperfect_optimum
from geonas.search.plan import SearchPlan
from geonas.search.repeats import check_repeatable
from geonas.search.runners import compiled_records, compiled_runs, plain_result

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_TASK_SECONDS = 0.2
_MOST_RUNS = 100_000  # in one task
_MOST_PREPARED = 8  # settings that a process keeps ready

# Rough seconds in the compiled loop, from benchmarks/speed.py.
_START_SECONDS = 1e-6  # of a run
_IN_PLACE_SECONDS = 3e-8  # of an evaluation of (1+1) on the formula
_OFFSPRING_SECONDS = 1e-7  # of one in a population, apart from copying
_COPY_SECONDS = 5e-9  # for each class
_NETWORK_SLOWDOWN = 3  # of a stand-in for the network, against the formula
_AREA_SECONDS = 2e-6  # of an evaluation that works out areas


class Task(NamedTuple):
    """Some runs of one setting.

    Attributes:
        setting: as the result file has it.
        algorithm: the one behind it, with any code of the user's.
        seed: the file's.
        runs: their indices.
        sweep_id: unique to a call of `sweep`, as a user's code may have changed since the last.
        audit: whether to hold the first run against the real network.
        finished: if the budget was raised, a record for each run. Those that have
            `reached_optimum` are not made again.
        twice: whether to make the first run twice, to see if a user's code replays.
        version: that of the geonas which asks.
    """

    setting: Setting
    algorithm: Algorithm
    seed: int
    runs: range
    sweep_id: str
    audit: bool = True
    finished: NDArray[np.void] | None = None
    twice: bool = False
    version: str = __version__

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (portable(tuple(self)),)


def _unpacked(data: bytes) -> Task:
    return Task(*pickle.loads(data))  # from the sweep that this worker serves, never from a file


class TaskResult(NamedTuple):
    """What a worker sends back.

    Attributes:
        setting: the task's.
        first_run: the index of the first record.
        records: one for each of the task's runs.
        remarks: the flags of `store.Remarks` that these runs raise.
        notes: those that came up, which the user's process has yet to give.
    """

    setting: Setting
    first_run: int
    records: NDArray[np.void]
    remarks: set[str]
    notes: list[str]


def run_seconds(plan: SearchPlan) -> float:
    """Rough seconds for one run. It sizes tasks and weights the progress bar, and nothing else."""
    return _START_SECONDS + _evaluation_seconds(plan) * plan.expected_evaluations


def _evaluation_seconds(plan: SearchPlan) -> float:
    placement = plan.placement
    if not plan.compiles:
        return max(plan.parts.evaluator.seconds, 0 if placement.by_rule else placement.seconds)
    if not placement.on_bisectors:
        return _AREA_SECONDS
    if plan.parents == plan.offspring == 1 and plan.resample is None:
        seconds = _IN_PLACE_SECONDS
    else:
        seconds = _OFFSPRING_SECONDS + _COPY_SECONDS * plan.problem.classes
    return seconds * _NETWORK_SLOWDOWN if plan.is_audited else seconds


def split(task: Task, seconds_per_run: float) -> Iterator[Task]:
    """Cut a task at fixed run indices, so that an interrupted sweep stores the same batches.

    The first run of the first part is the setting's sample for the audit; with a user's code, that
    of every part.
    """
    size = min(_MOST_RUNS, math.ceil(_TASK_SECONDS / seconds_per_run))
    runs = task.runs
    for edge in range(runs.start // size * size, runs.stop, size):
        part = range(max(edge, runs.start), min(edge + size, runs.stop))
        is_first = part.start == runs.start
        has_own_code = bool(task.setting.code)
        yield task._replace(
            runs=part, audit=is_first or has_own_code, twice=is_first and has_own_code
        )


def perform(task: Task, stop: Bools | None = None) -> TaskResult:
    """Make a task's runs. Another thread may set `stop[0]`, to abandon them."""
    if task.version != __version__:
        raise InputError(f"a worker has geonas {__version__}, not {task.version}. Install the same")
    with collected_notes() as known_notes:  # the user got these when the sweep was planned
        plan = SearchPlan(task.setting.problem, replace(task.algorithm))

    first_run = task.runs.start
    if task.finished is None:
        records = np.empty(len(task.runs), task.setting.record)
        ranges = [task.runs]
    else:
        records = task.finished.copy()
        ranges = unfinished_ranges(records, first_run, run_seconds(plan))

    remarks: set[str] = set()
    with collected_notes() as notes:
        for runs in ranges:
            part = task._replace(runs=runs, audit=task.audit and runs is ranges[0])
            made = _make_runs(part, plan, stop, remarks)
            records[runs.start - first_run : runs.stop - first_run] = made
    new_notes = [message for message in dict.fromkeys(notes) if message not in known_notes]
    return TaskResult(task.setting, first_run, records, remarks, new_notes)


def _make_runs(
    task: Task, plan: SearchPlan, stop: Bools | None, remarks: set[str]
) -> NDArray[np.void]:
    """The records of all a task's runs. What is to be remarked on them is added to `remarks`."""
    if compiled := _compiled_once(task, plan):
        return compiled_records(compiled, task.runs, stop, audit=task.audit)
    records: list[NDArray[np.void]] = []
    for search in searches(plan, task.seed, task.runs):
        result = plain_result(search, stop)
        if plan.audits_every_run or (task.audit and not records):
            audit(plan, result)
        if task.twice and not records:
            check_repeatable(plan, task.seed, result.generations)
            if plain_result(next(searches(plan, task.seed, task.runs)), stop) != result:
                remarks.add("unrepeatable")
        if "imperfect_optimum" not in remarks and has_imperfect_optimum(plan, result):
            remarks.add("imperfect_optimum")
        records.append(records_of(plan, search.batch, [result.test_accuracy]))
    return np.concatenate(records)


_prepared: dict[tuple[str, Setting], "CompiledRuns | None"] = {}
_preparing = threading.Lock()


def _compiled_once(task: Task, plan: SearchPlan) -> "CompiledRuns | None":
    """The compiled runs of a task's setting, which all its tasks in this process share."""
    key = (task.sweep_id, task.setting)
    with _preparing:
        if key not in _prepared:
            _prepared[key] = compiled_runs(plan, task.seed)
            if len(_prepared) > _MOST_PREPARED:
                oldest = next(iter(_prepared))
                del _prepared[oldest]
        return _prepared[key]


def searches(plan: SearchPlan, seed: int, runs: Iterable[int]) -> Iterator[Search]:
    """A plain search for each run, with a fresh copy of all that a user's code holds."""
    fresh_algorithm = fresh_everything(plan.algorithm) if plan.own else lambda: plan.algorithm
    shared = None  # a built-in evaluator may be costly to make, and serves one run after another
    for run in runs:
        search = Search(plan.problem, fresh_algorithm(), seed=seed, run=run)
        if not isinstance(plan.parts.evaluator, CustomPart):
            shared = search.scoring(shared)
        yield search
