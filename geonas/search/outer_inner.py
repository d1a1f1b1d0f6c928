"""The mutation that two distributions make: of the cells picked, and of the operations on each."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, scale, wrap
from geonas.problem.disk import Problem
from geonas.search.offspring import (
    CHANGED,
    Offspring,
    counts_of,
    is_changed,
    log_cell,
    set_counts,
)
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
class OuterInner(NamedTuple):
    """Draws how many cells it picks, and then which, so that its work does not grow with M.

    Attributes:
        cell_thresholds: the table for `draw_count` of the cells picked. Empty means exactly one.
        operation_thresholds: the same for the operations on a picked cell.
        scan_from: from so many picks on, it passes over all cells, and does not redraw repeats.
    """

    cell_thresholds: Vector
    operation_thresholds: Vector
    scan_from: int

    @property
    def is_one_operation(self) -> bool:
        """Whether it always applies one operation to one cell, and so takes a single draw."""
        return len(self.cell_thresholds) == 0 and len(self.operation_thresholds) == 0

    def restart(self) -> None:
        pass

    def mutate(self, x: Offspring, rng: Rng) -> None:
        picks = draw_count(rng.state, self.cell_thresholds) if len(self.cell_thresholds) else 1
        picked = 0
        if picks < self.scan_from:
            while picked < picks:
                cell, bits = draw_with_rest(rng.state, x.cells)
                if picked == 0 or not is_changed(x, cell):
                    self.mutate_cell(x, rng, picked, cell & NONNEGATIVE, bits)
                    picked += 1
        else:
            # Selection sampling (Knuth, TAOCP vol. 2, Algorithm 3.4.2 S).
            for cell in range(x.cells):
                if picked < picks:
                    place, bits = draw_with_rest(rng.state, x.cells - cell)
                    if place < picks - picked:
                        self.mutate_cell(x, rng, picked, cell, bits)
                        picked += 1
        x.status[CHANGED] = picks

    def mutate_cell(self, x: Offspring, rng: Rng, entry: int, cell: int, bits: int) -> None:
        """Log a cell as number `entry`, and mutate it. A single operation is chosen by `bits`."""
        log_cell(x, entry, cell)
        a, b, c = counts_of(x.genes, cell)
        if len(self.operation_thresholds) == 0:
            a, b, c = apply_move(pick_move(bits), a, b, c)
        else:
            for _ in range(draw_count(rng.state, self.operation_thresholds)):
                a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        set_counts(x.genes, cell, a, b, c)


@lru_cache(maxsize=64)
def table_of(distribution: Distribution, size: int) -> tuple[int, ...]:
    """The thresholds of an outer mutation for so many cells, or of an inner one for this r."""
    return thresholds(distribution.chances(size))


def outer_inner_kernel(
    problem: Problem, outer: Distribution, inner: Distribution, *, may_scan: bool
) -> OuterInner:
    """The kernel of an outer and an inner mutation on a problem."""
    cells = problem.classes - 1
    cell_thresholds = np.array(table_of(outer, cells), np.int64)
    operation_thresholds = np.array(table_of(inner, problem.r), np.int64)
    # Picking a share s of the cells with redraws takes −ln(1 − s) draws a cell, and a scan takes
    # one. They are equal at s = 1 − 1/e, which is about two thirds.
    scans = may_scan and len(cell_thresholds) > 0
    scan_from = 2 * cells // 3 + 1 if scans else cells + 1
    return OuterInner(cell_thresholds, operation_thresholds, scan_from)
