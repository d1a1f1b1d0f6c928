"""From the visits that one cell needs to the generations that all of them need.

Each generation visits one of the cells, uniformly. On a Poisson clock the cells are independent,
and the number of generations is got back from that exactly.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expm1, gammaln, log1p

from geonas.base.arrays import Floats

_NEGLIGIBLE = 1e-15  # a chance that is lost in the rounding of a sum near 1
_BELOW_ONE = 1 - 1e-16  # the largest float whose log1p(−x) is finite
_GAUSS_NODES = 16  # in each panel of the quadrature


class Survival(NamedTuple):
    """How long one cell stays short of its optimum.

    Attributes:
        alive: The chance that it still is after k visits, on a path that was followed: [k].
        lost: The chance of all paths that were not followed.
    """

    alive: Floats
    lost: float


class Distribution(NamedTuple):
    """The law of the runtime T, in generations.

    Attributes:
        other: The survival of each cell but the last. They are alike.
        last: The survival of the last cell.
        cells: Their number, M − 1.
    """

    other: Survival
    last: Survival
    cells: int

    @property
    def lost(self) -> float:
        """A bound on the chance that any cell took a path that its chain did not follow."""
        return (self.cells - 1) * self.other.lost + self.last.lost

    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation.

        On clocks of rate 1, let τ be the time when all cells are absorbed. Then E[T] = cells · E[τ]
        and E[T(T + 1)] = cells² · E[τ²].
        """
        panels, weights = _quadrature(self._most_visits)
        late = np.concatenate([self._unfinished(times).sum(2) for times in panels])
        log_other_done, log_last_done = np.log1p(-np.minimum(late, _BELOW_ONE)).T
        running = -np.expm1((self.cells - 1) * log_other_done + log_last_done)  # P(τ > time)
        mean = self.cells * float(weights @ running)
        rising_moment = self.cells**2 * float(weights @ (2 * panels.ravel() * running))
        return mean, math.sqrt(max(0.0, rising_moment - mean - mean**2))

    def cdf(self, generations: Floats) -> Floats:
        """P(T ≤ t) for whole numbers t ≥ 0, which must be given in rising order."""
        if self.cells == 1:  # every generation is a visit
            alive = np.append(self.last.alive, 0.0)
            return np.asarray(1 - alive[np.minimum(generations, len(alive) - 1).astype(np.int64)])
        roots, firsts = np.unique(np.sqrt(generations).round().clip(1), return_index=True)
        pieces = map(self._cdf_near_square, roots.tolist(), np.split(generations, firsts[1:]))
        chances = np.concatenate([np.zeros(0), *pieces])
        return np.maximum.accumulate(chances.clip(0, 1))  # rounding must not make it fall

    def quantiles(self, levels: Floats) -> Floats:
        """For levels in (0, 1), the first t at which P(T ≤ t) reaches each, by bisection."""
        mean, sd = self.moments()
        high = np.ceil(mean + sd * np.sqrt(levels / (1 - levels)) + 1)  # Cantelli's inequality
        low = np.full(len(levels), -1.0)
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            distinct, which = np.unique(middle, return_inverse=True)
            reached = self.cdf(distinct)[which] >= levels
            low = np.where(reached, low, middle)
            high = np.where(reached, middle, high)
        return np.asarray(high)

    @property
    def _most_visits(self) -> int:
        return max(len(self.other.alive), len(self.last.alive))

    def _unfinished(self, times: Floats) -> Floats:
        """The chance that by a time a cell has had k visits, and is short of its optimum.

        Returns:
            [times, 2, k], with another cell first and the last cell second.
        """
        alive = np.zeros((2, self._most_visits))
        alive[0, : len(self.other.alive)] = self.other.alive
        alive[1, : len(self.last.alive)] = self.last.alive
        k = np.arange(self._most_visits)
        poisson = np.exp(np.log(times)[:, None] * k - times[:, None] - gammaln(k + 1))
        # A Poisson number exceeds twice its mean plus 100 with a chance below e^−100 (Chernoff).
        # Where k goes that far, a row must sum to 1, and dividing by its sum removes rounding.
        is_whole_law = times < len(k) / 2 - 50
        poisson /= np.where(is_whole_law, poisson.sum(1), 1)[:, None]
        return np.asarray(poisson[:, None] * alive)

    def _cdf_near_square(self, root: float, generations: Floats) -> Floats:
        """P(T ≤ t) for t within about `root` of root².

        Give the cells independent Poisson numbers of visits, N in all, with E[N] = root². Given
        N = t they are those of t generations, so P(T ≤ t) = P(all are done, N = t) / P(N = t).
        Both are Fourier coefficients of a product with a factor for each cell, which the trapezoid
        rule gives but for the chance that N is off by a whole period.
        """
        others = self.cells - 1
        rate = root**2 / self.cells  # a cell's mean visits
        unfinished = self._unfinished(np.array([rate]))[0]
        other_late, last_late = unfinished.sum(1)
        # N has the standard deviation `root`, and t is within one of its mean. So P(N = t) is above
        # 1 / (10 root), and dividing by it magnifies an error by less than that.
        if others * other_late + last_late < _NEGLIGIBLE**2:
            return np.ones(len(generations))
        # If each other cell's factor is below 1 − `gap`, their product is negligible.
        gap = -math.expm1(math.log(_NEGLIGIBLE / (10 * root)) / others)
        if other_late > gap:  # a factor is at most the chance that its cell is done
            return np.zeros(len(generations))
        angles = _fourier_angles(root, rate, gap + other_late)

        # The 1e-12 leaves room for that division, and for a sum over thousands of k.
        matters = unfinished.max(0) > 1e-12 * _NEGLIGIBLE / self.cells
        turns = np.exp(1j * np.outer(angles, np.flatnonzero(matters) - rate))
        log_poisson = rate * _exp_remainder(angles)  # the log of a factor, were its cell done
        # Each factor is held less 1, since it is near 1 and is raised to a power of up to 10⁹.
        other, last = (expm1(log_poisson) - turns @ row[matters] for row in unfinished)
        with np.errstate(divide="ignore", invalid="ignore"):  # a factor may round to 0
            all_done = np.nan_to_num(np.exp(others * log1p(other))) * (1 + last)
        mirrored = np.where(angles, 2, 1)  # each angle but 0 stands for its negative too
        waves = np.exp(-1j * np.outer(generations - root**2, angles)) * mirrored
        return np.asarray((waves @ all_done).real / (waves @ np.exp(self.cells * log_poisson)).real)


def _quadrature(visits: int) -> tuple[Floats, Floats]:
    """Gauss–Legendre times, [panels, nodes], and their flat weights, for a cell's whole life.

    The root of a Poisson number has the standard deviation 1/2 at any mean, so the panels are even
    in √time. Each is half a deviation wide, and they reach 16 deviations beyond √visits.
    """
    edges = np.linspace(0, math.sqrt(visits) + 8, 4 * (math.isqrt(visits) + 8)) ** 2
    nodes, weights = np.polynomial.legendre.leggauss(_GAUSS_NODES)
    half_widths = np.diff(edges)[:, None] / 2
    return edges[:-1, None] + half_widths * (nodes + 1), (half_widths * weights).ravel()


def _fourier_angles(root: float, rate: float, fall: float) -> Floats:
    """The nodes θ ≥ 0 of the trapezoid rule at which the product over the cells still matters.

    A cell's factor is at most exp(−rate · (1 − cos θ)) plus its chance to be late. The nodes end
    where that exponential has dropped from 1 by `fall`.
    """
    # The nearest t' ≡ t is then 11 deviations from the mean of N, with a chance of about e^−60.
    # The 40 covers the heavier tail of a small mean, and the period is odd, so no node lies at π.
    period = 12 * root + 40 + 1
    widest = math.pi
    if fall < 1:
        widest = 2 * math.asin(math.sqrt(min(1.0, -math.log1p(-fall) / (2 * rate))))
    nodes = min(period // 2, math.ceil(widest * period / (2 * math.pi)))
    return np.asarray(2 * math.pi / period * np.arange(nodes + 1))


def _exp_remainder(angles: Floats) -> Floats:
    """exp(iθ) − 1 − iθ, without cancellation.

    Below θ = 0.02, sin θ − θ is its Taylor series, whose next term is θ⁶/60,480 ≈ 1e-15 of it.
    """
    series = -(angles**3) / 6 * (1 - angles**2 / 20 * (1 - angles**2 / 42))
    imaginary = np.where(angles < 0.02, series, np.sin(angles) - angles)
    return np.asarray(-2 * np.sin(angles / 2) ** 2 + 1j * imaginary)
