"""What a setting's runs say, and how two settings compare. All times are in generations."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geonas.base.intervals import (
    CONFIDENCE,
    mean_estimate,
    proportion_interval,
    ratio_estimate,
    student_quantile,
)
from geonas.experiments.setting import Setting

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Summary(Setting):
    """A setting with its statistics. Intervals are 95%.

    A run that was cut off has no runtime. If there is one, `mean`, `sd`, `low` and `high` are None,
    as is every quantile and phase that depends on it.

    Attributes:
        ert: the expected running time with restarts: all generations spent, per success.
        first_phase: the mean time until every triangle is right (proof of Theorem 4.1).
        second_phase: the mean time from then until the optimum.
    """

    runs: int
    successes: int
    success_rate: float
    success_low: float
    success_high: float
    mean: float | None
    sd: float | None
    low: float | None
    high: float | None
    median: float | None
    quantiles: dict[str, float | None]
    ert: float | None
    ert_low: float | None
    ert_high: float | None
    first_phase: float | None
    second_phase: float | None


@dataclass(frozen=True)
class Ratio:
    """One algorithm's expected running time over another's, on the same problem."""

    classes: int
    r: int
    algorithm: str
    baseline: str
    ratio: float
    low: float
    high: float


def summarise(setting: Setting, records: NDArray[np.void]) -> Summary:
    """The statistics of one or more runs."""
    times, reached = records["generations"].astype(np.float64), records["reached_optimum"]
    runs, successes = len(records), int(reached.sum())
    nothing = (None, None, None)
    mean = mean_estimate(times) if successes == runs else nothing
    ert = mean if successes == runs else ratio_estimate(times, reached) if successes else nothing
    # A cut-off run would have taken longer than any other: so much longer, that it shows.
    levels = np.quantile(np.where(reached, times, 1e300), QUANTILES).tolist()
    quantiles = {str(p): t if t < 1e200 else None for p, t in zip(QUANTILES, levels, strict=True)}
    phase = float(records["first_phase"].mean()) if records["first_phase"].min() >= 0 else None
    low, high = proportion_interval(successes, runs, 1 - CONFIDENCE)
    return Summary(
        **vars(setting),
        runs=runs,
        successes=successes,
        success_rate=successes / runs,
        success_low=low,
        success_high=high,
        mean=mean[0],
        sd=float(times.std(ddof=1)) if successes == runs > 1 else None,
        low=mean[1],
        high=mean[2],
        median=quantiles["0.5"],
        quantiles=quantiles,
        ert=ert[0],
        ert_low=ert[1],
        ert_high=ert[2],
        first_phase=phase,
        second_phase=None if phase is None or mean[0] is None else mean[0] - phase,
    )


def compare(summary: Summary, baseline: Summary) -> Ratio | None:
    """The ratio of two independent estimates, by the delta method on its logarithm."""
    variance, values = 0.0, []
    for side in (summary, baseline):
        value, high = side.ert, side.ert_high
        if not value or high is None:
            return None
        variance += ((high - value) / value / student_quantile(side.runs)) ** 2
        values.append(value)
    ratio = values[0] / values[1]
    spread = math.exp(student_quantile(min(summary.runs, baseline.runs)) * math.sqrt(variance))
    names = (summary.label, baseline.label)
    return Ratio(summary.classes, summary.r, *names, ratio, ratio / spread, ratio * spread)
