"""Training the blocks' angles. Biases and angle differences stay as Appendix A gives them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
import torch
from torch import Tensor

from geonas.base import limits
from geonas.base.checks import choice, seed_or_draw, whole
from geonas.fitting.grid import Grid
from geonas.fitting.moves import BlockList, anneal, jump
from geonas.measure.polygons import measure_polygons
from geonas.network.classifier import Network
from geonas.network.placement import EVOLVE_INSTEAD, KINDS, check_size, paper_cell
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import TAU, Problem
from geonas.problem.mcc import need_faces, problem_for

STARTS = ("paper", "random")
_POLISH_TRIALS = 160  # each costs one measurement by polygons
_ROUNDING = 1e-14  # the error of an accuracy by polygons


@dataclass(frozen=True)
class TrainedPlacement:
    """The result of `train_placement`.

    Attributes:
        network: the trained network.
        accuracy: its accuracy, by polygons.
        start_accuracy: the same before training.
        seed: the seed that was given or drawn.
    """

    network: Network
    accuracy: float
    start_accuracy: float
    seed: int

    def facts(self) -> dict[str, float]:
        """What the fitting has to report, beside its network.

        Returns:
            `start_accuracy` and `seed`, as `evaluate --json` gives them.
        """
        return {"start_accuracy": self.start_accuracy, "seed": self.seed}


def check_trainable(problem: Problem, blocks: int = 0) -> None:
    """Refuse a network that is too large to train, or has no wedges to train on."""
    need_faces(problem, "the trained placement", EVOLVE_INSTEAD)
    limits.TRAINED_WEDGES.check(problem.n)
    limits.TRAINED_BLOCKS.check(blocks)


@torch.inference_mode(False)  # this also turns gradients on, whatever the caller has set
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

    Each of the `restarts` anneals a `SmoothNetwork` by gradient, and then lets blocks jump. The
    best hard network is polished on exact areas. It never ends below its start. A block that the
    paper placement leaves out, as its class has no face of its shape, jumps in only where it gains.

    Args:
        architecture: the counts of blocks, as text or as M − 1 triples.
        r: that of Mcc(M, r), or any `Problem` with faces.
        start: "paper" or "random".
        restarts: how many times to anneal.
        jumps: whether a block may move to its best place anywhere on the disk.
        seed: for the starts and the order of the jumps. Without one, a seed is drawn.

    Returns:
        The network, with its exact accuracy before and after.

    >>> train_placement("{(0,0,5),(2,2,2)}", r=2, seed=1).accuracy > 0.98566
    True
    """
    counts = Architecture(architecture)
    problem = problem_for(counts.classes, r)
    check_trainable(problem, counts.blocks)
    check_size(problem)
    from_paper = choice("start", start, STARTS) == "paper"
    restarts = whole("restarts", restarts, 1)
    seed = seed_or_draw(seed)
    rng = np.random.default_rng(seed)
    grid = Grid(problem)
    paper_angles = _paper_angles(problem, counts)
    group = torch.arange(3 * len(counts)).repeat_interleave(torch.tensor(counts).flatten())
    left_out = frozenset(np.flatnonzero(paper_angles.isnan()).tolist())
    block_list = BlockList(cells=group // 3, kinds=group % 3, optional=left_out)

    def candidates(angles: Tensor) -> Iterator[Tensor]:
        if jumps and from_paper:
            yield jump(grid, block_list, angles, rng)
        for restart in range(restarts):
            if from_paper:
                shaken = angles + torch.from_numpy(rng.normal(0, problem.theta / 4, len(angles)))
            else:
                shaken = random_angles() if restart else angles
            annealed = anneal(grid, block_list, shaken)
            # A smooth step settles beside a face, not on it, so go on from the nearest bisectors.
            snapped = ((annealed / problem.theta).floor() + 0.5) * problem.theta
            yield from [jump(grid, block_list, snapped, rng)] if jumps else [snapped, annealed]

    def random_angles() -> Tensor:
        return torch.from_numpy(rng.uniform(0, TAU, counts.blocks))

    first = paper_angles if from_paper else random_angles()
    best = _Incumbent(problem, block_list, first)
    start_accuracy = best.accuracy
    if counts.blocks and best.accuracy < 1:
        for angles in candidates(first):
            if best.offer(angles) and best.accuracy == 1:
                break
        _polish(best, grid.step)
    return TrainedPlacement(best.network, best.accuracy, start_accuracy, seed)


def _paper_angles(problem: Problem, counts: Architecture) -> Tensor:
    """Each block's μ under the paper placement, or NaN if that leaves it out."""
    angles = []
    for number, cell in enumerate(counts, 1):
        blocks = paper_cell(problem, number, cell)
        for kind, count in zip(KINDS, cell, strict=True):
            placed = [block.angle for block in blocks if block.type == kind]
            angles += placed + [math.nan] * (count - len(placed))
    return torch.tensor(angles, dtype=torch.float64)


class _Incumbent:
    """The best angles so far, by the hard network's exact accuracy."""

    def __init__(self, problem: Problem, block_list: BlockList, angles: Tensor) -> None:
        self._problem = problem
        self._block_list = block_list
        self.accuracy = -1.0
        self.offer(angles)

    def offer(self, angles: Tensor) -> bool:
        """Keep these angles if they gain more than rounding."""
        network = self._block_list.network(self._problem, angles)
        accuracy = measure_polygons(network).accuracy
        better = accuracy > self.accuracy + _ROUNDING
        if better:
            self.angles = angles
            self.network = network
            self.accuracy = accuracy
        return better


def _polish(best: _Incumbent, lattice_step: float) -> None:
    """Nudge the blocks that are off the bisectors by ever smaller steps, for a fixed effort."""
    loose = np.flatnonzero(~best.angles.isnan())[best.network.offsets() > 1e-9].tolist()
    trials = product(lattice_step / 2 ** np.arange(1, 7), loose, (1, -1))
    for step, block, sign in islice(trials, _POLISH_TRIALS if best.accuracy < 1 else 0):
        nudged = best.angles.clone()
        nudged[block] += sign * step
        best.offer(nudged)
