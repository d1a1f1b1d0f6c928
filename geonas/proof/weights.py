"""The hidden weights for which Lemma 3.2 holds on every architecture."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Bools, Floats
from geonas.base.errors import InputError, quote
from geonas.base.workers import Progress, count_workers
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc, need_faces, need_formula
from geonas.proof.prove import check_box

_AUDITS = 32  # four of each kind that `draw_architectures` makes
_SEED = 0  # a map has no seed of its own, as its audit changes no result


@dataclass(frozen=True, eq=False)
class WeightMap:
    """Where Lemma 3.2 holds, for h_i = below·c_{i−1} + c_i + above·c_{i+1} and a bias on h_M.

    Attributes:
        problem: the `Mcc` that was checked.
        below: the weights tried for the cell below: [i].
        above: those for the cell above: [j].
        bias: the biases tried: [k].
        holds: whether every architecture scores what the lemma says: [i, j, k].
    """

    problem: Mcc
    below: Floats
    above: Floats
    bias: Floats
    holds: Bools


def map_weights(
    problem: Problem,
    below: ArrayLike = 0.5,
    above: ArrayLike = 0.4,
    bias: ArrayLike = 0.1,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> WeightMap:
    """What `prove(problem, hidden=...).proved` is, for each point of a grid of hidden weights.

    The cells are measured once. The real hidden layer and softmax then run at every point.

    Args:
        problem: an `Mcc`.
        below: one weight or a list, for the cell below. The defaults are the paper's.
        above: the same for the cell above.
        bias: the same for the bias of h_M.
        workers: the most processes to measure the cells with; by default all cores.
        progress: called with the work done and the work in all, for the cells and then the grid.

    Returns:
        The grid, and where on it the lemma holds.

    >>> map_weights(Mcc(3, 2), below=[0.3, 0.5, 0.9, 1.0]).holds.ravel()
    array([False,  True,  True, False])
    """
    need_faces(problem, "map_weights", "Measure one network with evaluate")
    problem = need_formula(problem, "map_weights", "Ask prove whether its score is a sum")
    max_count = check_box(problem, None)
    workers = count_workers(workers)
    axes = _axis("below", below), _axis("above", above), _axis("bias", bias)
    shape = [len(axis) for axis in axes]
    points = limits.WEIGHT_POINTS.check(math.prod(shape))

    # These import torch, so they wait until nothing is left to refuse.
    from geonas.proof.comparison import LemmaTerms
    from geonas.proof.decomposition.box import draw_architectures
    from geonas.proof.decomposition.decompose import decompose
    from geonas.proof.decomposition.family import NetworkFamily
    from geonas.proof.decomposition.layers import as_head_input, head_classes, set_hidden
    from geonas.proof.decomposition.terms import Terms

    family = NetworkFamily(problem)
    audits = draw_architectures(family.cells, max_count, _AUDITS, _SEED, beyond=True)
    wiring = decompose(family, max_count, audits, _SEED, workers, progress).terms.wiring
    formula = LemmaTerms(problem, max_count)
    network = family.build()
    patterns = as_head_input(network, wiring.patterns())
    holds_for: dict[bytes, bool] = {}  # the weights matter only through the classes that they give
    holds = np.empty(points, dtype=bool)
    for index, weights in enumerate(product(*(axis.tolist() for axis in axes))):
        set_hidden(network, *weights)
        classes = head_classes(network, patterns)
        key = classes.tobytes()
        if key not in holds_for:
            terms = Terms(wiring, classes, problem.face_labels)
            holds_for[key] = formula.counterexample(terms) is None
        holds[index] = holds_for[key]
        if progress is not None:
            progress(index + 1, points)
    return WeightMap(problem, *axes, holds=holds.reshape(shape))


def _axis(name: str, values: ArrayLike) -> Floats:
    try:
        axis = np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        axis = np.empty(0)
    if axis.ndim != 1 or not len(axis) or not np.isfinite(axis).all():
        raise InputError(f"{name} must be a finite number or a list of them, not {quote(values)}")
    return axis
