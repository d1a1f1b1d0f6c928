"""Running a network's layers apart from each other, and seeing what they are made of.

The *head* is all that follows the cells: the hidden layer and softmax.
"""

import torch
from torch import Tensor, nn

from geonas.base.arrays import Bools, Floats, Ints
from geonas.base.errors import InputError
from geonas.network.classifier import Network
from geonas.network.layers import Blocks, Cell, StepNeurons, decide
from geonas.problem.architecture import Architecture
from geonas.proof.decomposition.obstacle import NotDecomposable


def set_hidden(network: Network, below: float, above: float, bias: float) -> None:
    """Make h_i = below·c_{i−1} + c_i + above·c_{i+1}, with `bias` on h_M."""
    network.hidden.weight[:, 0] = below
    network.hidden.weight[:, 2] = above
    network.hidden.bias[-1] = bias


def as_head_input(network: Network, patterns: Bools) -> Tensor:
    """Patterns of the cells, in the type and on the device of this network's own outputs."""
    return torch.from_numpy(patterns).to(network.cell_outputs([[0.0, 0.0]]))


def run_head(network: Network, outputs: Tensor) -> Tensor:
    """The probabilities for each row of the cells' outputs: [rows, cells] → [rows, M]."""
    with torch.inference_mode():
        probabilities: Tensor = network.softmax(network.hidden(outputs.clone()))
    if not probabilities.isfinite().all():
        raise InputError("the hidden layer gives values that are NaN or infinite")
    return probabilities


def head_classes(network: Network, outputs: Tensor) -> Ints:
    """The class, from 1, for each row of the cells' outputs: [rows, cells] → [rows]."""
    return decide(run_head(network, outputs)).numpy(force=True)


def as_bits(outputs: Floats, architecture: Architecture | None) -> Bools:
    """Cells' outputs as booleans. Other values than 0 and 1 are blamed on `architecture`."""
    bits: Bools = outputs == 1
    if not (bits | (outputs == 0)).all():
        raise NotDecomposable("a cell outputs values other than 0 and 1", architecture)
    return bits


def has_step_neurons(network: Network) -> bool:
    """Whether every cell still consists of blocks of step neurons, whose lines can be read."""
    cells: list[nn.Module] = list(network.cells)
    return all(isinstance(cell, Cell) for cell in cells) and all(
        isinstance(group, Blocks) and isinstance(group.neurons, StepNeurons)
        for _, group in network.groups()
    )


def is_opaque(network: Network) -> bool:
    """Whether a hook or a foreign module makes the network more than its weights say."""
    return not has_step_neurons(network) or any(map(_is_custom, network.modules()))


def has_opaque_cells(network: Network) -> bool:
    """As `is_opaque`, for the modules that see the points: they alone can split a face."""
    modules = [network, *network.cells.modules()]
    return not has_step_neurons(network) or any(map(_is_custom, modules))


def _is_custom(module: nn.Module) -> bool:
    """Whether a module has a hook or a replaced method, or is of a foreign class."""
    has_hook = bool(module._forward_hooks or module._forward_pre_hooks)
    has_replaced_method = any(map(callable, vars(module).values()))
    kind = type(module)
    is_known = kind in (nn.ModuleList, nn.Softmax) or kind.__module__.startswith("geonas.network.")
    return has_hook or has_replaced_method or not is_known
