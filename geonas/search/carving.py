"""Carving: the inner mutation that can add a block where it is needed, or take one out of a cell.

It is Definition 2.1 with three ways to add a block. Without them a search stalls: a block has no
neuron to spare for a further side, nothing uncovers a hole, and a small class is never hit. What
is drawn, and in which order, is part of the result file's format.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.base.errors import InputError
from geonas.compiling.kernels import compilable, subroutine
from geonas.placements.base import Placement
from geonas.search.candidate import Candidate
from geonas.search.evaluators.areas.convex import Line, line_at
from geonas.search.individuals import count_blocks, counts_of
from geonas.search.offspring import Offspring
from geonas.search.operation import apply_move, pick_move
from geonas.search.parts import INNERS, Context, Inner
from geonas.search.subtraction import Subtraction, new_subtraction, put_line
from geonas.search.weights.geometry import any_direction, log_uniform, new_line
from geonas.streams.rng import Rng

# The shares of the first two ways to add a block. Painting has the rest.
_ADD = 0.4
_CARVE = 0.4

_SIZES = (1, 7)  # octaves
# The most examples that are drawn to find one which a cell has wrong. More find a hole sooner, but
# they also patch slivers with blocks that training would have made needless.
_LOOKS = 3
# For a small class, a move that adds 1% to the blocks must remove up to 0.4% of the error. Pieces
# of pieces would otherwise pile up where many classes meet.
_PRICE = 0.4


@compilable
class Carver(NamedTuple):
    """The kernel of carving.

    Attributes:
        offspring: the candidate, as a user's mutation gets it.
        examples: points with their classes: `Tiles`, or the `PointSet` that the search learns.
        subtraction: its `hole` is the block that is being added or taken out.
    """

    offspring: Offspring
    examples: Any
    subtraction: Subtraction

    def mutate_cell(self, x: Candidate, cell: int, bits: int, rng: Rng) -> None:
        move = pick_move(bits)
        kind, operation = divmod(move, 6)  # `operation.MOVES` has six for each type of block
        if operation < 2:  # the first two of them add one
            self._add_carve_or_paint(x, cell, kind + 1, rng)
        else:
            a, b, c = counts_of(x.genes, cell)
            a, b, c = apply_move(move, a, b, c)
            x.write(cell, a, b, c)

    @subroutine
    def _add_carve_or_paint(self, x: Candidate, cell: int, neurons: int, rng: Rng) -> None:
        """Add a block, or carve it out of the cell, or paint: add it and carve it out of others."""
        blocks = count_blocks(x.genes)
        x.settle(cell)
        extent = min(1.0, 2 * self.examples.extent(cell + 1))  # 1, but for a small class
        if rng.random() > extent * extent:  # an A or a B would reach far beyond the class
            neurons = 3
        way = rng.random()
        carves = _ADD <= way < _ADD + _CARVE
        paints = way >= _ADD + _CARVE
        point = self._wrong_point(x, cell, carves, rng)
        self._shape_hole(neurons, point, extent, rng)
        for other in range(x.cells):
            loses_hole = carves if other == cell else paints
            if loses_hole and _fires(x, other, point):
                x.settle(other)
                self._carve(other, neurons)
        if not carves:
            self._add(cell, self.subtraction.hole, neurons)

        growth = (count_blocks(x.genes) - blocks) / (blocks + x.cells)
        self.offspring.must_gain(_PRICE * (1 - extent) * rng.random() * growth)

    def _wrong_point(self, x: Candidate, cell: int, fires: bool, rng: Rng) -> tuple[float, float]:
        """An example on which a cell wrongly `fires`, or wrongly does not; else the last one."""
        point = 0.0, 0.0
        for _ in range(_LOOKS):
            if fires:
                point_x, point_y, label = self.examples.any_example(rng)
            else:
                point_x, point_y, label = self.examples.example_of(cell + 1, rng)
            point = point_x, point_y
            should_fire = label == cell + 1
            if should_fire != fires and _fires(x, cell, point) == fires:
                break
        return point

    def _shape_hole(
        self, neurons: int, point: tuple[float, float], extent: float, rng: Rng
    ) -> None:
        """Make `hole` a new block that has a point well inside it, for a class of this extent."""
        cos, sin = any_direction(rng)
        size = extent * log_uniform(rng, _SIZES)
        back = size / 2 if neurons < 3 else 0.0
        place = point[0] - back * cos, point[1] - back * sin
        for neuron in range(neurons):
            dx, dy, x, y = new_line(neurons, neuron, place, (cos, sin), size)
            length = math.sqrt(dx * dx + dy * dy)
            line = Line(dx / length, dy / length, (dx * x + dy * y) / length)
            put_line(self.subtraction.hole, neuron, line)

    def _carve(self, cell: int, hole_neurons: int) -> None:
        """Take `hole` out of each block of a cell."""
        subtraction = self.subtraction
        x = self.offspring
        newest = x._x.network.last_birth
        index = 0
        while index < x.blocks(cell):
            block = x.block(cell, index)
            for neuron in range(block.neurons):
                cos, sin, bias = block.line(neuron)
                put_line(subtraction.block, neuron, Line(cos, sin, bias))
            is_piece = block._birth > newest
            if is_piece or not subtraction.subtract(block.neurons, hole_neurons):
                index += 1
                continue
            x.remove(cell, index)
            for piece in range(subtraction.count):
                self._add(cell, subtraction.pieces[piece], subtraction.neurons[piece])

    @subroutine
    def _add(self, cell: int, lines: Any, neurons: int) -> None:
        block = self.offspring.add(cell, neurons)
        for neuron in range(neurons):
            dx, dy, bias = line_at(lines, neuron)
            along = bias / (dx * dx + dy * dy)
            block.set_line(neuron, dx, dy, along * dx, along * dy)


@subroutine
def _fires(x: Candidate, cell: int, point: tuple[float, float]) -> bool:
    """Whether any block of a cell covers a point."""
    network = x.network
    for group in range(3 * cell, 3 * cell + 3):
        for position in range(network.counts[group]):
            block = network.block(group, position)
            covers = True
            for neuron in range(block.neurons):
                cos, sin, bias = block.line(neuron)
                covers &= point[0] * cos + point[1] * sin >= bias
            if covers:
                return True
    return False


@INNERS.register
@dataclass(frozen=True)
class Carving(Inner):
    """One operation, which adds a block where a class lacks one, or carves one out of a cell."""

    name = "carving"
    order = 3
    carves = True

    def check_placement(self, placement: Placement) -> None:
        if placement.on_bisectors or not placement.inherits:
            raise InputError(
                "inner carving cuts blocks along any line, and so needs the placement free"
            )

    def chances(self, r: int) -> list[float]:
        return [0, 1]

    def kernel(self, context: Context) -> Carver:
        offspring = Offspring(np.zeros(0), context.candidate)
        return Carver(offspring, context.examples(), new_subtraction())
