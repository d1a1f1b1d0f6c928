"""The states of one cell, as a flattened cube of its counts (nA, nB, nC).

A count v stands at the coordinate v + 1. Coordinate 0 stays empty, and so does the last, so that a
step needs no test for the edge. The state at (a, b, c) has the index (a · side + b) · side + c.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.compiling.jit import kernel
from geonas.compiling.kernels import compilable
from geonas.problem.formula import cell_score, cell_terms

compilable(cell_terms)
compilable(cell_score)


class Cube(NamedTuple):
    """The states of a cell, and the rule by which one replaces another.

    Attributes:
        side: The number of coordinates along each axis.
        levels: Each state's score as one number, or −1 where a count would be negative: [side³].
        margin: How many levels an offspring must be above its parent: 0 if ties are accepted, or 1.
        followed: The indices of the states whose probability is followed: those short of the
            optimum and below the cap. A vector named `mass` holds the probability of each.
    """

    side: int
    levels: NDArray[np.int32]
    margin: int
    followed: Ints


def score_levels(r: int, is_last: bool, side: int) -> NDArray[np.int32]:
    """Each state's level, [side, side, side]. Counts above 2r score as 2r does."""
    table = np.empty((2 * r + 1,) * 3, dtype=np.int32)
    kernel(_fill_levels)(table, r, is_last)
    table = np.pad(table, (0, side - 1 - len(table)), mode="edge")
    return np.pad(table, (1, 0), constant_values=-1)


def _fill_levels(table: NDArray[np.int32], r: int, is_last: bool) -> None:
    """Order the scores by triangles, and then by segments, of which a cell has at most 2r."""
    for a in range(2 * r + 1):
        for b in range(2 * r + 1):
            for c in range(2 * r + 1):
                triangles, segments = cell_score(a, b, c, r, is_last)
                table[a, b, c] = triangles * (2 * r + 1) + segments


def collect(grids: Floats, followed: Ints, kept_shares: Floats, mass: Floats) -> float:
    """End a visit: move what has landed on followed states from `grids` into `mass`.

    Args:
        grids: Where each thread has put offspring: [threads, side³].
        followed: The cube's.
        kept_shares: The share of each state's mass that stays there, besides what the grids hold.
        mass: The probability of each followed state, which is updated.

    Returns:
        The sum of the new `mass`.
    """
    total = 0.0
    for i in range(len(followed)):
        mass[i] *= kept_shares[i]
        for thread in range(len(grids)):
            mass[i] += grids[thread, followed[i]]
            grids[thread, followed[i]] = 0.0
        total += mass[i]
    return total
