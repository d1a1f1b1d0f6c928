"""The mutation that two distributions make: of the cells picked, and of the operations on each."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, scale, wrap, zeros
from geonas.search.candidate import Candidate
from geonas.search.individuals import counts_of
from geonas.search.operation import apply_move, pick_move
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw, draw_count, thresholds


class Distribution(Protocol):
    """An outer or an inner mutation."""

    def chances(self, size: int, /) -> Iterable[Decimal | float]:
        """The chance of the count 0, of 1, and so on."""

    def __hash__(self) -> int: ...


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
def table_of(distribution: Distribution, size: int) -> tuple[int, ...]:
    """The thresholds of an outer mutation for so many cells, or of an inner one for this r."""
    return thresholds(distribution.chances(size))


def operations(inner: Distribution, r: int) -> Operations:
    """The kernel of an inner mutation on a problem with this r."""
    return Operations(np.array(table_of(inner, r), np.int64))


def outer_inner(outer: Distribution, cells: int, inner: Any, *, may_scan: bool) -> OuterInner:
    """The kernel of an outer mutation of so many cells, around the kernel of an inner one."""
    table = np.array(table_of(outer, cells), np.int64)
    # Picking a share s of the cells with redraws takes −ln(1 − s) draws a cell, and a scan takes
    # one. They are equal at s = 1 − 1/e, which is about two thirds.
    scan_from = 2 * cells // 3 + 1 if may_scan and len(table) else cells + 1
    return OuterInner(table, scan_from, zeros(cells), inner)
