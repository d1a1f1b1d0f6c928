"""The placements `best` and `trained`. Their optimisers are in `fitting`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.fitting.best import BestPlacement
    from geonas.fitting.trained import TrainedPlacement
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
