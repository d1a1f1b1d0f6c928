"""The placement `free`: every neuron's angle and bias is inherited and trained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from geonas.network.placement import FreeBlock
from geonas.placements.base import PLACEMENTS, InheritingPlacement, WeightedBlock
from geonas.problem.area import disk_area
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.network.classifier import Network

_USUAL_TARGET = 0.999
_LEARNT_SHARE = 20  # a shape is learnt when its error is this many times below the empty network's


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
    default_inner = "carving"
    default_train_steps = 8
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

    def target_for(self, problem: Problem) -> float | None:
        """On small shapes the empty network has the usual target already. Points have none."""
        if not problem.has_areas:
            return None
        empty_error = _empty_error(problem)
        error = float(f"{empty_error / _LEARNT_SHARE:.6g}")  # the same on every machine
        return max(_USUAL_TARGET, round(1 - error, 15))

    def typical_generations(self, problem: Problem) -> float:
        return 3000.0 * problem.classes

    def default_budget(self, problem: Problem) -> int:
        cells = problem.classes - 1
        if not problem.has_areas:
            return 10_000 * min(cells, 5)
        return max(200_000, 10_000 * cells)


@lru_cache(maxsize=32)
def _empty_error(problem: Problem) -> float:
    """The share of the disk that is not of class M."""
    return sum(disk_area(region) for region in problem.regions[:-1]) / math.pi
