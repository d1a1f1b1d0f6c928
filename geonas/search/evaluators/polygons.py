"""The evaluator `polygons`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geonas.problem.disk import Score
from geonas.search.evaluators.base import EVALUATORS
from geonas.search.evaluators.measured import Measured

if TYPE_CHECKING:
    from geonas.network.classifier import Network


@EVALUATORS.register
@dataclass(frozen=True)
class ByPolygons(Measured):
    """The exact regions of each candidate's network, from its weights."""

    name = "polygons"
    order = 2

    def measure(self, network: "Network") -> Score:
        from geonas.measure.polygons import measure_polygons

        return measure_polygons(network).score
