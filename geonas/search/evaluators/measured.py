"""What the evaluators share that build a network for each architecture."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from geonas.network.placement import check_size
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.parts import Evaluator
from geonas.search.scores import Fitness

if TYPE_CHECKING:
    from geonas.network.classifier import Network

REMEMBERED_CELLS = 2**22


@dataclass(frozen=True)
class Measured(Evaluator):
    """Builds and measures each architecture once. Training uses the fixed seed 0."""

    @abstractmethod
    def measure(self, network: "Network") -> Fitness:
        """The score of a network whose blocks are on bisectors."""

    def check(self, problem: Problem, placement: str, blocks: int) -> None:
        check_size(problem, 3 * problem.n * (problem.classes - 1) // problem.classes)
        check_size(problem, 0 if self.is_incremental(placement) else blocks)
        if placement == "trained":
            from geonas.fitting.trained import check_trainable

            check_trainable(problem, blocks)

    def bind(self, problem: Problem, placement: str) -> Callable[[Architecture], Fitness]:
        return _measuring(self, problem, placement)


def builder(problem: Problem, placement: str) -> Callable[[Architecture], "Network"]:
    """The function that builds networks. Those of the paper placement share their cells."""
    from geonas.network.classifier import PaperNetworks
    from geonas.placements.build import build_network

    if placement == "paper":
        return PaperNetworks(problem)
    return lambda architecture: build_network(architecture, problem, placement)


@lru_cache(maxsize=4)
def _measuring(
    part: Measured, problem: Problem, placement: str
) -> Callable[[Architecture], Fitness]:
    from geonas.measure.polygons import measure_polygons

    build = builder(problem, placement)

    @lru_cache(maxsize=REMEMBERED_CELLS // problem.classes)
    def evaluate(architecture: Architecture) -> Fitness:
        network = build(architecture)
        if placement == "trained":  # faces may be split, so there is no pair; keep ties exact
            return round(measure_polygons(network).accuracy, 13)
        return part.measure(network)

    return evaluate
