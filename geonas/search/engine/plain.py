"""The plain loop: a `Search` driven to its end, in Python."""

from collections.abc import Callable

from geonas.search.asktell import Search
from geonas.search.outcome import Outcome, build_result
from geonas.search.result import SearchResult


class PlainRun:
    """A run in the plain loop, which can be paused. It begins by scoring the initial population.

    Args:
        search: a new one.
        observe: is called with the search after each generation.
    """

    def __init__(self, search: Search, observe: Callable[[Search], object] | None = None) -> None:
        self._search = search
        self._observe = observe
        self._regime = search.plan.regime
        search.step()
        self._start, _ = self._regime.ending(search)
        self._met_goal = self._regime.has_met_goal(search)
        if observe is not None:
            observe(search)

    def advance(self, until: int | None = None) -> bool:
        """Go on to the run's end, or to the generation `until`. Returns whether it has ended."""
        search, observe = self._search, self._observe
        budget = search.plan.budget
        while not self._met_goal and search.generations != budget:
            if search.generations == until:
                return False
            search.step()
            self._met_goal = self._regime.has_met_goal(search)
            if observe is not None:
                observe(search)
        return True

    def result(self) -> SearchResult:
        """The result of the run, which must have ended."""
        search = self._search
        end, fitness = self._regime.ending(search)
        outcome = Outcome(
            seed=search.seed,
            run=search.run,
            start=self._start.architecture,
            end=end,
            fitness=fitness,
            generations=search.generations,
            met_goal=self._met_goal,
            **self._regime.plain_details(search),
        )
        return build_result(search.plan, outcome)


def drive(search: Search, observe: Callable[[Search], object] | None = None) -> SearchResult:
    """Run until the goal is met or the budget is spent. `observe` sees each generation."""
    run = PlainRun(search, observe)
    run.advance()
    return run.result()
