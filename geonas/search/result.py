"""What a search returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from geonas.base.errors import InputError
from geonas.placements.base import Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import Edit
from geonas.search.individuals import Individual
from geonas.search.scores import Fitness, accuracy_of

if TYPE_CHECKING:
    from geonas.network.classifier import Network


class Evolved(NamedTuple):
    """An individual, and the setting in which it was scored.

    Attributes:
        individual: its counts, and any weights.
        fitness: what the evaluator gave it. Under noise, the true fitness.
        problem: what it was scored on.
        placement: how its blocks got their weights.
        edit: the user's change to each network, if there was one.
    """

    individual: Individual
    fitness: Fitness
    problem: Problem
    placement: Placement
    edit: Edit | None

    @property
    def accuracy(self) -> float:
        """Its fitness as a share of the disk."""
        return accuracy_of(self.problem, self.fitness)

    def test_accuracy(self) -> float | None:
        """Its network's accuracy on the problem's held-out points, or None if there are none."""
        if self.problem.has_areas:
            return None
        from geonas.measure.labelled import measure_points

        return measure_points(self.network()).test_accuracy

    def network(self) -> "Network":
        """A new torch network: the one that was scored."""
        from geonas.search.evaluators.edits import edited_network

        architecture, blocks = self.individual
        built = architecture if blocks is None else blocks
        return edited_network(self.problem, self.placement, self.edit, built)


class _OfAnIndividual:
    """Knows the individual that it describes. That is no field, so `asdict` gives plain data."""

    @property
    def evolved(self) -> Evolved:
        """The individual."""
        if "_evolved" not in vars(self):
            raise InputError(
                "this result has no network, as it was made by hand or pickled with an edit. Call "
                "evolve again, with the result's seed and run"
            )
        evolved: Evolved = vars(self)["_evolved"]
        return evolved

    @property
    def test_accuracy(self) -> float | None:
        """On `Points`: the accuracy on those that are held out. None if there are none."""
        return self.evolved.test_accuracy()

    def ending_on(self, evolved: Evolved) -> Self:
        """This object, now knowing its individual."""
        vars(self)["_evolved"] = evolved
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A user's edit may not pickle, and the network can be built again."""
        state = {name: value for name, value in vars(self).items() if name != "network"}
        if "_evolved" in state and self.evolved.edit is not None:
            del state["_evolved"]
        return state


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


class _MemberFields(NamedTuple):
    size: int
    accuracy: float
    score: Score | None
    architecture: Architecture


class Member(_OfAnIndividual, _MemberFields):
    """One individual in GSEMO's archive, as a named tuple.

    Attributes:
        size: in blocks or neurons.
        accuracy: a share of the disk.
        score: the exact pair, or None if the evaluator gives only an accuracy.
        architecture: its counts.
    """

    @cached_property
    def network(self) -> "Network":
        """Its torch network, which is built when it is first asked for."""
        return self.evolved.network()


@dataclass(frozen=True)
class SearchResult(_OfAnIndividual):
    """The end of a run.

    Attributes:
        architecture: the best that was found.
        accuracy: its accuracy; on `Points` that on the training points, without the blocks' cost.
        generations: until the first that created an optimum or met the target, or the budget.
        evaluations: μ, then λ(1 + T) for each generation, where T is the training steps, and μ
            more if parents are scored again.
        stop_reason: "optimum", "target" or "budget"; or "interrupted" after Ctrl-C.
        seed: with `run`, what replays it.
        run: its index in a sweep.
        start: the best of the initial population.
        history: each `Improvement`, beginning with the initial population's best. Where
            blocks have a cost, a fitter network may be less accurate.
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
        reference: one more than the size of a block on each sector and lone face, or of a C on each
            triangle of a triangulation of the shapes.
    """

    size: str
    archive: tuple[Member, ...]
    hypervolume: float
    reference: int
