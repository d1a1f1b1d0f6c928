"""An architecture in the making, as a mutation or a crossover sees it.

`genes` are an architecture's counts laid flat: nA, nB, nC of the first cell, then of the second,
and so on. An offspring logs which cells were changed, so that only those need to be scored, and so
that the change can be undone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.errors import Refusal
from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, raising, zeros
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.search.operation import apply_move, pick_move
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw

MEMORY = 16
"""How many floats a user's part may keep during a run."""

# The places in `Offspring.status`.
CHANGED = 0  # how many cells the log holds
SERIAL = 1  # a number that is new for each log
GENERATION = 2  # the generation being made, from 1
IMPROVED = 3  # 1 if the last generation raised the best fitness, and else 0

_ENTRY = 4  # numbers in an entry of the log: the cell, and its three counts before the change
_MOST_BLOCKS = limits.COUNT.most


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
    if not (0 <= count <= _MOST_BLOCKS and count == int(count)):
        _refuse_count(cell, float(count))
    return int(count)


@compilable
def counts_of(genes: Vector, cell: int) -> tuple[int, int, int]:
    """The counts (nA, nB, nC) of one cell."""
    first = (3 * cell) & NONNEGATIVE
    return genes[first], genes[first + 1], genes[first + 2]


@compilable
def set_counts(genes: Vector, cell: int, a: int, b: int, c: int) -> None:
    """Give one cell new counts, with no check and no entry in a log."""
    first = (3 * cell) & NONNEGATIVE
    genes[first] = a
    genes[first + 1] = b
    genes[first + 2] = c


@compilable
def count_blocks(genes: Vector) -> int:
    """The number of blocks in all cells."""
    total = 0
    for count in genes:
        total += count
    return total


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
    status: Vector  # see CHANGED and the places after it
    undo: Vector  # the log: an entry for each changed cell
    stamps: Vector  # for each cell, the SERIAL of the last log that it entered
    from_mate: Vector  # for each cell, 1 if crossover took it from the mate, and else 0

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
        index = _checked_cell(cell, self.cells)
        new_a = _checked_count(index, a)
        new_b = _checked_count(index, b)
        new_c = _checked_count(index, c)
        write(self, index, new_a, new_b, new_c)

    def operate(self, cell: int, rng: Rng) -> None:
        """Apply one operation of Definition 2.1, drawn from `rng`, to `cell`."""
        index = _checked_cell(cell, self.cells)
        a, b, c = counts_of(self.genes, index)
        a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        write(self, index, a, b, c)

    def take(self, cell: int, mate: Mate) -> None:
        """In a crossover: replace `cell` by that of `mate`, with its blocks' weights."""
        take_if(self, mate, _checked_cell(cell, self.cells), 1)


def new_offspring(problem: Problem) -> Offspring:
    """An `Offspring` for one run at a time. The loop lends it the genes of each offspring."""
    cells = problem.classes - 1
    return Offspring(
        genes=zeros(0),
        cells=cells,
        r=problem.r,
        memory=np.zeros(MEMORY),
        status=zeros(IMPROVED + 1),
        undo=zeros(_ENTRY * cells),
        stamps=zeros(cells),
        from_mate=zeros(cells),
    )


@compilable
def take_if(x: Offspring, mate: Mate, cell: int, coin: int) -> None:
    """Take a cell from the mate if `coin` is 1, and leave it if `coin` is 0.

    It multiplies and does not branch, as a processor mispredicts every other toss of a fair coin.
    """
    for gene in range(3 * cell, 3 * cell + 3):
        x.genes[gene] += coin * (mate.genes[gene] - x.genes[gene])
    x.from_mate[cell] |= coin


@compilable
def begin_log(x: Offspring) -> None:
    """Begin a new, empty log of changes."""
    x.status[CHANGED] = 0
    x.status[SERIAL] += 1


@compilable
def is_changed(x: Offspring, cell: int) -> bool:
    """Whether a cell is in the log."""
    return bool(x.stamps[cell & NONNEGATIVE] == x.status[SERIAL])


@compilable
def write(x: Offspring, cell: int, a: int, b: int, c: int) -> None:
    """Give a cell new counts, unchecked, and log it."""
    if not is_changed(x, cell):
        log_cell(x, x.status[CHANGED], cell)
        x.status[CHANGED] += 1
    set_counts(x.genes, cell, a, b, c)


@compilable
def log_cell(x: Offspring, entry: int, cell: int) -> None:
    """Write a cell and its present counts into the log. The caller updates the count CHANGED."""
    a, b, c = counts_of(x.genes, cell)
    place = (_ENTRY * entry) & NONNEGATIVE
    x.undo[place] = cell
    x.undo[place + 1] = a
    x.undo[place + 2] = b
    x.undo[place + 3] = c
    x.stamps[cell & NONNEGATIVE] = x.status[SERIAL]


@compilable
def logged(x: Offspring, entry: int) -> tuple[int, int, int, int]:
    """An entry of the log: a changed cell, and its three counts before the change."""
    place = (_ENTRY * entry) & NONNEGATIVE
    return x.undo[place] & NONNEGATIVE, x.undo[place + 1], x.undo[place + 2], x.undo[place + 3]


@compilable
def logged_growth(x: Offspring, weights: tuple[int, int, int]) -> int:
    """What the logged changes add to a size in which an A, a B and a C have these weights."""
    growth = 0
    for entry in range(x.status[CHANGED]):
        cell, old_a, old_b, old_c = logged(x, entry)
        a, b, c = counts_of(x.genes, cell)
        growth += weights[0] * (a - old_a) + weights[1] * (b - old_b) + weights[2] * (c - old_c)
    return growth


@compilable
def revert(x: Offspring) -> None:
    """Undo the logged changes. The log stays."""
    for entry in range(x.status[CHANGED]):
        cell, a, b, c = logged(x, entry)
        set_counts(x.genes, cell, a, b, c)


def from_genes(genes: Sequence[int]) -> Architecture:
    """The architecture of a flat list of counts, which are not checked."""
    counts = iter(genes)
    return tuple.__new__(Architecture, zip(counts, counts, counts, strict=True))
