"""The mutation that a law for the cells and a law for the operations make together."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, scale, wrap
from geonas.problem.disk import Problem
from geonas.search.offspring import CHANGED, INDEX, Offspring, counts_of, is_changed, log
from geonas.search.operation import apply_move, pick_move
from geonas.search.parts import Inner, Outer
from geonas.streams.rng import Rng
from geonas.streams.splitmix import draw, draw_count, thresholds


@compilable
def pick(state: Vector, size: int) -> tuple[int, int]:
    """A uniform integer below `size`, and the bits of the draw that it left unused."""
    word = draw(state)
    return scale(word, size), wrap(word * wrap(size))


@compilable
class Counted(NamedTuple):
    """Draws how many cells it picks, and then which, so that its work does not grow with M.

    An empty table of thresholds means "exactly one".
    """

    picks: Vector
    steps: Vector
    crowd: int  # from so many picks on, redrawing a repeated cell costs more than one pass does

    def mutate(self, x: Offspring, rng: Rng) -> None:
        picks = draw_count(rng.state, self.picks) if len(self.picks) else 1
        done = 0
        if picks < self.crowd:
            while done < picks:
                cell, word = pick(rng.state, x.cells)
                if done == 0 or not is_changed(x, cell):
                    self.change(x, rng, done, cell & INDEX, word)
                    done += 1
        else:
            for cell in range(x.cells):  # selection sampling
                if done < picks:
                    place, word = pick(rng.state, x.cells - cell)
                    if place < picks - done:
                        self.change(x, rng, done, cell, word)
                        done += 1
        x.status[CHANGED] = picks

    def change(self, x: Offspring, rng: Rng, entry: int, cell: int, word: int) -> None:
        """The inner mutation. A single operation comes from the bits that picking left over."""
        log(x, entry, cell)
        a, b, c = counts_of(x.genes, cell)
        if len(self.steps) == 0:
            a, b, c = apply_move(pick_move(word), a, b, c)
        else:
            for _ in range(draw_count(rng.state, self.steps)):
                a, b, c = apply_move(pick_move(draw(rng.state)), a, b, c)
        x.genes[3 * cell], x.genes[3 * cell + 1], x.genes[3 * cell + 2] = a, b, c


@lru_cache(maxsize=64)
def table_of(part: Outer | Inner, size: int) -> tuple[int, ...]:
    """The thresholds of a part's law, for so many cells or for this r."""
    return thresholds(part.chances(size))


def counted(problem: Problem, outer: Outer, inner: Inner) -> Counted:
    """The record. The paper's mutations never pass over the cells: their draws are stored ones."""
    cells = problem.classes - 1
    picks, steps = table_of(outer, cells), table_of(inner, problem.r)
    crowd = cells + 1 if not picks or outer.spelled == outer.name else 2 * cells // 3 + 1
    return Counted(np.array(picks, np.int64), np.array(steps, np.int64), crowd)
