"""An architecture in the making, as a mutation or a crossover sees it.

`genes` is an architecture laid flat: nA, nB, nC of the first cell, then of the second, and so on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, compilable, raising, zeros
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.operation import apply_move, pick_move
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw

MEMORY = 16
"""The floats that a part may keep during a run."""

CHANGED, SERIAL, GENERATION, IMPROVED = range(4)  # the places in `Offspring.status`
INDEX = 2**30 - 1  # a mask that changes no index, but spares a kernel its check for a negative one
_MOST = limits.COUNT.most


@raising
def _refuse_cell(cell: float, cells: int) -> None:
    raise Refusal("there is no cell {:g}: the cells are 0..{}", cell, cells - 1)


@raising
def _refuse_count(cell: int, count: float) -> None:
    raise Refusal("cell {} would get the count {:g}, but counts are whole, 0..10^9", cell, count)


@compilable
def _checked_cell(cell: int, cells: int) -> int:
    if not (0 <= cell < cells and cell == int(cell)):
        _refuse_cell(float(cell), cells)
    return int(cell)


@compilable
def _checked_count(cell: int, count: int) -> int:
    if not (0 <= count <= _MOST and count == int(count)):
        _refuse_count(cell, float(count))
    return int(count)


@compilable
def counts_of(genes: Vector, cell: int) -> tuple[int, int, int]:
    """One cell of flat genes."""
    k = 3 * cell & INDEX
    return genes[k], genes[k + 1], genes[k + 2]


@compilable
class Offspring(NamedTuple):
    """The `x` of a compiled mutation or crossover: a copy of the parent, to change in place.

    Attributes:
        cells: M − 1. Cells are indexed from 0.
        r: the problem's r.
        memory: 16 floats that last for one run, and start at 0.
    """

    genes: Vector
    cells: int
    r: int
    memory: Vector
    status: Vector
    undo: Vector  # four numbers for each changed cell: the cell, and its counts before
    stamps: Vector  # the serial number of the offspring that last changed each cell

    @property
    def improved(self) -> bool:
        """Whether the last generation raised the best fitness."""
        return bool(self.status[IMPROVED])

    @property
    def generation(self) -> int:
        """The generation to which this offspring belongs, from 1."""
        return int(self.status[GENERATION])

    def get(self, cell: int) -> tuple[int, int, int]:
        """The counts (nA, nB, nC) of `cell`."""
        return counts_of(self.genes, _checked_cell(cell, self.cells))

    def set(self, cell: int, a: int, b: int, c: int) -> None:
        """Give `cell` the counts `a`, `b` and `c`, none of which may be negative."""
        k = _checked_cell(cell, self.cells)
        write(self, k, _checked_count(k, a), _checked_count(k, b), _checked_count(k, c))

    def operate(self, cell: int, rng: Rng) -> None:
        """Apply one operation of Definition 2.1, drawn from `rng`, to `cell`."""
        k = _checked_cell(cell, self.cells)
        a, b, c = counts_of(self.genes, k)
        a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        write(self, k, a, b, c)


@compilable
class Mate(NamedTuple):
    """The other parent in a compiled crossover, which can only be read.

    Attributes:
        cells: M − 1.
    """

    genes: Vector
    cells: int

    def get(self, cell: int) -> tuple[int, int, int]:
        """The counts (nA, nB, nC) of `cell`."""
        return counts_of(self.genes, _checked_cell(cell, self.cells))


def new_offspring(problem: Problem) -> Offspring:
    """The record for one run at a time. The loop lends it each offspring's genes."""
    cells = problem.classes - 1
    memory = np.zeros(MEMORY)
    return Offspring(zeros(0), cells, problem.r, memory, zeros(4), zeros(4 * cells), zeros(cells))


@compilable
def forget(x: Offspring) -> None:
    """Begin a new log of changes."""
    x.status[CHANGED] = 0
    x.status[SERIAL] += 1


@compilable
def is_changed(x: Offspring, cell: int) -> bool:
    """Whether a cell is in the log."""
    return bool(x.stamps[cell & INDEX] == x.status[SERIAL])


@compilable
def write(x: Offspring, cell: int, a: int, b: int, c: int) -> None:
    """Give a cell new counts, unchecked, and log it, so that only changed cells are scored."""
    if not is_changed(x, cell):
        log(x, x.status[CHANGED], cell)
        x.status[CHANGED] += 1
    x.genes[3 * cell], x.genes[3 * cell + 1], x.genes[3 * cell + 2] = a, b, c


@compilable
def log(x: Offspring, entry: int, cell: int) -> None:
    """Note a cell's counts before it changes. The caller counts the entries."""
    genes, undo, k, place = x.genes, x.undo, 3 * cell & INDEX, 4 * entry & INDEX
    undo[place], undo[place + 1] = cell, genes[k]
    undo[place + 2], undo[place + 3] = genes[k + 1], genes[k + 2]
    x.stamps[cell & INDEX] = x.status[SERIAL]


@compilable
def logged(x: Offspring, entry: int) -> tuple[int, int, int, int]:
    """A changed cell, and its counts before."""
    return x.undo[4 * entry], x.undo[4 * entry + 1], x.undo[4 * entry + 2], x.undo[4 * entry + 3]


@compilable
def revert(x: Offspring) -> None:
    """Undo the logged changes. The log stays."""
    for entry in range(x.status[CHANGED]):
        cell, a, b, c = logged(x, entry)
        x.genes[3 * cell], x.genes[3 * cell + 1], x.genes[3 * cell + 2] = a, b, c


def from_genes(genes: Sequence[int]) -> Architecture:
    """The architecture of a flat list of counts."""
    counts = iter(genes)
    return tuple.__new__(Architecture, zip(counts, counts, counts, strict=True))
