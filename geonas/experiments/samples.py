"""One quantity over a setting's runs. Every interval, test and curve of a report is of a sample."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geonas.base.intervals import Mean, mean_of
from geonas.experiments.setting import Setting
from geonas.experiments.tally import Histogram, Tally

UNITS = ("generations", "evaluations")
"""What a runtime can count."""


class Statistic(NamedTuple):
    """A value with its 95% interval. Each is None if the runs do not give it."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Sample(NamedTuple):
    """The values of one quantity in a setting's runs.

    Attributes:
        known: the values of the runs that have one.
        cut_off: what each other run had spent when its budget ended it. Its runtime is longer.
        ceiling: the most that a value can be.
    """

    known: Histogram
    cut_off: Histogram = Histogram()
    ceiling: float = math.inf

    def mean(self) -> Mean | None:
        """The sum over all runs, per known value. For runtimes it is the expected running time."""
        if not self.known.runs:
            return None
        values = np.append(self.known.values, self.cut_off.values)
        is_known = np.arange(len(values)) < len(self.known.values)
        return mean_of(values, is_known, np.append(self.known.counts, self.cut_off.counts))

    def estimate(self) -> Statistic:
        """The `mean` with its interval."""
        if (mean := self.mean()) is None:
            return Statistic()
        value, low, high = mean.estimate()
        return Statistic(value, low, None if high is None else min(high, self.ceiling))

    def quantile(self, level: float) -> float | None:
        """By linear interpolation, as NumPy's. None if it needs a run that was cut off."""
        rank = (self.known.runs + self.cut_off.runs - 1) * level
        neighbours = [math.floor(rank), math.ceil(rank)]
        if neighbours[1] >= self.known.runs:
            return None
        below, above = self.known.values[
            self.known.counts.cumsum().searchsorted(neighbours, "right")
        ]
        return float(below + (above - below) * (rank % 1))


def sample_of(setting: Setting, tally: Tally, quantity: str) -> Sample:
    """A setting's runtimes in one of `UNITS`, or its final "error", "blocks" or "hypervolume"."""
    if quantity == "error":
        name = "test_error" if tally["test_error"].runs else "error"
        return Sample(tally[name], ceiling=1.0)
    if quantity not in UNITS:
        return Sample(tally[quantity])
    known, cut_off = tally["runtime"], tally["cut_off"]
    if quantity == "evaluations":
        known = replace(known, values=setting.cost(known.values))
        cut_off = replace(cut_off, values=setting.cost(cut_off.values))
    return Sample(known, cut_off)
