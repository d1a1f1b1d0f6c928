"""Confidence intervals, shared by every measurement and experiment."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
_WIDEST_SYMMETRIC = 0.5  # of a mean, how far its interval may reach to each side


class Estimate(NamedTuple):
    """A value with its 95% confidence interval. One observation gives no interval."""

    value: float
    low: float | None
    high: float | None

    def times(self, factor: float) -> "Estimate":
        """The estimate of a positive multiple."""
        low = None if self.low is None else self.low * factor
        high = None if self.high is None else self.high * factor
        return Estimate(self.value * factor, low, high)


def proportion_interval(hits: int, trials: int, risk: float) -> tuple[float, float]:
    """The Clopper–Pearson interval, which misses with probability at most `risk`."""
    from scipy.special import betaincinv

    low = betaincinv(hits, trials - hits + 1, risk / 2) if hits else 0.0
    high = 1 - betaincinv(trials - hits, hits + 1, risk / 2) if hits < trials else 1.0
    return float(low), float(high)


def student_quantile(observations: int) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(observations - 1, (1 + CONFIDENCE) / 2))


class Mean(NamedTuple):
    """The mean of non-negative observations, with its standard error, which is NaN for one."""

    value: float
    standard_error: float
    observations: int

    def estimate(self) -> Estimate:
        """With Student's interval, which is that of the mean's logarithm where it would be wide.

        So it never starts at 0, unless all observations are 0, and it follows their skew.
        """
        if self.observations < 2:
            return Estimate(self.value, None, None)
        reach = student_quantile(self.observations) * self.standard_error
        if reach <= _WIDEST_SYMMETRIC * self.value:
            return Estimate(self.value, self.value - reach, self.value + reach)
        return _logarithmic(self.value, reach / self.value)

    def over(self, other: "Mean") -> Estimate | None:
        """The quotient of independent means, or None if either is 0 or of one observation.

        By the delta method, the variance of ln(a/b) is the sum of the squared relative errors.
        """
        observations = min(self.observations, other.observations)
        if observations < 2 or not self.value or not other.value:
            return None
        error = math.hypot(self.standard_error / self.value, other.standard_error / other.value)
        return _logarithmic(self.value / other.value, student_quantile(observations) * error)


def _logarithmic(value: float, reach: float) -> Estimate:
    """A value whose logarithm has an interval of ± `reach`."""
    return Estimate(value, value / math.exp(reach), value * math.exp(reach))


def mean_of(values: ArrayLike, per: ArrayLike = 1, counts: ArrayLike = 1) -> Mean:
    """Σvalues / Σper over paired non-negative observations, with the delta method's error.

    `counts` says how often each pair was observed.
    """
    top, bottom, weights = np.broadcast_arrays(np.asarray(values, float), per, counts)
    observations = int(weights.sum())
    denominator = float((weights * bottom).sum())
    ratio = float((weights * top).sum() / denominator)
    if observations < 2:
        return Mean(ratio, math.nan, observations)
    variance = (weights * (top - ratio * bottom) ** 2).sum() / (observations - 1)
    return Mean(ratio, math.sqrt(variance * observations) / denominator, observations)


def mean_estimate(values: ArrayLike) -> Estimate:
    """The mean of non-negative values, with its interval."""
    return mean_of(values).estimate()
