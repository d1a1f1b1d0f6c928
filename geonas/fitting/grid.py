"""The training set: a polar grid on which a block at a lattice angle covers whole grid cells."""

import math

import torch
from torch import Tensor

from geonas.network.layers import HiddenLayer
from geonas.problem.disk import Problem

STEPS = 8
"""Rays, and lattice angles, to a wedge. Bisectors and wedge edges are both on the lattice."""


class Grid:
    """Points with areas and labels, as [rays, rings], and the shape of each block type on them.

    The rings lie between the radii at which a chord can cross a ray, so even the thinnest segment
    holds several of them. A block covers `STEPS` rays, and its *seat* is the first of them.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.hidden = HiddenLayer(problem.classes)
        self.step = problem.theta / STEPS
        self.angles = (torch.arange(problem.n * STEPS, dtype=torch.float64) + 0.5) * self.step
        off_middle = (self.angles[:STEPS] - problem.theta / 2).abs()
        chord = problem.chord_distance / off_middle.cos()
        edges = torch.cat([chord.new_zeros(1), chord[STEPS // 2 :], chord.new_ones(1)])
        self.radii = (edges[:-1] + edges[1:]) / 2
        self.areas = edges.square().diff() * self.step / 2 / math.pi
        triangle = self.radii < chord[:, None]
        self.shapes = {"A": ~triangle, "B": torch.ones_like(triangle), "C": triangle}
        of_triangle, of_segment = torch.tensor(problem.face_labels).reshape(2, -1, 1, 1)
        self.labels = torch.where(triangle, of_triangle, of_segment).flatten(0, 1)

    def seat(self, angles: Tensor) -> Tensor:
        """The first ray that a block covers, at the lattice angle nearest to each of `angles`."""
        return ((angles / self.step).round().long() - STEPS // 2) % len(self.angles)

    def angle(self, seats: Tensor) -> Tensor:
        """The μ of a block whose first ray is each of `seats`."""
        return (seats.double() + STEPS // 2) * self.step

    def window(self, seats: Tensor, margin: int = 0) -> Tensor:
        """The rays under each block, and `margin` more on either side."""
        return (seats[..., None] + torch.arange(-margin, STEPS + margin)) % len(self.angles)
