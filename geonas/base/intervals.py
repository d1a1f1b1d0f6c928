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
        value, low, high = self
        return Estimate(value * factor, low and low * factor, high and high * factor)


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
    x, y = np.asarray(top, dtype=np.float64), np.asarray(bottom, dtype=np.float64)
    often = np.broadcast_to(counts, x.shape)
    ratio, total = float((often * x).sum() / (often * y).sum()), int(often.sum())
    if total < 2:
        return Estimate(ratio, None, None)
    variance = (often * (x - ratio * y) ** 2).sum() / (total - 1)
    reach = student_quantile(total) * math.sqrt(variance * total) / float((often * y).sum())
    return Estimate(ratio, max(0.0, ratio - reach), ratio + reach)
