"""The plain loop: a `Search` driven to its end, in Python."""

from collections.abc import Callable
from typing import Any

from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture
from geonas.search.asktell import Search
from geonas.search.engine.breeding import first_best
from geonas.search.evaluators.base import Watchful
from geonas.search.result import (
    ArchiveResult,
    Improvement,
    Member,
    NoisyResult,
    SearchResult,
    measured,
)
from geonas.search.scores import PlainGauge, accuracy_of, is_optimum, pack


def drive(search: Search, observe: Callable[[Search], object] | None = None) -> SearchResult:
    """Run until the goal is reached or the budget is spent. `observe` sees each generation."""
    job, judge = search.job, search.judge()
    problem, budget = job.problem, job.budget
    watch = judge if isinstance(judge, Watchful) else None
    score = watch or judge.evaluate
    told: dict[int, Any] = {}
    reached = False
    while True:
        before = search.best_fitness
        search.tell(list(map(score, search.ask())))
        if before is None:
            start = (watch and watch.noisy and watch.optimum) or search.best
        if before is None or search.best_fitness > before:
            told[search.generations] = search.best_fitness
            reached = is_optimum(problem, search.best_fitness)
        if observe is not None:
            observe(search)
        if job.size is not None:
            reached = _holds_front(search)
            if watch and watch.noisy:
                raise InputError(
                    "selection gsemo compares exact scores, but the evaluator is noisy"
                )
        elif watch and watch.noisy:
            reached = watch.optimum is not None
        if reached or search.generations == budget:
            break

    noisy = watch if watch and watch.noisy else None
    best, fitness = search.best, search.best_fitness
    if noisy:
        best = noisy.optimum or leader(search)
        fitness, told = noisy.evaluate(best), noisy.truths
    common: tuple[Any, ...] = (
        *(best, accuracy_of(problem, fitness), search.generations, search.evaluations),
        *("optimum" if reached else "budget", search.seed, search.run, start),
        tuple(Improvement(now, *measured(problem, value)) for now, value in told.items()),
    )
    if noisy:
        now, truth = noisy.perfect or (None, None)
        then = None if truth is None else accuracy_of(problem, truth)
        return NoisyResult(*common, now, then, best.blocks)  # type: ignore[call-arg]
    if job.size is not None:
        members = zip(search.selection.sizes, search.fitnesses, search.parents, strict=False)
        archive = tuple(Member(size, *measured(problem, value), x) for size, value, x in members)
        volume = search.selection.hypervolume(PlainGauge(problem), job.reference)
        return ArchiveResult(*common, job.size, archive, volume, job.reference)  # type: ignore[call-arg]
    return SearchResult(*common)


def leader(search: Search) -> Architecture:
    """The parent that seems best."""
    return search.parents[first_best(search.fitnesses, 0, len(search.parents))]


def _holds_front(search: Search) -> bool:
    front, problem, sizes = search.job.front, search.job.problem, search.selection.sizes
    if front is None or sizes[len(search.parents) - 1] != len(front) - 1:
        return False
    points = [(size, score) for size, score in enumerate(front.tolist()) if score >= 0]
    return points == [(s, pack(problem, f)) for s, f in zip(sizes, search.fitnesses, strict=False)]
