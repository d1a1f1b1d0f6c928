"""What a search returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score
from geonas.search.evolved import Evolved

if TYPE_CHECKING:
    from geonas.network.classifier import Network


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


@dataclass(frozen=True)
class SearchResult:
    """The end of a run.

    Attributes:
        architecture: the best that was found.
        accuracy: its accuracy.
        generations: until the first that created an optimum or met the target, or the budget.
        evaluations: μ, then λ(1 + T) for each generation, where T is the training steps, and μ
            more if parents are scored again.
        stop_reason: "optimum", "target" or "budget"; or "interrupted" after Ctrl-C.
        seed: with `run`, what replays it.
        run: its index in a sweep.
        start: the best of the initial population.
        history: each `Improvement`, beginning with the initial population's best.
    """

    architecture: Architecture
    accuracy: float
    generations: int
    evaluations: int
    stop_reason: Literal["optimum", "target", "budget", "interrupted"]
    seed: int
    run: int
    start: Architecture
    history: tuple[Improvement, ...] = field(repr=False)

    @property
    def reached_optimum(self) -> bool:
        """Whether the run ended at its goal, and not at its budget."""
        return self.stop_reason in ("optimum", "target")

    @cached_property
    def network(self) -> "Network":
        """The torch network that the run ends on. It is built when it is first asked for.

        With an evaluator of your own, which sees only counts, it has the paper placement.
        """
        return self.evolved.network()

    @property
    def evolved(self) -> Evolved:
        """The individual that the run ends on. It is no field, so `asdict` gives plain data."""
        if "_evolved" not in vars(self):
            raise InputError(
                "this result has no network, as it was made by hand or pickled with an edit. Call "
                f"evolve again, with seed={self.seed} and run={self.run}"
            )
        evolved: Evolved = vars(self)["_evolved"]
        return evolved

    def ending_on(self, evolved: Evolved) -> Self:
        """This result, now knowing the individual that its run ends on."""
        vars(self)["_evolved"] = evolved
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A user's edit may not pickle, and the network can be built again."""
        state = {name: value for name, value in vars(self).items() if name != "network"}
        if "_evolved" in state and self.evolved.edit is not None:
            del state["_evolved"]
        return state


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
