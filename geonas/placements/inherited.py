"""The placement `inherited`: the paper's blocks on bisectors, with no oracle to place them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from geonas.network.placement import KINDS, Block
from geonas.placements.base import PLACEMENTS, InheritingPlacement, WeightedBlock
from geonas.problem.disk import Problem

if TYPE_CHECKING:
    from geonas.network.classifier import Network

# The slowest of the paper's mutations takes about twice the typical time, and the tail of a coupon
# collector falls exponentially. So where r ≥ M no such run comes near this many typical runs.
_BUDGET_IN_TYPICAL_RUNS = 50
_LEAST_BUDGET = 1_000_000


@PLACEMENTS.register
@dataclass(frozen=True)
class Inherited(InheritingPlacement):
    """An offspring keeps its parent's blocks, and a new one goes to a random wedge of any class.

    A block's one weight is the index, from 0, of the wedge on whose bisector it sits.
    """

    name = "inherited"
    order = 3
    weights_per_block = 1

    def blocks_of(self, network: "Network") -> list[WeightedBlock]:
        problem = network.problem
        return [
            WeightedBlock(
                cell, KINDS.index(block.type), (block.angle // problem.theta % problem.n,)
            )
            for cell, blocks in enumerate(network.blocks)
            for block in blocks
        ]

    def network(self, problem: Problem, blocks: Sequence[WeightedBlock]) -> "Network":
        """The blocks of each type in a cell are in the order of their wedges."""
        from geonas.network.classifier import Network

        cells: list[list[Block]] = [[] for _ in range(problem.classes - 1)]
        for cell, kind, (wedge,) in sorted(blocks):
            cells[cell].append(Block(KINDS[kind], problem.bisector(int(wedge) + 1)))
        return Network(cells, problem, placement=self.name)

    def typical_generations(self, problem: Problem) -> float:
        """A coupon collector's time, with the factor that figures/oracle_study.py measures."""
        return 12 * problem.classes * problem.n * math.log(problem.n / 2)

    def default_budget(self, problem: Problem) -> int:
        """A round number, so that it does not depend on the last digit of a logarithm.

        Where M exceeds r, runs wait long for their last segment: at M = 20, r = 2 the mean is
        about M/r typical runs (docs/findings.md).
        """
        waiting = max(1, problem.classes / problem.r)
        generations = _BUDGET_IN_TYPICAL_RUNS * waiting * self.typical_generations(problem)
        return max(_LEAST_BUDGET, int(10 ** math.ceil(math.log10(generations))))
