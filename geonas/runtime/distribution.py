"""From the visits that one cell needs to the generations that all of them need.

Each generation visits one of the cells, uniformly. On a Poisson clock the cells are independent,
and the number of generations is got back from that exactly.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expm1, gammaln, log1p

from geonas.base.arrays import Floats

_NEGLIGIBLE = 1e-15


class Survival(NamedTuple):
    """`alive[k]` is the chance that a cell is short of its optimum after k visits, less `lost`."""

    alive: Floats
    lost: float


class Distribution(NamedTuple):
    """The law of the runtime T of `cells` cells: the last one, and the others, which are alike."""

    other: Survival
    last: Survival
    cells: int

    @property
    def lost(self) -> float:
        """The most chance that any cell took a path that its chain did not follow."""
        return (self.cells - 1) * self.other.lost + self.last.lost

    def _short(self, times: Floats) -> Floats:
        """[time, another cell or the last, k]: the chance of k visits by then, and no optimum."""
        alive = np.zeros((2, max(len(self.other.alive), len(self.last.alive))))
        alive[0, : len(self.other.alive)] = self.other.alive
        alive[1, : len(self.last.alive)] = self.last.alive
        k = np.arange(alive.shape[1])
        poisson = np.exp(np.log(times)[:, None] * k - times[:, None] - gammaln(k + 1))
        poisson /= np.where(times < len(k) / 2 - 50, poisson.sum(1), 1)[:, None]  # shed rounding
        return np.asarray(poisson[:, None] * alive)

    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation.

        On clocks of rate 1, let τ be the time when all cells are absorbed. Then E[T] = cells · E[τ]
        and E[T(T + 1)] = cells² · E[τ²].
        """
        cells, visits = self.cells, max(len(self.other.alive), len(self.last.alive))
        edges = np.linspace(0, math.sqrt(visits) + 8, 4 * math.isqrt(visits) + 32) ** 2
        nodes, weights = np.polynomial.legendre.leggauss(16)
        half = np.diff(edges)[:, None] / 2
        panels, weights = edges[:-1, None] + half * (nodes + 1), (half * weights).ravel()
        late = np.concatenate([self._short(times).sum(2) for times in panels])
        times, (log_other, log_last) = panels.ravel(), np.log1p(-np.minimum(late, 1 - 1e-16)).T
        running = -np.expm1((cells - 1) * log_other + log_last)
        mean = cells * float(weights @ running)
        rising = cells**2 * float(weights @ (2 * times * running))
        return mean, math.sqrt(max(0.0, rising - mean - mean**2))

    def cdf(self, generations: Floats) -> Floats:
        """P(T ≤ t) for whole numbers t ≥ 0, in rising order."""
        if self.cells == 1:
            alive = np.append(self.last.alive, 0.0)
            return np.asarray(1 - alive[np.minimum(generations, len(alive) - 1).astype(np.int64)])
        roots, firsts = np.unique(np.sqrt(generations).round().clip(1), return_index=True)
        blocks = map(self._near_square, roots.tolist(), np.split(generations, firsts[1:]))
        return np.maximum.accumulate(np.concatenate([np.zeros(0), *blocks]).clip(0, 1))

    def quantiles(self, levels: Floats) -> Floats:
        """For levels in (0, 1), the first t at which P(T ≤ t) reaches each."""
        mean, sd = self.moments()
        high = np.ceil(mean + sd * np.sqrt(levels / (1 - levels)) + 1)  # Cantelli's inequality
        low = np.full(len(levels), -1.0)
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            asked, places = np.unique(middle, return_inverse=True)
            reached = self.cdf(asked)[places] >= levels
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return np.asarray(high)

    def _near_square(self, root: float, generations: Floats) -> Floats:
        """P(T ≤ t) for t within about `root` of its square.

        Give the cells independent Poisson numbers of visits, N in all, with E[N] = root². Given
        N = t they are those of t generations, so P(T ≤ t) = P(all are done, N = t) / P(N = t).
        Both are Fourier coefficients of a product over the cells, which the trapezoid rule gives
        but for the chance that N is off by a whole period.
        """
        others, rate = self.cells - 1, root**2 / self.cells
        short = self._short(np.array([rate]))[0]
        late = short.sum(1)
        if others * late[0] + late[1] < _NEGLIGIBLE**2:
            return np.ones(len(generations))
        # A cell's factor is at most 1 − late, and at most exp(−rate(1 − cos θ)) + late.
        log_small = math.log(_NEGLIGIBLE / (10 * root)) / others
        if late[0] > -math.expm1(log_small):
            return np.zeros(len(generations))
        room, widest = math.expm1(log_small) - late[0], math.pi
        if room > -1:
            widest = 2 * math.asin(math.sqrt(min(1.0, -math.log1p(room) / (2 * rate))))
        period = 12 * root + 41
        nodes = min(period // 2, math.ceil(widest * period / (2 * math.pi)))
        angles = 2 * math.pi / period * np.arange(nodes + 1)

        used = short.max(0) > 1e-12 * _NEGLIGIBLE / self.cells
        turns = np.exp(1j * np.outer(angles, np.flatnonzero(used) - rate))
        free = rate * _curve(angles)  # the log of a cell's factor, were it always done
        other, last = (expm1(free) - turns @ row[used] for row in short)
        with np.errstate(divide="ignore", invalid="ignore"):  # a factor may round to 0
            done = np.nan_to_num(np.exp(others * log1p(other))) * (1 + last)
        waves = np.exp(-1j * np.outer(generations - root**2, angles)) * np.where(angles, 2, 1)
        return np.asarray((waves @ done).real / (waves @ np.exp(self.cells * free)).real)


def _curve(angles: Floats) -> Floats:
    """exp(iθ) − 1 − iθ, without cancellation."""
    series = -(angles**3) / 6 * (1 - angles**2 / 20 * (1 - angles**2 / 42))
    imaginary = np.where(angles < 0.02, series, np.sin(angles) - angles)
    return np.asarray(-2 * np.sin(angles / 2) ** 2 + 1j * imaginary)
