"""The placement `free`: every neuron's angle and bias is inherited and trained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from geonas.network.placement import FreeBlock
from geonas.placements.base import PLACEMENTS, InheritingPlacement, WeightedBlock
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.network.classifier import Network


@PLACEMENTS.register
@dataclass(frozen=True)
class Free(InheritingPlacement):
    """Every neuron's angle and bias is inherited and trained, so blocks can fit any shapes.

    A block's weights are the cos, sin and bias of each of three neurons, of which an A uses the
    first and a B the first two.
    """

    name = "free"
    order = 4
    on_bisectors = False
    needs_faces = False
    weights_per_block = 9
    default_train_steps = 8
    default_target = 0.999
    default_init_max = 1

    def network(self, problem: Problem, blocks: Sequence[WeightedBlock]) -> "Network":
        from geonas.network.classifier import Network

        cells: list[list[FreeBlock]] = [[] for _ in range(problem.classes - 1)]
        for cell, kind, weights in sorted(blocks):
            neurons = [weights[3 * k : 3 * k + 3] for k in range(kind + 1)]
            angles = tuple(math.atan2(sin, cos) for cos, sin, _ in neurons)
            cells[cell].append(FreeBlock(angles, tuple(bias for _, _, bias in neurons)))
        return Network(cells, problem, placement=self.name)

    def blocks_of(self, network: "Network") -> list[WeightedBlock]:
        found = []
        for cell, blocks in enumerate(network.free_blocks):
            for block in blocks:
                weights = [0.0] * self.weights_per_block
                for k, (angle, bias) in enumerate(zip(block.angles, block.biases, strict=True)):
                    weights[3 * k : 3 * k + 3] = math.cos(angle), math.sin(angle), bias
                found.append(WeightedBlock(cell, len(block.angles) - 1, tuple(weights)))
        return found

    def typical_generations(self, problem: Problem) -> float:
        return 3000.0 * problem.classes

    def default_budget(self, problem: Problem) -> int:
        return 200_000
