"""Uniform crossover (Appendix D)."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.offspring import Mate, Offspring
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Coins(NamedTuple):
    """Tosses 62 coins with each draw."""

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        for first in range(0, x.cells, 62):
            coins = below(rng.state, 1 << 62)
            for cell in range(first, min(first + 62, x.cells)):
                taken = -(coins >> (cell - first) & 1)  # all bits or none, in place of a branch
                for k in range(3 * cell, 3 * cell + 3):
                    x.genes[k] += (mate.genes[k] - x.genes[k]) & taken


@CROSSOVERS.register
@dataclass(frozen=True)
class Uniform(Crossover):
    """Takes each cell from the parent or the mate, with equal chance."""

    name = "uniform"
    order = 2

    def rule(self, context: Context) -> Coins:
        return Coins()
