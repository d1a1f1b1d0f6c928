"""The geometry of a block with free weights, and the draws that make and train one.

A neuron's *edge* is the part of its line that borders the block within the disk. Only +, −, ×, ÷
and square roots are used, which every machine rounds alike.
"""

import math
from typing import NamedTuple

from geonas.compiling.kernels import compilable, subroutine
from geonas.search.weights.block import OwnBlock
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below

_SHORTEST_EDGE = 1e-9  # a neuron with a shorter one has no part in its block's shape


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
