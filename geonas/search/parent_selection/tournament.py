"""Choosing a parent by tournament, and the kernel that all built-in choices of parents share."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.compiling.kernels import Vector, compilable
from geonas.search.parts import PARENT_SELECTIONS, Context, ParentSelection
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Contest(NamedTuple):
    """The kernel that draws contestants with replacement. One class means one compiled loop.

    Attributes:
        contestants: how many are drawn. With 0 nothing is, and offspring i has parent i.
    """

    contestants: int

    def restart(self) -> None:
        pass

    def choose(self, scores: Vector, child: int, rng: Rng) -> int:
        """The best contestant. Among equals it is the first that was drawn."""
        parents = len(scores)
        if parents == 1:
            return 0
        if self.contestants == 0:
            return child
        winner = below(rng.state, parents)
        for _ in range(self.contestants - 1):
            rival = below(rng.state, parents)
            if scores[rival] > scores[winner]:
                winner = rival
        return winner


def check_tournament_size(size: float) -> None:
    """Refuse a K that is no number of contestants."""
    limits.POPULATION.check(whole("K", size, 1))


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
        return Contest(contestants=int(self.size))
