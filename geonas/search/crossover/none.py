"""No crossover."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.offspring import Mate, Offspring
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng


@compilable
class Unchanged(NamedTuple):
    """The kernel that leaves an offspring as it is."""

    def restart(self) -> None:
        pass

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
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
