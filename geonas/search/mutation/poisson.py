"""Global inner mutation (Section 2.2), with any mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count

from geonas.base import limits
from geonas.base.checks import positive
from geonas.search.parts import INNERS, Inner


@INNERS.register
@dataclass(frozen=True)
class Global(Inner):
    """Applies a Poisson(K) number of operations, drawn for each cell."""

    name = "global"
    symbols = ("K",)
    order = 1
    omits_defaults = True

    mean: float = 1.0

    def __post_init__(self) -> None:
        limits.OPERATIONS.check(round(positive("K", self.mean)))

    @property
    def activity(self) -> float:
        return min(1.0, self.mean)

    def chances(self, r: int) -> Iterator[Decimal]:
        chance = Decimal(-self.mean).exp()
        for k in count(1):
            yield chance
            chance *= Decimal(self.mean) / k
