"""Bit-wise outer mutation (Section 2.2), at any rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from geonas.base.checks import positive
from geonas.search.parts import OUTERS, Outer


@OUTERS.register
@dataclass(frozen=True)
class BitWise(Outer):
    """Picks each cell with probability C/(M − 1)."""

    name = "bit-wise"
    symbols = ("C",)
    order = 1
    omits_defaults = True

    rate: float = 1.0

    def __post_init__(self) -> None:
        positive("C", self.rate)

    @property
    def may_scan(self) -> bool:
        """The paper's rate never scans, as stored runs of it were drawn with redraws alone."""
        return self.rate != 1

    @property
    def activity(self) -> float:
        return min(1.0, self.rate)

    def chances(self, cells: int) -> Iterator[Decimal]:
        """The binomial distribution, each term from the one before."""
        p = min(Decimal(1), Decimal(self.rate) / cells)
        if p == 1:
            yield from (Decimal(k == cells) for k in range(cells + 1))
            return
        chance = (1 - p) ** cells
        for k in range(cells + 1):
            yield chance
            chance *= (cells - k) * p / ((k + 1) * (1 - p))
