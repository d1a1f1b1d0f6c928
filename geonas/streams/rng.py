"""The run's stream as parts see it, with the laws that they may draw from."""

import math
from typing import NamedTuple

from geonas.base import limits
from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, allocating, compilable, subroutine
from geonas.streams.splitmix import below, uniform

# The largest n of `binomial` and `power_law`, 10¹². They work in floats, which near 2⁵³ cannot tell
# neighbouring values apart.
_LARGEST_N = limits.VALIDATION.most

_LARGEST_MEAN = 1e6  # of `poisson`, whose cost grows with it
_PORTION = 256.0  # of a Poisson mean, so that the chance of 0, e^−mean, does not underflow
_LEAST_MEAN_FOR_REJECTION = 10  # BTRS holds from there on
_STIRLING_FROM = 16  # where the first term left out, 1 / (1680 x⁷), is 2·10⁻¹²


@allocating
def _refuse(method: str, needs: str, value: float) -> None:
    raise Refusal("rng.{} needs {}, not {:g}", method, needs, value)


@compilable
class Rng(NamedTuple):
    """A run's random stream, as a compiled part receives it. Draw from nothing else."""

    state: Vector

    def random(self) -> float:
        """A uniform float in [0, 1)."""
        return uniform(self.state)

    def randrange(self, n: int) -> int:
        """A uniform integer from 0 up to, but not including, `n`."""
        if not (1 <= n < 2**62 and n == int(n)):
            _refuse("randrange", "a whole number of at least 1", float(n))
        return below(self.state, int(n))

    def gauss(self, mean: float = 0.0, sd: float = 1.0) -> float:
        """A normal number with this `mean` and the standard deviation `sd`."""
        radius = math.sqrt(-2 * math.log(1 - uniform(self.state)))  # Box and Muller, 1958
        return mean + sd * radius * math.cos(2 * math.pi * uniform(self.state))

    def poisson(self, mean: float) -> int:
        """A Poisson number with this `mean`, which may be up to a million."""
        if not 0 <= mean <= _LARGEST_MEAN:
            _refuse("poisson", "a mean between 0 and a million", float(mean))
        count = 0
        left = float(mean)
        while left > 0:  # a sum of Poisson numbers is one, with the sum of their means
            portion = min(left, _PORTION)
            count += _poisson_by_inversion(self.state, portion)
            left -= portion
        return count

    def binomial(self, n: int, p: float) -> int:
        """The successes in `n` trials with chance `p`. n may be up to 10¹², at the same cost."""
        if not (0 <= n <= _LARGEST_N and n == int(n)):
            _refuse("binomial", "a whole number of trials, at most 10^12", float(n))
        if not 0 <= p <= 1:
            _refuse("binomial", "a chance between 0 and 1", float(p))
        return binomial(self.state, int(n), float(p))

    def power_law(self, beta: float, n: int) -> int:
        """An integer k from 1 to `n`, with weight k^−β, where β is `beta`. n may be up to 10¹²."""
        if not (1 <= n <= _LARGEST_N and n == int(n)):
            _refuse("power_law", "a whole n from 1 to 10^12", float(n))
        if not 0 <= beta <= 100:
            _refuse("power_law", "a β between 0 and 100", float(beta))
        # Rejection-inversion (Hörmann and Derflinger, 1996), under the curve x^−β.
        rise = 1.0 - beta
        low = _area(1.5, rise) - 1  # so that k = 1 gets exactly its weight, 1
        high = _area(n + 0.5, rise)
        while True:
            level = low + uniform(self.state) * (high - low)
            k = max(1, int(min(_inverse_area(level, rise) + 0.5, float(n))))
            if level >= _area(k + 0.5, rise) - math.exp(-beta * math.log(k)):
                return k


@compilable
def _area(x: float, rise: float) -> float:
    """The integral of t^(rise − 1) from 1 to x."""
    return math.expm1(rise * math.log(x)) / rise if rise else math.log(x)


@compilable
def _inverse_area(area: float, rise: float) -> float:
    """The x whose `_area` this is. The bound keeps the logarithm finite where the area rounds."""
    return math.exp(math.log1p(max(area * rise, 1e-16 - 1)) / rise if rise else area)


@compilable
def _poisson_by_inversion(state: Vector, mean: float) -> int:
    level = uniform(state)
    chance = math.exp(-mean)
    k = 0
    while level >= chance > 0:
        level -= chance
        k += 1
        chance *= mean / k
    return k


@subroutine
def binomial(state: Vector, n: int, p: float) -> int:
    """The successes in `n` trials with chance `p`, neither of which is checked."""
    rare = min(p, 1 - p)
    if n * rare < _LEAST_MEAN_FOR_REJECTION:
        count = _binomial_by_inversion(state, n, rare)
    else:
        count = _binomial_by_rejection(state, n, rare)
    return count if p <= 0.5 else n - count


@compilable
def _binomial_by_inversion(state: Vector, n: int, p: float) -> int:
    level = uniform(state)
    chance = math.exp(n * math.log1p(-p))
    k = 0
    while level >= chance > 0 and k < n:
        level -= chance
        k += 1
        chance *= (n - k + 1) * p / (k * (1 - p))
    return k


@compilable
def _binomial_by_rejection(state: Vector, n: int, p: float) -> int:
    """BTRS (Hörmann, 1993), whose fitted constants these are. It needs p ≤ ½."""
    spread = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = 0.0248 * b + 0.01 * p - 0.0873
    while True:
        u = uniform(state) - 0.5
        v = 1 - uniform(state)
        edge = max(0.5 - abs(u), 1e-300)  # never 0, to divide by
        x = (2 * a / edge + b) * u + n * p + 0.5
        if 0 <= x < n + 1:
            k = int(x)
            if edge >= 0.07 and v <= 0.92 - 4.2 / b:  # surely under the law, with no logarithm
                return k
            mode = int((n + 1) * p)
            height = v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)
            ratio = (k - mode) * math.log(p / (1 - p)) - _log_factorials(k, mode)
            if math.log(height) <= ratio - _log_factorials(n - k, n - mode):
                return k


@compilable
def _log_factorials(k: int, m: int) -> float:
    """ln(k! / m!) by Stirling's series, without the cancellation of two large logarithms."""
    main = (k + 0.5) * math.log1p((k - m) / (m + 1)) + (k - m) * (math.log(m + 1) - 1)
    return main + _stirling(k) - _stirling(m)


@compilable
def _stirling(k: int) -> float:
    """ln k! less (k + ½) ln(k + 1) − (k + 1) + ½ ln 2π."""
    x = k + 1.0
    shift = 0.0
    while x < _STIRLING_FROM:
        shift += (x + 0.5) * math.log1p(1 / x) - 1
        x += 1
    return shift + (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
