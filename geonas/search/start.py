"""What a search starts from: an architecture, or a network with its weights."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.placements.base import InheritingPlacement, Placement
from geonas.placements.free import Free
from geonas.placements.inherited import Inherited
from geonas.placements.paper import Paper
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.individuals import Individual

if TYPE_CHECKING:
    from geonas.network.classifier import Network


def sized(classes: int, name: str, architecture: ArchitectureLike) -> Architecture:
    """An architecture, if it fits a problem with so many classes. Errors call it `name`."""
    try:
        cells = Architecture(architecture)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if cells.classes != classes:
        raise InputError(f"{name} has {len(cells)} cells, but M = {classes} needs {classes - 1}")
    return cells


def is_network(start: Any) -> bool:
    """Whether a start is a torch network. Asking does not import torch."""
    return hasattr(type(start), "free_blocks")


def placement_of(network: "Network", problem: Problem) -> Placement:
    """The placement with the fewest weights that can hold a network's blocks, on a problem."""
    from geonas.network.classifier import paper_network

    has_same_wedges = problem.has_faces and network.problem.has_faces
    has_same_wedges = has_same_wedges and problem.n == network.problem.n
    if not (has_same_wedges and network.on_bisectors and network.is_regular()):
        return Free()
    placed = paper_network(network.architecture, problem)
    is_as_placed = Counter(Inherited().blocks_of(network)) == Counter(Inherited().blocks_of(placed))
    return Paper() if is_as_placed else Inherited()


def start_network(
    network: "Network", problem: Problem, placement: Placement, *, is_edited: bool
) -> Individual:
    """A network as an individual of a search. It is refused if the search would lose any of it.

    Args:
        network: the start.
        problem: what is searched.
        placement: the search's.
        is_edited: whether the evaluator edits every network, and so has a hidden layer of its own.
    """
    from geonas.network.classifier import check_measurable
    from geonas.network.hooks import check_hooks
    from geonas.network.layers import HiddenLayer

    check_measurable(network)
    check_hooks(network, "a search", "No offspring inherits a hook")
    usual = HiddenLayer(problem.classes).to(network.dtype).state_dict()
    hidden = network.hidden.state_dict()
    if not is_edited and not all(hidden[name].cpu().equal(usual[name]) for name in usual):
        raise InputError(
            "start has a hidden layer of its own, which no offspring inherits. Make the same edit "
            "in a NetworkEvaluator"
        )
    needed = placement_of(network, problem)
    if placement.weights_per_block < needed.weights_per_block or placement.fitted:
        raise InputError(
            f"the placement {placement.name} would lose the weights of start. Use the placement "
            f"{needed.name}, or start from its architecture alone"
        )
    if network.problem != problem:
        note(f"start was made for {network.problem}. Its blocks keep their places in the disk")
    if not isinstance(placement, InheritingPlacement):
        return Individual(network.architecture)
    return Individual(network.architecture, tuple(placement.blocks_of(network)))
