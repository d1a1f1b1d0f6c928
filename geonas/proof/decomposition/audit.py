"""Holding the terms of a decomposition against a network that was built and measured whole."""

import numpy as np

from geonas.problem.disk import Problem, Score
from geonas.proof.decomposition.box import choices_of
from geonas.proof.decomposition.family import Measurement
from geonas.proof.decomposition.layers import as_bits
from geonas.proof.decomposition.obstacle import SPLIT_FACE, NotDecomposable
from geonas.proof.decomposition.terms import Terms

TOLERANCE = 1e-12
"""Exact accuracies that differ by more than this disagree."""


def audit(measured: Measurement, terms: Terms, problem: Problem, max_count: int) -> Score:
    """A whole network's score, if it does on every face just what the terms say.

    Raises:
        NotDecomposable: if it does not, or if its own measurements disagree.
    """
    architecture = measured.architecture
    if measured.score is None:
        raise NotDecomposable(SPLIT_FACE, architecture)
    choices = choices_of(architecture, max_count)
    fired, predicted = terms.predict(choices)
    cell_differs = (as_bits(measured.outputs, architecture) != fired).any(0)
    if cell_differs.any():
        cell = np.argmax(cell_differs) + 1
        raise NotDecomposable(f"cell {cell} depends on more than its own placement", architecture)
    if (measured.predicted != predicted).any() or measured.score != tuple(terms.score(choices)):
        raise NotDecomposable("the decision depends on more than which cells fire", architecture)
    by_probes = problem.accuracy(measured.score)
    if measured.polygons is not None and abs(measured.polygons - by_probes) > TOLERANCE:
        raise NotDecomposable("the polygons and the probes disagree", architecture)
    return measured.score
