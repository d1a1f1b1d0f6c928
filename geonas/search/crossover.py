"""The crossovers of Appendix D."""

from dataclasses import dataclass
from typing import Self

from geonas.compiling.kernels import compilable
from geonas.search.candidate import Candidate
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_COINS_PER_DRAW = 62  # so that the bound 2⁶² of a draw fits a signed 64-bit integer


@dataclass(frozen=True)
class _Stateless(Crossover):
    """A crossover with neither parameters nor memory, which is therefore its own kernel."""

    def kernel(self, context: Context) -> Self:
        return self

    def restart(self) -> None:
        pass


@CROSSOVERS.register
@compilable
class NoCrossover(_Stateless):
    """An offspring has one parent."""

    name = "none"
    order = 0
    mates = False

    def cross(self, x: Candidate, rng: Rng) -> None:
        pass


@CROSSOVERS.register
@compilable
class OnePoint(_Stateless):
    """Keeps the parent's cells before a uniform cut, and takes the rest from the mate."""

    name = "one-point"
    order = 1

    def cross(self, x: Candidate, rng: Rng) -> None:
        if x.cells > 1:  # a single cell has no cut, and draws nothing
            cut = 1 + below(rng.state, x.cells - 1)
            for cell in range(cut, x.cells):
                x.take_if(cell, 1)


@CROSSOVERS.register
@compilable
class Uniform(_Stateless):
    """Takes each cell from the parent or the mate, with equal chance."""

    name = "uniform"
    order = 2

    def cross(self, x: Candidate, rng: Rng) -> None:
        for first in range(0, x.cells, _COINS_PER_DRAW):
            coins = below(rng.state, 1 << _COINS_PER_DRAW)
            for cell in range(first, min(first + _COINS_PER_DRAW, x.cells)):
                x.take_if(cell, coins >> (cell - first) & 1)
