"""From an architecture to a network, under any of the three placements."""

from geonas.base.checks import choice
from geonas.network.classifier import Network, paper_network
from geonas.network.placement import PLACEMENTS
from geonas.problem.architecture import ArchitectureLike
from geonas.problem.disk import Problem


def build_network(
    architecture: ArchitectureLike,
    r: int | Problem,
    placement: str = "paper",
    *,
    seed: int | None = 0,
) -> Network:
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
    placement = choice("placement", placement, PLACEMENTS)
    if placement == "best":
        from geonas.fitting.best import best_placement

        return best_placement(architecture, r).network
    if placement == "trained":
        from geonas.fitting.trained import train_placement

        return train_placement(architecture, r, seed=seed).network
    return paper_network(architecture, r)
