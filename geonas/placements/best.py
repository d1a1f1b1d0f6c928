"""The placement `best`. Its solver is in `fitting.best`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.fitting.best import BestPlacement
    from geonas.network.classifier import Network


@PLACEMENTS.register
@dataclass(frozen=True)
class Best(Placement):
    """The best of all placements on the wedges' bisectors."""

    name = "best"
    order = 1
    fitted = True
    options = ("time_limit",)
    seconds = 2e-2

    def build(self, architecture: Architecture, problem: Problem, seed: int | None) -> "Network":
        return self.fit(architecture, problem).network

    def fit(self, architecture: Architecture, problem: Problem, **options: Any) -> "BestPlacement":
        from geonas.fitting.best import best_placement

        return best_placement(architecture, problem, **options)
