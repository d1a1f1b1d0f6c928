"""Confidence intervals, shared by every measurement and experiment."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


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


def mean_estimate(values: ArrayLike) -> Estimate:
    """The mean of non-negative values, with Student's interval."""
    sample = np.asarray(values, dtype=np.float64)
    return ratio_estimate(sample, np.ones_like(sample))


def ratio_estimate(top: ArrayLike, bottom: ArrayLike, counts: ArrayLike = 1) -> Estimate:
    """Σtop / Σbottom over paired non-negative observations, with the delta method's interval.

    `counts` says how often each pair was observed.
    """
    numerators = np.asarray(top, dtype=np.float64)
    denominators = np.asarray(bottom, dtype=np.float64)
    weights = np.broadcast_to(counts, numerators.shape)
    observations = int(weights.sum())
    denominator = (weights * denominators).sum()
    ratio = float((weights * numerators).sum() / denominator)
    if observations < 2:
        return Estimate(ratio, None, None)
    residuals = numerators - ratio * denominators
    variance = (weights * residuals**2).sum() / (observations - 1)
    half_width = (
        student_quantile(observations) * math.sqrt(variance * observations) / float(denominator)
    )
    return Estimate(ratio, max(0.0, ratio - half_width), ratio + half_width)
