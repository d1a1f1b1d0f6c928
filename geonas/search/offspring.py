"""An offspring and its mate, as a mutation or a crossover sees them: every argument is checked."""

from dataclasses import dataclass

from geonas.base import limits
from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, allocating, compilable, subroutine
from geonas.search.candidate import Candidate
from geonas.search.individuals import counts_of
from geonas.search.operation import apply_move, pick_move
from geonas.search.weights.block import MateBlock, OwnBlock, checked_index
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw

MEMORY = 16
"""How many floats a user's part may keep during a run."""

_MOST_BLOCKS = limits.COUNT.most


@allocating
def _refuse_count(cell: int, count: float) -> None:
    raise Refusal("cell {} would get the count {:g}, but counts are whole, 0..10^9", cell, count)


@allocating
def _refuse_neurons(neurons: float) -> None:
    raise Refusal("a block has 1, 2 or 3 neurons, not {:g}", neurons)


@compilable
def _checked_count(cell: int, count: int) -> int:
    if not (0 <= count <= _MOST_BLOCKS and count == int(count)):
        _refuse_count(cell, float(count))
    return int(count)


@compilable
def _place_of(genes: Vector, cell: int, index: int) -> tuple[int, int]:
    """The group of a cell's block, and its position there. The As come first, and the Cs last."""
    a, b, c = counts_of(genes, cell)
    position = checked_index("block", index, a + b + c)
    if position < a:
        return 3 * cell, position
    if position < a + b:
        return 3 * cell + 1, position - a
    return 3 * cell + 2, position - a - b


@compilable
@dataclass(frozen=True)
class Mate:
    """The other parent in a decorated crossover, which can only be read."""

    _x: Candidate

    @property
    def cells(self) -> int:
        """M − 1."""
        return self._x.cells

    def get(self, cell: int) -> tuple[int, int, int]:
        """The counts (nA, nB, nC) of `cell`."""
        x = self._x
        return counts_of(x.individuals.genes[x.mate], checked_index("cell", cell, x.cells))

    def blocks(self, cell: int) -> int:
        """How many blocks `cell` has."""
        a, b, c = self.get(cell)
        return a + b + c

    def block(self, cell: int, index: int) -> MateBlock:
        """The block of `cell` that has this `index`. Its As come first, then its Bs and its Cs."""
        x = self._x
        genes = x.individuals.genes[x.mate]
        group, position = _place_of(genes, checked_index("cell", cell, x.cells), index)
        return x.network.stored_block(x.individuals, x.mate, group, position)  # type: ignore[no-any-return]


@compilable
@dataclass(frozen=True)
class Offspring:
    """The `x` of a decorated mutation or crossover: a copy of the parent, to change in place.

    `block`, `add`, `remove` and `must_gain` need the placement inherited or free.

    Attributes:
        memory: 16 floats that last for one run, and start at 0.
    """

    memory: Vector
    _x: Candidate

    @property
    def cells(self) -> int:
        """M − 1. Cells are indexed from 0."""
        return self._x.cells

    @property
    def r(self) -> int:
        """The problem's r."""
        return self._x.r

    @property
    def improved(self) -> bool:
        """Whether the last generation raised the best fitness."""
        return bool(self._x.improved)

    @property
    def generation(self) -> int:
        """The generation to which this offspring belongs, from 1."""
        return self._x.generation

    def get(self, cell: int) -> tuple[int, int, int]:
        """The counts (nA, nB, nC) of `cell`."""
        return counts_of(self._x.genes, checked_index("cell", cell, self.cells))

    def set(self, cell: int, a: int, b: int, c: int) -> None:
        """Give `cell` the counts `a`, `b` and `c`, none of which may be negative."""
        index = checked_index("cell", cell, self.cells)
        new_a = _checked_count(index, a)
        new_b = _checked_count(index, b)
        new_c = _checked_count(index, c)
        self._x.write(index, new_a, new_b, new_c)

    def operate(self, cell: int, rng: Rng) -> None:
        """Apply one operation of Definition 2.1, drawn from `rng`, to `cell`."""
        index = checked_index("cell", cell, self.cells)
        a, b, c = counts_of(self._x.genes, index)
        a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        self._x.write(index, a, b, c)

    def take(self, cell: int, mate: Mate) -> None:
        """In a crossover: replace `cell` by that of `mate`, with its blocks' weights."""
        mate._x.take_if(checked_index("cell", cell, self.cells), 1)

    def blocks(self, cell: int) -> int:
        """How many blocks `cell` has."""
        a, b, c = self.get(cell)
        return a + b + c

    @subroutine
    def block(self, cell: int, index: int) -> OwnBlock:
        """The block of `cell` that has this `index`. Its As come first, then its Bs and its Cs."""
        x = self._x
        group, position = _place_of(x.genes, self._settled(cell), index)
        return x.network.block(group, position)  # type: ignore[no-any-return]

    @subroutine
    def add(self, cell: int, neurons: int) -> OwnBlock:
        """Give `cell` a new, random block with 1, 2 or 3 `neurons`: an A, a B or a C."""
        if neurons != 1 and neurons != 2 and neurons != 3:
            _refuse_neurons(float(neurons))
        x = self._x
        group = 3 * self._settled(cell) + int(neurons) - 1
        self._recount(group, 1)
        x.settle(group // 3)
        return x.network.block(group, x.genes[group] - 1)  # type: ignore[no-any-return]

    @subroutine
    def remove(self, cell: int, index: int) -> None:
        """Delete the block of `cell` that has this `index`. Blocks before it keep their indices."""
        x = self._x
        group, position = _place_of(x.genes, self._settled(cell), index)
        self._recount(group, -1)
        x.network.remove(group, position)

    def must_gain(self, share: float = 0.0) -> None:
        """Undo the offspring before training, unless it is fitter by this `share` of the error."""
        self._settled(0)  # this refuses a placement without weights
        self._x.must_gain = True
        self._x.least_share = share

    def _settled(self, cell: int) -> int:
        index = checked_index("cell", cell, self.cells)
        self._x.settle(index)
        return index

    def _recount(self, group: int, change: int) -> None:
        a, b, c = counts_of(self._x.genes, group // 3)
        self._x.write(group // 3, a, b, c)
        self._x.genes[group] += change
