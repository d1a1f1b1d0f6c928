"""The last step of a proof: the measured terms against those of Lemma 3.2."""

import numpy as np

from geonas.base.arrays import Ints
from geonas.problem.formula import cell_score, lemma
from geonas.problem.mcc import Mcc
from geonas.proof.decomposition.box import all_counts
from geonas.proof.decomposition.terms import Chosen, Terms


class LemmaTerms:
    """Eq. (6) for counts 0..`top`, as a constant and a term for each cell that is 0 when empty."""

    def __init__(self, problem: Mcc, top: int) -> None:
        self._cells, counts = problem.classes - 1, all_counts(top)
        self._blocks = counts.sum(1)
        self._constant = lemma([(0, 0, 0)] * self._cells, problem.r).score
        scores = (
            np.array([cell_score(a, b, c, problem.r, last) for a, b, c in counts.tolist()])
            for last in (False, True)
        )
        self._alone: list[Ints] = [score - score[0] for score in scores]

    def difference(self, terms: Terms) -> Chosen | None:
        """A small architecture that `terms` score otherwise, or None if there is none at all."""
        if tuple(terms.constant) != self._constant:
            return {}
        found = [
            {cell: int(wrong[self._blocks[wrong].argmin()])}
            for cell in range(self._cells)
            for expected in [self._alone[cell == self._cells - 1]]
            if len(wrong := np.flatnonzero((terms.alone(cell) != expected).any(1)))
        ]
        # The lemma has no term in two cells. If all else is equal, any such term is a difference.
        return min(found or terms.interactions(), key=self._size, default=None)

    def _size(self, chosen: Chosen) -> int:
        return int(self._blocks[list(chosen.values())].sum())
