"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.scores import Fitness, accuracy_of

_RUN = [
    ("generations", "<i8"),
    ("first_phase", "<i8"),
    ("accuracy", "<f8"),
    ("reached_optimum", "?"),
]
_NOISE = [("validated_at", "<i8"), ("validated_accuracy", "<f8"), ("blocks", "<i8")]
_ARCHIVE = [("members", "<i8"), ("hypervolume", "<f8")]


def run_record(*, noisy: bool = False, archives: bool = False) -> np.dtype[np.void]:
    """What is kept of one run of many. A generation that never came is −1, and its accuracy NaN."""
    return np.dtype(_RUN + _NOISE * noisy + _ARCHIVE * archives)


class Improvement(NamedTuple):
    """A new best fitness. Under noise it is the true one.

    Attributes:
        generation: 0 for the initial population.
        accuracy: a share of the disk.
        score: the exact pair, or None if the evaluator gives only an accuracy.
    """

    generation: int
    accuracy: float
    score: Score | None


class Member(NamedTuple):
    """One architecture in GSEMO's archive.

    Attributes:
        size: in blocks or neurons.
        accuracy: a share of the disk.
        score: the exact pair, or None if the evaluator gives only an accuracy.
        architecture: its counts.
    """

    size: int
    accuracy: float
    score: Score | None
    architecture: Architecture


def measured(problem: Problem, fitness: Fitness) -> tuple[float, Score | None]:
    """A fitness as the `accuracy` and the `score` of a result."""
    return accuracy_of(problem, fitness), fitness if isinstance(fitness, Score) else None


@dataclass(frozen=True)
class SearchResult:
    """The end of a run.

    Attributes:
        architecture: the best that was found.
        accuracy: its accuracy.
        generations: until the first that created an optimum, or the budget.
        evaluations: μ, then λ for each generation, and μ more if parents are scored again.
        stop_reason: "optimum" or "budget".
        seed: with `run`, what replays it.
        run: its index in a sweep.
        start: the best of the initial population.
        history: each `Improvement`, beginning with the initial population's best.
    """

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
        """Whether the run ended at its goal, and not at its budget."""
        return self.stop_reason == "optimum"


@dataclass(frozen=True)
class NoisyResult(SearchResult):
    """The end of a run on a validation set or a noisy evaluator. All accuracies are true ones.

    If it was cut off, `architecture` is the parent that seemed best, which may be worse than the
    last of `history`.

    Attributes:
        validated_at: the generation in which the noisy accuracy first reached 1, if it did.
        validated_accuracy: the true accuracy of the architecture that did so.
        blocks: those of `architecture`.
    """

    validated_at: int | None
    validated_accuracy: float | None
    blocks: int


@dataclass(frozen=True)
class ArchiveResult(SearchResult):
    """The end of a GSEMO run. Its optimum is the whole exact front, if one is known.

    Attributes:
        size: the second objective, "blocks" or "neurons".
        archive: each `Member`, by rising size. `architecture` is the last.
        hypervolume: the mean, over the sizes below `reference`, of the best accuracy within each.
        reference: one more than the size of a block on each sector and lone face.
    """

    size: str
    archive: tuple[Member, ...]
    hypervolume: float
    reference: int


def record_of(problem: Problem, result: SearchResult) -> dict[str, Any]:
    """A result's values for the columns of `run_record`."""
    whole = (now for now, _, score in result.history if score and score.triangles == problem.n)
    values = vars(result) | {
        "first_phase": next(whole, -1),
        "reached_optimum": result.reached_optimum,
    }
    if isinstance(result, NoisyResult) and result.validated_at is None:
        values |= {"validated_at": -1, "validated_accuracy": np.nan}
    return values | {"members": len(getattr(result, "archive", ()))}
