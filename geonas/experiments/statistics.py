"""What a setting's runs say, and how two settings compare."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.intervals import CONFIDENCE, proportion_interval, ratio_estimate, student_quantile
from geonas.experiments.setting import Setting

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_NOTHING = (None, None, None)


@dataclass(frozen=True)
class Summary(Setting):
    """A `Setting` with its statistics. Times are in generations unless named otherwise.

    A run that was cut off has no runtime. If there is one, the means are None, as is every quantile
    and phase that depends on it. Each `low` and `high` bound a 95% interval.

    Attributes:
        runs: how many there are.
        successes: those that reached the optimum.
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
        blocks: under noise, the mean blocks at the end.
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


@dataclass(frozen=True)
class Ratio:
    """One algorithm's expected running time over another's, on the same problem.

    Attributes:
        classes: M.
        r: the problem's.
        algorithm: the label above the line.
        baseline: the label below it.
        ratio: in generations, between `low` and `high` (95%).
        evaluations: in evaluations, between `evaluations_low` and `evaluations_high`.
        labelling: the name of a problem other than Mcc.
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


class Tally:
    """All that the statistics need of any number of runs, in room that hardly grows with them."""

    def __init__(self) -> None:
        self.keys, self.counts = np.zeros((2, 0), np.int64)  # a key is 2 · generations + cut off
        self.sums: Counter[str] = Counter()
        self.volumes: Counter[float] = Counter()

    def add(self, records: NDArray[np.void]) -> None:
        """Count some runs in."""
        self._count(
            *np.unique(2 * records["generations"] + ~records["reached_optimum"], return_counts=True)
        )
        columns, phases = records.dtype.names or (), records["first_phase"]
        sums = {
            "phase": phases.sum(),
            "unphased": (phases < 0).sum(),
            "missed": (1 - records["accuracy"]).sum(),
        }
        if "validated_at" in columns:
            seen = records[records["validated_at"] >= 0]
            sums |= {name: seen[name].sum() for name in ("validated_at", "validated_accuracy")}
            sums |= {"validated": np.int64(len(seen)), "blocks": records["blocks"].sum()}
        if "hypervolume" in columns:
            self.volumes.update(records["hypervolume"].tolist())
        self.sums.update({name: value.item() for name, value in sums.items()})

    def _count(self, keys: Ints, counts: Ints) -> None:
        if len(self.keys):
            keys, which = np.unique(np.append(self.keys, keys), return_inverse=True)
            counts = np.bincount(which, np.append(self.counts, counts)).astype(np.int64)
        self.keys, self.counts = keys, counts

    @classmethod
    def of(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Several in one."""
        pooled = cls()
        for tally in tallies:
            pooled._count(tally.keys, tally.counts)
            pooled.sums.update(tally.sums)
            pooled.volumes.update(tally.volumes)
        return pooled

    @property
    def times(self) -> Ints:
        """The distinct numbers of generations, in order. `counts` says how often each occurs."""
        return self.keys // 2

    @property
    def reached(self) -> Bools:
        """Whether each of `times` is a runtime, and not a budget."""
        return np.asarray(self.keys % 2 == 0)


def summarise(setting: Setting, tally: Tally) -> Summary:
    """The statistics of one or more runs."""
    times, reached, counts, sums = (
        tally.times.astype(float),
        tally.reached,
        tally.counts,
        tally.sums,
    )
    runs, successes = int(counts.sum()), int(counts[reached].sum())
    ert = ratio_estimate(times, reached, counts) if successes else _NOTHING
    cost = ratio_estimate(setting.cost(times), reached, counts) if successes else _NOTHING
    mean = ert if successes == runs else _NOTHING
    spread = None if mean[1] is None else math.sqrt(counts @ (times - mean[0]) ** 2 / (runs - 1))
    quantiles = _quantiles(times[reached], counts[reached], runs)
    phase = None if sums["unphased"] else sums["phase"] / runs
    low, high = proportion_interval(successes, runs, 1 - CONFIDENCE)
    noisy, seen = setting.resample is not None, sums["validated"]
    volumes, often = list(tally.volumes), list(tally.volumes.values())
    volume = ratio_estimate(volumes, np.ones(len(volumes)), often) if volumes else _NOTHING
    return Summary(
        **vars(setting),
        runs=runs,
        successes=successes,
        success_rate=successes / runs,
        success_low=low,
        success_high=high,
        mean=mean[0],
        sd=spread,
        low=mean[1],
        high=mean[2],
        median=quantiles["0.5"],
        quantiles=quantiles,
        ert=ert[0],
        ert_low=ert[1],
        ert_high=ert[2],
        first_phase=phase,
        second_phase=None if phase is None or mean[0] is None else mean[0] - phase,
        evaluations=cost[0] if successes == runs else None,
        evaluations_ert=cost[0],
        evaluations_low=cost[1],
        evaluations_high=cost[2],
        accuracy=1 - sums["missed"] / runs,
        validated=seen if noisy else None,
        validated_at=sums["validated_at"] / seen if seen else None,
        validated_accuracy=sums["validated_accuracy"] / seen if seen else None,
        blocks=sums["blocks"] / runs if noisy else None,
        hypervolume=volume[0],
        hypervolume_low=volume[1],
        hypervolume_high=volume[2],
    )


def _quantiles(times: Floats, counts: Ints, runs: int) -> dict[str, float | None]:
    """As NumPy's. A cut-off run would have taken longer than any other, by an unknown time."""
    places = (runs - 1) * np.array(QUANTILES)
    ranks = np.searchsorted(counts.cumsum(), [np.floor(places), np.ceil(places)], side="right")
    below, above = np.append(times, np.nan)[ranks]
    levels = (below + (above - below) * (places % 1)).tolist()
    return {str(p): None if math.isnan(t) else t for p, t in zip(QUANTILES, levels, strict=True)}


def compare(summary: Summary, baseline: Summary) -> Ratio | None:
    """The ratio of two independent estimates, by the delta method on its logarithm."""
    found: list[float] = []
    for value_name, high_name in (("ert", "ert_high"), ("evaluations_ert", "evaluations_high")):
        variance, values = 0.0, []
        for side in (summary, baseline):
            value, high = getattr(side, value_name), getattr(side, high_name)
            if not value or high is None:
                return None
            variance += ((high - value) / value / student_quantile(side.runs)) ** 2
            values.append(value)
        ratio = values[0] / values[1]
        spread = math.exp(student_quantile(min(summary.runs, baseline.runs)) * math.sqrt(variance))
        found += [ratio, ratio / spread, ratio * spread]
    names = (summary.label, baseline.label)
    return Ratio(summary.classes, summary.r, *names, *found, summary.labelling)  # type: ignore[call-arg,arg-type]
