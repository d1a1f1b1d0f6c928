"""The run's stream as parts see it, with the laws that they may draw from."""

import math
from typing import NamedTuple

from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, compilable, raising
from geonas.streams.splitmix import below, uniform


@raising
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

    def poisson(self, mean: float) -> int:
        """A Poisson number with this `mean`, which may be up to a million."""
        if not 0 <= mean <= 1e6:
            _refuse("poisson", "a mean between 0 and a million", float(mean))
        count, left = 0, float(mean)
        while left > 0:  # in portions whose chance of 0 does not underflow
            portion = min(left, 256.0)
            level, chance, k = uniform(self.state), math.exp(-portion), 0
            while level >= chance > 0:
                level, k = level - chance, k + 1
                chance *= portion / k
            count, left = count + k, left - portion
        return count

    def binomial(self, n: int, p: float) -> int:
        """The successes in `n` trials with chance `p`. The cost does not grow with n."""
        if not (0 <= n < 2**53 and n == int(n)):
            _refuse("binomial", "a whole number of trials", float(n))
        if not 0 <= p <= 1:
            _refuse("binomial", "a chance between 0 and 1", float(p))
        return binomial(self.state, int(n), float(p))

    def power_law(self, beta: float, n: int) -> int:
        """An integer k from 1 to `n`, with weight k^−β, where β is `beta`."""
        if not (1 <= n < 2**53 and n == int(n)):
            _refuse("power_law", "a whole n of at least 1", float(n))
        if not 0 <= beta <= 100:
            _refuse("power_law", "a β between 0 and 100", float(beta))
        # Rejection-inversion (Hörmann and Derflinger, 1996), under the curve x^−β.
        rise = 1.0 - beta
        low, high = _area(1.5, rise) - 1, _area(n + 0.5, rise)
        while True:
            level = low + uniform(self.state) * (high - low)
            x = math.exp(math.log1p(max(level * rise, 1e-16 - 1)) / rise if rise else level)
            k = max(1, int(min(x + 0.5, float(n))))
            if level >= _area(k + 0.5, rise) - math.exp(-beta * math.log(k)):
                return k


@compilable
def _area(x: float, rise: float) -> float:
    """The integral of t^(rise − 1) from 1 to x."""
    return math.expm1(rise * math.log(x)) / rise if rise else math.log(x)


@compilable
def binomial(state: Vector, n: int, p: float) -> int:
    """By inversion for a small mean, and else by BTRS (Hörmann, 1993)."""
    rare = min(p, 1 - p)
    count = _invert(state, n, rare) if n * rare < 10 else _reject(state, n, rare)
    return count if p <= 0.5 else n - count


@compilable
def _invert(state: Vector, n: int, p: float) -> int:
    level, chance, k = uniform(state), math.exp(n * math.log1p(-p)), 0
    while level >= chance > 0 and k < n:
        level, k = level - chance, k + 1
        chance *= (n - k + 1) * p / (k * (1 - p))
    return k


@compilable
def _reject(state: Vector, n: int, p: float) -> int:
    spread = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = 0.0248 * b + 0.01 * p - 0.0873
    while True:
        u, v = uniform(state) - 0.5, 1 - uniform(state)
        edge = max(0.5 - abs(u), 1e-300)
        x = (2 * a / edge + b) * u + n * p + 0.5
        if 0 <= x < n + 1:
            k, mode = int(x), int((n + 1) * p)
            if edge >= 0.07 and v <= 0.92 - 4.2 / b:
                return k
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
    x, shift = k + 1.0, 0.0
    while x < 16:
        shift += (x + 0.5) * math.log1p(1 / x) - 1
        x += 1
    return shift + (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
