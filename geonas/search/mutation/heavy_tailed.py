"""Heavy-tailed mutation (Doerr, Le, Makhmara and Nguyen, GECCO 2017), outer and inner."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from geonas.base import limits
from geonas.base.checks import finite
from geonas.base.errors import InputError
from geonas.search.parts import INNERS, OUTERS, Inner, Outer, Part


@dataclass(frozen=True)
class _HeavyTailed(Part):
    name = "heavy-tailed"
    symbol = "β"
    order = 2

    beta: float = 1.5

    def __post_init__(self) -> None:
        if not 0 <= finite(self.symbol, self.beta) <= 100:
            raise InputError(f"β must be between 0 and 100, not {self.beta:g}")

    def power_law(self, most: int) -> list[Decimal]:
        """The chances of 1..most."""
        limits.HEAVY_TAIL.check(most)
        weights = [Decimal(k) ** Decimal(-self.beta) for k in range(1, most + 1)]
        total = sum(weights)
        return [weight / total for weight in weights]


@OUTERS.register
@dataclass(frozen=True)
class HeavyOuter(_HeavyTailed, Outer):
    """Draws C from 1..(M − 1)/2 with weight C^−β, and then picks as bit-wise:C does."""

    def chances(self, cells: int) -> list[float]:
        """The mixture of the binomials, by sums and products alone: the same on every machine."""
        if cells == 1:
            return [0, 1]
        mixed = np.zeros(cells + 1)
        for rate, weight in enumerate(self.power_law(cells // 2), 1):
            reach = 40 + 10 * math.isqrt(rate)  # what lies further off is below 2⁻⁶⁴
            k = np.arange(max(0, rate - reach), min(cells, rate + reach))
            shape = np.append(1.0, (cells - k) * rate / ((k + 1) * (cells - rate))).cumprod()
            mixed[k[0] : k[-1] + 2] += shape * (float(weight) / shape.cumsum()[-1])
        return mixed.tolist()


@INNERS.register
@dataclass(frozen=True)
class HeavyInner(_HeavyTailed, Inner):
    """Applies k operations, from 1..2r with weight k^−β, drawn for each cell."""

    def chances(self, r: int) -> list[Decimal]:
        return [Decimal(0), *self.power_law(2 * r)]
