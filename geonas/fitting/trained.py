"""Training the blocks' angles. Biases and angle differences stay as Appendix A gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
import torch
from torch import Tensor

from geonas.base import limits
from geonas.base.checks import choice, seed_or_draw, whole
from geonas.fitting.grid import Grid
from geonas.fitting.moves import Roster, anneal, jump
from geonas.measure.polygons import measure_polygons
from geonas.network.classifier import Network, paper_network
from geonas.network.placement import KINDS, Block
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import TAU, Problem
from geonas.problem.mcc import Mcc, need_formula, problem_for

STARTS = ("paper", "random")
_POLISH_TRIALS = 160


@dataclass(frozen=True)
class TrainedPlacement:
    """A trained network, with its accuracy and its start's, both by polygons."""

    network: Network
    accuracy: float
    start_accuracy: float
    seed: int


def check_trainable(problem: Mcc, blocks: int = 0) -> None:
    """Refuse a network that is too large to train."""
    limits.TRAINED_WEDGES.check(problem.n)
    limits.TRAINED_BLOCKS.check(blocks)


def train_placement(
    architecture: ArchitectureLike,
    r: int | Problem,
    *,
    start: str = "paper",
    restarts: int = 2,
    jumps: bool = True,
    seed: int | None = None,
) -> TrainedPlacement:
    """Train every block's μ, from the paper placement or from random angles.

    Each of the `restarts` anneals a smooth copy of the network by gradient, and then lets blocks
    jump (unless `jumps` is off). The best hard network is polished on exact areas. It never ends
    below its start.

    >>> train_placement("{(0,0,5),(2,2,2)}", r=2, seed=1).accuracy > 0.98566
    True
    """
    counts = Architecture(architecture)
    problem = need_formula(problem_for(counts.classes, r), "this placement", "Use paper")
    check_trainable(problem, counts.blocks)
    from_paper = choice("start", start, STARTS) == "paper"
    restarts, seed = whole("restarts", restarts, 1), seed_or_draw(seed)
    rng, grid = np.random.default_rng(seed), Grid(problem)
    groups = torch.arange(3 * len(counts)).repeat_interleave(torch.tensor(counts).flatten())
    roster = Roster(groups // 3, groups % 3)

    def candidates(angles: Tensor) -> Iterator[Tensor]:
        if jumps and from_paper:
            yield jump(grid, roster, angles, rng)
        for restart in range(restarts):
            if from_paper:
                shaken = angles + torch.from_numpy(rng.normal(0, problem.theta / 4, len(angles)))
            else:
                shaken = random_angles() if restart else angles
            annealed = anneal(grid, roster, shaken)
            # A smooth step settles beside a face, not on it, so go on from the nearest bisectors.
            snapped = ((annealed / problem.theta).floor() + 0.5) * problem.theta
            yield from [jump(grid, roster, snapped, rng)] if jumps else [snapped, annealed]

    def random_angles() -> Tensor:
        return torch.from_numpy(rng.uniform(0, TAU, counts.blocks))

    seated = [block.angle for cell in paper_network(counts, r).blocks for block in cell]
    first = torch.tensor(seated, dtype=torch.float64) if from_paper else random_angles()
    best = _Incumbent(problem, roster, first)
    start_accuracy = best.accuracy
    if counts.blocks and best.accuracy < 1:
        for angles in candidates(first):
            if best.offer(angles) and best.accuracy == 1:
                break
        _polish(best, grid.step)
    return TrainedPlacement(best.network, best.accuracy, start_accuracy, seed)


class _Incumbent:
    """The best angles so far, by the hard network's exact accuracy."""

    def __init__(self, problem: Mcc, roster: Roster, angles: Tensor) -> None:
        self._problem, self._roster, self.accuracy = problem, roster, -1.0
        self.offer(angles)

    def offer(self, angles: Tensor) -> bool:
        """Keep these angles if they gain more than rounding."""
        cells: list[list[Block]] = [[] for _ in range(self._problem.classes - 1)]
        for cell, kind, angle in zip(*(x.tolist() for x in (*self._roster, angles)), strict=True):
            cells[cell].append(Block(KINDS[kind], angle))
        network = Network(cells, self._problem.r, placement="trained")
        accuracy = measure_polygons(network).accuracy
        better = accuracy > self.accuracy + 1e-14
        if better:
            self.angles, self.network, self.accuracy = angles, network, accuracy
        return better


def _polish(best: _Incumbent, lattice_step: float) -> None:
    """Nudge the blocks that are off the bisectors by ever smaller steps, for a fixed effort."""
    loose = np.flatnonzero(best.network.offsets() > 1e-9).tolist()
    trials = product(lattice_step / 2 ** np.arange(1, 7), loose, (1, -1))
    for step, block, sign in islice(trials, _POLISH_TRIALS if best.accuracy < 1 else 0):
        nudged = best.angles.clone()
        nudged[block] += sign * step
        best.offer(nudged)
