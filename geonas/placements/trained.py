"""The placement `trained`. Its optimiser is in `fitting.trained`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.fitting.trained import TrainedPlacement
    from geonas.network.classifier import Network


@PLACEMENTS.register
@dataclass(frozen=True)
class Trained(Placement):
    """Each block's direction is trained, and may leave the bisectors."""

    name = "trained"
    order = 2
    fitted = True
    on_bisectors = False
    options = ("start", "seed")
    seconds = 0.3

    def check(self, problem: Problem, blocks: int) -> None:
        from geonas.fitting.trained import check_trainable

        check_trainable(problem, blocks)

    def build(self, architecture: Architecture, problem: Problem, seed: int | None) -> "Network":
        return self.fit(architecture, problem, seed=seed).network

    def fit(
        self, architecture: Architecture, problem: Problem, **options: Any
    ) -> "TrainedPlacement":
        from geonas.fitting.trained import train_placement

        return train_placement(architecture, problem, **options)
