"""A search, as the frames that the page plays."""

import time
from functools import lru_cache
from typing import Any

from geonas.explorer.networks import fits_the_page, problem_asked
from geonas.explorer.request_queue import stop_if_abandoned
from geonas.explorer.requests import Run
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm, is_noisy, parts_of
from geonas.search.asktell import Search
from geonas.search.engine.plain import leader
from geonas.search.evolve import evolve
from geonas.search.scores import accuracy_of

MOST_SECONDS = 20
MOST_FRAMES = 5000


class _CutError(Exception):
    """The run has outgrown the page. The argument says in what: "time", "frames" or "blocks"."""


class _Film:
    """Takes a frame whenever the true fitness of the parent that seems best has changed."""

    def __init__(self, problem: Problem, algorithm: Algorithm) -> None:
        # Not the search's own judge, whose draws an extra evaluation would disturb.
        exact = parts_of(algorithm).evaluator
        self._truth = exact.bind(problem, algorithm.placement) if is_noisy(algorithm) else None
        self.frames: list[dict[str, Any]] = []
        self.generations = 0
        self._deadline = time.monotonic() + MOST_SECONDS
        self._shown: tuple[Any, Any] = None, None

    def __call__(self, search: Search) -> None:
        stop_if_abandoned()
        best, (before, then) = leader(search), self._shown
        if not fits_the_page(best):
            raise _CutError("blocks")
        fitness = seen = max(search.fitnesses)
        if self._truth:
            fitness = then if best == before else self._truth(best)
        self.generations, self._shown = search.generations, (best, fitness)
        if fitness != then:
            validated = accuracy_of(search.problem, seen) if self._truth else None
            self.take(best, accuracy_of(search.problem, fitness), validated)
        if len(self.frames) == MOST_FRAMES:
            raise _CutError("frames")
        if time.monotonic() > self._deadline:
            raise _CutError("time")

    def take(self, architecture: object, accuracy: float, validated: float | None) -> None:
        scores = {"accuracy": accuracy, "validated": validated}
        self.frames.append(
            {"generation": self.generations, **scores, "architecture": str(architecture)}
        )


@lru_cache(maxsize=16)
def frames(request: Run) -> dict[str, Any]:
    """A search's frames, its length, and why it stopped.

    A run that is cut short is still the beginning of the run that `geonas search` makes.
    """
    problem = problem_asked(request.classes, request.r, request.problem)
    fields = request.model_dump(exclude={"classes", "r", "problem", "seed"}, exclude_none=True)
    algorithm = Algorithm(**fields)
    film = _Film(problem, algorithm)
    try:
        result = evolve(problem, algorithm, seed=request.seed, observe=film)
    except _CutError as cut:
        return {"frames": film.frames, "generations": film.generations, "stop": cut.args[0]}
    unseen = result.reached_optimum and film.frames[-1]["accuracy"] < result.accuracy
    if unseen and fits_the_page(result.architecture):  # noise can hide the optimum that ends a run
        film.take(result.architecture, result.accuracy, None)
    return {"frames": film.frames, "generations": film.generations, "stop": result.stop_reason}
