"""From an architecture to a network, under a placement that needs no parent."""

from typing import TYPE_CHECKING

from geonas.placements.base import PLACEMENTS
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.mcc import problem_for

if TYPE_CHECKING:
    from geonas.network.classifier import Network


def build_network(
    architecture: ArchitectureLike,
    r: int | Problem,
    placement: str = "paper",
    *,
    seed: int | None = 0,
) -> "Network":
    """The torch network of an architecture, with its blocks placed as "paper", "best" or "trained".

    `best_placement` and `train_placement` have more options and results.

    Args:
        architecture: the counts of blocks, as text or as M − 1 triples.
        r: that of Mcc(M, r), or any `Problem`.
        placement: "paper", "best" or "trained".
        seed: for "trained" alone. None draws one.

    Returns:
        A new `Network`, in float64. It lacks a block that the placement leaves out, which happens
        only where a class has no face of that block's shape.

    >>> build_network("{(2,2,2),(2,2,2)}", r=2).predict([0.5, 0.5])
    tensor(2)
    """
    part = PLACEMENTS.parse(placement)
    counts = Architecture(architecture)
    return part.build(counts, problem_for(counts.classes, r), seed)
