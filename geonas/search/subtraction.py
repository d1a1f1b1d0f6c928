"""Taking one block out of another, exactly, within the three types of block.

A block b less a block t is the union, over t's neurons, of b with that neuron negated. The pieces
may overlap, as a cell is an OR. Each has at most four half-planes f ≥ 0. If one of them is
redundant within the disk, it is dropped. Otherwise the four are linearly dependent, as any four
affine functions of the plane are, with two positive weights on each side:

    a_p f_p + a_q f_q = a_m f_m + a_n f_n

With g = a_p f_p − a_m f_m, the piece is the two C blocks (f_m, f_q, g) and (f_p, f_n, −g).
"""

from dataclasses import dataclass

import numpy as np

from geonas.compiling.kernels import Vector, compilable, copy, subroutine, zeros
from geonas.search.evaluators.areas.convex import (
    Corners,
    Line,
    area_in_disk,
    corners_with_room,
    line_at,
    split,
    square,
)

_NO_AREA = 1e-14  # what the rounding of a few cuts can give an empty region
_MOST_PIECES = 6  # two for each neuron of a C


@compilable
@dataclass
class Subtraction:
    """Works out the blocks that make up one block less another.

    All lines are kept as their cos, sin and bias, one after another.

    Attributes:
        block: the lines of the block to cut.
        hole: those of the block to take out.
        pieces: [pieces, 9]: those of each block that is left.
        neurons: how many lines each of those has.
        lines: scratch: the half-planes of one region.
        weights: scratch: those of the dependence among four.
        corners: scratch for cutting polygons.
        count: how many pieces there are.
    """

    block: Vector
    hole: Vector
    pieces: Vector
    neurons: Vector
    lines: Vector
    weights: Vector
    corners: Corners
    count: int = 0

    @subroutine
    def subtract(self, neurons: int, hole_neurons: int) -> bool:
        """Fill `pieces`, if `block` and `hole` overlap in the disk. Returns whether they do."""
        copy(self.block, self.lines)
        for k in range(hole_neurons):
            put_line(self.lines, neurons + k, line_at(self.hole, k))
        if self._area(neurons + hole_neurons) < _NO_AREA:
            return False
        self.count = 0
        for k in range(hole_neurons):
            copy(self.block, self.lines)
            put_line(self.lines, neurons, _negated(line_at(self.hole, k)))
            if self._area(neurons + 1) >= _NO_AREA:
                self._keep_piece(self._drop_redundant(neurons + 1))
        return True

    @subroutine
    def _area(self, lines: int) -> float:
        """The area in the disk that lies above the first so many `lines`."""
        region = square()
        for k in range(lines):
            _, region = split(self.corners, region, line_at(self.lines, k))
        return area_in_disk(self.corners, region)

    def _drop_redundant(self, lines: int) -> int:
        """Drop each line beyond which the others leave nothing. Returns how many are left."""
        for k in range(lines - 1, -1, -1):
            line = line_at(self.lines, k)
            put_line(self.lines, k, _negated(line))
            if lines > 1 and self._area(lines) < _NO_AREA:
                lines -= 1
                line = line_at(self.lines, lines)
            put_line(self.lines, k, line)
        return lines

    def _keep_piece(self, lines: int) -> None:
        if lines == 4:
            self._keep_halves()
        else:
            self._keep(
                line_at(self.lines, 0), line_at(self.lines, 1), line_at(self.lines, 2), lines
            )

    def _keep_halves(self) -> None:
        """Cut a region with four sides in two. Each weight is the others' determinant."""
        for k in range(4):
            first = line_at(self.lines, (k + 1) % 4)
            second = line_at(self.lines, (k + 2) % 4)
            third = line_at(self.lines, (k + 3) % 4)
            self.weights[k] = (1 - 2 * (k % 2)) * _determinant(first, second, third)
        p = 0
        q = 1  # the one whose weight is most surely on the side of p's
        for k in range(2, 4):
            if self.weights[k] * self.weights[p] > self.weights[q] * self.weights[p]:
                q = k
        m = q % 3 + 1
        n = m % 3 + 1
        f_p = line_at(self.lines, p)
        f_m = line_at(self.lines, m)
        a_p = abs(self.weights[p])
        a_m = abs(self.weights[m])
        g = Line(
            a_p * f_p.cos - a_m * f_m.cos,
            a_p * f_p.sin - a_m * f_m.sin,
            a_p * f_p.bias - a_m * f_m.bias,
        )
        if g.cos * g.cos + g.sin * g.sin > 0:
            self._keep(f_m, line_at(self.lines, q), g, 3)
            self._keep(f_p, line_at(self.lines, n), _negated(g), 3)

    @subroutine
    def _keep(self, first: Line, second: Line, third: Line, neurons: int) -> None:
        piece = self.pieces[self.count]
        put_line(piece, 0, first)
        put_line(piece, 1, second)
        put_line(piece, 2, third)
        self.neurons[self.count] = neurons
        self.count += 1


@compilable
def put_line(lines: Vector, index: int, line: Line) -> None:
    """The inverse of `line_at`."""
    lines[3 * index] = line.cos
    lines[3 * index + 1] = line.sin
    lines[3 * index + 2] = line.bias


@compilable
def _negated(line: Line) -> Line:
    return Line(-line.cos, -line.sin, -line.bias)


@compilable
def _determinant(u: Line, v: Line, w: Line) -> float:
    return (
        u.cos * (v.sin * w.bias - v.bias * w.sin)
        - u.sin * (v.cos * w.bias - v.bias * w.cos)
        + u.bias * (v.cos * w.sin - v.sin * w.cos)
    )


def new_subtraction() -> Subtraction:
    """The kernel, with room for any two blocks."""
    return Subtraction(
        block=np.zeros(18),
        hole=np.zeros(9),
        pieces=np.zeros((_MOST_PIECES, 9)),
        neurons=zeros(_MOST_PIECES),
        lines=np.zeros(18),
        weights=np.zeros(4),
        corners=corners_with_room(256),
    )
