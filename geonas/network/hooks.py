"""Whether a network's forward hooks only watch it, or change what it computes.

Nothing in a hook tells which it does. So each module runs on the same input with its hooks and
without, on points that are spread over the disk and points that make every block fire.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules import module as torch_module

from geonas.base.arrays import Floats
from geonas.base.errors import InputError
from geonas.network.classifier import Network, check_measurable
from geonas.network.layers import Blocks, HiddenLayer, to_numpy
from geonas.network.readable import runs_as

_SPREAD_POINTS = 4096
_INSIDE_CORNER = 1e-12  # far more than a rounding, and less than any segment is deep
_CHUNK = 2**21  # values in the widest layer


def check_hooks(network: Network, reader: str, instead: str) -> None:
    """Refuse `reader` a network in which a hook changes the output of a module.

    Args:
        network: one that `check_readable` has passed.
        reader: what reads its weights, as the message calls that.
        instead: the message's advice.
    """
    if not any(map(_has_hooks, network.modules())):
        return
    check_measurable(network)
    with torch.no_grad():
        changed = next((m for m, inputs in _calls(network) if _is_changed(m, inputs)), None)
    if changed is not None:
        name = next(name for name, m in network.named_modules(prefix="network") if m is changed)
        raise InputError(
            f"{reader} cannot read {name}, as a forward hook changes what it computes. Remove the "
            f"hook, or edit the weights. {instead}"
        )


def _has_hooks(module: nn.Module) -> bool:
    has_own = module._forward_hooks or module._forward_pre_hooks
    has_global = torch_module._global_forward_hooks or torch_module._global_forward_pre_hooks
    return bool(has_own or has_global)


def _calls(network: Any) -> Iterator[tuple[nn.Module, list[Tensor]]]:
    """Modules with inputs to try them on, from the neurons on, where there may be hooks."""
    spread = _spread_points()
    everywhere = [spread]
    for cell in network.cells:
        corners = list(map(_corner_points, cell.groups))
        everywhere += corners
        if any(map(_has_hooks, cell.modules())):
            neurons = 3 * max(map(len, cell.groups))
            for points in _chunks(network, [spread, *corners], width=neurons):
                yield from _calls_in_cell(cell, points)

    if any(map(_has_hooks, [network.hidden, network.softmax, network])):
        for points in _chunks(network, everywhere, width=network.problem.classes):
            cells = network.cell_outputs(points)
            if runs_as(network.hidden, HiddenLayer):  # any other is never read, but run
                yield network.hidden, [cells]
            yield network.softmax, [network.hidden(cells)]
            yield network, [points]


def _calls_in_cell(cell: Any, points: Tensor) -> Iterator[tuple[nn.Module, list[Tensor]]]:
    for group in cell.groups:
        yield group.neurons, [points]
        if group.gate is not None:
            yield group.gate, [group.neurons(points)]
        yield group, [points]
    yield cell.gate, [group(points) for group in cell.groups]
    yield cell, [points]


def _is_changed(module: nn.Module, inputs: list[Tensor]) -> bool:
    """Whether calling a module, which runs its hooks, gives another output than its `forward`."""
    if not _has_hooks(module):
        return False
    without_hooks = module.forward(*(given.clone() for given in inputs))
    with_hooks = module(*(given.clone() for given in inputs))
    return not (isinstance(with_hooks, Tensor) and torch.equal(with_hooks, without_hooks))


def _chunks(network: Network, points: list[Floats], width: int) -> tuple[Tensor, ...]:
    """The points as tensors that fit in memory beside a layer of this width."""
    step = max(16, _CHUNK // max(width, 1))
    return torch.split(network.like_weights(np.concatenate(points)), step)


def _spread_points() -> Floats:
    squared_radii, turns = np.random.default_rng(0).random((2, _SPREAD_POINTS))
    angles = 2 * np.pi * turns
    radii = np.sqrt(squared_radii)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _corner_points(group: Blocks) -> Floats:
    """For each neuron, the point just inside the corner that it forms with its block's next one."""
    angles = to_numpy(group.neurons.angle)
    biases = to_numpy(group.neurons.bias) + _INSIDE_CORNER
    normals = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    normal_pairs = np.stack([normals, np.roll(normals, -1, axis=1)], axis=-2)
    bias_pairs = np.stack([biases, np.roll(biases, -1, axis=1)], axis=-1)
    corners: Floats = (np.linalg.pinv(normal_pairs) @ bias_pairs[..., None]).reshape(-1, 2)
    return corners.clip(-2, 2)  # those of nearly parallel lines lie far beyond the disk
