"""All that the statistics need of any number of runs: how often each value of a column occurs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonas.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Histogram:
    """Distinct `values` in rising order, and the `counts` of the runs that have each."""

    values: Floats = field(default_factory=lambda: np.zeros(0))
    counts: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, values: ArrayLike) -> "Histogram":
        """Count a value of each run. A record's −1 or NaN, which stands for none, is left out."""
        distinct, counts = np.unique(values, return_counts=True)
        is_known = distinct >= 0
        return cls(distinct[is_known].astype(float), counts[is_known])

    def __add__(self, other: "Histogram") -> "Histogram":
        if not len(self.values):
            return other
        values, places = np.unique(np.append(self.values, other.values), return_inverse=True)
        counts = np.bincount(places, np.append(self.counts, other.counts))
        return Histogram(values, counts.astype(np.int64))

    @property
    def runs(self) -> int:
        """How many runs have a value."""
        return int(self.counts.sum())

    @property
    def mean(self) -> float | None:
        """The mean over those runs, or None if there are none."""
        return float((self.values * self.counts).sum() / self.runs) if self.runs else None


class Tally:
    """A `Histogram` of some runs for each of these names. It is empty if no run has such a value.

    - "runtime": the generations of the runs that reached their goal.
    - "cut_off": the generations of the others.
    - "error": 1 − accuracy at the end.
    - "test_error": the same on held-out points.
    - "first_phase", "validated_at", "validated_accuracy", "blocks", "hypervolume": as recorded.
    """

    def __init__(self) -> None:
        self._histograms: dict[str, Histogram] = {}

    def __getitem__(self, name: str) -> Histogram:
        return self._histograms.get(name) or Histogram()

    @classmethod
    def of(cls, tallies: Iterable["Tally"]) -> "Tally":
        """The tally of all the runs in several."""
        pooled = cls()
        for tally in tallies:
            for name, histogram in tally._histograms.items():
                pooled._histograms[name] = pooled[name] + histogram
        return pooled

    def add(self, records: NDArray[np.void]) -> None:
        """Count some runs in."""
        recorded = records.dtype.names or ()
        reached = records["reached_optimum"]
        columns = {
            "runtime": records["generations"][reached],
            "cut_off": records["generations"][~reached],
            "error": _error(records["accuracy"]),
        }
        if "test_accuracy" in recorded:
            columns["test_error"] = _error(records["test_accuracy"])
        for name in ("first_phase", "validated_at", "validated_accuracy", "blocks", "hypervolume"):
            if name in recorded:
                columns[name] = records[name]
        for name, values in columns.items():
            self._histograms[name] = self[name] + Histogram.of(values)


def _error(accuracies: Floats) -> Floats:
    return np.maximum(0.0, 1 - accuracies)  # a sum of areas may be rounded to just above 1
