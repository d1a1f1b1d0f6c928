"""The mutation that two distributions make: of the cells picked, and of the operations on each."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, scale, wrap
from geonas.search.candidate import Candidate
from geonas.search.individuals import counts_of
from geonas.search.operation import apply_move, pick_move
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw, draw_count, thresholds

if TYPE_CHECKING:
    from geonas.search.parts import Inner, Outer


@compilable
def draw_with_rest(state: Vector, size: int) -> tuple[int, int]:
    """A uniform integer below `size`, and the random bits that choosing it left unused."""
    word = draw(state)
    return scale(word, size), wrap(word * wrap(size))


@compilable
class Operations(NamedTuple):
    """The kernel of an inner mutation that applies some operations of Definition 2.1.

    Attributes:
        thresholds: the table for `draw_count` of how many. Empty means exactly one.
    """

    thresholds: Vector

    def mutate_cell(self, x: Candidate, cell: int, bits: int, rng: Rng) -> None:
        """Change a picked cell. `bits` are 64 random ones, which picking it left unused."""
        a, b, c = counts_of(x.genes, cell)
        if len(self.thresholds) == 0:
            a, b, c = apply_move(pick_move(bits), a, b, c)
        else:
            for _ in range(draw_count(rng.state, self.thresholds)):
                a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        x.write(cell, a, b, c)


@compilable
class OuterInner(NamedTuple):
    """Draws how many cells it picks, and then which, so that its work does not grow with M.

    Attributes:
        thresholds: the table for `draw_count` of the cells picked. Empty means exactly one.
        scan_from: from so many picks on, it passes over all cells, and does not redraw repeats.
        picked_in: for each cell, the `serial` of the last candidate in which it was picked.
        inner: the kernel of the inner mutation.
    """

    thresholds: Vector
    scan_from: int
    picked_in: Vector
    inner: Any

    @property
    def is_one_operation(self) -> bool:
        """Whether it always applies one operation to one cell, and so takes a single draw."""
        inner = self.inner
        return isinstance(inner, Operations) and len(self.thresholds) == len(inner.thresholds) == 0

    def restart(self) -> None:
        pass

    def mutate(self, x: Candidate, rng: Rng) -> None:
        picks = draw_count(rng.state, self.thresholds) if len(self.thresholds) else 1
        picked = 0
        if picks < self.scan_from:
            while picked < picks:
                cell, bits = draw_with_rest(rng.state, x.cells)
                if picked == 0 or self.picked_in[cell & NONNEGATIVE] != x.serial:
                    self.picked_in[cell & NONNEGATIVE] = x.serial
                    self.inner.mutate_cell(x, cell & NONNEGATIVE, bits, rng)
                    picked += 1
        else:
            # Selection sampling (Knuth, TAOCP vol. 2, Algorithm 3.4.2 S).
            for cell in range(x.cells):
                if picked < picks:
                    place, bits = draw_with_rest(rng.state, x.cells - cell)
                    if place < picks - picked:
                        self.inner.mutate_cell(x, cell, bits, rng)
                        picked += 1


@lru_cache(maxsize=64)
def table_of(distribution: "Outer | Inner", size: int) -> tuple[int, ...]:
    """The thresholds of an outer mutation for so many cells, or of an inner one for this r."""
    return thresholds(distribution.chances(size))
