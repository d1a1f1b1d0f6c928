"""Making stored runs again, for what no result file holds: their way to the optimum."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.base.workers import as_finished, count_workers, thread_pool
from geonas.experiments.groups import Runs
from geonas.experiments.setting import Setting, job_of
from geonas.experiments.tasks import compiled_runs, searches
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.engine.batch import COLUMNS
from geonas.search.engine.plain import drive, leader
from geonas.search.plan import Job
from geonas.search.scores import pack

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_ROWS = 2**18  # improvements in a chunk


class Replayed(NamedTuple):
    """Some runs. Their improvements stand one after another, each run's from generation 0."""

    generations: Ints  # [runs]
    improvements: Ints  # [runs]
    at: Ints  # each improvement's generation
    accuracies: Floats
    scores: Ints  # packed, or −1 where the evaluator gives only an accuracy
    blocks: Ints  # [runs, marks]
    outcomes: Ints  # [runs, 3(M − 1)]


def job_or_note(setting: Setting, at_hand: Iterable[Algorithm]) -> Job | None:
    """The search behind a setting, or None and a note that it is left out."""
    job = job_of(setting, at_hand)
    if job is None:
        note(
            f"{setting.label} is left out: replaying it needs your function, which no result file "
            "holds. In Python, pass it in `algorithms`"
        )
    return job


def replay(runs: Runs, job: Job, marks: Sequence[int] = ()) -> Iterator[Replayed]:
    """The runs in order, in chunks, with the blocks at each generation in `marks`."""
    compiled, done = compiled_runs(job, runs.seed), 0
    for chunk in _compiled(compiled, runs, marks) if compiled else _plain(job, runs, marks):
        stored = runs.records["generations"][done : done + len(chunk.generations)]
        for k in np.flatnonzero(stored != chunk.generations):
            raise InputError(
                f"run {runs.indices[done + k]} of {runs.setting.label} on {job.problem} replays to "
                f"{chunk.generations[k]} generations, but the file has {stored[k]}. Sweep it again "
                "into a new file"
            )
        done += len(stored)
        yield chunk


def _compiled(compiled: "CompiledRuns", runs: Runs, marks: Sequence[int]) -> Iterator[Replayed]:
    each, workers = compiled.job.check_history() + 1, count_workers(None)
    step = max(1, min(_ROWS // each, -(-len(runs.indices) // workers)))
    stretches = np.split(runs.indices, np.flatnonzero(np.diff(runs.indices) != 1) + 1)
    parts = [part[k : k + step] for part in stretches for k in range(0, len(part), step)]
    with thread_pool(workers) as (pool, stop):

        def work(part: Ints) -> tuple[int, Replayed]:
            room, needed = 0, 2 * each * len(part)
            while needed > room:
                room, log = (
                    needed,
                    compiled.log(len(part), history=needed, marks=marks, outcomes=len(part)),
                )
                compiled.fill(log, int(part[0]), stop)
                columns = dict(zip(COLUMNS, log.results.T, strict=True))
                needed = int(columns["improvements"].sum())
            at, scores = log.history[:needed].T
            counts = (columns["generations"], columns["improvements"])
            return int(part[0]), Replayed(
                *counts, at, compiled.accuracies(scores), scores, log.blocks, log.outcomes
            )

        for first in range(0, len(parts), workers):
            finished = dict(as_finished(pool, work, parts[first : first + workers], workers))
            yield from (finished[run] for run in sorted(finished))


def _plain(job: Job, runs: Runs, marks: Sequence[int]) -> Iterator[Replayed]:
    wanted, blocks = set(marks), []

    def observe(search: Search) -> None:
        if search.generations in wanted:
            blocks.append(leader(search).blocks)

    for search in searches(job, runs.seed, runs.indices.tolist()):
        blocks.clear()
        result = drive(search, observe)
        at, accuracies, scores = zip(*result.history, strict=True)
        running = sum(mark < result.generations for mark in marks)
        sizes = blocks[:running] + [result.architecture.blocks] * (len(marks) - running)
        packed = [-1 if score is None else pack(job.problem, score) for score in scores]
        vectors = ([result.generations], [len(at)], at, accuracies, packed, [sizes])
        yield Replayed(*map(np.array, vectors), np.reshape(result.architecture, (1, -1)))  # type: ignore[call-arg]
