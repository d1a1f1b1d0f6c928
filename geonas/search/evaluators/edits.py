"""A user's edit of the network, and whether it does the same to every architecture's network.

Tables are made from one edited network. They stand for all the others only if the edit treats them
alike, so it is tried on networks of many sizes, and what it changed in them is compared.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.measure.polygons import splits_faces
from geonas.network.classifier import Network, check_measurable
from geonas.network.layers import tie_slack, to_numpy
from geonas.network.placement import KINDS, Block, FreeBlock
from geonas.placements.base import InheritingPlacement, Placement
from geonas.placements.free import Free
from geonas.problem.architecture import abbreviate
from geonas.problem.disk import TAU, Problem
from geonas.search.evaluators.areas.decision import Decision, decision_of
from geonas.search.evaluators.base import Edit

_ROUNDING = 1e-12  # by which the same turn may differ between blocks at different angles
_CROWD = 60_000  # blocks in the largest network that an edit is tried on
_FREE_CROWD = 3000  # the same under free weights


def edited_network(
    problem: Problem, placement: Placement, edit: Edit | None, individual: Any
) -> Network:
    """A new torch network, after `edit`. A placement that is random gets the seed 0.

    Args:
        problem: what the network classifies.
        placement: how its blocks get their weights.
        edit: the user's change to it, if there is one.
        individual: its `WeightedBlock`s if they are inherited, and else its `Architecture`.
    """
    if isinstance(placement, InheritingPlacement):
        network = placement.network(problem, individual)
    else:
        network = placement.build(individual, problem, seed=0)
    if edit is not None:
        apply_edit(edit, network, on_bisectors=placement.on_bisectors)
    return network


def apply_edit(edit: Edit, network: Network, *, on_bisectors: bool) -> None:
    """Edit a network in place. If it is to stay `on_bisectors`, no block may then split a face."""
    try:
        with torch.no_grad():
            edit(network)
    except IndexError as error:
        raise InputError(
            f"edit fails on the network of {abbreviate(network.architecture)}: {error}. Its "
            "indices address each candidate's blocks, of which there may be none: use a slice, [:1]"
        ) from error
    if on_bisectors and splits_faces(network):
        raise InputError(
            "edit makes a block cover part of a face, which one probe cannot judge. Score such "
            "a network by measure_polygons, in an evaluator of your own"
        )


class Effect(NamedTuple):
    """What an edit did to one network.

    Attributes:
        on_groups: for the A, B and C blocks of each cell in turn, what was added to the angles and
            biases of every block, as [2, neurons]. It is None where there are no such blocks.
        other_weights: all the weights that are not a block's, after the edit.
    """

    on_groups: list[Tensor | None]
    other_weights: list[Tensor]

    def agrees_with(self, other: "Effect") -> bool:
        """Whether the edit did the same to both networks, as far as both have blocks."""
        groups = zip(self.on_groups, other.on_groups, strict=True)
        return (
            all(one is None or two is None or _close(one, two) for one, two in groups)
            and len(self.other_weights) == len(other.other_weights)
            and all(map(torch.equal, self.other_weights, other.other_weights))
        )


def uniform_effect(edit: Edit, networks: Iterable[Network]) -> Effect | None:
    """Edit some networks, and return the effect on the first if it is the same on all of them.

    It is None unless the edit changes only weights, and those of a cell's blocks of one type all
    alike: a seat's block has another index in each architecture.
    """
    first = None
    for network in networks:
        effect = _effect(edit, network)
        if first is None:
            first = effect
        if first is None or effect is None or not effect.agrees_with(first):
            return None
    return first


def changes_only_hidden_weights(edit: Edit, networks: Iterable[Network]) -> bool:
    """Whether an edit does the same to all of some networks, and leaves their blocks alone."""
    effect = uniform_effect(edit, networks)
    if effect is None:
        return False
    return not any(change is not None and change.any() for change in effect.on_groups)


def decision_for(problem: Problem, edit: Edit | None) -> Decision | None:
    """The network's hidden layer, or None and a note if `edit` changes more than its weights."""
    if edit is not None and not changes_only_hidden_weights(edit, _free_networks(problem)):
        note("edit changes more than hidden weights, so each candidate gets a forward pass")
        return None
    network = edited_network(problem, Free(), edit, [])
    check_measurable(network)
    hidden = network.hidden
    return decision_of(to_numpy(hidden.weight), to_numpy(hidden.bias), tie_slack(network.dtype))


def networks_of_all_sizes(problem: Problem) -> Iterable[Network]:
    """Networks with the same count everywhere: far more blocks than seats, a few, one and none."""
    cells = problem.classes - 1
    most = _CROWD // (len(KINDS) * cells)
    angles = [problem.bisector(1 + index % problem.n) for index in range(most)]
    for count in (most, 3, 2, 1, 0):
        blocks = [Block(kind, angle) for kind in KINDS for angle in angles[:count]]
        yield Network([blocks] * cells, problem)


def _free_networks(problem: Problem) -> Iterable[Network]:
    """Networks of random blocks, with the same count everywhere: many, a few, one and none."""
    rng = np.random.default_rng(0)
    cells = problem.classes - 1
    for count in (max(3, _FREE_CROWD // (3 * cells)), 2, 1, 0):
        sizes = [1, 2, 3] * count
        blocks = [FreeBlock(*rng.uniform((0, -1), (TAU, 1), (k, 2)).T.tolist()) for k in sizes]
        yield Network([blocks] * cells, problem)


def _effect(edit: Edit, network: Network) -> Effect | None:
    wiring = _wiring(network)
    before = _block_weights(network)
    apply_edit(edit, network, on_bisectors=False)
    if _wiring(network) != wiring:
        return None
    on_groups: list[Tensor | None] = []
    for was, now in zip(before, _block_weights(network), strict=True):
        if now.shape != was.shape or not _close(now - was, (now - was)[:1]):
            return None
        on_groups.append(now[0] - was[0] if len(now) else None)
    weights = network.state_dict()
    return Effect(on_groups, [weights[name] for name in weights if ".neurons." not in name])


def _block_weights(network: Network) -> list[Tensor]:
    """For each group of blocks, a copy of its angles and biases, as [blocks, 2, neurons]."""
    neurons = (group.neurons for _, group in network.groups())
    return [torch.stack(torch.broadcast_tensors(n.angle, n.bias), 1).double() for n in neurons]


def _close(one: Tensor, other: Tensor) -> bool:
    return torch.allclose(one, other, rtol=0, atol=_ROUNDING)


def _wiring(network: Network) -> list[Any]:
    """All that decides a forward pass, but for the weights: each module's class and its hooks."""
    return [
        (
            name,
            type(module),
            "forward" in vars(module),
            len(module._forward_hooks),
            len(module._forward_pre_hooks),
        )
        for name, module in network.named_modules()
    ]
