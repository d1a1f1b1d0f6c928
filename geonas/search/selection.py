"""Who breeds, and which μ survive. The paper's choices are `in-turn` and `best`."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.compiling.kernels import compilable
from geonas.search.parts import (
    PARENT_SELECTIONS,
    SELECTIONS,
    Context,
    Operator,
    ParentSelection,
    Selection,
)
from geonas.search.population import Population
from geonas.search.truncation import Truncation
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Contest(NamedTuple):
    """The kernel of every built-in choice of parents. It draws contestants with replacement.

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


@dataclass(frozen=True)
class _WithTournament(Operator):
    """An operator whose parameter is K, the number of contestants in a tournament."""

    symbols = ("K",)

    size: float = 2

    def __post_init__(self) -> None:
        limits.POPULATION.check(whole("K", self.size, 1))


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
class ByTournament(_WithTournament, ParentSelection):
    """Each offspring's parent is the best of K uniform draws; the first drawn wins a tie."""

    name = "tournament"
    order = 2

    def kernel(self, context: Context) -> Contest:
        return _contest(context, int(self.size))


@dataclass(frozen=True)
class _Plus(Selection):
    """A selection in which the parents compete with their offspring."""

    is_elitist = True

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=True, offspring_first=self.accepts_ties)


@SELECTIONS.register
@dataclass(frozen=True)
class Best(_Plus):
    """The best μ of parents and offspring survive; among equals offspring first."""

    name = "best"
    aliases = ("plus",)
    order = 0
    accepts_ties = True
    implied = True


@SELECTIONS.register
@dataclass(frozen=True)
class Strict(_Plus):
    """The best μ of parents and offspring survive; among equals parents first."""

    name = "strict"
    order = 1
    accepts_ties = False


@SELECTIONS.register
@dataclass(frozen=True)
class Comma(Selection):
    """The best μ of the offspring survive, however good the parents were."""

    name = "comma"
    order = 2
    notation = "({parents},{offspring})"
    implied = True

    def check_sizes(self, parents: int, offspring: int) -> None:
        if offspring < parents:
            raise InputError(
                f"selection comma takes its {parents} parents from the offspring, so population "
                f"must be at least {parents}, not {offspring}"
            )
        if offspring == parents:
            note("comma selection with as many parents as offspring keeps them all: a blind walk")

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=False, offspring_first=True)


@dataclass(frozen=True)
class _BredByTournament(_WithTournament, Selection):
    """A selection that brings its own choice of parents."""

    @property
    def parent_selection(self) -> ByTournament:
        return ByTournament(self.size)


@SELECTIONS.register
@dataclass(frozen=True)
class Tournament(_BredByTournament):
    """All offspring survive. Each one's parent is the best of K uniform draws."""

    name = "tournament"
    order = 3
    notation = "({parents},{offspring})"

    def check_sizes(self, parents: int, offspring: int) -> None:
        if parents != offspring:
            raise InputError(
                f"selection tournament keeps all {offspring} offspring, so parents cannot be "
                f"{parents}. Leave it out"
            )

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=False, offspring_first=True)


@compilable
class OldestDies(NamedTuple):
    """The kernel that keeps the parents in order of age, the oldest first."""

    def restart(self) -> None:
        pass

    def survive(self, population: Population, rng: Rng) -> None:
        survivors = population.survivors
        # Member 0 is the offspring, and member 1 is the oldest parent.
        youngest = len(survivors) - 1
        for place in range(youngest):
            survivors[place] = place + 2
        survivors[youngest] = 0


@SELECTIONS.register
@dataclass(frozen=True)
class Aging(_BredByTournament):
    """The best of K uniform draws breeds, and its offspring replaces the oldest member.

    This is regularised evolution (Real, Aggarwal, Huang and Le, AAAI 2019).
    """

    name = "aging"
    aliases = ("ageing",)
    order = 5

    def check_sizes(self, parents: int, offspring: int) -> None:
        if offspring != 1:
            raise InputError(
                f"selection aging makes one offspring at a time, so population cannot be "
                f"{offspring}. Leave it out, and set parents to the number of members"
            )
        if parents == 1:
            note("aging with one member keeps every offspring: a blind walk. Set parents")

    def kernel(self, context: Context) -> OldestDies:
        return OldestDies()
