"""Keeping the best μ: the kernel of every built-in selection that goes by fitness."""

from typing import Any, NamedTuple

from geonas.compiling.kernels import Vector, compilable, subroutine
from geonas.search.population import Population
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Truncation(NamedTuple):
    """The best μ survive, in their order in the pool. Nothing is drawn unless equals compete.

    Attributes:
        keeps_parents: whether the parents compete with the offspring, or all die.
        offspring_first: whether an offspring goes before a parent with the same score.
    """

    keeps_parents: bool
    offspring_first: bool

    def restart(self) -> None:
        pass

    def accepts(self, offspring: Any, parent: Any) -> Any:
        """Whether an offspring with one score goes before a parent with another."""
        wins_tie = (offspring == parent) & self.offspring_first
        return (offspring > parent) | wins_tie | (not self.keeps_parents)

    def survive(self, population: Population, rng: Rng) -> None:
        if population.members > 2:
            self._keep_best(population, rng)
        else:
            is_accepted = self.accepts(population.scores[0], population.scores[1])
            population.survivors[0] = 0 if is_accepted else 1

    @subroutine
    def _keep_best(self, population: Population, rng: Rng) -> None:
        scores = population.scores
        survivors = population.survivors
        offspring = population.offspring
        competitors = population.members if self.keeps_parents else offspring
        cut, above = _find_cut(scores, competitors, len(survivors))

        # The places that are left go to those whose score is the cut.
        places = len(survivors) - above
        tied_offspring = _count_equal(scores, 0, offspring, cut)
        tied_parents = _count_equal(scores, offspring, competitors, cut)
        offered = places if self.accepts(cut, cut) else max(0, places - tied_parents)
        offspring_places = min(tied_offspring, offered)

        parent_places = places - offspring_places
        among_offspring = _Contest(0, offspring, cut, tied_offspring, offspring_places)
        among_parents = _Contest(offspring, competitors, cut, tied_parents, parent_places)
        chosen = _keep_winners(among_offspring, scores, survivors, 0, rng)
        _keep_winners(among_parents, scores, survivors, chosen, rng)


class _Contest(NamedTuple):
    """The members first..last − 1, of whom `tied` have the score `cut` and compete for `places`."""

    first: int
    last: int
    cut: Any
    tied: int
    places: int


@compilable
def _keep_winners(
    contest: _Contest, scores: Vector, survivors: Vector, chosen: int, rng: Rng
) -> int:
    """Append a contest's winners to the `chosen` survivors so far. Returns how many there are."""
    tied, free = contest.tied, contest.places
    for member in range(contest.first, contest.last):
        survives = scores[member] > contest.cut
        if scores[member] == contest.cut:
            # Selection sampling: `free` of the `tied` that remain, uniformly.
            survives = free >= tied or (free > 0 and below(rng.state, tied) < free)
            free -= survives
            tied -= 1
        if survives:
            survivors[chosen] = member
            chosen += 1
    return chosen


@compilable
def _find_cut(scores: Vector, competitors: int, places: int) -> tuple[Any, int]:
    """The score of the last of so many places among the first scores, and how many are higher.

    It starts at a score that enough reach, and climbs from one distinct score to the next. That
    needs no sorting, and few steps, as the scores of a population lie close together.
    """
    cut = scores[competitors - 1]
    for member in range(competitors - places, competitors - 1):
        cut = min(cut, scores[member])
    while True:
        above = 0
        next_score = cut
        for member in range(competitors):
            if scores[member] > cut:
                next_score = scores[member] if above == 0 else min(next_score, scores[member])
                above += 1
        if above < places:
            return cut, above
        cut = next_score


@compilable
def _count_equal(scores: Vector, first: int, last: int, score: Any) -> int:
    """How many of the members first..last − 1 have this score."""
    count = 0
    for member in range(first, last):
        count += scores[member] == score
    return count
