"""Whether a network's weights describe it, or a user has put other modules in its place."""

from typing import Any

from torch import nn

from geonas.base.errors import InputError
from geonas.network.classifier import Network
from geonas.network.layers import AndNeuron, Blocks, Cell, OrNeuron, StepNeurons

_CHILDREN: dict[type[nn.Module], dict[str, type[nn.Module]]] = {
    Cell: {"a": Blocks, "b": Blocks, "c": Blocks, "gate": OrNeuron},
    Blocks: {"neurons": StepNeurons, "gate": AndNeuron},
}


def runs_as(module: object, kind: type[nn.Module]) -> bool:
    """Whether a module is of a class, and its `forward` is still that class's."""
    return (
        isinstance(module, kind)
        and type(module).forward is kind.forward
        and "forward" not in module.__dict__
    )


def check_readable(network: Network, reader: str, instead: str) -> None:
    """Refuse `reader` a network with a foreign module in any place but `hidden`.

    The message suggests `instead`.
    """

    def check(module: Any, kind: type[nn.Module], name: str) -> None:
        if not runs_as(module, kind):
            raise InputError(
                f"{reader} cannot read {name}, as this {type(module).__name__} does not run the "
                f"forward of {kind.__name__}. {instead}"
            )
        if kind is StepNeurons and module.angle.shape[-1] > 3:
            raise InputError(f"{reader} cannot read {name}: a block has over 3 neurons. {instead}")
        for key, child_kind in _CHILDREN.get(kind, {}).items():
            child = module._modules.get(key)  # many times as quick as getattr
            if child is not None or not (key == "gate" and kind is Blocks and module.kind == "A"):
                check(child, child_kind, f"{name}.{key}")

    check(network, Network, "network")
    check(network.softmax, nn.Softmax, "network.softmax")
    for index, cell in enumerate(network.cells):
        check(cell, Cell, f"network.cells[{index}]")
    if network.softmax.dim not in (1, -1):
        raise InputError(f"{reader} cannot read network.softmax, as its dim is not −1. {instead}")
