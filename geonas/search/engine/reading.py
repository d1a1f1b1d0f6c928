"""Reading results and records off a batch of runs, whichever loop made them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats
from geonas.compiling.kernels import listed
from geonas.search.engine.batch import Batch
from geonas.search.engine.run import Run
from geonas.search.individuals import from_genes
from geonas.search.plan import SearchPlan
from geonas.search.records import NEVER
from geonas.search.result import (
    ArchiveResult,
    Evolved,
    Improvement,
    Member,
    NoisyResult,
    SearchResult,
)
from geonas.search.scores import accuracy_of, exact_pair


def evolved_in(plan: SearchPlan, run: Run, row: int) -> Evolved:
    """The individual in a row, with its true fitness."""
    individual = run.population.individuals.read(row, plan.placement.weights_per_block)
    fitness = run.recorder.scale.fitness(run.recorder.true_score(row))
    edit = plan.parts.evaluator.network_edit
    return Evolved(individual, fitness, plan.problem, plan.placement, edit)


def archive_of(plan: SearchPlan, run: Run) -> tuple[Member, ...]:
    """GSEMO's members, by rising size."""
    population = run.population
    members = []
    for place in range(population.parents):
        evolved = evolved_in(plan, run, population.rows[population.offspring + place])
        size = int(run.selection.sizes[place])
        score = exact_pair(evolved.fitness)
        member = Member(size, evolved.accuracy, score, evolved.individual.architecture)
        members.append(member.ending_on(evolved))
    return tuple(members)


def result_of(plan: SearchPlan, seed: int, batch: Batch) -> SearchResult:
    """The result of a batch of one run. If that has not ended, it is the best so far."""
    run = batch.run
    recorder = run.recorder
    scale = recorder.scale
    end = evolved_in(plan, run, recorder.outcome_row if batch.ended else recorder.truly_best_row)
    reason = "budget" if batch.ended else "interrupted"
    if run.is_over:
        reason = "optimum" if plan.target is None else "target"
    fields: dict[str, Any] = {
        "architecture": end.individual.architecture,
        "accuracy": end.accuracy,
        "generations": run.x.generation,
        "evaluations": plan.cost.evaluations(run.x.generation),
        "stop_reason": reason,
        "seed": seed,
        "run": batch.first_run,
        "start": from_genes(listed(recorder.start)),
        "history": _history(plan, run, end),
    }
    if plan.size is not None:
        return ArchiveResult(
            **fields,
            size=plan.size,
            archive=archive_of(plan, run),
            hypervolume=float(run.selection.hypervolume(run.population, scale)),
            reference=run.selection.reference,
        ).ending_on(end)
    if recorder.is_noisy:
        is_validated = recorder.validated_at != NEVER
        return NoisyResult(
            **fields,
            validated_at=recorder.validated_at if is_validated else None,
            validated_accuracy=scale.accuracy(recorder.validated_score) if is_validated else None,
            blocks=end.individual.architecture.blocks,
        ).ending_on(end)
    return SearchResult(**fields).ending_on(end)


def _history(plan: SearchPlan, run: Run, end: Evolved) -> tuple[Improvement, ...]:
    """A run's improvements. If it `only_improves`, the last has the final fitness.

    Under free weights, ties after the last improvements may have given back a few 1e-13.
    """
    recorder = run.recorder
    generations = listed(recorder.history_generations[: recorder.entries])
    scores = listed(recorder.history_scores[: recorder.entries])
    fitnesses = list(map(recorder.scale.fitness, scores))
    if plan.only_improves:
        while len(fitnesses) > 1 and fitnesses[-2] >= end.fitness:
            fitnesses.pop()
        fitnesses[-1] = end.fitness
    return tuple(
        Improvement(generation, accuracy_of(end.problem, fitness), exact_pair(fitness))
        for generation, fitness in zip(generations, fitnesses, strict=False)
    )


def accuracies_of(batch: Batch, scores: Sequence[Any]) -> Floats:
    """The accuracy of each of some true scores."""
    scale = batch.run.recorder.scale
    if not isinstance(scores, np.ndarray):
        return np.array(list(map(scale.accuracy, scores)), float)
    distinct, which = np.unique(scores, return_inverse=True)
    return np.array(list(map(scale.accuracy, distinct.tolist())), float)[which]


def records_of(
    plan: SearchPlan, batch: Batch, test_accuracies: Sequence[float | None]
) -> NDArray[np.void]:
    """The record of each run of a batch that has ended. Only on points is a test accuracy kept."""
    columns = batch.columns._asdict()
    columns["test_accuracy"] = np.array(test_accuracies, float)
    columns["accuracy"] = accuracies_of(batch, columns["score"])
    if plan.resample is not None:
        is_validated = np.not_equal(columns["validated_at"], NEVER)
        accuracies = accuracies_of(batch, columns["validated_score"])
        columns["validated_accuracy"] = np.where(is_validated, accuracies, np.nan)
    records = np.empty(batch.ended, plan.record_type)
    for name in records.dtype.names or ():
        records[name] = columns[name]
    return records
