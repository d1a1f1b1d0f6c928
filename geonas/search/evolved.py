"""An individual from a search, with all that it takes to build its network."""

from typing import TYPE_CHECKING, NamedTuple

from geonas.placements.base import InheritingPlacement, Placement
from geonas.problem.disk import Problem
from geonas.search.evaluators.base import Edit
from geonas.search.individuals import Individual
from geonas.search.scores import Fitness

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

    def network(self) -> "Network":
        """A new torch network: the one that was scored."""
        import torch

        architecture, blocks = self.individual
        if isinstance(self.placement, InheritingPlacement) and blocks is not None:
            network = self.placement.network(self.problem, blocks)
        else:
            network = self.placement.build(architecture, self.problem, seed=0)
        if self.edit is not None:
            with torch.no_grad():
                self.edit(network)
        return network
