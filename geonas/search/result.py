"""What a search returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score

RUN_RECORD = np.dtype(
    [("generations", "<i8"), ("first_phase", "<i8"), ("accuracy", "<f8"), ("reached_optimum", "?")]
)
"""One run of many. `first_phase` is −1 if not every triangle was ever right."""


class Improvement(NamedTuple):
    """A new best fitness. `score` is None if the evaluator gives only an accuracy."""

    generation: int
    accuracy: float
    score: Score | None


@dataclass(frozen=True)
class SearchResult:
    """The end of a run. `history` begins with the best of the initial population, `start`."""

    architecture: Architecture
    accuracy: float
    generations: int
    evaluations: int
    stop_reason: Literal["optimum", "budget"]
    seed: int
    run: int
    start: Architecture
    history: tuple[Improvement, ...] = field(repr=False)

    @property
    def reached_optimum(self) -> bool:
        """Whether the run ended at an accuracy of 1, and not at its budget."""
        return self.stop_reason == "optimum"
