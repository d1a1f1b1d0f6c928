"""Making stored runs again, for what no result file holds: their way to the optimum."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError
from geonas.base.notes import collected_notes, note
from geonas.base.workers import as_finished, count_workers, thread_pool
from geonas.experiments.groups import Runs, stretches
from geonas.experiments.setting import Setting, plan_of
from geonas.experiments.tasks import searches
from geonas.problem.disk import Score
from geonas.search.algorithm import Algorithm
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import accuracies_of
from geonas.search.plan import SearchPlan
from geonas.search.runners import PlainBatch, compiled_runs, finish
from geonas.search.scores import TOLERANCE, pack

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_NUMBERS_PER_CHUNK = 2**18  # improvements and marks


class Replayed(NamedTuple):
    """Some runs. Their improvements stand one after another, each run's from generation 0.

    Attributes:
        generations: each run's length.
        final_accuracies: each run's, as in its record.
        improvements: how many each run has.
        at: each improvement's generation.
        accuracies: each improvement's.
        scores: each improvement's, packed; or None if the fitness is an accuracy alone.
        blocks: [runs, marks]: those of the best parent at each mark.
        outcomes: [runs, 3(M − 1)]: the counts that each run ends on.
    """

    generations: Ints
    final_accuracies: Floats
    improvements: Ints
    at: Ints
    accuracies: Floats
    scores: Ints | None
    blocks: Ints
    outcomes: Ints


def plan_or_note(setting: Setting, at_hand: Iterable[Algorithm]) -> SearchPlan | None:
    """The search behind a setting, or None and a note that it is left out."""
    plan = plan_of(setting, at_hand)
    if plan is None:
        note(
            f"{setting.label} is left out: replaying it needs your function, which no result file "
            "holds. In Python, pass it in `algorithms`"
        )
    return plan


def replay(
    runs: Runs, plan: SearchPlan, marks: Sequence[int] = (), indices: Ints | None = None
) -> Iterator[Replayed]:
    """Runs in order, in chunks. One that does not end as its record says is refused.

    Args:
        runs: the stored ones.
        plan: the search that made them.
        marks: the generations at which the blocks are counted.
        indices: those of the runs to make, stored or not; by default those of `runs`.
    """
    indices = runs.indices if indices is None else indices
    with collected_notes():  # the sweep gave them
        compiled = compiled_runs(plan, runs.seed)
    if compiled:
        chunks = _compiled(compiled, indices, marks)
    else:
        chunks = _plain(plan, runs.seed, indices, marks)
    done = 0
    for chunk in chunks:
        _check(runs, indices[done : done + len(chunk.generations)], chunk)
        if plan.only_improves:
            # As in a result's history, a run's improvements lead up to its final accuracy.
            final = chunk.final_accuracies
            np.minimum(chunk.accuracies, final.repeat(chunk.improvements), out=chunk.accuracies)
            chunk.accuracies[chunk.improvements.cumsum() - 1] = final
        done += len(chunk.generations)
        yield chunk


def _check(stored: Runs, indices: Ints, chunk: Replayed) -> None:
    """Hold the length and the accuracy of each replayed run against its record, if it has one."""
    places = np.searchsorted(stored.indices, indices).clip(max=len(stored.indices) - 1)
    records = stored.records[places]
    differs = records["generations"] != chunk.generations
    differs |= np.abs(records["accuracy"] - chunk.final_accuracies) > TOLERANCE
    differs &= stored.indices[places] == indices
    if differs.any():
        k = int(differs.argmax())
        raise InputError(
            f"run {indices[k]} of {stored.setting.label} on {stored.setting.problem} replays to "
            f"{chunk.generations[k]} generations and the accuracy "
            f"{chunk.final_accuracies[k]:.12f}, but the file has {records['generations'][k]} and "
            f"{records['accuracy'][k]:.12f}. Sweep it again into a new file"
        )


def _compiled(compiled: "CompiledRuns", indices: Ints, marks: Sequence[int]) -> Iterator[Replayed]:
    plan = compiled.plan
    workers = count_workers(None)
    numbers_per_run = plan.check_history() + 1 + len(marks)
    even_share = math.ceil(len(indices) / workers)
    size = max(1, min(_NUMBERS_PER_CHUNK // numbers_per_run, even_share))
    parts = [
        stretch[k : k + size]
        for stretch in stretches(indices)
        for k in range(0, len(stretch), size)
    ]

    with thread_pool(workers) as (pool, stop):

        def work(part: Ints) -> tuple[int, Replayed]:
            first_run = int(part[0])
            consecutive = range(first_run, first_run + len(part))
            batch = finish(compiled.begin(consecutive, history=True, marks=marks), stop)
            return first_run, _replayed(plan, batch)

        # A part for each worker at a time, so that memory does not grow with the runs.
        for first in range(0, len(parts), workers):
            by_first_run = dict(as_finished(pool, work, parts[first : first + workers], workers))
            yield from (by_first_run[run] for run in sorted(by_first_run))


def _plain(plan: SearchPlan, seed: int, indices: Ints, marks: Sequence[int]) -> Iterator[Replayed]:
    fresh_searches = searches(plan, seed, indices.tolist())
    for _ in indices:
        with collected_notes():  # the sweep gave them
            search = next(fresh_searches)
            search.batch.marks = list(marks)
            search.batch.columns.marked_blocks[0] = [0] * len(marks)
            batch = finish(PlainBatch(search))
        yield _replayed(plan, batch)


def _replayed(plan: SearchPlan, batch: Batch) -> Replayed:
    recorder = batch.run.recorder
    columns = batch.columns
    scores = recorder.history_scores[: recorder.entries]
    packed = None
    if all(isinstance(score, Score) for score in scores):
        packed = np.array([pack(plan.problem, score) for score in scores])
    elif recorder.scale.dtype is int:
        packed = np.asarray(scores)
    return Replayed(
        generations=np.asarray(columns.generations),
        final_accuracies=accuracies_of(batch, columns.score),
        improvements=np.asarray(columns.improvements),
        at=np.asarray(recorder.history_generations[: recorder.entries]),
        accuracies=accuracies_of(batch, scores),
        scores=packed,
        blocks=np.asarray(columns.marked_blocks, np.int64),
        outcomes=np.asarray(columns.outcomes),
    )
