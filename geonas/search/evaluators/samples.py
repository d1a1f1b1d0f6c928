"""The evaluator `samples`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from geonas.base.errors import InputError
from geonas.placements.base import Placement
from geonas.search.evaluators.base import EVALUATORS
from geonas.search.evaluators.measured import Measured
from geonas.search.scores import Fitness

if TYPE_CHECKING:
    from geonas.network.classifier import Network

_PER_FACE = 8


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

        samples = measure_samples(network, 2 * network.problem.n * _PER_FACE, seed=0)
        return samples.score or samples.accuracy
