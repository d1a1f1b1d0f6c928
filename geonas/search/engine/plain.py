"""The plain loop: a `Search` driven to its end, in Python."""

import time
from collections.abc import Callable

from geonas.problem.architecture import Architecture
from geonas.search.asktell import Search
from geonas.search.outcome import Outcome, build_result
from geonas.search.result import SearchResult

_SECONDS_BETWEEN_CHECKPOINTS = 0.1


class PlainRun:
    """A run in the plain loop, which can be paused.

    Args:
        search: a new one.
        observe: is called with the search after each generation.

    Attributes:
        checkpoint: the outcome as of a moment ago, or None before the initial population is scored.
            Ctrl-C can come halfway through a generation, when the search itself is not whole.
    """

    def __init__(self, search: Search, observe: Callable[[Search], object] | None = None) -> None:
        self._search = search
        self._observe = observe
        self._regime = search.plan.regime
        self._start: Architecture | None = None
        self._met_goal = False
        self._next_checkpoint = 0.0
        self.checkpoint: Outcome | None = None

    def advance(self, until: int | None = None) -> bool:
        """Go on to the run's end, or to the generation `until`. Returns whether it has ended."""
        search = self._search
        budget = search.plan.budget
        if self._start is None:
            search.step()
            start, _ = self._regime.ending(search)
            self._start = start.architecture
            self._end_generation()
        while not self._met_goal and search.generations != budget:
            if search.generations == until:
                return False
            search.step()
            self._end_generation()
        return True

    def result(self) -> SearchResult:
        """The result of the run, which must have ended."""
        return build_result(self._search.plan, self._outcome(interrupted=False))

    def _end_generation(self) -> None:
        self._met_goal = self._regime.has_met_goal(self._search)
        if time.monotonic() >= self._next_checkpoint:
            self.checkpoint = self._outcome(interrupted=True)
            self._next_checkpoint = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        if self._observe is not None:
            self._observe(self._search)

    def _outcome(self, *, interrupted: bool) -> Outcome:
        search, regime = self._search, self._regime
        assert self._start is not None
        end, fitness = regime.best_so_far(search) if interrupted else regime.ending(search)
        return Outcome(
            seed=search.seed,
            run=search.run,
            start=self._start,
            end=end,
            fitness=fitness,
            generations=search.generations,
            met_goal=self._met_goal,
            interrupted=interrupted,
            **regime.plain_details(search),
        )


def drive(search: Search, observe: Callable[[Search], object] | None = None) -> SearchResult:
    """Run until the goal is met or the budget is spent. `observe` sees each generation."""
    run = PlainRun(search, observe)
    run.advance()
    return run.result()
