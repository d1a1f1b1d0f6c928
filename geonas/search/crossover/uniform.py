"""Uniform crossover (Appendix D)."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.offspring import Mate, Offspring, take_if
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_COINS_PER_DRAW = 62  # so that the bound 2⁶² of a draw fits a signed 64-bit integer


@compilable
class Coins(NamedTuple):
    """The kernel that tosses a coin for each cell."""

    def restart(self) -> None:
        pass

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        for first in range(0, x.cells, _COINS_PER_DRAW):
            coins = below(rng.state, 1 << _COINS_PER_DRAW)
            for cell in range(first, min(first + _COINS_PER_DRAW, x.cells)):
                take_if(x, mate, cell, coins >> (cell - first) & 1)


@CROSSOVERS.register
@dataclass(frozen=True)
class Uniform(Crossover):
    """Takes each cell from the parent or the mate, with equal chance."""

    name = "uniform"
    order = 2

    def kernel(self, context: Context) -> Coins:
        return Coins()
