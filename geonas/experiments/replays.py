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
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.engine.plain import drive
from geonas.search.evolve import compiled_runs
from geonas.search.plan import SearchPlan
from geonas.search.scores import TOLERANCE, pack

if TYPE_CHECKING:
    from geonas.search.engine.compiled import CompiledRuns

_NUMBERS_PER_CHUNK = 2**18  # improvements and marks


class Replayed(NamedTuple):
    """Some runs. Their improvements stand one after another, each run's from generation 0.

    Attributes:
        generations: each run's length.
        improvements: how many each run has.
        at: each improvement's generation.
        accuracies: each improvement's.
        scores: each improvement's, packed; or None if the fitness is an accuracy alone.
        blocks: [runs, marks]: those of the best parent at each mark.
        outcomes: [runs, 3(M − 1)]: the counts that each run ends on.
    """

    generations: Ints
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


def replay(runs: Runs, plan: SearchPlan, marks: Sequence[int] = ()) -> Iterator[Replayed]:
    """The runs in order, in chunks, with the blocks at each generation in `marks`.

    A run that does not end as its record says is refused.
    """
    with collected_notes():  # the sweep gave them
        compiled = compiled_runs(plan, runs.seed)
    chunks = _compiled(compiled, runs, marks) if compiled else _plain(plan, runs, marks)
    done = 0
    for chunk in chunks:
        rows = slice(done, done + len(chunk.generations))
        _check(runs._replace(indices=runs.indices[rows], records=runs.records[rows]), chunk, plan)
        if plan.regime.sees_true_scores:
            # As in a result's history, a run's improvements lead up to its final accuracy.
            final = runs.records["accuracy"][rows]
            np.minimum(chunk.accuracies, final.repeat(chunk.improvements), out=chunk.accuracies)
            chunk.accuracies[chunk.improvements.cumsum() - 1] = final
        done = rows.stop
        yield chunk


def _check(stored: Runs, chunk: Replayed, plan: SearchPlan) -> None:
    """Hold each replayed run's length against its record, and if it has no noise, its accuracy."""
    generations = stored.records["generations"]
    accuracies = chunk.accuracies[chunk.improvements.cumsum() - 1]
    differs = generations != chunk.generations
    if plan.regime.sees_true_scores:
        differs |= np.abs(accuracies - stored.records["accuracy"]) > TOLERANCE
    if differs.any():
        k = int(differs.argmax())
        raise InputError(
            f"run {stored.indices[k]} of {stored.setting.label} on {plan.problem} replays to "
            f"{chunk.generations[k]} generations and the accuracy {accuracies[k]:.12f}, but the "
            f"file has {generations[k]} and {stored.records['accuracy'][k]:.12f}. Sweep it again "
            "into a new file"
        )


def _compiled(compiled: "CompiledRuns", runs: Runs, marks: Sequence[int]) -> Iterator[Replayed]:
    plan = compiled.plan
    workers = count_workers(None)
    numbers_per_run = plan.check_history() + 1 + len(marks)
    even_share = math.ceil(len(runs.indices) / workers)
    size = max(1, min(_NUMBERS_PER_CHUNK // numbers_per_run, even_share))
    parts = [
        stretch[k : k + size]
        for stretch in stretches(runs.indices)
        for k in range(0, len(stretch), size)
    ]

    with thread_pool(workers) as (pool, stop):

        def work(part: Ints) -> tuple[int, Replayed]:
            first_run = int(part[0])
            log = compiled.with_history(first_run, len(part), stop, marks)
            improvements = int(log.runs.improvements.sum())
            scores = log.history_scores[:improvements]
            return first_run, Replayed(
                generations=log.runs.generations,
                improvements=log.runs.improvements,
                at=log.history_generations[:improvements],
                accuracies=compiled.accuracies(scores),
                scores=scores if plan.placement.on_bisectors else None,
                blocks=log.marked_blocks,
                outcomes=log.outcomes,
            )

        # A part for each worker at a time, so that memory does not grow with the runs.
        for first in range(0, len(parts), workers):
            by_first_run = dict(as_finished(pool, work, parts[first : first + workers], workers))
            yield from (by_first_run[run] for run in sorted(by_first_run))


def _plain(plan: SearchPlan, runs: Runs, marks: Sequence[int]) -> Iterator[Replayed]:
    fresh_searches = searches(plan, runs.seed, runs.indices.tolist())
    for _ in runs.indices:
        with collected_notes():  # the sweep gave them
            replayed = _one_plain_run(next(fresh_searches), marks)
        yield replayed


def _one_plain_run(search: Search, marks: Sequence[int]) -> Replayed:
    marked = set(marks)
    blocks_at: dict[int, int] = {}

    def observe(search: Search) -> None:
        if search.generations in marked:
            blocks_at[search.generations] = search.population.leader.architecture.blocks

    result = drive(search, observe)
    final_blocks = result.architecture.blocks
    blocks = [blocks_at[mark] if mark < result.generations else final_blocks for mark in marks]
    scores = [step.score for step in result.history if step.score is not None]
    packed = np.array([pack(search.problem, score) for score in scores], np.int64)
    return Replayed(
        generations=np.array([result.generations]),
        improvements=np.array([len(result.history)]),
        at=np.array([step.generation for step in result.history]),
        accuracies=np.array([step.accuracy for step in result.history], np.float64),
        scores=packed if len(scores) == len(result.history) else None,
        blocks=np.array([blocks], np.int64),
        outcomes=np.reshape(result.architecture, (1, -1)),
    )
