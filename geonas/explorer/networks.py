"""From a request's state to a network, and back."""

from functools import lru_cache
from itertools import islice
from typing import Any

from geonas.base.errors import InputError
from geonas.explorer.cells import placed_cell
from geonas.explorer.problems import problem_asked
from geonas.explorer.requests import BY_HAND, MOST_BLOCKS, MOST_CLASSES, MOST_COUNT, State
from geonas.network.classifier import Network
from geonas.network.placement import EVOLVE_INSTEAD, FreeBlock
from geonas.placements.base import PLACEMENTS, Placement
from geonas.placements.build import build_network
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_faces

_NEURONS = (1, 2, 3)  # in a block of type A, B and C


def fits_the_page(counts: Architecture, *, with_weights: bool = False) -> bool:
    """Whether an architecture is within the explorer's limits.

    Blocks that come `with_weights` need no placing, so only their total is limited.
    """
    if counts.classes > MOST_CLASSES:
        return False
    return counts.blocks <= MOST_BLOCKS if with_weights else max(map(max, counts)) <= MOST_COUNT


def check_architecture(counts: Architecture, *, with_weights: bool = False) -> Architecture:
    """Refuse an architecture that is too large for the page."""
    if fits_the_page(counts, with_weights=with_weights):
        return counts
    blocks = (
        f"{MOST_BLOCKS:,} blocks" if with_weights else f"{MOST_COUNT} blocks of a type in a cell"
    )
    raise InputError(
        f"the explorer takes up to {MOST_CLASSES} classes and {blocks}. Use geonas plot for more"
    )


def _placement_of(state: State) -> Placement | None:
    """The part that places a state's blocks, or None if the state says where they are."""
    if state.angles is not None or state.weights is not None or state.placement == BY_HAND:
        return None
    return PLACEMENTS.parse(state.placement)


def is_fitted(state: State) -> bool:
    """Whether a state's network takes a fit, which may be slow."""
    placement = _placement_of(state)
    return placement is not None and placement.fitted


def network_of(state: State) -> Network:
    """The network that a state stands for. It is shared, and never edited."""
    return _build_fitted(state) if is_fitted(state) else _build_placed(state)


def _build(state: State) -> Network:
    placement = _placement_of(state)
    counts = check_architecture(Architecture(state.architecture), with_weights=placement is None)
    problem = problem_asked(counts.classes, state)
    if state.weights is not None:
        if state.angles is not None:
            raise InputError("weights: give either angles or weights")
        return _from_weights(counts, problem, state.weights)
    need_faces(problem, "a network without weights", EVOLVE_INSTEAD)
    if placement is None:
        return _from_angles(counts, problem, state.angles or ())
    if placement.by_rule:
        cells = [placed_cell(problem, number, cell) for number, cell in enumerate(counts, 1)]
        return Network(cells, problem, placement=placement.name)
    return build_network(counts, problem, placement.name)


# Two memories, so that a drag's many quick networks do not push a slow one out.
_build_fitted = lru_cache(maxsize=64)(_build)
_build_placed = lru_cache(maxsize=32)(_build)


def _from_angles(
    counts: Architecture, problem: Problem, angles: tuple[float | None, ...]
) -> Network:
    if len(angles) != counts.blocks:
        raise InputError(f"angles must be {counts.blocks} numbers, one for each block of {counts}")
    remaining = iter(angles)
    cells = [
        placed_cell(problem, number, cell, tuple(islice(remaining, sum(cell))))
        for number, cell in enumerate(counts, 1)
    ]
    return Network(cells, problem)


def _from_weights(counts: Architecture, problem: Problem, weights: tuple[float, ...]) -> Network:
    sizes = [
        [neurons for neurons, count in zip(_NEURONS, cell, strict=True) for _ in range(count)]
        for cell in counts
    ]
    needed = 2 * sum(map(sum, sizes))
    if len(weights) != needed:
        raise InputError(f"weights must be {needed} numbers, two for each neuron of {counts}")
    remaining = iter(weights)

    def next_block(neurons: int) -> FreeBlock:
        own = list(islice(remaining, 2 * neurons))
        return FreeBlock(angles=own[::2], biases=own[1::2])

    return Network([list(map(next_block, cell)) for cell in sizes], problem)


def network_fields(network: Network) -> dict[str, Any]:
    """A network's blocks as the `architecture` and the `angles` or `weights` of a state."""
    architecture = str(network.architecture)
    if not network.is_free:
        angles = [angle for _, group in network.groups() for angle in group.directions().tolist()]
        return {"architecture": architecture, "angles": tuple(angles), "weights": None}
    weights = [
        weight
        for cell in network.free_blocks
        for block in cell
        for neuron in zip(block.angles, block.biases, strict=True)
        for weight in neuron
    ]
    return {"architecture": architecture, "angles": None, "weights": tuple(weights)}


def pinned(state: State, network: Network) -> State:
    """A state that gives its network with every block spelled out, and so with no fit."""
    fields = network_fields(network)
    if network.architecture == Architecture(state.architecture):  # no block was left out
        del fields["architecture"]
    return state.model_copy(update=fields)
