"""A search, as the frames that the page plays."""

import time
from functools import lru_cache
from typing import Any

from geonas.explorer.lanes import stop_if_abandoned
from geonas.explorer.networks import fits_the_page, problem_asked
from geonas.explorer.requests import Run
from geonas.search.algorithm import Algorithm
from geonas.search.asktell import Search
from geonas.search.evaluators import accuracy_of
from geonas.search.evolve import evolve

MOST_SECONDS = 20
MOST_FRAMES = 2000


class _CutError(Exception):
    """The run has outgrown the page. The argument says in what: "time", "frames" or "blocks"."""


@lru_cache(maxsize=16)
def frames(request: Run) -> dict[str, Any]:
    """A search's improvements, each with its architecture, and why it stopped.

    A run that is cut short is still the beginning of the run that `geonas search` makes.
    """
    problem: Any = problem_asked(request.classes, request.r, request.problem)
    fields = request.model_dump(exclude={"classes", "r", "problem", "seed"}, exclude_none=True)
    found: list[dict[str, Any]] = []
    deadline, best, generations = time.monotonic() + MOST_SECONDS, None, 0

    def keep(search: Search) -> None:
        nonlocal best, generations
        stop_if_abandoned()
        if not fits_the_page(search.best):
            raise _CutError("blocks")
        generations = search.generations
        if best is None or search.best_fitness > best:
            best = search.best_fitness
            found.append(
                {
                    "generation": generations,
                    "accuracy": accuracy_of(problem, best),
                    "architecture": str(search.best),
                }
            )
        if len(found) == MOST_FRAMES:
            raise _CutError("frames")
        if time.monotonic() > deadline:
            raise _CutError("time")

    try:
        stop = evolve(problem, Algorithm(**fields), seed=request.seed, observe=keep).stop_reason
    except _CutError as cut:
        stop = cut.args[0]
    return {"frames": found, "generations": generations, "stop": stop}
