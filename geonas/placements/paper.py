"""The placement `paper`, which the analysis of Lv et al. assumes (Appendix A.1)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.network.classifier import Network


@PLACEMENTS.register
@dataclass(frozen=True)
class Paper(Placement):
    """Each block sits on a wedge of its own class, as the paper's analysis assumes."""

    name = "paper"
    order = 0
    by_rule = True

    def build(self, architecture: Architecture, problem: Problem, seed: int | None) -> "Network":
        from geonas.network.classifier import paper_network

        return paper_network(architecture, problem)
