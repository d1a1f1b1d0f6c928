"""The evaluators `polygons` and `samples`, which build and measure each candidate's network."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

from geonas.base.errors import InputError
from geonas.compiling.kernels import Vector
from geonas.network.placement import check_size
from geonas.placements.base import InheritingPlacement, Placement, WeightedBlock
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.evaluators.base import EVALUATORS, BlockScorer, Edit, Evaluate, Evaluator
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import Sampling
from geonas.search.scores import Fitness, pack

if TYPE_CHECKING:
    from geonas.network.classifier import Network

Build: TypeAlias = Callable[[Architecture], "Network"]

_REMEMBERED_CELLS = 2**22  # in all the architectures whose fitness is kept
_DIGITS = 13  # the sure ones of an accuracy by polygons. Rounding to them keeps ties exact
_SAMPLES_PER_FACE = 8


@dataclass
class BlockList:
    """All of a `BlockScorer` but its `scores`, for Python: it only lists the blocks by slot."""

    problem: Problem
    placement: Placement
    edit: Edit | None

    def network(self) -> "Network":
        """A new torch network of the blocks, after `edit`."""
        from geonas.search.evaluators.edits import edited_network

        return edited_network(self.problem, self.placement, self.edit, list(self.blocks.values()))

    def clear(self) -> None:
        self.blocks: dict[int, WeightedBlock] = {}

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        own = tuple(weights[: self.placement.weights_per_block])
        self.blocks[slot] = WeightedBlock(cell, kind, own)

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        del self.blocks[slot]

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self.add(slot, cell, kind, new, scored)

    def assume(self, score: Any, true_score: Any) -> None:
        pass


@dataclass
class MeasuringScorer(BlockList):
    """A `BlockScorer` that builds the network each time, and has `measure` give its fitness."""

    measure: Callable[["Network"], Fitness]

    def scores(self) -> tuple[Any, Any]:
        fitness = self.measure(self.network())
        score = pack(self.problem, fitness) if isinstance(fitness, Score) else fitness
        return score, score


@dataclass(frozen=True)
class Measured(Evaluator):
    """Builds and measures each architecture once."""

    @abstractmethod
    def measure(self, network: "Network") -> Fitness:
        """The score of a network whose blocks are on bisectors."""

    def measure_split(self, network: "Network") -> float:
        """The exact accuracy of a network whose blocks may split faces."""
        from geonas.measure.polygons import measure_polygons

        return measure_polygons(network).accuracy

    def check(self, problem: Problem, placement: Placement, blocks: int) -> None:
        placement.check(problem, blocks)
        # Tables need a block on every seat: about three for each wedge of a class with a cell.
        seats = 3 * problem.n * (problem.classes - 1) // problem.classes if problem.has_faces else 0
        check_size(problem, seats)
        if placement.inherits or not self.compiles_under(placement):
            check_size(problem, blocks)

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        # What an edit does may change from one search to the next, so they share no answer.
        measuring = _shared_measuring if self.network_edit is None else _measuring
        return RunEvaluator(measuring(self, problem, placement))

    def block_scorer(
        self, problem: Problem, placement: InheritingPlacement, slots: int
    ) -> BlockScorer:
        measure = self.measure if placement.on_bisectors else self.measure_split
        return MeasuringScorer(problem, placement, self.network_edit, measure)


@EVALUATORS.register
@dataclass(frozen=True)
class ByPolygons(Measured):
    """The exact regions of each candidate's network, from its weights."""

    name = "polygons"
    order = 2

    def measure(self, network: "Network") -> Score:
        from geonas.measure.polygons import measure_polygons

        return measure_polygons(network).score


@EVALUATORS.register
@dataclass(frozen=True)
class BySamples(Measured):
    """Eight fixed random points in each face, through each candidate's network."""

    name = "samples"
    order = 3

    def check_placement(self, placement: Placement) -> None:
        if placement.inherits and not placement.on_bisectors:
            raise InputError(
                f"under the placement {placement.name} blocks split faces, so samples only "
                "estimate the accuracy. Use the evaluator network, forward or polygons"
            )

    def measure(self, network: "Network") -> Fitness:
        from geonas.measure.samples import measure_samples

        samples = measure_samples(network, 2 * network.problem.n * _SAMPLES_PER_FACE, seed=0)
        return samples.score or samples.accuracy


def builder(problem: Problem, placement: Placement, edit: Edit | None) -> Build:
    """The function that builds networks. Unedited ones of the paper placement share their cells."""
    from geonas.network.classifier import PaperNetworks
    from geonas.search.evaluators.edits import edited_network

    if placement.by_rule and edit is None:
        return PaperNetworks(problem)
    return partial(edited_network, problem, placement, edit)


def _measuring(evaluator: Measured, problem: Problem, placement: Placement) -> Evaluate:
    """The function that builds and measures architectures. It keeps its latest answers."""
    from geonas.measure.polygons import measure_polygons

    build = builder(problem, placement, evaluator.network_edit)

    @lru_cache(maxsize=_REMEMBERED_CELLS // problem.classes)
    def evaluate(architecture: Architecture) -> Fitness:
        network = build(architecture)
        if placement.on_bisectors:
            return evaluator.measure(network)
        # Blocks that split faces have no exact `Score`, so every evaluator takes the polygons.
        return round(measure_polygons(network).accuracy, _DIGITS)

    return evaluate


_shared_measuring = lru_cache(maxsize=4)(_measuring)
