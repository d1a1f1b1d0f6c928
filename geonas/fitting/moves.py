"""The two ways in which training moves blocks on the grid: by gradient, and by jumping."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from geonas.fitting.grid import STEPS, Grid
from geonas.network.classifier import Network
from geonas.network.layers import decide
from geonas.network.placement import KINDS, Block
from geonas.network.smooth import SmoothNetwork
from geonas.problem.disk import Problem

_EPOCHS = 40
_MOST_PASSES = 20


class BlockList(NamedTuple):
    """The blocks to place. Among their angles, NaN marks one that is left out of the network.

    Attributes:
        cells: each block's cell, from 0, in rising order.
        kinds: its type as an index into KINDS, in rising order within a cell.
        optional: the blocks that may be left out, as their class has no face of their shape.
    """

    cells: Tensor
    kinds: Tensor
    optional: frozenset[int] = frozenset()

    def network(self, problem: Problem, angles: Tensor) -> Network:
        """The network with the blocks at these angles."""
        cells: list[list[Block]] = [[] for _ in range(problem.classes - 1)]
        columns = self.cells.tolist(), self.kinds.tolist(), angles.tolist()
        for cell, kind, angle in zip(*columns, strict=True):
            if not math.isnan(angle):
                cells[cell].append(Block(KINDS[kind], angle))
        return Network(cells, problem, placement="trained")


def anneal(grid: Grid, block_list: BlockList, angles: Tensor) -> Tensor:
    """Follow the gradient of a smooth network's accuracy while its steps harden.

    Only the gradient's sign is used: a segment's is up to a million times smaller than a sector's.
    """
    smooth = SmoothNetwork(block_list.network(grid.problem, angles))
    placed = ~angles.isnan()
    moving = smooth.angles.detach()  # the same storage
    moving.copy_(angles[placed])
    for temperature in np.geomspace(0.3, 0.03, _EPOCHS).tolist():
        smooth.temperature = temperature
        near = grid.window(grid.seat(moving), STEPS)
        chances = smooth.logits_on_rays(grid.angles, grid.radii, near).softmax(-1)
        accuracy = (chances.gather(2, grid.labels[..., None] - 1)[..., 0] * grid.areas).sum()
        (slope,) = torch.autograd.grad(accuracy, smooth.angles)
        moving += slope.sign() * temperature * grid.problem.theta / 2
    return angles.masked_scatter(placed, moving)


def jump(grid: Grid, block_list: BlockList, angles: Tensor, rng: np.random.Generator) -> Tensor:
    """Move one block at a time to its best lattice angle anywhere on the disk, until none gains.

    A gradient cannot do this: it vanishes where a block has nothing to gain nearby.
    """
    every_seat = torch.arange(len(grid.angles))
    windows = grid.window(every_seat)
    out = len(every_seat)  # one more seat, outside the network
    seats = torch.where(angles.isnan(), out, grid.seat(angles.nan_to_num())).tolist()
    shapes = [grid.shapes[KINDS[kind]].double() for kind in block_list.kinds.tolist()]
    cover = angles.new_zeros(*grid.labels.shape, grid.problem.classes - 1)

    def add(block: int, cell: int, times: int) -> None:
        if seats[block] != out:
            cover[windows[seats[block]], :, cell] += times * shapes[block]

    for block, cell in enumerate(block_list.cells.tolist()):
        add(block, cell, 1)
    noise = 1e-4 * grid.problem.segment_area  # too small a gain to count, so it can break ties
    preference = noise * (every_seat % STEPS == 0)  # among equals, a bisector; or better, none
    for _ in range(_MOST_PASSES):
        before = seats.copy()
        for cell in rng.permutation(grid.problem.classes - 1).tolist():
            worth = _worth_of_firing(grid, cover, cell)
            for block in rng.permutation(np.flatnonzero(block_list.cells == cell)).tolist():
                add(block, cell, -1)
                unclaimed = worth * (cover[..., cell] == 0)
                gain = (unclaimed @ shapes[block].T).gather(0, windows).sum(1) + preference
                if block in block_list.optional:
                    gain = torch.cat([gain, gain.new_tensor([2 * noise])])
                if gain.max() > gain[seats[block]] + noise / 2:
                    seats[block] = int(gain.argmax())
                add(block, cell, 1)
        if before == seats:
            break
    final = torch.tensor(seats)
    return grid.angle(final).masked_fill(final == out, math.nan)


def _worth_of_firing(grid: Grid, cover: Tensor, cell: int) -> Tensor:
    """The accuracy that one cell wins or loses by firing at each point, the others as they are."""
    fired = cover.clamp(max=1)
    right = []
    for output in (0, 1):
        fired[..., cell] = output
        right.append((decide(grid.hidden(fired).softmax(-1)) == grid.labels).double())
    return (right[1] - right[0]) * grid.areas
