"""The choices of the parent that breeds an offspring."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.compiling.kernels import compilable
from geonas.search.parts import PARENT_SELECTIONS, Context, ParentSelection
from geonas.search.population import Population
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Contest(NamedTuple):
    """The kernel of them all, which draws contestants with replacement.

    Attributes:
        contestants: how many are drawn. With 0 nothing is, and offspring i has parent i.
    """

    contestants: int

    def restart(self) -> None:
        pass

    def choose(self, population: Population, child: int, rng: Rng) -> int:
        """The best contestant. Among equals it is the first that was drawn."""
        if self.contestants == 0:
            return child if population.parents > 1 else 0
        first = population.offspring
        winner = below(rng.state, population.parents)
        for _ in range(self.contestants - 1):
            rival = below(rng.state, population.parents)
            if population.scores[first + rival] > population.scores[first + winner]:
                winner = rival
        return winner


def _contest(context: Context, contestants: int) -> Contest:
    """Where there is always just one parent, nothing is drawn."""
    has_choice = context.population.parents > 1 or context.size is not None
    return Contest(contestants if has_choice else 0)


def check_tournament_size(size: float) -> None:
    """Refuse a K that is no number of contestants."""
    limits.POPULATION.check(whole("K", size, 1))


@PARENT_SELECTIONS.register
@dataclass(frozen=True)
class InTurn(ParentSelection):
    """Each parent makes one offspring."""

    name = "in-turn"
    order = 0

    def check_sizes(self, parents: int, offspring: int) -> None:
        if parents != offspring:
            raise InputError(
                f"parent_selection in-turn gives each of {parents} parents one offspring, so "
                f"population cannot be {offspring}"
            )

    def kernel(self, context: Context) -> Contest:
        return _contest(context, 0)


@PARENT_SELECTIONS.register
@dataclass(frozen=True)
class Uniformly(ParentSelection):
    """Each offspring draws its parent uniformly, with replacement."""

    name = "uniform"
    order = 1

    def kernel(self, context: Context) -> Contest:
        return _contest(context, 1)


@PARENT_SELECTIONS.register
@dataclass(frozen=True)
class ByTournament(ParentSelection):
    """Each offspring's parent is the best of K uniform draws; the first drawn wins a tie."""

    name = "tournament"
    symbols = ("K",)
    order = 2

    size: float = 2

    def __post_init__(self) -> None:
        check_tournament_size(self.size)

    def kernel(self, context: Context) -> Contest:
        return _contest(context, int(self.size))
