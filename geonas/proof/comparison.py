"""The last step of a proof: the measured terms against those of Lemma 3.2."""

import numpy as np

from geonas.base.arrays import Ints
from geonas.problem.formula import cell_score, lemma
from geonas.problem.mcc import Mcc
from geonas.proof.decomposition.box import Choices, all_counts, block_totals, smallest
from geonas.proof.decomposition.terms import Terms


class LemmaTerms:
    """Eq. (6) for counts 0..`max_count`: a constant, and a term for each cell, 0 if it is empty."""

    def __init__(self, problem: Mcc, max_count: int) -> None:
        self._cells = problem.classes - 1
        self._blocks = block_totals(max_count)
        self._constant = lemma([(0, 0, 0)] * self._cells, problem.r).score
        self._other_term = _cell_term(problem.r, max_count, is_last=False)
        self._last_term = _cell_term(problem.r, max_count, is_last=True)

    def counterexample(self, terms: Terms) -> Choices | None:
        """A small architecture that `terms` score otherwise, or None if there is none at all."""
        if tuple(terms.constant) != self._constant:
            return {}
        differences = []
        for cell in range(self._cells):
            expected = self._last_term if cell == self._cells - 1 else self._other_term
            wrong = np.flatnonzero((terms.own_term(cell) != expected).any(1))
            if len(wrong) > 0:
                differences.append({cell: int(wrong[self._blocks[wrong].argmin()])})
        # The lemma has no term in two cells. If all else is equal, any such term is a difference.
        return smallest(differences or terms.interactions(), self._blocks)


def _cell_term(r: int, max_count: int, is_last: bool) -> Ints:
    """What each choice of a cell adds to the score of the empty cell: [choices, 2]."""
    counts = all_counts(max_count).tolist()
    scores = np.array([cell_score(a, b, c, r, is_last) for a, b, c in counts])
    return np.asarray(scores - scores[0])
