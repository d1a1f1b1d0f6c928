"""The geometry of a block, and the draws that give one its weights or change them.

A neuron's *edge* is the part of its line that borders the block within the disk. Only +, −, ×, ÷
and square roots are used, which every machine rounds alike. What is drawn is part of the result
file's format.
"""

import math
from typing import Any, NamedTuple

from geonas.compiling.kernels import compilable, subroutine
from geonas.search.weights.block import OwnBlock
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_SHORTEST_EDGE = 1e-9  # a neuron with a shorter one has no part in its block's shape
_SIZES = (1, 6)  # the octaves of a new block's size


class Edge(NamedTuple):
    """A stretch of a neuron's line, whose ends are measured along (−sin, cos) from its middle."""

    cos: float
    sin: float
    bias: float
    start: float
    stop: float


@subroutine
def edge_of(block: OwnBlock, neuron: int, neurons: int) -> Edge:
    """The part of a neuron's line in the disk on which a block's first `neurons` all fire."""
    cos, sin, bias = block.line(neuron)
    stop = math.sqrt(max(1 - bias * bias, 0.0))
    start = -stop
    for other in range(neurons):
        if other == neuron:
            continue
        other_cos, other_sin, other_bias = block.line(other)
        # The other neuron fires at the position t if slope · t > threshold.
        slope = cos * other_sin - sin * other_cos
        threshold = other_bias - bias * (cos * other_cos + sin * other_sin)
        if slope > 0:
            start = max(start, threshold / slope)
        elif slope < 0:
            stop = min(stop, threshold / slope)
    return Edge(cos, sin, bias, start, stop)


@compilable
def is_void(edge: Edge) -> bool:
    """Whether a neuron has no part in its block's shape."""
    return edge.stop - edge.start < _SHORTEST_EDGE


@subroutine
def lay_line(
    block: OwnBlock,
    neuron: int,
    edge: Edge,
    normal: tuple[float, float],
    point: tuple[float, float],
) -> None:
    """Give a neuron a new line, in the frame of an edge.

    Args:
        block: the block to change.
        neuron: its neuron.
        edge: the frame.
        normal: the side on which the neuron fires: its components across the edge, and along it.
        point: one on the line: its height above the edge's line, and its position along that.
    """
    cos, sin = edge.cos, edge.sin
    across, along = normal
    height, position = point
    x = (edge.bias + height) * cos - position * sin
    y = (edge.bias + height) * sin + position * cos
    block.set_line(neuron, across * cos - along * sin, across * sin + along * cos, x, y)


@compilable
def cut_corner(block: OwnBlock, neuron: int, edge: Edge, rng: Rng) -> None:
    """Lay a neuron's line through a uniform point of another's edge, in a uniform direction.

    The block keeps the side that has the longer part of the edge.
    """
    place = rng.random()
    across, along = point_in_disk(rng)
    along = abs(along) if place < 0.5 else -abs(along)
    position = edge.start + place * (edge.stop - edge.start)
    lay_line(block, neuron, edge, (across, along), (0.0, position))


@subroutine
def point_in_disk(rng: Rng) -> tuple[float, float]:
    """A uniform point of the disk, other than its centre."""
    while True:
        x = 2 * rng.random() - 1
        y = 2 * rng.random() - 1
        if 0 < x * x + y * y <= 1:
            return x, y


@compilable
def log_uniform(rng: Rng, octaves: tuple[int, int]) -> float:
    """A uniform number in a uniformly drawn octave. The octaves (1, 6) are from 2⁻⁶ to 2⁻¹."""
    first, stop = octaves
    octave = first + below(rng.state, stop - first)
    return (1 + rng.random()) / (2 << octave)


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
        size = log_uniform(rng, _SIZES)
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
