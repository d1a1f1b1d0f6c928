"""What a setting's runs say, and how two settings compare."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.base.intervals import (
    CONFIDENCE,
    proportion_interval,
    ratio_estimate,
    student_quantile,
)
from geonas.experiments.setting import Setting
from geonas.experiments.tally import Tally

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
UNITS = ("generations", "evaluations")
"""What a runtime can count."""


class Statistic(NamedTuple):
    """A value with its 95% interval. Each is None if the runs do not give it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Summary(Setting):
    """A `Setting` with its statistics. Times are in generations unless named otherwise.

    A run that was cut off has no runtime. If there is one, the means are None, as is every quantile
    and phase that depends on it. Each `low` and `high` bound a 95% interval.

    Attributes:
        runs: the number of runs.
        successes: the number that reached the optimum, or the setting's target.
        success_rate: their share, between `success_low` and `success_high`.
        mean: the mean runtime, between `low` and `high`.
        sd: its standard deviation.
        median: one of the `quantiles`.
        quantiles: by level, from "0.05" to "0.95".
        ert: the expected running time with restarts: all generations spent, per success. It lies
            between `ert_low` and `ert_high`.
        first_phase: the mean time until every triangle is right (proof of Theorem 4.1).
        second_phase: the mean time from then until the optimum.
        evaluations: the mean runtime in evaluations.
        evaluations_ert: `ert` in evaluations, between `evaluations_low` and `evaluations_high`.
        accuracy: the mean true accuracy at the end.
        validated: under noise, the runs in which the noisy accuracy reached 1.
        validated_at: the mean generation in which it first did, over those runs.
        validated_accuracy: the mean true accuracy then.
        blocks: the mean number at the end, under noise and with inherited weights. Otherwise None.
        hypervolume: GSEMO's mean at the end, between `hypervolume_low` and `hypervolume_high`.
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
    evaluations: float | None
    evaluations_ert: float | None
    evaluations_low: float | None
    evaluations_high: float | None
    accuracy: float
    validated: int | None
    validated_at: float | None
    validated_accuracy: float | None
    blocks: float | None
    hypervolume: float | None
    hypervolume_low: float | None
    hypervolume_high: float | None


def running_time(summary: Summary, unit: str) -> Statistic:
    """The expected running time in one of `UNITS`. If no run was cut off, it is the mean."""
    if unit == "generations":
        return Statistic(summary.ert, summary.ert_low, summary.ert_high)
    return Statistic(summary.evaluations_ert, summary.evaluations_low, summary.evaluations_high)


@dataclass(frozen=True)
class Ratio:
    """One algorithm's expected running time over another's, on the same problem.

    Attributes:
        classes: M.
        r: the problem's r.
        algorithm: the label of the numerator's setting.
        baseline: the label of the denominator's.
        ratio: in generations, between `low` and `high` (95%).
        evaluations: in evaluations, between `evaluations_low` and `evaluations_high`.
        labelling: the name of a problem other than Mcc.
        pair: the `Summary` of `algorithm`, and that of `baseline`.
    """

    classes: int
    r: int
    algorithm: str
    baseline: str
    ratio: float
    low: float
    high: float
    evaluations: float
    evaluations_low: float
    evaluations_high: float
    labelling: str | None
    pair: tuple[Summary, ...] = field(default=(), repr=False, compare=False)


def summarise(setting: Setting, tally: Tally) -> Summary:
    """The statistics of one or more runs."""
    times = tally.times.astype(float)
    totals = tally.totals
    runs = int(tally.counts.sum())
    successes = int(tally.counts[tally.reached].sum())
    success_low, success_high = proportion_interval(successes, runs, 1 - CONFIDENCE)

    ert = _per_success(times, tally)
    evaluations = _per_success(setting.cost(times), tally)
    mean = ert if successes == runs else Statistic()
    sd = None
    if mean.value is not None and runs > 1:
        sd = math.sqrt(tally.counts @ (times - mean.value) ** 2 / (runs - 1))
    quantiles = _quantiles(times[tally.reached], tally.counts[tally.reached], runs)

    first_phase = None if totals.without_first_phase else totals.first_phase / runs
    second_phase = None
    if first_phase is not None and mean.value is not None:
        second_phase = mean.value - first_phase
    hypervolume = _mean_hypervolume(tally)
    return Summary(
        **vars(setting),
        runs=runs,
        successes=successes,
        success_rate=successes / runs,
        success_low=success_low,
        success_high=success_high,
        mean=mean.value,
        sd=sd,
        low=mean.low,
        high=mean.high,
        median=quantiles["0.5"],
        quantiles=quantiles,
        ert=ert.value,
        ert_low=ert.low,
        ert_high=ert.high,
        first_phase=first_phase,
        second_phase=second_phase,
        evaluations=evaluations.value if successes == runs else None,
        evaluations_ert=evaluations.value,
        evaluations_low=evaluations.low,
        evaluations_high=evaluations.high,
        accuracy=1 - totals.error / runs,
        validated=None if setting.resample is None else totals.validated,
        validated_at=_mean(totals.validated_at, totals.validated),
        validated_accuracy=_mean(totals.validated_accuracy, totals.validated),
        blocks=_mean(totals.blocks, totals.with_blocks),
        hypervolume=hypervolume.value,
        hypervolume_low=hypervolume.low,
        hypervolume_high=hypervolume.high,
    )


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None


def _per_success(spent: Floats, tally: Tally) -> Statistic:
    """What all runs spent, over the number that succeeded. `spent` is by outcome."""
    if not tally.reached.any():
        return Statistic()
    return Statistic(*ratio_estimate(spent, tally.reached, tally.counts))


def _mean_hypervolume(tally: Tally) -> Statistic:
    volumes = list(tally.hypervolumes)
    if not volumes:
        return Statistic()
    counts = list(tally.hypervolumes.values())
    return Statistic(*ratio_estimate(volumes, np.ones(len(volumes)), counts))


def _quantiles(runtimes: Floats, counts: Ints, runs: int) -> dict[str, float | None]:
    """Quantiles by linear interpolation between ranks, as NumPy's are.

    The runs beyond `counts` were cut off. They would have taken longer than any other, by an
    unknown time, so a quantile that needs one of them is None.
    """
    ranks = (runs - 1) * np.array(QUANTILES)
    places = np.searchsorted(counts.cumsum(), [np.floor(ranks), np.ceil(ranks)], side="right")
    below, above = np.append(runtimes, np.nan)[places]
    values = below + (above - below) * (ranks % 1)
    return {
        str(level): None if math.isnan(value) else value
        for level, value in zip(QUANTILES, values.tolist(), strict=True)
    }


def compare(summary: Summary, baseline: Summary) -> Ratio | None:
    """One setting's expected running time over another's, or None if either has no interval."""
    generations = _quotient(summary, baseline, "generations")
    evaluations = _quotient(summary, baseline, "evaluations")
    if generations is None or evaluations is None:
        return None
    return Ratio(
        classes=summary.classes,
        r=summary.r,
        algorithm=summary.label,
        baseline=baseline.label,
        ratio=generations.value,
        low=generations.value / generations.spread,
        high=generations.value * generations.spread,
        evaluations=evaluations.value,
        evaluations_low=evaluations.value / evaluations.spread,
        evaluations_high=evaluations.value * evaluations.spread,
        labelling=summary.labelling,
        pair=(summary, baseline),
    )


class _Quotient(NamedTuple):
    """A ratio, whose 95% interval reaches a factor `spread` to each side."""

    value: float
    spread: float


def _quotient(summary: Summary, baseline: Summary, unit: str) -> _Quotient | None:
    """By the delta method: the variance of ln(a/b) is the sum of the squared relative errors."""
    values = []
    variance = 0.0
    for side in (summary, baseline):
        value, _, high = running_time(side, unit)
        if not value or high is None:
            return None
        relative_error = (high - value) / value / student_quantile(side.runs)
        variance += relative_error**2
        values.append(value)
    above, below = values
    reach = student_quantile(min(summary.runs, baseline.runs)) * math.sqrt(variance)
    return _Quotient(above / below, math.exp(reach))
