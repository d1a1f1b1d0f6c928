"""The placement `free`: every neuron's angle and bias is inherited and trained.

A block's weights are the cos, sin and bias of each of three neurons, of which an A uses the first
and a B the first two. Then come two numbers for each neuron: how its last step moved the two ends
of its *edge*, which is the part of its line that borders the block within the disk.

The law uses only +, −, ×, ÷ and square roots, which every machine rounds alike. What is drawn, and
in which order, is part of the result file's format: see docs/formats.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, subroutine
from geonas.network.placement import FreeBlock
from geonas.placements.base import PLACEMENTS, InheritingPlacement, WeightedBlock
from geonas.problem.disk import Problem
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, uniform

if TYPE_CHECKING:
    from geonas.network.classifier import Network

_LAST_STEPS = 9  # the place in a block's weights where they begin
_WIDTH = 15
_SHORTEST_EDGE = 1e-9  # a neuron with a shorter one has no part in its block's shape

# Log-uniform numbers lie in these ranges of octaves: (1, 6) is from 2⁻⁶ to 2⁻¹.
_BLOCK_SIZES = (1, 6)
_COARSE_STEPS = (1, 12)
_FINE_STEPS = (12, 28)
_STEP_FACTORS = (0, 3)  # times 4, so that a step is from half to four times the one before


class _Edge(NamedTuple):
    """A stretch of a neuron's line, whose ends are measured along (−sin, cos) from its middle."""

    cos: float
    sin: float
    bias: float
    start: float
    stop: float


@compilable
class EdgeSteps(NamedTuple):
    """The `BlockLaw` that makes small blocks anywhere, and trains them by moving their edges.

    Attributes:
        renewal: the probability that a step makes its block anew, which gives spare ones a use.
        memory: the probability that a step builds on the last one that its neuron kept.
        fine: the probability that any other step is a fine one. Those help little before 0.999,
            but without them a run stalls near 0.99997.
    """

    renewal: float = 0.08
    memory: float = 0.5
    fine: float = 0.1

    def create(self, kind: int, weights: Vector, rng: Rng) -> None:
        _create(kind, weights, rng.state)

    def modify(self, old_kind: int, old: Vector, kind: int, weights: Vector, rng: Rng) -> None:
        """A block that gains neurons keeps those it has, and each new one cuts off a corner.

        Otherwise an A or a B that covers too much could never become a smaller B or C.
        """
        for k in range(_WIDTH):
            weights[k] = old[k]
        neurons = old_kind + 1
        while neurons <= kind:
            edge = _edge(neurons - 1, weights, below(rng.state, neurons))
            if _is_void(edge):
                break
            _cut_corner(edge, weights, neurons, rng.state)
            neurons += 1
        if neurons != kind + 1:
            _create(kind, weights, rng.state)

    def perturb(self, kind: int, weights: Vector, rng: Rng) -> None:
        """Move one neuron's edge. A neuron that has none is put to cutting off a corner."""
        state = rng.state
        if uniform(state) >= self.renewal:
            neuron = below(state, kind + 1)
            edge = _edge(kind, weights, neuron)
            if not _is_void(edge):
                shifts = _draw_shifts(self, weights, neuron, state)
                _shift_ends(edge, weights, neuron, shifts)
                return
            if kind > 0:
                other = (neuron + 1 + below(state, kind)) % (kind + 1)
                edge = _edge(kind, weights, other)
                if not _is_void(edge):
                    _cut_corner(edge, weights, neuron, state)
                    return
        _create(kind, weights, state)


@subroutine
def _create(kind: int, weights: Vector, state: Vector) -> None:
    """A small block of a uniform direction, at a uniform point. Large ones nearly always harm."""
    for k in range(_WIDTH):
        weights[k] = 0.0
    x, y = _point(state)
    length = math.sqrt(x * x + y * y)
    cos = x / length
    sin = y / length
    x, y = _point(state)
    size = _log_uniform(state, _BLOCK_SIZES)
    if kind == 0:  # a segment of the disk, of height `size`
        _set_line(weights, 0, cos, sin, (1 - size) * cos, (1 - size) * sin)
    elif kind == 1:  # a wedge from the point, which opens by 2 atan(size)
        _set_line(weights, 0, size * cos - sin, size * sin + cos, x, y)
        _set_line(weights, 1, size * cos + sin, size * sin - cos, x, y)
    else:  # an equilateral triangle around the point, whose incircle has the diameter `size`
        for neuron in range(3):
            _set_line(weights, neuron, cos, sin, x - size / 2 * cos, y - size / 2 * sin)
            cos, sin = (-cos - math.sqrt(3) * sin) / 2, (math.sqrt(3) * cos - sin) / 2


@compilable
def _draw_shifts(
    law: EdgeSteps, weights: Vector, neuron: int, state: Vector
) -> tuple[float, float]:
    """How far a step moves the start of an edge into its block, and how far its stop.

    It moves one end, the other, both alike or both oppositely, by a log-uniform distance. With the
    probability `memory` it scales the last step's distance instead, or the whole last step.
    """
    last_start = weights[_LAST_STEPS + 2 * neuron]
    last_stop = weights[_LAST_STEPS + 2 * neuron + 1]
    last_distance = max(abs(last_start), abs(last_stop))
    if last_distance > 0 and uniform(state) < law.memory:
        factor = 4 * _log_uniform(state, _STEP_FACTORS)
        if below(state, 2):
            return factor * last_start, factor * last_stop
        distance = factor * last_distance
    elif uniform(state) < law.fine:
        distance = _log_uniform(state, _FINE_STEPS)
    else:
        distance = _log_uniform(state, _COARSE_STEPS)
    shift = distance if below(state, 2) else -distance
    way = below(state, 4)
    if way == 0:
        return shift, 0.0
    if way == 1:
        return 0.0, shift
    return shift, shift if way == 2 else -shift


@compilable
def _shift_ends(edge: _Edge, weights: Vector, neuron: int, shifts: tuple[float, float]) -> None:
    """Lay a neuron's line through the ends of its edge, after moving each along the normal."""
    at_start, at_stop = shifts
    length = edge.stop - edge.start
    _turn_line(edge, weights, neuron, length, at_start - at_stop, edge.start, at_start)
    weights[_LAST_STEPS + 2 * neuron] = at_start
    weights[_LAST_STEPS + 2 * neuron + 1] = at_stop


@compilable
def _cut_corner(edge: _Edge, weights: Vector, neuron: int, state: Vector) -> None:
    """Lay a neuron's line through a uniform point of another's edge, in a uniform direction.

    The block keeps the side that has the longer part of the edge.
    """
    place = uniform(state)
    across, along = _point(state)
    along = abs(along) if place < 0.5 else -abs(along)
    position = edge.start + place * (edge.stop - edge.start)
    _turn_line(edge, weights, neuron, across, along, position, 0.0)
    weights[_LAST_STEPS + 2 * neuron] = 0.0
    weights[_LAST_STEPS + 2 * neuron + 1] = 0.0


@compilable
def _edge(kind: int, weights: Vector, neuron: int) -> _Edge:
    """The part of a neuron's line that lies in the disk, and where its block's others fire."""
    cos = weights[3 * neuron]
    sin = weights[3 * neuron + 1]
    bias = weights[3 * neuron + 2]
    stop = math.sqrt(max(1 - bias * bias, 0.0))
    start = -stop
    for other in range(kind + 1):
        if other == neuron:
            continue
        other_cos = weights[3 * other]
        other_sin = weights[3 * other + 1]
        # The other neuron fires at the position t if slope · t > threshold.
        slope = cos * other_sin - sin * other_cos
        threshold = weights[3 * other + 2] - bias * (cos * other_cos + sin * other_sin)
        if slope > 0:
            start = max(start, threshold / slope)
        elif slope < 0:
            stop = min(stop, threshold / slope)
    return _Edge(cos, sin, bias, start, stop)


@compilable
def _is_void(edge: _Edge) -> bool:
    return edge.stop - edge.start < _SHORTEST_EDGE


@compilable
def _turn_line(
    edge: _Edge,
    weights: Vector,
    neuron: int,
    across: float,
    along: float,
    position: float,
    height: float,
) -> None:
    """As `_set_line`, in the frame of an edge.

    The normal has the components `across` and `along` the edge. The point lies `height` above the
    edge's line, at `position`.
    """
    cos = edge.cos
    sin = edge.sin
    x = (edge.bias + height) * cos - position * sin
    y = (edge.bias + height) * sin + position * cos
    _set_line(weights, neuron, across * cos - along * sin, across * sin + along * cos, x, y)


@compilable
def _set_line(weights: Vector, neuron: int, dx: float, dy: float, x: float, y: float) -> None:
    """Let a neuron fire on the side (dx, dy) of a line through the point (x, y)."""
    length = math.sqrt(dx * dx + dy * dy)
    weights[3 * neuron] = dx / length
    weights[3 * neuron + 1] = dy / length
    weights[3 * neuron + 2] = (dx * x + dy * y) / length


@compilable
def _point(state: Vector) -> tuple[float, float]:
    """A uniform point of the disk, other than its centre."""
    while True:
        x = 2 * uniform(state) - 1
        y = 2 * uniform(state) - 1
        if 0 < x * x + y * y <= 1:
            return x, y


@compilable
def _log_uniform(state: Vector, octaves: tuple[int, int]) -> float:
    """A uniform number in a uniformly drawn octave. Octave k is from 2⁻ᵏ⁻¹ to 2⁻ᵏ."""
    first, stop = octaves
    octave = first + below(state, stop - first)
    return (1 + uniform(state)) / (2 << octave)


@PLACEMENTS.register
@dataclass(frozen=True)
class Free(InheritingPlacement):
    """Every neuron's angle and bias is inherited and trained, so blocks can fit any shapes."""

    name = "free"
    order = 4
    on_bisectors = False
    needs_faces = False
    weights_per_block = _WIDTH
    weight_type = np.float64
    default_train_steps = 8
    default_target = 0.999
    default_init_max = 1

    def block_law(self, problem: Problem) -> EdgeSteps:
        return EdgeSteps()

    def network(self, problem: Problem, blocks: Sequence[WeightedBlock]) -> "Network":
        from geonas.network.classifier import Network

        cells: list[list[FreeBlock]] = [[] for _ in range(problem.classes - 1)]
        for cell, kind, weights in sorted(blocks):
            neurons = [weights[3 * k : 3 * k + 3] for k in range(kind + 1)]
            angles = tuple(math.atan2(sin, cos) for cos, sin, _ in neurons)
            cells[cell].append(FreeBlock(angles, tuple(bias for _, _, bias in neurons)))
        return Network(cells, problem, placement=self.name)

    def typical_generations(self, problem: Problem) -> float:
        return 3000.0 * problem.classes

    def default_budget(self, problem: Problem) -> int:
        return 200_000
