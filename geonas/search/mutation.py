"""The outer and inner mutations of Section 2.2, at any rate, and heavy-tailed ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import count

import numpy as np

from geonas.base import limits
from geonas.base.checks import finite, positive
from geonas.base.errors import InputError
from geonas.problem.disk import Problem
from geonas.search.parts import INNERS, OUTERS, Inner, Operator, Outer


@OUTERS.register
@dataclass(frozen=True)
class OneBit(Outer):
    """Picks one cell."""

    name = "one-bit"
    order = 0

    def chances(self, cells: int) -> list[float]:
        return [0, 1]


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


@INNERS.register
@dataclass(frozen=True)
class Local(Inner):
    """Applies one operation to a picked cell."""

    name = "local"
    order = 0

    def chances(self, r: int) -> list[float]:
        return [0, 1]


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


@dataclass(frozen=True)
class _HeavyTailed(Operator):
    """The exponent β and its power law (Doerr, Le, Makhmara and Nguyen, GECCO 2017)."""

    name = "heavy-tailed"
    symbols = ("β",)
    order = 2

    beta: float = 1.5

    def __post_init__(self) -> None:
        if not 0 <= finite("β", self.beta) <= 100:
            raise InputError(f"β must be between 0 and 100, not {self.beta:g}")

    def power_law(self, most: int) -> list[Decimal]:
        """The chance of each k in 1..most, in proportion to k^−β."""
        limits.HEAVY_TAIL.check(most)
        weights = [Decimal(k) ** Decimal(-self.beta) for k in range(1, most + 1)]
        total = sum(weights)
        return [weight / total for weight in weights]


@OUTERS.register
@dataclass(frozen=True)
class HeavyOuter(_HeavyTailed, Outer):
    """Draws C from 1..(M − 1)/2 with weight C^−β, and then picks as bit-wise:C does."""

    def check(self, problem: Problem) -> None:
        limits.HEAVY_TAIL.check((problem.classes - 1) // 2)

    def chances(self, cells: int) -> list[float]:
        """The mixture of the binomials, by sums and products alone: the same on every machine."""
        if cells == 1:
            return [0, 1]
        mixture = np.zeros(cells + 1)
        for rate, weight in enumerate(self.power_law(cells // 2), 1):
            # By Bernstein's inequality a binomial with the mean C lies further than d from it with
            # a chance below 2·exp(−d² / (2C + 2d/3)). For this d that is less than 2⁻⁶⁴.
            reach = 40 + 10 * math.isqrt(rate)
            k = np.arange(max(0, rate - reach), min(cells, rate + reach))
            ratios = (cells - k) * rate / ((k + 1) * (cells - rate))  # P(k + 1) / P(k)
            unscaled = np.append(1.0, ratios).cumprod()
            total = unscaled.cumsum()[-1]  # added in order, which `sum` does not promise
            mixture[k[0] : k[-1] + 2] += unscaled * (float(weight) / total)
        return mixture.tolist()


@INNERS.register
@dataclass(frozen=True)
class HeavyInner(_HeavyTailed, Inner):
    """Applies k operations, from 1..2r with weight k^−β, drawn for each cell."""

    def check(self, problem: Problem) -> None:
        limits.HEAVY_TAIL.check(2 * problem.r)

    def chances(self, r: int) -> list[Decimal]:
        return [Decimal(0), *self.power_law(2 * r)]
