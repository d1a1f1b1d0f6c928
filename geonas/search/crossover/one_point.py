"""One-point crossover (Appendix D)."""

from dataclasses import dataclass
from typing import NamedTuple

from geonas.compiling.kernels import compilable
from geonas.search.offspring import Mate, Offspring
from geonas.search.parts import CROSSOVERS, Context, Crossover
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Cut(NamedTuple):
    """Takes the cells after a cut. One cell has no cut, and draws nothing."""

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        if x.cells > 1:
            for k in range(3 * (1 + below(rng.state, x.cells - 1)), 3 * x.cells):
                x.genes[k] = mate.genes[k]


@CROSSOVERS.register
@dataclass(frozen=True)
class OnePoint(Crossover):
    """Keeps the parent's cells before a uniform cut, and takes the rest from the mate."""

    name = "one-point"
    order = 1

    def rule(self, context: Context) -> Cut:
        return Cut()
