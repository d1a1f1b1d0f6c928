"""The weights that a new block gets. What is drawn is part of the result file's format."""

import math
from typing import Any, NamedTuple

from geonas.compiling.kernels import compilable, subroutine
from geonas.search.weights.edges import cut_corner, edge_of, is_void, log_uniform, point_in_disk
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

SIZES = (1, 6)
"""The octaves of a new block's size."""


@compilable
class WedgeBirths(NamedTuple):
    """Under the placement inherited: a new block goes to a uniformly drawn wedge."""

    def create(self, network: Any, slot: int, rng: Rng) -> None:
        """Give the block in a slot of a `WorkingNetwork` new weights."""
        network.weights[slot][0] = below(rng.state, network.wedges)

    def modify(self, network: Any, slot: int, old_neurons: int, rng: Rng) -> None:
        """Give a block new weights in place of those of another type, which it has for now."""
        network.renew(slot, rng)


@compilable
class FreeBirths(NamedTuple):
    """Under the placement free: a new block is small, as large ones nearly always harm."""

    @subroutine
    def create(self, network: Any, slot: int, rng: Rng) -> None:
        block = network.block_in(slot)
        cos, sin = any_direction(rng)
        x, y = point_in_disk(rng)
        size = log_uniform(rng, SIZES)
        if block.neurons == 1:  # a segment of the disk, of height `size`
            x = (1 - size) * cos
            y = (1 - size) * sin
        for neuron in range(block.neurons):
            dx, dy, on_x, on_y = new_line(block.neurons, neuron, (x, y), (cos, sin), size)
            block.set_line(neuron, dx, dy, on_x, on_y)

    @subroutine
    def modify(self, network: Any, slot: int, old_neurons: int, rng: Rng) -> None:
        """A block that gains neurons keeps those it has, and each new one cuts off a corner.

        Otherwise an A or a B that covers too much could never become a smaller B or C.
        """
        block = network.block_in(slot)
        neurons = old_neurons
        while neurons < block.neurons:
            edge = edge_of(block, below(rng.state, neurons), neurons)
            if is_void(edge):
                break
            cut_corner(block, neurons, edge, rng)
            neurons += 1
        if neurons != block.neurons:
            network.renew(slot, rng)


@compilable
def any_direction(rng: Rng) -> tuple[float, float]:
    """The cos and sin of a uniform angle."""
    x, y = point_in_disk(rng)
    length = math.sqrt(x * x + y * y)
    return x / length, y / length


@subroutine
def new_line(
    neurons: int,
    neuron: int,
    point: tuple[float, float],
    direction: tuple[float, float],
    size: float,
) -> tuple[float, float, float, float]:
    """One line of a new block at a point, which faces in a direction, as `set_line` takes it.

    An A's line goes through the point. A B opens from it by 2 atan(size). A C is an equilateral
    triangle around it, whose incircle has the diameter `size`.
    """
    x, y = point
    cos, sin = direction
    if neurons == 1:
        return cos, sin, x, y
    if neurons == 2:
        side = 2 * neuron - 1
        return size * cos + side * sin, size * sin - side * cos, x, y
    for _ in range(neuron):
        cos, sin = (-cos - math.sqrt(3) * sin) / 2, (math.sqrt(3) * cos - sin) / 2
    return cos, sin, x - size / 2 * cos, y - size / 2 * sin
