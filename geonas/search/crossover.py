"""The crossovers of Appendix D."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.candidate import Candidate
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_COINS_PER_DRAW = 62  # so that the bound 2⁶² of a draw fits a signed 64-bit integer


@compilable
class Unchanged(NamedTuple):
    """The kernel that leaves an offspring as it is."""

    def restart(self) -> None:
        pass

    def cross(self, x: Candidate, rng: Rng) -> None:
        pass


@CROSSOVERS.register
@dataclass(frozen=True)
class NoCrossover(Crossover):
    """An offspring has one parent."""

    name = "none"
    order = 0
    mates = False

    def kernel(self, context: Context) -> Unchanged:
        return Unchanged()


@compilable
class Cut(NamedTuple):
    """The kernel that takes the cells after a cut. A single cell has none, and draws nothing."""

    def restart(self) -> None:
        pass

    def cross(self, x: Candidate, rng: Rng) -> None:
        if x.cells > 1:
            cut = 1 + below(rng.state, x.cells - 1)
            for cell in range(cut, x.cells):
                x.take_if(cell, 1)


@CROSSOVERS.register
@dataclass(frozen=True)
class OnePoint(Crossover):
    """Keeps the parent's cells before a uniform cut, and takes the rest from the mate."""

    name = "one-point"
    order = 1

    def kernel(self, context: Context) -> Cut:
        return Cut()


@compilable
class Coins(NamedTuple):
    """The kernel that tosses a coin for each cell."""

    def restart(self) -> None:
        pass

    def cross(self, x: Candidate, rng: Rng) -> None:
        for first in range(0, x.cells, _COINS_PER_DRAW):
            coins = below(rng.state, 1 << _COINS_PER_DRAW)
            for cell in range(first, min(first + _COINS_PER_DRAW, x.cells)):
                x.take_if(cell, coins >> (cell - first) & 1)


@CROSSOVERS.register
@dataclass(frozen=True)
class Uniform(Crossover):
    """Takes each cell from the parent or the mate, with equal chance."""

    name = "uniform"
    order = 2

    def kernel(self, context: Context) -> Coins:
        return Coins()
