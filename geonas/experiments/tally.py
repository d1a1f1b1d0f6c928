"""All that the statistics need of any number of runs, in room that hardly grows with them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools, Ints


@dataclass
class Totals:
    """Sums over runs, from which means follow.

    Attributes:
        first_phase: the generations until every triangle was right.
        without_first_phase: the runs that never got there, or whose evaluator counts no triangles.
        error: 1 − accuracy at the end. Near 1, accuracies would lose their last digits in a sum.
        validated: the runs whose noisy accuracy reached 1.
        validated_at: over those, the generation in which it first did.
        validated_accuracy: over those, the true accuracy then.
        blocks: the blocks at the end.
        with_blocks: the runs that recorded them.
    """

    first_phase: int = 0
    without_first_phase: int = 0
    error: float = 0.0
    validated: int = 0
    validated_at: int = 0
    validated_accuracy: float = 0.0
    blocks: int = 0
    with_blocks: int = 0

    def add_records(self, records: NDArray[np.void]) -> None:
        """Add some runs. A record has −1 for a generation that never came."""
        columns = records.dtype.names or ()
        self.first_phase += int(records["first_phase"].sum())
        self.without_first_phase += int((records["first_phase"] < 0).sum())
        self.error += float((1 - records["accuracy"]).sum())
        if "validated_at" in columns:
            validated = records[records["validated_at"] >= 0]
            self.validated += len(validated)
            self.validated_at += int(validated["validated_at"].sum())
            self.validated_accuracy += float(validated["validated_accuracy"].sum())
        if "blocks" in columns:
            self.blocks += int(records["blocks"].sum())
            self.with_blocks += len(records)

    def add(self, other: "Totals") -> None:
        """Add the sums over other runs."""
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))


class Tally:
    """How often each outcome occurs among some runs, and the sums of their other columns.

    An outcome is a number of generations, and whether the run then reached its goal or its budget.

    Attributes:
        counts: the runs with each outcome, in the order of `times` and `reached`.
        totals: the sums.
        hypervolumes: for GSEMO, the runs that ended with each hypervolume.
    """

    def __init__(self) -> None:
        # One integer for an outcome sorts fast: 2 · generations, plus 1 if the run was cut off.
        self._outcomes: Ints = np.zeros(0, np.int64)
        self.counts: Ints = np.zeros(0, np.int64)
        self.totals = Totals()
        self.hypervolumes: Counter[float] = Counter()

    @classmethod
    def of(cls, tallies: Iterable["Tally"]) -> "Tally":
        """The tally of all the runs in several."""
        pooled = cls()
        for tally in tallies:
            pooled._count(tally._outcomes, tally.counts)
            pooled.totals.add(tally.totals)
            pooled.hypervolumes.update(tally.hypervolumes)
        return pooled

    def add(self, records: NDArray[np.void]) -> None:
        """Count some runs in."""
        cut_off = ~records["reached_optimum"]
        self._count(*np.unique(2 * records["generations"] + cut_off, return_counts=True))
        self.totals.add_records(records)
        if "hypervolume" in (records.dtype.names or ()):
            self.hypervolumes.update(records["hypervolume"].tolist())

    def _count(self, outcomes: Ints, counts: Ints) -> None:
        if len(self._outcomes):
            outcomes, places = np.unique(np.append(self._outcomes, outcomes), return_inverse=True)
            counts = np.bincount(places, np.append(self.counts, counts)).astype(np.int64)
        self._outcomes = outcomes
        self.counts = counts

    @property
    def times(self) -> Ints:
        """The generations of each outcome, in rising order."""
        return self._outcomes // 2

    @property
    def reached(self) -> Bools:
        """Whether each of `times` is a runtime, and not a budget."""
        return np.asarray(self._outcomes % 2 == 0)
