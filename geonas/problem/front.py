"""The exact Pareto front of accuracy against size on Mcc.

Lemma 3.2 and the size are both sums over the cells. So the best score within each size follows by
dynamic programming: first for one cell, and then for one more cell at a time. A score is held as
the integer triangles · (n + 1) + segments, which adds and compares as the pair does.
"""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.problem.formula import cell_terms
from geonas.problem.mcc import Mcc, need_formula
from geonas.problem.notation import Counts
from geonas.problem.size import SIZES, check_measure


class FrontPoint(NamedTuple):
    """The best score within a size, which no smaller architecture reaches.

    Attributes:
        size: in blocks or in neurons, as the front says.
        triangles: how many are classified correctly.
        segments: the same.
        accuracy: the share of the disk that they cover.
        architecture: one that has this size and this score.
    """

    size: int
    triangles: int
    segments: int
    accuracy: float
    architecture: Architecture

    @property
    def score(self) -> Score:
        """The exact pair. Compare this, never the accuracy."""
        return Score(self.triangles, self.segments)


@dataclass(frozen=True)
class Front:
    """Every trade-off between accuracy and size that no architecture dominates.

    Attributes:
        problem: the Mcc whose front it is.
        size: the measure, "blocks" or "neurons".
        points: by rising size, from the empty network to the smallest optimum.
    """

    problem: Mcc
    size: str
    points: tuple[FrontPoint, ...] = field(repr=False)


class _Menu(NamedTuple):
    """One cell's best counts within each size from 0, and their packed scores."""

    counts: list[Counts]
    scores: Ints


def check_front_size(mcc: Problem, size: str) -> None:
    """Refuse an exact front that is too large to compute."""
    cells = mcc.classes - 1
    largest_size = mcc.r * sum(SIZES[size]) * cells  # r blocks of each type make a cell perfect
    limits.FRONT_R.check(mcc.r)
    limits.FRONT_CELLS.check((largest_size + 1) * cells)


def pareto_front(problem: Problem, size: str = "blocks") -> Front:
    """Compute the exact Pareto front of Lemma 3.2, which is that of the paper placement.

    Args:
        problem: an `Mcc`, or a problem with the same labels.
        size: what to minimise: "blocks", or "neurons" (1 for A, 3 for B and 4 for C).

    Returns:
        The front, with an architecture for each point.

    >>> points = pareto_front(Mcc(3, 2), "neurons").points
    >>> print(len(points), points[15].size, points[15].score, points[-1].architecture)
    31 15 (9, 8) {(2,4,0),(2,2,2)}
    """
    size = check_measure(size)
    mcc = need_formula(problem, "the exact front", "Search for it with the selection gsemo")
    check_front_size(mcc, size)
    inner, last = _menus(mcc, SIZES[size])
    menus = [inner] * (mcc.classes - 2) + [last]

    best = np.zeros(1, dtype=np.int64)
    shares = []
    for menu in menus:
        best, share = _add_cell(best, menu.scores)
        shares.append(share)
    sizes = np.flatnonzero(np.diff(best, prepend=-1))
    left = sizes
    columns = []
    for menu, share in zip(reversed(menus), reversed(shares), strict=True):
        columns.append([menu.counts[taken] for taken in share[left].tolist()])
        left = left - share[left]

    points = []
    architectures = zip(*reversed(columns), strict=True)
    for total, packed, row in zip(sizes.tolist(), best[sizes].tolist(), architectures, strict=True):
        triangles, segments = divmod(packed, mcc.n + 1)
        score = Score(triangles + 2 * mcc.r, segments + 2 * mcc.r)  # Eq. (6)
        architecture = tuple.__new__(Architecture, row)  # the points share their cells' triples
        points.append(FrontPoint(total, *score, mcc.accuracy(score), architecture))
    return Front(mcc, size, tuple(points))


def _menus(problem: Mcc, weights: Counts) -> tuple[_Menu, _Menu]:
    """The menu of a cell before the last, and that of the last, which alone has ε."""
    r = problem.r
    side = 2 * problem.r + 1  # no count above 2r gains anything
    # I and ε depend on (nB, nC) and J on (nA, nB), so one table over two counts holds all three.
    terms = np.array([cell_terms(k, b, k, r) for b, k in product(range(side), repeat=2)])
    i, j, epsilon = terms.T.reshape(3, side, side)
    b, a, c = np.ix_(*[range(side)] * 3)
    sizes = (weights[0] * a + weights[1] * b + weights[2] * c).ravel()
    scores = i[b, c] * (problem.n + 1) + j[b, a]

    def menu(scores: Ints) -> _Menu:
        # The index rides below the score. Among equals the first wins: it has the fewest Bs.
        ranked = np.zeros(sizes.max() + 1, dtype=np.int64)
        np.maximum.at(ranked, sizes, scores.ravel() * side**3 + np.arange(side**3)[::-1])
        best, index = np.divmod(np.maximum.accumulate(ranked), side**3)
        end = best.argmax() + 1  # the cell's smallest optimum
        b, a, c = np.array(np.unravel_index(side**3 - 1 - index[:end], [side] * 3)).tolist()
        return _Menu(list(zip(a, b, c, strict=True)), best[:end])

    return menu(scores), menu(scores - epsilon[b, c])


def _add_cell(best: Ints, cell: Ints) -> tuple[Ints, Ints]:
    """The best score within each size with one more cell, and how much of it that cell takes."""
    options = len(cell)
    ranked = np.zeros(len(best) + options - 1, dtype=np.int64)
    scaled = best * options
    for taken, score in enumerate(cell.tolist()):  # among equals, the earlier cells fill first
        window = ranked[taken : taken + len(best)]
        np.maximum(window, scaled + (score * options + options - 1 - taken), out=window)
    return ranked // options, options - 1 - ranked % options
