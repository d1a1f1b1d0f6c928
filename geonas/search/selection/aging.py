"""Regularised evolution (Real, Aggarwal, Huang and Le, AAAI 2019)."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.compiling.kernels import Vector, compilable
from geonas.search.parent_selection.tournament import ByTournament, check_tournament_size
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.streams.rng import Rng


@compilable
class OldestDies(NamedTuple):
    """The kernel that keeps the parents in order of age, the oldest first."""

    def restart(self) -> None:
        pass

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        # Member 0 is the offspring, and member 1 is the oldest parent.
        youngest = len(survivors) - 1
        for place in range(youngest):
            survivors[place] = place + 2
        survivors[youngest] = 0


@SELECTIONS.register
@dataclass(frozen=True)
class Aging(Selection):
    """The best of K uniform draws breeds, and its offspring replaces the oldest member."""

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
