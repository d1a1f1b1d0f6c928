"""One-point crossover (Appendix D)."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.offspring import Mate, Offspring, take_if
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Cut(NamedTuple):
    """The kernel that takes the cells after a cut. A single cell has none, and draws nothing."""

    def restart(self) -> None:
        pass

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        if x.cells > 1:
            cut = 1 + below(rng.state, x.cells - 1)
            for cell in range(cut, x.cells):
                take_if(x, mate, cell, 1)


@CROSSOVERS.register
@dataclass(frozen=True)
class OnePoint(Crossover):
    """Keeps the parent's cells before a uniform cut, and takes the rest from the mate."""

    name = "one-point"
    order = 1

    def kernel(self, context: Context) -> Cut:
        return Cut()
