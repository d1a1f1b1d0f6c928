"""What the evaluators share that build and measure a network for each architecture."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeAlias

from geonas.network.placement import check_size
from geonas.placements.base import InheritingPlacement, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.evaluators.base import Evaluate, Evaluator
from geonas.search.inheritance.measured import MeasuringScorer
from geonas.search.inheritance.scorer import BlockScorer
from geonas.search.scores import TIE, Fitness

if TYPE_CHECKING:
    from geonas.network.classifier import Network

Build: TypeAlias = Callable[[Architecture], "Network"]

_REMEMBERED_CELLS = 2**22  # in all the architectures whose fitness is kept
_DIGITS = 13  # of an accuracy by polygons that are sure; rounding to them keeps ties exact


@dataclass(frozen=True)
class Measured(Evaluator):
    """Builds and measures each architecture once. A placement that is random gets the seed 0."""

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

    def bind(self, problem: Problem, placement: Placement) -> Evaluate:
        return _measuring(self, problem, placement)

    def block_scorer(
        self, problem: Problem, placement: InheritingPlacement, slots: int
    ) -> BlockScorer:
        build = partial(placement.network, problem)
        if placement.on_bisectors:
            return MeasuringScorer(problem, lambda blocks: self.measure(build(blocks)))
        return MeasuringScorer(problem, lambda blocks: self.measure_split(build(blocks)), tie=TIE)


def remembering(problem: Problem, evaluate: Evaluate) -> Evaluate:
    """A function of architectures that keeps its latest answers."""
    return lru_cache(maxsize=_REMEMBERED_CELLS // problem.classes)(evaluate)


def builder(problem: Problem, placement: Placement) -> Build:
    """The function that builds networks. Those of the paper placement share their cells."""
    from geonas.network.classifier import PaperNetworks

    if placement.by_rule:
        return PaperNetworks(problem)
    return lambda architecture: placement.build(architecture, problem, seed=0)


@lru_cache(maxsize=4)
def _measuring(evaluator: Measured, problem: Problem, placement: Placement) -> Evaluate:
    from geonas.measure.polygons import measure_polygons

    build = builder(problem, placement)

    def evaluate(architecture: Architecture) -> Fitness:
        network = build(architecture)
        if placement.on_bisectors:
            return evaluator.measure(network)
        return round(measure_polygons(network).accuracy, _DIGITS)  # split faces have no pair

    return remembering(problem, evaluate)
