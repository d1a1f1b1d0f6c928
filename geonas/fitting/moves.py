"""The two ways in which training moves blocks on the grid: by gradient, and by jumping."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from geonas.fitting.grid import STEPS, Grid
from geonas.network.layers import decide
from geonas.network.placement import KINDS, neuron_layout

_EPOCHS = 40
_MOST_PASSES = 20


class Roster(NamedTuple):
    """Each block's cell, from 0, and its type as an index into KINDS."""

    cells: Tensor
    kinds: Tensor


def anneal(grid: Grid, roster: Roster, angles: Tensor) -> Tensor:
    """Follow the gradient of a smooth network's accuracy while its steps harden.

    Only the gradient's sign is used: a segment's is up to a million times smaller than a sector's.
    """
    for width in np.geomspace(0.3, 0.03, _EPOCHS).tolist():
        angles = angles.detach().requires_grad_()
        with torch.enable_grad():
            (slope,) = torch.autograd.grad(smooth_accuracy(grid, roster, angles, width), angles)
        angles = angles + slope.sign() * width * grid.problem.theta / 2
    return angles.detach()


def smooth_accuracy(grid: Grid, roster: Roster, angles: Tensor, width: float) -> Tensor:
    """The accuracy with sigmoids for steps, `width` of a wedge or of a segment's depth wide."""
    problem, rays = grid.problem, len(grid.angles)
    log_silent = angles.new_zeros((problem.classes - 1) * rays, len(grid.radii))
    for index, kind in enumerate(KINDS):
        chosen = roster.kinds == index
        offsets, biases = (angles.new_tensor(x) for x in neuron_layout(kind, problem.n))
        scale = width * torch.where(biases == 0, problem.theta, 1 - problem.chord_distance)
        near = grid.window(grid.seat(angles[chosen].detach()), STEPS)
        facing = ((grid.angles[near] - angles[chosen, None])[..., None] - offsets).cos()
        margin = grid.radii[:, None] * facing[:, :, None] - biases
        fires = (margin / scale).sigmoid().prod(-1)  # AND
        rows = (roster.cells[chosen, None] * rays + near).flatten()
        log_silent = log_silent.index_add(0, rows, (-0.999999 * fires).log1p().flatten(0, 1))
    cells = -log_silent.expm1().reshape(problem.classes - 1, -1).T  # OR
    chances: Tensor = (grid.hidden(cells) / width).softmax(-1)
    right = chances.gather(1, grid.labels.reshape(-1, 1) - 1)
    return (right.reshape(rays, -1) * grid.areas).sum()


def jump(grid: Grid, roster: Roster, angles: Tensor, rng: np.random.Generator) -> Tensor:
    """Move one block at a time to its best lattice angle anywhere on the disk, until none gains.

    A gradient cannot do this: it vanishes where a block has nothing to gain nearby.
    """
    seats = grid.seat(angles)
    shapes = [grid.shapes[KINDS[kind]].double() for kind in roster.kinds.tolist()]
    cover = angles.new_zeros(*grid.labels.shape, grid.problem.classes - 1)
    for block, cell in enumerate(roster.cells.tolist()):
        cover[grid.window(seats[block]), :, cell] += shapes[block]
    every_seat = torch.arange(len(grid.angles))
    windows = grid.window(every_seat)
    noise = 1e-4 * grid.problem.segment_area
    preference = noise * (every_seat % STEPS == 0)  # among equals, a bisector
    for _ in range(_MOST_PASSES):
        before = seats.clone()
        for cell in rng.permutation(grid.problem.classes - 1).tolist():
            worth = _worth_of_firing(grid, cover, cell)
            for block in rng.permutation(np.flatnonzero(roster.cells == cell)).tolist():
                cover[windows[seats[block]], :, cell] -= shapes[block]
                unclaimed = worth * (cover[..., cell] == 0)
                gain = (unclaimed @ shapes[block].T).gather(0, windows).sum(1) + preference
                if gain.max() > gain[seats[block]] + noise / 2:
                    seats[block] = gain.argmax()
                cover[windows[seats[block]], :, cell] += shapes[block]
        if torch.equal(before, seats):
            break
    return grid.angle(seats)


def _worth_of_firing(grid: Grid, cover: Tensor, cell: int) -> Tensor:
    """The accuracy that one cell wins or loses by firing at each point, the others as they are."""
    fired = cover.clamp(max=1)
    right = []
    for output in (0, 1):
        fired[..., cell] = output
        right.append((decide(grid.hidden(fired).softmax(-1)) == grid.labels).double())
    return (right[1] - right[0]) * grid.areas
