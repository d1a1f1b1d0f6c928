"""The row that a sweep keeps of each run, and the one place that counts a run's evaluations."""

from typing import Any, NamedTuple

import numpy as np

NEVER = -1
"""In place of a generation that did not come."""

_EVERY_RUN = [
    ("generations", "<i8"),
    ("first_phase", "<i8"),
    ("accuracy", "<f8"),
    ("reached_optimum", "?"),
]
_VALIDATED = [("validated_at", "<i8"), ("validated_accuracy", "<f8")]
_BLOCKS = [("blocks", "<i8")]
_ARCHIVE = [("members", "<i8"), ("hypervolume", "<f8")]


def run_record(
    *, noisy: bool = False, archives: bool = False, inherits: bool = False, on_points: bool = False
) -> np.dtype[np.void]:
    """The NumPy type of a record, which is part of the result file's format.

    A generation that never came is −1, and its accuracy NaN.
    """
    columns = list(_EVERY_RUN)
    if noisy:
        columns += _VALIDATED
    if noisy or inherits:
        columns += _BLOCKS
    if archives:
        columns += _ARCHIVE
    if on_points:
        columns.append(("test_accuracy", "<f8"))
    return np.dtype(columns)


class Cost(NamedTuple):
    """What decides how many evaluations a run takes.

    Attributes:
        parents: μ. Each initial parent is scored once, and not trained.
        offspring: λ.
        train_steps: T. Each step is an evaluation.
        rescores: whether the parents are scored again in each generation.
    """

    parents: int
    offspring: int
    train_steps: int = 0
    rescores: bool = False

    @property
    def per_generation(self) -> int:
        """The evaluations of one generation."""
        rescored = self.parents if self.rescores else 0
        return self.offspring * (1 + self.train_steps) + rescored

    def evaluations(self, generations: Any) -> Any:
        """The evaluations up to the end of so many generations: a number, or an array of them."""
        return self.parents + generations * self.per_generation
