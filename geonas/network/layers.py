"""The torch layers of Figure 1. Each takes points or bits along the last axis, and gives 0 or 1.

Blocks of one type in one cell are a single module, so that a forward pass costs a few tensor
operations for each cell, however many blocks it has.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from geonas.base.arrays import Floats
from geonas.base.errors import InputError, quote
from geonas.network.placement import KINDS, Block, neuron_layout


def to_numpy(values: Tensor) -> Floats:
    """A tensor's values in float64, wherever it lives."""
    return values.double().numpy(force=True)


class StepNeurons(nn.Module):
    """Binary neurons. One with angle φ and bias b fires where x · (cos φ, sin φ) ≥ b."""

    def __init__(self, angle: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.angle = nn.Parameter(angle, requires_grad=False)
        self.bias = nn.Parameter(bias, requires_grad=False)

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points, *shape of angle]."""
        angle = self.angle
        normals = torch.stack((angle.cos(), angle.sin()), dim=-1)
        # Points lie along the last axis in memory, which lets the gates reduce whole rows at once.
        heights = torch.mm(normals.view(-1, 2), points.T).view(*angle.shape, len(points))
        return heights.ge_(self.bias.unsqueeze(-1)).movedim(-1, 0)

    def extra_repr(self) -> str:
        return " × ".join(map(str, self.angle.shape))


class AndNeuron(nn.Module):
    """Fires when all its inputs do."""

    def forward(self, bits: Tensor) -> Tensor:
        """[points, ..., inputs] → [points, ...]."""
        return bits.movedim(0, -1).amin(-2).movedim(-1, 0)


class OrNeuron(nn.Module):
    """Fires when any of its inputs does; with no inputs, never."""

    def forward(self, *groups: Tensor) -> Tensor:
        """Any number of [points, inputs] → [points]."""
        fired = [group.T.amax(0) for group in groups if group.shape[1]]
        return torch.stack(fired).amax(0) if fired else groups[0].new_zeros(len(groups[0]))


class Blocks(nn.Module):
    """Blocks of one type, centred on the directions `angles`, for a disk of n wedges.

    `neurons.angle` and `neurons.bias` have a row for each block and a column for each neuron.
    """

    def __init__(self, kind: str, angles: Sequence[float], n: int) -> None:
        super().__init__()
        self.kind, self.n = kind, n
        self._built_at = np.array(angles, dtype=np.float64)
        offsets, biases = neuron_layout(kind, n)
        self.neurons = StepNeurons(
            torch.from_numpy(self._built_at[:, None] + offsets),
            torch.from_numpy(np.tile(biases, (len(angles), 1))),
        )
        self.gate = None if kind == "A" else AndNeuron()

    def __len__(self) -> int:
        return len(self._built_at)

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points, blocks]."""
        fired: Tensor = self.neurons(points)
        return fired[..., 0] if self.gate is None else self.gate(fired)

    def directions(self) -> Floats:
        """Each block's μ, read from its first neuron."""
        first, offset = to_numpy(self.neurons.angle)[:, 0], neuron_layout(self.kind, self.n)[0][0]
        return np.where(first == self._built_at + offset, self._built_at, first - offset)

    def is_regular(self) -> bool:
        """Whether the neurons still have the appendix's biases and angle differences."""
        offsets, biases = neuron_layout(self.kind, self.n)
        slack = 32 * torch.finfo(self.neurons.angle.dtype).eps
        turned = to_numpy(self.neurons.angle) - self.directions()[:, None] - offsets
        moved = to_numpy(self.neurons.bias) - biases
        return bool((np.abs(turned) <= slack).all() and (np.abs(moved) <= slack).all())

    def extra_repr(self) -> str:
        degrees = [f"{angle:.4g}°" for angle in np.degrees(self.directions())]
        shown = degrees if len(degrees) <= 8 else [*degrees[:7], "..."]
        return f"{len(self)} of type {self.kind}" + (f" at {', '.join(shown)}" if shown else "")


class Cell(nn.Module):
    """An OR neuron over blocks. `a`, `b` and `c` hold those of each type."""

    def __init__(self, blocks: Iterable[Block], n: int) -> None:
        super().__init__()
        angles: dict[str, list[float]] = {kind: [] for kind in KINDS}
        for block in blocks:
            if not isinstance(block, Block):
                raise InputError(f"cells must hold Block(type, angle), not {quote(block)}")
            angles[block.type].append(block.angle)
        self.a = Blocks("A", angles["A"], n)
        self.b = Blocks("B", angles["B"], n)
        self.c = Blocks("C", angles["C"], n)
        self.gate = OrNeuron()
        self.groups = (self.a, self.b, self.c)

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points]."""
        fired: Tensor = self.gate(*(group(points) for group in self.groups))
        return fired


class HiddenLayer(nn.Module):
    """h_i = 0.5·c_{i−1} + c_i + 0.4·c_{i+1}, and a bias of 0.1 on h_M (Section 2.1).

    Row i of `weight` holds those three factors, in that order.
    """

    weight: Tensor
    bias: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.from_numpy(np.tile([0.5, 1.0, 0.4], (classes, 1))))
        self.register_buffer("bias", torch.zeros(classes, dtype=torch.float64))
        self.bias[-1] = 0.1

    def forward(self, cells: Tensor) -> Tensor:
        """[points, M − 1] → [points, M]."""
        padded = nn.functional.pad(cells, (1, 2))
        below, own, above = self.weight.T.contiguous()
        hidden = torch.addcmul(self.bias, padded[..., :-2], below)
        return hidden.addcmul_(padded[..., 1:-1], own).addcmul_(padded[..., 2:], above)

    def extra_repr(self) -> str:
        return f"{len(self.bias) - 1} cells → {len(self.bias)} classes"


def decide(probabilities: Tensor) -> Tensor:
    """The predicted class, from 1. Values equal up to rounding go to the lowest class."""
    slack = 64 * torch.finfo(probabilities.dtype).eps
    ceiling = probabilities.amax(-1, keepdim=True) * (1 - slack)
    return torch.minimum(probabilities, ceiling).argmax(-1) + 1
