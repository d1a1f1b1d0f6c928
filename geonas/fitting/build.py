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

    Only training uses `seed`. `best_placement` and `train_placement` have more options and results.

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
