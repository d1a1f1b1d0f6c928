"""The torch layers of Figure 1. Each takes points or bits along the last axis, and gives 0 or 1.

Blocks of one type in one cell are a single module, so that a forward pass costs a few tensor
operations for each cell, however many blocks it has.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from geonas.base.arrays import Floats
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.network.inputs import is_captured
from geonas.network.placement import KINDS, Block, FreeBlock, neuron_layout


def to_numpy(values: Tensor) -> Floats:
    """A tensor's values in float64, wherever it lives: its device may lack that type."""
    if values.dtype != torch.float64:
        values = values.cpu().double()
    return values.numpy(force=True)


class StepNeurons(nn.Module):
    """Binary neurons. One with angle φ and bias b fires where x · (cos φ, sin φ) ≥ b."""

    def __init__(self, angle: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.angle = nn.Parameter(angle, requires_grad=False)
        self.bias = nn.Parameter(bias, requires_grad=False)

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points, blocks, neurons]."""
        angle = self.angle
        captured = is_captured()
        if captured and torch.onnx.is_in_onnx_export():
            # In float64, onnxruntime 1.23 has no cosine and no product with a transposed matrix.
            x, y = points[:, 0, None, None], points[:, 1, None, None]
            heights = x * (angle.new_tensor(math.pi / 2) - angle).sin() + y * angle.sin()
            return (heights >= self.bias).to(points.dtype)
        if not captured and not angle.numel():
            return points.new_empty(points.shape[0], *angle.shape)
        normals = torch.stack((angle.cos(), angle.sin()), dim=-1)
        if captured:  # nothing in place, and no reshape: one of no blocks crashes an ONNX exporter
            return ((normals @ points.T).permute(2, 0, 1) >= self.bias).to(points.dtype)
        # Points lie along the last axis in memory, which lets the gates reduce whole rows at once.
        heights = torch.mm(normals.view(-1, 2), points.T).view(*angle.shape, -1).permute(2, 0, 1)
        if heights.ge_(self.bias).requires_grad:
            note("the gradient through step neurons is 0. To train, use geonas.SmoothNetwork")
        return heights

    def extra_repr(self) -> str:
        return " × ".join(map(str, self.angle.shape))


class AndNeuron(nn.Module):
    """Fires when all its inputs do."""

    def forward(self, bits: Tensor) -> Tensor:
        """[points, blocks, inputs] → [points, blocks]."""
        return bits.permute(1, 2, 0).amin(1).T


class OrNeuron(nn.Module):
    """Fires when any of its inputs does; with no inputs, never."""

    def forward(self, *groups: Tensor) -> Tensor:
        """Any number of [points, inputs] → [points]."""
        if is_captured():  # a trace would warn of any branch on a shape
            return torch.cat([groups[0].new_zeros(groups[0].shape[0], 1), *groups], 1).amax(1)
        fired = [group.T.amax(0) for group in groups if group.shape[1]]
        return reduce(torch.maximum, fired) if fired else groups[0].new_zeros(len(groups[0]))


class Blocks(nn.Module):
    """Blocks of one type, centred on the directions `angles`, for a disk of n wedges.

    `neurons.angle` and `neurons.bias` have a row for each block and a column for each neuron.
    """

    def __init__(self, kind: str, angles: Sequence[float], n: int) -> None:
        super().__init__()
        self.kind = kind
        self.n = n
        self._built_at = np.array(angles, dtype=np.float64)
        self.neurons = StepNeurons(*map(torch.from_numpy, self._as_built()))
        self.gate = None if kind == "A" else AndNeuron()

    def __len__(self) -> int:
        return self.neurons.angle.shape[0]

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points, blocks]."""
        fired: Tensor = self.neurons(points)
        gate = self.gate
        return fired.select(2, 0) if gate is None else gate(fired)

    @property
    def origin(self) -> Floats:
        """The directions it was built with: the same array until others are loaded."""
        return self._built_at

    def directions(self) -> Floats:
        """Each block's μ, read from its first neuron, and free of that neuron's rounding."""
        angle = self.neurons.angle
        offset = neuron_layout(self.kind, self.n)[0][0]
        first = to_numpy(angle)[:, 0]
        if len(first) != len(self._built_at):
            return first - offset
        unmoved = first == _rounded(self._built_at + offset, angle)
        return np.where(unmoved, self._built_at, first - offset)

    def centred_blocks(self) -> list[Block]:
        """Each block, at the direction that the weights now have."""
        return [Block(self.kind, angle) for angle in self.directions().tolist()]

    def free_blocks(self) -> list[FreeBlock]:
        """Each block, with the weights that its neurons now have."""
        angles = to_numpy(self.neurons.angle).tolist()
        biases = to_numpy(self.neurons.bias).tolist()
        return list(map(FreeBlock, angles, biases))

    def is_regular(self) -> bool:
        """Whether the neurons still have the appendix's biases and angle differences."""
        offsets, biases = neuron_layout(self.kind, self.n)
        angle, bias = to_numpy(self.neurons.angle), to_numpy(self.neurons.bias)
        eps = torch.finfo(self.neurons.angle.dtype).eps
        turned = angle - self.directions()[:, None] - offsets
        moved = bias - biases
        slack = eps * np.maximum(32, 4 * np.abs(angle))
        return bool((np.abs(turned) <= slack).all() and (np.abs(moved) <= 32 * eps).all())

    def is_edited(self) -> bool:
        """Whether any weight differs from what was built, beyond the rounding of its type."""
        neurons = self.neurons
        for now, built in zip((neurons.angle, neurons.bias), self._as_built(), strict=True):
            if to_numpy(now).tobytes() != _rounded(built, now).tobytes():
                return True
        return False

    def _as_built(self) -> tuple[Floats, Floats]:
        offsets, biases = neuron_layout(self.kind, self.n)
        return self._built_at[:, None] + offsets, np.array([biases]).repeat(len(self._built_at), 0)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        new = state.get(f"{prefix}neurons.angle")
        old = self.neurons.angle
        if isinstance(new, Tensor) and new.shape == old.shape and not (new.is_meta or old.is_meta):
            loaded = to_numpy(new)[:, 0]
            offset = neuron_layout(self.kind, self.n)[0][0]
            if not np.array_equal(_rounded(loaded, old), _rounded(to_numpy(old)[:, 0], new)):
                self._built_at = loaded - offset
        super()._load_from_state_dict(state, prefix, *rest)

    def extra_repr(self) -> str:
        text = f"{len(self)} of type {self.kind}"
        if not len(self) or self.neurons.angle.is_meta:
            return text
        degrees = [f"{angle:.4g}°" for angle in np.degrees(self.directions()[:9])]
        return f"{text} at {', '.join(degrees if len(degrees) <= 8 else [*degrees[:7], '...'])}"


class FreeBlocks(Blocks):
    """Blocks of one type whose neurons each have their own angle and bias. They know no wedges."""

    def __init__(self, kind: str, blocks: Sequence[FreeBlock]) -> None:
        nn.Module.__init__(self)
        shape = len(blocks), KINDS.index(kind) + 1
        self.kind = kind
        self._built_at = np.array([block.angles for block in blocks], np.float64).reshape(shape)
        self._built_bias = np.array([block.biases for block in blocks], np.float64).reshape(shape)
        self.neurons = StepNeurons(torch.tensor(self._built_at), torch.tensor(self._built_bias))
        self.gate = None if kind == "A" else AndNeuron()

    def directions(self) -> Floats:
        """Refused, unless there is no block: one with free weights has no direction μ."""
        if len(self):
            raise InputError("a block with free weights has no direction. Use Network.free_blocks")
        return np.zeros(0)

    def is_regular(self) -> bool:
        """False, as the appendix's layout does not bind these blocks."""
        return False

    def _as_built(self) -> tuple[Floats, Floats]:
        return self._built_at, self._built_bias

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        for name, old in (("angle", self.neurons.angle), ("bias", self.neurons.bias)):
            new = state.get(f"{prefix}neurons.{name}")
            if not isinstance(new, Tensor) or new.is_meta or old.is_meta:
                continue
            if not torch.equal(new.to(old), old):
                self._built_at = self._built_at.copy()  # a new `origin` ends the placement
        nn.Module._load_from_state_dict(self, state, prefix, *rest)

    def extra_repr(self) -> str:
        return f"{len(self)} of type {self.kind}, with free weights"


def _group(kind: str, blocks: list[Block | FreeBlock], n: int | None) -> Blocks:
    """The module for a cell's blocks of one type, on a disk of n wedges or of none."""
    centred = [block.angle for block in blocks if isinstance(block, Block)]
    if n is not None and len(centred) == len(blocks):
        return Blocks(kind, centred, n)
    return FreeBlocks(kind, [_as_free(block, n) for block in blocks])


def _as_free(block: Block | FreeBlock, n: int | None) -> FreeBlock:
    if isinstance(block, FreeBlock):
        return block
    if n is None:
        raise InputError(
            "a Block takes its size from the wedges, but a problem of shapes has none. Use "
            "FreeBlock(angles, biases)"
        )
    offsets, biases = neuron_layout(block.type, n)
    return FreeBlock([block.angle + offset for offset in offsets], biases)


def _rounded(values: Floats, like: Tensor) -> Floats:
    """Values as a tensor of that precision would hold them."""
    exact = like.dtype == torch.float64
    return values if exact else to_numpy(torch.from_numpy(values).to(like.dtype))


class Cell(nn.Module):
    """An OR neuron over blocks. `a`, `b` and `c` hold those of each type, and can be replaced."""

    def __init__(self, blocks: Iterable[Block | FreeBlock], n: int | None) -> None:
        super().__init__()
        by_type: dict[str, list[Block | FreeBlock]] = {kind: [] for kind in KINDS}
        for block in blocks:
            if not isinstance(block, Block | FreeBlock):
                raise InputError(
                    "cells must hold Block(type, angle) or FreeBlock(angles, biases), not "
                    + quote(block)
                )
            by_type[block.type].append(block)
        self.a = _group("A", by_type["A"], n)
        self.b = _group("B", by_type["B"], n)
        self.c = _group("C", by_type["C"], n)
        self.gate = OrNeuron()

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Blocks) and name.upper() in KINDS and name.upper() != value.kind:
            raise InputError(f"a cell's {name} holds {name.upper()} blocks, not {value.kind}")
        super().__setattr__(name, value)

    @property
    def groups(self) -> tuple[Blocks, Blocks, Blocks]:
        """The A, B and C blocks."""
        modules: dict[str, Any] = self._modules
        return modules["a"], modules["b"], modules["c"]

    def forward(self, points: Tensor) -> Tensor:
        """[points, 2] → [points]."""
        fired: Tensor = self.gate(*[group(points) for group in self.groups])
        return fired


class HiddenLayer(nn.Module):
    """h_i = 0.5·c_{i−1} + c_i + 0.4·c_{i+1}, and a bias of 0.1 on h_M (Section 2.1).

    Row i of `weight` holds those three factors, in that order.
    """

    weight: Tensor
    bias: Tensor

    def __init__(self, classes: int) -> None:
        super().__init__()
        weight = np.full((classes, 3), (0.5, 1.0, 0.4))
        bias = np.zeros(classes)
        bias[-1] = 0.1
        self.register_buffer("weight", torch.from_numpy(weight))
        self.register_buffer("bias", torch.from_numpy(bias))

    def forward(self, cells: Tensor) -> Tensor:
        """[points, M − 1] → [points, M]."""
        padded = nn.functional.pad(cells, (1, 2))
        below, own, above = self.weight.T.contiguous().unbind()
        hidden = torch.addcmul(self.bias, padded[..., :-2], below)
        if is_captured():
            return hidden.addcmul(padded[..., 1:-1], own).addcmul(padded[..., 2:], above)
        return hidden.addcmul_(padded[..., 1:-1], own).addcmul_(padded[..., 2:], above)

    def extra_repr(self) -> str:
        return f"{len(self.bias) - 1} cells → {len(self.bias)} classes"


def tie_slack(dtype: torch.dtype) -> float:
    """The gap in h, or share of a probability, up to which two classes tie.

    It is 64 roundings, but in half precision it must stay well below the least true gap, 0.1.
    """
    return min(64 * torch.finfo(dtype).eps, 1 / 32)


def decide(probabilities: Tensor) -> Tensor:
    """The predicted class, from 1. Values equal up to rounding go to the lowest class."""
    ceiling = probabilities.amax(-1, keepdim=True) * (1 - tie_slack(probabilities.dtype))
    return torch.minimum(probabilities, ceiling).argmax(-1) + 1
