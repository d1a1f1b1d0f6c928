"""What a setting's runs say, and how two settings compare."""

import math
from dataclasses import dataclass, field

from geonas.base.errors import InputError
from geonas.base.intervals import CONFIDENCE, proportion_interval
from geonas.experiments.samples import Sample, Statistic, sample_of
from geonas.experiments.setting import Setting
from geonas.experiments.tally import Tally

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Average:
    """What a setting's runs ended with, whether or not they reached their goal.

    Attributes:
        mean: the mean, between `low` and `high` (95%). One run gives no interval.
        median: the median.
    """

    mean: float
    low: float | None
    high: float | None
    median: float


@dataclass(frozen=True)
class Summary(Setting):
    """A `Setting` with its statistics. Times are in generations unless named otherwise.

    A run that was cut off has no runtime. If there is one, the mean times are None, as is every
    quantile and phase that depends on it. Each `low` and `high` bound a 95% interval.

    Attributes:
        measure: what the report compares it by: "time", "error" or "blocks".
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
        accuracy: the mean true accuracy at the end; for labelled points, on those that trained.
        error: the `Average` of 1 − accuracy at the end, on held-out points if there are any.
        held_out: whether `error` is on held-out points.
        validated: under noise, the runs in which the noisy accuracy reached 1.
        validated_at: the mean generation in which it first did, over those runs.
        validated_accuracy: the mean true accuracy then.
        blocks: their `Average` at the end, under noise and with inherited weights. Otherwise None.
        hypervolume: GSEMO's mean at the end, between `hypervolume_low` and `hypervolume_high`.
    """

    measure: str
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
    quantiles: dict[str, float | None] = field(hash=False)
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
    error: Average
    held_out: bool
    validated: int | None
    validated_at: float | None
    validated_accuracy: float | None
    blocks: Average | None
    hypervolume: float | None
    hypervolume_low: float | None
    hypervolume_high: float | None
    tally: Tally = field(repr=False, compare=False)

    def sample(self, quantity: str) -> Sample:
        """The runs' "generations", "evaluations", "error" or "blocks"."""
        return sample_of(self, self.tally, quantity)


@dataclass(frozen=True)
class Ratio:
    """One algorithm's expected running time, mean error or mean blocks over another's.

    Attributes:
        classes: M.
        r: the problem's r.
        algorithm: the label of the numerator's setting.
        baseline: the label of the denominator's.
        measure: "time", "error" or "blocks".
        ratio: that of the measure, between `low` and `high` (95%). A time is in generations.
        evaluations: the time's in evaluations, between `evaluations_low` and `evaluations_high`.
            They are None for another measure.
        labelling: the name of a problem other than Mcc.
        pair: the `Summary` of `algorithm`, and that of `baseline`.
    """

    classes: int
    r: int
    algorithm: str
    baseline: str
    measure: str
    ratio: float
    low: float | None
    high: float | None
    evaluations: float | None
    evaluations_low: float | None
    evaluations_high: float | None
    labelling: str | None
    pair: tuple[Summary, ...] = field(default=(), repr=False, compare=False)


def summarise(setting: Setting, tally: Tally) -> Summary:
    """The statistics of one or more runs."""
    generations = sample_of(setting, tally, "generations")
    successes = generations.known.runs
    runs = successes + generations.cut_off.runs
    if 0 < tally["test_error"].runs < runs:
        raise InputError(
            f"only some runs of {setting.label} on {setting.problem_name} have held-out points, so "
            "their errors are not of one kind. Report on each file by itself"
        )
    success_low, success_high = proportion_interval(successes, runs, 1 - CONFIDENCE)

    ert = generations.estimate()
    evaluations = sample_of(setting, tally, "evaluations").estimate()
    mean = ert if successes == runs else Statistic()
    sd = None
    if mean.value is not None and runs > 1:
        squares = (generations.known.values - mean.value) ** 2
        sd = math.sqrt(generations.known.counts @ squares / (runs - 1))
    quantiles = {str(level): generations.quantile(level) for level in QUANTILES}

    first_phase = tally["first_phase"].mean if tally["first_phase"].runs == runs else None
    second_phase = None
    if first_phase is not None and mean.value is not None:
        second_phase = mean.value - first_phase
    blocks = sample_of(setting, tally, "blocks")
    hypervolume = sample_of(setting, tally, "hypervolume").estimate()
    return Summary(
        **vars(setting),
        measure="time",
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
        accuracy=1 - (tally["error"].mean or 0.0),
        error=_average(sample_of(setting, tally, "error")),
        held_out=tally["test_error"].runs > 0,
        validated=None if setting.resample is None else tally["validated_at"].runs,
        validated_at=tally["validated_at"].mean,
        validated_accuracy=tally["validated_accuracy"].mean,
        blocks=_average(blocks) if blocks.known.runs == runs else None,
        hypervolume=hypervolume.value,
        hypervolume_low=hypervolume.low,
        hypervolume_high=hypervolume.high,
        tally=tally,
    )


def _average(sample: Sample) -> Average:
    mean, low, high = sample.estimate()
    median = sample.quantile(0.5)
    assert mean is not None and median is not None  # every run has a value
    return Average(mean, low, high, median)


def compare(summary: Summary, baseline: Summary, measure: str = "time") -> Ratio | None:
    """One setting's mean over another's, or None if either is 0 or has no interval."""

    def quotient(quantity: str) -> Statistic:
        above, below = summary.sample(quantity).mean(), baseline.sample(quantity).mean()
        if above is None or below is None:
            return Statistic()
        estimate = above.over(below)
        return Statistic() if estimate is None else Statistic(*estimate)

    ratio = quotient("generations" if measure == "time" else measure)
    if ratio.value is None:
        return None
    evaluations = quotient("evaluations") if measure == "time" else Statistic()
    return Ratio(
        classes=summary.classes,
        r=summary.r,
        algorithm=summary.label,
        baseline=baseline.label,
        measure=measure,
        ratio=ratio.value,
        low=ratio.low,
        high=ratio.high,
        evaluations=evaluations.value,
        evaluations_low=evaluations.low,
        evaluations_high=evaluations.high,
        labelling=summary.labelling,
        pair=(summary, baseline),
    )
