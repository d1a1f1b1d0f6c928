"""The selections that keep μ parents. `best` is the paper's."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.compiling.kernels import compilable
from geonas.search.parent_selection import ByTournament, check_tournament_size
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.population import Population
from geonas.search.truncation import Truncation
from geonas.streams.rng import Rng


@SELECTIONS.register
@dataclass(frozen=True)
class Best(Selection):
    """The best μ of parents and offspring survive; among equals offspring first."""

    name = "best"
    aliases = ("plus",)
    order = 0
    is_elitist = True
    accepts_ties = True
    implied = True

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=True, offspring_first=self.accepts_ties)


@SELECTIONS.register
@dataclass(frozen=True)
class Strict(Selection):
    """The best μ of parents and offspring survive; among equals parents first."""

    name = "strict"
    order = 1
    is_elitist = True
    accepts_ties = False

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=True, offspring_first=self.accepts_ties)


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


@SELECTIONS.register
@dataclass(frozen=True)
class Tournament(Selection):
    """All offspring survive. Each one's parent is the best of K uniform draws."""

    name = "tournament"
    symbols = ("K",)
    order = 3
    notation = "({parents},{offspring})"

    size: float = 2

    def __post_init__(self) -> None:
        check_tournament_size(self.size)

    @property
    def parent_selection(self) -> ByTournament:
        return ByTournament(self.size)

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
class Aging(Selection):
    """The best of K uniform draws breeds, and its offspring replaces the oldest member.

    This is regularised evolution (Real, Aggarwal, Huang and Le, AAAI 2019).
    """

    name = "aging"
    aliases = ("ageing",)
    symbols = ("K",)
    order = 5

    size: float = 2

    def __post_init__(self) -> None:
        check_tournament_size(self.size)

    @property
    def parent_selection(self) -> ByTournament:
        return ByTournament(self.size)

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
